"""Build a small course with every kind of content that a lecturer may add, and install it."""

import shutil
from base64 import b64encode
from io import BytesIO
from pathlib import Path

import nbformat
import pandas as pd
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

import course_utils
from course_utils import paths
from course_utils.explorers import MIME_TYPE, explore_base_rate, explore_threshold
from course_utils.tools.stale_outputs import record_code_hashes

LONG_LINE = "print(" + "first_number + " * 5 + "finis)"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="40"><circle r="30"/></svg>'
CONCEPT_QUESTION = """## Check yourself

<details><summary>A. Always</summary>No. Only sometimes.</details>
<details><summary>B. Sometimes</summary>Yes. It depends.</details>"""
ALIGNED_LATEX = r"""It is:
\begin{align}
a_1 * b_1 &= c_1 * d \\
e &= f
\end{align}

$$\begin{align*} g &= h \\ i &= j \end{align*}$$"""
GLOSSARY = """# Glossary

| Term | Meaning | Lesson |
| --- | --- | --- |
| **Average precision (AP)** | A mean of precisions. | [02](02_left_out.ipynb) |
| **Recall** | The share of positives found. | [01](01_first.ipynb) |
"""


def write_files(directory, files):
    """Write `files`, which maps paths to text, bytes or a notebook's cells. Return `directory`."""
    for name, content in files.items():
        if isinstance(content, list):
            notebook = new_notebook(cells=content)
            record_code_hashes(notebook)
            content = nbformat.writes(notebook)
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return directory


def build_markdown_cell(source, slide_type="", tags=(), **options):
    metadata = {"slideshow": {"slide_type": slide_type}, "tags": list(tags)}
    return new_markdown_cell(source, metadata=metadata, **options)


def build_code_cell(source, output_data, slide_type=""):
    output = new_output("display_data", {"text/plain": "<IPython object>", **output_data})
    metadata = {"slideshow": {"slide_type": slide_type}, "alt": "A made-up picture"}
    return new_code_cell(source, execution_count=1, outputs=[output], metadata=metadata)


def build_image(image_format, dimensions=(300, 200)):
    buffer = BytesIO()
    Image.new("RGB", dimensions, "teal").save(buffer, image_format)
    return buffer.getvalue()


def build_question_file(lesson_number):
    """Return the source of a question file with one exercise, whose answer is 0.25."""
    return f'''"""Our own"""
from course_utils.exercises import Number, Question, template

@template("{lesson_number}.1", title="Share", kind="by hand", minutes=2, by_hand=True)
def share():
    return Question("1 of 4?", "share", "share = 1 / 4", "Divide.", Number(0.25, {{}}))
'''


def install_course(directory, notebooks):
    """Copy the package and `notebooks` into `directory`, in the layout of an installed wheel."""
    package = shutil.copytree(Path(course_utils.__file__).parent, directory / "course_utils")
    write_files(
        package / "content", {"data/sources.toml": (paths.DATA / "sources.toml").read_bytes()}
    )
    write_files(package / "content" / "notebooks", notebooks)


def build_small_course():
    """Return the files of the course's notebooks directory, for `write_files`."""
    wide_table = pd.DataFrame({f"column_{number:02}": [1234.5] for number in range(14)})
    attachments = {"my image.png": {"image/png": b64encode(build_image("PNG")).decode()}}
    first_lesson = [
        build_markdown_cell(
            "# 01 · First\n\nRecall matters. See [lesson 02](02_left_out.ipynb).", "slide"
        ),
        build_markdown_cell("## A slider", "slide"),
        build_code_cell("explore_threshold()", {MIME_TYPE: explore_threshold().spec}),
        build_markdown_cell(CONCEPT_QUESTION, "slide"),
        build_markdown_cell("## Recall\n\n> **Guess first.** How many?", "slide"),
        build_code_cell("6 * 7", {"text/plain": "42"}),
        build_markdown_cell("It is forty-two.", tags=["answer"]),
        build_markdown_cell("One more thought.", "fragment"),
        build_markdown_cell("Notes on the guess.", "notes"),
        build_markdown_cell("## Wide\n\n$$\\text{recall} = \\frac{TP}{TP + FN}$$", "slide"),
        build_code_cell(LONG_LINE, {"text/plain": "<b>plain text</b>"}),
        build_code_cell("wide", {"text/html": wide_table.to_html()}, "skip"),
        build_markdown_cell("Notes on the formula.", "notes"),
        build_markdown_cell("## Own question\n\nWhich one?", "slide"),
        build_markdown_cell("The second one.", tags=["answer"]),
        build_markdown_cell("**Next:** try the [exercises](exercises/01_first.ipynb). "
             "Then [lesson 02](02_left_out.ipynb) goes on.", "slide"),
    ]  # fmt: skip
    media_lesson = [
        build_markdown_cell("# 15 · Own\n\nRead [my list](reading%20list.pdf).", "slide"),
        build_markdown_cell("*Third part.* It needs nothing.", "skip"),
        build_markdown_cell("![A file](<pictures/our café (1).jpg>)", "slide"),
        build_markdown_cell(
            "![A pasted picture](attachment:my%20image.png)", "slide", attachments=attachments
        ),
        build_markdown_cell('<img src="pictures/logo.svg" alt="In HTML" width="200">', "slide"),
        build_code_cell(
            "Image('a.jpg')",
            {"image/jpeg": b64encode(build_image("JPEG")).decode()},
            "slide",
        ),
        build_code_cell("SVG('a.svg')", {"image/svg+xml": SVG}, "slide"),
        build_code_cell("Math('x^2')", {"text/latex": r"$\displaystyle x^2$"}, "slide"),
        build_code_cell("explore_base_rate()", {MIME_TYPE: explore_base_rate().spec}, "slide"),
    ]
    untyped_lesson = [
        build_markdown_cell(
            "# 30 · Untyped\n\n[below](#What's-F1?-A-mean), [before](01_first.ipynb#Recall)."
        ),
        build_markdown_cell("## A photo\n\n![A tall photo](tall.png)\nIts caption."),
        build_markdown_cell('## In HTML\n\n<img src="tall.png" alt="A tall photo">\nIts caption.'),
        build_markdown_cell(
            f"### What's F1? A mean\n\n{ALIGNED_LATEX}\n\n## Long\n\n" + "A line.\n\n" * 20
        ),
    ]  # fmt: skip
    return {
        "tall.png": build_image("PNG", (1500, 2000)),
        "30_untyped.ipynb": untyped_lesson,
        "chosen_lessons.txt": "01, 15, 30, cases, project",
        "01_first.ipynb": first_lesson,
        "02_left_out.ipynb": [build_markdown_cell("# 02 · Left out", "slide")],
        "15_own.ipynb": media_lesson,
        "exercises/01_first.ipynb": [
            build_markdown_cell("# Exercises\n\n**Next:** [02](../02_left_out.ipynb).")
        ],
        "exercises/02_left_out.ipynb": [build_markdown_cell("# Exercises")],
        "cases/worked.ipynb": [build_markdown_cell("# A worked case", "slide")],
        "project/README.md": "# The project\n\nBegin with [the starter](starter.ipynb).",
        "project/starter.ipynb": [build_markdown_cell("# Starter")],
        "glossary.md": GLOSSARY,
        "pictures/our café (1).jpg": build_image("JPEG"),
        "pictures/logo.svg": SVG,
        "reading list.pdf": build_image("PDF"),
        "marks.csv": "never linked",
        "../docs/new.md": "# New\n\n[02](../notebooks/02_left_out.ipynb)",
    }

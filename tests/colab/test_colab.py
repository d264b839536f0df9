"""The course on Colab's versions of Python and the libraries."""

import os
import re
from html import escape

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from course_utils import paths
from course_utils.data.originals import ORIGINALS
from support.browser import launch_chromium, move_each_slider
from support.colab import Colab
from support.lessons import LESSONS, SOLUTIONS, get_lesson_path, read_notebook
from support.server import serve_files
from support.sites import publish_site
from support.small_course import build_markdown_cell, build_question_file, install_course

pytestmark = [pytest.mark.heavy, pytest.mark.originals]


def test_installing_the_course_replaces_no_package(tmp_path):
    colab = Colab.create_environment(tmp_path)
    planned = colab.list_planned_installs(paths.ROOT)
    assert "model-evaluation-course" in planned
    assert not planned & colab.list_packages().keys()


def test_every_notebook_runs_and_lesson_assertions_pass(tmp_path):
    colab = Colab.create_environment(tmp_path)
    colab.install_packages("--editable", f"{paths.ROOT}[test]", "evalica", "pytrec-eval-terrier")
    lesson_tests = sorted(paths.ROOT.glob("tests/lessons/test_lesson_*.py"))
    options = ["-p", "colab.every_notebook", "-p", "no:cacheprovider", "--require-originals", "-rp"]
    options += ["-m", "not locked"]
    output = colab.run_python(
        *["-m", "pytest", "-q", *options, "tests/colab/every_notebook.py", *lesson_tests],
        directory=paths.ROOT,
    )
    passed = re.findall(r"^PASSED (\S+?)::(\w+)", output, re.M)
    tests = [test for _, test in passed]
    assert tests.count("test_lesson_runs_without_warning") == len(LESSONS)
    assert tests.count("test_check_accepts_every_solution") == len(SOLUTIONS)
    assert {paths.ROOT / file for file, _ in passed} >= set(lesson_tests)


LECTURER_CODE = """from course_utils import check, load_data
check("30.1", load_data("our data/branches.csv")["won"].mean())"""
# Colab's own kernel. Each notebook starts alone, in an empty directory.
NBCONVERT_ARGUMENTS = ["-m", "nbconvert", "--to", "notebook", "--execute", "--inplace"]


@pytest.fixture
def site(tmp_path):
    """Lesson 01, the exercises of 04 and a lecturer's own lesson, with loopback for Pages."""
    lessons = [get_lesson_path("01"), get_lesson_path("04")]
    stored = [*lessons, *(path.parent / "exercises" / path.name for path in lessons)]
    stored += [*paths.NOTEBOOKS.glob("*.md"), *paths.QUESTIONS.rglob("0[14]_*.*[ny]")]
    files = {os.path.relpath(path, paths.NOTEBOOKS): path.read_bytes() for path in stored}
    files["30_own.ipynb"] = [
        build_markdown_cell("# 30 · Own\n\n[The data](<our data/branches.csv>)"),
        new_code_cell(LECTURER_CODE),
    ]
    files["our data/branches.csv"] = "won\n1\n0\n0\n0\n"
    files["../questions/30_own.py"] = build_question_file("30")
    install_course(tmp_path / "lecturer", files)
    address_option = ["--address", "https://github.com/lecturer/course"]
    with publish_site(tmp_path / "course", *address_option, cwd=tmp_path / "lecturer") as site:
        for path in [
            site.directory / "cloud/requirements.txt",
            *site.directory.glob("cloud/**/*.ipynb"),
        ]:
            pages_url = b"https://lecturer.github.io/course/"
            path.write_bytes(path.read_bytes().replace(pages_url, site.url.encode()))
        yield site


def test_built_notebooks_run_from_their_first_cell(site, tmp_path):
    colab = Colab.create_environment(tmp_path)
    initial_packages = colab.list_packages()
    bank = ORIGINALS["bank"]

    def execute_notebook(notebook_name, **answers):
        directory = tmp_path / "content" / notebook_name.replace("/", "-")
        directory.mkdir(parents=True)
        notebook = read_notebook(site.directory / "cloud" / "notebooks" / notebook_name)
        for cell in notebook.cells:
            for variable, answer in answers.items():
                cell.source = cell.source.replace(f"{variable} = ...", f"{variable} = {answer}")
        nbformat.write(notebook, directory / "alone.ipynb")
        with serve_files({bank.file: bank.path.read_bytes()}) as mirror:
            settings = {"COURSE_OFFLINE": "", "COURSE_MIRROR": mirror, "COURSE_DATA_DIR": "data"}
            colab.run_python(*NBCONVERT_ARGUMENTS, "alone.ipynb", directory=directory, **settings)
        first, *cells = read_notebook(directory / "alone.ipynb").cells
        assert first.outputs[-1].text.endswith("no need to restart.\n")
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        assert not [output for output in outputs if output.get("name") == "stderr"]
        return [output.data for output in outputs if "data" in output]

    output = str(execute_notebook(f"exercises/{get_lesson_path('04').name}", precision="72 / 180"))
    assert "1 of 7 right so far" in output and "practice data" not in output
    assert initial_packages.items() < colab.list_packages().items()
    assert execute_notebook("30_own.ipynb")[-1]["text/plain"].startswith("Right.")

    html_outputs = [
        data.get("text/html", "") for data in execute_notebook(get_lesson_path("01").name)
    ]
    explorers = [html for html in html_outputs if "vegaEmbed" in html]
    assert explorers
    with launch_chromium() as browser:
        page = browser.new_page(viewport={"width": 900, "height": 700})
        for html in explorers:
            # As in Colab, the frame shares no script and no origin with its page or the site.
            size = 'width="850" height="650"'
            page.set_content(f'<iframe sandbox="allow-scripts" {size} srcdoc="{escape(html)}">')
            move_each_slider(page.frame_locator("iframe"))

"""Replace a notebook's answer cells, which a web page cannot run, with answer boxes."""

import ast
import posixpath
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_raw_cell

from course_utils import paths
from course_utils.data.tables import TABLE_NAMES
from course_utils.exercises import Choice, Number, Template, get_exercises
from course_utils.exercises.registry import find_question_files
from course_utils.exercises.templates import wrap_template_errors
from course_utils.tools import question_cells
from course_utils.tools.authoring.exercise_notebooks import format_introduction
from course_utils.tools.authoring.stored_keys import load_stored_keys
from course_utils.tools.generated_notebooks import GENERATED_KEY
from course_utils.tools.publish.answer_box import render_answer_box
from course_utils.tools.publish.content import SiteContent
from course_utils.tools.publish.markup import TEMPLATES

_BOX_INSTRUCTIONS = (
    f"Type each answer into its box, and press **Check**. {question_cells.ANSWER_INSTRUCTIONS}"
)
# The cells whose ids start with these parts are omitted, or rebuilt after their question.
_REPLACED_PARTS = {"setup", "tables", "given", "answer", "check", "reason", "progress"}


def add_answer_boxes(content: SiteContent, page: str, notebook: NotebookNode) -> None:
    """Add answer boxes to a lesson or a generated exercise notebook. Ignore other notebooks."""
    file_name = Path(page).name
    question_file = find_question_files().get(file_name[:2])
    if question_file is None or question_file.stem != Path(page).stem:
        return
    if page == f"notebooks/exercises/{file_name}" and GENERATED_KEY in notebook.metadata:
        notebook.cells = _PageBuilder(content, page, question_file).build_exercise_cells(notebook)
    elif page in content.lessons:
        notebook.cells = _PageBuilder(content, page, question_file).build_lesson_cells(notebook)


class _PageBuilder:
    """Builds the cells of `page` from the templates and the stored keys of `question_file`."""

    def __init__(self, content: SiteContent, page: str, question_file: Path) -> None:
        self.content, self.page, self.question_file = content, page, question_file
        self.templates = get_exercises(question_file.name[:2])
        self.root_url = "../" * page.count("/")
        lesson_path = f"notebooks/{question_file.stem}.html"
        self.lesson_url = quote(posixpath.relpath(lesson_path, posixpath.dirname(page)))
        stored_keys = load_stored_keys(question_file)
        if stored_keys is None:
            self._warn_about_stale_keys("its keys are not stored, so its exercises have no boxes")
        self.keys: dict[str, Number | Choice] = stored_keys or {}

    def build_lesson_cells(self, notebook: NotebookNode) -> list[NotebookNode]:
        """Add a box after each cell that calls `check` on a variable, as lesson 00 does."""
        cells = []
        for cell in notebook.cells:
            cells.append(cell)
            exercise_id = _parse_check_call(cell.source) if cell.cell_type == "code" else None
            if exercise_id and exercise_id in self.keys.keys() & self.templates.keys():
                cell.outputs = []
                cells.append(self._build_box_cell(self.templates[exercise_id]))
        return cells

    def build_exercise_cells(self, notebook: NotebookNode) -> list[NotebookNode]:
        """Keep the questions of a generated notebook, and replace its introduction and code."""
        cells_by_id = {cell.get("id", ""): cell for cell in notebook.cells}
        cells = []
        for cell_id, cell in cells_by_id.items():
            part, _, number = cell_id.partition("-")
            if part == "introduction":
                cell.source = self._generate_introduction()
            if part not in _REPLACED_PARTS:
                cells.append(cell)
            if part == "question":
                if template := self.templates.get(f"{self.question_file.name[:2]}.{number}"):
                    cells += self._build_answer_cells(template, cells_by_id, number)
                else:
                    self._warn_about_stale_keys(f"exercise {number} is still in {self.page}")
        return cells

    def _generate_introduction(self) -> str:
        templates = list(self.templates.values())
        markdown = format_introduction(
            self.question_file, "exercises", templates, _BOX_INSTRUCTIONS
        )
        return self.content.convert_markdown(markdown, self.page)

    def _build_answer_cells(
        self, template: Template, cells_by_id: dict[str, NotebookNode], number: str
    ) -> list[NotebookNode]:
        """Return the cells after a question's text: its code, its downloads and its box."""
        has_box = template.id in self.keys
        given_cell = cells_by_id.get(f"given-{number}")
        given_code = given_cell.source if given_cell else ""
        has_tables = f"tables-{number}" in cells_by_id
        loading_code, table_urls = self._publish_tables(template) if has_tables else ("", {})
        answer_stub = "" if has_box else cells_by_id[f"answer-{number}"].source
        cells = [new_code_cell(code) for code in (loading_code, given_code, answer_stub) if code]
        if cells or not template.by_hand:
            note = TEMPLATES.get_template("needs-python.html").render(
                notebook_url=f"{self.root_url}_sources/{quote(self.page)}",
                table_urls=table_urls,
                has_box=has_box,
                uses_originals=any(f'"{name}"' in given_code for name in TABLE_NAMES),
            )
            cells.append(_build_html_cell(note))
        return [*cells, self._build_box_cell(template)] if has_box else cells

    def _publish_tables(self, template: Template) -> tuple[str, dict[str, str]]:
        """Publish the simulated tables. Return the code that loads them, and their URLs by name."""
        with wrap_template_errors(template):
            question = template.question()
        key = self.keys.get(template.id)
        if key and question.key.judge(key.right).outcome != "right":
            self._warn_about_stale_keys(f"the tables of {template.id} do not match its stored key")
        table_urls = {
            name: self.root_url + self.content.add_linked_file(name, csv_content)
            for name, csv_content in question.to_csv_files().items()
        }
        return f"{question_cells.LIBRARY_IMPORTS}\n\n{question.build_loading_code()}", table_urls

    def _build_box_cell(self, template: Template) -> NotebookNode:
        html = render_answer_box(template, self.keys[template.id], self.lesson_url)
        return _build_html_cell(html)

    def _warn_about_stale_keys(self, problem: str) -> None:
        path = f"questions/{self.question_file.name}"
        self.content.add_warning(path, f"{problem}. Run `{paths.COMMAND} refresh {path}`.")


def _parse_check_call(code: str) -> str | None:
    """Return the exercise id if `code` is only a call such as `check("00.2", answer)`."""
    try:
        statements = ast.parse(code).body
    except SyntaxError:  # IPython's magics are not Python.
        return None
    match statements:
        case [
            ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str(exercise_id)), ast.Name()], []))
        ]:
            return exercise_id
    return None


def _build_html_cell(html: str) -> NotebookNode:
    return new_raw_cell(html, metadata={"format": "text/html"})

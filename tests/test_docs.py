"""Test the docs: examples run, links resolve, and the teaching plans match the lessons."""

import doctest
import re
from functools import cache
from importlib import import_module
from itertools import pairwise
from typing import NamedTuple

import matplotlib
import pytest

from course_utils import paths
from support.lessons import LESSONS, get_lesson_path, read_notebook

PAGES = [*paths.ROOT.glob("*.md"), *paths.DOCS.glob("*.md"), *paths.NOTEBOOKS.glob("*.md")]
PAGES.append(paths.DATA / "README.md")
DOCTEST_FLAGS = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
# These doctests simulate a case or render a report.
SLOW_DOCTEST_PREFIXES = ("course_utils/exercises/cases/", "docs/cases.md", "docs/report.md")


def parametrize_paths(file_paths, slow_prefixes=()):
    """Parametrize a test with `path`. Mark it slow if its relative path has one of the prefixes."""
    parameters = []
    for path in sorted(file_paths):
        test_id = path.relative_to(paths.ROOT).as_posix()
        marks = [pytest.mark.slow] if test_id.startswith(slow_prefixes) else []
        parameters.append(pytest.param(path, id=test_id, marks=marks))
    return pytest.mark.parametrize("path", parameters)


def has_doctest(path):
    return ">>> " in path.read_text("utf-8")


@parametrize_paths(filter(has_doctest, PAGES), SLOW_DOCTEST_PREFIXES)
def test_page_doctests_pass(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testfile(
        str(path), module_relative=False, optionflags=DOCTEST_FLAGS, encoding="utf-8"
    )
    assert result.attempted and not result.failed


@parametrize_paths(
    filter(has_doctest, (paths.ROOT / "course_utils").rglob("*.py")), SLOW_DOCTEST_PREFIXES
)
def test_module_doctests_pass(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    path_parts = path.relative_to(paths.ROOT).with_suffix("").parts
    module = import_module(".".join(path_parts).removesuffix(".__init__"))
    assert not doctest.testmod(module, optionflags=DOCTEST_FLAGS).failed


@parametrize_paths(
    [*PAGES, *paths.NOTEBOOKS.glob("*.ipynb"), *paths.NOTEBOOKS.glob("[!.]*/*.ipynb")]
)
def test_link_targets_exist(path):
    markdown = path.read_text("utf-8")
    if path.suffix == ".ipynb":
        markdown = "\n".join(
            cell.source for cell in read_notebook(path).cells if cell.cell_type == "markdown"
        )
    # Remove code spans and code blocks, in which link syntax is only an example.
    markdown = re.sub(r"(`+).*?\1", "", markdown, flags=re.DOTALL)
    targets = re.findall(r"\]\(([^\s():#]+)(?:#[^)]*)?\)", markdown)
    assert [target for target in targets if not (path.parent / target).exists()] == []


def read_duration_minutes(notebook_path):
    first_cell = read_notebook(notebook_path).cells[0]
    return int(re.search(r"\*\*(\d+) minutes\*\*", first_cell.source)[1])


TEACHING_GUIDE = (paths.DOCS / "teaching.md").read_text("utf-8")
MINUTES_BY_LESSON = {path.name[:2]: read_duration_minutes(path) for path in LESSONS}
CORE_LESSONS = {number for number in MINUTES_BY_LESSON if number < "08"}
ELECTIVE = "Third part"  # In a plan, this stands for any lesson from 15 on.


def test_teaching_guide_durations_match_notebooks():
    for lesson_path in LESSONS:
        expected = f"The lesson takes {read_duration_minutes(lesson_path)} minutes"
        if (exercises_path := lesson_path.parent / "exercises" / lesson_path.name).exists():
            expected += f", and its exercises take {read_duration_minutes(exercises_path)}"
        assert re.search(rf"### {lesson_path.name[:2]} · .*\n\n{expected}\.", TEACHING_GUIDE)


class Session(NamedTuple):
    """One row of a plan: a week of the term, or a block of the day."""

    minutes: int
    activities: list[tuple[str, int]]  # name and minutes


class Plan(NamedTuple):
    sessions: list[Session]
    prior_lessons: set[str]  # the lessons that students know before the first session


def parse_table_rows(heading):
    """Return the cells of each body row of the table under `heading` in the teaching guide."""
    section = TEACHING_GUIDE.split(f"### {heading}\n")[1].split("\n#")[0]
    return [row.split(" | ") for row in re.findall(r"^\| (\d.*) \|$", section, re.M)]


def parse_activities(cell):
    """Return the (name, minutes) pairs of a cell such as "01 short (30), exercises (15)"."""
    matches = [re.fullmatch(r"(.+) \((\d+)\)", activity) for activity in cell.split(", ")]
    return [(match[1], int(match[2])) for match in matches]


def parse_term_sessions(column_index):
    """Return the 12 weeks. The cells "Same" and "Standard week N" refer to the standard order."""
    rows = parse_table_rows("A twelve-week term")
    assert [int(row[0]) for row in rows] == list(range(1, 13))
    standard_weeks = {f"Standard week {row[0]}": row[1] for row in rows}
    cells = [
        (standard_weeks | {"Same": row[1]}).get(row[column_index], row[column_index])
        for row in rows
    ]
    return [Session(120, parse_activities(cell)) for cell in cells]


def parse_day_sessions(column_index):
    """Return the blocks of the one-day plan, and assert at least 15 minutes between them."""
    sessions, previous_end = [], 0
    for row in parse_table_rows("One day"):
        start, end = (60 * int(time[:2]) + int(time[3:]) for time in row[0].split("–"))
        assert start >= previous_end + 15
        sessions.append(Session(end - start, parse_activities(row[column_index])))
        previous_end = end
    return sessions


@pytest.fixture(params=["term", "masters", "bootcamp", "practitioners"])
def plan(request):
    return {
        "term": Plan(parse_term_sessions(1), set()),
        "masters": Plan(parse_term_sessions(2), {"00", "01"}),
        "bootcamp": Plan(parse_day_sessions(1), {"00"}),
        "practitioners": Plan(parse_day_sessions(2), CORE_LESSONS),
    }[request.param]


def is_lesson(activity_name):
    return activity_name[:2] in MINUTES_BY_LESSON or activity_name == ELECTIVE


def test_plan_minutes_match_session_and_lesson_durations(plan):
    max_elective_minutes = max(
        minutes for number, minutes in MINUTES_BY_LESSON.items() if number >= "15"
    )
    for session in plan.sessions:
        assert sum(minutes for _, minutes in session.activities) == session.minutes, session
        for name, minutes in session.activities:
            if name == ELECTIVE:
                assert minutes >= max_elective_minutes
            elif is_lesson(name):
                saved_minutes = MINUTES_BY_LESSON[name[:2]] - minutes
                expected_range = range(10, 21) if name.endswith("short") else [0]
                assert saved_minutes in expected_range, name
            elif match := re.match(r"(\d+) presentations", name):
                assert minutes == 10 * int(match[1])


def test_plan_separates_lessons_with_exercises_and_breaks(plan):
    for session in plan.sessions:
        names = [name for name, _ in session.activities]
        assert session.minutes < 120 or "break" in names, session
        assert not any(is_lesson(a) and is_lesson(b) for a, b in pairwise(names)), session
        if any(map(is_lesson, names)):
            assert any(name.startswith("exercises") for name in names), session


@cache
def read_prerequisites(lesson_number):
    """Return the lessons that the lesson's second cell links to, except the optional ones."""
    sentences = read_notebook(get_lesson_path(lesson_number)).cells[1].source.split(". ")
    note = " ".join(sentence for sentence in sentences if "read it without" not in sentence)
    linked_lessons = set(re.findall(r"\]\((\d\d)_", note))
    return linked_lessons | (CORE_LESSONS if "the core lessons" in note else set())


def test_plan_teaches_each_lesson_once_after_its_prerequisites(plan):
    taught_lessons = set(plan.prior_lessons)
    for name in (name for session in plan.sessions for name, _ in session.activities):
        if name == ELECTIVE:
            assert taught_lessons >= CORE_LESSONS | {"10"}
        elif is_lesson(name):
            assert name[:2] not in taught_lessons, name
            assert read_prerequisites(name[:2]) <= taught_lessons, name
            taught_lessons.add(name[:2])


def test_masters_plan_teaches_uncertainty_and_leakage_by_week_4():
    names = {name for session in parse_term_sessions(2)[:4] for name, _ in session.activities}
    assert names >= {"10", "11"}

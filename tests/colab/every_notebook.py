"""Run every lesson and solution once, and fail on any warning that a learner would see.

`test_colab.py` runs this beside the lessons' own tests, which reuse the same run of each lesson.
It is a plugin too, so that those runs draw their figures and show their values as a kernel does.
"""

import ast
import io
import warnings
from contextlib import redirect_stderr
from unittest.mock import patch

import matplotlib.pyplot as plt
import pytest
from IPython.core.formatters import DisplayFormatter

from course_utils import progress
from support import lessons
from support.lessons import LESSONS, SOLUTIONS, read_notebook, run_cells_on_data, run_lesson

pytestmark = pytest.mark.originals
HIDDEN_WARNINGS = [DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning]


def pytest_configure():
    lessons.run_cell = run_cell_and_format_outputs


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Keep the tests on the originals, and those of a lesson that needs no data."""
    paths_with_data = {item.path for item in items if item.get_closest_marker("originals")}
    items[:] = [
        x for x in items if x.get_closest_marker("originals") or x.path not in paths_with_data
    ]


def draw_figures():
    for number in plt.get_fignums():
        plt.figure(number).draw_without_rendering()
    plt.close("all")


def run_cell_and_format_outputs(source, cell_name, variables):
    code, format_output = ast.parse(source), DisplayFormatter().format
    last_expression = code.body.pop() if code.body and isinstance(code.body[-1], ast.Expr) else None
    variables["display"] = lambda *values: [format_output(value) for value in values]
    with (
        warnings.catch_warnings(record=True) as caught_warnings,
        redirect_stderr(io.StringIO()) as errors,
        patch.object(plt, "show", draw_figures),
    ):
        warnings.simplefilter("always")
        for category in HIDDEN_WARNINGS:
            warnings.simplefilter("ignore", category)
        warnings.filterwarnings("always", category=DeprecationWarning, module="__main__")
        exec(compile(code, cell_name, "exec"), variables)
        if last_expression:
            format_output(
                eval(compile(ast.Expression(last_expression.value), cell_name, "eval"), variables)
            )
    assert not caught_warnings, f"{cell_name} warns: {caught_warnings[0].message}"
    assert not errors.getvalue(), f"{cell_name} writes to stderr: {errors.getvalue()}"


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_lesson_runs_without_warning(path):
    run_lesson(path.name[:2], "originals")


@pytest.mark.parametrize("path", SOLUTIONS, ids=lambda path: path.stem)
def test_check_accepts_every_solution(path):
    run_cells_on_data(
        "originals", [cell.source for cell in read_notebook(path).cells if cell.cell_type == "code"]
    )
    assert progress(path.name[:2]).tone == "success"


@pytest.mark.parametrize(
    "source",
    [
        "import pandas as pd\npd.Series([1]).groupby(pd.Categorical(['a'])).sum()",
        "import matplotlib.pyplot as plt\nplt.title('\\N{CJK UNIFIED IDEOGRAPH-6F22}')\nplt.show()",
        "class Broken:\n    _repr_html_ = lambda self: 1 / 0\nBroken()",
    ],
    ids=["old pandas", "a figure", "a shown value"],
)
def test_warning_or_stderr_output_fails_the_cell(source):
    with pytest.raises(AssertionError, match="warns|writes to stderr"):
        lessons.run_cells([source])

"""Learners keep their copies, so the first release's notebooks run on the current package."""

import pytest

from support.lessons import read_notebook, run_cells_on_data
from support.released import FIRST_RELEASE, unpack_release

pytestmark = [pytest.mark.heavy, pytest.mark.originals]

# The changelog tells holders of that release's lesson 14 to take the new one.
NOTEBOOKS = [f"{number:02}_*" for number in range(14)] + [
    f"{directory}/{number:02}_*"
    for directory in ("exercises", "solutions")
    for number in range(1, 14)
]


@pytest.fixture(scope="module")
def notebooks(tmp_path_factory):
    return unpack_release(FIRST_RELEASE, tmp_path_factory.mktemp("release")) / "notebooks"


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("notebook_name", NOTEBOOKS)
def test_released_notebook_runs_unchanged(notebooks, notebook_name):
    """A solution also asserts that `check` accepts each of its answers."""
    (path,) = notebooks.glob(f"{notebook_name}.ipynb")
    variables = run_cells_on_data(
        "originals", [cell.source for cell in read_notebook(path).cells if cell.cell_type == "code"]
    )
    assert callable(variables.setup)

"""Run nbval on every notebook, and compare every output that does not rest on practice data."""

import os
import re
from pathlib import Path

import nbformat
import pytest
from nbval.plugin import IPyNbCell

from course_utils import paths
from course_utils.data.originals import CORE_DATA_SETS
from course_utils.data.tables import TABLE_BUILDERS
from support.data_state import MISSING_DATA_SETS
from support.lessons import LESSONS, SOLUTIONS, find_datasets


def pytest_configure(config):
    config.option.nbval = config.option.nbval_current_env = True
    config.option.nbval_sanitize_with = str(Path(__file__).with_name("nbval.cfg"))
    if getattr(config.option, "dist", "no") == "load":
        config.option.dist = "loadscope"  # A notebook's cells need one kernel.
    os.environ["TQDM_DISABLE"] = "1"


def find_cells_on_practice_data(notebook, missing_originals):
    """Return the ids of the code cells from the first that names a simulated table onwards."""
    simulated = [
        table for table, (original, _) in TABLE_BUILDERS.items() if original in missing_originals
    ]
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for index, cell in enumerate(cells):
        if any(table in cell.source for table in simulated):
            return {later.id for later in cells[index:]}
    return set()


def has_practice_banner(source, missing_originals):
    call = re.search(r"\bsetup\((.*?)\)", source, re.S)
    return bool(
        call
        and missing_originals.keys() & (find_datasets([call[1]]) if call[1] else CORE_DATA_SETS)
    )


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects by marker.
def pytest_collection_modifyitems(config, items):
    missing = config.stash[MISSING_DATA_SETS]
    for item in items:
        if isinstance(item, IPyNbCell):
            item.add_marker("notebook")
            if item.path.parent != paths.NOTEBOOKS:  # Exercises, solutions and the worked case.
                item.add_marker("slow")
            item.output_timeout = 60  # nbval's 5 seconds are too few on a busy machine.
            if has_practice_banner(
                item.cell.source, missing
            ) or item.cell.id in find_cells_on_practice_data(item.parent.nb, missing):
                item.options["check"] = False


def pytest_terminal_summary(terminalreporter, config):
    missing = config.stash[MISSING_DATA_SETS]
    if not missing:
        return
    terminalreporter.section("what was not compared", yellow=True)
    for error in missing.values():
        terminalreporter.line(str(error))
    terminalreporter.line(
        "\nStored outputs come from the originals, so cells that ran on practice data were not "
        "compared with them, nor were the set-up cells, which show a banner. The tests of the "
        "reference values that need an original were skipped. Cells not compared:"
    )
    for path in [*LESSONS, *SOLUTIONS] if config.getoption("heavy", False) else LESSONS:
        notebook = nbformat.read(path, as_version=4)
        total = sum(cell.cell_type == "code" for cell in notebook.cells)
        if count := len(find_cells_on_practice_data(notebook, missing)):
            terminalreporter.line(f"  {path.relative_to(paths.NOTEBOOKS)}: {count} of {total}")

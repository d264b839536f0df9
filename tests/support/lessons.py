"""The stored notebooks, and the variables that a lesson's own code computes."""

import os
from contextlib import chdir
from functools import cache
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import patch

import matplotlib
import matplotlib.pyplot as plt
import nbformat
import pandas as pd
from IPython.display import display

from course_utils import paths
from course_utils.data import tables
from course_utils.data.originals import list_originals
from course_utils.data.tables import TABLE_BUILDERS

LESSONS = sorted(paths.NOTEBOOKS.glob("*.ipynb"))
SOLUTIONS = sorted(paths.NOTEBOOKS.glob("solutions/*.ipynb"))


def read_notebook(path):
    return nbformat.read(path, as_version=4)


def get_lesson_path(number):
    (path,) = paths.NOTEBOOKS.glob(f"{number}_*.ipynb")
    return path


def run_cell(source, cell_name, variables):
    exec(compile(source, cell_name, "exec"), variables)


def run_cells(sources):
    """Run code cells in this process and return their variables. Global settings are restored."""
    matplotlib.use("agg")
    variables = {"__name__": "__main__", "display": display}
    options = ["display.max_columns", "display.max_rows", "display.width", "display.precision"]
    with (
        pd.option_context(*(part for name in options for part in (name, pd.get_option(name)))),
        plt.rc_context(),
        patch.object(plt, "show", lambda: plt.close("all")),
        patch.object(tables, "simulated_data_sets", set()),
    ):
        for number, source in enumerate(sources):
            run_cell(source, f"<code cell {number}>", variables)
    return SimpleNamespace(**variables)


def find_datasets(sources):
    return {
        data_set for table, (data_set, _) in TABLE_BUILDERS.items() if table in "".join(sources)
    }


def run_cells_on_data(data_variant, sources):
    """Run code cells on "originals", which must be there, or on "practice" data."""
    if data_variant == "originals":
        for original in list_originals(find_datasets(sources)):
            original.fetch_file()
        return run_cells(sources)
    with TemporaryDirectory() as empty, patch.dict(os.environ, COURSE_DATA_DIR=empty):
        return run_cells(sources)


@cache
def run_lesson(number, data_variant="originals", *, before_originals=False):
    """Return the variables of a lesson such as "04", at its end or before it loads an original."""
    sources = []
    for cell in read_notebook(get_lesson_path(number)).cells:
        if cell.cell_type == "code":
            if before_originals and any(table in cell.source for table in TABLE_BUILDERS):
                break
            sources.append(cell.source)
    with TemporaryDirectory() as output_directory, chdir(output_directory):
        return run_cells_on_data(data_variant, sources)

"""`setup`, which a lesson's first cell calls to set the theme and download the data."""

import sys
from pathlib import Path

import pandas as pd
from IPython.display import display

from course_utils.data import tables
from course_utils.data.originals import CORE_DATA_SETS, MissingOriginalError, fetch_originals
from course_utils.figures import use_theme
from course_utils.notice import Notice

# A short timeout, so that a lesson starts promptly without a network.
DOWNLOAD_TIMEOUT_SECONDS = 2.5
PRACTICE_HEADING = "You are working on practice data."


def setup(*table_names: str) -> None:
    """Set the figure theme and display options, and check the data.

    Missing originals are downloaded. If that is not possible, this kernel gets simulated
    practice data in their place, and a banner says so.

    Parameters
    ----------
    *table_names : str
        The course tables that the notebook loads. With none, the COVID, bank and Melbourne
        tables, which are all that lessons 00 to 14 need.

    Raises
    ------
    ValueError
        If an original is damaged, or a name is not a course table's.

    Examples
    --------
    >>> from course_utils import setup
    >>> setup()  # doctest: +SKIP
    """
    _reject_shadowed_libraries()
    use_theme()
    pd.set_option("display.max_columns", 12, "display.max_rows", 30, "display.width", 100)
    pd.set_option("display.precision", 4)

    data_sets = _get_data_sets(table_names) if table_names else CORE_DATA_SETS
    errors = fetch_originals(data_sets, DOWNLOAD_TIMEOUT_SECONDS)
    for error in errors.values():
        if not isinstance(error, MissingOriginalError):
            raise error
    tables.simulated_data_sets.difference_update(data_sets)
    tables.simulated_data_sets.update(original.data_set for original in errors)
    if errors:
        titles = ", ".join(original.title for original in errors)
        cause = next(iter(errors.values())).__cause__
        banner = Notice(
            "warning",
            PRACTICE_HEADING,
            f"These tables were not downloaded, so they are simulated: {titles}. Every cell "
            "runs, but numbers from them will differ from the text. To get the originals, "
            "run `!course data` in a cell, or set `COURSE_DATA_DIR` to a directory that holds "
            f"them. Then restart the kernel. Cause: {cause}.",
        )
        display(banner)


def _reject_shadowed_libraries() -> None:
    """Raise ValueError if a learner's file, such as seaborn.py, was imported as a library.

    `course lab` prevents this, but a lesson can be opened in other ways.
    """
    for name in ("matplotlib", "numpy", "pandas", "scipy", "seaborn", "sklearn"):
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and Path(file).name == f"{name}.py":
            raise ValueError(
                f"Your file {file} hides the library {name}. Rename it, and restart the kernel."
            )


def _get_data_sets(table_names: tuple[str, ...]) -> tuple[str, ...]:
    for name in table_names:
        if name not in tables.TABLE_NAMES:
            raise ValueError(
                f"{name!r} is not a course table. The course tables are "
                f"{', '.join(tables.TABLE_NAMES)}. "
                "A file of your own needs no set-up: pass it to load_data."
            )
    return tuple(
        tables.TABLE_BUILDERS[name][0] for name in table_names if name in tables.TABLE_BUILDERS
    )

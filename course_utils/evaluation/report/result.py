"""The result of `evaluate`."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from course_utils.atomic_write import write_atomically
from course_utils.evaluation.diagnostics import Diagnostic
from course_utils.evaluation.report.conclusions import Findings
from course_utils.evaluation.report.notes import Note
from course_utils.evaluation.report.summary import format_note, format_summary
from course_utils.evaluation.report.tables import format_tables


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """An answer in words, and the scores and paired differences behind it.

    Attributes
    ----------
    summary : str
        Which model is best on the main metric, by how much, how surely, and where it is weakest.
    scores : DataFrame
        ``model``, ``metric``, ``estimate``, ``low``, ``high``, ``rows``, ``method`` and ``note``.
        With `by` there is also ``group``, which is ``"(all rows)"`` for the whole.
    differences : DataFrame
        The same for ``model`` minus ``against``. ``verdict`` is "better" or "worse" if the
        interval excludes zero, and otherwise "unclear". It is empty if no comparison is possible.
    class_scores : DataFrame
        One row for each ``model`` and ``class``: its true ``rows``, its ``predicted_rows``,
        ``precision``, ``recall`` and ``f1``. Empty unless some model has predicted labels.
    confusions : DataFrame
        ``model``, ``actual``, ``predicted`` and ``rows``. Each model's commonest error is first.
    notes : list of str
        Likely input errors, how the report was computed, and cautions about its results.
    diagnostics : list
        The record behind each note, with its ``kind`` and ``details``.
    """

    scores: pd.DataFrame
    differences: pd.DataFrame
    class_scores: pd.DataFrame
    confusions: pd.DataFrame
    level: float
    _findings: Findings

    @property
    def summary(self) -> str:
        return "\n".join(format_summary(self._findings, include_advice=True))

    @property
    def notes(self) -> list[str]:
        return [format_note(note, include_advice=True) for note in self._list_notes()]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [note.diagnostic for note in self._list_notes()]

    def plot(self) -> np.ndarray:
        """Draw the confusion matrix and the ROC, precision-recall and calibration curves, or the
        residuals, and return the axes."""
        # These modules import matplotlib, which is slow.
        from course_utils.evaluation.report import interval_plots, panels, plots

        main_results, by_subgroup = self._findings.main_results, None
        if main_results.ranked_subgroups:
            models = main_results.ranked_models
            by_subgroup = interval_plots.create_subgroup_panel(main_results, models, "By subgroup")
        figure = panels.draw_figure(list(plots.list_panels(self._findings.data)), by_subgroup)
        return np.array(figure.axes)

    def save(self, path: str | PathLike[str], title: str | None = None) -> Path:
        """Write one HTML page for a reader without Python, and return its path.

        The page opens offline and on a phone. `title` is its heading.
        """
        from course_utils.evaluation.report import html

        target = Path(path).expanduser()
        if target.suffix.lower() not in (".html", ".htm") or target.is_dir():
            raise ValueError(f"path must name a page, such as 'report.html'; got {str(path)!r}.")
        page = html.render_page(self._findings, str(title or html.DEFAULT_TITLE))
        write_atomically(page.encode(), target)
        return target

    def __repr__(self) -> str:
        tables = format_tables(self._findings).items()
        notes = "\n".join(f"- {note}" for note in self.notes)
        return "\n\n".join([self.summary, notes, *(f"{k}\n{v.to_string()}" for k, v in tables)])

    def _repr_html_(self) -> str:
        from course_utils.evaluation.report import html

        return html.render_fragment(self._findings)

    def _list_notes(self) -> list[Note]:
        return [*map(Note, self._findings.alerts), *self._findings.notes]

"""Scores of single classes, confusions between them, and classes on which two models differ."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtr

from course_utils.evaluation.confusion import compute_rate, count_cells
from course_utils.evaluation.grouping import Grouping
from course_utils.evaluation.metric_registry import find_metric
from course_utils.evaluation.report.metric_results import get_verdict
from course_utils.evaluation.report.scoring import SubgroupScorer
from course_utils.evaluation.validation.options import IntervalOptions
from course_utils.evaluation.validation.predictions import Predictions

CLASS_SCORE_COLUMNS = ["model", "class", "rows", "predicted_rows", "precision", "recall", "f1"]
CONFUSION_COLUMNS = ["model", "actual", "predicted", "rows"]


class ClassDeficit(NamedTuple):
    """A class on which `model` has a significantly lower recall than `reference`."""

    model: str
    reference: str
    label: Any
    row_count: int
    recall: float
    reference_recall: float


@np.errstate(invalid="ignore")  # A rate of no rows is NaN.
def tabulate_classes(data: Predictions) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the scores of each class, and the confusions in descending order of frequency."""
    scores, confusions = [], []
    names = np.array(data.label_names, dtype=object)
    for model, output in data.models.items():
        if "labels" not in output:
            continue
        table, _ = count_cells([data.truth, output["labels"]])
        (counts,) = table._replace(class_count=len(names)).count_by_class()
        rates = [compute_rate(name, counts)[0] for name in ("precision", "recall", "f1")]
        sizes = [(counts.tp + errors)[0].astype(int) for errors in (counts.fn, counts.fp)]
        scores += [(model, *row) for row in zip(data.classes, *sizes, *rates, strict=False)]
        order = np.argsort(-table.counts, kind="stable")
        cells = order[table.classes[0, order] != table.classes[1, order]]
        rows = zip(*names[table.classes[:, cells]], table.counts[cells], strict=True)
        confusions += [(model, *row) for row in rows]
    return (
        pd.DataFrame(scores, columns=CLASS_SCORE_COLUMNS),
        pd.DataFrame(confusions, columns=CONFUSION_COLUMNS),
    )


def find_class_deficits(
    data: Predictions, pair: tuple[str, str], grouping: Grouping, options: IntervalOptions
) -> Iterator[ClassDeficit]:
    """Compare two models' recall on each class, with Bonferroni's correction for the classes.

    A class must pass an exact sign test on its rows or groups, which for rows is McNemar's test.
    The interval of the difference, which also allows for autocorrelation, must exclude zero too.
    """
    if len(data.classes) <= 2 or not all("labels" in data.models.get(name, {}) for name in pair):
        return
    labels = {name: data.models[name]["labels"] for name in pair}
    first, second = (values == data.truth for values in labels.values())
    differences = pd.Series(first.astype(int) - second, index=data.truth)
    if grouping.groups is not None:
        differences = differences.groupby([data.truth, grouping.groups]).sum().droplevel(1)
    wins, losses = (
        np.bincount(differences.index[sign * differences > 0], minlength=len(data.classes))
        for sign in (1, -1)
    )
    class_count = len(pd.unique(data.truth))
    p_values = bdtr(np.minimum(wins, losses), wins + losses, 0.5)
    for code in np.flatnonzero(p_values < options.tail / class_count):
        rows = np.flatnonzero(data.truth == code)
        scorer = SubgroupScorer(code, rows, data, grouping, options)
        columns = {name: values[rows] for name, values in labels.items()}
        intervals = scorer.estimate_intervals(find_metric("accuracy"), data, columns)
        if (verdict := get_verdict(intervals[pair], class_count)) in ("better", "worse"):
            model, reference = pair if verdict == "worse" else pair[::-1]
            recalls = intervals[model,].estimate, intervals[reference,].estimate
            yield ClassDeficit(model, reference, data.classes[code], len(rows), *recalls)

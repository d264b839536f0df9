"""A report's tables: long ones for programs, and wide ones of formatted text for readers."""

from itertools import combinations
from typing import Any

import pandas as pd

from course_utils.evaluation.report.conclusions import Findings
from course_utils.evaluation.report.metric_results import BASELINE, MetricResults, get_verdict
from course_utils.evaluation.report.summary import format_score
from course_utils.evaluation.validation.row_labels import ALL_ROWS

MAX_DISPLAYED_CLASSES = 10  # for each model
MAX_DISPLAYED_CONFUSIONS = 5


def tabulate_results(results: list[MetricResults]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return `Report.scores` and `Report.differences`."""
    scores: list[dict[str, Any]] = []
    differences: list[dict[str, Any]] = []
    for result in results:
        for key, interval in result.intervals.items():
            row = {"model": key.model, "against": key.reference, "metric": result.name}
            row |= {name: getattr(interval, name) for name in ("estimate", "low", "high", "method")}
            row |= {"group": key.subgroup, "note": interval.caution}
            verdict = get_verdict(interval) if key.reference else ""
            table = differences if key.reference else scores
            table.append(row | {"rows": result.row_counts[key.subgroup], "verdict": verdict})
    numbers = ["metric", "estimate", "low", "high"]
    details = [*(["group"] if results[0].ranked_subgroups else []), "rows", "method", "note"]
    return (
        pd.DataFrame(scores, columns=["model", *numbers, *details]),
        pd.DataFrame(differences, columns=["model", "against", *numbers, "verdict", *details]),
    )


def format_tables(findings: Findings) -> dict[str, pd.DataFrame]:
    """Return the tables by title. In each difference, the better model comes first."""
    main_results, classes = findings.main_results, findings.data.classes
    names = dict.fromkeys(name for result in findings.results for name in result.ranked_models)
    models = sorted(names, key=lambda name: name == BASELINE)

    def format_scores(result: MetricResults, subgroup: Any) -> dict[str, str]:
        scored = [name for name in models if name in result.ranked_models]
        return {name: format_score(result.get_score(name, subgroup)) for name in scored}

    def format_differences(result: MetricResults, subgroup: Any) -> dict[str, str]:
        cells = {}
        for pair in combinations([name for name in models if name in result.ranked_models], 2):
            difference = result.get_difference(*pair, subgroup)
            parts = [format_score(difference), get_verdict(difference)]
            cells[" minus ".join(pair)] = " ".join(filter(None, parts))
        return cells

    positive = f", with {classes[1]!r} as the positive class" if len(classes) == 2 else ""
    level = f"{main_results.get_score(BASELINE).level * 100:g}% intervals"
    scores_title = f"Scores on {main_results.row_counts[ALL_ROWS]:,} rows{positive} ({level})"
    tables = {}
    for title, format_cells, subgroups in [
        (scores_title, format_scores, [ALL_ROWS]),
        ("Paired differences", format_differences, [ALL_ROWS]),
        ("Scores by subgroup", format_scores, main_results.ranked_subgroups),
        ("Differences by subgroup", format_differences, main_results.ranked_subgroups),
    ]:
        cells = [(result, subgroup) for result in findings.results for subgroup in subgroups]
        index = pd.Index([_format_row_label(*cell) for cell in cells])
        tables[title] = pd.DataFrame([format_cells(*cell) for cell in cells], index).fillna("")
    if len(classes) > 2:
        tables |= _format_class_tables(findings)
    return {title: table for title, table in tables.items() if len(table)}


def _format_row_label(result: MetricResults, subgroup: Any) -> str | tuple[str, str]:
    if subgroup == ALL_ROWS:
        return result.metric.title
    return result.metric.title, f"{subgroup}, n = {result.row_counts[subgroup]:,}"


def _format_class_tables(findings: Findings) -> dict[str, pd.DataFrame]:
    scores = findings.class_scores.dropna(subset="recall")
    scores = scores.sort_values(["model", "recall", "rows"], ascending=[True, True, False])
    scores = scores.groupby("model").head(MAX_DISPLAYED_CLASSES)
    rates = scores[["recall", "precision"]].map(lambda x: "undefined" if pd.isna(x) else f"{x:.2f}")
    scores = scores[["model", "class", "rows"]].join(rates)
    confusions = findings.confusions.groupby("model").head(MAX_DISPLAYED_CONFUSIONS)
    errors = [f"{row.actual} taken for {row.predicted}" for row in confusions.itertuples()]
    return {
        "Classes with the lowest recall": scores.set_index(["model", "class"]).rename_axis(
            [None] * 2
        ),
        "Commonest confusions": confusions[["rows"]].set_axis([list(confusions["model"]), errors]),
    }

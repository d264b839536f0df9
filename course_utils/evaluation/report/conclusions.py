"""Select what a report's summary states, with corrections for multiple comparisons."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from course_utils.evaluation.diagnostics import Diagnostic
from course_utils.evaluation.report.class_results import ClassDeficit
from course_utils.evaluation.report.metric_results import (
    BASELINE,
    MetricResults,
    Verdict,
    get_verdict,
)
from course_utils.evaluation.report.notes import Note
from course_utils.evaluation.validation.predictions import Predictions


@dataclass(frozen=True)
class Findings:
    """All that a report's text and figures are formatted from."""

    data: Predictions
    target_name: str | None
    results: list[MetricResults]  # the main metric's first
    secondary_results: list[MetricResults]  # those that may contradict the main metric
    class_scores: pd.DataFrame
    confusions: pd.DataFrame
    class_deficits: list[ClassDeficit]
    alerts: list[Diagnostic]  # shown with the summary
    notes: list[Note]

    @property
    def main_results(self) -> MetricResults:
        return self.results[0]


class Comparison(NamedTuple):
    results: MetricResults
    model: str
    reference: str
    comparison_count: int = 1  # for Bonferroni's correction

    @property
    def verdict(self) -> Verdict:
        difference = self.results.get_difference(self.model, self.reference)
        return get_verdict(difference, self.comparison_count)


def list_main_comparisons(main_results: MetricResults) -> list[Comparison]:
    """Compare the best model with the runner-up, if there is one, and with the baseline.

    The best of several models beats a baseline by chance more often than one model does, so that
    comparison is corrected. The difference from the runner-up shrinks as models are added, and
    needs no correction.
    """
    best_model, *others, _ = main_results.ranked_models
    return [
        *(Comparison(main_results, best_model, runner_up) for runner_up in others[:1]),
        Comparison(main_results, best_model, BASELINE, 1 + len(others)),
    ]


def find_disagreements(findings: Findings) -> Iterator[Comparison]:
    """Yield the first comparison on each other metric that has another, significant verdict."""
    first = list_main_comparisons(findings.main_results)[0]
    count = len(findings.secondary_results) * (len(findings.main_results.ranked_models) - 1)
    for results in findings.secondary_results:
        if {first.model, first.reference} <= set(results.ranked_models):
            comparison = Comparison(results, first.model, first.reference, count)
            if comparison.verdict in ("better", "worse") and comparison.verdict != first.verdict:
                yield comparison


class SubgroupConclusion(NamedTuple):
    """Subgroups of the best model, from its weakest to its strongest."""

    scored: list[Any]
    with_interval: list[Any]
    worse_by_reference: dict[str, list[Any]]  # where it is significantly worse than another


def compare_subgroups(main_results: MetricResults) -> SubgroupConclusion:
    best_model, references = (
        main_results.ranked_models[0],
        [c.reference for c in list_main_comparisons(main_results)],
    )
    scores = {
        subgroup: main_results.get_score(best_model, subgroup)
        for subgroup in main_results.ranked_subgroups
    }
    scored = [subgroup for subgroup, score in scores.items() if not np.isnan(score.estimate)]

    def is_worse(reference: str, subgroup: Any) -> bool:
        difference = main_results.get_difference(best_model, reference, subgroup)
        return get_verdict(difference, len(scored) * len(references)) == "worse"

    return SubgroupConclusion(
        scored,
        [subgroup for subgroup in scored if not np.isnan(scores[subgroup].low)],
        {name: [group for group in scored if is_worse(name, group)] for name in references},
    )


def find_missed_classes(findings: Findings) -> dict[str, pd.DataFrame]:
    """Return the scores of each model's classes with a recall of 0, the largest class first."""
    scores = findings.class_scores
    missed = scores[scores["recall"] == 0].sort_values("rows", ascending=False, kind="stable")
    by_model = {name: missed[missed["model"] == name] for name in findings.data.models}
    return {name: rows for name, rows in by_model.items() if len(rows) and name != BASELINE}

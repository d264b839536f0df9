"""The findings in a case's feedback: evidence of its flaws, and the naive workflow's scores."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from course_utils.exercises.cases.flaws import FLAWS
from course_utils.exercises.cases.grading import METRICS, CaseKey, build_grading_key
from course_utils.exercises.cases.naive_workflow import fit_on_random_split
from course_utils.exercises.cases.simulation import Case
from course_utils.notice import Notice


def case_key(case: Case) -> CaseKey:
    """Precompute the data for grading and feedback, so that neither has to fit a model.

    Examples
    --------
    >>> from course_utils.exercises.cases import make_case
    >>> len(case_key(make_case(7)).outcomes)
    5000
    """
    notices = [*_describe_flaws(case), _describe_naive_workflow(case)]
    return replace(build_grading_key(case), findings=[asdict(notice) for notice in notices])


def _describe_naive_workflow(case: Case) -> Notice:
    compute_score, sentences = METRICS[case.plan.metric].compute_score, []
    for model_name, label in {"forest": "A forest", "linear": "A logistic regression"}.items():
        split = fit_on_random_split(case.table, case.new_rows, model_name)
        sentences.append(
            f"{label} would have claimed {compute_score(split.y_test, split.p_test):.3f}, "
            f"and gets {compute_score(case.outcomes, split.p_new):.3f} on the new rows."
        )
    return Notice("info", "The careless route: a random split of all columns.", " ".join(sentences))


def _describe_flaws(case: Case) -> list[Notice]:
    if not case.plan.flaws:
        message = (
            "Every column was known in time, and the rows were like those of real use. A shuffled "
            "split was a fair test here, and leaving out an honest column only weakens the model. "
            "For the width of the range, see “The bootstrap” in lesson 10."
        )
        return [Notice("info", "This table had no flaw.", message)]
    evidence, notices = measure_evidence(case), []
    for flaw in (FLAWS[flaw_id] for flaw_id in case.plan.flaws):
        heading = f"Flaw: {flaw.name.lower()}."
        message = f"{flaw.evidence} {flaw.hint} See “{flaw.section}” in lesson {flaw.lesson[:2]}."
        notices.append(Notice("warning", heading.format(**evidence), message.format(**evidence)))
    return notices


def measure_evidence(case: Case) -> dict[str, Any]:
    """Return the values for the format strings in `FLAWS`, by field name."""
    table, new_rows, scenario = case.table, case.new_rows, case.plan.scenario
    y = table[scenario.outcome_column].to_numpy()
    is_early = (table["date"] < case.plan.event_date).to_numpy()
    segments = table[scenario.segment_column].to_numpy()
    is_in_segment = segments == new_rows[scenario.segment_column].iloc[0]
    drift_score = scenario.drift_feature.direction * table[scenario.drift_feature.name].to_numpy()
    evidence = {
        "scenario": scenario,
        "target_segment": case.plan.target_segment,
        "row_count": len(table),
        "unit_count": table[scenario.id_column].nunique(),
        "duplicate_count": table.drop(columns="file_no").duplicated().sum(),
        "table_base_rate": y.mean(),
        "new_base_rate": case.outcomes.mean(),
        "auc_before_event": roc_auc_score(y[is_early], drift_score[is_early]),
        "auc_after_event": roc_auc_score(y[~is_early], drift_score[~is_early]),
        "best_auc_in_segment": roc_auc_score(y[is_in_segment], case.table_risk[is_in_segment]),
        "best_auc_outside_segment": roc_auc_score(
            y[~is_in_segment], case.table_risk[~is_in_segment]
        ),
    }
    columns_by_prefix = {
        "count": [scenario.count_feature.name],
        "file_no": ["file_no"],
        "rate": [scenario.rate_column],
    }
    if "selected" in case.plan.flaws:  # Only this flaw cites the panel, which takes 60 AUCs.
        columns_by_prefix["panel"] = list(table.filter(regex=f"^{scenario.panel_prefix}_"))
    for prefix, columns in columns_by_prefix.items():
        table_aucs = np.array([roc_auc_score(y, table[name]) for name in columns])
        new_aucs = np.array([roc_auc_score(case.outcomes, new_rows[name]) for name in columns])
        is_reversed = table_aucs < 0.5  # The table determines the direction of each column.
        evidence[f"{prefix}_table_auc"] = np.where(is_reversed, 1 - table_aucs, table_aucs).mean()
        evidence[f"{prefix}_new_auc"] = np.where(is_reversed, 1 - new_aucs, new_aucs).mean()
    return evidence

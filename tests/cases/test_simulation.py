"""A case's data has exactly the flaws in its plan, and the brief does not disclose them."""

import hashlib
import re
from dataclasses import replace

import pytest
from sklearn.metrics import roc_auc_score

from course_utils import paths
from course_utils.exercises.cases import case_key, format_brief, format_rules, make_case
from course_utils.exercises.cases.findings import measure_evidence
from course_utils.exercises.cases.flaws import FLAWS
from course_utils.exercises.cases.scenarios import SCENARIOS
from support.lessons import read_notebook

# For each flaw, a predicate on the result of `measure_evidence`.
FLAW_DETECTORS = {
    "future": lambda evidence: evidence["count_table_auc"] - evidence["count_new_auc"] > 0.15,
    "repeats": lambda evidence: (
        evidence["unit_count"] < evidence["row_count"] - evidence["duplicate_count"]
    ),
    "copies": lambda evidence: evidence["duplicate_count"] > 0,
    "drift": lambda evidence: evidence["auc_before_event"] - evidence["auc_after_event"] > 0.11,
    "balanced": lambda evidence: (
        evidence["table_base_rate"] - evidence["new_base_rate"] > 0.1
        and not evidence["duplicate_count"]
    ),
    "order": lambda evidence: evidence["file_no_table_auc"] > 0.7,
    "encoded": lambda evidence: evidence["rate_table_auc"] - evidence["rate_new_auc"] > 0.15,
}


@pytest.fixture(scope="module")
def cases():
    return [make_case(seed) for seed in range(500, 560)]


@pytest.fixture(scope="module")
def evidence_by_case(cases):
    return {case: measure_evidence(case) for case in cases}


@pytest.mark.parametrize("flaw", FLAW_DETECTORS)
@pytest.mark.slow
def test_flaw_is_detectable_exactly_in_cases_that_have_it(flaw, evidence_by_case):
    expected = [flaw in case.plan.flaws for case in evidence_by_case]
    detected = [bool(FLAW_DETECTORS[flaw](evidence)) for evidence in evidence_by_case.values()]
    assert any(expected) and detected == expected


@pytest.mark.slow
def test_evidence_supports_feedback_on_selected_and_subgroup_flaws(evidence_by_case):
    for case, evidence in evidence_by_case.items():
        if "selected" in case.plan.flaws:
            assert evidence["panel_table_auc"] > 0.525
            assert evidence["panel_new_auc"] == pytest.approx(0.5, abs=0.01)
        if "subgroup" in case.plan.flaws:
            assert evidence["best_auc_in_segment"] < evidence["best_auc_outside_segment"]


def test_evidence_reports_auc_of_count_feature():
    case = make_case(500)
    scenario, table = case.plan.scenario, case.table
    auc = roc_auc_score(table[scenario.outcome_column], table[scenario.count_feature.name])
    assert measure_evidence(case)["count_table_auc"] == pytest.approx(max(auc, 1 - auc))


@pytest.mark.slow
def test_cases_cover_all_variants_and_match_their_briefs(cases):
    assert {len(case.plan.flaws) for case in cases} == {0, 1, 2}
    assert {flaw for case in cases for flaw in case.plan.flaws} == set(FLAWS)
    assert {case.plan.scenario for case in cases} == set(SCENARIOS)
    for case in cases:
        plan, scenario, table, new_rows = case.plan, case.plan.scenario, case.table, case.new_rows
        assert list(table) == [*new_rows, scenario.outcome_column] and len(table.columns) == 42
        assert 0 <= plan.row_count - len(table) <= 2
        assert not table.isna().any(axis=None) and not new_rows.isna().any(axis=None)
        assert case.outcomes.mean() == pytest.approx(plan.base_rate, abs=0.001)
        assert not new_rows[scenario.id_column].isin(table[scenario.id_column]).any()
        assert table["date"].max() < new_rows["date"].min()
        expected_segments = [plan.target_segment] if plan.target_segment else scenario.segments
        assert set(new_rows[scenario.segment_column]) == set(expected_segments)


def test_only_three_column_descriptions_depend_on_flaws():
    case = make_case(500)

    def render_lines(*flaws):
        variant = replace(case, plan=replace(case.plan, flaws=flaws))
        return set(f"{format_brief(variant)}\n{format_rules(variant)}".splitlines())

    for flaw in FLAWS:
        changed_lines = render_lines(flaw) - render_lines()
        assert len(changed_lines) == (flaw in ("future", "encoded", "selected"))


@pytest.mark.parametrize("flaw", FLAWS)
@pytest.mark.slow
def test_findings_cite_existing_section_and_show_inflated_score(flaw, cases):
    case = next(case for case in cases if flaw in case.plan.flaws)
    lesson, section = FLAWS[flaw].lesson, FLAWS[flaw].section
    lesson_text = "\n".join(
        cell.source for cell in read_notebook(paths.NOTEBOOKS / f"{lesson}.ipynb").cells
    )
    assert section in re.findall(r"^#{2,3} (.+)$", lesson_text, re.M)
    *flaw_messages, naive_message = (finding["message"] for finding in case_key(case).findings)
    assert f"“{section}” in lesson {lesson[:2]}" in flaw_messages[case.plan.flaws.index(flaw)]
    forest_estimate, forest_score, linear_estimate, linear_score = map(
        float, re.findall(r"\d\.\d{3}", naive_message)
    )
    assert max(forest_estimate - forest_score, linear_estimate - linear_score) > 0.03


def test_large_seed_gives_same_rows_in_every_release():
    """Learners' notebooks store only a seed, so the draws must not change."""
    case = make_case(2**200 + 1)
    text = case.table.to_csv(lineterminator="\n") + case.new_rows.to_csv(lineterminator="\n")
    assert case.code == "0b2267b1"
    assert hashlib.sha256(text.encode()).hexdigest()[:12] == "9c32b19ce2d0"

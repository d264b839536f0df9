"""Tests of the summary's conclusions: heavy tails, subgroups and multiple comparisons."""

import numpy as np
import pytest
from scipy import stats

from course_utils import evaluate
from course_utils.evaluation import Interval
from course_utils.evaluation.report.metric_results import get_verdict


def test_skewed_targets_preserve_verdict_despite_heavy_tail_caution():
    rng = np.random.default_rng(0)
    cautioned_count = 0
    for _ in range(10):
        truth = rng.lognormal(4, 1.6, 2000)
        good, poor = truth * rng.lognormal(0, [[0.25], [0.55]], (2, 2000))
        report = evaluate(truth, {"good": good, "poor": poor}, metrics="mae", n_resamples=200)
        difference = report.differences.query("against == 'poor'").iloc[0]
        assert difference["verdict"] in ("better", "unclear")
        if "extreme cases" in difference["note"]:
            assert report.summary.count("extreme cases") == 1
            cautioned_count += "'good' is better than 'poor'" in report.summary
    assert cautioned_count >= 1


@pytest.mark.parametrize("seed", range(20))
def test_summary_reports_subgroup_with_worst_score(seed):
    rng = np.random.default_rng(seed)
    subgroups = np.repeat(list("abcde"), rng.choice([3, 40, 400], 5))
    truth = rng.normal(size=len(subgroups))
    predicted = truth + rng.standard_t(2, len(truth))
    metric = ["mae", "rmse", "r2"][seed % 3]
    report = evaluate(truth, predicted, by=subgroups, metrics=metric, n_resamples=40)
    scores = report.scores.query("model == 'model' and group != '(all rows)'")
    scores = scores.sort_values("estimate", ascending=metric == "r2")
    assert f"The model is weakest in {scores['group'].iloc[0]!r}" in report.summary
    assert f"is weakest in {scores.dropna()['group'].iloc[0]!r}" in report.summary


def test_summary_reports_subgroup_where_baseline_outperforms_model():
    rng = np.random.default_rng(0)
    subgroups, truth = np.resize(["a", "b", "c"], 900), rng.normal(0, 20, 900)
    errors = np.where(subgroups == "a", 35, 1) * rng.normal(size=900)
    models = {"new": truth + errors, "old": truth + 1.2 * errors}
    summary = evaluate(truth, models, by=subgroups, metrics="mae", n_resamples=200).summary
    assert "It is worse than the best constant in 'a'." in summary


def test_difference_note_reports_both_models():
    truth = np.arange(100) % 2
    notes = " ".join(evaluate(truth, np.roll(truth, 1) | truth[::-1], baseline=0).notes)
    assert "On precision of 'model' minus 'baseline': The score is undefined" in notes


@pytest.mark.slow
def test_best_of_eight_random_models_is_rarely_reported_as_better():
    rng, credited_count, corrected_count = np.random.default_rng(0), 0, 0
    for _ in range(100):
        truth, *random_predictions = rng.random((9, 300)) < 0.5
        options = {"metrics": "balanced_accuracy", "n_resamples": 200}
        summary = evaluate(truth, dict(enumerate(random_predictions)), **options).summary
        credited_count += "is better than" in summary
        corrected_count += "the best of 8 models" in summary
    assert credited_count <= 6 < credited_count + corrected_count


def test_best_of_eight_models_is_reported_as_better_if_it_has_skill():
    rng = np.random.default_rng(0)
    truth, *random_predictions = rng.random((9, 300)) < 0.5
    models = dict(enumerate(random_predictions)) | {3: truth ^ (rng.random(300) < 0.3)}
    assert "'3' is better than guessing" in evaluate(truth, models, n_resamples=200).summary


@pytest.mark.parametrize("degrees_of_freedom", [4, 12, 1000])
@pytest.mark.parametrize(("offset", "expected"), [(-0.01, "unclear"), (0.01, "better")])
def test_bonferroni_correction_uses_the_degrees_of_freedom(degrees_of_freedom, offset, expected):
    estimate = stats.t.isf(0.025 / 20, degrees_of_freedom) + offset
    low, high = stats.t.interval(0.95, degrees_of_freedom, estimate)
    fields = {"higher_is_better": True, "degrees_of_freedom": degrees_of_freedom}
    assert get_verdict(Interval("", estimate, low, high, 0.95, "", **fields), 20) == expected

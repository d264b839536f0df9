"""Tests of verdicts on random guesses, rare classes, time series, ties and sorted tables."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import expit, softmax

from course_utils import compare_models, evaluate, mean_interval
from support.seeds import list_seeds

DAYS = pd.date_range("2026", periods=365)


evaluate_quickly = partial(evaluate, n_resamples=200)


def get_verdicts(report, against="baseline"):
    return report.differences.query("against == @against").set_index("metric")["verdict"]


def compute_verdict_rate(verdicts, *counted_verdicts):
    """Return, for each metric, the proportion of reports with one of `counted_verdicts`."""
    return pd.DataFrame(verdicts).isin(counted_verdicts).mean()


def simulate_rare_classes(rng, class_count, row_count, *skills):
    frequencies = 1 / np.arange(1, class_count + 1)
    truth, *guesses = rng.choice(
        class_count, (1 + len(skills), row_count), p=frequencies / frequencies.sum()
    )
    is_known = rng.random((len(skills), row_count)) < np.c_[list(skills)]
    return [
        np.char.add("class ", codes.astype(str))
        for codes in (truth, *np.where(is_known, truth, guesses))
    ]


def draw_autoregression(rng, correlation, row_count=365):
    return lfilter([1], [1, -correlation], rng.normal(size=row_count + 100))[100:]


def simulate_forecasts(rng, correlation):
    truth = rng.normal(100, 10, 365)
    return truth, {name: truth + draw_autoregression(rng, correlation) for name in "ab"}


@pytest.mark.slow
def test_random_predictions_rarely_outperform_baseline():
    rng = np.random.default_rng(0)
    verdicts = [
        get_verdicts(evaluate_quickly(*rng.choice(list("abc"), (2, 300)))) for _ in range(100)
    ]
    assert compute_verdict_rate(verdicts, "better").max() <= 0.06


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["f1_weighted", "jaccard_macro", "precision_macro", "kappa"])
def test_random_predictions_rarely_outperform_baseline_on_class_averages(metric):
    rng = np.random.default_rng(0)
    verdicts = [
        get_verdicts(evaluate_quickly(*rng.choice(list("abcd"), (2, 300)), metrics=metric))
        for _ in range(50)
    ]
    assert compute_verdict_rate(verdicts, "better").max() <= 0.08


def test_perfect_baseline_gives_no_verdict():
    verdicts = get_verdicts(evaluate([0, 1] * 500, [0, 1] * 480 + [0, 0] * 20))
    assert verdicts.pop("recall") == "" and set(verdicts) == {"better"}


@pytest.mark.slow
def test_rare_classes_have_low_false_verdict_rate_and_adequate_power():
    rng = np.random.default_rng(0)
    test_sets = (simulate_rare_classes(rng, 50, 200, 0.7, 0.7, 0.5) for _ in range(150))
    reports = [
        evaluate_quickly(truth, {"a": a, "b": b, "weak": weak}) for truth, a, b, weak in test_sets
    ]
    assert (
        compute_verdict_rate(
            [get_verdicts(report, "b") for report in reports], "better", "worse"
        ).max()
        <= 0.08
    )
    weak_model_verdicts = [
        get_verdicts(report, "weak").groupby(level=0).first() for report in reports
    ]
    assert compute_verdict_rate(weak_model_verdicts, "better").min() > 0.4
    notes = [report.scores.query("metric == 'f1_macro'")["note"].iloc[0] for report in reports]
    assert all("fewer than 5 rows" in note for note in notes)


@pytest.mark.slow
@pytest.mark.parametrize("correlation", [0, 0.7, 0.9])
def test_time_indexed_forecasts_have_low_false_verdict_rate(correlation):
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(300):
        truth, forecasts = simulate_forecasts(rng, correlation)
        report = evaluate_quickly(pd.Series(truth, DAYS), forecasts, metrics="mae")
        verdicts.append(get_verdicts(report, "b"))
    assert set(report.differences["method"]) == {"jackknife on 7 time blocks"}
    assert (
        compute_verdict_rate(verdicts, "better", "worse").max()
        <= 0.08
        < 0.85
        < compute_verdict_rate(verdicts, "unclear").min()
    )


@pytest.mark.parametrize(
    "index",
    [
        DAYS.to_period("D"),
        DAYS.tz_localize("UTC"),
        pd.Index(DAYS.date),
        pd.MultiIndex.from_arrays([np.arange(365) % 3, DAYS]),
    ],
)
def test_time_blocks_are_independent_of_index_type_and_row_order(index):
    values = pd.Series(draw_autoregression(np.random.default_rng(0), 0.7), DAYS)
    result = mean_interval(values.set_axis(index).sample(frac=1, random_state=0))
    assert (result.low, result.high) == pytest.approx(
        (mean_interval(values).low, mean_interval(values).high)
    )
    assert mean_interval(values, groups=False).method == "percentile bootstrap"


@pytest.mark.slow
@pytest.mark.parametrize("shared_unit", ["day", "shop"])
def test_panel_data_has_low_false_verdict_rate(shared_unit):
    rng, shop_count, verdict_count = np.random.default_rng(0), 25, 0
    rows = {"day": np.arange(120).repeat(shop_count), "shop": np.tile(np.arange(shop_count), 120)}
    truth = pd.Series(0.0, DAYS[rows["day"]])
    for _ in range(200):
        a, b = 3 * rng.normal(size=(2, 120))[:, rows[shared_unit]] + rng.normal(
            0, 5, (2, len(truth))
        )
        difference = compare_models(truth, a, b, "mae", groups=rows["shop"], n_resamples=200)
        verdict_count += not difference.low <= 0 <= difference.high
    assert verdict_count <= 0.08 * 200


@pytest.mark.parametrize("seed", range(10))
def test_ties_and_skewed_targets_cause_no_heavy_tail_caution(seed):
    rng = np.random.default_rng(seed)
    stars, amounts = rng.integers(1, 6, 500), rng.lognormal(5, 1, 1000)
    a = stars + rng.integers(-1, 2, 500)
    b = np.where(rng.random(500) < 0.08, stars, a)
    assert not any(compare_models(stars, a, b, metric).caution for metric in ("mae", "mse"))
    assert not compare_models(
        amounts, *amounts * rng.normal(1, [[0.1], [0.5]], (2, 1000)), "mae"
    ).caution


def test_time_blocks_are_formed_within_each_subgroup():
    truth, forecasts = simulate_forecasts(np.random.default_rng(0), 0.3)
    report = evaluate_quickly(pd.Series(truth, DAYS), forecasts, by=DAYS.quarter, metrics="mae")
    assert report.scores["low"].notna().all()


def test_long_autocorrelation_gives_verdict_with_caution():
    truth, forecasts = simulate_forecasts(np.random.default_rng(0), 0.995)
    report = evaluate_quickly(pd.Series(truth, DAYS), forecasts)
    assert "" not in set(report.differences["verdict"]) and "longer period" in report.summary


@pytest.mark.parametrize("seed", list_seeds(25))
def test_sorting_classification_table_does_not_widen_intervals(seed):
    rng = np.random.default_rng(seed)
    row_count = rng.integers(200, 3000)
    truth = rng.random(row_count) < rng.uniform(0.1, 0.5)
    a, b = expit(3 * truth - 2.5 + rng.normal(size=(2, row_count)))
    for order in (np.argsort(truth, kind="stable"), np.argsort(a), np.lexsort([a > 0.5, truth])):
        for models in ({"a": a[order], "b": b[order]}, {"a": a[order] > 0.5}):
            assert "widened" not in " ".join(
                evaluate_quickly(truth[order], models, metrics="f1").notes
            )
    class_names, predicted = simulate_rare_classes(rng, rng.integers(3, 60), row_count, 0.7)
    order = np.argsort(class_names, kind="stable")
    assert (
        get_verdicts(evaluate_quickly(class_names[order], predicted[order]))["accuracy"] == "better"
    )


def test_ratings_are_evaluated_as_classes_and_quantities():
    rng = np.random.default_rng(0)
    stars = rng.integers(1, 6, 500)
    near = np.where(stars == 5, 4, stars + 1)
    far = np.where(rng.random(500) < 0.3, stars, np.where(stars > 2, 1, 5))
    report = evaluate_quickly(stars, {"near": near, "far": far})
    assert get_verdicts(report, "far")[["accuracy", "mae"]].tolist() == ["worse", "better"]
    assert report.summary.startswith("The answer depends on whether")
    assert "On MAE, 'near' is better than 'far': 1.0" in report.summary
    assert "mae" not in get_verdicts(evaluate_quickly(stars, near, task="classes"))


def test_groups_with_equal_accuracy_use_row_count_as_sample_size():
    report = evaluate_quickly(
        [0, 1] * 200, [0] * 400, groups=np.arange(400) // 2, metrics="accuracy"
    )
    assert report.scores.loc[0, ["low", "high"]].tolist() == pytest.approx([0.45, 0.55], abs=0.002)


def test_four_wins_without_losses_are_not_significant():
    difference = mean_interval((np.arange(100) < 4).astype(int))
    assert difference.low < 0 < mean_interval(np.arange(100) < 4).low


@pytest.mark.parametrize("seed", list_seeds(40, quick_count=6))
def test_swapping_models_negates_interval(seed):
    rng = np.random.default_rng(seed)
    row_count = rng.integers(20, 400)
    probabilities = rng.choice([0, 0.01, 0.05, 0.4], 2)
    wins = np.r_[
        1, rng.choice([1, -1, 0], row_count - 1, p=[*probabilities, 1 - probabilities.sum()])
    ]
    groups = rng.integers(15, size=row_count) if seed % 3 == 0 else None
    truth = np.arange(row_count) % 2
    a, b = truth ^ (wins < 0), truth ^ (wins > 0)
    pairs = [
        [mean_interval(sign * values, groups=groups) for sign in (1, -1)]
        for values in (wins, wins * rng.random(row_count), rng.lognormal(size=row_count))
    ]
    pairs.append(
        [compare_models(truth, *models, "f1", groups=groups) for models in ([a, b], [b, a])]
    )
    for forward, backward in pairs:
        assert (forward.low, forward.high) == pytest.approx((-backward.high, -backward.low))


@pytest.mark.slow
def test_many_text_classes_are_not_rejected_as_different_encoding():
    rng, ambiguous_count = np.random.default_rng(0), 0
    for _ in range(60):
        truth, predicted = simulate_rare_classes(rng, 50, 200, 0.7)
        ambiguous_count += len(set(truth)) == len(set(predicted)) and set(truth) != set(predicted)
        assert (
            get_verdicts(evaluate_quickly(truth, predicted, metrics="accuracy"))["accuracy"]
            == "better"
        )
    assert ambiguous_count > 3


class FakeTensor:
    """Like a PyTorch tensor that requires gradients, it raises on conversion to an array."""

    def __init__(self, values):
        self.tolist, self.shape, self.detach = values.tolist, values.shape, lambda: values

    def __len__(self):
        return self.shape[0]

    def __array__(self, *arguments, **options):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad.")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_tensors_and_low_precision_floats_match_float64_report(dtype):
    rng = np.random.default_rng(0)
    truth, codes = rng.integers(2, size=3000), rng.integers(3, size=3000)
    reversed_scores = expit(rng.normal(size=3000) * 6 - 8 * truth).astype(dtype)
    table = softmax(3 * np.eye(3)[codes] + rng.normal(size=(3000, 3)), axis=1).astype(dtype)
    amounts = rng.normal(2000, 500, (2, 3000)).astype(dtype)
    expected = evaluate_quickly(truth, reversed_scores.astype(float))
    assert "wrong way round" in expected.notes[0]
    for report, reference in [
        (evaluate_quickly(truth, reversed_scores), expected),
        (
            evaluate_quickly(FakeTensor(truth.astype(dtype)), FakeTensor(reversed_scores[:, None])),
            expected,
        ),
        (
            evaluate_quickly(np.eye(3, dtype=dtype)[codes], FakeTensor(table)),
            evaluate_quickly(codes, table.astype(float)),
        ),
        (evaluate_quickly(*amounts), evaluate_quickly(*amounts.astype(float))),
    ]:
        assert repr(report) == repr(reference)

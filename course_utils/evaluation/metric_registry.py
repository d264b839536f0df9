"""The table of known metrics, and the lookup by name or function."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from math import inf
from typing import Any

import sklearn.metrics

from course_utils.evaluation import confusion, mean_metrics, ranking
from course_utils.evaluation.diagnostics import Kind
from course_utils.evaluation.metric import Baseline, InputType, Metric

ALIASES = {
    "auc": "roc_auc",
    "brier": "brier_score",
    "brier_score_loss": "brier_score",
    "fnr": "false_negative_rate",
    "fpr": "false_positive_rate",
    "kappa": "cohen_kappa",
    "mae": "mean_absolute_error",
    "mape": "mean_absolute_percentage_error",
    "mcc": "matthews_corrcoef",
    "mse": "mean_squared_error",
    "msle": "mean_squared_log_error",
    "npv": "negative_predictive_value",
    "rmse": "root_mean_squared_error",
    "rmsle": "root_mean_squared_log_error",
    "sensitivity": "recall",
    "tpr": "recall",
}
_TOP_K_NAME = re.compile(r"top_?([1-9][0-9]{0,8})(?:_acc(?:uracy)?)?")


def _define_confusion_metric(name: str, title: str, description: str, **fields: Any) -> Metric:
    formula = confusion.BINARY_FORMULAS.get(name) or confusion.MULTICLASS_FORMULAS[name]
    metric = Metric(name, title, description, "labels", "confusion", formula, limits=(0, 1))
    return replace(metric, has_positive_class=name in confusion.BINARY_FORMULAS, **fields)


def _list_binary_metrics() -> Iterator[Metric]:
    def define_binary_metric(name: str, title: str, description: str, **fields: Any) -> Metric:
        if name in confusion.PROPORTIONS:
            fields["count_outcomes"] = partial(confusion.count_positive_class_outcomes, name)
        return _define_confusion_metric(name, title, description, **fields)

    positive = partial(define_binary_metric, baseline=Baseline.ALWAYS_POSITIVE)
    negative = partial(define_binary_metric, baseline=Baseline.ALWAYS_NEGATIVE)
    ratio = partial(
        define_binary_metric, baseline=Baseline.GUESSING, chance_level=1, limits=(0, inf)
    )
    one_sided: dict[str, Any] = {"baseline_problem": Kind.PERFECT_BASELINE}
    error_rate = one_sided | {"higher_is_better": False}
    yield positive("precision", "precision", "the share of positive predictions that are right")
    yield positive("recall", "recall", "the share of positive cases that are found", **one_sided)
    yield positive("f1", "F1", "a mean of precision and recall that is high only if both are")
    yield positive("jaccard", "Jaccard index", "the overlap of true and predicted positive cases")
    yield positive(
        "false_negative_rate",
        "false negative rate",
        "the share of positive cases that are missed",
        **error_rate,
    )
    yield negative(
        "specificity",
        "specificity",
        "the share of negative cases that raise no alarm",
        **one_sided,
    )
    yield negative(
        "false_positive_rate",
        "false positive rate",
        "the share of negative cases that raise an alarm",
        **error_rate,
    )
    yield negative(
        "negative_predictive_value",
        "negative predictive value",
        "the share of negative predictions that are right",
    )
    yield ratio(
        "positive_likelihood_ratio",
        "positive likelihood ratio",
        "the factor by which a positive prediction raises the odds of a positive case",
    )
    yield ratio(
        "negative_likelihood_ratio",
        "negative likelihood ratio",
        "the factor by which a negative prediction lowers the odds of a positive case",
        higher_is_better=False,
    )


def _list_multiclass_metrics() -> Iterator[Metric]:
    define = _define_confusion_metric
    macro: dict[str, Any] = {"baseline": Baseline.UNIFORM_GUESSING, "is_class_average": True}
    agreement = partial(define, baseline=Baseline.GUESSING, limits=(-1, 1))
    yield define(
        "accuracy",
        "accuracy",
        "the share of rows whose class is predicted correctly",
        count_outcomes=confusion.count_correct_and_incorrect,
        is_plain_mean=True,
    )
    yield define(
        "balanced_accuracy",
        "balanced accuracy",
        "the share of a class's rows that are predicted correctly, averaged over the classes",
        **macro,
    )
    yield agreement(
        "cohen_kappa", "kappa", "the agreement with the truth, from 0 for guessing to 1"
    )
    yield agreement(
        "matthews_corrcoef", "MCC", "the correlation with the truth, from 0 for guessing to 1"
    )
    for rate, title in [
        ("precision", "precision"),
        ("recall", "recall"),
        ("f1", "F1"),
        ("jaccard", "Jaccard index"),
    ]:
        # Guessing can beat every constant on these, and its best score has no closed form.
        weak: dict[str, Any] = {"baseline_problem": Kind.WEAK_BASELINE}
        yield define(f"{rate}_micro", f"micro {title}", f"the {title} of all classes pooled")
        yield define(
            f"{rate}_macro",
            f"macro {title}",
            f"the {title} of each class, averaged so that rare and common classes count alike",
            **(weak | {"is_class_average": True} if rate == "jaccard" else macro),
        )
        yield define(
            f"{rate}_weighted",
            f"weighted {title}",
            f"the {title} of each class, averaged by the sizes of the classes",
            **({} if rate == "recall" else weak),
        )


def _list_score_metrics() -> Iterator[Metric]:
    auc = Metric(
        "roc_auc",
        "AUC",
        "the chance that a positive case is ranked above a negative one, where guessing gives "
        "0.5 and a perfect ranking 1",
        "scores",
        "ranking",
        ranking.ROC_AUC,
        limits=(0, 1),
        baseline=Baseline.GUESSING,
        chance_level=0.5,
    )
    yield replace(auc, has_positive_class=True)
    yield replace(
        auc,
        name="roc_auc_ovr",
        title="one-vs-rest AUC",
        description="the chance that a case of a class is ranked above a case of another class, "
        "averaged over the classes",
        is_class_average=True,
    )
    for name, title, scheme, average in [
        ("roc_auc_ovo", "one-vs-one AUC", "ovo", "macro"),
        ("roc_auc_ovo_weighted", "weighted one-vs-one AUC", "ovo", "weighted"),
        ("roc_auc_ovr_weighted", "weighted one-vs-rest AUC", "ovr", "weighted"),
    ]:
        function = partial(sklearn.metrics.roc_auc_score, multi_class=scheme, average=average)
        yield replace(auc, name=name, title=title, family="general", definition=function)
    yield Metric(
        "average_precision",
        "average precision",
        "the share of positive cases at the top of the ranking, averaged over the cut-offs",
        "scores",
        "ranking",
        ranking.AVERAGE_PRECISION,
        limits=(0, 1),
    )


def _list_mean_metrics() -> Iterator[Metric]:
    def define_mean_metric(name: str, title: str, description: str, **fields: Any) -> Metric:
        input_type: InputType = (
            "numbers" if name in mean_metrics.REGRESSION_FORMULAS else "probabilities"
        )
        formula = (mean_metrics.REGRESSION_FORMULAS | mean_metrics.PROBABILITY_FORMULAS)[name]
        metric = Metric(name, title, description, input_type, "mean", formula, False, (0, inf))
        return replace(metric, **fields)

    squared = partial(define_mean_metric, baseline=Baseline.MEAN)
    logarithmic = partial(define_mean_metric, baseline=Baseline.LOG_MEAN, takes_logarithm=True)
    yield define_mean_metric(
        "log_loss", "log loss", "a penalty on the probabilities that is large for confident errors"
    )
    yield define_mean_metric(
        "brier_score", "Brier score", "the mean squared error of the probabilities", limits=(0, 1)
    )
    yield define_mean_metric(
        "mean_absolute_error",
        "MAE",
        "the mean absolute error: the average size of an error, in the units of the true values",
        baseline=Baseline.MEDIAN,
        is_plain_mean=True,
    )
    yield define_mean_metric(
        "mean_absolute_percentage_error",
        "MAPE",
        "the average size of an error as a share of the true value, so that 0.1 is 10%",
        baseline=Baseline.WEIGHTED_MEDIAN,
        divides_by_truth=True,
    )
    yield squared("mean_squared_error", "MSE", "the mean of the squared errors")
    yield squared(
        "root_mean_squared_error",
        "RMSE",
        "the root mean squared error: a typical error in the units of the true values, in which "
        "large errors count more",
    )
    yield squared(
        "r2",
        "R²",
        "the share of the true values' variance that is explained, from 0 for their mean to 1",
        higher_is_better=True,
        limits=(-inf, 1),
    )
    yield logarithmic(
        "mean_squared_log_error", "MSLE", "the mean squared error on a logarithmic scale"
    )
    yield logarithmic(
        "root_mean_squared_log_error", "RMSLE", "a typical error on a logarithmic scale"
    )


def _list_sklearn_metrics() -> Iterator[Metric]:
    """Yield scikit-learn's remaining scorers, which have no fast path."""

    def define_sklearn_metric(name: str, title: str, description: str, **fields: Any) -> Metric:
        # An older scikit-learn lacks some of these functions.
        function = getattr(sklearn.metrics, name, getattr(sklearn.metrics, f"{name}_score", None))
        return replace(Metric(name, title, description, "numbers", "general", function), **fields)

    error = partial(define_sklearn_metric, higher_is_better=False, baseline=Baseline.MEAN)
    skill = "the share of a constant's {} that the model removes"
    yield error(
        "max_error",
        "maximum error",
        "the largest error",
        baseline=Baseline.MIDRANGE,
        is_maximum=True,
    )
    yield error(
        "median_absolute_error",
        "median absolute error",
        "the size that half of the errors exceed",
        baseline=Baseline.MEDIAN,
    )
    yield error("mean_poisson_deviance", "Poisson deviance", "a mean error for counts")
    yield error("mean_gamma_deviance", "gamma deviance", "a mean error for positive amounts")
    yield define_sklearn_metric(
        "explained_variance", "explained variance", skill.format("variance"), baseline=Baseline.MEAN
    )
    yield define_sklearn_metric(
        "d2_absolute_error_score", "D² of MAE", skill.format("MAE"), baseline=Baseline.MEDIAN
    )
    for name, loss in [("d2_log_loss_score", "log loss"), ("d2_brier_score", "Brier score")]:
        yield define_sklearn_metric(
            name, f"D² of {loss}", skill.format(loss), input_type="probabilities"
        )
    for name, title in {
        "rand_score": "Rand index",
        "adjusted_rand_score": "adjusted Rand index",
        "mutual_info_score": "mutual information",
        "adjusted_mutual_info_score": "adjusted mutual information",
        "normalized_mutual_info_score": "normalised mutual information",
        "homogeneity_score": "homogeneity",
        "completeness_score": "completeness",
        "v_measure_score": "V-measure",
        "fowlkes_mallows_score": "Fowlkes-Mallows index",
    }.items():
        description = "a measure of how well the predicted clusters match the true classes"
        yield define_sklearn_metric(
            name, title, description, input_type="labels", baseline_problem=Kind.WEAK_BASELINE
        )


def create_top_k_accuracy(k: int) -> Metric:
    return replace(
        KNOWN_METRICS["accuracy"],
        name=f"top_{k}_accuracy",
        title=f"top-{k} accuracy",
        description=f"the share of rows whose true class is among the {k} that are ranked highest",
        input_type="scores",
        top_k=k,
    )


def create_cost_metric(costs: Mapping[str, float]) -> Metric:
    values = [costs.get(cell, 0) for cell in confusion.CELLS]
    outcomes = "a positive case that is found", "a false alarm", "a miss", "a correct negative"
    prices = [f"{name} costs {x:,.10g}" for name, x in zip(outcomes, values, strict=True) if x]
    return Metric(
        "cost",
        "cost per row",
        f"the average cost of a decision, where {' and '.join(prices)}",
        "labels",
        "confusion",
        partial(confusion.compute_cost, dict(costs)),
        higher_is_better=False,
        limits=(min(values), max(values)),
        baseline=Baseline.CHEAPEST_CLASS,
        has_positive_class=True,
    )


KNOWN_METRICS = {
    metric.name: metric
    for metric in (
        *_list_binary_metrics(),
        *_list_multiclass_metrics(),
        *_list_score_metrics(),
        *_list_mean_metrics(),
        *_list_sklearn_metrics(),
    )
    if metric.definition is not None
}
KNOWN_METRICS |= {alias: KNOWN_METRICS[name] for alias, name in ALIASES.items()}
KNOWN_METRICS["top_k_accuracy"] = create_top_k_accuracy(2)  # scikit-learn's scorer has k=2.
SKLEARN_FUNCTIONS = [
    (getattr(sklearn.metrics, function_name), metric)
    for name, metric in KNOWN_METRICS.items()
    for function_name in (name, f"{name}_score")
    # sklearn.metrics.auc integrates a curve, and is no metric.
    if function_name in sklearn.metrics.__all__ and function_name != "auc"
]


def find_metric(metric: str | Callable[..., float]) -> Metric:
    """Look up a metric. A scikit-learn function is equivalent to its name."""
    if callable(metric):
        name = str(getattr(metric, "__name__", "metric")).replace("<lambda>", "metric")
        title, description = name.replace("_", " "), "a score that the report's author defined"
        custom = Metric(name, title, description, None, "general", metric, higher_is_better=None)
        return next(
            (known_metric for function, known_metric in SKLEARN_FUNCTIONS if function is metric),
            custom,
        )
    key = re.sub("[ -]", "_", str(metric).strip().lower()).removeprefix("neg_")
    if known_metric := KNOWN_METRICS.get(key) or KNOWN_METRICS.get(key.removesuffix("_score")):
        return known_metric
    if match := _TOP_K_NAME.fullmatch(key.removesuffix("_score")):
        return create_top_k_accuracy(int(match[1]))
    if key.endswith("_samples"):
        raise ValueError(f"{metric!r} needs several labels per row. Score one label at a time.")
    names = [*(KNOWN_METRICS.keys() - {"top_k_accuracy"}), "top_5_accuracy"]
    suggestions = get_close_matches(key, names) or ["accuracy", "f1", "roc_auc", "mae"]
    raise ValueError(
        f"Unknown metric {metric!r}. Did you mean {' or '.join(map(repr, suggestions))}? "
        "A function of (y_true, y_pred) works too."
    )

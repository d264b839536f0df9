"""The text of each diagnostic: a statement for any reader, and advice for a Python user."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from course_utils.evaluation.diagnostics import Diagnostic, Kind
from course_utils.evaluation.metric import Metric
from course_utils.messages import join_words

MAX_LISTED_NAMES = 5


class Template(NamedTuple):
    """Format strings over a diagnostic's details. Only `advice` may name parameters or code."""

    statement: str
    advice: str = ""


_THRESHOLD_ADVICE = "Choose a threshold on validation rows, and pass it as threshold=..."
_DEFAULT_THRESHOLD = "Probabilities were cut at 0.5, and another threshold can change the answer."

TEMPLATES = {
    Kind.UNDEFINED_SCORE: Template(
        "The score is undefined on these rows, as when a class never occurs or is never "
        "predicted, or all true values are equal.",
        "Use more rows or another metric.",
    ),
    Kind.SINGLE_CLASS: Template(
        "The score is undefined: it ranks positive cases against negative ones, and the rows "
        "hold only one class, {label!r}.",
        "Use rows with both classes, for instance from a stratified split.",
    ),
    Kind.ZERO_DENOMINATOR: Template(
        "{metric} divides by the true value, and there are {zero_count:,} zero(s) in "
        "{row_count:,} rows.",
        "Use 'mae', or leave out the rows in which y_true is 0.",
    ),
    Kind.TOO_FEW_ROWS: Template(
        "There are only {count} row(s); an interval needs at least {minimum}.",
        "Report the values themselves.",
    ),
    Kind.TOO_FEW_GROUPS: Template(
        "There are only {count} group(s); an interval needs at least {minimum}.",
        "For a result that holds for these groups alone, leave out groups= and score each one.",
    ),
    Kind.TOO_FEW_TIME_BLOCKS: Template(
        "The rows have only {count} distinct time(s); an interval needs at least {minimum}.",
        "If the rows are independent, pass groups=False.",
    ),
    Kind.DOMINANT_UNIT: Template(
        "One of the {units} holds most of the rows, so there is no interval.",
        "Score that one separately, and compute an interval for the others.",
    ),
    Kind.UNDEFINED_RESAMPLES: Template(
        "The score is undefined in {undefined_count:,} of {resample_count:,} resamples, too many "
        "for an interval.",
        "Use more rows, or merge the rarest classes.",
    ),
    Kind.ZERO_WIDTH: Template(
        "The result is the same in nearly every resample, and an interval of no width would "
        "claim a certainty that these rows cannot give.",
        "Check that the predictions differ from y_true and from each other, or use more rows. "
        "If your function has a metric name, pass the name.",
    ),
    Kind.UNBOUNDED_DIFFERENCE: Template(
        "A sample sets no upper bound on either model's largest error, so their difference has "
        "no interval.",
        "Compare a high quantile of the errors with your own function.",
    ),
    Kind.AUTOCORRELATION: Template(
        "Neighbouring rows have correlated errors, so the interval was widened.",
        "If rows share a patient, day or prompt, pass it as groups=. If they are independent and "
        "only sorted, pass groups=False.",
    ),
    Kind.GROUP_AUTOCORRELATION: Template(
        "Neighbouring groups have correlated errors, so the interval was widened."
    ),
    Kind.LONG_AUTOCORRELATION: Template(
        "The errors change so slowly that even an interval from blocks of neighbouring rows may "
        "be too narrow.",
        "Test over a longer period.",
    ),
    Kind.HEAVY_TAILS: Template(
        "A few extreme cases dominate this result. New data may hold more extreme ones, so the "
        "interval may be too narrow."
    ),
    Kind.RARE_CLASSES: Template(
        "{count:,} of the classes have fewer than {minimum} rows. An average over classes is then "
        "biased, and the interval may miss.",
        "Merge rare classes, or use more rows.",
    ),
    Kind.UNDEFINED_JACKKNIFE: Template(
        "Without one of the {units} the score is undefined, so the interval is its whole range.",
        "Use more cases of the rarer class.",
    ),
    Kind.APPROXIMATE_BOUND: Template(
        "A perfect {metric} has no exact interval. This one is that of a perfect AUC, and "
        "may be too narrow if positive cases are rare."
    ),
    Kind.IDENTICAL_PREDICTIONS: Template("The two models' predictions are the same on every row."),
    Kind.CONSTANT_DIFFERENCE: Template(
        "No row changes this difference, so its sampling error cannot be estimated."
    ),
    Kind.PERFECT_BASELINE: Template(
        "There is no verdict against the baseline, because calling every row one class is "
        "perfect here."
    ),
    Kind.WEAK_BASELINE: Template(
        "There is no verdict against the baseline, because guessing can beat a constant here."
    ),
    Kind.EQUALS_TRUTH: Template(
        "{model!r} equals the truth on every row. Make sure that these are not its training "
        "rows, and that no feature gives the answer away."
    ),
    Kind.CONSTANT_PREDICTION: Template(
        "{model!r} predicts the same for every row, so it tells no case from another."
    ),
    Kind.CONSTANT_AT_THRESHOLD: Template(
        "At this threshold {model!r} calls every row {label!r}.", _THRESHOLD_ADVICE
    ),
    Kind.REVERSED_RANKING: Template(
        "{model!r} ranks {label!r} the wrong way round: its AUC is {auc:.3f}, and guessing gives "
        "0.5.",
        "Is this another class's column of predict_proba, or is the wrong class taken as "
        "positive? Nothing was turned round for you.",
    ),
    Kind.COLUMN_ORDER: Template(
        "The columns of {model!r} fit far better in another order: its accuracy would be about "
        "{reordered_accuracy:.2f}, not {accuracy:.2f}. The column taken as {assumed!r} fits "
        "{fitted!r}.",
        "Give each column's class with labels=, such as labels=model.classes_. Nothing was "
        "reordered for you.",
    ),
    Kind.UNKNOWN_LABELS: Template(
        "{model!r} predicts {labels} in {row_count:,} row(s), which is never the true class. "
        "Accuracy counts those rows as errors.",
        "Check that y_true and the predictions use the same labels.",
    ),
    Kind.INFERRED_CLASSES: Template(
        "The whole numbers were read as class codes, and for MAE as quantities.",
        "Say which they are with task='classes' or task='numbers'.",
    ),
    Kind.INFERRED_QUANTITIES: Template(
        "The whole numbers were read as quantities.", "If they are not, pass task='classes'."
    ),
    Kind.DEFAULT_THRESHOLD: Template(_DEFAULT_THRESHOLD, _THRESHOLD_ADVICE),
    Kind.SUBOPTIMAL_THRESHOLD: Template(
        _DEFAULT_THRESHOLD + " For calibrated probabilities the cheapest is {threshold:.3g}.",
        _THRESHOLD_ADVICE,
    ),
    Kind.LABELS_FROM_PROBABILITIES: Template(
        "For the metrics of labels, a probability above 0.5 predicts {label!r}."
    ),
    Kind.LABELS_FROM_THRESHOLD: Template(
        "For the metrics of labels, {threshold:g} or more predicts {label!r}."
    ),
    Kind.MERGED_CLASSES: Template(
        "{label!r} is set against the rest. {others} count as one class, so no score counts a "
        "confusion between them as an error.",
        "To score all classes, leave out positive=.",
    ),
    Kind.EXTRA_LABELS: Template(
        "Scores of the positive class, such as precision, recall and cost, count {labels} as "
        "not {label!r}."
    ),
    Kind.CLIPPED_PROBABILITIES: Template(
        "{model!r} has probabilities just outside 0 to 1, as rounding causes. They count as 0 or 1."
    ),
    Kind.SCORES_ONLY: Template(
        "{model!r} holds scores that are not probabilities, so it has no log loss.",
        "If they are logits, apply the sigmoid or softmax first. With two classes, precision and "
        "recall need threshold=...",
    ),
    Kind.LABELS_ONLY: Template(
        "{model!r} holds labels, not scores, so it has no AUC and no log loss.",
        "For those, pass the model's probabilities.",
    ),
    Kind.TIME_BLOCKS: Template(
        "The rows have times, so the intervals allow for similar errors at neighbouring times.",
        "If the rows are independent, pass groups=False.",
    ),
    Kind.UNKNOWN_DIRECTION: Template(
        "For {metrics} there is no verdict, because it is unknown whether higher is better."
    ),
    Kind.BINARY_ENCODING: Template(
        "",
        "Your function for {metrics} sees the positive class as 1 and any other as 0. It gets "
        "scores as they are, with no threshold.",
    ),
    Kind.DEFAULT_BASELINE: Template(
        "The baseline is the best that guessing or a constant can do on each metric.",
        "If a simple rule is in use today, such as last week's value, pass it as baseline=...",
    ),
    Kind.SUBSTITUTED_BASELINE: Template(
        "Your baseline has no {metrics}, so guessing or the best constant replaces it there."
    ),
    Kind.SUBGROUP_BASELINE: Template(
        "A subgroup has its own best constant, which is hard to beat in a small one."
    ),
    Kind.UNADJUSTED_SUBGROUPS: Template(
        "Each interval is for one subgroup. Among many, chance alone makes some stand out."
    ),
}


def format_diagnostics(diagnostics: Iterable[Diagnostic], *, include_advice: bool = True) -> str:
    sentences = []
    for diagnostic in diagnostics:
        statement, advice = TEMPLATES[diagnostic.kind]
        details = {name: _format_detail(value) for name, value in diagnostic.details.items()}
        sentences += [
            statement.format(**details),
            advice.format(**details) if include_advice else "",
        ]
    return " ".join(filter(None, sentences))


def _format_detail(value: Any) -> Any:
    if isinstance(value, Metric):
        return value.title
    if isinstance(value, list):
        names = [x.title if isinstance(x, Metric) else repr(x) for x in value]
        return join_words(names, MAX_LISTED_NAMES)
    return value

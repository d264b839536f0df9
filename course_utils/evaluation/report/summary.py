"""Format a report's conclusions and notes as sentences."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from course_utils.evaluation.diagnostics import Diagnostic, Kind
from course_utils.evaluation.messages import MAX_LISTED_NAMES, format_diagnostics
from course_utils.evaluation.metric import Baseline
from course_utils.evaluation.report import conclusions
from course_utils.evaluation.report.baselines import GUESSING_BASELINES
from course_utils.evaluation.report.conclusions import Comparison, Findings
from course_utils.evaluation.report.metric_results import BASELINE, MetricResults, get_verdict
from course_utils.evaluation.report.notes import Note
from course_utils.evaluation.result import Interval, format_numbers
from course_utils.evaluation.validation.row_labels import ALL_ROWS
from course_utils.messages import join_words

MAX_NAMED_CLASSES = 4  # including "and 7 more"


def format_summary(findings: Findings, *, include_advice: bool) -> list[str]:
    """Return the paragraphs. `include_advice` adds advice that names Python parameters."""
    main_results, reported = findings.main_results, set[Diagnostic]()

    def format_cautions(interval: Interval) -> str:
        new = [diagnostic for diagnostic in interval.diagnostics if diagnostic not in reported]
        reported.update(new)
        return format_diagnostics(new, include_advice=include_advice)

    def format_paragraph(comparison: Comparison) -> str:
        difference = comparison.results.get_difference(comparison.model, comparison.reference)
        return " ".join(
            filter(None, [*_format_comparison(comparison), format_cautions(difference)])
        )

    best_score = main_results.get_score(main_results.ranked_models[0])
    if np.isnan(best_score.estimate):
        return [f"There is no {main_results.metric.title}. {format_cautions(best_score)}"]

    paragraphs, disagreements = [], []
    for comparison in conclusions.find_disagreements(findings):
        results, model, reference, count = comparison
        if findings.data.classes and results.metric.input_type == "numbers":
            first, second = (name for name in results.ranked_models if name in (model, reference))
            paragraphs.append(
                "The answer depends on whether the numbers are classes or quantities."
            )
            paragraphs.append(format_paragraph(Comparison(results, first, second, count)))
        else:
            disagreements.append(comparison)
    first_comparison, *other_comparisons = conclusions.list_main_comparisons(main_results)
    paragraphs.append(format_paragraph(first_comparison))
    paragraphs.append(_format_disagreements(disagreements))
    paragraphs += map(format_paragraph, other_comparisons)
    if main_results.metric.higher_is_better is None and (
        others := main_results.ranked_models[2:-1]
    ):
        scores = [f"{name!r} has {format_score(main_results.get_score(name))}" for name in others]
        paragraphs.append(f"{join_words(scores)}.")
    if unscored := [
        repr(name) for name in findings.data.models if name not in main_results.ranked_models
    ]:
        paragraphs.append(
            f"There is no {main_results.metric.title} for "
            f"{join_words(unscored, MAX_LISTED_NAMES)}. The tables have other metrics."
        )
    if len(findings.data.classes) > 2:
        paragraphs += _format_classes(findings)
    if main_results.ranked_subgroups and main_results.metric.higher_is_better is not None:
        paragraphs.append(" ".join(_format_subgroups(main_results)))
    return list(filter(None, paragraphs))


def format_note(note: Note, *, include_advice: bool) -> str:
    text = format_diagnostics([note.diagnostic], include_advice=include_advice)
    if not note.metrics:
        return text
    metrics = join_words([metric.title for metric in note.metrics], max_count=9)
    subgroups = ["all rows" if group == ALL_ROWS else repr(str(group)) for group in note.subgroups]
    subgroup_names = join_words(subgroups, MAX_LISTED_NAMES)
    scope = "" if note.subgroups == (ALL_ROWS,) else f" in {subgroup_names}"
    models = join_words(
        [" minus ".join(map(repr, names)) for names in note.models], MAX_LISTED_NAMES
    )
    return f"On {metrics} of {models}{scope}: {text}"


def format_score(interval: Interval) -> str:
    if np.isnan(interval.estimate):
        return "undefined"
    estimate, low, high = format_numbers(interval.estimate, interval.low, interval.high)
    if interval.low == interval.high:
        return estimate
    return f"{estimate} ({'no interval' if np.isnan(interval.low) else f'{low} to {high}'})"


def _format_model(model: str, results: MetricResults) -> str:
    if model != BASELINE:
        return "the model" if results.ranked_models == ["model", BASELINE] else repr(model)
    if results.has_user_baseline:
        return "your baseline"
    if results.metric.baseline in GUESSING_BASELINES:
        return "guessing"
    return "the best constant" if results.metric.input_type else "a constant"


def _format_threshold(results: MetricResults) -> str:
    return "" if results.threshold is None else f" at a threshold of {results.threshold:g}"


def _format_row_count(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def _capitalise_sentence(text: str) -> str:
    return text[0].upper() + text[1:]


def _format_comparison(comparison: Comparison) -> Iterator[str]:
    results, model, reference, _ = comparison
    title, verdict = results.metric.title, comparison.verdict
    first, second = (_format_model(name, results) for name in (model, reference))
    scores = [results.get_score(name) for name in (model, reference)]
    if np.isnan(scores[1].estimate):
        yield f"On {title}, {first} has {format_score(scores[0])}, and {second} none."
        return
    difference = results.get_difference(model, reference)
    claim = {
        "unclear": f"these rows cannot tell {first} from {second}",
        "": f"there is no verdict between {first} and {second}",
    }.get(verdict, f"{first} is {verdict} than {second}")
    values = [format_numbers(s.estimate, difference.low, difference.high)[0] for s in scores]
    yield f"On {title}{_format_threshold(results)}, {claim}: {values[0]} against {values[1]}."
    if not difference.low < difference.high:
        return

    if verdict != get_verdict(difference):
        interpretation = f", but the best of {comparison.comparison_count} models can differ "
        interpretation += "that much by chance"
    else:
        likelihood = "can" if verdict == "unclear" else "is unlikely to"
        is_reliable = (
            verdict and Diagnostic(Kind.LONG_AUTOCORRELATION) not in difference.diagnostics
        )
        interpretation = f", which chance {likelihood} explain" if is_reliable else ""
    magnitude = -difference if difference.estimate < 0 else difference
    estimate, low, high = format_numbers(magnitude.estimate, magnitude.low, magnitude.high)
    interval = f"{magnitude.level * 100:g}% interval {low} to {high}"
    yield f"The difference is {estimate} ({interval}){interpretation}."
    if results.metric.baseline is Baseline.CHEAPEST_CLASS:
        row_count = results.row_counts[ALL_ROWS]
        total, low, high = format_numbers(
            *(row_count * x for x in (magnitude.estimate, magnitude.low, magnitude.high))
        )
        change = f"costs {total} more" if difference.estimate > 0 else f"saves {total}"
        yield f"On all {row_count:,} rows, {first} {change} ({low} to {high})."


def _format_disagreements(disagreements: list[Comparison]) -> str:
    by_claim = defaultdict(list)
    for comparison in disagreements:
        results = comparison.results
        reference = _format_model(comparison.reference, results)
        by_claim[comparison.verdict, results.threshold, reference].append(comparison)
    clauses = []
    for comparisons in by_claim.values():
        results, model, reference, _ = comparisons[0]
        titles = join_words(
            [comparison.results.metric.title for comparison in comparisons], MAX_LISTED_NAMES
        )
        clauses.append(
            f"on {titles}{_format_threshold(results)}, {_format_model(model, results)} is "
            f"{comparisons[0].verdict} than {_format_model(reference, results)}."
        )
    return "But " + " And ".join(clauses) if clauses else ""


def _format_classes(findings: Findings) -> Iterator[str]:
    main_results = findings.main_results
    by_pair = defaultdict(list)
    for deficit in sorted(findings.class_deficits, key=lambda d: d.recall - d.reference_recall):
        by_pair[deficit.model, deficit.reference].append(
            f"{deficit.label!r} (recall {deficit.recall:.2f} against "
            f"{deficit.reference_recall:.2f} on {_format_row_count(deficit.row_count)})"
        )
    # What the best model does worse comes first.
    for pair in sorted(by_pair, key=lambda pair: main_results.ranked_models.index(pair[0])):
        model, reference = (
            "your baseline" if name == BASELINE else _format_model(name, main_results)
            for name in pair
        )
        classes = join_words(by_pair[pair], MAX_NAMED_CLASSES)
        noun = "class" if len(by_pair[pair]) == 1 else "classes"
        subject = _capitalise_sentence(model)
        yield f"{subject} is clearly worse than {reference} on the {noun} {classes}."
    for model, missed in conclusions.find_missed_classes(findings).items():
        sizes = zip(missed["class"].tolist(), missed["rows"], strict=True)
        names = [f"{label!r} ({_format_row_count(size)})" for label, size in sizes]
        noun = "class" if len(names) == 1 else "classes"
        subject = _capitalise_sentence(_format_model(model, main_results))
        verb = "never ranks first" if main_results.metric.top_k else "never finds"
        yield f"{subject} {verb} the {noun} {join_words(names, MAX_NAMED_CLASSES)}."
    confusions = findings.confusions[findings.confusions["model"] == main_results.ranked_models[0]]
    for model, actual, predicted, row_count in confusions[:1].itertuples(index=False):
        yield (
            f"The commonest error of {_format_model(model, main_results)} is to take {actual!r} "
            f"for {predicted!r} ({_format_row_count(row_count)})."
        )


def _format_subgroups(main_results: MetricResults) -> Iterator[str]:
    best_model = main_results.ranked_models[0]
    scored, with_interval, worse = conclusions.compare_subgroups(main_results)
    title = main_results.metric.title
    if not scored:
        yield f"No subgroup has the rows for {title}."
        return

    def format_subgroup(subgroup: object) -> str:
        score = format_score(main_results.get_score(best_model, subgroup))
        size = _format_row_count(main_results.row_counts[subgroup])
        return f"weakest in {str(subgroup)!r}, with {title} {score} on {size}."

    subject = _capitalise_sentence(_format_model(best_model, main_results))
    yield f"{subject} is {format_subgroup(scored[0])}"
    if with_interval and with_interval[0] != scored[0]:
        yield f"Among subgroups with an interval, it is {format_subgroup(with_interval[0])}"
    for reference in filter(worse.get, worse):
        names = join_words([repr(str(subgroup)) for subgroup in worse[reference]], MAX_LISTED_NAMES)
        yield f"It is worse than {_format_model(reference, main_results)} in {names}."
    if len(with_interval) > 1 and not any(worse.values()):
        yield f"One of the {len(scored)} subgroups has to come last, so compare the intervals."
    if unscored_count := len(main_results.ranked_subgroups) - len(scored):
        yield f"In {unscored_count} more, {title} is undefined."

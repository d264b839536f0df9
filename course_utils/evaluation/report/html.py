"""Render a report as HTML, for a notebook and as a standalone page. All user text is escaped."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from html import escape

import numpy as np

from course_utils import palette
from course_utils.evaluation.messages import format_diagnostics
from course_utils.evaluation.report import interval_plots, plots
from course_utils.evaluation.report.baselines import GUESSING_BASELINES
from course_utils.evaluation.report.conclusions import Findings
from course_utils.evaluation.report.metric_results import BASELINE
from course_utils.evaluation.report.panels import Panel, render_svg
from course_utils.evaluation.report.summary import format_note, format_summary
from course_utils.evaluation.report.tables import format_tables

DEFAULT_TITLE = "Model report"
_STYLE = """
body { font: 17px/1.5 system-ui, sans-serif; max-width: 52em; margin: 1.5em auto; padding: 0 1em;
       overflow-wrap: break-word }
h1 { font-size: 1.6em; line-height: 1.25 }
h2 { font-size: 1.15em; margin: 1.4em 0 0 }
table { border-collapse: collapse; font-size: 15px }
th, td { padding: 0.3em 0.5em; border-bottom: 1px solid #ddd; text-align: left }
th, td { min-width: 3em }
th { overflow-wrap: anywhere }
tbody th { min-width: 5.5em }
details { margin: 0.5em 0 }
"""


def render_fragment(findings: Findings) -> str:
    parts = [
        *_render_summary(findings, include_advice=True),
        *_render_sections(findings, include_advice=True),
    ]
    # These classes stop MathJax from typesetting a name with dollar signs.
    opening = '<div class="tex2jax_ignore mathjax_ignore" style="overflow-wrap: break-word">'
    return "\n".join([opening, *parts, "</div>"])


def render_page(findings: Findings, title: str) -> str:
    """Render a page for a reader without Python: it explains its terms, and gives no advice."""
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n<h1>{escape(title)}</h1>",
            f"<p>{escape(_describe_target(findings))}</p>",
            f"<p>{escape(_describe_metric(findings))}</p>",
            "<h2>Result</h2>",
            *_render_summary(findings, include_advice=False),
            f"<p>{escape(_describe_interval(findings))}</p>",
            "<h2>Details</h2>",
            *_render_sections(findings, include_advice=False),
            _render_panels(plots.list_panels(findings.data)),
            "</html>\n",
        ]
    )


def _describe_target(findings: Findings) -> str:
    data, name = findings.data, findings.target_name
    model_count = len(data.models.keys() - {BASELINE})
    subject = "One model" if model_count == 1 else f"{model_count} models"
    cases = f"each of {len(data.truth):,} cases (rows)"
    if not data.classes:
        limits = data.truth.min(), data.truth.max()
        low, high = (f"{x:,.0f}" if abs(x) >= 1000 else f"{x:.4g}" for x in limits)
        target = repr(name) if name else "a number"
        return (
            f"{subject} predicted {target} for {cases}. The true values run from {low} to {high}."
        )
    if len(data.classes) > 2:
        target = repr(name) if name else "the class"
        return f"{subject} predicted {target} for {cases}. There are {len(data.classes):,} classes."
    return (
        f"{subject} predicted whether {repr(name) if name else 'the outcome'} is "
        f"{data.classes[1]!r} for {cases}. That is true of {np.count_nonzero(data.truth):,} of "
        "them, which are called positive."
    )


def _describe_metric(findings: Findings) -> str:
    metric = findings.main_results.metric
    direction = {True: " Higher is better.", False: " Lower is better.", None: ""}
    if findings.main_results.has_user_baseline:
        baseline = "a rule that the report's author chose"
    elif metric.baseline in GUESSING_BASELINES:
        baseline = "guessing, with no knowledge of the case"
    else:
        baseline = "a constant: the same answer for every case"
    return (
        f"The main measure is {metric.title}, which is {metric.description}."
        f"{direction[metric.higher_is_better]} The baseline to beat is {baseline}."
    )


def _describe_interval(findings: Findings) -> str:
    return (
        "Other cases of the same kind would give somewhat different scores. Each interval, drawn "
        "as a line, shows where the score on all such cases is likely to lie. It holds that score "
        f"in about {findings.main_results.get_score(BASELINE).level * 100:g}% of tests like this "
        "one."
    )


def _render_summary(findings: Findings, *, include_advice: bool) -> Iterator[str]:
    first, *others = format_summary(findings, include_advice=include_advice)
    yield f"<p><strong>{escape(first)}</strong></p>"
    yield from (f"<p>{escape(paragraph)}</p>" for paragraph in others)
    style = f"border-left: 5px solid {palette.ORANGE}; padding-left: 0.7em"
    for alert in findings.alerts:
        text = format_diagnostics([alert], include_advice=include_advice)
        yield f'<p style="{style}">{escape(text)}</p>'
    yield _render_panels(interval_plots.list_panels(findings.main_results))


def _render_sections(findings: Findings, *, include_advice: bool) -> Iterator[str]:
    sections = {title: table.to_html(border=0) for title, table in format_tables(findings).items()}
    notes = filter(
        None, (format_note(note, include_advice=include_advice) for note in findings.notes)
    )
    if items := "".join(f"<li>{escape(note)}</li>" for note in notes):
        sections["Notes"] = f"<ul>{items}</ul>"
    for title, content in sections.items():
        yield (
            f'<details><summary>{escape(title)}</summary><div style="overflow-x: auto">{content}'
            "</div></details>"
        )


def _render_panels(panels: Iterable[Panel]) -> str:
    """Each panel is one image, so that panels stack on a narrow screen and keep their size."""
    style = "width: 390px; max-width: 100%; vertical-align: top; margin-bottom: 8px"
    images = (
        f'<img src="data:image/svg+xml;base64,{b64encode(render_svg(panel)).decode()}" '
        f'alt="{escape(panel.description)}" style="{style}">'
        for panel in panels
    )
    return f"<p>{''.join(images)}</p>"

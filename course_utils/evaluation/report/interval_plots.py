"""Dot plots with intervals: the main metric's scores, and the best model's improvement."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from course_utils import palette
from course_utils.evaluation.report.metric_results import BASELINE, MetricResults
from course_utils.evaluation.report.panels import (
    REFERENCE_LINE,
    Panel,
    add_legend,
    measure_legend,
    wrap_label,
)
from course_utils.evaluation.result import Interval
from course_utils.evaluation.validation.row_labels import ALL_ROWS

_LABEL_WIDTH = 40  # characters
_LINE_HEIGHT, _INTERVAL_HEIGHT = 0.17, 0.23  # inches


def list_panels(main_results: MetricResults) -> list[Panel]:
    best_model, *others = main_results.ranked_models
    quantity = "Difference" if main_results.metric.higher_is_better is None else "Lead"
    if main_results.ranked_subgroups:
        labels = [ALL_ROWS, *main_results.ranked_subgroups]
        scores = create_subgroup_panel(main_results, [best_model, others[0]])
        improvements = [
            main_results.get_improvement(best_model, others[0], group) for group in labels
        ]
        axis_label = f"{quantity} of {best_model} over {others[0]}"
    else:
        series = {"": [main_results.get_score(model) for model in main_results.ranked_models]}
        scores = create_interval_panel(
            main_results.ranked_models, series, _format_axis_label(main_results)
        )
        labels = [f"over {model}" for model in others]
        improvements = [main_results.get_improvement(best_model, model) for model in others]
        axis_label = f"{quantity} of {best_model}"
    return [
        scores,
        create_interval_panel(labels, {"": improvements}, axis_label, is_difference=True),
    ]


def create_subgroup_panel(main_results: MetricResults, models: list[str], title: str = "") -> Panel:
    subgroups = [ALL_ROWS, *main_results.ranked_subgroups]
    series = {
        model: [main_results.get_score(model, group) for group in subgroups] for model in models
    }
    return create_interval_panel(subgroups, series, _format_axis_label(main_results), title=title)


def _format_axis_label(main_results: MetricResults) -> str:
    direction = {True: " (higher is better)", False: " (lower is better)", None: ""}
    return main_results.metric.title + direction[main_results.metric.higher_is_better]


def create_interval_panel(
    row_labels: list,
    series: dict[str, list[Interval]],
    axis_label: str,
    *,
    title: str = "",
    is_difference: bool = False,
) -> Panel:
    """Each row has its label above its intervals, which leaves the whole width to both."""
    labels = [wrap_label(label, _LABEL_WIDTH) for label in row_labels]
    label_heights = _LINE_HEIGHT * np.array([label.count("\n") + 1 for label in labels])
    # The vertical axis is in inches from the top.
    row_bottoms = np.cumsum(label_heights + _INTERVAL_HEIGHT + 0.04)
    wrapped_axis_label = wrap_label(axis_label, _LABEL_WIDTH)

    def draw_rows(ax: Axes) -> None:
        write = partial(ax.text, transform=ax.get_yaxis_transform(), va="bottom", clip_on=True)
        for label, y in zip(labels, row_bottoms - _INTERVAL_HEIGHT, strict=True):
            write(0.01, y, label, bbox={"color": "white", "pad": 0})
        for index, (name, intervals) in enumerate(series.items()):
            heights = row_bottoms - _INTERVAL_HEIGHT * (1 - 0.8 * (index + 0.5) / len(series))
            colour = palette.GREY if name == BASELINE else palette.CYCLE[index % 6]
            _draw_intervals(ax, intervals, heights, "black" if is_difference else colour, index)
        if len(series) > 1:
            add_legend(ax, list(ax.lines), list(series))
        if is_difference:
            ax.axvline(0, **REFERENCE_LINE)
        ax.set(yticks=[], ylim=(row_bottoms[-1], -0.03), xlabel=wrapped_axis_label, title=title)
        ax.hlines(row_bottoms[:-1], 0, 1, "0.9", transform=ax.get_yaxis_transform(), linewidth=0.8)
        ax.spines["left"].set_visible(False)
        ax.locator_params(axis="x", nbins=3)
        ax.xaxis.set_major_formatter("{x:,.10g}")

    height = row_bottoms[-1] + 0.55 + _LINE_HEIGHT * wrapped_axis_label.count("\n")
    height += (measure_legend(list(series)) if len(series) > 1 else 0) + (0.3 if title else 0)
    return Panel(draw_rows, axis_label, height)


def _draw_intervals(
    ax: Axes, intervals: list[Interval], y: np.ndarray, colour: str, series_index: int
) -> None:
    estimate, low, high = np.array(
        [(interval.estimate, interval.low, interval.high) for interval in intervals]
    ).T
    ax.hlines(y, low, high, color=colour, linewidth=1.8)
    ax.plot(estimate, y, "osD^v"[series_index % 5], color=colour, markersize=5.5)

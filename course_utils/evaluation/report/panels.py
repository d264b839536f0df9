"""A panel is one plot of a report. It is drawn into a shared figure, or as an SVG of its own."""

from collections.abc import Callable
from io import BytesIO
from textwrap import fill
from typing import Any, NamedTuple
from warnings import catch_warnings, filterwarnings

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

from course_utils.palette import CYCLE, GREY

REFERENCE_LINE: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1.2}
SVG_WIDTH = 3.7  # inches, which is 355 CSS pixels: a phone shows it at full size
_NO_MATH_TEXT: dict[Any, Any] = {"text.parse_math": False}
_SVG_STYLE = {
    "svg.fonttype": "none",  # The browser renders the text, so any script is readable.
    "svg.hashsalt": "report",
    "font.size": 10,
    "axes.titlesize": 11,
    "axes.prop_cycle": plt.cycler(color=CYCLE),
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#E6E6E6",
}


class Panel(NamedTuple):
    draw: Callable[..., object]  # takes the keyword `ax`
    description: str
    height: float = 3.4  # inches


def wrap_label(label: object, width: int = 32) -> str:
    """Wrap instead of truncating, because any part of a name may distinguish it from another."""
    return fill(str(label), width, max_lines=6, placeholder=" …")


def render_svg(panel: Panel) -> bytes:
    with plt.style.context(["default", _NO_MATH_TEXT | _SVG_STYLE]), catch_warnings():
        filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure, svg = Figure((SVG_WIDTH, panel.height), layout="constrained"), BytesIO()
        panel.draw(ax=figure.add_subplot())
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()


def draw_figure(panels: list[Panel], wide_panel: Panel | None) -> Figure:
    """Draw `panels` in two columns, and `wide_panel` across both below them."""
    column_count = 2 if len(panels) > 1 else 1
    rows = [panels[start : start + column_count] for start in range(0, len(panels), column_count)]
    rows += [[wide_panel]] if wide_panel else []
    heights = [1.2 * max(panel.height for panel in row) for row in rows] or [1.0]
    with plt.rc_context(_NO_MATH_TEXT):
        figure = plt.figure(figsize=(5.5 * column_count, sum(heights)), layout="constrained")
        grid = figure.add_gridspec(
            len(heights), column_count, height_ratios=heights, hspace=0.06, wspace=0.06
        )
        for index, panel in enumerate(panels):
            panel.draw(ax=figure.add_subplot(grid[index]))
        if wide_panel:
            wide_panel.draw(ax=figure.add_subplot(grid[-1, :]))
    return figure


def add_legend(ax: Axes, handles: list[Any], names: list[str]) -> None:
    """Put the legend below the axis label, where it covers no data at any width."""
    below_label = ax.transAxes + ScaledTranslation(0, -0.55, ax.figure.dpi_scale_trans)
    ax.legend(
        handles,
        [wrap_label(name) for name in names],
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=below_label,
        ncols=_count_legend_columns(names),
        frameon=False,
        borderaxespad=0,
        columnspacing=1,
    )


def measure_legend(names: list[str]) -> float:
    """Return the legend's height in inches."""
    line_count = sum(wrap_label(name).count("\n") + 1 for name in names)
    return 0.1 + 0.21 * -(-line_count // _count_legend_columns(names))


def _count_legend_columns(names: list[str]) -> int:
    return 2 if max(map(len, names)) <= 13 else 1

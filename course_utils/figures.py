"""The course's matplotlib theme, and the confusion matrix plot that several lessons share."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course_utils import palette


def use_theme() -> None:
    """Make figures readable on a projector and for colour-blind readers."""
    sns.set_theme(
        style="whitegrid",
        palette=palette.CYCLE,
        font="DejaVu Sans",  # Ships with matplotlib, so figures look the same everywhere.
        rc={
            "figure.figsize": (8, 4),
            "figure.dpi": 100,
            "figure.constrained_layout.use": True,
            "figure.titlesize": 15,
            "figure.titleweight": "bold",
            "font.size": 13,
            "axes.titlesize": 14,
            "axes.titleweight": "bold",
            "axes.labelsize": 13,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "xtick.labelsize": 12,
            "ytick.labelsize": 12,
            "legend.fontsize": 12,
            "legend.title_fontsize": 12,
            "grid.color": "#E6E6E6",
            "lines.linewidth": 2.2,
        },
    )


def plot_confusion(
    counts: ArrayLike, labels: Sequence[str], *, title: str = "", ax: Axes | None = None
) -> Axes:
    """Draw a confusion matrix with the truth in rows and both axes labelled.

    Parameters
    ----------
    counts : array-like of shape (n_classes, n_classes)
        The matrix, as `sklearn.metrics.confusion_matrix` returns it, or a labelled table such
        as ``pd.crosstab(truth, predicted)``, whose rows and columns are found by their labels.
    labels : sequence of str
        The classes in the order to draw, which is also the order of a matrix without labels.
        With two classes, put the positive one first: the cells are then named as true and
        false positives and negatives.
    title : str, optional
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> plot_confusion([[40, 10], [5, 45]], ["yes", "no"]).get_ylabel()
    'Actual'
    """
    matrix = _order_by_labels(counts, list(labels))
    annotations = matrix.map("{:,}".format).to_numpy(dtype=object, copy=True)
    if len(labels) == 2:
        annotations += [
            ["\ntrue positive", "\nfalse negative"],
            ["\nfalse positive", "\ntrue negative"],
        ]
        annotations[matrix.to_numpy() != 1] += "s"
    ax = ax or plt.subplots(figsize=(6.5, 4))[1]
    sns.heatmap(
        matrix, annot=annotations, fmt="", cmap="Blues", vmin=0, cbar=False, linewidths=2, ax=ax
    )
    cell_colours = ax.collections[-1].to_rgba(matrix.to_numpy().ravel())
    for label, colour in zip(ax.texts[-matrix.size :], cell_colours, strict=True):
        label.set_color(_select_text_colour(colour))
    ax.set(xlabel="Predicted", ylabel="Actual", title=title)
    ax.tick_params(axis="y", rotation=0)
    return ax


def _order_by_labels(counts: ArrayLike, labels: list[str]) -> pd.DataFrame:
    """Return `counts` as a table whose index and columns are `labels`."""
    # A DataFrame without labels has an unnamed RangeIndex on both axes.
    if not isinstance(counts, pd.DataFrame) or all(
        isinstance(axis, pd.RangeIndex) and axis.name is None for axis in counts.axes
    ):
        return pd.DataFrame(np.asarray(counts), index=labels, columns=labels)
    table_labels = list(dict.fromkeys([*counts.index, *counts.columns]))
    if any(label not in labels for label in table_labels):
        raise ValueError(
            f"counts has the labels {table_labels}, but labels is {labels}. Pass the labels of "
            "counts in the order to draw, or rename its rows and columns. Leave out any totals."
        )
    rows, columns = ([labels.index(label) for label in axis] for axis in counts.axes)
    # A crosstab has no column for a class that is never predicted.
    matrix = np.zeros((len(labels), len(labels)), counts.to_numpy().dtype)
    matrix[np.ix_(rows, columns)] = counts.to_numpy()
    return pd.DataFrame(matrix, index=labels, columns=labels)


def _select_text_colour(background: np.ndarray) -> str:
    """Return black or white, whichever has the higher WCAG contrast ratio on `background`."""
    luminance = sns.utils.relative_luminance(background)
    return "black" if (luminance + 0.05) / 0.05 > 1.05 / (luminance + 0.05) else "white"

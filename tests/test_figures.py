"""Tests of `plot_confusion`."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from seaborn.utils import relative_luminance

from course_utils.figures import plot_confusion


@pytest.fixture
def ax():
    return plt.Figure().subplots()


def read_counts(ax):
    return [int(text.get_text().split()[0]) for text in ax.texts]


@pytest.mark.parametrize(
    ("positive_label", "negative_label"), [("yes", "no"), (1, 0), (True, False)]
)
def test_plot_confusion_orders_crosstab_by_labels(ax, positive_label, negative_label):
    table = pd.crosstab(
        pd.Series([positive_label] * 3 + [negative_label] * 7),
        pd.Series([positive_label] + [negative_label] * 9),
    )
    assert read_counts(plot_confusion(table, [positive_label, negative_label], ax=ax)) == [
        1,
        2,
        0,
        7,
    ]


def test_plot_confusion_fills_unpredicted_class_with_zeros(ax):
    table = pd.crosstab(pd.Series(["yes", "no", "no"]), pd.Series(["no"] * 3))
    assert read_counts(plot_confusion(table, ["yes", "no"], ax=ax)) == [0, 1, 0, 2]


def test_plot_confusion_rejects_mismatched_labels(ax):
    table = pd.crosstab(pd.Series([0, 1]), pd.Series([0, 1]))
    with pytest.raises(ValueError, match=r"counts .*\[0, 1\].*\['yes', 'no'\]"):
        plot_confusion(table, ["yes", "no"], ax=ax)


def test_plot_confusion_text_meets_wcag_contrast(ax):
    counts = np.arange(49).reshape(7, 7)
    plot_confusion(counts, list("abcdefg"), ax=ax)
    for text, cell in zip(ax.texts, ax.collections[0].to_rgba(counts.ravel()), strict=True):
        dark, light = sorted([relative_luminance(text.get_color()), relative_luminance(cell)])
        assert (light + 0.05) / (dark + 0.05) >= 4.5

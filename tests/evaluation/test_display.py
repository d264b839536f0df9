"""Tests of an interval's text and HTML, and of the progress bar."""

import os
import subprocess
import sys

import numpy as np
import pytest

from course_utils import bootstrap_interval
from course_utils.evaluation import Interval

# The fake clock advances by one second on each call, so that tqdm treats any run as slow.
SLOW_RUN_SCRIPT = """
import itertools, numpy, tqdm.std
from course_utils import bootstrap_interval
tqdm.std.time = itertools.count().__next__
values = numpy.arange(100.5)
bootstrap_interval(values, values[::-1], "median_absolute_error", n_resamples=40)
"""


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [
        ((0.91234, 0.88, 0.94), "0.912, 95% interval 0.880 to 0.940"),
        ((0.91234, 0.91201, 0.91267), "0.91234, 95% interval 0.91201 to 0.91267"),
        ((251234.5, 240000.2, 263000.9), "251,234, 95% interval 240,000 to 263,001"),
        ((-0.00001, -0.05, 0.05), "0.000, 95% interval -0.050 to 0.050"),
        ((12.34, 12.34, np.inf), "12.3, 95% interval 12.3 to inf"),
    ],
)
def test_repr_precision_depends_on_interval_width(numbers, expected):
    assert repr(Interval("score", *numbers, 0.95, "method")) == f"score: {expected} (method)"


def test_repr_html_shows_numbers_and_escapes_metric_name():
    def compute_accuracy(y_true, y_pred):
        return np.mean(y_true == y_pred)

    compute_accuracy.__name__ = "<b>hits</b> & misses"
    html = bootstrap_interval(
        [0, 1] * 10, [0, 0] * 10, compute_accuracy, n_resamples=50
    )._repr_html_()
    assert "&lt;b&gt;hits&lt;/b&gt; &amp; misses: <strong>0.500</strong>, 95% interval" in html
    assert "bootstrap, 50 resamples" in html


def test_fast_run_prints_no_progress_bar(capsys):
    values = np.arange(100.5)
    bootstrap_interval(values, values[::-1], lambda y, p: np.mean(abs(y - p)), n_resamples=40)
    assert capsys.readouterr() == ("", "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("extra_environment", "is_shown"), [({}, True), ({"TQDM_DISABLE": "1"}, False)]
)
def test_slow_run_shows_progress_bar_unless_disabled(extra_environment, is_shown):
    environment = {k: v for k, v in os.environ.items() if k != "TQDM_DISABLE"} | extra_environment
    process = subprocess.run(
        [sys.executable, "-c", SLOW_RUN_SCRIPT], env=environment, capture_output=True, check=True
    )
    assert (b"Resampling" in process.stderr) == is_shown
    assert not process.stdout

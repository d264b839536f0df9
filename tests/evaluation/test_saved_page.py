"""Tests that the HTML page from `Report.save` has no Python syntax and fits small screens."""

import re
from base64 import b64decode
from html import unescape

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

from course_utils import evaluate
from course_utils.evaluation.diagnostics import Kind
from course_utils.evaluation.messages import TEMPLATES
from course_utils.evaluation.metric_registry import KNOWN_METRICS
from support.browser import launch_chromium

# An identifier with an underscore, a keyword argument, or a method call.
PYTHON_SYNTAX = re.compile(r"\w_\w|\w=|\w\.\w+\(")


@pytest.fixture(scope="module")
def reports():
    rng = np.random.default_rng(0)
    churned = pd.Series(np.where(rng.random(600) < 0.3, "yes", "no"), name="churned")
    risk = expit(2 * (churned == "yes") - 1 + rng.normal(size=600).cumsum() / 10)
    price = pd.Series(rng.lognormal(12, 1, 600), name="price")
    codes, region = rng.integers(12, size=600), rng.choice(["north", "south", "x"], 600)
    table = softmax(3 * np.eye(12)[codes] + rng.normal(size=(600, 12)), axis=1)
    models = {"new": risk, "reversed": 1 - risk, "points": 9 * risk, "labels": risk > 0.5}
    options = {"n_resamples": 40, "by": region}
    return {
        "churned": evaluate(churned, models, positive="yes", costs={"fp": 1, "fn": 9}, **options),
        "price": evaluate(price, price * rng.lognormal(0, 0.3, 600), groups=region, **options),
        "12 classes": evaluate(codes, {"a": table, "b": table[:, ::-1]}, n_resamples=40),
    }


def extract_text(page):
    body = page.partition("</style>")[2]
    images = [b64decode(data).decode() for data in re.findall(r'base64,([^"]+)', body)]
    labels = [label for svg in images for label in re.findall(r">([^<]+)</text>", svg)]
    return unescape(" ".join([re.sub("<[^>]+>", " ", body), *labels]))


@pytest.mark.parametrize(
    "target",
    ["price", *(pytest.param(name, marks=pytest.mark.slow) for name in ["churned", "12 classes"])],
)
def test_page_explains_target_and_metric_without_python(reports, target, tmp_path):
    page = reports[target].save(tmp_path / "report.html", title="Q1 <review>").read_text("utf-8")
    assert "<title>Q1 &lt;review&gt;</title>" in page and "<h1>Q1 &lt;review&gt;</h1>" in page
    text = extract_text(page)
    assert target in text.partition("Result")[0] and "is better." in text.partition("Result")[0]
    assert PYTHON_SYNTAX.search(" ".join(reports[target].notes))
    assert PYTHON_SYNTAX.findall(text) == []


def test_diagnostic_statements_and_metric_descriptions_have_no_python_syntax():
    assert TEMPLATES.keys() == set(Kind)
    statements = [re.sub("{.*?}", "", template.statement) for template in TEMPLATES.values()]
    descriptions = [f"{metric.title} {metric.description}" for metric in KNOWN_METRICS.values()]
    assert [text for text in statements + descriptions if PYTHON_SYNTAX.search(text)] == []


@pytest.mark.heavy
def test_page_does_not_overflow_mobile_viewport_and_has_legible_labels(reports, tmp_path):
    with launch_chromium() as browser:
        page = browser.new_page(viewport={"width": 390, "height": 800})
        for report in reports.values():
            page.goto(report.save(tmp_path / "report.html").as_uri())
            page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") <= 390
            images = page.evaluate("[...document.images].map(image => [image.src, image.width])")
            assert len(images) >= 4
            for source, width in images:
                svg = b64decode(source.partition(",")[2]).decode()
                scale = width / float(re.search(r'viewBox="0 0 ([\d.]+)', svg)[1])
                font_sizes = re.findall(r"font(?:-size)?: [^;]*?([\d.]+)px", svg)
                assert scale * min(map(float, font_sizes)) >= 12

"""`evaluate` on predictions for the course's original tables."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import mean_absolute_error, root_mean_squared_error
from sklearn.model_selection import cross_val_predict, train_test_split

from course_utils import evaluate, load_data, prep_data

pytestmark = [pytest.mark.originals, pytest.mark.slow]


@pytest.mark.parametrize("metric", [root_mean_squared_error, mean_absolute_error])
def test_summary_reports_the_melbourne_region_with_the_largest_error(metric):
    X_train, X_test, y_train, y_test = prep_data("melb_data_prep.csv", "Price")
    model = HistGradientBoostingRegressor(max_iter=30, random_state=0).fit(X_train, y_train)
    region = X_test.filter(like="Regionname_").idxmax(axis=1).str.removeprefix("Regionname_")
    table = pd.DataFrame({"price": y_test, "predicted": model.predict(X_test), "region": region})
    named_regions = []
    for seed in range(10):
        rows = table.sample(frac=1, replace=True, random_state=seed) if seed else table
        report = evaluate(
            rows["price"], rows["predicted"], by=rows["region"], metrics=metric, n_resamples=40
        )
        errors = {name: metric(r["price"], r["predicted"]) for name, r in rows.groupby("region")}
        named_regions.append(max(errors, key=errors.get))
        assert f"The model is weakest in {named_regions[-1]!r}" in report.summary
    assert named_regions[0] == "Southern Metropolitan"


def test_bank_predictions_in_file_order_outperform_baseline():
    calls = load_data("bank_data.csv").drop(columns="duration")
    y, X = calls.pop("y"), pd.get_dummies(calls)
    train, test = map(np.sort, train_test_split(calls.index, test_size=1 / 3, random_state=0))
    model = HistGradientBoostingClassifier(max_iter=30, random_state=0).fit(X.loc[train], y[train])
    report = evaluate(
        y[test], model.predict_proba(X.loc[test])[:, 1], positive="yes", n_resamples=200
    )
    verdicts = report.differences.set_index("metric")["verdict"]
    assert report.summary.startswith("On AUC, the model is better than guessing: 0.80")
    assert "consecutive blocks" in report.differences.loc[0, "method"]
    assert list(verdicts.index[verdicts == ""]) == ["recall"]  # A constant has perfect recall.


def test_melbourne_out_of_fold_predictions_have_lower_loss_than_baseline():
    X = load_data("melb_data_prep.csv")
    y, model = X.pop("Price"), HistGradientBoostingRegressor(max_iter=30, random_state=0)
    report = evaluate(y, cross_val_predict(model, X, y, cv=3), n_resamples=200)
    assert report.differences["verdict"].tolist() == ["better"] * 3
    assert report.differences.loc[0, "method"] == "jackknife on 26 consecutive blocks"

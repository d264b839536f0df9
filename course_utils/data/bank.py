"""A Portuguese bank's calls to sell a term deposit.

The simulation is in date order, with a rare `yes`, drift, and target leakage through `duration`.
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit

read_raw_data = partial(pd.read_csv, sep=";", keep_default_na=False, na_values=[""])


def prepare_sample(raw: pd.DataFrame) -> pd.DataFrame:
    """Keep every `yes` row, undersample `no` to a ratio of 9:8, shuffle, and one-hot encode."""
    positives = raw[raw["y"] == "yes"]
    negatives = raw[raw["y"] == "no"].sample(len(positives) * 9 // 8, random_state=1234)
    sample = pd.concat([positives, negatives]).sample(frac=1, random_state=1234, ignore_index=True)
    return pd.get_dummies(sample.drop(columns="y"), dtype="int64").assign(y=sample["y"])


TABLES = {"bank_data_prep.csv": prepare_sample, "bank_data.csv": pd.DataFrame}


# The simulation

ROW_COUNT = 40_000

# Column -> category -> relative sampling weight.
CATEGORY_WEIGHTS = {
    "job": {
        "admin.": 25, "blue-collar": 20, "technician": 15, "services": 10, "management": 8,
        "retired": 2, "entrepreneur": 4, "self-employed": 4, "housemaid": 3, "unemployed": 3,
        "student": 1, "unknown": 1,
    },
    "marital": {"married": 60, "single": 28, "divorced": 11, "unknown": 1},
    "education": {
        "university.degree": 30, "high.school": 25, "basic.9y": 15, "professional.course": 10,
        "basic.4y": 10, "basic.6y": 5, "unknown": 4, "illiterate": 1,
    },
    "default": {"no": 80, "unknown": 20},
    "housing": {"yes": 50, "no": 47, "unknown": 3},
    "loan": {"no": 82, "yes": 15, "unknown": 3},
    "contact": {"cellular": 65, "telephone": 35},
}  # fmt: skip

# In date order: month, percentage of all calls, depth of the recession (0 to 1), and base rate of
# subscribing. The recession begins after two thirds of the calls.
CAMPAIGN_PERIODS = [
    ("may", 18, 0.00, 0.04), ("jun", 12, 0.00, 0.05), ("jul", 15, 0.00, 0.05),
    ("aug", 12, 0.00, 0.05), ("nov", 10, 0.05, 0.06), ("mar", 1, 0.50, 0.50),
    ("apr", 6, 0.55, 0.18), ("may", 11, 0.60, 0.07), ("jun", 2, 0.70, 0.35),
    ("aug", 2, 0.75, 0.25), ("oct", 2, 0.80, 0.45), ("dec", 2, 0.85, 0.35),
    ("mar", 2, 0.90, 0.50), ("jul", 2, 0.95, 0.50), ("sep", 2, 1.00, 0.45),
    ("nov", 1, 1.00, 0.40),
]  # fmt: skip


def simulate_raw_data() -> pd.DataFrame:
    rng = np.random.RandomState(1234)
    periods = pd.DataFrame(
        CAMPAIGN_PERIODS, columns=["month", "percentage", "recession", "base_rate"]
    )
    period = np.repeat(np.arange(len(periods)), periods["percentage"] * ROW_COUNT // 100)
    recession, base_rate = periods[["recession", "base_rate"]].to_numpy()[period].T

    calls = pd.DataFrame({"age": rng.triangular(20, 35, 61, ROW_COUNT).astype("int64")})
    for column, weights in CATEGORY_WEIGHTS.items():
        probabilities = np.array(list(weights.values())) / sum(weights.values())
        calls[column] = rng.choice(list(weights), ROW_COUNT, p=probabilities)
    # Where base_rate exceeds 0.2, the bank also calls pensioners and students.
    for job, min_age, max_age in [("retired", 60, 85), ("student", 18, 28)]:
        is_selected = rng.rand(ROW_COUNT) < 0.15 * (base_rate > 0.2)
        calls.loc[is_selected, "job"] = job
        calls.loc[is_selected, "age"] = rng.randint(min_age, max_age, is_selected.sum())
    calls["month"] = periods["month"].to_numpy()[period]
    calls["day_of_week"] = rng.choice(["mon", "tue", "wed", "thu", "fri"], ROW_COUNT)

    previous = rng.poisson(0.01 + recession**2)
    success = (previous > 0) & (rng.rand(ROW_COUNT) < recession * base_rate)
    campaign = rng.geometric(0.4, ROW_COUNT)
    is_mobile = calls["contact"] == "cellular"
    # Age interacts with contact type, which trees can learn and a linear model cannot. In the
    # recession the interaction weakens and other features matter, so an earlier model decays.
    contact_effect = np.where(is_mobile == (calls["age"] < 38), 0.5, -0.7)
    recession_effect = 0.3 * contact_effect + 1.5 * success - 0.5 * (calls["default"] == "unknown")
    log_odds = (
        logit(base_rate)
        + np.where(recession < 0.5, contact_effect, recession_effect)
        - 0.04 * campaign
    )
    subscribed = rng.rand(ROW_COUNT) < expit(log_odds)

    # A subscriber's call is longer when log_odds is low. A refusal's duration varies widely.
    log_duration = np.where(subscribed, 5.9 - 0.25 * log_odds, 5.05)
    calls["duration"] = rng.lognormal(log_duration, np.where(subscribed, 0.45, 0.9)).astype("int64")
    calls["campaign"] = campaign
    calls["pdays"] = np.where(success, rng.randint(1, 20, ROW_COUNT), 999)
    calls["previous"] = previous
    calls["poutcome"] = np.select([success, previous > 0], ["success", "failure"], "nonexistent")
    calls["emp.var.rate"] = (1.5 - 4.5 * recession).round(1)
    calls["cons.price.idx"] = (94 - recession + 0.3 * np.sin(period)).round(3)
    calls["cons.conf.idx"] = (-40 + 5 * np.cos(period)).round(1)
    day = np.arange(ROW_COUNT) // 100
    calls["euribor3m"] = (0.7 + 4.3 * (1 - recession) ** 2 + 0.03 * np.sin(day / 5)).round(3)
    calls["nr.employed"] = (5200 - 230 * recession).round(1)
    return calls.assign(y=np.where(subscribed, "yes", "no"))

"""Daily COVID-19 reports from early 2020.

The simulation has cumulative counts per location, with one outbreak far larger than the rest.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

# Only an empty cell is missing: three provinces are spelled "None".
read_raw_data = partial(pd.read_csv, keep_default_na=False, na_values=[""])


def prepare_reports(raw: pd.DataFrame) -> pd.DataFrame:
    """Keep the reports up to 8 March 2020."""
    covid = raw.assign(ObservationDate=pd.to_datetime(raw["ObservationDate"], format="%m/%d/%Y"))
    covid = covid[covid["ObservationDate"] <= "2020-03-08"].reset_index(drop=True)
    return covid.astype(dict.fromkeys(["Confirmed", "Deaths", "Recovered"], "int64"))


TABLES = {"covid_19_data.csv": prepare_reports}


# The simulation

DAYS = pd.date_range("2020-01-22", "2020-03-11")

# Country, provinces (None: one national series), first day, peak day, final cases, death rate.
# Hubei's counts far exceed all others, so `Confirmed` or `Recovered` identifies its later rows.
OUTBREAKS: list[tuple[str, Sequence[str | None], int, int, int, float]] = [
    ("Mainland China", ["Hubei"], 0, 20, 70_000, 0.04),
    ("Mainland China", [f"Province {number}" for number in range(1, 31)], 0, 14, 300, 0.008),
    ("US", [f"County {number}" for number in range(1, 81)], 38, 46, 6, 0.02),
    ("Japan", [None], 0, 40, 600, 0.015),
    ("South Korea", [None], 0, 40, 3_000, 0.007),
    ("Italy", [None], 9, 46, 6_000, 0.06),
    ("Iran", [None], 28, 44, 4_000, 0.03),
    *[(f"Country {number}", [None], 10 + number, 46, 60, 0.01) for number in range(1, 31)],
]


def simulate_raw_data() -> pd.DataFrame:
    rng = np.random.RandomState(1234)
    series = []
    for country, provinces, first_day, peak_day, cases, death_rate in OUTBREAKS:
        for province in provinces:
            final_cases = cases * (rng.lognormal(0, 0.8) if len(provinces) > 1 else 1)
            day = np.arange(first_day, len(DAYS))
            expected_total = final_cases / (1 + np.exp((peak_day - day) / 4))
            new_cases = rng.poisson(np.diff(expected_total, prepend=0))
            confirmed = pd.Series(1 + new_cases.cumsum())
            report = {
                "ObservationDate": DAYS[day],
                "Province/State": pd.Series([province] * len(day), dtype="str"),
                "Country/Region": country,
                "Last Update": DAYS[day].strftime("%Y-%m-%dT12:00:00"),
                "Confirmed": confirmed,
                "Deaths": rng.binomial(new_cases, death_rate).cumsum(),
                "Recovered": (0.7 * confirmed.shift(8, fill_value=0)).astype("int64"),
            }
            series.append(pd.DataFrame(report))
    covid = pd.concat(series).sort_values("ObservationDate", kind="stable", ignore_index=True)
    covid.insert(0, "SNo", covid.index + 1)
    return covid.assign(ObservationDate=covid["ObservationDate"].dt.strftime("%m/%d/%Y"))

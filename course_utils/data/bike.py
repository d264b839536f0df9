"""Hourly rentals of Washington's shared bikes in 2011 and 2012.

The simulation has daily and weekly seasonality, a trend, autocorrelated weather and missing hours.
"""

import numpy as np
import pandas as pd

read_raw_data = pd.read_csv

# Column name in the file -> column name in the lessons. Other columns are dropped.
COLUMN_NAMES = {
    "workingday": "working_day",
    "weathersit": "weather",
    "temp": "temperature",
    "hum": "humidity",
    "windspeed": "wind",
    "casual": "casual",
    "registered": "registered",
    "cnt": "rentals",
}


def prepare_hours(raw: pd.DataFrame) -> pd.DataFrame:
    """Join the date and the hour into `time`. Hours that have no row are not filled in."""
    time = pd.to_datetime(raw["dteday"], format="%Y-%m-%d") + pd.to_timedelta(raw["hr"], unit="h")
    return raw.assign(time=time)[["time", *COLUMN_NAMES]].rename(columns=COLUMN_NAMES)


TABLES = {"bike_hours.csv": prepare_hours}


# The simulation

# Rentals in each hour from midnight, at the final size of the scheme and in ideal weather.
WORKING_DAY_RENTALS = [
    50, 20, 10, 6, 8, 40, 180, 500, 800, 400, 200, 240,
    300, 300, 280, 320, 480, 850, 800, 550, 400, 300, 220, 130,
]  # fmt: skip
DAY_OFF_RENTALS = [
    140, 100, 70, 30, 10, 12, 30, 70, 170, 280, 420, 520,
    600, 600, 600, 580, 560, 520, 440, 360, 270, 220, 180, 130,
]  # fmt: skip
HOLIDAYS = ["01-01", "07-04", "11-11", "12-25"]
STORM_HOURS = slice("2012-10-29 01:00", "2012-10-30 12:00")


def simulate_raw_data() -> pd.DataFrame:
    from scipy.signal import lfilter  # Slow to import, and not needed for the original.

    rng = np.random.RandomState(1234)
    time = pd.date_range("2011-01-01", "2012-12-31 23:00", freq="h")

    def simulate_noise(correlation_hours: float) -> np.ndarray:
        """Return AR(1) noise with unit variance and a time constant of `correlation_hours`."""
        autocorrelation = np.exp(-1 / correlation_hours)
        return lfilter(
            [np.sqrt(1 - autocorrelation**2)], [1, -autocorrelation], rng.normal(size=len(time))
        )

    is_working_day = (time.day_of_week < 5) & ~time.strftime("%m-%d").isin(HOLIDAYS)
    season = -np.cos(2 * np.pi * (time.day_of_year.to_numpy() - 15) / 365)
    temperature = 0.5 + 0.25 * season + 0.06 * simulate_noise(72)
    wetness = simulate_noise(12)
    weather = 1 + np.digitize(wetness, [0.4, 1.3])

    base_rentals = np.where(
        is_working_day, np.take(WORKING_DAY_RENTALS, time.hour), np.take(DAY_OFF_RENTALS, time.hour)
    )
    growth = np.minimum(np.linspace(0.45, 1.3, len(time)), 1)
    weather_factor = np.exp(-4 * (temperature - 0.7) ** 2) * np.take([1, 0.85, 0.4], weather - 1)
    rentals = rng.poisson(base_rentals * growth * weather_factor * np.exp(0.14 * simulate_noise(8)))
    casual = rng.binomial(rentals, np.where(is_working_day, 0.12, 0.3))

    hours = pd.DataFrame(
        {
            "dteday": time.strftime("%Y-%m-%d"),
            "hr": time.hour,
            "workingday": is_working_day.astype("int64"),
            "weathersit": weather,
            "temp": temperature.round(2),
            "hum": np.clip(0.6 + 0.15 * wetness, 0, 1).round(2),
            "windspeed": np.abs(0.2 + 0.1 * simulate_noise(6)).round(2),
            "casual": casual,
            "registered": rentals - casual,
            "cnt": rentals,
        },
        index=time,
    )
    # As in the original, an hour with no rental has no row.
    hours.loc[STORM_HOURS, "cnt"] = 0
    return hours[hours["cnt"] > 0].reset_index(drop=True)

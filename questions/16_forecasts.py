"""Forecasts"""

import numpy as np
import pandas as pd

from course_utils.exercises import Draw, Number, Question, template
from course_utils.exercises.writing import listed, run, table


@template(
    "16.1",
    title="What is known at the origin?",
    kind="by hand",
    minutes=4,
    by_hand=True,
    section="A model that knows only the past",
    hint="Draw a line of days. Mark the day to forecast, the order, and the newest known sales.",
    next_hint="Add the delay to the notice. For the same weekday, round up to whole weeks.",
    why="A late report lengthens every lag, and the baseline must wait for its data too.",
)
def lags_with_reporting_delay(draw: Draw) -> Question:
    horizon, delay = draw.pick(6, range(3, 40)), draw.pick(3, range(2, 7))
    min_lag = horizon + delay
    draw.require(min_lag > 7 and min_lag % 7)
    seasonal_lag = min_lag + -min_lag % 7
    return Question(
        text=f"""
            A shop orders flowers {horizon} days before it sells them. Its reports are slow: when it
            orders, the newest sales that it knows are those of {delay} days earlier.

            Count back from the day of the sale. What is the **shortest lag** that a model may use?
            And which lag gives the **seasonal naive** forecast, the newest known sales on the same
            weekday?""",
        notebook_instruction="Give a pair of whole days.",
        labels=("Shortest lag (days)", "Seasonal naive lag (days)"),
        name="lags",
        solution=f"""
            shortest = {horizon} + {delay}
            lags = (shortest, 7 * int(np.ceil(shortest / 7)))
            print(lags)""",
        explanation=f"""
            The newest known day lies {min_lag} days before the sale. The same weekday
            {seasonal_lag - 7} days before it is not known yet, so the baseline must go back
            {seasonal_lag} days. A back-test with shorter lags would flatter the model and the
            baseline alike.""",
        key=Number(
            (min_lag, seasonal_lag),
            {
                "You left out the delay of the reports.": (horizon, horizon + -horizon % 7),
                "That weekday's sales are not known yet. Go back one more week.": (
                    (min_lag, seasonal_lag - 7)
                ),
                "A week before the newest known day is another weekday than the sale's.": (
                    (min_lag, min_lag + 7)
                ),
            },
        ),
    )


@template(
    "16.2",
    title="One quiet hour",
    kind="by hand",
    minutes=5,
    by_hand=True,
    section="Why MAPE fails at night",
    hint="Each hour's error is divided by that hour's actual count.",
    next_hint="Take the four errors without their signs, divide each by its actual count, and "
    "take the mean.",
    why="The hour with the smallest error in bikes can make most of the MAPE.",
)
def mape_with_small_actual_value(draw: Draw) -> Question:
    busy_counts = draw.vary([400, 200, 500], (10 * draw.randint(15, 70, 3)).tolist())
    actual = np.array([draw.pick(4, range(2, 9)), *busy_counts])
    magnitudes = [
        draw.pick(8, range(6, 15)),
        *draw.vary([40, 30, 75], draw.randint(20, 80, 3).tolist()),
    ]
    errors = np.multiply(magnitudes, [1, -1, 1, -1])
    forecast, relative_errors = actual + errors, np.abs(errors) / actual
    draw.require(relative_errors[0] > 0.7 * relative_errors.sum())
    hours = ["", "3:00", "8:00", "13:00", "18:00"]
    return Question(
        text=f"""
            Here are four hours at a bike station.

            {table(hours, ["Actual", *actual], ["Forecast", *forecast])}

            What is the **MAPE**? Give it as a decimal, as scikit-learn does.""",
        name="mape",
        solution=f"""
            actual = np.array({actual.tolist()})
            forecast = np.array({forecast.tolist()})
            mape = np.mean(np.abs(forecast - actual) / actual)
            print(f"{{mape:.4f}}")""",
        explanation=f"""
            The four hours give {listed(relative_errors.round(3))}. The night's miss of {errors[0]}
            bikes is the smallest, yet it makes {relative_errors[0] / relative_errors.sum():.0%} of
            the MAPE. The total error is only {np.abs(errors).sum() / actual.sum():.0%} of the total
            rentals.""",
        key=Number(
            relative_errors.mean(),
            {
                "You divided by the forecasts. Divide by the actual counts.": (
                    np.mean(np.abs(errors) / forecast)
                ),
                "You divided the totals. MAPE divides hour by hour.": (
                    np.abs(errors).sum() / actual.sum()
                ),
                "You kept the signs, so errors cancel.": np.mean(errors / actual),
                "That is the MAE, in bikes.": np.abs(errors).mean(),
            },
        ),
    )


@template(
    "16.3",
    title="Scale the error",
    kind="by hand",
    minutes=6,
    by_hand=True,
    section="MASE: an error without units",
    hint="The scale comes from the training years alone. Which quarters can you compare?",
    next_hint="The scale is the mean distance between a quarter of year 2 and the same quarter of "
    "year 1. Divide the MAE of year 3 by it.",
    why="The scale is fixed before the test, so it is the same for every forecast of this series.",
)
def quarterly_mase(draw: Draw) -> Question:
    year_1 = np.array(draw.vary([20, 50, 80, 30], draw.randint([15, 40, 70, 25], [25, 60, 90, 35])))
    year_2 = year_1 + draw.vary([4, 6, -2, 8], draw.randint([2, 2, -6, 2], [10, 10, -1, 10]))
    year_3 = year_2 + draw.vary([8, 10, 12, 6], draw.randint(6, 16, 4))
    forecast = year_3 + draw.vary([-4, 6, -9, -5], draw.randint([-9, 2, -12, -9], [-1, 9, -2, -1]))
    mae, scale = np.abs(forecast - year_3).mean(), np.abs(year_2 - year_1).mean()
    baseline = np.abs(year_3 - year_2).mean()
    draw.require(scale < mae < baseline)
    years = {"Year 1": year_1, "Year 2": year_2, "Year 3": year_3, "Forecast for year 3": forecast}
    return Question(
        text=f"""
            A ferry counts its passengers by quarter, in thousands. A model was trained on years 1
            and 2.

            {table(["", "Q1", "Q2", "Q3", "Q4"], *([name, *row] for name, row in years.items()))}

            What is its **MASE** on year 3, with a season of four quarters? Scale by the
            seasonal naive forecast's MAE on the training years.""",
        name="mase",
        solution=f"""
            year_1, year_2 = np.array({year_1.tolist()}), np.array({year_2.tolist()})
            year_3, forecast = np.array({year_3.tolist()}), np.array({forecast.tolist()})
            mase = np.abs(forecast - year_3).mean() / np.abs(year_2 - year_1).mean()
            print(f"{{mase:.3f}}")""",
        explanation=f"""
            The MAE is {mae:g} and the scale is {scale:g}. The MASE is above 1, and still the model
            beats the baseline: repeating year 2 has an MAE of {baseline:g} on year 3, which is a
            MASE of {baseline / scale:.3g}.""",
        key=Number(
            mae / scale,
            {
                "You took the scale from the test year. Use the training years.": mae / baseline,
                "You compared neighbouring quarters. The season is four quarters long.": (
                    mae / np.abs(np.diff([*year_1, *year_2])).mean()
                ),
                "That is the MAE. Now divide it by the scale.": mae,
                "You kept the signs in the scale, so changes cancel.": mae
                / np.mean(year_2 - year_1),
            },
        ),
    )


@template(
    "16.4",
    title="Does the supplier beat last week?",
    kind="run an evaluation",
    minutes=10,
    by_hand=False,
    section="A week ago is not 168 rows ago",
    hint="Some days have no row. Is seven rows up always a week ago?",
    next_hint='Make the dates the index, call `asfreq("D")`, add `shift(7)` as a column, and call '
    "`dropna()` before you score either forecast.",
    why="A comparison is fair when the baseline is built properly and both face the same days.",
)
def forecast_and_seasonal_naive_mae(draw: Draw) -> Question:
    dates = pd.date_range("2024-01-01", periods=280)
    mean_meals = draw.uniform(150, 400) * np.tile([0.7, 0.6, 0.8, 0.9, 1.3, 1.8, 1.1], 40)
    days = pd.DataFrame(
        {
            "date": dates.strftime("%Y-%m-%d"),
            "meals": (mean_meals * draw.normal(1, 0.1, 280)).round().astype(int),
            "forecast": (mean_meals * draw.normal(1, 0.05, 280)).round().astype(int),
        }
    ).drop(draw.choice(range(10, 270), 12, replace=False))

    def compute_maes(last_week: pd.Series) -> tuple[float, float]:
        rows = days.assign(last_week=last_week).dropna()
        supplier, baseline = (
            (rows[name] - rows["meals"]).abs().mean() for name in ["forecast", "last_week"]
        )
        return supplier, baseline

    daily_meals = days["meals"].reindex(range(280))
    date_shift_maes, row_shift_maes = (
        compute_maes(daily_meals.shift(7)),
        compute_maes(days["meals"].shift(7)),
    )
    draw.require(date_shift_maes[0] < date_shift_maes[1] < row_shift_maes[1])
    return Question(
        text="""
            The simulated table `canteen` holds the `meals` that a canteen served on each `date`,
            and a supplier's `forecast`. Compare it with the seasonal naive forecast, the meals of
            exactly one week before. Score both on the days for which both exist.

            What is **the supplier's MAE**, and what is **the baseline's MAE**?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("Supplier's MAE (meals)", "Baseline's MAE (meals)"),
        tables={"canteen": days.reset_index(drop=True)},
        name="maes",
        solution="""
            days = canteen.set_index(pd.to_datetime(canteen["date"])).asfreq("D")
            days = days.assign(last_week=days["meals"].shift(7)).dropna()
            errors = days[["forecast", "last_week"]].sub(days["meals"], axis=0).abs()
            maes = (errors["forecast"].mean(), errors["last_week"].mean())
            print(f"supplier {maes[0]:.2f}, last week {maes[1]:.2f}")""",
        explanation=f"""
            The supplier is ahead by {date_shift_maes[1] - date_shift_maes[0]:.1f} meals a day.
            Twelve days have no row, so a shift of seven rows often lands on another weekday. That
            would give the baseline an MAE of {row_shift_maes[1]:.1f}, and the supplier a lead that
            it has not earned.""",
        key=Number(
            date_shift_maes,
            {
                "You shifted by rows, but some days are missing.": row_shift_maes,
                "You scored the supplier on more days than the baseline.": (
                    ((days["forecast"] - days["meals"]).abs().mean(), date_shift_maes[1])
                ),
                "That baseline is yesterday's count. Go back a week.": (
                    compute_maes(daily_meals.shift(1))
                ),
            },
        ),
    )


@template(
    "16.5",
    title="A reserve for the morning",
    kind="run an evaluation",
    minutes=12,
    by_hand=False,
    section="Tomorrow at eight",
    hint="Make the hours regular before you shift. Only a count above the forecast is short.",
    next_hint='Keep the sign of `rentals - rentals.shift(168)`, pick `.at_time("08:00")` and drop '
    'the gaps. Slices such as `["2012-01":"2012-06"]` include both ends.',
    why="A reserve is a forecast too: size it on earlier days, and test it on later ones.",
)
def quantile_reserve_and_shortage_rate() -> Question:
    given_code = """
        from course_utils import load_data

        rows = load_data("bike_hours.csv").set_index("time")"""
    (rows,) = run(given_code, "rows")
    rentals = rows["rentals"]

    def split_half_years(differences: pd.Series) -> tuple[pd.Series, pd.Series]:
        mornings = differences.at_time("08:00").dropna()
        return mornings.loc["2012-01":"2012-06"], mornings.loc["2012-07":]

    def evaluate_reserve(calibration: pd.Series, test: pd.Series) -> tuple[float, float]:
        reserve = calibration.quantile(0.9)
        return reserve, (test > reserve).mean()

    first_half, second_half = split_half_years(rentals.asfreq("h").diff(168))
    return Question(
        text="""
            For the hour from 8:00, the planners supply as many bikes as last week's count,
            plus a fixed **reserve**. They accept being **short**, with too few bikes, on one
            morning in ten.

            For each morning, work out the actual count minus the count exactly one week before.
            Leave out mornings on which either is missing. The reserve is the 0.9 quantile of
            those differences, as pandas computes it and not rounded, from **January to June
            2012**. Then test it on **July to December 2012**: a morning is short if its
            difference is larger than the reserve.

            Give a pair, `(reserve, share of short mornings)`.""",
        given=given_code,
        name="reserve_test",
        solution="""
            rentals = rows["rentals"].asfreq("h")
            extra = (rentals - rentals.shift(168)).at_time("08:00").dropna()
            reserve = extra["2012-01":"2012-06"].quantile(0.9)
            reserve_test = (reserve, (extra["2012-07":] > reserve).mean())
            print(f"a reserve of {reserve:.1f}, short on {reserve_test[1]:.3f} of the mornings")""",
        explanation="""
            On the mornings that sized it, the reserve fails one time in ten by design. Only
            later mornings can test it. With about 180 of them, luck alone can move the share
            by 4 or 5 points, and by more when bad days come in runs. So do not read much into
            a small miss of the target. Size the reserve again as more people ride, because the
            differences grow and a fixed reserve does not.""",
        key=Number(
            evaluate_reserve(first_half, second_half),
            {
                "You shifted by rows, but some hours are missing.": (
                    evaluate_reserve(*split_half_years(rentals.diff(168)))
                ),
                "You sized the reserve on the test mornings.": (
                    evaluate_reserve(second_half, second_half)
                ),
                "You dropped the signs. Too many bikes is not a shortage.": (
                    evaluate_reserve(first_half.abs(), second_half)
                ),
                "That measures spare bikes. Subtract the other way round.": (
                    evaluate_reserve(-first_half, -second_half)
                ),
            },
        ),
    )

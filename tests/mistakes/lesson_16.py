import numpy as np

from course_utils import load_data


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    rows = load_data("bike_hours.csv").set_index("time")["rentals"]
    hours = rows.asfreq("h")

    def split_half_years(difference):
        time = difference.index
        mornings = difference[(time.hour == 8) & (time.year == 2012)].dropna()
        return mornings[mornings.index.month <= 6], mornings[mornings.index.month > 6]

    def evaluate_reserve(calibration, test):
        reserve = np.percentile(calibration, 90)
        return reserve, np.mean(test > reserve)

    first_half, second_half = split_half_years(hours - hours.shift(168))
    yield "16.5", evaluate_reserve(*split_half_years(rows - rows.shift(168))), "shifted by rows"
    yield "16.5", evaluate_reserve(second_half, second_half), "on the test mornings"
    yield "16.5", evaluate_reserve(abs(first_half), second_half), "dropped the signs"
    yield "16.5", evaluate_reserve(*split_half_years(hours.shift(168) - hours)), "spare bikes"

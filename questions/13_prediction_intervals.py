"""Prediction intervals"""

import numpy as np
import pandas as pd
from sklearn.linear_model import QuantileRegressor
from sklearn.metrics import mean_pinball_loss
from sklearn.tree import DecisionTreeRegressor

from course_utils.exercises import Choice, Draw, Function, Number, Question, template
from course_utils.exercises.writing import cut, listed, measurements, run, shown, summed, table

PRICE_TREE_CODE = """
    from sklearn.model_selection import train_test_split
    from sklearn.tree import DecisionTreeRegressor

    from course_utils import prep_data

    X_train, X_test, y_train, y_test = prep_data("melb_data_prep.csv", "Price", seed=7)
    features = ["Rooms", "Distance", "Type_u", "Propertycount", "Month"]
    X_train, X_test = X_train[features], X_test[features]
    X_fit, X_cal, y_fit, y_cal = train_test_split(X_train, y_train, random_state=7)
    tree = DecisionTreeRegressor(max_depth=12, random_state=7).fit(X_fit, y_fit)"""


def _compute_margin(errors: pd.Series) -> float:
    """Return the split conformal margin for 90% intervals."""
    return np.sort(errors)[int(np.ceil(0.9 * (len(errors) + 1))) - 1]


def _compute_tree_residuals() -> list[pd.DataFrame]:
    """Return the fitted, calibration and test rows, each with the tree's residuals."""
    tree, *splits = run(PRICE_TREE_CODE, "tree, X_fit, X_cal, X_test, y_fit, y_cal, y_test")
    parts = zip(splits[:3], splits[3:], strict=True)
    return [X.assign(residual=y - tree.predict(X)) for X, y in parts]


@template(
    "13.1",
    title="Late pizzas",
    kind="by hand",
    minutes=4,
    by_hand=True,
    section="The pinball loss",
    hint="For each order, decide whether the prediction was too low or too high, then weight it.",
    next_hint="A minute too low costs the quantile, and a minute too high costs 1 minus it.",
    why="The unequal weights are what push the prediction up to a high quantile.",
)
def pinball_by_hand(draw: Draw) -> Question:
    level = draw.pick(0.8, [0.75, 0.8, 0.9])
    predicted = np.array(draw.vary([35, 32, 27], draw.randint(25, 45, 3).tolist()))
    fresh_residuals = draw.permutation([draw.randint(3, 20), *-draw.randint(1, 10, 2)]).tolist()
    residuals = np.array(draw.vary([-5, 10, -2], fresh_residuals))
    weights, absolute_errors = np.where(residuals > 0, level, 1 - level), np.abs(residuals)
    actual, losses = predicted + residuals, weights * absolute_errors
    terms = [
        f"{weight:g} * {error}" for weight, error in zip(weights, absolute_errors, strict=True)
    ]
    return Question(
        text=f"""
            A pizza shop predicts the **{level} quantile** of its delivery time, in minutes.

            {table(["Order", 1, 2, 3], ["Predicted", *predicted], ["Actual", *actual])}

            What is the **mean pinball loss**?""",
        name="mean_loss",
        solution=f"mean_loss = ({summed(terms)}) / 3",
        explanation=f"""
            Order {residuals.argmax() + 1} was predicted too low, at {level} a minute, and the other
            two too high, at {1 - level:g} a minute. The losses are {listed(losses)}, and their mean
            is {losses.mean():.3g}. Choosing the {level} quantile amounts to saying that a minute
            late is {level / (1 - level):g} times as bad as a minute early.""",
        key=Number(
            losses.mean(),
            {
                "You exchanged the weights: that is the loss for a low quantile.": (
                    np.mean((1 - weights) * absolute_errors)
                ),
                "That is the MAE, which weighs both sides alike.": absolute_errors.mean(),
                "That is the sum. Divide by the number of orders.": losses.sum(),
            },
        ),
    )


@template(
    "13.2",
    title="A margin from 15 deliveries",
    kind="by hand",
    minutes=5,
    by_hand=True,
    section="Why n + 1?",
    hint="Drop the signs, sort, and work out k for this level and this number of rows.",
    next_hint="k is the level times (n + 1), rounded up. Find the k-th smallest absolute error.",
    why="With so few rows, one place in the order decides whether the promise is kept.",
)
def conformal_margin_by_hand(draw: Draw) -> Question:
    magnitudes = draw.choice(draw.randint(18, 70), 15, replace=False)
    released_residuals = [-21, -14, -9, -6, -4, -2, -1, 0, 1, 3, 5, 7, 8, 11, 17]
    residuals = draw.vary(
        released_residuals, sorted((magnitudes * draw.choice([-1, 1], 15)).tolist())
    )
    errors = np.sort(np.abs(residuals))
    return Question(
        text=f"""
            A model predicts delivery times. Its residuals on 15 calibration rows, in minutes, are:

            {", ".join(map(shown, residuals))}

            What is the split conformal **margin** for **80%** intervals, in minutes?""",
        name="margin",
        solution=f"""
            residuals = {residuals}
            k = int(np.ceil(0.8 * (15 + 1)))
            margin = np.sort(np.abs(residuals))[k - 1]
            print(f"k = {{k}}, margin {{margin}}")""",
        explanation=f"""
            0.8 × 16 = 12.8, which rounds up to 13. The absolute errors end in
            {listed(errors[-5:])}, so the 13th is {errors[12]} minutes. Its coverage is 13/16 = 81%
            on average. Without the "+ 1" you would take the 12th, and get only 12/16 = 75%.""",
        key=Number(
            errors[12],
            {
                "That is the 12th error: you used n for n + 1, or rounded down.": errors[11],
                "That is the 13th of the residuals with their signs. Drop the signs first.": (
                    residuals[12]
                ),
                "That is one place too far. The k-th smallest has the index k - 1.": errors[13],
                "That is the plain `np.quantile`, which covers too little with few rows.": (
                    np.quantile(errors, 0.8)
                ),
            },
        ),
    )


@template(
    "13.3",
    title="Judge any intervals",
    kind="write a function",
    minutes=6,
    by_hand=False,
    section="Coverage and width",
    hint="Join two comparisons with `&` and take the mean. Return the coverage first.",
    next_hint="Inside is `(low <= actual) & (actual <= high)`, and the width is `high - low`.",
    why="These two numbers judge intervals from any method, including ones you did not build.",
)
def coverage_and_width() -> Question:
    tables = [
        [[5, 1, 9, 4, 7], [4, 2, 5, 4, 3], [8, 6, 8, 5, 9]],
        [[10, 20, 30, 40], [12, 15, 20, 10], [18, 20, 45, 60]],
    ]

    def compute_coverage(y: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
        return float(np.mean((low <= y) & (y <= high)))

    return Question(
        text="""
            Write `coverage_and_width`. Its three arguments are NumPy arrays of the same
            length. Return two numbers: the share of actual values inside their interval, and
            the mean width. A value exactly on an end counts as inside.""",
        name="coverage_and_width",
        solution='''
            def coverage_and_width(actual: np.ndarray, low: np.ndarray, high: np.ndarray):
                """Return the share of values inside their interval, and the mean width."""
                return np.mean((low <= actual) & (actual <= high)), np.mean(high - low)''',
        explanation="""
            An interval can miss on either side, so both conditions must hold. The two numbers
            belong together: you can always buy coverage with width.""",
        key=Function(
            lambda actual, low, high: (compute_coverage(actual, low, high), np.mean(high - low)),
            [tuple(np.array(table, dtype=float)) for table in tables],
            {
                "You checked only the high end. A value can also fall below its interval.": (
                    lambda y, low, high: (np.mean(y <= high), np.mean(high - low))
                ),
                "You counted a value exactly on an end as outside. Use `<=`.": (
                    lambda y, low, high: (np.mean((low < y) & (y < high)), np.mean(high - low))
                ),
                "That is the margin, half the width. The width runs from end to end.": (
                    lambda y, low, high: (compute_coverage(y, low, high), np.mean(high - low) / 2)
                ),
            },
        ),
    )


@template(
    "13.4",
    title="A promise to buyers of flats",
    kind="compute",
    minutes=8,
    by_hand=False,
    section="Split conformal prediction",
    hint="Which calibration rows resemble her sales? Take their k-th smallest absolute error.",
    next_hint="Keep the `X_cal` rows where `Type_u` is 1. Then k is 0.9 × (n + 1), rounded up.",
    why="A margin for each group turns one marginal promise into a promise to each group.",
)
def conformal_margin_for_units() -> Question:
    parts = _compute_tree_residuals()
    fitted, calibration, test = (rows.query("Type_u == 1")["residual"].abs() for rows in parts)
    return Question(
        text="""
            An agent sells only units (flats), the rows where `Type_u` is 1. She wants 90%
            coverage **for units**, whatever happens with other homes. What split conformal
            **margin**, in dollars, should she put around this tree's predictions? Take the k-th
            smallest of the n absolute errors, where k is 0.9 × (n + 1), rounded up.""",
        given=PRICE_TREE_CODE,
        name="unit_margin",
        solution="""
            errors = np.abs(y_cal - tree.predict(X_cal))[X_cal["Type_u"] == 1]
            unit_margin = np.sort(errors)[int(np.ceil(0.9 * (len(errors) + 1))) - 1]

            test_errors = np.abs(y_test - tree.predict(X_test))
            for is_unit, group in test_errors.groupby(X_test["Type_u"]):
                covered = (group <= unit_margin).mean()
                print(f"Type_u = {is_unit}: ± {unit_margin:,.0f} covers {covered:.1%}")""",
        explanation="""
            Calibrate on the units alone. New units are exchangeable with those, so the
            guarantee now holds for units. It promises 90% on average, and one set of
            calibration rows can miss that by a few points. The same margin is far too small
            for other homes, which need their own.""",
        key=Number(
            _compute_margin(calibration),
            {
                "That margin is for all homes, so its promise is only marginal.": (
                    _compute_margin(parts[1]["residual"].abs())
                ),
                "You used the rows that the tree was fitted on, whose errors are too small.": (
                    _compute_margin(fitted)
                ),
                "That margin is from the test rows, which must only judge.": _compute_margin(test),
                "That is the plain `np.quantile`. Take the k-th smallest error.": (
                    np.quantile(calibration, 0.9)
                ),
            },
        ),
    )


@template(
    "13.5",
    title="No rows wasted",
    kind="find the flaw",
    minutes=6,
    by_hand=False,
    section="Split conformal prediction",
    hint="What share of the test rows has an absolute error of at most `quick_margin`?",
    next_hint="Take the mean of `np.abs(y_test - tree.predict(X_test)) <= quick_margin`.",
    why="The guarantee comes from calibration rows that the model has never seen.",
)
def coverage_of_training_margin() -> Question:
    fitted, calibration, test = (rows["residual"] for rows in _compute_tree_residuals())
    margin = np.quantile(fitted.abs(), 0.9)
    return Question(
        text="""
            > Calibration rows are a waste. I took my tree of house prices and found the margin
            that covers 90% of the rows it was fitted on. So my intervals cover 90% of new
            homes.

            Find the flaw. What **coverage** does the prediction ± `quick_margin` really have
            on the test rows, for all types of home?""",
        given=f"""{PRICE_TREE_CODE}
    quick_margin = np.quantile(np.abs(y_fit - tree.predict(X_fit)), 0.9)""",
        name="real_coverage",
        solution="""
            real_coverage = np.mean(np.abs(y_test - tree.predict(X_test)) <= quick_margin)
            print(f"± {quick_margin:,.0f} covers {real_coverage:.1%} of the test homes")""",
        explanation="""
            The tree has partly memorised the rows it was fitted on, so their errors are
            smaller than those of new homes. The two are not exchangeable, and the guarantee is
            gone. The more a model overfits, the narrower and the more wrong such intervals
            get.""",
        key=Number(
            np.mean(test.abs() <= margin),
            {
                "That is the coverage on the training rows, which is 90% by construction.": (
                    np.mean(fitted.abs() <= margin)
                ),
                "That is the share of homes outside their interval.": np.mean(test.abs() > margin),
                "That is the coverage on the calibration rows. "
                "The question is about the test rows.": (np.mean(calibration.abs() <= margin)),
            },
        ),
    )


@template(
    "13.6",
    title="Four offers",
    kind="choose and defend",
    minutes=4,
    by_hand=True,
    section="Coverage by price band",
    hint="First ask who keeps the promise to both groups. Only then look at the width.",
    why="Coverage for the people who need it comes first, and then the smallest width.",
)
def best_supplier() -> Question:
    return Question(
        text="""
            A hospital wants 90% intervals for the length of a stay, and they must hold for
            emergency patients as well as planned ones. Four suppliers were tested on the same
            20,000 new patients, of whom 4,000 were emergencies.

            | Offer | Coverage, all | Coverage, planned | Coverage, emergency | Mean width (days) |
            | --- | --- | --- | --- | --- |
            | A | 90% | 96% | 66% | 4.0 |
            | B | 99% | 99% | 99% | 15.0 |
            | C | 78% | 78% | 78% | 2.9 |
            | D | 90% | 90% | 90% | 4.6 |

            Which do you choose: `"A"`, `"B"`, `"C"` or `"D"`? Say why, and what you would keep
            checking afterwards.""",
        name="supplier",
        solution='supplier = "D"',
        explanation="""
            First keep the offers that deliver the coverage in both groups, B and D. Then take
            the narrower. A has the right *marginal* coverage, and fails one emergency patient
            in three. Afterwards, keep measuring coverage in each group: a flu wave would make
            new patients unlike the calibration rows.""",
        key=Choice(
            "D",
            {
                "A's 90% is only marginal: it fails the emergency patients.": "A",
                "B covers more than was asked, with intervals too wide to plan with.": "B",
                "C is the narrowest only because it breaks the promise for everyone.": "C",
            },
            fillers=["supplier"],
        ),
    )


@template(
    "13.7",
    title="How far will the battery go?",
    kind="fit a model",
    minutes=10,
    by_hand=False,
    section="Split conformal prediction",
    hint="Three tables, three jobs: fit the tree, find the margin, and measure the coverage.",
    next_hint="Sort the absolute calibration errors. Take the k-th: k is 0.9 × 151, rounded up.",
    why="That is all of split conformal prediction, and it works around any model.",
)
def conformal_margin_and_coverage(draw: Draw) -> Question:
    rides, signal = measurements(draw, 850, battery=500, tyre_pressure=3)
    noise = draw.normal(0, draw.uniform(0.08, 0.2), len(rides))
    rides["km"] = (draw.uniform(40, 90) * np.exp(0.25 * signal + noise)).round(2)
    parts, features = cut(rides, 300, 150), ["battery", "tyre_pressure"]
    tree = DecisionTreeRegressor(max_depth=6, random_state=0).fit(
        parts[0][features], parts[0]["km"]
    )
    fit_errors, cal_errors, test_errors = (
        (rows["km"] - tree.predict(rows[features])).abs() for rows in parts
    )

    def evaluate_margin(margin: float) -> tuple[float, float]:
        return margin, np.mean(test_errors <= margin)

    margin, coverage = evaluate_margin(_compute_margin(cal_errors))
    draw.require(abs(coverage - 0.9) < 0.05)
    return Question(
        text="""
            Predict the `km` that a simulated electric bicycle goes on one charge. Fit `bike_tree`
            on `bikes_fit`, and find the split conformal margin for **90%** intervals on
            `bikes_cal`. What is the **margin**, and what is the **coverage on `bikes_test`**?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("Margin (km)", "Coverage on the test rows (0 to 1)"),
        tables=dict(zip(["bikes_fit", "bikes_cal", "bikes_test"], parts, strict=True)),
        given="""
            from sklearn.tree import DecisionTreeRegressor

            bike_features = ["battery", "tyre_pressure"]
            bike_tree = DecisionTreeRegressor(max_depth=6, random_state=0)""",
        name="bike_result",
        solution="""
            bike_tree.fit(bikes_fit[bike_features], bikes_fit["km"])
            cal_errors = np.abs(bikes_cal["km"] - bike_tree.predict(bikes_cal[bike_features]))
            bike_margin = np.sort(cal_errors)[int(np.ceil(0.9 * (len(cal_errors) + 1))) - 1]

            test_errors = np.abs(bikes_test["km"] - bike_tree.predict(bikes_test[bike_features]))
            bike_result = (bike_margin, np.mean(test_errors <= bike_margin))
            print(np.round(bike_result, 3))""",
        explanation=f"""
            The margin is {margin:.1f} km, and it covers {coverage:.1%} of the test rides. The 90%
            is promised on average, so one set of 150 calibration rows can miss it by a few points.
            A margin from the rows that the tree was fitted on would cover only
            {evaluate_margin(_compute_margin(fit_errors))[1]:.0%}.""",
        key=Number(
            (margin, coverage),
            {
                "That margin is from the rows that the tree was fitted on.": (
                    evaluate_margin(_compute_margin(fit_errors))
                ),
                "That margin is from the test rows, which must only judge.": (
                    evaluate_margin(_compute_margin(test_errors))
                ),
                "That is the plain `np.quantile`. Take the k-th smallest error.": (
                    evaluate_margin(np.quantile(cal_errors, 0.9))
                ),
                "That coverage is from the calibration rows.": (
                    margin,
                    np.mean(cal_errors <= margin),
                ),
            },
        ),
    )


@template(
    "13.8",
    title="A time that you can promise",
    kind="fit a model",
    minutes=8,
    by_hand=False,
    section="Quantile regression",
    hint="Which quantile is passed so rarely? The model and the loss must both be told.",
    next_hint="Give the same number to the model as `quantile` and to the loss as `alpha`.",
    why="The pinball loss judges a quantile, and the share of late repairs checks the promise.",
)
def quantile_model_pinball_loss(draw: Draw) -> Question:
    repairs, signal = measurements(draw, 700, parts=6, car_age=8)
    noise = draw.normal(0, draw.uniform(0.15, 0.35), len(repairs))
    repairs["minutes"] = (draw.uniform(60, 150) * np.exp(0.3 * signal + noise)).round(1)
    train, test = cut(repairs, 300)
    one_in = int(draw.choice([4, 5, 10]))
    features, y_true, level = ["parts", "car_age"], test["minutes"], 1 - 1 / one_in

    def compute_scores(quantile: float, alpha: float) -> tuple[float, float]:
        model = QuantileRegressor(quantile=quantile, alpha=0).fit(train[features], train["minutes"])
        y_pred = model.predict(test[features])
        return mean_pinball_loss(y_true, y_pred, alpha=alpha), np.mean(y_true > y_pred)

    loss, late_rate = compute_scores(level, level)
    baseline = mean_pinball_loss(
        y_true, [train["minutes"].quantile(level)] * len(test), alpha=level
    )
    draw.require(loss < baseline and abs(late_rate - 1 / one_in) < 0.05)
    return Question(
        text=f"""
            A garage promises the `minutes` of each repair, and accepts that **one repair in
            {one_in} takes longer**. `QuantileRegressor(quantile=..., alpha=0)`, from
            `sklearn.linear_model`, is a straight line for one quantile. Fit it on the simulated
            `repairs_train`. On `repairs_test`, what is its
            **pinball loss** for that quantile, and what **share of repairs is late**?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("Pinball loss (minutes)", "Share of late repairs (0 to 1)"),
        tables={"repairs_train": train, "repairs_test": test},
        given='repair_features = ["parts", "car_age"]',
        name="repair_scores",
        solution=f"""
            from sklearn.linear_model import QuantileRegressor
            from sklearn.metrics import mean_pinball_loss

            line = QuantileRegressor(quantile={level:g}, alpha=0)
            line.fit(repairs_train[repair_features], repairs_train["minutes"])
            truth, promised = repairs_test["minutes"], line.predict(repairs_test[repair_features])
            loss = mean_pinball_loss(truth, promised, alpha={level:g})
            repair_scores = (loss, np.mean(truth > promised))
            print(np.round(repair_scores, 3))""",
        explanation=f"""
            One in {one_in} above the promise means the {level:g} quantile. The line's loss is
            {loss:.2f}, beside {baseline:.2f} for promising every customer the same time, and
            {late_rate:.1%} of the test repairs are late. Mind the two meanings of `alpha`: a
            penalty in the model, and the quantile in the loss.""",
        key=Number(
            (loss, late_rate),
            {
                "That loss is for the median. Pass the quantile as `alpha`.": (
                    compute_scores(level, 0.5)
                ),
                "That model predicts a low quantile, so most repairs are late.": (
                    compute_scores(1 - level, 1 - level)
                ),
                "That is the share of repairs that are on time.": (loss, 1 - late_rate),
            },
        ),
    )

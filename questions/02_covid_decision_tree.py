"""Judging predicted numbers"""

import numpy as np
import pandas as pd
from sklearn.metrics import (
    explained_variance_score,
    mean_absolute_error,
    r2_score,
    root_mean_squared_error,
)
from sklearn.tree import DecisionTreeRegressor

from course_utils.exercises import Choice, Draw, Function, Number, Question, template
from course_utils.exercises.writing import cut, listed, measurements, run, summed, table

RECOVERIES_SPLIT_CODE = """
    from course_utils import load_data, prep_data

    counts = load_data("covid_19_data.csv")[["Confirmed", "Deaths", "Recovered"]]
    X_train, X_test, y_train, y_test = prep_data(counts, "Recovered", seed=5)"""


@template(
    "02.1",
    title="Hospital beds",
    kind="by hand",
    minutes=4,
    by_hand=True,
    section="Large errors count more: RMSE",
    hint="Read the name backwards: errors, squared, mean, root.",
    next_hint="Square each day's error, add the five squares, divide by 5, and take the root last.",
    why="One bad day lifts the RMSE well above the MAE.",
)
def rmse_by_hand(draw: Draw) -> Question:
    actual = np.array(draw.vary([20, 24, 19, 35, 22], draw.randint(20, 45, 5).tolist()))
    fresh_errors = draw.permutation([*draw.randint(-4, 5, 4), draw.randint(8, 19)])
    errors = np.array(draw.vary([-2, 1, 0, 10, -4], fresh_errors.tolist()))
    squares, days = errors**2, ["Mon", "Tue", "Wed", "Thu", "Fri"]
    rmse, mae = np.sqrt(squares.mean()), np.abs(errors).mean()
    return Question(
        text=f"""
            A model predicts how many beds a hospital ward will need.

            {table(["", *days], ["**Actual**", *actual], ["**Predicted**", *(actual - errors)])}

            What is its **RMSE**, in beds?""",
        name="rmse",
        solution=f"""
            rmse = np.sqrt(({summed(squares)}) / 5)
            print(f"{{rmse:.2f}}")""",
        explanation=f"""
            The errors are {listed(errors)}. Their squares add up to {squares.sum()}, so the MSE is
            {squares.mean():g}, and its root is {rmse:.2f} beds. The worst day alone gives
            {squares.max()} of the {squares.sum()}. The MAE is only {mae:g}.""",
        key=Number(
            rmse,
            {
                "That is the MSE, in squared beds. One step is left.": squares.mean(),
                "That is the MAE: you did not square the errors.": mae,
                "You took the root of the sum of the squares, not of their mean.": (
                    np.sqrt(squares.sum())
                ),
                "You took the root before dividing by the number of days.": (
                    np.sqrt(squares.sum()) / 5
                ),
            },
        ),
    )


@template(
    "02.2",
    title="R²",
    kind="write a function",
    minutes=8,
    by_hand=False,
    section="Better than the mean? R²",
    hint="You need two MSEs: the model's, and that of always predicting the mean of the truth.",
    next_hint="Return 1 − MSE / baseline's MSE, where the baseline predicts `y_true.mean()`.",
    why="R² has a baseline built in, and a negative value says that the model loses to it.",
)
def r_squared() -> Question:
    pairs = [
        ([1, 4, 6, 13], [3, 4, 8, 9]),
        ([10, 20, 30], [25, 35, 45]),
        ([5, 0, 2, 9, 4], [4, 1, 2, 6, 6]),
    ]
    return Question(
        text="""
            Complete `r_squared` without scikit-learn. Both arguments are NumPy arrays of
            numbers, so `y_true - y_pred` gives all the errors at once, and `.mean()` averages
            an array. `check` tries your function on several cases, including a model that is
            worse than the mean.""",
        name="r_squared",
        solution="""
            def r_squared(y_true: np.ndarray, y_pred: np.ndarray):
                mse_of_model = ((y_true - y_pred) ** 2).mean()
                mse_of_mean = ((y_true - y_true.mean()) ** 2).mean()
                return 1 - mse_of_model / mse_of_mean""",
        explanation="""
            The lower half of the fraction uses only the truth, which is why the order of the
            arguments matters. Despite its name, this R² is not the square of anything, so it
            can be negative. A squared correlation would give full marks to a model that is
            always 100 too high.""",
        key=Function(
            r2_score,
            [tuple(np.array(pair, dtype=float)) for pair in pairs],
            {
                "You swapped the arguments: the baseline must be built from the truth.": (
                    lambda y_true, y_pred: r2_score(y_pred, y_true)
                ),
                "That is the squared correlation, which forgives a model that is "
                "always too high.": (lambda y_true, y_pred: np.corrcoef(y_true, y_pred)[0, 1] ** 2),
                "That is the share of the squared error that is left. "
                "R² is the share that is gone.": (
                    lambda y_true, y_pred: 1 - r2_score(y_true, y_pred)
                ),
                "Your variance divides by n − 1 while your MSE divides by n.": (
                    lambda y_true, y_pred: (
                        1 - np.mean((y_true - y_pred) ** 2) / np.var(y_true, ddof=1)
                    )
                ),
                "You used the variance of the errors, which hides a bias. Use their mean square.": (
                    explained_variance_score
                ),
            },
        ),
    )


@template(
    "02.3",
    title="Predicting recoveries",
    kind="compute",
    minutes=6,
    by_hand=False,
    section="Training rows and test rows",
    hint="Predict first. Then give `mean_absolute_error` the truth and the prediction.",
    next_hint="Compare `y_test` with `tree.predict(X_test)`. Do not fit the tree again.",
    why="This is the average error in people. The next exercise tells you whether it is good.",
)
def tree_test_mae() -> Question:
    given_code = f"""{RECOVERIES_SPLIT_CODE}

    from sklearn.tree import DecisionTreeRegressor

    tree = DecisionTreeRegressor(max_depth=6, random_state=5).fit(X_train, y_train)"""
    X_train, X_test, y_train, y_test, tree = run(
        given_code, "X_train, X_test, y_train, y_test, tree"
    )
    y_pred = tree.predict(X_test)
    return Question(
        text="""
            Here is a new question, on the reports of all countries: how many people have
            *recovered*? The next cell splits the rows and fits a tree. Compute the **MAE**
            that tells you how well it does on rows that it has not seen.""",
        given=given_code,
        name="tree_mae",
        solution="""
            from sklearn.metrics import mean_absolute_error

            tree_mae = mean_absolute_error(y_test, tree.predict(X_test))
            training_mae = mean_absolute_error(y_train, tree.predict(X_train))
            print(f"test rows {tree_mae:.1f}, training rows {training_mae:.1f}")""",
        explanation="""
            The answer is the MAE on the test rows. On its own training rows the tree looks
            better, because it was built to fit them. The lesson's warning applies here too:
            these test rows come from places that the tree knows.""",
        key=Number(
            mean_absolute_error(y_test, y_pred),
            {
                "That is the score on the training rows, which the tree has already seen.": (
                    mean_absolute_error(y_train, tree.predict(X_train))
                ),
                "That is the RMSE: you squared the errors.": (
                    root_mean_squared_error(y_test, y_pred)
                ),
                "You kept the signs, so the errors cancelled out.": (y_test - y_pred).mean(),
                "That is R², which is what `tree.score` returns.": r2_score(y_test, y_pred),
            },
        ),
    )


@template(
    "02.4",
    title="A baseline for that tree",
    kind="compute",
    minutes=5,
    by_hand=True,
    section="Beside the baselines",
    hint="The baseline learns a single number. Compare every actual value with that number.",
    next_hint="Subtract `y_train.mean()` from `y_test`, drop the signs, and take the mean.",
    why="A baseline obeys the same rules as the model, so the two scores can be compared.",
)
def mean_baseline_mae() -> Question:
    y_train, y_test = run(RECOVERIES_SPLIT_CODE, "y_train, y_test")
    return Question(
        text="""
            Is a tree's MAE on the number of recoveries any good? Take the split in the next
            cell, and a baseline that always predicts the mean number of recoveries. Treat it
            like any other model: let it learn from the right rows, and judge it on the right
            rows. What is its **MAE**?""",
        given=RECOVERIES_SPLIT_CODE,
        name="baseline_mae",
        solution="""
            baseline_mae = (y_test - y_train.mean()).abs().mean()
            median_mae = (y_test - y_train.median()).abs().mean()
            print(f"always the mean {baseline_mae:.1f}, always the median {median_mae:.1f}")""",
        explanation="""
            The baseline learns one number from the training rows, and is judged on the test
            rows. The tree beats it easily. The median is the tougher baseline for MAE, because
            a few huge reports pull the mean far away from the typical one. The tree beats that
            too.""",
        key=Number(
            (y_test - y_train.mean()).abs().mean(),
            {
                "You took the mean of the test rows. Even a baseline may not learn from them.": (
                    (y_test - y_test.mean()).abs().mean()
                ),
                "You took the mean of the whole table, which includes the test rows.": (
                    (y_test - pd.concat([y_train, y_test]).mean()).abs().mean()
                ),
                "You judged the baseline on the training rows.": (
                    (y_train - y_train.mean()).abs().mean()
                ),
                "That baseline predicts the median. The question asks for the mean.": (
                    (y_test - y_train.median()).abs().mean()
                ),
            },
        ),
    )


@template(
    "02.5",
    title="Late deliveries",
    kind="find the flaw",
    minutes=8,
    by_hand=True,
    section="A tempting wrong turn",
    hint="Work out the error of one parcel in each cell. How many parcels share that error?",
    next_hint="Multiply each cell's count by the size of its error. Add up, and divide by 100.",
    why="An error in days tells a customer something. The diagonal of this table does not.",
)
def mae_from_count_table(draw: Draw) -> Question:
    other_counts = draw.vary([20, 4, 6, 10], draw.randint([10, 2, 2, 5], [26, 10, 12, 16]).tolist())
    parcels = np.reshape([100 - sum(other_counts), 0, *other_counts], (3, 2))
    max_delay, predicted_delay = draw.pick(9, range(8, 15)), draw.pick(6, range(4, 8))
    errors = np.subtract.outer([0, 1, max_delay], [0.5, predicted_delay])
    mae, diagonal_sum = np.average(np.abs(errors), weights=parcels), parcels.trace()
    count_table = table(
        ["", "Predicted 0.5 days", f"Predicted {predicted_delay} days"],
        ["**Actually 0 days**", *parcels[0]],
        ["**Actually 1 day**", *parcels[1]],
        [f"**Actually {max_delay} days**", *parcels[2]],
    )
    first_terms, second_terms = (
        summed([f"{count} * {abs(error):g}" for count, error in zip(*column, strict=True) if count])
        for column in zip(parcels.T, errors.T, strict=True)
    )
    return Question(
        text=f"""
            > Our tree predicts how many days late a parcel will be. We counted its results on 100
            parcels. The diagonal holds {summed(parcels.diagonal())} of them, so the tree is
            {diagonal_sum}% accurate.

            {count_table}

            Why does the {diagonal_sum}% mean nothing? The table holds all that you need for a score
            that does mean something. Compute the **MAE** over the 100 parcels, in days.""",
        name="parcel_mae",
        solution=f"""
            first_column = {first_terms}
            second_column = {second_terms}
            parcel_mae = (first_column + second_column) / 100
            print(f"{{parcel_mae:.2f}}")""",
        explanation=f"""
            The rows and columns are not the same classes, so the diagonal does not mean "right". It
            even counts {parcels[1, 1]} parcels that were predicted {predicted_delay} days late and
            came 1 day late. Each cell stands for parcels with the same error. Multiply the error by
            the count, add up and divide by 100: the tree is off by {mae:g} days on average.""",
        key=Number(
            mae,
            {
                "That is the share off the diagonal. It treats the numbers as classes again.": (
                    1 - diagonal_sum / 100
                ),
                "You kept the signs, so the errors cancelled out.": (
                    np.average(errors, weights=parcels)
                ),
                "You averaged over the six cells, not over the parcels.": np.abs(errors).mean(),
                "That is the total error of all 100 parcels, not their mean.": 100 * mae,
            },
        ),
    )


@template(
    "02.6",
    title="Ordering oxygen",
    kind="choose and defend",
    minutes=4,
    by_hand=True,
    section="Large errors count more: RMSE",
    hint="Is the target a class or a number? Which score minds one large error most?",
    why="Squaring makes one large error cost more than many small ones, as it does here.",
)
def metric_for_oxygen_orders() -> Question:
    return Question(
        text="""
            A hospital predicts how many bottles of oxygen it needs each day. It copes easily
            with an error of a few bottles in either direction. But one error of 50 bottles is
            far worse than ten errors of 5.

            Which score should it use to compare two models: `"MAE"`, `"RMSE"`, `"accuracy"` or
            `"recall"`? Say why.""",
        name="metric",
        solution='metric = "RMSE"',
        explanation="""
            For MAE, one error of 50 and ten errors of 5 are the same: both add up to 50.
            Squared, they add up to 2,500 and 250. So RMSE prefers the model that avoids large
            errors, as the hospital does.""",
        key=Choice(
            "RMSE",
            {
                "MAE counts one error of 50 the same as ten errors of 5.": "MAE",
                "Accuracy is for classes. It would call an error of one bottle simply wrong.": (
                    "accuracy"
                ),
                "Recall needs a positive class, and a number of bottles has none.": "recall",
            },
            spellings={"RMSE": ["root mean squared error"], "MAE": ["mean absolute error"]},
            fillers=["the", "score"],
        ),
    )


@template(
    "02.7",
    title="How long will the ride take?",
    kind="fit a model",
    minutes=8,
    by_hand=False,
    section="Beside the baselines",
    hint="The tree and the baseline both learn from the training rows and face the test rows.",
    next_hint='The baseline predicts `rides_train["minutes"].mean()` for every test ride.',
    why="You fitted a model, judged it on unseen rows, and gave it a baseline to beat.",
)
def model_and_baseline_mae(draw: Draw) -> Question:
    rides, signal = measurements(draw, 600, km=8, traffic=50)
    noise = draw.normal(0, 0.15, len(rides))
    rides["minutes"] = (draw.uniform(15, 40) * np.exp(0.35 * signal + noise)).round(1)
    train, test = cut(rides, 400)
    features, y_true = ["km", "traffic"], test["minutes"]
    tree = DecisionTreeRegressor(max_depth=4, random_state=0).fit(train[features], train["minutes"])
    y_pred = tree.predict(test[features])
    mae, baseline_mae = (
        mean_absolute_error(y_true, y_pred),
        (y_true - train["minutes"].mean()).abs().mean(),
    )
    draw.require(mae < baseline_mae)
    return Question(
        text="""
            A taxi firm predicts the `minutes` of a ride from its `km` and the `traffic`. The rows
            are simulated. Fit `ride_tree` on `rides_train`. On `rides_test`, what is **its MAE**,
            and what is the **MAE of a baseline** that always predicts the mean?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("MAE of the tree (minutes)", "MAE of the baseline (minutes)"),
        tables={"rides_train": train, "rides_test": test},
        given="""
            from sklearn.tree import DecisionTreeRegressor

            ride_features = ["km", "traffic"]
            ride_tree = DecisionTreeRegressor(max_depth=4, random_state=0)""",
        name="ride_maes",
        solution="""
            ride_tree.fit(rides_train[ride_features], rides_train["minutes"])
            tree_errors = rides_test["minutes"] - ride_tree.predict(rides_test[ride_features])
            mean_errors = rides_test["minutes"] - rides_train["minutes"].mean()
            ride_maes = (tree_errors.abs().mean(), mean_errors.abs().mean())
            print(np.round(ride_maes, 2))""",
        explanation=f"""
            The tree is off by {mae:.1f} minutes on average, and the baseline by {baseline_mae:.1f}.
            So knowing the distance and the traffic removes {1 - mae / baseline_mae:.0%} of the
            error.""",
        key=Number(
            (mae, baseline_mae),
            {
                "You judged the tree on the training rows, which it has already seen.": (
                    (
                        mean_absolute_error(train["minutes"], tree.predict(train[features])),
                        baseline_mae,
                    )
                ),
                "You took the mean of the test rows. Even a baseline may not learn from them.": (
                    (mae, (y_true - y_true.mean()).abs().mean())
                ),
                "You squared the tree's errors, which gives the RMSE.": (
                    (root_mean_squared_error(y_true, y_pred), baseline_mae)
                ),
            },
        ),
    )


@template(
    "02.8",
    title="A perfect tree",
    kind="fit a model",
    minutes=7,
    by_hand=False,
    section="Training rows and test rows",
    hint="Keep some rows away from `fit`, and compute both scores on those rows alone.",
    next_hint="Fit on `fields[:300]`. Predict `fields[300:]`, and pass the truth first.",
    why="A tree with no limit remembers its rows. Only other rows show what it has learned.",
)
def holdout_rmse_and_r_squared(draw: Draw) -> Question:
    fields, signal = measurements(draw, 500, rain=600, fertiliser=150)
    noise = draw.normal(0, draw.uniform(0.08, 0.17), len(fields))
    fields["tonnes"] = (draw.uniform(5, 12) * np.exp(0.25 * signal + noise)).round(2)
    X, y = fields[["rain", "fertiliser"]], fields["tonnes"]
    y_pred = DecisionTreeRegressor(random_state=0).fit(X[:300], y[:300]).predict(X)
    rmse, r2 = root_mean_squared_error(y[300:], y_pred[300:]), r2_score(y[300:], y_pred[300:])
    draw.require(r2 > 0.1)
    return Question(
        text="""
            > I fitted `field_tree` on all 500 simulated `fields`, to predict the harvest in
            `tonnes`. On those fields its RMSE is 0 and its R² is 1. It is perfect.

            Test it properly: fit it on the first 300 rows, and judge it on the other 200. What are
            its **RMSE and R²**?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("RMSE (tonnes)", "R²"),
        tables={"fields": fields},
        given="""
            from sklearn.tree import DecisionTreeRegressor

            field_features = ["rain", "fertiliser"]
            field_tree = DecisionTreeRegressor(random_state=0)""",
        name="field_scores",
        solution="""
            from sklearn.metrics import r2_score, root_mean_squared_error

            seen, unseen = fields[:300], fields[300:]
            field_tree.fit(seen[field_features], seen["tonnes"])
            truth, y_pred = unseen["tonnes"], field_tree.predict(unseen[field_features])
            field_scores = (root_mean_squared_error(truth, y_pred), r2_score(truth, y_pred))
            print(np.round(field_scores, 3))""",
        explanation=f"""
            The tree gives every training row a leaf of its own, so it cannot be wrong on them. On
            new fields its RMSE is {rmse:.2f} tonnes, and its R² is {r2:.2f}, where always
            predicting their mean has 0.""",
        key=Number(
            (rmse, r2),
            {
                "Those scores come from rows that the tree was fitted on.": (0.0, 1.0),
                "You judged on all 500 rows, and the tree has seen 300 of them.": (
                    (root_mean_squared_error(y, y_pred), r2_score(y, y_pred))
                ),
                "You swapped the arguments of `r2_score`. The truth goes first.": (
                    (rmse, r2_score(y_pred[300:], y[300:]))
                ),
                "You left out the root: that is the MSE.": (rmse**2, r2),
            },
        ),
    )

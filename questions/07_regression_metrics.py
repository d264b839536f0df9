"""Regression metrics"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error as mae
from sklearn.metrics import mean_absolute_percentage_error as mape
from sklearn.model_selection import cross_validate
from sklearn.tree import DecisionTreeRegressor

from course_utils.exercises import Choice, Draw, Function, Number, Question, template
from course_utils.exercises.writing import listed, measurements, run, summed, table


def _simulate_bills(draw: Draw) -> pd.DataFrame:
    """Return monthly heating bills, whose errors grow with the bill."""
    bills, signal = measurements(draw, 400, area=90, building_age=40)
    noise = draw.normal(0, draw.uniform(0.1, 0.3), len(bills))
    return bills.assign(euros=(draw.uniform(60, 200) * np.exp(0.4 * signal + noise)).round(2))


@template(
    "07.1",
    title="Five deliveries",
    kind="by hand",
    minutes=5,
    by_hand=True,
    section="Errors in proportion",
    hint="Write down the size of each miss, and then its share of that delivery's actual time.",
    next_hint="Sort the five misses and take the third. Then average the five percentages.",
    why="One number describes a typical miss in minutes, the other the misses in proportion.",
)
def median_ae_and_mape_by_hand(draw: Draw) -> Question:
    times = draw.choice([20, 25, 40, 50, 80, 100], 5, replace=False)
    actual = np.array(draw.vary([20, 25, 50, 40, 80], times.tolist()))
    predicted = np.array(
        draw.vary([22, 30, 35, 40, 76], (times + draw.randint(-12, 16, 5)).tolist())
    )
    absolute_errors = np.abs(actual - predicted)
    percentage_errors = 100 * absolute_errors / actual
    median, mape_per_cent = np.median(absolute_errors), percentage_errors.mean()
    return Question(
        text=f"""
            An app predicts how many minutes a delivery will take.

            {table(["Delivery", *"12345"], ["**Actual**", *actual], ["**Predicted**", *predicted])}

            What are its **median absolute error**, in minutes, and its **MAPE**, in per cent?""",
        notebook_instruction="Give a pair: `(median_ae, mape)`.",
        labels=("Median absolute error (minutes)", "MAPE (per cent)"),
        name="median_and_mape",
        solution=f"median_and_mape = ({median:g}, ({summed(percentage_errors)}) / 5)",
        explanation=f"""
            In order of size, the misses are {listed(sorted(absolute_errors))} minutes, so the
            middle one is {median:g}. As shares of the actual times, in the table's order, they are
            {listed(f"{error:g}%" for error in percentage_errors)}, with a mean of
            {mape_per_cent:g}%. The two metrics see the misses differently: in MAPE, a minute on the
            shortest delivery counts {actual.max() / actual.min():g} times as much as a minute on
            the longest.""",
        key=Number(
            (median, mape_per_cent),
            {
                "Your first number is the MAE. The median is the middle miss.": (
                    (absolute_errors.mean(), mape_per_cent)
                ),
                "You took the median of the errors with their signs. Drop the signs first.": (
                    (np.median(actual - predicted), mape_per_cent)
                ),
                "Your second number is a fraction. Give it in per cent.": (
                    median,
                    mape_per_cent / 100,
                ),
                "You divided by the predicted times. MAPE divides by the actual ones.": (
                    (median, 100 * mape(predicted, actual))
                ),
                "You divided the total miss by the total time. Divide first, and average last.": (
                    (median, 100 * absolute_errors.sum() / actual.sum())
                ),
            },
            per_cent=True,
        ),
    )


@template(
    "07.2",
    title="An R² for MAE",
    kind="write a function",
    minutes=8,
    by_hand=False,
    section="Each metric has a favourite guess",
    hint="You need two MAEs on the test rows. Which single guess does MAE like best?",
    next_hint="Return 1 − MAE / baseline's MAE, where the baseline guesses `np.median(y_train)`.",
    why="Any error can be turned into a contest with a baseline, and a model can lose it.",
)
def mae_skill_score() -> Question:
    samples = [
        ([3, 5, 7, 13], [5, 6, 8, 11], [1, 2, 4, 9, 24]),
        ([10, 20, 30], [25, 40, 70], [5, 12, 16, 75]),
        ([2, 8, 4, 6, 10], [4, 5, 5, 4, 7], [3, 3, 18]),
    ]

    def compute_skill(y: np.ndarray, y_pred: np.ndarray, baseline: float, power: int = 1) -> float:
        return float(
            1 - np.mean(np.abs(y - y_pred) ** power) / np.mean(np.abs(y - baseline) ** power)
        )

    return Question(
        text="""
            R² is the share of a baseline's squared error that a model removes. Write
            `mae_removed`, which does the same for MAE: it returns the **share of the
            baseline's MAE that the model removes**, such as `0.25`.

            `y_true` and `y_pred` belong to the test rows. The baseline learns from `y_train`,
            and always gives the single guess that suits MAE best. All three are NumPy arrays.
            `check` tries your function on several cases, including a very poor model.""",
        name="mae_removed",
        solution='''
            def mae_removed(y_true: np.ndarray, y_pred: np.ndarray, y_train: np.ndarray):
                """Return the share of the baseline's MAE that the model removes."""
                model_error = np.mean(np.abs(y_true - y_pred))
                baseline_error = np.mean(np.abs(y_true - np.median(y_train)))
                return 1 - model_error / baseline_error''',
        explanation="""
            MAE's favourite guess is the median, so that is the baseline to beat. The mean is
            usually an easier opponent, and would flatter the model. As with R², 1 is perfect,
            0 is no better than the baseline, and a worse model is negative. The lesson's tree
            scores 1 − 241,000 / 430,000 = 0.44, less than its R² of 0.58.""",
        key=Function(
            lambda y_true, y_pred, y_train: compute_skill(y_true, y_pred, np.median(y_train)),
            [tuple(np.array(values, dtype=float) for values in sample) for sample in samples],
            {
                "Your baseline guesses the mean, which is RMSE's favourite and not MAE's.": (
                    lambda y, y_pred, train: compute_skill(y, y_pred, train.mean())
                ),
                "Your baseline learns from the test rows. Let it learn from `y_train`.": (
                    lambda y, y_pred, train: compute_skill(y, y_pred, np.median(y))
                ),
                "You squared the errors, as R² does. MAE takes their size.": (
                    lambda y, y_pred, train: compute_skill(y, y_pred, np.median(train), power=2)
                ),
                "That is the share of the error that is left, not the share that is removed.": (
                    lambda y, y_pred, train: 1 - compute_skill(y, y_pred, np.median(train))
                ),
                "You judged the baseline on the training rows. Both MAEs need the test rows.": (
                    lambda y, y_pred, train: (
                        1 - mae(y, y_pred) / np.abs(train - np.median(train)).mean()
                    )
                ),
            },
        ),
    )


@template(
    "07.3",
    title="A quick valuation",
    kind="compute",
    minutes=6,
    by_hand=False,
    section="Errors in proportion",
    hint="Divide each test home's miss by its actual price, take the mean, and mind the unit.",
    next_hint="Multiply `mean_absolute_percentage_error(y_test, tree.predict(X_test))` by 100.",
    why="A percentage suits cheap and expensive homes alike, and a buyer can use it at once.",
)
def mape_in_per_cent() -> Question:
    given_code = """
        from sklearn.tree import DecisionTreeRegressor

        from course_utils import prep_data

        X_train, X_test, y_train, y_test = prep_data("melb_data_prep.csv", "Price", seed=7)
        X_train, X_test = X_train[["Rooms", "Distance"]], X_test[["Rooms", "Distance"]]
        tree = DecisionTreeRegressor(random_state=7).fit(X_train, y_train)"""
    X_train, X_test, y_train, y_test, tree = run(
        given_code, "X_train, X_test, y_train, y_test, tree"
    )
    y_pred = tree.predict(X_test)
    return Question(
        text="""
            A website asks only two questions: how many rooms, and how far from the centre? It
            wants to tell visitors: "On average, our estimate is off by __ per cent of the sale
            price."

            Which number belongs in the gap? Use the test rows, and give it **in per cent**,
            such as `12.5`.""",
        given=given_code,
        name="per_cent",
        solution="""
            from sklearn.metrics import mean_absolute_percentage_error

            per_cent = 100 * mean_absolute_percentage_error(y_test, tree.predict(X_test))
            baseline = 100 * np.mean(abs(y_test - y_train.median()) / y_test)
            print(f"tree {per_cent:.1f}%, always the median {baseline:.1f}%")""",
        explanation="""
            The sentence describes MAPE. scikit-learn returns it as a fraction, so multiply by
            100, or the website will promise an error of less than one per cent. Two questions
            are enough to beat the baseline clearly, though not to match the lesson's tree and
            its 22.1%.""",
        key=Number(
            100 * mape(y_test, y_pred),
            {
                "That is a fraction, not a percentage: from scikit-learn, 0.1 "
                "means 10%, not 0.1%.": (mape(y_test, y_pred)),
                "The arguments are swapped: you divided by the predicted prices.": (
                    100 * mape(y_pred, y_test)
                ),
                "That is the MAE over the mean price. Divide each miss by its own home's price.": (
                    100 * mae(y_test, y_pred) / y_test.mean()
                ),
                "That is the MAPE on the training rows, which the tree has already seen.": (
                    100 * mape(y_train, tree.predict(X_train))
                ),
            },
            per_cent=True,
        ),
    )


@template(
    "07.4",
    title="A negative error",
    kind="find the flaw",
    minutes=7,
    by_hand=True,
    section="Comparing models on folds",
    hint="Two things separate each printed score from an RMSE. Undo both, fold by fold.",
    next_hint="Drop each minus sign, take each square root, and average the four roots.",
    why="Now the number is in euros, and a tenant or a landlord can judge it.",
)
def rmse_from_negative_scores(draw: Draw) -> Question:
    typical_rmse = draw.randint(6, 20)
    fresh_rmse = 5 * draw.permutation(
        [*(typical_rmse + draw.randint(-2, 3, 3)), 2 * typical_rmse + draw.randint(2, 8)]
    )
    rmse = np.array(draw.vary([50, 60, 120, 40], fresh_rmse.tolist()))
    mse = rmse**2
    return Question(
        text=f"""
            A colleague predicts monthly rents in euros. `cross_val_score` with
            `scoring="neg_mean_squared_error"` gave {listed(f"−{score}" for score in mse)} on four
            folds. The report says:

            > The mean error is −{mse.mean():,.0f} euros, so the model badly underestimates rents.

            Find two flaws. Then give the **mean of the four folds' RMSEs**, in euros.""",
        name="mean_rmse",
        solution=f"""
            scores = np.array({(-mse).tolist()})
            fold_rmse = np.sqrt(-scores)
            mean_rmse = fold_rmse.mean()
            print(fold_rmse, mean_rmse)""",
        explanation=f"""
            The minus sign is only scikit-learn's way of making higher better, and says nothing
            about the direction of the errors. And the unit is square euros. The RMSEs are
            {listed(rmse)} euros, with a mean of {rmse.mean():g}, which
            `"neg_root_mean_squared_error"` would have given apart from the sign. Fold
            {rmse.argmax() + 1} deserves a look: it may hold an outlier.""",
        key=Number(
            rmse.mean(),
            {
                "That is the `neg_` score with its sign, and still in square euros.": -mse.mean(),
                "The sign is gone, but that is the MSE, in square euros.": mse.mean(),
                "You kept the minus sign of the `neg_` score. An error is never negative.": (
                    -rmse.mean()
                ),
                "That is the root of the mean MSE. It is a fair summary too, but the question asks "
                "for the mean of four RMSEs.": np.sqrt(mse.mean()),
            },
        ),
    )


@template(
    "07.5",
    title="How many cakes?",
    kind="choose and defend",
    minutes=4,
    by_hand=True,
    section="Takeaways",
    hint="Write the bakery's loss for one day as a formula. Which metric averages that?",
    why="MAE in cakes, times the cost of one cake, is the bakery's mean daily loss.",
)
def metric_for_cake_demand() -> Question:
    return Question(
        text="""
            A bakery bakes as many cakes as its model predicts. Each unsold cake costs it 3
            euros, and each cake too few loses 3 euros of profit. On some days nobody wants a
            cake, and on a few days a party wants thirty. The bakery wants to lose as little as
            possible over the year.

            Which metric should choose the model: `"MAE"`, `"median AE"`, `"RMSE"` or `"MAPE"`?
            Say why.""",
        name="metric",
        solution='metric = "MAE"',
        explanation="""
            A day's loss is 3 euros times the size of the miss, so the year's loss is 3 × MAE ×
            the number of days. RMSE would give the parties more weight than they have in the
            accounts, and the median would give them almost none. MAPE breaks on the days
            without demand. If a cake too few cost more than a cake too many, none of the four
            would fit: [lesson 13](../13_prediction_intervals.ipynb) has the pinball loss for
            that.""",
        key=Choice(
            "MAE",
            {
                "RMSE punishes a large miss extra, but here the tenth cake costs no more than the "
                "first.": "RMSE",
                "MAPE divides by the actual demand, which is zero on some days.": "MAPE",
                "The median ignores how bad the bad days are, but the bakery pays for them.": (
                    "median AE"
                ),
            },
            spellings={
                "MAE": ["mean absolute error"],
                "MAPE": ["mean absolute percentage error"],
                "median AE": ["median absolute error"],
                "RMSE": ["root mean squared error"],
            },
            fillers=["the", "score"],
        ),
    )


@template(
    "07.6",
    title="The heating bill",
    kind="cross-validate",
    minutes=8,
    by_hand=False,
    section="Comparing models on folds",
    hint="Cross-validate once for each metric, with its name as `scoring`. Mind sign and unit.",
    next_hint="Use `neg_root_mean_squared_error` and `neg_mean_absolute_percentage_error`.",
    why="One error is in euros and minds the large bills. The other treats all bills alike.",
)
def cross_validated_rmse_and_mape(draw: Draw) -> Question:
    bills = _simulate_bills(draw)
    X, y = bills.drop(columns="euros").to_numpy(), bills["euros"].to_numpy()
    scoring = {
        "rmse": "neg_root_mean_squared_error",
        "mse": "neg_mean_squared_error",
        "mape": "neg_mean_absolute_percentage_error",
    }
    tree = DecisionTreeRegressor(max_depth=4, random_state=0)
    errors = -pd.DataFrame(cross_validate(tree, X, y, scoring=scoring)).mean()
    rmse, mape_per_cent = errors["test_rmse"], 100 * errors["test_mape"]
    return Question(
        text="""
            `bill_tree` predicts the `euros` of the simulated heating `bills` from the other
            columns. Cross-validate it with `cv=5`. What are the means over the folds of its **RMSE,
            in euros, and its MAPE, in per cent**?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("Mean RMSE (euros)", "Mean MAPE (per cent)"),
        tables={"bills": bills},
        given="""
            from sklearn.tree import DecisionTreeRegressor

            bill_tree = DecisionTreeRegressor(max_depth=4, random_state=0)""",
        name="bill_errors",
        solution="""
            from sklearn.model_selection import cross_val_score

            X, y = bills.drop(columns="euros"), bills["euros"]
            rmse, mape = (
                -cross_val_score(bill_tree, X, y, cv=5, scoring=f"neg_{metric}_error").mean()
                for metric in ("root_mean_squared", "mean_absolute_percentage")
            )
            bill_errors = (rmse, 100 * mape)
            print(np.round(bill_errors, 1))""",
        explanation=f"""
            Both scores come back negative, and scikit-learn's MAPE is a fraction. The RMSE is
            {rmse:.0f} euros, beside about {y.std():.0f} for always predicting the mean. On average,
            a prediction is off by {mape_per_cent:.0f}% of the bill.""",
        key=Number(
            (rmse, mape_per_cent),
            {
                "Your MAPE is a fraction. Give it in per cent.": (rmse, mape_per_cent / 100),
                "You kept the minus sign of the `neg_` scores.": (-rmse, -mape_per_cent),
                "That is the root of the mean MSE. The question asks for the mean of five RMSEs.": (
                    (np.sqrt(errors["test_mse"]), mape_per_cent)
                ),
            },
            per_cent=True,
        ),
    )


@template(
    "07.7",
    title="A line or a tree?",
    kind="choose on folds",
    minutes=9,
    by_hand=False,
    section="Comparing models on folds",
    hint="Get five MAEs for each model on the same folds, and subtract them fold by fold.",
    next_hint="Negate the `neg_mean_absolute_error` scores first. The lower MAE wins a fold.",
    why="A model that wins on most of the same folds is a safer choice than one mean suggests.",
)
def paired_fold_comparison(draw: Draw) -> Question:
    homes = _simulate_bills(draw)
    X, y = homes.drop(columns="euros").to_numpy(), homes["euros"].to_numpy()
    scoring = {"mae": "neg_mean_absolute_error", "r2": "r2"}
    linear_scores, tree_scores = (
        pd.DataFrame(cross_validate(model, X, y, scoring=scoring))
        for model in (LinearRegression(), DecisionTreeRegressor(max_depth=4, random_state=0))
    )
    mae_differences, r2_differences = (
        linear_scores["test_mae"] - tree_scores["test_mae"],
        tree_scores["test_r2"] - linear_scores["test_r2"],
    )
    win_count = int((mae_differences > 0).sum())
    draw.require(win_count >= 4 and mae_differences.mean() > 0.5)
    return Question(
        text="""
            Two models predict the heating bill, in `euros`, of the simulated `heated_homes` from
            the other columns. Cross-validate both by MAE, with `cv=5`. What is **the tree's mean
            MAE minus the line's**, and **how many folds does the line win**?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("Tree's mean MAE minus the line's (euros)", "Folds that the line wins"),
        tables={"heated_homes": homes},
        given="""
            from sklearn.linear_model import LinearRegression
            from sklearn.tree import DecisionTreeRegressor

            home_line = LinearRegression()
            home_tree = DecisionTreeRegressor(max_depth=4, random_state=0)""",
        name="home_comparison",
        solution="""
            from sklearn.model_selection import cross_val_score

            X, y = heated_homes.drop(columns="euros"), heated_homes["euros"]
            line_mae, tree_mae = (
                -cross_val_score(model, X, y, cv=5, scoring="neg_mean_absolute_error")
                for model in (home_line, home_tree)
            )
            home_comparison = ((tree_mae - line_mae).mean(), (line_mae < tree_mae).sum())
            print(np.round(tree_mae - line_mae, 2))""",
        explanation=f"""
            The line wins {win_count} of the 5 folds, and its MAE is {mae_differences.mean():.2f}
            euros lower on average: {-linear_scores["test_mae"].mean():.1f}, beside about
            {np.abs(y - np.median(y)).mean():.1f} for always predicting the median. A hard fold is
            hard for both models, so compare them fold by fold.""",
        key=Number(
            (mae_differences.mean(), win_count),
            {
                "You compared the `neg_` scores as if they were errors.": (
                    -mae_differences.mean(),
                    5 - win_count,
                ),
                "That difference is the line's MAE minus the tree's.": (
                    -mae_differences.mean(),
                    win_count,
                ),
                "That is the difference in R², the default score.": (
                    (r2_differences.mean(), int((r2_differences < 0).sum()))
                ),
            },
        ),
    )

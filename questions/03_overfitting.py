"""Overfitting and cross-validation"""

import numpy as np
import pandas as pd
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import (
    KFold,
    cross_val_score,
    cross_validate,
)
from sklearn.tree import DecisionTreeRegressor

from course_utils.exercises import Choice, Draw, Function, Number, Question, template
from course_utils.exercises.writing import cut, measurements, run, table


@template(
    "03.1",
    title="Counting the folds",
    kind="by hand",
    minutes=4,
    by_hand=True,
    section="Cross-validation",
    hint="Which rows are cut into folds? Draw the rounds for one depth, then count the depths.",
    next_hint="Take the test rows away first. In a round, one fold validates and the rest fit.",
    why="Every training row gets a turn at validating. The price is many fits.",
)
def fold_sizes_and_fit_count(draw: Draw) -> Question:
    fold_count, depth_count = draw.pick(4, [3, 4, 5, 8, 10]), draw.pick(6, range(3, 13))
    fold_size, test_size = draw.pick(200, range(100, 420, 20)), draw.pick(200, range(100, 500, 50))
    draw.require(test_size % fold_count == 0)
    train_size, tree_count = fold_count * fold_size, fold_count * depth_count
    fit_size, fold_size_with_test = train_size - fold_size, (train_size + test_size) // fold_count
    return Question(
        text=f"""
            A table has {train_size + test_size:,} rows. You set {test_size} aside as test rows.
            Then you compare {depth_count} depths of a tree by cross-validation with {fold_count}
            folds.

            How many rows does each tree **fit** on, how many rows **validate** it, and how many
            **trees** are fitted during the comparison?""",
        notebook_instruction="""
            Give three whole numbers in brackets, in that order, such as `(10, 20, 30)`.""",
        labels=("Rows that each tree fits on", "Rows that validate each tree", "Trees fitted"),
        name="counts",
        solution=f"counts = {(fit_size, fold_size, tree_count)}",
        explanation=f"""
            Only the {train_size:,} training rows go into the folds, so each fold has {fold_size}. A
            tree fits on {fold_count - 1} folds and is validated on the one that is left. Each of
            the {depth_count} depths needs {fold_count} rounds, which makes {tree_count} trees.
            Afterwards you would fit one more, with the best depth, on all {train_size:,} rows.""",
        key=Number(
            (fit_size, fold_size, tree_count),
            {
                "You put the test rows into the folds. They take no part.": (
                    (train_size + test_size - fold_size_with_test, fold_size_with_test, tree_count)
                ),
                "You exchanged the two jobs. One fold validates, and the others fit.": (
                    (fold_size, fit_size, tree_count)
                ),
                "You counted one tree per depth, but every round fits a fresh tree.": (
                    (fit_size, fold_size, depth_count)
                ),
                "You fitted on all the training rows, which leaves none to validate.": (
                    (train_size, fold_size, tree_count)
                ),
                "You also counted the final fit, which comes after the comparison.": (
                    (fit_size, fold_size, tree_count + 1)
                ),
            },
        ),
    )


@template(
    "03.2",
    title="Pick the setting",
    kind="write a function",
    minutes=7,
    by_hand=False,
    section="A validation curve",
    hint="Which of the two errors comes from unseen rows? Should an error be high or low?",
    next_hint="Find the position of the lowest validation error, and return `depths` there.",
    why="This one rule tunes any dial, whether it is a depth, a penalty or a number of trees.",
)
def best_depth() -> Question:
    curves = [
        ([1, 3, 6, 12], [90, 60, 35, 5], [92, 66, 55, 75]),
        ([2, 5, 8, 11, 20], [40, 30, 20, 10, 0], [43, 36, 39, 45, 52]),
        ([4, 7, 9], [70, 50, 45], [71, 58, 56]),
    ]
    return Question(
        text="""
            Complete `best_depth` so that it returns the **depth** that you would choose. The
            three arguments are NumPy arrays of the same length: some depths, and the MAE of
            each on the training rows and on the validation folds. There are no ties.

            `a.argmin()` and `a.argmax()` give the position of the smallest and the largest
            value of an array.""",
        name="best_depth",
        solution="""
            def best_depth(depths: np.ndarray, training_mae, validation_mae):
                return depths[validation_mae.argmin()]""",
        explanation="""
            Only the validation error decides, and for an error, lower is better. The training
            error helps you to understand a model, but it would nearly always vote for the
            deepest tree. The smallest gap is no guide either: a tree of depth 1 is about
            equally bad on both.""",
        key=Function(
            lambda depths, training_mae, validation_mae: depths[validation_mae.argmin()],
            [tuple(np.array(curve)) for curve in curves],
            {
                "You chose by the training error, which favours the most complex model.": (
                    lambda depths, train, valid: depths[train.argmin()]
                ),
                "You chose the highest validation error. Unlike R², an error should be low.": (
                    lambda depths, train, valid: depths[valid.argmax()]
                ),
                "You chose the smallest gap, but a model that underfits has a small gap too.": (
                    lambda depths, train, valid: depths[(valid - train).argmin()]
                ),
                "That is the lowest error. Return the depth that has it.": (
                    lambda depths, train, valid: valid.min()
                ),
                "That is the position in the array. Return the depth at that position.": (
                    lambda depths, train, valid: valid.argmin()
                ),
            },
        ),
    )


@template(
    "03.3",
    title="What is a location worth?",
    kind="compute",
    minutes=8,
    by_hand=False,
    section="Too few features",
    hint="Give `cross_val_score` the model, the training rows, `cv=folds` and a `scoring`.",
    next_hint="Use `scoring='neg_mean_absolute_error'`. Average the scores, and drop the sign.",
    why="You have an error in dollars on unseen homes, and the test rows are still unused.",
)
def cross_validated_mae() -> Question:
    given_code = """
        from sklearn.impute import SimpleImputer
        from sklearn.model_selection import KFold
        from sklearn.pipeline import make_pipeline
        from sklearn.tree import DecisionTreeRegressor

        from course_utils import prep_data

        X_train, X_test, y_train, y_test = prep_data("melb_data_prep.csv", "Price", seed=1234)
        X_train = X_train[["Lattitude", "Longtitude"]]

        model = make_pipeline(
            SimpleImputer(strategy="median"),
            DecisionTreeRegressor(max_depth=10, random_state=3),
        )
        folds = KFold(n_splits=5, shuffle=True, random_state=3)"""
    X_train, X_test, y_train, y_test, model, folds = run(
        given_code, "X_train, X_test, y_train, y_test, model, folds"
    )
    X_test = X_test[X_train.columns]
    scoring = {"neg_mae": "neg_mean_absolute_error", "r2": "r2"}
    scores = cross_validate(model, X_train, y_train, cv=folds, scoring=scoring)
    neg_mae = scores["test_neg_mae"].mean()
    model.fit(X_train, y_train)

    def compute_cv_mae(X: pd.DataFrame, y: pd.Series, cv: KFold | int) -> float:
        return -cross_val_score(model, X, y, cv=cv, scoring=scoring["neg_mae"]).mean()

    return Question(
        text="""
            This tree prices a home from its position on the map alone. Cross-validate it on
            the training rows with the `folds` given. What **MAE**, in dollars, would you
            report? Give one number, the mean over the folds, to the nearest hundred or better.""",
        given=given_code,
        name="map_mae",
        solution="""
            from sklearn.model_selection import cross_val_score

            scores = cross_val_score(
                model, X_train, y_train, cv=folds, scoring="neg_mean_absolute_error"
            )
            map_mae = -scores.mean()
            print(f"{map_mae.round(-3):,.0f} dollars")""",
        explanation="""
            Without `scoring` you would get R². With it you get five negative numbers, so
            average them and remove the sign. In the lesson, always predicting the median was
            off by 435,000 dollars, and all the features brought that down to 233,000. Location
            alone gets only a part of the way.""",
        key=Number(
            -neg_mae,
            {
                "You kept the minus sign of the `neg_` score. An MAE is never negative.": neg_mae,
                "That is R², the default score. Ask for another with `scoring`.": (
                    scores["test_r2"].mean()
                ),
                "That is the score on the training rows that the tree was fitted on.": (
                    mean_absolute_error(y_train, model.predict(X_train))
                ),
                "That is the score on the test rows. Cross-validation leaves them unused.": (
                    mean_absolute_error(y_test, model.predict(X_test))
                ),
                "You cross-validated on the test rows. Use the training rows.": (
                    compute_cv_mae(X_test, y_test, folds)
                ),
                "Those are the default folds. Pass `cv=folds`.": (
                    compute_cv_mae(X_train, y_train, 5)
                ),
            },
        ),
    )


@template(
    "03.4",
    title="The best of five",
    kind="find the flaw",
    minutes=7,
    by_hand=True,
    section="Do not choose on the test rows",
    hint="One column chooses the row. Another column gives the number to report.",
    next_hint="Find the row with the best validation R², and read that row's test R².",
    why="The rows behind this score had no say in the choice, so it does not flatter the model.",
)
def holdout_score_of_selected_depth(draw: Draw) -> Question:
    depths = np.array([2, 4, 6, 8, 12])
    base_scores = draw.randint(45, 80) - 5 * np.abs(np.arange(5) - draw.randint(1, 4))
    fresh_scores = base_scores + draw.randint(-5, 6, (2, 5))
    fresh_train_scores = np.linspace(fresh_scores[:, 0].max() + 3, 99, 5).round()
    released_scores = [[48, 69, 80, 89, 99], [46, 64, 71, 66, 55], [44, 61, 68, 74, 58]]
    train, valid, test = (
        np.array(draw.vary(released_scores, [fresh_train_scores, *fresh_scores])) / 100
    )
    selected, best_on_test = valid.argmax(), test.argmax()
    draw.require((valid == valid.max()).sum() == (test == test.max()).sum() == 1)
    draw.require((train > np.maximum(valid, test)).all())
    # Each of key_values must occur once in the table, so that an answer identifies its cell.
    key_values = [
        test[selected],
        test[best_on_test],
        valid[selected],
        valid[best_on_test],
        train[selected],
    ]
    draw.require(np.isin([train, valid, test], key_values).sum() == 5)
    rows = zip(depths, train, valid, test, strict=True)
    score_table = table(
        ["Depth", "Training R²", "Validation R²", "Test R²"],
        *([depth, *(f"{r2:.2f}" for r2 in row)] for depth, *row in rows),
    )
    return Question(
        text=f"""
            > We tried five depths for our rent model. Depth {depths[best_on_test]} did best on the
            test rows, so we chose it. Expect an R² of {test[best_on_test]:.2f} on new flats.

            {score_table}

            Find the flaw. If the team had chosen and judged its model properly, which **R²** from
            this table would be in its report?""",
        name="reported_r2",
        solution=f"reported_r2 = {test[selected]:.2f}",
        explanation=f"""
            The team used the test rows both to choose and to judge, so {test[best_on_test]:.2f} is
            the highest of five noisy scores. The validation column chooses depth
            {depths[selected]}. Its test score, {test[selected]:.2f}, played no part in that choice,
            and so it is the one to report. The other four test scores should never have been
            computed.""",
        key=Number(
            test[selected],
            {
                "That depth was tuned on the test rows, so its test score flatters it.": (
                    test[best_on_test]
                ),
                "Right depth, but that score made the choice. Another set of rows judges it.": (
                    valid[selected]
                ),
                "Right depth, but that is its score on the training rows.": train[selected],
                "That is the validation score of the depth that the test rows chose.": (
                    valid[best_on_test]
                ),
            },
        ),
    )


@template(
    "03.5",
    title="What next?",
    kind="choose and defend",
    minutes=4,
    by_hand=True,
    section="Dial 2: a penalty on a linear model",
    hint="Is the model poor only on new rows, or on its training rows too?",
    why="Two poor scores close together mean underfitting, so the model needs more freedom.",
)
def remedy_for_underfitting() -> Question:
    return Question(
        text="""
            A ridge model with an alpha of 50,000 has an R² of 0.21 on its 8,000 training rows
            and 0.20 on the validation folds. A colleague gets 0.60 on the same folds, with the
            same features.

            What would you try first: `"raise alpha"`, `"lower alpha"` or `"keep it"`? Name the
            problem, and say what you expect both scores to do.""",
        name="next_step",
        solution='next_step = "lower alpha"',
        explanation="""
            Both scores are poor and close together, so the model underfits. A smaller penalty
            lets the weights grow. The training score will rise, and the validation score
            should follow until overfitting begins. A small gap is not a goal: predicting the
            mean has almost no gap at all.""",
        key=Choice(
            "lower alpha",
            {
                "A larger alpha makes the model simpler still. That is the cure for overfitting.": (
                    "raise alpha"
                ),
                "A small gap does not make a model good. Your colleague shows what is possible.": (
                    "keep it"
                ),
            },
            spellings={
                "lower alpha": ["lower", "decrease", "reduce"],
                "raise alpha": ["raise", "increase"],
                "keep it": ["keep"],
            },
            fillers=["the", "alpha", "it"],
        ),
    )


@template(
    "03.6",
    title="Measure the overfitting",
    kind="cross-validate",
    minutes=7,
    by_hand=False,
    section="A validation curve",
    hint="`cross_validate` gives both scores if you ask it with `return_train_score=True`.",
    next_hint='Pass `cv=5` and `scoring="neg_mean_absolute_error"`. Average, and drop the signs.',
    why="The gap between the two errors is the overfitting. Only the second is a forecast.",
)
def training_and_validation_mae(draw: Draw) -> Question:
    cars, signal = measurements(draw, 400, km=90, age=7, engine=1.6)
    noise = draw.normal(0, 0.2, len(cars))
    cars["price"] = (draw.uniform(6000, 20000) * np.exp(noise - 0.3 * signal)).round().astype(int)
    X, y = cars.drop(columns="price").to_numpy(), cars["price"].to_numpy()
    tree = DecisionTreeRegressor(max_depth=7, random_state=0)
    scoring = {"mae": "neg_mean_absolute_error", "r2": "r2"}
    scores = pd.DataFrame(
        cross_validate(tree, X, y, scoring=scoring, return_train_score=True)
    ).mean()
    train_mae, validation_mae = -scores["train_mae"], -scores["test_mae"]
    return Question(
        text="""
            `car_tree` predicts the `price` of the simulated used `cars` from the other columns.
            Cross-validate it with `cv=5`; the rows are already shuffled. What is its mean **MAE on
            the rows that it fits**, and its mean **MAE on the validation folds**?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("Mean MAE on the fitted rows", "Mean MAE on the validation folds"),
        tables={"cars": cars},
        given="""
            from sklearn.tree import DecisionTreeRegressor

            car_tree = DecisionTreeRegressor(max_depth=7, random_state=0)""",
        name="car_maes",
        solution="""
            from sklearn.model_selection import cross_validate

            X, y = cars.drop(columns="price"), cars["price"]
            scoring = "neg_mean_absolute_error"
            scores = cross_validate(car_tree, X, y, cv=5, scoring=scoring, return_train_score=True)
            car_maes = (-scores["train_score"].mean(), -scores["test_score"].mean())
            print(np.round(car_maes))""",
        explanation=f"""
            The tree is off by {train_mae:,.0f} on the cars that it has seen, and by
            {validation_mae:,.0f} on the others, {validation_mae / train_mae:.1f} times as much. It
            has learned noise. Always predicting the median price is off by about
            {np.abs(y - np.median(y)).mean():,.0f}. Note that scikit-learn calls the validation
            scores `test_score`.""",
        key=Number(
            (train_mae, validation_mae),
            {
                "You kept the minus sign of the `neg_` score.": (-train_mae, -validation_mae),
                "Those are R², the default score. Ask for another with `scoring`.": (
                    (scores["train_r2"], scores["test_r2"])
                ),
                "That training error comes from one fit on all rows, not from the five rounds.": (
                    (mean_absolute_error(y, tree.fit(X, y).predict(X)), validation_mae)
                ),
            },
        ),
    )


@template(
    "03.7",
    title="Choose, then judge",
    kind="choose on folds",
    minutes=12,
    by_hand=False,
    section="Open the test rows",
    hint="Three steps: cross-validate each depth, fit the winner again, and only then test it.",
    next_hint="The winner has the highest mean `neg_mean_absolute_error` on `flats_train`.",
    why="This is the whole routine: folds choose, and the test rows judge once.",
)
def cross_validated_depth(draw: Draw) -> Question:
    flats, signal = measurements(draw, 450, area=60, light=5, floor=4)
    noise = draw.normal(0, draw.uniform(0.1, 0.25), len(flats))
    flats["rent"] = (draw.uniform(600, 1500) * np.exp(0.3 * signal + noise)).round().astype(int)
    train, test = cut(flats, 350)
    X, y = train.drop(columns="rent").to_numpy(), train["rent"].to_numpy()
    X_test = test.drop(columns="rent").to_numpy()
    trees = {
        depth: DecisionTreeRegressor(max_depth=depth, random_state=0) for depth in (2, 3, 4, 5, 9)
    }
    cv_maes, test_maes = pd.Series(dtype=float), pd.Series(dtype=float)
    for depth, tree in trees.items():
        cv_maes[depth] = -cross_val_score(tree, X, y, scoring="neg_mean_absolute_error").mean()
        test_maes[depth] = mean_absolute_error(test["rent"], tree.fit(X, y).predict(X_test))
    selected, best_on_test, worst_in_cv = cv_maes.idxmin(), test_maes.idxmin(), cv_maes.idxmax()
    return Question(
        text="""
            Predict the `rent` of simulated flats from the other columns. Choose the depth among
            `flat_trees` by MAE, with `cv=5` on `flats_train`. Fit the winner on all of
            `flats_train`, and judge it on `flats_test`. Which **depth** wins, and what is its
            **test MAE**?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("Chosen depth", "Test MAE"),
        tables={"flats_train": train, "flats_test": test},
        given=f"""
            from sklearn.tree import DecisionTreeRegressor

            flat_trees = {{
                depth: DecisionTreeRegressor(max_depth=depth, random_state=0)
                for depth in {list(trees)}
            }}""",
        name="flat_result",
        solution="""
            from sklearn.metrics import mean_absolute_error
            from sklearn.model_selection import cross_val_score

            X, y = flats_train.drop(columns="rent"), flats_train["rent"]
            on_folds = {
                depth: -cross_val_score(tree, X, y, cv=5, scoring="neg_mean_absolute_error").mean()
                for depth, tree in flat_trees.items()
            }
            depth = min(on_folds, key=on_folds.get)
            y_pred = flat_trees[depth].fit(X, y).predict(flats_test.drop(columns="rent"))
            flat_result = (depth, mean_absolute_error(flats_test["rent"], y_pred))
            print(f"depth {depth}, test MAE {flat_result[1]:.1f}")""",
        explanation=f"""
            The folds choose depth {selected}, and its test MAE is {test_maes[selected]:.0f}, beside
            {(test["rent"] - np.median(y)).abs().mean():.0f} for always predicting the median. Depth
            {best_on_test} happens to do better on these 100 test rows. You could know that only by
            letting them choose, and then they would no longer be a test.""",
        key=Number(
            (selected, test_maes[selected]),
            {
                "That depth is the best on the test rows, which may not choose.": (
                    (best_on_test, test_maes[best_on_test])
                ),
                "Right depth, but that MAE is from the folds that chose it.": (
                    (selected, cv_maes[selected])
                ),
                "That depth has the highest error on the folds. Mind the sign of `neg_` scores.": (
                    (worst_in_cv, test_maes[worst_in_cv])
                ),
            },
        ),
    )

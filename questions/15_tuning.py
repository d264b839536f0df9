"""Tuning without fooling yourself"""

import numpy as np
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from course_utils.exercises import Draw, Number, Question, template
from course_utils.exercises.writing import cut, listed, measurements, run, table

NEG_MAE = "neg_mean_absolute_error"


@template(
    "15.1",
    title="Count the fits first",
    kind="by hand",
    minutes=4,
    by_hand=True,
    section="Nested cross-validation",
    hint="Count the fits of one search first. How many searches does the nesting run?",
    next_hint="One search fits every combination on every inner fold, and then its winner once "
    "more. Each outer fold runs a whole search.",
    why="Multiply this by the time of one fit, and you know the cost before you start.",
)
def nested_search_fit_count(draw: Draw) -> Question:
    depths, leaves = draw.pick(4, range(3, 9)), draw.pick(6, range(3, 9))
    inner, outer = draw.pick(3, [3, 4, 5]), draw.pick(5, [4, 5, 6, 10])
    setting_count = depths * leaves * 2
    fits_per_search = setting_count * inner + 1
    return Question(
        text=f"""
            A grid has {depths} depths, {leaves} leaf sizes and 2 ways to fill gaps. `GridSearchCV`
            searches it on {inner} inner folds, and then refits its winner. You pass that search to
            `cross_val_score`, with {outer} outer folds. **How many fits** does this call make?""",
        name="fits",
        solution=f"""
            fits = {outer} * ({depths} * {leaves} * 2 * {inner} + 1)
            print(fits)""",
        explanation=f"""
            The grid has {setting_count} settings, so one search makes {fits_per_search} fits with
            its refit. The {outer} outer rounds make {outer * fits_per_search:,}. The model that you
            deliver needs one more search, on all the rows.""",
        key=Number(
            outer * fits_per_search,
            {
                "That is one search. Each outer fold runs its own.": fits_per_search,
                "You added the lists. A grid tries every combination, so multiply them.": (
                    outer * ((depths + leaves + 2) * inner + 1)
                ),
                "Each search also refits its winner, to predict the outer fold.": (
                    outer * setting_count * inner
                ),
                "Each setting is fitted once for every inner fold.": outer * (setting_count + 1),
            },
        ),
    )


@template(
    "15.2",
    title="The simplest of the close ones",
    kind="by hand",
    minutes=6,
    by_hand=True,
    section="The one-standard-error rule",
    hint="Find the winner first. Only its standard error sets the limit.",
    next_hint="Divide the winner's standard deviation by the square root of the number of folds, "
    "and add that to its MAE. Take the largest leaves at or below this limit.",
    why="When the folds cannot tell two settings apart, the simpler one is easier to explain.",
)
def one_standard_error_rule(draw: Draw) -> Question:
    sizes = draw.pick(1, [1, 2, 3, 5]) * 2 ** np.arange(6)
    best_mae, standard_error = draw.pick(52, range(30, 80)), draw.pick(4, range(3, 7))
    best_index, offset = draw.pick(1, [1, 2]), draw.pick(2, [1, 2])
    selected_index = best_index + offset
    maes = best_mae + standard_error + 2 * np.abs(np.arange(6) - best_index)
    maes[best_index : selected_index + 1] = (
        best_mae + np.linspace(0, standard_error - 1, offset + 1).round()
    )
    deviations = 3 * standard_error + np.array([3, 2, 1, -1, 2, 1])
    deviations[best_index] = 3 * standard_error
    limit, size = best_mae + standard_error, int(sizes[selected_index])

    def apply_limit(max_mae: float) -> tuple[float, int]:
        return max_mae, int(sizes[maes <= max_mae].max())

    mae_table = table(
        ["Leaf size", *sizes], ["Mean MAE", *maes], ["Standard deviation", *deviations]
    )
    return Question(
        text=f"""
            A tree predicts repair bills in euros. You tried six leaf sizes on **nine folds**. The
            table gives the mean and the standard deviation of each size's nine MAEs.

            {mae_table}

            Apply the one-standard-error rule: choose the simplest tree whose mean is within one
            standard error of the best. What is the highest MAE that still counts as close, and
            which leaf size does the rule choose?""",
        notebook_instruction="Give a pair: `(limit, size)`.",
        labels=("Highest MAE that counts as close (euros)", "Chosen leaf size"),
        name="rule",
        solution=f"""
            limit = {best_mae} + {3 * standard_error} / 9**0.5
            rule = (limit, {size})
            print(rule)""",
        explanation=f"""
            Size {sizes[best_index]} wins with {best_mae}, and its standard error is
            {3 * standard_error} / 3 = {standard_error}. The sizes {listed(sizes[maes <= limit])}
            are within the limit of {limit}. The largest leaves give the simplest tree, so the rule
            takes {size}.""",
        key=Number(
            (float(limit), size),
            {
                "The limit is right, but that size is the winner. Larger leaves are simpler.": (
                    (float(limit), int(sizes[best_index]))
                ),
                "You added the standard deviation. Turn it into a standard error first.": (
                    apply_limit(best_mae + 3.0 * standard_error)
                ),
                "You divided by the number of folds. Divide by its square root.": (
                    apply_limit(best_mae + standard_error / 3)
                ),
            },
        ),
    )


@template(
    "15.3",
    title="Will the search find it?",
    kind="by hand",
    minutes=5,
    by_hand=True,
    section="How many settings?",
    hint="On a log scale, every factor of ten gets the same share of the draws.",
    next_hint="Count the factors of ten in the range: one of them is good. Work out the chance "
    "that every draw misses, and take it from 1.",
    why="The scale of a search can matter more than its budget.",
)
def random_search_success_probability(draw: Draw) -> Question:
    min_exponent, decades = draw.pick(-3, [-4, -3, -2]), draw.pick(6, range(5, 10))
    good_exponent, draws = min_exponent + draw.pick(2, [1, 2]), draw.pick(8, range(4, 15))
    low, high, start, end = 10.0 ** np.array(
        [min_exponent, min_exponent + decades, good_exponent, good_exponent + 1]
    )
    probability = 1 - (1 - 1 / decades) ** draws
    linear_probability = 1 - (1 - (end - start) / (high - low)) ** draws
    return Question(
        text=f"""
            A random search draws {draws} penalties between {low:g} and {high:,.0f}, evenly **on a
            log scale**. Only those between {start:g} and {end:g} are good. What is the **chance**
            that at least one draw is good?""",
        name="chance",
        solution=f"""
            chance = 1 - (1 - 1 / {decades}) ** {draws}
            print(f"{{chance:.3f}}")""",
        explanation=f"""
            The range spans {decades} factors of ten, and one of them is good. So the chance is
            {probability:.3f}. On an ordinary scale, nine draws in ten would fall above
            {high / 10:,.0f}, far from the good ones.""",
        key=Number(
            probability,
            {
                "That is the chance for a single draw.": 1 / decades,
                "That is the chance that every draw misses.": 1 - probability,
                "That is for an ordinary scale. Count factors of ten instead.": linear_probability,
                "That is the average number of good draws. Chances do not add up like that.": (
                    draws / decades
                ),
            },
        ),
    )


@template(
    "15.4",
    title="What did the search gain?",
    kind="run an evaluation",
    minutes=10,
    by_hand=False,
    section="The gain over the defaults",
    hint="The setting's full name starts with the name of its step. Search on the training rows.",
    next_hint='Search `{"near__n_neighbors": counts}` with `cv=3` and the MAE as `scoring`. Fit '
    "`model` too, and subtract the two test errors, flat by flat.",
    why="You chose on one set of rows, and measured the gain on another.",
)
def tuning_gain_over_defaults(draw: Draw) -> Question:
    flats, signal = measurements(draw, 700, area=70, distance=8, age=30)
    flats["rent"] = (1200 + 120 * signal + draw.normal(0, draw.uniform(150, 250), 700)).round()
    train, test = cut(flats, 300)
    X, y = train.drop(columns="rent").to_numpy(), train["rent"].to_numpy()
    neighbour_counts = [2, 5, 15, 40, 100]
    model = Pipeline([("scale", StandardScaler()), ("near", KNeighborsRegressor())])
    search = GridSearchCV(
        model, {"near__n_neighbors": neighbour_counts}, cv=3, scoring=NEG_MAE
    ).fit(X, y)
    X_test, y_test = test.drop(columns="rent").to_numpy(), test["rent"].to_numpy()
    default_errors = np.abs(y_test - model.fit(X, y).predict(X_test))
    tuned_errors = np.abs(y_test - search.predict(X_test))
    gain, margin = (
        np.mean(default_errors - tuned_errors),
        1.96 * np.std(default_errors - tuned_errors, ddof=1) / 20,
    )
    draw.require(gain > 1)
    cv_gain = search.best_score_ - search.cv_results_["mean_test_score"][neighbour_counts.index(5)]
    verdict = "excludes zero" if gain > margin else "includes zero, so the gain may be luck"
    return Question(
        text=f"""
            The pipeline `model` predicts a flat's `rent` as the mean rent of the most similar
            flats, five by default. On the simulated `flats_train`, search its `n_neighbors` over
            {listed(neighbour_counts)}, for the best MAE with `cv=3`.

            Then use the 400 rows of `flats_test`. What is the **gain**, the MAE of the defaults
            minus that of the winner? And what is its **margin**, 1.96 standard errors of that
            paired difference?""",
        notebook_instruction="Give a pair: `(gain, margin)`.",
        labels=("Gain in MAE", "Margin of the gain"),
        tables={"flats_train": train, "flats_test": test},
        given="""
            from sklearn.neighbors import KNeighborsRegressor
            from sklearn.pipeline import Pipeline
            from sklearn.preprocessing import StandardScaler

            model = Pipeline([("scale", StandardScaler()), ("near", KNeighborsRegressor())])""",
        name="rent_gain",
        solution=f"""
            from sklearn.model_selection import GridSearchCV

            X, y = flats_train.drop(columns="rent"), flats_train["rent"]
            grid = {{"near__n_neighbors": {neighbour_counts}}}
            search = GridSearchCV(model, grid, cv=3, scoring="neg_mean_absolute_error")

            X_test, y_test = flats_test.drop(columns="rent"), flats_test["rent"]
            default_errors = (y_test - model.fit(X, y).predict(X_test)).abs()
            tuned_errors = (y_test - search.fit(X, y).predict(X_test)).abs()
            saved = default_errors - tuned_errors
            rent_gain = (saved.mean(), 1.96 * saved.sem())
            print(f"{{rent_gain[0]:.2f}} ± {{rent_gain[1]:.2f}}")""",
        explanation=f"""
            The search picks {neighbour_counts[search.best_index_]} neighbours, and its folds
            promise a gain of {cv_gain:.1f}. On the test rows the MAE goes from
            {default_errors.mean():.1f} to {tuned_errors.mean():.1f}. Report the gain as {gain:.1f}
            ± {margin:.1f}: that interval {verdict}.""",
        key=Number(
            (gain, margin),
            {
                "That is the winner minus the defaults. Subtract the other way round.": (
                    (-gain, margin)
                ),
                "That gain comes from the folds that chose the winner. Use the test rows.": (
                    (cv_gain, margin)
                ),
                "That is the standard error. The margin is 1.96 times as large.": (
                    (gain, margin / 1.96)
                ),
                "That margin treats the two scores as separate tests. Use the differences.": (
                    (
                        gain,
                        1.96 * np.hypot(default_errors.std(ddof=1), tuned_errors.std(ddof=1)) / 20,
                    )
                ),
            },
            tolerance=0.002,  # NumPy's standard deviation divides by n, and pandas' by n - 1.
        ),
    )


@template(
    "15.5",
    title="No homes to spare",
    kind="run an evaluation",
    minutes=10,
    by_hand=False,
    section="Nested cross-validation",
    hint="A search is a model too. What must you cross-validate: its winner, or all of it?",
    next_hint="The first number is `-search.fit(X_few, y_few).best_score_`. For the second, pass "
    "`search` itself to `cross_val_score`, with the same folds and scoring.",
    why="With no rows to spare, nesting gives a score that had no part in the choice.",
)
def search_and_nested_mae() -> Question:
    given_code = """
        from sklearn.impute import SimpleImputer
        from sklearn.model_selection import KFold
        from sklearn.pipeline import Pipeline
        from sklearn.tree import DecisionTreeRegressor

        from course_utils import prep_data

        X_train, _, y_train, _ = prep_data("melb_data_prep.csv", "Price", seed=1234)
        X_few, y_few = X_train.to_numpy()[:200], (y_train.to_numpy()[:200] / 1000).round()

        tree = DecisionTreeRegressor(random_state=1234)
        tree_model = Pipeline([("fill", SimpleImputer()), ("tree", tree)])
        tree_grid = {
            "tree__min_samples_leaf": [2, 4, 8, 16],
            "tree__max_features": [10, 16, 22, 28],
        }
        folds = KFold(4, shuffle=True, random_state=1234)"""
    X_few, y_few, tree_model, tree_grid, folds = run(
        given_code, "X_few, y_few, tree_model, tree_grid, folds"
    )
    search = GridSearchCV(tree_model, tree_grid, cv=folds, scoring=NEG_MAE)
    nested_mae = -cross_val_score(search, X_few, y_few, cv=folds, scoring=NEG_MAE).mean()
    search_mae = -search.fit(X_few, y_few).best_score_
    return Question(
        text="""
            A new agency has only 200 sales, `X_few` and `y_few`, with prices in thousands of
            dollars. It cannot afford test rows. Search `tree_grid` for the setting of
            `tree_model` with the best MAE. Use `folds` as both the inner and the outer folds.

            Give a pair, `(claimed, nested)`: the MAE that won the search on all 200 sales, and
            the mean MAE from nested cross-validation. Which one should the agency report?""",
        given=given_code,
        name="two_maes",
        solution="""
            from sklearn.model_selection import GridSearchCV, cross_val_score

            rules = {"cv": folds, "scoring": "neg_mean_absolute_error"}
            search = GridSearchCV(tree_model, tree_grid, **rules)
            outer_maes = -cross_val_score(search, X_few, y_few, **rules)
            two_maes = (-search.fit(X_few, y_few).best_score_, outer_maes.mean())
            print(f"claimed {two_maes[0]:.1f}, nested {two_maes[1]:.1f}")
            print("outer folds", outer_maes.round())""",
        explanation="""
            The nested error is the higher one, and it is the one to report, with the range of
            its folds. The claimed error is the lowest of 16 noisy scores. Nesting errs a
            little the other way, since each outer round searches on only 150 homes. With 50
            homes in a fold, both numbers are rough.""",
        key=Number(
            (search_mae, nested_mae),
            {
                "An MAE is never negative. Remove scikit-learn's minus sign.": (
                    -search_mae,
                    -nested_mae,
                ),
                "Give the search's own MAE first, and the nested one second.": (
                    nested_mae,
                    search_mae,
                ),
                "You cross-validated only the winner. Cross-validate the whole search.": (
                    (search_mae, search_mae)
                ),
                "The second number is the winner's error on its own training rows.": (
                    (search_mae, -search.score(X_few, y_few))
                ),
            },
        ),
    )

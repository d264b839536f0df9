"""Intervals and comparing models"""

import numpy as np
from scipy.stats import norm
from sklearn.model_selection import (
    GridSearchCV,
    cross_val_score,
)
from sklearn.tree import DecisionTreeClassifier

from course_utils.evaluation import compare_models
from course_utils.exercises import Choice, Draw, Function, Number, Question, template
from course_utils.exercises.writing import measurements, outcomes, run, summed, table


@template(
    "10.1",
    title="Read off an interval",
    kind="by hand",
    minutes=3,
    by_hand=True,
    section="The bootstrap",
    hint="What share of the scores is left out in all, and how much of that at each end?",
    next_hint="Halve the share that is left out. The ends are that quantile and 1 minus it.",
    why="The same resamples give an interval at any level: only the cut changes.",
)
def interval_from_quantiles(draw: Draw) -> Question:
    steps = draw.randint([4, 1, 1, 3, 3, 1, 1, 3], [8, 3, 4, 7, 7, 4, 3, 7])
    fresh_quantiles = np.cumsum([draw.randint(25, 58), *steps]).tolist()
    f1 = [score / 100 for score in draw.vary([58, 64, 66, 68, 73, 78, 79, 81, 86], fresh_quantiles)]
    bounds = {95: (f1[1], f1[-2]), 90: (f1[2], f1[-3]), 80: (f1[3], f1[-4])}
    level = draw.pick(90, [80, 90])
    quantile_table = table(
        ["Quantile", "lowest", "0.025", "0.05", "0.10", "0.50", "0.90", "0.95", "0.975", "highest"],
        ["F1", *(f"{score:.2f}" for score in f1)],
    )
    return Question(
        text=f"""
            A spam filter was scored on 2,000 resamples of its test rows. These are the quantiles of
            its F1.

            {quantile_table}

            What is the **{level}%** percentile interval?""",
        notebook_instruction="Answer `(low, high)`.",
        labels=("Low end of the interval", "High end of the interval"),
        name="f1_interval",
        solution=f"f1_interval = {bounds[level]}",
        explanation=f"""
            The {level}% interval leaves out {100 - level}% of the scores, {(100 - level) / 2:g}% at
            each end. It is narrower than the 95% interval, {f1[1]:.2f} to {f1[-2]:.2f}, and pays
            for that by missing the truth {(100 - level) // 5} times as often.""",
        key=Number(
            bounds[level],
            {
                f"That is the {other}% interval: it cuts {(100 - other) / 2:g}% off each end.": pair
                for other, pair in bounds.items()
                if other != level
            }
            | {"That is the whole range, which grows as you add resamples.": (f1[0], f1[-1])},
        ),
    )


@template(
    "10.2",
    title="A paired bootstrap",
    kind="write a function",
    minutes=10,
    by_hand=False,
    section="Two models on the same rows",
    hint="`right_a[rows].mean()` is a's accuracy on one resample. Collect one number per resample.",
    next_hint="For each `rows`, take a's accuracy minus b's. Use the quantiles 0.025 and 0.975.",
    why="That is the heart of `compare_models`: the same rows for both, so shared luck cancels.",
)
def paired_interval() -> Question:
    rng = np.random.default_rng(10)
    small_resamples = [np.array(rows) for rows in ([0, 0, 1, 2], [1, 3, 3, 3], [0, 1, 2, 2])]
    cases = [(np.array([1, 1, 0, 1]), np.array([0, 1, 1, 1]), small_resamples)]
    for size in (60, 150, 400):
        right_a = rng.random(size) < 0.8
        right_b = right_a ^ (rng.random(size) < 0.2)
        resamples = list(rng.integers(size, size=(200, size)))
        cases.append((right_a.astype(int), right_b.astype(int), resamples))

    def compute_bounds(values: np.ndarray, resamples: list, tail: float = 0.025) -> np.ndarray:
        return np.quantile(values[np.array(resamples)].mean(axis=1), [tail, 1 - tail])

    return Question(
        text="""
            Write `paired_interval`. `right_a` and `right_b` are NumPy arrays with 1 where that
            model got a test row right, and 0 where it did not. `resamples` is a list of arrays
            of row numbers, already drawn for you.

            Return `(low, high)`, the **95%** percentile interval for **the accuracy of a minus
            the accuracy of b**. Use `np.quantile` for the ends.""",
        name="paired_interval",
        solution='''
            def paired_interval(right_a: np.ndarray, right_b: np.ndarray, resamples: list):
                """Return the 95% interval for the accuracy of a minus that of b."""
                differences = [right_a[rows].mean() - right_b[rows].mean() for rows in resamples]
                return np.quantile(differences, [0.025, 0.975])''',
        explanation="""
            Subtract first, within each resample, and take the quantiles last. A row that both
            models get right, or both get wrong, adds nothing to the difference. That is why
            pairing gives a narrow interval for models that mostly agree.""",
        key=Function(
            lambda right_a, right_b, resamples: compute_bounds(right_a - right_b, resamples),
            cases,
            {
                "That is b minus a: the models are the wrong way round.": (
                    lambda a, b, rows: compute_bounds(b - a, rows)
                ),
                "That is a 90% interval. For 95%, cut 2.5% off each end.": (
                    lambda a, b, rows: compute_bounds(a - b, rows, 0.05)
                ),
                "`np.percentile` counts from 0 to 100. For 0.025 and 0.975, use `np.quantile`.": (
                    lambda a, b, rows: np.percentile(
                        (a - b)[np.array(rows)].mean(1), [0.025, 0.975]
                    )
                ),
                "You subtracted the ends of two separate intervals. "
                "Subtract within each resample.": (
                    lambda a, b, rows: compute_bounds(a, rows) - compute_bounds(b, rows)
                ),
                "You set one model's worst case against the other's best, which "
                "loses the pairing.": (
                    lambda a, b, rows: compute_bounds(a, rows) - compute_bounds(b, rows)[::-1]
                ),
            },
        ),
    )


@template(
    "10.3",
    title="Is the bigger tree worth it?",
    kind="compute",
    minutes=6,
    by_hand=False,
    section="Two models on the same rows",
    hint="Pass the truth, both trees' predictions and the metric. Then read `.low` and `.high`.",
    next_hint="Pass `y_test`, `deep.predict(X_test)`, `shallow.predict(X_test)` and `'mae'`.",
    why="For an error, a difference below zero favours the first model.",
)
def mae_difference_interval() -> Question:
    given_code = """
        from sklearn.tree import DecisionTreeRegressor

        from course_utils import prep_data

        X_train, X_test, y_train, y_test = prep_data("melb_data_prep.csv", "Price", seed=7)
        features = ["Rooms", "Distance", "Type_h"]
        X_train, X_test = X_train[features], X_test[features]
        deep = DecisionTreeRegressor(max_depth=8, random_state=7).fit(X_train, y_train)
        shallow = DecisionTreeRegressor(max_depth=4, random_state=7).fit(X_train, y_train)"""
    X_test, y_test, deep, shallow = run(given_code, "X_test, y_test, deep, shallow")
    interval = compare_models(y_test, deep.predict(X_test), shallow.predict(X_test), "mae")
    return Question(
        text="""
            Two trees predict Melbourne prices. Use `compare_models`, with its default options,
            on the test rows. What is the 95% interval for **the deep tree's MAE minus the
            shallow tree's**? Answer `(low, high)` in dollars, and say which tree it favours.""",
        given=given_code,
        name="mae_interval",
        solution="""
            from course_utils import compare_models

            difference = compare_models(
                y_test, deep.predict(X_test), shallow.predict(X_test), "mae"
            )
            mae_interval = (difference.low, difference.high)
            print(difference)""",
        explanation="""
            The whole interval is below zero. MAE is an error, so lower is better, and the
            result favours the deep tree. The interval also says by how much, which is what you
            need to decide whether a tree that nobody can read is worth it.""",
        key=Number(
            (interval.low, interval.high),
            {
                "That is shallow minus deep: pass the deep tree first.": (
                    -interval.high,
                    -interval.low,
                )
            },
            tolerance=0.02,  # Other resamples move the bounds by about this much.
        ),
    )


@template(
    "10.4",
    title="It never misses",
    kind="find the flaw",
    minutes=7,
    by_hand=False,
    section="When the bootstrap fails",
    hint="How many successes out of how many tries does the recall rest on? Use `binomtest`.",
    next_hint="With `n` cracked parts, read `.low` of `binomtest(n, n).proportion_ci()`.",
    why="A perfect score on a few cases also fits a camera that misses many cracks.",
)
def exact_recall_lower_bound(draw: Draw) -> Question:
    cracked, parts = draw.pick(12, range(5, 40)), draw.pick(400, range(300, 900, 50))
    lower_bound = 0.025 ** (1 / cracked)
    return Question(
        text=f"""
            > We tested our camera on {parts} parts, of which {cracked} were cracked. It found all
            {cracked}. In 10,000 bootstrap resamples the recall was always 1, so we can guarantee
            that no cracked part gets through.

            Find the flaw. Then give the **low end of the exact 95% interval for the recall**,
            as a decimal. Use the usual interval with two ends, by Clopper and Pearson.""",
        name="lowest_recall",
        solution=f"""
            from scipy.stats import binomtest

            lowest_recall = binomtest({cracked}, {cracked}).proportion_ci(method="exact").low
            print(f"{{lowest_recall:.3f}}")""",
        explanation=f"""
            The sample holds no miss, so no resample can. And recall rests on the {cracked} cracked
            parts alone: the other {parts - cracked} say nothing about it. A camera that misses
            {1 - lower_bound:.0%} of the cracks would still find {cracked} out of {cracked} in one
            test of 40. To promise more, test more *cracked* parts.""",
        key=Number(
            lower_bound,
            {
                # Several wrong methods give 1, so the feedback names none of them.
                "A recall of 1 is the best case, the high end. The low end must allow for misses "
                "that this sample did not show.": 1,
                "You counted all the parts. Recall rests on the cracked ones alone.": (
                    0.025 ** (1 / parts)
                ),
                "That leaves 5% at the low end. A 95% interval with two ends leaves 2.5%.": (
                    0.05 ** (1 / cracked)
                ),
                "That is Wilson's interval. The question asks for the exact one.": (
                    cracked / (cracked + norm.ppf(0.975) ** 2)
                ),
            },
        ),
    )


@template(
    "10.5",
    title="Buy more data?",
    kind="by hand",
    minutes=5,
    by_hand=True,
    section="Would more data help?",
    hint="Which column stands for new deliveries? Use all three of its folds.",
    next_hint="Average the three validation scores of the last row, and drop the sign.",
    why="The two curves have nearly met, so more rows of the same kind would add little.",
)
def mae_from_learning_curve(draw: Draw) -> Question:
    released_tenths = np.array(
        [[[71, 73, 72], [91, 96, 92]], [[81, 80, 82], [85, 91, 88]], [[85, 84, 86], [84, 90, 87]]]
    )
    fresh_tenths = (
        released_tenths + draw.randint(-20, 110) + draw.randint(-1, 2, released_tenths.shape)
    )
    errors = draw.vary(released_tenths, fresh_tenths) / 10
    train, valid = errors.mean(axis=2).T
    draw.require(valid[1] > valid[2] + 0.05 and valid[2] > train[2] + 0.05)
    cells = [[", ".join(f"−{error:.1f}" for error in folds) for folds in row] for row in errors]
    curve_table = table(
        ["Training rows", "Training scores, three folds", "Validation scores, three folds"],
        *([rows, *row] for rows, row in zip([2000, 4000, 8000], cells, strict=True)),
    )
    return Question(
        text=f"""
            `learning_curve` was run with `scoring="neg_mean_absolute_error"` on a model of delivery
            times, in minutes.

            {curve_table}

            With 8,000 training rows, what **MAE** should you expect on new deliveries? Would you
            pay for 8,000 more rows?""",
        name="expected_mae",
        solution=f"expected_mae = ({summed(errors[2, 1])}) / 3",
        explanation=f"""
            Average the validation folds and drop the sign, which is only there so that higher is
            always better: {valid[2]:.3g} minutes. The last doubling gained
            {valid[1] - valid[2]:.1f}, and the training error of {train[2]:.3g} has almost met the
            validation error. More rows of the same kind will do little. Spend the money on a new
            feature, such as traffic.""",
        key=Number(
            valid[2],
            {
                "You kept the sign of the `neg_` score. An absolute error cannot be negative.": (
                    -valid[2]
                ),
                "That is the error on the training rows, which the model has seen.": train[2],
                "That is the best fold, which is also the luckiest. Average the folds.": (
                    errors[2, 1].min()
                ),
            },
        ),
    )


@template(
    "10.6",
    title="The number for the paper",
    kind="choose and defend",
    minutes=4,
    by_hand=True,
    section="Nested cross-validation",
    hint="Which score comes from rows that neither fitted nor chose the model?",
    why="The outer folds judge the whole procedure, the choosing included.",
)
def score_to_report_after_search() -> Question:
    return Question(
        text="""
            A clinic has 300 patients and no separate test set. You search 200 settings by
            cross-validation, and will deliver the winner, refitted on all 300. You have four
            AUCs:

            - `"best score"`: the winner's mean over the folds of the search;
            - `"best fold"`: the winner's highest fold;
            - `"nested"`: the mean over outer folds, with the whole search repeated inside each;
            - `"refit"`: the delivered model's score on the 300 patients.

            Which one do you report as the estimate for new patients? Say why, and what warning
            goes with it.""",
        name="reported",
        solution='reported = "nested"',
        explanation="""
            Only the outer folds took no part in fitting or choosing. With 200 candidates and
            300 rows, the winner's curse is strong. Warn your readers that an estimate from 300
            patients is noisy, and that it describes patients like this clinic's. Give the
            range of the outer folds, but do not call it a 95% interval.""",
        key=Choice(
            "nested",
            {
                "That score won a contest of 200, so it carries the winner's curse.": "best score",
                "That picks the best luck twice: among the settings and among the "
                "folds.": "best fold",
                "That is a score on the training rows.": "refit",
            },
            spellings={"nested": ["nested CV", "nested cross-validation"]},
            fillers=["the", "score"],
        ),
    )


@template(
    "10.7",
    title="Judge the whole search",
    kind="cross-validate",
    minutes=9,
    by_hand=False,
    section="Nested cross-validation",
    hint="A search is a model too. What happens if you cross-validate the search itself?",
    next_hint="Fit `search` and read `best_score_`. Then pass `search` to `cross_val_score`.",
    why="The outer folds had no say in the choice, so their mean is the one to report.",
)
def nested_search_score(draw: Draw) -> Question:
    patients, risk = measurements(draw, 120, pressure=120, sugar=6, weight=75, pulse=70)
    patients["ill"] = outcomes(draw, draw.uniform(0.7, 1.6) * risk)
    X, y = patients.drop(columns="ill").to_numpy(), patients["ill"].to_numpy()
    grid = {"min_samples_leaf": [2, 5, 10, 20]}
    search = GridSearchCV(DecisionTreeClassifier(random_state=0), grid, scoring="roc_auc", cv=3)
    outer_scores = cross_val_score(search, X, y, cv=3)
    best_score, nested_score = search.fit(X, y).best_score_, outer_scores.mean()
    draw.require(best_score > nested_score + 0.005 and nested_score > 0.52)
    return Question(
        text="""
            `search` chooses a tree's leaf size by AUC, to tell which simulated `patients` are `ill`
            from the other columns. There are no test rows. What is the **winner's score** when the
            search runs on all rows, and what is the **nested score**, with `cv=3` for the outer
            folds?""",
        notebook_instruction="Give a pair, in that order. Which would you report?",
        labels=("Winner's score (AUC)", "Nested score (AUC)"),
        tables={"patients": patients},
        given=f"""
            from sklearn.model_selection import GridSearchCV
            from sklearn.tree import DecisionTreeClassifier

            grid = {{"min_samples_leaf": {grid["min_samples_leaf"]}}}
            search = GridSearchCV(
                DecisionTreeClassifier(random_state=0), grid, scoring="roc_auc", cv=3
            )""",
        name="search_scores",
        solution="""
            from sklearn.model_selection import cross_val_score

            X, y = patients.drop(columns="ill"), patients["ill"]
            nested = cross_val_score(search, X, y, cv=3, scoring="roc_auc")
            search_scores = (search.fit(X, y).best_score_, nested.mean())
            print(np.round(search_scores, 3))""",
        explanation=f"""
            The winner's {best_score:.3f} is the highest of four noisy scores. Report the nested
            {nested_score:.3f}, beside 0.5 for guessing. It is noisy too: the outer folds run from
            {outer_scores.min():.2f} to {outer_scores.max():.2f}.""",
        key=Number(
            (best_score, nested_score),
            {
                "You cross-validated the winner on the rows that chose it. Repeat the search.": (
                    (best_score, best_score)
                ),
                "Your first score comes from the rows that the winner was fitted on.": (
                    (search.score(X, y), nested_score)
                ),
                "That is the best outer fold. Average them.": (best_score, outer_scores.max()),
            },
        ),
    )

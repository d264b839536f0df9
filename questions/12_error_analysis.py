"""Subgroups and error analysis"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.metrics import (
    accuracy_score,
    precision_score,
    recall_score,
)
from sklearn.model_selection import cross_val_predict
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from course_utils.evaluation import bootstrap_interval
from course_utils.exercises import Choice, Draw, Function, Number, Question, template
from course_utils.exercises.writing import cut, measurements, outcomes, run, shown, table


@template(
    "12.1",
    title="Two kinds of sender",
    kind="by hand",
    minutes=4,
    by_hand=True,
    section="Errors by age group",
    hint="Stay in the Welsh row. Which of its emails could become false positives?",
    next_hint="Divide the real Welsh mail that was blocked by all real Welsh mail.",
    why="A small group can be served very badly without moving the overall score.",
)
def group_false_positive_rate(draw: Draw) -> Question:
    tp, fn = draw.pick(15, range(10, 25)), draw.pick(5, range(2, 9))
    fp, tn = draw.pick(24, range(12, 36)), draw.pick(56, range(40, 90))
    blocked = draw.pick(32, range(16, 49, 8))
    negative_count, emails = fp + tn, tp + fn + fp + tn
    rate, overall_rate = fp / negative_count, (fp + blocked) / (negative_count + 1600)
    low, high = binomtest(fp, negative_count).proportion_ci()
    column_names = [
        f"{mail}, {action}"
        for mail in ("Spam", "Real mail")
        for action in ("blocked", "let through")
    ]
    count_table = table(
        ["Written in", *column_names],
        ["English", 360, 40, blocked, 1600 - blocked],
        ["Welsh", tp, fn, fp, tn],
    )
    return Question(
        text=f"""
            A spam filter was tested on {2000 + emails:,} emails. Spam is the positive class.

            {count_table}

            What is the **false positive rate** for emails in Welsh? Would you have noticed it in
            the overall rate?""",
        name="welsh_fpr",
        solution=f"welsh_fpr = {fp} / ({fp} + {tn})",
        explanation=f"""
            Of {negative_count} real emails in Welsh, {fp} are blocked: {rate:.0%}, against
            {blocked / 1600:.1%} in English. The overall rate is
            {fp + blocked}/{negative_count + 1600:,}, or {overall_rate:.1%}, which would alarm
            nobody. Only {negative_count} rows stand behind the {rate:.0%}, so its interval is wide,
            about {low:.0%} to {high:.0%}. Even the low end is {low / (blocked / 1600):.0f} times
            the English rate.""",
        key=Number(
            rate,
            {
                "That is the overall rate, in which the large group drowns the small one.": (
                    overall_rate
                ),
                "That is the false negative rate: you exchanged the two errors.": fn / (tp + fn),
                "That is one minus precision: you divided by the blocked emails.": fp / (tp + fp),
                "You divided by all emails in Welsh. Only real mail can be wrongly blocked.": (
                    fp / emails
                ),
            },
        ),
    )


@template(
    "12.2",
    title="The group that is served worst",
    kind="write a function",
    minutes=8,
    by_hand=False,
    section="Errors by age group",
    hint="For each group, keep the rows where `y_true` is 1 and average their predictions.",
    next_hint="A group's recall is `y_pred[(groups == g) & (y_true == 1)].mean()`. Use `min`.",
    why="Beside the overall score, this shows at once whether some group is left behind.",
)
def worst_recall() -> Question:
    rng = np.random.default_rng(12)
    small_case = [[1, 1, 1, 0, 1, 1, 1, 1, 0], [1, 0, 0, 0, 1, 1, 1, 0, 1], list("aaaabbbbb")]
    cases = [tuple(map(np.array, small_case))]
    for size in (90, 150, 240):
        groups = rng.choice(["north", "south", "west"], size, p=[0.5, 0.3, 0.2])
        labels = rng.random(size) < 0.4
        predictions = labels ^ (rng.random(size) < 0.3)
        cases.append((labels.astype(int), predictions.astype(int), groups))

    def build_group_metric(aggregate: Callable, metric: Callable) -> Callable:
        return lambda y_true, y_pred, groups: aggregate(
            [metric(y_true[groups == name], y_pred[groups == name]) for name in np.unique(groups)]
        )

    return Question(
        text="""
            Write `worst_recall`. `y_true` and `y_pred` are NumPy arrays of 0 and 1, where 1 is
            positive. `groups` is an array with each row's group. Return the **lowest recall of
            any group**, as one number. Every group has at least one positive.

            `np.unique(groups)` lists the groups.""",
        name="worst_recall",
        solution='''
            def worst_recall(y_true: np.ndarray, y_pred: np.ndarray, groups: np.ndarray):
                """Return the lowest recall of any group."""
                is_positive = y_true == 1
                return min(y_pred[is_positive & (groups == g)].mean() for g in np.unique(groups))
        ''',
        explanation="""
            Within each group, keep the actual positives and see what share was found. Treat
            the result with care: the lowest of many noisy scores is probably also an unlucky
            one. It is the winner's curse upside down.""",
        key=Function(
            build_group_metric(min, recall_score),
            cases,
            {
                "That is the overall recall: you did not use the groups.": (
                    lambda labels, predictions, _: recall_score(labels, predictions)
                ),
                "That is the mean over the groups, which can still hide the worst.": (
                    build_group_metric(np.mean, recall_score)
                ),
                "That is the lowest precision: you divided by the predicted positives.": (
                    build_group_metric(min, precision_score)
                ),
                "That is the lowest accuracy: you also counted the negatives.": (
                    build_group_metric(min, accuracy_score)
                ),
            },
        ),
    )


@template(
    "12.3",
    title="Does the old rule reach students?",
    kind="compute",
    minutes=6,
    by_hand=False,
    section="Errors by age group",
    hint="Select the students' rows, then pass their truth, their prediction and the metric.",
    next_hint="Pass the students' `subscribed`, their `listed`, and `'recall'`, in that order.",
    why="A group's interval depends on its own subscribers, however large the whole table is.",
)
def recall_among_students() -> Question:
    given_code = """
        from course_utils import load_data

        calls = load_data("bank_data.csv")
        calls["subscribed"] = calls["y"] == "yes"
        calls["listed"] = calls["poutcome"] == "success"
        """
    (calls,) = run(given_code, "calls")
    students = calls[calls["job"] == "student"]

    def compute_bounds(rows: pd.DataFrame, metric: str, **options: Any) -> tuple[float, float]:
        interval = bootstrap_interval(rows["subscribed"], rows["listed"], metric, **options)
        return interval.low, interval.high

    return Question(
        text="""
            Before it had a model, the bank listed the clients whom its previous campaign had
            won over. Nothing is fitted here, so we can judge this rule on all rows.

            Use `bootstrap_interval`, with its default options. What is the 95% interval for
            the rule's **recall among clients whose `job` is `"student"`**? Answer `(low,
            high)`.""",
        given=given_code,
        name="student_interval",
        solution="""
            from course_utils import bootstrap_interval

            students = calls[calls["job"] == "student"]
            recall = bootstrap_interval(students["subscribed"], students["listed"], "recall")
            student_interval = (recall.low, recall.high)
            print(f"{len(students)} students, {students['subscribed'].sum()} subscribers")
            print(recall)
            everybody = bootstrap_interval(
                calls["subscribed"], calls["listed"], "recall", groups=False
            )
            print("everybody:", everybody)""",
        explanation="""
            Select the group first, and then resample. The rule reaches a larger share of
            student subscribers than of subscribers in general. The students' interval is
            several times as wide, because only a few hundred of them subscribed.

            `groups=False` treats the calls as independent, so that only their number matters.
            They are in the order of time, and the rule's recall changes a lot over time. Without
            that option, the interval for everybody is widened to allow for it.""",
        key=Number(
            compute_bounds(students, "recall"),
            {
                "That is the interval for all clients. Select the students.": (
                    compute_bounds(calls, "recall")
                ),
                "That is the students' precision. Pass the truth first, and ask for recall.": (
                    compute_bounds(students, "precision")
                ),
            },
            # Recall depends only on the subscribers, so resampling only them is valid too.
            # So is treating the calls as independent, where the default widens the interval.
            also_right=[
                compute_bounds(rows, "recall", groups=groups)
                for rows in (students, students[students["subscribed"]])
                for groups in (None, False)
            ],
            tolerance=0.02,  # Other resamples move the bounds by about this much.
        ),
    )


@template(
    "12.4",
    title="What the contract forces",
    kind="by hand",
    minutes=6,
    by_hand=True,
    section="You cannot equalise everything",
    hint="Recall gives the true positives, and precision then gives the false ones.",
    next_hint="True positives divided by precision are all the alarms. The rest of them are false.",
    why="Once base rate, precision and recall are fixed, no engineer can change this number.",
)
def implied_false_positive_rate(draw: Draw) -> Question:
    precision = draw.pick(60, range(50, 85, 5)) / 100
    recall = draw.pick(75, range(60, 100, 5)) / 100
    new_faulty, old_faulty = draw.pick(100, range(40, 130, 10)), draw.pick(300, range(180, 400, 20))
    tp = old_faulty * recall
    fp, new_fp = (faulty * recall * (1 / precision - 1) for faulty in (old_faulty, new_faulty))
    rate, new_rate = fp / (1000 - old_faulty), new_fp / (1000 - new_faulty)
    return Question(
        text=f"""
            A contract says that a fault detector must have a precision of {precision} and a recall
            of {recall} in each of two factories, and it does. In the new factory,
            {new_faulty / 1000:.0%} of parts are faulty. In the old one, {old_faulty / 1000:.0%}
            are.

            What is its **false positive rate in the old factory**? Start from 1,000 parts.""",
        name="old_fpr",
        solution=f"""
            found = {old_faulty} * {recall}
            false_alarms = found / {precision} - found
            old_fpr = false_alarms / {1000 - old_faulty}
            print(f"{{old_fpr:.3f}}")""",
        explanation=f"""
            The detector finds {tp:g} of {old_faulty} faulty parts. For those to be {precision:.0%}
            of its alarms, there must be {fp:.4g} false ones, among {1000 - old_faulty} good parts.
            In the new factory the same steps give {new_fp:.3g}/{1000 - new_faulty} =
            {new_rate:.3f}. A clause that demanded equal false positive rates too could not be
            met.""",
        key=Number(
            rate,
            {
                "That is the rate in the new factory. With another base rate it must differ.": (
                    new_rate
                ),
                "You divided by all parts. Only a good part can raise a false alarm.": fp / 1000,
                "That is one minus precision: the share of the alarms that are false.": (
                    1 - precision
                ),
            },
        ),
    )


@template(
    "12.5",
    title="A surcharge for expensive homes",
    kind="find the flaw",
    minutes=8,
    by_hand=False,
    section="A perfect model does it too",
    hint="The surcharge is added before the sale. Which price is known by then?",
    next_hint="Keep the rows where `predicted > 1_200_000`, and average `y_test - predicted`.",
    why="Grouping by the prediction asks a question that the model's user can act on.",
)
def bias_of_high_predictions() -> Question:
    given_code = """
        from sklearn.tree import DecisionTreeRegressor

        from course_utils import prep_data

        X_train, X_test, y_train, y_test = prep_data("melb_data_prep.csv", "Price", seed=7)
        features = ["Rooms", "Distance", "Type_h"]
        tree = DecisionTreeRegressor(max_depth=4, random_state=7).fit(
            X_train[features], y_train
        )
        predicted = tree.predict(X_test[features])"""
    y_test, predicted = run(given_code, "y_test, predicted")
    residuals = y_test - predicted
    high_residuals = residuals[predicted > 1_200_000]
    return Question(
        text="""
            > I took the test homes that sold for more than 1,200,000 dollars. On average they
            sold for far more than our tree predicted. So whenever the tree predicts more than
            1,200,000, we should add that average to its prediction.

            Find the flaw. Then compute the **mean residual** (actual minus predicted, in
            dollars) of the test homes that the surcharge would really apply to.""",
        given=given_code,
        name="real_bias",
        solution="""
            residuals = y_test - predicted
            real_bias = residuals[predicted > 1_200_000].mean()
            print(f"sold above 1,200,000:      {residuals[y_test > 1_200_000].mean():,.0f}")
            print(f"predicted above 1,200,000: {real_bias:,.0f}")""",
        explanation="""
            The analyst measured on one group and wants to correct another. Homes that *sold*
            high include those with good luck, or with merits that the tree cannot see. Homes
            that are *predicted* high sold for about what was predicted, on average, so the
            surcharge would create a large bias. And a correction should never be tuned on the
            test rows.""",
        key=Number(
            high_residuals.mean(),
            {
                "You selected by the actual price, which shows regression to the mean.": (
                    residuals[y_test > 1_200_000].mean()
                ),
                "That is predicted minus actual: the sign is the wrong way round.": (
                    -high_residuals.mean()
                ),
                "That is the MAE. Keep the signs to see which way the errors "
                "lean.": high_residuals.abs().mean(),
            },
        ),
    )


@template(
    "12.6",
    title="Frozen cards",
    kind="choose and defend",
    minutes=4,
    by_hand=True,
    section="You cannot equalise everything",
    hint="Whom is the promise about? Which score divides by exactly those people?",
    why="Start from the harm and who suffers it, and the score to equalise follows.",
)
def fairness_metric_for_frozen_cards() -> Question:
    return Question(
        text="""
            A model freezes bank cards that it suspects of fraud, the positive class. Fraud is
            more common on cards that are used abroad. The bank promises: "An honest customer
            is no more likely to have a card frozen abroad than at home."

            Which score must you compare between the two groups to check that promise:
            `"accuracy"`, `"precision"`, `"recall"` or `"false positive rate"`? Say why, and
            what the bank gives up by keeping it.""",
        name="promised",
        solution='promised = "false positive rate"',
        explanation="""
            The promise is about honest customers, the actual negatives, and the share of them
            who are flagged. As the base rates differ, equal false positive rates mean that
            precision and recall cannot both be equal too. Either a frozen card is more often a
            real fraud abroad, or a larger share of the fraud abroad is missed.""",
        key=Choice(
            "false positive rate",
            {
                "Accuracy mixes frozen honest cards with missed fraud.": "accuracy",
                "Precision starts from the frozen cards, not from the honest "
                "customers.": "precision",
                "Recall looks only at the fraud, so it never sees an honest customer.": "recall",
            },
            spellings={"false positive rate": ["FPR"], "recall": ["sensitivity", "TPR"]},
            fillers=["the", "score"],
        ),
    )


@template(
    "12.7",
    title="A test that suits adults",
    kind="fit a model",
    minutes=9,
    by_hand=False,
    section="Errors by age group",
    hint="Fit one model on all training rows. Split the test rows into groups only to score them.",
    next_hint="Keep the test rows where `ill` is 1, and average their predictions in each `group`.",
    why="The overall recall is mostly the largest group's, so it can hide a group that is failed.",
)
def overall_and_worst_group_recall(draw: Draw) -> Question:
    checks, illness = measurements(draw, 1400, marker=5, pulse=75)
    group = draw.choice(["adult", "elderly", "child"], len(checks), p=[0.65, 0.2, 0.15])
    # Children are ill at lower marker values, which a model without `group` cannot learn.
    log_odds = 2.5 * illness - 1.2 + draw.uniform(1.5, 3) * (group == "child")
    train, test = cut(checks.assign(group=group, ill=outcomes(draw, log_odds)), 800)
    features = ["marker", "pulse"]
    tree = DecisionTreeClassifier(max_depth=3, random_state=0).fit(train[features], train["ill"])

    def compute_rates(
        rows: pd.DataFrame, condition_column: str, outcome_column: str
    ) -> tuple[float, float]:
        rows = rows.assign(found=tree.predict(rows[features])).query(f"{condition_column} == 1")
        return rows[outcome_column].mean(), rows.groupby("group")[outcome_column].mean().min()

    overall, worst = compute_rates(test, "ill", "found")
    children = test.query("group == 'child' and ill == 1")
    draw.require(worst < overall - 0.1 and worst == tree.predict(children[features]).mean())
    return Question(
        text="""
            Fit `check_tree` on the simulated `checks_train`, to find who is `ill` (1). Each row
            also has an age `group`, which the tree does not use. On `checks_test`, what is the
            **overall recall**, and what is the **lowest recall of any group**?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("Overall recall", "Lowest recall of any group"),
        tables={"checks_train": train, "checks_test": test},
        given="""
            from sklearn.tree import DecisionTreeClassifier

            check_features = ["marker", "pulse"]
            check_tree = DecisionTreeClassifier(max_depth=3, random_state=0)""",
        name="check_recalls",
        solution="""
            check_tree.fit(checks_train[check_features], checks_train["ill"])
            ill = checks_test[checks_test["ill"] == 1]
            ill = ill.assign(found=check_tree.predict(ill[check_features]))
            by_group = ill.groupby("group")["found"].agg(["mean", "size"])
            check_recalls = (ill["found"].mean(), by_group["mean"].min())
            print(by_group.round(3))""",
        explanation=f"""
            The tree finds {overall:.0%} of all who are ill, but only {worst:.0%} of the ill
            children. It learned mostly from adults, and children fall ill at lower values. Only
            {len(children)} ill children stand behind that recall, so report it with an
            interval.""",
        key=Number(
            (overall, worst),
            {
                "Those are precisions. Recall starts from those who are ill.": (
                    compute_rates(test, "found", "ill")
                ),
                "Those are the recalls on the training rows.": (
                    compute_rates(train, "ill", "found")
                ),
            },
        ),
    )


@template(
    "12.8",
    title="Where does the model lean?",
    kind="cross-validate",
    minutes=9,
    by_hand=False,
    section="Errors by region",
    hint="`cross_val_predict` gives each row a prediction from a model that has not seen it.",
    next_hint="Subtract those predictions from `minutes`, and keep the rows of the zone `hills`.",
    why="Out-of-fold errors let you search for weak spots and leave the test rows unused.",
)
def group_bias_and_mae(draw: Draw) -> Question:
    trips, signal = measurements(draw, 500, km=7, stops=5)
    zone = draw.choice(["centre", "suburbs", "hills"], len(trips), p=[0.5, 0.38, 0.12])
    is_hilly = zone == "hills"
    minutes = 45 + 8 * signal + draw.uniform(4, 10) * is_hilly + draw.normal(0, 5, len(trips))
    X, y = trips.to_numpy(), minutes.round(1)
    tree = DecisionTreeRegressor(max_depth=5, random_state=0)
    errors, training_errors = y - cross_val_predict(tree, X, y), y - tree.fit(X, y).predict(X)
    bias, mae = errors[is_hilly].mean(), np.abs(errors[is_hilly]).mean()
    draw.require(bias > 2)
    return Question(
        text="""
            `trip_tree` predicts the `minutes` of simulated `trips`. Drivers in the `zone` called
            `hills` complain. Get out-of-fold predictions for all rows, with `cv=5`. For the hills,
            what is the **mean residual** (actual minus predicted), and what is the **MAE**?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("Mean residual in the hills (minutes)", "MAE in the hills (minutes)"),
        tables={"trips": trips.assign(zone=zone, minutes=y)},
        given="""
            from sklearn.tree import DecisionTreeRegressor

            trip_features = ["km", "stops"]
            trip_tree = DecisionTreeRegressor(max_depth=5, random_state=0)""",
        name="hill_errors",
        solution="""
            from sklearn.model_selection import cross_val_predict

            y_pred = cross_val_predict(trip_tree, trips[trip_features], trips["minutes"], cv=5)
            residuals = (trips["minutes"] - y_pred)[trips["zone"] == "hills"]
            hill_errors = (residuals.mean(), residuals.abs().mean())
            print(np.round(hill_errors, 2))""",
        explanation=f"""
            Over all trips the mean residual is {shown(round(errors.mean(), 1) + 0)} minutes, so the
            model looks unbiased. In the hills, trips take {bias:.1f} minutes longer than predicted,
            and the MAE is {mae:.1f}, against {np.abs(errors[~is_hilly]).mean():.1f} elsewhere. The
            drivers are right, and the zone should become a feature.""",
        key=Number(
            (bias, mae),
            {
                "That is predicted minus actual: the sign is the wrong way round.": (-bias, mae),
                "Those are the errors of all trips. Select the hills.": (
                    (errors.mean(), np.abs(errors).mean())
                ),
                "Those errors come from a tree that was fitted on the same rows.": (
                    (training_errors[is_hilly].mean(), np.abs(training_errors[is_hilly]).mean())
                ),
            },
        ),
    )

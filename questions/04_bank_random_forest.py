"""Precision, recall and F1"""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import (
    f1_score,
    precision_score,
    recall_score,
)
from sklearn.tree import DecisionTreeClassifier

from course_utils.exercises import Choice, Draw, Function, Number, Question, template
from course_utils.exercises.writing import cut, measurements, outcomes, run


@template(
    "04.1",
    title="Someone else's table",
    kind="by hand",
    minutes=4,
    by_hand=True,
    section="Precision",
    hint="Which clients are on the list, and how many of those take the card?",
    next_hint="The list is the row “Predicted yes”. Divide its first count by that row's total.",
    why="This is what the callers feel: the share of their calls that end in a sale.",
)
def precision_from_table(draw: Draw) -> Question:
    tp, fn = draw.pick(72, range(30, 160)), draw.pick(24, range(10, 90))
    fp, client_count = draw.pick(108, range(30, 240)), draw.pick(800, range(700, 1300, 50))
    tn = client_count - tp - fn - fp
    return Question(
        text=f"""
            Another team has a model that lists clients for a credit card offer. They send you its
            results on {client_count:,} clients.

            | | Took the card | Refused |
            | --- | --- | --- |
            | **Predicted yes** | {tp} | {fp} |
            | **Predicted no** | {fn} | {tn:,} |

            What is the **precision** of their list?""",
        name="precision",
        solution=f"precision = {tp} / ({tp} + {fp})",
        explanation=f"""
            This table has the predictions in its rows, the opposite of the lesson. The list is
            therefore the top row: {tp + fp} clients, of whom {tp} take the card. Reading down the
            first column out of habit gives {tp}/{tp + fn} = {tp / (tp + fn):.3g}, which is the
            recall.""",
        key=Number(
            tp / (tp + fp),
            {
                "That is recall: you divided by the actual positives. In this table the truth is "
                "in the columns.": tp / (tp + fn),
                "That is accuracy: you also counted the true negatives.": (tp + tn) / client_count,
                "That is the precision of `no`: the wrong positive class.": tn / (tn + fn),
                "That is the share of wasted calls, one minus precision.": fp / (tp + fp),
            },
        ),
    )


@template(
    "04.2",
    title="The false positive rate",
    kind="write a function",
    minutes=8,
    by_hand=False,
    section="Specificity and the false positive rate",
    hint="Keep only the cases that are really `no`, then look at what was predicted for them.",
    next_hint="Count the actual `no` that were predicted `yes`. Divide by every actual `no`.",
    why="The false positive rate is the horizontal axis of the ROC curve in the next lesson.",
)
def false_positive_rate() -> Question:
    # Each pair of letters is one case: its true label, then its predicted label.
    samples = ["yy yy yy yn ny ny nn nn nn nn nn", "ny nn nn nn yn yn yy", "yy nn yn nn"]
    labels = {"y": "yes", "n": "no"}
    cases = [tuple(np.array([[labels[c] for c in pair] for pair in s.split()]).T) for s in samples]
    return Question(
        text="""
            Write `false_positive_rate` without scikit-learn. Both arguments are NumPy arrays
            of `"yes"` and `"no"`, and `"yes"` is the positive class. `check` tries your
            function on several cases.

            To count cases that meet two conditions, join them with `&`: `np.sum((a == "yes") &
            (b == "yes"))`.""",
        name="false_positive_rate",
        solution="""
            def false_positive_rate(y_true: np.ndarray, y_pred: np.ndarray):
                false_positives = np.sum((y_true == "no") & (y_pred == "yes"))
                return false_positives / np.sum(y_true == "no")""",
        explanation="""
            The name misleads: a false *positive* is an actual *negative*. So the rate divides
            by the actual negatives, and the actual positives play no part in it.""",
        key=Function(
            lambda y_true, y_pred: 1 - recall_score(y_true, y_pred, pos_label="no"),
            cases,
            {
                "That is specificity: you counted the true negatives, not the false positives.": (
                    lambda y_true, y_pred: recall_score(y_true, y_pred, pos_label="no")
                ),
                "That is the false negative rate: you exchanged the two errors.": (
                    lambda y_true, y_pred: 1 - recall_score(y_true, y_pred, pos_label="yes")
                ),
                "That is one minus precision: you divided by the predicted positives.": (
                    lambda y_true, y_pred: 1 - precision_score(y_true, y_pred, pos_label="yes")
                ),
                "You divided by all cases. Only an actual `no` can become a false positive.": (
                    lambda y_true, y_pred: np.mean((y_true == "no") & (y_pred == "yes"))
                ),
            },
        ),
    )


@template(
    "04.3",
    title="A tree that the manager can read",
    kind="compute",
    minutes=6,
    by_hand=False,
    section="F1",
    hint="Predict the test rows, then give `f1_score` the truth, the prediction and `pos_label`.",
    next_hint="Call `f1_score` with `y_test`, `tree.predict(X_test)` and the label `yes`.",
    why="This tree uses only what the bank knows before it dials, so it could really make a list.",
)
def small_tree_f1() -> Question:
    given_code = """
        from sklearn.tree import DecisionTreeClassifier

        from course_utils import prep_data

        X_train, X_test, y_train, y_test = prep_data("bank_data_prep.csv", "y", seed=7)
        features = ["age", "poutcome_success"]
        X_train, X_test = X_train[features], X_test[features]
        tree = DecisionTreeClassifier(max_depth=2, random_state=7).fit(X_train, y_train)"""
    X_train, X_test, y_train, y_test, tree = run(
        given_code, "X_train, X_test, y_train, y_test, tree"
    )
    y_pred = tree.predict(X_test)
    precision = precision_score(y_test, y_pred, pos_label="yes")
    recall = recall_score(y_test, y_pred, pos_label="yes")
    return Question(
        text="""
            The manager wants a rule that fits on a card and uses nothing from the future. Here
            is a tree of depth 2, on a new split, that knows only the client's age and whether
            the last campaign won them over. What is its **F1** for `yes` on the test rows?""",
        given=given_code,
        name="tree_f1",
        solution="""
            from sklearn.metrics import classification_report, f1_score

            y_pred = tree.predict(X_test)
            tree_f1 = f1_score(y_test, y_pred, pos_label="yes")
            print(classification_report(y_test, y_pred, digits=3))""",
        explanation="""
            Read the `yes` row of the report. Precision is well above recall: the tree's list
            is good but short. F1 lies below the middle of the two, because a harmonic mean
            leans towards the smaller number.""",
        key=Number(
            f1_score(y_test, y_pred, pos_label="yes"),
            {
                "That is the F1 of `no`: the wrong positive class.": (
                    f1_score(y_test, y_pred, pos_label="no")
                ),
                "That is macro F1, the mean over both classes. The question is about `yes`.": (
                    f1_score(y_test, y_pred, average="macro")
                ),
                "That is the arithmetic mean of precision and recall. F1 is their harmonic mean.": (
                    (precision + recall) / 2
                ),
                "That is the F1 on the training rows, which the tree has already seen.": (
                    f1_score(y_train, tree.predict(X_train), pos_label="yes")
                ),
                "That is accuracy, which is what `tree.score` returns.": tree.score(X_test, y_test),
            },
        ),
    )


@template(
    "04.4",
    title="A promise to the board",
    kind="find the flaw",
    minutes=8,
    by_hand=True,
    section="Two reasons not to celebrate",
    hint="Imagine 1,000 real clients. How many true and how many false positives do you get?",
    next_hint="The list holds recall times those who accept, and 1 − specificity times the others.",
    why="The model has not changed, but its users will meet this precision, not the report's.",
)
def precision_at_base_rate(draw: Draw) -> Question:
    recall, specificity = draw.pick(80, range(60, 96)) / 100, draw.pick(90, range(80, 98)) / 100
    base_rate = draw.pick(5, range(2, 16)) / 100
    balanced_precision = recall / (recall + 1 - specificity)
    tp, fp = 1000 * base_rate * recall, 1000 * (1 - base_rate) * (1 - specificity)
    precision = tp / (tp + fp)
    return Question(
        text=f"""
            > We tested our loan-offer model on 500 clients who accepted and 500 who refused. Recall
            was {recall:.2f}, specificity {specificity:.2f} and precision {balanced_precision:.2f}.
            So {balanced_precision:.0%} of the clients on our list will accept.

            In reality, {base_rate:.0%} of clients accept. Find the flaw, then compute the
            **precision** that the bank should expect.""",
        name="real_precision",
        solution=f"""
            accepting = 1000 * {base_rate:.2f} * {recall:.2f}
            refusing = 1000 * {1 - base_rate:.2f} * (1 - {specificity:.2f})
            real_precision = accepting / (accepting + refusing)
            print(f"{{real_precision:.3f}}")""",
        explanation=f"""
            The test was half positives, and precision depends on that share. Of 1,000 real clients,
            {1000 * base_rate:.0f} would accept and the model finds {tp:g}. It also lists
            {1 - specificity:.0%} of the other {1000 * (1 - base_rate):.0f}. So {tp:g} of
            {tp + fp:g} accept: {precision:.0%}, not {balanced_precision:.0%}.""",
        key=Number(
            precision,
            {
                "That is the precision on the balanced sample, where half are positive.": (
                    balanced_precision
                ),
                "That is recall, which does not change with the share of positives.": recall,
                "You used specificity where the false positive rate belongs.": (
                    tp / (tp + 1000 * (1 - base_rate) * specificity)
                ),
                "That is accuracy at the real share.": base_rate * recall
                + (1 - base_rate) * specificity,
            },
        ),
    )


@template(
    "04.5",
    title="Clients who are about to leave",
    kind="choose and defend",
    minutes=4,
    by_hand=True,
    section="Beside the baselines",
    hint="Which error does the bank fear here, and which score counts that error?",
    why="Recall counts the costly error. Report precision beside it, or 'everybody' wins.",
)
def metric_for_leaving_clients() -> Question:
    return Question(
        text="""
            Each year 3% of the bank's clients leave, and each loss costs hundreds of euros. A
            model picks clients for a friendly email, which costs almost nothing and sometimes
            changes their mind. Leaving is the positive class.

            Which score should lead your report: `"accuracy"`, `"precision"`, `"recall"` or
            `"specificity"`? Say why, and which score you would show beside it.""",
        name="metric",
        solution='metric = "recall"',
        explanation="""
            A false negative loses a client, while a false positive costs one email. Recall is
            the score that counts false negatives. Emailing everybody has perfect recall,
            though, so show precision too: it tells whether the model beats the 3% that no
            model at all would give.""",
        key=Choice(
            "recall",
            {
                "Precision counts needless emails, and those cost almost nothing.": "precision",
                "Accuracy rewards the majority: sending no email is already 97% "
                "accurate.": "accuracy",
                "Specificity looks only at clients who stay, so it cannot see a "
                "loss.": "specificity",
            },
            spellings={"recall": ["sensitivity", "true positive rate", "TPR"]},
            fillers=["the", "score"],
        ),
    )


@template(
    "04.6",
    title="Who will not repay?",
    kind="fit a model",
    minutes=8,
    by_hand=False,
    section="The truth comes first",
    hint="Fit on the training rows, predict the test rows, and give each score the truth first.",
    next_hint='Use `precision_score(loans_test["unpaid"], y_pred)`, and `recall_score` likewise.',
    why="Two scores from unseen rows: what the warnings are worth, and how many loans they miss.",
)
def tree_precision_and_recall(draw: Draw) -> Question:
    loans, risk = measurements(draw, 1000, debt=20, rate=6, months=36)
    loans["unpaid"] = outcomes(draw, draw.uniform(1.5, 2.5) * risk - draw.uniform(0.8, 1.8))
    train, test = cut(loans, 600)
    features, y_true = ["debt", "rate", "months"], test["unpaid"]

    def compute_scores(
        fit_rows: pd.DataFrame, scored_rows: pd.DataFrame, positive: int = 1
    ) -> tuple:
        tree = DecisionTreeClassifier(max_depth=4, random_state=0)
        y_pred = tree.fit(fit_rows[features], fit_rows["unpaid"]).predict(scored_rows[features])
        is_flagged, is_positive = y_pred == positive, scored_rows["unpaid"] == positive
        return is_positive[is_flagged].mean(), is_flagged[is_positive].mean()

    precision, recall = compute_scores(train, test)
    return Question(
        text="""
            A lender wants a warning for loans that will not be repaid: `unpaid` is 1 for those, the
            positive class. The rows are simulated. Fit `loan_tree` on `loans_train`, with the
            columns in `loan_features`. What are its **precision and recall** on `loans_test`?""",
        notebook_instruction="Give a pair: `(precision, recall)`.",
        labels=("Precision", "Recall"),
        tables={"loans_train": train, "loans_test": test},
        given="""
            from sklearn.tree import DecisionTreeClassifier

            loan_features = ["debt", "rate", "months"]
            loan_tree = DecisionTreeClassifier(max_depth=4, random_state=0)""",
        name="loan_scores",
        solution="""
            from sklearn.metrics import precision_score, recall_score

            loan_tree.fit(loans_train[loan_features], loans_train["unpaid"])
            truth, y_pred = loans_test["unpaid"], loan_tree.predict(loans_test[loan_features])
            loan_scores = (precision_score(truth, y_pred), recall_score(truth, y_pred))
            print(np.round(loan_scores, 3))""",
        explanation=f"""
            Of the loans that the tree warns of, {precision:.0%} go unpaid. Warning of every loan
            would give a precision of {y_true.mean():.0%}, so that is the baseline. The tree finds
            {recall:.0%} of the unpaid loans.""",
        key=Number(
            (precision, recall),
            {
                "You exchanged precision and recall. Did you pass the predictions first?": (
                    (recall, precision)
                ),
                "Those are the scores on the training rows.": compute_scores(train, train),
                "That tree was fitted on the test rows.": compute_scores(test, test),
                "Those are the scores of the repaid loans: the wrong positive class.": (
                    compute_scores(train, test, positive=0)
                ),
            },
        ),
    )


@template(
    "04.7",
    title="A column too good to keep",
    kind="fit a model",
    minutes=8,
    by_hand=False,
    section="Two reasons not to celebrate",
    hint="Which columns does the shop know on the day that it must decide?",
    next_hint="Leave out `days_to_pay`. Fit on the other three features, then call `f1_score`.",
    why="The lower score is the true one: it uses only what is known when the decision is made.",
)
def f1_without_leakage(draw: Draw) -> Question:
    orders, risk = measurements(draw, 1000, amount=80, weight=4, distance=30)
    is_late = outcomes(draw, draw.uniform(1.5, 3) * risk - draw.uniform(0.7, 2))
    orders["days_to_pay"] = (draw.gamma(6, 3, len(orders)) + 18 * is_late).round().astype(int)
    orders["reminded"] = is_late
    train, test = cut(orders, 600)
    valid_features = ["amount", "weight", "distance"]

    def compute_f1(features: list[str], scored_rows: pd.DataFrame, **options: Any) -> float:
        tree = DecisionTreeClassifier(max_depth=3, random_state=0)
        tree.fit(train[features], train["reminded"])
        return f1_score(scored_rows["reminded"], tree.predict(scored_rows[features]), **options)

    valid_f1, leaky_f1 = (
        compute_f1(valid_features, test),
        compute_f1([*valid_features, "days_to_pay"], test),
    )
    base_rate = test["reminded"].mean()
    baseline = 2 * base_rate / (1 + base_rate)
    draw.require(baseline < valid_f1 < leaky_f1 - 0.05)
    return Question(
        text="""
            **When an order arrives**, a shop wants to know whether the customer will need a
            reminder to pay (`reminded` is 1, the positive class). Its simulated tables also hold
            the order's `amount`, its `weight`, the `distance` to the customer, and the
            `days_to_pay` that the customer took.

            Fit `order_tree` on `orders_train`, with every column that the shop may use, in the
            table's order. What is its **F1** on `orders_test`?""",
        tables={"orders_train": train, "orders_test": test},
        given="""
            from sklearn.tree import DecisionTreeClassifier

            order_tree = DecisionTreeClassifier(max_depth=3, random_state=0)""",
        name="order_f1",
        solution="""
            from sklearn.metrics import f1_score

            known = ["amount", "weight", "distance"]
            order_tree.fit(orders_train[known], orders_train["reminded"])
            order_f1 = f1_score(orders_test["reminded"], order_tree.predict(orders_test[known]))
            print(f"{order_f1:.3f}")""",
        explanation=f"""
            Like the length of a call in the lesson, `days_to_pay` is known only afterwards. With
            it, the tree would claim an F1 of {leaky_f1:.2f}. Without it the F1 is {valid_f1:.2f},
            beside {baseline:.2f} for a rule that expects every customer to be late.""",
        key=Number(
            valid_f1,
            {
                "That tree uses `days_to_pay`, which is known only afterwards.": leaky_f1,
                "That is the F1 on the training rows.": compute_f1(valid_features, train),
                "That is the F1 of 0: the wrong positive class.": (
                    compute_f1(valid_features, test, pos_label=0)
                ),
                "That is accuracy, which `score` returns.": (
                    compute_f1(valid_features, test, average="micro")
                ),
            },
        ),
    )

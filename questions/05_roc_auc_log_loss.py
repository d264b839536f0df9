"""ROC, AUC and log loss"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import (
    balanced_accuracy_score,
    log_loss,
    roc_auc_score,
)
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from course_utils.exercises import Choice, Draw, Function, Number, Question, template
from course_utils.exercises.writing import (
    cut,
    listed,
    measurements,
    outcomes,
    run,
    shown,
    summed,
    table,
)

AUC_FROM_LABELS_FEEDBACK = (
    "That is balanced accuracy: you turned the scores into labels first, but AUC needs scores."
)


@template(
    "05.1",
    title="A few card payments",
    kind="by hand",
    minutes=6,
    by_hand=True,
    section="What the area means",
    hint="Pair each fraud with each honest payment. In how many pairs is the fraud on top?",
    next_hint="Count the honest scores below each fraud, a tie as half. Divide by all the pairs.",
    why="You needed no threshold and no curve: AUC depends only on the order of the scores.",
)
def auc_from_pair_counts(draw: Draw) -> Question:
    def draw_scores(low: int, high: int, count: int) -> list[float]:
        return sorted(draw.choice(range(low, high), count, replace=False) / 20, reverse=True)

    fraud_scores = np.array(
        draw.vary([0.9, 0.7, 0.4, 0.35], draw_scores(5, 20, draw.randint(4, 7)))
    )
    honest_scores = np.array(
        draw.vary([0.8, 0.4, 0.3, 0.2, 0.1], draw_scores(1, 17, draw.randint(5, 8)))
    )
    differences = np.subtract.outer(fraud_scores, honest_scores)
    win_rate, tie_rate = np.mean(differences > 0), np.mean(differences == 0)
    points = (differences > 0).sum(axis=1) + (differences == 0).sum(axis=1) / 2
    auc = win_rate + tie_rate / 2
    draw.require(auc > 0.55)
    score_table = table(
        ["Really", "Scores"],
        ["**Fraud**", ", ".join(map(shown, fraud_scores))],
        ["**Honest**", ", ".join(map(shown, honest_scores))],
    )
    return Question(
        text=f"""
            A model gives each payment a score, higher for likelier fraud. Fraud is the positive
            class.

            {score_table}

            What is the **AUC**? A tie counts as half. You do not need to draw the curve.""",
        name="auc",
        solution=f"auc = ({summed(points)}) / ({len(fraud_scores)} * {len(honest_scores)})",
        explanation=f"""
            The {len(fraud_scores)} frauds and {len(honest_scores)} honest payments make
            {differences.size} pairs. A fraud earns a point for each honest payment below it, and
            half a point for a tie. From the top, the frauds earn {listed(points)}. That is
            {points.sum():g} of {differences.size}, or {auc:.3g}. No threshold plays a part: a fraud
            with a low score still earns points for the honest payments that are lower.""",
        key=Number(
            auc,
            {
                "You counted a tie as a loss. A tie counts as half.": win_rate,
                "You counted a tie as a win. A tie counts as half.": win_rate + tie_rate,
                "That is one minus the AUC: the wrong positive class.": 1 - auc,
                AUC_FROM_LABELS_FEEDBACK: (
                    np.mean(fraud_scores >= 0.5) + np.mean(honest_scores < 0.5)
                )
                / 2,
            },
        ),
    )


@template(
    "05.2",
    title="Log loss from scratch",
    kind="write a function",
    minutes=8,
    by_hand=False,
    section="Log loss",
    hint="First find, for each case, the probability that was given to what really happened.",
    next_hint="Take `p` where the truth is 1 and `1 - p` elsewhere. Return the mean of −`np.log`.",
    why="Log loss charges every case, even one that a threshold would put on the right side.",
)
def log_loss_function() -> Question:
    cases = [
        (np.array([1, 0, 1, 0]), np.array([0.9, 0.2, 0.6, 0.7])),
        (np.array([0, 0, 1]), np.array([0.05, 0.4, 0.02])),
        (np.array([1, 1, 1, 0, 0]), np.array([0.99, 0.8, 0.3, 0.1, 0.5])),
    ]
    return Question(
        text="""
            Write `my_log_loss` without scikit-learn, returning one number. Use the natural
            logarithm. `y_true` is a NumPy array of 0 and 1, and `p` holds each case's
            probability of being 1. No probability is exactly 0 or 1. `check` tries your
            function on several cases.""",
        name="my_log_loss",
        solution='''
            def my_log_loss(y_true: np.ndarray, p: np.ndarray):
                """Return the mean loss of the cases."""
                p_truth = np.where(y_true == 1, p, 1 - p)
                return -np.log(p_truth).mean()''',
        explanation=r"""
            Books often write the loss of one case as $-[y \ln p + (1 - y) \ln(1 - p)]$. That
            is the same thing: since $y$ is 0 or 1, one of the two terms always disappears, and
            the other is the logarithm of `p_truth`.""",
        key=Function(
            lambda y_true, p: log_loss(y_true, p),
            cases,
            {
                "The minus sign is missing: the logarithm of a probability is negative.": (
                    lambda y, p: -log_loss(y, p)
                ),
                "That is the sum of the losses. Log loss is their mean.": (
                    lambda y, p: len(y) * log_loss(y, p)
                ),
                "You used logarithms to base 10. The natural logarithm is `np.log`.": (
                    lambda y, p: log_loss(y, p) / np.log(10)
                ),
                "You used `p` for every case. A negative case was given `1 - p`.": (
                    lambda y, p: -np.mean(np.log(p))
                ),
                "You charged only the positive cases. The negative ones have a loss too.": (
                    lambda y, p: -np.mean(y * np.log(p))
                ),
                "You exchanged the classes: `p` is the probability of 1, not of 0.": (
                    lambda y, p: log_loss(y, 1 - p)
                ),
            },
        ),
    )


@template(
    "05.3",
    title="Can one tree rank the clients?",
    kind="compute",
    minutes=7,
    by_hand=False,
    section="AUC",
    hint="`roc_auc_score` wants the truth of the test rows and one column of `predict_proba`.",
    next_hint="Pass `y_test == 'yes'` first, and then `tree.predict_proba(X_test)[:, 1]`.",
    why="Probabilities, unseen rows and no `duration`: this AUC judges every list the tree offers.",
)
def tree_auc() -> Question:
    given_code = """
        from sklearn.tree import DecisionTreeClassifier

        from course_utils import prep_data

        X_train, X_test, y_train, y_test = prep_data("bank_data_prep.csv", "y", seed=7)
        X_train, X_test = X_train.drop(columns="duration"), X_test.drop(columns="duration")
        tree = DecisionTreeClassifier(min_samples_leaf=25, random_state=7).fit(X_train, y_train)"""
    X_train, X_test, y_train, y_test, tree = run(
        given_code, "X_train, X_test, y_train, y_test, tree"
    )
    p_no, p_yes = tree.predict_proba(X_test).T
    actual = y_test == "yes"
    return Question(
        text="""
            Here is a single tree on a new split, without `duration`. Its probability for a
            client is the share of subscribers in that client's leaf. What is its **AUC** on
            the test rows, with `yes` as the positive class?""",
        given=given_code,
        name="tree_auc",
        solution="""
            from sklearn.metrics import roc_auc_score

            p_yes = tree.predict_proba(X_test)[:, 1]
            tree_auc = roc_auc_score(y_test == "yes", p_yes)
            label_auc = roc_auc_score(y_test == "yes", tree.predict(X_test) == "yes")
            print(f"AUC {tree_auc:.3f}; from the labels it would be {label_auc:.3f}")""",
        explanation="""
            `tree.classes_` is `no`, `yes`, so the score is column 1. The labels give a lower
            number, the balanced accuracy, because they lose the order within each side of the
            threshold. The tree needs its large leaves: a leaf of one client can only say 0 or
            1, and then the probabilities are no more than labels.""",
        key=Number(
            roc_auc_score(actual, p_yes),
            {
                AUC_FROM_LABELS_FEEDBACK: roc_auc_score(actual, tree.predict(X_test) == "yes"),
                "That is one minus the AUC: you passed the wrong column, the "
                "probability of `no`.": (roc_auc_score(actual, p_no)),
                "That is the AUC on the training rows, which the tree has already seen.": (
                    roc_auc_score(y_train == "yes", tree.predict_proba(X_train)[:, 1])
                ),
            },
        ),
    )


@template(
    "05.4",
    title="The best of four",
    kind="find the flaw",
    minutes=7,
    by_hand=True,
    section="Choose on training folds",
    hint="One pair of columns may choose the row of the table. The other pair gives the score.",
    next_hint="The highest TPR − FPR on the folds chooses. Report that row's test (J + 1) / 2.",
    why="The test rows had no say in the threshold, so their score is a fair estimate.",
)
def balanced_accuracy_at_selected_threshold(draw: Draw) -> Question:
    thresholds = np.array([0.2, 0.3, 0.4, 0.5])
    released_rates = [[92, 84, 74, 58], [44, 24, 18, 10], [90, 78, 76, 56], [48, 26, 14, 10]]
    base_tprs = np.array([94, 86, 76, 62]) - draw.randint(0, 25)
    base_fprs = np.array([36, 24, 14, 6]) + draw.randint(0, 25)
    fresh_rates = np.array([base_tprs, base_fprs] * 2) + draw.randint(-4, 5, (4, 4))
    rates = np.array(draw.vary(released_rates, fresh_rates.tolist()))
    j_folds, j_test = (rates[::2] - rates[1::2]) / 100
    draw.require((j_folds == j_folds.max()).sum() == (j_test == j_test.max()).sum() == 1)
    selected, best_on_test = j_folds.argmax(), j_test.argmax()
    cv_scores, test_scores = (j_folds + 1) / 2, (j_test + 1) / 2
    tpr, fpr = rates[2:, selected] / 100
    columns = [
        f"{rate}, {rows}" for rows in ("training folds", "test rows") for rate in ("TPR", "FPR")
    ]
    rows = zip(thresholds, rates.T / 100, strict=True)
    return Question(
        text=f"""
            > We compared four thresholds by Youden's J. The winner is {thresholds[best_on_test]},
            with a balanced accuracy of {test_scores[best_on_test]:g} on clients that the model has
            never seen.

            {table(["Threshold", *columns], *([t, *(f"{x:.2f}" for x in row)] for t, row in rows))}

            Find the flaw, and choose by J in the right way. Which **balanced accuracy** should the
            report give?""",
        name="fair_score",
        solution=f"""
            # J on the folds is {listed(f"{j:.2f}" for j in j_folds)}.
            fair_score = ({tpr:.2f} - {fpr:.2f} + 1) / 2""",
        explanation=f"""
            The model had never seen the test rows, but the authors had: {thresholds[best_on_test]}
            wins only there. The folds choose {thresholds[selected]}, and the test rows give that
            threshold {test_scores[selected]:g}. It is hard to report that with
            {test_scores[best_on_test]:g} in plain view, which is a good reason never to make the
            two right-hand columns for the thresholds that lost.""",
        key=Number(
            test_scores[selected],
            {
                "That threshold was tuned on the test rows, which flatters its score there.": (
                    test_scores[best_on_test]
                ),
                "That is the score on the folds, and they chose the threshold. Judge it on the "
                "test rows.": cv_scores[selected],
                "That is Youden's J. Balanced accuracy is (J + 1) / 2.": j_test[selected],
                "That is the threshold. The report needs its balanced accuracy.": (
                    thresholds[selected]
                ),
                "That is the score at the default threshold, which J does not choose.": (
                    test_scores[-1]
                ),
            },
        ),
    )


@template(
    "05.5",
    title="The price of a policy",
    kind="choose and defend",
    minutes=4,
    by_hand=True,
    section="Log loss",
    hint="Would the insurer mind if every probability were halved? Which score would notice?",
    why="The price is made from the probability itself, and only log loss judges that number.",
)
def metric_for_insurance_prices() -> Question:
    return Question(
        text="""
            Each year 6% of an insurer's drivers make a claim. The insurer accepts every
            driver, and sets each price as the predicted probability of a claim times the
            average cost of one, plus a fee.

            Which score should choose between its models: `"accuracy"`, `"balanced accuracy"`,
            `"AUC"` or `"log loss"`? Say why, and what the baseline would be.""",
        name="metric",
        solution='metric = "log loss"',
        explanation=r"""
            A model that ranks the drivers perfectly but halves every probability has an AUC of
            1 and loses money. Log loss notices. Its baseline gives every driver 0.06, and
            scores $-(0.06 \ln 0.06 + 0.94 \ln 0.94) = 0.227$. That is far below the 0.69 of
            two equal classes, so a log loss of 0.3, good in the lesson, would be bad here.""",
        key=Choice(
            "log loss",
            {
                "AUC sees only the order. Halve every probability, and every price, and it stays "
                "the same.": "AUC",
                "Balanced accuracy judges labels, and the insurer never uses a threshold.": (
                    "balanced accuracy"
                ),
                "Accuracy rewards the majority: 'nobody will claim' is already "
                "94% right.": "accuracy",
            },
            spellings={"log loss": ["cross-entropy"], "AUC": ["ROC AUC", "AUROC"]},
            fillers=["the", "score"],
        ),
    )


@template(
    "05.6",
    title="Who will miss their appointment?",
    kind="fit a model",
    minutes=8,
    by_hand=False,
    section="Log loss",
    hint="Fit on the training rows. Both scores need probabilities for the test rows, not labels.",
    next_hint="Give both scores the truth first, and then column 1 of `predict_proba`.",
    why="AUC judges the order of the probabilities, and log loss judges the numbers themselves.",
)
def tree_auc_and_log_loss(draw: Draw) -> Question:
    visits, risk = measurements(draw, 1000, days_waited=20, km=6)
    visits["missed"] = outcomes(draw, draw.uniform(1, 2.2) * risk - draw.uniform(0.5, 1.5))
    train, test = cut(visits, 600)
    features, y_true = ["days_waited", "km"], test["missed"]
    tree = DecisionTreeClassifier(min_samples_leaf=60, random_state=0)
    tree.fit(train[features], train["missed"])
    p_test, p_train = (tree.predict_proba(rows[features])[:, 1] for rows in (test, train))
    auc, loss = roc_auc_score(y_true, p_test), log_loss(y_true, p_test)
    baseline = log_loss(y_true, np.full(len(test), train["missed"].mean()))
    draw.require(loss < baseline)
    return Question(
        text="""
            A clinic wants each patient's chance of a `missed` appointment (1 is missed). The rows
            are simulated. Fit `visit_model` on `visits_train`. What are its **AUC and log loss** on
            `visits_test`?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("AUC", "Log loss"),
        tables={"visits_train": train, "visits_test": test},
        given="""
            from sklearn.tree import DecisionTreeClassifier

            visit_features = ["days_waited", "km"]
            visit_model = DecisionTreeClassifier(min_samples_leaf=60, random_state=0)""",
        name="visit_scores",
        solution="""
            from sklearn.metrics import log_loss, roc_auc_score

            visit_model.fit(visits_train[visit_features], visits_train["missed"])
            truth = visits_test["missed"]
            p_missed = visit_model.predict_proba(visits_test[visit_features])[:, 1]
            visit_scores = (roc_auc_score(truth, p_missed), log_loss(truth, p_missed))
            print(np.round(visit_scores, 3))""",
        explanation=f"""
            The AUC is {auc:.3f}, where guessing has 0.5. The log loss is {loss:.3f}, where giving
            every patient the training rows' share of missed visits has {baseline:.3f}. The model
            beats both baselines.""",
        key=Number(
            (auc, loss),
            {
                AUC_FROM_LABELS_FEEDBACK: (roc_auc_score(y_true, p_test > 0.5), loss),
                "Both scores were made from labels. They need `predict_proba`.": (
                    (
                        roc_auc_score(y_true, p_test > 0.5),
                        log_loss(y_true, (p_test > 0.5).astype(int)),
                    )
                ),
                "You passed the wrong column, the probability of 0.": (
                    (1 - auc, log_loss(y_true, 1 - p_test))
                ),
                "Those are the scores on the training rows.": (
                    (roc_auc_score(train["missed"], p_train), log_loss(train["missed"], p_train))
                ),
            },
        ),
    )


@template(
    "05.7",
    title="A threshold of your own",
    kind="choose on folds",
    minutes=12,
    by_hand=False,
    section="Choose on training folds",
    hint="Get a probability for each training row from `cross_val_predict`, and let those choose.",
    next_hint='Pass `method="predict_proba"`. Fit on all the training rows before you test.',
    why="No row both chose the threshold and judged it, so you can report this score.",
)
def cross_validated_threshold(draw: Draw) -> Question:
    parts, signal = measurements(draw, 1100, heat=70, vibration=3)
    parts["faulty"] = outcomes(draw, draw.uniform(1, 2.5) * signal - draw.uniform(1.2, 2.4))
    train, test = cut(parts, 800)
    features, y = ["heat", "vibration"], train["faulty"]
    model = make_pipeline(StandardScaler(), LogisticRegression())
    p_folds = cross_val_predict(model, train[features], y, method="predict_proba")[:, 1]
    p_test = model.fit(train[features], y).predict_proba(test[features])[:, 1]
    thresholds = [0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5]
    cv_scores, test_scores = (
        pd.Series({t: balanced_accuracy_score(y_true, p >= t) for t in thresholds})
        for y_true, p in [(y, p_folds), (test["faulty"], p_test)]
    )
    selected, best_on_test = cv_scores.idxmax(), test_scores.idxmax()
    draw.require(test_scores[selected] > test_scores[0.5])
    return Question(
        text="""
            A simulated part is flagged as `faulty` (1) when its probability is at or above a
            threshold. Choose among `thresholds` by balanced accuracy, on out-of-fold probabilities
            for `parts_train` with `cv=5`. Then fit `part_model` on all of `parts_train`. Which
            **threshold** wins, and what is its **balanced accuracy on `parts_test`**?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("Chosen threshold", "Balanced accuracy on the test rows"),
        tables={"parts_train": train, "parts_test": test},
        given=f"""
            from sklearn.linear_model import LogisticRegression
            from sklearn.pipeline import make_pipeline
            from sklearn.preprocessing import StandardScaler

            part_features = ["heat", "vibration"]
            part_model = make_pipeline(StandardScaler(), LogisticRegression())
            thresholds = {thresholds}""",
        name="part_result",
        solution="""
            from sklearn.metrics import balanced_accuracy_score
            from sklearn.model_selection import cross_val_predict

            X, y = parts_train[part_features], parts_train["faulty"]
            p_folds = cross_val_predict(part_model, X, y, cv=5, method="predict_proba")[:, 1]
            best = max(thresholds, key=lambda t: balanced_accuracy_score(y, p_folds >= t))

            p_test = part_model.fit(X, y).predict_proba(parts_test[part_features])[:, 1]
            part_result = (best, balanced_accuracy_score(parts_test["faulty"], p_test >= best))
            print(np.round(part_result, 3))""",
        explanation=f"""
            The folds choose {selected}, which scores {test_scores[selected]:.3f} on the test rows.
            The default of 0.5 scores {test_scores[0.5]:.3f}, and guessing scores 0.5. Only
            {y.mean():.0%} of the parts are faulty, and balanced accuracy gives them half of the
            weight, so a low threshold pays.""",
        key=Number(
            (selected, test_scores[selected]),
            {
                "That threshold was tuned on the test rows.": (
                    best_on_test,
                    test_scores[best_on_test],
                ),
                "Right threshold, but that score is from the folds that chose it.": (
                    (selected, cv_scores[selected])
                ),
                "Right threshold, but that is the score of `predict`, which cuts at 0.5.": (
                    (selected, test_scores[0.5])
                ),
            },
        ),
    )

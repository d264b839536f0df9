"""Rare classes, costs and thresholds

All the prices are invented.
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from course_utils.evaluation import threshold_table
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


@template(
    "08.1",
    title="Does the voucher pay?",
    kind="by hand",
    minutes=5,
    by_hand=True,
    section="Put a price on each cell",
    hint="How many vouchers go out, and how many of them keep a customer?",
    next_hint="Only the column “Voucher” counts. Both its cells cost money, and one earns some.",
    why="Most of the vouchers are wasted, and the campaign still pays. Precision cannot tell you.",
)
def profit_from_confusion_matrix(draw: Draw) -> Question:
    tp, fn = draw.pick(60, range(40, 95, 5)), draw.pick(40, range(20, 70, 5))
    fp = draw.pick(240, range(120, 320, 10))
    voucher, value = draw.pick(15, range(10, 30, 5)), draw.pick(200, range(150, 320, 10))
    profit = tp * value - (tp + fp) * voucher
    draw.require(profit > 0)
    return Question(
        text=f"""
            A gym sends a €{voucher} voucher to every member whom its model expects to leave.
            Everyone uses their voucher. A member who would have left then stays, which brings in
            €{value}.

            | | Voucher | No voucher |
            | --- | --- | --- |
            | **Would leave** | {tp} | {fn} |
            | **Would stay anyway** | {fp} | {2000 - tp - fn - fp:,} |

            How many euros does the gym **gain, compared with sending no vouchers**?""",
        name="gain",
        solution=f"gain = {tp} * {value} - ({tp} + {fp}) * {voucher}",
        explanation=f"""
            The gym keeps {tp} members, worth €{tp * value:,}, and pays €{(tp + fp) * voucher:,} for
            {tp + fp} vouchers. It gains €{profit:,}, with a precision of only {tp / (tp + fp):.2f}.
            The {fn} missed members leave with or without the campaign, so they do not change the
            comparison.""",
        key=Number(
            profit,
            {
                "You paid only for the wasted vouchers. The true positives get one too.": (
                    tp * value - fp * voucher
                ),
                "You exchanged false positives and false negatives.": (
                    tp * value - (tp + fn) * voucher
                ),
                "You charged for the missed customers, who leave without the campaign too.": (
                    profit - fn * value
                ),
            },
        ),
    )


def _select_top_labels(y_true: np.ndarray, y_score: np.ndarray, k: int) -> np.ndarray:
    return y_true[np.argsort(-y_score)[:k]]


@template(
    "08.2",
    title="Lift for any budget",
    kind="write a function",
    minutes=8,
    by_hand=False,
    section="Gain and lift",
    hint="Put the truth in order of falling score. Compare its first `k` values with all of them.",
    next_hint="`np.argsort(-y_score)[:k]` is the top. Divide its precision by the base rate.",
    why="Lift carries its own baseline: a value of 1 means that the model adds nothing.",
)
def lift_at_k() -> Question:
    labels = np.array([0, 1, 0, 0, 1, 0, 0, 0, 1, 0])
    scores = np.array([0.3, 0.9, 0.1, 0.8, 0.7, 0.2, 0.15, 0.6, 0.4, 0.05])
    return Question(
        text="""
            Write `lift_at`, which returns the **lift** of the `k` cases with the highest
            scores. `y_true` is a NumPy array of 0 and 1, and `y_score` is an array of scores
            without ties. `np.argsort(a)` gives the positions that would sort `a`.""",
        name="lift_at",
        solution="""
            def lift_at(y_true: np.ndarray, y_score: np.ndarray, k: int):
                top = np.argsort(-y_score)[:k]
                return y_true[top].mean() / y_true.mean()""",
        explanation="""
            The minus sign puts the highest scores first. The mean of the top `k` outcomes is
            their precision, and the mean of all outcomes is the base rate. Precision cannot
            pass 1, so lift cannot pass 1 divided by the base rate: a lift of 2 is perfect when
            half of the cases are positive, and modest when one in 100 is.""",
        key=Function(
            lambda y_true, y_score, k: (
                _select_top_labels(y_true, y_score, k).mean() / y_true.mean()
            ),
            [(labels, scores, 3), (labels, scores, 5), (labels[2:], scores[2:], 2)],
            {
                "That is gain, the share of all positives that you reach.": (
                    lambda y, y_score, k: _select_top_labels(y, y_score, k).sum() / y.sum()
                ),
                "That is precision at k. You have not yet compared it with the base rate.": (
                    lambda y, y_score, k: _select_top_labels(y, y_score, k).mean()
                ),
                "You took the lowest scores: `np.argsort` sorts upwards.": (
                    lambda y, y_score, k: _select_top_labels(y, -y_score, k).mean() / y.mean()
                ),
                "You took the first cases as they came, without sorting by score.": (
                    lambda y, y_score, k: y[:k].mean() / y.mean()
                ),
            },
        ),
    )


@template(
    "08.3",
    title="Ten payments",
    kind="by hand",
    minutes=5,
    by_hand=True,
    section="Average precision",
    hint="Stop at each fraud. What share of the payments so far, this one included, are frauds?",
    next_hint="At the first fraud, divide 1 by its rank. At the second, 2 by its rank. Average.",
    why="A false alarm near the top lowers every precision after it, so AP rewards a clean top.",
)
def average_precision_by_hand(draw: Draw) -> Question:
    rank = np.arange(1, 11)
    fraud_ranks = draw.vary([2, 3, 8], sorted(draw.choice(rank, draw.randint(3, 5), replace=False)))
    is_fraud = np.isin(rank, fraud_ranks)
    precision = is_fraud.cumsum() / rank
    score = precision[is_fraud].mean()
    draw.require(is_fraud.mean() < score < 1)
    terms = [f"{hit_count} / {fraud_rank}" for hit_count, fraud_rank in enumerate(fraud_ranks, 1)]
    return Question(
        text=f"""
            A model ranks ten card payments, the most suspicious first.

            {table(["Rank", *rank], ["Fraud", *np.where(is_fraud, "**yes**", "no")])}

            What is the **average precision** of this ranking, with no interpolation?""",
        name="average_precision",
        solution=f"average_precision = ({summed(terms)}) / {len(fraud_ranks)}",
        explanation=f"""
            The frauds are at ranks {listed(fraud_ranks)}, where the precision is {listed(terms)}.
            Their mean is {score:.3f}, beside a base rate of {is_fraud.mean():g}. The top of the
            list counts most: a first fraud that falls from rank 1 to rank 2 loses half of its
            precision, and one that falls from rank 7 to rank 8 loses only an eighth.""",
        key=Number(
            score,
            {
                "You averaged the precision at every row. Use only the rows that are frauds.": (
                    precision.mean()
                ),
                "That is the base rate, the baseline for average precision.": is_fraud.mean(),
                "That is the area under the ROC curve.": (
                    np.less.outer(rank[is_fraud], rank[~is_fraud]).mean()
                ),
            },
        ),
    )


@template(
    "08.4",
    title="The best threshold of all",
    kind="find the flaw",
    minutes=12,
    by_hand=False,
    section="Choose the threshold on training folds",
    hint="Something was chosen here, besides the forest. Which rows may make that choice?",
    next_hint="Find the best threshold for `y_valid` and `p_valid`. Then apply it to `p_test`.",
    why="This profit was not picked for being the highest, so it is a fair forecast.",
)
def profit_at_validated_threshold() -> Question:
    given_code = """
        from sklearn.ensemble import RandomForestClassifier
        from sklearn.model_selection import train_test_split

        from course_utils import load_data, prep_data, threshold_table

        calls = load_data("bank_data.csv").sample(3500, random_state=8)
        X, X_test, y, y_test = prep_data(calls, "y", train_size=3000, seed=8)
        features = ["age", "campaign", "pdays", "euribor3m"]
        X_fit, X_valid, y_fit, y_valid = train_test_split(
            X[features], y, test_size=600, random_state=8
        )
        forest = RandomForestClassifier(20, min_samples_leaf=20, random_state=8)
        forest.fit(X_fit, y_fit)
        p_valid = forest.predict_proba(X_valid)[:, 1]
        p_test = forest.predict_proba(X_test[features])[:, 1]

        costs = {"tp": -44, "fp": 6}
        table = threshold_table(y_test, p_test, positive="yes", costs=costs)
        print(f"On unseen clients, our model earns €{table['profit'].max():,.0f}.")"""
    y_valid, p_valid, y_test, p_test, costs = run(
        given_code, "y_valid, p_valid, y_test, p_test, costs"
    )

    def find_best_row(y_true: pd.Series, score: np.ndarray) -> pd.Series:
        table = threshold_table(y_true, score, positive="yes", costs=costs)
        return table.iloc[table["profit"].argmax()]

    def compute_test_profit(threshold: float) -> int:
        return int(np.where(y_test[p_test >= threshold] == "yes", 44, -6).sum())

    selected = find_best_row(y_valid, p_valid)
    return Question(
        text="""
            In a new campaign a call costs €6 and a subscription brings in €50. A colleague has
            a small forest, some validation rows that it has not seen, and the report in the
            next cell.

            Find the flaw and repair it, without refitting the forest. What is the honest
            **profit on the test rows**, in euros? Call a client whose score is at or above the
            threshold, and do not round the threshold.""",
        given=given_code,
        name="honest_profit",
        solution="""
            on_valid = threshold_table(y_valid, p_valid, positive="yes", costs=costs)
            threshold = on_valid.loc[on_valid["profit"].idxmax(), "threshold"]
            called = y_test[p_test >= threshold]
            honest_profit = 50 * (called == "yes").sum() - 6 * len(called)
            print(f"threshold {threshold:.3f}, profit €{honest_profit:,}")""",
        explanation="""
            `max()` tries every threshold on the test rows and reports the winner. The forest
            had not seen those clients, but the threshold had. The bank must fix its threshold
            before it knows who subscribes, so choose on the validation rows and apply that
            choice once. The honest profit can never be above your colleague's, and the fewer
            the test rows, the more luck their maximum collects per client.""",
        key=Number(
            compute_test_profit(selected["threshold"]),
            {
                "That threshold was tuned on the test rows.": (
                    int(find_best_row(y_test, p_test)["profit"])
                ),
                "That is the profit on the validation rows, which chose the threshold.": (
                    int(selected["profit"])
                ),
                "That is the profit at the default threshold of 0.5.": compute_test_profit(0.5),
                "That threshold, 6 / 50, comes from the prices. It is fair, but trusts the scores "
                "as probabilities. Here, let unseen rows choose it.": compute_test_profit(6 / 50),
            },
        ),
    )


@template(
    "08.5",
    title="Nobody knows the price",
    kind="by hand",
    minutes=6,
    by_hand=True,
    section="When the prices change",
    hint="What does the eager model cost extra in inspections, and what does it find extra?",
    next_hint="Put a price on the extra false alarms, and divide it by the extra cracks found.",
    why="You need not know a price exactly, only on which side of this number it lies.",
)
def break_even_price(draw: Draw) -> Question:
    tp = np.array([draw.pick(50, range(40, 61)), draw.pick(85, range(78, 96))])
    fp = np.array([draw.pick(70, range(40, 100, 5)), draw.pick(420, range(300, 560, 10))])
    inspection_cost = draw.pick(20, range(10, 35, 5))
    extra_tp, extra_fp = tp[1] - tp[0], fp[1] - fp[0]
    price = inspection_cost * extra_fp / extra_tp
    accuracy, f1 = 1 - (100 - tp + fp) / 10_000, 2 * tp / (100 + tp + fp)
    draw.require(price < 350 and f1[0] > f1[1] + 0.02)
    model_table = table(
        ["Model", "Cracks found", "False alarms", "Accuracy", "F1"],
        *(
            [name, tp[i], fp[i], f"{accuracy[i] + 1e-9:.3f}", f"{f1[i]:.2f}"]
            for i, name in enumerate(["careful", "eager"])
        ),
    )
    return Question(
        text=f"""
            Of 10,000 parts, 100 are cracked. A false alarm costs €{inspection_cost} for a needless
            inspection, and right decisions cost nothing. The engineers cannot agree on the cost of
            a crack that slips through: they say anything from €400 to €900.

            {model_table}

            At what **cost of a missed crack**, in euros, would the two models be equally expensive?
            Must the engineers agree before the factory can choose?""",
        name="break_even",
        solution=f"""
            break_even = {inspection_cost} * ({fp[1]} - {fp[0]}) / ({tp[1]} - {tp[0]})""",
        explanation=f"""
            The eager model raises {extra_fp} more false alarms, which cost
            €{inspection_cost * extra_fp:,}, and finds {extra_tp} more cracks. That is €{price:.0f}
            for each extra crack. Every engineer puts a missed crack above that, so the eager model
            wins whoever is right. Accuracy and F1 would both choose the careful one: each has
            prices hidden in it, and they are not this factory's.""",
        key=Number(
            price,
            {
                "You charged for all the eager model's false alarms. The careful one has some "
                "too.": inspection_cost * fp[1] / extra_tp,
                "You counted all the cracks it finds. Only the extra ones are a gain.": (
                    inspection_cost * extra_fp / tp[1]
                ),
                "That is the number of false alarms per extra crack. Put a price on them.": (
                    extra_fp / extra_tp
                ),
                "That is the extra bill for inspections. Share it among the extra cracks.": (
                    inspection_cost * extra_fp
                ),
            },
        ),
    )


@template(
    "08.6",
    title="Fifty visits a month",
    kind="choose and defend",
    minutes=4,
    by_hand=True,
    section="Gain and lift",
    hint="Which part of the ranking will the inspectors ever see?",
    why="With a fixed budget only the top of the list matters. Show the base rate beside it.",
)
def metric_for_fixed_budget() -> Question:
    return Question(
        text="""
            A city has 8,000 restaurants, and about 2% break the hygiene rules. Its inspectors
            can visit exactly 50 a month, and want to catch as many offenders as they can. Two
            models rank the restaurants.

            Which score should decide between them: `"accuracy"`, `"ROC AUC"`, `"MCC at 0.5"`
            or `"precision at 50"`? Say why, and what its baseline is.""",
        name="metric",
        solution='metric = "precision at 50"',
        explanation="""
            The inspectors see the top 50 and nothing else, so precision at 50 counts exactly
            what they want. Gain and lift at that budget would pick the same model. The
            baseline is 2%: one offender in 50 random visits. A count among 50 is noisy, so
            compare the models over several months.""",
        key=Choice(
            "precision at 50",
            {
                "ROC AUC judges the whole ranking, and almost all of it is never "
                "visited.": "ROC AUC",
                "MCC at 0.5 judges a list of any length, but the budget sets the "
                "length.": "MCC at 0.5",
                "Accuracy rewards the majority: visiting nobody is 98% accurate.": "accuracy",
            },
            spellings={
                "precision at 50": ["precision at k"],
                "ROC AUC": ["AUC", "AUROC"],
                "MCC at 0.5": ["MCC"],
            },
            fillers=["at", "the", "score"],
        ),
    )


@template(
    "08.7",
    title="Who gets a catalogue?",
    kind="choose on folds",
    minutes=12,
    by_hand=False,
    section="Choose the threshold on training folds",
    hint="Work out each threshold's profit on the probabilities from `cross_val_predict`.",
    next_hint="Profit is the gain times the buyers on the list, minus the cost times all on it.",
    why="The folds set the threshold and the test rows priced it, so this profit is a forecast.",
)
def profit_at_cross_validated_threshold(draw: Draw) -> Question:
    customers, signal = measurements(draw, 1400, spent=120, visits=9)
    customers["bought"] = outcomes(draw, draw.uniform(1, 1.8) * signal - 2.5)
    train, test = cut(customers, 900)
    cost, gain = int(draw.randint(4, 9)), int(draw.randint(35, 60))
    features, y = ["spent", "visits"], train["bought"]
    model = make_pipeline(StandardScaler(), LogisticRegression())
    p_folds = cross_val_predict(model, train[features], y, method="predict_proba")[:, 1]
    p_test = model.fit(train[features], y).predict_proba(test[features])[:, 1]
    thresholds = [0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.5]
    cv_profits, test_profits = (
        pd.Series({t: (gain * y_true[p >= t] - cost).sum() for t in thresholds})
        for y_true, p in [(y, p_folds), (test["bought"], p_test)]
    )
    selected, best_on_test = cv_profits.idxmax(), test_profits.idxmax()
    send_all_profit = (gain * test["bought"] - cost).sum()
    draw.require((cv_profits == cv_profits.max()).sum() == 1)
    draw.require(
        test_profits[best_on_test]
        > test_profits[selected]
        > max(send_all_profit, test_profits[0.5], 0)
    )
    return Question(
        text=f"""
            A catalogue costs €{cost} to send, and brings in €{gain} from a customer who then buys
            (`bought` is 1). It goes to everyone whose probability is at or above a threshold.
            Choose among `thresholds` by profit, on out-of-fold probabilities for the simulated
            `customers_train` with `cv=5`. Then fit `customer_model` on all those rows. Which
            **threshold** wins, and what is its **profit on `customers_test`**, in whole euros?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("Chosen threshold", "Profit on the test rows (euros)"),
        tables={"customers_train": train, "customers_test": test},
        given=f"""
            from sklearn.linear_model import LogisticRegression
            from sklearn.pipeline import make_pipeline
            from sklearn.preprocessing import StandardScaler

            customer_features = ["spent", "visits"]
            customer_model = make_pipeline(StandardScaler(), LogisticRegression())
            thresholds = {thresholds}""",
        name="catalogue_result",
        solution=f"""
            from sklearn.model_selection import cross_val_predict

            X, y = customers_train[customer_features], customers_train["bought"]
            p_folds = cross_val_predict(customer_model, X, y, cv=5, method="predict_proba")[:, 1]
            best = max(thresholds, key=lambda t: ({gain} * y[p_folds >= t] - {cost}).sum())

            customer_model.fit(X, y)
            is_sent = customer_model.predict_proba(customers_test[customer_features])[:, 1] >= best
            catalogue_result = (best, ({gain} * customers_test["bought"][is_sent] - {cost}).sum())
            print(f"threshold {{best}}, profit €{{catalogue_result[1]:,}}")""",
        explanation=f"""
            The folds choose {selected}, which earns {test_profits[selected]:,} euros on the test
            rows. Sending to everybody earns {shown(send_all_profit)}, and the default threshold of
            0.5 earns {shown(test_profits[0.5])}. With hindsight {best_on_test} would have earned
            {test_profits[best_on_test]:,}, but the shop must choose before it knows who buys.""",
        key=Number(
            (selected, test_profits[selected]),
            {
                "That threshold was tuned on the test rows.": (
                    best_on_test,
                    test_profits[best_on_test],
                ),
                "Right threshold, but that profit is from the folds that chose it.": (
                    (selected, cv_profits[selected])
                ),
                "Right threshold, but a catalogue costs money also when the customer buys.": (
                    (
                        selected,
                        test_profits[selected] + cost * test["bought"][p_test >= selected].sum(),
                    )
                ),
            },
        ),
    )

"""The confusion matrix"""

import numpy as np
import pandas as pd

from course_utils.exercises import Choice, Draw, Function, Number, Question, template
from course_utils.exercises.writing import listed, outcomes, table


@template(
    "01.1",
    title="Twelve days of weather",
    kind="by hand",
    minutes=4,
    by_hand=True,
    section="Four things can happen",
    hint="Take one day at a time. What did the app say, and was it right? The counts add up to 12.",
    next_hint="A day predicted `rain` is a TP or an FP. A day predicted `dry` is an FN or a TN.",
    why="Every score in this lesson is made from these four counts.",
)
def confusion_matrix_cells(draw: Draw) -> Question:
    cell_names = ["TP", "FN", "FP", "TN"]
    days = draw.vary(
        ["TP", "TN", "TN", "FN", "TP", "FP", "TN", "FN", "TN", "FN", "TN", "TN"],
        draw.choice(cell_names, 12, p=[0.25, 0.2, 0.2, 0.35]).tolist(),
    )
    tp, fn, fp, tn = map(days.count, cell_names)
    draw.require(min(tp, fn, fp, tn) > 0)
    weather_table = table(
        ["Day", *range(1, 13)],
        ["**Actual**", *("rain" if day in ("TP", "FN") else "dry" for day in days)],
        ["**Predicted**", *("rain" if day in ("TP", "FP") else "dry" for day in days)],
    )

    def format_days(cell_name: str) -> str:
        day_numbers = [number for number, day in enumerate(days, 1) if day == cell_name]
        return f"on day{'s' * (len(day_numbers) > 1)} {listed(day_numbers)}"

    return Question(
        text=f"""
            An app predicts rain. The positive class is `rain`.

            {weather_table}

            Count the four cells of the confusion matrix.""",
        notebook_instruction="""
            Give four whole numbers in brackets, in the order **(TP, FN, FP, TN)**, such as `(3, 3,
            3, 3)`.""",
        labels=("TP", "FN", "FP", "TN"),
        name="cells",
        solution=f"cells = {(tp, fn, fp, tn)}",
        explanation=f"""
            The app foresaw the rain {format_days("TP")} (TP). It said dry and you got wet
            {format_days("FN")} (FN). You carried an umbrella for nothing {format_days("FP")} (FP).
            It was dry, as predicted, {format_days("TN")} (TN).""",
        key=Number(
            (tp, fn, fp, tn),
            {
                "You exchanged the two errors. A false negative is a wrong `dry`.": (
                    tp,
                    fp,
                    fn,
                    tn,
                ),
                "You took `dry` as positive: the wrong positive class.": (tn, fp, fn, tp),
            },
        ),
    )


@template(
    "01.2",
    title="Cracked bottles",
    kind="by hand",
    minutes=4,
    by_hand=True,
    section="Recall",
    hint="Start from the bottles that really are cracked. What happened to them?",
    next_hint="Divide the cracked bottles that were rejected by all the cracked bottles.",
    why="Every cracked bottle that recall does not count reaches a customer.",
)
def recall_from_counts(draw: Draw) -> Question:
    tp, fn = draw.pick(27, range(15, 70)), draw.pick(13, range(5, 40))
    fp, bottle_count = draw.pick(48, range(10, 90)), draw.pick(500, range(400, 1000, 50))
    tn = bottle_count - tp - fn - fp
    return Question(
        text=f"""
            A camera in a factory inspects {bottle_count} bottles, of which {tp + fn} are cracked.
            It rejects {tp + fp} bottles, and {tp} of those really are cracked. The positive class
            is `cracked`.

            Draw the confusion matrix on paper. What is the camera's **recall**?""",
        name="recall",
        solution=f"recall = {tp} / {tp + fn}",
        explanation=f"""
            {table(["", "Rejected", "Passed"], ["**Cracked**", tp, fn], ["**Good**", fp, tn])}

            Recall reads the row of the cracked bottles: {tp} of {tp + fn}, or {tp / (tp + fn):.3g}.
            Dividing by the {tp + fp} rejected bottles gives {tp / (tp + fp):.3g}, the
            precision.""",
        key=Number(
            tp / (tp + fn),
            {
                "That is precision: you divided by the predicted positives.": tp / (tp + fp),
                "That is accuracy: you also counted the good bottles.": (tp + tn) / bottle_count,
                "That is the recall of the good bottles: the wrong positive class.": tn / (tn + fp),
                "That is the share of cracks that are missed, one minus recall.": fn / (tp + fn),
            },
        ),
    )


@template(
    "01.3",
    title="F1 from the four cells",
    kind="write a function",
    minutes=6,
    by_hand=False,
    section="F1: one number for both",
    hint="Compute precision and recall first, then combine them. Check your brackets.",
    next_hint="F1 is 2 × precision × recall, divided by (precision + recall).",
    why="F1 never looks at the true negatives, so a crowd of easy negatives cannot flatter it.",
)
def f1_from_cells() -> Question:
    return Question(
        text="""
            Complete `f1_from_cells` so that it returns the **F1** of the positive class. Use
            no scikit-learn. You may assume that `tp` is at least 1. `check` tries your
            function on several matrices. Do you need all four arguments?""",
        name="f1_from_cells",
        solution="""
            def f1_from_cells(tp, fn, fp, tn):
                precision = tp / (tp + fp)
                recall = tp / (tp + fn)
                return 2 * precision * recall / (precision + recall)""",
        explanation="""
            `tn` is never used. You could add a million true negatives, and F1 would not move,
            while accuracy would climb to almost 1. The shorter `2 * tp / (2 * tp + fn + fp)`
            gives the same result.""",
        key=Function(
            lambda tp, fn, fp, tn: 2 * tp / (2 * tp + fn + fp),
            [(30, 10, 70, 890), (5, 45, 1, 149), (8, 0, 0, 12), (60, 25, 15, 20)],
            {
                "That is the arithmetic mean of precision and recall. F1 is their harmonic mean.": (
                    lambda tp, fn, fp, tn: (tp / (tp + fp) + tp / (tp + fn)) / 2
                ),
                "That is half of F1: the factor 2 is missing.": (
                    lambda tp, fn, fp, tn: tp / (2 * tp + fn + fp)
                ),
                "That is accuracy, which also counts the true negatives.": (
                    lambda tp, fn, fp, tn: (tp + tn) / (tp + fn + fp + tn)
                ),
            },
        ),
    )


@template(
    "01.4",
    title="A smoke alarm",
    kind="compute",
    minutes=5,
    by_hand=False,
    section="Precision",
    hint="Import `precision_score` from `sklearn.metrics`. It needs both lists and `pos_label`.",
    next_hint='Call `precision_score(actual, predicted, pos_label="fire")`, with the truth first.',
    why="Most alarms are false. A low precision is acceptable when a miss costs far more.",
)
def precision_from_labels(draw: Draw) -> Question:
    tp, fn = draw.pick(7, range(6, 20)), draw.pick(1, range(1, 3))
    fp = draw.pick(25, range(21, 60))
    tn = 200 - tp - fn - fp
    return Question(
        text="""
            These lists hold what really happened in 200 smoky kitchens, a fire or only burnt toast,
            and what a smart smoke alarm made of it. Use scikit-learn to compute the alarm's
            **precision** for `fire`.""",
        given=f"""
            actual = ["fire"] * {tp + fn} + ["toast"] * {fp + tn}
            predicted = ["fire"] * {tp} + ["toast"] * {fn + tn} + ["fire"] * {fp}""",
        name="alarm_precision",
        solution="""
            from sklearn.metrics import precision_score

            alarm_precision = precision_score(actual, predicted, pos_label="fire")
            print(f"{alarm_precision:.3f}")""",
        explanation=f"""
            The alarm rang {tp + fp} times, and {tp} of those were fires: {tp / (tp + fp):.3g}. The
            truth goes first. With the lists exchanged, you would get {tp} of {tp + fn}, which is
            the recall. For a smoke alarm this is a sensible balance, since a false alarm costs a
            minute and a missed fire may cost the house.""",
        key=Number(
            tp / (tp + fp),
            {
                "That is recall. Did you pass the predictions first?": tp / (tp + fn),
                "That is the precision of `toast`: the wrong positive class.": tn / (tn + fn),
            },
        ),
    )


@template(
    "01.5",
    title="The most accurate model",
    kind="find the flaw",
    minutes=7,
    by_hand=True,
    section="The cost of a mistake picks the metric",
    hint="For each model, multiply each kind of mistake by its price, and add.",
    why="The cheapest model has neither the best accuracy, the best precision nor the best recall.",
)
def lowest_cost_model() -> Question:
    return Question(
        text="""
            > We tested four models that warn of pump failures on 2,000 pumps. Model A is the
            most accurate, so we will use it.

            | Model | TP | FN | FP | TN | Accuracy |
            | --- | --- | --- | --- | --- | --- |
            | A | 0 | 30 | 0 | 1,970 | 0.985 |
            | B | 12 | 18 | 20 | 1,950 | 0.981 |
            | C | 24 | 6 | 110 | 1,860 | 0.942 |
            | D | 30 | 0 | 770 | 1,200 | 0.615 |

            A missed failure costs €2,000 and a needless inspection costs €50. Right
            predictions cost nothing extra. What is wrong with the reasoning? Which model has
            the **lowest total cost**: `"A"`, `"B"`, `"C"` or `"D"`?""",
        name="cheapest",
        solution="""
            mistakes = {"A": (30, 0), "B": (18, 20), "C": (6, 110), "D": (0, 770)}
            for name, (fn, fp) in mistakes.items():
                print(f"{name}: €{2000 * fn + 50 * fp:,}")

            cheapest = "C"
            """,
        explanation="""
            Model A never gives a warning. It is the lazy baseline, and it is the most
            expensive of the four. B has the best precision and D the best recall, but C has
            the balance that suits these prices: €17,500 against A's €60,000.""",
        key=Choice(
            "C",
            {
                "A is the most accurate, but it only predicts the majority: it "
                "finds no failure.": "A",
                "B has the best precision, but add up the price of its missed failures.": "B",
                "D has perfect recall, but add up the price of its needless inspections.": "D",
            },
            fillers=["model"],
        ),
    )


@template(
    "01.6",
    title="Closing accounts",
    kind="choose and defend",
    minutes=4,
    by_hand=True,
    section="The cost of a mistake picks the metric",
    hint="Which mistake does the website fear, and which score counts that mistake?",
    why="Precision counts the costly mistake. Recall beside it shows how many fakes remain.",
)
def metric_for_closing_accounts() -> Question:
    return Question(
        text="""
            A website closes accounts automatically when a model says that they are fake. One
            account in a hundred is fake, and `fake` is the positive class. A real customer who
            is locked out never comes back. A fake account that slips through does little harm,
            and the staff usually find it later.

            Which score should lead your report: `"accuracy"`, `"precision"` or `"recall"`? Say
            why, and which score you would show beside it.""",
        name="metric",
        solution='metric = "precision"',
        explanation="""
            The mistake that hurts is closing a real account, a false positive. Precision tells
            you how many of the closed accounts deserved it. A model could reach perfect
            precision by closing one obvious fake and nothing else, so show recall beside it.""",
        key=Choice(
            "precision",
            {
                "Recall counts the fakes that slip through, and those do little harm.": "recall",
                "Accuracy rewards the majority: closing nothing is already 99% "
                "accurate.": "accuracy",
            },
            spellings={"recall": ["sensitivity", "true positive rate", "TPR"]},
            fillers=["the", "score"],
        ),
    )


@template(
    "01.7",
    title="Is the sensor worth having?",
    kind="compute",
    minutes=6,
    by_hand=False,
    section="The cost of a mistake picks the metric",
    hint="Count each kind of mistake and multiply it by its price. With no sensor, what is missed?",
    next_hint="`confusion_matrix(truth, prediction).ravel()` gives TN, FP, FN, TP, in that order.",
    why="The sensor is less accurate than doing nothing, and it still saves money.",
)
def model_and_baseline_costs(draw: Draw) -> Question:
    leaked = outcomes(draw, np.full(1000, draw.uniform(-3.2, -2.6)))
    warned = outcomes(draw, np.where(leaked, 1.2, -2.2))
    fn_cost, fp_cost = int(draw.randint(6, 16)) * 100, int(draw.randint(3, 9)) * 10
    tn, fp, fn, tp = np.bincount(2 * leaked + warned, minlength=4).tolist()
    cost, baseline_cost = fn_cost * fn + fp_cost * fp, fn_cost * (tp + fn)
    draw.require(cost < baseline_cost and fp > tp)
    return Question(
        text=f"""
            The simulated table `pipes` has a row for each of 1,000 water pipes. `leaked` is 1 if
            the pipe leaked, and `warned` is 1 if a sensor warned of a leak. A missed leak costs
            €{fn_cost:,}, a false alarm costs €{fp_cost}, and right predictions cost nothing.

            What is the **total cost with the sensor**, and what is the **total cost of never
            warning**?""",
        notebook_instruction="Give a pair of whole numbers, in that order.",
        labels=("Total cost with the sensor (euros)", "Total cost of never warning (euros)"),
        tables={"pipes": pd.DataFrame({"leaked": leaked, "warned": warned})},
        name="pipe_costs",
        solution=f"""
            from sklearn.metrics import confusion_matrix

            tn, fp, fn, tp = confusion_matrix(pipes["leaked"], pipes["warned"]).ravel()
            pipe_costs = ({fn_cost} * fn + {fp_cost} * fp, {fn_cost} * (tp + fn))""",
        explanation=f"""
            The sensor misses {fn} leaks and raises {fp} false alarms, which costs €{cost:,}. Never
            warning misses all {tp + fn} leaks, which costs €{baseline_cost:,}. Accuracy would
            choose wrongly: {(tp + tn) / 1000:.1%} for the sensor and {(tn + fp) / 1000:.1%} for
            never warning.""",
        key=Number(
            (cost, baseline_cost),
            {
                "You exchanged the two errors. A false negative is a missed leak.": (
                    (fn_cost * fp + fp_cost * fn, baseline_cost)
                ),
                "You charged for every warning, but only a false one costs money.": (
                    (cost + fp_cost * tp, baseline_cost)
                ),
                "Never warning misses every leak, not only those that the sensor missed.": (
                    (cost, fn_cost * fn)
                ),
            },
        ),
    )

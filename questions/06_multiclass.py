"""More than two classes"""

import numpy as np
import pandas as pd
from sklearn.metrics import (
    accuracy_score,
    balanced_accuracy_score,
    f1_score,
    precision_score,
)
from sklearn.model_selection import cross_validate
from sklearn.tree import DecisionTreeClassifier

from course_utils.exercises import Choice, Draw, Function, Number, Question, template
from course_utils.exercises.writing import cut, listed, measurements, run, summed, table

MESSAGE_MATRIX = np.array([[132, 12, 6], [10, 26, 4], [5, 1, 4]])


def _draw_message_matrix(draw: Draw) -> tuple[np.ndarray, str]:
    """Return a confusion matrix of messages, and its description."""
    low, high = [[90, 8, 6], [2, 18, 2], [1, 1, 4]], [[160, 35, 25], [10, 45, 9], [7, 5, 14]]
    matrix, teams = (
        draw.vary(MESSAGE_MATRIX, draw.randint(low, high)),
        ["billing", "delivery", "fraud"],
    )
    rows = ([f"**Actual {team}**", *row] for team, row in zip(teams, matrix, strict=True))
    return matrix, (
        "A shop's model sends each customer's message to one of three teams. Here are "
        f"{matrix.sum()} test messages.\n\n"
        + table(["", *(f"Predicted {team}" for team in teams)], *rows)
    )


def _simulate_tickets(draw: Draw, size: int) -> pd.DataFrame:
    """Return support tickets in three classes of unequal size."""
    tickets, severity = measurements(draw, size, words=60, hours_down=3, users=12)
    severity += draw.normal(0, draw.uniform(0.3, 0.7), size)
    return tickets.assign(
        urgency=np.array(["low", "medium", "high"])[np.digitize(severity, [0.6, 1.5])]
    )


def _compute_precision(matrix: np.ndarray) -> np.ndarray:
    return matrix.diagonal() / matrix.sum(axis=0)


def _compute_recall(matrix: np.ndarray) -> np.ndarray:
    return _compute_precision(matrix.T)


def _compute_f1(precision: np.ndarray, recall: np.ndarray) -> np.ndarray:
    return 2 * precision * recall / (precision + recall)


@template(
    "06.1",
    title="Sorting the inbox",
    kind="by hand",
    minutes=4,
    by_hand=True,
    section="One class at a time",
    hint="Find the cell where fraud is called fraud, then the totals of its row and its column.",
    next_hint="Divide the bottom right cell by its column's total, and then by its row's total.",
    why="The overall accuracy says nothing of this: the rarest class is served worst.",
)
def class_precision_and_recall(draw: Draw) -> Question:
    matrix, description = _draw_message_matrix(draw)
    precision, recall = _compute_precision(matrix), _compute_recall(matrix)
    draw.require(precision.argmin() == recall.argmin() == 2)
    tp, column, row = matrix[2, 2], matrix[:, 2], matrix[2]
    return Question(
        text=f"""
            {description}

            What are the **precision and recall for fraud**?""",
        notebook_instruction="Give a pair: `(precision, recall)`.",
        labels=("Precision for fraud", "Recall for fraud"),
        name="fraud_scores",
        solution=f"fraud_scores = ({tp} / ({summed(column)}), {tp} / ({summed(row)}))",
        explanation=f"""
            The fraud team receives the last column, {column.sum()} messages, and {tp} of them
            belong there: precision {precision[2]:.3g}. The real reports of fraud are the last row,
            {row.sum()} messages, and the same {tp} arrive: recall {recall[2]:.3g}. Mix-ups
            between billing and delivery play no part in either number.""",
        key=Number(
            (precision[2], recall[2]),
            {
                "You exchanged precision and recall. Precision divides by the column's total.": (
                    (recall[2], precision[2])
                ),
                "Those are macro averages. The question is about one class.": (
                    (precision.mean(), recall.mean())
                ),
            },
        ),
    )


@template(
    "06.2",
    title="How much was luck?",
    kind="by hand",
    minutes=7,
    by_hand=True,
    section="Cohen's kappa",
    hint="For each class, multiply its share of the rows by its share of the columns. Add up.",
    next_hint="That sum of products is chance. Kappa is (accuracy − chance) / (1 − chance).",
    why="With one large class, much of the accuracy can be had by luck, and kappa removes that.",
)
def kappa_by_hand(draw: Draw) -> Question:
    matrix, description = _draw_message_matrix(draw)
    total, row_totals, column_totals = matrix.sum(), matrix.sum(axis=1), matrix.sum(axis=0)
    actual, predicted = row_totals / total, column_totals / total
    accuracy, chance = matrix.trace() / total, actual @ predicted
    products = [f"{row} * {column}" for row, column in zip(row_totals, column_totals, strict=True)]

    def compute_kappa(chance_agreement: float) -> float:
        return (accuracy - chance_agreement) / (1 - chance_agreement)

    return Question(
        text=f"""
            {description}

            What is **Cohen's kappa** for the whole table? Give one number.""",
        name="kappa",
        solution=f"""
            accuracy = ({summed(matrix.diagonal())}) / {total}
            chance = ({summed(products)}) / {total}**2
            kappa = (accuracy - chance) / (1 - chance)
            print(f"accuracy {{accuracy:.3f}}, chance {{chance:.3f}}, kappa {{kappa:.3f}}")""",
        explanation=f"""
            The rows add up to {listed(row_totals)}, and the columns to {listed(column_totals)}.
            Most messages are about billing, so shuffled predictions would already be right for
            {chance:.0%}. The model's {accuracy:.0%} covers {compute_kappa(chance):.0%} of the way
            from there to 100%.""",
        key=Number(
            compute_kappa(chance),
            {
                "That is accuracy, with the lucky answers still in it.": accuracy,
                "That is the accuracy by chance: one step is left.": chance,
                "You subtracted chance, but did not divide by 1 − chance.": accuracy - chance,
                "You took a third as chance. That needs equal classes.": compute_kappa(1 / 3),
                "You took the largest class's share as chance. Kappa shuffles the predictions.": (
                    compute_kappa(actual.max())
                ),
                "You used the row totals twice. Chance needs the column totals too.": (
                    compute_kappa(actual @ actual)
                ),
                "That is MCC, which is close to kappa but does not divide by 1 − chance.": (
                    (accuracy - chance)
                    / np.sqrt((1 - actual @ actual) * (1 - predicted @ predicted))
                ),
            },
        ),
    )


@template(
    "06.3",
    title="Macro F1 from a matrix",
    kind="write a function",
    minutes=8,
    by_hand=False,
    section="Average last",
    hint="Get an array of precisions and an array of recalls. Average only in the last step.",
    next_hint="Divide the diagonal by the column totals and by the row totals. Then get each F1.",
    why="Each class has one vote, and it must have both precision and recall to score well.",
)
def macro_f1_function() -> Question:
    four_classes = np.array([[50, 2, 3, 5], [9, 4, 1, 6], [1, 0, 8, 1], [0, 1, 0, 3]])
    return Question(
        text="""
            Write `macro_f1` without scikit-learn, returning one number. `matrix` is a square
            NumPy array of any size, with the truth in its rows. No cell on its diagonal is
            zero. `check` tries your function on several matrices.""",
        name="macro_f1",
        solution='''
            def macro_f1(matrix: np.ndarray):
                """Return the macro F1 of a confusion matrix."""
                precision = matrix.diagonal() / matrix.sum(axis=0)
                recall = matrix.diagonal() / matrix.sum(axis=1)
                return np.mean(2 * precision * recall / (precision + recall))''',
        explanation="""
            `precision` and `recall` are arrays with one value per class, so the F1 formula
            gives an array too. The mean comes last. Averaging the two arrays first gives
            another number, which is never lower and usually higher.""",
        key=Function(
            lambda matrix: _compute_f1(_compute_precision(matrix), _compute_recall(matrix)).mean(),
            [(np.array([[70, 25], [1, 4]]),), (MESSAGE_MATRIX,), (four_classes,)],
            {
                "That is the F1 of macro precision and macro recall: you averaged too early.": (
                    lambda matrix: _compute_f1(
                        _compute_precision(matrix).mean(), _compute_recall(matrix).mean()
                    )
                ),
                "That is weighted F1. In the macro average every class counts equally.": (
                    lambda matrix: np.average(
                        _compute_f1(_compute_precision(matrix), _compute_recall(matrix)),
                        weights=matrix.sum(axis=1),
                    )
                ),
                "That is micro F1, which equals accuracy.": lambda matrix: (
                    matrix.trace() / matrix.sum()
                ),
                "You took the arithmetic mean of precision and recall. "
                "F1 is their harmonic mean.": (
                    lambda matrix: np.mean([_compute_precision(matrix), _compute_recall(matrix)])
                ),
            },
        ),
    )


@template(
    "06.4",
    title="Which part of town?",
    kind="compute",
    minutes=7,
    by_hand=False,
    section="Balanced accuracy",
    hint="Predict the test rows, and give `balanced_accuracy_score` the truth first.",
    next_hint="Call `balanced_accuracy_score(y_test, tree.predict(X_test))`.",
    why="The small regions count as much as the large ones here, so they cannot be ignored.",
)
def balanced_accuracy_of_regions() -> Question:
    given_code = """
        from sklearn.tree import DecisionTreeClassifier

        from course_utils import load_data, prep_data

        homes = load_data("melb_data.csv")[["Price", "Distance", "Regionname"]].dropna()
        X_train, X_test, y_train, y_test = prep_data(homes, "Regionname", seed=7, stratify=True)
        tree = DecisionTreeClassifier(min_samples_leaf=10, random_state=7).fit(X_train, y_train)"""
    X_train, X_test, y_train, y_test, tree = run(
        given_code, "X_train, X_test, y_train, y_test, tree"
    )
    y_pred = tree.predict(X_test)
    return Question(
        text="""
            This tree guesses which of Melbourne's eight regions a home is in, from its price
            and its distance to the centre. What is its **balanced accuracy** on the test rows?
            Compare it with the accuracy, and find out which regions cause the gap.""",
        given=given_code,
        name="region_score",
        solution="""
            from sklearn.metrics import balanced_accuracy_score

            y_pred = tree.predict(X_test)
            region_score = balanced_accuracy_score(y_test, y_pred)
            print(
                f"balanced accuracy {region_score:.3f}, accuracy {tree.score(X_test, y_test):.3f}"
            )
            (y_test == y_pred).groupby(y_test).agg(recall="mean", homes="size").round(2)""",
        explanation="""
            Balanced accuracy is the plain mean of the `recall` column, and its baseline is
            1/8. The gap comes from the three small regions, whose names end in Victoria.
            Accuracy hardly sees their homes, but here they have three of the eight votes: low
            recalls there pull the score below accuracy, and high ones lift it above. A recall
            from so few homes is uncertain, which makes balanced accuracy the noisier of the
            two scores.""",
        key=Number(
            balanced_accuracy_score(y_test, y_pred),
            {
                "That is plain accuracy, in which the large regions outvote the small ones.": (
                    accuracy_score(y_test, y_pred)
                ),
                "That is macro precision. Did you pass the predictions first?": (
                    precision_score(y_test, y_pred, average="macro", zero_division=np.nan)
                ),
                "That is the score on the training rows, which the tree has already seen.": (
                    balanced_accuracy_score(y_train, tree.predict(X_train))
                ),
                "That is macro F1, which also counts precision.": (
                    f1_score(y_test, y_pred, average="macro")
                ),
                "That is weighted F1, in which the large regions count most.": (
                    f1_score(y_test, y_pred, average="weighted")
                ),
            },
        ),
    )


@template(
    "06.5",
    title="The factory's favourite",
    kind="find the flaw",
    minutes=5,
    by_hand=True,
    section="Which model is better?",
    hint="Which score gives each of the three classes the same weight? Compute it for each model.",
    why="It is not the most accurate model, but it has the best mean recall of the three.",
)
def best_model_by_balanced_accuracy() -> Question:
    return Question(
        text="""
            A camera sorts parts into sound (90% of them), scratched (6%) and cracked (4%). The
            factory has said that recognising each of the three classes matters equally. These
            results come from validation folds.

            | Model | Recall, sound | Recall, scratched | Recall, cracked | Accuracy |
            | --- | --- | --- | --- | --- |
            | A | 1.00 | 0.00 | 0.00 | 0.900 |
            | B | 0.85 | 0.75 | 0.65 | 0.836 |
            | C | 0.30 | 0.90 | 0.85 | 0.358 |

            > Model A is the most accurate and never rejects a sound part. We recommend it.

            Find the flaw. Which model fits the factory's wish best: `"A"`, `"B"` or `"C"`?""",
        name="model",
        solution='model = "B"',
        explanation="""
            Model A calls every part sound, and the factory could do that with the camera
            switched off. Equal weight for recognising each class means balanced accuracy:
            0.333 for A, 0.750 for B and 0.683 for C. C finds more faults than B, but it also
            rejects seven of every ten sound parts.""",
        key=Choice(
            "B",
            {
                "That is the most accurate model, but it only ever predicts the majority.": "A",
                "That model finds the most faults, but look at its recall of sound parts. All "
                "three classes count.": "C",
            },
            fillers=["model"],
        ),
    )


@template(
    "06.6",
    title="Parcels",
    kind="choose and defend",
    minutes=4,
    by_hand=True,
    section="Three ways to average",
    hint="What does the company pay for: each badly served depot, or each misrouted parcel?",
    why="Micro F1 is accuracy, and when every mistake costs the same, accuracy is the bill.",
)
def averaging_method_for_parcels() -> Question:
    return Question(
        text="""
            A model reads addresses and sends each parcel to one of 40 depots. Some depots get
            a thousand times as many parcels as others. Every misrouted parcel costs the
            company 4 euros, wherever it was going, and the company wants the lowest total
            cost.

            Which score should choose the model: `"macro F1"`, `"micro F1"` or `"balanced
            accuracy"`? Say why, and who might object.""",
        name="metric",
        solution='metric = "micro F1"',
        explanation="""
            The cost is 4 euros times the number of mistakes, and micro F1, being accuracy,
            counts exactly those. Unequal classes are not in themselves a reason for a macro
            average: the costs decide. The customers of a small depot might object, since most
            of their parcels could go astray without moving the score. So look at the recall of
            each depot as well.""",
        key=Choice(
            "micro F1",
            {
                "Macro F1 lets a tiny depot count as much as a huge one, but the bill is per "
                "parcel.": "macro F1",
                "Balanced accuracy makes a parcel for a small depot weigh more than the others, "
                "but each costs the same.": "balanced accuracy",
            },
            fillers=["the", "score", "f1", "average"],
        ),
    )


@template(
    "06.7",
    title="How urgent is this ticket?",
    kind="fit a model",
    minutes=7,
    by_hand=False,
    section="The averages come apart",
    hint="Fit on the training rows, predict the test rows, and ask `f1_score` for each `average`.",
    next_hint='Call `f1_score` twice, with `average="macro"` and then with `average="micro"`.',
    why="The gap between the two averages shows that the small classes are served worse.",
)
def macro_and_micro_f1(draw: Draw) -> Question:
    train, test = cut(_simulate_tickets(draw, 1000), 600)
    features = ["words", "hours_down", "users"]
    tree = DecisionTreeClassifier(max_depth=4, random_state=0).fit(
        train[features], train["urgency"]
    )
    test_labels, train_labels = (
        (rows["urgency"], tree.predict(rows[features])) for rows in (test, train)
    )
    macro, micro, weighted = (
        f1_score(*test_labels, average=average) for average in ("macro", "micro", "weighted")
    )
    draw.require(macro < micro - 0.05)
    return Question(
        text="""
            A help desk sorts simulated tickets by `urgency`: low, medium or high. Fit `ticket_tree`
            on `tickets_train`. What are its **macro F1 and micro F1** on `tickets_test`?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("Macro F1", "Micro F1"),
        tables={"tickets_train": train, "tickets_test": test},
        given="""
            from sklearn.tree import DecisionTreeClassifier

            ticket_features = ["words", "hours_down", "users"]
            ticket_tree = DecisionTreeClassifier(max_depth=4, random_state=0)""",
        name="ticket_scores",
        solution="""
            from sklearn.metrics import f1_score

            ticket_tree.fit(tickets_train[ticket_features], tickets_train["urgency"])
            truth = tickets_test["urgency"]
            y_pred = ticket_tree.predict(tickets_test[ticket_features])
            ticket_scores = [f1_score(truth, y_pred, average=way) for way in ("macro", "micro")]
            print(np.round(ticket_scores, 3))""",
        explanation=f"""
            Micro F1 is accuracy: {micro:.2f}, beside {np.mean(test["urgency"] == "low"):.2f} for
            calling every ticket low. Macro F1 is only {macro:.2f}, because the two small classes
            have two of its three votes.""",
        key=Number(
            (macro, micro),
            {
                "You took weighted F1 for macro F1. In the macro average, classes count equally.": (
                    (weighted, micro)
                ),
                "You took weighted F1 for micro F1, which pools the counts.": (macro, weighted),
                "Those are the scores on the training rows.": (
                    (f1_score(*train_labels, average="macro"), accuracy_score(*train_labels))
                ),
            },
        ),
    )


@template(
    "06.8",
    title="Let the right score choose",
    kind="choose on folds",
    minutes=9,
    by_hand=False,
    section="Which model is better?",
    hint="Which score gives each class's recall the same weight? Pass its name as `scoring`.",
    next_hint='Call `cross_val_score` for each tree with `cv=5, scoring="balanced_accuracy"`.',
    why="The score that you choose by decides which model you get.",
)
def cross_validated_balanced_accuracy(draw: Draw) -> Question:
    requests = _simulate_tickets(draw, 600)
    X, y = requests.drop(columns="urgency").to_numpy(), requests["urgency"].to_numpy(dtype=str)
    unweighted, weighted = (
        pd.DataFrame(
            cross_validate(
                DecisionTreeClassifier(max_depth=3, class_weight=weights, random_state=0),
                X,
                y,
                scoring=["accuracy", "balanced_accuracy", "f1_macro"],
            )
        ).mean()
        for weights in (None, "balanced")
    )
    balanced_accuracy, accuracy, f1 = (
        (unweighted[f"test_{score}"], weighted[f"test_{score}"])
        for score in ("balanced_accuracy", "accuracy", "f1_macro")
    )
    draw.require(
        balanced_accuracy[1] > balanced_accuracy[0] + 0.01 and accuracy[1] < accuracy[0] - 0.01
    )
    return Question(
        text="""
            A help desk says that recognising each `urgency` matters equally, however rare it is.
            Cross-validate both trees on the simulated `requests`, with `cv=5` and the other columns
            as features. Use the mean of the three recalls. What is **the plain tree's score**, and
            what is **the weighted tree's score**?""",
        notebook_instruction="Give a pair, in that order. Which tree would accuracy choose?",
        labels=("Score of the plain tree", "Score of the weighted tree"),
        tables={"requests": requests},
        given="""
            from sklearn.tree import DecisionTreeClassifier

            plain = DecisionTreeClassifier(max_depth=3, random_state=0)
            weighted = DecisionTreeClassifier(max_depth=3, class_weight="balanced", random_state=0)
            """,
        name="request_scores",
        solution="""
            from sklearn.model_selection import cross_val_score

            X, y = requests.drop(columns="urgency"), requests["urgency"]
            request_scores = [
                cross_val_score(model, X, y, cv=5, scoring="balanced_accuracy").mean()
                for model in (plain, weighted)
            ]
            print(np.round(request_scores, 3))""",
        explanation=f"""
            The mean of the recalls is balanced accuracy, with a baseline of 1/3. It chooses the
            weighted tree, {balanced_accuracy[1]:.2f} against {balanced_accuracy[0]:.2f}. Accuracy,
            the default of `cross_val_score`, would choose the plain one, {accuracy[0]:.2f} against
            {accuracy[1]:.2f}.""",
        key=Number(
            balanced_accuracy,
            {
                "That is accuracy, the default score. Ask for another with `scoring`.": accuracy,
                "That is macro F1, which also counts precision.": f1,
            },
        ),
    )

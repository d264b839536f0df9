"""When the labels are wrong"""

import numpy as np
import pandas as pd

from course_utils.exercises import Draw, Number, Question, template
from course_utils.exercises.writing import outcomes, run, table


def _compute_agreement_and_chance(counts: np.ndarray) -> tuple[float, float]:
    """Each row of `counts` holds one case's votes for each label."""
    voter_count = counts[0].sum()
    agreement = (counts * (counts - 1)).sum(axis=1).mean() / (voter_count * (voter_count - 1))
    return agreement, np.sum((counts.sum(axis=0) / counts.sum()) ** 2)


def _compute_kappa(agreement: float, chance: float) -> float:
    return (agreement - chance) / (1 - chance)


@template(
    "18.1",
    title="Five readers, four reviews",
    kind="by hand",
    minutes=8,
    by_hand=True,
    section="Fleiss's kappa",
    hint="First find the agreement on each review. Then find chance from the columns' totals.",
    next_hint="For a review, add up c × (c − 1) and divide by 5 × 4. Chance is the sum of the "
    "squared shares of the three labels.",
    why="Kappa says how much of the agreement comes from really reading the reviews.",
)
def fleiss_kappa(draw: Draw) -> Question:
    fresh_counts = np.array(
        [draw.multinomial(5, draw.dirichlet([0.8, 0.4, 0.5])) for _ in range(4)]
    )
    counts = draw.vary(np.array([[5, 0, 0], [4, 1, 0], [1, 1, 3], [0, 1, 4]]), fresh_counts)
    draw.require(counts.sum(axis=0).all())
    agreement, chance = _compute_agreement_and_chance(counts)
    kappa = _compute_kappa(agreement, chance)
    draw.require(0.1 < kappa < 0.9)
    rows = [[f"Review {number}", *row] for number, row in enumerate(counts, 1)]
    return Question(
        text=f"""
            Five people each labelled four reviews of a hotel. The table counts their votes.

            {table(["", "Good", "Mixed", "Bad"], *rows)}

            What is **Fleiss's kappa**?""",
        name="kappa",
        solution=f"""
            counts = np.array({counts.tolist()})
            agreement = (counts * (counts - 1)).sum(axis=1).mean() / (5 * 4)
            chance = ((counts.sum(axis=0) / 20) ** 2).sum()
            kappa = (agreement - chance) / (1 - chance)
            print(f"{{kappa:.3f}}")""",
        explanation=f"""
            Two different readers agree {agreement:.1%} of the time, and chance would give
            {chance:.1%}. That makes a kappa of {kappa:.3f}. Four reviews are enough to practise the
            formula, and far too few to trust the result.""",
        key=Number(
            kappa,
            {
                "That is the agreement, before chance is taken out.": agreement,
                "You let a reader agree with themselves. Use c × (c − 1), not c².": (
                    _compute_kappa(((counts / 5) ** 2).sum(axis=1).mean(), chance)
                ),
                "Chance is not a third here, because the labels are not equally common.": (
                    _compute_kappa(agreement, 1 / 3)
                ),
            },
        ),
    )


@template(
    "18.2",
    title="What the test will say",
    kind="by hand",
    minutes=5,
    by_hand=True,
    section="One model, several scores",
    hint="There are two ways in which the model can match a label.",
    next_hint="Add the chance that both are right to the chance that both are wrong.",
    why="A noisy test takes points from right answers, and gives a few back to wrong ones.",
)
def accuracy_against_noisy_labels(draw: Draw) -> Question:
    accuracy, noise = draw.pick(90, range(70, 97)) / 100, draw.pick(15, range(5, 26)) / 100
    both_right, both_wrong = accuracy * (1 - noise), (1 - accuracy) * noise
    return Question(
        text=f"""
            A filter sorts emails into spam and not spam, and is truly right {accuracy:.0%} of
            the time. In its test set, a random {noise:.0%} of the labels were switched to the
            other class by mistake. What **accuracy** do you expect the test to report? Give it
            as a decimal.""",
        name="measured",
        solution=f"""
            measured = {accuracy:g} * (1 - {noise:g}) + (1 - {accuracy:g}) * {noise:g}
            print(f"{{measured:.3f}}")""",
        explanation=f"""
            The filter and the label are both right on {both_right:.1%} of the emails. They are both
            wrong on {both_wrong:.1%}, and with two classes those match too. A perfect filter would
            score {1 - noise:.0%}: that is this test's ceiling. This formula needs mistakes
            that strike at random, and real ones gather on the hard cases.""",
        key=Number(
            both_right + both_wrong,
            {
                "You left out the emails on which both are wrong. Those match too.": both_right,
                "Not every switched label costs a point: the filter can be wrong there too.": (
                    accuracy - noise
                ),
                "That is the ceiling, which a perfect filter would score.": 1 - noise,
            },
        ),
    )


@template(
    "18.3",
    title="We fixed the test set",
    kind="find the flaw",
    minutes=7,
    by_hand=True,
    section="Which of the two is wrong?",
    hint="Which rows did the team never check, and how many of those have a wrong label?",
    next_hint="Start from the matches. Add the disputes that the model won, and take away the "
    "matches that you expect to be wrong.",
    why="A fair repair looks for lost points as hard as it looks for gained ones.",
)
def accuracy_after_label_audit(draw: Draw) -> Question:
    matches, gained = draw.pick(1640, range(1400, 1760, 20)), draw.pick(180, range(90, 220, 2))
    both_wrong = draw.pick(14, range(6, 22))
    lost, claimed_accuracy = matches * both_wrong / 200, (matches + gained) / 2000
    accuracy = (matches + gained - lost) / 2000
    return Question(
        text=f"""
            > Our yes-or-no model matched {matches:,} of 2,000 test labels. An expert checked all
            the other rows, and found that the model was right on {gained} of them. So its accuracy
            is really {claimed_accuracy:.1%}.

            You give the same expert 200 random rows from the {matches:,} that matched. On
            {both_wrong} of them, the label and the model are both wrong. Find the flaw, then
            estimate the model's **accuracy** by the expert's labels, on all 2,000 rows.""",
        name="fair_accuracy",
        solution=f"""
            fair_accuracy = ({matches} * (1 - {both_wrong} / 200) + {gained}) / 2000
            print(f"{{fair_accuracy:.3f}}")""",
        explanation=f"""
            The team checked only rows on which the score could rise. Your sample says that
            {both_wrong / 200:.1%} of the matches are wrong, which is about {lost:.0f} rows. That
            leaves {accuracy:.1%}, not {claimed_accuracy:.1%}.""",
        key=Number(
            accuracy,
            {
                "That is the team's figure, which takes every match for right.": claimed_accuracy,
                "You took away only the rows that were seen. They stand for all the matches.": (
                    claimed_accuracy - both_wrong / 2000
                ),
                "The sample's share applies to the matches, not to all the rows.": (
                    claimed_accuracy - both_wrong / 200
                ),
                "You left out the disputes that the model won.": (matches - lost) / 2000,
            },
        ),
    )


@template(
    "18.4",
    title="Three doctors and a model",
    kind="run an evaluation",
    minutes=9,
    by_hand=False,
    section="One model, several scores",
    hint="The majority says 1 where at least two of the three doctors do.",
    next_hint="Compare `model` with each doctor's column and average the three accuracies. Then "
    "compare it with `sum(axis=1) >= 2`.",
    why="The same predictions get two scores, so a report must say how its labels were made.",
)
def accuracy_against_rater_and_majority(draw: Draw) -> Question:
    log_odds = draw.normal(draw.uniform(-1.5, -0.3), draw.uniform(2, 3.5), 600)
    doctors = pd.DataFrame({f"doctor_{name}": outcomes(draw, log_odds) for name in "abc"})
    y_pred = (log_odds + draw.normal(0, draw.uniform(0.5, 2), len(log_odds)) > 0).astype(int)
    matches = doctors.eq(y_pred, axis=0).sum(axis=1)
    rater_accuracy, majority_accuracy = matches.mean() / 3, np.mean(matches >= 2)
    is_unanimous = matches.isin([0, 3])
    agreement = (1 + 2 * is_unanimous.mean()) / 3
    majority_class_rate = max(doctors.to_numpy().mean(), 1 - doctors.to_numpy().mean())
    draw.require(majority_accuracy > rater_accuracy + 0.02)
    return Question(
        text="""
            Three doctors and a model each said whether a scan shows a broken bone (1) or not (0).
            The table `scans` is simulated. What is the model's **accuracy** against one doctor,
            averaged over the three, and what is it against their majority vote?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("Mean accuracy against one doctor", "Accuracy against the majority vote"),
        tables={"scans": doctors.assign(model=y_pred)},
        name="scan_scores",
        solution="""
            doctors = scans[["doctor_a", "doctor_b", "doctor_c"]]
            against_one = doctors.eq(scans["model"], axis=0).mean().mean()
            against_majority = ((doctors.sum(axis=1) >= 2) == scans["model"]).mean()
            scan_scores = (against_one, against_majority)
            print(np.round(scan_scores, 3))""",
        explanation=f"""
            The model scores {rater_accuracy:.1%} against one doctor and {majority_accuracy:.1%}
            against the majority, which makes fewer slips. Read the first figure beside
            {agreement:.1%} for one doctor against another, and {majority_class_rate:.1%} for always
            giving the commoner label.""",
        key=Number(
            (rater_accuracy, majority_accuracy),
            {
                "You counted a scan as right if any doctor agrees. Use the majority.": (
                    (rater_accuracy, np.mean(matches >= 1))
                ),
                "You asked all three doctors to agree with the model. Two are enough.": (
                    (rater_accuracy, np.mean(matches == 3))
                ),
                "You dropped the scans on which the doctors differ, which are the hard ones.": (
                    (rater_accuracy, np.mean(matches[is_unanimous] == 3))
                ),
            },
        ),
    )


@template(
    "18.5",
    title="Happy or not?",
    kind="run an evaluation",
    minutes=8,
    by_hand=False,
    section="Fleiss's kappa",
    hint="Make a table with two columns: the votes for happiness, and all the other votes.",
    next_hint="On that table, compute the agreement and chance anew, as the lesson does for ten.",
    why="Noise belongs to the question as well as to the voters, so measure it on your own task.",
)
def binary_fleiss_kappa() -> Question:
    given_code = """
        from course_utils import load_data

        votes = load_data("ferplus_votes.csv")
        votes = votes[votes.sum(axis=1) == 10]"""
    (votes,) = run(given_code, "votes")
    happy_votes = votes["happiness"].to_numpy()
    agreement, chance = _compute_agreement_and_chance(
        np.column_stack([happy_votes, 10 - happy_votes])
    )
    ten_agreement, ten_chance = _compute_agreement_and_chance(votes.to_numpy())
    return Question(
        text="""
            A camera needs to know only whether a face looks happy. Treat the nine other labels
            as one, "not happy". What is **Fleiss's kappa** for this question? Would you trust a
            test set with one vote per picture more for this question than for all ten labels?""",
        given=given_code,
        name="happy_kappa",
        solution="""
            counts = np.column_stack([votes["happiness"], 10 - votes["happiness"]])
            agreement = (counts * (counts - 1)).sum(axis=1).mean() / (10 * 9)
            chance = ((counts.sum(axis=0) / counts.sum()) ** 2).sum()
            happy_kappa = (agreement - chance) / (1 - chance)
            print(f"agreement {agreement:.3f}, chance {chance:.3f}, kappa {happy_kappa:.3f}")""",
        explanation="""
            Joining labels can only raise the agreement, but it raises chance too. Here kappa
            also rises, well above the lesson's, because most disagreements were among the
            labels that we joined. The same voters give much better labels for this question.""",
        key=Number(
            _compute_kappa(agreement, chance),
            {
                "That is the agreement, before chance is taken out.": agreement,
                "That is the kappa of all ten labels.": _compute_kappa(ten_agreement, ten_chance),
                "You kept the chance of ten labels. With two it is higher.": (
                    _compute_kappa(agreement, ten_chance)
                ),
                "Chance is not a half here, because most votes are not for happiness.": (
                    _compute_kappa(agreement, 0.5)
                ),
            },
        ),
    )

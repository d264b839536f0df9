"""Benchmarks for language models"""

from math import comb

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from course_utils.exercises import Draw, Number, Question, template
from course_utils.exercises.writing import listed, run


@template(
    "19.1",
    title="Is the new version better?",
    kind="compute",
    minutes=6,
    by_hand=False,
    section="McNemar's test",
    hint="On how many questions is only the new model right? And only the old one?",
    next_hint="Take the shared right answers from each total. Give `binomtest` the new model's "
    "wins and the number of disagreements.",
    why="Only the questions on which two models disagree can say which of them is better.",
)
def mcnemar_from_totals(draw: Draw) -> Question:
    both_right, losses = draw.pick(240, range(150, 300)), draw.pick(22, range(15, 60))
    wins = losses + draw.pick(18, range(6, 24))
    new, old, discordant_count = both_right + wins, both_right + losses, wins + losses
    p_value = binomtest(wins, discordant_count).pvalue
    verdict = "a poor" if p_value < 0.05 else "still a fair"
    return Question(
        text=f"""
            On a benchmark of 500 questions, a new model gets {new} right and the old one {old}.
            There are {both_right} questions that both get right. What is the **p-value** of
            McNemar's exact test? That is a two-sided binomial test on the questions that only one
            of them gets right.""",
        name="p_value",
        solution=f"""
            from scipy.stats import binomtest

            only_new, only_old = {new} - {both_right}, {old} - {both_right}
            p_value = binomtest(only_new, only_new + only_old).pvalue
            print(f"{{p_value:.3g}}")""",
        explanation=f"""
            The new model wins {wins} of the {discordant_count} disagreements. A fair coin splits
            them at least this unevenly with a chance of {p_value:.3g}. By the custom of 0.05, luck
            is {verdict} explanation for the lead.""",
        key=Number(
            p_value,
            {
                "That counts one direction only. Either model could have been ahead.": p_value / 2,
                "You tossed a coin for every right answer. Use only the disagreements.": (
                    binomtest(new, new + old).pvalue
                ),
                "That is the new model's lead in accuracy, not a p-value.": (new - old) / 500,
            },
        ),
    )


@template(
    "19.2",
    title="Order the exam",
    kind="by hand",
    minutes=4,
    by_hand=True,
    section="Plan for the gap that matters",
    hint="The formula needs the standard deviation of the differences, and the gap as a decimal.",
    next_hint="Multiply the square root of the disagreement by 2.8, divide by the gap, and square.",
    why="This sum takes a minute, and tells you beforehand whether an exam can settle anything.",
)
def sample_size_for_power(draw: Draw) -> Question:
    disagreement = draw.pick(16, range(12, 40)) / 100
    effect_size = draw.pick(30, range(15, 55, 5)) / 1000
    deviation = np.sqrt(disagreement)
    sample_size = (2.8 * deviation / effect_size) ** 2
    return Question(
        text=f"""
            In a trial run, two models disagreed on {disagreement:.0%} of the questions. Take
            the square root of that share as the standard deviation $s$ of their differences.
            You would change models for a gap of {100 * effect_size:g} points of accuracy. **How
            many questions** give you 80% power to find such a gap, in a two-sided test at the 5%
            level? For that, the gap must be 2.8 standard errors of the mean difference. A point is
            0.01.""",
        name="needed",
        solution=f"""
            needed = (2.8 * np.sqrt({disagreement:g}) / {effect_size:g}) ** 2
            print(round(needed))""",
        explanation=f"""
            Here $s$ is {deviation:.3g}, so you need about {sample_size:,.0f} questions. With half
            as many, the gap would only just equal the margin, and every second exam would miss
            it.""",
        key=Number(
            sample_size,
            {
                "With 1.96 the power is only 50%. The factor for 80% is 2.8.": (
                    (1.96 * deviation / effect_size) ** 2
                ),
                "You used the share of disagreements as s. Take its square root.": (
                    (2.8 * disagreement / effect_size) ** 2
                ),
                "That is the square root of the number of questions.": np.sqrt(sample_size),
            },
            tolerance=0.005,  # Allows for rounding the sample size up, and for a rounded s.
        ),
    )


@template(
    "19.3",
    title="A few tries at three programs",
    kind="by hand",
    minutes=7,
    by_hand=True,
    section="pass@k from all the tries",
    hint="Work out each task's own chance that the picked tries are not all wrong.",
    next_hint="For each task, divide the ways to pick only wrong tries by all the ways to pick. "
    "Take that from 1, and then take the mean.",
    why="Averaging task by task keeps the hard tasks hard, however many tries they get.",
)
def pass_at_k(draw: Draw) -> Question:
    n, k = draw.pick(10, range(8, 15)), draw.pick(2, [2, 3])
    counts = [0, draw.pick(2, range(1, 4)), draw.pick(7, range(4, n - k + 1))]
    probabilities = [1 - comb(n - c, k) / comb(n, k) for c in counts]
    pass_rates = np.array(counts) / n
    return Question(
        text=f"""
            A model writes {n} programs for each of three tasks. Of those, {listed(counts)} pass
            their task's tests. Estimate its **pass@{k}** from all the tries.""",
        name="pass_at_k",
        solution=f"""
            from math import comb

            chances = [1 - comb({n} - c, {k}) / comb({n}, {k}) for c in {counts}]
            pass_at_k = np.mean(chances)
            print(f"{{pass_at_k:.3f}}")""",
        explanation=f"""
            The three tasks score {listed(round(chance, 3) for chance in probabilities)}. Their mean
            is {np.mean(probabilities):.3f}, beside {pass_rates.mean():.3f} for one try. Picking
            more tries does not help with the first task, which is what the shortcut overlooks.""",
        key=Number(
            np.mean(probabilities),
            {
                "That is the shortcut, which takes all tasks to be equally hard.": (
                    1 - (1 - pass_rates.mean()) ** k
                ),
                "That lets the same try be picked twice. Count picks of different tries.": (
                    np.mean(1 - (1 - pass_rates) ** k)
                ),
                "That is pass@1, the share of right tries.": pass_rates.mean(),
                "That is the score with all the tries, not with a few of them.": 2 / 3,
            },
        ),
    )


@template(
    "19.4",
    title="Mark the replies",
    kind="run an evaluation",
    minutes=10,
    by_hand=False,
    section="Mark the final answer",
    hint="Look at some replies first. In how many ways is the same number spelled?",
    next_hint="Extract what follows `Total: `, remove the commas, convert with `pd.to_numeric`, "
    "and compare with the key.",
    why="You wrote a marking rule that is fair to spelling, and gives nothing for giving up.",
)
def accuracy_of_written_replies(draw: Draw) -> Question:
    size = 300
    correct_totals = 5 * draw.randint(20, 500, size)
    is_unanswered = draw.rand(size) < draw.uniform(0.05, 0.15)
    is_right = (draw.rand(size) < draw.uniform(0.4, 0.85)) & ~is_unanswered
    totals = np.where(is_right, correct_totals, correct_totals + 5 * draw.randint(1, 40, size))
    drafts = np.where(draw.rand(size) < 0.4, correct_totals, correct_totals - 15)
    formats = draw.choice(["{}", "{:,}", "{}.00"], size, p=[0.6, 0.25, 0.15])
    final_answers = [
        number_format.format(total) for number_format, total in zip(formats, totals, strict=True)
    ]
    endings = np.where(is_unanswered, "I cannot finish.", np.char.add("Total: ", final_answers))
    texts = [f"My first sum is {draft}. {end}" for draft, end in zip(drafts, endings, strict=True)]
    exact_match_rate = np.mean(
        (np.array(final_answers) == correct_totals.astype(str)) & ~is_unanswered
    )
    substring_match_rate = np.mean(
        [
            str(correct_total) in text
            for correct_total, text in zip(correct_totals, texts, strict=True)
        ]
    )
    return Question(
        text=f"""
            A model was asked to add up {size} invoices. The simulated table `invoices` holds each
            `reply` and the right total, `key`. A reply gives its final answer after `Total: `, or
            it gives up. Mark the final answers as numbers. What is the model's **accuracy**?""",
        tables={"invoices": pd.DataFrame({"reply": texts, "key": correct_totals})},
        name="accuracy",
        solution="""
            final = invoices["reply"].str.extract(r"Total: (.*)$", expand=False)
            is_right = pd.to_numeric(final.str.replace(",", "")) == invoices["key"]
            accuracy = is_right.mean()
            print(f"{accuracy:.3f}")""",
        explanation=f"""
            The model gets {is_right.sum()} of {size} right. Comparing text would give
            {exact_match_rate:.2f}, looking for the key anywhere in the reply
            {substring_match_rate:.2f}, and dropping the {is_unanswered.sum()} replies that give up
            {is_right[~is_unanswered].mean():.2f}. These are four scores for the same replies, so
            always report the rule.""",
        key=Number(
            is_right.mean(),
            {
                "You compared text, so a comma or `.00` fails a right answer.": exact_match_rate,
                "That rule accepts the key anywhere in the reply. Mark the final answer.": (
                    substring_match_rate
                ),
                "You dropped the replies that give up. They count as wrong.": (
                    is_right[~is_unanswered].mean()
                ),
                "The totals with a comma were not read as numbers.": (
                    np.mean(is_right & np.array(["," not in final for final in final_answers]))
                ),
            },
        ),
    )


@template(
    "19.5",
    title="Our problems are long",
    kind="run an evaluation",
    minutes=10,
    by_hand=False,
    section="The size of the lead",
    hint="Keep the long problems, make one column of marks for each system, and subtract.",
    next_hint="With `d` the differences, the lead is `d.mean()` and the margin is "
    "`1.96 * d.std() / np.sqrt(len(d))`.",
    why="A lead on the whole benchmark is no promise for the part of it that you care about.",
)
def accuracy_difference_on_long_problems() -> Question:
    given_code = """
        from course_utils import load_data

        solutions = load_data("gsm8k_solutions.csv")"""
    (solutions,) = run(given_code, "solutions")

    def get_correctness(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        is_correct = rows.pivot(index="question_id", columns="system", values="is_correct").astype(
            int
        )
        return is_correct["small + verifier"], is_correct["large"]

    def compute_mean_and_margin(difference: pd.Series) -> tuple[float, float]:
        return difference.mean(), 1.96 * difference.sem()

    correct_a, correct_b = get_correctness(solutions[solutions["steps"] >= 4])
    all_a, all_b = get_correctness(solutions)
    longer_a, longer_b = get_correctness(solutions[solutions["steps"] > 4])
    mean_difference, margin = compute_mean_and_margin(correct_a - correct_b)
    return Question(
        text="""
            Your firm's problems all take **four steps or more**. Does model A (`small +
            verifier`) beat model B (`large`) on those? Use the published marks, `is_correct`.

            Give a pair, `(lead, margin)`: A's accuracy minus B's, and the 95% margin of that
            paired difference, which is 1.96 standard errors. Then say what you would tell the
            firm.""",
        given=given_code,
        name="long_lead",
        solution="""
            long = solutions[solutions["steps"] >= 4]
            right = long.pivot(index="question_id", columns="system", values="is_correct")
            right = right.astype(int)
            difference = right["small + verifier"] - right["large"]
            long_lead = (difference.mean(), 1.96 * difference.std() / np.sqrt(len(difference)))
            print(f"{long_lead[0]:.4f} ± {long_lead[1]:.4f} on {len(difference)} questions")""",
        explanation="""
            Only about half of the questions are left, so the margin is wider than the
            lesson's. Compare the lead with it. On the original data the lead is gone: either
            model could be 3 or 4 points better on long problems. Tell the firm that this
            benchmark cannot choose for them, and that they should compare the costs or test on
            more long problems.""",
        key=Number(
            (mean_difference, margin),
            {
                "That is B minus A. Subtract the other way round.": (-mean_difference, margin),
                "That is for all the questions. Keep the long ones.": (
                    compute_mean_and_margin(all_a - all_b)
                ),
                "You left out the problems with exactly four steps.": (
                    compute_mean_and_margin(longer_a - longer_b)
                ),
                "That margin treats the two scores as separate exams. Use the differences.": (
                    (mean_difference, 1.96 * np.hypot(correct_a.sem(), correct_b.sem()))
                ),
                "That is the standard error. The margin is 1.96 times as large.": (
                    mean_difference,
                    margin / 1.96,
                ),
            },
            tolerance=0.002,  # NumPy's standard deviation divides by n, and pandas' by n - 1.
        ),
    )

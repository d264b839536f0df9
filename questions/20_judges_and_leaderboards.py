"""Judges and leaderboards"""

import numpy as np
import pandas as pd
from scipy.special import expit

from course_utils.exercises import Draw, Number, Question, template
from course_utils.exercises.writing import outcomes, run, table


def _compute_agreement_and_chance(counts: np.ndarray) -> tuple[float, float]:
    proportions = counts / counts.sum()
    return proportions.trace(), proportions.sum(axis=1) @ proportions.sum(axis=0)


@template(
    "20.1",
    title="A judge beside a person",
    kind="by hand",
    minutes=7,
    by_hand=True,
    section="People are the yardstick",
    hint="You need the agreement, and the agreement that their habits would give by chance.",
    next_hint="For each verdict, multiply its row's share by its column's share. The three "
    "products add up to chance.",
    why="Kappa gives no credit for the agreement that a judge gets from its habits alone.",
)
def kappa_from_table(draw: Draw) -> Question:
    low, high = [[40, 2, 5], [15, 3, 5], [15, 2, 25]], [[70, 8, 15], [35, 15, 20], [30, 8, 50]]
    counts = draw.vary(np.array([[62, 3, 15], [28, 7, 15], [25, 5, 40]]), draw.randint(low, high))
    agreement, chance = _compute_agreement_and_chance(counts)
    kappa = (agreement - chance) / (1 - chance)
    untied_agreement, untied_chance = _compute_agreement_and_chance(counts[::2, ::2])
    verdicts = ["left", "tie", "right"]
    rows = [[f"**Person: {name}**", *row] for name, row in zip(verdicts, counts, strict=True)]
    return Question(
        text=f"""
            A person and a judge compared the same {counts.sum()} pairs of answers.

            {table(["", *(f"Judge: {name}" for name in verdicts)], *rows)}

            What is **Cohen's kappa**, on all the pairs?""",
        name="kappa",
        solution=f"""
            counts = np.array({counts.tolist()})
            shares = counts / counts.sum()
            chance = shares.sum(axis=1) @ shares.sum(axis=0)
            kappa = (shares.trace() - chance) / (1 - chance)
            print(f"{{kappa:.3f}}")""",
        explanation=f"""
            They agree on {agreement:.3f} of the pairs, and chance would give {chance:.3f}. So the
            judge gets {kappa:.0%} of the way from chance to perfect agreement. To call that good or
            bad, you still need the kappa between two people.""",
        key=Number(
            kappa,
            {
                "That is the agreement, before chance is taken out.": agreement,
                "Chance is not a third here, because the verdicts are not equally common.": (
                    (agreement - 1 / 3) / (2 / 3)
                ),
                "You dropped the ties. The question is about all the pairs.": (
                    (untied_agreement - untied_chance) / (1 - untied_chance)
                ),
                "You subtracted chance, but did not divide by 1 − chance.": agreement - chance,
            },
        ),
    )


@template(
    "20.2",
    title="Two models that never met",
    kind="by hand",
    minutes=5,
    by_hand=True,
    section="Bradley–Terry",
    hint="Only the difference between the two strengths matters.",
    next_hint="Subtract the rival's strength from yours, and put the result into 1 / (1 + e^−x).",
    why="Strengths put all models on one scale, so they predict a match that was never played.",
)
def win_probability_from_strengths(draw: Draw) -> Question:
    strength, opponent_strength = (
        draw.pick(45, range(10, 90, 5)) / 100,
        draw.pick(130, range(95, 200, 3)) / 100,
    )
    win_probability = expit(strength - opponent_strength)
    return Question(
        text=f"""
            On a Bradley–Terry leaderboard, your model has a strength of {strength:g} and a rival
            has {opponent_strength:g}. The strengths are on the scale of natural log-odds: their
            difference is the log-odds of winning a point. Nobody has compared the two directly.
            What **share of the points** should your model expect against that rival? Give it as a
            decimal.""",
        name="expected_share",
        solution=f"""
            expected_share = 1 / (1 + np.exp(-({strength:g} - {opponent_strength:g})))
            print(f"{{expected_share:.3f}}")""",
        explanation=f"""
            Your model is weaker by {opponent_strength - strength:.2f}, which gives it
            {win_probability:.0%} of the points, where an equal would get 50%. This assumes that one
            strength describes a model on every prompt and against every rival. A direct comparison
            would test that.""",
        key=Number(
            win_probability,
            {
                "That is the rival's share. Subtract the other way round.": 1 - win_probability,
                "That is your share against a model of strength 0.": expit(strength),
                "You divided the strengths themselves. Only their difference has a meaning.": (
                    strength / (strength + opponent_strength)
                ),
            },
        ),
    )


@template(
    "20.3",
    title="The judge says that we won",
    kind="find the flaw",
    minutes=5,
    by_hand=True,
    section="Check the judge on a small sample",
    hint="On the pairs that both saw, how much more did the judge give than the people?",
    next_hint="Subtract the people's score on the sample from the judge's score on the sample. "
    "Take that excess from the judge's overall score.",
    why="More verdicts cannot remove a judge's bias. A random sample of people's votes can.",
)
def corrected_win_rate(draw: Draw) -> Question:
    judge_rate = draw.pick(61, range(55, 75)) / 100
    judge_sample_rate = judge_rate + draw.pick(3, [-4, -3, -2, 2, 3, 4]) / 100
    bias = draw.pick(14, range(8, 22)) / 100
    human_rate = judge_sample_rate - bias
    return Question(
        text=f"""
            > A judge compared our model with its rival on 20,000 pairs, and gave it a win rate of
            {judge_rate:.2f}. With so many pairs the margin is below 0.01, so there is no doubt
            about that figure.

            You pick 200 of the pairs at random. On those, the judge gives the model
            {judge_sample_rate:.2f} and people give it {human_rate:.2f}. Find the flaw, then compute
            the **corrected win rate** on all the pairs. Correct it by a difference, not by a ratio:
            assume that the judge is off by as much on all the pairs as on your sample.""",
        name="corrected",
        solution=f"""
            corrected = {judge_rate:.2f} - ({judge_sample_rate:.2f} - {human_rate:.2f})
            print(f"{{corrected:.2f}}")""",
        explanation=f"""
            The narrow margin is about what the *judge* thinks. On the same pairs it gives
            {bias:.2f} more than people do, which leaves {judge_rate - bias:.2f}, beside 0.5 for a
            draw. The margin of that figure comes from the 200 pairs, so it is much wider.""",
        key=Number(
            judge_rate - bias,
            {
                "That is the people's score on the sample alone. Use the other pairs too.": (
                    human_rate
                ),
                "You added the judge's excess. Take it away.": judge_rate + bias,
                "That is the judge's excess. Now correct its overall score.": bias,
            },
        ),
    )


@template(
    "20.4",
    title="Ask in both orders",
    kind="run an evaluation",
    minutes=9,
    by_hand=False,
    section="A judge's habits",
    hint="In which column does `left` mean that your model won? And in which does `right`?",
    next_hint="Give 1 where your model wins in both orders, 0 where it loses in both, and 0.5 "
    "elsewhere. Then take the mean.",
    why="With both orders, a taste for one side helps each model equally.",
)
def win_rate_in_both_orders(draw: Draw) -> Question:
    quality_difference = draw.normal(draw.uniform(-1.2, 1.2), 2, 400)
    position_bias = draw.uniform(0.8, 1.6)
    wins_on_left, wins_on_right = (
        outcomes(draw, quality_difference + position_bias),
        outcomes(draw, quality_difference - position_bias),
    )
    points = (wins_on_left + wins_on_right) / 2
    is_consistent = wins_on_left == wins_on_right
    draw.require(wins_on_left.mean() > points.mean() + 0.05)
    verdicts = {
        "ours_on_left": np.where(wins_on_left, "left", "right"),
        "ours_on_right": np.where(wins_on_right, "right", "left"),
    }
    return Question(
        text="""
            A judge compared your model with a rival on 400 prompts, twice each. The simulated table
            `verdicts` holds the side that it picked: `ours_on_left` when your answer stood on the
            left, and `ours_on_right` when it stood on the right. Call it a tie, worth half a point,
            when the two verdicts name different models. What is your model's **win rate**?""",
        tables={"verdicts": pd.DataFrame(verdicts)},
        name="fair_win_rate",
        solution="""
            wins_on_left = (verdicts["ours_on_left"] == "left").astype(int)
            wins_on_right = (verdicts["ours_on_right"] == "right").astype(int)
            fair_win_rate = ((wins_on_left + wins_on_right) / 2).mean()
            print(f"{fair_win_rate:.3f}")""",
        explanation=f"""
            Standing on the left, your model wins {wins_on_left.mean():.0%} of the time, and on the
            right {wins_on_right.mean():.0%}. The fair figure is {points.mean():.3f}, give or take
            {1.96 * points.std() / np.sqrt(len(points)):.3f}, beside 0.5 for a draw. The judge
            changed its mind with the order on {1 - is_consistent.mean():.0%} of the prompts.""",
        key=Number(
            points.mean(),
            {
                "That uses only the order with your model on the left.": wins_on_left.mean(),
                "That is how often the left side wins. Your model changes sides.": (
                    np.mean(wins_on_left + 1 - wins_on_right) / 2
                ),
                "You dropped the ties. Each is worth half a point.": points[is_consistent].mean(),
                "You gave nothing for a tie. Each is worth half a point.": np.mean(points == 1),
            },
        ),
    )


@template(
    "20.5",
    title="Is the new judge worth its price?",
    kind="run an evaluation",
    minutes=10,
    by_hand=False,
    section="Resample prompts, not votes",
    hint="For each vote, does the new judge agree with it, and does the old one? Subtract.",
    next_hint="Group those differences by prompt and take each mean. Then take the `mean` and the "
    "`sem` of the 13 results.",
    why="Thirteen prompts are thirteen pieces of evidence, however many votes each one got.",
)
def judge_agreement_difference() -> Question:
    given_code = """
        from course_utils import load_data

        votes = load_data("llmfao_votes.csv").merge(load_data("llmfao_pairs.csv"), on="pair")"""
    (votes,) = run(given_code, "votes")
    agrees = votes[["new_judge", "old_judge"]].eq(votes["person"], axis=0).astype(int)
    difference = agrees["new_judge"] - agrees["old_judge"]
    by_prompt = difference.groupby(votes["prompt"]).mean()
    mean_difference, standard_error = by_prompt.mean(), by_prompt.sem()
    return Question(
        text="""
            For **each prompt**, work out how often `new_judge` agrees with the `person`, minus
            how often `old_judge` does. Keep the ties.

            Give a pair, `(lead, standard_error)`: the mean of those 13 differences, and the
            standard error of that mean. How sure are you that the new judge would lead on
            other prompts?""",
        given=given_code,
        name="judge_lead",
        solution="""
            new_agrees = (votes["new_judge"] == votes["person"]).astype(int)
            old_agrees = (votes["old_judge"] == votes["person"]).astype(int)
            by_prompt = (new_agrees - old_agrees).groupby(votes["prompt"]).mean()
            judge_lead = (by_prompt.mean(), by_prompt.std() / np.sqrt(len(by_prompt)))
            print(f"lead {judge_lead[0]:.4f}, standard error {judge_lead[1]:.4f}")""",
        explanation="""
            The new judge leads by a few points. With only 13 prompts, a 95% margin is about
            2.2 standard errors, a little more than the usual 1.96. On the original data that
            margin reaches past zero, although the one from single votes would not. Try more
            prompts before you pay for the more expensive judge: more votes on these 13 would
            hardly narrow it.""",
        key=Number(
            (mean_difference, standard_error),
            {
                "That standard error counts every vote as fresh evidence. Use the prompts.": (
                    (difference.mean(), difference.sem())
                ),
                "That is the standard deviation. Divide it by the square root of 13.": (
                    (mean_difference, by_prompt.std())
                ),
                "That is old minus new. Subtract the other way round.": (
                    -mean_difference,
                    standard_error,
                ),
            },
            also_right=[
                (mean_difference, by_prompt.sem(ddof=0)),
                (difference.mean(), standard_error),
            ],
        ),
    )

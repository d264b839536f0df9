"""Testing your own assistant"""

import numpy as np
import pandas as pd
from scipy.stats import t

from course_utils.exercises import Draw, Number, Question, template
from course_utils.exercises.writing import run, summed


@template(
    "23.1",
    title="Your customers ask other questions",
    kind="by hand",
    minutes=5,
    by_hand=True,
    section="It depends on who asks",
    hint="Work out the share of right replies for each sort of question first.",
    next_hint="Weight each share by how often customers ask that sort, and add the two.",
    why="You chose the mix of your test set. Your customers choose the mix that counts.",
)
def reweighted_accuracy(draw: Draw) -> Question:
    answerable, unanswerable = (
        draw.pick(120, range(100, 160, 10)),
        draw.pick(80, range(60, 100, 10)),
    )
    correct, refused = draw.pick(102, range(55, 98)), draw.pick(28, range(10, 40))
    weight = draw.pick(10, range(5, 21)) / 100
    answer_rate, refusal_rate = correct / answerable, refused / unanswerable
    score = (1 - weight) * answer_rate + weight * refusal_rate
    terms = [
        f"{1 - weight:g} * {correct} / {answerable}",
        f"{weight:g} * {refused} / {unanswerable}",
    ]
    test_score = (correct + refused) / (answerable + unanswerable)
    return Question(
        text=f"""
            A library tests its assistant. Of {answerable} questions that its pages answer, the
            assistant gets {correct} right. Of {unanswerable} that they do not answer, it rightly
            refuses {refused}. In real use, {weight:.0%} of the questions have no answer. What
            **share of right replies** should the library expect in real use? Give a number from 0
            to 1.""",
        name="real_score",
        solution=f"""
            real_score = {summed(terms)}
            print(f"{{real_score:.3f}}")""",
        explanation=f"""
            The two sorts score {answer_rate:.3f} and {refusal_rate:.3f}. At the real mix that makes
            {score:.3f}, against {test_score:.3f} on the test set. This assumes that the written
            questions of each sort are as hard as the real ones.""",
        key=Number(
            score,
            {
                "That is the score at the test set's mix, not at the real one.": test_score,
                "The two weights are the wrong way round.": (
                    weight * answer_rate + (1 - weight) * refusal_rate
                ),
                "That leaves out the questions with no answer.": answer_rate,
                "That gives both sorts the same weight.": (answer_rate + refusal_rate) / 2,
            },
        ),
    )


@template(
    "23.2",
    title="Words in common",
    kind="by hand",
    minutes=4,
    by_hand=True,
    section="Word overlap",
    hint="Precision divides the shared words by the answer's, and recall by the reference's.",
    next_hint="F1 is twice the shared words, divided by the words of both texts together.",
    why="Overlap counts words. It cannot see which of them carries the meaning.",
)
def word_overlap_f1(draw: Draw) -> Question:
    reference = draw.pick(8, range(6, 20))
    shared = draw.pick(6, range(3, reference))
    answer = reference + draw.pick(9, range(4, 25))
    f1 = 2 * shared / (answer + reference)
    precision, recall = shared / answer, shared / reference
    f1_with_negation = 2 * shared / (answer + reference + 1)
    return Question(
        text=f"""
            An assistant's answer has {answer} words, and the reference answer has {reference}.
            They have {shared} words in common, and neither repeats a word. What is their **word
            overlap**, measured as the F1 of the words? Give a number from 0 to 1.""",
        name="word_f1",
        solution=f"""
            word_f1 = 2 * {shared} / ({answer} + {reference})
            print(f"{{word_f1:.3f}}")""",
        explanation=f"""
            Precision is {precision:.3f} and recall is {recall:.3f}, so F1 is {f1:.3f}. Add the
            word "not" to the answer. It may now say the opposite, and still score
            {f1_with_negation:.3f}.""",
        key=Number(
            f1,
            {
                "That is the precision: the share of the answer's words.": precision,
                "That is the recall: the share of the reference's words.": recall,
                "That is the plain mean of precision and recall. F1 is their harmonic mean.": (
                    (precision + recall) / 2
                ),
                "The shared words stand in both texts, so count them twice.": f1 / 2,
            },
        ),
    )


@template(
    "23.3",
    title="Ten questions for each page",
    kind="run an evaluation",
    minutes=10,
    by_hand=False,
    section="Question by question",
    hint="Subtract the old mark from the new one, and take the mean for each page.",
    next_hint="The standard error is the pages' standard deviation, as pandas' `std` gives it, "
    "divided by the square root of the number of pages.",
    why="A change helps some pages and hurts others, so the pages are your evidence.",
)
def margin_clustered_by_page(draw: Draw) -> Question:
    pages, per_page = draw.pick(20, range(14, 31)), 10
    page = np.repeat(np.arange(1, pages + 1), per_page)
    old_accuracy = draw.uniform(0.1, 0.9, pages)
    improvement = draw.normal(0.08, draw.uniform(0.2, 0.45), pages)
    uniform = draw.rand(pages * per_page)
    grades = pd.DataFrame(
        {
            "page": page,
            "old": (uniform < old_accuracy[page - 1]).astype(int),
            "new": (uniform < (old_accuracy + improvement)[page - 1]).astype(int),
        }
    )
    differences = grades["new"] - grades["old"]
    by_page = grades.groupby("page").mean()
    standard_error = differences.groupby(page).mean().sem()
    factor = round(t.ppf(0.975, pages - 1), 2)
    return Question(
        text=f"""
            You wrote {per_page} questions about each of {pages} pages. The simulated table `marks`
            has a 1 where the `old` or the `new` assistant was right. What is the **95% margin** of
            the new one's gain in accuracy, on other pages like these? Treat each `page` as one
            piece of evidence, and take {factor} standard errors: with only {pages} pieces, 1.96 is
            too few.""",
        tables={"marks": grades},
        name="margin",
        solution=f"""
            gains = (marks["new"] - marks["old"]).groupby(marks["page"]).mean()
            margin = {factor} * gains.std() / np.sqrt(len(gains))
            print(f"{{gains.mean():.3f}} ± {{margin:.3f}}")""",
        explanation=f"""
            The gain is {differences.mean():.3f}, give or take {factor * standard_error:.3f}.
            Counting every question as separate evidence would give a margin of
            {factor * differences.sem():.3f}. To narrow the honest one, write questions about more
            pages.""",
        key=Number(
            factor * standard_error,
            {
                "That counts each question as separate evidence. Average each page first.": (
                    factor * differences.sem()
                ),
                "That treats the two assistants as taking separate tests. Subtract first.": (
                    factor * np.hypot(by_page["old"].sem(), by_page["new"].sem())
                ),
                "That is one standard error, not the margin.": standard_error,
            },
            # NumPy's standard deviation divides by n.
            also_right=[factor * standard_error * np.sqrt(1 - 1 / pages)],
        ),
    )


@template(
    "23.4",
    title="What would a perfect search buy?",
    kind="run an evaluation",
    minutes=8,
    by_hand=False,
    section="The search or the model?",
    hint="Keep the reworded test questions, and mark both columns of replies.",
    next_hint="Take the share right in `old` from the share right in `handed`.",
    why="The gain from a perfect part tells you whether that part is worth a week of work.",
)
def gain_from_perfect_retrieval() -> Question:
    given_code = """
        from course_utils.assistant import EXAMPLE, read_answers

        rows = pd.read_csv(EXAMPLE / "questions.csv")
        rows["old"] = read_answers(EXAMPLE / "old.jsonl", rows["question"])
        rows["handed"] = read_answers(EXAMPLE / "old_right_passage.jsonl", rows["question"])


        def is_right(rows, column):
            pairs = zip(rows[column].str.lower(), rows["reference"].str.lower(), strict=True)
            return np.array([any(k in said for k in keys.split(" | ")) for said, keys in pairs])"""
    rows, is_right = run(given_code, "rows, is_right")

    def compute_gain(subset: pd.DataFrame) -> float:
        return is_right(subset, "handed").mean() - is_right(subset, "old").mean()

    test = rows[rows["part"] == "test"]
    reworded = test[test["kind"] == "reworded"]
    return Question(
        text="""
            `rows` holds the lesson's questions, and two recorded replies to each: `old`, with the
            passage that the search found, and `handed`, with the right passage. `is_right(rows,
            "old")` marks a column by a simple rule. Keep the questions whose `part` is `test` and
            whose `kind` is `reworded`. **By how much does a perfect search raise their share of
            right replies?** Give the difference as a decimal.""",
        given=given_code,
        name="search_gain",
        solution="""
            chosen = rows[(rows["part"] == "test") & (rows["kind"] == "reworded")]
            search_gain = is_right(chosen, "handed").mean() - is_right(chosen, "old").mean()
            print(f"{search_gain:.3f} on {len(chosen)} questions")""",
        explanation=f"""
            The share rises from {is_right(reworded, "old").mean():.2f} to
            {is_right(reworded, "handed").mean():.2f}, so the lesson's finding holds on topics that
            did not suggest it. No real search is perfect: expect less than this from a better
            one.""",
        key=Number(
            compute_gain(reworded),
            {
                "That is the score with the right passage, not the gain.": (
                    is_right(reworded, "handed").mean()
                ),
                "That is for all the test questions. Keep the reworded ones.": compute_gain(test),
                "That includes the direct questions.": (
                    compute_gain(test[test["kind"] != "unanswerable"])
                ),
                "Subtract the other way round.": -compute_gain(reworded),
            },
        ),
    )


@template(
    "23.5",
    title="Pay the judge only when you must",
    kind="run an evaluation",
    minutes=8,
    by_hand=False,
    section="A marker is a classifier",
    hint="An answer passes if the rule passes it or the judge does. People give the truth.",
    next_hint="Recall is the share passed of the answers with `people == 1`. Specificity is the "
    "share failed of those with `people == 0`.",
    why="Two markers joined together are a new marker, which needs a test of its own.",
)
def combined_grader_recall_and_specificity() -> Question:
    given_code = """
        from course_utils import load_data

        marked = load_data("nq301_answers.csv")
        pairs = zip(marked["answer"].str.lower(), marked["reference"].str.lower(), strict=True)
        marked["rule"] = [any(k in said for k in keys.split(" | ")) for said, keys in pairs]"""
    (graded,) = run(given_code, "marked")
    accepted, rule, judge = graded["people"] == 1, graded["rule"], graded["judge"] == 1

    def compute_rates(passed: pd.Series) -> tuple[float, float]:
        return passed[accepted].mean(), 1 - passed[~accepted].mean()

    recall, specificity = compute_rates(rule | judge)
    return Question(
        text="""
            A judge costs money, and a rule is free. So you pass every answer that contains its
            reference (`rule`), and let the `judge` decide the rest. In `marked`, `people` is 1
            where people accepted the answer. Give your marker's **recall and specificity** as a
            pair: the share that it passes of the answers that people accept, and the share that it
            fails of those that they reject.""",
        given=given_code,
        name="marker_rates",
        solution="""
            passed = marked["rule"] | (marked["judge"] == 1)
            accepted = marked["people"] == 1
            marker_rates = (passed[accepted].mean(), 1 - passed[~accepted].mean())
            print(f"recall {marker_rates[0]:.3f}, specificity {marker_rates[1]:.3f}")""",
        explanation="""
            An answer now has two chances to pass. So recall can only rise above the judge's own,
            and specificity can only fall. Run `marked["rule"].mean()` to see the share of the
            judge's bill that you save.""",
        key=Number(
            (recall, specificity),
            {
                "That is the judge alone.": compute_rates(judge),
                "That is the rule alone.": compute_rates(rule),
                "That passes an answer only if both do. One is enough.": (
                    compute_rates(rule & judge)
                ),
                "The second number is the share of rejected answers that pass.": (
                    recall,
                    1 - specificity,
                ),
            },
        ),
    )

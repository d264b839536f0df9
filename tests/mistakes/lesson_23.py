import pandas as pd
from sklearn.metrics import recall_score

from course_utils import load_data
from course_utils.assistant import EXAMPLE, read_answers


def match_references(answers, references):
    pairs = zip(answers, references, strict=True)
    return [
        any(key.lower() in answer.lower() for key in keys.split(" | ")) for answer, keys in pairs
    ]


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    test = pd.read_csv(EXAMPLE / "questions.csv").query("part == 'test'")
    for run in ["old", "old_right_passage"]:
        answers = read_answers(EXAMPLE / f"{run}.jsonl", test["question"])
        test[run] = match_references(answers, test["reference"])
    test["gain"] = test["old_right_passage"].astype(int) - test["old"]
    reworded = test.query("kind == 'reworded'")
    yield "23.4", reworded["old_right_passage"].mean(), "not the gain"
    yield "23.4", test["gain"].mean(), "all the test questions"
    yield "23.4", test.query("kind != 'unanswerable'")["gain"].mean(), "the direct questions"
    yield "23.4", -reworded["gain"].mean(), "other way round"

    graded = load_data("nq301_answers.csv")
    rule = pd.Series(match_references(graded["answer"], graded["reference"])).astype(int)

    def compute_rates(passed):
        return tuple(recall_score(graded["people"], passed, pos_label=label) for label in (1, 0))

    yield "23.5", compute_rates(graded["judge"]), "judge alone"
    yield "23.5", compute_rates(rule), "rule alone"
    yield "23.5", compute_rates(rule & graded["judge"]), "only if both"
    recall, specificity = compute_rates(rule | graded["judge"])
    yield "23.5", (recall, 1 - specificity), "rejected answers that pass"

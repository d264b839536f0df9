"""NQ301: systems' answers to questions from a search engine, graded by people and by a model.

The simulation has answers about fictitious people. Many correct ones paraphrase the reference.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

KEY_COLUMNS = ["Question", "Model answer"]


class RawTables(NamedTuple):
    """The three files as they are published. The judge is GPT-4."""

    people: pd.DataFrame
    judge: pd.DataFrame
    keys: pd.DataFrame


def read_raw_data(
    human_grades_path: Path, judge_grades_path: Path, references_path: Path
) -> RawTables:
    """Read every cell as text, since an answer may be "1991" or "None"."""
    return RawTables._make(
        pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
        for path in (human_grades_path, judge_grades_path, references_path)
    )


def prepare_answers(raw: RawTables) -> pd.DataFrame:
    """Return one row per answer that is in all three files, with 1 for accepted, 0 for rejected."""
    judge = (
        raw.judge.drop_duplicates(KEY_COLUMNS).set_index(KEY_COLUMNS)["Acceptable?"].rename("judge")
    )
    keys = raw.keys.drop_duplicates(KEY_COLUMNS).set_index(KEY_COLUMNS)["Gold answers"]
    rows = raw.people.join(
        pd.concat([judge, keys], axis=1, join="inner"), on=KEY_COLUMNS, how="inner"
    )
    rows = rows.sort_index().reset_index(drop=True)
    verdict_codes = {"Yes": 1.0, "No": 0.0}
    return pd.DataFrame(
        {
            "question_id": rows["id"].astype(int),
            "question": rows["Question"],
            "reference": rows["Gold answers"],
            "answer": rows["Model answer"],
            "people": (rows["Acceptable?"] == "Yes").astype(int),
            "first_person": rows["annotator1"].map(verdict_codes),
            "second_person": rows["annotator2"].map(verdict_codes),
            "judge": (rows["judge"] == "Yes").astype(int),
        }
    )


TABLES = {"nq301_answers.csv": prepare_answers}


# The simulation

QUESTION_COUNT = 300
FIRST_NAMES = ["Ada", "Bruno", "Chen", "Dara", "Emil", "Farah", "Goran", "Hana"]
LAST_NAMES = ["Okoro", "Pavlov", "Quinn", "Rossi", "Sato", "Torres", "Udall", "Varga"]
# Template -> whether it is correct, and the probability that a question has this answer.
ANSWER_TEMPLATES = {
    "{first} {last}": (True, 0.9),
    "It was founded by {first} {last}.": (True, 0.6),
    "{last}": (True, 0.6),
    "its first mayor": (True, 0.6),
    "{other} {last}": (False, 0.4),
    "A rival of {first} {last}.": (False, 0.1),
    "{other} Weber": (False, 0.9),
    "Nobody knows.": (False, 0.9),
}
HUMAN_ERROR_RATE, JUDGE_ERROR_RATE = 0.07, 0.14


def simulate_raw_data() -> RawTables:
    rng = np.random.RandomState(1234)
    rows = []
    for number in range(1, QUESTION_COUNT + 1):
        first, other = rng.choice(FIRST_NAMES, 2, replace=False)
        last = rng.choice(LAST_NAMES)
        for template, (is_correct, probability) in ANSWER_TEMPLATES.items():
            if rng.rand() < probability:
                answer = template.format(first=first, last=last, other=other)
                question = f"who founded town {number}"
                rows.append((number, question, answer, f"{first} {last}", is_correct))
    table = pd.DataFrame(rows, columns=["id", *KEY_COLUMNS, "Gold answers", "is_right"])
    is_correct = table.pop("is_right").to_numpy()

    def simulate_verdicts(error_rate: float) -> np.ndarray:
        return np.where(is_correct ^ (rng.rand(len(is_correct)) < error_rate), "Yes", "No")

    rater_1, rater_2, rater_3 = (simulate_verdicts(HUMAN_ERROR_RATE) for _ in range(3))
    human_verdicts = {
        "Acceptable?": np.where(rater_1 == rater_2, rater_1, rater_3),
        "annotator1": rater_1,
        "annotator2": rater_2,
    }
    return RawTables(
        people=table[["id", *KEY_COLUMNS]].assign(**human_verdicts),
        judge=table[KEY_COLUMNS].assign(**{"Acceptable?": simulate_verdicts(JUDGE_ERROR_RATE)}),
        keys=table[[*KEY_COLUMNS, "Gold answers"]],
    )

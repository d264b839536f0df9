"""GSM8K's test questions, and the solutions that four systems wrote for them.

The simulation has addition problems. The systems' errors correlate and increase with the steps.
"""

from pathlib import Path

import numpy as np
import pandas as pd

# System name in the file -> system name in the lessons.
SYSTEM_NAMES = {
    "6b_finetuning": "small",
    "6b_verification": "small + verifier",
    "175b_finetuning": "large",
    "175b_verification": "large + verifier",
}


def read_raw_data(path: Path) -> pd.DataFrame:
    """Return a row for each question. A system's cell holds its `solution` and `is_correct`."""
    return pd.read_json(path, lines=True)


def prepare_solutions(raw: pd.DataFrame) -> pd.DataFrame:
    """Return one row per question and system. `answer` stays a string, as in the answer key."""
    questions = pd.DataFrame(
        {
            "question_id": raw.index,
            "question": raw["question"],
            # A worked solution has a line for each step, and then "A: " and the answer.
            "steps": raw["ground_truth"].str.count("\n"),
            "answer": raw["ground_truth"].str.extract(r"\nA: (.*)$", expand=False),
        }
    )
    by_system = [
        questions.assign(system=name).join(pd.json_normalize(raw[key])[["solution", "is_correct"]])
        for key, name in SYSTEM_NAMES.items()
    ]
    return pd.concat(by_system, ignore_index=True)


TABLES = {"gsm8k_solutions.csv": prepare_solutions}


# The simulation

QUESTION_COUNT = 1_400
# Each system's accuracy, in the order of SYSTEM_NAMES.
ACCURACIES = (0.2, 0.4, 0.36, 0.55)


def simulate_raw_data() -> pd.DataFrame:
    rng = np.random.RandomState(1234)
    steps = 2 + rng.binomial(6, 0.27, QUESTION_COUNT)
    difficulty = 0.45 * steps + rng.normal(0, 0.9, QUESTION_COUNT)
    # A problem is an initial count and one term per step. Scaling by 100 gives totals with commas.
    scales = rng.choice([1, 100], QUESTION_COUNT, p=[0.95, 0.05])
    problems = [scale * rng.randint(1, 20, n + 1) for scale, n in zip(scales, steps, strict=True)]

    raw = pd.DataFrame(
        {
            "question": [_format_question(terms) for terms in problems],
            "ground_truth": [f"{_format_steps(terms)}\nA: {terms.sum():,}" for terms in problems],
        }
    )
    for system, accuracy in zip(SYSTEM_NAMES, ACCURACIES, strict=True):
        system_difficulty = difficulty + rng.normal(0, 0.85, QUESTION_COUNT)
        is_correct = system_difficulty < np.quantile(system_difficulty, accuracy)
        raw[system] = [
            {"is_correct": bool(is_solved), "solution": _simulate_solution(terms, is_solved, rng)}
            for terms, is_solved in zip(problems, is_correct, strict=True)
        ]
    return raw


def _format_question(terms: np.ndarray) -> str:
    added = ", then ".join(map(str, terms[1:]))
    return f"A jar holds {terms[0]} beads. We add {added}. How many beads does it hold now?"


def _format_steps(terms: np.ndarray) -> str:
    totals = terms.cumsum().tolist()
    lines = zip(totals[:-1], terms[1:].tolist(), totals[1:], strict=True)
    return "\n".join(f"{before} + {term} = {after} beads" for before, term, after in lines)


def _simulate_solution(terms: np.ndarray, is_correct: bool, rng: np.random.RandomState) -> str:
    if not is_correct:
        error_draw = rng.rand()
        if error_draw < 0.01:  # The solution is truncated, with no final answer.
            return _format_steps(terms[:-1])
        # The last term is added twice, so a step contains the right answer, or it is omitted.
        terms = np.append(terms, terms[-1]) if error_draw < 0.25 else terms[:-1]
    return f"{_format_steps(terms)}\nA: {terms.sum()}"

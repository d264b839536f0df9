"""LLMFAO: pairs of language models' answers, compared by people and by two model judges.

The simulation has fictitious models, noisy human votes and two biased judges.
"""

from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd


class RawTables(NamedTuple):
    """The four files as they are published. The judges are GPT-4 and GPT-3.5."""

    crowd: pd.DataFrame
    new_judge: pd.DataFrame
    old_judge: pd.DataFrame
    answers: pd.DataFrame


def read_raw_data(
    crowd_path: Path, new_judge_path: Path, old_judge_path: Path, answers_path: Path
) -> RawTables:
    """Read the three files of verdicts, and the answers that they are about."""
    verdicts = [pd.read_csv(path) for path in (crowd_path, new_judge_path, old_judge_path)]
    return RawTables._make([*verdicts, pd.read_json(answers_path, lines=True)])


def prepare_pairs(raw: RawTables) -> pd.DataFrame:
    """Return one row per pair of answers, with their lengths instead of their text."""
    pairs = raw.new_judge
    answers = raw.answers.set_index(["model", "prompt"])
    left = pairs.join(answers[["slug", "result"]], on=["model_x", "prompt"])
    right = pairs.join(answers["result"], on=["model_y", "prompt"])
    return pd.DataFrame(
        {
            "pair": pairs["id"],
            "prompt": left["slug"],
            "left": pairs["left"],
            "right": pairs["right"],
            "left_length": left["result"].str.len(),
            "right_length": right["result"].str.len(),
            "new_judge": pairs["winner"],
            "old_judge": pairs["id"].map(raw.old_judge.set_index("id")["winner"]),
        }
    )


def prepare_votes(raw: RawTables) -> pd.DataFrame:
    """Return one row per human vote."""
    column_names = {"id": "pair", "worker": "voter", "winner": "person"}
    return raw.crowd[list(column_names)].rename(columns=column_names)


TABLES = {
    "llmfao_pairs.csv": prepare_pairs,
    "llmfao_votes.csv": prepare_votes,
}


# The simulation

MODEL_COUNT, PROMPT_COUNT, OPPONENT_COUNT = 50, 13, 3
VOTER_COUNT, VOTES_PER_PAIR = 100, 4
# Model indices. BEST_MODEL has the highest strength and a low style score. STYLISH_MODEL has a
# high style score, which biases the judges, and below-average strength.
BEST_MODEL, STYLISH_MODEL = 0, 1


def simulate_raw_data() -> RawTables:
    rng = np.random.RandomState(1234)
    strength, style = rng.normal(0, 0.4, (2, MODEL_COUNT))
    strength[[BEST_MODEL, STYLISH_MODEL]], style[[BEST_MODEL, STYLISH_MODEL]] = (
        (1.5, -0.4),
        (-1.7, 1.9),
    )
    log_length = rng.normal(0, 0.7, (MODEL_COUNT, PROMPT_COUNT))
    # Length lowers the quality on most prompts, and raises it on a few.
    quality = strength[:, None] + np.linspace(-1.1, 0.6, PROMPT_COUNT) * log_length
    quality += rng.normal(0, 0.4, quality.shape)

    pairs = _draw_pairs(rng)
    left, right, prompt = pairs[["model_x", "model_y", "prompt"]].to_numpy().T
    quality_difference = quality[left, prompt] - quality[right, prompt]
    length_difference = log_length[left, prompt] - log_length[right, prompt]
    style_difference = style[left] - style[right]

    def simulate_verdicts(left_advantage: np.ndarray, tie_threshold: float) -> pd.DataFrame:
        perceived_advantage = rng.normal(left_advantage, 1)
        winner = np.select(
            [perceived_advantage > tie_threshold, perceived_advantage < -tie_threshold],
            ["left", "right"],
            "tie",
        )
        return pairs.assign(winner=winner)

    voters = rng.rand(len(pairs), VOTER_COUNT).argsort()[:, :VOTES_PER_PAIR]
    crowd = [
        simulate_verdicts(quality_difference, 0.7).assign(worker=worker) for worker in voters.T
    ]
    return RawTables(
        crowd=pd.concat(crowd).sort_values("id", kind="stable", ignore_index=True),
        new_judge=simulate_verdicts(quality_difference + 0.5 * style_difference - 0.1, 0.05),
        old_judge=simulate_verdicts(
            0.7 * quality_difference + 0.3 * style_difference + 0.3 * length_difference + 0.65, 0.15
        ),
        answers=_build_answers((300 * np.exp(log_length)).astype(int)),
    )


def _draw_pairs(rng: np.random.RandomState) -> pd.DataFrame:
    """Pair each model with STYLISH_MODEL and fixed opponents on every prompt, on random sides."""
    matches = []
    for model in np.setdiff1d(range(MODEL_COUNT), [STYLISH_MODEL]):
        candidates = np.setdiff1d(range(MODEL_COUNT), [model, STYLISH_MODEL])
        opponents = [*rng.choice(candidates, OPPONENT_COUNT - 1, replace=False), STYLISH_MODEL]
        matches += [(model, opponent) for opponent in opponents]
    rows = []
    for pair, (prompt, match) in enumerate(product(range(PROMPT_COUNT), matches)):
        left, right = rng.permutation(match).tolist()
        rows.append((pair, prompt, left, right, f"Model {left}", f"Model {right}"))
    return pd.DataFrame(rows, columns=["id", "prompt", "model_x", "model_y", "left", "right"])


def _build_answers(lengths: np.ndarray) -> pd.DataFrame:
    rows = [
        (model, prompt, f"task {prompt}", "x" * length)
        for (model, prompt), length in np.ndenumerate(lengths)
    ]
    return pd.DataFrame(rows, columns=["model", "prompt", "slug", "result"])

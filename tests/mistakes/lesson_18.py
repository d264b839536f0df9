import numpy as np
from statsmodels.stats.inter_rater import fleiss_kappa

from course_utils import load_data


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    votes = load_data("ferplus_votes.csv")
    votes = votes[votes.sum(axis=1) == 10]
    happy = votes["happiness"]
    agreement = 1 - np.mean(happy * (10 - happy)) / 45
    old_chance = np.sum((votes.mean() / 10) ** 2)
    yield "18.5", agreement, "That is the agreement"
    yield "18.5", fleiss_kappa(votes), "all ten labels"
    yield "18.5", (agreement - old_chance) / (1 - old_chance), "chance of ten labels"
    yield "18.5", fleiss_kappa(np.c_[happy, 10 - happy], method="uniform"), "not a half"

import numpy as np

from course_utils import load_data


def mistakes():
    """Yield (exercise id, answer computed with a known mistake, substring of its feedback)."""
    solutions = load_data("gsm8k_solutions.csv")

    def get_correctness(min_steps):
        rows = solutions[solutions["steps"] >= min_steps]
        by_system = rows.groupby("system")["is_correct"]
        return [by_system.get_group(name).to_numpy(int) for name in ["small + verifier", "large"]]

    def compute_difference_and_margin(scores_a, scores_b, critical_value=1.96):
        return np.mean(scores_a - scores_b), critical_value * np.std(scores_a - scores_b) / np.sqrt(
            len(scores_a)
        )

    a, b = get_correctness(4)
    yield "19.5", compute_difference_and_margin(b, a), "B minus A"
    yield "19.5", compute_difference_and_margin(*get_correctness(0)), "all the questions"
    yield "19.5", compute_difference_and_margin(*get_correctness(5)), "exactly four steps"
    yield (
        "19.5",
        compute_difference_and_margin(a, b, critical_value=1),
        "That is the standard error",
    )
    unpaired_margin = 1.96 * np.sqrt((a.var() + b.var()) / len(a))
    yield "19.5", (a.mean() - b.mean(), unpaired_margin), "separate exams"

"""The grades of scripted workflows on cases: python -m benchmarks.cases [SEED_COUNT]"""

import sys

from benchmarks.timing import print_header, print_row
from course_utils.exercises.cases.flaws import FLAWS
from tests.support.case_workflows import grade_best_fixed_range, regrade_with_ranges, run_workflows

# The generator was tuned on seeds below 1,000.
FIRST_SEED = 10_000


def main(seed_count: int = 200, first_seed: int = FIRST_SEED) -> None:
    results = run_workflows(range(first_seed, first_seed + seed_count))
    flaws = results["flaws"]
    masks = {"all": flaws.map(len) >= 0, "flawed": flaws.map(len) > 0}
    masks |= {"no flaw": flaws.map(len) == 0, "two flaws": flaws.map(len) == 2}
    masks |= {f"{flaw} alone": flaws.isin([(flaw,)]) for flaw in FLAWS}
    masks |= {f"with {flaw}": flaws.map({flaw}.issubset) for flaw in FLAWS}
    workflows = list(results["workflow"].unique())
    print_header("Mean grade", "Cases", *workflows)
    for label, mask in masks.items():
        means = results[mask].groupby("workflow")["points"].mean().reindex(workflows)
        print_row(label, mask.sum() // len(workflows), *(f"{mean:.0f}" for mean in means))

    careful_results = results[results["workflow"] == "careful"]
    lows, highs = careful_results["low"], careful_results["high"]
    midpoints, half_widths = (highs + lows) / 2, (highs - lows) / 2
    print_header("The careful model with", "Mean grade")
    print_row(
        f"its own range, which held in {careful_results['held'].mean():.0%}",
        f"{careful_results['points'].mean():.1f}",
    )
    for factor in (0, 0.5, 2):
        mean = regrade_with_ranges(
            careful_results, midpoints - factor * half_widths, midpoints + factor * half_widths
        )
        print_row(f"that range {factor} times as wide", f"{mean:.1f}")
    print_row(
        "the best fixed range for each metric", f"{grade_best_fixed_range(careful_results):.1f}"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""Time an explorer's redraw against the same figure with ipywidgets.interact and matplotlib.

Both run in one JupyterLab and read the same precomputed tables. The two explorers timed are the
slowest: one has the most panels, the other the most marks. Run: python -m benchmarks.explorers
"""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from benchmarks.timing import print_header, print_row
from course_utils.explorers import explore_base_rate, explore_threshold
from course_utils.explorers.spec_builders import HEIGHT, WIDTH
from tests.support.browser import (
    launch_chromium,
    locate_cell,
    run_all_cells,
    serve_jupyterlab,
    write_notebook,
)

MOVE_COUNT = 20
FIGURE_OPTIONS: dict[str, Any] = {"figsize": (WIDTH / 100, HEIGHT / 100), "dpi": 100}
THRESHOLD_TABLES, BASE_RATE_TABLES = explore_threshold().tables, explore_base_rate().tables

# Measures the time from the key press until the changed figure is painted.
REDRAW_TIMER_SCRIPT = """cell => {
  const getFigure = () => cell.querySelector(".jp-OutputArea :is(svg.marks, img)");
  const getContent = () => getFigure()?.src ?? getFigure()?.textContent;
  const initialContent = getContent();
  let start;
  addEventListener("keydown", (event) => start = event.timeStamp, {once: true, capture: true});
  window.redraw = (async () => {
    while (!getContent() || getContent() === initialContent) {
      await new Promise(requestAnimationFrame);
    }
    await getFigure().decode?.();
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - start;
  })();
}"""


def draw_threshold(step_index: int = 50) -> None:
    cases, steps = THRESHOLD_TABLES["cases"], THRESHOLD_TABLES["steps"]
    row = steps.iloc[step_index]
    figure, ((cases_ax, roc_ax), (matrix_ax, metrics_ax)) = plt.subplots(
        2, 2, width_ratios=[5, 2], height_ratios=[2, 1], **FIGURE_OPTIONS
    )
    figure.suptitle(f"A threshold of {row.threshold:.2f} flags {row.tp + row.fp:.0f} of 100 cases")
    colours = np.where(cases["actual"], "C1", "C0")
    fill_colours = np.where(cases["score"] >= row.threshold, colours, "white")
    cases_ax.scatter(
        cases["score"], cases["level"] - 9 * cases["actual"], c=fill_colours, edgecolors=colours
    )
    cases_ax.axvline(row.threshold, color="black")
    cases_ax.set(xlabel="Score that the model gave each case", yticks=[])
    roc_ax.plot(
        steps["fpr"], steps["recall"], "C2", [0, 1], [0, 1], "k--", row.fpr, row.recall, "o"
    )
    roc_ax.set(xlabel="False positive rate", ylabel="Recall")
    for index, outcome in enumerate(["fn", "tp", "tn", "fp"]):
        matrix_ax.text(index % 2 / 2, index // 2 / 2, f"{row[outcome]:.0f} {outcome}", bbox={})
    matrix_ax.set_axis_off()
    scores = row[["accuracy", "precision", "recall", "f1"]]
    metrics_ax.bar_label(metrics_ax.barh(scores.index, scores), fmt="%.3f")
    plt.show()


def draw_base_rate(step_index: int = 29) -> None:
    steps = BASE_RATE_TABLES["steps"]
    row = steps.iloc[step_index]
    figure, (cases_ax, metrics_ax) = plt.subplots(1, 2, **FIGURE_OPTIONS)
    figure.suptitle(f"A base rate of {row.percent:.0f}% gives precision {row.precision:.1%}")
    counts, case = row[["fn", "tp", "fp", "tn"]].astype(int), np.arange(1000)
    fill_colours = np.repeat(["white", "C1", "C0", "white"], counts)
    cases_ax.scatter(
        case % 40, -(case // 40), c=fill_colours, ec=np.repeat(["C1", "C1", "C0", "C0"], counts)
    )
    cases_ax.set_axis_off()
    for name in ["accuracy", "precision", "always_no"]:
        metrics_ax.plot(steps["percent"], steps[name], "o-", markevery=[step_index], label=name)
    metrics_ax.set(xlabel="Base rate (%)", ylabel="Score")
    metrics_ax.legend(loc="lower center")
    plt.show()


def measure_redraw_time(page: Any, index: int) -> float:
    """Return the milliseconds that the figure in a cell takes to follow one arrow key."""
    cell = locate_cell(page, index)
    cell.locator(".jp-OutputArea :is(svg.marks, img)").wait_for()
    cell.get_by_role("slider").focus()
    page.wait_for_timeout(300)  # Wait for scrolling and the other figure's redraw to finish.
    cell.evaluate(REDRAW_TIMER_SCRIPT)
    page.keyboard.press("ArrowRight")
    return page.evaluate("window.redraw")


def main() -> None:
    names = ["threshold", "base_rate"]
    sources = ["from ipywidgets import interact\nfrom benchmarks.explorers import *"]
    for name in names:
        sources += [f"explore_{name}()", f"interact(draw_{name}, step_index=(0, 98));"]
    environment = {"PYTHONPATH": str(Path(__file__).resolve().parents[1])}
    print_header("Explorer", "One move (ms)", "interact (ms)", "Times as fast", "Target")
    with (
        TemporaryDirectory() as directory,
        serve_jupyterlab(directory, env=environment) as lab,
        launch_chromium() as browser,
    ):
        write_notebook(Path(directory, "both.ipynb"), *sources)
        page = lab.open_notebook(browser, "both.ipynb")
        run_all_cells(page)
        for index, name in enumerate(names):
            timings = [
                [measure_redraw_time(page, 2 * index + offset) for offset in (1, 2)]
                for _ in range(MOVE_COUNT)
            ]
            our_time, peer_time = map(median, zip(*timings, strict=True))
            print_row(
                f"`explore_{name}`",
                f"{our_time:.0f}",
                f"{peer_time:.0f}",
                f"{peer_time / our_time:.1f}",
                2,
            )


if __name__ == "__main__":
    main()

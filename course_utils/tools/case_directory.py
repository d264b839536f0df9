"""The files of a case: its two CSV tables and its starter notebook."""

import re
from pathlib import Path
from string import Template

import nbformat

from course_utils.atomic_write import write_atomically
from course_utils.exercises.cases import Case, format_brief, format_rules, make_case
from course_utils.exercises.cases.grading import CONFIDENCE_LEVEL
from course_utils.tools.kernels import KERNELSPEC
from course_utils.tools.workspace import create_numbered_directory, resolve_workspace

_TEMPLATE_PATH = Path(__file__).with_name("case_notebook.md")
_PACKAGE_SNIPPETS = {
    "imports": """\
from course_utils import bootstrap_interval
from course_utils.exercises.cases import hand_in""",
    "table": '"table.csv"',
    "new_rows": '"new_rows.csv"',
    "interval": """\
estimate = bootstrap_interval(
    scored[outcome], scored["p"], metric, groups=scored["$unit"], level=$level
)
estimate""",
}
# A handout cannot import `course_utils`. Its first cells define `hand_in` and `open_table`.
_STANDALONE_SNIPPETS = {
    "imports": """\
from scipy.stats import bootstrap
from sklearn.metrics import average_precision_score""",
    "table": 'open_table("table.csv")',
    "new_rows": 'open_table("new_rows.csv")',
    "interval": """\
groups = list(scored.groupby("$unit").indices.values())


def score_of(drawn):
    sample = scored.iloc[np.concatenate([groups[at] for at in drawn])]
    return ${metric}_score(sample[outcome], sample["p"])


estimate = bootstrap(
    [range(len(groups))], score_of, n_resamples=999, method="percentile", confidence_level=$level
)
print("{:.3f} to {:.3f}".format(*estimate.confidence_interval))""",
}
_REVEAL_SECTION = """
## 5. The reveal

When your answer is final, set `ready=True` and run the cell. It shows your mark and the flaws.

```python
from course_utils.exercises.cases import reveal

reveal(promise, seed={seed}, ready=False)
```

For another case, run `!course case` in a new cell.
"""


def build_case_notebook(case: Case, *, reveal_seed: int | None = None) -> nbformat.NotebookNode:
    """Return the starter notebook or, without `reveal_seed`, the cells for a handout."""
    scenario = case.plan.scenario
    snippets = _STANDALONE_SNIPPETS if reveal_seed is None else _PACKAGE_SNIPPETS
    template = Template(Template(_TEMPLATE_PATH.read_text("utf-8")).safe_substitute(snippets))
    markdown = template.substitute(
        title=scenario.title,
        brief=format_brief(case),
        rules=format_rules(case),
        outcome=scenario.outcome_column,
        unit=scenario.id_column,
        segment=scenario.segment_column,
        metric=case.plan.metric,
        base_rate=case.plan.base_rate,
        event_date=f"{case.plan.event_date:%Y-%m-%d}",
        level=CONFIDENCE_LEVEL,
        code=case.code,
    )
    if reveal_seed is not None:
        markdown += _REVEAL_SECTION.format(seed=reveal_seed)
    # The template's `python` blocks become code cells. Its `py` blocks stay in the text.
    sources = re.split(r"^```python\n(.*?)^```$", markdown, flags=re.M | re.S)
    cell_factories = (nbformat.v4.new_markdown_cell, nbformat.v4.new_code_cell)
    cells = [
        cell_factories[index % 2](source.strip(), id=f"case-{index}")
        for index, source in enumerate(sources)
        if source.strip()
    ]
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNELSPEC})


def build_case_files(case: Case) -> dict[str, bytes]:
    """Return the two tables as CSV files, by file name."""
    tables = {"table.csv": case.table, "new_rows.csv": case.new_rows}
    return {
        file_name: table.to_csv(index=False, lineterminator="\n").encode()
        for file_name, table in tables.items()
    }


def add_case(workspace: Path, seed: int) -> Path:
    """Write a case to a new directory in `workspace`/cases, and return its notebook's path."""
    workspace = resolve_workspace(workspace)
    case = make_case(seed)
    _, case_directory = create_numbered_directory(workspace / "cases", "case_{:02}")
    for file_name, content in build_case_files(case).items():
        write_atomically(content, case_directory / file_name)
    notebook_path = case_directory / "case.ipynb"
    notebook = build_case_notebook(case, reveal_seed=seed)
    write_atomically(nbformat.writes(notebook).encode(), notebook_path)
    return notebook_path

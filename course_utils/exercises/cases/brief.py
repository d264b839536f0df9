"""The brief and grading rules of a case. Only three column descriptions vary by flaw."""

from course_utils.exercises.cases.grading import (
    CONFIDENCE_LEVEL,
    FULL_POINTS_SKILL,
    METRICS,
    ZERO_POINTS_SKILL,
)
from course_utils.exercises.cases.simulation import NEW_ROW_COUNT, PANEL_SIZE, Case

# For each flaw: two wordings for the column without the flaw, then two for the column with it.
_PROVENANCE_WORDINGS = {
    "future": (
        (
            "in the calendar quarter before that of the {scenario.occasion}",
            "in a window of 90 days that ends at the {scenario.occasion}",
        ),
        (
            "in the calendar quarter of the {scenario.occasion}",
            "in a window of 90 days that is centred on the {scenario.occasion}",
        ),
    ),
    "encoded": (
        (
            "over the two years before the table begins",
            "in an older export, which ends where this one starts",
        ),
        (
            "over the two years that the table covers",
            "in this export, which starts where an older one ends",
        ),
    ),
    "selected": (
        (
            "differed most between the outcomes in an earlier study",
            "matched the outcome best on other {scenario.unit}s than these",
        ),
        (
            "differed most between the outcomes in a first look at this table",
            "matched the outcome best on these {scenario.unit}s",
        ),
    ),
}


def _describe_columns(case: Case) -> dict[str, str]:
    """Return each column's description, in table order. The panel has one entry, ending in `*`."""
    plan, scenario = case.plan, case.plan.scenario
    provenance = {
        flaw: wordings[flaw in plan.flaws][plan.wording_index].format(scenario=scenario)
        for flaw, wordings in _PROVENANCE_WORDINGS.items()
    }
    count_feature = scenario.count_feature
    descriptions = {
        "file_no": "The number that the archive gave to the row",
        scenario.id_column: f"The {scenario.unit}",
        "date": f"The day of the {scenario.occasion}",
        scenario.segment_column: f"One of {', '.join(scenario.segments)}",
        scenario.category_column: scenario.category_description,
        scenario.rate_column: f"The mean of `{scenario.outcome_column}` for that "
        f"`{scenario.category_column}`, {provenance['encoded']}",
        **{feature.name: feature.description for feature in scenario.features},
        count_feature.name: f"{count_feature.description} {provenance['future']}",
    }
    return {name: descriptions[name] for name in case.table if name in descriptions} | {
        f"{scenario.panel_prefix}_*": f"{PANEL_SIZE} standardised {scenario.panel_description}. "
        f"They were picked from {plan.candidate_count:,} because they {provenance['selected']}",
        scenario.outcome_column: f"**The outcome:** 1 if {scenario.outcome_description}, "
        "otherwise 0",
    }


def format_brief(case: Case) -> str:
    """Return the scenario, the task and the column descriptions, as Markdown."""
    plan, scenario = case.plan, case.plan.scenario
    population = (
        f"only where `{scenario.segment_column}` is {plan.target_segment}"
        if plan.target_segment
        else f"for every `{scenario.segment_column}`"
    )
    column_rows = "\n".join(
        f"| `{name}` | {description}. |" for name, description in _describe_columns(case).items()
    )
    return f"""\
{scenario.introduction}

**The use.** The model will make its prediction on the day of the {scenario.occasion}, \
{population}. It will meet {scenario.unit}s that are not in the table. \
About {plan.base_rate:.0%} of them will have outcome 1.

**The table.** A colleague, who has since left, exported and prepared {len(case.table):,} rows \
from two years of records, once all their outcomes were known. \
Each row is one {scenario.occasion}. On {plan.event_date:%Y-%m-%d}, {scenario.drift_event}.

**Your task.** Rank the {NEW_ROW_COUNT:,} new rows, each as it stood on the day of its \
{scenario.occasion}, by how likely outcome 1 is. Then promise a range for the \
**{METRICS[plan.metric].name}** that your ranking will get on them.

| Column | Meaning |
| --- | --- |
{column_rows}"""


def format_rules(case: Case) -> str:
    """Return the grading rules, as Markdown."""
    cost_rate = METRICS[case.plan.metric].cost_rate
    return f"""\
Your mark is the model's points minus the range's cost, and never less than 0.

- **The model earns up to 100 points.** Think of the way from guessing to the best score that \
the honest columns allow. The points rise evenly from 0 at {ZERO_POINTS_SKILL:.0%} of that way \
to 100 at {FULL_POINTS_SKILL:.0%}. An ordinary model on the right columns earns all or nearly all \
of them.
- **The range costs points: {cost_rate:g} for each 0.01 of its width.** If the score falls \
outside, each 0.01 of the miss costs {cost_rate * 2 / (1 - CONFIDENCE_LEVEL):g} more.

This cost is the *interval score* of Gneiting and Raftery (2007). On average it is lowest for the \
range that you honestly give a **{CONFIDENCE_LEVEL:.0%} chance**, with equal chances of a miss \
on each side. Such a range costs about 10 to 20 points, so 80 is a good mark."""

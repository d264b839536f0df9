"""The flaws that a case can have, and the feedback on each."""

from typing import NamedTuple


class Flaw(NamedTuple):
    """Feedback on a flaw. `name`, `evidence` and `hint` are format strings.

    Their field `scenario` is the `Scenario`, and `findings.measure_evidence` computes the others.
    """

    name: str
    evidence: str
    hint: str
    lesson: str
    section: str


FLAWS = {
    "future": Flaw(
        "A column from the future",
        "`{scenario.count_feature.name}` went on counting after the {scenario.occasion}, so the "
        "outcome shaped it. Alone it has an AUC of {count_table_auc:.2f} in the table, and of "
        "{count_new_auc:.2f} in the new rows.",
        "Ask of each column when its value is known, and leave this one out.",
        "11_leakage",
        "A feature from the future",
    ),
    "repeats": Flaw(
        "Many rows for each {scenario.unit}",
        "The {row_count:,} rows come from only {unit_count:,} {scenario.unit}s. A shuffled split "
        "lets a model recognise them, but it will be used on {scenario.unit}s that it has never "
        "seen.",
        "Split with `GroupKFold` on `{scenario.id_column}`, and resample whole {scenario.unit}s "
        "for the range.",
        "11_leakage",
        "Splitting by group",
    ),
    "copies": Flaw(
        "Copied rows",
        "Someone oversampled the rare outcome: {duplicate_count:,} rows are copies of others under "
        "a new `file_no`. Copies land on both sides of a split, and make the outcome look common.",
        "Look for duplicates without `file_no`, and drop them before you split.",
        "11_leakage",
        "Resampling before the split",
    ),
    "drift": Flaw(
        "Drift",
        "`{scenario.drift_feature.name}` lost its meaning when {scenario.drift_event}. Alone it "
        "has an AUC of {auc_before_event:.2f} before that day, and of {auc_after_event:.2f} since.",
        "Test on the latest rows. Then leave the column out, or train on recent rows only.",
        "11_leakage",
        "Splitting by time",
    ),
    "balanced": Flaw(
        "A balanced sample",
        "Most rows with outcome 0 were thrown away: {table_base_rate:.0%} of the table has "
        "outcome 1, against {new_base_rate:.0%} in real use. Precision is much easier when the "
        "outcome is common.",
        "Compare the table's base rate with the brief's. Weight or resample the rows that you "
        "score, so that they have the real mix.",
        "04_bank_random_forest",
        "Two reasons not to celebrate",
    ),
    "order": Flaw(
        "A telling row order",
        "The files were numbered after the outcome was known. Alone, `file_no` has an AUC of "
        "{file_no_table_auc:.2f} in the table, and of {file_no_new_auc:.2f} in the new rows.",
        "Try the row number and every id as a score, and keep them away from the model.",
        "11_leakage",
        "What the random split hid",
    ),
    "selected": Flaw(
        "Many features, few rows",
        "The `{scenario.panel_prefix}_` columns are noise: the luckiest of thousands, picked with "
        "the outcomes of all {row_count:,} rows. Their mean AUC is {panel_table_auc:.2f} in the "
        "table, and {panel_new_auc:.2f} in the new rows. Many small leaks add up to a large one.",
        "Selection belongs inside the folds. You cannot redo it here, so leave the columns out.",
        "11_leakage",
        "Selecting features before the split",
    ),
    "encoded": Flaw(
        "An average that holds the answer",
        "`{scenario.rate_column}` was worked out from the table, so each row's own outcome is part "
        "of it. Alone it has an AUC of {rate_table_auc:.2f} there, and of {rate_new_auc:.2f} in "
        "the new rows.",
        "Leave it out, or work it out inside the pipeline with `TargetEncoder`.",
        "11_leakage",
        "A pipeline keeps the folds apart",
    ),
    "subgroup": Flaw(
        "An average over the wrong rows",
        "The model is used only where `{scenario.segment_column}` is {target_segment}, and that "
        "group is the hardest to predict. The best possible AUC is {best_auc_in_segment:.2f} for "
        "its rows in the table, and {best_auc_outside_segment:.2f} for the others.",
        "Score only the rows that are like those of real use.",
        "12_error_analysis",
        "One list, many kinds of client",
    ),
}

"""Simulation of a case's data from a seed.

Every case has the same kinds of column. A flaw changes how one column is generated, or how the rows
are sampled. Without the flaw, that column is a valid predictor.

Notebooks store only a seed, so the order and the arguments of the random draws must never change.
"""

import hashlib
import operator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from course_utils.exercises.cases.flaws import FLAWS
from course_utils.exercises.cases.scenarios import SCENARIOS, Feature, Scenario

NEW_ROW_COUNT = 5000
PANEL_SIZE = 30
_TABLE_DAY_COUNT, _NEW_DAY_COUNT = 730, 180
# Copying the positive rows of a balanced sample would make them the majority class.
_FLAW_PAIRS = [pair for pair in combinations(FLAWS, 2) if pair != ("copies", "balanced")]


@dataclass(frozen=True)
class Plan:
    """The parameters of a case's simulation, which are drawn before its rows."""

    scenario: Scenario
    flaws: tuple[str, ...]
    metric: str
    row_count: int
    base_rate: float
    signal_strength: float  # the correlation between the risk and the outcome's latent variable
    target_segment: str | None  # the segment of all new rows, or None if they span all segments
    start_date: pd.Timestamp
    event_date: pd.Timestamp
    candidate_count: int  # the number of columns that the panel was selected from
    wording_index: int  # which wording of the column descriptions the brief uses


@dataclass(frozen=True, eq=False, repr=False)
class Case:
    """A simulated case. A learner may see only `table`, `new_rows`, `code` and the brief."""

    table: pd.DataFrame
    new_rows: pd.DataFrame
    code: str
    plan: Plan
    outcomes: np.ndarray
    table_risk: np.ndarray  # the true risk: the best possible score from the valid columns
    new_risk: np.ndarray


def make_case(seed: int) -> Case:
    """Simulate a table with zero, one or two flaws, and new rows to predict.

    Parameters
    ----------
    seed : int
        An integer of any size. It gives the same case on every computer.

    Examples
    --------
    >>> len(make_case(7).new_rows)
    5000
    """
    digest = hashlib.sha256(f"case {operator.index(seed)}".encode()).digest()
    # NumPy keeps the streams of RandomState fixed, but not those of Generator.
    rng = np.random.RandomState(np.frombuffer(digest, "<u4"))
    plan = _draw_plan(rng)
    scenario, flaws = plan.scenario, plan.flaws

    rows = _draw_rows(plan, rng)
    past_rows = _sample_table_rows(rows[~rows["is_new"]], plan, rng)
    future = rows[rows["is_new"]].reset_index(drop=True)
    panel_columns = [name for name in rows if name.startswith(f"{scenario.panel_prefix}_")]
    y = past_rows[scenario.outcome_column]

    if "future" in flaws:
        past_rows[scenario.count_feature.name] += rng.uniform(1.3, 2.0) * y
    if "selected" in flaws:
        past_rows[panel_columns] = _simulate_selection_bias(
            past_rows[panel_columns].to_numpy(), y.to_numpy(), plan.candidate_count, rng
        )
    if "copies" in flaws:
        past_rows = past_rows.loc[past_rows.index.repeat(1 + 2 * y)].reset_index(drop=True)
        y = past_rows[scenario.outcome_column]
    if "encoded" in flaws:
        rates = y.groupby(past_rows[scenario.category_column]).mean()
        for part in (past_rows, future):
            part[scenario.rate_column] = part[scenario.category_column].map(rates).fillna(y.mean())
    sort_key = rng.normal(size=len(past_rows)) - 1.6 * y * ("order" in flaws)
    past_rows = past_rows.iloc[np.argsort(sort_key.to_numpy(), kind="stable")].reset_index(
        drop=True
    )

    features = [scenario.features[index] for index in rng.permutation(len(scenario.features))]
    first_file_no = rng.randint(10_000, 80_000)
    table = _format_rows(past_rows, scenario, features, panel_columns, first_file_no)
    table[scenario.outcome_column] = past_rows[scenario.outcome_column]
    new_rows = _format_rows(future, scenario, features, panel_columns, first_file_no + len(table))
    outcomes = future[scenario.outcome_column].to_numpy()
    code = hashlib.sha256(digest + outcomes.astype("u1").tobytes()).hexdigest()[:8]
    return Case(
        table,
        new_rows,
        code,
        plan,
        outcomes,
        past_rows["risk"].to_numpy(),
        future["risk"].to_numpy(),
    )


def _draw_plan(rng: np.random.RandomState) -> Plan:
    scenario = SCENARIOS[rng.randint(len(SCENARIOS))]
    flaw_sets_by_size: list[list] = [[()], [(flaw,) for flaw in FLAWS], _FLAW_PAIRS]
    flaw_sets = flaw_sets_by_size[rng.choice(3, p=[0.2, 0.45, 0.35])]
    flaws = flaw_sets[rng.randint(len(flaw_sets))]
    # The AUC does not depend on the base rate, so "balanced" is a flaw only for average precision.
    uses_average_precision = rng.rand() < 0.4 or "balanced" in flaws
    has_target_segment = rng.rand() < 0.3 or "subgroup" in flaws
    start_date = pd.Timestamp(2021, 1, 1) + pd.Timedelta(days=rng.randint(700))
    return Plan(
        scenario=scenario,
        flaws=flaws,
        metric="average_precision" if uses_average_precision else "roc_auc",
        row_count=rng.randint(2600, 3800),
        base_rate=rng.randint(14, 27) / 100,
        signal_strength=rng.uniform(0.45, 0.88),
        target_segment=scenario.segments[rng.randint(3)] if has_target_segment else None,
        start_date=start_date,
        event_date=start_date + pd.Timedelta(days=rng.randint(430, 490)),
        candidate_count=1000 * rng.randint(20, 50),
        wording_index=rng.randint(2),
    )


def _draw_rows(plan: Plan, rng: np.random.RandomState) -> pd.DataFrame:
    """Draw the new rows and four times `plan.row_count` past rows, with features as z-scores."""
    scenario, flaws = plan.scenario, plan.flaws
    past_count = 4 * plan.row_count
    total_count = past_count + NEW_ROW_COUNT
    is_new = np.arange(total_count) >= past_count
    units = np.arange(total_count)
    if "repeats" in flaws:
        repeat_counts = rng.randint(2, 5, past_count)
        units[:past_count] = np.repeat(units[:past_count], repeat_counts)[:past_count]

    def draw_z_scores(correlation: float = 0.92) -> np.ndarray:
        """Draw standard normal values with `correlation` between the rows of one unit."""
        unit_effects, row_effects = rng.normal(size=(2, total_count))
        return np.sqrt(correlation) * unit_effects[units] + np.sqrt(1 - correlation) * row_effects

    day_offsets = np.where(
        is_new,
        _TABLE_DAY_COUNT + rng.randint(_NEW_DAY_COUNT, size=total_count),
        rng.randint(_TABLE_DAY_COUNT, size=total_count),
    )
    main_segment = plan.target_segment or scenario.segments[0]
    segments = [main_segment, *(name for name in scenario.segments if name != main_segment)]
    segment_codes = rng.choice(3, total_count, p=[0.5, 0.27, 0.23])[units]
    if plan.target_segment:
        segment_codes[is_new] = 0
    category_count = plan.row_count // 5
    categories = rng.randint(category_count, size=total_count)[units]
    history_sizes = 1 + rng.poisson(4, category_count)
    rates = (rng.binomial(history_sizes, plan.base_rate) / history_sizes)[categories]
    panel_numbers = np.sort(rng.permutation(plan.candidate_count)[:PANEL_SIZE])
    panel = {f"{scenario.panel_prefix}_{number:05}": draw_z_scores() for number in panel_numbers}
    constant_feature, *varying_features = scenario.features
    z_scores = {constant_feature.name: draw_z_scores(correlation=1)}
    z_scores |= {feature.name: draw_z_scores() for feature in varying_features}

    # Each term contributes to the risk, unless its key is one of the case's flaws.
    risk_terms = {
        feature.name: feature.direction * z_scores[feature.name]
        for feature in scenario.base_features
    } | {
        "future": z_scores[scenario.count_feature.name],
        "drift": scenario.drift_feature.direction * z_scores[scenario.drift_feature.name],
        "encoded": (rates - rates.mean()) / rates.std(),
        "selected": sum(panel[name] for name in rng.permutation(list(panel))[:2]) / np.sqrt(2),
    }
    risk = sum(
        rng.uniform(0.4, 1.4) * (key not in flaws) * term for key, term in risk_terms.items()
    )
    risk = risk / np.std(risk)

    dates = plan.start_date + pd.to_timedelta(day_offsets, unit="D")
    noise = draw_z_scores()
    if "drift" in flaws:
        noise = np.where(dates < plan.event_date, 0.9 * risk_terms["drift"] + 0.436 * noise, noise)
    is_easy_segment = ("subgroup" in flaws) & (segment_codes > 0)
    strength = np.where(is_easy_segment, 1 - (1 - plan.signal_strength) / 5, plan.signal_strength)
    latent = strength * risk + np.sqrt(1 - strength**2) * noise
    is_positive = latent > np.quantile(latent[is_new], 1 - plan.base_rate)
    return pd.DataFrame(
        {
            scenario.id_column: 100_000 + rng.permutation(total_count)[units],
            "date": dates,
            scenario.segment_column: np.array(segments)[segment_codes],
            scenario.category_column: categories,
            scenario.rate_column: rates,
            **z_scores,
            **panel,
            scenario.outcome_column: is_positive.astype(int),
            "risk": risk,
            "is_new": is_new,
        }
    )


def _sample_table_rows(
    past_rows: pd.DataFrame, plan: Plan, rng: np.random.RandomState
) -> pd.DataFrame:
    """Sample from `past_rows` so that the table has `plan.row_count` rows after any copying."""
    y = past_rows[plan.scenario.outcome_column]
    if "balanced" in plan.flaws:
        past_rows = past_rows[(y == 1) | (rng.rand(len(past_rows)) < y.mean() / (1 - y.mean()))]
    copy_counts = 1 + 2 * past_rows[plan.scenario.outcome_column] * ("copies" in plan.flaws)
    return past_rows[copy_counts.cumsum() <= plan.row_count].reset_index(drop=True)


def _simulate_selection_bias(
    noise: np.ndarray, y: np.ndarray, candidate_count: int, rng: np.random.RandomState
) -> np.ndarray:
    """Shift `noise` to the largest class differences among `candidate_count` random columns.

    Only each candidate's z statistic is drawn, which is much faster than drawing its column.
    """
    z_statistics = rng.normal(size=candidate_count)
    top_indexes = np.argsort(-np.abs(z_statistics), kind="stable")[:PANEL_SIZE]
    standard_error = np.sqrt(1 / y.sum() + 1 / (1 - y).sum())
    target_differences = rng.permutation(z_statistics[top_indexes]) * standard_error
    actual_differences = noise[y == 1].mean(axis=0) - noise[y == 0].mean(axis=0)
    return noise + np.outer(y - y.mean(), target_differences - actual_differences)


def _format_rows(
    rows: pd.DataFrame,
    scenario: Scenario,
    features: list[Feature],
    panel_columns: list[str],
    first_file_no: int,
) -> pd.DataFrame:
    """Convert z-scores and integer codes to the measurements and labels that the learner sees."""
    id_column, category_column = scenario.id_column, scenario.category_column
    columns = {
        "file_no": first_file_no + np.arange(len(rows)),
        id_column: id_column[0].upper() + rows[id_column].astype(str),
        "date": rows["date"],
        scenario.segment_column: rows[scenario.segment_column],
        category_column: category_column[0].upper() + (rows[category_column] + 100).astype(str),
        scenario.rate_column: rows[scenario.rate_column].round(2),
    }
    for feature in features:
        values = feature.median * np.exp(feature.log_std * rows[feature.name])
        values = values.round(feature.decimals)
        columns[feature.name] = values if feature.decimals else values.astype(int)
    return pd.DataFrame(columns).join(rows[panel_columns].round(2))

"""Validate lesson 14's settings against a learner's table, so that errors name the setting."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from course_utils.evaluation.validation.arrays import format_values
from course_utils.messages import suggest_spelling

COLUMN_SETTINGS = ("TRUTH", "TARGET")
COLUMN_LIST_SETTINGS = ("PREDICTED", "LEAVE_OUT")
OPTIONAL_COLUMN_SETTINGS = ("TIME", "GROUP", "SUBGROUP")
MIN_CLASS_SIZE = 5


class SettingsError(ValueError):
    def _render_traceback_(self) -> list[str]:
        return [str(self)]  # A notebook shows this in place of the traceback.


def check_settings(table: pd.DataFrame, **settings: Any) -> None:
    """Raise one error that names every setting which does not fit the table.

    Examples
    --------
    >>> check_settings(pd.DataFrame({"rent": [700, 950, 820]}), TARGET="rent", TASK="numbers")
    """
    problems = list(_describe_unknown_columns(table, settings))
    if problems:
        problems.append(f"The table has the columns {_format_values(table.columns, 40)}.")
    else:
        problems = list(_describe_inconsistent_settings(table, settings))
    if problems:
        raise SettingsError(
            "\n".join(["Change the settings, and run their cell again.", *problems])
        )


def _describe_unknown_columns(table: pd.DataFrame, settings: dict[str, Any]) -> Iterator[str]:
    for setting, value in settings.items():
        if setting in COLUMN_LIST_SETTINGS and not isinstance(value, list):
            yield f"{setting} must be a list of columns, such as [{value!r}]."
        elif setting in COLUMN_LIST_SETTINGS + COLUMN_SETTINGS or (
            setting in OPTIONAL_COLUMN_SETTINGS and value
        ):
            for name in _flatten_columns(value):
                if name not in list(table):
                    hint = " Name one, or set it to None." * (setting in OPTIONAL_COLUMN_SETTINGS)
                    advice = suggest_spelling(name, table) or hint
                    yield f"{setting} names {name!r}, which is not a column.{advice}"


def _describe_inconsistent_settings(table: pd.DataFrame, settings: dict[str, Any]) -> Iterator[str]:
    target_setting = "TARGET" if "TARGET" in settings else "TRUTH"
    target, task, time = settings[target_setting], settings.get("TASK"), settings.get("TIME")
    counts = table[target].value_counts()
    classes, is_number = list(counts.index), table[target].dtype.kind in "iuf"
    class_names = _format_values(classes)
    for setting in (*COLUMN_LIST_SETTINGS, "TIME", "GROUP"):
        value = settings.get(setting)
        if target in _flatten_columns(value):
            yield f"{setting} names {target!r}, which is the {target_setting}."
    if time and time == settings.get("GROUP"):
        yield f"TIME and GROUP both name {time!r}. Set GROUP to None."
    if "PREDICTED" in settings:
        yield from _describe_prediction_problems(table, settings["PREDICTED"])
    if time and table[time].dtype.kind not in "iufM":
        examples = _format_values(table[time].dropna())
        yield f"TIME must hold dates or numbers, and {time!r} holds {examples}."
    text_values = table[target][pd.to_numeric(table[target], errors="coerce").isna()].dropna()
    if task not in ("numbers", "classes") and (task is not None or target_setting == "TARGET"):
        yield f"TASK must be 'numbers' or 'classes', not {task!r}."
    elif task == "numbers" and 0 < len(text_values) < len(table) / 2:
        hint = "Correct those cells"
        hint += ", or add the word to MISSING" * (target_setting == "TARGET")
        examples = _format_values(text_values.unique())
        yield f"{target!r} holds {examples} among its numbers. {hint}."
    elif task == "numbers" and (len(classes) <= 2 or not is_number):
        yield f"TASK is 'numbers', but {target!r} holds {class_names}. Set TASK to 'classes'."
    elif target_setting == "TARGET" and task == "classes" and counts.min() < MIN_CLASS_SIZE:
        yield (
            f"TASK is 'classes', but {target!r} has fewer than {MIN_CLASS_SIZE} rows of "
            f"{_format_values(counts.index[counts < MIN_CLASS_SIZE])}. Join rare classes to "
            "others, or set TASK to 'numbers'."
        )
    elif (positive := settings.get("POSITIVE")) is None:
        if len(classes) == 2 and set(classes) != {0, 1}:
            yield f"POSITIVE must name the class that you look for: one of {class_names}."
    elif task == "numbers" or positive not in classes:
        hint = "Set it to None." if len(classes) > 2 else "Name the one that you look for."
        yield f"POSITIVE is {positive!r}, but {target!r} holds {class_names}. {hint}"


def _describe_prediction_problems(table: pd.DataFrame, models: list) -> Iterator[str]:
    column_names = [name for name in models if not isinstance(name, list)]
    score_columns = table[column_names].select_dtypes("float")
    if not models:
        yield "PREDICTED must name at least one column."
    elif score_columns.shape[1] > 1 and (score_columns.dropna().sum(axis=1) - 1).abs().max() < 0.02:
        yield (
            "The columns in PREDICTED add up to 1, so they are one model's probabilities. For two "
            "classes, name the positive one's alone. For more, list them in the sorted order of "
            f"their classes, in a second pair of brackets: [{list(score_columns)}]."
        )


def _flatten_columns(value: Any) -> list:
    return (
        [name for item in value for name in _flatten_columns(item)]
        if isinstance(value, list)
        else [value]
    )


def _format_values(values: Any, max_count: int = 5) -> str:
    return format_values(pd.Index(values), max_count)

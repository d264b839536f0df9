"""Store the exercises' answer keys in `questions/keys/`, so that a site build needs no data."""

import json
from dataclasses import asdict, replace
from numbers import Integral
from pathlib import Path
from typing import Any

from course_utils.atomic_write import write_atomically
from course_utils.exercises import Choice, Number, get_exercises
from course_utils.exercises.number_parsing import remove_float_noise, to_number_list
from course_utils.exercises.registry import get_key


def store_keys(question_file: Path) -> None:
    """Write the `Number` and `Choice` keys of `question_file` as JSON, one key per line."""
    lines = [
        f"{json.dumps(exercise_id)}: {json.dumps(asdict(key), ensure_ascii=False)}"
        for exercise_id, key in compute_keys(question_file).items()
    ]
    text = "{{\n{}\n}}\n".format(",\n".join(lines))
    write_atomically(text.encode(), _get_keys_path(question_file))


def compute_keys(question_file: Path) -> dict[str, Number | Choice]:
    """Return the keys for the data in use, by exercise id, with built-in number types."""
    keys = {
        exercise_id: get_key(template)
        for exercise_id, template in get_exercises(question_file.name[:2]).items()
    }
    return {
        exercise_id: _convert_key_to_builtins(key) if isinstance(key, Number) else key
        for exercise_id, key in keys.items()
        if isinstance(key, Number | Choice)
    }


def load_stored_keys(question_file: Path) -> dict[str, Number | Choice] | None:
    """Return the keys of the last refresh by exercise id, or None if missing or damaged."""
    try:
        records = json.loads(_get_keys_path(question_file).read_bytes())
        return {
            exercise_id: (Choice if "fillers" in record else Number)(**record)
            for exercise_id, record in records.items()
        }
    except (FileNotFoundError, ValueError, TypeError):
        return None


def _get_keys_path(question_file: Path) -> Path:
    return question_file.parent / "keys" / f"{question_file.stem}.json"


def _convert_key_to_builtins(key: Number) -> Number:
    return replace(
        key,
        right=_convert_to_builtin_numbers(key.right),
        mistakes={
            feedback: _convert_to_builtin_numbers(value) for feedback, value in key.mistakes.items()
        },
        also_right=[_convert_to_builtin_numbers(value) for value in key.also_right],
    )


def _convert_to_builtin_numbers(value: Any) -> list[float]:
    return [
        int(number) if isinstance(number, Integral) else remove_float_noise(number)
        for number in to_number_list(value)
    ]

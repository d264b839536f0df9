"""Convert arguments to aligned NumPy arrays without missing values."""

import reprlib
from typing import Any

import numpy as np
import pandas as pd

Columns = dict[str, np.ndarray]  # by argument name, y_true first
MAX_CLASS_CODE_COUNT = 20  # Up to this many distinct whole numbers may be class codes.


def read_columns(**arguments: Any) -> Columns:
    """Return the arguments as arrays with the same rows."""
    columns = {
        argument_name: convert_to_array(argument_name, values)
        for argument_name, values in arguments.items()
    }
    check_alignment(arguments)
    return columns


def read_single_column(argument_name: str, values: Any) -> np.ndarray:
    array = convert_to_array(argument_name, values)
    if array.ndim > 1:
        raise ValueError(f"{argument_name} has several columns. Pass one value per row.")
    return array


def check_alignment(arguments: dict[str, Any]) -> None:
    if len({len(values) for values in arguments.values()}) > 1:
        sizes = ", ".join(
            f"{argument_name} has {len(values):,}" for argument_name, values in arguments.items()
        )
        raise ValueError(f"The numbers of rows differ: {sizes}. Pass one value per row in each.")
    indexes = list(get_indexes(arguments).items())
    for argument_name, index in indexes[1:]:
        first_name, first = indexes[0]
        if not index.equals(first):
            raise ValueError(
                f"The indexes differ: {first_name} has {format_values(first)} and {argument_name} "
                f"has {format_values(index)}. Align them with .loc or, if the rows are already in "
                f"the same order, pass {argument_name}.to_numpy()."
            )


def get_indexes(arguments: dict[str, Any]) -> dict[str, pd.Index]:
    return {n: v.index for n, v in arguments.items() if isinstance(v, pd.Series | pd.DataFrame)}


def convert_to_array(argument_name: str, values: Any) -> np.ndarray:
    if hasattr(values, "detach"):  # A tensor may hold gradients, or a type that NumPy lacks.
        values = values.tolist()
    array = _stack_rows(argument_name, values)
    if array.dtype.kind in "fV":  # Sums overflow in 16 bits. "V" is NumPy's kind for bfloat16.
        array = array.astype(float, copy=False)
    if array.dtype.kind == "U":  # NumPy would turn a NaN among text into the label "nan".
        array = np.asarray(values, dtype=object)
    if array.ndim not in (1, 2) or array.size == 0:
        raise ValueError(f"{argument_name} must be a list, array or Series with at least one row.")
    _check_for_missing_values(argument_name, array)
    if array.dtype == object and pd.api.types.infer_dtype(array.ravel()) != "string":
        array = _convert_objects(argument_name, array)
    return array[:, 0] if array.shape[1:] == (1,) else array


def _stack_rows(argument_name: str, values: Any) -> np.ndarray:
    try:
        return np.asarray(values)
    except ValueError as error:
        raise ValueError(
            f"The rows of {argument_name} differ in length. Pass one value per row, or one for "
            "each class."
        ) from error


def _check_for_missing_values(argument_name: str, array: np.ndarray) -> None:
    if array.dtype.kind in "biu":
        return
    missing = ~np.isfinite(array) if array.dtype.kind == "f" else pd.isna(array)
    if missing.any():
        raise ValueError(
            f"{argument_name} has {missing.sum():,} missing (NaN) or infinite value(s), the first "
            f"at position {np.nonzero(missing)[0][0]}. Leave those rows out of every argument."
        )


def _convert_objects(argument_name: str, array: np.ndarray) -> np.ndarray:
    """Convert an object array of numbers, or of equally long lists of numbers."""
    if any(isinstance(value, str) for value in array.flat):
        raise ValueError(f"{argument_name} mixes text with other values. Convert it to one type.")
    array = _stack_rows(argument_name, array.tolist())
    _check_for_missing_values(argument_name, array)
    if array.dtype == object:
        for value in array.flat:
            if pd.api.types.is_list_like(value) or not pd.api.types.is_hashable(value):
                raise ValueError(
                    f"{argument_name} holds {type(value).__name__} objects, such as "
                    f"{reprlib.repr(value)}. Pass one label or number per row, as in [row['label'] "
                    "for row in results]."
                )
    return array


def format_values(values: Any, max_count: int = 8) -> str:
    ellipsis = ", ..." if len(values) > max_count else ""
    return ", ".join(map(repr, values[:max_count].tolist())) + ellipsis


def is_numeric(values: np.ndarray) -> bool:
    return values.dtype.kind in "biuf"


def is_integer_valued(values: np.ndarray) -> bool:
    # The first rows usually decide, which saves a pass over all of them.
    return values.dtype.kind != "f" or all((v == np.floor(v)).all() for v in (values[:9], values))


def is_zero_or_one(values: np.ndarray) -> bool:
    return is_numeric(values) and all(((v == 0) | (v == 1)).all() for v in (values[:9], values))


def require_numbers(argument_name: str, values: np.ndarray, hint: str) -> np.ndarray:
    if not is_numeric(values):
        raise ValueError(
            f"{argument_name} must hold numbers, not {format_values(values.ravel())}. {hint}"
        )
    return values.astype(float, copy=False)

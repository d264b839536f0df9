"""The options of `load_data`, and their validation. Its docstring describes each option."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral


@dataclass(frozen=True)
class Options:
    sep: str | None
    decimal: str | None
    dayfirst: bool | None
    yearfirst: bool | None
    earliest_year: int | None
    encoding: str | None
    sheet: str | int | None
    header_line: int | None
    skip_lines: Sequence[int]
    index_column: str | bool | None
    missing: Sequence[str] | None
    text: Sequence[str] | bool

    def __post_init__(self) -> None:
        year, line = self.earliest_year, self.header_line
        is_valid_sep = isinstance(self.sep, str) and re.fullmatch(r"[\t !#-~]", self.sep)
        for name, is_valid, expected in (
            ("sep", is_valid_sep, 'one character, such as ";" or "\\t"'),
            ("decimal", self.decimal in (".", ","), '"." or ","'),
            ("dayfirst", self.dayfirst in (True, False), "True or False"),
            ("yearfirst", self.yearfirst in (True, False), "True or False"),
            ("earliest_year", year in range(1000, 9900), "a year, such as 1900"),
            ("header_line", isinstance(line, Integral) and line >= 0, "a line number, or 0"),
            ("skip_lines", _is_list_of(self.skip_lines, Integral), "a list of line numbers"),
            ("missing", _is_list_of(self.missing, str), 'a list of strings, such as ["-99"]'),
            (
                "text",
                isinstance(self.text, bool) or _is_list_of(self.text, str),
                "True or a list of column names",
            ),
        ):
            if (value := getattr(self, name)) is not None and not is_valid:
                raise ValueError(f"{name} must be {expected}, not {value!r}.")


def _is_list_of(value: object, item_type: type) -> bool:
    return isinstance(value, list | tuple | range) and all(
        isinstance(item, item_type) for item in value
    )

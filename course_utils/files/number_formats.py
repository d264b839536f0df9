"""Patterns and parsers for missing values and formatted numbers: 1'250.5, 1.250,50 €, (12), 7 %."""

import re
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from course_utils.files.grid import Cells, match_cells

# pandas reads these strings as missing. In a column of labels they may be labels.
NA_STRINGS = {"NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "None"}
# A spreadsheet's error cells: #DIV/0!, #WERT!, #¡VALOR!, #N/A, Err:502.
ERROR_CELL = r"#[^a-z0-9 ][^a-z ]+[!?]|#[A-Z][/.][A-Z][.]?|#NV|###+|Err:[0-9]+"
MISSING_VALUE = re.compile(
    rf"(?i:{'|'.join(sorted(NA_STRINGS))}|n\.a\.|k\. ?A\.)|{ERROR_CELL}|[-–—?.]+|"
)
SYMBOL = "[%€$£¥]|CHF|EUR|USD|GBP|SEK|NOK|DKK|Fr|kr"  # per cent or a currency
UNIT = rf"{SYMBOL}|[kcmµ]?(?:m[²³23]?|g|[lLs]|Wh?|V|Hz|Pa)|°[CF]?|h|min|t|lbs?|ft|km/h|m/s|[kMG]B"
_SPACES = " \u00a0\u202f\u2009"
_THOUSANDS_SEPARATORS = {".": _SPACES + "'’,", ",": _SPACES + "'’."}  # by decimal mark


def _build_number_pattern(decimal_mark: str) -> str:
    """Return a regular expression for the numbers with `decimal_mark`."""
    separators, other_mark = (
        _THOUSANDS_SEPARATORS[decimal_mark][:-1],
        _THOUSANDS_SEPARATORS[decimal_mark][-1],
    )
    groups = f"(?:[{separators}][0-9]{{3}})+|(?:[{other_mark}][0-9]{{3}})+"
    plain = f"(?:[0-9]+(?:[{decimal_mark}][0-9]*)?|[{decimal_mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    integer_part = f"(?:[1-9][0-9]{{0,2}}(?:{groups})|[0-9]+)"
    digits = f"(?:{integer_part}(?:[{decimal_mark}](?:[0-9]+|[-–]+))?|[{decimal_mark}][0-9]+)"
    space, sign, symbol = f"[{_SPACES}]*", "[-+−–]?", f"(?:[kF]r[.]|{SYMBOL})"
    amount = f"(?:{symbol}{space}{sign}{digits}|{digits}(?:{space}{symbol})?)"
    bracketed = f"[(]{amount}[)]|{symbol}{space}[(]{digits}[)]"
    zero = f"{symbol}{space}-|-{space}{symbol}"  # as Excel's accounting format shows it
    return f"{sign}(?:{plain}|{amount}|[iI]nf(?:inity)?)|{digits}-|{bracketed}|{zero}"


PLAIN_NUMBER = "[-+]?(?:[0-9.]+(?:[eE][-+]?[0-9]+)?|[iI]nf(?:inity)?)"
NUMBER_BY_MARK = {
    decimal_mark: re.compile(_build_number_pattern(decimal_mark)) for decimal_mark in ".,"
}
# 1.234 and 1,234 are valid with either decimal mark, but their values differ.
AMBIGUOUS_NUMBER = "[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9.,]*[.]?"
_IP_ADDRESS = "[.]".join(["(?:1[0-9]{2}|2[0-4][0-9]|25[0-5])"] * 4)
_ANY_NUMBER = "|".join(map(_build_number_pattern, ".,"))
is_number = re.compile(f"(?!{_IP_ADDRESS}$)(?:{_ANY_NUMBER})").fullmatch


def infer_decimal_mark(texts: list[str]) -> str | None:
    """Return the majority's decimal mark among the first three unambiguous `texts`, or None."""
    match_point, match_comma = NUMBER_BY_MARK["."].fullmatch, NUMBER_BY_MARK[","].fullmatch
    candidates = (text for text in texts if "." in text or "," in text)
    votes = (bool(match_point(text)) - bool(match_comma(text)) for text in candidates)
    vote_sum = sum(islice(filter(None, votes), 3))
    return "." if vote_sum > 0 else "," if vote_sum < 0 else None


def parse_plain_numbers(cells: Cells, decimal_mark: str, is_integer: bool = False) -> Cells | None:
    """Convert cells of digits with a sign and `decimal_mark`. Return None if any has more."""
    if decimal_mark == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    try:
        return cells.cast(pa.int64() if is_integer else pa.float64())
    except pa.ArrowInvalid:
        return None


def parse_formatted_numbers(cells: Cells, decimal_mark: str) -> Cells:
    """Convert cells that all match `NUMBER_BY_MARK[decimal_mark]` or are null."""
    is_negative = match_cells(cells, "[^0-9]*[-−–(].*[0-9].*|.*[0-9]-|[-−–][iI].*")
    formatting = f"[kF]r[.]|{SYMBOL}|[{_THOUSANDS_SEPARATORS[decimal_mark]}]"
    digits = pc.replace_substring_regex(cells, formatting, "")
    digits = pc.replace_substring(pc.utf8_trim(digits, "()+-−–"), ",", ".")
    digits = pc.if_else(pc.equal(digits, ""), "0", pc.utf8_rtrim(digits, "."))
    # An exponent makes 7.1% exactly 0.071, whereas a division by 100 would round.
    exponents = pc.if_else(pc.match_substring(cells, "%"), "e-2", "")
    digits = pc.binary_join_element_wise(digits, exponents, "")
    is_integer = not match_cells(digits, ".*[^0-9].*|.{19,}").any()
    numbers = digits.cast(pa.int64() if is_integer else pa.float64())
    return pc.if_else(is_negative, pc.negate(numbers), numbers)

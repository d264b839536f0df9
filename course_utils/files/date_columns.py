"""Parse columns of dates such as 2024-01-31, 31.01.2024, 1/31/24 5:00 PM and 31 Jan 2024."""

import re
import unicodedata
from contextlib import suppress
from datetime import date

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from course_utils.files.column import Column
from course_utils.files.options import Options

# Each month in English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTH_NAMES = (
    "january januari janner janvier enero gennaio janeiro",
    "february februari fevrier febrero febbraio fevereiro",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may maio mayo maggio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "augustus aout agosto",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_YEAR, _DAY = "(?P<year>[0-9]{4}|[0-9]{2})", "[0-9]{1,2}"
_MONTH_NAME = "(?P<month_name>[A-Za-zÀ-ÿ]{3,10})"
_TIME = (
    "(?:(?:T|,? +)(?P<time>(?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.][0-9]+)?)?"
    "[ \u202f]?(?:[AaPp][Mm])?(?P<zone>Z|UTC|[-+][01][0-9]:?[0-5][0-9])?))?"
)
# The groups `first` and `second` are the day and the month, in either order.
_DATE_PATTERNS = [
    date_pattern + _TIME
    for date_pattern in (
        f"(?P<year>[0-9]{{4}})[-/.](?P<month>{_DAY})[-/.](?P<day>{_DAY})",
        f"(?P<first>{_DAY})(?P<sep>[-/])(?P<second>{_DAY})[-/]{_YEAR}",
        f"(?P<first>{_DAY})(?P<sep>[.]) ?(?P<second>{_DAY})[.] ?(?P<year>[0-9]{{4}})",
        "(?P<first>[0-9]{2})(?P<sep>[.])(?P<second>[0-9]{2})[.](?P<year>[0-9]{2})",
        f"(?:[^ ]+, )?(?P<day>{_DAY})[.]?[- /]?(?:de )?{_MONTH_NAME}[.]?[- /]?(?:de )?{_YEAR}",
        f"(?:[^ ]+, )?{_MONTH_NAME}[.]? (?P<day>{_DAY})(?:st|nd|rd|th)?,? {_YEAR}",
    )
]
_ANY_DATE = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", pattern) for pattern in _DATE_PATTERNS))


def is_date(text: str) -> bool:
    if not _ANY_DATE.fullmatch(text):
        return False
    words = re.findall("[A-Za-zÀ-ÿ]{3,}", text.removesuffix("UTC"))
    return not words or any(map(_parse_month_name, words))


def parse_dates(column: Column) -> pd.Series | None:
    """Return the dates, or None unless all are valid and in the sample's most common format."""
    with suppress(pa.ArrowInvalid):
        return column.cells.cast(pa.timestamp("us")).to_pandas()
    cells, options, sample = column.clean_cells(), column.options, column.sample
    best_pattern = max(
        _DATE_PATTERNS,
        key=lambda pattern: sum(bool(re.fullmatch(pattern, text)) for text in sample),
    )
    matches = pc.extract_regex(cells, f"^{best_pattern}$")
    groups = pa.table(matches.flatten(), [field.name for field in matches.type]).to_pandas()
    components = groups.filter(["year", "month", "day", "first", "second"]).astype(float)
    if "month_name" in groups:
        months = {name: _parse_month_name(name) for name in groups["month_name"].dropna().unique()}
        components["month"] = groups["month_name"].map(months).astype(float)
    needs_order = "first" in groups
    order_hint = _resolve_order(components, set(groups["sep"]), options) if needs_order else ""
    earliest_year, years = options.earliest_year or 1950, components["year"]
    is_short_year = years < 100
    components["year"] = years.mask(is_short_year, earliest_year + (years - earliest_year) % 100)
    dates = pd.to_datetime(components[["year", "month", "day"]], errors="coerce")
    time_codes, time_strings = pd.factorize("1970-01-01 " + groups["time"].fillna(""))
    times = pd.to_datetime(time_strings, format="mixed", errors="coerce", utc=True)
    dates = (dates + (times - pd.Timestamp(0, tz="UTC"))[time_codes]).dt.as_unit("us")
    hint = "" if options.dayfirst is None else "check dayfirst="
    if not column.check_conversion(cells, dates, "is not a date like the others", hint):
        return None
    latest_cell = column.describe_cells((dates == dates.max()).to_numpy(), include_count=False)
    if order_hint:
        raise ValueError(
            f"Column {column.name!r} has {latest_cell}, where the order of day, month and year is "
            f"ambiguous. Pass {order_hint}."
        )
    is_order_known = not needs_order or options.yearfirst or options.dayfirst is not None
    is_recent = components["year"].dropna().between(2000, date.today().year).all()
    if is_short_year.any() and not (options.earliest_year or is_order_known and is_recent):
        column.add_warning(
            "two-digit year",
            f"has {latest_cell}, read as {dates.max():%d %B %Y}. To set the order, pass dayfirst= "
            "or yearfirst=True. Two-digit years mean 1950 to 2049; for another range, pass its "
            f"start, as in earliest_year=1900. If these are not dates, pass text={[column.name]}.",
        )
    return dates.dt.tz_localize("UTC") if groups["zone"].fillna("").any() else dates


def _resolve_order(components: pd.DataFrame, separators: set[str], options: Options) -> str:
    """Set the year, month and day in `components` for dates such as 01/02/03.

    Return the options that the user must choose from if the order is ambiguous, and otherwise "".
    """
    first, second, last = components["first"], components["second"], components["year"]
    if options.yearfirst and last.max() < 100:
        components["year"], components["month"], components["day"] = first, second, last
        return ""
    is_dayfirst_likely = (first > 12).sum() >= (second > 12).sum()
    dayfirst = is_dayfirst_likely if options.dayfirst is None else options.dayfirst
    components["day"], components["month"] = (first, second) if dayfirst else (second, first)
    if options.dayfirst is not None or second.max() > 12:
        return ""
    # Dots imply that the day comes first: no locale writes 02.01.2024 for 1 February.
    if first.max() <= 12 and (first - second).any() and "." not in separators:
        return "dayfirst=True or dayfirst=False" + " or yearfirst=True" * bool(last.max() <= 31)
    return "yearfirst=True or dayfirst=True" * bool("-" in separators and last.max() <= 31)


def _parse_month_name(name: str) -> int | None:
    """Return the month's number for a name, or for a unique prefix of 3 or more letters."""
    prefix = unicodedata.normalize("NFD", name.lower()).encode("ascii", "ignore").decode()
    months = [month for month, names in enumerate(_MONTH_NAMES, 1) if f" {prefix}" in f" {names}"]
    return months[0] if len(months) == 1 and len(prefix) > 2 else None

"""Find the students in a class list."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import normalize

from course_utils.tools.assignments.platforms import Platform, detect_platform_from_sheet
from course_utils.tools.assignments.sheets import EMAIL_PATTERN, Row, Sheet

# The id is the first of these columns that has no empty cell.
_ID_HEADERS = ["id", "student id", "id number", "student number", "username", "login"]
_NAME_HEADERS = [
    ["name"],
    ["full name"],
    ["student name"],
    ["student"],
    ["first name", "last name"],
    ["first name", "surname"],
]


class RosterEntry(NamedTuple):
    id: str
    name: str
    accounts: dict[str, str]
    row_index: int


@dataclass
class Roster:
    id_column: str
    entries: list[RosterEntry]
    messages: list[str]


def read_roster(sheet: Sheet, id_column: str = "", enrolled_ids: Collection[str] = ()) -> Roster:
    """Take the ids from `id_column` or else from the usual column with the most `enrolled_ids`."""
    platform = detect_platform_from_sheet(sheet)
    rows, messages = _select_student_rows(sheet, platform)
    email_column = _find_email_column(sheet, rows.values())
    candidates = _list_id_columns(sheet, platform, id_column, email_column)
    complete = [header for header in candidates if all(row[header] for row in rows.values())]
    if not complete:
        row = next(row for row in rows.values() if not row[candidates[0]])
        cells = list(filter(None, row.values()))
        raise ValueError(f"{sheet.name} has a row with no id: {cells}. Add one, or delete it.")
    known_ids = set(map(normalize_id, enrolled_ids))
    id_header = max(
        complete,
        key=lambda header: sum(normalize_id(row[header]) in known_ids for row in rows.values()),
    )
    if candidates[0] not in complete:
        messages.append(
            f"The column {candidates[0]!r} is not the id, because it is empty for some."
        )
    _check_ids_are_unique(sheet, rows.values(), id_header)

    name_columns = platform.list_name_columns(sheet) or _list_name_columns(sheet, email_column)
    accounts = _read_accounts(sheet, platform, rows, email_column)
    entries = [
        RosterEntry(
            row[id_header],
            " ".join(row[header] for header in name_columns).strip(),
            accounts[index],
            index,
        )
        for index, row in rows.items()
    ]
    return Roster(id_header, entries, messages)


def normalize_id(student_id: str) -> str:
    """Return what remains of an id after a spreadsheet has converted it to a number."""
    number = re.fullmatch(r"0*(\d+)(?:\.0+)?", student_id)
    return number[1] if number else student_id.casefold()


def _select_student_rows(sheet: Sheet, platform: Platform) -> tuple[dict[int, Row], list[str]]:
    """Return the normalized rows by index, and a message about those skipped."""
    rows: dict[int, Row] = {}
    seen, skipped = set(), []
    for index, raw_row in enumerate(sheet.rows):
        row = {header: " ".join(normalize("NFC", cell).split()) for header, cell in raw_row.items()}
        cells = tuple(row.values())
        if cells in seen or not platform.is_student_row(row):
            skipped.append(repr(next(filter(None, cells))) + " (a repeat)" * (cells in seen))
        else:
            rows[index] = row
        seen.add(cells)
    if not rows:
        raise ValueError(f"{sheet.name} lists no student.")
    return rows, [f"Rows left out: {', '.join(skipped)}."] if skipped else []


def _list_id_columns(
    sheet: Sheet, platform: Platform, requested_name: str, email_column: str
) -> list[str]:
    if requested_name:
        if not (header := sheet.find_header(requested_name)):
            raise ValueError(
                f"{sheet.name} has no column {requested_name!r}, only {sheet.headers}."
            )
        return [header]
    default_columns = list(filter(None, [*map(sheet.find_header, _ID_HEADERS), email_column]))
    if not (headers := platform.list_id_columns(sheet, default_columns)):
        raise ValueError(
            f"{sheet.name} has no column of ids or e-mail addresses, only {sheet.headers}. Name "
            "the one that tells students apart with --id-column. If these are no headings, add "
            "a first row, with `id` above the ids."
        )
    return headers


def _check_ids_are_unique(sheet: Sheet, rows: Collection[Row], id_column: str) -> None:
    seen: set[str] = set()
    for row in rows:
        if row[id_column] in seen:
            raise ValueError(
                f"{sheet.name} has the id {row[id_column]!r} in two rows that differ. Give each "
                f"student one row, or name another column than {id_column!r} with --id-column."
            )
        seen.add(row[id_column])


def _list_name_columns(sheet: Sheet, email_column: str) -> list[str]:
    for names in _NAME_HEADERS:
        if all(headers := list(map(sheet.find_header, names))):
            return headers
    # Under other headings, names are the first two columns, if they precede the e-mail address.
    headers = sheet.headers[: sheet.headers.index(email_column)][:2] if email_column else []
    has_digits = any(re.search(r"\d", "".join(sheet.get_column(header))) for header in headers)
    return [] if has_digits else headers


def _find_email_column(sheet: Sheet, rows: Collection[Row]) -> str:
    """Return the last column of e-mail addresses: an earlier one may hold usernames."""
    headers = [
        header
        for header in sheet.headers
        if (cells := [row[header] for row in rows if row[header]])
        if all(map(EMAIL_PATTERN.fullmatch, cells))
    ]
    return sheet.find_header("Email address", "Email") or (headers[-1] if headers else "")


def _read_accounts(
    sheet: Sheet, platform: Platform, rows: dict[int, Row], email_column: str
) -> dict[int, dict[str, str]]:
    """Return each row's other identifiers, of the types that are unique in the sheet."""
    columns = {"email": email_column, "username": sheet.find_header("Username")}
    accounts_by_type: dict[str, dict[int, str]] = {}
    for index, row in rows.items():
        values = {name: row[header] for name, header in columns.items() if header}
        for account_type, value in (values | platform.read_accounts(row)).items():
            if value:
                accounts_by_type.setdefault(account_type, {})[index] = value.casefold()
    unique = {
        name: values
        for name, values in accounts_by_type.items()
        if len(set(values.values())) == len(values)
    }
    return {
        index: {name: values[index] for name, values in unique.items() if index in values}
        for index in rows
    }

"""Read one sheet of an xlsx, xls or ods workbook into a `Grid`."""

import datetime as dt
import re
import zlib
from io import BytesIO
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError
from python_calamine import SheetTypeEnum as SheetType
from python_calamine import SheetVisibleEnum as Visibility

from course_utils.files.format_detection import build_format_error, check_size
from course_utils.files.grid import Grid, build_table
from course_utils.files.options import Options
from course_utils.messages import Diagnostic, warn_user

_ZIP_SIGNATURE = b"PK\x03\x04"  # xlsx and ods
WORKBOOK_SIGNATURES = (_ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
# These properties are in a sheet's XML, but not in the values that calamine returns.
_WARNINGS_BY_XML_PATTERN = {
    rb'><f(?<!"str"><f)[^<]*(</f>)?(<v ?/>|<v></v>)?</c>': Diagnostic(
        "formulas without a saved value, which are read as missing. Open it in a spreadsheet "
        "program and save it."
    ),
    rb'<row [^>]*hidden="(1|true)"': Diagnostic(
        "hidden rows, which are read too.", "If they are not data, delete them or pass skip_lines=."
    ),
}


def read_workbook(content: bytes, options: Options) -> Grid:
    try:
        is_ods = content.startswith(_ZIP_SIGNATURE) and "content.xml" in _check_archive(content)
        workbook = CalamineWorkbook.from_filelike(BytesIO(content))
        sheet = _select_sheet(workbook, options.sheet, load_merged_cells=not is_ods)
    except (BadZipFile, CalamineError, zlib.error) as error:
        raise build_format_error(f"a damaged workbook, or one with a password ({error})") from None
    top, left = sheet.start or (0, 0)
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    # Copy the value of a vertically merged cell to each of its rows.
    for (first_row, column), (last_row, last_column) in [] if is_ods else sheet.merged_cell_ranges:
        if column == last_column and first_row >= top and 0 <= column - left < sheet.width:
            for row in rows[first_row - top + 1 : last_row - top + 1]:
                row[column - left] = rows[first_row - top][column - left]
    float_columns = frozenset(
        index
        for index, cells in enumerate(zip(*rows, strict=True))
        if any(isinstance(cell, float) and cell % 1 for cell in cells)
    )
    mark = options.decimal or "."
    table = build_table([[_format_cell(cell, mark) for cell in row] for row in rows])
    line_numbers = np.arange(len(table)) + top + 1
    return Grid(table, line_numbers, np.full(len(table), sheet.width), None, float_columns)


def _check_archive(content: bytes) -> list[str]:
    """Check the type, size and sheet XML of a zipped workbook, and return its member names."""
    archive = ZipFile(BytesIO(content))
    check_size(byte_count=sum(member.file_size for member in archive.infolist()))
    member_names = archive.namelist()
    if not {"xl/workbook.xml", "content.xml"} & set(member_names):
        raise build_format_error("a zip archive (extract it first) or another program's document")
    diagnostics = set()
    for xml in (archive.read(name) for name in member_names if name.startswith("xl/worksheets/")):
        # Calamine allocates every cell up to the last filled row and column.
        if column_labels := set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>]*(?<!/)>', xml)):
            last_label = max(column_labels, key=lambda label: (len(label), label))
            width = sum((letter - 64) * 26**power for power, letter in enumerate(last_label[::-1]))
            height = int(re.findall(rb'<c r="\D+(\d+)"[^>]*(?<!/)>', xml)[-1])
            check_size(cell_count=width * height)
        for pattern, diagnostic in _WARNINGS_BY_XML_PATTERN.items():
            if re.search(pattern, xml):
                diagnostics.add(diagnostic)
    for diagnostic in sorted(diagnostics):
        warn_user(f"A sheet of this workbook has {diagnostic.problem}", diagnostic.hint)
    return member_names


def _select_sheet(
    workbook: CalamineWorkbook, requested_sheet: str | int | None, load_merged_cells: bool
) -> CalamineSheet:
    """Return `requested_sheet` or, if that is None, the only visible sheet with cells."""
    names = workbook.sheet_names
    if requested_sheet is None:
        names = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.visible == Visibility.Visible and sheet.typ == SheetType.WorkSheet
        ]
    elif requested_sheet in names or requested_sheet in range(len(names)):
        names = [requested_sheet if isinstance(requested_sheet, str) else names[requested_sheet]]
    else:
        raise ValueError(f"There is no sheet {requested_sheet!r}. The sheets are {names}.")
    sheets = (
        workbook.get_sheet_by_name(name, load_merged_cells=load_merged_cells) for name in names
    )
    filled_sheets = [sheet for sheet in sheets if sheet.start is not None]
    if not filled_sheets:
        raise ValueError(f"The sheets {names} are empty. Save the table again.")
    if len(filled_sheets) > 1:
        names = [sheet.name for sheet in filled_sheets]
        hint = f"Pass one, as in sheet={names[0]!r}."
        raise ValueError(Diagnostic(f"There are several sheets, {names}.", hint))
    return filled_sheets[0]


def _format_cell(cell: object, decimal_mark: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal_mark)
    if isinstance(cell, dt.timedelta):
        return str(pd.Timedelta(cell))
    return cell.value if isinstance(cell, CellError) else str(cell)

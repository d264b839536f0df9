"""Parse CSV and other delimited text into a `Grid`, detecting the encoding and the separator."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from clevercsv import Detector

from course_utils.files.format_detection import build_format_error, check_size
from course_utils.files.grid import Grid
from course_utils.files.options import Options
from course_utils.messages import Diagnostic, warn_user

_QUOTED_CELL = '"[^"]*+(?:""[^"]*+)*+"'


def read_delimited_text(content: bytes, options: Options) -> Grid:
    text, sep = _convert_to_utf8(content, options.encoding), options.sep
    if sep_line := re.match(rb'(?i)"?sep=([\t -~])"?[,;\t]*(?=[\r\n])', text):
        text, sep = text[sep_line.end() :], sep or sep_line[1].decode()
    sample_lines = _sample_lines(text, options.header_line or 1)
    sep = sep or _detect_separator("\n".join(sample_lines))
    rows = [line.split(sep) for line in sample_lines]
    if sep == " " and (len(set(map(len, rows[1:]))) > 1 or not rows[-1][0]):  # aligned columns
        text = re.sub(rb'(?m)("[^"]*")|^ +| +(?=\s|\Z)', rb"\1", text)
        rows = [line.split() for line in sample_lines]
    width = mode(map(len, reversed(rows)))
    # R quotes every name and label, so an unquoted NA is a missing value. It also omits the header
    # cell above the row names.
    is_from_r = set(rows[0]) == {'"a"'} and '"' in "".join(sample_lines[1:])
    is_header_short = len(rows[0]) == width - 1 and any(row[-1] for row in rows[1:])
    if is_header_short and (is_from_r or sep == "\t" and width > 2):
        text = f'""{sep}'.encode() + text
    null_values = ["", "NA"] if is_from_r and options.missing is None and not options.text else [""]
    return _parse_grid(_normalize_quotes(text, sep), sep, width, null_values)


def _convert_to_utf8(content: bytes, encoding: str | None) -> bytes:
    """Return `content` as UTF-8, without a byte order mark or NUL characters."""
    encoding = encoding or ("utf-16" if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else None)
    prefix = content[:2000]
    if not encoding and len(re.findall(rb"[\0-\x08\x0e-\x19]", prefix)) > len(prefix) / 20:
        hint = 'For UTF-16, pass encoding="utf-16-le".'
        raise build_format_error("binary data or UTF-16 text", hint)
    try:
        text = content.decode(encoding or "utf-8")
        content = text.encode() if encoding else content
    except (UnicodeError, LookupError) as error:
        if encoding:
            problem = f"The text cannot be decoded as {encoding!r} ({error})."
            raise ValueError(Diagnostic(problem, "Pass another encoding=.")) from None
        content = content.decode("cp1252", "replace").encode()
        warn_user(
            "The file is not Unicode, so it was read as Windows-1252.",
            'If its accents look right, pass encoding="cp1252". If not, pass the file\'s encoding, '
            'such as "cp1250" or "mac_roman".',
        )
    if b"\0" in content:
        warn_user("Left out the file's NUL characters, with which some programs pad their cells.")
    return content.removeprefix(BOM_UTF8).replace(b"\0", b"")


def _sample_lines(text: bytes, first_line: int) -> list[str]:
    """Return 30 lines from `first_line` on, without blank lines and comments.

    Each quoted cell becomes "a", so that the separators and newlines in it do not count.
    """
    sample = b"\n".join(text[: 2**18].splitlines()[first_line - 1 :]).decode(errors="ignore")
    sample = re.sub(rf'"(?<![^,;|\s]"){_QUOTED_CELL[1:]}(?![^,;|\s])', '"a"', sample)
    if not sample.strip():
        raise ValueError("The file is empty, or ends before its header. Export the table again.")
    lines = [line for line in sample.split("\n", 200)[:200] if line.strip()] or [""]
    return ([line for line in lines if not line.startswith("# ")] or lines)[:30]


def _detect_separator(sample: str) -> str:
    # Spaces and ", " also occur inside text cells, so the other separators take precedence.
    sample = re.sub(r"(?m)^.*[\t;].*", lambda line: line[0].replace(", ", " "), sample)[:2000]
    fallback = " " if all(" " in line for line in sample.split("\n")[:2]) else "\t"
    candidates = [sep for sep in ",;\t|" if sep in sample] or [fallback]
    dialect = Detector().detect(sample, delimiters=candidates)
    if dialect is None:
        hint = 'If it has one, pass it, as in sep=";".'
        raise build_format_error("text without a clear separator", hint)
    if dialect.delimiter == " " and not sample.startswith('"'):
        if not re.search(r'["\d]', sample):
            hint = 'To split it at spaces, pass sep=" ". For a single column, pass sep=";".'
            raise build_format_error("prose", hint)
        warn_user(
            "The cells were split at spaces.", 'Pass sep=" " if that is right, or else sep=";".'
        )
    return dialect.delimiter or "\t"  # A single column has no separator, and no number has a tab.


def _normalize_quotes(text: bytes, sep: str) -> bytes:
    r"""Rewrite the cells that Arrow would misread: `"Big" one`, ` "a, b"` and R's `"a \"b\""`."""
    cell_char = f"[^{re.escape(sep)}\r\n]"
    padding = "" if sep == " " else " *"
    valid_prefix = re.compile(f'(?:[^"]*+(?<!{cell_char}){_QUOTED_CELL}(?!{cell_char}))*+'.encode())
    quoted = rf'{padding}(?:({_QUOTED_CELL})|("(?:\\"|[^"])*+")){padding}(?!{cell_char})'
    irregular_cell = re.compile(
        f'(?<!{cell_char})(?:{quoted}|[^"{cell_char[2:]}*"{cell_char}*)'.encode()
    )
    parts, offset = [], 0
    while text.find(b'"', offset) >= 0:
        valid_end = valid_prefix.match(text, offset).end()  # type: ignore[union-attr]
        if text.find(b'"', valid_end) < 0 or not (cell := irregular_cell.search(text, valid_end)):
            break
        if not cell.lastindex and cell[0].startswith(b'"') and cell[0].count(b'"') == 1:
            line_number = len(text[: cell.end()].splitlines())
            problem = f"The quotation marks that open on line {line_number} are not closed."
            hint = f"Correct them or, if {sep!r} is not the separator, pass sep=."
            raise ValueError(Diagnostic(problem, hint))
        escaped = b'"' + cell[0].replace(b'"', b'""') + b'"'
        replacement = cell[1] or (cell[2].replace(b'\\"', b'""') if cell[2] else escaped)
        parts += [text[offset : cell.start()], replacement]
        offset = cell.end()
    return b"".join([*parts, text[offset:]])


def _parse_grid(text: bytes, sep: str, width: int, null_values: list[str]) -> Grid:
    """Split `text` into cells. Arrow parses the rows with `width` cells, and Python the others."""
    check_size(len(text), cell_count=width * (text.count(b"\n") or text.count(b"\r")))
    ragged_rows: dict[int, list[str]] = {}  # by row index
    cell_pattern = re.compile(f'(?:"((?:[^"]|"")*+)"|(.*?)){re.escape(sep)}')

    def collect_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
        cells = cell_pattern.findall(row.text + sep)
        ragged_rows[row.number - 1] = [quoted.replace('""', '"') + bare for quoted, bare in cells]
        return "skip"

    names = [str(index) for index in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text),
        # With threads, Arrow does not report the number of an invalid row.
        pyarrow.csv.ReadOptions(use_threads=False, block_size=len(text) + 1, column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=sep, newlines_in_values=True, ignore_empty_lines=False,
            invalid_row_handler=collect_ragged_row,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False, column_types=dict.fromkeys(names, pa.string()),
            null_values=null_values, strings_can_be_null=True,
            quoted_strings_can_be_null=len(null_values) == 1,
        ),
    )  # fmt: skip
    if "NA" in null_values:  # Arrow kept the quoted "NA", but also the quoted "".
        columns = [pc.if_else(pc.equal(cells, ""), None, cells) for cells in table.columns]
        table = pa.table(columns, names)
    row_indices = np.delete(np.arange(len(table) + len(ragged_rows)), list(ragged_rows))
    grid = Grid(table, row_indices, np.full(len(table), width), sep)
    grid.insert_rows(ragged_rows)
    if b'"' in text or table[0].null_count:  # Cells may span lines, and lines may be blank.
        line_lengths = _measure_lines(text)
        for cells in grid.table.columns if len(line_lengths) > len(grid) else []:
            newline_counts = pc.count_substring_regex(cells, r"\r\n?|\n").fill_null(0)
            grid.line_numbers[1:] += newline_counts.to_numpy().cumsum()[:-1]
        grid.row_widths[line_lengths[grid.line_numbers] == 0] = 0
    grid.line_numbers += 1
    return grid


def _measure_lines(text: bytes) -> np.ndarray:
    """Return the length of each line of `text.splitlines()`, without creating the lines."""
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    lengths = np.diff(ends, prepend=-1, append=len(text)) - 1
    return lengths if lengths[-1] else lengths[:-1]

"""Read a table as a spreadsheet saved it, and change cells without touching any other byte.

The `csv` module forgets how each cell was quoted, so cells are found here by their place.
"""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bs4.dammit import UnicodeDammit

from cvteach.course.common.errors import CourseError

MAX_BYTES = 64 * 2**20
_SEPARATORS = ",;\t|"
_TITLE_ROWS = 100
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True, slots=True)
class Row:
    """The cells of a row, without quotes or padding, and the line and offset where it starts."""

    cells: tuple[str, ...]
    line: int
    start: int

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    """A table's headings and its rows that are not empty, with what it takes to write it back."""

    path: Path
    headings: tuple[str, ...]
    rows: tuple[Row, ...]
    separator: str
    text: str
    encoding: str
    byte_order_mark: bytes

    def filled(self, column: int, values: Mapping[Row, str]) -> bytes:
        """The file with new values in one column of some rows."""
        pieces, position = [], 0
        for row in sorted(values, key=lambda row: row.start):
            cells = list(_cells(self.text, row.start, self.separator))
            value = values[row]
            if column < len(cells):
                start, end = cells[column].span("cell")
                quoted, padding = cells[column]["quoted"] is not None, ""
            else:
                start = end = cells[-1].end("cell")
                quoted, padding = False, self.separator * (column + 1 - len(cells))
            cell = f'"{value}"' if quoted or self.separator in value else value
            pieces += [self.text[position:start], padding, cell]
            position = end
        return self.byte_order_mark + "".join([*pieces, self.text[position:]]).encode(self.encoding)


def read_sheet(
    path: Path,
    is_header: Callable[[tuple[str, ...]], bool],
    expected: str,
    *,
    workbooks: bool = False,
) -> Sheet:
    """Read the table under the fullest row that `is_header` accepts. `expected` describes it.

    Allow `workbooks`, of which the first sheet is read, where the file need not be written back.
    """
    text, encoding, byte_order_mark = _read_text(path, workbooks)
    headers = [
        (row, separator)
        for separator in _SEPARATORS
        for row in islice(_rows(text, separator), _TITLE_ROWS)
        if is_header(row.cells)
    ]
    if not headers:
        raise CourseError(f"{path} has no header row with {expected}.")
    header, separator = max(headers, key=lambda found: _width(found[0]))
    below = (row for row in _rows(text, separator) if row.start > header.start)
    rows = tuple(row for row in below if row.cells != header.cells)
    for row in rows:
        if any(row.cells[len(header.cells) :]):
            raise CourseError(
                f"Line {row.line} of {path} has {len(row.cells)} cells under {len(header.cells)} "
                f"headings. Put quotes around any cell that holds {separator!r}."
            )
    return Sheet(path, header.cells, rows, separator, text, encoding, byte_order_mark)


def _read_text(path: Path, workbooks: bool) -> tuple[str, str, bytes]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise CourseError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    if len(data) > MAX_BYTES:
        raise CourseError(f"{path} is over {MAX_BYTES // 2**20} MB. Export fewer columns.")
    if data.startswith(_WORKBOOKS) and workbooks:
        return _workbook_as_csv(path, data), "utf-8", b""
    if data.startswith(_WORKBOOKS):
        raise CourseError(f"{path} is a workbook or a zip, not text. Save it as CSV.")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    encoded = text.encode(encoding, errors="replace")
    if "\0" in text or not data.endswith(encoded):
        raise CourseError(f"{path} is not text in an encoding we know. Save it as CSV UTF-8.")
    return text, encoding, data[: len(data) - len(encoded)]


def _workbook_as_csv(path: Path, data: bytes) -> str:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = book.get_sheet_by_index(0, load_merged_cells=False)
    except CalamineError as error:
        raise CourseError(f"{path} is no workbook that can be read. Save it as CSV.") from error
    text = io.StringIO()
    for row in sheet.to_python(skip_empty_area=False):
        cells = (f"{cell:.15g}" if isinstance(cell, float) else cell for cell in row)
        csv.writer(text).writerow(cells)
    return text.getvalue()


def _width(row: Row) -> int:
    return sum(map(bool, row.cells))


def _rows(text: str, separator: str) -> Iterator[Row]:
    start, line = 0, 1
    while start < len(text):
        cells = list(_cells(text, start, separator))
        row = Row(tuple(map(_value, cells)), line, start)
        if any(row.cells):
            yield row
        line += len(re.findall(r"\r\n?|\n", text[start : cells[-1].end()]))
        start = cells[-1].end()


def _cells(text: str, start: int, separator: str) -> Iterator[re.Match[str]]:
    """The cells of the row that begins at `start`, each with what ends it."""
    pattern = re.compile(
        rf'(?P<cell> *"(?P<quoted>(?:[^"]++|"")*+)" *|[^{separator}\r\n]*)'
        rf"(?P<end>[{separator}]|\r\n?|\n|\Z)"
    )
    for cell in pattern.finditer(text, start):
        yield cell
        if cell["end"] != separator:
            return


def _value(cell: re.Match[str]) -> str:
    return (cell["cell"] if cell["quoted"] is None else cell["quoted"].replace('""', '"')).strip()

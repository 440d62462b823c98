"""Numbers and text as spreadsheet cells hold them."""

import csv
import io
import re
from collections.abc import Iterable

_DECIMAL = re.compile(r"-?\d+([.,])(\d{1,2}|\d{4,})")
_SCIENTIFIC = re.compile(r"\d([.,]\d+)?[eE][+-]?\d\d?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def as_text(text: str) -> str:
    """A cell that no spreadsheet takes for a formula.

    >>> as_text("=1+1"), as_text("Ann")
    ("'=1+1", 'Ann')
    """
    return f"'{text}" if re.match(r"\s*[=+\-@]|[\t\r]", text) else text


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first cell that plainly has one. `1,000` does not.

    >>> decimal_mark(["", "1.000", "7,5"])
    ','
    """
    return next((found[1] for cell in cells if (found := _DECIMAL.fullmatch(cell))), None)


def read_number(cell: str, mark: str = ".") -> float | None:
    """The number in a cell, if it is one. `mark` settles only what `1,000` or `1.000` means.

    >>> read_number("7,5"), read_number("2,000"), read_number("1.000,50"), read_number("EX")
    (7.5, 2000.0, 1000.5, None)
    """
    if _SCIENTIFIC.fullmatch(cell):
        return float(cell.replace(",", "."))
    if not _NUMBER.fullmatch(cell):
        return None
    *whole, last = re.split("[.,]", cell)
    if not whole or (len(last) == 3 and cell[-4] != mark):
        return float("".join(whole) + last)
    return float(f"{''.join(whole)}.{last}")


def write_number(value: float, mark: str = ".") -> str:
    """A number with no exponent and no needless zeros.

    >>> write_number(10.0), write_number(7.5, ",")
    ('10', '7,5')
    """
    return f"{value:.4f}".rstrip("0").rstrip(".").replace(".", mark)


def write_table(rows: list[dict[str, str]], first: Iterable[str] = ()) -> str:
    """CSV with a column for each key of any row, after those that are to come `first`."""
    text = io.StringIO()
    writer = csv.DictWriter(text, dict.fromkeys([*first, *(name for row in rows for name in row)]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()

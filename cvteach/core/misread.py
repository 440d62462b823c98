"""Notice text that is not categories: unparsed numbers or dates, slips, and identifiers.

Taken as categories, such a column would give a model that is wrong without a word.
"""

import re
import unicodedata
from collections.abc import Collection
from typing import Any

FEW = 20  # more different values than this are no longer plainly a list of categories
MOST_CODES = 31  # for whole numbers written as text, such as days of the month

_NUMBER = re.compile(r"[-+−(]?[$€£¥]? ?[-−]?[.,]?\d[\d.,'’\s]*(e[-+]?\d+)? ?[%$€£)]?", re.I)
_CODE = re.compile(r"-?\d+(\.0)?")
_GAP = re.compile(r"\W*|#.*|n/?\.?a\.?|nan|null|none|missing|unknown", re.I)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\d{{1,4}}([-/.])\d\d?\1\d{{2,4}}\b|\d{{4}}/\d\d?/\d|\d\d?/\d\d?/\d|\d{{4}}-\d\d$"
    rf"|(\d\d?\W+)?{_MONTH}\W+\d\d",
    re.I,
)


def refuse_stray_cells(values: Collection[Any], called: str) -> None:
    """Raise if these different values are numbers but for a few, such as `?` or `#DIV/0!`."""
    strays = sorted(str(value) for value in values if not _NUMBER.fullmatch(str(value).strip()))
    numbers = len(values) - len(strays)
    only_gaps = all(_GAP.fullmatch(stray.strip()) for stray in strays)
    if strays and numbers >= (2 if only_gaps else max(FEW / 2, 2 * len(strays))):
        raise ValueError(
            f"{called} holds numbers, but also {_listed(strays)}; correct those cells, or read "
            f"them as missing with pd.read_csv(..., na_values=[{_listed(strays)}])."
        )


def refuse_unparsed(values: Collection[Any], called: str) -> None:
    """Raise if these different values are numbers or dates that are still text."""
    texts = sorted(str(value).strip() for value in values)
    if sum(bool(_DATE.match(text)) for text in texts) > max(2, len(texts) / 2):
        raise ValueError(
            f"{called} holds dates as text, such as {_listed(texts)}; "
            "convert it with pd.to_datetime, or drop it."
        )
    refuse_stray_cells(values, called)
    measured = [text for text in texts if not _CODE.fullmatch(text) or len(texts) > MOST_CODES]
    if measured and len(texts) > 2 and all(map(_NUMBER.fullmatch, texts)):
        raise ValueError(
            f"{called} holds numbers as text, such as {_listed(measured)}; convert it with "
            "pd.to_numeric, which names any cell at fault, or pd.read_csv's decimal= and "
            "thousands=. If they are categories, say so with .astype('category')."
        )


def refuse_two_spellings(values: Collection[Any], called: str) -> None:
    """Raise if two of these different values are one word but for case, spaces or a full stop."""
    spellings: dict[str, str] = {}
    for text in sorted(str(value) for value in values if isinstance(value, str)):
        plain = unicodedata.normalize("NFKC", text).strip().rstrip(".")
        # In a short code, such as the genotype Aa, case may well be meant.
        if (
            first := spellings.setdefault(plain.casefold() if len(plain) > 2 else plain, text)
        ) != text:
            raise ValueError(
                f"{called} has both {first!r} and {text!r}; spell them alike, as with "
                ".str.strip().str.lower(), or rename one if they differ."
            )


def refuse_identifiers(values: Collection[Any], rows: int, called: str) -> None:
    """Raise if nearly every row has a value of its own, which can say nothing of new rows."""
    if len(values) >= max(FEW, 0.75 * rows):
        raise ValueError(
            f"{called} has {len(values):,} different values in {rows:,} rows, such as "
            f"{_listed(sorted(map(str, values)))}, so it names rows rather than kinds of row; "
            "leave it out."
        )


def _listed(texts: list[str]) -> str:
    return ", ".join(repr(text[:25]) for text in texts[:3])

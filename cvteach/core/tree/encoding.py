"""Turn a table of numbers and categories into the codes a tree works on."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from cvteach.core.dates import is_duration, is_time
from cvteach.core.inputs import (
    Array,
    Floats,
    Rows,
    as_rows,
    check_categories,
    columns_of,
    describe_column,
    is_missing,
    unusable_cell,
)


@dataclass(frozen=True)
class Encoding:
    """The sorted values of each categorical column, and None for each numeric one.

    >>> encoding, coded = Encoding.learn([["rent", 30], ["own", 41]])
    >>> encoding.categories, coded.tolist()
    ((('own', 'rent'), None), [[1.0, 30.0], [0.0, 41.0]])
    """

    categories: tuple[tuple[Any, ...] | None, ...]
    names: tuple[str, ...]
    units: tuple[str, ...]  # what a numeric column's numbers stand for: see `_unit`

    @classmethod
    def learn(cls, X: Rows, names: tuple[str, ...] = ()) -> tuple[Self, Floats]:
        """The encoding of a table, and that table encoded."""
        columns = _complete_columns(X, names)
        check_categories(X, columns, names)
        categories = (_categories(c, describe_column(names, j)) for j, c in enumerate(columns))
        rows = as_rows(X)
        first = rows.iloc[:1].astype(object) if hasattr(rows, "iloc") else rows[:1]
        encoding = cls(tuple(categories), names, tuple(map(_unit, np.ravel(first), columns)))
        return encoding, encoding._encode(columns)

    @property
    def categorical(self) -> tuple[bool, ...]:
        return tuple(values is not None for values in self.categories)

    def apply(self, X: Rows) -> Floats:
        """Encode new rows. A category never seen before becomes -1."""
        return self._encode(_complete_columns(X, self.names))

    def _encode(self, columns: list[Array]) -> Floats:
        coded = np.empty((len(columns[0]), len(columns)))
        for j, (column, values) in enumerate(zip(columns, self.categories, strict=True)):
            was_text = values is not None and isinstance(values[0], str)
            if (values is None and column.dtype == object) or (was_text and column.dtype != object):
                raise ValueError(
                    f"The tree was fitted on {'text' if was_text else 'numbers'} in "
                    f"{describe_column(self.names, j)}, which now holds {column[:3].tolist()}; "
                    "give it the same kind of values."
                )
            if values is None:
                coded[:, j] = column
            else:
                codes = {value: code for code, value in enumerate(values)}
                coded[:, j] = [codes.get(value, -1) for value in column.tolist()]
        return coded


def _complete_columns(X: Rows, names: tuple[str, ...]) -> list[Array]:
    columns = columns_of(X)
    for j, column in enumerate(columns):
        bad = is_missing(column) if column.dtype == object else ~np.isfinite(column)
        if bad.any():
            raise unusable_cell(column[bad][0], describe_column(names, j))
    return columns


def _categories(column: Array, called: str) -> tuple[Any, ...] | None:
    if column.dtype != object:
        return None
    try:
        return tuple(sorted(set(column.tolist())))
    except TypeError:
        kinds = {type(value): value for value in column.tolist()}
        raise ValueError(
            f"X has values that cannot be compared in {called}, such as "
            f"{list(kinds.values())}; make them all numbers or all text."
        ) from None


def _unit(first: Any, column: Array) -> str:
    """From a column's first value as it was given, and all of them as numbers."""
    if isinstance(first, bool | np.bool_):
        return "boolean"
    if column.dtype == object or not is_time(type(first)):
        return ""
    return "days" if is_duration(type(first)) else "time" if (column % 1).any() else "date"

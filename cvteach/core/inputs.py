"""Turn what people pass in into arrays, or say what is wrong with it.

Rows are always taken by position. pandas and scipy objects are recognised by their methods, so
neither is imported.
"""

import math
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cvteach.core.dates import in_days, is_time
from cvteach.core.misread import (
    FEW,
    refuse_identifiers,
    refuse_stray_cells,
    refuse_two_spellings,
    refuse_unparsed,
)

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Rows: TypeAlias = Any  # an array, a DataFrame, a sparse matrix or a column of texts
Seed: TypeAlias = int | np.random.Generator

NUMERIC = "biuf"  # numpy's kinds for booleans, integers and floats
MAX_CLASSES = 2_000  # models keep a count or a weight for each
LARGEST = 1e150  # beyond this, sums of squares overflow
NUMBER = Real | Decimal | np.bool_


def whole_number(name: str, value: Any, least: int) -> int:
    """Return `value` as an int, if it is an integer of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, int | Integral) or int(value) < least:
        shown = reprlib.repr(value)
        raise ValueError(f"{name}={shown} is not allowed; choose an integer, {least} or more.")
    return int(value)


def real_number(name: str, value: Any, least: float = -math.inf) -> float:
    """Return `value` as a float, if it is a finite number of at least `least`."""
    if not isinstance(value, float | Real) or not math.isfinite(value) or float(value) < least:
        limit = f", {least:g} or more" if math.isfinite(least) else ""
        raise ValueError(
            f"{name}={reprlib.repr(value)} is not allowed; choose a finite number{limit}."
        )
    return float(value)


def as_generator(seed: Seed) -> np.random.Generator:
    """Return the generator that `seed` is, or starts."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise ValueError(
            f"seed={reprlib.repr(seed)} is not allowed; "
            "choose an integer, 0 or more, or a numpy Generator."
        ) from None


def as_data(X: Rows, y: Any) -> tuple[Rows, Array]:
    """Check that X and y describe the same rows. X keeps its text columns and missing cells."""
    X, y = as_rows(X), as_labels(y)
    if X.shape[1:] == (0,):
        raise ValueError(
            "X has no columns. If its file was read as one column, the separator is not a comma; "
            "pass sep=';' or sep='\\t' to pd.read_csv."
        )
    if X.shape[0] != len(y):
        raise ValueError(f"X has {X.shape[0]} rows but y has {len(y)}; give one y for each row.")
    return X, y


def as_rows(X: Rows) -> Rows:
    """Make X something that `take` can pick rows from. Numbers in one dimension become a column."""
    if hasattr(X, "tocsr"):
        return X.tocsr()
    if hasattr(X, "columns") and hasattr(X, "shape"):
        return X
    if hasattr(X, "iloc"):
        return X.to_frame() if X.dtype.kind in NUMERIC else X
    rows = _as_array(X) if isinstance(X, Sequence) or hasattr(X, "__array__") else None
    if rows is None or rows.ndim == 0:
        raise TypeError(f"X is a {type(X).__name__}; pass an array, a DataFrame or a list of rows.")
    return rows[:, None] if rows.ndim == 1 and rows.dtype.kind in NUMERIC else rows


def take(X: Rows, rows: Indices) -> Rows:
    """Copy the rows at these positions, whatever a DataFrame's index says."""
    return X.take(rows, axis=0) if hasattr(X, "take") else X[rows]


def as_labels(y: Any, name: str = "y") -> Array:
    """Return one value for each row, numbers or text, with none missing or infinite."""
    values = _as_array(y)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]  # left as a column, it would broadcast against a row
    if not values.size:
        raise ValueError(f"{name} is empty; check that the table has rows with this column filled.")
    if values.ndim != 1:
        raise ValueError(f"{name} has shape {values.shape}; give one value for each row.")
    if values.dtype.kind == "O" and not is_missing(values).any():
        values = _one_type(values, name)
    bad = ~np.isfinite(values) if values.dtype.kind in NUMERIC else is_missing(values)
    if bad.any():
        row = bad.argmax()
        raise ValueError(
            f"{name} has a missing or infinite value ({values[row]}) in row {row}; "
            "drop or correct such rows."
        )
    return values


def as_numbers(y: Any, name: str = "y") -> Floats:
    """Return one finite float for each row."""
    values = as_labels(y, name)
    if values.dtype.kind not in NUMERIC:
        refuse_stray_cells(set(values.tolist()), name)
        raise ValueError(
            f"{name} holds labels such as {str(values[0])!r}, but squared error needs numbers; "
            "convert them, or for classes use a classifier and cv.misclassification."
        )
    return values.astype(float, copy=False)


def as_classes(y: Array) -> tuple[Array, Indices]:
    """Return the sorted classes, and each row's position among them."""
    classes, labels = np.unique(y, return_inverse=True)
    if y.dtype.kind not in NUMERIC:
        refuse_two_spellings(classes, "y")
        if len(classes) > FEW:
            refuse_stray_cells(classes, "y")
    elif not _are_codes(classes):
        example = classes[(classes % 1).argmax()]
        raise ValueError(
            f"y holds {len(classes):,} measurements such as {example:g}, but this model predicts "
            "classes; use a regression model such as cv.Ridge(), or if they are classes, "
            "y.astype(str)."
        )
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"y has {len(classes):,} different values, over the limit of {MAX_CLASSES:,} "
            "classes; group them, or use a regression model such as cv.Ridge()."
        )
    return classes, labels


def looks_like_classes(y: Array) -> bool:
    """Whether y is text, or a few whole numbers that are each repeated."""
    values = np.unique(y)
    few = len(values) <= min(FEW, len(y) / 2)
    return y.dtype.kind not in NUMERIC or (few and _are_codes(values))


def _are_codes(values: Array) -> bool:
    """Whether these sorted numbers can be classes: whole, and either few or counted off from 0."""
    counted_off = 0 <= values[0] < FEW / 2 and values[-1] < 2 * len(values)
    return not (values % 1).any() and (len(values) <= FEW or bool(counted_off))


def as_matrix(X: Rows) -> Floats:
    """Return X as rows by columns of finite floats, for a model that can take nothing else."""
    X = as_rows(X)
    all_numeric = hasattr(X, "isetitem") and all(dtype.kind in NUMERIC for dtype in X.dtypes)
    matrix = X.to_numpy(float, na_value=np.nan) if all_numeric else np.asarray(X)
    if matrix.dtype.kind not in NUMERIC or matrix.ndim != 2 or not matrix.size:
        columns = [_as_column(column) for column in columns_of(X)]  # numbered categories pass
        for j, column in enumerate(columns):
            if column.dtype == object:
                refuse_unparsed(_different(column), f"X's {describe_column(column_names(X), j)}")
                raise ValueError(
                    f"X has values such as {column[is_missing(column).argmin()]!r} in "
                    f"{describe_column(column_names(X), j)}, where numbers are needed; "
                    "convert it, or encode categories with cv.OneHot() in a cv.Chain."
                )
        matrix = np.column_stack(columns)
    matrix = np.asarray(matrix, dtype=float)
    if not -LARGEST < matrix.min() <= matrix.max() < LARGEST:
        row, j = np.argwhere(~(np.abs(matrix) < LARGEST))[0]
        if np.isfinite(matrix[row, j]):
            raise ValueError(f"X reaches {matrix[row, j]:g}, too large to square; rescale it.")
        raise unusable_cell(matrix[row, j], describe_column(column_names(X), j))
    return matrix


def unusable_cell(value: Any, column: str) -> ValueError:
    """The error for a missing or infinite cell that has reached a model."""
    return ValueError(
        f"X has a missing or infinite value ({value}) in {column}; "
        "drop such rows, or fill missing cells with cv.Impute() in a cv.Chain."
    )


def columns_of(X: Rows) -> list[Array]:
    """Split X into columns: floats (NaN if missing) for numbers and dates, else objects."""
    X = as_rows(X)
    if hasattr(X, "tocsr"):
        raise TypeError("X is a sparse matrix; pass X.toarray(), or use a scikit-learn model.")
    if len(X.shape) > 2 or 0 in X.shape:
        raise ValueError(f"X has shape {X.shape}; give a table with at least one row and column.")
    if hasattr(X, "iloc"):
        columns = [X] if X.ndim == 1 else [column for _, column in X.items()]
    else:
        columns = list(np.asarray(X).reshape(X.shape[0], -1).T)
    return [_as_column(column) for column in columns]


def check_categories(X: Rows, columns: list[Array], names: Sequence[str] | None = None) -> None:
    """Refuse any of X's `columns` that would be taken for categories, but holds something else."""
    dtypes = list(X.dtypes) if hasattr(X, "isetitem") else [getattr(X, "dtype", "")] * len(columns)
    for j, (column, dtype) in enumerate(zip(columns, dtypes, strict=True)):
        if column.dtype == object:
            values, called = (
                _different(column),
                f"X's {describe_column(names or column_names(X), j)}",
            )
            if str(dtype) != "category":
                refuse_unparsed(values, called)
                refuse_two_spellings(values, called)
            refuse_identifiers(values, len(column), called)


def _different(column: Array) -> set[Any]:
    return set(column[~is_missing(column)].tolist())


def column_names(X: Rows) -> list[str] | None:
    """Return a DataFrame's column names, or None where X has none."""
    names = list(getattr(X, "columns", ()))
    return [str(name) for name in names] if any(isinstance(n, str) for n in names) else None


def describe_column(names: Sequence[str] | None, position: int) -> str:
    """Name a column for an error message."""
    return f"column {names[position]!r}" if names else f"column {position}"


def is_missing(values: Array) -> NDArray[np.bool_]:
    """Mark each None, NaN, NaT and pandas NA in a column."""
    if values.dtype.kind != "O":
        return np.zeros(values.shape, bool) if values.dtype.kind == "U" else values != values
    try:
        return np.asarray((values != values) | np.equal(values, np.array(None)))
    except TypeError:  # pandas' NA is neither equal nor unequal to itself: comparing gives NA
        return np.array([v is None or str(v == v) != "True" for v in values], bool)


@dataclass(frozen=True)
class Layout:
    """The columns that a model was fitted on, to hold later tables to."""

    width: int
    names: list[str] | None

    @classmethod
    def of(cls, X: Rows) -> Self:
        shape = as_rows(X).shape
        return cls(shape[1] if len(shape) > 1 else 1, column_names(X))

    def check(self, X: Rows) -> None:
        given = self.of(X)
        if given.width != self.width:
            raise ValueError(
                f"X has {given.width} columns but the model was fitted on {self.width}; "
                "pass the same columns, and a single row as [row]."
            )
        if self.names and given.names and given.names != self.names:
            raise ValueError(
                f"X has columns {given.names} but the model was fitted on {self.names}; "
                "pass the same columns in the same order."
            )


def _as_array(values: Any) -> Array:
    """Like np.asarray, but masked cells are missing and numbers beside text stay numbers."""
    if type(values) is np.ndarray:
        return values
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.array(None), values.data)
    if not isinstance(values, list | tuple):
        return np.asarray(values)
    cells = np.array(values, dtype=object)
    return np.array(values) if _all_numbers(cells) else cells


def _all_numbers(cells: Array) -> bool:
    return all(issubclass(kind, NUMBER) for kind in set(map(type, cells.flat)))


def _one_type(values: Array, name: str) -> Array:
    is_text = [isinstance(value, str) for value in values]
    if any(is_text) and not all(is_text):
        refuse_stray_cells(set(map(str, values)), name)
        raise ValueError(
            f"{name} mixes text ({values[is_text.index(True)]!r}) with other values "
            f"({values[is_text.index(False)]!r}); make them all text or all numbers."
        )
    typed = np.array(values.tolist())
    if typed.dtype == object and _all_numbers(typed):
        return typed.astype(float)
    return typed if typed.ndim == 1 else values


def _as_column(column: Any) -> Array:
    if column.dtype.name == "category":
        return np.asarray(column.astype(object))
    values = np.asarray(column)
    if values.dtype.kind in NUMERIC:
        return values.astype(float)
    if values.dtype.kind in "mM":
        return np.asarray(in_days(values))
    values = values.astype(object)
    missing = is_missing(values)
    present = values[~missing]
    kinds = set(map(type, present))
    if all(map(is_time, kinds)):
        present = np.array([in_days(time) for time in present])
    elif not all(issubclass(kind, NUMBER) for kind in kinds):
        return values
    numbers = np.full(len(values), np.nan)
    numbers[~missing] = present
    return numbers

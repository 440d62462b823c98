"""Steps that turn a table with missing cells and categories into one that any model can take."""

from collections import Counter
from itertools import repeat
from typing import Any, Self

import numpy as np

from cvteach.core.estimator import Estimator
from cvteach.core.inputs import (
    Array,
    Layout,
    Rows,
    check_categories,
    column_names,
    columns_of,
    describe_column,
    is_missing,
)

MAX_CATEGORIES = 1_000


class Impute(Estimator):
    """Fill missing cells: numbers with the column's mean, categories with its commonest value.

    A column with no values at all is filled with 0. A DataFrame stays a DataFrame.

    >>> Impute().fit([[1, "a"], [3, "a"]]).transform([[None, None]]).tolist()
    [[2.0, 'a']]
    """

    def fit(self, X: Rows, y: Any = None) -> Self:
        self.fills_ = [_typical(column[~is_missing(column)]) for column in columns_of(X)]
        self.layout_ = Layout.of(X)
        return self

    def transform(self, X: Rows) -> Rows:
        self.require_columns(X)
        X = X.to_frame() if hasattr(X, "to_frame") else X  # an array would forget its categories
        filled = [
            np.where(is_missing(column), fill, column)
            for column, fill in zip(columns_of(X), self.fills_, strict=True)
        ]
        if not hasattr(X, "isetitem"):
            return np.column_stack(filled)
        table = type(X)(dict(enumerate(filled)), index=X.index)
        categories = [j for j, dtype in enumerate(X.dtypes) if dtype.name == "category"]
        if categories:
            table = table.astype(dict.fromkeys(categories, "category"))
        return table.set_axis(X.columns, axis=1)


class OneHot(Estimator):
    """Replace each text or categorical column with a 0/1 column for each value. Numbers pass.

    A missing cell is a category of its own. A value that `fit` did not see gets all zeros.
    A DataFrame stays a DataFrame, with columns named like `home=rent`.

    >>> OneHot().fit([[1, "b"], [2, "a"]]).transform([[5, "b"], [6, "new"]]).tolist()
    [[5.0, 0.0, 1.0], [6.0, 0.0, 0.0]]
    """

    reads_categories = True

    def fit(self, X: Rows, y: Any = None) -> Self:
        columns = columns_of(X)
        check_categories(X, columns)
        found = [
            sorted(dict.fromkeys(_categories(column)), key=str) if column.dtype == object else []
            for column in columns
        ]
        for j, categories in enumerate(found):
            if len(categories) > MAX_CATEGORIES:
                raise ValueError(
                    f"X has {len(categories):,} different values in "
                    f"{describe_column(column_names(X), j)}, over "
                    f"the limit of {MAX_CATEGORIES:,}; drop the column, or group its values."
                )
        self.categories_, self.layout_ = found, Layout.of(X)
        return self

    def transform(self, X: Rows) -> Rows:
        self.require_columns(X)
        blocks = []
        for j, (column, known) in enumerate(zip(columns_of(X), self.categories_, strict=True)):
            if known:
                position = {category: i for i, category in enumerate(known)}
                codes = np.fromiter(map(position.get, _categories(column), repeat(-1)), np.intp)
                blocks.append(codes[:, None] == np.arange(len(known)))
            elif column.dtype == object:
                raise ValueError(
                    f"X has text in {describe_column(column_names(X), j)}, where fit saw none; "
                    "make the column all numbers or all text."
                )
            else:
                blocks.append(column)
        matrix = np.column_stack(blocks).astype(float, copy=False)
        if not hasattr(X, "isetitem"):
            return matrix
        names = [
            new
            for name, known in zip(X.columns, self.categories_, strict=True)
            for new in [f"{name}={category}" for category in known] or [str(name)]
        ]
        return type(X)(matrix, index=X.index, columns=names)


def _typical(values: Array) -> Array:
    """The value to fill with, as an array of the column's type."""
    if values.dtype != object:
        finite = values[np.isfinite(values)]
        return np.array([finite.mean() if len(finite) else 0.0])
    counts = Counter(values.tolist())
    return np.fromiter([max(sorted(counts, key=str), key=counts.__getitem__, default=0)], object)


def _categories(column: Array) -> list[Any]:
    return list(np.where(is_missing(column), np.array(None), column))

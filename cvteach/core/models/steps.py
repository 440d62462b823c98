"""Steps on numeric columns. Each learns from the rows in `fit`, so it belongs in the folds."""

from typing import Any, Self

import numpy as np

from cvteach.core.estimator import Estimator
from cvteach.core.inputs import (
    Floats,
    Layout,
    Rows,
    as_data,
    as_matrix,
    as_numbers,
    looks_like_classes,
    whole_number,
)
from cvteach.core.models.basis import list_terms
from cvteach.core.models.solver import centre, column_lengths, varies


class Standardise(Estimator):
    """Give each column mean 0 and standard deviation 1. A constant column is only shifted.

    >>> Standardise().fit([10, 30]).transform([10, 40]).tolist()
    [[-1.0], [2.0]]
    """

    def fit(self, X: Rows, y: Any = None) -> Self:
        matrix = as_matrix(X)
        centred = centre(matrix)
        lengths = column_lengths(centred)
        self.mean_ = matrix[0] - centred[0]
        self.scale_ = np.where(varies(matrix, lengths), lengths / np.sqrt(len(matrix)), 1.0)
        self.layout_ = Layout.of(X)
        return self

    def transform(self, X: Rows) -> Floats:
        return np.asarray((self.read(X) - self.mean_) / self.scale_)


class Powers(Estimator):
    """Every product of up to `degree` columns. Standardise first: raw powers lose digits.

    >>> Powers(2).fit([[2, 3]]).transform([[2, 3]]).tolist()
    [[2.0, 3.0, 4.0, 6.0, 9.0]]
    """

    def __init__(self, degree: int = 2) -> None:
        self.degree = degree

    def fit(self, X: Rows, y: Any = None) -> Self:
        terms = list_terms(as_matrix(X).shape[1], whole_number("degree", self.degree, 1))
        self.terms_, self.layout_ = [list(term.elements()) for term in terms], Layout.of(X)
        return self

    def transform(self, X: Rows) -> Floats:
        columns = self.read(X).T
        return np.array([columns[term].prod(axis=0) for term in self.terms_]).T


class SelectBest(Estimator):
    """Keep the k columns most related to y, each taken alone.

    For a quantity that is by correlation; for classes, by how far apart their means lie. A `Chain`
    says which y is, going by its model. Otherwise text, or a few whole numbers, are classes.

    >>> SelectBest(1).fit([[5, 1], [3, 2], [5, 3]], [10, 20, 30]).columns_
    array([1])
    """

    def __init__(self, k: int = 10) -> None:
        self.k = k

    def fit(self, X: Rows, y: Any, classes: bool | None = None) -> Self:
        X, y = as_data(X, y)
        matrix = as_matrix(X)
        if whole_number("k", self.k, 1) > (width := matrix.shape[1]):
            raise ValueError(f"k={self.k} is more than the {width} columns; choose 1 to {width}.")
        centred = centre(matrix)
        if looks_like_classes(y) if classes is None else classes:
            is_class = np.unique(y)[:, None] == y
            explained = (1 / is_class.sum(axis=1)) @ (is_class @ centred) ** 2
        else:
            explained = ((as_numbers(y) - y.mean()) @ centred) ** 2
        lengths = column_lengths(centred)
        self.scores_ = explained / np.where(varies(matrix, lengths), lengths**2, np.inf)
        good = np.flatnonzero(~(self.scores_ < np.partition(self.scores_, -self.k)[-self.k]))
        self.columns_ = np.sort(good[np.argsort(-self.scores_[good], kind="stable")[: self.k]])
        self.layout_ = Layout.of(X)
        return self

    def transform(self, X: Rows) -> Floats:
        return self.read(X)[:, self.columns_]

"""Least squares on polynomial terms, and ridge regression."""

from typing import Any, Self

from cvteach.core.estimator import Regressor
from cvteach.core.inputs import (
    Floats,
    Layout,
    Rows,
    as_data,
    as_matrix,
    as_numbers,
    real_number,
    whole_number,
)
from cvteach.core.models.basis import Basis
from cvteach.core.models.solver import least_squares


class Polynomial(Regressor):
    """Least squares on every term up to `degree`, with cross terms for several columns.

    Where the rows cannot decide between fits, degree 1 takes the shortest coefficients, as
    scikit-learn does. On one column with too few distinct values, a higher degree gives the
    lowest-degree curve through them.

    >>> Polynomial(2).fit([0, 1, 2, 3], [0, 1, 4, 9]).predict([5]).round(6)
    array([25.])
    """

    def __init__(self, degree: int = 1) -> None:
        self.degree = degree

    def fit(self, X: Rows, y: Any) -> Self:
        X, y = as_data(X, y)
        degree, matrix = whole_number("degree", self.degree, 0), as_matrix(X)
        basis = None if degree == 1 else Basis.of(matrix, degree)
        terms = basis.expand(matrix) if basis else matrix
        self.line_ = least_squares(terms, as_numbers(y))
        self.basis_, self.layout_ = basis, Layout.of(X)
        return self

    def predict(self, X: Rows) -> Floats:
        matrix = self.read(X)
        return self.line_.at(self.basis_.expand(matrix) if self.basis_ else matrix)


class Ridge(Regressor):
    """Minimise the sum of squared errors plus `alpha` times the sum of squared coefficients.

    The intercept is not penalised. The columns' units matter, so standardise them first.

    >>> Ridge(alpha=2.0).fit([-1, 0, 1], [-1, 0, 1]).coef_.round(6)
    array([0.5])
    """

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def fit(self, X: Rows, y: Any) -> Self:
        X, y = as_data(X, y)
        self.line_ = least_squares(as_matrix(X), as_numbers(y), real_number("alpha", self.alpha, 0))
        self.coef_, self.intercept_ = self.line_.slopes, self.line_.intercept
        self.layout_ = Layout.of(X)
        return self

    def predict(self, X: Rows) -> Floats:
        matrix = self.read(X)
        return self.line_.at(matrix)

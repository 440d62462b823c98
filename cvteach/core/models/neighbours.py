"""Predict from the k training rows nearest in Euclidean distance."""

from typing import Any, Self

import numpy as np

from cvteach.core.estimator import Classifier, Regressor
from cvteach.core.inputs import (
    Array,
    Floats,
    Layout,
    Rows,
    as_classes,
    as_data,
    as_matrix,
    as_numbers,
    whole_number,
)
from cvteach.core.models.nearest import nearest


class Neighbours(Regressor):
    """The mean y of the k nearest rows. Of rows equally near, the earlier one counts.

    >>> Neighbours(k=2).fit([0, 1, 10], [0, 2, 50]).predict([0.4])
    array([1.])
    """

    def __init__(self, k: int = 5) -> None:
        self.k = k

    def fit(self, X: Rows, y: Any) -> Self:
        X, y = as_data(X, y)
        self.k_, self.X_ = check_k(self.k, len(y)), as_matrix(X).copy()
        self.y_ = as_numbers(y).copy()
        self.layout_ = Layout.of(X)
        return self

    def predict(self, X: Rows) -> Floats:
        rows = nearest(self.read(X), self.X_, self.k_)
        return np.asarray(self.y_[rows].mean(axis=1))


class NeighbourVote(Classifier):
    """The commonest class among the k nearest rows. A tied vote goes to the first label in order.

    >>> NeighbourVote(k=3).fit([0, 1, 2, 9], ["a", "b", "b", "a"]).predict([0]).tolist()
    ['b']
    """

    def __init__(self, k: int = 5) -> None:
        self.k = k

    def fit(self, X: Rows, y: Any) -> Self:
        X, y = as_data(X, y)
        self.k_, self.X_ = check_k(self.k, len(y)), as_matrix(X).copy()
        self.classes_, self.codes_ = as_classes(y)
        self.layout_ = Layout.of(X)
        return self

    def predict(self, X: Rows) -> Array:
        shares = self.predict_proba(X)
        return np.asarray(self.classes_[shares.argmax(axis=1)])

    def predict_proba(self, X: Rows) -> Floats:
        """Each class's share of the vote, in the order of `classes_`."""
        rows = nearest(self.read(X), self.X_, self.k_)
        counts = np.zeros((len(rows), len(self.classes_)))
        for neighbour in rows.T:
            counts[np.arange(len(rows)), self.codes_[neighbour]] += 1
        return counts / self.k_


def check_k(k: int, n: int) -> int:
    """Return k, if n training rows can supply that many neighbours."""
    if whole_number("k", k, 1) > n:
        raise ValueError(f"k={k} is more than the {n} training rows; choose 1 to {n}.")
    return int(k)

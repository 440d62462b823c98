"""A contest between classifiers, scored plainly and nested.

This gives what `grid_search` and `nested_cv` give, for every number of candidates and for many
samples at once.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from cvteach.core import Split, kfold
from cvteach.core.estimator import Classifier, Model
from cvteach.core.fast.class_means import errors_by_column
from cvteach.core.inputs import Array, Floats, Indices, Rows
from cvteach.core.nested import inner_splits
from cvteach.core.splits import Folds
from cvteach.widgets.data import Data

FOLDS = 5


class OneColumn(Classifier):
    """Predicts the class whose mean in one column is nearest.

    >>> OneColumn(1).fit([[0, 1], [0, 5]], ["low", "high"]).predict([[9, 2]]).tolist()
    ['low']
    """

    def __init__(self, column: int = 0) -> None:
        self.column = column

    def fit(self, X: Rows, y: Any) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.means_ = np.bincount(codes, np.asarray(X)[:, self.column]) / np.bincount(codes)
        self.variance_ = np.var(np.asarray(X)[:, self.column] - self.means_[codes]) or 1.0
        return self

    def predict(self, X: Rows) -> Array:
        distances = np.abs(np.asarray(X)[:, self.column, None] - self.means_)
        return np.asarray(self.classes_[distances.argmin(axis=1)])

    def predict_proba(self, X: Rows) -> Floats:
        """As if the classes were equally common, and normal with one variance."""
        squares = (np.asarray(X)[:, self.column, None] - self.means_) ** 2 / self.variance_
        chances = np.exp((squares.min(axis=1, keepdims=True) - squares) / 2)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Contest:
    """Arrays of samples × candidates. A winner or nested error is among the candidates so far."""

    errors: Floats
    winners: Indices
    nested_errors: Floats
    inner_errors: Floats  # these two have a leading axis, of outer folds
    outer_errors: Floats

    def nested_range(self, candidates: int) -> tuple[float, float]:
        """The least and most that nested CV can say on the first sample, as ties are broken."""
        inner, outer = self.inner_errors[:, 0, :candidates], self.outer_errors[:, 0, :candidates]
        tied = np.where(np.isclose(inner, inner.min(axis=1, keepdims=True)), outer, np.nan)
        return float(np.nanmin(tied, axis=1).mean()), float(np.nanmax(tied, axis=1).mean())

    def of_winners(self, values: Floats) -> Floats:
        """From a value for each candidate, that of the winner among the candidates so far."""
        return np.take_along_axis(values, self.winners, axis=1)


def folds(rows: int) -> list[Split]:
    """The folds that a learner's function is given, outer and inner."""
    return list(kfold(rows, FOLDS))


def hold_contest(X: Floats, y: Indices, outer: Folds) -> Contest:
    """Between `OneColumn`s. `X` is rows × samples × candidates; all share the labels 0, 1, …"""
    flat = X.reshape(len(y), -1)
    return _decided(
        outer, lambda splits: errors_by_column(flat, y, splits).reshape(-1, *X.shape[1:])
    )


def contest_between(models: Sequence[Model], data: Data) -> Contest:
    """Between any classifiers, on one sample."""
    return _decided(data.folds(FOLDS), lambda splits: data.errors(models, splits)[1][:, None])


def _decided(outer: Folds, errors_on: Callable[[list[Split]], Floats]) -> Contest:
    """`errors_on` gives splits × samples × candidates, for the outer folds and all inner ones."""
    contests = [list(outer)]
    for (train, _), inner in zip(contests[0], inner_splits(outer, FOLDS), strict=True):
        contests.append([Split(train[a], train[b]) for a, b in inner])
    ends = np.cumsum([len(splits) for splits in contests[:-1]])
    errors = np.split(errors_on([split for splits in contests for split in splits]), ends)
    scores = np.array([each.sum(axis=0) / len(each) for each in errors])
    winners = _leaders(scores)
    nested = np.take_along_axis(errors[0], winners[1:], axis=2).mean(axis=0)
    return Contest(scores[0], winners[0], nested, scores[1:], errors[0])


def true_errors(X: Floats, y: Indices, shifts: Floats) -> Floats:
    """Each candidate's, fitted on all rows, if its column is standard normal about ±`shifts`."""
    low, high = X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)
    cut = (low + high) / 2
    erf = np.vectorize(math.erf, otypes=[float])
    between = erf((cut + shifts) / math.sqrt(2)) - erf((cut - shifts) / math.sqrt(2))
    return np.asarray(0.5 - np.sign(high - low) * between / 4)


def _leaders(errors: Floats) -> Indices:
    """Along the last axis, the position of the lowest error so far; of equals, the earliest."""
    is_record = np.diff(np.minimum.accumulate(errors, axis=-1), prepend=np.inf) < 0
    return np.asarray(np.maximum.accumulate(is_record * np.arange(errors.shape[-1]), axis=-1))

"""Keep the best features and classify, with and without the leak.

This gives what `Chain(select=SelectBest(k), model=NeighbourVote(1))` gives, but ranks the features
for all folds at once, and only once for every k.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cvteach.core import Split
from cvteach.core.estimator import Model
from cvteach.core.inputs import Array, Floats, Indices
from cvteach.core.models.nearest import nearest
from cvteach.core.scoring import fit_and_predict
from cvteach.widgets.fast.polynomials import row_counts

_ROUNDING = 1e-12  # a spread below this share of the sum of squares is a constant column's


@dataclass(frozen=True, eq=False)
class Selection:
    """The folds, and for each the features that it is told are best, best first."""

    X: Floats
    y: Array
    splits: Sequence[Split]
    rankings: Indices
    model: Model | None = None  # in place of the nearest row

    def error(self, kept: int) -> float:
        """The cross-validation error with this many features."""
        errors = []
        for (train, validation), ranking in zip(self.splits, self.rankings, strict=True):
            X = self.X[:, ranking[:kept]]
            if self.model is None:
                predicted = self.y[train[nearest(X[validation], X[train], 1)[:, 0]]]
            else:
                _, predicted = fit_and_predict(self.model, X, self.y, Split(train, validation))
            errors.append(np.count_nonzero(predicted != self.y[validation]) / len(validation))
        return float(sum(errors) / len(errors))

    def leanings(self, kept: int, marked: Array) -> tuple[Floats, Floats]:
        """How far the kept features place each row towards the `marked` rows, or away from them.

        Gives each row's mean over the folds that train on it, and its value when held out. The
        training rows of a fold have mean 0 and standard deviation 1.
        """
        trained, held_out = np.zeros((2, len(self.y)))
        for (train, validation), ranking in zip(self.splits, self.rankings, strict=True):
            X = self.X[:, ranking[:kept]]
            spread = X[train].std(axis=0)
            X = (X - X[train].mean(axis=0)) / np.where(spread > 0, spread, 1)
            leaning = X @ (marked[train] @ X[train])
            leaning /= leaning[train].std() or 1
            trained[train] += leaning[train] / (len(self.splits) - 1)
            held_out[validation] = leaning[validation]
        return trained, held_out


def both_ways(
    X: Floats, y: Array, splits: Sequence[Split], most: int, model: Model | None = None
) -> list[Selection]:
    """The wrong way, which ranks the `most` best features on all rows, and then the right way.

    >>> from cvteach import core, datasets
    >>> table = datasets.noise().sample(50)
    >>> wrong, right = both_ways(table.X, table.y, core.kfold(50, 5), most=100)
    >>> wrong.error(100) < 0.1 < right.error(100)
    True
    """
    seen = row_counts([np.arange(len(y)), *(train for train, _ in splits)], len(y))
    scores = _explained_shares(X, y, seen)
    cuts = np.partition(scores, -most, axis=1)[:, -most]
    rankings = []
    for score, cut in zip(scores, cuts, strict=True):
        best = np.flatnonzero(score >= cut)
        rankings.append(best[np.argsort(-score[best], kind="stable")][:most])
    leaked = np.tile(rankings[0], (len(splits), 1))
    return [Selection(X, y, splits, ranking, model) for ranking in (leaked, np.array(rankings[1:]))]


def _explained_shares(X: Floats, y: Array, seen: Floats) -> Floats:
    """For each set of rows in `seen`, the share of each column's spread that is between classes."""
    X = X - X[0]
    members = seen[:, None, :] * (np.unique(y)[:, None] == y)  # sets × classes × rows
    sizes = members.sum(axis=2, keepdims=True)
    sums = (members.reshape(-1, len(y)) @ X).reshape(*members.shape[:2], -1)
    of_the_mean = sums.sum(axis=1) ** 2 / sizes.sum(axis=1)
    between = (sums**2 / sizes.clip(1)).sum(axis=1) - of_the_mean
    squares = seen @ np.square(X, out=X)
    spread = squares - of_the_mean
    return np.asarray(between / np.where(spread > _ROUNDING * squares, spread, np.inf))

"""Answer every k, in every fold, from one ranking of each row's neighbours."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from cvteach.core.estimator import Model
from cvteach.core.fast.declining import Declined, accepted
from cvteach.core.inputs import Array, Floats, Indices, Rows, as_classes, as_matrix, as_numbers
from cvteach.core.models.nearest import nearest
from cvteach.core.models.neighbours import NeighbourVote, check_k
from cvteach.core.splits import Split


def _means(y: Array, ks: Sequence[int]) -> Callable[[Indices], Floats]:
    """A function from ranked neighbours (rank × points) to each k's mean (ks × points)."""
    y = accepted(as_numbers, y)
    last, sizes = (np.array(ks, np.intp) - 1, np.array(ks, float)[:, None])
    return lambda ranked: y.take(ranked).cumsum(axis=0).take(last, axis=0) / sizes


def _votes(y: Array, ks: Sequence[int]) -> Callable[[Indices], Array]:
    """A function from ranked neighbours (rank × points) to each k's winner (ks × points)."""
    classes, codes = accepted(as_classes, y)
    count = len(classes)

    def winners(ranked: Indices) -> Array:
        # A class's tally is its votes × count + (count − 1 − its code): most votes, then first.
        points = ranked.shape[1]
        tallies = np.tile(np.arange(count)[::-1], points)
        cells = codes.take(ranked) + count * np.arange(points)
        leader = np.zeros((len(ranked) + 1, points), np.intp)
        for rank, voted in enumerate(cells):
            tallies[voted] = risen = tallies[voted] + count
            np.maximum(leader[rank], risen, out=leader[rank + 1])
        return classes[::-1].take(leader.take(ks, axis=0) % count)

    return winners


def by_one_ranking(
    models: Sequence[Model], X: Rows, y: Array, splits: Sequence[Split]
) -> Iterator[tuple[Array, Array]]:
    """A row's nearest training rows are its nearest rows overall, less those that are held out."""
    X, ks = accepted(as_matrix, X), [accepted(check_k, model.k, len(y)) for model in models]
    k, combine = max(ks), (_votes if isinstance(models[0], NeighbourVote) else _means)(y, ks)
    everyone = None
    for train, validation in splits:
        if k > len(train):
            raise Declined("there are fewer training rows than neighbours")
        # Ties go by position among the training rows, so these must be in the table's order.
        if len(splits) > 1 and 2 * len(train) >= len(X) - 1 and (train[1:] > train[:-1]).all():
            if everyone is None:
                everyone = nearest(X, X, _depth(k, len(train), len(X)))
            predicted = combine(_among(train, everyone, X, k).T)
            yield predicted.take(train, axis=1), predicted.take(validation, axis=1)
        else:
            ranked = train[nearest(X[np.concatenate([train, validation])], X[train], k)]
            predicted = combine(ranked.T)
            yield predicted[:, : len(train)], predicted[:, len(train) :]


def _depth(k: int, training: int, n: int) -> int:
    """How far to rank so that nearly every row still has k neighbours once a fold is held out."""
    share = training / n
    return min(n, k + n - training, math.ceil((k + 4 * math.sqrt(k * (1 - share))) / share) + 2)


def _among(train: Indices, everyone: Indices, X: Floats, k: int) -> Indices:
    """Each row's first k neighbours that are training rows, searching anew where too few are."""
    trains = np.zeros(len(X), bool)
    trains[train] = True
    usable = np.flatnonzero(trains.take(everyone))
    starts = usable.searchsorted(np.arange(len(X) + 1) * everyone.shape[1])
    short = np.flatnonzero(starts[1:] - starts[:-1] < k)
    ranked: Indices = everyone.take(usable.take(starts[:-1] + np.arange(k)[:, None], mode="clip")).T
    if len(short):
        ranked[short] = train[nearest(X[short], X[train], k)]
    return ranked

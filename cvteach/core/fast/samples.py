"""The simulations' loops over samples, for all samples at once. None means: run the loop."""

from collections.abc import Sequence

import numpy as np
from numpy.polynomial import chebyshev

from cvteach.core.estimator import Model
from cvteach.core.fast.polynomials import fitted_values, low_degrees, orthonormal_powers
from cvteach.core.fast.shortcuts import BATCH_CELLS, shortcut_of
from cvteach.core.inputs import Array, Floats
from cvteach.core.losses import Loss, misclassification, mse
from cvteach.core.models.linear import Polynomial
from cvteach.core.models.majority import Majority
from cvteach.core.splits import Split

Samples = Sequence[tuple[Array, Array]]  # each an X and a y

_LEAST_VOLUME = 1e-9  # of a fold's normal equations, below which solving them loses digits


def predictions_at_once(models: Sequence[Model], samples: Samples, points: Array) -> Floats | None:
    """Polynomials are worked out at a few nodes, which fix their values everywhere else."""
    degrees = _degrees(models, samples)
    if not degrees or not np.ptp(points):
        return None
    (x, y), top = _stacked(samples), max(degrees)
    middle, half, nodes = (
        points.min() + np.ptp(points) / 2,
        np.ptp(points) / 2,
        chebyshev.chebpts1(top + 1),
    )
    x, weights = _with_points(x, middle + half * nodes)
    at_nodes = fitted_values(x, _with_points(y, nodes)[0], weights, top)[:, degrees, -len(nodes) :]
    between = np.linalg.solve(
        *(chebyshev.chebvander(at, top).T for at in (nodes, (points[:, 0] - middle) / half))
    )
    return np.asarray(np.tensordot(at_nodes.swapaxes(0, 1), between, 1))


def estimates_at_once(
    model: Model, samples: Samples, splits: Sequence[Split], probes: Array, loss: Loss | None
) -> tuple[Floats, Array] | None:
    """For K-fold `splits`: each sample's estimate, and its first two fits' values at `probes`."""
    n = len(samples[0][1])
    if len(samples) * len(splits) * (n + len(probes)) > BATCH_CELLS:
        return None
    held = np.array([np.bincount(validation, minlength=n) for _, validation in splits], float)
    fold_of_row, (x, y) = held.argmax(axis=0), _stacked(samples)
    if type(model) is Majority and loss in (None, misclassification):
        classes = np.unique(y)
        votes = classes[((y[:, None] == classes[:, None]) @ (1 - held).T).argmax(axis=1)]
        losses, pairs = votes[:, fold_of_row] != y, votes[:, :2, None]
    elif (degrees := _degrees([model], samples)) and loss in (None, mse):
        basis = orthonormal_powers(*_with_points(x, probes[:, 0]), degrees[0])
        rows, trains = basis[..., :n], (1 - held).T
        systems = np.moveaxis(np.tensordot(rows[:, None] * rows[:, :, None], trains, 1), 3, 1)
        doubtful = (rows**2).sum(axis=1) @ held.T > 0.99  # less leverage cannot empty a direction
        if (
            not rows[:, -1].any(axis=1).all()
            or (np.linalg.det(systems[doubtful]) < _LEAST_VOLUME).any()
        ):
            return None
        weights = np.linalg.solve(systems, ((rows * y[:, None]) @ trains).mT[..., None])[..., 0]
        losses = (y - np.vecdot(weights[:, fold_of_row], rows.mT)) ** 2
        pairs = weights[:, :2] @ basis[..., n:]
    else:
        return None
    return (losses @ held.T / held.sum(axis=1)).mean(axis=1), pairs


def _degrees(models: Sequence[Model], samples: Samples) -> list[int]:
    """Of plain polynomials, on samples of one column and one size that are not too large."""
    shapes = {X.shape for X, _ in samples}
    n, width = shapes.pop()
    are_plain = all(type(model) is Polynomial and shortcut_of(model) for model in models)
    suits = are_plain and not shapes and width == 1 and 10 * n * len(samples) <= BATCH_CELLS
    return low_degrees(models) if suits else []


def _stacked(samples: Samples) -> tuple[Floats, Array]:
    return np.array([X[:, 0] for X, _ in samples]), np.array([y for _, y in samples])


def _with_points(x: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Each sample's x and then the points, with weights that give the points no say in a fit."""
    joined = np.hstack([x, np.tile(points, (len(x), 1))])
    return joined, np.tile(np.arange(joined.shape[1]) < x.shape[1], (len(x), 1)).astype(float)

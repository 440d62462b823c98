"""Hundreds of small polynomial fits in a few array operations, to keep up with a slider.

The library fits one model at a time. Here every fit has a row in each array, and one pass gives
all the degrees. The tests hold each function to the library's numbers.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.polynomial import chebyshev

from cvteach.core import Polynomial, Split
from cvteach.core.inputs import Floats, Indices
from cvteach.core.validation import cross_validate_each
from cvteach.datasets.curves import Curve
from cvteach.widgets.data import TOP_LEVEL, Data, Family

MOST_ROWS = 1000  # with more, the arrays outgrow the gain
TRUE_ERROR_POINTS = 500  # as in `Curve.true_error`

_EXHAUSTED = 1e-13  # what is left of a column when x has no more distinct values to support it
_NODES = (chebyshev.chebpts1(TOP_LEVEL + 1) + 1) / 2  # values here fix a polynomial on [0, 1]


def orthonormal_powers(x: Floats, weights: Floats, degree: int) -> Floats:
    """For each row of weights, polynomials of degree 0, 1, … that are orthonormal under them.

    The result is fits × degrees × points. Points of weight 0 come along without having a say.
    """
    x = (x - x.mean()) / (np.ptp(x) or 1.0)
    basis = np.empty((len(weights), degree + 1, weights.shape[1]))
    column = np.ones(weights.shape)
    for power in range(degree + 1):
        lower = basis[:, :power]
        for _ in range(2):  # the second pass removes the rounding error of the first
            column -= ((weights * column)[:, None] @ lower.mT @ lower)[:, 0]
        norm = np.sqrt(np.vecdot(weights * column, column))[:, None]
        basis[:, power] = column / np.where(norm > _EXHAUSTED, norm, np.inf)
        column = basis[:, power] * x
    return basis


def fitted_values(x: Floats, y: Floats, weights: Floats) -> Floats:
    """Each fit's predictions at every x, as fits × degrees × points.

    >>> fitted_values(np.arange(3.0), np.array([0, 1, 4]), np.array([[1, 1, 0]]))[0, 1].round(9) + 0
    array([0., 1., 2.])
    """
    basis = orthonormal_powers(x, weights, TOP_LEVEL)
    terms: Floats = (basis @ (weights * y)[..., None]) * basis
    return np.tri(TOP_LEVEL + 1) @ terms  # running totals


def fitted_curves(x: Floats, y: Floats, weights: Floats, points: int) -> Floats:
    """Each fit's predictions on `Curve.grid(points)`, as fits × degrees × points."""
    fits, rows = weights.shape
    padded = np.zeros((3, fits, rows + len(_NODES)))
    padded[0, :, :rows], padded[1, :, :rows], padded[2, :, :rows] = x, y, weights
    padded[0, :, rows:] = _NODES
    at_nodes = fitted_values(*padded)[..., rows:].reshape(-1, len(_NODES))
    return (at_nodes @ _interpolation(points)).reshape(fits, -1, points)


def true_errors(population: Curve, x: Floats, y: Floats, weights: Floats) -> Floats:
    """Each fit's `population.true_error`, as fits × degrees."""
    misses = fitted_curves(x, y, weights, TRUE_ERROR_POINTS)
    misses -= population.truth(population.grid(TRUE_ERROR_POINTS))
    errors: Floats = np.vecdot(misses, misses) / TRUE_ERROR_POINTS
    return errors + population.best_error


def row_counts(parts: Sequence[Indices], n: int) -> Floats:
    """How often each part lists each of `n` rows: the weights of a fit on that part."""
    return np.array([np.bincount(rows, minlength=n) for rows in parts], dtype=float)


def polynomial_errors(x: Floats, y: Floats, splits: Sequence[Split]) -> Floats:
    """Training and validation errors, as 2 × splits × degrees. x and y may differ by split."""
    counts = [row_counts(parts, x.shape[-1]) for parts in zip(*splits, strict=True)]
    y = y - y.mean()  # or a large offset would cost digits
    squares = (fitted_values(x, y, counts[0]) - y[..., None, :]) ** 2
    return np.array([np.vecdot(squares, c[:, None]) / c.sum(axis=1)[:, None] for c in counts])


def is_quick(family: Family, data: Data) -> bool:
    """Whether `split_errors` gives every level for the price of one."""
    is_usual = family.make is Polynomial and family.levels[0] == 0
    return is_usual and data.x is not None and len(data) <= MOST_ROWS


def split_errors(family: Family, data: Data, splits: Sequence[Split], levels: range) -> Floats:
    """Training and validation errors of any models on any data, as 2 × splits × levels."""
    if data.x is not None and is_quick(family, data):
        return polynomial_errors(data.x, data.y, splits)[..., levels]
    models = [family.make(level) for level in levels]
    results = cross_validate_each(models, data.X, data.y, splits, loss=data.loss)
    return np.array([(r.fold_train_errors, r.fold_errors) for r in results]).transpose(1, 2, 0)


@cache
def _interpolation(points: int) -> Floats:
    """The matrix that takes a polynomial's values at the nodes to its values on the grid."""
    grid = (np.arange(points) + 0.5) / points
    at_nodes, on_grid = (chebyshev.chebvander(2 * x - 1, TOP_LEVEL) for x in (_NODES, grid))
    return np.linalg.solve(at_nodes.T, on_grid.T).astype(float)

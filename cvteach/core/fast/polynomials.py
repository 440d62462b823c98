"""Hundreds of small fits of polynomials in one column, in a few array operations.

Every fit has a row in each array, and one pass gives all the degrees.
"""

from collections.abc import Iterator, Sequence
from numbers import Integral

import numpy as np

from cvteach.core.fast.declining import accepted
from cvteach.core.fast.linear import by_downdating
from cvteach.core.inputs import Array, Floats, Rows, as_matrix, as_numbers
from cvteach.core.models.linear import Polynomial
from cvteach.core.splits import Split

_TOP_DEGREE = 10
_MOST_CELLS = 120_000  # splits × rows × degrees; with more, downdating is faster
_EXHAUSTED = 1e-13  # what is left of a column when x has no more distinct values to support it


def by_recurrence(
    models: Sequence[Polynomial], X: Rows, y: Array, splits: Sequence[Split]
) -> Iterator[tuple[Floats, Floats]]:
    """For several degrees on a small table, where downdating would often have to refit."""
    degrees = low_degrees(models)
    is_small = len(degrees) > 1 and len(splits) * len(y) * (max(degrees) + 1) <= _MOST_CELLS
    if not is_small or (columns := accepted(as_matrix, X)).shape[1] > 1:
        yield from by_downdating(models, X, y, splits)
        return
    splits, y = list(splits), accepted(as_numbers, y)
    counts = np.array([np.bincount(train, minlength=len(y)) for train, _ in splits], float)
    fitted = fitted_values(columns[:, 0], y - y.mean(), counts, max(degrees))[:, degrees] + y.mean()
    for (train, validation), fits in zip(splits, fitted, strict=True):
        yield fits.take(train, axis=1), fits.take(validation, axis=1)


def low_degrees(models: Sequence[Polynomial]) -> list[int]:
    """The models' degrees, if all are low enough to be fitted here; otherwise none."""
    degrees = [model.degree for model in models]
    are_whole = all(isinstance(each, Integral) and not isinstance(each, bool) for each in degrees)
    return degrees if are_whole and 0 <= min(degrees) <= max(degrees) <= _TOP_DEGREE else []


def fitted_values(x: Floats, y: Floats, weights: Floats, degree: int) -> Floats:
    """Each fit's predictions at every x, as fits × degrees × points.

    >>> fits = fitted_values(np.arange(3.0), np.array([0, 1, 4]), np.array([[1, 1, 0]]), 1)
    >>> fits[0, 1].round(9) + 0
    array([0., 1., 2.])
    """
    basis = orthonormal_powers(x, weights, degree)
    terms: Floats = (basis @ (weights * y)[..., None]) * basis
    return np.tri(degree + 1) @ terms  # running totals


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

"""Orthonormal directions that span a table's columns, found as cheaply as accuracy allows."""

import math
from typing import Literal, NamedTuple

import numpy as np

from cvteach.core.inputs import Floats
from cvteach.core.models.solver import centre, column_lengths, factorise, varies

NARROW = 20  # columns; numpy is slow along short rows, so such tables are stored by column
MAX_INFLATION = 1e6  # beyond this, inner products cannot measure the weakest direction


class Directions(NamedTuple):
    """The directions are the rows of `mix @ columns.T`. The first of them is constant.

    The product is left undone, because most uses need only a part of it. With U for the other
    directions, the centred table is `U.T @ R`. `inflation` multiplies their rounding error.
    """

    columns: Floats
    mix: Floats
    R: Floats
    inflation: float = 1


def nested_directions(X: Floats) -> Directions:
    """For independent columns: the first j directions span the constant and j − 1 columns."""
    Q, R = np.linalg.qr(_beside_ones(X))
    return Directions(Q, np.eye(len(R)), R[1:, 1:])


def directions(X: Floats) -> Directions:
    """From the columns' inner products where they can tell, and otherwise as the plain fit does."""
    n, width = X.shape
    if 0 < width < n and (found := _by_inner_products(X)):
        return found
    centred = centre(X)
    lengths = column_lengths(centred)
    used = varies(X, lengths)
    U, R = factorise(centred[:, used], X[0, used], lengths[used])
    return Directions(_beside_ones(U), _with_constant(np.eye(len(R)), 0, n), R)


def _by_inner_products(X: Floats) -> Directions | None:
    n = len(X)
    columns = _beside_ones(X, shift=np.ones(n) @ X / n)
    products = columns.T @ columns
    means = products[0, 1:] / n  # what rounding has left of them
    products = products[1:, 1:] - n * means * means[:, None]
    lengths = np.sqrt(np.abs(products.diagonal()))
    used = varies(X, lengths)
    if not used.all():
        return directions(X[:, used])
    correlations = products / lengths / lengths[:, None]
    try:
        root = np.linalg.cholesky(correlations)
        inverse = np.linalg.inv(root)
    except np.linalg.LinAlgError:  # some column is a mix of the others
        return None
    # This is no less than the correlations' condition number.
    inflation = np.vdot(inverse, inverse) * math.sqrt(np.vdot(correlations, correlations))
    if not inflation < MAX_INFLATION:
        return None
    mix = inverse / lengths
    return Directions(columns, _with_constant(mix, mix @ means, n), root.T * lengths, inflation)


def _beside_ones(X: Floats, shift: Floats | float = 0) -> Floats:
    n, width = X.shape
    order: Literal["C", "F"] = "F" if width < NARROW else "C"
    columns = np.empty((n, width + 1), order=order)
    columns[:, 0] = 1
    np.subtract(X, shift, out=columns[:, 1:], order=order)
    return columns


def _with_constant(mix: Floats, means: Floats | float, n: int) -> Floats:
    """Put the constant direction first, and take the others' means out of them."""
    whole = np.zeros((mix.shape[0] + 1, mix.shape[1] + 1))
    whole[0, 0], whole[1:, 0], whole[1:, 1:] = n**-0.5, -means, mix
    return whole

"""Leave-one-out for least squares and ridge, from one fit to all the rows.

With fitted values H y, leaving out row i turns its residual r into e = r / (1 − H[i, i]), and moves
every other residual by e times column i of H. That changes their sum of squares by
e (2 (H r)[i] + e (H²[i, i] − 1)).

Wherever this would lose digits, as for a row of leverage 1, the model is simply refitted.
"""

from collections.abc import Sequence

import numpy as np

from cvteach.core.estimator import Model
from cvteach.core.fast.declining import accepted
from cvteach.core.fast.smoothers import LEAST_SPREAD, Smoothers, smoothers
from cvteach.core.inputs import Array, Floats, Rows, as_matrix, as_numbers
from cvteach.core.losses import mse
from cvteach.core.progress import counted
from cvteach.core.scoring import fit_and_predict
from cvteach.core.splits import leave_one_out

BLOCK_CELLS = 60_000  # how many numbers to work on at once: they stay in the processor's cache


def by_leverage(models: Sequence[Model], X: Rows, y: Array) -> tuple[Floats, Floats, Floats]:
    """Each model's validation errors, training errors and held-out predictions, row by row."""
    X, y = accepted(as_matrix, X), accepted(as_numbers, y)
    held_out, errors, train_errors = figures = np.empty((3, len(models), len(y)))
    if untrusted := _leave_each_out(smoothers(X, models), y, figures):
        for i, row in counted(untrusted, "refits"):
            figures[:, i, row] = _refit(models[i], X, y, row)
    return errors, train_errors, held_out[:, :, None]


def _refit(model: Model, X: Floats, y: Floats, row: int) -> tuple[float, float, float]:
    split = leave_one_out(len(y))[row]
    on_train, [held_out] = accepted(fit_and_predict, model, X, y, split)
    return held_out, (y[row] - held_out) ** 2, mse(y[split.train], on_train)


def _leave_each_out(family: Smoothers, y: Floats, figures: Floats) -> list[list[int]]:
    """Fill in the figures, and return each (model, row) that cannot be trusted."""
    n, kept, (columns, mix, *_) = len(y), family.kept, family.directions
    held_out, errors, train_errors = figures
    centred = y - y.sum() / n
    parts = kept * (mix @ (centred @ columns))
    residuals = np.matmul(parts @ mix, columns.T, out=held_out)
    np.subtract(centred, residuals, out=residuals)
    total = np.vecdot(residuals, residuals)[:, None]
    # Squared, the first direction is 1 / n in every row, so n of it stand for the formulas' 1.
    one = np.zeros(len(mix))
    one[0] = n
    to_free, to_spread = one - kept, (kept**2 - one) / (n - 1)
    to_pull, mean = 2 / (n - 1) * (1 - kept) * parts, total / (n - 1)
    trusted = np.empty(residuals.shape, bool)
    size = max(64, BLOCK_CELLS // len(mix))
    for start in range(0, n, size):
        # Each step is worked in the space of a figure, because new arrays cost more than the sums.
        rows = slice(start, start + size)
        directions = mix @ columns[rows].T
        train = np.matmul(to_pull, directions, out=train_errors[:, rows])
        squares = np.square(directions, out=directions)
        free = np.matmul(to_free, squares, out=errors[:, rows])
        np.greater(free, family.trusted_share, out=trusted[:, rows])
        miss = np.divide(residuals[:, rows], free, out=free)
        spread = np.matmul(to_spread, squares, out=held_out[:, rows])
        spread *= miss
        train += spread
        train *= miss
    train_errors += mean
    np.subtract(y, errors, out=held_out)
    np.square(errors, out=errors)
    trusted &= train_errors >= LEAST_SPREAD * mean
    return [] if trusted.all() else np.argwhere(~trusted).tolist()

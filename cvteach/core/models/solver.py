"""Solve least squares, with or without a ridge penalty, whatever the columns' units."""

from dataclasses import dataclass

import numpy as np

from cvteach.core.inputs import Floats
from cvteach.core.models.basis import ROUNDING


@dataclass(frozen=True, eq=False)
class LinearFit:
    """A linear fit, measured from a point among the data so that large offsets cost no digits."""

    origin: Floats
    level: float
    slopes: Floats

    def at(self, X: Floats) -> Floats:
        return self.level + (X - self.origin) @ self.slopes

    @property
    def intercept(self) -> float:
        return float(self.level - self.origin @ self.slopes)


def least_squares(X: Floats, y: Floats, alpha: float = 0.0) -> LinearFit:
    """Minimise |y − intercept − X slopes|² + alpha |slopes|². Of equal fits, take the shortest."""
    centred, slopes = centre(X), np.zeros(X.shape[1])
    lengths = column_lengths(centred)
    used = varies(X, lengths)
    if used.any():
        U, R = factorise(centred[:, used], X[0, used], lengths[used])
        slopes[used] = _penalised(R, U.T @ (y - y.mean()), alpha)
    return LinearFit(X[0].copy(), float(y.mean() + centred[0] @ slopes), slopes)


def centre(X: Floats) -> Floats:
    """Subtract each column's mean. Going by the first row keeps a constant column exactly zero."""
    centred: Floats = X - X[0]
    centred -= np.ones(len(X)) @ centred / len(X)
    return centred


def column_lengths(X: Floats) -> Floats:
    """The Euclidean length of each column."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->j", X, X)))


def varies(X: Floats, lengths: Floats) -> np.typing.NDArray[np.bool_]:
    """Mark the columns whose centred lengths are more than rounding error."""
    return np.asarray(lengths > ROUNDING * len(X) ** 0.5 * np.abs(X[0]))


def factorise(centred: Floats, offsets: Floats, lengths: Floats) -> tuple[Floats, Floats]:
    """Write the columns as U @ R, where U is orthonormal and has only the directions they span."""
    U, strengths, Vt = np.linalg.svd(centred / lengths, full_matrices=False)
    # Below this strength, a mix of unit-length columns is only their rounding error.
    stored = np.sqrt(len(centred)) * np.abs(offsets) / lengths
    real = strengths > ROUNDING * (max(*centred.shape, 100) + np.abs(Vt) @ stored / 4)
    return U[:, real], strengths[real, None] * Vt[real] * lengths


def _penalised(R: Floats, target: Floats, alpha: float) -> Floats:
    """Minimise |target − R slopes|² + alpha |slopes|², for R with independent rows."""
    if len(R) < R.shape[1]:  # the shortest slopes are a mix of R's rows, so solve for the mix
        order = np.argsort(-column_lengths(R))  # QR is most accurate with large entries first
        mixes, square = np.linalg.qr(R[:, order].T)
        return np.asarray(mixes[np.argsort(order)] @ _penalised(square.T, target, alpha))
    if alpha:  # ridge is least squares with a made-up row pulling each slope to zero
        Q, R = np.linalg.qr(np.concatenate([R, np.sqrt(alpha) * np.eye(len(R))]))
        target = Q[: len(R)].T @ target
    return np.asarray(np.linalg.solve(R, target), dtype=float)

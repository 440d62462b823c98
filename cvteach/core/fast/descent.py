"""Where `GradientDescent` ends, for thousands of learning rates and penalties at once.

Along each eigenvector of XᵀX, every step leaves the same share of the distance to the minimum. So
the end of the walk has a formula, and a whole surface costs little more than one fit.
"""

import numpy as np

from cvteach.core.inputs import Floats, Indices


class Descents:
    """From the `train` rows of `X`, where its columns have mean 0, to each target."""

    def __init__(self, X: Floats, targets: Floats, train: Indices) -> None:
        _, lengths, directions = np.linalg.svd(X[train], full_matrices=False)
        self._n = len(train)
        self._rows = np.column_stack([np.ones(len(X)), X @ directions.T])  # the intercept first
        self._curvatures = np.append(1, lengths**2 / self._n)
        self._slopes = self._rows[train].T @ targets[train] / self._n

    def predict(
        self, rows: Indices, rates: Floats, alphas: Floats, steps: int
    ) -> tuple[Floats, Floats]:
        """Predictions as settings × targets × rows, and whether each setting converges."""
        curvatures = self._curvatures + alphas[:, None] / self._n
        curvatures[:, 0] = 1  # the intercept has no penalty
        kept = 1 - rates[:, None] * curvatures
        left = np.abs(kept) ** steps * np.sign(kept) ** (steps % 2)  # a negative base is slow
        fall = ((1 - left**2) / curvatures) @ (self._slopes**2).sum(axis=1)
        weights = ((1 - left) / curvatures)[:, :, None] * self._slopes
        return np.tensordot(weights, self._rows[rows], (1, 1)), fall >= 0

"""Simulated features that say nothing about the label."""

from dataclasses import dataclass

import numpy as np

from cvteach.core.estimator import Model
from cvteach.core.inputs import Seed, as_generator, whole_number
from cvteach.datasets.simulation import numbered
from cvteach.datasets.table import Table


@dataclass(frozen=True)
class PureNoise:
    """Standard normal features, and a fair coin for the label. Made by `noise`."""

    features: int
    best_error = 0.5

    def sample(self, n: int, *, seed: Seed = 0) -> Table:
        """`n` independent rows, labelled 0 or 1."""
        whole_number("n", n, 1)
        rng = as_generator(seed)
        X = rng.standard_normal((n, self.features))
        return numbered(X, rng.integers(2, size=n).astype(np.intp))

    def true_error(self, model: Model) -> float:
        """One half: whatever a model predicts, the coin disagrees half of the time."""
        return self.best_error


def noise(features: int = 5000) -> PureNoise:
    """A population with nothing to learn, so any error far below 50% is a leak or luck.

    >>> noise().sample(50).X.shape
    (50, 5000)
    """
    whole_number("features", features, 1)
    return PureNoise(features)

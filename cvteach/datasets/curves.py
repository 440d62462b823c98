"""Simulated regression: a known curve on [0, 1] plus normal noise."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cvteach.core.estimator import Model
from cvteach.core.inputs import Array, Seed, as_generator, real_number, whole_number
from cvteach.core.scoring import predict
from cvteach.datasets.table import Table

_SHAPES: dict[str, Callable[[Array], Array]] = {
    "smooth": lambda x: np.sin(2 * np.pi * x),
    "linear": lambda x: 2 * x - 1 + 0.1 * np.sin(np.pi * x),
    "wiggly": lambda x: np.sin(4 * np.pi * x) + x - 0.5,
}


@dataclass(frozen=True)
class Curve:
    """The population y = truth(x) + noise, with x uniform on [0, 1]. Made by `curve`."""

    shape: str
    noise: float

    def __post_init__(self) -> None:
        require_shape(self.shape, _SHAPES)
        real_number("noise", self.noise, 0)

    @property
    def best_error(self) -> float:
        """The mean squared error of the truth itself, which no model can beat."""
        return self.noise**2

    def truth(self, X: ArrayLike) -> Array:
        """The curve at each row of `X`, without noise."""
        return _SHAPES[self.shape](np.asarray(X, dtype=float).ravel())

    def grid(self, points: int = 200) -> Array:
        """An `X` of the midpoints of equal steps, so that a mean over it is an integral."""
        whole_number("points", points, 1)
        return (np.arange(points)[:, None] + 0.5) / points

    def sample(self, n: int, *, seed: Seed = 0) -> Table:
        """`n` independent rows."""
        whole_number("n", n, 1)
        rng = as_generator(seed)
        X = rng.random((n, 1))
        return Table(X, self.truth(X) + rng.normal(0, self.noise, n), ("x",), "y")

    def true_error(self, model: Model) -> float:
        """The mean squared error that a fitted model makes on the whole population."""
        X = self.grid(500)
        return float(np.mean((predict(model, X) - self.truth(X)) ** 2)) + self.best_error


def curve(shape: str = "smooth", noise: float = 0.3) -> Curve:
    """A "smooth", nearly "linear" or "wiggly" curve; `noise` is a standard deviation.

    >>> curve("wiggly", noise=0.5).sample(30)
    <Simulated table of 30 rows: y from x>
    """
    return Curve(shape, noise)


def require_shape(shape: str, known: Collection[str]) -> None:
    """Refuse a shape that is not among the `known`."""
    if shape not in known:
        raise ValueError(f"shape={shape!r} is unknown; choose {' or '.join(map(repr, known))}.")

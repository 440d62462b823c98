"""Simulated classification into 0 and 1, where the chance of a 1 is known at every point."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from cvteach.core.estimator import Model
from cvteach.core.inputs import Array, Seed, as_generator, real_number, whole_number
from cvteach.core.scoring import predict
from cvteach.datasets.curves import require_shape
from cvteach.datasets.table import Table

_REFERENCE_ROWS = 4000
_REFERENCE_SEED = 2**63  # far from any seed that a sample will be given


class TwoClasses(ABC):
    """A population whose errors are averaged over 4,000 fixed reference points.

    Each point counts by its exact chance of being wrong, not by one drawn label. That is far
    steadier than a test set of the same size, and no model can score below `best_error`.
    """

    @abstractmethod
    def chance(self, X: ArrayLike) -> Array:
        """The probability of class 1 at each row of `X`."""

    @abstractmethod
    def _points(self, n: int, rng: np.random.Generator) -> Array:
        """The features of `n` unrelated rows."""

    def sample(self, n: int, *, seed: Seed = 0) -> Table:
        """`n` rows, labelled 0 or 1."""
        whole_number("n", n, 1)
        return self._draw(n, as_generator(seed))

    def true_error(self, model: Model) -> float:
        """The share of the whole population that a fitted model misclassifies."""
        X, chance = self.reference
        predicted = predict(model, X.copy())
        strange = predicted[~np.isin(predicted, (0, 1))]
        if strange.size:
            raise ValueError(
                f"The model predicted {strange[0]}, but the classes are 0 and 1; use a classifier."
            )
        return float(np.mean(np.where(predicted == 1, 1 - chance, chance)))

    @property
    def best_error(self) -> float:
        """The error of always naming the likelier class, which no model can beat."""
        _, chance = self.reference
        return float(np.mean(np.minimum(chance, 1 - chance)))

    def _draw(self, n: int, rng: np.random.Generator) -> Table:
        X = self._points(n, rng)
        return _numbered(X, (rng.random(n) < self.chance(X)).astype(int))

    @cached_property
    def reference(self) -> tuple[Array, Array]:
        """The reference points, and the chance of class 1 at each."""
        X = self._points(_REFERENCE_ROWS, np.random.default_rng(_REFERENCE_SEED))
        return X, self.chance(X)


def _arc(turns: float) -> Array:
    angles = 2 * np.pi * turns * (np.arange(48) + 0.5) / 48
    return np.column_stack([np.cos(angles), np.sin(angles)])


# The centres that each class scatters around, indexed by class, centre and feature.
_CENTRES = {
    "moons": np.array([_arc(0.5), np.array([1, 0.5]) - _arc(0.5)]),
    "circles": np.array([1.3 * _arc(1), 0.5 * _arc(1)]),
    "blobs": np.array([[[-0.3, -0.3]], [[0.3, 0.3]]]),
}


@dataclass(frozen=True)
class Shapes(TwoClasses):
    """Two equally common classes scattered around two shapes. Made by `two_classes`."""

    shape: str
    noise: float

    def chance(self, X: ArrayLike) -> Array:
        offsets = np.asarray(X, dtype=float)[:, None, None, :] - _CENTRES[self.shape]
        log_density = -(offsets**2).sum(axis=3) / (2 * self.noise**2)
        density = np.exp(log_density - log_density.max(axis=(1, 2), keepdims=True)).sum(axis=2)
        return np.asarray(density[:, 1] / density.sum(axis=1))

    def _points(self, n: int, rng: np.random.Generator) -> Array:
        centres = _CENTRES[self.shape].reshape(-1, 2)
        return np.asarray(rng.choice(centres, n) + rng.normal(0, self.noise, (n, 2)))


@dataclass(frozen=True)
class Xor(TwoClasses):
    """Class 1 where exactly one of two features is positive. Made by `xor`."""

    noise: float
    spread: float

    def chance(self, X: ArrayLike) -> Array:
        first, second = (np.asarray(X) > 0).T
        return np.where(first != second, 1 - self.noise, self.noise)

    def _points(self, n: int, rng: np.random.Generator) -> Array:
        corners = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
        dealt = corners[rng.permutation(n) % 4]
        return np.asarray(dealt + rng.uniform(-self.spread, self.spread, (n, 2)))


@dataclass(frozen=True)
class Patients(TwoClasses):
    """Patients who each have one diagnosis and several similar visits. Made by `patients`."""

    visits: int
    features: int
    signal: float
    noise: float

    def chance(self, X: ArrayLike) -> Array:
        first = np.asarray(X, dtype=float)[:, 0]
        return np.asarray((1 + np.tanh(self.signal * first / (1 + self.noise**2))) / 2)

    def _points(self, n: int, rng: np.random.Generator) -> Array:
        return self._visits(np.arange(n), rng).X

    def _draw(self, n: int, rng: np.random.Generator) -> Table:
        return self._visits(np.arange(n) // self.visits, rng)

    def _visits(self, patient: Array, rng: np.random.Generator) -> Table:
        diagnosis = rng.integers(2, size=patient[-1] + 1).astype(np.intp)
        usual = rng.standard_normal((len(diagnosis), self.features))
        usual[:, 0] += self.signal * (2 * diagnosis - 1)
        X = usual[patient] + rng.normal(0, self.noise, (len(patient), self.features))
        return _numbered(X, diagnosis[patient], patient=patient)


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
        return _numbered(X, rng.integers(2, size=n).astype(np.intp))

    def true_error(self, model: Model) -> float:
        """One half: whatever a model predicts, the coin disagrees half of the time."""
        return self.best_error


def two_classes(shape: str = "moons", noise: float = 0.3) -> Shapes:
    """Two "moons", "circles" or "blobs" in a plane; `noise` is the scatter's standard deviation.

    >>> round(two_classes("moons").best_error, 2)
    0.08
    """
    require_shape(shape, _CENTRES)
    real_number("noise", noise, 0.01)
    return Shapes(shape, noise)


def xor(noise: float = 0.0, spread: float = 0.0) -> Xor:
    """Rows dealt evenly to the corners (±1, ±1): one split gains nothing, two are perfect.

    `noise` is the chance of a flipped label. `spread` scatters rows around their corner, and at 1
    fills the quadrants. With either, some first split gains a little by luck.

    >>> int(xor().sample(200).y.sum())
    100
    """
    _require_between("noise", noise, 0, 0.5)
    _require_between("spread", spread, 0, 1)
    return Xor(noise, spread)


def patients(
    visits: int = 5, features: int = 5, signal: float = 0.6, noise: float = 0.2
) -> Patients:
    """Repeated visits, where recognising a patient is much easier than diagnosing a new one.

    Only the first feature depends on the diagnosis, by ±`signal`. A patient's visits differ by
    `noise`, and patients by 1. True errors are those on new patients.

    >>> patients(visits=2).sample(6).groups
    array([0, 0, 1, 1, 2, 2])
    """
    whole_number("visits", visits, 1)
    whole_number("features", features, 1)
    real_number("signal", signal, 0)
    real_number("noise", noise, 0)
    return Patients(visits, features, signal, noise)


def noise(features: int = 5000) -> PureNoise:
    """A population with nothing to learn, so any error far below 50% is a leak or luck.

    >>> noise().sample(50).X.shape
    (50, 5000)
    """
    whole_number("features", features, 1)
    return PureNoise(features)


def _numbered(X: Array, y: Array, **extras: Array) -> Table:
    """A simulated table whose columns are called x1, x2 and so on."""
    return Table(X, y, tuple(f"x{j + 1}" for j in range(X.shape[1])), "y", extras=extras)


def _require_between(name: str, value: float, low: float, high: float) -> None:
    """Refuse anything but a number from `low` to `high`."""
    if not low <= real_number(name, value) <= high:
        raise ValueError(f"{name}={value!r} is out of range; choose a number from {low} to {high}.")

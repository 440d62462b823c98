"""Where a search may look. A grid lists values; a space may also give ranges."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, TypeAlias

import numpy as np

from cvteach.core.estimator import Params
from cvteach.core.inputs import real_number

MAX_CANDIDATES = 100_000


@dataclass(frozen=True)
class Range:
    """Numbers from `low` to `high`, both included."""

    low: float
    high: float

    def __post_init__(self) -> None:
        if real_number("low", self.low) >= real_number("high", self.high):
            raise ValueError(f"{self} is empty; choose low below high, or give one fixed value.")

    def at(self, position: float) -> Any:
        """The value at a position from 0 to 1 along the range."""
        raise NotImplementedError

    def _tidy(self, value: float) -> float:
        """Drop the last digits' rounding error, so that 0.1 is not 0.10000000000000002."""
        return float(min(max(float(f"{value:.14g}"), self.low), self.high))


class Uniform(Range):
    """A range in which equal differences are equally likely.

    >>> Uniform(0, 10).at(0.25)
    2.5
    """

    def at(self, position: float) -> float:
        return self._tidy(self.low + position * (self.high - self.low))


class LogUniform(Range):
    """A range in which equal ratios are equally likely: for a scale, such as a learning rate.

    >>> LogUniform(0.001, 10).at(0.5)
    0.1
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.low <= 0:
            raise ValueError(f"low={self.low} has no logarithm; choose a number above 0.")

    def at(self, position: float) -> float:
        return self._tidy(self.low ** (1 - position) * self.high**position)


class Integer(Range):
    """The whole numbers from `low` to `high`, both included and all equally likely.

    >>> Integer(1, 9).at(0.5)
    5
    """

    def __post_init__(self) -> None:
        if real_number("low", self.low) % 1 or real_number("high", self.high) % 1:
            raise ValueError(f"{self} has a fractional end; choose integers, or use cv.Uniform.")
        if self.low != self.high:
            super().__post_init__()

    def at(self, position: float) -> int:
        return int(min(self.low + math.floor(position * (self.high - self.low + 1)), self.high))


class Choice:
    """Listed values, all equally likely. In a space, a plain list means the same.

    >>> Choice(["gini", "error"]).at(0.75)
    'error'
    """

    def __init__(self, values: Iterable[Any]) -> None:
        self.values = list({identity(v): v for v in as_values("Choice", values)}.values())

    def at(self, position: float) -> Any:
        """The value at a position from 0 to 1 along the list."""
        return self.values[min(int(position * len(self.values)), len(self.values) - 1)]

    def __repr__(self) -> str:
        return f"Choice({self.values})"


Space: TypeAlias = dict[str, Range | Choice]


def as_space(space: Mapping[str, Any]) -> Space:
    """Read lists and fixed values as choices."""
    return {
        name: given if isinstance(given, Range) else Choice(as_values(name, given))
        for name, given in _require_names(space).items()
    }


def as_grid(grid: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Read a grid as a list of values for each name."""
    return {name: as_values(name, given) for name, given in _require_names(grid).items()}


def as_values(name: str, given: Any) -> list[Any]:
    """List the values to try for one parameter. Anything but a collection is one fixed value."""
    if isinstance(given, Range) or hasattr(given, "rvs"):
        raise TypeError(
            f"{name} is given as a distribution, {given!r}; list its values, or use "
            "cv.random_search with cv.Uniform, cv.LogUniform or cv.Integer."
        )
    if isinstance(given, Choice):
        return given.values
    if isinstance(given, str | Mapping) or hasattr(given, "fit") or not np.iterable(given):
        given = [given]
    values = list(islice(given, MAX_CANDIDATES + 1))
    if not values:
        raise ValueError(f"{name} has no values; list at least one.")
    if len(values) > MAX_CANDIDATES:
        raise ValueError(f"{name} has over {MAX_CANDIDATES:,} values, the limit; list fewer.")
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def grid_points(grid: Mapping[str, list[Any]]) -> list[Params]:
    """Every combination, with the last name changing fastest."""
    size = math.prod(map(len, grid.values()))
    if size > MAX_CANDIDATES:
        raise ValueError(
            f"The grid has {size:,} points, over the limit of {MAX_CANDIDATES:,}; "
            "list fewer values, or use cv.random_search with a budget."
        )
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def count_points(space: Space) -> float:
    """How many different candidates a space holds: infinitely many, if a range is continuous."""
    sizes = []
    for axis in space.values():
        if isinstance(axis, Choice):
            sizes.append(float(len(axis.values)))
        else:
            sizes.append(axis.high - axis.low + 1 if isinstance(axis, Integer) else math.inf)
    return math.prod(sizes)


def identity(value: Any) -> Hashable:
    """A key that equal settings share. 1, 1.0 and True differ, as they do to scikit-learn."""
    if type(value) in (int, float, str):
        return type(value).__name__, value
    if isinstance(value, dict):
        return frozenset(zip(value, map(identity, value.values()), strict=True))
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return tuple(map(identity, value))
    return type(value).__name__, value if isinstance(value, Hashable) else id(value)


def _require_names(given: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(given, Mapping) or not given:
        raise ValueError(
            f"There is nothing to search in {given!r:.60}; "
            "give a dict from parameter names to values, such as {'degree': [1, 2, 3]}."
        )
    return given

"""The `evaluate` functions that searches are given, and a log of what they were asked."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cvteach.checks.engine.common_mistakes import NEVER_ENDS
from cvteach.checks.engine.exercise import Mistake, Misuse, Symptom
from cvteach.checks.engine.wording import listed, show
from cvteach.checks.lessons.search.reporting import Reporting

Params = dict[str, Any]
Grid = Mapping[str, Sequence[Any]]
Evaluate = Callable[[Params], float]

HUGE = 1e20  # a fit that diverges has such errors, and they beat no made-up starting value
MOST_EVALUATIONS = 20_000  # dozens of times what the largest input needs

PARAMS_NOT_A_DICT = Mistake(
    "params-not-a-dict",
    "Did not pair the values with their names",
    "A candidate is one dict from names to values. `zip` can pair them up.",
)
SPREAD_OUT = Mistake(
    "params-as-keywords",
    "Passed a candidate as keyword arguments",
    "The function takes one dict. Give it whole, without `**`.",
)
PARAMETER_MISSING = Symptom(
    "parameter-missing",
    "Left a parameter out of a candidate",
    "Every candidate needs a value for every name, however many names there are.",
)
UNKNOWN_NAME = Mistake(
    "unknown-parameter",
    "Used a key that is not a parameter's name",
    "The names are the keys, and the values come second. Is a variable in quotes, or written as a "
    "keyword? `dict(name=1)` makes the key 'name', whatever `name` holds.",
)
NOT_ONE_VALUE = Mistake(
    "not-one-value",
    "Gave a parameter a list or function in place of a value",
    "A candidate holds one value for each name: take it from the list, or call the sampler.",
)
OFF_THE_GRID = Mistake(
    "off-the-grid",
    "Tried a value that is not in the grid",
    "Use each name's own values as they are. Are names and values paired in the same order? "
    "Is this a position, or a number that numpy turned into text?",
)


@dataclass(frozen=True)
class Surface:
    """An `evaluate` that explains a malformed candidate. `error` takes the values in order."""

    names: Sequence[str]
    error: Callable[..., float]

    def __call__(self, params: Any = None, *loose: Any, **named: Any) -> float:
        if named:
            raise Misuse(f"you passed the keyword arguments {show(named)}.", SPREAD_OUT)
        if loose or not isinstance(params, (dict, Mapping)):
            got = show((params, *loose) if loose else params)
            raise Misuse(f"a candidate is one dict, but you passed {got}.", PARAMS_NOT_A_DICT)
        if params.keys() != set(self.names):
            problem = f"{show(params)} should name {listed(map(repr, self.names))}."
            raise Misuse(
                problem, UNKNOWN_NAME if params.keys() - set(self.names) else PARAMETER_MISSING
            )
        for name, value in params.items():
            if isinstance(value, (float, int, str)):
                continue
            if callable(value) or isinstance(value, list | tuple) or np.ndim(value):
                got = "a function" if callable(value) else show(value)
                raise Misuse(f"{name!r} needs one value, but got {got}.", NOT_ONE_VALUE)
        return float(self.error(*map(params.__getitem__, self.names)))


def tabulated(grid: Grid, errors: ArrayLike) -> Surface:
    """A surface that looks errors up in a table with one axis for each name."""
    table = np.reshape(errors, [len(values) for values in grid.values()])

    def position(name: str, value: Any) -> int:
        if value not in grid[name]:
            raise Misuse(f"{show(value)} is not among the values of {name!r}.", OFF_THE_GRID)
        return grid[name].index(value)

    return Surface(list(grid), lambda *values: table[tuple(map(position, grid, values))])


def rugged(grid: Grid, rng: np.random.Generator, scale: float = 1) -> Surface:
    """A surface with no pattern and no ties, whose errors are all above `scale`."""
    return tabulated(grid, scale * (2 + rng.permutation(len(combinations(grid))) / 8))


def wavy(names: Iterable[str], phase: float, height: float = 1) -> Surface:
    """A smooth surface over real numbers, with many dips and no symmetry to make ties."""

    def error(*values: float) -> float:
        waves = [np.sin(phase + (2.3 + i) * value + i) for i, value in enumerate(values)]
        return float(height * (5 + sum(waves) + np.sin(0.7 * sum(values) + phase) / 3))

    return Surface(list(names), error)


def combinations(grid: Grid) -> list[Params]:
    """Every candidate in a grid."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def best_of(evaluate: Evaluate, candidates: Iterable[Params]) -> tuple[Params, float]:
    """The first candidate with the lowest error, and that error."""
    return min(((params, evaluate(params)) for params in candidates), key=lambda pair: pair[1])


@dataclass
class Log:
    """Stands in for `evaluate`. `tried` holds copies of the dicts, and `given` the originals.

    The caller gets each error as `report` makes it.
    """

    evaluate: Callable[..., float]
    report: Reporting = field(default_factory=Reporting)
    tried: list[Params] = field(default_factory=list)
    given: list[Params] = field(default_factory=list)
    errors: list[float] = field(default_factory=list)

    def __call__(self, params: Any = None, *args: Any, **kwargs: Any) -> Any:
        if len(self.tried) == MOST_EVALUATIONS:
            raise Misuse(f"still searching after {MOST_EVALUATIONS:,} evaluations.", NEVER_ENDS)
        self.errors.append(self.evaluate(params, *args, **kwargs))
        self.given.append(params)
        self.tried.append(dict(params))
        return self.report(self.errors[-1])

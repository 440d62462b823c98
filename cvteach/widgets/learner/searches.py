"""Four searches on one surface and one budget: the exercises' references, and a learner's own."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.engine.exercise import Wrong
from cvteach.checks.engine.values import same
from cvteach.checks.engine.wording import show
from cvteach.checks.lessons.search.winner import read_winner
from cvteach.core.inputs import Floats
from cvteach.plots.words import figure
from cvteach.widgets.shell import Answer, Function, LearnerFunction
from cvteach.widgets.surfaces import ErrorSurface, Knob, Point, params_at

SEARCHES: dict[str, Function] = {
    "grid": reference.grid_search,
    "random": reference.random_search,
    "coordinate": reference.coordinate_search,
    "coarse to fine": reference.coarse_to_fine,
}
_SAMPLE = reference.sample_log_uniform
ZOOM_POINTS = 4  # the fewest with which a range shrinks


@dataclass(frozen=True, eq=False)
class Run:
    """The different points that a search tried, in order: a row each, a column for each knob."""

    points: Floats
    errors: Floats
    knobs: tuple[Knob, ...] = field(repr=False)

    @property
    def best_error(self) -> float:
        return float(self.errors.min(initial=np.inf))

    @property
    def best_params(self) -> dict[str, float] | None:
        """None until a point has been tried."""
        if not len(self.errors):
            return None
        return params_at(self.knobs, self.points[self.errors.argmin()].tolist())


@dataclass(frozen=True)
class Racetrack:
    """What every search is given. Trying a point again is free, and tries past the budget lapse.

    >>> from cvteach import core
    >>> from cvteach.widgets.data import Data
    >>> from cvteach.widgets.surfaces import DescentSurface
    >>> track = Racetrack(DescentSurface(Data.of(range(20), range(20)), core.kfold(20, 5)), 25, 0)
    >>> track.run("grid", reference.grid_search)[0].points.shape
    (25, 2)
    """

    surface: ErrorSurface
    budget: int
    seed: int

    def run(self, name: str, search: Function, sample: Function = _SAMPLE) -> tuple[Run, bool]:
        """What `search` tries, and whether it reports the lowest error that it met."""
        tried: dict[Point, float] = {}

        def evaluate(params: Any) -> float:
            point = _point(self.surface.knobs, params, are_exponents=name == "coarse to fine")
            if point not in tried:
                tried[point] = float(self.surface.errors(*point)[0])
            return tried[point]

        _, claimed = search(evaluate, *self._arguments(name, sample))
        if not tried:
            raise Wrong("it never called evaluate.")
        points, errors = np.array([*tried], float), np.array([*tried.values()])
        run = Run(points[: self.budget], errors[: self.budget], self.surface.knobs)
        return run, same(claimed, min(tried.values()))

    def _arguments(self, name: str, sample: Function) -> tuple[Any, ...]:
        knobs = self.surface.knobs
        if name == "grid":
            return (_grid(knobs, math.isqrt(self.budget)),)
        if name == "random":
            samplers = {knob.name: partial(_draw, sample, knob) for knob in knobs}
            return samplers, self.budget, np.random.default_rng(self.seed)
        if name == "coordinate":
            grid = _grid(knobs, self.budget // 3 + 1)
            return grid, {key: values[len(values) // 2] for key, values in grid.items()}
        ranges = {knob.name: _even_ends(knob) for knob in knobs}
        return ranges, ZOOM_POINTS, self.budget // ZOOM_POINTS**2 + 1


def your_searches(
    functions: Mapping[str, Function | None], sample_log_uniform: Function | None
) -> Callable[[Racetrack, Mapping[str, Run]], tuple[dict[str, Run], list[Answer[Any]]]]:
    """A learner's functions, to be run on a track beside the references' runs."""
    searches = {
        key: LearnerFunction(SEARCHES[key].__name__, functions[key], read_winner)
        for key in SEARCHES
    }
    sampler = LearnerFunction("sample_log_uniform", sample_log_uniform, reading.numbers)

    def run(track: Racetrack, ours: Mapping[str, Run]) -> tuple[dict[str, Run], list[Answer[Any]]]:
        sampled = sampler.run(lambda f: (f, track.run("random", reference.random_search, f)[0]))
        sample = sampled.value[0] if sampled.value else _SAMPLE
        runs = {"random": sampled.value[1]} if sampled.value else {}
        answers: list[Answer[Any]] = [sampled]
        for name, search in searches.items():
            answer = search.run(partial(track.run, name, sample=sample))
            if answer.value is not None:
                runs[name] = answer.value[0]
                answer = _judged(answer, *answer.value, ours[name], name == "grid")
            answers.append(answer)
        return runs, answers

    return run


def _judged(
    answer: Answer[Any], run: Run, is_honest: bool, ours: Run, is_fixed: bool
) -> Answer[Any]:
    """Only a grid has one right set of points; the others may differ in order, and so in luck."""
    if not is_honest:
        return answer.faulting("does not return the lowest error that it met.")
    if is_fixed and sorted(run.points.tolist()) != sorted(ours.points.tolist()):
        return answer.faulting(f"tries {len(run.points)} points, which are not the whole grid.")
    if same(run.best_error, ours.best_error):
        return answer.saying(f"reaches {figure(run.best_error)}, as the reference does.")
    return answer.saying(
        f"reaches {figure(run.best_error)}, and the reference {figure(ours.best_error)}."
    )


def _grid(knobs: Sequence[Knob], size: int) -> dict[str, list[float]]:
    return {knob.name: knob.spread(size) for knob in knobs}


def _even_ends(knob: Knob) -> tuple[float, float]:
    """The range in which even steps make sense: for a scale, its exponents of ten."""
    low, high = knob.range.low, knob.range.high
    return (math.log10(low), math.log10(high)) if knob.is_log else (low, high)


def _draw(sample: Function, knob: Knob, rng: np.random.Generator) -> float:
    if not knob.is_log:
        return knob.value(knob.range.at(rng.random()))
    low, high = knob.range.low, knob.range.high
    # A learner's function gets a copy of its generator, so each draw needs a new one.
    values = sample(low, high, 1, np.random.default_rng(rng.integers(2**32)))
    if len(values) != 1 or not low <= values[0] <= high:
        raise Wrong(f"I expected one value from {low:g} to {high:g} but found {show(values)}.")
    return float(values[0])


def _point(knobs: Sequence[Knob], params: Any, are_exponents: bool) -> Point:
    names = [knob.name for knob in knobs]
    if not isinstance(params, Mapping) or params.keys() != set(names):
        raise Wrong(f"evaluate takes a dict of {' and '.join(names)}, but got {show(params)}.")
    point = []
    for knob in knobs:
        number = reading.number(params[knob.name])
        point.append(knob.value(10**number if are_exponents and knob.is_log else number))
        if knob.is_log and not point[-1] > 0:
            raise Wrong(f"evaluate takes values above 0, but got {show(params)}.")
    return point[0], point[1]

"""`coarse_to_fine`: ever finer grids around the best point."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.common_mistakes import MAXIMISED
from cvteach.checks.engine.exercise import Answer, Exercise, Inputs, Mistake, Symptom, Wrong
from cvteach.checks.engine.wording import show
from cvteach.checks.lessons.search import winner
from cvteach.checks.lessons.search.grid import EDGE_MISSED, LISTS_ZIPPED
from cvteach.checks.lessons.search.surfaces import (
    HUGE,
    Evaluate,
    Log,
    Params,
    Surface,
    best_of,
    combinations,
    wavy,
)

Ranges = Mapping[str, tuple[float, float]]

WRONG_ROUNDS = Mistake(
    "wrong-round-count",
    "Ran too many or too few rounds",
    "The first, coarse grid counts as one round. Is your `return` after the loop?",
)
NEVER_NARROWED = Mistake(
    "never-narrowed",
    "Searched the same grid in every round",
    "Does the next round use the new ranges, or the ones that you were given?",
)
LEFT_THE_RANGE = Symptom(
    "left-the-range",
    "Searched outside the given range",
    "When the best point is at an edge, the new range is out of bounds on one side. Cut it back.",
)
TRAPPED = Mistake(
    "clipped-to-last-round",
    "Cut back to the last round's range",
    "The search may drift out of the last round's range. Only `ranges` itself is a limit.",
)
WRONG_REACH = Mistake(
    "wrong-zoom-width",
    "Made the next range too wide or too narrow",
    "It reaches one spacing to each side. How many gaps lie between a grid's points?",
)
FIRST_SPACING = Mistake(
    "spacing-of-first-grid",
    "Kept the first grid's spacing in every round",
    "The ranges then stop shrinking. Take the spacing from the latest range, not from `ranges`.",
)
ROUND_WINNER = Mistake(
    "centred-on-round-winner",
    "Forgot the best of earlier rounds",
    "A finer grid need not hold the old best point, and may find nothing as good. Keep it.",
)
LAST_POINT = Mistake(
    "centred-on-last-point",
    "Zoomed in on the last point, not the best",
    "After the loop, its variables hold the last candidate. Which one should be in the middle?",
)
CUT_BACKWARDS = Mistake(
    "range-cut-backwards",
    "Widened the range where it should be cut back",
    "Of two lower ends, which stays inside the given range: the `min` or the `max`? And of two "
    "upper ends?",
)
ONE_SPACING = Mistake(
    "one-spacing-for-all-names",
    "Used one name's spacing for every name",
    "Each name has a range of its own, and so a spacing of its own. Does a loop overwrite it?",
)
WRONG_FIRST_GRID = Symptom(
    "wrong-first-grid",
    "Laid out the first grid wrongly",
    "It has every combination of `points` evenly spaced values, with both ends of each range.",
)
WRONG_NEXT_GRID = Symptom(
    "wrong-next-grid",
    "Laid out a later grid wrongly",
    "Print your ranges in each round. Each name has its own spacing, and its own best value.",
)


@dataclass(frozen=True)
class _Zoom:
    """A search with room for slips: each field is a place to go wrong."""

    reach: Callable[[float, float, int], float] = lambda width, first, points: width / (points - 1)
    limits: Callable[[Any, Any], Any] = lambda given, current: given
    layout: Callable[[Any], list[Params]] = combinations
    lower: Callable[[float, float], float] = max
    upper: Callable[[float, float], float] = min
    spaced_like: int | None = None
    on_best: bool = True
    endpoint: bool = True
    remembers: bool = True
    extra_rounds: int = 0

    def search(
        self, evaluate: Evaluate, ranges: Ranges, points: int, rounds: int
    ) -> tuple[Params, float]:
        current, best = dict(ranges), list[Params]()
        for _ in range(max(1, rounds + self.extra_rounds)):
            grid = {
                name: np.linspace(*ends, points, endpoint=self.endpoint).tolist()
                for name, ends in current.items()
            }
            candidates = best + self.layout(grid)
            found, error = best_of(evaluate, candidates)
            best = [found] if self.remembers else []
            centre = found if self.on_best else candidates[-1]
            widths = [high - low for low, high in current.values()]
            for place, (name, (low, high)) in enumerate(current.items()):
                width = widths[place if self.spaced_like is None else self.spaced_like]
                reach = self.reach(width, ranges[name][1] - ranges[name][0], points)
                floor, ceiling = self.limits(ranges[name], (low, high))
                current[name] = (
                    self.lower(floor, centre[name] - reach),
                    self.upper(ceiling, centre[name] + reach),
                )
        return found, error


def _in_step(grid: Any) -> list[Params]:
    return [dict(zip(grid, row, strict=True)) for row in zip(*grid.values(), strict=True)]


_SLIPS = [
    (WRONG_ROUNDS, _Zoom(extra_rounds=1)),
    (WRONG_ROUNDS, _Zoom(extra_rounds=-1)),
    (LEFT_THE_RANGE, _Zoom(limits=lambda given, current: (-np.inf, np.inf))),
    (TRAPPED, _Zoom(limits=lambda given, current: current)),
    (ROUND_WINNER, _Zoom(remembers=False)),
    (ROUND_WINNER, _Zoom(remembers=False, limits=lambda given, current: current)),
    (WRONG_REACH, _Zoom(reach=lambda width, first, points: width / points)),
    (WRONG_REACH, _Zoom(reach=lambda width, first, points: width / (points - 1) / 2)),
    (WRONG_REACH, _Zoom(reach=lambda width, first, points: width / (points - 1) * 2)),
    (WRONG_REACH, _Zoom(reach=lambda width, first, points: width / 2)),
    (WRONG_REACH, _Zoom(reach=lambda width, first, points: width / 4)),
    (FIRST_SPACING, _Zoom(reach=lambda width, first, points: first / (points - 1))),
    (ONE_SPACING, _Zoom(spaced_like=0)),
    (ONE_SPACING, _Zoom(spaced_like=-1)),
    (LAST_POINT, _Zoom(on_best=False)),
    (CUT_BACKWARDS, _Zoom(lower=min, upper=max)),
    (CUT_BACKWARDS, _Zoom(lower=min)),
    (CUT_BACKWARDS, _Zoom(upper=max)),
    (EDGE_MISSED, _Zoom(endpoint=False)),
    (EDGE_MISSED, _Zoom(endpoint=False, reach=lambda width, first, points: width / points)),
    (LISTS_ZIPPED, _Zoom(layout=_in_step)),
]
_PLANE: Ranges = {"rate": (0.0, 3.0), "alpha": (-2.0, 4.0)}


def _case(evaluate: Surface, ranges: Ranges, points: int, rounds: int) -> Inputs:
    return {"evaluate": evaluate, "ranges": ranges, "points": points, "rounds": rounds}


def _probes() -> list[Inputs]:
    return [_case(wavy(_PLANE, phase), _PLANE, 4, 4) for phase in (0.4, 1.7, 3.1, 5.2)]


def _cases(rng: Generator) -> Iterator[Inputs]:
    def dip(lowest: float) -> Surface:
        return Surface(["alpha"], lambda alpha: 2 + abs(alpha - lowest))

    line = {"alpha": (0.0, 8.0)}
    for lowest, points, rounds in [(2.7, 5, 1), (2.7, 5, 2), (9, 5, 3), (-1, 5, 2), (2.7, 4, 3)]:
        yield _case(dip(lowest), line, points, rounds)
    yield _case(dip(3), line, 5, 1)  # a tie, with no later round to depend on who wins it
    yield _case(Surface(["alpha"], lambda alpha: 1e-7 * abs(alpha - 2)), line, 5, 1)  # 0, and tiny
    # The second round finds nothing better, and the third finds its best at its own edge.
    knots, heights = [0, 3, 6, 9, 12, 27], [5, 1, 6, 2, 7, 9]
    hidden_dip = Surface(["alpha"], lambda alpha: np.interp(alpha, knots, heights))
    for rounds in (3, 4):
        yield _case(hidden_dip, {"alpha": (0.0, 27.0)}, 4, rounds)
    yield from _probes()
    space = {"rate": (0, 1), "alpha": (-3, 3), "momentum": (5, rng.uniform(6, 9))}
    yield _case(wavy(space, rng.uniform(0, 6), HUGE), space, 4, 2)
    yield _case(wavy(_PLANE, rng.uniform(0, 6)), _PLANE, 6, 3)


def _plan(inputs: Inputs, search: Answer = reference.coarse_to_fine) -> list[Params]:
    log = Log(inputs["evaluate"])
    search(log, inputs["ranges"], inputs["points"], inputs["rounds"])
    return log.tried


def _values(points: list[Params], name: str) -> Any:
    return np.array([params[name] for params in points], float)


def _absent(wanted: list[Params], among: list[Params]) -> list[Params]:
    """The points of `wanted` that are not in `among`, allowing for rounding error."""
    gaps = (np.subtract.outer(_values(wanted, name), _values(among, name)) for name in wanted[0])
    found = np.all([np.abs(gap) < 1e-9 for gap in gaps], axis=0).any(axis=1)
    return [params for params, is_found in zip(wanted, found, strict=True) if not is_found]


def _follows(tried: list[Params], plan: list[Params]) -> bool:
    return not _absent(plan, tried) and not _absent(tried, plan)


def _judge(call: Call) -> None:
    search = winner.watched(call)
    tried, plan = search.log.tried, _plan(call.inputs)
    if extra := _absent(tried, plan):
        problem = f"you tried {show(extra[0])}, which is on no round's grid. {_story(tried)}"
        raise Wrong(problem, _cause(call, search))
    if missed := _absent(plan, tried):
        problem = f"you never tried {show(missed[0])}. {_story(tried)}"
        raise Wrong(problem, _cause(call, search))
    winner.require_best_tried(call, search, _probes())


def _story(tried: list[Params]) -> str:
    name = next(iter(tried[0]))
    return f"Your values of {name!r} were {show([params[name] for params in tried])}."


def _cause(call: Call, search: winner.SearchRun) -> Mistake:
    probes = [(inputs, winner.probed(call, inputs)) for inputs in _probes()]
    runs = [(inputs, s.log.tried) for inputs, s in [(call.inputs, search), *probes] if s]
    for mistake, slip in _SLIPS:
        if all(_follows(tried, _plan(inputs, slip.search)) for inputs, tried in runs):
            return mistake
    tried = search.log.tried
    first_grid = _plan({**call.inputs, "rounds": 1})
    if _absent(first_grid, tried):
        return WRONG_FIRST_GRID
    if all(_follows(points, _plan({**inputs, "rounds": 1})) for inputs, points in runs):
        if all(params == tried[-1] for params in tried[-len(first_grid) :]):
            return WRONG_REACH  # a range of no width stays on the first grid too
        return NEVER_NARROWED if len(tried) >= 2 * len(first_grid) else WRONG_ROUNDS
    if any(
        not low <= p[name] <= high for p in tried for name, (low, high) in call["ranges"].items()
    ):
        return LEFT_THE_RANGE
    return MAXIMISED if winner.habit(call, search, _probes()) == MAXIMISED else WRONG_NEXT_GRID


COARSE_TO_FINE = Exercise(
    name="coarse_to_fine",
    contract="Search `rounds` grids of `points` values a name, each within one spacing of the "
    "best point so far and inside `ranges`. Return (best_params, best_error) over all rounds.",
    cases=_cases,
    reference=reference.coarse_to_fine,
    judge=_judge,
    read=winner.read_winner,
    hints=(
        "Keep two sets of ranges: the given ones, which never change, and this round's.",
        "A round is a grid search over `np.linspace(low, high, points)` for each name. "
        "Its spacing is the gap between two neighbouring values.",
        "In each round: build the grid; try every combination, keeping the best of all rounds; "
        "then give each name the range from best − spacing to best + spacing, using `max` and "
        "`min` to stay inside the given range.",
    ),
    shortcuts=winner.SEARCHES,
    revisit="05-search: Combine them",
)

"""`coordinate_search`: change one parameter at a time."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks.engine.call import Call, Crashed
from cvteach.checks.engine.common_mistakes import MAXIMISED, NEVER_ENDS
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Symptom, Wrong
from cvteach.checks.engine.wording import show
from cvteach.checks.lessons.search import winner
from cvteach.checks.lessons.search.grid import EDGE_MISSED
from cvteach.checks.lessons.search.surfaces import (
    HUGE,
    Grid,
    Log,
    Params,
    combinations,
    rugged,
    tabulated,
)

WHOLE_GRID = Mistake(
    "searched-the-whole-grid",
    "Tried the whole grid",
    "That is grid search, at its full price. Change one parameter, and hold the others.",
)
START_IGNORED = Mistake(
    "start-ignored", "Did not begin at the start", "The first values to hold are those of `start`."
)
WRONG_VALUES_HELD = Symptom(
    "wrong-values-held",
    "Held the other parameters at values that were not the best",
    "After trying a parameter's values, is it left at the best of them, or at the last?",
)
NEVER_MOVED = Mistake(
    "never-left-the-start",
    "Varied every parameter around the start",
    "Once a change has helped, keep it while you vary the next parameter.",
)
ONE_PASS = Mistake(
    "one-pass-only",
    "Went through the parameters only once",
    "A change to a later parameter can alter what is best for an earlier one. Go round again.",
)
FIXED_PASSES = Mistake(
    "fixed-number-of-passes",
    "Made a fixed number of passes",
    "No number is enough for every grid. Go on for as long as the last pass improved something.",
)
UNSETTLED = Symptom(
    "stopped-before-settling",
    "Stopped before every single change had been tried",
    "Stop only after a whole pass, over all values of all parameters, in which nothing improved.",
)
LINE_CUT_SHORT = Mistake(
    "values-cut-short",
    "Left a parameter before trying all its values",
    "A later value may be better still. Go on through the list, even after an improvement.",
)
TIES_AS_PROGRESS = Mistake(
    "ties-as-progress",
    "Took an equal error for an improvement",
    "The point you are at ties with itself, so the search never ends. Move only to a lower error.",
)


def _line(grid: Grid, held: Params, name: str) -> list[Params]:
    return [{**held, name: value} for value in grid[name]]


def _case(errors: Any, start: tuple[int, int]) -> Inputs:
    degrees, ks = np.shape(errors)
    grid = {"degree": list(range(1, degrees + 1)), "k": list(range(10, 10 * ks + 1, 10))}
    params = dict(zip(grid, start, strict=True))
    return {"evaluate": tabulated(grid, errors), "grid": grid, "start": params}


def _staircase(size: int) -> Inputs:
    """A narrow diagonal valley: each pass gets only one step further down it."""
    i, j = np.indices((size, size))
    in_valley = (i == j) | (i == j + 1)
    return _case(np.where(in_valley, 2 * size - i - j, 50 + i + j / 16), (2, 20))


def _rugged_case(grid: Grid, rng: Generator, scale: float = 1) -> Inputs:
    start = {
        name: values[int(rng.integers(len(values)))] for name, values in reversed([*grid.items()])
    }
    return {"evaluate": rugged(grid, rng, scale), "grid": grid, "start": start}


def _probes(count: int = 5) -> Iterator[Inputs]:
    grid = {name: [1, 2, 3, 4] for name in ("degree", "k", "steps")}
    return (_rugged_case(grid, np.random.default_rng(seed)) for seed in range(count))


def _cases(rng: Generator) -> Iterator[Inputs]:
    yield _case([[9, 6, 8, 1], [7, 5, 10, 11], [4, 3, 2, 12], [13, 14, 15, 16]], (2, 20))
    yield _staircase(5)
    yield _case([[1, 8, 9], [7, 2, 6], [5, 4, 3]], (2, 20))
    yield _case([[4, 4, 4], [2, 2, 5], [2, 2, 6]], (1, 30))
    yield _case([[0.5, 0.7, 0.4], [0.6, 0, 0.3], [0.2, 0.8, 0.9]], (1, 20))
    yield _rugged_case({"k": [1, 3, 5, 7, 9]}, rng)
    mixed: Grid = {"scale": ["none", "standard"], "depth": [2, 0, 4], "k": [5, 1, 9, 3]}
    yield _rugged_case(mixed, rng, HUGE)
    yield _case(np.array([[9, 7, 8], [6, 5, 3], [4, 2, 1]]) * 1e-7, (1, 10))
    yield from _probes(3)
    yield _staircase(14)


def _changes(a: Params, b: Params) -> int:
    return sum(a[name] != b[name] for name in a)


def _first_jump(log: Log, start: Params) -> Params | None:
    """The first candidate that is not within one change of a point that was once the best."""
    bases, lowest = [start], np.inf
    for params, error in zip(log.tried, log.errors, strict=True):
        if all(_changes(params, base) > 1 for base in reversed(bases)):
            return params
        if error <= lowest:
            bases.append(params)
            lowest = error
    return None


def _untried(grid: Grid, search: winner.SearchRun) -> list[Params]:
    around = [params for name in grid for params in _line(grid, search.params, name)]
    return [params for params in around if params not in search.log.tried]


def _judge(call: Call) -> None:
    try:
        search = winner.watched(call)
    except Crashed as crash:
        if crash.mistake == NEVER_ENDS and _ends_without_ties(call):
            crash.mistake = TIES_AS_PROGRESS
        raise
    grid, start, log = call["grid"], call["start"], search.log
    if jump := _first_jump(log, start):
        problem = f"you tried {show(jump)}, which is more than one change from your best so far."
        raise Wrong(problem, _why_jumped(call, search))
    winner.require_best_tried(call, search, _probes())
    if search.error > 0 and (untried := _untried(grid, search)):
        problem = f"you stopped at {show(search.params)} without trying {show(untried[0])}."
        raise Wrong(problem, _why_unsettled(call))
    if search.error > 0:
        _require_whole_lines(grid, start, log)


def _require_whole_lines(grid: Grid, start: Params, log: Log) -> None:
    """Names may take their turns in any order, but a turn tries all of a name's values."""

    key = itemgetter(*grid)
    seen = {key(params): params for params in [start, *log.tried]}

    def gaps(params: Params) -> Iterator[list[Params]]:
        return ([p for p in _line(grid, params, name) if key(p) not in seen] for name in grid)

    for params in seen.values():
        if all(gaps(params)):
            missed = min(gaps(params), key=len)[0]
            problem = f"you tried {show(params)}, but moved on without trying {show(missed)}."
            raise Wrong(problem, LINE_CUT_SHORT)


def _ends_without_ties(call: Call) -> bool:
    """Try an `evaluate` that gives a slightly higher error each time that it is asked."""
    drift = iter(np.arange(1000) * 1e-6)
    return call.probe(evaluate=lambda params: call["evaluate"](params) + next(drift)) is not None


def _why_jumped(call: Call, search: winner.SearchRun) -> Mistake:
    if all(params in search.log.tried for params in combinations(call["grid"])):
        return WHOLE_GRID
    if _changes(search.log.tried[0], call["start"]) > 1 or call["start"] not in search.log.tried:
        return START_IGNORED
    maximised = winner.habit(call, search, _probes()) == MAXIMISED
    return MAXIMISED if maximised else WRONG_VALUES_HELD


def _why_unsettled(call: Call) -> Mistake:
    stairs = _staircase(8)
    search = winner.probed(call, stairs)
    if search is None:
        return UNSETTLED
    tried = search.log.tried
    degrees = {params["degree"] for params in tried}
    ks = {params["k"] for params in tried}
    if min(len(degrees), len(ks)) < 6:
        return UNSETTLED
    if min(len(degrees), len(ks)) < 8:
        return EDGE_MISSED
    if all(_changes(params, stairs["start"]) <= 1 for params in tried):
        return NEVER_MOVED
    settled = winner.probed(call, {**stairs, "start": {"degree": 8, "k": 80}})
    is_fixed = settled is not None and len(settled.log.tried) == len(tried)  # from the best point
    one_pass = len({tuple(params.values()) for params in tried}) <= 16
    if one_pass and not _can_go_round_again(call):
        return ONE_PASS
    return FIXED_PASSES if is_fixed and not one_pass else UNSETTLED


def _can_go_round_again(call: Call) -> bool:
    """Here a pass ends on an improvement, so even a flag that each try overwrites is left set."""
    search = winner.probed(call, _case([[8, 7, 6], [9, 10, 5], [11, 12, 4]], (1, 10)))
    return search is not None and search.error < 6


COORDINATE_SEARCH = Exercise(
    name="coordinate_search",
    contract="From `start`, try all values of one parameter at a time and keep any change that "
    "lowers the error, until a whole pass improves nothing. Return (best_params, best_error).",
    cases=_cases,
    reference=reference.coordinate_search,
    judge=_judge,
    read=winner.read_winner,
    hints=(
        "Every candidate is the best point so far with one value changed.",
        "`{**best, name: value}` makes such a candidate, and leaves `best` as it was.",
        "Evaluate `start`. Then, while the last pass improved something: for each name and each "
        "of its values, evaluate the candidate, and if it is lower keep it and note that.",
    ),
    shortcuts=winner.SEARCHES,
    revisit="05-search: One at a time",
)

"""`grid_search`: try every combination."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks.engine.call import Call, Crashed
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Symptom, Wrong
from cvteach.checks.engine.variants import Family
from cvteach.checks.engine.wording import show
from cvteach.checks.lessons.search import reporting, winner
from cvteach.checks.lessons.search.surfaces import (
    HUGE,
    PARAMETER_MISSING,
    Evaluate,
    Grid,
    Params,
    combinations,
    rugged,
    tabulated,
)

EDGE_MISSED = Mistake(
    "grid-edge-missed",
    "Missed the edge of the grid",
    "The best value may be the first or the last in its list. Where do your loops start and stop?",
)
LISTS_ZIPPED = Mistake(
    "lists-zipped",
    "Walked the lists side by side",
    "`zip` pairs first with first and second with second. You need each with each.",
)
ONE_AT_A_TIME = Mistake(
    "one-at-a-time",
    "Varied one parameter at a time",
    "The best value of one parameter can depend on the others. A grid tries every combination.",
)
RETURNED_IN_LOOP = Mistake(
    "first-candidate-only",
    "Tried only one candidate",
    "Is your `return` inside the loop? Or are all your candidates one and the same dict?",
)
STOPPED_AT_A_RISE = Mistake(
    "stopped-at-a-rise",
    "Let the errors cut the search short",
    "An error that rises can fall again, and a good one can be beaten. Go on to the end.",
)
CANDIDATES_MISSED = Symptom(
    "candidates-missed",
    "Left some combinations out",
    "Print each candidate as you try it. There should be one for each way to pick the values.",
)
TWO_PARAMETERS_ONLY = Mistake(
    "two-parameters-only",
    "Works only for a grid of two parameters",
    "One loop for each name cannot work for any number of names. Look at `itertools.product`.",
)

_PAIR: Grid = {"degree": [1, 2, 3, 4], "alpha": [0.01, 0.1, 1.0, 10.0, 100.0]}


def _case(grid: Grid, errors: Any) -> Inputs:
    return {"evaluate": tabulated(grid, errors), "grid": grid}


def _rugged_case(grid: Grid, rng: Generator, scale: float = 1) -> Inputs:
    return {"evaluate": rugged(grid, rng, scale), "grid": grid}


def _probes() -> Iterator[Inputs]:
    return (_rugged_case(_PAIR, np.random.default_rng(seed)) for seed in range(6))


def _cases(rng: Generator) -> Iterator[Inputs]:
    line: Grid = {"degree": [1, 2, 3, 4, 5]}
    small: Grid = {"degree": [1, 2], "alpha": [0.1, 1.0, 10.0]}
    yield _case(small, [[0.5, 0.9, 0.7], [0.6, 0.2, 0.4]])
    yield _case(line, [0.6, 0.3, 0.8, 0.5, 0.1])
    yield _case(line, [2, 7, 4, 9, 5])
    yield _case(line, [0.4, 0.7, 0, 0.9, 0.2])
    yield _case(small, [[3, 1, 4], [1, 5, 2]])
    yield _case(small, np.full(6, 0.5))
    yield _case({"k": [3]}, [1 / 3])
    mixed: Grid = {"scale": ["none", "standard"], "depth": [2, 0, 4], "k": [5, 1, 9]}
    yield _rugged_case(mixed, rng)
    yield _rugged_case({**small, "steps": [50], "fit_intercept": [True, False]}, rng, HUGE)
    yield _case(line, np.array([7, 5, 3, 4, 6]) * 1e-7)
    yield _case(line, 20 + np.array([7, 5, 3, 4, 6]) * 1e-5)  # `np.isclose` calls these ties
    yield _rugged_case({**_PAIR, "k": list(range(1, 14))}, rng)


def _judge(call: Call, tie: str) -> None:
    try:
        search = winner.watched(call)
    except Crashed as crash:
        if crash.mistake in (None, PARAMETER_MISSING) and _needs_two_parameters(call):
            crash.mistake = TWO_PARAMETERS_ONLY
        raise
    missed = _missed(call["grid"], search)
    if missed and min(search.log.errors) > 0:  # nothing beats 0, so a search may stop there
        total = len(combinations(call["grid"]))
        problem = f"you tried {total - len(missed)} of {total} candidates, never {show(missed[0])}."
        raise Wrong(problem, _why_missed(call) or CANDIDATES_MISSED)
    winner.require_best_tried(call, search, _probes())
    if tie != "any":
        winner.require_tie_rule(search, combinations(call["grid"]), call["evaluate"], tie)


def _missed(grid: Grid, search: winner.SearchRun) -> list[Params]:
    return [params for params in combinations(grid) if params not in search.log.tried]


def _needs_two_parameters(call: Call) -> bool:
    def runs(grid: Grid) -> bool:
        return bool(winner.probed(call, _rugged_case(grid, np.random.default_rng(0))))

    return len(call["grid"]) != 2 and runs(_PAIR) and not runs({**_PAIR, "k": [1, 2]})


def _why_missed(call: Call) -> Mistake | None:
    """The pattern in what is tried, on a grid large enough to tell patterns apart."""
    searches = list(filter(None, (winner.probed(call, inputs) for inputs in _probes())))
    visits = [
        {tuple(values.index(p[name]) for name, values in _PAIR.items()) for p in search.log.tried}
        for search in searches
    ]
    if not visits or not any(_missed(_PAIR, search) for search in searches):
        return None
    if all(len(cells) == 1 for cells in visits):
        return RETURNED_IN_LOOP
    if all(cells == {(i, i) for i in range(4)} for cells in visits):
        return LISTS_ZIPPED
    if all(_is_whole_lines(cells) for cells in visits):
        return EDGE_MISSED if all(map(_has_interior, visits)) else ONE_AT_A_TIME
    if any(cells != visits[0] for cells in visits):
        return STOPPED_AT_A_RISE if all((0, 0) in cells for cells in visits) else None
    return EDGE_MISSED if _has_interior(visits[0]) else None


_Cells = set[tuple[int, ...]]


def _has_interior(cells: _Cells) -> bool:
    return all((i, j) in cells for i in (1, 2) for j in (1, 2, 3))


def _is_whole_lines(cells: _Cells) -> bool:
    """Whether the cells make up whole rows and whole columns, with at least one of each."""
    rows = [{(i, j) for j in range(5)} for i in range(4)]
    columns = [{(i, j) for i in range(4)} for j in range(5)]
    across, down = ([line for line in lines if line <= cells] for lines in (rows, columns))
    return bool(across and down) and cells == set().union(*across, *down)


def _exercise(tie: str, **_: str) -> Exercise:
    return Exercise(
        name="grid_search",
        contract="Evaluate every combination of the grid's values, each as a dict. "
        "Return (best_params, best_error), where lower is better.",
        cases=_cases,
        reference=reference.grid_search,
        judge=partial(_judge, tie=tie),
        read=winner.read_winner,
        hints=(
            "There are two jobs: list every combination, and remember the best one so far.",
            "`product(*grid.values())` gives each combination as a tuple, in the order of the "
            "names. `zip` and `dict` turn one into a candidate.",
            "Start with a best error of `np.inf`. For each combination, build the dict and "
            "evaluate it; if its error is lower, keep both. Return the two after the loop.",
        ),
        shortcuts=winner.SEARCHES,
        revisit="05-search: Try every combination",
    )


def _answer(
    evaluate: Evaluate, grid: Grid, *, better: str = "lower", folds: str = "one", tie: str = "any"
) -> tuple[Params | None, float]:
    best_params = None
    best = -np.inf if better == "higher" else np.inf
    for values in product(*grid.values()):
        params = dict(zip(grid, values, strict=True))
        value = float(
            np.median(evaluate(params)) if folds == "median" else np.mean(evaluate(params))
        )
        gain = value - best if better == "higher" else best - value
        if gain >= 0 if tie == "last" else gain > 0:
            best_params, best = params, value
    return best_params, best


GRID_SEARCH = Family(
    build=_exercise,
    answer=_answer,
    task='`grid` maps each name to a list of values, such as `{"degree": [1, 2], "alpha": [0.1, 1, '
    "10]}`, which holds six candidates. Evaluate every one. There can be any number of names, and "
    f"values need not be numbers. `product` is imported for you.\n\n{reporting.RULES}",
    twists=reporting.twists("in the order of `product(*grid.values())`"),
    hints=(
        "There are two jobs: list every combination, and remember the best one so far.",
        "`product(*grid.values())` gives each combination as a tuple, in the order of the names. "
        "`zip` and `dict` turn one into a candidate.",
        reporting.BEST_SO_FAR_HINT,
    ),
).lesson

"""Five searches. Each proposes candidates; `Search` scores them on the same folds."""

import math
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from cvteach.core.estimator import Model, Params
from cvteach.core.inputs import Rows, Seed, as_generator, whole_number
from cvteach.core.losses import Loss
from cvteach.core.search.spaces import (
    Choice,
    Range,
    Space,
    as_grid,
    as_space,
    count_points,
    grid_points,
    identity,
)
from cvteach.core.search.trials import Search, SearchResult

ZOOMS = 40  # each at least halves the window, and 2⁻⁴⁰ of a range is no difference
DRAWS_PER_CANDIDATE = 100  # gives up on a range so narrow that it holds too few floats


def grid_search(
    model: Model,
    grid: Mapping[str, Any],
    X: Rows,
    y: Any,
    splits: Any,
    *,
    loss: Loss | None = None,
    budget: int | None = None,
) -> SearchResult:
    """Try every combination of the listed values, or the first `budget` of them.

    >>> from cvteach.core import Polynomial, kfold
    >>> x = np.arange(12)
    >>> grid_search(Polynomial, {"degree": [0, 1, 2]}, x, x**2, kfold(12, 3)).best_params
    {'degree': 2}
    """
    combinations = grid_points(as_grid(grid))
    search = Search(model, grid, X, y, splits, loss, budget)
    candidates = search.affordable(combinations)
    search.shortcut(candidates)

    trials = []
    for params in search.in_turn(candidates):
        trials.append(search.trial(params))  # cross-validates the model with these parameters
    return search.result(best=min(trials, key=lambda trial: trial.error))


def random_search(
    model: Model,
    space: Mapping[str, Any],
    X: Rows,
    y: Any,
    splits: Any,
    *,
    budget: int,
    loss: Loss | None = None,
    seed: Seed = 0,
) -> SearchResult:
    """Try `budget` different candidates, drawing each parameter on its own.

    >>> from cvteach.core import LogUniform, Ridge, kfold
    >>> x, space = np.arange(12), {"alpha": LogUniform(0.001, 1000)}
    >>> len(random_search(Ridge, space, x, 2 * x, kfold(12, 3), budget=20).trials)
    20
    """
    space = as_space(space)
    search = Search(model, space, X, y, splits, loss, whole_number("budget", budget, 1))
    candidates = _draw(space, budget, seed)
    search.shortcut(candidates)

    trials = []
    for params in search.in_turn(candidates):
        trials.append(search.trial(params))
    return search.result(best=min(trials, key=lambda trial: trial.error))


def _draw(space: Space, count: int, seed: Seed) -> list[Params]:
    """Draw until there are `count` different candidates, or the space has no more."""
    rng, wanted = as_generator(seed), min(count, count_points(space))
    drawn: dict[Hashable, Params] = {}
    for _ in range(DRAWS_PER_CANDIDATE * count):
        params = {name: axis.at(rng.random()) for name, axis in space.items()}
        drawn[identity(params)] = params
        if len(drawn) == wanted:
            break
    return list(drawn.values())


def coordinate_search(
    model: Model,
    grid: Mapping[str, Any],
    X: Rows,
    y: Any,
    splits: Any,
    *,
    start: Mapping[str, Any] | None = None,
    budget: int | None = None,
    loss: Loss | None = None,
) -> SearchResult:
    """Tune one parameter at a time, holding the rest, until no single change helps.

    A parameter that `start` does not name starts at its middle value.

    >>> from cvteach.core import Polynomial, kfold
    >>> x = np.arange(12)
    >>> coordinate_search(Polynomial, {"degree": [0, 1, 2]}, x, x**2, kfold(12, 3)).best_params
    {'degree': 2}
    """
    grid, start = as_grid(grid), dict(start or {})
    if unknown := start.keys() - grid.keys():
        raise ValueError(f"start names {unknown}, which the grid lacks; choose from {list(grid)}.")
    search = Search(model, grid, X, y, splits, loss, budget)
    best = search.trial({name: values[len(values) // 2] for name, values in grid.items()} | start)
    previous = None
    while best is not previous:
        previous = best
        for name, values in grid.items():
            line = search.affordable(best.params | {name: value} for value in values)
            search.shortcut(line)
            for params in search.in_turn(line):
                best = min(best, search.trial(params), key=lambda trial: trial.error)
    return search.result(best)


def coarse_to_fine(
    model: Model,
    space: Mapping[str, Any],
    X: Rows,
    y: Any,
    splits: Any,
    *,
    budget: int,
    loss: Loss | None = None,
    seed: Seed = 0,
) -> SearchResult:
    """Lay a coarse grid over the ranges, then ever finer ones around the best point so far.

    Listed choices are settled by the first grid, and held after it. A grid that the budget cannot
    cover is sampled at random, with `seed`.

    >>> from cvteach.core import Integer, Neighbours, kfold
    >>> x, space = np.arange(60), {"k": Integer(1, 40)}
    >>> coarse_to_fine(Neighbours, space, x, x, kfold(60, 60), budget=15).best_params
    {'k': 2}
    """
    space = as_space(space)
    search = Search(model, space, X, y, splits, loss, whole_number("budget", budget, 1))
    ranges = {name: axis for name, axis in space.items() if isinstance(axis, Range)}
    choices = {name: axis.values for name, axis in space.items() if isinstance(axis, Choice)}
    # As many points along each range as lets about three grids fit in the budget.
    per_grid = budget / 3 / math.prod(map(len, choices.values()))
    points = max(3, int(per_grid ** (1 / max(1, len(ranges)))))
    rng = as_generator(seed)
    centre, reach = dict.fromkeys(ranges, 0.5), 0.5  # positions run from 0 to 1 along each range
    for _ in range(ZOOMS):
        ticks = {name: _ticks(ranges[name], centre[name], reach, points) for name in ranges}
        grid = {name: choices.get(name) or list(ticks[name]) for name in space}
        if math.prod(map(len, grid.values())) <= search.left:
            candidates = search.affordable(grid_points(grid))
        else:
            count = math.ceil(budget / 3) if ranges else budget
            candidates = search.affordable(_draw(as_space(grid), count, rng))
        search.shortcut(candidates)
        for params in search.in_turn(candidates):
            search.trial(params)
        best = min(search.trials.values(), key=lambda trial: trial.error)
        if not search.left:
            break
        centre = {name: ticks[name].get(best.params[name], centre[name]) for name in ranges}
        choices = {name: [best.params[name]] for name in choices}
        reach = min(reach / 2, 2 * reach / (points - 1))
    return search.result(best)


def _ticks(axis: Range, centre: float, reach: float, points: int) -> dict[Any, float]:
    """Evenly spaced values within `reach` of the centre, each with its position."""
    positions = np.linspace(max(0, centre - reach), min(1, centre + reach), points).round(12)
    return {axis.at(position): position for position in positions.tolist()}


def successive_halving(
    model: Model,
    space: Mapping[str, Any],
    X: Rows,
    y: Any,
    splits: Any,
    *,
    budget: int,
    loss: Loss | None = None,
    seed: Seed = 0,
) -> SearchResult:
    """Score `budget` random candidates on one fold, the better half on two, half of those on four…

    Only a candidate that has run on every fold can win. None runs on a fold twice.

    >>> from cvteach.core import LogUniform, Ridge, kfold
    >>> x, space = np.arange(12), {"alpha": LogUniform(0.001, 1000)}
    >>> result = successive_halving(Ridge, space, x, 2 * x, kfold(12, 4), budget=8)
    >>> sorted(len(trial.fold_errors) for trial in result.trials)
    [1, 1, 1, 1, 2, 2, 4, 4]
    """
    space = as_space(space)
    search = Search(model, space, X, y, splits, loss, whole_number("budget", budget, 1))
    survivors, folds = _draw(space, budget, seed), 1
    while True:
        search.shortcut(survivors, folds)
        for params in search.in_turn(survivors, folds):
            search.trial(params, folds)
        ranked = sorted(search.trials.values(), key=lambda trial: trial.rank)
        if ranked[0].complete or ranked[0].failure:
            return search.result(best=ranked[0])
        survivors = [trial.params for trial in ranked[: math.ceil(len(survivors) / 2)]]
        folds *= 2

"""Lesson 5: searching for good parameters."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach.reference.aliases import Array, Evaluate, Grid, Params, Splits


def fair_search(
    error_on: Callable[[Params, Splits], float],
    candidates: Sequence[Params],
    make_folds: Callable[[], Splits],
) -> tuple[Params, float]:
    """Return (best_params, best_error) from a fair comparison."""
    folds = make_folds()  # once, so that no candidate can draw easier folds than another
    best_params, best_error = {}, np.inf
    for params in candidates:
        error = error_on(params, folds)
        if error < best_error:
            best_params, best_error = params, error
    return best_params, best_error


def grid_search(evaluate: Evaluate, grid: Grid) -> tuple[Params, float]:
    """Return (best_params, best_error) over every combination of the grid's values."""
    best_params, best_error = {}, np.inf
    for values in product(*grid.values()):
        params = dict(zip(grid, values, strict=True))
        error = evaluate(params)
        if error < best_error:
            best_params, best_error = params, error
    return best_params, best_error


def coordinate_search(evaluate: Evaluate, grid: Grid, start: Params) -> tuple[Params, float]:
    """Return (best_params, best_error) once no change to a single parameter helps."""
    best_params, best_error = dict(start), evaluate(start)
    improved = True
    while improved:
        improved = False
        for name, values in grid.items():
            for value in values:
                params = {**best_params, name: value}
                error = evaluate(params)
                if error < best_error:
                    best_params, best_error, improved = params, error, True
    return best_params, best_error


def sample_log_uniform(low: float, high: float, size: int, rng: Generator) -> Array:
    """Return size values between low and high, uniform on a log scale."""
    exponents: Array = rng.uniform(np.log10(low), np.log10(high), size)
    return 10**exponents


def random_search(
    evaluate: Evaluate,
    samplers: Mapping[str, Callable[[Generator], Any]],
    budget: int,
    rng: Generator,
) -> tuple[Params, float]:
    """Return (best_params, best_error) among budget random candidates."""
    best_params, best_error = {}, np.inf
    for _ in range(budget):
        params = {name: sample(rng) for name, sample in samplers.items()}
        error = evaluate(params)
        if error < best_error:
            best_params, best_error = params, error
    return best_params, best_error


def coarse_to_fine(
    evaluate: Evaluate, ranges: Mapping[str, tuple[float, float]], points: int, rounds: int
) -> tuple[Params, float]:
    """Return (best_params, best_error) from ever finer grids around the best point."""
    best_params, best_error = {}, np.inf
    current = dict(ranges)
    for _ in range(rounds):
        grid = {name: np.linspace(low, high, points) for name, (low, high) in current.items()}
        for values in product(*grid.values()):
            params = dict(zip(grid, values, strict=True))
            error = evaluate(params)
            if error < best_error:
                best_params, best_error = params, error
        for name, (low, high) in ranges.items():
            gap = grid[name][1] - grid[name][0]
            current[name] = max(low, best_params[name] - gap), min(high, best_params[name] + gap)
    return best_params, best_error

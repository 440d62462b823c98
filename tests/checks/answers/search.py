import itertools
import math
import operator

import numpy as np
import pandas as pd
from sklearn.model_selection import ParameterGrid

import cvteach as cv
from tests.checks.answers import right, wrong


def every(grid):
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


def keep_best(evaluate, candidates, start=math.inf, beats=operator.lt):
    best, lowest = None, start
    for params in candidates:
        error = evaluate(params)
        if beats(error, lowest):
            best, lowest = params, error
    return best, lowest


# grid_search


def in_one_dict(evaluate, grid, keep=dict):
    params, best, lowest = {}, None, math.inf
    for candidate in every(grid):
        params.update(candidate)
        if evaluate(params) < lowest:
            best, lowest = keep(params), evaluate(params)
    return best, lowest


@right("grid_search")
def recursive(evaluate, grid, fixed=()):
    if len(fixed) == len(grid):
        return dict(fixed), evaluate(dict(fixed))
    name = sorted(grid)[len(fixed)]
    found = [recursive(evaluate, grid, (*fixed, (name, value))) for value in grid[name]]
    return min(found, key=lambda pair: pair[1])


@right("grid_search")
def by_array(evaluate, grid):
    errors = pd.Series([evaluate(params=params) for params in every(grid)])
    return [every(grid)[errors.idxmin()], np.float32(errors.min())]


@right("grid_search")
def stops_at_zero(evaluate, grid):
    for params in every(grid):
        if evaluate(params) == 0:
            return params, 0
    return keep_best(evaluate, every(grid))


right("grid_search")(in_one_dict)
right("grid_search")(lambda e, grid: keep_best(e, every(grid)[::-1], beats=operator.le))
right("grid_search")(lambda e, grid: keep_best(e, ParameterGrid(grid)))


@wrong("grid_search", "last-candidate")
def returns_loop_variable(evaluate, grid):
    lowest = math.inf
    for params in every(grid):
        lowest = min(lowest, evaluate(params))
    return params, lowest


@wrong("grid_search", "last-error")
def returns_loop_error(evaluate, grid):
    return keep_best(evaluate, every(grid))[0], evaluate(every(grid)[-1])


@wrong("grid_search", "best-error-not-updated")
def forgets_the_error(evaluate, grid):
    best, lowest = None, math.inf
    for params in every(grid):
        if evaluate(params) < lowest:
            best = params
    return best, lowest


@wrong("grid_search", "compared-with-previous")
def compares_with_previous(evaluate, grid):
    best, previous = None, math.inf
    for params in every(grid):
        error = evaluate(params)
        if error < previous:
            best = params, error
        previous = error
    return best


@wrong("grid_search", "stopped-at-a-rise")
def breaks_at_a_rise(evaluate, grid):
    best, lowest = None, math.inf
    for params in every(grid):
        if evaluate(params) > lowest:
            break
        best, lowest = params, evaluate(params)
    return best, lowest


@wrong("grid_search", "two-parameters-only")
def two_loops(evaluate, grid):
    a, b = grid
    return keep_best(evaluate, [{a: u, b: v} for u in grid[a] for v in grid[b]])


@wrong("grid_search", "one-at-a-time")
def sweeps_once(evaluate, grid):
    best = every(grid)[0]
    for name in grid:
        best, lowest = keep_best(evaluate, [{**best, name: value} for value in grid[name]])
    return best, lowest


for mistake, answer in [
    ("maximised", lambda e, g: keep_best(e, every(g), 0, operator.gt)),
    ("no-candidate-kept", lambda e, g: keep_best(e, every(g), math.inf, operator.gt)),
    ("compared-with-none", lambda e, g: keep_best(e, every(g), None)),
    ("starting-error-too-low", lambda e, g: keep_best(e, every(g), 1e9)),
    ("tie-compares-dicts", lambda e, g: min((e(p), p) for p in every(g))[::-1]),
    ("last-candidate", lambda e, g: keep_best(e, every(g), beats=lambda a, b: True)),
    ("first-candidate", lambda e, g: (every(g)[0], keep_best(e, every(g))[1])),
    ("best-overwritten", lambda e, g: in_one_dict(e, g, keep=lambda params: params)),
    ("starting-error-too-low", lambda e, g: keep_best(e, every(g), 1)),
    ("starting-error-too-low", lambda e, g: keep_best(e, every(g), 0)),
    ("starting-error-too-low", lambda e, g: keep_best(e, every(g), 1000)),
    ("starting-error-too-low", lambda e, g: keep_best(e, every(g), -math.inf)),
    ("zero-as-unset", lambda e, g: keep_best(e, every(g), None, lambda a, b: not b or a < b)),
    (
        "close-errors-as-ties",
        lambda e, g: keep_best(e, every(g), beats=lambda a, b: a < b - 1e-4),
    ),
    (
        "better-candidate-forgotten",
        lambda e, g: min(((p, e(p)) for p in every(g)), key=lambda pair: abs(pair[1] - 0.27)),
    ),
    ("mismatched-error", lambda e, g: (min(every(g), key=e), np.mean([*map(e, every(g))]))),
    ("negated", lambda e, g: keep_best(lambda p: -e(p), every(g), -math.inf, operator.gt)),
    ("rounded", lambda e, g: keep_best(lambda p: round(e(p), 4), every(g))),
    ("swapped-results", lambda e, g: keep_best(e, every(g))[::-1]),
    ("wrong-shape", lambda e, g: keep_best(e, every(g))[0]),
    ("grid-edge-missed", lambda e, g: keep_best(e, every({k: v[:-1] for k, v in g.items()}))),
    ("grid-edge-missed", lambda e, g: keep_best(e, every(g)[1:])),
    ("grid-edge-missed", lambda e, g: keep_best(e, every(g)[:-1])),
    ("candidates-missed", lambda e, g: keep_best(e, every(g)[::2])),
    ("candidates-missed", lambda e, g: keep_best(e, every(g)[:100])),
    ("first-candidate-only", lambda e, g: keep_best(e, every(g)[:1])),
    (
        "lists-zipped",
        lambda e, g: keep_best(
            e, [dict(zip(g, v, strict=True)) for v in zip(*g.values(), strict=False)]
        ),
    ),
    ("nothing-evaluated", lambda e, g: keep_best(e, [])),
    ("params-not-a-dict", lambda e, g: keep_best(e, itertools.product(*g.values()))),
    ("params-as-keywords", lambda e, g: keep_best(lambda p: e(**p), every(g))),
    ("parameter-missing", lambda e, g: keep_best(e, [{k: v} for k in g for v in g[k]])),
    ("not-one-value", lambda e, g: keep_best(e, [g])),
    ("off-the-grid", lambda e, g: keep_best(e, every({k: range(len(g[k])) for k in g}))),
    ("delegated", lambda e, g: cv.grid_search(cv.Polynomial, g, [1, 2], [1, 2], cv.kfold(2, 2))),
]:
    wrong("grid_search", mistake)(answer)

# fair_search


def on_folds(error_on, candidates, folds, **options):
    return keep_best(lambda params: error_on(params, folds), candidates, **options)


right("fair_search")(lambda e, c, make: on_folds(e, c[::-1], tuple(make())))
right("fair_search")(lambda e, c, make: on_folds(e, c * 2, [make(), make()][1]))

for mistake, answer in [
    ("new-folds-each-candidate", lambda e, c, make: keep_best(lambda p: e(p, make()), c)),
    ("rescored-on-new-folds", lambda e, c, make: on_folds(e, on_folds(e, c, make())[:1], make())),
    ("not-the-given-folds", on_folds),
    ("not-the-given-folds", lambda e, c, make: on_folds(e, c, make()[0])),
    ("candidate-skipped", lambda e, c, make: on_folds(e, c[1:], make())),
    ("first-candidate-only", lambda e, c, make: on_folds(e, c[:1], make())),
    ("maximised", lambda e, c, make: on_folds(e, c, make(), start=0, beats=operator.gt)),
]:
    wrong("fair_search", mistake)(answer)

for mistake, answer in [
    ("dict-as-key", lambda e, grid: min({params: e(params) for params in every(grid)})),
    ("function-not-called", lambda e, grid: keep_best(e, itertools.product(*grid.values))),
    ("rounded", lambda e, grid: keep_best(lambda params: int(e(params)), every(grid))),
]:
    wrong("grid_search", mistake)(answer)

# coordinate_search


def descending(passes=10_000, beats=operator.lt, values=list, around=None, lowest=None):
    def search(evaluate, grid, start):
        best, error = dict(start), evaluate(start) if lowest is None else lowest
        for _ in range(passes):
            improved = False
            for name in grid:
                for value in values(grid[name]):
                    params = {**(around or best), name: value}
                    if beats(evaluate(params), error):
                        best, error, improved = params, evaluate(params), True
            if not improved:
                break
        return best, error

    return search


@right("coordinate_search")
def steepest_change(evaluate, grid, start):
    around = [{**start, name: value} for name in grid for value in grid[name]]
    best, error = keep_best(evaluate, around)
    return steepest_change(evaluate, grid, best) if error < evaluate(start) else (start, error)


def in_place(evaluate, grid, current):
    before = None
    while current != before:
        before = dict(current)
        for name, values in grid.items():
            errors = []
            for value in values:
                current[name] = value
                errors.append(evaluate(current))
            current[name] = values[np.argmin(errors)]
    return current, min(errors)


@wrong("coordinate_search", "wrong-values-held")
def never_puts_back(evaluate, grid, start):
    current, tried = dict(start), []
    for name in grid:
        for value in grid[name]:
            current[name] = value
            tried.append(dict(current))
    return keep_best(evaluate, tried)


@wrong("coordinate_search", "values-cut-short")
def takes_the_first_improvement(evaluate, grid, start):
    best = start
    for name, values in grid.items():
        line = ({**best, name: value} for value in values)
        best = next((params for params in line if evaluate(params) < evaluate(best)), best)
    if best == start:
        return best, evaluate(best)
    return takes_the_first_improvement(evaluate, grid, best)


@wrong("coordinate_search", "values-cut-short")
def starts_again_at_each_improvement(evaluate, grid, start):
    for params in ({**start, name: value} for name in grid for value in grid[name]):
        if evaluate(params) < evaluate(start):
            return starts_again_at_each_improvement(evaluate, grid, params)
    return start, evaluate(start)


def returns_last_try(evaluate, grid, start):
    tried = []
    _, error = descending()(lambda params: tried.append(params) or evaluate(params), grid, start)
    return tried[-1], error


right("coordinate_search")(descending())
right("coordinate_search")(descending(values=reversed))
right("coordinate_search")(descending(lowest=math.inf))
right("coordinate_search")(lambda e, grid, start: in_place(e, grid, dict(start)))

for mistake, answer in [
    ("one-pass-only", descending(passes=1)),
    ("stopped-before-settling", descending(passes=10)),
    ("ties-as-progress", descending(beats=operator.le)),
    ("maximised", descending(beats=operator.gt)),
    ("grid-edge-missed", descending(values=lambda values: values[:-1])),
    ("never-left-the-start", lambda e, g, start: descending(around=start)(e, g, start)),
    ("last-candidate", returns_last_try),
    ("start-ignored", lambda e, g, start: descending()(e, g, every(g)[0])),
    ("searched-the-whole-grid", lambda e, g, start: keep_best(e, every(g))),
    ("changed-arguments", in_place),
    ("unknown-parameter", lambda e, g, start: keep_best(e, [{**start, "name": 1}])),
]:
    wrong("coordinate_search", mistake)(answer)


@wrong("coordinate_search", "stopped-before-settling")
def resets_the_flag_in_else(evaluate, grid, start):
    best, lowest, improved = start, evaluate(start), True
    while improved:
        for name, values in grid.items():
            for value in values:
                if (error := evaluate({**best, name: value})) < lowest:
                    best, lowest, improved = {**best, name: value}, error, True
                else:
                    improved = False
    return best, lowest


# sample_log_uniform


@wrong("sample_log_uniform", "stored-as-integers")
def fills_an_array_made_from_a_bound(low, high, size, rng):
    values = np.full(size, low)
    values[:] = low * (high / low) ** rng.random(size)
    return values


@wrong("sample_log_uniform", "wrong-log-range")
def floors_the_ratio(low, high, size, rng):
    return low * (high // low) ** rng.random(size)


def exponents(low, high, size, rng, log=np.log10):
    return rng.uniform(log(low), log(high), size)


for answer in [
    lambda a, b, n, rng: np.exp(exponents(a, b, n, rng, np.log)),
    lambda a, b, n, rng: [a * (b / a) ** rng.random() for _ in range(n)],
    lambda a, b, n, rng: sorted(2 ** exponents(a, b, n, rng.spawn(1)[0], math.log2)),
    lambda a, b, n, rng: (b * (a / b) ** u for u in rng.random(n, dtype=np.float32)),
    lambda a, b, n, rng: a * (b / a) ** ((np.arange(n) + rng.random(n)) / n),
]:
    right("sample_log_uniform")(answer)

for mistake, answer in [
    ("bounds-reversed", lambda a, b, n, rng: 10 ** exponents(b, a, n, rng)),
    ("sampled-linearly", lambda a, b, n, rng: rng.uniform(a, b, n)),
    ("returned-logarithms", exponents),
    ("returned-logarithms", lambda a, b, n, rng: np.log(rng.uniform(a, b, n))),
    ("mixed-log-bases", lambda *args: np.exp(exponents(*args))),
    ("mixed-log-bases", lambda *args: 10 ** exponents(*args, np.log)),
    ("mixed-log-bases", lambda a, b, n, rng: 10 ** rng.uniform(np.log(a), np.log10(b), n)),
    ("wrong-log-range", lambda a, b, n, rng: 10 ** exponents(a, a, n, rng)),
    ("bounds-as-exponents", lambda a, b, n, rng: 10 ** rng.uniform(a, b, n)),
    ("bounds-as-exponents", lambda a, b, n, rng: np.exp(rng.uniform(a, b, n))),
    ("bounds-rounded", lambda *args: 10 ** exponents(*args, lambda x: int(np.log10(x)))),
    ("wrong-log-range", lambda a, b, n, rng: np.exp(np.log(a) + rng.random(n) * np.log(b))),
    ("few-distinct-values", lambda *args: 10 ** np.round(exponents(*args))),
    ("few-distinct-values", lambda a, b, n, r: 10.0 ** r.integers(np.log10(a), np.log10(b) + 1, n)),
    ("few-distinct-values", lambda a, b, n, rng: rng.choice(np.geomspace(a, b, 100), n)),
    ("spaced-not-drawn", lambda a, b, n, rng: np.logspace(np.log10(a), np.log10(b), n)),
    ("spaced-not-drawn", lambda a, b, n, rng: rng.permutation(np.geomspace(a, b, n))),
    ("rng-ignored", lambda a, b, n, rng: 10 ** exponents(a, b, n, np.random.default_rng())),
    ("rng-ignored", lambda a, b, n, rng: 10 ** exponents(a, b, n, np.random.default_rng(0))),
    ("drawn-once", lambda a, b, n, rng: [10 ** exponents(a, b, None, rng)] * n),
    ("wrong-sample-size", lambda a, b, n, rng: 10 ** exponents(a, b, n + 1, rng)),
    ("rounded", lambda *args: np.round(10 ** exponents(*args), 4)),
    ("not-log-uniform", lambda a, b, n, rng: a * (b / a) ** rng.beta(2, 2, n)),
    ("draws-out-of-bounds", lambda a, b, n, rng: np.sqrt(a * b) * (b / a) ** rng.normal(size=n)),
]:
    wrong("sample_log_uniform", mistake)(answer)

# random_search


def draws(samplers, count, rng):
    return [{name: sample(rng) for name, sample in samplers.items()} for _ in range(count)]


@right("random_search")
def column_by_column(evaluate, samplers, budget, rng):
    columns = {name: [samplers[name](rng) for _ in range(budget)] for name in sorted(samplers)}
    best = min(pd.DataFrame(columns).to_dict("records"), key=evaluate)
    return best, evaluate(best)


@wrong("random_search", "untried-winner")
def draws_again_to_return(evaluate, samplers, budget, rng):
    return draws(samplers, 1, rng)[0], keep_best(evaluate, draws(samplers, budget, rng))[1]


right("random_search")(lambda e, s, n, rng: keep_best(e, draws(s, n, rng.spawn(1)[0])))

for mistake, answer in [
    ("wrong-budget", lambda e, s, n, rng: keep_best(e, draws(s, n + 1, rng))),
    ("wrong-budget", lambda e, s, n, rng: keep_best(e, draws(s, n - 1, rng))),
    ("drawn-once", lambda e, s, n, rng: keep_best(e, draws(s, 1, rng) * n)),
    ("first-candidate-only", lambda e, s, n, rng: keep_best(e, draws(s, 1, rng))),
    ("grid-of-draws", lambda e, s, n, r: keep_best(e, every({k: [s[k](r), s[k](r)] for k in s}))),
    ("sampler-unused", lambda e, s, n, r: keep_best(e, [{k: r.random() for k in s}])),
    ("wrong-unpacking", lambda e, s, n, r: keep_best(e, [{k: draw(r) for k, draw in s}])),
    ("sampler-miscalled", lambda e, s, n, r: keep_best(e, [{k: s[k]() for k in s}])),
    ("not-one-value", lambda e, s, n, rng: keep_best(e, [s] * n)),
    ("rng-ignored", lambda e, s, n, rng: keep_best(e, draws(s, n, np.random))),
    ("rng-ignored", lambda e, s, n, rng: keep_best(e, draws(s, n, np.random.default_rng(0)))),
    ("maximised", lambda e, s, n, rng: keep_best(e, draws(s, n, rng), 0, operator.gt)),
    ("last-candidate", lambda e, s, n, r: keep_best(e, draws(s, n, r), beats=lambda a, b: True)),
    ("starting-error-too-low", lambda e, s, n, rng: keep_best(e, draws(s, n, rng), 1)),
    (
        "zero-as-unset",
        lambda e, s, n, r: keep_best(e, draws(s, n, r), None, lambda a, b: not b or a < b),
    ),
]:
    wrong("random_search", mistake)(answer)

# coarse_to_fine


def zooming(steps=1, inside="given", remember=True, extra=0, lay=np.linspace, **picking):
    def search(evaluate, ranges, points, rounds):
        current, kept = dict(ranges), []
        for _ in range(rounds + extra):
            grid = {name: lay(low, high, points) for name, (low, high) in current.items()}
            best, error = keep_best(evaluate, kept + every(grid), **picking)
            kept = [best] if remember else []
            for name, values in grid.items():
                ends = best[name] + steps * (values[1] - values[0]) * np.array([-1, 1])
                limits = {"given": ranges[name], "current": current[name], None: (-99, 99)}
                current[name] = np.clip(ends, *limits[inside])
        return best, error

    return search


@right("coarse_to_fine")
def by_hand(evaluate, ranges, points, rounds, around=lambda best, last: best, lower=max, upper=min):
    current, tried = dict(ranges), []
    for _ in range(rounds):
        tried += every({name: np.linspace(*ends, points) for name, ends in current.items()})
        centre = around(min(tried, key=evaluate), tried[-1])
        for name, (low, high) in ranges.items():
            step = (current[name][1] - current[name][0]) / (points - 1)
            current[name] = lower(low, centre[name] - step), upper(high, centre[name] + step)
    return keep_best(evaluate, tried)


@wrong("coarse_to_fine", "tuple-as-list")
def moves_an_end_in_place(evaluate, ranges, points, rounds):
    best, error = zooming()(evaluate, ranges, points, 1)
    for name, ends in ranges.items():
        ends[0] = best[name]
    return best, error


right("coarse_to_fine")(zooming())
right("coarse_to_fine")(zooming(lay=lambda a, b, n: [a + i * (b - a) / (n - 1) for i in range(n)]))

for mistake, answer in [
    ("wrong-round-count", zooming(extra=1)),
    ("wrong-round-count", lambda e, ranges, points, rounds: zooming()(e, ranges, points, 1)),
    ("never-narrowed", zooming(steps=1000)),
    ("left-the-range", zooming(inside=None)),
    ("clipped-to-last-round", zooming(inside="current")),
    ("centred-on-round-winner", zooming(remember=False)),
    ("wrong-zoom-width", zooming(steps=0.5)),
    ("wrong-zoom-width", zooming(steps=0)),
    ("centred-on-last-point", lambda *args: by_hand(*args, around=lambda best, last: last)),
    ("range-cut-backwards", lambda *args: by_hand(*args, lower=min, upper=max)),
    ("range-cut-backwards", lambda *args: by_hand(*args, upper=max)),
    ("wrong-next-grid", zooming(steps=-0.3)),
    ("grid-edge-missed", zooming(lay=lambda a, b, n: np.arange(n) * (b - a) / n + a)),
    ("wrong-first-grid", zooming(lay=lambda a, b, n: np.linspace(a, b, n + 1))),
    ("no-candidate-kept", zooming(beats=operator.gt)),
    ("maximised", zooming(start=0, beats=operator.gt)),
]:
    wrong("coarse_to_fine", mistake)(answer)


@wrong("grid_search", "close-errors-as-ties")
def close_errors_as_ties(evaluate, grid):
    best, lowest = None, np.inf
    for values in itertools.product(*grid.values()):
        params = dict(zip(grid, values, strict=True))
        error = evaluate(params)
        if error < lowest and not np.isclose(error, lowest):
            best, lowest = params, error
    return best, lowest


@wrong("fair_search", "tie-compares-dicts")
def fair_pairs(error_on, candidates, make_folds):
    folds = make_folds()
    return min((error_on(params, folds), params) for params in candidates)[::-1]


@wrong("coarse_to_fine", "tie-compares-dicts")
def zoom_pairs(evaluate, ranges, points, rounds):
    seen, current = [], dict(ranges)
    for _ in range(rounds):
        grid = {name: np.linspace(*ends, points) for name, ends in current.items()}
        tried = [
            dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())
        ]
        seen += [(evaluate(params), params) for params in tried]
        error, best = min(seen)
        for name, (low, high) in ranges.items():
            step = grid[name][1] - grid[name][0]
            current[name] = max(low, best[name] - step), min(high, best[name] + step)
    return best, error


@wrong("coarse_to_fine", "one-spacing-for-all-names")
def keeps_only_the_last_step(evaluate, ranges, points, rounds):
    current, tried, grid = dict(ranges), [], {}
    for _ in range(rounds):
        for name, ends in current.items():
            grid[name], step = np.linspace(*ends, points, retstep=True)
        tried += every(grid)
        best = min(tried, key=evaluate)
        for name, ends in ranges.items():
            current[name] = np.clip([best[name] - step, best[name] + step], *ends)
    return keep_best(evaluate, tried)


@wrong("coordinate_search", "fixed-number-of-passes")
def a_pass_for_each_name(evaluate, grid, start):
    best = dict(start)
    for name in list(grid) * len(grid):
        best = min([best, *({**best, name: value} for value in grid[name])], key=evaluate)
    return best, evaluate(best)


@wrong("coarse_to_fine", "spacing-of-first-grid")
def never_shrinks_the_step(evaluate, ranges, points, rounds):
    current, tried = dict(ranges), []
    for _ in range(rounds):
        tried += every({name: np.linspace(*ends, points) for name, ends in current.items()})
        best = min(tried, key=evaluate)
        for name, (low, high) in ranges.items():
            step = (high - low) / (points - 1)
            current[name] = max(low, best[name] - step), min(high, best[name] + step)
    return keep_best(evaluate, tried)


@wrong("fair_search", "position-for-value")
def gives_the_winners_place(error_on, candidates, make_folds):
    folds = make_folds()
    errors = [error_on(params, folds) for params in candidates]
    return np.argmin(errors), min(errors)

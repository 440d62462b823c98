"""Answers to variants. Those in `OWN_WAY` are written from the tasks' words, for any options."""

import math
import statistics
from collections import Counter
from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np

from cvteach.checks.engine.catalogue import find
from tests.checks.answers import right, wrong

OWN_WAY = {}


def own_way(function):
    OWN_WAY[function.__name__] = function
    return function


def variant(name, *options):
    return next(v for v in find(name).family.variants if tuple(v.options.values()) == options)


def answer_to(version):
    return partial(OWN_WAY[version.name], **version.options)


@own_way
def holdout_split(n, fraction, rng, rounding, kept, order):
    share = n * Fraction(str(fraction))
    size = math.ceil(share) if rounding == "up" else math.floor(share)
    others = [row for row in range(n) if row != (0 if kept == "first" else n - 1)]
    held = set(rng.choice(others, size, replace=False).tolist())
    parts = set(range(n)) - held, held
    return [sorted(part, reverse=order == "decreasing") for part in parts]


@own_way
def kfold_split(n, k, rng, leftover, trains_on):
    rows = list(range(n))
    rng.shuffle(rows)
    folds = [[rows.pop() for _ in range(n // k)] for _ in range(k)]
    for i, row in enumerate(rows):
        folds[{"first fold": 0, "last fold": -1, "last folds": -1 - i}[leftover]].append(row)
    for i, fold in enumerate(folds):
        rest = folds[i + 1 :] + folds[:i]
        used = {"not next": rest[1:], "not previous": rest[:-1], "next two": rest[:2]}[trains_on]
        yield sorted(row for each in used for row in each), fold


def row_error(truth, predicted, loss, doubled):
    size = (predicted - truth) ** 2 if loss == "squared" else abs(predicted - truth)
    return size * (1 + (predicted < truth if doubled == "low" else predicted > truth))


@own_way
def loocv_error(make_model, X, y, loss, doubled, average):
    models = (make_model().fit(np.delete(X, i, 0), np.delete(y, i)) for i in range(len(y)))
    predicted = [model.predict(X[i : i + 1]).item() for i, model in enumerate(models)]
    errors = [float(row_error(*pair, loss, doubled)) for pair in zip(y, predicted, strict=True)]
    return getattr(statistics, average)(errors)


@own_way
def cv_error(make_model, X, y, splits, loss, doubled, mean):
    total = weight = 0
    for train, held in splits:
        predicted = make_model().fit(X[train], y[train]).predict(X)[held]
        size = len(held) if mean == "pooled" else 1
        total += size * row_error(y[held], predicted, loss, doubled).mean()
        weight += size
    return total / weight


@own_way
def one_standard_error_choice(errors, spreads, simplest, margin, whose):
    lowest, its_spread = min(zip(errors, spreads, strict=True))
    for i in sorted(range(len(errors)), reverse=simplest == "last"):
        spread = its_spread if whose == "best" else spreads[i]
        if errors[i] - lowest <= (spread / 2 if margin == "half" else spread + spread):
            return i


def best_of(evaluate, candidates, better, folds, tie):
    ordered = candidates if tie == "first" else reversed(candidates)
    scored = [(each, getattr(statistics, folds)(evaluate(each).tolist())) for each in ordered]
    return (min if better == "lower" else max)(scored, key=lambda pair: pair[1])


@own_way
def grid_search(evaluate, grid, **options):
    candidates = [{}]
    for name, values in grid.items():
        candidates = [{**each, name: value} for each in candidates for value in values]
    return best_of(evaluate, candidates, **options)


@own_way
def random_search(evaluate, samplers, budget, rng, **options):
    columns = [[sample(rng) for _ in range(budget)] for sample in samplers.values()]
    return best_of(
        evaluate,
        [dict(zip(samplers, row, strict=True)) for row in zip(*columns, strict=False)],
        **options,
    )


@own_way
def sample_log_uniform(low, high, size, rng, scale, bound, order):
    steps = rng.random(size - 1)
    if scale == "shifted":
        drawn = (low + 1) * ((high + 1) / (low + 1)) ** steps - 1
    else:
        drawn = high - low * (high / low) ** steps + low
    return sorted([*drawn, low if bound == "low" else high], reverse=order == "decreasing")


@own_way
def node_mistakes(labels, cost, unknown, predicts, dear=3):
    counts = Counter(labels.tolist())
    unlabelled = counts.pop("unknown", 0)

    def total(guess):
        costly = {"missed": lambda label: label, "false alarm": lambda label: guess}[cost]
        missed = (label for label in counts.elements() if label != guess)
        return sum(dear if costly(label) == "risky" else 1 for label in missed)

    key = total if predicts == "cheapest" else lambda label: (-counts[label], label)
    return total(min(counts, key=key, default=None)) + unlabelled * (unknown == "wrong")


@own_way
def error_reduction(children, rate, weights, gain):
    def of(rows):
        wrong = len(rows) - max(Counter(rows).values())
        return (wrong + 0.5) / len(rows) if rate == "half" else (wrong + 1) / (len(rows) + 2)

    groups = [child.tolist() for child in children if child.size]
    node = [label for group in groups for label in group]
    share = {"by rows": lambda g: len(g) / len(node), "alike": lambda g: 1 / len(groups)}[weights]
    after = sum(share(group) * of(group) for group in groups)
    return 1 - after / of(node) if gain == "relative" else of(node) - after


@own_way
def best_split(X, y, at, smallest, tie):
    found = []
    for column, row in product(range(X.shape[1]), X):
        right = X[:, column] > row[column] if at == "below" else X[:, column] >= row[column]
        sides = y[right].tolist(), y[~right].tolist()
        if all(len(side) >= 2 if smallest == "two" else 4 * len(side) >= len(y) for side in sides):
            found.append((sum(max(Counter(side).values()) for side in sides), column, row[column]))
    most = max((correct for correct, *_ in found), default=0)
    tied = [question for correct, *question in found if correct == most]
    return (min if tie == "first" else max)(tied, default=None)


@own_way
def should_stop(depth, n_rows, reduction, max_depth, size, least, deep, small, gain):
    room = depth <= max_depth if deep == "questions" else depth + 1 < max_depth
    enough = n_rows // 2 >= size if small == "both" else n_rows > 2 * size
    gains = reduction > least if gain == "at most" else reduction >= least
    return not all([room, enough, gains])


for name in OWN_WAY:
    right(find(name).family.variants[-1])(
        lambda *args, name=name: answer_to(find(name).family.variants[-1])(*args)
    )

# Each of these goes wrong in two ways, or in one that no version asks for.

HOLDOUT = variant("holdout_split", "up", "first", "increasing")


@wrong(HOLDOUT, "other-version")
def never_sorted(n, fraction, rng):
    return [rng.permutation(part) for part in answer_to(HOLDOUT)(n, fraction, rng)]


@wrong(HOLDOUT, "kept-row-held-out")
def holds_out_the_first_row(n, fraction, rng):
    held = [0, *rng.permutation(np.arange(1, n))][: math.ceil(n * fraction)]
    return np.setdiff1d(range(n), held), np.sort(held)


@wrong(HOLDOUT, "validation-in-training")
def trains_on_everything(n, fraction, rng):
    return range(n), answer_to(HOLDOUT)(n, fraction, rng)[1]


FOLDS = variant("kfold_split", "last fold", "next two")


@wrong(FOLDS, "wrong-training-folds")
def trains_on_the_next_fold_only(n, k, rng):
    folds = [fold for _, fold in answer_to(FOLDS)(n, k, rng)]
    return [(folds[(i + 1) % k], folds[i]) for i in range(k)]


@wrong(FOLDS, "remainder-misplaced")
def leftovers_in_the_second_fold(n, k, rng):
    splits = list(answer_to(FOLDS)(n, k, rng))
    return splits[-2:] + splits[:-2]


@wrong(FOLDS, "remainder-dropped")
def drops_the_leftovers(n, k, rng):
    return answer_to(FOLDS)(n - n % k, k, rng)


POOLED = variant("cv_error", "squared", "low", "pooled")


@wrong(POOLED, "doubled-before-squaring")
def doubles_the_miss(make_model, X, y, splits):
    miss = np.concatenate([y[v] - make_model().fit(X[t], y[t]).predict(X[v]) for t, v in splits])
    return np.mean(np.where(miss > 0, 2 * miss, miss) ** 2)


@wrong(POOLED, "model-reused")
def one_model(make_model, X, y, splits):
    model = make_model()
    return answer_to(POOLED)(lambda: model, X, y, splits)


@wrong(POOLED, "last-fold-only")
def only_the_last_fold(make_model, X, y, splits):
    return answer_to(POOLED)(make_model, X, y, splits[-1:])


MEDIAN = variant("loocv_error", "absolute", "high", "median")


@wrong(MEDIAN, "sign-kept")
def no_absolute_value(make_model, X, y):
    masks = ~np.eye(len(y), dtype=bool)
    miss = y - [make_model().fit(X[mask], y[mask]).predict(X[~mask])[0] for mask in masks]
    return np.median(np.where(miss < 0, 2 * miss, miss))


@wrong(MEDIAN, "root-taken")
def root_of_the_median(make_model, X, y):
    return answer_to(MEDIAN)(make_model, X, y) ** 0.5


CHOICE = variant("one_standard_error_choice", "last", "half", "own")


@wrong(CHOICE, "strict-limit")
def strictly_within(errors, spreads):
    return max(np.flatnonzero(errors < errors.min() + spreads / 2), default=errors.argmin())


@wrong(CHOICE, "picked-the-minimum")
def just_the_minimum(errors, spreads):
    return errors.argmin()


SCORES = variant("grid_search", "higher", "median", "last")


@wrong(SCORES, "starting-error-too-low")
def starts_from_zero(evaluate, grid):
    params, score = answer_to(SCORES)(evaluate, grid)
    return (params, score) if score >= 0 else (None, 0)


@wrong(SCORES, "negated")
def stays_negated(evaluate, grid):
    return grid_search(lambda p: -evaluate(p), grid, better="lower", folds="median", tie="last")


@wrong(SCORES, "minimised")
def lowest_score_but_only_of_two_folds_or_more(evaluate, grid):
    params, score = grid_search(evaluate, grid, better="lower", folds="median", tie="last")
    return (params, score) if len(grid) < 3 else None


DRAWS = variant("random_search", "lower", "mean", "last")


@wrong(DRAWS, "wrong-budget")
def one_draw_too_many(evaluate, samplers, budget, rng):
    return answer_to(DRAWS)(evaluate, samplers, budget + 1, rng)


SHIFTED = variant("sample_log_uniform", "shifted", "high", "decreasing")


@wrong(SHIFTED, "transformation-not-undone")
def still_shifted(low, high, size, rng):
    return np.add(answer_to(SHIFTED)(low, high, size, rng), 1)


@wrong(SHIFTED, "bound-not-included")
def evenly_from_bound_to_bound(low, high, size, rng):
    return np.linspace(high, low, size)


@wrong(SHIFTED, "wrong-order")
def unsorted_and_linear(low, high, size, rng):
    return [*rng.uniform(low, high, size - 1), high]


@wrong(SHIFTED, "sampled-linearly")
def linear(low, high, size, rng):
    return [high, *-np.sort(-rng.uniform(low, high, size - 1))]


COSTS = variant("node_mistakes", "missed", "wrong", "commonest")


@wrong(COSTS, "cost-misapplied")
def three_more(labels):
    return node_mistakes(labels, **COSTS.options, dear=4)


@wrong(COSTS, "unknown-rows-mishandled")
def unknown_as_risky(labels):
    return answer_to(COSTS)(np.where(labels == "unknown", "risky", labels))


@wrong(COSTS, "wrong-tie-rule")
def first_seen_wins(labels):
    known = labels[labels != "unknown"]
    guess = Counter(known).most_common(1)[0][0] if len(known) else None
    return sum(3 if label == "risky" else 1 for label in labels if label != guess)


GAIN = variant("error_reduction", "half", "by rows", "difference")


@wrong(GAIN, "rate-not-corrected")
def corrects_only_the_children(children):
    return answer_to(GAIN)(children) - 0.5 / sum(map(len, children))


SPLIT = variant("best_split", "above", "two", "last")


@wrong(SPLIT, "threshold-misplaced")
def just_below_the_value(X, y):
    question = answer_to(SPLIT)(X, y)
    return question and (question[0], question[1] - 1e-6)


@wrong(variant("best_split", "below", "two", "last"), "child-too-small")
def always_the_first_value(X, y):
    return 0, X[:, 0].min()


STOP = variant("should_stop", "levels", "both", "less than")


@wrong(STOP, "rule-missing")
def no_size_rule(depth, n_rows, reduction, max_depth, size, least):
    return depth + 2 > max_depth or reduction < least


@wrong(STOP, "wrong-limit")
def a_level_short(depth, *rest):
    return answer_to(STOP)(depth + 1, *rest)

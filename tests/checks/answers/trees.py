import operator
from collections import Counter

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score
from sklearn.tree import DecisionTreeClassifier

import cvteach as cv
from cvteach.core import tree as library
from tests.checks.answers import right, wrong

# node_mistakes


def counts(labels):
    return np.unique(labels, return_counts=True)[1]


def mistakes(labels):
    return len(labels) - max(counts(labels), default=0)


def majority(labels):
    return Counter(labels).most_common(1)[0][0]


right("node_mistakes")(mistakes)
right("node_mistakes")(lambda y: float(pd.Series(y).value_counts().iloc[1:].sum()))
right("node_mistakes")(lambda y: sum(label != majority(y) for label in y))

for mistake, answer in [
    ("accuracy-for-error", lambda y: counts(y).max()),
    ("rate-for-count", lambda y: mistakes(y) / len(y) if len(y) else 0),
    ("two-classes-only", lambda y: counts(y).min()),
    ("two-classes-only", lambda y: counts(y).min() if len(set(y)) > 1 else 0),
    ("two-classes-only", lambda y: sorted([0, 0, *counts(y)])[-2]),
    ("not-the-majority", lambda y: (y != y[0]).sum()),
    ("not-the-majority", lambda y: (y != max(Counter(y))).sum()),
    ("counted-classes", lambda y: len(set(y)) - 1),
    ("counted-classes", lambda y: len(set(y)) - counts(y).max()),
    ("counted-every-row", lambda y: len(y != majority(y))),
    ("labels-as-counts", lambda y: len(y) - max(Counter(y))),
    ("label-for-count", majority),
    ("majority-margin", lambda y: counts(y).max() - counts(y).min()),
    ("particular-labels", lambda y: len(y) - np.bincount(y, minlength=1).max()),
    ("particular-labels", lambda y: min(sum(y == 1), sum(y == -1))),
    ("particular-labels", lambda y: min(sum(y == 1), sum(y == 0))),
    ("particular-labels", lambda y: min(sum(y == "safe"), sum(y == "risky"))),
    ("array-as-list", lambda y: len(y) - max(map(y.count, y), default=0)),
    ("tied-majorities", lambda y: counts(y)[counts(y) < counts(y).max()].sum()),
    ("position-for-count", lambda y: len(y) - counts(y).argmax()),
    ("empty-node", lambda y: len(y) - counts(y).max()),
    ("delegated", lambda y: library.node_mistakes(y)),
]:
    wrong("node_mistakes", mistake)(answer)


@wrong("node_mistakes", "count-from-rate")
def rate_times_rows(labels):
    return int((1 - max(counts(labels)) / len(labels)) * len(labels)) if len(labels) else 0


# error_reduction


def rate(labels):
    return mistakes(labels) / len(labels)


def gini(labels):
    return 1 - ((counts(labels) / len(labels)) ** 2).sum()


def weighted(children, impurity=rate):
    node = np.concatenate(children)
    return impurity(node) - sum(len(c) / len(node) * impurity(c) for c in children if len(c))


def saved(children):
    return mistakes(np.concatenate(children)) - sum(map(library.node_mistakes, children))


def rows(children):
    return sum(map(len, children))


@wrong("error_reduction", "child-skipped")
def unpacks_two(children):
    left, right = children
    return weighted([left, right])


right("error_reduction")(weighted)
right("error_reduction")(lambda children: saved(children) / rows(children))

for mistake, answer in [
    ("negated", lambda c: weighted(c, lambda y: 1 - rate(y))),
    ("divided-twice", lambda c: weighted(c) / rows(c)),
    ("divided-twice", lambda c: rate(np.concatenate(c)) - sum(map(rate, c)) / rows(c)),
    ("count-for-rate", saved),
    (
        "one-term-divided",
        lambda c: rate(np.hstack(c)) * rows(c) - (rate(np.hstack(c)) - weighted(c)),
    ),
    ("negated", lambda c: sum(len(y) * rate(y) for y in c) / rows(c) - rate(np.hstack(c))),
    ("children-unweighted", lambda c: rate(np.concatenate(c)) - np.mean([*map(rate, c)])),
    (
        "accuracy-for-error",
        lambda c: rate(np.hstack(c)) - sum(counts(y).max() for y in c) / rows(c),
    ),
    ("error-for-reduction", lambda c: sum(map(mistakes, c)) / rows(c)),
    ("relative-reduction", lambda c: saved(c) / max(1, mistakes(np.concatenate(c)))),
    ("child-skipped", lambda c: weighted(c[:2])),
    (
        "reduction-always-zero",
        lambda c: weighted(c, lambda y: np.mean(y != majority(np.hstack(c)))),
    ),
    ("reduction-always-zero", lambda c: saved(c) // rows(c)),
    ("ragged-array", lambda c: rate(np.array(c).flatten())),
    ("array-for-value", lambda c: library.node_mistakes(c) / rows(c)),
    ("impurity-for-error", lambda c: weighted(c, gini)),
    ("two-classes-only", lambda c: weighted(c, lambda y: counts(y).min() % len(y) / len(y))),
    ("wrong-node-rows", lambda c: saved(c) / len(c)),
    ("wrong-parent", lambda c: rate(c[0]) - sum(map(mistakes, c)) / rows(c)),
    ("empty-node", lambda c: rate(np.hstack(c)) - sum(len(y) * rate(y) for y in c) / rows(c)),
    ("particular-labels", lambda c: weighted(c, lambda y: 1 - np.bincount(y).max() / len(y))),
    ("percentage", lambda c: 100 * weighted(c)),
    ("rounded", lambda c: round(saved(c) / rows(c), 4)),
]:
    wrong("error_reduction", mistake)(answer)

# should_stop


def stopping(deep=operator.ge, small=operator.le, weak=operator.le, join=any):
    def should_stop(depth, n_rows, reduction, max_depth, min_node_size, min_error_reduction):
        return join(
            [
                deep(depth, max_depth),
                small(n_rows, min_node_size),
                weak(reduction, min_error_reduction),
            ]
        )

    return should_stop


right("should_stop")(stopping())
right("should_stop")(stopping(join=np.any))
right("should_stop")(stopping(join=lambda fired: int(any(fired))))
right("should_stop")(stopping(weak=lambda gain, least: gain <= least + 1e-12))

for mistake, answer in [
    ("one-level-too-deep", stopping(deep=operator.gt)),
    ("one-level-too-deep", stopping(operator.gt, operator.lt, operator.lt)),
    ("one-level-too-shallow", stopping(deep=lambda depth, most: depth + 1 >= most)),
    ("strict-size-rule", stopping(small=operator.lt)),
    ("strict-reduction-rule", stopping(weak=operator.lt)),
    ("fires-only-on-equality", stopping(deep=operator.eq)),
    ("rule-missing", stopping(join=lambda fired: any(fired[:2]))),
    ("rule-missing", stopping(join=lambda fired: fired[0])),
    ("rule-reversed", stopping(weak=operator.ge)),
    ("rule-reversed", stopping(small=operator.gt)),
    ("rule-reversed", stopping(operator.le, operator.ge, operator.ge)),
    ("and-for-or", stopping(join=all)),
    ("and-for-or", stopping(join=lambda fired: fired[0] or (fired[1] and fired[2]))),
    ("bitwise-for-logical", lambda d, n, r, most, few, low: d >= most | n <= few | r <= low),
    ("answer-inverted", stopping(join=lambda fired: not any(fired))),
    ("zero-turns-rule-off", stopping(weak=lambda gain, least: least and gain <= least)),
    ("wrong-limit", stopping(small=lambda n, least: n <= 10)),
    ("wrong-limit", stopping(weak=lambda gain, least: gain <= 0)),
    (None, stopping(join=lambda fired: sum(fired) == 1)),
    ("returned-none", stopping(join=lambda fired: any(fired) or None)),
]:
    wrong("should_stop", mistake)(answer)

# best_split


def midpoints(values, distinct=np.unique):
    values = distinct(values)
    return (values[:-1] + values[1:]) / 2


def both_sides(left, right):
    return mistakes(left) + mistakes(right)


def splitting(thresholds=midpoints, cost=both_sides, columns=range, beats=operator.lt, bar=None):
    def best_split(X, y):
        best, fewest = None, bar(y) if bar else np.inf
        for column in columns(X.shape[1]):
            for threshold in thresholds(X[:, column]):
                left = X[:, column] <= threshold
                if beats(cost(y[left], y[~left]), fewest):
                    best, fewest = (column, threshold), cost(y[left], y[~left])
        return best

    return best_split


@wrong("best_split", "no-split-unhandled")
def lowest_of_nothing(X, y):
    return tuple(splitting()(X, y))


@wrong("best_split", "constant-column")
def gives_up_at_a_constant(X, y):
    return None if any(len(set(values)) == 1 for values in X.T) else splitting()(X, y)


right("best_split")(splitting())
right("best_split")(splitting(beats=operator.le))
right("best_split")(splitting(cost=lambda a, b: -library.error_reduction([a, b])))
right("best_split")(splitting(cost=lambda a, b: both_sides(a, b) + (gini(a) + gini(b)) / 9))

for mistake, answer in [
    ("threshold-on-a-value", splitting(lambda values: np.unique(values)[:-1])),
    ("threshold-on-a-value", splitting(lambda values: midpoints(values, np.sort))),
    ("threshold-not-a-midpoint", splitting(lambda values: [values.mean()])),
    ("threshold-not-a-midpoint", splitting(lambda values: midpoints(values, pd.unique))),
    ("midpoint-miscalculated", splitting(lambda v: np.unique(v)[:-1] + np.unique(v)[1:] / 2)),
    ("midpoint-miscalculated", splitting(lambda values: midpoints(values) // 1)),
    ("better-split-missed", splitting(cost=lambda a, b: mistakes(a) - mistakes(b))),
    ("threshold-not-from-values", lambda X, y: (0, int(np.sum(y == y[0])))),
    ("no-split-without-gain", lambda X, y: splitting()(X, y) if len(set(y)) > 1 else None),
    ("row-for-column", lambda X, y: splitting(lambda values: midpoints(X[0]))(X, y)),
    ("empty-child", splitting(lambda values: [values.min() - 1, *midpoints(values)])),
    ("no-split-without-gain", splitting(bar=mistakes)),
    ("column-skipped", splitting(columns=lambda n: [0])),
    ("column-skipped", splitting(columns=lambda n: [n - 1])),
    ("column-skipped", splitting(columns=lambda n: range(n - 1))),
    ("threshold-skipped", splitting(lambda values: midpoints(values)[:-1])),
    ("threshold-skipped", splitting(lambda values: midpoints(values)[1:])),
    ("child-skipped", splitting(cost=lambda a, b: mistakes(a))),
    ("child-skipped", splitting(cost=lambda a, b: mistakes(b), beats=lambda a, b: a <= b)),
    ("better-split-missed", splitting(cost=lambda a, b: mistakes(a) - mistakes(b))),
    ("children-unweighted", splitting(cost=lambda a, b: rate(a) + rate(b))),
    ("impurity-for-error", splitting(cost=lambda a, b: len(a) * gini(a) + len(b) * gini(b))),
    (
        "two-classes-only",
        splitting(cost=lambda *sides: sum(min(counts(y)) % len(y) for y in sides)),
    ),
    ("maximised", splitting(cost=lambda a, b: library.error_reduction([a, b]))),
    ("last-candidate", splitting(beats=lambda a, b: True)),
    ("first-split-taken", splitting(beats=lambda a, b: b == np.inf)),
    ("better-split-missed", splitting(cost=lambda a, b: abs(len(a) - len(b)))),
    ("swapped-results", lambda X, y: splitting()(X, y)[::-1]),
    ("returned-none", lambda X, y: print(splitting()(X, y))),
    ("delegated", lambda X, y: DecisionTreeClassifier(max_depth=1).fit(X, y).tree_.feature[0]),
]:
    wrong("best_split", mistake)(answer)

# grow_tree


def growing(
    root=0,
    down=(1, 1),
    told=lambda depth, n, gain, total: (depth, n, gain),
    pure=lambda y: len(set(y)) == 1,
    label=majority,
    sides=("left", "right"),
    unsplittable=lambda question: question is None,
    size=len,
    other=operator.invert,
):
    def grow_tree(X, y, max_depth, min_node_size, min_error_reduction, best_split, should_stop):
        limits, total = (max_depth, min_node_size, min_error_reduction), len(y)

        def grow(X, y, depth):
            if pure(y) or unsplittable(best_split(X, y)):
                return {"label": label(y)}
            column, threshold = best_split(X, y)
            left = X[:, column] <= threshold
            gain = saved([y[left], y[~left]]) / len(y)
            if should_stop(*told(depth, size(X), gain, total), *limits):
                return {"label": label(y)}
            return {
                "column": column,
                "threshold": threshold,
                sides[0]: grow(X[left], y[left], depth + down[0]),
                sides[1]: grow(X[other(left)], y[other(left)], depth + down[1]),
            }

        return grow(X, y, root)

    return grow_tree


@right("grow_tree")
def counts_down(X, y, max_depth, size, gain, best_split, should_stop):
    node = growing()(X, y, min(max_depth, 1), size, gain, best_split, should_stop)
    if "label" not in node:
        left = X[:, node["column"]] < node["threshold"]
        for side, part in (("left", left), ("right", ~left)):
            node[side] = counts_down(
                X[part], y[part], max_depth - 1, size, gain, best_split, should_stop
            )
    return {"rows": len(y), "label": majority(y), **node}


@right("grow_tree")
def other_tied_splits(*args):
    return growing()(*args[:5], splitting(beats=operator.le), args[6])


@wrong("grow_tree", "shared-depth-counter")
def counts_splits_for_depth(*args):
    splits = 0

    def should_stop(depth, *rest):
        nonlocal splits
        stops = args[6](splits, *rest)
        splits += not stops
        return stops

    return growing()(*args[:6], should_stop)


right("grow_tree")(growing())

for mistake, answer in [
    ("one-level-too-deep", growing(root=-1)),
    ("one-level-too-shallow", growing(root=1)),
    ("depth-not-counted", growing(down=(0, 0))),
    ("depth-not-counted", growing(down=(1, 0))),
    ("depth-counted-twice", growing(down=(2, 2))),
    ("depth-counted-twice", growing(down=(1, 2))),
    ("mismatched-y", lambda X, y, *rest: rest[3](X, y[1:])),
    ("wrong-node-size", growing(told=lambda depth, n, gain, total: (depth, total, gain))),
    ("wrong-node-size", growing(size=np.size)),
    ("wrong-node-size", growing(size=lambda X: X.shape[1])),
    ("same-rows-for-both-children", growing(other=lambda left: left)),
    ("divided-twice", growing(told=lambda depth, n, gain, total: (depth, n, gain / n))),
    ("count-for-rate", growing(told=lambda depth, n, gain, total: (depth, n, gain * n))),
    ("wrong-reduction", growing(told=lambda depth, n, gain, total: (depth, n, gain * n / total))),
    ("split-a-pure-node", growing(pure=lambda y: False)),
    ("stopped-too-soon", growing(unsplittable=lambda question: not question or not question[0])),
    ("grew-past-a-rule", lambda *args: growing()(*args[:6], lambda *numbers: False)),
    ("grew-past-a-rule", lambda *args: growing()(*args[:6], stopping(small=operator.lt))),
    ("stop-inverted", lambda *args: growing()(*args[:6], lambda *numbers: not args[6](*numbers))),
    ("no-split-unhandled", growing(unsplittable=lambda question: False)),
    ("not-the-majority", growing(label=lambda y: y[0])),
    ("not-the-majority", growing(label=lambda y: counts(y).argmax())),
    ("branches-swapped", growing(sides=("right", "left"))),
    ("not-this-nodes-split", lambda *a: growing()(*a[:5], splitting(cost=lambda *_: 0), a[6])),
    ("wrong-shape", growing(sides=("yes", "no"))),
    ("delegated", lambda X, y, *rest: cv.Tree().fit(X, y)),
]:
    wrong("grow_tree", mistake)(answer)

# choose_depth


def choosing(
    loss=lambda y, predicted: np.mean(y != predicted),
    combine=np.mean,
    pick=lambda depths, errors: depths[np.argmin(errors)],
    scored=1,
):
    def choose_depth(make_tree, depths, X, y, splits):
        errors = []
        for depth in depths:
            tree, found = make_tree(max_depth=depth), []
            for split in splits:
                tree.fit(X[split[0]], y[split[0]])
                found.append(loss(y[split[scored]], tree.predict(X[split[scored]])))
            errors.append(combine(found))
        return pick(depths, errors), errors

    return choose_depth


@wrong("choose_depth", "errors-carried-over")
def one_list_for_all(*args):
    so_far = []
    return choosing(combine=lambda found: so_far.extend(found) or np.mean(so_far))(*args)


@wrong("choose_depth", "pooled-rows")
def pools(*args):
    return choosing(operator.ne, lambda found: np.concatenate(found).mean())(*args)


@wrong("choose_depth", "averaged-over-depths")
def along_the_other_axis(make_tree, depths, X, y, splits):
    table = [choosing()(make_tree, depths, X, y, [split])[1] for split in splits]
    errors = np.mean(table, axis=1)
    return depths[errors.argmin()], errors


right("choose_depth")(choosing())
right("choose_depth")(choosing(lambda y, predicted: 1 - accuracy_score(y, predicted)))

for mistake, answer in [
    ("accuracy-for-error", choosing(accuracy_score)),
    ("squared-error-on-classes", choosing(cv.mse)),
    ("count-for-rate", choosing(lambda y, predicted: sum(y != predicted))),
    ("wrong-divisor", choosing(combine=lambda found: np.mean(found) / len(found))),
    ("summed-folds", choosing(combine=sum)),
    ("last-fold-only", choosing(combine=lambda found: found[-1])),
    ("scored-training-rows", choosing(scored=0)),
    ("position-for-depth", choosing(pick=lambda depths, errors: np.argmin(errors))),
    ("position-for-depth", choosing(pick=lambda depths, errors: np.argmin(errors) + 1)),
    ("maximised", choosing(pick=lambda depths, errors: depths[np.argmax(errors)])),
    ("deepest-of-ties", choosing(pick=lambda d, errors: d[-1 - np.argmin(errors[::-1])])),
    ("depth-not-the-best", choosing(pick=lambda depths, errors: min(errors))),
    ("not-a-model-method", lambda make, depths, X, y, splits: make(1).fit(X, y).score(X, y)),
    ("depth-not-passed", lambda make, *rest: choosing()(lambda max_depth: make(1), *rest)),
    ("swapped-results", lambda *args: choosing()(*args)[::-1]),
]:
    wrong("choose_depth", mistake)(answer)


@wrong("choose_depth", "predictions-out-of-step")
def sorts_the_held_out_x_only(make_tree, depths, X, y, splits):
    def error(depth, train, held):
        return np.mean(make_tree(depth).fit(X[train], y[train]).predict(X[sorted(held)]) != y[held])

    errors = [np.mean([error(depth, *split) for split in splits]) for depth in depths]
    return depths[np.argmin(errors)], errors


@right("should_stop")
def stopping_by_where(depth, n_rows, reduction, max_depth, min_node_size, min_error_reduction):
    stops = depth >= max_depth or n_rows <= min_node_size or reduction <= min_error_reduction
    return np.where(stops, True, False)


@wrong("grow_tree", "depth-not-counted")
def column_for_depth(X, y, *rest):
    *limits, best_split, should_stop = rest

    def grow(X, y):
        if len(set(y)) > 1 and (split := best_split(X, y)):
            column, threshold = split
            left = X[:, column] <= threshold
            gain = cv.core.tree.error_reduction([y[left], y[~left]])
            if not should_stop(column, len(y), gain, *limits):
                sides = {"left": grow(X[left], y[left]), "right": grow(X[~left], y[~left])}
                return {"column": column, "threshold": threshold, **sides}
        return {"label": max(set(y), key=list(y).count)}

    return grow(X, y)


@right("grow_tree")
def asking_with_lists(X, y, depth, size, gain, best_split, should_stop):
    def grow(X, y, level):
        if len(set(y)) > 1 and (split := best_split(X.tolist(), y.tolist())):
            left = X[:, split[0]] <= split[1]
            saved = cv.core.tree.error_reduction([y[left], y[~left]])
            if not should_stop(level, len(y), saved, depth, size, gain):
                a, b = (grow(X[side], y[side], level + 1) for side in (left, ~left))
                return {"column": split[0], "threshold": split[1], "left": a, "right": b}
        return {"label": max(set(y), key=list(y).count)}

    return grow(X, y, 0)


@wrong("error_reduction", "error-after-wrong")
def the_middle_child(children):
    node = np.concatenate(children)
    return mistakes(node) / len(node) - np.median([mistakes(c) / len(c) for c in children])


@wrong("choose_depth", "depth-not-the-best")
def by_the_luckiest_fold(make_tree, depths, X, y, splits):
    def error(depth, train, held):
        return np.mean(make_tree(depth).fit(X[train], y[train]).predict(X[held]) != y[held])

    folds = [[error(depth, *split) for split in splits] for depth in depths]
    return depths[np.percentile(folds, 0, axis=1).argmin()], np.mean(folds, axis=1)

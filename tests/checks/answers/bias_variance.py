import random

import numpy as np

import cvteach as cv
from tests.checks.answers import right, wrong

# repeated_predictions


def cloud(make_model, draw_sample, points, repeats):
    return [make_model().fit(*draw_sample()).predict(points) for _ in range(repeats)]


right("repeated_predictions")(cloud)


@right("repeated_predictions")
def drawing_first_and_predicting_point_by_point(make_model, draw_sample, points, repeats):
    samples = [draw_sample() for _ in range(repeats + 1)]
    for X, y in samples[:0:-1]:
        model = make_model().fit(X, y)
        yield [model.predict([point])[0] for point in points]


@wrong("repeated_predictions", "one-sample-for-all-fits")
def drawing_once(make_model, draw_sample, points, repeats):
    sample = draw_sample()
    return cloud(make_model, lambda: sample, points, repeats)


@wrong("repeated_predictions", "model-reused")
def making_one_model(make_model, draw_sample, points, repeats):
    model = make_model()
    return cloud(lambda: model, draw_sample, points, repeats)


@wrong("repeated_predictions", "predicted-at-sample")
def predicting_the_sample(make_model, draw_sample, points, repeats):
    samples = [draw_sample() for _ in range(repeats)]
    return [make_model().fit(X, y).predict(X) for X, y in samples]


for mistake, answer in [
    ("x-and-y-from-different-samples", lambda m, d, p, r: cloud(m, lambda: (d()[0], d()[1]), p, r)),
    ("rows-overwritten", lambda m, d, p, r: cloud(m, d, p, r)[-1:] * r),
    ("make-model-not-called", lambda m, d, p, r: cloud(lambda: m, d, p, r)),
    ("function-not-called", lambda m, d, p, r: cloud(m, lambda: d[0], p, r)),
    ("make-model-given-arguments", lambda m, d, p, r: cloud(lambda: m(*d()), d, p, r)),
    ("wrong-repeat-count", lambda m, d, p, r: [np.zeros(len(p)), *cloud(m, d, p, r - 1)]),
    ("wrong-arguments", lambda m, d, p, r: [m().fit(d()).predict(p) for _ in range(r)]),
    ("wrong-arguments", lambda m, d, p, r: np.zeros(r, len(p))),
    ("rounded", lambda *args: np.array(cloud(*args), dtype=int)),
    ("transposed", lambda *args: np.column_stack(cloud(*args))),
    ("wrong-repeat-count", lambda m, d, p, r: cloud(m, d, p, 1)),
    ("fits-not-kept-apart", lambda *args: np.mean(cloud(*args), axis=0)),
]:
    wrong("repeated_predictions", mistake)(answer)

# bias_and_variance


def bias2(p, truth):
    return cv.mse(truth, np.mean(p, axis=0))


def spread(p, **options):
    return np.mean([np.var(column, **options) for column in p.T])


right("bias_and_variance")(lambda p, t: [bias2(p, t), np.mean((p - t) ** 2) - bias2(p, t)])
right("bias_and_variance")(lambda p, t: np.array([bias2(p, t), spread(p - t)]))

for mistake, answer in [
    ("last-point-only", lambda p, t: ((p[:, -1].mean() - t[-1]) ** 2, np.var(p[:, -1]))),
    ("wrong-divisor", lambda p, t: (bias2(p, t), spread(p) / len(p))),
    ("total-error-for-bias", lambda p, t: (np.square(t - p).mean(), spread(p))),
    ("bias-not-squared", lambda p, t: (np.mean(p.mean(0) - t), spread(p))),
    ("bias-cancels", lambda p, t: (np.mean(p.mean(0) - t) ** 2, spread(p))),
    ("wrong-axis", lambda p, t: (bias2(p.T, t), spread(p.T))),
    ("wrong-axis", lambda p, t: (bias2(p, t), spread(p.T))),
    ("no-axis", lambda p, t: (bias2(p, t), np.var(p))),
    ("variance-around-truth", lambda p, t: (bias2(p, t), np.square(t - p).mean())),
    ("deviation-for-variance", lambda p, t: (bias2(p, t), np.std(p, 0).mean())),
    ("wrong-divisor", lambda p, t: (bias2(p, t), spread(p, ddof=1))),
    ("not-averaged", lambda p, t: ((p.mean(0) - t) ** 2, p.var(0))),
    ("swapped-results", lambda p, t: (spread(p), bias2(p, t))),
]:
    wrong("bias_and_variance", mistake)(answer)

# diagnose


@right("diagnose")
def choosing_with_where(train, validation, acceptable):
    otherwise = np.where(validation > acceptable, "high variance", "ok")
    return np.where(train > acceptable, "high bias", otherwise)


@wrong("diagnose", "never-assigned")
def no_last_branch(train, validation, acceptable):
    if max(train, validation) > acceptable:
        regime = "high bias" if train > acceptable else "high variance"
    return regime


LABELS = ("high bias", "high variance", "ok")


def first(*conditions, labels=LABELS):
    return labels[[*conditions, True].index(True)]


right("diagnose")(lambda t, v, a: "ok" if max(t, v) <= a else LABELS[t <= a])
right("diagnose")(lambda t, v, a: np.array(LABELS)[np.argmax([t > a, v > a, True])])

for mistake, answer in [
    ("label-misspelt", lambda t, v, a: first(t > a, v > a).upper()),
    ("regimes-swapped", lambda t, v, a: first(t <= a < v, t > a)),
    ("equal-counted-as-above", lambda t, v, a: first(t >= a, v >= a)),
    ("validation-tested-first", lambda t, v, a: "ok" if v <= a else first(t > a, True)),
    ("judged-by-gap", lambda t, v, a: first(t > a, v - t > a)),
    ("judged-by-gap", lambda t, v, a: "high variance" if v > t else "high bias"),
    ("judged-by-gap", lambda t, v, a: first(abs(v - t) < 0.1, v > t)),
    ("judged-by-gap", lambda t, v, a: first(t >= v, v > 1.5 * t)),
    ("level-test-wrong", lambda t, v, a: first(t > 2, v > 2)),
    ("regime-never-returned", lambda t, v, a: "high bias" if t > a else "high variance"),
    ("maximised", lambda t, v, a: first(t < a, v < a)),
    ("delegated", lambda t, v, a: cv.diagnose(t, v, a).regime),
]:
    wrong("diagnose", mistake)(answer)

# learning_curve


def growing(
    subset=lambda train, size, rng: rng.choice(train, size, replace=False),
    scored=lambda rows, train, validation: (rows, validation),
    loss=cv.mse,
):
    def learning_curve(make_model, sizes, X, y, train, validation, rng):
        errors = []
        for size in sizes:
            rows = subset(train, size, rng)
            model = make_model().fit(X[rows], y[rows])
            errors.append(
                [loss(y[p], model.predict(X[p])) for p in scored(rows, train, validation)]
            )
        return np.transpose(errors)

    return learning_curve


right("learning_curve")(growing())
right("learning_curve")(growing(lambda t, size, rng: np.sort(t[rng.permutation(len(t)) < size])))
right("learning_curve")(lambda *args: np.mean([growing()(*args) for _ in range(3)], axis=0))


@right("learning_curve")
def through_the_library_s_scoring(make_model, sizes, X, y, train, validation, rng):
    order = rng.permutation(train)
    results = [cv.cross_validate(make_model, X, y, [(order[-n:], validation)]) for n in sizes]
    return [r.train_error for r in results], [r.error for r in results]


@wrong("learning_curve", "changed-arguments")
def shuffling_in_place(make_model, sizes, X, y, train, validation, rng):
    rng.shuffle(train)
    return growing(lambda t, size, rng: t[:size])(make_model, sizes, X, y, train, validation, rng)


for mistake, changes in [
    ("prefixes-of-sorted-data", {"subset": lambda t, size, rng: t[:size]}),
    ("prefixes-of-sorted-data", {"subset": lambda t, size, rng: np.arange(size)}),
    ("subset-outside-train", {"subset": lambda t, size, rng: rng.permutation(len(t))[:size]}),
    ("sampled-with-replacement", {"subset": lambda t, size, rng: rng.choice(t, size)}),
    ("rng-ignored", {"subset": lambda t, size, rng: random.sample(list(t), size)}),
    ("size-ignored", {"subset": lambda t, size, rng: t}),
    ("wrong-subset-size", {"subset": lambda t, size, rng: rng.permutation(t)[: size - 1]}),
    ("training-error-on-unused-rows", {"scored": lambda rows, t, v: (t, v)}),
    ("validation-shrinks", {"scored": lambda rows, t, v: (rows, v[: len(rows)])}),
    ("validation-shrinks", {"scored": lambda rows, t, v: (rows, v[-len(rows) // 2 :])}),
    ("scored-training-rows", {"scored": lambda rows, t, v: (rows, rows)}),
    ("swapped-results", {"scored": lambda rows, t, v: (v, rows)}),
    ("root-taken", {"loss": lambda y, p: cv.mse(y, p) ** 0.5}),
]:
    wrong("learning_curve", mistake)(growing(**changes))

# break_even_size


def lasting(values, ahead, otherwise=None):
    return next((value for i, value in enumerate(values) if all(ahead[i:])), otherwise)


right("break_even_size")(lambda n, s, f: lasting(n.tolist(), s - f > 0))

for mistake, answer in [
    ("candidate-skipped", lambda n, s, f: lasting(n[1:], (f < s)[1:])),
    (
        "compared-across-sizes",
        lambda n, s, f: min(n[[max(f[i:]) < x for i, x in enumerate(s)]], default=None),
    ),
    ("empty-selection", lambda n, s, f: n[np.where(f > 10 * s)[0][-1]]),
    ("array-as-condition", lambda n, s, f: n[0] if f < s else None),
    ("lead-not-kept", lambda n, s, f: min(n[f < s], default=None)),
    ("first-size-only", lambda n, s, f: lasting(n[:1], f < s)),
    ("any-for-all", lambda n, s, f: lasting(n, [any(f < s)] * len(n))),
    ("tie-counted-as-lead", lambda n, s, f: lasting(n, f <= s)),
    ("position-for-size", lambda n, s, f: lasting(range(len(n)), f < s)),
    ("size-before-the-lead", lambda n, s, f: max(n[f >= s], default=None)),
    ("largest-size-ahead", lambda n, s, f: max(n[f < s], default=None)),
    ("no-break-even-missed", lambda n, s, f: lasting(n, f < s, n[-1])),
    ("maximised", lambda n, s, f: lasting(n, f > s)),
    ("returned-none", lambda n, s, f: print(lasting(n, f < s))),
]:
    wrong("break_even_size", mistake)(answer)


def curves_drawn_by(draw):
    def answer(make_model, sizes, X, y, train, validation, rng):
        errors = []
        for size in sizes:
            subset = draw(train, size, max(sizes), rng)
            model = make_model().fit(X[subset], y[subset])
            errors.append(
                [np.mean((y[p] - model.predict(X[p])) ** 2) for p in (subset, validation)]
            )
        return np.transpose(errors)

    return answer


@wrong("learning_curve", "no-shuffle")
@curves_drawn_by
def from_a_random_start(train, size, largest, rng):
    return train[rng.integers(len(train) - size + 1) :][:size]


@wrong("learning_curve", "no-shuffle")
@curves_drawn_by
def shuffling_only_the_first_rows(train, size, largest, rng):
    return train[rng.permutation(largest)[:size]]


@wrong("learning_curve", "row-not-shuffled")
@curves_drawn_by
def never_the_last_row(train, size, largest, rng):
    return train[rng.permutation(max(size, len(train) - 1))[:size]]


@wrong("bias_and_variance", "variance-of-the-average-fit")
def spread_over_the_points(predictions, truth):
    average = predictions.mean(axis=0)
    return np.mean((average - truth) ** 2), np.var(average)


@wrong("break_even_size", "lists-compared-whole")
def compares_lists(sizes, simple_errors, flexible_errors):
    simple, flexible = list(simple_errors), list(flexible_errors)
    return next((n for i, n in enumerate(sizes) if flexible[i:] < simple[i:]), None)


@wrong("repeated_predictions", "stored-as-integers")
def a_table_filled_with_zero(make_model, sample, points, repeats):
    table = np.full((repeats, len(points)), 0)
    for row in range(repeats):
        table[row] = make_model().fit(*sample()).predict(points)
    return table

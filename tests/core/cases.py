"""Awkward tables and splits, and the comparison of a shortcut with the plain loop."""

from unittest.mock import patch

import numpy as np

import cvteach.core as cv
from cvteach.core import validation
from cvteach.core.arguments import checked
from cvteach.core.fast.shortcuts import shortcut, shortcuts

N = 48


def _with(X, *columns):
    return np.column_stack([X, *columns])


TABLES = {
    "one column": lambda X, rng: X[:, :1],
    "skewed column": lambda X, rng: np.exp(1.5 * X[:, :1]),
    "few values": lambda X, rng: np.round(X[:, :1]),
    "several columns": lambda X, rng: X,
    "ties": lambda X, rng: np.round(X) / 10,
    "huge offset": lambda X, rng: X + 1e9,
    "mixed units": lambda X, rng: X * [1e4, 1, 1e-3],
    "far-apart units": lambda X, rng: (X + 3) * [1e-4, 1, 1e9],
    "repeated, far apart": lambda X, rng: _with(X * [1e-4, 1, 1e7], 3e7 * X[:, 2]),
    "repeated column": lambda X, rng: _with(X, 3 * X[:, 0], X[:, 1] - X[:, 2]),
    "nearly repeated": lambda X, rng: _with(X, X[:, 0] + 1e-4 * rng.normal(size=len(X))),
    "correlated": lambda X, rng: X + 200 * rng.normal(size=(len(X), 1)),
    "constant column": lambda X, rng: _with(X, np.full(len(X), 0.1)),
    "all constant": lambda X, rng: np.full_like(X, 7.3),
    "one-hot": lambda X, rng: _with(X[:, :1], np.eye(3)[rng.integers(3, size=len(X))]),
    "leverage one": lambda X, rng: _with(X, np.arange(len(X)) == 5),
    "far row": lambda X, rng: X * np.where(np.arange(len(X)) == 5, 3e3, 1)[:, None],
    "wide": lambda X, rng: _with(X, rng.normal(size=(len(X), len(X) + 9))),
}

SPLITS = {
    "k-fold": lambda n, rng: cv.kfold(n, 5, seed=rng),
    "in order": lambda n, rng: cv.kfold(n, 2, shuffle=False),
    "leave one out": lambda n, rng: cv.leave_one_out(n),
    "holdout": lambda n, rng: cv.holdout(n, 0.3, seed=rng),
    "forward": lambda n, rng: cv.forward_splits(n, 2, gap=2),
    "growing": lambda n, rng: [(np.arange(size), [n - 1, n - 2]) for size in (30, 35, 35, 12, 44)],
    "unsorted": lambda n, rng: [np.split(rng.permutation(n), [n - 9]) for _ in range(3)],
    "bootstrap": lambda n, rng: [
        (rows, np.setdiff1d(range(n), rows)) for rows in rng.integers(n, size=(3, n))
    ],
    "masks": lambda n, rng: [(draw < 0.7, draw > 0.8) for draw in rng.random((3, n))],
}


def table(name, seed=0, n=N):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 3))
    y = 100 + np.sin(2 * X[:, 0]) + X[:, 1] + rng.normal(0, 0.3, n)
    return TABLES[name](X, rng), y


def by_the_plain_loop(model, X, y, splits, loss):
    with patch.object(validation, "shortcut", return_value=None):
        return cv.cross_validate(model, X, y, splits, loss=loss)


def assert_shortcut_agrees(models, X, y, splits, loss=cv.mse, *, may_decline=False):
    """Fails if the shortcut declines, too: falling back every time would prove nothing."""
    arguments = checked(models[0], X, y, splits, loss)
    for model, together in zip(models, shortcuts(models, *arguments), strict=True):
        fast = together or shortcut(model, *arguments)
        if fast is None:
            assert may_decline, model
            continue
        plain = by_the_plain_loop(model, *arguments)
        close = {"rtol": 1e-6, "atol": 1e-7, "err_msg": repr(model)}
        np.testing.assert_allclose(fast.fold_errors, plain.fold_errors, **close)
        np.testing.assert_allclose(fast.fold_train_errors, plain.fold_train_errors, **close)
        ours, theirs = (np.concatenate(r.fold_predictions) for r in (fast, plain))
        assert ours.dtype == theirs.dtype
        if ours.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, **close)
        else:
            np.testing.assert_array_equal(ours, theirs)

"""Lesson 7: leakage."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach.reference.aliases import Array, Maker, Splits


def pipeline_error(
    make_step: Maker, make_model: Maker, X: Array, y: Array, splits: Splits
) -> float:
    """Return the mean over folds of the share of validation rows predicted wrongly."""
    errors = []
    for train, validation in splits:
        step, model = make_step(), make_model()
        step.fit(X[train], y[train])
        model.fit(step.transform(X[train]), y[train])
        # The validation rows pass through the step, but teach it nothing.
        predicted = model.predict(step.transform(X[validation]))
        errors.append(np.mean(predicted != y[validation]))
    return float(np.mean(errors))


def fill_and_scale(X: Array, train: Array, validation: Array) -> tuple[Array, Array]:
    """Return (X_train, X_validation), prepared with what the training rows teach."""
    filled = np.where(np.isnan(X), np.nanmean(X[train], axis=0), X)
    scaled = (filled - filled[train].mean(axis=0)) / filled[train].std(axis=0)
    return scaled[train], scaled[validation]


def nested_cv_error(
    make_model: Maker,
    candidates: Sequence[Any],
    X: Array,
    y: Array,
    outer_splits: Splits,
    make_inner_splits: Callable[[int], Splits],
) -> float:
    """Return the cross-validated error of choosing a candidate by cross-validation."""

    def error(candidate: Any, train: Array, validation: Array) -> Any:
        model = make_model(candidate)
        model.fit(X[train], y[train])
        return np.mean(model.predict(X[validation]) != y[validation])

    outer_errors = []
    for train, validation in outer_splits:
        # Inner splits hold positions within `train`: turn them into row numbers of the table.
        inner = [(train[a], train[b]) for a, b in make_inner_splits(len(train))]
        inner_errors = [np.mean([error(c, a, b) for a, b in inner]) for c in candidates]
        winner = candidates[int(np.argmin(inner_errors))]
        outer_errors.append(error(winner, train, validation))
    return float(np.mean(outer_errors))


def group_split(groups: Array, k: int, rng: Generator) -> Splits:
    """Return k (train, validation) pairs of row numbers, with no group on both sides."""
    splits = []
    for fold in np.array_split(rng.permutation(np.unique(groups)), k):
        held_out = np.isin(groups, fold)
        splits.append((np.flatnonzero(~held_out), np.flatnonzero(held_out)))
    return splits


def forward_split(n: int, k: int) -> Splits:
    """Return k (train, validation) pairs in which training always comes first."""
    blocks = np.array_split(np.arange(n), k + 1)
    return [(np.arange(block[0]), block) for block in blocks[1:]]

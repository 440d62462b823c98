"""Lesson 6: trees that stop early.

An answer calls the library's version of an earlier exercise, so that in a notebook none of them
depends on another.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from cvteach.core import tree as library
from cvteach.reference.aliases import Array, Maker, Splits


def node_mistakes(labels: Array) -> int:
    """Return how many rows the majority class gets wrong."""
    if len(labels) == 0:
        return 0
    _, counts = np.unique(labels, return_counts=True)
    return len(labels) - int(counts.max())


def error_reduction(children: Sequence[Array]) -> float:
    """Return the node's error rate before the split minus after it."""
    node = np.concatenate(children)
    before = library.node_mistakes(node)
    after = sum(library.node_mistakes(child) for child in children)
    # Subtract counts and divide once: in floats, 0.25 - 0.24 is a little more than 0.01.
    return (before - after) / len(node)


def best_split(X: Array, y: Array) -> tuple[int, float] | None:
    """Return the (column, threshold) with the fewest mistakes, or None if there is no split."""
    best, fewest = None, np.inf
    for column in range(X.shape[1]):
        values = np.unique(X[:, column])
        for threshold in (values[:-1] + values[1:]) / 2:
            left = X[:, column] <= threshold
            mistakes = library.node_mistakes(y[left]) + library.node_mistakes(y[~left])
            if mistakes < fewest:
                best, fewest = (column, threshold), mistakes
    return best


def should_stop(
    depth: int,
    n_rows: int,
    reduction: float,
    max_depth: float,
    min_node_size: float,
    min_error_reduction: float,
) -> bool:
    """Return whether any of the three early rules fires."""
    return depth >= max_depth or n_rows <= min_node_size or reduction <= min_error_reduction


def majority(labels: Array) -> Any:
    """The commonest label; of several, the first in sorted order. The lesson hands this out."""
    values, counts = np.unique(labels, return_counts=True)
    return values[np.argmax(counts)]


def grow_tree(
    X: Array,
    y: Array,
    max_depth: float,
    min_node_size: float,
    min_error_reduction: float,
    best_split: Callable[[Array, Array], tuple[int, float] | None],
    should_stop: Callable[..., bool],
) -> dict[str, Any]:
    """Return the tree as nested dicts."""

    def grow(X: Array, y: Array, depth: int) -> dict[str, Any]:
        leaf = {"label": majority(y)}
        if len(np.unique(y)) == 1:
            return leaf
        split = best_split(X, y)
        if split is None:
            return leaf
        column, threshold = split
        left = X[:, column] <= threshold
        reduction = library.error_reduction([y[left], y[~left]])
        if should_stop(depth, len(y), reduction, max_depth, min_node_size, min_error_reduction):
            return leaf
        return {
            "column": column,
            "threshold": threshold,
            "left": grow(X[left], y[left], depth + 1),
            "right": grow(X[~left], y[~left], depth + 1),
        }

    return grow(X, y, 0)


def choose_depth(
    make_tree: Maker, depths: Sequence[int], X: Array, y: Array, splits: Splits
) -> tuple[int, list[float]]:
    """Return the best depth, and the cross-validated error rate of every depth."""
    errors = []
    for depth in depths:
        fold_errors = []
        for train, validation in splits:
            tree = make_tree(depth)
            tree.fit(X[train], y[train])
            fold_errors.append(np.mean(tree.predict(X[validation]) != y[validation]))
        errors.append(float(np.mean(fold_errors)))
    return depths[int(np.argmin(errors))], errors

"""The best split of every node on one level of a tree, in a few array operations.

Read `cv.reference.best_split` first, which tries each threshold in turn. Here the rows of the nodes
are laid end to end, and sorted by a column within each node. Running counts then score every
threshold at once.

Splits are scored by two sums over their children, both better when higher:

    correct = sum of the largest class count         (rows - correct are the mistakes)
    purity  = sum of (sum of counts squared) / size  (rows - purity is the size-weighted Gini)

Each purity is one division of whole numbers, so splits that tie exactly also tie as floats.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from cvteach.core.inputs import Array, Floats, Indices

_BLOCK_CELLS = 20_000  # columns are scored in blocks this large, which stay in the CPU's cache


class Examples(NamedTuple):
    """Training rows as numbers: categories in `X` and labels in `y` are codes counted from 0."""

    X: Floats
    y: Indices
    categorical: tuple[bool, ...]
    classes: tuple[Any, ...]


class _Level:
    """Nodes laid end to end. Most arrays have an entry for every place along that line."""

    def __init__(self, rows: Indices, node_of_row: Indices, counts: Indices) -> None:
        self.rows, self.node_of_row = rows, node_of_row
        self.sizes = counts.sum(axis=1)
        self.ends = self.sizes.cumsum()
        self.starts = self.ends - self.sizes
        self.node = np.arange(len(counts)).repeat(self.sizes)
        self.place = np.arange(len(rows))
        self.left_size = self.place + 1.0 - self.starts[self.node]
        self.right_size = self.sizes[self.node] - self.left_size
        # Sorted by class, the places form runs of one class in one node, whatever the column.
        runs = counts.T.ravel()
        self.to_come = runs.cumsum().repeat(runs) - self.place
        self.so_far = (runs + 1).repeat(runs) - self.to_come


class _Scores(NamedTuple):
    """The best split of each column (first axis) in each node (second axis)."""

    correct: Array
    purity: Array  # 0 where the column cannot split the node
    below: Array  # the values on either side of a threshold
    above: Array


class LevelSplitter:
    """Finds the best split of many nodes at once. It sorts each column only once."""

    def __init__(self, examples: Examples, criterion: str) -> None:
        self.examples = examples
        self.by_error = criterion == "error"
        self.y = examples.y.astype(np.min_scalar_type(examples.y.max()))  # small types sort fast
        self.values = np.ascontiguousarray(examples.X.T)
        self.order = self.values.argsort(axis=1)
        self.ranks = _scatter(np.arange(len(self.y)), self.order)
        self.categorical = np.flatnonzero(examples.categorical)
        self.numeric = np.flatnonzero(np.logical_not(examples.categorical))

    def __call__(
        self, rows: Indices, node: Indices, counts: Indices, sought: Array
    ) -> tuple[Floats, Indices, Floats]:
        """The reduction, column and threshold of each node; NaN and -1 where there is none."""
        reduction, threshold = np.full((2, len(counts)), np.nan)
        column = np.full(len(counts), -1)
        if sought.any():
            inside, counts = sought[node], counts[sought]
            level = _Level(rows[inside], (sought.cumsum() - 1)[node[inside]], counts)
            columns, best = self._best(level)
            gain = (best.correct - counts.max(axis=1)) / level.sizes
            reduction[sought] = np.where(best.purity, gain, np.nan)
            column[sought] = np.where(best.purity, columns, -1)
            middle = best.below / 2 + best.above / 2  # between close values it can round up
            threshold[sought] = np.where(middle < best.above, middle, best.below)
        return reduction, column, threshold

    def _best(self, level: _Level) -> tuple[Indices, _Scores]:
        """Each node's best column, and its scores."""
        scores = _Scores(*np.zeros((4, len(self.values), len(level.sizes))))
        width = max(1, _BLOCK_CELLS // len(level.rows))
        for start in range(0, len(self.numeric), width):
            self._score_numeric(level, self.numeric[start : start + width], scores)
        for column in self.categorical.tolist():
            self._score_categorical(level, column, scores)
        purity = scores.purity
        if self.by_error:
            purity = purity * (scores.correct == scores.correct.max(axis=0))
        columns, each = purity.argmax(axis=0), np.arange(len(level.sizes))
        return columns, _Scores(*(array[columns, each] for array in scores))

    def _score_numeric(self, level: _Level, columns: Array, scores: _Scores) -> None:
        """Score a threshold after every place, and keep the best in each node."""
        rows, values = self._sorted(level, columns)
        by_class = self.y.take(rows).argsort(axis=1, kind="stable")
        # How many rows of this place's class its node has up to here, and from here on.
        so_far, to_come = _scatter(level.so_far, by_class), _scatter(level.to_come, by_class)
        correct, purity = _threshold_scores(level, so_far, to_come)

        allowed = np.zeros(rows.shape, dtype=bool)
        allowed[:, :-1] = (values[:, :-1] < values[:, 1:]) & (level.right_size[:-1] > 0)
        correct *= allowed
        if self.by_error:
            allowed &= _is_highest(correct, level)
        purity *= allowed
        last = len(level.place) - 1
        places = np.where(_is_highest(purity, level), level.place, last)
        first = np.minimum.reduceat(places, level.starts, axis=1)
        each = np.arange(len(columns))[:, None]
        scores.correct[columns], scores.purity[columns] = correct[each, first], purity[each, first]
        scores.below[columns], scores.above[columns] = values[each, first], values[each, first + 1]

    def _sorted(self, level: _Level, columns: Array) -> tuple[Array, Array]:
        """For each column, the rows and their values, sorted within each node."""
        n = len(self.y)
        in_table = columns[:, None] * n
        keys = self.ranks.take(in_table + level.rows) + level.node_of_row * n
        keys = keys.astype(np.min_scalar_type(max(n * len(level.sizes), 2**16)))
        keys.sort(axis=1)
        rows = self.order.take(keys - level.node * n + in_table)
        return rows, self.values.take(rows + in_table)

    def _score_categorical(self, level: _Level, column: int, scores: _Scores) -> None:
        """Score the one split that has a child for each category."""
        codes = self.values[column][level.rows].astype(np.intp)
        span = codes.max() + 1
        children, child = np.unique(level.node_of_row * span + codes, return_inverse=True)
        sizes = np.bincount(child).tolist()
        largest, squares = _class_sums(child, self.y[level.rows])
        starts = children.searchsorted(np.arange(len(level.sizes)) * span)
        can_split = np.bincount(children // span) > 1
        # The common denominator outgrows 64 bits, so these are Python's integers.
        common = math.lcm(*set(sizes))
        numerators = squares.astype(object) * (common // np.array(sizes, dtype=object))
        scores.purity[column] = np.add.reduceat(numerators, starts) / common * can_split
        scores.correct[column] = np.add.reduceat(largest, starts) * can_split


def _threshold_scores(level: _Level, so_far: Array, to_come: Array) -> tuple[Array, Array]:
    """`correct` and `purity` for a threshold just after each place."""
    # Lifting each node above the one before restarts a running maximum at every node.
    lift = level.node * len(level.place)
    correct = np.maximum.accumulate(so_far + lift, axis=1)
    correct[:, :-1] += np.maximum.accumulate((to_come - lift)[:, ::-1], axis=1)[:, -2::-1]

    # A count that rises to c adds 2c - 1 to the sum of squares. At the end of each node both
    # running sums have reached the same total in every column.
    left, right = (2 * so_far - 1).cumsum(axis=1), (2 * to_come - 1).cumsum(axis=1)
    totals = np.concatenate([[0], left[0, level.ends - 1]])
    left -= totals[level.node]
    right = totals[level.node + 1] - right
    left_size, right_size = level.left_size, np.maximum(level.right_size, 1)
    return correct, (left * right_size + right * left_size) / (left_size * right_size)


def _class_sums(group: Array, y: Array) -> tuple[Array, Array]:
    """The largest class count, and the sum of squared counts, in each of groups 0, 1, 2..."""
    classes = int(y.max()) + 1
    cells, counts = np.unique(group * classes + y, return_counts=True)
    starts = cells.searchsorted(np.arange(group.max() + 1) * classes)
    return np.maximum.reduceat(counts, starts), np.add.reduceat(counts**2, starts)


def _is_highest(scores: Array, level: _Level) -> Array:
    """Whether each place has the highest score of its column in its node."""
    highest = np.maximum.reduceat(scores, level.starts, axis=1)
    return np.asarray(scores == highest.repeat(level.sizes, axis=1))


def _scatter(values: Array, order: Array) -> Array:
    """Undo a sort: in each line of the result, `values[i]` stands at `order[i]`."""
    result = np.empty(order.shape, dtype=np.intp)
    result.ravel()[order + order.shape[1] * np.arange(len(order))[:, None]] = values
    return result

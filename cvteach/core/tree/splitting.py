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

    def __init__(self, rows: Indices, node_of_row: Indices, counts: Indices, span: int) -> None:
        self.rows, self.node_of_row = rows, node_of_row
        self.sizes = counts.sum(axis=1)
        self.ends = self.sizes.cumsum()
        self.starts = self.ends - self.sizes
        self.node = np.arange(len(counts)).repeat(self.sizes)
        self.place = np.arange(len(rows))
        # Lifting each node above the one before restarts a sort, or a running maximum, at each.
        self.lift = self.node * np.int64(span)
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
        order = self.values.argsort(axis=1)
        [self.ranks] = _scatter([np.arange(len(self.y), dtype=np.int32)], order)
        self.sorted_y, self.sorted_values = self.y[order], np.sort(self.values, axis=1)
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
            level = _Level(rows[inside], (sought.cumsum() - 1)[node[inside]], counts, len(self.y))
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
        places = self._sorted(level, columns)
        values = self.sorted_values.take(places)
        by_class = self.sorted_y.take(places).argsort(axis=1, kind="stable")
        # How many rows of this place's class its node has up to here, and from here on.
        so_far, to_come = _scatter([level.so_far, level.to_come], by_class)
        correct, purity = _threshold_scores(level, so_far, to_come)

        allowed = np.zeros(places.shape, dtype=bool)
        np.less(values[:, :-1], values[:, 1:], out=allowed[:, :-1])
        allowed[:, level.ends - 1] = False
        correct *= allowed
        if self.by_error:
            allowed &= _is_highest(correct, level)
        purity *= allowed
        # Each column and node has a highest place; `searchsorted` finds the first of them.
        highest = np.flatnonzero(_is_highest(purity, level))
        starts = np.arange(0, places.size, len(level.place))[:, None] + level.starts
        first = highest[highest.searchsorted(starts)]
        scores.correct[columns], scores.purity[columns] = correct.take(first), purity.take(first)
        scores.below[columns], scores.above[columns] = values.take(first), values.take(first + 1)

    def _sorted(self, level: _Level, columns: Array) -> Indices:
        """For each column, where its rows stand in the sorted table, in order within each node."""
        n = len(self.y)
        in_table = columns[:, None] * n
        kind = np.int32 if n * len(level.sizes) < 2**31 else np.int64  # small types sort fast
        keys = self.ranks.take(in_table + level.rows) + level.node_of_row.astype(kind) * n
        keys.sort(axis=1)
        return np.asarray(keys - level.lift + in_table, dtype=np.intp)

    def _score_categorical(self, level: _Level, column: int, scores: _Scores) -> None:
        """Score the one split that has a child for each category."""
        codes = self.values[column][level.rows].astype(np.int64)
        span, classes = codes.max() + 1, len(self.examples.classes)
        child = level.node_of_row * span + codes
        cells, counts = np.unique(child * classes + self.y[level.rows], return_counts=True)
        firsts = np.flatnonzero(np.diff(cells // classes, prepend=-1))  # of each child's counts
        children, sizes = cells[firsts] // classes, np.add.reduceat(counts, firsts).tolist()
        largest = np.maximum.reduceat(counts, firsts)
        squares = np.add.reduceat(counts.astype(np.int64) ** 2, firsts)
        starts = children.searchsorted(np.arange(len(level.sizes)) * span)
        can_split = np.diff(starts, append=len(children)) > 1
        # The common denominator outgrows 64 bits, so these are Python's integers.
        common = math.lcm(*set(sizes))
        numerators = squares.astype(object) * (common // np.array(sizes, dtype=object))
        scores.purity[column] = np.add.reduceat(numerators, starts) / common * can_split
        scores.correct[column] = np.add.reduceat(largest, starts) * can_split


def _threshold_scores(level: _Level, so_far: Array, to_come: Array) -> tuple[Array, Array]:
    """`correct` and `purity` for a threshold just after each place."""
    correct = np.maximum.accumulate(so_far + level.lift, axis=1)
    correct[:, :-1] += np.maximum.accumulate((to_come - level.lift)[:, ::-1], axis=1)[:, -2::-1]

    # A count that rises to c adds 2c - 1 to the sum of squares. At the end of each node both
    # running sums have reached the same total in every column.
    left, right = (counts.cumsum(axis=1, dtype=np.int64) for counts in (so_far, to_come))
    totals = np.concatenate([[0], left[0, level.ends - 1]])
    left = left - (totals[level.node] + level.left_size / 2)  # each is half its sum of squares
    right = (totals[level.node + 1] - level.right_size / 2) - right
    right_size = np.maximum(level.right_size, 1)
    left *= right_size
    right *= level.left_size
    left += right
    left /= level.left_size * right_size / 2
    return correct, left


def _is_highest(scores: Array, level: _Level) -> Array:
    """Whether each place has the highest score of its column in its node."""
    highest = np.maximum.reduceat(scores, level.starts, axis=1)
    return np.asarray(scores == highest.repeat(level.sizes, axis=1))


def _scatter(sequences: list[Array], order: Array) -> list[Array]:
    """Undo a sort: in each line of a result, `sequence[i]` stands at `order[i]`."""
    cells = order + order.shape[1] * np.arange(len(order))[:, None]
    results = [np.empty(order.shape, sequence.dtype) for sequence in sequences]
    for result, sequence in zip(results, sequences, strict=True):
        result.ravel()[cells] = sequence
    return results

"""Grow a tree a whole level at a time, as arrays with an entry for each node.

Read the recursion in `cv.reference.grow_tree` first: this does the same, sooner.
"""

import math
from typing import NamedTuple

import numpy as np

from cvteach.core.inputs import Array, Floats, Indices
from cvteach.core.tree.nodes import Branching, Node
from cvteach.core.tree.rules import Rules, Stop
from cvteach.core.tree.splitting import Examples, LevelSplitter


class Grown(NamedTuple):
    """The nodes of a tree, level by level."""

    parent: Indices
    branch: Indices  # the answer that leads here: a category, or 0 for left and 1 for right
    depth: Indices
    counts: Indices
    reduction: Floats  # NaN where no split was sought
    column: Indices  # -1 at a leaf
    threshold: Floats


def grow_arrays(
    examples: Examples, rules: Rules, criterion: str, others: Floats
) -> tuple[Grown, Indices]:
    """The tree, and the node where each row ends: the examples, then `others`, which ride along."""
    max_depth, min_node_size, min_error_reduction = rules.limits
    X = np.ascontiguousarray(np.concatenate([examples.X, others]))
    y, classes = examples.y, len(examples.classes)
    best_splits = LevelSplitter(examples, criterion)
    categorical = np.array(examples.categorical)
    span = int(X[:, categorical].max(initial=1)) + 1  # more than any branch

    levels: list[Grown] = []
    ends = np.zeros(len(X), dtype=np.intp)
    # The rows still on their way down, examples first, and the node of this level that each is in.
    rows, node = np.arange(len(X)), ends.copy()
    parent = branch = np.zeros(1, dtype=np.intp)
    first = 0  # the position in the tree of this level's first node
    while len(parent):
        ends[rows] = first + node
        taught = slice(rows.searchsorted(len(y)))
        cells = node[taught] * classes + y[rows[taught]]
        counts = np.bincount(cells, minlength=len(parent) * classes).reshape(-1, classes)
        sizes, depth = counts.sum(axis=1), len(levels)
        sought = (counts.max(axis=1) < sizes) & (sizes > min_node_size) & (depth < max_depth)
        reduction, column, threshold = best_splits(rows[taught], node[taught], counts, sought)
        column[reduction <= min_error_reduction] = -1
        depths = np.full(len(parent), depth)
        levels.append(Grown(parent, branch, depths, counts, reduction, column, threshold))

        moving = column[node] >= 0
        rows, node = rows[moving], node[moving]
        values = X.take(rows * X.shape[1] + column[node])
        answers = np.where(categorical[column][node], values, values > threshold[node])
        keys = node * span + answers.astype(np.intp)
        children, node, known = _number_children(keys, rows.searchsorted(len(y)))
        rows, node = rows[known], node[known]
        parent, branch, first = first + children // span, children % span, first + len(parent)
    return Grown(*map(np.concatenate, zip(*levels, strict=True))), ends


def grow_nodes(examples: Examples, rules: Rules, criterion: str) -> list[Node]:
    """The tree as a list of nodes, each leaf with the reason that it stopped."""
    grown, ends = grow_arrays(examples, rules, criterion, examples.X[:0])
    stops = _natural_stops(examples, grown, ends)
    labels = [examples.classes[majority] for majority in grown.counts.argmax(axis=1).tolist()]
    bounds = (1 + grown.parent[1:].searchsorted(np.arange(len(labels) + 1))).tolist()
    _, branches, *fields = (array.tolist() for array in grown)
    nodes = []
    for i, (depth, counts, gain, column, threshold) in enumerate(zip(*fields, strict=True)):
        reduction = None if math.isnan(gain) else gain
        if column < 0:
            reason = stops[i] or rules.fired(depth, sum(counts), reduction)
            nodes.append(Node(depth, tuple(counts), labels[i], reason, reduction))
            continue
        if examples.categorical[column]:
            question = Branching(column, None, tuple(branches[bounds[i] : bounds[i + 1]]))
        else:
            question = Branching(column, threshold)
        children = range(bounds[i], bounds[i + 1])
        nodes.append(Node(depth, tuple(counts), labels[i], None, reduction, question, children))
    return nodes


def _number_children(keys: Indices, examples: np.intp) -> tuple[Indices, Indices, Array]:
    """The distinct keys of the examples, each row's place among them, and whether it has one."""
    if (highest := keys.max(initial=0)) <= 2 * len(keys):  # few enough to look up in a table
        present = np.bincount(keys[:examples], minlength=highest + 1) > 0
        return present.nonzero()[0], (present.cumsum() - 1)[keys], present[keys]
    ordered = np.sort(keys[:examples])
    children = np.concatenate([ordered[:1], ordered[1:][ordered[1:] > ordered[:-1]]])
    places = children.searchsorted(keys)
    return children, places, children.take(places, mode="clip") == keys


def _natural_stops(examples: Examples, grown: Grown, ends: Indices) -> list[Stop | None]:
    """For each leaf, whether its labels agree, or else all its features do."""
    member = np.zeros(len(grown.depth), dtype=np.intp)
    member[ends] = np.arange(len(ends))
    differing = (examples.X[member[ends]] != examples.X).any(axis=1)
    alike = np.bincount(ends[differing], minlength=len(member)) == 0
    pure = grown.counts.max(axis=1) == grown.counts.sum(axis=1)
    return [
        Stop.PURE if is_pure else Stop.NO_SPLIT if is_alike else None
        for is_pure, is_alike in zip(pure.tolist(), alike.tolist(), strict=True)
    ]

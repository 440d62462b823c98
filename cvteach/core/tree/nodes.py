"""A tree as a flat list of nodes, parents first, and how rows find their way down it.

A node names its children by their positions in the list. Nothing is nested, so no depth is too
great to walk, copy or pickle.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cvteach.core.inputs import Floats, Indices
from cvteach.core.tree.rules import Stop


class Branching(NamedTuple):
    """What a node asks about one column: `<= threshold?`, or which of these `categories`?

    A category is a code, the position of a value among its column's sorted values.
    """

    column: int
    threshold: float | None = None
    categories: tuple[int, ...] = ()

    def divide(self, X: Floats, rows: Indices) -> list[Indices]:
        """The rows that go to each child. A row of any other category goes to none."""
        values = X[:, self.column][rows]
        if self.threshold is not None:
            left = values <= self.threshold
            return [rows[left], rows[~left]]
        order = values.argsort()
        rows, values = rows[order], values[order]
        starts = values.searchsorted(self.categories, "left")
        ends = values.searchsorted(self.categories, "right")
        return [rows[start:end] for start, end in zip(starts, ends, strict=True)]


class Node(NamedTuple):
    """One node: a leaf with its `reason`, or a `question` with a child for each answer.

    `counts` has the training rows of each class, in the sorted order of the labels, and `label` is
    their majority. `reduction` is how far the best split lowers this node's error rate, if growth
    got as far as looking.
    """

    depth: int
    counts: tuple[int, ...]
    label: Any
    reason: Stop | None = None
    reduction: float | None = None
    question: Branching | None = None
    children: range = range(0)

    @property
    def is_leaf(self) -> bool:
        return self.question is None

    @property
    def rows(self) -> int:
        return sum(self.counts)

    @property
    def mistakes(self) -> int:
        return sum(self.counts) - max(self.counts)

    @property
    def majority(self) -> int:
        """The position of `label` among the classes."""
        return self.counts.index(max(self.counts))


def descend(nodes: Sequence[Node], X: Floats) -> Indices:
    """The position of the node where each row ends: a leaf, or one that never saw its category."""
    ends = np.zeros(len(X), dtype=np.intp)
    waiting = [(nodes[0], np.arange(len(X)))]
    while waiting:
        node, rows = waiting.pop()
        if node.question is not None:
            for child, part in zip(node.children, node.question.divide(X, rows), strict=True):
                if len(part):
                    ends[part] = child
                    waiting.append((nodes[child], part))
    return ends

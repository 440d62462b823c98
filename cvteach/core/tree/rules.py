"""When a tree stops growing: two natural stops and three early ones."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Stop(StrEnum):
    """Why a node is a leaf. Of the first five, a leaf records the first that holds."""

    PURE = "labels agree"
    NO_SPLIT = "no split possible"
    DEPTH = "max_depth"
    SIZE = "min_node_size"
    REDUCTION = "min_error_reduction"
    PRUNED = "pruned"


@dataclass(frozen=True)
class Rules:
    """The three early rules. `None` turns one off.

    >>> print(Rules(max_depth=3, min_node_size=10).fired(depth=2, rows=10))
    min_node_size
    """

    max_depth: int | None = None
    min_node_size: int | None = None
    min_error_reduction: float | None = None

    def fired(self, depth: int, rows: int, reduction: float | None = None) -> Stop | None:
        """The first rule that stops a node. Leave out `reduction` until its split is known."""
        if self.max_depth is not None and depth >= self.max_depth:
            return Stop.DEPTH
        if self.min_node_size is not None and rows <= self.min_node_size:
            return Stop.SIZE
        if self.min_error_reduction is None or reduction is None:
            return None
        return Stop.REDUCTION if reduction <= self.min_error_reduction else None

    @property
    def limits(self) -> tuple[float, float, float]:
        """The rules as numbers; one that is off is an infinity that nothing reaches."""
        return (
            math.inf if self.max_depth is None else self.max_depth,
            -math.inf if self.min_node_size is None else self.min_node_size,
            -math.inf if self.min_error_reduction is None else self.min_error_reduction,
        )


class Setting(NamedTuple):
    """Everything about a tree that decides where it ends, but not how it splits."""

    rules: Rules
    leaf_cost: float | None


def loosest(all_rules: Iterable[Rules]) -> Rules:
    """Rules that stop a node only if every one of these would."""
    depths, sizes, reductions = zip(*(rules.limits for rules in all_rules), strict=True)
    widest = max(depths), min(sizes), min(reductions)
    return Rules(*(limit if math.isfinite(limit) else None for limit in widest))


def node_mistakes(labels: Iterable[Hashable]) -> int:
    """How many rows the majority class gets wrong.

    >>> node_mistakes(["safe", "risky", "safe"])
    1
    """
    counts = Counter(labels).values()
    return sum(counts) - max(counts, default=0)


def error_reduction(children: Iterable[Iterable[Hashable]]) -> float:
    """A node's error rate before a split minus after it, from the labels of each child.

    Subtract the counts, then divide once. One mistake saved in 100 rows is then exactly the
    float 0.01, whereas 0.25 - 0.24 is a little more and would slip past a threshold of 0.01.

    >>> error_reduction([[0] * 75 + [1] * 24, [1]])
    0.01
    """
    parts = [list(child) for child in children]
    labels = [label for part in parts for label in part]
    saved = node_mistakes(labels) - sum(map(node_mistakes, parts))
    return saved / len(labels) if labels else 0.0


def should_stop(
    depth: int,
    n_rows: int,
    reduction: float,
    max_depth: int | None,
    min_node_size: int | None,
    min_error_reduction: float | None,
) -> bool:
    """Whether any of the three early rules fires.

    >>> should_stop(2, 21, 0.0, max_depth=5, min_node_size=10, min_error_reduction=0.01)
    True
    """
    rules = Rules(max_depth, min_node_size, min_error_reduction)
    return rules.fired(depth, n_rows, reduction) is not None

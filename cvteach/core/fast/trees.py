"""Answer many settings of the rules from one grown tree.

This is `tree.pruning` done for all settings at once: each array has a line for each node and a
column for each setting. A row is answered by the highest stopped node on its path.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from cvteach.core.fast.declining import accepted
from cvteach.core.inputs import Array, Indices, Rows, as_classes
from cvteach.core.splits import Split
from cvteach.core.tree import Tree
from cvteach.core.tree.encoding import Encoding
from cvteach.core.tree.growth import Grown, grow_arrays
from cvteach.core.tree.rules import Setting, loosest
from cvteach.core.tree.splitting import Examples


def by_one_tree(
    models: Sequence[Tree], X: Rows, y: Array, splits: Sequence[Split]
) -> Iterator[tuple[Array, Array]]:
    """For each fold and criterion, grow only the tree with the loosest rules."""
    settings = [accepted(model.checked_setting) for model in models]
    criteria = np.array([model.criterion for model in models])
    encoding, coded = accepted(Encoding.learn, X)
    classes, labels = accepted(as_classes, y)
    for train, validation in splits:
        examples = Examples(coded[train], labels[train], encoding.categorical, tuple(classes))
        predicted = np.empty((len(models), len(train) + len(validation)), dtype=y.dtype)
        for criterion in set(criteria.tolist()):
            members = np.flatnonzero(criteria == criterion)
            group = [settings[member] for member in members]
            rules = loosest([setting.rules for setting in group])
            tree, ends = grow_arrays(examples, rules, criterion, coded[validation])
            predicted[members] = classes[answers(tree, group)].take(ends, axis=1)
        yield predicted[:, : len(train)], predicted[:, len(train) :]


def answers(tree: Grown, settings: Sequence[Setting]) -> Indices:
    """For each setting, the class given to a row that ends at each node of the loosest tree."""
    limits = [(*rules.limits, -math.inf if cost is None else cost) for rules, cost in settings]
    max_depth, min_node_size, min_error_reduction, leaf_cost = np.array(limits).T
    parent, depth, counts = tree.parent, tree.depth, tree.counts
    stopped = (
        (tree.column[:, None] < 0)
        | (depth[:, None] >= max_depth)
        | (counts.sum(axis=1)[:, None] <= min_node_size)
        | (tree.reduction[:, None] <= min_error_reduction)
    )
    levels = [slice(*ends) for ends in pairwise(depth.searchsorted(np.arange(depth[-1] + 2)))]
    if np.isfinite(leaf_cost).any():
        _prune(stopped, counts, parent, levels, leaf_cost)

    answer = counts.argmax(axis=1)[:, None].repeat(len(settings), axis=1)
    for level in levels[1:]:
        cut_off = stopped[parent[level]]
        answer[level] = np.where(cut_off, answer[parent[level]], answer[level])
        stopped[level] |= cut_off
    return np.asarray(answer.T)


def _prune(
    stopped: Array, counts: Array, parent: Indices, levels: list[slice], leaf_cost: Array
) -> None:
    """Also stop each node whose branches do not pay for their leaves, from the bottom up."""
    own = (counts.sum(axis=1) - counts.max(axis=1))[:, None]
    mistakes_below, leaves_below = np.zeros((2, *stopped.shape), dtype=np.intp)
    for level in reversed(levels):
        saved, extra_leaves = own[level] - mistakes_below[level], leaves_below[level] - 1
        stopped[level] |= saved / (counts[0].sum() * extra_leaves) <= leaf_cost
        mistakes = np.where(stopped[level], own[level], mistakes_below[level])
        np.add.at(mistakes_below, parent[level], mistakes)
        np.add.at(leaves_below, parent[level], np.where(stopped[level], 1, leaves_below[level]))

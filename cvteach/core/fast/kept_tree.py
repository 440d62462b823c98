"""Keep a fold's tree, so that its errors under stricter rules cost no new growth."""

from collections.abc import Sequence

import numpy as np

from cvteach.core.fast.trees import answers
from cvteach.core.inputs import Array, Floats, Indices
from cvteach.core.tree import Tree
from cvteach.core.tree.growth import grow_arrays
from cvteach.core.tree.rules import Setting
from cvteach.core.tree.splitting import Examples


class KeptTree:
    """A tree like the fitted `loosest`, grown on coded rows `X` with class positions `y`.

    `others` are the coded rows to score on, and `chances` has their chance of each class.
    """

    def __init__(
        self, loosest: Tree, X: Floats, y: Indices, others: Floats, chances: Array
    ) -> None:
        examples = Examples(X, y, loosest.encoding_.categorical, tuple(loosest.classes_))
        self._tree, ends = grow_arrays(examples, loosest.setting_.rules, loosest.criterion, others)
        self._shares = np.zeros((2, *self._tree.counts.shape))  # of the rows that end at each node
        np.add.at(self._shares[0], (ends[: len(y)], y), 1 / len(y))
        np.add.at(self._shares[1], ends[len(y) :], chances / len(others))

    def errors(self, settings: Sequence[Setting]) -> Floats:
        """The misclassification rates on its own rows and on the others, as 2 × settings."""
        _, nodes, classes = self._shares.shape
        cells = answers(self._tree, settings) + classes * np.arange(nodes)
        right = self._shares.reshape(2, -1).take(cells, axis=1)
        return np.asarray((1 - right.sum(axis=2)).round(12) + 0.0)

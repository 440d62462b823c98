"""A tree's errors at every depth, under any rules, from one growth for each fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cvteach.core import Split, Tree
from cvteach.core.fast.trees import answers
from cvteach.core.inputs import Array, Floats, Indices, as_classes
from cvteach.core.tree.growth import Grown, grow_arrays
from cvteach.core.tree.rules import Setting
from cvteach.core.tree.splitting import Examples
from cvteach.datasets.classes import TwoClasses
from cvteach.widgets.data import Data

DEPTHS = range(13)


@dataclass(frozen=True, eq=False)
class _Tally:
    """A grown tree, and the share of some rows that ends at each node: parts × nodes × classes."""

    tree: Grown
    shares: Floats

    @classmethod
    def of(cls, full: Tree, examples: Examples, others: Floats, chances: Floats) -> Self:
        """The parts are the examples, and `others`, which have these `chances` of each class."""
        tree, ends = grow_arrays(examples, full.setting_.rules, full.criterion, others)
        shares, n = np.zeros((2, *tree.counts.shape)), len(examples.y)
        np.add.at(shares[0], (ends[:n], examples.y), 1 / n)
        np.add.at(shares[1], ends[n:], chances / len(others))
        return cls(tree, shares)

    def errors(self, settings: Sequence[Setting]) -> Floats:
        """As parts × settings."""
        cells = answers(self.tree, settings) + np.arange(
            0, self.shares[0].size, self.shares.shape[2]
        )
        right = self.shares.reshape(2, -1).take(cells, axis=1)
        return np.asarray((1 - right.sum(axis=2)).round(12) + 0.0)


class DepthCurves:
    """`full` is the fitted tree with the loosest rules. A `population` adds the true error.

    >>> from cvteach import core, datasets
    >>> table = datasets.xor().sample(40)
    >>> data, full = Data(table.X, table.y), Tree(12, None).fit(table.X, table.y)
    >>> float(DepthCurves(full, data, core.kfold(40, 5), None).errors(full)[1][2])
    0.0
    """

    def __init__(
        self, full: Tree, data: Data, splits: Sequence[Split], population: TwoClasses | None
    ) -> None:
        X, (classes, y) = full.encoding_.apply(data.X), as_classes(data.y)

        def examples(rows: Indices) -> Examples:
            return Examples(X[rows], y[rows], full.encoding_.categorical, tuple(classes.tolist()))

        def certain(rows: Indices) -> Array:
            return np.equal.outer(y[rows], np.arange(len(classes)))

        self._folds = [_Tally.of(full, examples(a), X[b], certain(b)) for a, b in splits]
        self._whole = None
        if population is not None:
            points, chance = population.reference
            chances = np.column_stack([1 - chance, chance])
            self._whole = _Tally.of(full, examples(np.arange(len(y))), points, chances)

    def errors(self, tree: Tree) -> tuple[Floats, Floats, Floats | None]:
        """Training, cross-validation and true errors at `DEPTHS`, under this tree's other rules."""
        rules, cost = tree.setting_
        settings = [Setting(replace(rules, max_depth=depth), cost) for depth in DEPTHS]
        train, validation = np.mean([fold.errors(settings) for fold in self._folds], axis=0)
        return train, validation, None if self._whole is None else self._whole.errors(settings)[1]

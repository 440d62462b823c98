"""The early-stopping classification tree as a model, with fit and predict."""

import copy
from collections.abc import Iterator, Sequence
from html import escape
from itertools import islice
from typing import Any, Self

import numpy as np

from cvteach.core.estimator import Classifier
from cvteach.core.inputs import Array, Layout, Rows, as_classes, as_data, real_number, whole_number
from cvteach.core.tree.encoding import Encoding
from cvteach.core.tree.growth import grow_nodes
from cvteach.core.tree.nodes import Node, descend
from cvteach.core.tree.pruning import prune, stop_early
from cvteach.core.tree.rules import Rules, Setting, loosest
from cvteach.core.tree.splitting import Examples
from cvteach.core.tree.text import branch_names, outline

_MOST_LINES_SHOWN = 40


class Tree(Classifier):
    """A greedy classification tree on numeric and categorical columns.

    A node is a leaf once `depth >= max_depth`, `rows <= min_node_size`, or its best split lowers
    its error rate by `<= min_error_reduction`. `None` turns a rule off. `criterion`, "error" or
    "gini", chooses the splits. `leaf_cost` then prunes to the lowest value of
    `training error rate + leaf_cost * leaves`.

    >>> print(Tree(min_node_size=1).fit([1, 2, 4], ["no", "no", "yes"], columns=["age"]))
    no/yes [2/1]
    |  age <= 3 [2/0] -> no (labels agree)
    |  age > 3 [0/1] -> yes (labels agree)
    """

    reads_categories = True

    def __init__(
        self,
        max_depth: int | None = None,
        min_node_size: int | None = 10,
        min_error_reduction: float | None = None,
        criterion: str = "error",
        leaf_cost: float | None = None,
    ) -> None:
        self.max_depth = max_depth
        self.min_node_size = min_node_size
        self.min_error_reduction = min_error_reduction
        self.criterion = criterion
        self.leaf_cost = leaf_cost

    def fit(self, X: Rows, y: Any, columns: Sequence[str] | None = None) -> Self:
        """Grow the tree. `columns` names the columns of an X that is not a DataFrame."""
        setting = self.checked_setting()
        X, y = as_data(X, y)
        layout = Layout.of(X)
        names = _names(layout, columns)
        encoding, coded = Encoding.learn(X, names)
        classes, labels = as_classes(y)
        examples = Examples(coded, labels, encoding.categorical, tuple(classes.tolist()))
        nodes = grow_nodes(examples, setting.rules, self.criterion)
        self.layout_, self.encoding_, self.classes_ = layout, encoding, classes
        self._keep(nodes, setting)
        return self

    def predict(self, X: Rows) -> Array:
        """The majority class of the node where each row ends."""
        majorities = np.array([node.majority for node in self.nodes])
        return np.asarray(self.classes_[majorities[self.apply(X)]])

    def predict_proba(self, X: Rows) -> Array:
        """Each class's share of the training rows in the node where each row ends."""
        counts = np.array([node.counts for node in self.nodes])[self.apply(X)]
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def apply(self, X: Rows) -> Array:
        """The position in `nodes` of the node where each row ends."""
        self.require_columns(X)
        return descend(self.nodes, self.encoding_.apply(X))

    def cut(self, **stricter: float | None) -> Self:
        """The tree that `fit` would give with stricter rules or a `leaf_cost`, without regrowing.

        >>> full = Tree(min_node_size=None).fit([1, 2, 3, 4], [0, 1, 0, 1])
        >>> full.depth, full.cut(max_depth=1).depth
        (3, 1)
        """
        nodes, grown = self.nodes, self.setting_
        smaller = copy.copy(self).set_params(**stricter)
        setting = smaller.checked_setting()
        within = loosest([grown.rules, setting.rules]) == grown.rules
        if not within or smaller.criterion != self.criterion or grown.leaf_cost is not None:
            raise ValueError(
                f"{smaller!r} cannot be cut from {self!r}; "
                "start from an unpruned tree with the same criterion and looser rules."
            )
        smaller._keep(stop_early(nodes, setting.rules), setting)
        return smaller

    @property
    def nodes(self) -> tuple[Node, ...]:
        """Every node, level by level. A node's `children` are positions in this tuple."""
        self.require_fit()
        return self.nodes_

    @property
    def root(self) -> Node:
        return self.nodes[0]

    @property
    def depth(self) -> int:
        """The depth of the deepest leaf; 0 if the root is one."""
        return self.nodes[-1].depth

    @property
    def leaves(self) -> int:
        """How many leaves there are."""
        return sum(node.is_leaf for node in self.nodes)

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns: x1, x2 and so on where none were given."""
        self.require_fit()
        return self.encoding_.names or tuple(f"x{j + 1}" for j in range(self.layout_.width))

    def branches(self, node: Node, digits: int = 6) -> list[str]:
        """The answer that leads to each child of a node, such as "<= 2.5" or "= fair"."""
        if node.question is None:
            return []
        column = node.question.column
        values, unit = self.encoding_.categories[column] or (), self.encoding_.units[column]
        return branch_names(node.question, values, unit, digits)

    def checked_setting(self) -> Setting:
        """The parameters, checked."""
        if self.criterion not in ("error", "gini"):
            raise ValueError(f"criterion={self.criterion!r} is unknown; choose 'error' or 'gini'.")
        rules = Rules(
            _count("max_depth", self.max_depth),
            _count("min_node_size", self.min_node_size),
            _rate("min_error_reduction", self.min_error_reduction),
        )
        return Setting(rules, _rate("leaf_cost", self.leaf_cost))

    def _keep(self, nodes: list[Node], setting: Setting) -> None:
        self.setting_ = setting
        self.nodes_ = tuple(nodes if setting.leaf_cost is None else prune(nodes, setting.leaf_cost))

    def _lines(self) -> Iterator[str]:
        conditions, columns = ["/".join(map(str, self.classes_))], self.columns
        for node in self.nodes:
            if node.question is not None:
                column = columns[node.question.column]
                conditions += [f"{column} {branch}" for branch in self.branches(node, digits=12)]
        return outline(self.nodes, conditions)

    def __str__(self) -> str:
        return "\n".join(self._lines()) if self.__sklearn_is_fitted__() else repr(self)

    def _repr_html_(self) -> str:
        lines = [repr(self)]
        if self.__sklearn_is_fitted__():
            lines += islice(self._lines(), _MOST_LINES_SHOWN)
            if (hidden := len(self.nodes) - _MOST_LINES_SHOWN) > 0:
                lines.append(f"... and {hidden:,} more nodes; print() shows them all.")
        return "<pre>" + escape("\n".join(lines)) + "</pre>"


def _names(layout: Layout, columns: Sequence[str] | None) -> tuple[str, ...]:
    if columns is None:
        return tuple(layout.names or ())
    if isinstance(columns, str) or len(columns) != layout.width:
        raise ValueError(
            f"columns={columns!r} does not fit X; give a list of {layout.width} names."
        )
    return tuple(map(str, columns))


def _count(name: str, value: Any) -> int | None:
    return None if value is None else whole_number(name, value, 0)


def _rate(name: str, value: Any) -> float | None:
    if value is None:
        return None
    # Read as it prints: widened to 64 bits, a 32-bit 0.01 would fall just short of 1 in 100.
    return real_number(name, float(str(value)) if isinstance(value, np.floating) else value, 0)

"""Run a learner's five tree functions: three on the nodes shown, and two to grow a tree."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from cvteach.checks import reading
from cvteach.checks.engine.exercise import Wrong
from cvteach.checks.engine.values import same
from cvteach.checks.engine.wording import show
from cvteach.checks.lessons.trees.counting import NODE_MISTAKES
from cvteach.checks.lessons.trees.growing import GROW_TREE
from cvteach.checks.lessons.trees.reduction import ERROR_REDUCTION
from cvteach.checks.lessons.trees.splitting import BEST_SPLIT
from cvteach.checks.lessons.trees.stopping import SHOULD_STOP
from cvteach.core import Tree
from cvteach.core.inputs import Array, Floats, Indices
from cvteach.core.tree import Node, error_reduction, should_stop
from cvteach.widgets.shell import Answer, Function, LearnerFunction, counted, reference_of

MOST_ROWS = 200  # to grow on: a first best_split tries every threshold on every row
EXERCISES = (NODE_MISTAKES, ERROR_REDUCTION, SHOULD_STOP, BEST_SPLIT, GROW_TREE)
_ERROR_RULE_OFF = -1.0
_REMEMBERED_SPLITS = 1000

Nested = Mapping[str, Any]  # a tree as `grow_tree` returns it
Limits = tuple[int | None, int | None, float]
Trial = tuple[int, tuple[Any, ...], Any]  # a node's position, arguments, and the right result


@dataclass(frozen=True)
class Work:
    """What a learner's functions made of one tree."""

    answers: list[Answer[Any]]
    agreed: dict[int, bool]  # by the position of a node shown
    grown: Nested | None
    train_error: float | None


class LearnerTreeFunctions:
    """A learner's functions, or None, in the order of `EXERCISES`.

    >>> full = Tree(max_depth=1, min_node_size=0).fit([1, 2], ["no", "yes"])
    >>> yours = LearnerTreeFunctions(lambda labels: 0, None, None, None, None)
    >>> yours.work(full, full, [0, 1, 2], lambda: (np.array([[1], [2]]), np.arange(2))).agreed
    {0: False, 1: True, 2: True}
    """

    def __init__(self, *functions: Function | None) -> None:
        pairs = zip(EXERCISES, functions, strict=True)
        self._yours = [
            LearnerFunction(each.name, function, each.read or reading.number)
            for each, function in pairs
        ]
        # The sliders change only where a tree ends, so no set of rows need be split twice.
        self._split = lru_cache(_REMEMBERED_SPLITS)(_Rows.checked_split)

    def work(
        self,
        tree: Tree,
        full: Tree,
        shown: Collection[int],
        rows: Callable[[], tuple[Floats, Indices]],
    ) -> Work:
        """`tree` is cut from `full`. `rows` gives the numbers and class codes to grow on."""
        reduction = tree.min_error_reduction
        limits = (
            tree.max_depth,
            tree.min_node_size,
            _ERROR_RULE_OFF if reduction is None else reduction,
        )
        trials = (
            _mistakes(tree, shown),
            _reductions(full, _splittable(tree, full, shown)),
            _stops(_splittable(tree, full, shown), limits),
        )
        agreed: dict[int, bool] = {}
        answers = [
            _on_nodes(yours, each, agreed) for yours, each in zip(self._yours, trials, strict=False)
        ]
        split, grown = self._grow(rows, limits)
        nested = grown.value or split.value
        error = None if nested is None else _mistakes_of(nested, *rows()) / len(rows()[1])
        return Work([*answers, split, grown], agreed, nested, error)

    def _grow(
        self, rows: Callable[[], tuple[Floats, Indices]], limits: Limits
    ) -> tuple[Answer[Nested], Answer[Nested]]:
        """The reference grower with their best_split; then their grower, with it if it works."""
        *_, your_split, your_grower = self._yours

        def grow(grower: Function, best_split: Function) -> Nested:
            def remembered(X: Floats, y: Indices) -> Any:
                return self._split(_Rows(np.array(X), np.array(y), best_split))

            nested: Nested = grower(*rows(), *limits, remembered, should_stop)
            _mistakes_of(nested, *rows())  # refuses a column that is not there
            return nested

        split = your_split.run(partial(grow, reference_of(GROW_TREE)))
        theirs = None if split.value is None else your_split.run(lambda f: f).value
        grown = your_grower.run(lambda grower: grow(grower, theirs or _best_split))
        if split.value is not None:
            split = split.saying(f"finds a best split at every node, on {len(rows()[1])} rows.")
        if grown.value is not None:
            grown = grown.beside(split.value or grow(reference_of(GROW_TREE), _best_split))
        return split, grown


@dataclass(frozen=True, eq=False)
class _Rows:
    """Rows to split, which are equal to any others with the same contents."""

    X: Floats
    y: Indices
    best_split: Function

    def __hash__(self) -> int:
        return hash(self.X.tobytes())

    def __eq__(self, other: Any) -> bool:
        is_theirs = (self.best_split is _best_split) == (other.best_split is _best_split)
        return is_theirs and np.array_equal(self.X, other.X) and np.array_equal(self.y, other.y)

    def checked_split(self) -> Any:
        """What `best_split` returns, which must save as many mistakes as any split can."""
        found, best = self.best_split(self.X, self.y), _best_split(self.X, self.y)
        if best is not None and not same(self._reduction(found), self._reduction(best)):
            raise Wrong(
                f"on {counted(len(self.y), 'row')} it returned {show(found)}, "
                f"but the best split is {show(best)}."
            )
        return found

    def _reduction(self, split: tuple[int, Any] | None) -> float | None:
        if split is None or not 0 <= split[0] < self.X.shape[1]:
            return None
        left = self.X[:, split[0]] <= split[1]
        return error_reduction([self.y[left], self.y[~left]]) if 0 < left.mean() < 1 else None


def _best_split(X: Floats, y: Indices) -> tuple[int, float | None] | None:
    question = Tree(max_depth=1, min_node_size=None).fit(X, y).root.question if len(y) else None
    return None if question is None else question[:2]


def _mistakes_of(node: Nested, X: Floats, y: Indices) -> int:
    if "label" in node:
        return int(np.count_nonzero(y != node["label"]))
    if not 0 <= node["column"] < X.shape[1]:
        raise Wrong(f"a node asks about column {node['column']}, but X has {X.shape[1]} columns.")
    left = X[:, node["column"]] <= node["threshold"]
    return sum(_mistakes_of(node[s], X[r], y[r]) for s, r in (("left", left), ("right", ~left)))


def _on_nodes(
    yours: LearnerFunction[Any], trials: Iterator[Trial], agreed: dict[int, bool]
) -> Answer[Any]:
    """Try a function at each node, and add to `agreed` whether it was right there."""
    answer = yours.run(lambda f: [(at, f(*arguments), right) for at, arguments, right in trials])
    if answer.value is None:
        return answer
    for position, found, right in answer.value:
        agreed[position] = agreed.get(position, True) and same(found, right)
    wrong = [(found, right) for _, found, right in answer.value if not same(found, right)]
    if not wrong:
        return answer.saying(f"agrees with the reference at {counted(len(answer.value), 'node')}.")
    return answer.faulting(
        f"differs at {counted(len(wrong), 'node')}, marked ✖. At the highest it gives "
        f"{show(wrong[0][0])} where the reference gives {show(wrong[0][1])}."
    )


def _labels(tree: Tree, node: Node) -> Array:
    return tree.classes_.repeat(node.counts)


def _mistakes(tree: Tree, shown: Collection[int]) -> Iterator[Trial]:
    for position in sorted(shown):
        node = tree.nodes[position]
        yield position, (_labels(tree, node),), node.mistakes


def _splittable(tree: Tree, full: Tree, shown: Collection[int]) -> Iterator[tuple[int, Node]]:
    """Each node shown that has a best split, as it is in the full tree."""
    twins = [0]
    for position, node in enumerate(tree.nodes):
        twin = full.nodes[twins[position]]
        twins.extend(twin.children if node.children else ())
        if twin.children and position in shown:
            yield position, twin


def _reductions(full: Tree, nodes: Iterator[tuple[int, Node]]) -> Iterator[Trial]:
    for position, node in nodes:
        children = [_labels(full, full.nodes[child]) for child in node.children]
        yield position, (children,), node.reduction


def _stops(nodes: Iterator[tuple[int, Node]], limits: Limits) -> Iterator[Trial]:
    for position, node in nodes:
        arguments = (node.depth, node.rows, node.reduction or 0.0, *limits)
        yield position, arguments, should_stop(*arguments)

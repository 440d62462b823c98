"""Run a learner's five tree functions: grow their tree, and try three of them at its nodes."""

import copy
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.engine.catalogue import find
from cvteach.checks.engine.exercise import Wrong
from cvteach.checks.engine.values import same
from cvteach.checks.engine.wording import show
from cvteach.core.inputs import Array, Floats, Indices, Layout, Rows, as_classes
from cvteach.core.tree import Node, Stop, Tree
from cvteach.core.tree.encoding import Encoding
from cvteach.core.tree.nodes import Branching
from cvteach.core.tree.pruning import prune
from cvteach.plots.trees import NO_RULE
from cvteach.plots.words import counted
from cvteach.widgets.shell import Answer, Function, LearnerFunction

MOST_ROWS = 200  # to grow on: a first best_split tries every threshold on every row
_ERROR_RULE_OFF = -1.0
_REMEMBERED_SPLITS = 2000

Nested = Mapping[str, Any]  # a tree as `grow_tree` returns it
Cut = tuple[int, float] | None  # as `best_split` returns it
Case = tuple[int, tuple[Any, ...], Any]  # a node's position, arguments, and the right result


@dataclass(frozen=True, eq=False)
class Practice:
    """Rows as the exercises promise them: not too many, and with categories as 0 and 1."""

    X: Floats
    y: Indices
    encoding: Encoding

    @classmethod
    def of(cls, fitted: Tree, X: Rows, y: Any) -> Self:
        rows = np.sort(np.random.default_rng(0).permutation(len(y))[:MOST_ROWS])
        known, columns = fitted.encoding_, []
        for j, column in enumerate(known.apply(X)[rows].T):
            name, values = fitted.columns[j], known.categories[j]
            columns += [(name, known.units[j], column)] * (values is None)
            columns += [
                (f"{name} is {v}", "boolean", column == i) for i, v in enumerate(values or ())
            ]
        names, units, table = zip(*columns, strict=True)
        encoding = Encoding((None,) * len(names), names, units)
        return cls(np.column_stack(table).astype(float), as_classes(y)[1][rows], encoding)


@dataclass(frozen=True, eq=False)
class LearnersTree:
    """`deeper` is the same tree unpruned, and with the best split below each leaf."""

    tree: Tree
    deeper: Tree

    @property
    def train_error(self) -> float:
        classes, leaves = self.tree.classes_.tolist(), [n for n in self.tree.nodes if n.is_leaf]
        right = sum(leaf.counts[classes.index(leaf.label)] for leaf in leaves)
        return 1 - right / self.tree.root.rows


class TreeFunctions:
    """A learner's functions by their exercises' names, each of which may be None."""

    def __init__(self, **functions: Function | None) -> None:
        self._yours = {
            name: LearnerFunction(name, function, find(name).read or reading.number)
            for name, function in functions.items()
        }
        self._cuts: dict[tuple[bool, bytes, bytes], Cut] = {}

    def grow(
        self, like: Tree, practice: Callable[[], Practice]
    ) -> tuple[LearnersTree | None, dict[str, Answer[Any]]]:
        """Their tree under the rules of `like`. A function that works replaces the reference's."""
        faults: list[str] = []

        def grown(grow_tree: Function, best_split: Function | None, should_stop: Function) -> Any:
            rows = practice()

            def split(X: Floats, y: Indices) -> Cut:
                return self._checked_cut(best_split, np.asarray(X), np.asarray(y), faults)

            nested = grow_tree(rows.X, rows.y, *_limits(like), split, should_stop)
            return nested, LearnersTree(*(self._as_tree(nested, like, rows, d) for d in (0, 1)))

        using: dict[str, Any] = {
            "best_split": None,
            "should_stop": reference.should_stop,
            "grow_tree": reference.grow_tree,
        }
        answers: dict[str, Answer[Any]] = {}
        theirs = None
        for name in using:
            tried = self._yours[name].run(lambda f, name=name: (f, grown(**using | {name: f})))  # type: ignore[misc]
            answers[name] = tried
            if tried.value is not None:
                function, (nested, theirs) = tried.value
                if name == "best_split":
                    right = tried.saying("finds a best split at every node.")
                    answers[name] = tried.faulting(faults[0]) if faults else right
                elif name == "grow_tree":
                    right = tried.saying(
                        "grew this tree, as the reference does from the same splits."
                    )
                    wrong = tried.faulting("grew this tree, which does not match the reference's.")
                    answers[name] = right if same(nested, grown(**using)[0]) else wrong
                using[name] = function
        return theirs, answers

    def at_nodes(
        self, tree: Tree, deeper: Tree, shown: Collection[int]
    ) -> tuple[dict[int, bool], dict[str, Answer[Any]]]:
        """Whether their functions are right at each node shown. `tree` is the top of `deeper`."""
        cases = {
            "node_mistakes": _mistakes(tree, shown),
            "error_reduction": _reductions(deeper, _splittable(tree, deeper, shown)),
            "should_stop": _stops(_splittable(tree, deeper, shown), _limits(tree)),
        }
        agreed: dict[int, bool] = {}
        return agreed, {name: _on_nodes(self._yours[name], cases[name], agreed) for name in cases}

    def _cut(self, best_split: Function | None, X: Floats, y: Indices) -> Cut:
        """The sliders change only where a tree ends, so no set of rows need be split twice."""
        if len(self._cuts) > _REMEMBERED_SPLITS:
            self._cuts.clear()
        if (key := (best_split is None, X.tobytes(), y.tobytes())) not in self._cuts:
            self._cuts[key] = (best_split or _best_split)(X, y)
        return self._cuts[key]

    def _checked_cut(
        self, best_split: Function | None, X: Floats, y: Indices, faults: list[str]
    ) -> Cut:
        found, best = self._cut(best_split, X, y), self._cut(None, X, y)
        if found != best and not same(gain := _reduction(X, y, found), _reduction(X, y, best)):
            faults.append(
                f"returned {show(found)} on {counted(len(y), 'row')}, "
                f"but the best split is {show(best)}."
            )
            if found is not None and gain is None:
                raise Wrong(f"it {faults[-1]}")
        return found

    def _as_tree(self, nested: Nested, like: Tree, rows: Practice, deeper: int) -> Tree:
        """Each leaf is given the reason for which it should be one, if there is any."""
        classes, nodes = like.classes_.tolist(), list[Node]()
        waiting: list[tuple[Nested, Floats, Indices, int]] = [(nested, rows.X, rows.y, 0)]
        for part, X, y, depth in waiting:  # the list grows as it is read
            counts = tuple(np.bincount(y, minlength=len(classes)).tolist())
            node = Node(depth, counts, classes[counts.index(max(counts))])
            cut = (part["column"], part["threshold"]) if "column" in part else None
            if "label" in part:
                if part["label"] not in range(len(classes)):
                    raise Wrong(f"a leaf has the label {show(part['label'])}, which is not in y.")
                cut = self._cut(None, X, y) if node.mistakes else None
            gain = _reduction(X, y, cut)
            if cut is not None and gain is None:
                raise Wrong(f"the split {show(cut)} does not divide the rows that reach it.")
            if cut is None or ("label" in part and not deeper):
                natural = Stop.NO_SPLIT if node.mistakes else Stop.PURE
                reason = like.setting_.rules.fired(depth, len(y), gain) if cut else natural
                label = classes[int(part.get("label", 0))]
                nodes.append(node._replace(label=label, reason=reason or NO_RULE, reduction=gain))
                continue
            left, children = X[:, cut[0]] <= cut[1], range(len(waiting), len(waiting) + 2)
            for side, goes in (("left", left), ("right", ~left)):
                waiting.append((part.get(side, {}), X[goes], y[goes], depth + 1))
            nodes.append(node._replace(reduction=gain, question=Branching(*cut), children=children))
        tree = copy.copy(like)
        tree.encoding_, tree.layout_ = rows.encoding, Layout.of(rows.X)
        tree.nodes_ = tuple(
            prune(nodes, like.leaf_cost) if like.leaf_cost and not deeper else nodes
        )
        return tree


def _limits(tree: Tree) -> tuple[Any, Any, float]:
    reduction = tree.min_error_reduction
    return tree.max_depth, tree.min_node_size, _ERROR_RULE_OFF if reduction is None else reduction


def _best_split(X: Floats, y: Indices) -> Any:
    question = Tree(max_depth=1, min_node_size=None).fit(X, y).root.question if len(y) else None
    return None if question is None else question[:2]


def _reduction(X: Floats, y: Indices, cut: Cut) -> float | None:
    """None unless the cut sends some rows each way."""
    if cut is None or not 0 <= cut[0] < X.shape[1]:
        return None
    left = X[:, cut[0]] <= cut[1]
    return reference.error_reduction([y[left], y[~left]]) if left.any() and not left.all() else None


def _on_nodes(
    yours: LearnerFunction[Any], cases: Iterator[Case], agreed: dict[int, bool]
) -> Answer[Any]:
    """Try a function at each node, and add to `agreed` whether it was right there."""
    answer = yours.run(lambda f: [(at, f(*arguments), right) for at, arguments, right in cases])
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


def _mistakes(tree: Tree, shown: Collection[int]) -> Iterator[Case]:
    for position in sorted(shown):
        node = tree.nodes[position]
        yield position, (_labels(tree, node),), node.mistakes


def _splittable(tree: Tree, deeper: Tree, shown: Collection[int]) -> Iterator[tuple[int, Node]]:
    """Each node shown that has a best split, as it is in the deeper tree."""
    twins = [0]
    for position, node in enumerate(tree.nodes):
        twin = deeper.nodes[twins[position]]
        twins.extend(twin.children if node.children else ())
        if twin.children and position in shown:
            yield position, twin


def _reductions(deeper: Tree, nodes: Iterator[tuple[int, Node]]) -> Iterator[Case]:
    for position, node in nodes:
        children = [_labels(deeper, deeper.nodes[child]) for child in node.children]
        yield position, (children,), node.reduction


def _stops(nodes: Iterator[tuple[int, Node]], limits: tuple[Any, Any, float]) -> Iterator[Case]:
    for position, node in nodes:
        arguments = (node.depth, node.rows, node.reduction or 0.0, *limits)
        yield position, arguments, reference.should_stop(*arguments)

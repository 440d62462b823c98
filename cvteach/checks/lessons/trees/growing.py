"""`grow_tree`: every node of the answer's tree is held to the rules, on the rows that reach it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits.recording import MISMATCHED_Y
from cvteach.checks.engine.call import Call, Crashed
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Misuse, Symptom, Wrong
from cvteach.checks.engine.values import same
from cvteach.checks.engine.wording import show
from cvteach.checks.lessons.trees import splitting
from cvteach.checks.lessons.trees.counting import NOT_THE_MAJORITY, Labels
from cvteach.checks.lessons.trees.reduction import COUNT_FOR_RATE, DIVIDED_TWICE
from cvteach.checks.lessons.trees.splitting import Question, Table, table
from cvteach.checks.lessons.trees.stopping import TOO_DEEP, TOO_SHALLOW
from cvteach.core.tree.rules import Rules
from cvteach.reference import best_split, error_reduction, should_stop

Node = dict[str, Any]

SHARED_DEPTH = Mistake(
    "shared-depth-counter",
    "Shared one depth counter between branches",
    "One branch has used up depth for the other. Give each call its own depth as an argument.",
)
DEPTH_NOT_COUNTED = Mistake(
    "depth-not-counted",
    "Did not count the depth on the way down",
    "Each child, left and right, is one level deeper than its parent.",
)
DEPTH_COUNTED_TWICE = Mistake(
    "depth-counted-twice",
    "Counted a level twice",
    "Each child is exactly one level deeper than its parent, and `max_depth` stays as it is.",
)
WRONG_SIZE = Mistake(
    "wrong-node-size",
    "Gave the size rule the wrong number of rows",
    "The rule asks about the rows at this node: not the whole table's, not a child's, and not "
    "its columns or entries.",
)
WRONG_REDUCTION = Symptom(
    "wrong-reduction",
    "Gave the error rule the wrong reduction",
    "It needs the `error_reduction` of the labels of this node's two children.",
)
SPLIT_PURE_NODE = Mistake(
    "split-a-pure-node",
    "Split a node whose labels agree",
    "That is a natural stop, and `should_stop` does not know of it. Test for it yourself.",
)
GREW_PAST_RULE = Symptom(
    "grew-past-a-rule",
    "Split a node that a rule stops",
    "Ask `should_stop` at every node, with its six arguments in order, and act on its answer.",
)
STOPPED_TOO_SOON = Symptom(
    "stopped-too-soon",
    "Made a leaf where no rule stops",
    "Five things make a leaf. Have you added a sixth, or mixed up `should_stop`'s arguments?",
)
STOP_INVERTED = Mistake(
    "stop-inverted",
    "Did the opposite of what should_stop said",
    "True means that the node becomes a leaf.",
)
BRANCHES_SWAPPED = Mistake(
    "branches-swapped", "Swapped left and right", "Rows at or below the threshold go left."
)
SAME_ROWS_TWICE = Mistake(
    "same-rows-for-both-children",
    "Grew both children from the same rows",
    "Each row goes one way only. Which rows does the left call get, and which the right?",
)
NOT_THE_BEST_SPLIT = Symptom(
    "not-this-nodes-split",
    "Used a split that is not the best for the node's rows",
    "Call `best_split` at every node, on the rows of `X` and `y` that reach that node.",
)

_OTHER_LABEL = replace(
    NOT_THE_MAJORITY,
    advice="A leaf counts the labels of its own rows: not the whole table's, nor just the first.",
)
_DEEPEST = 200  # a dict that contains itself goes on for ever
_OFF = {"max_depth": 99, "min_node_size": 0, "min_error_reduction": -1.0}


def _case(data: Inputs, **rules: float) -> Inputs:
    return {**data, **_OFF, **rules, "best_split": best_split, "should_stop": should_stop}


def _cases(rng: Generator) -> Iterator[Inputs]:
    stripes, xor = table("00110011", "01234567"), table("0110", "0011", "0101")
    yield _case(table("001", "123"))
    yield _case(table("111", "123"))
    yield _case(table("100", "123"), max_depth=0)
    for labels in ("0110", "01222031", "11020"):  # rows alike, with the majority in various places
        yield _case(table(labels, "1" * (len(labels) - 1) + "2"))
    for depth in (1, 2, 3):
        yield _case(xor, max_depth=depth)
        # In `xor`, a node's depth happens to be its column. Here it is not.
        yield _case(table("01010101", "00000000", "01234567"), max_depth=depth)
        yield _case(table("01010101", "01234567"), max_depth=depth)
    yield _case(xor, min_error_reduction=0.0)
    for size in (8, 6, 5, 4):
        yield _case(stripes, min_node_size=size)
    for size in (4, 3, 2):  # with two columns, the rows are neither `X.size` nor `X.shape[1]`
        yield _case(xor, min_node_size=size)
    for gain in (0.25, 0.2):
        yield _case(stripes, min_error_reduction=gain)
    yield _case(table("00001011", "01234567"), min_error_reduction=0.2)
    yield _case(table("000000111112", "000000111112"), min_error_reduction=0.1)
    yield _case(table("00112233", "00001111", "00110011"), max_depth=2)
    yield _case(table("01234567", "00001111", "00110011", "01010101"), max_depth=2)
    for rows, depth, size, gain in [(12, 99, 0, -1), (12, 3, 3, 0.013), (24, 4, 4, 0.107)]:
        data = splitting.random_table(rows, rng)
        data["y"] = np.array(["safe", "risky", "late"])[data["y"]]
        yield _case(data, max_depth=depth, min_node_size=size, min_error_reduction=gain)


def _read(value: Any, depth: int = 0) -> Node:
    wanted = 'a dict with "label", or one with "column", "threshold", "left" and "right",'
    if not isinstance(value, Mapping) or depth > _DEEPEST:
        raise reading.misshapen(value, wanted)
    if value.get("left") is None and np.isscalar(value.get("label")):
        return {"label": value["label"]}
    if not {"column", "threshold", "left", "right"} <= value.keys():
        raise reading.misshapen(value, wanted)
    return {
        "column": reading.whole_number(value["column"]),
        "threshold": reading.number(value["threshold"]),
        "left": _read(value["left"], depth + 1),
        "right": _read(value["right"], depth + 1),
    }


def _audit(node: Node, X: Table, y: Labels, rules: Rules, path: tuple[str, ...] = ()) -> None:
    """Raise `Wrong` at the first node that breaks a rule."""
    place = f"the node at root → {' → '.join(path)}" if path else "the root"
    place += f" (depth {len(path)}, labels {show(y)})"
    counts = Counter(y.tolist())
    best = min(splitting.options(X, y), key=lambda option: option.mistakes, default=None)
    gain = error_reduction([best.left, best.right]) if best else 0.0
    fired = rules.fired(len(path), len(y), gain)
    if "label" in node:
        if counts[node["label"]] < max(counts.values()):
            raise Wrong(f"{place} predicts {show(node['label'])}.", _OTHER_LABEL)
        if len(counts) > 1 and best and not fired:
            problem = f"{place} is a leaf, but no rule stops it: its best split gains {gain:.3g}."
            raise Wrong(problem, STOPPED_TOO_SOON)
        return
    if len(counts) == 1:
        raise Wrong(f"{place} is split.", SPLIT_PURE_NODE)
    if fired and best:
        raise Wrong(f"{place} is split, but `{fired}` stops it.", GREW_PAST_RULE)
    column, threshold = node["column"], node["threshold"]
    left = X[:, column] <= threshold if 0 <= column < X.shape[1] else np.zeros(len(y), bool)
    if left.all() or not left.any() or error_reduction([y[left], y[~left]]) < gain:
        raise Wrong(f"{place} has the split {show((column, threshold))}.", NOT_THE_BEST_SPLIT)
    _audit(node["left"], X[left], y[left], rules, (*path, "left"))
    _audit(node["right"], X[~left], y[~left], rules, (*path, "right"))


def _judge(call: Call) -> None:
    questions: list[Question | None] = []

    def logged(X: Table, y: Labels) -> Question | None:
        if len(X) != len(y):
            raise Misuse(f"best_split got {len(X)} rows of X and {len(y)} of y.", MISMATCHED_Y)
        questions.append(best_split(np.asarray(X), np.asarray(y)))
        return questions[-1]

    try:
        tree = call.run(best_split=logged)
    except Crashed as crash:
        if isinstance(crash.error, TypeError) and questions[-1:] == [None]:
            crash.mistake = splitting.NO_SPLIT_UNHANDLED
        raise
    try:
        _audit(tree, call["X"], call["y"], Rules(*(call[name] for name in _OFF)))
    except Wrong as wrong:
        if same(_mirrored(tree), call.expected()):
            wrong.mistake = BRANCHES_SWAPPED
        elif _has_twin_children(call):
            wrong.mistake = SAME_ROWS_TWICE
        elif wrong.mistake in (GREW_PAST_RULE, STOPPED_TOO_SOON):
            wrong.mistake = _depth_cause(call) or _argument_cause(call) or wrong.mistake
        raise


def _mirrored(node: Node) -> Node:
    if "label" in node:
        return node
    return {**node, "left": _mirrored(node["right"]), "right": _mirrored(node["left"])}


def _leaf_depths(node: Node) -> list[int]:
    if "label" in node:
        return [0]
    return [1 + depth for side in ("left", "right") for depth in _leaf_depths(node[side])]


def _halving(rows: int, **rules: float) -> Inputs:
    """An input whose tree is perfectly balanced: all labels differ, and each split halves."""

    def halve(X: Table, y: Labels) -> Question | None:
        return (0, float(np.mean(X))) if len(y) > 1 else None

    data = {"X": np.column_stack([np.arange(float(rows))] * 2), "y": np.arange(rows)}
    return {**_case(data, **rules), "best_split": halve}


def _has_twin_children(call: Call) -> bool:
    tree = call.probe(**_halving(8, max_depth=4))
    if tree is None or "label" in tree:
        return False
    return "threshold" in tree["left"] and same(tree["left"], tree["right"])


def _depth_cause(call: Call) -> Mistake | None:
    """Read the depths of the leaves where all should be 4, and could be 6."""
    tree = call.probe(**_halving(64, max_depth=4))
    if tree is None or tree.get("threshold") != 31.5:
        return None
    depths = set(_leaf_depths(tree))
    if len(depths) > 1 and max(depths) > 4:
        return DEPTH_NOT_COUNTED
    if len(depths) > 1:  # a shared counter has run out by the time it reaches the second child
        return SHARED_DEPTH if 1 in depths else DEPTH_COUNTED_TWICE
    if depths == {6}:
        by_size = call.probe(**_halving(64, min_node_size=64))
        return DEPTH_NOT_COUNTED if by_size and "label" in by_size else None
    return {5: TOO_DEEP, 3: TOO_SHALLOW, 2: DEPTH_COUNTED_TWICE}.get(depths.pop())


def _argument_cause(call: Call) -> Mistake | None:
    """Listen to what `should_stop` is told of nodes of 8 and 4 rows that each save a mistake."""
    heard: list[tuple[Any, Any]] = []

    def listen(depth: Any, n_rows: Any, reduction: Any, *limits: Any, **named: Any) -> bool:
        heard.append((n_rows, reduction))
        return False

    tree = call.probe(**{**_halving(8), "should_stop": listen})
    if tree is None or not heard:
        return None
    if "label" in tree:
        told_to_stop = call.probe(**{**_halving(8), "should_stop": lambda *_, **__: True})
        return STOP_INVERTED if told_to_stop and "label" not in told_to_stop else None
    if not same(heard[0][0], 8) or not any(same(rows, 4) for rows, _ in heard):
        return WRONG_SIZE
    gains = [gain for rows, gain in heard if same(rows, 4)]
    for gain, mistake in [(1 / 4, None), (1 / 16, DIVIDED_TWICE), (1, COUNT_FOR_RATE)]:
        if any(same(gain, given) for given in gains):
            return mistake
    return WRONG_REDUCTION


GROW_TREE = Exercise(
    name="grow_tree",
    contract='Return {"label": majority} for a node that stops, and otherwise a dict of "column", '
    '"threshold", "left" and "right", where the last two are trees.',
    cases=_cases,
    reference=reference.grow_tree,
    judge=_judge,
    read=_read,
    hints=(
        "Write what happens at one node, and trust the same function to deal with its children.",
        "Define `grow(X, y, depth)` inside `grow_tree`, where it can see the limits, and finish "
        "with `return grow(X, y, 0)`.",
        "In `grow`: return a leaf if the labels agree or `best_split` gives None. Make the mask of "
        "the left rows, work out the reduction, and return a leaf if `should_stop` says so. "
        "Otherwise return the dict, growing each side's rows at `depth + 1`.",
    ),
    shortcuts=splitting.TREES,
    revisit="06-trees: Grow the tree",
)

"""`should_stop`: the three early rules, each tried on both sides of its boundary."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.engine.call import Call, Crashed, matches_reference
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Symptom, Wrong
from cvteach.checks.engine.variants import Family

TOO_DEEP = Mistake(
    "one-level-too-deep",
    "Grows one level too deep",
    "The root has depth 0, and a node at `max_depth` is already as deep as a node may be.",
)
TOO_SHALLOW = Mistake(
    "one-level-too-shallow",
    "Stops one level too soon",
    "The root has depth 0, so `max_depth=1` allows one split.",
)
STRICT_SIZE = Mistake(
    "strict-size-rule",
    "Splits a node of exactly min_node_size rows",
    "The boundary belongs to the rule: a node of exactly that size stops.",
)
STRICT_REDUCTION = Mistake(
    "strict-reduction-rule",
    "Splits for a gain of exactly min_error_reduction",
    "The boundary belongs to the rule. Otherwise a threshold of 0 would never stop anything.",
)
ONLY_AT_BOUNDARY = Mistake(
    "fires-only-on-equality",
    "A rule fires only exactly on its limit",
    "A node that is past the limit has to stop too.",
)
RULE_MISSING = Mistake(
    "rule-missing",
    "One rule never fires",
    "There are three rules. Does each get its turn before you return False, and can a later "
    "`else` undo it?",
)
RULE_REVERSED = Mistake(
    "rule-reversed",
    "A comparison points the wrong way",
    "A node stops when it is deep, when it is small, or when its split gains little.",
)
ALL_RULES_NEEDED = Mistake(
    "and-for-or", "Stops only when several rules agree", "Any one rule is enough to stop a node."
)
INVERTED = Mistake(
    "answer-inverted", "Returned whether to go on", "True means that the node stops."
)
ZERO_TURNS_OFF = Mistake(
    "zero-turns-rule-off",
    "Took a limit of 0 for no limit",
    "0 is a limit like any other, but `if limit` treats it as false.",
)
WRONG_LIMIT = Symptom(
    "wrong-limit",
    "A rule fires at the wrong place",
    "Take each limit from the arguments. By the task, which is the first value that stops a node?",
)

_Nodes = Callable[..., Inputs]
_LIMITS = {"max_depth": 4, "min_node_size": 10, "min_error_reduction": 0.01}
# For each rule: well clear of its limit, just clear, on it, just past it and well past it.
_STEPS: dict[str, tuple[float, ...]] = {
    "depth": (1, 3, 4, 5, 9),
    "n_rows": (50, 11, 10, 9, 2),
    "reduction": (0.3, 0.0101, 0.01, 0.0099, 0.0),
}
_CLEAR = {name: steps[0] for name, steps in _STEPS.items()}
_STRICT = {"depth": TOO_DEEP, "n_rows": STRICT_SIZE, "reduction": STRICT_REDUCTION}


def _node(deep: str, small: str, **changes: float) -> Inputs:
    """A node as far from these rules' limits as the changed numbers are from the lesson's."""
    node = {**_CLEAR, **_LIMITS, **changes}
    size = node["min_node_size"]
    node["depth"] = max(0, node["depth"] + {"questions": 1, "levels": -1}.get(deep, 0))
    node["n_rows"] = max(1, node["n_rows"] + {"both": size - 1, "average": size}.get(small, 0))
    return node


def _cases(rng: Generator, node: _Nodes) -> Iterator[Inputs]:
    for name, steps in _STEPS.items():
        for value in steps:
            yield node(**{name: value})
    for values in product(*((steps[1], steps[3]) for steps in _STEPS.values())):
        yield node(**dict(zip(_STEPS, values, strict=True)))
    yield node(depth=0, max_depth=0)
    yield node(reduction=0.0, min_error_reduction=0.0)
    yield node(depth=0, n_rows=2, reduction=0.0, min_node_size=0, min_error_reduction=-1.0)
    yield node(n_rows=1, min_node_size=0)
    depth, rows, gain = int(rng.integers(6, 30)), int(rng.integers(15, 100)), rng.integers(3, 20)
    limits = {"max_depth": depth, "min_node_size": rows, "min_error_reduction": int(gain) / 100}
    for a, b, c in product((1, 0), repeat=3):
        yield node(depth=depth - a, n_rows=rows + b, reduction=int(gain + c) / 100, **limits)


def _read(value: Any) -> bool:
    if isinstance(value, np.ndarray) and value.size == 1:  # as `np.where` gives
        value = value.item()
    if not isinstance(value, bool | np.bool_ | int | np.integer) or value not in (0, 1):
        raise reading.misshapen(value, "True or False")
    return bool(value)


def _judge(call: Call, node: _Nodes, renamed: Mapping[Any, Mistake], strict: bool) -> None:
    try:
        matches_reference(call)
    except Crashed:
        raise
    except Wrong as wrong:
        far_too_deep = node(depth=99)
        if not wrong.mistake and call.probe(**far_too_deep) is None:
            call.run(**far_too_deep)  # `|` between bare comparisons crashes only here
        cause = wrong.mistake or _cause(call, node, strict)
        wrong.mistake = renamed.get(cause, cause)
        raise


def _cause(call: Call, node: _Nodes, strict: bool) -> Mistake | None:
    """Move one number at a time across its limit, and read the pattern of stops."""
    patterns = {
        name: "".join("x" if call.probe(**node(**{name: value})) else "." for value in steps)
        for name, steps in _STEPS.items()
    }
    if strict:  # the limit itself is clear, so the pattern begins one step later
        later = {"...xx": "..xxx", "..xxx": ".xxxx"}
        patterns["reduction"] = later.get(patterns["reduction"], patterns["reduction"])
    found = list(patterns.values())
    if all(pattern in ("xx...", "xxx..") for pattern in found):
        return INVERTED
    if any(pattern in ("xx...", "xxx..") for pattern in found):
        return RULE_REVERSED
    all_past = node(**{name: steps[-1] for name, steps in _STEPS.items()})
    if set(found) == {"xxxxx"}:  # two or three reversed rules hide each other
        return None if call.probe(**all_past) else RULE_REVERSED
    if found.count(".....") > 1 and _stops_when_two_fire(call, patterns, node):
        return ALL_RULES_NEEDED
    for name, pattern in patterns.items():
        if pattern != "..xxx":
            return _misplaced(name, pattern)
    if all(call[name] == limit for name, limit in _LIMITS.items()):
        return None  # each rule is right alone, so the fault is in how they are joined
    return ZERO_TURNS_OFF if call.expected() and 0 in map(call.inputs.get, _LIMITS) else WRONG_LIMIT


def _stops_when_two_fire(call: Call, patterns: dict[str, str], node: _Nodes) -> bool:
    silent = {name: _STEPS[name][-1] for name, pattern in patterns.items() if pattern == "....."}
    return bool(call.probe(**node(**silent)))


def _misplaced(name: str, pattern: str) -> Mistake | None:
    known = {
        "...xx": _STRICT[name],
        "..x..": ONLY_AT_BOUNDARY,
        ".....": RULE_MISSING,
        "xxxxx": None,
    }
    return TOO_SHALLOW if (name, pattern) == ("depth", ".xxxx") else known.get(pattern, WRONG_LIMIT)


def _exercise(deep: str, small: str, gain: str) -> Exercise:
    node = partial(_node, deep, small)
    as_in_lesson = (TOO_DEEP, TOO_SHALLOW, STRICT_SIZE)  # their advice states the lesson's limits
    renamed = dict.fromkeys(() if deep == "depth" else as_in_lesson, WRONG_LIMIT)
    return Exercise(
        name="should_stop",
        contract="Return True if the depth is at least `max_depth`, or the rows are at most "
        "`min_node_size`, or the reduction is at most `min_error_reduction`; otherwise False.",
        cases=partial(_cases, node=node),
        reference=reference.should_stop,
        judge=partial(_judge, node=node, renamed=renamed, strict=gain == "less than"),
        read=_read,
        hints=(
            "Write each rule as one comparison between a number and its limit.",
            "For each rule, ask what should happen when the two are exactly equal.",
            "Depth has an upper limit and the other two have lower limits. All three comparisons "
            "include equality. Join them with `or`, and return the result.",
        ),
        shortcuts=("cvteach.should_stop", "cvteach.Rules"),
        revisit="06-trees: Three ways to stop early",
    )


def _answer(
    depth: int,
    n_rows: int,
    reduction: float,
    max_depth: int,
    min_node_size: int,
    min_error_reduction: float,
    *,
    deep: str = "depth",
    small: str = "rows",
    gain: str = "at most",
) -> bool:
    if deep == "questions":
        too_deep = depth > max_depth
    elif deep == "levels":
        too_deep = depth + 2 > max_depth
    else:
        too_deep = depth >= max_depth
    if small == "both":
        too_small = n_rows < 2 * min_node_size
    elif small == "average":
        too_small = n_rows / 2 <= min_node_size
    else:
        too_small = n_rows <= min_node_size
    too_little = (
        reduction < min_error_reduction if gain == "less than" else reduction <= min_error_reduction
    )
    return too_deep or too_small or too_little


SHOULD_STOP = Family(
    build=_exercise,
    answer=_answer,
    task="A tree's node lies at `depth` and holds `n_rows` rows. Its best split, into two "
    "children, would lower its error rate by `reduction`. Return `True` if any of the three rules "
    "below stops it from splitting, and otherwise `False`. All six arguments are numbers. Do not "
    "call cvteach's own `should_stop`.",
    twists={
        "deep": {
            "questions": "The root has depth 1. Each split asks a question, and a path from the "
            "root may ask at most `max_depth` of them. A node stops if its own would pass that "
            "limit.",
            "levels": "The root has depth 0, and the tree may have at most `max_depth` levels, "
            "with the root's as the first. A node stops if its children would lie below those "
            "levels.",
        },
        "small": {
            "both": "A node stops if it has too few rows to give both children `min_node_size` "
            "rows each.",
            "average": "A node stops if its two children would have, on average, at most "
            "`min_node_size` rows.",
        },
        "gain": {
            words: f"A node stops if the reduction is {words} `min_error_reduction`."
            for words in ("at most", "less than")
        },
    },
    hints=(
        "Write each rule as one comparison between a number and its limit.",
        "Draw a tree with `max_depth=2`, and write each node's depth beside it. Which may split?",
        "For each rule, find the last value that may split and the first that stops, and try your "
        "comparison on both. Join the three comparisons with `or`.",
    ),
).lesson

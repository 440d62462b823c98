"""`should_stop`: the three early rules, each tried on both sides of its boundary."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.engine.call import Call, Crashed, matches_reference
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Wrong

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
    "There are three rules. Does each get its turn before you return False?",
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
WRONG_LIMIT = Mistake(
    "wrong-limit",
    "A rule fires at the wrong place",
    "Compare each number, as it is, with its own limit from the arguments.",
)

_LIMITS = {"max_depth": 4, "min_node_size": 10, "min_error_reduction": 0.01}
# For each rule: well clear of its limit, just clear, on it, just past it and well past it.
_STEPS: dict[str, tuple[float, ...]] = {
    "depth": (1, 3, 4, 5, 9),
    "n_rows": (50, 11, 10, 9, 2),
    "reduction": (0.3, 0.0101, 0.01, 0.0099, 0.0),
}
_CLEAR = {name: steps[0] for name, steps in _STEPS.items()}
_STRICT = {"depth": TOO_DEEP, "n_rows": STRICT_SIZE, "reduction": STRICT_REDUCTION}


def _node(**changes: float) -> Inputs:
    return {**_CLEAR, **_LIMITS, **changes}


def _cases(rng: Generator) -> Iterator[Inputs]:
    for name, steps in _STEPS.items():
        for value in steps:
            yield _node(**{name: value})
    for values in product(*((steps[1], steps[3]) for steps in _STEPS.values())):
        yield _node(**dict(zip(_STEPS, values, strict=True)))
    yield _node(depth=0, max_depth=0)
    yield _node(reduction=0.0, min_error_reduction=0.0)
    yield _node(depth=0, n_rows=2, reduction=0.0, min_node_size=0, min_error_reduction=-1.0)
    yield _node(n_rows=1, min_node_size=0)
    depth, rows, gain = int(rng.integers(6, 30)), int(rng.integers(15, 100)), rng.integers(3, 20)
    limits = {"max_depth": depth, "min_node_size": rows, "min_error_reduction": int(gain) / 100}
    for a, b, c in product((1, 0), repeat=3):
        yield _node(depth=depth - a, n_rows=rows + b, reduction=int(gain + c) / 100, **limits)


def _read(value: Any) -> bool:
    if isinstance(value, np.ndarray) and value.size == 1:  # as `np.where` gives
        value = value.item()
    if not isinstance(value, bool | np.bool_ | int | np.integer) or value not in (0, 1):
        raise reading.misshapen(value, "True or False")
    return bool(value)


def _judge(call: Call) -> None:
    try:
        matches_reference(call)
    except Crashed:
        raise
    except Wrong as wrong:
        far_too_deep = _node(depth=99)
        if not wrong.mistake and call.probe(**far_too_deep) is None:
            call.run(**far_too_deep)  # `|` between bare comparisons crashes only here
        wrong.mistake = wrong.mistake or _cause(call)
        raise


def _cause(call: Call) -> Mistake | None:
    """Move one number at a time across its limit, and read the pattern of stops."""
    patterns = {
        name: "".join("x" if call.probe(**_node(**{name: value})) else "." for value in steps)
        for name, steps in _STEPS.items()
    }
    found = list(patterns.values())
    if all(pattern in ("xx...", "xxx..") for pattern in found):
        return INVERTED
    if any(pattern in ("xx...", "xxx..") for pattern in found):
        return RULE_REVERSED
    all_past = _node(**{name: steps[-1] for name, steps in _STEPS.items()})
    if set(found) == {"xxxxx"}:  # two or three reversed rules hide each other
        return None if call.probe(**all_past) else RULE_REVERSED
    if found.count(".....") > 1 and _stops_when_two_fire(call, patterns):
        return ALL_RULES_NEEDED
    for name, pattern in patterns.items():
        if pattern != "..xxx":
            return _misplaced(name, pattern)
    if all(call[name] == limit for name, limit in _LIMITS.items()):
        return None  # each rule is right alone, so the fault is in how they are joined
    return ZERO_TURNS_OFF if call.expected() and 0 in map(call.inputs.get, _LIMITS) else WRONG_LIMIT


def _stops_when_two_fire(call: Call, patterns: dict[str, str]) -> bool:
    silent = {name: _STEPS[name][-1] for name, pattern in patterns.items() if pattern == "....."}
    return bool(call.probe(**_node(**silent)))


def _misplaced(name: str, pattern: str) -> Mistake | None:
    known = {
        "...xx": _STRICT[name],
        "..x..": ONLY_AT_BOUNDARY,
        ".....": RULE_MISSING,
        "xxxxx": None,
    }
    return TOO_SHALLOW if (name, pattern) == ("depth", ".xxxx") else known.get(pattern, WRONG_LIMIT)


SHOULD_STOP = Exercise(
    name="should_stop",
    contract="Return True if the depth is at least `max_depth`, or the rows are at most "
    "`min_node_size`, or the reduction is at most `min_error_reduction`; otherwise False.",
    cases=_cases,
    reference=reference.should_stop,
    judge=_judge,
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

"""`error_reduction`: what a split saves."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits.clues import MEASURED_WRONGLY
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.common_mistakes import NEGATED
from cvteach.checks.engine.exercise import Clue, Exercise, Inputs, Mistake, Symptom, Vague, Wrong
from cvteach.checks.engine.variants import Family
from cvteach.checks.lessons.trees.counting import (
    ACCURACY_FOR_ERROR,
    CODINGS,
    TWO_CLASSES_ONLY,
    Labels,
    class_counts,
    drawn_digits,
    judge_counting,
    spelled,
)
from cvteach.core import tree as library
from cvteach.reference import node_mistakes

Children = Sequence[Labels]

DIVIDED_TWICE = Mistake(
    "divided-twice",
    "Divided by the node's size twice",
    "A rate has been divided by the rows already. Which of your numbers are counts?",
)
COUNT_FOR_RATE = Mistake(
    "count-for-rate",
    "Used a count in place of a rate",
    "Saving 3 mistakes means more among 10 rows than among 1,000. Divide all of it by the rows.",
)
ONE_DIVIDED = Mistake(
    "one-term-divided",
    "Divided only one of the two counts by the rows",
    "Both have to become rates. If you divide once, are there brackets round the difference?",
)
CHILDREN_UNWEIGHTED = Mistake(
    "children-unweighted",
    "Gave small and large children the same weight",
    "The error after a split is a share of all the node's rows. Add up mistakes, not rates.",
)
NO_SUBTRACTION = Mistake(
    "error-for-reduction",
    "Returned an error, not its reduction",
    "You need two error rates, before the split and after it, and then their difference.",
)
RELATIVE = Mistake(
    "relative-reduction",
    "Measured the reduction against the error before",
    "From 0.5 to 0.25 is a reduction of 0.25 here, not of a half.",
)
CHILD_SKIPPED = Mistake(
    "child-skipped",
    "Left out some of the children",
    "There can be any number of children, and each adds its rows and its mistakes.",
)
# Several slips give 0 on every input, so the name says no more than that.
ALWAYS_ZERO = Symptom(
    "reduction-always-zero",
    "Found no gain in any split",
    "Before the split, all rows share one prediction. After it, each child makes its own. "
    "If your two counts do differ, is `//` or `int` rounding the rate down?",
)
OTHER_IMPURITY = Mistake(
    "impurity-for-error",
    "Used Gini impurity or entropy in place of error",
    "Trees often do, but this task counts the rows that the majority gets wrong.",
)
WRONG_NODE_ROWS = Mistake(
    "wrong-node-rows",
    "Divided by something other than the node's rows",
    "`len(children)` counts children. The node holds the rows of all of them together.",
)
WRONG_PARENT = Mistake(
    "wrong-parent",
    "Took a child for the node itself",
    "Every array is a child. The node before the split is all of them joined.",
)
AFTER_WRONG = Vague(
    "error-after-wrong",
    "Worked out the error after the split wrongly",
    "Your function is right when no child makes a mistake. How does each child's error count?",
)
BEFORE_WRONG = replace(
    MEASURED_WRONGLY,
    advice="Your function is wrong even when no child makes a mistake. Print the error before the "
    "split: it comes from all the children's rows, joined.",
)
NOT_CORRECTED = Mistake(
    "rate-not-corrected",
    "Corrected only some of the error rates",
    "The same formula gives the node's rate and each child's, from its own mistakes and rows.",
)


def _children(codes: str, coding: Sequence[Any] = CODINGS[1]) -> list[Labels]:
    return [spelled(child, coding) for child in codes.split("|")]


def _reduction_cases(rng: Generator) -> Iterator[Inputs]:
    fixed = ["0001000|11011", "111|01000", "000|11", "0010|001", "00|11|1", "0010|11011|10100"]
    fixed += ["00120|2212|110", "012|120|201", "0|1|2|3|33", "11|111", "01|11|000"]
    for codes in fixed:
        yield {"children": _children(codes)}
    for coding in CODINGS:
        yield {"children": _children(fixed[0], coding)}
        for count in (2, 3, 5):
            codes = "|".join(drawn_digits(rng, 20 * count, 4) for _ in range(count))
            yield {"children": _children(codes, coding)}
    for codes in ("0001||11011", "|0010", "000|110|"):
        yield {"children": _children(codes)}


def _pure_children(case: Inputs) -> Inputs:
    node = np.concatenate(case["children"])
    return {"children": [node[node == label] for label in np.unique(node)]}


def gini(labels: Labels) -> float:
    """The chance that two rows, drawn with replacement, have different labels."""
    return 1 - sum((count / len(labels)) ** 2 for count in class_counts(labels))


def _entropy(labels: Labels) -> float:
    shares = np.divide(class_counts(labels), len(labels))
    return float(-(shares * np.log2(shares)).sum())


def _rate(labels: Labels) -> float:
    return node_mistakes(labels) / len(labels)


def _rows(children: Children) -> int:
    return sum(map(len, children))


def _before(children: Children, impurity: Callable[[Labels], float] = _rate) -> float:
    return impurity(np.concatenate(children))


def _after(children: Children, impurity: Callable[[Labels], float] = _rate) -> float:
    return sum(len(child) * impurity(child) for child in children) / _rows(children)


def _fall(impurity: Callable[[Labels], float]) -> Callable[[Children], float]:
    return lambda children: _before(children, impurity) - _after(children, impurity)


def _rates(children: Children) -> NDArray[np.float64]:
    return np.array([_rate(child) for child in children])


_BACKWARDS = replace(
    NEGATED, advice="Is it before minus after? And are both error rates, not accuracies?"
)
# This fails on an empty child, so an answer that also does is still named for its formula.
_reduction = _fall(_rate)
_WRONG_REDUCTIONS: list[tuple[Mistake, Callable[[Children], Any]]] = [
    (_BACKWARDS, lambda c: -_reduction(c)),
    (DIVIDED_TWICE, lambda c: _reduction(c) / _rows(c)),
    (DIVIDED_TWICE, lambda c: _before(c) - _after(c) / _rows(c)),
    (DIVIDED_TWICE, lambda c: _before(c) / _rows(c) - _after(c)),
    (DIVIDED_TWICE, lambda c: _before(c) - _rates(c).sum() / _rows(c)),
    (DIVIDED_TWICE, lambda c: (_before(c) - _rates(c).sum()) / _rows(c)),
    (
        DIVIDED_TWICE,
        lambda c: _before(c) - sum(len(y) * node_mistakes(y) for y in c) / _rows(c) ** 2,
    ),
    (COUNT_FOR_RATE, lambda c: _reduction(c) * _rows(c)),
    (ONE_DIVIDED, lambda c: _before(c) - _after(c) * _rows(c)),
    (ONE_DIVIDED, lambda c: _before(c) * _rows(c) - _after(c)),
    (COUNT_FOR_RATE, lambda c: _before(c) - sum(len(y) * node_mistakes(y) for y in c) / _rows(c)),
    (CHILDREN_UNWEIGHTED, lambda c: _before(c) - _rates(c).mean()),
    (CHILDREN_UNWEIGHTED, lambda c: _before(c) - _rates(c).sum()),
    (ACCURACY_FOR_ERROR, lambda c: _before(c) - (1 - _after(c))),
    (ACCURACY_FOR_ERROR, lambda c: 1 - _before(c) - _after(c)),
    (ACCURACY_FOR_ERROR, lambda c: 1 - _after(c)),
    (NO_SUBTRACTION, _after),
    (NO_SUBTRACTION, _before),
    (NO_SUBTRACTION, lambda c: _before(c) + _after(c)),
    (RELATIVE, lambda c: _reduction(c) / _before(c)),
    (CHILD_SKIPPED, lambda c: _reduction(c[:2])),
    (CHILD_SKIPPED, lambda c: _before(c) - sum(map(node_mistakes, c[:2])) / _rows(c)),
    (CHILD_SKIPPED, lambda c: _before(c) - node_mistakes(c[-1]) / _rows(c)),
    (CHILD_SKIPPED, lambda c: _before(c) - node_mistakes(c[0]) / _rows(c)),
    (CHILD_SKIPPED, lambda c: _before(c) - _rates(c).min()),
    (CHILD_SKIPPED, lambda c: _before(c) - max(map(node_mistakes, c)) / _rows(c)),
    (CHILD_SKIPPED, lambda c: _before(c[:2]) - _after(c) * _rows(c) / _rows(c[:2])),
    (ALWAYS_ZERO, lambda c: 0),
    (OTHER_IMPURITY, _fall(gini)),
    (OTHER_IMPURITY, _fall(_entropy)),
    (TWO_CLASSES_ONLY, _fall(lambda y: class_counts(y)[-1] / len(y))),
    (TWO_CLASSES_ONLY, _fall(lambda y: min(class_counts(y)[1:], default=0) / len(y))),
    (TWO_CLASSES_ONLY, _fall(lambda y: max(class_counts(y)[1:], default=0) / len(y))),
    (WRONG_NODE_ROWS, lambda c: _reduction(c) * _rows(c) / len(c)),
    (WRONG_NODE_ROWS, lambda c: _reduction(c) * _rows(c) / len(c[0])),
    (WRONG_NODE_ROWS, lambda c: _before(c) - _after(c) * _rows(c) / len(c)),
    (WRONG_NODE_ROWS, lambda c: _before(c) - _after(c) / len(c)),
    (WRONG_PARENT, lambda c: _rate(c[0]) - _after(c)),
    (WRONG_PARENT, lambda c: _rate(c[0]) - _after(c[1:])),
]


def _wrong_gains(
    rate: str, weights: str, gain: str
) -> list[tuple[Mistake, Callable[[Children], Any]]]:
    if (rate, weights, gain) == ("plain", "by rows", "difference"):
        return _WRONG_REDUCTIONS
    right = partial(_answer, rate=rate, weights=weights, gain=gain)

    def corrected(y: Labels) -> float:
        mistakes, rows = (0.5, 0) if rate == "half" else (1, 2)
        return (node_mistakes(y) + mistakes) / (len(y) + rows)

    def after(c: Children, of: Callable[[Labels], float] = corrected) -> float:
        return _after(c, of) if weights == "by rows" else float(np.mean([*map(of, c)]))

    def fall(before: float, after: float) -> float:
        return (before - after) / (before if gain == "relative" else 1)

    return [
        (_BACKWARDS, lambda c: -right(c)),
        (DIVIDED_TWICE, lambda c: right(c) / _rows(c)),
        (CHILD_SKIPPED, lambda c: right(c[:2])),
        (NO_SUBTRACTION, after),
        (NOT_CORRECTED, lambda c: fall(_before(c), after(c))),
        (NOT_CORRECTED, lambda c: fall(_before(c, corrected), after(c, _rate))),
        (WRONG_PARENT, lambda c: fall(corrected(c[0]), after(c))),
    ]


def _judge_reduction(call: Call) -> None:
    try:
        judge_counting(call, ["0001000|11011", "110|01000"], _children)
    except Wrong as wrong:
        many = len(call["children"]) > 2
        if many and not wrong.mistake and call.last_outcome.status == "crashed":
            wrong.mistake = CHILD_SKIPPED if call.probe(children=call["children"][:2]) else None
        raise


def _exercise(**twists: str) -> Exercise:
    return Exercise(
        name="error_reduction",
        contract="Return the node's error rate before the split minus its error rate after it. "
        "Both are shares of all the node's rows.",
        cases=_reduction_cases,
        reference=reference.error_reduction,
        judge=_judge_reduction,
        read=reading.number,
        mistakes=[mistake.made_by(like) for mistake, like in _wrong_gains(**twists)],
        clues=[Clue(_pure_children, AFTER_WRONG, BEFORE_WRONG)],
        hints=(
            "The node itself is not given, but its rows are: they are those of all the children.",
            "`np.concatenate(children)` rebuilds the node. Work in counts for as long as you can.",
            "Count the joined node's mistakes, take away the sum of the children's, and divide the "
            "difference once by the node's rows.",
        ),
        shortcuts=("cvteach.error_reduction",),
        revisit="06-trees: What does a split gain?",
    )


def _answer(
    children: Children, *, rate: str = "plain", weights: str = "by rows", gain: str = "difference"
) -> float:
    nodes = [np.concatenate(children), *(child for child in children if len(child))]
    mistakes = np.array([library.node_mistakes(labels) for labels in nodes])
    rows = np.array([len(labels) for labels in nodes])
    if rate == "half":
        rates = (mistakes + 0.5) / rows
    elif rate == "Laplace":
        rates = (mistakes + 1) / (rows + 2)
    else:
        rates = mistakes / rows
    before = rates[0]
    after = np.average(rates[1:], weights=rows[1:]) if weights == "by rows" else rates[1:].mean()
    return float((before - after) / (before or 1) if gain == "relative" else before - after)


ERROR_REDUCTION = Family(
    build=_exercise,
    answer=_answer,
    task="`children` is a list of two or more label arrays, which together hold the rows of a "
    "tree's node. Some may be empty, but not all: leave those out. *Before* is the error rate of "
    "the whole node, and *after* is an average of its children's error rates. Any group of rows "
    "predicts its commonest label, and `library.node_mistakes(labels)` counts the mistakes that "
    "this makes. Do not call `library.error_reduction`.",
    twists={
        "rate": {
            "half": "Small groups flatter a tree, so the error rate of the node, and of each "
            "child, is `(mistakes + 0.5) / rows`.",
            "Laplace": "Small groups flatter a tree, so the error rate of the node, and of each "
            "child, is `(mistakes + 1) / (rows + 2)`.",
        },
        "weights": {
            "by rows": "In the average, each child counts in proportion to its rows.",
            "alike": "In the average, every child counts alike, whatever its size.",
        },
        "gain": {
            "difference": "Return how far the rate falls from before to after. It may be negative.",
            "relative": "Return how far the rate falls from before to after, as a fraction of the "
            "rate before. It may be negative.",
        },
    },
    hints=(
        "The node itself is not given, but its rows are: `np.concatenate(children)` rebuilds it.",
        "Write a small function that gives the error rate of one array of labels.",
        "Use it on the node, and on each child that has rows. Average the children's rates as your "
        "task says, and compare that with the node's.",
    ),
).lesson

"""`node_mistakes`: what a node gets wrong, whatever its labels."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits.twists import WRONG_TIE
from cvteach.checks.engine.call import Call, Crashed, matches_reference
from cvteach.checks.engine.exercise import Clue, Exercise, Inputs, Mistake, Wrong
from cvteach.checks.engine.values import same
from cvteach.checks.engine.variants import Family
from cvteach.reference import node_mistakes

Labels = NDArray[Any]

ACCURACY_FOR_ERROR = Mistake(
    "accuracy-for-error",
    "Measured accuracy in place of error",
    "That measures the rows that are predicted rightly. You need the others.",
)
RATE_FOR_COUNT = Mistake(
    "rate-for-count", "Returned a rate in place of a count", "Count rows, and do not divide."
)
COUNT_FROM_RATE = Mistake(
    "count-from-rate",
    "Cut a rate times the rows down to a whole number",
    "The product can come out as 0.999…, which `int` makes 0. Count rows, and do not divide.",
)
TWO_CLASSES_ONLY = Mistake(
    "two-classes-only",
    "Counted one minority class",
    "With one class there is no minority, and with three there are two. "
    "Every row outside the largest class is a mistake.",
)
NOT_THE_MAJORITY = Mistake(
    "not-the-majority",
    "Predicted a class that is not the commonest",
    "A node predicts the label with the highest count, wherever in the rows it comes. "
    "Mind that `max` of a dict compares its keys.",
)
COUNTED_CLASSES = Mistake(
    "counted-classes", "Counted classes, not rows", "A wrong class can hold many rows."
)
LABEL_FOR_COUNT = Mistake(
    "label-for-count",
    "Returned the majority label",
    "That is what the node predicts. For how many rows is it wrong?",
)
MARGIN = Mistake(
    "majority-margin",
    "Returned the majority's lead",
    "The lead does not matter. How many rows are not in the majority?",
)
PARTICULAR_LABELS = Mistake(
    "particular-labels",
    "Works only for particular labels",
    "Labels can be any text or integers. `np.unique` and `Counter` can count any of them.",
)
ARRAY_AS_LIST = Mistake(
    "array-as-list",
    "Treated an array as a list",
    "The labels are a numpy array: it has no `count`, `+` adds, and `len` says if it is empty.",
)
TIED_MAJORITIES = Mistake(
    "tied-majorities",
    "Let several tied classes all be right",
    "A node predicts one label, even when two are equally common.",
)
POSITION_FOR_COUNT = Mistake(
    "position-for-count",
    "Used the position of the largest count",
    "`argmax` says where the largest count is. You need how large it is.",
)
ALL_ROWS = Mistake(
    "counted-every-row",
    "Counted every row as a mistake",
    "A comparison has an entry for each row, True or False. `len` counts both kinds.",
)
LABELS_AS_COUNTS = Mistake(
    "labels-as-counts",
    "Took the largest label for the largest count",
    "`np.unique` gives the labels first and their counts second; a `Counter` has counts as values.",
)
EMPTY_NODE = Mistake(
    "empty-node",
    "Did not allow for a node with no rows",
    "No rows means no mistakes, and nothing to take a maximum of or divide by.",
)
WRONG_COST = Mistake(
    "cost-misapplied",
    "Applied the class cost wrongly",
    'Your function is right until "risky" turns up. Work this input out by hand: which mistakes '
    "count three times, and what does the node predict?",
)
UNKNOWN_ROWS = Mistake(
    "unknown-rows-mishandled",
    "Mishandled the rows with no known label",
    'Your function is right until "unknown" turns up. Set those rows aside before all else.',
)

_LOANS = ("risky", "safe", "late", "unknown")
CODINGS = [("a", "b", "c", "d"), (0, 1, 2, 3), (-1, 1, 7, -4), ("risky", "safe", "late", "new")]


def spelled(codes: str, coding: Sequence[Any] = CODINGS[1]) -> Labels:
    """One label for each digit."""
    return np.array(coding)[[int(code) for code in codes]]


def drawn_digits(rng: Generator, most_rows: int, classes: int) -> str:
    """Random codes for `spelled`, with classes of uneven size."""
    chances = rng.dirichlet(np.ones(classes))
    return "".join(map(str, rng.choice(classes, rng.integers(1, most_rows), p=chances)))


def class_counts(labels: Labels) -> list[int]:
    """The rows in each class, largest first."""
    return sorted(Counter(labels.tolist()).values(), reverse=True)


def judge_counting(call: Call, samples: list[Any], recode: Callable[..., Any]) -> None:
    """The default judge, which also notices an answer that needs rows, lists or certain labels.

    `samples` are arguments in digits, and `recode(sample, coding)` spells one with labels.
    """
    (name,) = call.inputs

    def works(coding: Sequence[Any]) -> bool:
        inputs = ({name: recode(sample, coding)} for sample in samples)
        return all(same(call.probe(**given), call.expected(**given)) for given in inputs)

    try:
        matches_reference(call)
    except Wrong as wrong:
        many = isinstance(call[name], list)
        parts = [part.tolist() for part in (call[name] if many else [call[name]])]
        as_lists = parts if many else parts[0]
        if any(len(part) == 0 for part in parts):  # these come last, so all else has worked
            wrong.mistake = EMPTY_NODE
        elif len({works(coding) for coding in CODINGS}) > 1:
            wrong.mistake = PARTICULAR_LABELS
        elif isinstance(wrong, Crashed) and same(call.probe(**{name: as_lists}), call.expected()):
            wrong.mistake = ARRAY_AS_LIST
        raise


def _node_cases(rng: Generator) -> Iterator[Inputs]:
    for codes in ("0111011", "10010", "111", "0101", "2012202", "1", "3101213", "001122"):
        yield {"labels": spelled(codes)}
    for rows in (5, 49):  # in floats, (1 - 4 / 5) * 5 and 1 / 49 * 49 fall just short of 1
        yield {"labels": spelled("1".ljust(rows, "0"))}
    for coding in CODINGS:
        for codes in (
            "0111011",
            "10010",
            "2012202",
            drawn_digits(rng, 12, 3),
            drawn_digits(rng, 400, 4),
        ):
            yield {"labels": spelled(codes, coding)}
    yield {"labels": rng.permutation(np.arange(40) % 13)}
    yield {"labels": spelled("")}


def _hardest_part(labels: Labels, predicts: str) -> Mistake | None:
    """The mistake to blame for these labels, if all simpler ones have gone well."""
    if not set(labels) - {"unknown"}:
        return EMPTY_NODE
    if "unknown" in labels:
        return UNKNOWN_ROWS
    if "risky" not in labels:
        return None
    tied = class_counts(labels).count(class_counts(labels)[0]) > 1
    return WRONG_TIE if tied and predicts == "commonest" else WRONG_COST


def _loan_cases(rng: Generator, predicts: str) -> list[Inputs]:
    fixed = ["1211122", "111", "11101", "00101", "000", "1100", "0022", "2200", "210", "0001122"]
    fixed += ["00003311", "33310", "1113", "333", ""]
    tables = [spelled(codes, _LOANS) for codes in fixed]
    tables += [spelled(drawn_digits(rng, 40, 4), coding) for coding in permutations(_LOANS)]
    tables.append(spelled("0111122", ("risky", "new", "paid")))
    order = [None, WRONG_COST, WRONG_TIE, UNKNOWN_ROWS, EMPTY_NODE]
    tables.sort(key=lambda labels: order.index(_hardest_part(labels, predicts)))
    return [{"labels": labels} for labels in tables]


def _judge_loans(call: Call, predicts: str) -> None:
    try:
        judge_counting(call, [], spelled)
    except Wrong as wrong:
        wrong.mistake = wrong.mistake or _hardest_part(call["labels"], predicts)
        raise


def _by_size(case: Inputs, step: int) -> Inputs:
    """Classes of the same sizes, with the largest first (or last) by label and by place."""
    counts = class_counts(case["labels"])[::step]
    return {"labels": np.repeat(np.arange(len(counts)), counts)}


def _outside_the_largest_classes(labels: Labels) -> int:
    counts = class_counts(labels)
    return len(labels) - counts[0] * counts.count(counts[0])


_WRONG_COUNTS: list[tuple[Mistake, Callable[[Labels], Any]]] = [
    (ACCURACY_FOR_ERROR, lambda y: class_counts(y)[0]),
    (ACCURACY_FOR_ERROR, lambda y: class_counts(y)[0] / len(y)),
    (RATE_FOR_COUNT, lambda y: node_mistakes(y) / len(y)),
    (TWO_CLASSES_ONLY, lambda y: class_counts(y)[-1]),
    (TWO_CLASSES_ONLY, lambda y: class_counts(y)[1:][-1]),
    (TWO_CLASSES_ONLY, lambda y: class_counts(y)[1]),
    (TWO_CLASSES_ONLY, lambda y: min(class_counts(y)[0], node_mistakes(y))),
    (NOT_THE_MAJORITY, lambda y: np.sum(y != y[0])),
    (NOT_THE_MAJORITY, lambda y: np.sum(y != y[-1])),
    (NOT_THE_MAJORITY, lambda y: np.sum(y != min(y))),
    (NOT_THE_MAJORITY, lambda y: np.sum(y != max(y))),
    (NOT_THE_MAJORITY, lambda y: np.sum(y != np.sort(y)[len(y) // 2])),
    (NOT_THE_MAJORITY, lambda y: len(y) - class_counts(y)[-1]),
    (COUNTED_CLASSES, lambda y: len(set(y) - {y[0]})),
    (COUNTED_CLASSES, lambda y: len(y) - len(set(y))),
    (COUNTED_CLASSES, lambda y: len(set(y)) - class_counts(y)[0]),
    (ALL_ROWS, lambda y: len(y != y[0])),
    (LABELS_AS_COUNTS, lambda y: len(y) - max(y)),
    (LABEL_FOR_COUNT, lambda y: np.unique(y)[np.unique(y, return_counts=True)[1].argmax()]),
    (LABEL_FOR_COUNT, lambda y: Counter(y).most_common(1)[0][0]),
    (MARGIN, lambda y: class_counts(y)[0] - class_counts(y)[1:][-1]),
    (MARGIN, lambda y: class_counts(y)[0] - class_counts(y)[1]),
    (COUNT_FROM_RATE, lambda y: int((1 - class_counts(y)[0] / len(y)) * len(y))),
    (COUNT_FROM_RATE, lambda y: int(node_mistakes(y) / len(y) * len(y))),
    (TIED_MAJORITIES, _outside_the_largest_classes),
    (POSITION_FOR_COUNT, lambda y: len(y) - np.unique(y, return_counts=True)[1].argmax()),
]


def _exercise(cost: str, unknown: str, predicts: str) -> Exercise:
    if (cost, unknown) == ("equal", "a label"):
        return _lesson()
    right = partial(_answer, cost=cost, unknown=unknown, predicts=predicts)
    return replace(
        _lesson(),
        cases=partial(_loan_cases, predicts=predicts),
        judge=partial(_judge_loans, predicts=predicts),
        shortcuts=(),  # the library's count is not this task's
        mistakes=[
            RATE_FOR_COUNT.made_by(lambda y: right(y) / len(y)),
            *(each for each in _lesson().mistakes if each.id != NOT_THE_MAJORITY.id),
        ],
    )


def _lesson() -> Exercise:
    return Exercise(
        name="node_mistakes",
        contract="Return how many of the labels differ from the commonest one; 0 if there are "
        "none.",
        cases=_node_cases,
        reference=reference.node_mistakes,
        judge=lambda call: judge_counting(call, ["0111011", "10010", "11000000"], spelled),
        read=reading.number,
        mistakes=[mistake.made_by(like) for mistake, like in _WRONG_COUNTS],
        clues=[Clue(partial(_by_size, step=step), NOT_THE_MAJORITY) for step in (1, -1)],
        hints=(
            "You need not know which label is the commonest, only how often it occurs.",
            "`np.unique(labels, return_counts=True)` gives the labels and their counts.",
            "Return 0 at once if there are no rows. Otherwise, take the largest count away from "
            "the number of rows.",
        ),
        shortcuts=("cvteach.node_mistakes",),
        revisit="06-trees: Count the mistakes",
    )


def _answer(
    labels: Labels, *, cost: str = "equal", unknown: str = "a label", predicts: str = "commonest"
) -> int:
    known = labels if unknown == "a label" else labels[labels != "unknown"]
    values = np.unique(known)
    totals = []
    for predicted in values:
        wrong = known[known != predicted]
        if cost == "missed":
            totals.append(len(wrong) + 2 * int(np.sum(wrong == "risky")))
        elif cost == "false alarm":
            totals.append(len(wrong) * (3 if predicted == "risky" else 1))
        else:
            totals.append(len(wrong))
    if not totals:
        total = 0
    elif predicts == "commonest":
        total = totals[np.argmax([np.sum(known == value) for value in values])]
    else:
        total = min(totals)
    return total + len(labels) - len(known) if unknown == "wrong" else total


NODE_MISTAKES = Family(
    build=_exercise,
    answer=_answer,
    task='`labels` is a 1-D numpy array of text, such as `"safe"`, `"risky"` and `"late"`: the '
    "classes of the loans in a tree's node. The node predicts one label for them all. Return its "
    "total of mistakes, where each row that it gets wrong counts 1 unless a rule below says "
    "otherwise. The array may be empty, and then the total is 0.",
    twists={
        "cost": {
            "missed": 'A missed risk is costly: a `"risky"` row that is predicted wrongly counts '
            "3.",
            "false alarm": "A false alarm is costly: a row that is wrongly predicted to be "
            '`"risky"` counts 3.',
        },
        "unknown": {
            "left out": 'The node never predicts `"unknown"`, and rows with that label count 0, '
            "even if there are no others.",
            "wrong": 'The node never predicts `"unknown"`, and each row with that label counts '
            "exactly 1, whatever is predicted and even if there are no others.",
        },
        "predicts": {
            "commonest": "Of its known labels, the node predicts the commonest; of several, the "
            "first in alphabetical order.",
            "cheapest": "Of its known labels, the node predicts the one with the lowest total.",
        },
    },
    hints=(
        'Set the `"unknown"` rows aside first, and see whether any rows are left.',
        "`labels != label` is a mask of the rows that predicting `label` gets wrong. "
        "`np.unique` lists the labels in alphabetical order.",
        "Write a small function that gives the total for one predicted label. Then decide which "
        "label the node predicts, and allow for the rows that you set aside.",
    ),
).lesson

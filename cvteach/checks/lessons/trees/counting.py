"""`node_mistakes`: what a node gets wrong, whatever its labels."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.engine.call import Call, Crashed, matches_reference
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Wrong
from cvteach.checks.engine.values import same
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
    "A node predicts the label with the highest count, wherever in the rows it comes.",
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

NODE_MISTAKES = Exercise(
    name="node_mistakes",
    contract="Return how many of the labels differ from the commonest one; 0 if there are none.",
    cases=_node_cases,
    reference=reference.node_mistakes,
    judge=lambda call: judge_counting(call, ["0111011", "10010", "11000000"], spelled),
    read=reading.number,
    mistakes=[mistake.made_by(like) for mistake, like in _WRONG_COUNTS],
    hints=(
        "You need not know which label is the commonest, only how often it occurs.",
        "`np.unique(labels, return_counts=True)` gives the labels and their counts.",
        "Return 0 at once if there are no rows. Otherwise, take the largest count away from the "
        "number of rows.",
    ),
    shortcuts=("cvteach.node_mistakes",),
    revisit="06-trees: Count the mistakes",
)

"""`majority_error`: the error to beat."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits import clues
from cvteach.checks.audits.error_formulas import WRONG_DIVISOR
from cvteach.checks.audits.fit_audit import SCORED_TRAINING_ROWS
from cvteach.checks.engine.exercise import Answer, Clue, Exercise, Inputs, Mistake
from cvteach.checks.engine.slips import POSITION
from cvteach.checks.lessons.leakage.rates import COUNTED
from cvteach.checks.lessons.trees.counting import ACCURACY_FOR_ERROR, NOT_THE_MAJORITY, Labels
from cvteach.checks.lessons.validation.final_exam import FIT_ON_TEST
from cvteach.reference import majority_error

_PEEKED = replace(FIT_ON_TEST, advice="Even this model learns. Whose labels may it count?")
_OTHER_CLASS = replace(NOT_THE_MAJORITY, advice="Which label of `y_train` has the highest count?")
_CHOSEN_WRONGLY = replace(clues.CHOSEN_WRONGLY, advice=_OTHER_CLASS.advice)


def _cases(rng: Generator) -> Iterator[Inputs]:
    fixed: list[tuple[Any, Any]] = [
        (["bad", "good", "good"], ["good", "bad", "good", "good"]),
        (["good", "good", "bad"], ["bad", "bad", "bad", "good", "bad"]),
        (list("cbbabc"), list("abcbcaa")),
        (list("bbbac"), list("ac")),
        (list("aab"), list("aaa")),
        ([7, 2, 7, 5, 7], [2, 7, 2, 5, 5, 2]),
        ([1, 0, 0, -1, 0], [0, 1, -1, 1]),
        ([0.5, 1.5, 1.5], [1.5, 1.0, 0.5]),
    ]
    for y_train, y_test in fixed:
        yield {"y_train": np.array(y_train), "y_test": np.array(y_test)}
    for _ in range(6):
        names = rng.permutation(["red", "amber", "green", "blue"])
        y_train = rng.permutation(np.repeat(names, 1 + rng.choice(12, 4, replace=False)))
        yield {"y_train": y_train, "y_test": rng.choice(names, rng.integers(10, 40))}


def _ranked(labels: Labels) -> Any:
    """The classes, from the rarest to the commonest."""
    classes, counts = np.unique(labels, return_counts=True)
    return classes[np.argsort(counts)]


def _one_class(case: Inputs) -> Inputs:
    return {"y_train": np.full_like(case["y_train"], _ranked(case["y_train"])[-1])}


_WRONG: list[tuple[Mistake, Answer]] = [
    (_PEEKED, lambda a, b: majority_error(b, b)),
    (_PEEKED, lambda a, b: majority_error(np.concatenate([a, b]), b)),
    (SCORED_TRAINING_ROWS, lambda a, b: majority_error(a, a)),
    (ACCURACY_FOR_ERROR, lambda a, b: 1 - majority_error(a, b)),
    (COUNTED, lambda a, b: majority_error(a, b) * len(b)),
    (WRONG_DIVISOR, lambda a, b: majority_error(a, b) * len(b) / len(a)),
    (SCORED_TRAINING_ROWS, lambda a, b: 1 - np.sum(a == _ranked(a)[-1]) / len(b)),
    (_OTHER_CLASS, lambda a, b: np.mean(b != _ranked(a)[0])),
    (_OTHER_CLASS, lambda a, b: np.mean(b != max(a))),
    (_OTHER_CLASS, lambda a, b: np.mean(b != min(a))),
    (_OTHER_CLASS, lambda a, b: np.mean(b != a[0])),
    (_OTHER_CLASS, lambda a, b: np.mean(b != "good")),
    (POSITION, lambda a, b: np.mean(b != np.unique(a, return_counts=True)[1].argmax())),
    (_OTHER_CLASS, lambda a, b: np.mean(b != np.unique(a, return_counts=True)[1].max())),
]

MAJORITY_ERROR = Exercise(
    name="majority_error",
    contract="Return the share of `y_test` that differs from the commonest label of `y_train`.",
    cases=_cases,
    reference=reference.majority_error,
    read=reading.number,
    mistakes=[mistake.made_by(like) for mistake, like in _WRONG],
    clues=[Clue(_one_class, _CHOSEN_WRONGLY, clues.MEASURED_WRONGLY)],
    hints=(
        "There are two parts, as for any model: learn from one array, then score on the other.",
        "`np.unique(y_train, return_counts=True)` gives the classes and their counts.",
        "Take the class at the position of the largest count. Compare `y_test` with it, and "
        "return the mean of the mismatches.",
    ),
    revisit="08-capstone: The error to beat",
)

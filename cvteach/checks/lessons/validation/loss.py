"""The exercise `mean_squared_error`."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits import clues
from cvteach.checks.audits.error_formulas import (
    WRONG_DIVISOR,
    WRONG_LOSSES,
    Loss,
)
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake
from cvteach.checks.engine.slips import TRUNCATED

ONE_ROW = Mistake(
    "one-row-only",
    "Used only one row",
    "Every row adds to the total. Check your `+=`, and that `return` comes after the loop.",
)
ROW_SKIPPED = Mistake("row-skipped", "Skipped a row", "Check where your loop starts and stops.")

WRONG_FORMULAS: list[tuple[Mistake, Loss]] = [
    *WRONG_LOSSES,
    (WRONG_DIVISOR, lambda y, p: np.sum((y - p) ** 2) / (len(y) + 1)),
    (WRONG_DIVISOR, lambda y, p: np.sum((y - p) ** 2) / 2),
    (ONE_ROW, lambda y, p: (y[0] - p[0]) ** 2),
    (ONE_ROW, lambda y, p: (y[0] - p[0]) ** 2 / len(y)),
    (ONE_ROW, lambda y, p: (y[-1] - p[-1]) ** 2),
    (ONE_ROW, lambda y, p: (y[-1] - p[-1]) ** 2 / len(y)),
    (ROW_SKIPPED, lambda y, p: np.mean((y - p)[1:] ** 2)),
    (ROW_SKIPPED, lambda y, p: np.mean((y - p)[:-1] ** 2)),
    (ROW_SKIPPED, lambda y, p: np.sum((y - p)[1:] ** 2) / len(y)),
    (ROW_SKIPPED, lambda y, p: np.sum((y - p)[:-1] ** 2) / len(y)),
]
_TRUNCATIONS: list[tuple[Mistake, Loss]] = [
    (TRUNCATED, lambda y, p: ((y - p) ** 2).astype(y.dtype).mean()),
    (TRUNCATED, lambda y, p: np.mean((y - p).astype(y.dtype) ** 2)),
]


def _cases(rng: Generator) -> Iterator[Inputs]:
    fixed = [([3, 5, 10], [4, 2, 5]), ([1, -2, 0.5, 4], [1, 3, 0, 6]), ([2], [5]), ([1, 7], [1, 7])]
    for y, predicted in fixed:
        yield {"y": np.array(y, float), "predicted": np.array(predicted, float)}
    for n, scale in ((7, 0.01), (int(rng.integers(20, 60)), 1), (150, 100)):
        yield {"y": rng.normal(0, scale, n), "predicted": rng.normal(0, scale, n)}
    yield {"y": np.array([3, 5, 10]), "predicted": np.array([4.5, 2.25, 9.5])}


MEAN_SQUARED_ERROR = Exercise(
    name="mean_squared_error",
    contract="Return one number: the mean of the squared differences between `y` and `predicted`.",
    cases=_cases,
    reference=reference.mean_squared_error,
    read=reading.number,
    mistakes=[mistake.made_by(like) for mistake, like in [*WRONG_FORMULAS, *_TRUNCATIONS]],
    clues=[clues.one_part("row", "y", "predicted")],
    hints=(
        "Read the name backwards: error, squared, mean.",
        "Subtracting two arrays gives every row's error at once, so you need no loop.",
        "Subtract, square the differences with `** 2`, and return `np.mean` of the squares.",
    ),
    shortcuts=("cvteach.mse", "sklearn.mean_squared_error", "sklearn.root_mean_squared_error"),
    revisit="01-validation: Measure the error",
)

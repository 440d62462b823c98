"""`leverages` and `loocv_shortcut`: the same error from one fit."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits import clues
from cvteach.checks.audits import error_formulas as formulas
from cvteach.checks.audits.error_formulas import Loss, Values
from cvteach.checks.engine.exercise import Answer, Exercise, Inputs, Mistake
from cvteach.checks.engine.slips import TRUNCATED
from cvteach.checks.lessons.validation.loss import WRONG_FORMULAS
from cvteach.reference import mean_squared_error

# leverages

WHOLE_HAT = Mistake(
    "whole-hat-matrix", "Returned the whole hat matrix", "The leverages are only its diagonal."
)
HAT_TOTALLED = Mistake(
    "hat-matrix-totalled",
    "Added up entries of the hat matrix",
    "Each row's leverage is one entry: where its own row meets its own column.",
)
NOT_INVERTED = Mistake(
    "inverse-missing",
    "Did not take the matrix inverse",
    "The middle factor needs `np.linalg.inv`. Not even `1 / M` or `M ** -1` will do.",
)
MIDDLE_ONLY = Mistake(
    "middle-factor-only",
    "Used only the middle factor of the hat matrix",
    "That has an entry for each column. The hat matrix is n by n: what stands on either side?",
)
WRONG_FACTORS = Mistake(
    "hat-factors-wrong",
    "Left out or reordered a factor of the hat matrix",
    "The hat matrix is n by n. Print the shape of yours, and go through the formula in order.",
)
FULL_BASIS = Mistake(
    "identity-for-hat",
    "Worked out the identity matrix",
    "Something has cancelled. A full SVD or QR has n columns: keep only as many as `design` has.",
)
COLUMN_ADDED = Mistake(
    "column-of-ones-added",
    "Added a column of ones",
    "`design` already holds every column that the model uses. Take it as it is.",
)
ONE_MINUS = Mistake(
    "one-minus-leverage", "Returned 1 minus the leverage", "That belongs in the shortcut."
)


def _design_cases(rng: Generator) -> Iterator[Inputs]:
    # The first has no column of ones, so that adding one gives a number to recognise, not a crash.
    for rows in ([[1, 0], [2, 1], [0, 3], [1, 1]], [[1, 0], [1, 1], [1, 5]], [[1], [1], [1], [1]]):
        yield {"design": np.array(rows, float)}
    for n, columns in ((7, 3), (int(rng.integers(15, 30)), 4)):
        x = np.linspace(-2, 2, n) + rng.uniform(-0.2, 0.2, n)
        yield {"design": np.vander(rng.permutation(x), columns, increasing=True)}
    yield {"design": np.array([[1, 0], [1, 2], [1, 3], [1, 7]])}  # integers
    yield {"design": np.array([[1, 0], [1, 0.002], [1, 0.005]])}  # small, as in other units


def _hat(design: Values) -> Values:
    return design @ np.linalg.pinv(design)


_WRONG_LEVERAGES: list[tuple[Mistake, Answer]] = [
    (WHOLE_HAT, _hat),
    (WHOLE_HAT, lambda a: np.diag(np.diag(_hat(a)))),
    (WRONG_FACTORS, lambda a: np.ones(a.shape[1])),
    (WRONG_FACTORS, lambda a: np.diag(np.linalg.pinv(a))),
    (WRONG_FACTORS, lambda a: np.linalg.pinv(a).sum(axis=0)),
    (FULL_BASIS, lambda a: np.ones(len(a))),
    (HAT_TOTALLED, lambda a: _hat(a).sum(axis=1)),
    (HAT_TOTALLED, lambda a: _hat(a).mean(axis=1)),
    (HAT_TOTALLED, lambda a: _hat(a).trace()),
    (NOT_INVERTED, lambda a: np.diag(a @ a.T)),
    (NOT_INVERTED, lambda a: np.diag(a @ (a.T @ a) @ a.T)),
    (NOT_INVERTED, lambda a: np.diag(a @ (1 / (a.T @ a)) @ a.T)),
    (NOT_INVERTED, lambda a: np.diag(a @ (a.T @ a) ** -1 @ a.T)),
    (TRUNCATED, lambda a: reference.leverages(a).astype(a.dtype)),
    (MIDDLE_ONLY, lambda a: np.diag(np.linalg.inv(a.T @ a))),
    (COLUMN_ADDED, lambda a: np.diag(_hat(_with_ones(a)))),
    (ONE_MINUS, lambda a: 1 - np.diag(_hat(a))),
]


def _with_ones(design: Values) -> Values:
    wider = np.column_stack([np.ones(len(design)), design])
    if np.linalg.matrix_rank(wider) < wider.shape[1]:
        raise ValueError("With two columns of ones, the result depends on how it is computed.")
    return wider


LEVERAGES = Exercise(
    name="leverages",
    contract="Return the diagonal of the hat matrix A (AᵀA)⁻¹ Aᵀ, where A is `design`: one number "
    "for each row.",
    cases=_design_cases,
    reference=reference.leverages,
    read=reading.numbers,
    mistakes=[mistake.made_by(like) for mistake, like in _WRONG_LEVERAGES],
    hints=(
        "Build the hat matrix just as the formula reads, then keep a small part of it.",
        "In numpy, `@` multiplies matrices, `.T` transposes and `np.linalg.inv` inverts.",
        "Invert `design.T @ design`. Multiply by `design` on the left and its transpose on the "
        "right, and return `np.diag` of the result.",
    ),
    revisit="03-loocv: Optional: the hat matrix",
)

# loocv_shortcut

LEVERAGE_IGNORED = Mistake(
    "leverage-ignored",
    "Ignored the leverages",
    "That is the training error. Each residual would be larger had its row been left out.",
)
CORRECTION_NOT_SQUARED = Mistake(
    "correction-not-squared",
    "Squared only part of the fraction",
    "Correct the residual first, then square the whole of it.",
)
WRONG_CORRECTION = Mistake(
    "wrong-leverage-correction",
    "Corrected by the wrong factor",
    "A leverage of 0 should leave a residual alone, and a leverage of one half should double it.",
)
MEAN_LEVERAGE = Mistake(
    "mean-leverage",
    "Used the average leverage for every row",
    "That is an approximation, called generalised cross-validation. Give each row its own.",
)
DIVIDED_TOTALS = Mistake(
    "divided-the-totals",
    "Added up before dividing",
    "Each residual is divided by its own row's factor. The mean comes last.",
)
BRACKETS = Mistake(
    "brackets-missing",
    "Divided the wrong part of the formula",
    "The whole residual goes over the whole of 1 − leverage. Each needs brackets of its own.",
)


def _shortcut_cases(rng: Generator) -> Iterator[Inputs]:
    def case(*columns: Any) -> Inputs:
        return dict(zip(("y", "fitted", "leverage"), np.array(columns, float), strict=True))

    yield case([3, 5, 10], [4, 2, 8], [0.5, 0.25, 0.75])
    for n in (6, int(rng.integers(20, 60))):
        hat = _hat(np.vander(np.arange(n) / n + rng.uniform(0, 0.5 / n, n), 3))
        y = rng.normal(0, 5, n)
        yield case(y, hat @ y, np.diag(hat))
    yield case([3, 5, 10], [4, 2, 9.5], [0.125, 0.25, 1 - 2**-10])


def _corrected(loss: Loss) -> Answer:
    return lambda y, fitted, h: loss(y, y - (y - fitted) / (1 - h))


_WRONG_SHORTCUTS: list[tuple[Mistake, Answer]] = [
    (LEVERAGE_IGNORED, lambda y, f, h: mean_squared_error(y, f)),
    (CORRECTION_NOT_SQUARED, lambda y, f, h: np.mean((y - f) ** 2 / (1 - h))),
    (CORRECTION_NOT_SQUARED, lambda y, f, h: np.mean((y - f) ** 2 / (1 - h**2))),
    (CORRECTION_NOT_SQUARED, lambda y, f, h: np.mean((y - f) / (1 - h) ** 2)),
    (CORRECTION_NOT_SQUARED, lambda y, f, h: np.mean((y - f) / (1 - h**2))),
    (WRONG_CORRECTION, lambda y, f, h: np.mean(((y - f) / h) ** 2)),
    (WRONG_CORRECTION, lambda y, f, h: np.mean(((y - f) / (1 + h)) ** 2)),
    (WRONG_CORRECTION, lambda y, f, h: np.mean(((y - f) * (1 - h)) ** 2)),
    (WRONG_CORRECTION, lambda y, f, h: np.mean(((y - f) * (1 + h)) ** 2)),
    (WRONG_CORRECTION, lambda y, f, h: np.mean(((y - f) * h) ** 2)),
    (WRONG_CORRECTION, lambda y, f, h: np.mean(((y - f) / (1 - h**2)) ** 2)),
    (MEAN_LEVERAGE, lambda y, f, h: mean_squared_error(y, f) / (1 - h.mean()) ** 2),
    (formulas.ADDED, lambda y, f, h: np.mean(((y + f) / (1 - h)) ** 2)),
    (DIVIDED_TOTALS, lambda y, f, h: mean_squared_error(y, f) / np.mean((1 - h) ** 2)),
    (BRACKETS, lambda y, f, h: np.mean((y - f / (1 - h)) ** 2)),
    (BRACKETS, lambda y, f, h: np.mean((y - f - h) ** 2)),
    (formulas.BROADCAST, lambda y, f, h: np.mean(((y - f) / (1 - h[:, None])) ** 2)),
    (formulas.BROADCAST, lambda y, f, h: np.mean(((y[:, None] - f) / (1 - h)) ** 2)),
    *((mistake, _corrected(loss)) for mistake, loss in WRONG_FORMULAS),
]

LOOCV_SHORTCUT = Exercise(
    name="loocv_shortcut",
    contract="Divide each residual by 1 minus its row's leverage. Return the mean of the squares.",
    cases=_shortcut_cases,
    reference=reference.loocv_shortcut,
    read=reading.number,
    mistakes=[mistake.made_by(like) for mistake, like in _WRONG_SHORTCUTS],
    clues=[clues.one_part("row", "y", "fitted", "leverage")],
    hints=(
        "It is a mean squared error with one extra division, and it needs no loop.",
        "First turn the ordinary residuals, `y - fitted`, into the leave-one-out residuals.",
        "Divide the residuals by `1 - leverage`, with brackets round both. Square, then average.",
    ),
    revisit="03-loocv: n fits for the price of one",
)

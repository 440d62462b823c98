"""A classifier for checks, and the formulas near to "the mean of the folds' error rates"."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from cvteach.checks.audits import error_formulas as formulas
from cvteach.checks.audits.error_formulas import Loss, Values
from cvteach.checks.audits.recording import Smoother
from cvteach.checks.engine.exercise import Answer, Mistake
from cvteach.checks.lessons.trees.counting import ACCURACY_FOR_ERROR
from cvteach.checks.lessons.trees.depth import SQUARED_LABELS
from cvteach.checks.lessons.trees.reduction import COUNT_FOR_RATE
from cvteach.reference import mean_squared_error

# For each fold, the true labels and the predicted ones.
Scored = Sequence[tuple[Values, Values]]

_CLASSES = np.arange(3)
COUNTED = replace(COUNT_FOR_RATE, advice="The task asks for the share of rows that are wrong.")


class Vote:
    """The class with most weight nearby. Like `Smoother`, it remembers an earlier fit."""

    role = "classifier"

    def __init__(self, sharpness: float = 2.0) -> None:
        self._shares = Smoother(sharpness)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._shares.fit(X, np.reshape(y, (-1, 1)) == _CLASSES)
        return self

    def predict(self, X: ArrayLike) -> Any:
        return self._shares.predict(X).argmax(axis=1)


def labelled_table(n: int, rng: Generator) -> dict[str, Any]:
    """`X` with no two rows alike, and three classes that partly follow its first column."""
    y = rng.permutation(n) % len(_CLASSES)
    X = np.column_stack([y + rng.normal(0, 0.7, n), 3 * rng.permutation(n) / n])
    return {"X": X.round(3), "y": y}


def error_rate(y: Values, predicted: Values) -> float:
    """The right loss, without the library's input checks."""
    return float(np.mean(y != predicted))


def mean_rate(scored: Scored, loss: Loss = error_rate) -> float:
    """The mean over folds of each fold's loss."""
    return float(np.mean([loss(*fold) for fold in scored]))


WRONG_LOSSES: list[tuple[Mistake, Loss]] = [
    (ACCURACY_FOR_ERROR, lambda y, p: np.mean(y == p)),
    (COUNTED, lambda y, p: np.sum(y != p)),
    (SQUARED_LABELS, mean_squared_error),
    (SQUARED_LABELS, lambda y, p: np.mean(np.abs(y - p))),
    (formulas.BROADCAST, lambda y, p: np.mean(y[:, None] != p)),
]


def wrong_rates(scored_by: Callable[..., Scored]) -> list[Mistake]:
    """Known mistakes of an answer that makes the right predictions, which `scored_by` gives."""

    def with_loss(loss: Loss) -> Answer:
        return lambda *args: mean_rate(scored_by(*args), loss)

    def with_mean(combine: Callable[..., Any]) -> Answer:
        def like(*args: Any) -> Any:
            scored = scored_by(*args)
            sizes = np.array([len(y) for y, _ in scored])
            return combine(np.array([error_rate(*fold) for fold in scored]), sizes, len(args[3]))

        return like

    return [
        *(mistake.made_by(with_loss(loss)) for mistake, loss in WRONG_LOSSES),
        *(
            (COUNTED if mistake is formulas.SUMMED_ROWS else mistake).made_by(with_mean(combine))
            for mistake, combine in formulas.WRONG_MEANS
        ),
    ]

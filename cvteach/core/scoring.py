"""The steps of one fold (fit, predict, measure), and the result that the folds add up to."""

import inspect
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cvteach.core.display import html_table, short
from cvteach.core.estimator import Model, fresh_copy, role_of
from cvteach.core.inputs import Array, Floats, Indices, Rows, as_labels, take
from cvteach.core.losses import Loss, OnProbabilities, misclassification, mse
from cvteach.core.splits import LeaveOneOut, Split, times_validated


def fit_copy(model: Model, X: Rows, y: Array) -> Model:
    """Fit a fresh copy, so that nothing learned from other rows can reach it."""
    fitted = fresh_copy(model)
    fitted.fit(X, y)
    return fitted


def fit_and_predict(model: Model, X: Rows, y: Array, split: Split) -> tuple[Array, Array]:
    """Fit a fresh copy on the training rows; predict those rows, and the validation rows."""
    fitted = fit_copy(model, take(X, split.train), y[split.train])
    return predict(fitted, take(X, split.train)), predict(fitted, take(X, split.validation))


def error_of(fitted: Model, X: Rows, y: Array, loss: Loss) -> float:
    """A fitted model's error on these rows, under a loss that has been through `as_loss`."""
    return measure(loss, y, predict(fitted, X, loss))


def predict(fitted: Model, X: Rows, loss: Loss | None = None) -> Array:
    """One usable prediction for each row, or the classes' probabilities if the loss needs them."""
    if isinstance(loss, OnProbabilities) and role_of(fitted) != "regressor":
        return _probabilities(fitted, X, loss)
    name, predicted = f"{type(fitted).__name__}'s prediction", fitted.predict(X)
    try:
        predicted = as_labels(predicted, name)
    except ValueError as error:
        problem = str(error).partition(";")[0]
        raise ValueError(f"{problem}; check its predict, and X for missing values.") from None
    if len(predicted) != X.shape[0]:
        raise ValueError(
            f"{name} has {len(predicted)} values for {X.shape[0]} rows; give one each."
        )
    return predicted.copy()


def _probabilities(fitted: Model, X: Rows, loss: OnProbabilities) -> Array:
    """A column for each class or, as scikit-learn's losses expect of two, that of the second."""
    methods = [getattr(fitted, name) for name in loss.methods if hasattr(fitted, name)]
    if not methods:
        raise TypeError(
            f"{loss.__name__} needs {' or '.join(loss.methods)}, which {fitted!r:.80} lacks; "
            "choose a model that has it, or loss=cv.misclassification."
        )
    given, seen = np.array(methods[0](X), float), getattr(fitted, "classes_", loss.classes)
    if given.ndim == 1:
        return given
    if given.shape[1] != len(seen):
        raise ValueError(f"{fitted!r:.80} gave {given.shape[1]} columns; give one for each class.")
    table = np.zeros((len(given), len(loss.classes)))  # a class that it never saw has no chance
    table[:, loss.classes.searchsorted(seen)] = given
    return table[:, 1] if len(loss.classes) == 2 else table


def measure(loss: Loss, y: Array, predicted: Array) -> float:
    """Apply a loss, which must give one finite number."""
    with np.errstate(over="ignore"):
        value: Any = loss(y, predicted)
    if value is None or np.ndim(value) != 0:
        raise TypeError(f"The loss returned {value!r:.60}; return one number, the mean over rows.")
    if not math.isfinite(value):
        raise ValueError(f"The loss came to {value}; check the loss, and for a diverging model.")
    return float(value)


def standard_error(values: Floats, repeats: float = 1) -> float:
    """How far the mean of these values may be off: their spread over the root of their number.

    Repeats on the same rows bring no new data, so they do not count. One value gives NaN: unknown.
    """
    count = len(values)
    deviations = values - float(np.add.reduce(values)) / count
    spread = math.sqrt(np.vdot(deviations, deviations))
    if math.isinf(spread):  # the errors of a wild model can be too large to square
        spread = math.hypot(*deviations)
    return spread / math.sqrt(count * (count / repeats - 1)) if count > repeats else math.nan


@dataclass(frozen=True, eq=False, repr=False)
class CVResult:
    """One model's errors and held-out predictions, fold by fold."""

    fold_errors: Floats
    fold_train_errors: Floats
    fold_predictions: Sequence[Array] | Array
    splits: Sequence[Split]
    y: Array
    loss: Loss
    error: float = field(init=False)  # the mean over folds of the loss on the validation rows
    train_error: float = field(init=False)  # the same on the rows fitted on, which flatters

    def __post_init__(self) -> None:
        folds = len(self.fold_errors)
        vars(self)["error"] = float(np.add.reduce(self.fold_errors)) / folds
        vars(self)["train_error"] = float(np.add.reduce(self.fold_train_errors)) / folds

    @property
    def standard_error(self) -> float:
        """From the spread between folds; with a single split, between its validation rows."""
        if len(self.fold_errors) == 1:
            return standard_error(self.row_losses)
        return standard_error(self.fold_errors, times_validated(self.splits))

    @property
    def row_losses(self) -> Floats:
        """The loss of each of `predictions`; NaN if the loss is not known to be a mean of such."""
        y, loss = self.y[self.rows], inspect.unwrap(self.loss)
        if loss is mse:
            return np.asarray((y.astype(float) - self.predictions) ** 2)
        if loss is misclassification:
            return np.asarray(y != self.predictions, float)
        return np.full(len(y), np.nan)

    @property
    def rows(self) -> Indices:
        """The row that each of `predictions` is for: 0 to n − 1, if each was validated once."""
        return np.sort(self._validated())

    @property
    def predictions(self) -> Array:
        """Every held-out prediction, in the order of the rows. Compare them with `y[rows]`."""
        return np.concatenate(self.fold_predictions)[self._validated().argsort(kind="stable")]

    def _validated(self) -> Indices:
        if isinstance(self.splits, LeaveOneOut):
            return np.arange(len(self.y))
        return np.concatenate([split.validation for split in self.splits])

    def __repr__(self) -> str:
        return (
            f"CVResult(error={short(self.error)}, standard_error={short(self.standard_error)}, "
            f"train_error={short(self.train_error)}, folds={len(self.splits)})"
        )

    def _repr_html_(self) -> str:
        return html_table(
            f"Validation error {short(self.error)} ± {short(self.standard_error)}, "
            f"training error {short(self.train_error)}",
            ["fold", "training error", "validation error"],
            [
                (fold + 1, *errors)
                for fold, errors in enumerate(
                    zip(self.fold_train_errors, self.fold_errors, strict=True)
                )
            ],
        )

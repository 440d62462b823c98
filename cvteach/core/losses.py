"""Losses: how wrong some predictions are. Lower is always better."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from cvteach.core.inputs import NUMERIC, Array, as_labels, as_numbers

Loss: TypeAlias = Callable[[Array, Array], float]


def mse(y: Any, predicted: Any) -> float:
    """The mean squared error.

    >>> mse([1, 2, 3], [1, 2, 6])
    3.0
    >>> mse(1, [3])
    4.0
    """
    y, predicted = as_numbers(_rows(y)), as_numbers(_rows(predicted), "predicted")
    _require_same_length(y, predicted)
    return float(np.mean((y - predicted) ** 2))


def misclassification(y: Any, predicted: Any) -> float:
    """The share of rows whose class is predicted wrongly.

    >>> misclassification(["safe", "safe", "risky", "safe"], ["safe", "risky", "risky", "safe"])
    0.25
    """
    y, predicted = as_labels(_rows(y)), as_labels(_rows(predicted), "predicted")
    _require_same_length(y, predicted)
    require_classes(y, predicted)
    return float(np.mean(y != predicted))


def balanced_error(y: Any, predicted: Any) -> float:
    """The mean over classes of each one's error rate, so that a rare class counts as much as any.

    >>> balanced_error(["safe", "safe", "safe", "risky"], ["safe"] * 4)
    0.5
    """
    y, predicted = as_labels(_rows(y)), as_labels(_rows(predicted), "predicted")
    _require_same_length(y, predicted)
    require_classes(y, predicted)
    _, classes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    return float(np.mean(np.bincount(classes, weights=y != predicted) / sizes))


def log_loss(y: Any, probabilities: Any, labels: Any = None) -> float:
    """The mean of −log(the probability given to the true class).

    `probabilities` has a column for each class in sorted order or, for two, is that of the second.
    `labels` lists the classes, in case y lacks some.

    >>> round(log_loss(["no", "yes"], [0.5, 0.5]), 4)
    0.6931
    """
    is_true, table = _by_class(y, probabilities, labels)
    if table.min() < 0 or not np.allclose(table.sum(axis=1), 1, atol=1e-3):
        raise ValueError("probabilities must lie from 0 to 1, and add up to 1; use predict_proba.")
    tiny = np.finfo(float).eps  # or one sure mistake would make the loss infinite
    return float(-np.mean(np.log(table[is_true].clip(tiny, 1 - tiny))))


def auc_error(y: Any, scores: Any, labels: Any = None) -> float:
    """1 − AUC: how often a row of the class is scored below a row outside it. A tie counts half.

    The arguments are as for `log_loss`, but only the scores' order matters. With more than two
    classes it is the mean over them, each against the rest.

    >>> auc_error([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    0.25
    """
    is_true, table = _by_class(y, scores, labels)
    if not is_true.any(axis=0).all() or table.shape[1] < 2:
        raise ValueError("AUC needs rows of every class in each part; use cv.stratified_kfold.")
    errors = []
    for column in range(table.shape[1]) if table.shape[1] > 2 else [1]:
        inside = is_true[:, column]
        own, others = table[inside, column], np.sort(table[~inside, column])
        beaten = (others.searchsorted(own, "left") + others.searchsorted(own, "right")) / 2
        errors.append(1 - beaten.mean() / len(others))
    return float(np.mean(errors))


@dataclass(frozen=True)
class OnProbabilities:
    """A loss that is given what the first of a model's `methods` returns, and not its predictions.

    It is told all the `classes` if it can be, because a fold may lack some.
    """

    loss: Callable[..., float]
    methods: tuple[str, ...]
    classes: Array = field(compare=False)

    def __call__(self, y: Array, probabilities: Array) -> float:
        options = list(inspect.signature(self.loss).parameters)[2:]
        told = {"labels": self.classes, "pos_label": self.classes[-1]}
        return self.loss(y, probabilities, **{name: told[name] for name in told if name in options})

    @property
    def __name__(self) -> str:
        return getattr(self.loss, "__name__", "loss")


def _by_class(y: Any, given: Any, labels: Any) -> tuple[Array, Array]:
    """Two tables of rows by classes: whether it is the row's class, and the number given to it."""
    y, table = as_labels(_rows(y)), np.asarray(_rows(given))
    classes = np.unique(y if labels is None else labels)
    if table.ndim == 1 or table.shape[1:] == (1,) != classes.shape:
        second = as_numbers(table, "probabilities")
        table = np.column_stack([1 - second, second])
    _require_same_length(y, table)
    is_true = y[:, None] == classes
    if table.shape != is_true.shape or not is_true.any(axis=1).all() or np.isnan(table).any():
        raise ValueError(
            f"The classes are {classes[:5].tolist()}, but the probabilities have shape "
            f"{np.shape(given)} or gaps; give a column for each class, and list them in labels=."
        )
    return is_true, table.astype(float)


def require_classes(y: Array, predicted: Array) -> None:
    """Refuse predictions that could never equal a label, which would all count as wrong."""
    if (y.dtype.kind in NUMERIC) != (predicted.dtype.kind in NUMERIC):
        raise ValueError(
            f"y holds labels such as {y.item(0)!r} but the predictions are like "
            f"{predicted.item(0)!r}; write both the same way."
        )
    if predicted.dtype.kind == "f":
        fractions = predicted[predicted % 1 != 0]
        if len(fractions) and not (y % 1).any():
            raise ValueError(
                f"The prediction {fractions[0]:g} is not a class; use a classifier, or loss=cv.mse."
            )


def _rows(values: Any) -> Any:
    """A lone value, such as `y[i]` in a leave-one-out loop, is one row."""
    return [values] if np.isscalar(values) else values


def _require_same_length(y: Array, predicted: Array) -> None:
    if len(y) != len(predicted):
        raise ValueError(
            f"y has {len(y)} values but there are {len(predicted)} predictions; "
            "give one prediction for each row."
        )

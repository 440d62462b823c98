"""Choose a loss when none is given, and find out how a caller's own loss is to be used.

A function says little about itself, so it is tried on a few made-up predictions of y's values.
"""

import inspect
import math
import re
import warnings
from collections.abc import Hashable
from functools import lru_cache, wraps
from typing import Any

import numpy as np

from cvteach.core.estimator import Model, role_of
from cvteach.core.inputs import MAX_CLASSES, NUMERIC, Array, as_numbers, looks_like_classes
from cvteach.core.losses import (
    Loss,
    OnProbabilities,
    auc_error,
    balanced_error,
    misclassification,
    mse,
)

PROBABILITIES, DECISIONS = ("predict_proba",), ("decision_function",)


def default_loss(model: Model, y: Array) -> Loss:
    """Misclassification for a classifier, and otherwise squared error."""
    role = role_of(model)
    if role == "classifier" or (role is None and y.dtype.kind not in NUMERIC):
        return misclassification
    numbers = as_numbers(y)
    # On labels 0 and 1 the two losses agree, so there it matters not what the model is.
    in_doubt = role is None and looks_like_classes(y) and np.ptp(numbers) > 1
    return _mse_unless_classes if in_doubt else mse


@wraps(mse, assigned=["__name__"])
def _mse_unless_classes(y: Array, predicted: Array) -> float:
    if (predicted.dtype.kind in "iu" or len(y) >= 10) and np.isin(predicted, y).all():
        raise ValueError(
            "y holds a few whole numbers and the model predicts only those, so they may be "
            "classes or quantities; pass loss=cv.misclassification or loss=cv.mse."
        )
    return mse(y, predicted)


def as_loss(loss: Any, y: Array) -> Loss:
    """Refuse a score, for which higher is better, and mark a loss that needs probabilities."""
    if not callable(loss):
        raise TypeError(
            f"loss={loss!r} is not a function; "
            "pass cv.mse, cv.misclassification or your own loss(y, predicted)."
        )
    if loss is mse:
        as_numbers(y)
    known = mse, misclassification, balanced_error, _mse_unless_classes
    if isinstance(loss, OnProbabilities) or loss in known:
        return loss  # type: ignore[no-any-return]
    examine = _examine if isinstance(loss, Hashable) else _examine.__wrapped__
    return examine(loss, tuple(np.unique(y)[:MAX_CLASSES].tolist()))


@lru_cache(maxsize=16)
def _examine(loss: Loss, values: tuple[Any, ...]) -> Loss:
    classes = np.array(values)
    y, wrong = np.tile(classes, 2), np.tile(np.roll(classes, 1), 2)
    perfect = y
    if methods := _methods_needed(loss, y, wrong):
        loss = OnProbabilities(loss, methods, classes)
        perfect, wrong = _chances(y, y, 0.9), _chances(y, wrong, 0.9)
    at_best, at_worst = _tried(loss, y, perfect), _tried(loss, y, wrong)
    if at_best > at_worst and not math.isclose(at_best, at_worst, abs_tol=1e-9):
        name = getattr(loss, "__name__", "score")
        raise ValueError(
            f"The loss {name} gives {at_best:.3g} to right predictions and {at_worst:.3g} to wrong "
            "ones, but lower must be better; pass an error, such as 1 minus that score, "
            "cv.misclassification, cv.balanced_error, cv.auc_error or cv.mse."
        )
    return loss


def _methods_needed(loss: Loss, y: Array, wrong: Array) -> tuple[str, ...]:
    """The model's methods that can serve this loss, best first. Empty if `predict` does."""
    if loss is auc_error:
        return PROBABILITIES + DECISIONS
    if y.dtype.kind == "f" and (y % 1).any():
        return ()
    argument = [*inspect.signature(loss).parameters, "", ""][1]
    if "decision" in argument:
        return DECISIONS
    on_labels = _tried(loss, y, wrong)
    named = re.search("prob|chance", argument)
    if math.isfinite(on_labels) and len(y) > 4 and not named:
        return ()
    # Two labels, as numbers, can pass for probabilities. What does it make of real ones?
    marked = OnProbabilities(loss, PROBABILITIES, np.unique(y))
    good, bad = _chances(y, y, 0.9), _chances(y, wrong, 0.9)
    on_good, on_bad, on_low, on_high = (
        _tried(marked, y, p) for p in (good, bad, good / 9, good + 1)
    )
    if on_good == on_low == on_high != on_bad:  # only their order counts
        return PROBABILITIES + DECISIONS
    refuses_others = not math.isfinite(on_labels + on_high)
    punishes_certainty = on_labels > 2 * on_bad > 0 and set(y.tolist()) == {0, 1}
    return (
        PROBABILITIES
        if named or (math.isfinite(on_good) and (refuses_others or punishes_certainty))
        else ()
    )


def _chances(y: Array, favoured: Array, chance: float) -> Array:
    """Probabilities that give each row's favoured class this chance."""
    classes = np.unique(y)
    table = np.where(favoured[:, None] == classes, chance, (1 - chance) / max(1, len(classes) - 1))
    return table[:, 1] if len(classes) == 2 else table


def _tried(loss: Loss, y: Array, predicted: Array) -> float:
    """NaN if it fails. Made-up rows need not suit it, and a failure on real ones is raised."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return float(loss(y.copy(), predicted.copy()))
        except Exception:
            return math.nan

"""Choose the shortcut for some models, and turn its predictions into results.

A shortcut is called with `(models, X, y, splits)`. For each split it yields two arrays with a row
for each model: the predictions for the training rows, and those for the validation rows.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from cvteach.core.estimator import Model
from cvteach.core.fast.chains import by_shared_steps
from cvteach.core.fast.declining import Declined, accepted
from cvteach.core.fast.leverage import by_leverage
from cvteach.core.fast.linear import by_downdating
from cvteach.core.fast.neighbours import by_one_ranking
from cvteach.core.fast.polynomials import by_recurrence
from cvteach.core.fast.trees import by_one_tree
from cvteach.core.inputs import Array, Rows
from cvteach.core.losses import Loss, OnProbabilities, misclassification, mse, require_classes
from cvteach.core.models.chain import Chain
from cvteach.core.models.linear import Polynomial, Ridge
from cvteach.core.models.neighbours import Neighbours, NeighbourVote
from cvteach.core.progress import counted
from cvteach.core.scoring import CVResult, measure
from cvteach.core.splits import LeaveOneOut, Split
from cvteach.core.tree import Tree

BATCH_CELLS = 4_000_000  # models × rows to hold at once
BATCH_MODELS = 1_000  # few enough for progress to be seen


def shortcut_of(model: Model) -> Any:
    """The model's shortcut, or None. It is never inherited: a subclass may fit in another way."""
    found = SHORTCUTS.get(type(model))
    return found if found and vars(model).keys().isdisjoint(("fit", "predict")) else None


SHORTCUTS: dict[type, Callable[..., Iterator[tuple[Array, Array]]]] = {
    Polynomial: by_recurrence,
    Ridge: by_downdating,
    Neighbours: by_one_ranking,
    NeighbourVote: by_one_ranking,
    Tree: by_one_tree,
    Chain: partial(by_shared_steps, shortcut_of),
}


def shortcut(
    model: Model, X: Rows, y: Array, splits: Sequence[Split], loss: Loss
) -> CVResult | None:
    """What `cross_validate`'s loop would return, or None if no shortcut applies."""
    return _together([model], X, y, splits, loss)[0]


def shortcuts(
    models: Sequence[Model], X: Rows, y: Array, splits: Sequence[Split], loss: Loss
) -> Iterator[CVResult | None]:
    """The same for each model in turn. Those of one class that stand together share their work."""
    size = max(1, min(BATCH_MODELS, BATCH_CELLS // len(y)))
    for _, group in groupby(models, key=lambda model: shortcut_of(model) and type(model)):
        alike = list(group)
        for start in range(0, len(alike), size):
            yield from _together(alike[start : start + size], X, y, splits, loss)


def _together(
    models: Sequence[Model], X: Rows, y: Array, splits: Sequence[Split], loss: Loss
) -> list[CVResult | None]:
    try:
        with np.errstate(all="ignore"):
            figures = zip(*_figures(models, X, y, splits, loss), strict=True)
            results = [CVResult(*each, splits, y, loss) for each in figures]
            return [r if math.isfinite(r.error + r.train_error) else None for r in results]
    except Declined:
        return [None] * len(models)


def _figures(
    models: Sequence[Model], X: Rows, y: Array, splits: Sequence[Split], loss: Loss
) -> tuple[Any, Any, Any]:
    """Validation errors, training errors and held-out predictions, each by model and then fold."""
    predict_folds = shortcut_of(models[0])
    if predict_folds is None or isinstance(loss, OnProbabilities):
        raise Declined("there is none for this class, or for probabilities")
    if (
        predict_folds in (by_downdating, by_recurrence)
        and isinstance(splits, LeaveOneOut)
        and loss is mse
    ):
        return by_leverage(models, X, y)
    errors, train_errors = np.empty((2, len(models), len(splits)))
    held_out, folds = [], predict_folds(models, X, y, splits)
    for fold, (train, validation) in enumerate(counted(splits, "folds")):
        on_train, on_validation = next(folds)
        errors[:, fold] = _losses(loss, y[validation], on_validation)
        train_errors[:, fold] = _losses(loss, y[train], on_train)
        held_out.append(on_validation.copy())
    return errors, train_errors, zip(*held_out, strict=True)


def _losses(loss: Loss, y: Array, predicted: Array) -> Any:
    """The loss of each row of predictions."""
    if loss is mse:
        residuals = np.subtract(predicted, y, dtype=float)
        return np.vecdot(residuals, residuals) / len(y)
    if loss is misclassification and np.can_cast(predicted.dtype, y.dtype):
        accepted(require_classes, y, predicted)
        return (predicted != y).sum(axis=1) / len(y)
    return [accepted(measure, loss, y.copy(), row) for row in predicted]

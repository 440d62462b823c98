"""Nested cross-validation: the error of tuning a model, which the winner's own score flatters."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from cvteach.core.arguments import checked
from cvteach.core.display import html_table, short
from cvteach.core.estimator import Model, Params
from cvteach.core.inputs import Floats, Indices, Rows, take, whole_number
from cvteach.core.losses import Loss
from cvteach.core.progress import counted
from cvteach.core.scoring import CVResult
from cvteach.core.search.spaces import as_grid
from cvteach.core.search.strategies import grid_search
from cvteach.core.splits import Folds, SplitKind, forward_splits, group_kfold
from cvteach.core.validation import cross_validate


def nested_cv(
    model: Model,
    grid: Mapping[str, Any],
    X: Rows,
    y: Any,
    outer: Any,
    inner: int | Callable[[Indices], Any],
    *,
    loss: Loss | None = None,
) -> "NestedResult":
    """In each outer split, search on the training rows alone, then score the winner on the rest.

    `inner` is a number of folds, which are grouped, stratified or forward if the outer ones are.
    Inside bare index pairs they run forward if the pairs do, and are otherwise made of whole outer
    folds, so there may be fewer. Or `inner` is a scikit-learn splitter, or a function from the
    outer training indices to splits of positions within them.

    >>> from cvteach.core import Polynomial, kfold
    >>> x = np.arange(20)
    >>> nested_cv(Polynomial, {"degree": [0, 1]}, x, 2 * x, kfold(20, 2), inner=3).chosen
    [{'degree': 1}, {'degree': 1}]
    """
    X, y, outer, _ = checked(model, X, y, outer, loss)
    grid, inner_folds = as_grid(grid), inner_splits(outer, inner)
    chosen, inner_errors, scores = [], [], []
    for train, validation in counted(outer, "outer folds"):
        search = grid_search(model, grid, take(X, train), y[train], next(inner_folds), loss=loss)
        score = cross_validate(search.best_model, X, y, (train, validation), loss=search.loss)
        chosen.append(search.best_params)
        inner_errors.append(search.best_error)
        scores.append(score)
    errors, train_errors = np.array([(score.error, score.train_error) for score in scores]).T
    predictions = [score.fold_predictions[0] for score in scores]
    return NestedResult(
        errors, train_errors, predictions, outer, y, search.loss, chosen, np.array(inner_errors)
    )


@dataclass(frozen=True, eq=False, repr=False)
class NestedResult(CVResult):
    """The outer folds' errors, with each fold's winner and the score that it won with."""

    chosen: list[Params]
    inner_errors: Floats

    def __repr__(self) -> str:
        return (
            f"NestedResult(error={short(self.error)}, standard_error={short(self.standard_error)}, "
            f"inner_error={short(self.inner_errors.mean())}, folds={len(self.splits)})"
        )

    def _repr_html_(self) -> str:
        return html_table(
            f"Nested error {short(self.error)} ± {short(self.standard_error)}",
            ["outer fold", *self.chosen[0], "inner error", "outer error"],
            [
                (fold + 1, *params.values(), self.inner_errors[fold], self.fold_errors[fold])
                for fold, params in enumerate(self.chosen)
            ],
        )


def inner_splits(outer: Folds, inner: Any) -> Iterator[Any]:
    """For each outer split, the splits of its training rows, as positions among those."""
    inferred = None
    for split in outer:
        if callable(inner):
            yield inner(split.train.copy())
        elif hasattr(inner, "get_n_splits"):
            yield inner
        else:
            kind = split.kind or (inferred := inferred or _infer_kind(outer))
            yield kind.within(split.train, whole_number("inner", inner, 2))


def _infer_kind(outer: Folds) -> SplitKind:
    """Of splits made elsewhere. Rows that they never part may be a group, so they stay together."""
    gap = min(int(validation.min() - train.max()) - 1 for train, validation in outer)
    if gap >= 0:
        return SplitKind(partial(forward_splits, gap=gap))
    blocks = np.zeros(outer.n, np.intp)
    for _, validation in outer:
        blocks[validation] += outer.n
        blocks = np.unique(blocks, return_inverse=True)[1]
    return SplitKind(_whole_blocks, blocks)


def _whole_blocks(blocks: Indices, k: int) -> Folds:
    if (count := len(np.unique(blocks))) < 2:
        raise ValueError(
            "These outer splits do not show whether the rows come in groups; pass a function as "
            f"inner, such as lambda train: cv.kfold(len(train), {k}), or one with cv.group_kfold."
        )
    return group_kfold(blocks, min(k, count))

"""Check the data, splits and loss that a caller passes, wherever they were made."""

from collections.abc import Iterable, Sequence
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from cvteach.core.estimator import Model
from cvteach.core.given_loss import as_loss, default_loss
from cvteach.core.inputs import Array, Indices, Rows, as_data, check_categories, columns_of
from cvteach.core.losses import Loss, balanced_error
from cvteach.core.splits import (
    Folds,
    LeaveOneOut,
    Split,
    SplitKind,
    ThreeWaySplit,
    kfold,
    stratified_kfold,
)


def checked(
    model: Model, X: Rows, y: Any, splits: Any, loss: Loss | None
) -> tuple[Rows, Array, Folds, Loss]:
    """The same arguments in the forms that the library works on. Checking them again is cheap."""
    X, y = as_data(X, y)
    if getattr(model, "reads_categories", False):  # no one fold need hold the cells at fault
        check_categories(X, columns_of(X))
    loss = default_loss(model, y) if loss is None else as_loss(loss, y)
    splits = as_splits(splits, X, y)
    if loss is balanced_error and isinstance(splits, LeaveOneOut):
        raise ValueError("A fold of one row has no classes to balance; use cv.stratified_kfold.")
    return X, y.copy(), splits, loss


def as_splits(splits: Any, X: Rows, y: Array) -> Folds:
    """Accept any iterable of index pairs, a single pair, or a scikit-learn splitter."""
    n = len(y)
    if isinstance(splits, Folds):
        if splits.n != n:
            raise ValueError(
                f"The splits are of {splits.n} rows but X has {n}; make them with n={n}."
            )
        return splits
    if isinstance(splits, ThreeWaySplit):
        raise TypeError("splits has a test part; keep it back, and pass (train, validation).")
    if hasattr(splits, "get_n_splits"):
        kind = _kind_of_splitter(splits, y)
        splits = (Split(*pair).of_kind(kind) for pair in splits.split(X, y))
    if isinstance(splits, str) or not isinstance(splits, Iterable):
        raise TypeError(
            f"splits={splits!r} is not a list of (train, validation) pairs; "
            f"pass, for example, cv.kfold({n}, 5)."
        )
    if _is_one_pair(splits):
        splits = [splits]
    pairs = [_as_split(pair, number, n) for number, pair in enumerate(splits)]
    if not pairs:
        raise ValueError("splits is empty; if it is a generator that was used up, make it again.")
    return Folds.of(n, pairs)


def _kind_of_splitter(splitter: Any, y: Array) -> SplitKind | None:
    name = type(splitter).__name__
    if name in ("StratifiedKFold", "RepeatedStratifiedKFold", "StratifiedShuffleSplit"):
        return SplitKind(stratified_kfold, y)
    if name in ("KFold", "RepeatedKFold", "ShuffleSplit", "LeaveOneOut"):
        return SplitKind(partial(kfold, shuffle=getattr(splitter, "shuffle", True)))
    return None


def _is_one_pair(splits: Any) -> bool:
    if not isinstance(splits, tuple | list) or len(splits) != 2:
        return False
    first = splits[0]
    return isinstance(first, Sequence | np.ndarray) and all(
        isinstance(row, Integral | np.bool_) for row in first[:1]
    )


def _as_split(pair: Any, number: int, n: int) -> Split:
    try:
        train, validation = pair
    except (TypeError, ValueError):
        raise ValueError(
            f"Split {number} is not a pair; give each split as (train, validation)."
        ) from None
    train = _as_positions(train, f"The training part of split {number}", n)
    validation = _as_positions(validation, f"The validation part of split {number}", n)
    trains = np.zeros(n, bool)
    trains[train] = True
    if len(both := validation[trains[validation]]):
        raise ValueError(
            f"Split {number} has {len(both)} rows in both parts, such as row {both[0]}, so the "
            "model would be scored on rows that it has seen; keep each row to one part."
        )
    return Split(train, validation).of_kind(pair.kind if isinstance(pair, Split) else None)


def _as_positions(part: Any, name: str, n: int) -> Indices:
    rows = np.array(sorted(part) if isinstance(part, set | frozenset) else part)
    if rows.dtype == bool:
        if rows.shape != (n,):
            raise ValueError(f"{name} is a mask of shape {rows.shape}; give it {n} values.")
        rows = np.flatnonzero(rows)
    if not rows.size:
        raise ValueError(f"{name} is empty; give it at least one row, or use fewer folds.")
    if rows.ndim != 1 or rows.dtype.kind not in "iu":
        raise ValueError(
            f"{name} holds {rows.dtype} values in shape {rows.shape}; give a list of row positions."
        )
    if rows.min() < 0 or rows.max() >= n:
        outside = rows[(rows < 0) | (rows >= n)][0]
        raise ValueError(
            f"{name} asks for row {outside}; use positions from 0 to {n - 1}, not index labels."
        )
    return rows.astype(np.intp, copy=False)

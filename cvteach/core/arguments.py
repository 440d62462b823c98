"""Check the data, splits and loss that a caller passes, wherever they were made."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from cvteach.core.inputs import Array, Indices, Rows, as_data, as_numbers
from cvteach.core.losses import Loss, mse
from cvteach.core.splits import Folds, Split, ThreeWaySplit


def checked(X: Rows, y: Any, splits: Any, loss: Loss) -> tuple[Rows, Array, Folds, Loss]:
    """The same arguments in the forms that the library works on. Checking them again is cheap."""
    X, y = as_data(X, y)
    if not callable(loss):
        raise TypeError(
            f"loss={loss!r} is not a function; "
            "pass cv.mse, cv.misclassification or your own loss(y, predicted)."
        )
    if loss is mse:
        as_numbers(y)
    return X, y.copy(), as_splits(splits, X, y), loss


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
        splits = splits.split(X, y)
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
    return Split(
        _as_positions(train, f"The training part of split {number}", n),
        _as_positions(validation, f"The validation part of split {number}", n),
    )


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

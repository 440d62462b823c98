"""Ways to divide rows between training and validation. A split is a pair of index arrays."""

import heapq
from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self, overload

import numpy as np

from cvteach.core.inputs import (
    Array,
    Indices,
    Seed,
    as_classes,
    as_generator,
    as_labels,
    real_number,
    whole_number,
)


class _Pair(NamedTuple):
    train: Indices
    validation: Indices


class Split(_Pair):
    """The positions of the rows to fit on, and of the rows to score on.

    `kind`, where it is known, lets `nested_cv` divide the training rows in the same way again.
    """

    kind: "SplitKind | None" = None

    def of_kind(self, kind: "SplitKind | None") -> Self:
        self.kind = kind
        return self


@dataclass(frozen=True, eq=False)
class SplitKind:
    """A function that makes k folds, and each row's class or group if the function needs them."""

    make: Callable[[Any, int], "Folds"]
    labels: Array | None = None

    def within(self, rows: Indices, k: int) -> "Folds":
        """k folds of these rows, as positions among them."""
        return self.make(len(rows) if self.labels is None else self.labels[rows], k)


class ThreeWaySplit(NamedTuple):
    """Rows to fit on, rows to choose with, and rows to score the choice on, once."""

    train: Indices
    validation: Indices
    test: Indices


def holdout(n: int, validation_fraction: float = 0.5, *, seed: Seed = 0) -> Split:
    """Set aside a random share of the n rows for validation.

    >>> train, validation = holdout(10, 0.3)
    >>> len(train), len(validation)
    (7, 3)
    """
    size = _share(n, "validation_fraction", validation_fraction)
    rows = as_generator(seed).permutation(n)
    return Split(np.sort(rows[size:]), np.sort(rows[:size])).of_kind(SplitKind(kfold))


def kfold(n: int, k: int, *, shuffle: bool = True, seed: Seed = 0) -> "Folds":
    """Cut the rows into k folds. Each is validated once, while all the others train.

    >>> [split.validation.tolist() for split in kfold(7, 3, shuffle=False)]
    [[0, 1, 2], [3, 4], [5, 6]]
    """
    _check_k(k, _check_n(n), "rows")
    fold_of_row = np.sort(np.arange(n) % k)
    if shuffle:
        fold_of_row = as_generator(seed).permutation(fold_of_row)
    return _dealt(fold_of_row, k, SplitKind(partial(kfold, shuffle=shuffle)))


def _dealt(fold_of_row: Indices, k: int, kind: SplitKind) -> "Folds":
    return Folds(len(fold_of_row), k, partial(_hold_out_fold, fold_of_row, kind))


def _hold_out_fold(fold_of_row: Indices, kind: SplitKind, fold: int) -> Split:
    held_out = fold_of_row == fold
    return Split(train=(~held_out).nonzero()[0], validation=held_out.nonzero()[0]).of_kind(kind)


def leave_one_out(n: int) -> "Folds":
    """K-fold with a fold for every row.

    >>> leave_one_out(4)[1]
    Split(train=array([0, 2, 3]), validation=array([1]))
    """
    _check_n(n)
    return LeaveOneOut(n, n, partial(_hold_out_fold, np.arange(n), SplitKind(kfold)))


def train_validation_test(
    n: int, validation_fraction: float = 0.2, test_fraction: float = 0.2, *, seed: Seed = 0
) -> ThreeWaySplit:
    """Divide the rows at random into three parts.

    >>> [len(part) for part in train_validation_test(100)]
    [60, 20, 20]
    """
    n_validation = _share(n, "validation_fraction", validation_fraction)
    n_test = _share(n, "test_fraction", test_fraction)
    if n_validation + n_test >= n:
        raise ValueError(
            f"validation_fraction={validation_fraction} and test_fraction={test_fraction} leave "
            f"none of the {n} rows to train on; lower one of them."
        )
    rows = as_generator(seed).permutation(n)
    test, validation, train = np.split(rows, [n_test, n_test + n_validation])
    return ThreeWaySplit(np.sort(train), np.sort(validation), np.sort(test))


def repeated_kfold(n: int, k: int, repeats: int, *, seed: Seed = 0) -> "Folds":
    """K-fold several times over, shuffled anew each time, to average out the luck of the split.

    >>> len(repeated_kfold(20, 5, 3))
    15
    """
    rng = as_generator(seed)
    rounds = [kfold(n, k, seed=rng) for _ in range(whole_number("repeats", repeats, 1))]
    return Folds(n, k * repeats, partial(_fold_of_round, rounds), repeats)


def _fold_of_round(rounds: list["Folds"], position: int) -> Split:
    repeat, fold = divmod(position, len(rounds[0]))
    return rounds[repeat][fold]


def stratified_kfold(y: Any, k: int, *, seed: Seed = 0) -> "Folds":
    """K-fold in which every fold has its share of each class, to within one row.

    >>> y = np.array(["safe"] * 4 + ["risky"] * 2)
    >>> [y[validation].tolist() for _, validation in stratified_kfold(y, 2)]
    [['safe', 'safe', 'risky'], ['safe', 'safe', 'risky']]
    """
    _, classes, sizes = np.unique(as_labels(y), return_inverse=True, return_counts=True)
    n = len(classes)
    _check_k(k, n, "rows")
    if sizes.max() < k:
        raise ValueError(
            f"k={k} is more than the {sizes.max()} rows of the largest class in y; "
            "choose a smaller k, or cv.kfold if y is a quantity."
        )
    fold_of_row = np.empty(n, dtype=np.intp)
    fold_of_row[_class_by_class(classes, seed)] = np.arange(n) % k  # dealt out like cards
    return _dealt(fold_of_row, k, SplitKind(stratified_kfold, classes))


def stratified_holdout(y: Any, validation_fraction: float = 0.5, *, seed: Seed = 0) -> Split:
    """A holdout in which both parts have their share of each class, to within one row.

    >>> y = np.array(["safe"] * 6 + ["risky"] * 3)
    >>> y[stratified_holdout(y, 1 / 3).validation].tolist()
    ['safe', 'safe', 'risky']
    """
    _, classes = as_classes(as_labels(y))
    n = len(classes)
    size = _share(n, "validation_fraction", validation_fraction)
    evenly_spaced = ((np.arange(size) + 0.5) * n / size).astype(np.intp)
    held_out = np.zeros(n, np.intp)
    held_out[_class_by_class(classes, seed)[evenly_spaced]] = 1
    return _hold_out_fold(held_out, SplitKind(stratified_kfold, classes), 1)


def _class_by_class(classes: Indices, seed: Seed) -> Indices:
    """The rows of the first class in random order, then those of the second, and so on."""
    shuffled = as_generator(seed).permutation(len(classes))
    return shuffled[np.argsort(classes[shuffled], kind="stable")]


def group_kfold(groups: Any, k: int, *, seed: Seed = 0) -> "Folds":
    """K-fold that keeps each group's rows together, so that no group is on both sides.

    >>> [split.validation.tolist() for split in group_kfold(["a", "a", "b", "a", "c"], 2)]
    [[0, 1, 3], [2, 4]]
    """
    groups = as_labels(groups, "groups")
    _, group_of_row, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    _check_k(k, len(sizes), "groups")
    shuffled = as_generator(seed).permutation(len(sizes))
    fold_of_group = np.empty(len(sizes), dtype=np.intp)
    loads = [(0, fold) for fold in range(k)]
    for group in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        rows, fold = loads[0]  # the largest group left joins the smallest fold
        fold_of_group[group] = fold
        heapq.heapreplace(loads, (rows + sizes[group], fold))
    return _dealt(fold_of_group[group_of_row], k, SplitKind(group_kfold, group_of_row))


def forward_splits(n: int, k: int, *, gap: int = 0) -> "Folds":
    """For rows in time order: validate k later blocks, each trained only on what came before it.

    `gap` rows are left out between the two parts.

    >>> [(train.tolist(), validation.tolist()) for train, validation in forward_splits(6, 2)]
    [([0, 1], [2, 3]), ([0, 1, 2, 3], [4, 5])]
    """
    size = _check_n(n) // (whole_number("k", k, 1) + 1)
    if size == 0:
        raise ValueError(f"k={k} needs more than the {n} rows; choose 1 to {n - 1}.")
    first = n - k * size
    if whole_number("gap", gap, 0) >= first:
        raise ValueError(f"gap={gap} leaves no rows to train on; choose 0 to {first - 1}.")
    return Folds(n, k, partial(_block_after, first, size, gap))


def _block_after(first: int, size: int, gap: int, block: int) -> Split:
    start = first + block * size
    split = Split(train=np.arange(start - gap), validation=np.arange(start, start + size))
    return split.of_kind(SplitKind(partial(forward_splits, gap=gap)))


@dataclass(frozen=True, eq=False, repr=False)
class Folds(Sequence[Split]):
    """A sequence of splits of n rows. Each is built when asked for, so memory stays linear in n."""

    n: int
    length: int
    build: Callable[[int], Split]
    repeats: float | None = 1  # how often a row is validated; None if that must be counted

    @staticmethod
    def of(n: int, splits: Sequence[Split]) -> "Folds":
        """Splits that are already made, and known to be sound."""
        return Folds(n, len(splits), splits.__getitem__, None)

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Split]:
        return map(self.build, range(self.length))

    @overload
    def __getitem__(self, position: int) -> Split: ...
    @overload
    def __getitem__(self, position: slice) -> list[Split]: ...
    def __getitem__(self, position: int | slice) -> Split | list[Split]:
        chosen = range(self.length)[position]
        return [self.build(i) for i in chosen] if isinstance(chosen, range) else self.build(chosen)

    def __repr__(self) -> str:
        return f"<{self.length} splits of {self.n} rows>"


class LeaveOneOut(Folds):
    """Folds in which split i validates row i alone: the case that has a one-fit formula."""


def times_validated(splits: Sequence[Split]) -> float:
    """How often the same row is validated, on average: 1 under K-fold, more under repeats."""
    if isinstance(splits, Folds) and splits.repeats:
        return splits.repeats
    counts = np.bincount(np.concatenate([validation for _, validation in splits]))
    return float(counts[counts > 0].mean())


def _check_n(n: int) -> int:
    if isinstance(n, Sized):
        raise TypeError(f"n is a {type(n).__name__}; pass the number of rows, as in len(X).")
    return whole_number("n", n, 2)


def _check_k(k: int, available: int, things: str) -> None:
    if available < 2:
        raise ValueError(f"Folds need at least 2 {things}, not {available}; pass more data.")
    if whole_number("k", k, 2) > available:
        raise ValueError(f"k={k} is more than the {available} {things}; choose 2 to {available}.")


def _share(n: int, name: str, fraction: float) -> int:
    size = round(_check_n(n) * real_number(name, fraction))
    if not 0 < size < n:
        raise ValueError(
            f"{name}={fraction} of {n} rows leaves one part empty; "
            f"choose a fraction from {1 / n:.3g} to {1 - 1 / n:.6g}."
        )
    return size

"""A learner's splits: use them if they can be used, wrong ones too, and say what is wrong."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from cvteach.checks import reading
from cvteach.checks.engine.exercise import Wrong
from cvteach.checks.engine.wording import listed, rows_are
from cvteach.core import Split, holdout, leave_one_out, stratified_holdout
from cvteach.core.inputs import Indices
from cvteach.widgets.data import Data
from cvteach.widgets.shell import Answer, Function, LearnerFunction, counted

Splitting = tuple[Sequence[Split], Answer[list[Split]]]  # the splits to use, and whose they are


_GIVEN = "you gave the splits"


def your_holdouts(
    function: Function | None, own: Data | None
) -> Callable[[Data, float, Sequence[Any]], Splitting]:
    """One holdout for each seed, from a learner's `holdout_split` or the library."""
    yours = LearnerFunction(
        "holdout_split", function, reading.split, _GIVEN * bool(own and own.splits)
    )

    def holdouts(data: Data, fraction: float, seeds: Sequence[Any]) -> Splitting:
        n, rngs = len(data), [np.random.default_rng(seed) for seed in seeds]
        answer = yours.run(lambda f: [_usable(f(n, fraction, rng), n) for rng in rngs])
        if answer.value is None:
            make = (
                partial(stratified_holdout, data.y)
                if data.needs_every_class
                else partial(holdout, n)
            )
            return data.splits or [make(fraction, seed=rng) for rng in rngs], answer
        if fault := _holdouts_fault(answer.value, n, fraction):
            return answer.value, answer.faulting(f"split the rows, but {fault}.")
        return answer.value, answer.saying("split the rows, and put each in exactly one part.")

    return holdouts


def your_folds(function: Function | None, data: Data) -> Callable[[int, int], Splitting]:
    """Folds for a k and a seed, from a learner's `kfold_split` or the library."""
    n, excuse = len(data), _GIVEN * bool(data.splits)
    yours = LearnerFunction("kfold_split", function, partial(_read_folds, n=n), excuse)

    def folds(k: int, seed: int) -> Splitting:
        answer = yours(n, k, np.random.default_rng(seed))
        if answer.value is None:
            is_in_order = k == n and not (seed or excuse)  # a shuffle changes whose turn it is
            return (leave_one_out(n) if is_in_order else data.folds(k, seed)), answer
        if fault := _folds_fault(answer.value, n, k):
            return answer.value, answer.faulting(f"made these folds, but {fault}.")
        return answer.value, answer.saying("made these folds, and validates each row exactly once.")

    return folds


def _usable(split: Split, n: int) -> Split:
    for name, rows in zip(("training", "validation"), split, strict=True):
        if not len(rows):
            raise Wrong(f"a split has no {name} rows.")
        if rows.min() < 0 or rows.max() >= n:
            outside = rows[(rows < 0) | (rows >= n)]
            raise Wrong(f"{rows_are(outside)} not among the {n} rows, which count from 0.")
    return split


def _read_folds(value: Any, n: int) -> list[Split]:
    """A split with an empty part cannot be scored, so it is left out."""
    splits = [_usable(split, n) for split in reading.splits(value) if all(map(len, split))]
    if not splits:
        raise Wrong("no split has both training and validation rows.")
    return splits


def _split_fault(split: Split, n: int) -> str:
    trained, validated = (np.bincount(rows, minlength=n) for rows in split)
    return _first_fault(
        (trained * validated > 0, "both trained on and validated"),
        (trained + validated > 1, "listed more than once"),
        (trained + validated == 0, "in neither part"),
    )


def _holdouts_fault(splits: Sequence[Split], n: int, fraction: float) -> str:
    for split in splits:
        if fault := _split_fault(split, n):
            return fault
        if abs(len(split.validation) - n * fraction) > 1:
            return f"it held out {len(split.validation)} of {n} where {fraction:.0%} were asked for"
    if len(splits) > 9 and len({frozenset(split.validation) for split in splits}) == 1:
        return "in the same way whatever rng it was given"
    return ""


def _turns(splits: Sequence[Split], n: int) -> Indices:
    return np.bincount(np.concatenate([split.validation for split in splits]), minlength=n)


def _folds_fault(splits: Sequence[Split], n: int, k: int) -> str:
    turns, sizes = _turns(splits, n), [len(split.validation) for split in splits]
    if len(splits) != k:
        return f"there should be {k} with rows in both parts, and it gave {len(splits)}"
    if fault := _first_fault((turns == 0, "never validated"), (turns > 1, "validated again")):
        return fault
    for number, split in enumerate(splits, start=1):
        if fault := _split_fault(split, n):
            return f"in fold {number}, {fault}"
    if max(sizes) - min(sizes) > 1:
        return f"their sizes, {listed(sizes)}, differ by more than one"
    in_order = np.concatenate([split.validation for split in splits])
    if min(sizes) > 1 and n > 15 and (np.diff(in_order) == 1).all():
        return f"the {counted(n, 'row')} are not shuffled"
    return ""


def _first_fault(*faults: tuple[Any, str]) -> str:
    found = (f"{rows_are(np.flatnonzero(rows))} {what}" for rows, what in faults if rows.any())
    return next(found, "")

"""A learner's splits: use them if they can be used, wrong ones too, and say what is wrong."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from cvteach.checks import reading
from cvteach.checks.audits import split_audit as audit
from cvteach.checks.engine.exercise import Wrong
from cvteach.checks.engine.wording import listed, rows_are
from cvteach.core import Split, holdout, leave_one_out, stratified_holdout
from cvteach.widgets.data import Data
from cvteach.widgets.shell import Answer, Function, LearnerFunction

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
        try:
            _audit_holdouts(answer.value, n, fraction)
        except Wrong as fault:
            return answer.value, answer.faulting(f"split the rows, but {fault.problem}")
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
        try:
            _audit_folds(answer.value, n, k)
        except Wrong as fault:
            return answer.value, answer.faulting(f"made these folds, but {fault.problem}")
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


def _audit_parts(splits: Sequence[Split], n: int) -> None:
    audit.require_separate_parts(n, splits)
    audit.require_real_rows(n, splits)
    audit.require_all_rows_used(n, splits)


def _audit_holdouts(splits: Sequence[Split], n: int, fraction: float) -> None:
    _audit_parts(splits, n)
    for _, held in splits:
        if abs(len(held) - n * fraction) > 1:
            raise Wrong(f"it held out {len(held)} of {n} where {fraction:.0%} were asked for.")
    if len(splits) > 9 and len({frozenset(held) for _, held in splits}) == 1:
        raise Wrong("in the same way whatever rng it was given.")


def _audit_folds(splits: Sequence[Split], n: int, k: int) -> None:
    audit.require_count(n, splits, k)
    audit.require_one_turn_each(n, splits)
    _audit_parts(splits, n)
    sizes = [len(held) for _, held in splits]
    if max(sizes) - min(sizes) > 1:
        raise Wrong(f"their sizes, {listed(sizes)}, differ by more than one.")
    if min(sizes) > 1 and n > 15:
        audit.require_scattered(n, splits)

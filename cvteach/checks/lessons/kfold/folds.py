"""The exercise `kfold_split`."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits import split_audit as audit
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Wrong
from cvteach.checks.engine.wording import rows_are, show
from cvteach.core import Split

REMAINDER_DROPPED = Mistake(
    "remainder-dropped",
    "Leftover rows are never validated",
    "`n // k` rounds down: where do the leftover rows go?",
)
REMAINDER_FOLD = Mistake(
    "remainder-as-extra-fold",
    "Leftover rows became extra folds",
    "`n // k` rounds down. Could the k folds share the leftover rows between them?",
)
REMAINDER_IN_ONE_FOLD = Mistake(
    "remainder-in-one-fold",
    "All leftover rows went to one fold",
    "Sizes may differ by one at most. Could the leftover rows go to different folds?",
)
LEFTOVERS_UNSHUFFLED = Mistake(
    "remainder-not-shuffled",
    "Left the last rows out of the shuffle",
    "Shuffle all n rows first, and take the leftover ones from that order too.",
)
SIZE_ROUNDED_UP = Mistake(
    "fold-size-rounded-up",
    "Rounded the fold size up",
    "The early folds use up the rows, so the last is short or empty. How many need an extra row?",
)
UNEVEN_FOLDS = Mistake(
    "uneven-folds", "Fold sizes differ by more than one", "Deal the rows out as you would cards."
)
RESHUFFLED = Mistake(
    "reshuffled-each-fold",
    "Shuffled again for each fold",
    "Each new shuffle forgets which rows have had their turn. How many shuffles do you need?",
)
SAME_FOLD = Mistake(
    "same-fold-each-time",
    "Held out the same fold every time",
    "Does the part that you hold out depend on the loop's variable?",
)
TWO_LISTS = Mistake(
    "parts-not-paired",
    "Returned two lists in place of pairs",
    "Return one list, in which each training part stands beside its own validation part.",
)

_SHUFFLE_CASE = (40, 4)


def _kfold_cases(rng: Generator) -> Iterator[Inputs]:
    n = int(rng.integers(20, 200))
    small = [(6, 3), (7, 3), (8, 3), (4, 2), (5, 2), (2, 2), (5, 4), (5, 5), (11, 4), (13, 10)]
    # Cutting at int(i * (n / k)) loses the last row of 15 in 11 folds to rounding error.
    large = [(15, 11), _SHUFFLE_CASE, (n, int(rng.integers(2, 13))), (n, 10), (49, 49), (392, 10)]
    for rows, k in small + large:
        yield {"n": rows, "k": k, "rng": np.random.default_rng(rng.integers(2**32))}


def _judge_kfold(call: Call) -> None:
    n, k, splits = call["n"], call["k"], call.run()
    audit.require_real_rows(n, splits)
    try:
        audit.require_count(n, splits, k)
        audit.require_one_turn_each(n, splits)
        if _sizes(splits)[-1] - _sizes(splits)[0] > 1:
            problem = f"the folds are uneven. {audit.sizes(splits)}"
            raise Wrong(problem, UNEVEN_FOLDS, audit.drawing(n, splits))
    except Wrong as wrong:
        wrong.mistake = _cause(call, splits, wrong.mistake) or wrong.mistake
        raise
    audit.require_separate_parts(n, splits)
    audit.require_all_rows_used(n, splits)
    if (n, k) == _SHUFFLE_CASE:
        audit.require_shuffled(call, n)
        audit.require_scattered(n, splits)
        _require_leftovers_shuffled(call)


def _require_leftovers_shuffled(call: Call) -> None:
    """Under a fair shuffle, the last three rows keep their folds with a chance below 1e-11."""
    n, k = _SHUFFLE_CASE[0] + 3, _SHUFFLE_CASE[1]
    leftovers, seen = set(range(n - n % k, n)), set()
    for seed in range(30):
        splits = call.run(n=n, rng=np.random.default_rng(seed))
        seen.add(tuple(frozenset(leftovers.intersection(held.tolist())) for _, held in splits))
        if len(seen) > 1:
            return
    problem = f"{rows_are(leftovers)} held out in the same folds whatever `rng` is."
    raise Wrong(problem, LEFTOVERS_UNSHUFFLED, audit.drawing(n, splits, leftovers))


def _sizes(splits: Sequence[Split]) -> list[int]:
    return sorted(len(split.validation) for split in splits)


def _cause(call: Call, splits: Sequence[Split], symptom: Mistake | None) -> Mistake | None:
    """What lies behind a symptom. It must also show on a table too large for chance to mislead."""
    large = call.probe(n=402, k=4) or []
    if symptom != audit.PARTS_SWAPPED and (overlap := _overlap_cause(large)):
        return overlap
    sizing = _sizing_cause(call["n"], call["k"], _sizes(splits))
    confirmed = sizing == _sizing_cause(402, 4, _sizes(large))
    return sizing if confirmed and symptom != audit.FOLDS_OVERLAP else None


def _cut_by(size: int, n: int) -> list[int]:
    return sorted(min(size, n - start) for start in range(0, n, size))


def _sizing_cause(n: int, k: int, found: list[int]) -> Mistake | None:
    """The way of handling leftover rows that gives these sorted fold sizes."""
    size, leftover = divmod(n, k)
    if not leftover:
        return None
    if found == [size] * k:
        return REMAINDER_DROPPED
    if found == _cut_by(size, n) or found == [size] * (n // size):
        return REMAINDER_FOLD
    if found == [size] * (k - 1) + [size + leftover]:
        return REMAINDER_IN_ONE_FOLD
    if [fold for fold in found if fold] == _cut_by(size + 1, n):
        return SIZE_ROUNDED_UP
    return None


def _overlap_cause(quarters: Sequence[Split]) -> Mistake | None:
    folds = [set(split.validation.tolist()) for split in quarters]
    shared = [len(a & b) for a, b in combinations(folds, 2)]
    if shared and all(fold == folds[0] for fold in folds):
        return SAME_FOLD
    # Independent quarters of 400 rows share about 25; a slice one row too long shares 1.
    if shared and all(3 < count < 60 for count in shared):
        return RESHUFFLED
    return None


def _is_many_parts(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 2 and not np.isscalar(value[0])


def _read_folds(value: Any) -> list[Split]:
    found = reading.items(value, "a list of (train, validation) pairs")
    if len(found) == 2 and all(map(_is_many_parts, found)):
        raise Wrong(f"your function returned {show(value)}.", TWO_LISTS)
    return reading.splits(found)


KFOLD_SPLIT = Exercise(
    name="kfold_split",
    contract="Return k pairs (train, validation) of row numbers, shuffled with `rng`. Each row is "
    "validated once and trains in the other pairs; fold sizes are within one of each other.",
    cases=_kfold_cases,
    reference=reference.kfold_split,
    judge=_judge_kfold,
    read=_read_folds,
    hints=(
        "Shuffle the row numbers once, then cut that one order into k pieces.",
        "`rng.permutation(n)` shuffles. Look up `np.array_split`: what does it do when n does not "
        "divide by k?",
        "For each piece: it is the validation part, and the training part is all the other pieces "
        "joined with `np.concatenate`. Collect the k pairs in a list.",
    ),
    shortcuts=(
        "cvteach.kfold",
        "cvteach.repeated_kfold",
        "cvteach.stratified_kfold",
        "cvteach.group_kfold",
        "sklearn.KFold",
        "sklearn.RepeatedKFold",
        "sklearn.StratifiedKFold",
        "sklearn.GroupKFold",
    ),
    revisit="04-kfold: Cut the rows into folds",
)

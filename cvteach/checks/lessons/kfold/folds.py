"""The exercise `kfold_split`."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits import split_audit as audit
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Symptom, Wrong
from cvteach.checks.engine.variants import Family
from cvteach.checks.engine.wording import rows, rows_are, show
from cvteach.core import Split
from cvteach.reference.aliases import Splits

REMAINDER_DROPPED = Mistake(
    "remainder-dropped",
    "Leftover rows are never validated",
    "`n // k` rounds down: where do the leftover rows go?",
)
REMAINDER_FOLD = Mistake(
    "remainder-as-extra-fold",
    "Leftover rows became extra folds",
    "`n // k` rounds down. The leftover rows have to join the k folds, not make more.",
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
UNEVEN_FOLDS = Symptom(
    "uneven-folds", "Fold sizes differ by more than one", "Deal the rows out as you would cards."
)
LEFTOVERS_MISPLACED = Mistake(
    "remainder-misplaced",
    "Gave the leftover rows to the wrong folds",
    "Start with `n // k` rows in every fold. Where does your task put the other `n % k`?",
)
WRONG_TRAINING_FOLDS = Mistake(
    "wrong-training-folds",
    "Trained on the wrong folds",
    "Count on from the fold that validates. After the last fold comes the first: `% k` does that.",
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


def _kfold_cases(rng: Generator, fewest_folds: int) -> Iterator[Inputs]:
    n = int(rng.integers(20, 200))
    small = [(6, 3), (7, 3), (8, 3), (4, 2), (5, 2), (2, 2), (5, 4), (5, 5), (11, 4), (13, 10)]
    # Cutting at int(i * (n / k)) loses the last row of 15 in 11 folds to rounding error.
    large = [(15, 11), _SHUFFLE_CASE, (n, int(rng.integers(2, 13))), (n, 10), (49, 49), (392, 10)]
    for size, k in small + large:
        if k >= fewest_folds:
            yield {"n": size, "k": k, "rng": np.random.default_rng(rng.integers(2**32))}


def _judge_kfold(call: Call, leftover: str, trains_on: str) -> None:
    n, k, splits = call["n"], call["k"], call.run()
    audit.require_real_rows(n, splits)
    try:
        audit.require_count(n, splits, k)
        audit.require_one_turn_each(n, splits)
        if leftover != "any":
            _require_sizes(n, splits, call.expected())
        elif _sizes(splits)[-1] - _sizes(splits)[0] > 1:
            problem = f"the folds are uneven. {audit.sizes(splits)}"
            raise Wrong(problem, UNEVEN_FOLDS, audit.drawing(n, splits))
    except Wrong as wrong:
        cause = _cause(call, splits, wrong.mistake)
        if cause and (leftover == "any" or cause != REMAINDER_IN_ONE_FOLD):
            wrong.mistake = cause
        raise
    audit.require_separate_parts(n, splits)
    if trains_on == "all":
        audit.require_all_rows_used(n, splits)
    else:
        _require_training_folds(n, splits, call.expected())
    if (n, k) == _SHUFFLE_CASE:
        audit.require_shuffled(call, n)
        audit.require_scattered(n, splits)
        _require_leftovers_shuffled(call)


def _require_sizes(n: int, splits: Sequence[Split], right: Sequence[Split]) -> None:
    wanted = [len(split.validation) for split in right]
    if [len(split.validation) for split in splits] != wanted:
        problem = f"the folds' sizes should be {show(wanted)}. {audit.sizes(splits)}"
        raise Wrong(problem, LEFTOVERS_MISPLACED, audit.drawing(n, splits))


def _require_training_folds(n: int, splits: Sequence[Split], right: Sequence[Split]) -> None:
    """Each split trains on the answer's own folds, at the places where the right splits do."""
    own_row = np.empty(n, int)
    own_row[audit.validated(right)] = audit.validated(splits)
    for position, (split, model) in enumerate(zip(splits, right, strict=True), 1):
        wanted, found = set(own_row[model.train].tolist()), set(split.train.tolist())
        if found != wanted:
            problem = f"split {position} trains on {rows(found)}, in place of {rows(wanted)}."
            raise Wrong(problem, WRONG_TRAINING_FOLDS, audit.drawing(n, splits, found ^ wanted))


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
    if audit.has_chance_sizes(call, n=402, k=4):
        return audit.SIZE_BY_CHANCE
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


def _exercise(leftover: str, trains_on: str) -> Exercise:
    return Exercise(
        name="kfold_split",
        contract="Return k pairs (train, validation) of row numbers, shuffled with `rng`. Each "
        "row is validated once and trains in the other pairs; fold sizes are within one of each "
        "other.",
        cases=partial(_kfold_cases, fewest_folds=2 if trains_on == "all" else 3),
        reference=reference.kfold_split,
        judge=partial(_judge_kfold, leftover=leftover, trains_on=trains_on),
        read=_read_folds,
        hints=(
            "Shuffle the row numbers once, then cut that one order into k pieces.",
            "`rng.permutation(n)` shuffles. Look up `np.array_split`: what does it do when n does "
            "not divide by k?",
            "For each piece: it is the validation part, and the training part is all the other "
            "pieces joined with `np.concatenate`. Collect the k pairs in a list.",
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


def _answer(
    n: int, k: int, rng: Generator, *, leftover: str = "any", trains_on: str = "all"
) -> Splits:
    sizes = np.full(k, n // k)
    if leftover == "first fold":
        sizes[0] += n % k
    elif leftover == "last fold":
        sizes[-1] += n % k
    else:
        sizes[k - n % k :] += 1
    folds = np.split(rng.permutation(n), np.cumsum(sizes)[:-1])
    steps = range(
        2 if trains_on == "not next" else 1,
        k - 1 if trains_on == "not previous" else 3 if trains_on == "next two" else k,
    )
    return [(np.concatenate([folds[(i + step) % k] for step in steps]), folds[i]) for i in range(k)]


_LEFTOVER = "Every fold has `n // k` rows, and then the `n % k` leftover rows "
KFOLD_SPLIT = Family(
    build=_exercise,
    answer=_answer,
    task="Shuffle the row numbers `0` to `n - 1`, and cut them into `k` folds. Return `k` pairs "
    "`(train, validation)`, each part a list or array of row numbers: the first pair validates on "
    "the first fold, and so on. Think of the folds as a circle, where the first follows the last. "
    "You may assume `3 <= k <= n`. Shuffle with `rng`, a `numpy.random.Generator`, and no other "
    "source of chance. Do not use `cv.kfold` or scikit-learn's K-fold splitters.",
    twists={
        "leftover": {
            "first fold": _LEFTOVER + "all join the first fold.",
            "last fold": _LEFTOVER + "all join the last fold.",
            "last folds": _LEFTOVER + "join the last folds, one to each.",
        },
        "trains_on": {
            "not next": "A pair trains on all the other folds except the one just after its "
            "validation fold. That one is kept back for testing.",
            "not previous": "A pair trains on all the other folds except the one just before "
            "its validation fold. That one is kept back for testing.",
            "next two": "To save time, a pair trains only on the two folds that follow its "
            "validation fold.",
        },
    },
    hints=(
        "There are two parts: cut one shuffled order into k folds, then build the pairs from them.",
        "Make a list of the k sizes first, and slice the order by them. `rng.permutation(n)` "
        "shuffles.",
        "For pair i, list the numbers of the folds that train, using `% k` to go round the circle. "
        "Join those folds with `np.concatenate`.",
    ),
).lesson

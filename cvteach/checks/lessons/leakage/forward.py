"""`forward_split`: training always comes before validation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits import split_audit as audit
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Symptom, Wrong
from cvteach.checks.engine.wording import rows, rows_are
from cvteach.checks.lessons.kfold.folds import REMAINDER_DROPPED
from cvteach.core import Split

TRAINED_ON_FUTURE = Mistake(
    "trained-on-the-future",
    "Trained on the future",
    "When the model is used, later rows do not exist yet. Keep the order, and train on the past.",
)
NO_PAST = Mistake(
    "no-past-to-train-on",
    "Validated the first block",
    "The first block has no past, so it only ever trains. How many blocks do k splits need?",
)
PAST_LEFT_OUT = Symptom(
    "past-left-out",
    "Left earlier rows out of training",
    "Here the training part grows: it starts at row 0 and ends just before the block.",
)
SHORT_BLOCK = Symptom(
    "block-too-short",
    "Made a block too short",
    "The rows are shared between k + 1 blocks. Round their size down, then place the rest.",
)
_OVERLAP = replace(
    audit.VALIDATION_IN_TRAINING, advice="Where does the training part end, and the block begin?"
)
_COUNT = replace(audit.WRONG_FOLD_COUNT, advice="k splits need k + 1 blocks.")
_TOO_FAR = replace(
    audit.FOLDS_OVERLAP, advice="Validate on the next block alone, not on all that comes later."
)
_LEFTOVER = replace(REMAINDER_DROPPED, advice="`//` rounds down: which block takes what is left?")


def _cases(rng: Generator) -> Iterator[Inputs]:
    n = int(rng.integers(20, 200))
    small = [(6, 2), (12, 3), (7, 2), (8, 2), (9, 3), (2, 1), (5, 1), (5, 4), (11, 3), (13, 9)]
    for size, k in [*small, (15, 10), (n, int(rng.integers(2, 13))), (365, 5)]:
        yield {"n": size, "k": k}


def _judge(call: Call) -> None:
    n, k = call["n"], call["k"]
    splits = sorted(call.run(), key=lambda split: min(split.validation, default=n))
    audit.require_real_rows(n, splits)
    audit.require_separate_parts(n, splits, _OVERLAP)
    _require_past_only(n, splits)
    audit.require_count(n, splits, k, _COUNT)
    turns = audit.validated(splits)
    if again := audit.repeated(turns):
        problem = f"{rows_are(again)} validated more than once."
        raise Wrong(problem, _TOO_FAR, audit.drawing(n, splits, again))
    for train, validation in splits:
        if unused := set(range(min(validation, default=0))).difference(train):
            problem = f"the model for {rows(validation)} does not train on {rows(unused)}."
            raise Wrong(problem, PAST_LEFT_OUT, audit.drawing(n, splits, unused))
    if missed := set(range(min(turns, default=0), n)).difference(turns):
        is_leftover = missed == set(range(n - n % (k + 1), n))
        mistake = _LEFTOVER if is_leftover else audit.NEVER_VALIDATED
        problem = f"{rows_are(missed)} never validated."
        raise Wrong(problem, mistake, audit.drawing(n, splits, missed))
    if min(len(part) for split in splits for part in split) < n // (k + 1):
        problem = f"each block needs at least {n // (k + 1)} rows. Your first has "
        problem += f"{len(splits[0].train)}. {audit.sizes(splits)}"
        raise Wrong(problem, SHORT_BLOCK, audit.drawing(n, splits))
    _require_blocks(n, splits)


def _require_past_only(n: int, splits: Sequence[Split]) -> None:
    for train, validation in splits:
        first = min(validation, default=n)
        if future := {row for row in train if row > first}:
            swapped = all(sorted(other) == list(range(min(t, default=0))) for t, other in splits)
            problem = f"the model for {rows(validation)} trains on {rows(future)}."
            mistake = audit.PARTS_SWAPPED if swapped else TRAINED_ON_FUTURE
            raise Wrong(problem, mistake, audit.drawing(n, splits, future))
    for train, validation in splits:
        if not len(train) and 0 in validation:
            problem = f"the model for {rows(validation)} has no rows to train on."
            raise Wrong(problem, NO_PAST, audit.drawing(n, splits))


def _require_blocks(n: int, splits: Sequence[Split]) -> None:
    for _, validation in splits:
        if max(validation) - min(validation) >= len(validation):
            problem = f"{rows_are(validation)} not one block of consecutive rows."
            raise Wrong(problem, draw=audit.drawing(n, splits, validation))


FORWARD_SPLIT = Exercise(
    name="forward_split",
    contract="Cut the rows, in order, into k + 1 blocks of at least n // (k + 1) rows. Return k "
    "pairs (train, validation): each block but the first, with all the rows before it to train on.",
    cases=_cases,
    reference=reference.forward_split,
    judge=_judge,
    read=reading.splits,
    hints=(
        "Draw six rows and k = 2 on paper. How many blocks are there, and which never validates?",
        "`np.array_split` cuts `np.arange(n)` into blocks with no row left over.",
        "Cut the rows into k + 1 blocks. For each block after the first, the training part is "
        "every row number below the block's first.",
    ),
    shortcuts=("cvteach.forward_splits", "sklearn.TimeSeriesSplit"),
    revisit="07-leakage: Never train on the future",
)

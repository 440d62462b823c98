"""The exercise `holdout_split`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits import split_audit as audit
from cvteach.checks.audits.twists import in_order, require_order
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Symptom, Wrong
from cvteach.checks.engine.variants import Family
from cvteach.checks.engine.wording import rows_are
from cvteach.core import Split
from cvteach.reference.aliases import Array

WITH_REPLACEMENT = Mistake(
    "sampled-with-replacement",
    "Drew rows with replacement",
    "`rng.integers` can pick a row twice, and so can `rng.choice` unless you tell it not to.",
)
DRAWN_SEPARATELY = Mistake(
    "parts-drawn-separately",
    "The second part is not the rest of the rows",
    "Once one part is drawn, the other must be exactly the rows that are left. A second draw "
    "knows nothing of the first, `np.delete` removes positions, not values, and `~` gives the "
    "rest only of a mask.",
)
FRACTION_IGNORED = Mistake(
    "fraction-ignored", "Ignored the fraction", "The size has to follow `validation_fraction`."
)
WRONG_SIZE = Symptom(
    "wrong-holdout-size",
    "Held out the wrong number of rows",
    "Print the size that you work out, and check where your slices start and stop.",
)
ROW_LEFT_OUT = Mistake(
    "row-not-shuffled",
    "Left a row out of the shuffle",
    "Every row should have the same chance. Does your draw reach from row 0 to row `n - 1`?",
)
KEPT_ROW_HELD_OUT = Mistake(
    "kept-row-held-out",
    "Held out the row that must train",
    "Draw the validation rows from among the other rows only.",
)
SWAPPED = replace(
    audit.PARTS_SWAPPED,
    advice="The order is `(train, validation)`, and the fraction is the share of the second.",
)
ROWS_LOST = replace(
    audit.TRAINING_ROWS_MISSING,
    advice="Every row that is not held out should train. Does one part begin where the other ends?",
)

_SHUFFLE_CASE = (60, 0.4)
_LARGE = 1000  # rows enough that chance cannot hide a cause, or mimic one


def _cases(rng: Generator) -> Iterator[Inputs]:
    small = [(8, 0.25), (4, 0.75), (10, 0.3), (7, 0.4), (5, 0.5), (2, 0.5), (16, 0.125)]
    drawn = (int(rng.integers(50, 200)), int(rng.integers(10, 90)) / 100)
    large = [_SHUFFLE_CASE, (100, 0.29), (100, 0.07), drawn, (392, 0.5), (400, 0.75)]
    for n, fraction in small + large:
        seeded = np.random.default_rng(rng.integers(2**32))
        yield {"n": n, "validation_fraction": fraction, "rng": seeded}


def _is_share(size: int, n: int, fraction: float) -> bool:
    """Floor, round and ceiling all pass. As floats, 100 * 0.29 floors to 28, so that does too."""
    is_exact = (fraction * 1024).is_integer()
    return abs(size - n * fraction) < (1 if is_exact else 1 + 1e-9)


def _audit(n: int, fraction: float, split: Split) -> None:
    audit.require_real_rows(n, [split])
    audit.require_separate_parts(n, [split])
    audit.require_all_rows_used(n, [split], ROWS_LOST)
    if not _is_share(len(split.validation), n, fraction):
        raise Wrong(
            f"your validation part holds {len(split.validation)} of the rows, "
            f"where the fraction asks for {n * fraction:g}.",
            SWAPPED if _is_share(len(split.train), n, fraction) else WRONG_SIZE,
            audit.drawing(n, [split]),
        )


def _cause(call: Call) -> Mistake | None:
    """What lies behind a faulty split, from several splits of a large table."""
    quarters = [
        call.probe(n=_LARGE, validation_fraction=0.25, rng=np.random.default_rng(seed))
        for seed in range(12)
    ]
    if None in quarters:
        return None
    train, validation = (set(part.tolist()) for part in quarters[0])
    if any(2 < len(audit.repeated(part.tolist())) < 0.6 * len(set(part)) for part in quarters[0]):
        return WITH_REPLACEMENT
    if train & validation:
        shared = len(train & validation) / min(len(train), len(validation))
        return DRAWN_SEPARATELY if 0.1 < shared < 0.95 else audit.VALIDATION_IN_TRAINING
    sizes = [len(split.validation) for split in quarters]
    if len(set(sizes)) > 1:
        # 250 draws with replacement hit about 221 different rows.
        return WITH_REPLACEMENT if 208 < np.mean(sizes) < 232 else audit.SIZE_BY_CHANCE
    other = call.probe(n=_LARGE, validation_fraction=0.625)
    if other and 1 < len(other.validation) == sizes[0] < _LARGE - 1:
        return FRACTION_IGNORED
    return None


def _require_rounding(size: int, share: float, rounding: str) -> None:
    if (rounding == "up" and size < share - 1e-9) or (rounding == "down" and size > share + 1e-9):
        problem = (
            f"your validation part has {size} rows, which is not {share:g} rounded {rounding}."
        )
        raise Wrong(problem, WRONG_SIZE)


def _kept_rows(n: int, split: Split, kept: str) -> set[int]:
    """The rows that must train. Raises `Wrong` if they do not."""
    rows = {"first": {0}, "last": {n - 1}}.get(kept, set())
    if held_out := rows.intersection(split.validation.tolist()):
        problem = f"{rows_are(held_out)} in the validation part."
        raise Wrong(problem, KEPT_ROW_HELD_OUT, audit.drawing(n, [split], held_out))
    return rows


def _require_every_row_to_move(call: Call, kept: str) -> None:
    """A fair shuffle keeps one of 6 rows in the same half 40 times with chance 1e-8 or less."""
    trained: set[int] = set()
    validated: set[int] = set()
    for seed in range(40):
        split = call.run(n=6, validation_fraction=0.5, rng=np.random.default_rng(seed))
        trained.update(split.train.tolist())
        validated.update(split.validation.tolist())
        stuck = set(range(6)) - _kept_rows(6, split, kept) - (trained & validated)
        if not stuck and kept == "none":  # a kept row may be in training by luck, so that goes on
            return
    if stuck:
        raise Wrong(f"{rows_are(stuck)} in the same part for 40 states of `rng`.", ROW_LEFT_OUT)


def _judge(call: Call, rounding: str, kept: str, order: str) -> None:
    n, fraction, split = call["n"], call["validation_fraction"], call.run()
    try:
        _audit(n, fraction, split)
    except Wrong as wrong:
        if wrong.mistake != audit.OUT_OF_RANGE:
            wrong.mistake = _cause(call) or wrong.mistake
        raise
    _require_rounding(len(split.validation), n * fraction, rounding)
    _kept_rows(n, split, kept)
    require_order(split.train, order, "your training rows")
    require_order(split.validation, order, "your validation rows")
    if (n, fraction) == _SHUFFLE_CASE:
        audit.require_shuffled(call, n, lambda result: [result])
        audit.require_scattered(n, [split])
        _require_every_row_to_move(call, kept)


def _exercise(**twists: str) -> Exercise:
    return Exercise(
        name="holdout_split",
        contract="Return (train, validation): row numbers shuffled with `rng`, every row in "
        "exactly one part, and `validation_fraction` of them in the second.",
        cases=_cases,
        reference=reference.holdout_split,
        judge=lambda call: _judge(call, **twists),
        read=reading.split,
        hints=(
            "Think of a pack of cards: shuffle it once, then cut it once.",
            "`rng.permutation(n)` gives the row numbers in a random order. A slice needs a whole "
            "number, so round `n * validation_fraction`.",
            "Work out the validation size. Slice the shuffled order there: one side validates and "
            "the other trains. Return the training part first.",
        ),
        shortcuts=(
            "cvteach.holdout",
            "cvteach.train_validation_test",
            "sklearn.train_test_split",
            "sklearn.ShuffleSplit",
        ),
        revisit="01-validation: Hold some rows back",
    )


def _answer(
    n: int,
    validation_fraction: float,
    rng: Generator,
    *,
    rounding: str = "any",
    kept: str = "none",
    order: str = "any",
) -> tuple[Array, Array]:
    share = n * validation_fraction
    size = int(np.ceil(share) if rounding == "up" else np.floor(share))
    free = np.arange(1 if kept == "first" else 0, n - 1 if kept == "last" else n)
    validation = np.sort(rng.permutation(free)[:size])
    train = np.setdiff1d(np.arange(n), validation)
    return (train[::-1], validation[::-1]) if order == "decreasing" else (train, validation)


HOLDOUT_SPLIT = Family(
    build=_exercise,
    answer=_answer,
    task="Return a pair `(train, validation)`, each a list or array of row numbers from `0` to "
    "`n - 1`. Every row is in exactly one part, once, and neither part will come out empty. Choose "
    "the validation rows at random, with `rng`, a `numpy.random.Generator`, and no other source of "
    "chance. Do not use `cv.holdout`, `train_test_split` or `ShuffleSplit`.",
    twists={
        "rounding": {
            way: f"The validation part has `n * validation_fraction` rows, rounded {way}."
            for way in ("up", "down")
        },
        "kept": {
            which: f"The {which} row of the table is an extreme case, which the model must see: it "
            "always trains. Any other row can be held out."
            for which in ("first", "last")
        },
        "order": in_order("the row numbers of each part"),
    },
    hints=(
        "Work out the validation size first. Then ask which rows may be held out at all.",
        "`rng.permutation` shuffles any array of row numbers. `np.floor` and `np.ceil` round, but "
        "a slice needs an `int`.",
        "Shuffle the rows that may be held out, and take as many as you need. All the other rows "
        "train. Sort both parts last.",
    ),
).lesson

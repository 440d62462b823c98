"""The exercise `learning_curve`. Any subsets will do, so it is judged on those that it fitted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import core, reference
from cvteach.checks.audits import clues, curve_audit, fit_audit
from cvteach.checks.audits.curve_audit import Curves, Trained
from cvteach.checks.audits.recording import UNKNOWN_ROW, Fit, Recorder, Smoother, small_table
from cvteach.checks.audits.split_audit import NO_SHUFFLE, repeated
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.common_mistakes import RNG_IGNORED
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Symptom, Wrong
from cvteach.checks.engine.wording import listed, rows
from cvteach.checks.lessons.validation.holdout import ROW_LEFT_OUT, WITH_REPLACEMENT

PREFIXES = Mistake(
    "prefixes-of-sorted-data",
    "Took the first rows in place of a random subset",
    "Tables are often sorted, so the first rows are no fair sample. Shuffle all of `train` with "
    "`rng` before you cut it.",
)
OUTSIDE_TRAIN = Mistake(
    "subset-outside-train",
    "Drew the subset from outside the training rows",
    "Draw from the row numbers that `train` holds: not from the whole table, and not from the "
    "positions 0, 1, 2… of `train`.",
)
SIZE_IGNORED = Mistake(
    "size-ignored",
    "Fitted on all the training rows at every size",
    "Each point of the curve shows what a model learns from only that many rows.",
)
WRONG_SUBSET_SIZE = Symptom(
    "wrong-subset-size",
    "Fitted on the wrong number of rows",
    "Each entry of `sizes` is the exact number of rows for one fit.",
)
ONE_STRETCH = replace(
    NO_SHUFFLE, advice="Neighbouring rows are no fair sample. Draw from the whole of `train`."
)
NEVER_DRAWN = replace(ROW_LEFT_OUT, advice="Every row of `train` should have the same chance.")
ALL_ROWS = replace(fit_audit.FIT_ON_ALL_ROWS, advice="Each model sees only its subset of `train`.")

_SHUFFLE_ROWS = 60


def _cases(rng: Generator) -> Iterator[Inputs]:
    def case(n: int, sizes: list[int], train: Any, validation: Any) -> Inputs:
        parts = {"train": train, "validation": validation}
        seeded = np.random.default_rng(rng.integers(2**32))
        return {
            "make_model": Smoother,
            "sizes": sizes,
            **small_table(n, rng),
            **parts,
            "rng": seeded,
        }

    yield case(12, [3, 4, 7], np.arange(5, 12), np.arange(5))
    yield case(14, [2, 3, 4, 6], np.array([9, 2, 12, 5, 7, 0, 13]), np.array([3, 10, 1, 8]))
    yield case(10, [4], *core.holdout(10, 0.3, seed=rng))
    yield case(_SHUFFLE_ROWS, [5, 12, 20, 40], *core.holdout(_SHUFFLE_ROWS, 1 / 3, seed=rng))


def _record(call: Call, **replacements: Any) -> tuple[Curves, list[Fit]]:
    recorder = Recorder(call["X"], call["y"])
    curves = call.run(make_model=recorder, **replacements)
    return curves, [fit for fit in recorder.fits if fit.asked] or recorder.fits


def _judge(call: Call) -> None:
    actual, fits = _record(call)
    curve_audit.require_length(actual, len(call["sizes"]))
    _audit_subsets(call, fits)
    models = [
        [Trained.on(fit.rows, call["X"], call["y"]) for fit in fits if len(fit.rows) == size]
        for size in call["sizes"]
    ]
    try:
        curve_audit.compare_curves(call, actual, models)
    except Wrong as wrong:
        if wrong.mistake is None:
            _audit_scoring(call, fits)
        raise
    if len(call["y"]) == _SHUFFLE_ROWS:
        _require_random_subsets(call, fits)
        _require_fair_draws(call)


def _audit_subsets(call: Call, fits: Sequence[Fit]) -> None:
    curve_audit.require_sound_fits(fits)
    train, counts = set(call["train"].tolist()), [len(fit.rows) for fit in fits]
    if any(UNKNOWN_ROW in fit.rows for fit in fits):
        raise Wrong("one model was fitted on rows that are not in X. Pass them on unchanged.")
    if len(call["y"]) in counts:
        raise Wrong(f"one model was fitted on all {len(call['y'])} rows.", ALL_ROWS)
    for fit in fits:
        if outside := set(fit.rows) - train:
            leading = all(f.rows == list(range(len(f.rows))) for f in fits)
            problem = f"one model was fitted on {rows(outside)}, which `train` does not hold."
            raise Wrong(problem, PREFIXES if leading else OUTSIDE_TRAIN)
    if set(counts) != set(call["sizes"]):
        mistake = SIZE_IGNORED if set(counts) == {len(train)} else WRONG_SUBSET_SIZE
        raise Wrong(f"your models were fitted on {listed(counts)} rows.", mistake)
    for fit in fits:
        if twice := repeated(fit.rows):
            raise Wrong(f"one subset holds {rows(twice)} more than once.", WITH_REPLACEMENT)
    if any(fit.refit for fit in fits):
        raise Wrong("you fitted the same model object again.", curve_audit.FRESH_MODEL_NEEDED)


def _audit_scoring(call: Call, fits: Sequence[Fit]) -> None:
    train, validation = set(call["train"].tolist()), set(call["validation"].tolist())
    for fit in fits:
        asked = set(fit.asked)
        story = f"the model fitted on {rows(fit.rows)} was asked about {rows(asked)}."
        if not validation <= asked:
            shrunk = validation & asked
            raise Wrong(
                story, curve_audit.VALIDATION_SHRINKS if shrunk else fit_audit.SCORED_OTHER_ROWS
            )
        if asked & train and not asked.issuperset(fit.rows):
            raise Wrong(story, curve_audit.TRAINING_ERROR_UNUSED)


def _require_random_subsets(call: Call, fits: Sequence[Fit]) -> None:
    def subsets(found: Sequence[Fit]) -> set[frozenset[int]]:
        return {frozenset(fit.rows) for fit in found}

    if subsets(_record(call)[1]) != subsets(fits):
        raise Wrong("two calls with `rng` in the same state fitted different rows.", RNG_IGNORED)
    others = (_record(call, rng=np.random.default_rng(seed))[1] for seed in range(1, 4))
    if any(subsets(other) != subsets(fits) for other in others):
        return
    smallest = sorted(min(fits, key=lambda fit: len(fit.rows)).rows)
    train = call["train"].tolist()
    at_an_end = smallest in (train[: len(smallest)], train[-len(smallest) :])
    problem = f"the smallest subset is {rows(smallest)}, whatever `rng` is."
    raise Wrong(problem, PREFIXES if at_an_end else RNG_IGNORED)


def _require_fair_draws(call: Call) -> None:
    """Fair draws of 20 rows in 40 break either promise with a chance below 3e-10."""
    train = call["train"]
    unseen = set(train.tolist())
    for seed in range(40):
        fits = _record(call, sizes=[len(train) // 2], rng=np.random.default_rng(seed))[1]
        drawn = [row for fit in fits for row in fit.rows]
        if seed == 0 and set(np.diff(np.flatnonzero(np.isin(train, drawn)))) == {1}:
            raise Wrong(f"the subset, {rows(drawn)}, is one stretch of `train`.", ONE_STRETCH)
        unseen.difference_update(drawn)
        if not unseen:
            return
    raise Wrong(f"no subset held {rows(unseen)}, for 40 states of `rng`.", NEVER_DRAWN)


LEARNING_CURVE = Exercise(
    name="learning_curve",
    contract="For each size, fit a new model on that many rows of `train`, drawn with `rng`. "
    "Return (train_errors, validation_errors): its mean squared errors on those rows and on "
    "`validation`.",
    cases=_cases,
    reference=reference.learning_curve,
    judge=_judge,
    read=curve_audit.read_curves,
    clues=[clues.HELD_OUT_SORTED, clues.one_part("size", "sizes")],
    hints=(
        "It is the loop of a validation curve, but here the rows change and the model does not.",
        "`rng.permutation(train)` gives a shuffled copy, and any slice of that is a random subset.",
        "Shuffle once. For each size: take that many rows, fit a new model on them, and append its "
        "error on those same rows to one list and its error on all of `validation` to the other.",
    ),
    shortcuts=("cvteach.learning_curve", "sklearn.learning_curve"),
    revisit="02-bias-variance: Would more data help?",
)

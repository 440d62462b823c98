"""`pipeline_error`: a preparation step is fitted inside each fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from cvteach import core, reference
from cvteach.checks import reading
from cvteach.checks.audits import clues, fit_audit
from cvteach.checks.audits.error_formulas import Values
from cvteach.checks.audits.recording import MISALIGNED, NOT_FITTED, UNKNOWN_ROW, Recorder
from cvteach.checks.audits.split_audit import backwards
from cvteach.checks.engine.call import Call, Crashed, compare
from cvteach.checks.engine.exercise import Answer, Exercise, Inputs, Mistake, Misuse, Wrong
from cvteach.checks.engine.wording import rows
from cvteach.checks.lessons.leakage.rates import (
    Scored,
    Vote,
    labelled_table,
    mean_rate,
    wrong_rates,
)
from cvteach.core import Split

STEP_BEFORE_SPLIT = Mistake(
    "step-fitted-before-split",
    "Prepared the rows before the split",
    "A step learns from its rows, just as a model does. Which rows may each fold's step see?",
)
STEP_ON_VALIDATION = Mistake(
    "step-fitted-on-validation",
    "Fitted a step on the validation rows",
    "New rows are prepared with what was learned from the training rows. They teach it nothing.",
)
STEP_SHARED = Mistake(
    "step-from-another-fold",
    "Used one fold's step in another fold",
    "That step has learned from rows that are now held out. Where do you make and fit it?",
)
PREPARED_TWICE = Mistake(
    "rows-prepared-twice",
    "Prepared rows that were prepared already",
    "If `X` is overwritten, the next fold inherits what this fold's step learned from rows that "
    "are then held out. Give prepared rows a name of their own, and transform them once.",
)
PREPARED_BY_HAND = Mistake(
    "prepared-outside-the-step",
    "Changed the rows before the step saw them",
    "Preparing is the step's job, inside the fold. Give it rows of `X` as they are.",
)
SHAPE_ASSUMED = Mistake(
    "step-assumed-to-keep-columns",
    "Assumed that a step keeps every column",
    "A step may drop columns or add some. Use what `transform` returns, as it is.",
)
STEP_SKIPPED = Mistake(
    "rows-not-transformed",
    "Gave the model unprepared rows",
    "`transform` returns the prepared rows and leaves its input alone. The model needs prepared "
    "rows both to learn from and to predict.",
)
STEP_WITHOUT_Y = Mistake(
    "step-without-labels",
    "Fitted the step without labels",
    "Some steps, such as choosing columns, need `y` too.",
)
NO_FIT_TRANSFORM = Mistake(
    "no-fit-transform",
    "Called a method that the step does not have",
    "This step has only `fit(X, y)` and `transform(X)`. Call one, then the other.",
)
_STEP_NOT_FITTED = replace(NOT_FITTED, advice="Each call of `make_step()` gives an unfitted step.")
_STEP_REUSED = replace(
    fit_audit.MODEL_REUSED,
    advice="Steps, like models, may carry on from their last fit. Where do you call `make_step`?",
)


class Shift:
    """A step for checks. It keeps two columns, and moves them by an amount of each fit's own."""

    def __init__(self) -> None:
        self._offset: Values | None = None

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        if y is None:
            raise Misuse("the step's fit got no y.", STEP_WITHOUT_Y)
        self._offset = np.sqrt(1 + np.square(X)).mean(axis=0)
        return self

    def transform(self, X: ArrayLike) -> Values:
        if self._offset is None:
            raise Misuse("transform was called before fit.", _STEP_NOT_FITTED)
        return np.asarray(np.subtract(X, self._offset), dtype=float)[..., :2]


@dataclass(frozen=True)
class _Learned:
    """What a step had learned from when it prepared a row."""

    rows: frozenset[int]
    refit: bool
    aligned: bool


class _Trail(Recorder):
    """A `Recorder` that recognises prepared rows too, and knows which step prepared them."""

    def __init__(self, X: Values, y: Values) -> None:
        super().__init__(X, y, lambda: _Traced(self))
        self.sources: dict[bytes, tuple[int, _Learned]] = {}
        # For each prediction: the model's training rows, and the steps behind all that it has met.
        self.uses: list[tuple[frozenset[int], set[_Learned | None]]] = []

    def identify(self, X: ArrayLike) -> list[int]:
        found = zip(self._sources(X), super().identify(X), strict=True)
        return [source[0] if source else row for source, row in found]

    def steps_behind(self, X: ArrayLike) -> set[_Learned | None]:
        """None stands for rows that come straight from the table."""
        steps = {source[1] for source in self._sources(X) if source}
        return {*steps, None} if set(super().identify(X)) - {UNKNOWN_ROW} else {*steps}

    def _sources(self, X: ArrayLike) -> list[tuple[int, _Learned] | None]:
        return [self.sources.get(row.tobytes()) for row in np.atleast_2d(np.asarray(X, float))]


class _Traced(Vote):
    def __init__(self, trail: _Trail) -> None:
        super().__init__()
        self._trail = trail

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        super().fit(X, y)
        self._rows, self._steps = frozenset(self._trail.identify(X)), self._trail.steps_behind(X)
        return self

    def predict(self, X: ArrayLike) -> Any:
        predicted = super().predict(X)
        self._trail.uses.append((self._rows, self._steps | self._trail.steps_behind(X)))
        return predicted


class _TracedShift(Shift):
    def __init__(self, trail: _Trail) -> None:
        super().__init__()
        self._trail = trail

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        self._require_raw(X, "fit")
        refit, seen = self._offset is not None, self._trail.identify(X)
        super().fit(X, y)
        aligned = UNKNOWN_ROW in seen or np.array_equal(self._trail.y[seen], np.ravel(y))
        self._learned = _Learned(frozenset(seen), refit, aligned)
        return self

    def transform(self, X: ArrayLike) -> Values:
        self._require_raw(X, "transform")
        prepared = super().transform(X)
        for row, values in zip(self._trail.identify(X), np.atleast_2d(prepared), strict=True):
            self._trail.sources[values.tobytes()] = row, self._learned
        return prepared

    def _require_raw(self, X: ArrayLike, method: str) -> None:
        if self._trail.steps_behind(X) - {None}:
            raise Misuse(f"a step's {method} got rows that had been transformed.", PREPARED_TWICE)
        if np.ndim(X) == 2 and UNKNOWN_ROW in self._trail.identify(X):
            raise Misuse(f"a step's {method} got rows that are not in `X`.", PREPARED_BY_HAND)


def _cases(rng: Generator) -> Iterator[Inputs]:
    def case(n: int, splits: Sequence[Split], source: Generator) -> Inputs:
        table = labelled_table(n, source)
        return {"make_step": Shift, "make_model": Vote, **table, "splits": list(splits)}

    fixed = np.random.default_rng(0)  # errors are coarse, so only known tables tell formulas apart
    yield case(10, core.kfold(10, 3, shuffle=False), fixed)
    yield case(12, core.forward_splits(12, 3), fixed)
    yield case(30, [core.holdout(30, share, seed=fixed) for share in (0.2, 0.7, 0.4, 0.3)], fixed)
    yield case(20, backwards(core.kfold(20, 2)), fixed)
    yield case(15, [core.holdout(15, 0.4, seed=rng)], rng)
    for n, k in ((23, 5), (int(rng.integers(31, 40)), 7)):
        yield case(n, core.kfold(n, k, seed=rng), rng)
    wide = case(14, core.kfold(14, 3, seed=rng), rng)
    yield {**wide, "X": np.column_stack([wide["X"], rng.integers(0, 9, 14)])}


def _scored(
    make_step: Answer, make_model: Answer, X: Values, y: Values, splits: Sequence[Split]
) -> Scored:
    scored = []
    for train, validation in splits:
        step = make_step().fit(X[train], y[train])
        model = make_model().fit(step.transform(X[train]), y[train])
        scored.append((y[validation], model.predict(step.transform(X[validation]))))
    return scored


def _on_all_rows(
    make_step: Answer, make_model: Answer, X: Values, y: Values, splits: Sequence[Split]
) -> float:
    widened = [Split(train, np.arange(len(y))) for train, _ in splits]
    return mean_rate(_scored(make_step, make_model, X, y, widened))


def _judge(call: Call) -> None:
    """A leak need not change an error rate, so the rows are audited even if the number is right."""
    trail = _Trail(call["X"], call["y"])
    try:
        actual = call.run(make_step=lambda: _TracedShift(trail), make_model=trail)
    except Crashed as crash:
        if isinstance(crash.error, AttributeError) and crash.error.name == "fit_transform":
            crash.mistake = NO_FIT_TRANSFORM
        elif call["X"].shape[1] > 2:  # this input comes last, so all else has worked
            crash.mistake = SHAPE_ASSUMED
        raise
    fit_audit.audit_fits(trail.fits, call["splits"], len(call["y"]))
    for trained, steps in trail.uses:
        for step in sorted(steps, key=lambda step: len(step.rows) if step else 0, reverse=True):
            _audit_step(step, trained, call["splits"], len(call["y"]))
    compare(actual, call.expected())


def _audit_step(
    step: _Learned | None, trained: frozenset[int], splits: Sequence[Split], n: int
) -> None:
    model = f"the model that trained on {rows(trained)}"
    if step is None:
        raise Wrong(f"{model} was given rows that no step had transformed.", STEP_SKIPPED)
    if len(step.rows) == n:
        raise Wrong(f"the step for {model} was fitted on all {n} rows.", STEP_BEFORE_SPLIT)
    if step.rows != trained:
        mistake: Mistake = fit_audit.OWN_SPLITS
        if any(step.rows == set(v) and trained == set(t) for t, v in splits):
            mistake = STEP_ON_VALIDATION
        elif any(step.rows == set(train) for train, _ in splits):
            mistake = STEP_SHARED
        raise Wrong(f"a step for {model} was fitted on {rows(step.rows)}.", mistake)
    if not step.aligned:
        raise Wrong(f"a step got {rows(step.rows)} of X with other labels.", MISALIGNED)
    if step.refit:
        raise Wrong("you fitted the same step object more than once.", _STEP_REUSED)


PIPELINE_ERROR = Exercise(
    name="pipeline_error",
    contract="For each split, fit a new step and a new model on its training rows alone, and take "
    "the share of validation rows predicted wrongly. Return the mean of those shares.",
    cases=_cases,
    reference=reference.pipeline_error,
    judge=_judge,
    read=reading.number,
    mistakes=[*wrong_rates(_scored), fit_audit.SCORED_ALL_ROWS.made_by(_on_all_rows)],
    clues=clues.OF_SPLITS,
    hints=(
        "Start from `cv_error` of lesson 4. Nothing that learns may stand before the loop.",
        "Each fold has one step. It is fitted once, on the training rows, and transforms twice.",
        "In the loop: make a step and fit it to `X[train], y[train]`. Transform the training rows "
        "and fit a new model to them. Transform the validation rows with that same step, predict, "
        "and keep the share that differs from `y[validation]`. Return the mean.",
    ),
    shortcuts=(*fit_audit.CROSS_VALIDATORS, "cvteach.Chain", "sklearn.Pipeline"),
    revisit="07-leakage: Everything that learns goes inside the fold",
)

"""Candidates and a `commit` that keep a record of which loans a procedure touched, and when."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from cvteach.checks import reading
from cvteach.checks.audits.recording import FLAT_X, MISMATCHED_Y, NO_ROWS, NOT_FITTED
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.exercise import Mistake, Misuse, Wrong
from cvteach.checks.engine.sealed import sealed
from cvteach.checks.engine.wording import show
from cvteach.checks.lessons.capstone.loans import Loans
from cvteach.checks.lessons.trees.depth import SQUARED_LABELS
from cvteach.checks.lessons.validation.final_exam import FIT_ON_TEST, TUNED_ON_TEST
from cvteach.core.estimator import Classifier
from cvteach.core.inputs import Array, Indices

ROWS_ALTERED = Mistake(
    "prepared-outside-the-candidate",
    "Prepared the rows outside the candidate",
    "Each candidate fills, encodes and scales inside its own `fit`, where nothing can leak. "
    "Give it rows of `X` as they are.",
)
COMMITTED_TWICE = Mistake(
    "committed-twice", "Committed more than once", "Finish choosing first. There is one commitment."
)
NEVER_COMMITTED = Mistake(
    "never-committed",
    "Never committed",
    "Call `commit(model, estimate)` once you have chosen, and before you touch the test rows.",
)
TESTED_EARLY = Mistake(
    "tested-before-commit",
    "Opened the test rows before committing",
    "Call `commit` first. Only then may the model meet the test rows.",
)
TEST_LABELS_READ = Mistake(
    "test-labels-read",
    "Read the test labels before committing",
    "`y[test]` is part of the test set. Until `commit`, use only `y[development]`.",
)
NOT_A_CANDIDATE = Mistake(
    "committed-no-candidate",
    "Committed to something that is not a fitted candidate",
    "`commit` takes the fitted model itself, then the estimate as one number.",
)
_POSITIONS = (
    "Splits of the development rows count from 0 within them: "
    "apply them to `X[development]`, not to `X`."
)
_FIT_ON_TEST = replace(FIT_ON_TEST, advice="Only development rows may teach a model.")
_PEEKED = replace(
    TUNED_ON_TEST, advice="Choose on the development rows. The test rows wait until after `commit`."
)
_NOT_FITTED = replace(
    NOT_FITTED, advice="Cross-validation fits copies. Fit the winner yourself before you use it."
)

OWN_MODEL = "a model of your own"

# From a candidate's name and its training rows to its predictions for any rows.
Learner = Callable[[str, Indices], Callable[[Indices], Array]]


@dataclass(frozen=True)
class Commitment:
    """The committed candidate, the rows that it was fitted on, and its two errors.

    Of a model that the learner added to the candidates, the rows are not known.
    """

    name: str
    rows: Indices | None
    estimate: float
    test_error: float


class Watch:
    """One run of a procedure. `fault` is the first rule that it broke.

    A search may swallow a candidate's exception, so faults are kept as well as raised.
    """

    def __init__(self, inputs: Mapping[str, Any], learner: Learner) -> None:
        self.X, self.y, self.test = inputs["X"], inputs["y"], inputs["test"]
        self.learner, self.classes = learner, np.unique(self.y)
        self.candidates = {name: Candidate(self, name) for name in inputs["candidates"]}
        self.fault: Wrong | None = None
        self.commitment: Commitment | None = None
        self.validated: set[str] = set()
        self.fitted: dict[str, set[bytes]] = {name: set() for name in self.candidates}
        self.last_asked: Candidate | None = None
        self._open = False
        self._tested_early: set[str] = set()
        self._is_test = np.bincount(self.test, minlength=len(self.y)) > 0
        self._loans = Loans(self.X)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def stop(self, problem: str, mistake: Mistake) -> Misuse:
        """Keep the fault, and give the exception that ends the run."""
        self.fault = self.fault or Wrong(problem, mistake)
        return Misuse(problem, mistake)

    def admit(self, X: Any, name: str, *, fitting: bool) -> Indices:
        """The numbers of these rows, if a candidate may meet them now."""
        rows = self._identify(np.asarray(X), name)
        if self._open or not (count := np.count_nonzero(self._is_test[rows])):
            return rows
        did, mistake = ("fitted on", _FIT_ON_TEST) if fitting else ("asked about", _PEEKED)
        if count < len(rows) and rows.max() < len(self.y) - len(self.test):
            mistake = replace(mistake, advice=f"{mistake.advice} {_POSITIONS}")
        elif not fitting:
            self._tested_early.add(name)
            if len(self._tested_early) == 1:  # no comparison yet: `commit` may be late, or missing
                return rows
        raise self.stop(f"{name!r} was {did} {count} test rows before `commit`.", mistake)

    def note_reading(self) -> None:
        """The test labels have been read, which is allowed only after `commit`."""
        if not self._open:
            self.stop("you read labels from `y[test]` before `commit`.", TEST_LABELS_READ)

    def _identify(self, X: Array, name: str) -> Indices:
        if X.ndim < 2:
            raise self.stop(f"{name!r} got an X of shape {X.shape}.", FLAT_X)
        if not len(X):
            raise self.stop(f"{name!r} got no rows.", NO_ROWS)
        if (rows := self._loans.rows_of(X)) is None:
            raise self.stop(f"{name!r} got rows that are not in `X`.", ROWS_ALTERED)
        return rows

    def commit(self, model: Any, estimate: Any) -> None:
        """Open the test set. `model` may wrap its candidate, as a fitted search does."""
        if self.commitment:
            raise self.stop("you called `commit` a second time.", COMMITTED_TWICE)
        if self._tested_early:
            problem = f"{min(self._tested_early)!r} was asked about test rows before `commit`."
            raise self.stop(problem, TESTED_EARLY)
        self._open, self.last_asked = True, None
        if not hasattr(model, "predict"):
            raise self.stop(f"you committed to {show(model)}.", NOT_A_CANDIDATE)
        predicted = model.predict(self.X[self.test])
        try:
            number = reading.number(estimate)
        except Wrong:
            raise self.stop(f"your estimate is {show(estimate)}.", NOT_A_CANDIDATE) from None
        error = float(np.mean(predicted != self.y[self.test]))
        chosen = self.last_asked
        name, rows = (chosen.name, chosen.rows_) if chosen else (OWN_MODEL, None)
        self.commitment = Commitment(name, rows, number, error)


class Candidate(Classifier):
    """A model that cvteach and scikit-learn can both copy. Copies report to the same `Watch`."""

    def __init__(self, watch: Watch, name: str) -> None:
        self.watch = watch
        self.name = name

    def __repr__(self) -> str:
        return f"<candidate {self.name!r}>"

    def __sklearn_clone__(self) -> "Candidate":
        return Candidate(self.watch, self.name)

    def fit(self, X: Any, y: Any) -> Self:
        rows = self.watch.admit(X, self.name, fitting=True)
        if not np.array_equal(self.watch.y[rows], np.ravel(y)):
            raise self.watch.stop(f"{self.name!r} got other labels than its rows'.", MISMATCHED_Y)
        self.rows_, self.classes_ = rows, self.watch.classes
        self.watch.fitted[self.name].add(np.sort(rows).tobytes())
        self._predict = self.watch.learner(self.name, rows)
        return self

    def predict(self, X: Any) -> Array:
        if not self.__sklearn_is_fitted__():
            raise self.watch.stop(f"{self.name!r} was used before it was fitted.", _NOT_FITTED)
        rows = self.watch.admit(X, self.name, fitting=False)
        is_open = not self.watch.commitment and self.name not in self.watch.validated
        if is_open and not np.isin(rows, self.rows_).all():
            self.watch.validated.add(self.name)
        self.watch.last_asked = self
        return self._predict(rows)


def run_watched(
    call: Call, learner: Learner, *, seal: bool = False, **changes: Any
) -> tuple[Commitment, Watch, Any]:
    """Run the procedure under watch, and raise `Wrong` for a rule broken on the way."""
    watch = Watch({**call.inputs, **changes}, learner)
    if seal:
        changes["y"] = sealed(watch.y, watch.test, watch.note_reading)
    try:
        returned = call.run(candidates=watch.candidates, commit=watch.commit, **changes)
    except Wrong as wrong:
        if "squared error needs numbers" in wrong.problem:
            wrong.mistake = SQUARED_LABELS
        raise (watch.fault or wrong) from None
    finally:
        call.last_inputs = {}  # hundreds of loans would bury the message
    if watch.fault:
        raise watch.fault
    if not watch.commitment:
        raise Wrong("your function returned without calling `commit`.", NEVER_COMMITTED)
    return watch.commitment, watch, returned

"""`choose_and_commit`: the whole procedure, judged on its method and never on its luck."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from cvteach import core, reference
from cvteach.checks import reading
from cvteach.checks.engine import common_mistakes as common
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Symptom, Wrong
from cvteach.checks.engine.values import same
from cvteach.checks.engine.wording import show
from cvteach.checks.lessons.capstone.loans import distinct_loans
from cvteach.checks.lessons.capstone.stand_ins import NAMES, judge_method, stand_ins
from cvteach.checks.lessons.capstone.watching import (
    Commitment,
    Learner,
    run_watched,
)
from cvteach.checks.lessons.leakage.nested_audit import NOT_REFITTED
from cvteach.checks.lessons.leakage.rates import COUNTED
from cvteach.checks.lessons.trees.counting import ACCURACY_FOR_ERROR
from cvteach.checks.lessons.validation.final_exam import TUNED_ON_TEST, VALIDATION_REPORTED
from cvteach.core.inputs import Array, Indices

WRONG_TEST_ERROR = Symptom(
    "not-the-test-error",
    "Returned something other than the committed model's test error",
    "After `commit`, fit nothing more. Score that very model on all the test rows.",
)
_SMALL_FIT = replace(NOT_REFITTED, advice="Refit the winner on all the development rows.")
_ESTIMATE_RETURNED = replace(
    VALIDATION_REPORTED, advice="The estimate goes to `commit`. Return the error on the test rows."
)
_BEST_ON_TEST = replace(
    TUNED_ON_TEST,
    advice="That is another candidate's test error. You are bound by your commitment, even when "
    "the test rows favour a rival.",
)
_DEVELOPMENT_ROWS = 400
_TEST_ROWS = 307  # a prime, so that no other error equals the test error by chance
_LUCKY_MISSES = 3
_RATES = dict(zip(NAMES, [(0.3, 0.6), (0.05, 0.15), (0, 0.4)], strict=True))


def _cases(rng: Generator) -> Iterator[Inputs]:
    X, y = distinct_loans()
    sample = rng.choice(len(y), _DEVELOPMENT_ROWS + _TEST_ROWS, replace=False)
    development, test = core.holdout(len(sample), _TEST_ROWS / len(sample), seed=rng)
    table = {"X": X[sample], "y": y[sample], "development": development, "test": test}
    yield {
        "candidates": dict.fromkeys(NAMES, core.Majority()),
        **table,
        "commit": lambda model, estimate: None,
    }


def _judge(call: Call) -> None:
    judge_method(call)
    commitment, _, result = run_watched(call, _with_a_lucky_loser(call), seal=True)
    if result is None:
        raise Wrong("your function returned None.", common.RETURNED_NONE)
    returned = reading.number(result)
    if commitment.rows is not None and (size := len(set(commitment.rows))) < _DEVELOPMENT_ROWS // 2:
        problem = f"your model was fitted on {size} of the {_DEVELOPMENT_ROWS} development rows."
        raise Wrong(problem, _SMALL_FIT)
    if not same(returned, commitment.test_error):
        raise Wrong(
            f"you returned {show(returned)}, but the committed model's test error is "
            f"{show(commitment.test_error)}.",
            _why_misreported(commitment, returned),
        )


def _with_a_lucky_loser(call: Call) -> Learner:
    """Ordinary stand-ins, but the worst of them happens to be right on nearly every test row."""
    ordinary = stand_ins(call, lambda name, rows: _RATES[name])

    def learn(name: str, rows: Indices) -> Callable[[Indices], Array]:
        predicted = ordinary(name, rows)(np.arange(len(call["y"])))
        if name == NAMES[0]:
            test, missed = call["test"], call["test"][:_LUCKY_MISSES]
            predicted[test] = call["y"][test]
            predicted[missed] = np.where(call["y"][missed] == "good", "bad", "good")
        return predicted.__getitem__

    return learn


def _why_misreported(commitment: Commitment, returned: float) -> Mistake:
    error = commitment.test_error
    nearby = [
        (commitment.estimate, _ESTIMATE_RETURNED),
        (_LUCKY_MISSES / _TEST_ROWS, _BEST_ON_TEST),
        (1 - error, ACCURACY_FOR_ERROR),
        (100 * error, common.PERCENTAGE),
        (error * _TEST_ROWS, COUNTED),
        *((round(error, digits), common.ROUNDED) for digits in range(2, 6)),
    ]
    return next((mistake for value, mistake in nearby if same(returned, value)), WRONG_TEST_ERROR)


CHOOSE_AND_COMMIT = Exercise(
    name="choose_and_commit",
    contract="Choose a candidate and estimate its error from the development rows alone. Call "
    "`commit(model, estimate)` once, then return that fitted model's error rate on the test rows.",
    cases=_cases,
    reference=reference.choose_and_commit,
    judge=_judge,
    hints=(
        "Begin with `X[development]` and `y[development]`, and use only those until you commit.",
        "Make one set of folds. `cv.cross_validate(model, …, loss=cv.misclassification).error` "
        "scores one candidate on them, and leaves it unfitted.",
        "Score every candidate and take the lowest. Fit it on all the development rows, and call "
        "`commit` with it and its cross-validated error. Only then predict `X[test]`.",
    ),
    revisit="08-capstone: The whole procedure",
    seconds=20,
)

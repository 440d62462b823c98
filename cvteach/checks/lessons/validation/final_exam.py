"""The repair exercise `choose_and_test`: the test set is used once, after the choice."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import core, reference
from cvteach.checks import reading
from cvteach.checks.audits import clues, curve_audit, fit_audit
from cvteach.checks.audits.curve_audit import Trained
from cvteach.checks.audits.error_formulas import WRONG_LOSSES, Loss, Values
from cvteach.checks.audits.recording import Fit, Recorder, small_table
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.common_mistakes import (
    LAST_CANDIDATE,
    MAXIMISED,
    OFF_BY_ONE,
    SWAPPED_RESULTS,
)
from cvteach.checks.engine.exercise import Answer, Exercise, Inputs, Mistake, Wrong
from cvteach.checks.engine.values import same
from cvteach.checks.engine.wording import listed, rows, show
from cvteach.checks.lessons.validation.curves import (
    BY_DEGREE,
    BY_TRAINING_ERROR,
    POSITION_FOR_DEGREE,
    model_of,
)
from cvteach.reference import mean_squared_error

TUNED_ON_TEST = Mistake(
    "tuned-on-test",
    "Tuning on the test set",
    "Rows that help to choose a model can no longer judge it. Which rows are there for choosing?",
)
TEST_REUSED = Mistake(
    "test-set-reused",
    "Scored several models on the test set",
    "Each look is a temptation to choose by it. Finish choosing, then test the winner alone.",
)
FIT_ON_TEST = Mistake(
    "fit-on-test-rows", "Fitted on test rows", "No model may learn from the rows of its final exam."
)
VALIDATION_REPORTED = Mistake(
    "reported-validation-error",
    "Reported the validation error",
    "The winner was chosen for doing well on those rows, so they flatter it. Which are untouched?",
)
LOSER_TESTED = Mistake(
    "tested-another-model",
    "Tested another model than the winner",
    "After the loop, your variables hold the last candidate. Which one did you mean to test?",
)
SHORTLIST_KEPT = Mistake(
    "shortlist-kept",
    "Chose among the finalists by something other than their errors",
    "No shortlist is needed. The lowest validation error alone settles the degree.",
)
RUNNER_UP = replace(OFF_BY_ONE, advice="That is the runner-up. Positions count from 0.")
FINAL_FIT_ON_VALIDATION = replace(
    fit_audit.FIT_ON_VALIDATION,
    advice="The model that you test learns from the training rows, with or without these.",
)


def _cases(rng: Generator) -> Iterator[Inputs]:
    """Each degree wins in turn, and from each place in the list, so that no fixed pick passes."""
    for n, winner, place in ((12, 2, 2), (13, 1, 3), (14, 4, 0), (15, 6, 1), (24, 1, 1)):
        train, validation, test = core.train_validation_test(n, 0.25, 0.25, seed=rng)
        degrees = [degree for degree in (1, 2, 4, 6) if degree != winner]
        degrees.insert(place, winner)
        while True:
            table = small_table(n, rng)
            table["y"] *= 100 if n > 20 else 1  # errors too large for a made-up starting value
            errors = _errors(model_of, degrees, table["X"], table["y"], train, validation)
            if errors.argmin() == place:
                break
        parts = {"train": train[::-1], "validation": validation[::-1], "test": test[::-1]}
        yield {"make_model": model_of, "degrees": degrees, **table, **parts}


def _errors(
    make_model: Answer, degrees: Sequence[int], X: Values, y: Values, train: Any, *parts: Any
) -> Values:
    """The error on each of `parts` (rows) at each degree (columns)."""
    models = [make_model(degree).fit(X[train], y[train]) for degree in degrees]
    return np.array(
        [[mean_squared_error(y[p], model.predict(X[p])) for model in models] for p in parts]
    )


def _procedure(
    *,
    refit: bool,
    choose: Callable[..., Any] = lambda degrees, fitted, held_out: held_out.argmin(),
    tested: int | None = None,
    scored: int = 2,
    loss: Loss = mean_squared_error,
    report: Callable[[Any, int, Any], Any] = lambda degree, place, error: (degree, error),
) -> Answer:
    """A right answer, with room to put in a wrong step. `scored` picks one of the three parts."""

    def answer(make_model: Answer, degrees: list[int], X: Values, y: Values, *parts: Any) -> Any:
        place = choose(degrees, *_errors(make_model, degrees, X, y, parts[0], *parts[:2]))
        seen, exam = np.concatenate(parts[: 1 + refit]), parts[scored]
        model = make_model(degrees[place if tested is None else tested]).fit(X[seen], y[seen])
        return report(degrees[place], place, loss(y[exam], model.predict(X[exam])))

    return answer


def _judge(call: Call) -> None:
    recorder = Recorder(call["X"], call["y"], model_of)
    degree, error = call.run(make_model=recorder)
    curve_audit.require_sound_fits(recorder.fits)
    _require_untouched_test(call, recorder.fits, degree)
    winner, plain_error = call.expected()
    if degree != winner:
        _require_training_fits(call, recorder.fits)
        problem = f"you chose degree {degree}, but {winner} has the lowest validation error."
        is_position = degree not in call["degrees"] and degree == call["degrees"].index(winner)
        raise Wrong(problem, POSITION_FOR_DEGREE if is_position else None)
    refitted_error = _procedure(refit=True)(*call.inputs.values())[1]
    if not same(error, refitted_error) and not same(error, plain_error):
        if any(fit.refit for fit in recorder.fits):
            raise Wrong("you fitted the same model object twice.", curve_audit.FRESH_MODEL_NEEDED)
        if set(recorder.fits[-1].rows) == set(call["validation"]):
            problem = "your last model was fitted on the validation rows alone."
            raise Wrong(problem, FINAL_FIT_ON_VALIDATION)
        raise Wrong(
            f"you report an error of {show(error)}. The winner's test error is "
            f"{show(plain_error)}, or {show(refitted_error)} after a refit."
        )


def _require_training_fits(call: Call, fits: Sequence[Fit]) -> None:
    if all(set(fit.rows).issuperset(call["validation"]) for fit in fits):
        problem = "every model was fitted on the validation rows, which then made the choice."
        raise Wrong(problem, fit_audit.FIT_ON_VALIDATION)


def _require_untouched_test(call: Call, fits: Sequence[Fit], degree: int) -> None:
    X, y, test = call["X"], call["y"], call["test"]
    exam = set(test.tolist())
    for fit in fits:
        if seen := exam.intersection(fit.rows):
            raise Wrong(f"one model was fitted on test {rows(seen)}.", FIT_ON_TEST)
    # A model asked about the whole table may have been scored on any part of it.
    sat = sorted(
        {f.setting[0] for f in fits if exam <= set(f.asked) and len(set(f.asked)) < len(y)}
    )
    guesses = np.array(
        [Trained.on(call["train"], X, y, d).predicted[test] for d in call["degrees"]]
    )
    for guess in guesses:
        rigged = y.copy()  # test values so far to one model's side that they outweigh all else
        rigged[test] = guess + 1000 * (guess - guesses.mean(axis=0))
        found = call.probe(y=rigged)
        if found and found[0] != degree:
            raise Wrong(
                f"you chose degree {degree}. When only the test rows' y changed, "
                f"you chose degree {found[0]}.",
                TUNED_ON_TEST,
            )
    if len(sat) > 1:
        raise Wrong(f"degrees {listed(sat)} were all asked about the test rows.", TEST_REUSED)


_WRONG_STEPS: list[tuple[Mistake, dict[str, Any]]] = [
    (BY_TRAINING_ERROR, {"choose": lambda degrees, fitted, held_out: fitted.argmin()}),
    (MAXIMISED, {"choose": lambda degrees, fitted, held_out: held_out.argmax()}),
    (RUNNER_UP, {"choose": lambda degrees, fitted, held_out: held_out.argsort()[1]}),
    (BY_DEGREE, {"choose": lambda degrees, fitted, held_out: np.argmin(degrees)}),
    (BY_DEGREE, {"choose": lambda degrees, fitted, held_out: 0}),
    (SHORTLIST_KEPT, {"choose": lambda d, _, errors: min(errors.argsort()[:3], key=d.__getitem__)}),
    (VALIDATION_REPORTED, {"scored": 1}),
    (fit_audit.SCORED_TRAINING_ROWS, {"scored": 0}),
    (LAST_CANDIDATE, {"choose": lambda degrees, fitted, held_out: -1}),
    (LOSER_TESTED, {"tested": -1}),
    (POSITION_FOR_DEGREE, {"report": lambda degree, place, error: (place, error)}),
    (POSITION_FOR_DEGREE, {"report": lambda degree, place, error: (place + 1, error)}),
    (SWAPPED_RESULTS, {"report": lambda degree, place, error: (error, degree)}),
    *((mistake, {"loss": loss}) for mistake, loss in WRONG_LOSSES),
]

CHOOSE_AND_TEST = Exercise(
    name="choose_and_test",
    contract="Return (degree, test_error): the degree with the lowest validation error, and the "
    "mean squared error of that degree alone on the test rows.",
    cases=_cases,
    reference=reference.choose_and_test,
    judge=_judge,
    read=reading.parts("a pair (degree, test_error)", reading.whole_number, reading.number),
    mistakes=[
        mistake.made_by(_procedure(refit=refit, **step))
        for mistake, step in _WRONG_STEPS
        for refit in (False, True)
    ],
    clues=[clues.HELD_OUT_SORTED, clues.one_candidate("degrees")],
    hints=(
        "Count how many models the faulty function scores on the test rows. What does it do with "
        "those scores?",
        "The validation errors alone must settle the degree. `test` appears only after that.",
        "Drop the shortlist. Take the degree with the lowest validation error, fit a new model of "
        "that degree, and return the degree with that one model's error on the test rows.",
    ),
    revisit="01-validation: The test set is used once",
)

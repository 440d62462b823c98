import logging
import os
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cvteach as cv
from cvteach.checks.engine.running import PRINTED_CHARACTERS, attempt
from cvteach.checks.engine.watchdog import Allowance


def spin():
    while True:
        pass


def spin_and_swallow():
    while True:
        try:
            sum(range(100))
        except Exception:
            continue


@pytest.mark.parametrize("loop", [spin, spin_and_swallow])
def test_an_endless_loop_is_stopped_in_any_thread(loop):
    with ThreadPoolExecutor(1) as pool:
        outcomes = [attempt(loop, seconds=0.1), pool.submit(attempt, loop, seconds=0.1).result()]
    for outcome in outcomes:
        assert outcome.status == "crashed"
        assert "was stopped" in outcome.message
        assert f"in {loop.__name__}" in outcome.message


def test_a_loop_is_stopped_though_each_pass_holds_the_gil_three_times_as_long():
    def square():
        n = 3
        for _ in range(27):
            n *= n

    assert "was stopped" in attempt(square, seconds=0.1).message


@pytest.mark.parametrize(
    ("ticks", "is_stopped"), [([0.05, 0.6], False), ([0.6, 0.6], True), ([3.0], True)]
)
def test_one_short_pause_such_as_a_collection_of_garbage_is_excused(ticks, is_stopped):
    allowance = Allowance(0.2)
    for seconds in ticks:
        allowance.charge(seconds, seconds, 0)
    assert bool(allowance.exceeded) == is_stopped


def test_a_stop_that_lands_in_a_finaliser_is_silent_and_comes_again(monkeypatch):
    class Lingering:
        def __del__(self):
            spin()

    def answer():
        Lingering()
        spin()

    ignored = []
    monkeypatch.setattr(sys, "unraisablehook", ignored.append)
    assert "was stopped" in attempt(answer, seconds=0.1).message
    assert (ignored, sys.unraisablehook) == ([], ignored.append)


def test_waiting_for_the_processor_is_not_looping():
    assert attempt(lambda: time.sleep(0.6) or 1, seconds=0.2).value == 1


def test_nothing_reaches_stderr_and_everything_is_put_back(capfd):
    def noisy():
        print("x" * 10_000)
        print("note", file=sys.stderr)
        os.write(2, b"note")
        warnings.warn("note", stacklevel=1)
        logging.getLogger("learner").error("note")
        return np.log(0)

    with warnings.catch_warnings(action="error"):
        outcome = attempt(noisy)
    assert (outcome.value, outcome.printed) == (-np.inf, "x" * PRINTED_CHARACTERS)
    os.write(2, b"after")
    assert capfd.readouterr() == ("", "after")
    assert logging.getLogger("learner").isEnabledFor(logging.ERROR)


def test_a_crash_inside_a_library_points_at_the_learners_line():
    def answer():
        yield np.random.default_rng(0).choice(3, 5, replace=False)

    message = attempt(answer).message
    assert "ValueError" in message
    assert "in answer: yield np.random.default_rng(0).choice(3, 5, replace=False)" in message


def test_exit_is_a_crash_but_an_interrupt_is_the_learners_own():
    def interrupted():
        raise KeyboardInterrupt

    assert attempt(sys.exit).status == "crashed"
    with pytest.raises(KeyboardInterrupt):
        attempt(interrupted)


def _helper(value):
    return value


@pytest.mark.parametrize(
    ("exercise", "answer", "words"),
    [
        ("choose_depth", lambda make_tree, *_: make_tree(), "the function that you called missing"),
        ("cv_error", lambda make_model, *_: make_model().fit(), "TypeError: fit() missing"),
        ("repeated_predictions", lambda _, draw, *__: draw[0], "an object that you were given is"),
        ("cv_error", lambda *_: _helper(), "TypeError: _helper() missing"),
    ],
)
def test_a_crash_shows_no_private_name_but_the_learners_own(exercise, answer, words):
    assert words in cv.assess(exercise, answer).message


@pytest.mark.parametrize("endless", [np.r_, range(10**12)], ids=["no-end", "huge"])
def test_a_result_that_would_fill_the_memory_is_not_read_to_its_end(endless):
    verdict = cv.assess("holdout_split", lambda n, fraction, rng: (endless, [0]))
    assert verdict.mistake == "wrong-shape"


def test_a_known_mistake_that_divides_by_zero_gives_no_warning(recwarn):
    def answer(make_tree, depths, X, y, splits):
        errors = np.zeros_like(depths)
        for i, depth in enumerate(depths):
            trees = [(make_tree(depth).fit(X[train], y[train]), held) for train, held in splits]
            errors[i] = np.mean([np.mean(tree.predict(X[held]) != y[held]) for tree, held in trees])
        return depths[np.argmin(errors)], errors

    assert cv.assess("choose_depth", answer).status == "wrong"
    assert not recwarn.list

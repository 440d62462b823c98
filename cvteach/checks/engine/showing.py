"""What notebook cells call: show a verdict, and leave the output that nbgrader scores."""

import sys
from typing import Any

from cvteach.checks.engine.catalogue import find
from cvteach.checks.engine.exercise import Answer, Exercise
from cvteach.checks.engine.handout import latest
from cvteach.checks.engine.judging import assess
from cvteach.checks.engine.locating import passes
from cvteach.checks.engine.progress_file import record
from cvteach.checks.engine.running import settle
from cvteach.checks.engine.verdict import Verdict


class NotYet(AssertionError):
    """An answer that has not passed."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [str(self)]


def check(
    name: str | Exercise,
    answer: object,
    *,
    seed: int = 0,
    variant: tuple[str, object] | None = None,
) -> None:
    """Judge `answer` and show the verdict. `variant` is (an assignment's name, a student's id).

    Unless it passed, a notebook cell gets an error output, which nbgrader scores as 0, and Run All
    goes on. Outside a notebook this raises `NotYet`.

    >>> check("cv_error", None)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    cvteach.checks.engine.showing.NotYet: cv_error: not attempted. ...
    """
    exercise = find(name)
    verdict = assess(exercise, answer, seed=seed, variant=variant)
    latest[exercise.name] = verdict
    record(exercise.name, verdict)
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None:
        data, metadata, failure = shown(name, verdict)
        shell.display_pub.publish(data, metadata)
        if failure:
            shell.showtraceback((NotYet, NotYet(failure), None))
    elif verdict.status == "passed":
        print(verdict.message)
    else:
        raise NotYet(verdict.message)


def shown(
    name: str | Exercise, verdict: Verdict, *, drawn: bool = True
) -> tuple[dict[str, str], dict[str, Any], str]:
    """A verdict's display and its metadata, and the text of the error that follows if it failed."""
    exercise = find(name)
    for_grader = {
        "exercise": exercise.name,
        "status": verdict.status,
        "mistake": verdict.mistake,
        "title": verdict.title,
        "revisit": exercise.revisit,
        "message": verdict.message,
    }
    data = {"text/plain": verdict.message} | ({"text/html": verdict.to_html()} if drawn else {})
    nudge = f' For a nudge, run cv.hint("{name}").' if isinstance(name, str) else ""
    failure = "" if verdict.status == "passed" else f"No marks yet.{nudge}"
    return data, {"cvteach": for_grader}, failure


def working(name: str | Exercise, answer: object) -> Answer:
    """The learner's function if it passes, else the reference, so that a lesson can go on.

    >>> choose = working("one_standard_error_choice", None)
    one_standard_error_choice has not passed yet, so the reference stands in for it.
    >>> choose([5.0, 3.2, 3.0], [0.5, 0.5, 0.5])
    1
    """
    exercise = find(name)
    function: Answer
    if callable(answer) and passes(exercise, answer):
        print(f"Using your {exercise.name}.")
        function = answer
    elif exercise.reference is None:
        raise ValueError(f"Exercise {exercise.name!r} has no reference to stand in for the answer.")
    else:
        print(f"{exercise.name} has not passed yet, so the reference stands in for it.")
        function = exercise.reference

    def in_standard_form(*args: Any) -> Any:
        result = settle(function(*args))
        return exercise.read(result) if exercise.read else result

    return in_standard_form

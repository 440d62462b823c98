"""One input and the learner's function: what a judge works with."""

import math
from typing import Any

from cvteach.checks.engine import common_mistakes as common
from cvteach.checks.engine.exercise import Answer, Exercise, Inputs, Mistake, Misuse, Wrong
from cvteach.checks.engine.running import Outcome
from cvteach.checks.engine.subject import Subject
from cvteach.checks.engine.values import copied, same
from cvteach.checks.engine.watchdog import Stopped
from cvteach.checks.engine.wording import show

_CRASH_NAMES: dict[type[BaseException], Mistake] = {
    Stopped: common.NEVER_ENDS,
    RecursionError: common.ENDLESS_RECURSION,
    NameError: common.UNDEFINED_NAME,
    NotImplementedError: common.RAISE_LEFT_IN,
}


class Unattempted(Exception):
    """The answer is still the stub."""


class Crashed(Wrong):
    """The answer raised `error`, or was stopped. A judge may catch this to set `mistake`."""

    def __init__(self, outcome: Outcome) -> None:
        error = self.error = outcome.error
        named = _CRASH_NAMES.get(type(error)) if error else None
        super().__init__(outcome.message, error.mistake if isinstance(error, Misuse) else named)


class Call:
    """Runs the answer on one input, as often as a judge likes. `call["n"]` is an argument.

    Every run gets its own copy of the data, and of `rng` in the same state.

    >>> spread = Exercise(name="spread", contract="…", cases=lambda rng: [], reference=max)
    >>> Call(spread, min, {"values": [3, 5]}).run()
    3
    """

    def __init__(self, exercise: Exercise, answer: Answer | Subject, inputs: Inputs) -> None:
        self.exercise = exercise
        self.inputs = inputs
        self.last_inputs = inputs
        self.last_outcome = Outcome("unattempted")
        self._answer = answer if isinstance(answer, Subject) else Subject(answer)

    def __getitem__(self, name: str) -> Any:
        return self.inputs[name]

    def run(self, **replacements: Any) -> Any:
        """The answer's result in standard form, with some arguments replaced if you wish.

        Raises `Wrong` for the mistakes that all exercises share.
        """
        inputs = self.last_inputs = {**self.inputs, **replacements}
        outcome = self._answer.run(inputs, self.exercise.seconds, self.exercise.shortcuts)
        self.last_outcome = outcome
        if outcome.status == "unattempted":
            raise Unattempted
        if outcome.taken:
            self.last_inputs = {}
            raise Wrong(f"your function hands the job to {outcome.taken}.", common.DELEGATED)
        if outcome.status == "crashed":
            raise Crashed(outcome)
        if outcome.changed:
            raise Wrong(f"your function left {outcome.changed}.", common.CHANGED_ARGUMENTS)
        return self._read(outcome.value)

    def probe(self, **replacements: Any) -> Any:
        """Like `run`, to look for a cause: it leaves the evidence alone, and fails as None."""
        try:
            return Call(self.exercise, self._answer, self.inputs).run(**replacements)
        except (Wrong, Unattempted):
            return None

    def expected(self, **replacements: Any) -> Any:
        """The reference's result in standard form."""
        if self.exercise.reference is None:
            raise ValueError(f"Exercise {self.exercise.name!r} has no reference to compare with.")
        result = self.exercise.reference(*copied({**self.inputs, **replacements}).values())
        return self.exercise.read(result) if self.exercise.read else result

    def _read(self, value: Any) -> Any:
        try:
            return self.exercise.read(value) if self.exercise.read else value
        except Wrong:
            if value is None:
                raise Wrong("your function returned None.", common.RETURNED_NONE) from None
            raise


def compare(actual: Any, expected: Any) -> None:
    """Raise `Wrong`, with both values, unless they agree.

    >>> compare(0.1 + 0.2, 0.3)
    """
    if same(actual, expected):
        return
    mistake = None
    if actual is None:
        mistake = common.RETURNED_NONE
    elif isinstance(actual, float) and not math.isfinite(actual):
        mistake = common.NOT_A_NUMBER
    raise Wrong(f"your function returned {show(actual)}; it should be {show(expected)}.", mistake)


def judge(call: Call) -> None:
    """Raise `Wrong` unless the exercise's own judge, or else the default, accepts the answer."""
    (call.exercise.judge or matches_reference)(call)


def matches_reference(call: Call) -> None:
    """The default judge."""
    compare(call.run(), call.expected())

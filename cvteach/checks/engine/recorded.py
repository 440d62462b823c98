"""An exercise that knows only a table of results: all that students get of a private one."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cvteach.checks.engine.call import Call
from cvteach.checks.engine.exercise import Answer, Exercise, Inputs, Mistake, Wrong
from cvteach.checks.engine.values import same
from cvteach.checks.engine.wording import show

Results = Mapping[int, Any]
"""Results by the position of their input."""


class RecordedExercise(Exercise):
    """Enough for a visible check. Marks come from the exercise that it was made from."""


def recorded(
    inputs: Sequence[Inputs],
    right: Results,
    wrong: Sequence[tuple[Mistake, Results]],
    **fields: Any,
) -> Exercise:
    """What a handed-out module calls. With no `right` results, any passes that is not `wrong`.

    >>> import cvteach as cv
    >>> top = cv.Mistake("only-max", "Gave the largest", "Where does it start?")
    >>> spread = recorded([{"x": [2, 5]}], {0: 3}, [(top, {0: 5})], name="spread", contract="…")
    >>> cv.assess(spread, np.ptp).status, cv.assess(spread, max).mistake
    ('passed', 'only-max')
    """

    def looking_up(results: Results) -> Answer:
        return lambda *args: results[
            next(n for n, known in enumerate(inputs) if all(map(_alike, known.values(), args)))
        ]

    def refuse_known_mistakes(call: Call) -> None:
        result, position = call.run(), [id(each) for each in inputs].index(id(call.inputs))
        if any(position in results and same(result, results[position]) for _, results in wrong):
            raise Wrong(f"your function returned {show(result)}.")

    return RecordedExercise(
        cases=lambda rng: inputs,
        reference=looking_up(right) if right else None,
        judge=None if right else refuse_known_mistakes,
        mistakes=[mistake.made_by(looking_up({**right, **results})) for mistake, results in wrong],
        **fields,
    )


def _alike(known: Any, copy: Any) -> bool:
    if isinstance(known, np.random.Generator):
        return bool(known.bit_generator.state == copy.bit_generator.state)
    return same(known, copy) or (hasattr(known, "get_params") and repr(known) == repr(copy))


def recorded_rng(state: Mapping[str, Any]) -> np.random.Generator:
    """A generator that goes on from a recorded state.

    >>> recorded_rng(np.random.default_rng(1).bit_generator.state).integers(100).item()
    47
    """
    bits = getattr(np.random, state["bit_generator"])()
    bits.state = state
    return np.random.Generator(bits)

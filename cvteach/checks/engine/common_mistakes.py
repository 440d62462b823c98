"""Mistakes that any exercise can meet."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cvteach.checks.engine.exercise import Answer, Mistake, Vague

NOT_A_FUNCTION = Mistake(
    "not-a-function",
    "Gave a value in place of a function",
    "Give the function itself, with no brackets after its name. "
    "If you did, has that name been reused for something else?",
)
WRONG_SIGNATURE = Mistake(
    "wrong-signature", "Changed the arguments", "Keep the `def` line as it was handed out."
)
RETURNED_NONE = Vague(
    "returned-none",
    "Returned nothing",
    "Does every path end in `return`? Printing a value does not return it.",
)
WRONG_SHAPE = Vague(
    "wrong-shape", "Returned the wrong kind of thing", "Compare your `return` line with the task."
)
NOT_A_NUMBER = Vague(
    "not-a-number",
    "Returned NaN or infinity",
    "Look for a mean of nothing, a division by zero or a starting value that is never replaced.",
)
CHANGED_ARGUMENTS = Mistake(
    "changed-arguments",
    "Changed the caller's data",
    "The caller still needs it. Setting an item, `-=`, `shuffle`, `sort` and `pop` all work in "
    "place: use a copy. `b = a` does not make one.",
)
STATE_KEPT = Mistake(
    "state-kept",
    "Kept results from one call to the next",
    "Your function is right when it starts afresh. A variable outside it, or a default such as "
    "`errors=[]`, is made only once and remembers earlier calls. Make it inside the function.",
)
DELEGATED = Mistake(
    "delegated",
    "Handed the whole job to a library",
    "That is the right call in real work, but here the point is to write that part yourself.",
)
NEVER_ENDS = Mistake(
    "never-ends", "Endless loop", "What changes on each pass to bring the loop to its end?"
)
ENDLESS_RECURSION = Vague(
    "endless-recursion",
    "Endless recursion",
    "Is there a case that returns at once, and does every call move closer to it?",
)
UNDEFINED_NAME = Mistake(
    "undefined-name",
    "Used a name that does not exist",
    "Check its spelling. If it comes from another cell or an import, run that first.",
)
RAISE_LEFT_IN = Mistake(
    "raise-left-in",
    "Reached a leftover raise NotImplementedError()",
    "That line only holds the place for your code. Delete it, and end the function with `return`.",
)
RNG_IGNORED = Mistake(
    "rng-ignored",
    "Did not draw from rng",
    "Draw from the `rng` you are given, not from `np.random` or a generator of your own: "
    "the caller then decides when results repeat.",
)
MAXIMISED = Mistake(
    "maximised", "Treated a higher error as better", "These are errors, so lower is better."
)
LAST_CANDIDATE = Mistake(
    "last-candidate",
    "Returned the last candidate, not the best",
    "After the loop, its variables hold the last pass. When a candidate wins, do you keep both "
    "it and its error? Does anything reset them?",
)
BEST_ERROR_STALE = Mistake(
    "best-error-not-updated",
    "Never updated the best error",
    "When a candidate wins, two things have to be remembered. What must the next one beat?",
)
BEAT_THE_PREVIOUS = Mistake(
    "compared-with-previous",
    "Compared with the previous candidate, not the best",
    "Beating the one before is not enough. When should the error to beat change?",
)
BAR_TOO_LOW = Mistake(
    "starting-error-too-low",
    "Started from an error that no candidate beats",
    "Errors can be of any size. Which starting value loses to every one of them?",
)
CANDIDATE_SKIPPED = Mistake(
    "candidate-skipped", "Skipped a candidate", "Where does your loop start, and what ends it?"
)
VALUE_FOR_POSITION = Mistake(
    "value-for-position", "Returned the error, not its position", "Where in the list is that error?"
)
OFF_BY_ONE = Mistake("position-off-by-one", "Position is one out", "Positions count from 0.")
SWAPPED_RESULTS = Mistake(
    "swapped-results", "Returned the results in the wrong order", "Which of the two comes first?"
)
MISCOUNTED = Mistake(
    "scaled-by-a-count",
    "Divided by the wrong count, or not at all",
    "Yours is a multiple of the right number. A mean divides once, by how many things were added.",
)
NEGATED = Mistake(
    "negated", "Flipped the sign", "The size is right. Which way round should the sign be?"
)
PERCENTAGE = Mistake("percentage", "Gave a percentage", "Return a fraction: 0.25, not 25.")
ROUNDED = Mistake(
    "rounded",
    "Rounded the result",
    "Return every digit, and round only to print. An array of integers also drops fractions.",
)


def near_misses(reference: Answer) -> list[Mistake]:
    """Mistakes that work out the right result and then spoil it."""

    def spoiled(mistake: Mistake, spoil: Callable[[Any], Any]) -> Mistake:
        return mistake.made_by(lambda *args: spoil(reference(*args)))

    def rounded(digits: int) -> Mistake:
        return spoiled(ROUNDED, lambda result: np.round(result, digits))

    return [
        spoiled(SWAPPED_RESULTS, _swapped),
        spoiled(NEGATED, np.negative),
        spoiled(PERCENTAGE, lambda result: np.multiply(result, 100)),
        spoiled(ROUNDED, np.trunc),
        *map(rounded, range(6)),
    ]


def _swapped(result: Any) -> tuple[Any, Any]:
    first, second = result
    return second, first

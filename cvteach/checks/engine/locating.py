"""Find the line at fault, by trying small edits of the answer until one passes the check.

The text only suggests what to try. A slip is named because undoing it makes the answer right.
"""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from cvteach.checks.engine import slips
from cvteach.checks.engine.call import Call, judge
from cvteach.checks.engine.edits import Edit, edits
from cvteach.checks.engine.exercise import Answer, Exercise, Inputs, Mistake, Symptom, Vague
from cvteach.checks.engine.naming import recognise
from cvteach.checks.engine.subject import Subject
from cvteach.checks.engine.values import same
from cvteach.checks.engine.watchdog import watching

SECONDS = 4.0  # of processor time, for the whole search
SECONDS_IF_NAMED = 1.0  # when the cause is known, and only its line is sought
SECONDS_A_CALL = 0.15  # an edit may make a loop endless
LONGEST_SOURCE = 4000

# These explain any name whose advice does not speak of them already.
_TELLING = {
    slips.RETURN_IN_LOOP: "`return",
    slips.AXIS_MISSING: "`axis",
    slips.MATRIX_PRODUCT: "`@",
    slips.DELETED_BY_POSITION: "`np.setdiff1d",
    slips.TRUNCATED: "made like another",
    slips.EQUALS_NAN: "`np.isnan",
    slips.LENGTH_OF_WHERE: "`np.where",
    slips.NEGATIVE_INDEX: "`X[-i]",
    slips.IS_FOR_EQUALS: "`is`",
}


def locate(
    exercise: Exercise, answer: Subject, cases: Sequence[Inputs], named: Mistake | None
) -> Mistake | None:
    """A mistake that says more than `named` does, with its line in the advice, or None.

    Put the case that failed first in `cases`, since most edits fail on it too. A grader tries
    only the few telling edits: a class should not wait, nor a wild edit upset a later question.
    """
    wanted, seconds = [slip for slip in _TELLING if _is_news(slip, named)], SECONDS
    if os.environ.get("NBGRADER_EXECUTION") != "autograde":
        exercise, wanted = replace(exercise, seconds=SECONDS_A_CALL), list(slips.IN_ORDER)
        agrees_by_chance = named and named.like and _is_constant(exercise, answer, cases)
        if isinstance(named, Vague) or agrees_by_chance:
            named = None
        elif named:
            wanted.remove(slips.STEP_MISSING)  # that tells less than any mistake's own advice
            seconds = SECONDS if isinstance(named, Symptom) else SECONDS_IF_NAMED
    source, first_line = answer.source()
    if not 0 < len(source) <= LONGEST_SOURCE:
        return None
    search = _Search(exercise, answer, cases, time.process_time() + seconds)
    if edit := search.one_slip(source, wanted):
        return _told(edit, named, source.split("\n"), first_line)
    if slips.STEP_MISSING in wanted and (edit := search.first_of_two(source)):
        told = _told(edit, named, source.split("\n"), first_line)
        return replace(told, advice=f"{told.advice}\nThere is a second slip to find after that.")
    return None


@dataclass(frozen=True)
class _Search:
    exercise: Exercise
    answer: Subject
    cases: Sequence[Inputs]
    deadline: float

    def versions(self, source: str, wanted: Iterable[Mistake]) -> Iterator[tuple[Edit, Subject]]:
        for edit in edits(source, wanted) if time.process_time() < self.deadline else ():
            yield edit, self.answer.rewritten(edit.source)
            if time.process_time() > self.deadline:
                break

    def one_slip(self, source: str, wanted: Iterable[Mistake]) -> Edit | None:
        for edit, edited in self.versions(source, wanted):
            if all(passes(self.exercise, edited, self.cases, way) for way in (WithoutProbes, Call)):
                return edit
        return None

    def first_of_two(self, source: str) -> Edit | None:
        """An edit that gets past the failing case or leaves a known mistake, if another ends it."""
        exercise, failing = self.exercise, self.cases[0]
        for edit, edited in self.versions(source, slips.COMMONEST):
            is_nearer = passes(exercise, edited, [failing], WithoutProbes)
            is_nearer = is_nearer or bool(recognise(exercise, edited, failing, self.cases))
            # A 1 that is put in, and then swapped for a variable, was never the slip.
            barred = slips.FIXED_NUMBER if edit.slip == slips.OFF_BY_ONE else None
            if is_nearer and self.one_slip(edit.source, [s for s in slips.IN_ORDER if s != barred]):
                return edit
        return None


def _is_constant(exercise: Exercise, answer: Subject, cases: Sequence[Inputs]) -> bool:
    """Many mistakes give one result on every input, so agreeing with one of them proves little."""
    results = (answer.run(inputs, exercise.seconds).value for inputs in cases)
    first = next(results)
    return isinstance(first, Real | np.bool_) and all(same(first, other) for other in results)


def passes(
    exercise: Exercise,
    answer: Answer | Subject,
    cases: Iterable[Inputs] = (),
    kind: type[Call] = Call,
) -> bool:
    """Whether the answer is right on all the cases, by default those of the visible check."""
    try:
        with watching():
            for inputs in cases or exercise.cases(np.random.default_rng(0)):
                judge(kind(exercise, answer, inputs))
    except Exception:  # a verdict, or a result of an edit that no judge expects
        return False
    return True


class WithoutProbes(Call):
    """Looks for no causes, and so is quick to turn an edit down."""

    def probe(self, **replacements: Any) -> None:
        return None


def _is_news(slip: Mistake, named: Mistake | None) -> bool:
    return not named or (slip in _TELLING and _TELLING[slip] not in named.advice)


def _told(edit: Edit, named: Mistake | None, lines: list[str], first_line: int) -> Mistake:
    slip = edit.slip
    cause = f"The cause: {slip.title.lower()}."
    if not named or _is_news(slip, named):
        mistake, advice = slip, slip.advice
    elif isinstance(named, Symptom):  # its own advice is only a guess
        mistake, advice = named, f"{cause} {slip.advice}"
    elif slip in slips.OF_TYPING and slip.id != named.id:
        mistake, advice = named, f"{named.advice}\n{cause} {slip.advice}"
    else:
        mistake, advice = named, f"{named.advice}\nOne small change would mend it, here:"
    shown = [f"    line {first_line + n - 1}: {lines[n - 1].strip()}" for n in edit.lines]
    return replace(mistake, advice="\n".join([advice, *shown]))

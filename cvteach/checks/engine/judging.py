"""Judge an answer: try it on each input in turn, and explain the first that goes wrong."""

import re
import textwrap
import warnings

import numpy as np

from cvteach.checks.engine import common_mistakes as common
from cvteach.checks.engine.call import Call, Crashed, Unattempted, judge
from cvteach.checks.engine.catalogue import find
from cvteach.checks.engine.crashes import cause_of
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Wrong
from cvteach.checks.engine.locating import locate, passes
from cvteach.checks.engine.naming import narrow_down, recognise
from cvteach.checks.engine.subject import Subject
from cvteach.checks.engine.variants import NO_ID, other_version, plain_id, variant_of
from cvteach.checks.engine.verdict import Verdict
from cvteach.checks.engine.watchdog import watching
from cvteach.checks.engine.wording import show, situated

# These describe only the result, so a mistake that explains the result is the better name.
_SYMPTOMS = (None, common.WRONG_SHAPE, common.NOT_A_NUMBER)


def assess(
    name: str | Exercise,
    answer: object,
    *,
    seed: int = 0,
    variant: tuple[str, object] | None = None,
) -> Verdict:
    """Judge `answer` on inputs made from `seed`. Shows nothing and records nothing.

    >>> verdict = assess("one_standard_error_choice", lambda errors, ses: errors.argmin())
    >>> verdict.status, verdict.mistake
    ('wrong', 'picked-the-minimum')
    """
    exercise = find(name)
    if variant:
        if not plain_id(variant[1]):
            return Verdict("unattempted", f"{exercise.name}: not checked. {NO_ID}")
        exercise = variant_of(exercise, *variant)
    cases = list(exercise.cases(np.random.default_rng(seed)))
    if not cases:
        raise ValueError(f"Exercise {exercise.name!r} made no inputs; `cases` must give some.")
    if answer is None or answer is ...:
        return _unattempted(exercise)
    subject = Subject(answer) if callable(answer) else answer
    if not isinstance(subject, Subject):
        problem = f"The answer is {show(answer)}, not a function."
        return _not_yet(exercise, Wrong(problem), common.NOT_A_FUNCTION, problem)
    if not subject.accepts(len(cases[0])):
        problem = f"Your function cannot be called as `{exercise.name}({', '.join(cases[0])})`."
        return _not_yet(exercise, Wrong(problem), common.WRONG_SIGNATURE, problem)
    with watching(), warnings.catch_warnings(action="ignore"):  # known mistakes may divide by 0
        return _try_cases(exercise, subject, cases)


def _try_cases(exercise: Exercise, answer: Subject, cases: list[Inputs]) -> Verdict:
    for inputs in cases:
        call = Call(exercise, answer, inputs)
        try:
            judge(call)
        except Unattempted:
            return _unattempted(exercise)
        except Wrong as wrong:
            mistake = wrong.mistake
            if mistake in (common.NEVER_ENDS, common.DELEGATED):
                pass
            elif other := other_version(exercise, lambda version: passes(version, answer)):
                mistake = other
            elif any(passes(exercise, fresh, cases) for fresh in answer.forgetful()):
                mistake = common.STATE_KEPT
            elif isinstance(wrong, Crashed):
                mistake = mistake or cause_of(wrong.error)
            elif mistake in _SYMPTOMS:
                mistake = recognise(exercise, answer, inputs, cases) or mistake
                mistake = mistake or narrow_down(exercise, answer, cases)
            if mistake not in (common.NEVER_ENDS, common.DELEGATED):
                mistake = locate(exercise, answer, [inputs, *cases], mistake) or mistake
            return _not_yet(exercise, wrong, mistake, *_evidence(wrong, call))
    return Verdict("passed", f"{exercise.name}: passed.")


def _evidence(wrong: Wrong, call: Call) -> tuple[str, str, str]:
    sentence, block = situated(wrong.problem, call.last_inputs)
    printed = textwrap.indent(call.last_outcome.printed.rstrip(), "    ")
    return sentence, block and f"Input:\n{block}", printed and f"It printed:\n{printed}"


def _unattempted(exercise: Exercise) -> Verdict:
    return Verdict(
        "unattempted",
        f"{exercise.name}: not attempted. Put your code in place of "
        "`raise NotImplementedError()`, run that cell, then run this one again.",
    )


def _not_yet(
    exercise: Exercise, wrong: Wrong, mistake: Mistake | None, sentence: str, *details: str
) -> Verdict:
    advice = [f"{mistake.title}. {mistake.advice}"] if mistake else []
    crash = re.search(r"(\n    line \d+), in .*$", sentence)
    if crash and f"{crash[1]}: " in "".join(advice):  # the advice shows that line
        sentence = sentence[: crash.start()]
    if mistake in _SYMPTOMS and not isinstance(wrong, Crashed):
        advice.append(f"The task: {exercise.contract}")
    reread = exercise.revisit and f"Read again: {exercise.revisit}"
    lines = [f"{exercise.name}: not yet. {sentence}", *advice, *details, reread]
    return Verdict(
        "crashed" if isinstance(wrong, Crashed) else "wrong",
        "\n".join(filter(None, lines)),
        mistake.id if mistake else None,
        mistake.title if mistake else None,
        wrong.draw,
    )

"""Search for wrong answers that pass a check.

Every small edit of several right answers is checked. An edit that passes is then tried on other
inputs: those of other seeds, and copies with ties, zeros, other signs, scales and types. It is
listed if it fails on one that the unedited answer gets right.

python -m scripts.mutate [EXERCISE...]
"""

import importlib
import inspect
import pkgutil
import sys
from dataclasses import replace
from types import FunctionType

import numpy as np

from cvteach.checks.engine import slips
from cvteach.checks.engine.catalogue import all_exercises
from cvteach.checks.engine.edits import edits
from cvteach.checks.engine.locating import SECONDS_A_CALL, WithoutProbes, passes
from cvteach.checks.engine.subject import Subject
from cvteach.checks.engine.variants import Version
from cvteach.checks.engine.watchdog import watching
from cvteach.checks.engine.wording import show
from cvteach.course.author.solved import answer_cell
from tests.checks import answers

# These two add an operation at every place: most of the work, and nothing like a slip.
SLIPS = [slip for slip in slips.IN_ORDER if slip not in (slips.NOT_COPIED, slips.STEP_MISSING)]
STRAINS = {
    "huge": lambda values: values * 1e9,
    "tiny": lambda values: values * 1e-2,
    "negative": np.negative,
    "shifted": lambda values: values + 1000,
    "ties": lambda values: np.round(values / 4) * 4,
    "zeros": lambda values: np.where(values <= np.nanmedian(values), 0 * values, values),
    "integers": lambda values: np.nan_to_num(4 * values).astype(int),
}


def right_answers(exercise):
    for module in pkgutil.iter_modules(answers.__path__, f"{answers.__name__}."):
        importlib.import_module(module.name)
    samples = [s.function for s in answers.SAMPLES if s.right and s.exercise == exercise.name]
    plain = [f for f in samples if inspect.isfunction(f) and f.__name__ != "<lambda>"]
    plain = [f for f in plain if not (f.__closure__ or f.__defaults__ or f.__kwdefaults__)]
    return [exercise.reference, *plain]


def other_inputs(exercise):
    for seed in (1, 2):
        yield from exercise.cases(np.random.default_rng(seed))
    for inputs in list(exercise.cases(np.random.default_rng(3)))[::2]:
        floats = {n: v for n, v in inputs.items() if getattr(v, "dtype", None) == np.float64}
        for strain in STRAINS.values() if floats else ():
            yield {**inputs, **{name: strain(value) for name, value in floats.items()}}


def as_a_learners(answer):
    """A copy, with its helpers, under another module name: a reference is refused as borrowed."""
    scope = answer.__globals__ | {"__name__": "learner"}
    for name, value in scope.items():
        if inspect.isfunction(value) and value.__module__.startswith("cvteach.reference"):
            scope[name] = FunctionType(value.__code__, scope)
    return FunctionType(answer.__code__, scope)


def trials(exercise):
    """Right answers with their sources: the lesson's, and enough variants to use every option."""
    for answer in right_answers(exercise):
        yield exercise, Subject(as_a_learners(answer)), inspect.getsource(answer)
    used = set()
    variants = exercise.family.variants if isinstance(exercise, Version) else []
    while new := [each for each in variants if each.options.items() - used]:
        variant = max(new, key=lambda each: len(each.options.items() - used))
        used |= variant.options.items()
        general = exercise.family.answer
        source = answer_cell(variant).replace(variant.name, general.__name__, 1)
        yield variant, Subject(general), source


def wrong_passes(exercise, subject, source):
    """Each edit of the answer that passes the check, with an input on which it is wrong."""
    exercise = replace(exercise, seconds=SECONDS_A_CALL)
    cases = list(exercise.cases(np.random.default_rng(0)))
    with watching():
        subject = subject.rewritten(source)
        if not passes(exercise, subject, cases):
            raise ValueError(f"The unedited answer does not pass:\n{source}")
        fair = [inputs for inputs in other_inputs(exercise) if passes(exercise, subject, [inputs])]
        for edit in edits(source, SLIPS):
            edited = subject.rewritten(edit.source)
            if passes(exercise, edited, cases, WithoutProbes) and passes(exercise, edited, cases):
                wrong = (inputs for inputs in fair if not passes(exercise, edited, [inputs]))
                if found := next(wrong, None):
                    yield edit, found


if __name__ == "__main__":
    for name in sys.argv[1:] or all_exercises():
        for exercise, subject, source in trials(all_exercises()[name]):
            label = f"{name} {getattr(exercise, 'options', '')}"
            for edit, inputs in wrong_passes(exercise, subject, source):
                print(f"{label}, {edit.slip.id}, fails on {show(inputs)}\n{edit.source}")

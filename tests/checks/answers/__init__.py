"""Model-written answers, right and wrong, one module for each lesson."""

import inspect
from dataclasses import dataclass

from cvteach.checks.engine.catalogue import find

SAMPLES = []


@dataclass(frozen=True)
class Sample:
    exercise: str
    function: object
    right: bool
    mistake: str | None = None


def affordable(exercise, seeds):
    """A twentieth of the seeds if the answer fits scikit-learn's models, which is slow."""
    reference = find(exercise).reference
    is_slow = inspect.isfunction(reference) and "from sklearn" in inspect.getsource(reference)
    return seeds[::20] if is_slow else seeds


def right(exercise):
    """Mark a function as an answer that must pass."""
    return _register(exercise, True, None)


def wrong(exercise, mistake):
    """Mark a function as an answer that must fail with exactly this name, or None for no name."""
    return _register(exercise, False, mistake)


def _register(exercise, is_right, mistake):
    def register(function):
        SAMPLES.append(Sample(exercise, function, is_right, mistake))
        return function

    return register

"""A learner's functions that give squared errors, one at a time or as curves."""

from collections.abc import Callable
from typing import Any, TypeVar

from cvteach.checks import reading
from cvteach.checks.engine.exercise import Wrong
from cvteach.core import Split
from cvteach.core.inputs import Floats
from cvteach.plots.words import counted
from cvteach.widgets.data import Data, ModelFamily
from cvteach.widgets.shell import Answer, Function, LearnerFunction

T = TypeVar("T")

Curves = tuple[Floats, Floats]  # training errors, validation errors


def your_scorer(
    name: str, function: Function | None, read: Callable[[Any], T], data: Data | None
) -> LearnerFunction[T]:
    """A function that the lessons write for squared error, which means nothing on classes."""
    excuse = ""
    if data is not None and data.has_classes:
        excuse = "y holds classes, which have no squared error"
    elif data is not None and data.given_loss:
        excuse = "it works out squared error, and you chose another loss"
    return LearnerFunction(name, function, read, excuse)


def curves_reader(count: int) -> Callable[[Any], Curves]:
    """A reader for `(train_errors, validation_errors)`, with `count` of each."""

    def read(value: Any) -> Curves:
        wanted = "a pair (train_errors, validation_errors)"
        train, validation = reading.parts(wanted, reading.numbers, reading.numbers)(value)
        if not len(train) == len(validation) == count:
            found = f"{counted(len(train), 'training error')} and {len(validation)} for validation"
            raise Wrong(f"I expected {count} errors of each kind but found {found}.")
        return train, validation

    return read


def your_validation_curve(
    function: Function | None, family: ModelFamily, own: Data | None
) -> Callable[[Data, Split], Answer[Curves]]:
    """A learner's `validation_curve`, to be run over the family's levels on a split."""
    yours = your_scorer("validation_curve", function, curves_reader(len(family.levels)), own)
    return lambda data, split: yours(family.make, [*family.levels], data.array, data.y, *split)

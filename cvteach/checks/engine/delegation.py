"""Notice when an answer hands its whole job to a library, by watching what it calls."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_stack
from types import FrameType

from cvteach.checks.engine.exercise import Exercise


@contextmanager
def shortcuts_taken(exercise: Exercise) -> Iterator[list[str]]:
    """Collect the names of the exercise's shortcuts that are called inside the block."""
    taken: list[str] = []
    shortcuts = set(exercise.shortcuts)
    reference = getattr(exercise.reference, "__code__", None)

    def on_event(frame: FrameType, event: str, _: object) -> None:
        if event != "call":
            return
        name = f"{_module(frame).partition('.')[0]}.{frame.f_code.co_qualname.partition('.')[0]}"
        if name in shortcuts and _called_by_answer(frame):
            taken.append(name)
        elif frame.f_code is reference and _is_ours(frame) and _called_by_answer(frame):
            taken.append("cvteach's own answer")

    previous = sys.getprofile()
    if previous is not None and not callable(previous):  # cProfile's hook cannot be put back
        yield taken
        return
    sys.setprofile(on_event)
    try:
        yield taken
    finally:
        sys.setprofile(previous)


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _is_ours(frame: FrameType) -> bool:
    return _module(frame).startswith("cvteach.")


def _called_by_answer(frame: FrameType) -> bool:
    """False when the call comes from an import, or from something that the check gave out."""
    for caller, _ in walk_stack(frame.f_back):
        if caller.f_code.co_filename.startswith("<frozen importlib"):  # it runs class bodies
            return False
        module = _module(caller)
        # `showing.working` gives the reference to anyone, so it is no alibi.
        if module.startswith("cvteach.checks.") and module != "cvteach.checks.engine.showing":
            return module == "cvteach.checks.engine.running"
    return False

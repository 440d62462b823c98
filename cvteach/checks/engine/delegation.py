"""Notice when an answer hands its whole job to a library, by watching what it calls."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from traceback import walk_stack
from types import FrameType

from cvteach.checks.engine.exercise import Inputs

OWN_ANSWER = "cvteach's own answer"
_REFERENCE = "cvteach.reference."


@contextmanager
def shortcuts_taken(shortcuts: Sequence[str], given: Inputs) -> Iterator[list[str]]:
    """Collect the names of the shortcuts that are called inside the block, in any new thread too.

    The built-in answers are always among them, apart from those that are `given` as arguments.
    """
    taken: list[str] = []
    watched = (_REFERENCE, *{name.partition(".")[0] for name in shortcuts})
    if not shortcuts and "cvteach.reference" not in sys.modules:  # tracing slows the answer
        yield taken
        return

    def on_call(frame: FrameType, *_: object) -> None:
        module = str(frame.f_globals.get("__name__"))
        if not module.startswith(watched):
            return
        name = f"{module.partition('.')[0]}.{frame.f_code.co_qualname.partition('.')[0]}"
        is_reference = module.startswith(_REFERENCE)
        if (is_reference or name in shortcuts) and _called_by_answer(frame, given):
            taken.append(OWN_ANSWER if is_reference else name)

    here, elsewhere = sys.gettrace(), threading.gettrace()
    threading.settrace(on_call)
    sys.settrace(on_call)
    try:
        yield taken
    finally:
        sys.settrace(here)
        threading.settrace(elsewhere)


def _called_by_answer(frame: FrameType, given: Inputs) -> bool:
    """False when the call comes from an import, or from something that the check gave out."""
    handed = [getattr(each, "__code__", None) for each in given.values()]
    for caller, _ in walk_stack(frame):
        code, module = caller.f_code, str(caller.f_globals.get("__name__"))
        if code.co_filename.startswith("<frozen importlib") or any(code is c for c in handed):
            return False
        # `showing.working` gives the reference to anyone, so it is no alibi.
        if module.startswith("cvteach.checks.") and module != "cvteach.checks.engine.showing":
            return module == "cvteach.checks.engine.running"
    return True

"""Notice when an answer hands its whole job to a library, by watching what it calls."""

import builtins
import inspect
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from traceback import walk_stack
from types import FrameType, FunctionType
from typing import Any

from cvteach.checks.engine.exercise import Inputs
from cvteach.checks.engine.tripwire import wire

OWN_ANSWER = "cvteach's own answer"


@contextmanager
def shortcuts_taken(shortcuts: Sequence[str], given: Inputs) -> Iterator[list[str]]:
    """Collect the names of the shortcuts that are called inside the block, in any new thread too.

    The built-in answers are always among them, apart from those that are `given` as arguments.
    """
    taken: list[str] = []
    wires, real_import = ExitStack(), builtins.__import__
    handed = [each for each in given.values() if isinstance(each, FunctionType)]
    bystanders = set(threading.enumerate()) - {threading.current_thread()}

    def report(label: str, caller: FrameType) -> None:
        if threading.current_thread() not in bystanders and _is_the_answers(caller, handed):
            taken.append(label)

    def watch() -> None:
        wires.close()
        found = dict(_functions(shortcuts))
        for function in found.keys() - handed:
            wires.callback(wire(function, partial(report, found[function])))
        if set(shortcuts) - set(found.values()):  # Otherwise this would only slow libraries down.
            builtins.__import__ = importing
            wires.callback(setattr, builtins, "__import__", real_import)

    def importing(*args: Any, **named: Any) -> Any:
        """A module that the answer is the first to import may hold a shortcut."""
        loaded = len(sys.modules)
        module = real_import(*args, **named)
        if len(sys.modules) != loaded and _is_the_answers(sys._getframe(1), ()):
            watch()
        return module

    with wires:
        watch()
        yield taken


def _functions(shortcuts: Sequence[str]) -> Iterator[tuple[FunctionType, str]]:
    """Each loaded function that is a shortcut or a method of one, and what to call it."""
    for module, name, label in _places(tuple(shortcuts), len(sys.modules)):
        found: Any = getattr(sys.modules.get(module), name, None)
        for each in vars(found).values() if isinstance(found, type) else [found]:
            if isinstance(function := inspect.unwrap(each), FunctionType):
                yield function, label


@lru_cache(maxsize=64)
def _places(shortcuts: tuple[str, ...], modules_loaded: int) -> list[tuple[str, str, str]]:
    """The module that defines each shortcut, its name there, and what to call it."""
    answers = getattr(sys.modules.get("cvteach.reference"), "__all__", ())
    places = [("cvteach.reference", name, OWN_ANSWER) for name in answers]
    for label in shortcuts:
        package, _, name = label.partition(".")
        for path in holders(package, modules_loaded).get(name, ()):
            found = getattr(sys.modules.get(path), "__dict__", {}).get(name)
            if getattr(found, "__module__", "") == path:
                places.insert(0, (path, name, label))
    return places


@lru_cache(maxsize=8)
def holders(package: str, modules_loaded: int) -> dict[str, list[str]]:
    """For each name, the package's loaded modules that have it. Kernels inherit this, made once."""
    found: dict[str, list[str]] = {}
    for path in [path for path in list(sys.modules) if path.partition(".")[0] == package]:
        for name in list(getattr(sys.modules[path], "__dict__", ())):
            found.setdefault(name, []).append(path)
    return found


def _is_the_answers(caller: FrameType, handed: Sequence[FunctionType]) -> bool:
    """False when the call comes from an import, or from something that the check gave out."""
    for frame, _ in walk_stack(caller):
        code, module = frame.f_code, str(frame.f_globals.get("__name__"))
        if code.co_filename.startswith("<frozen importlib"):
            return False
        if any(code is each.__code__ for each in handed):
            return False
        # `showing.working` gives the reference to anyone, so it is no alibi.
        if module.startswith("cvteach.checks.") and module != "cvteach.checks.engine.showing":
            return module == "cvteach.checks.engine.running"
    return True

"""Call a learner's function so that nothing it does can spoil the notebook."""

import inspect
import io
import linecache
import logging
import os
import re
import sys
import sysconfig
import textwrap
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from traceback import walk_tb
from types import CodeType, FrameType
from typing import Any, Literal, NamedTuple

from cvteach.checks.engine.exercise import Misuse
from cvteach.checks.engine.watchdog import CPU_SECONDS, Allowance, Stopped, watching

PRINTED_CHARACTERS = 600
_LIBRARY_FOLDERS = (
    *(sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib")),
    str(Path(__file__).parents[2]) + os.sep,
    "<frozen",
)


class Outcome(NamedTuple):
    """How one call ended. `message` describes a crash, with the learner's own line.

    `taken` names a shortcut that it took, and `changed` an argument that it changed.
    """

    status: Literal["returned", "unattempted", "crashed"]
    value: Any = None
    message: str = ""
    printed: str = ""
    error: BaseException | None = None
    taken: str = ""
    changed: str = ""


def attempt(function: Callable[..., Any], *args: Any, seconds: float = CPU_SECONDS) -> Outcome:
    """Call `function` quietly, and stop it after `seconds` of processor time.

    >>> attempt(lambda n: (i * i for i in range(n)), 3).value
    [0, 1, 4]
    """
    allowance = Allowance(seconds)
    with watching() as watchdog, _quiet() as printed:
        outer = watchdog.allowance
        try:
            try:
                watchdog.allowance = allowance
                value = settle(function(*args))
            finally:
                watchdog.allowance = outer
        except (Exception, SystemExit, Stopped) as error:
            if _is_the_stub(error):
                return Outcome("unattempted")
            message = _describe_crash(error, allowance)
            # Without its traceback the error no longer keeps a runaway loop's memory alive.
            return Outcome("crashed", None, message, printed.getvalue(), error.with_traceback(None))
        return Outcome("returned", value, printed=printed.getvalue())


def settle(value: Any, depth: int = 3) -> Any:
    """Run any generators in a result to their end, since their code has not run until then."""
    if depth and (isinstance(value, Iterator) or type(value) in (list, tuple)):
        items = [settle(item, depth - 1) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    return value


class _Opening(io.StringIO):
    """Keeps only the start of what is written."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, PRINTED_CHARACTERS - self.tell())])
        return len(text)


@contextmanager
def _quiet() -> Iterator[io.StringIO]:
    """nbgrader gives 0 to a test cell that writes to stderr, so close every road there."""
    printed = _Opening()
    logging_was = logging.root.manager.disable
    handlers, unraisable = logging.root.handlers[:], sys.unraisablehook
    stderr, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, 2)
        logging.disable()
        sys.unraisablehook = id  # `Stopped` may land in a finaliser, and is then sent again
        with (
            redirect_stdout(printed),
            redirect_stderr(printed),
            warnings.catch_warnings(),
        ):
            warnings.resetwarnings()  # scikit-learn sets every filter again for each fit
            warnings.simplefilter("ignore")
            yield printed
    finally:
        logging.root.handlers[:] = handlers  # one added just now would write to `printed` forever
        logging.disable(logging_was)
        sys.unraisablehook = unraisable
        os.dup2(stderr, 2)
        os.close(stderr)
        os.close(nowhere)


def _without_private_names(detail: str, own: list[FrameType]) -> str:
    """Python names things as they were defined, which the learner knows only for their own."""

    def known(name: str) -> bool:
        return any(name in frame.f_globals or name in frame.f_locals for frame in own)

    def function(match: re.Match[str]) -> str:
        path = match[1].split(".")
        if known(path[0]) or path[0] == "<lambda>":
            return match[0]
        return "the function that you called" if path[-1][0] in "_<" else f"{path[-1]}()"

    def kind(match: re.Match[str]) -> str:
        return match[0] if known(match[1]) else "an object that you were given"

    detail = re.sub(r"^([\w<>]+(?:\.[\w<>]+)*)\(\)", function, detail)
    return re.sub(r"'?\b(_[A-Z]\w+|Recorde[rd]|UniformSampler)\b(?:' object|')?", kind, detail)


def _own_lines(error: BaseException) -> list[tuple[FrameType, int]]:
    return [
        (frame, line)
        for frame, line in walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith(_LIBRARY_FOLDERS)
        and not frame.f_code.co_filename.endswith((".pyx", ".pxd", ".pxi"))
    ]


def _is_the_stub(error: BaseException) -> bool:
    """Whether the error comes from a function that holds nothing but the handed-out `raise`."""
    codes = [frame.f_code for frame, _ in _own_lines(error)]
    return isinstance(error, NotImplementedError) and all(
        code.co_names == ("NotImplementedError",) and code.co_nlocals == _arguments(code)
        for code in codes
    )


def _arguments(code: CodeType) -> int:
    named, *starred = inspect.getargs(code)
    return len(named) + sum(name is not None for name in starred)


def _describe_crash(error: BaseException, allowance: Allowance) -> str:
    own = _own_lines(error)
    if isinstance(error, Stopped):
        what = f"your function {allowance.exceeded or 'was still running'}, so it was stopped."
    elif isinstance(error, RecursionError):
        what = "your function went on calling itself without reaching a stop."
    else:
        text = str(error)
        if "Traceback (most recent call last)" in text:  # as scikit-learn reports failed fits
            text = text.strip().splitlines()[-1].removeprefix(f"{type(error).__name__}: ")
        detail = textwrap.shorten(text[:2000], 400, placeholder=" …")
        ended = "was stopped" if isinstance(error, Misuse) else f"raised {type(error).__name__}"
        detail = _without_private_names(detail, [frame for frame, _ in own])
        what = f"your function {ended}" + (f": {detail}" if detail else ".")
    if not own:
        return what
    frame, line = own[-1]
    code = frame.f_code
    source = linecache.getline(code.co_filename, line or 0).strip()
    return f"{what}\n    line {line}, in {code.co_name}" + (f": {source}" if source else "")

"""The judge's end of a check. It sends pickles, and takes nothing back but plain data."""

import inspect
import io
import math
import pickle
import socket
import sys
import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import IO, Any, NamedTuple

import numpy as np

from cvteach.checks.engine.exercise import Inputs
from cvteach.checks.engine.running import Outcome
from cvteach.checks.engine.subject import Subject
from cvteach.checks.engine.watchdog import Stopped
from cvteach.sandbox.readable import is_withheld
from cvteach.sandbox.remote.link import TURN_BYTES, UNANSWERED, Broken, Link, framed
from cvteach.sandbox.remote.plain import SCALARS, Reader

_LONGEST_TEXT = 4000


class _Table(NamedTuple):
    number: int
    given: tuple[object, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return Link.table, (self.number, *self.given)


class JudgeLink(Link):
    """`deadline` is the processor time after which the judge answers no more calls."""

    def __init__(self, connection: socket.socket, frames: Iterator[bytes]) -> None:
        super().__init__()
        self.deadline = math.inf
        self._connection, self._frames = connection, frames
        self._reader = Reader(self.resolve)
        self._turn = b""
        self._given: dict[tuple[Any, ...], _Table] = {}

    def receive(self) -> Any:
        """The kernel's next message, or None if its test has ended."""
        try:
            if (frame := next(self._frames)) == b"":
                return None
            self._turn = frame[:TURN_BYTES]
            match self._reader.read(frame[TURN_BYTES:]):
                case ["notes", list(notes), *message]:
                    for own, value in zip(notes[::2], notes[1::2], strict=True):
                        getattr(self._own[own], UNANSWERED)(value)
                    return message
                case message:
                    return message
        except Exception:
            raise Broken from None

    def send(self, data: bytes) -> None:
        """Answer the message last received."""
        try:
            self._connection.sendall(framed(self._turn + data))
        except OSError:
            raise Broken from None

    def exchange(self, data: bytes) -> Any:
        self.send(data)
        return self.receive()

    def write(self, message: tuple[Any, ...]) -> bytes:
        if message[0] == "result" and type(message[1]) in SCALARS:
            return pickle.dumps(message)
        _Pickler(written := io.BytesIO(), self).dump(message)
        return written.getvalue()

    def once(self, value: object) -> object:
        """An input as it is to be sent. A mixed table is slow to send, so it goes only once.

        The kernel then also has the same cells in each run, and need not send those back again.
        """
        if type(value) is not np.ndarray or value.dtype != object:
            return value
        key = (value.shape, value.tobytes())  # The addresses of its cells, which a copy keeps.
        if key in self._given:
            return self._given[key]._replace(given=())
        if not set(map(type, value.flat)) <= SCALARS:
            return value
        return self._given.setdefault(key, _Table(len(self._given), (value.copy(),)))

    def raisable(self, error: BaseException) -> BaseException:
        return error if isinstance(error, Exception) else RuntimeError(repr(error))

    def perform(self, target: object, method: str, args: Any, keywords: Any) -> Any:
        if time.process_time() > self.deadline:
            raise Stopped
        return super().perform(target, method, args, keywords)


class _Pickler(pickle.Pickler):
    """Copies data and the libraries' objects. What an exercise has defined stays with the judge."""

    def __init__(self, file: IO[bytes], link: Link) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._link = link

    def reducer_override(self, thing: Any) -> Any:
        if thing is np.ndarray or thing is Link.resolve:
            return NotImplemented
        if type(thing) is np.ndarray and thing.size and thing.dtype.kind in "biufU":
            # Quicker than numpy's own way.
            return np.ndarray, (thing.shape, thing.dtype.str, bytearray(thing.tobytes()))
        if self._link.has_number(thing) or _stays(thing):
            # A kernel reads this name as the method of its own end.
            return Link.resolve, (self._link.refer(thing),)
        return NotImplemented


def _stays(thing: Any) -> bool:
    if inspect.isfunction(thing) or isinstance(thing, type):
        return "<" in thing.__qualname__ or not _is_shared(thing.__module__)
    if inspect.ismethod(thing) or inspect.isbuiltin(thing):
        return not isinstance(thing.__self__, ModuleType | type | None)
    return isinstance(thing, BaseException | Iterator) or not _is_shared(type(thing).__module__)


@cache
def _is_shared(module: str) -> bool:
    """Whether a kernel has this module too. The judge works in the folder of the instructor's."""
    if module == "__main__" or module not in sys.modules or is_withheld(module):
        return False
    file = getattr(sys.modules[module], "__file__", None) or "/"
    return not Path(file).is_relative_to(Path.cwd())


class RemoteSubject(Subject):
    """A function in the kernel. `theirs` stands in for the `Subject` that holds it there."""

    def __init__(self, theirs: Any, link: JudgeLink) -> None:
        self._theirs, self._link = theirs, link

    def accepts(self, count: int) -> bool:
        return self._theirs.accepts(count) is True

    def run(
        self, inputs: Inputs, seconds: float, shortcuts: Sequence[str] | None = None
    ) -> Outcome:
        self._link.deadline = time.process_time() + seconds
        try:
            given = {name: self._link.once(value) for name, value in inputs.items()}
            match self._theirs.run(given, seconds, shortcuts):
                case (
                    "returned" | "unattempted" | "crashed" as status,
                    value,
                    str(message),
                    str(printed),
                    BaseException() | None as error,
                    str(taken),
                    str(changed),
                ):
                    said = [text[:_LONGEST_TEXT] for text in (message, printed, taken, changed)]
                    return Outcome(status, value, said[0], said[1], error, said[2], said[3])
            raise Broken
        finally:
            self._link.deadline = math.inf

    def source(self) -> tuple[str, int]:
        match self._theirs.source():
            case (str(text), int(first)):
                return text, first
        raise Broken

    def rewritten(self, source: str) -> Subject:
        return RemoteSubject(self._theirs.rewritten(source), self._link)

    def forgetful(self) -> list[Subject]:
        return [RemoteSubject(each, self._link) for each in self._theirs.forgetful()[:2]]

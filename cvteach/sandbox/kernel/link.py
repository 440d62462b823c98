"""A kernel's end of its checks. It sends plain data, and trusts what the judge sends."""

import io
import os
import pickle
import pkgutil
import socket
import threading
from functools import cache
from itertools import count
from typing import Any

from cvteach.sandbox.remote.link import MOST_BYTES, TURN_BYTES, UNANSWERED, Link, framed, frames
from cvteach.sandbox.remote.plain import Writer

_MOST_NOTES = 2000
_find = cache(pkgutil.resolve_name)


class Line:
    """The connection to the judge, which must be made before the kernel is confined."""

    def __init__(self, address: str | list[Any]) -> None:
        if isinstance(address, str):
            self._socket = socket.socket(socket.AF_UNIX)
            self._socket.connect(address)
        else:
            self._socket = socket.create_connection((address[0], address[1]))
        self._frames, self._turns = frames(self._socket), count()
        self._lock, self._pid = threading.Lock(), os.getpid()

    def exchange(self, data: bytes) -> bytes:
        """Send a frame and read its answer. The answer to one that was given up is passed over."""
        if os.getpid() != self._pid:
            raise RuntimeError("what a check hands out cannot be used in another process")
        with self._lock:
            turn = next(self._turns).to_bytes(TURN_BYTES)
            self._socket.sendall(framed(turn + data))
            for answer in self._frames:
                if answer.startswith(turn):
                    return answer[TURN_BYTES:]
        os._exit(1)  # The judge has hung up.

    def end_test(self) -> None:
        """Let the judge report to the grader."""
        self._socket.sendall(framed(b""))


class KernelLink(Link):
    """One check. What it has handed out stops working once `line` is None."""

    def __init__(self, line: Line) -> None:
        super().__init__()
        self.line: Line | None = line
        self._writer = Writer(self.refer)
        self._notes: list[object] = []

    def call(self, target: int, method: str, /, *args: Any, **keywords: Any) -> Any:
        if method == UNANSWERED and len(args) == 1 and len(self._notes) < _MOST_NOTES:
            self._notes += (target, *args)
            return None
        return super().call(target, method, *args, **keywords)

    def write(self, message: tuple[Any, ...]) -> bytes:
        notes, self._notes = self._notes, []
        data = self._writer.write(("notes", notes, *message) if notes else message)
        if len(data) > MOST_BYTES - 100:
            raise ValueError(f"a result may take at most {MOST_BYTES >> 20} MB")
        return data

    def exchange(self, data: bytes) -> Any:
        if self.line is None:
            raise RuntimeError("this was handed out by an earlier check, which has ended")
        unpickler = _Unpickler(io.BytesIO(self.line.exchange(data)))
        unpickler.link = self
        return unpickler.load()


class _Unpickler(pickle.Unpickler):
    link: Link

    def find_class(self, module: str, name: str) -> Any:
        if module == Link.__module__:  # A method of `Link` means that of this end.
            return getattr(self.link, name.removeprefix("Link."))
        return _find(f"{module}:{name}")

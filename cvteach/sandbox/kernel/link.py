"""A kernel's end of its checks. It sends plain data, and trusts what the judge sends."""

import binascii
import io
import json
import os
import pickle
import pkgutil
import socket
import threading
from functools import cache
from itertools import count
from typing import Any

from cvteach.sandbox.remote.link import END_OF_TEST, MOST_BYTES, UNANSWERED, Link
from cvteach.sandbox.remote.plain import Writer

_MOST_NOTES = 2000
_encode = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode
_find = cache(pkgutil.resolve_name)


class Line:
    """The connection to the judge, which must be made before the kernel is confined."""

    def __init__(self, address: str | list[Any]) -> None:
        if isinstance(address, str):
            self._socket = socket.socket(socket.AF_UNIX)
            self._socket.connect(address)
        else:
            self._socket = socket.create_connection((address[0], address[1]))
        self._lines, self._turns = self._socket.makefile("rb"), count()
        self._lock, self._pid = threading.Lock(), os.getpid()

    def exchange(self, line: bytes) -> bytes:
        """Send a line and read its answer. The answer to one that was given up is passed over."""
        if os.getpid() != self._pid:
            raise RuntimeError("what a check hands out cannot be used in another process")
        with self._lock:
            turn = b"%d " % next(self._turns)
            self._socket.sendall(b"%b%b\n" % (turn, line))
            while answer := self._lines.readline():
                if answer.startswith(turn):
                    return answer[len(turn) :]
        os._exit(1)  # The judge has hung up.

    def end_test(self) -> None:
        """Let the judge report to the grader."""
        self._socket.sendall(END_OF_TEST)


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
        line = _encode(
            self._writer.write(("notes", notes, *message) if notes else message)
        ).encode()
        if len(line) > MOST_BYTES - 100:
            raise ValueError(f"a result may take at most {MOST_BYTES >> 20} MB")
        return line

    def exchange(self, line: bytes) -> Any:
        if self.line is None:
            raise RuntimeError("this was handed out by an earlier check, which has ended")
        unpickler = _Unpickler(io.BytesIO(binascii.a2b_base64(self.line.exchange(line))))
        unpickler.link = self
        return unpickler.load()


class _Unpickler(pickle.Unpickler):
    link: Link

    def find_class(self, module: str, name: str) -> Any:
        if module == Link.__module__:  # A method of `Link` means that of this end.
            return getattr(self.link, name.removeprefix("Link."))
        return _find(f"{module}:{name}")

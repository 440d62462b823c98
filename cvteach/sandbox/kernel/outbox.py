"""Send what a cell shows to the grader, as it happens and within the cell's limits."""

import io
import os
import tempfile
import threading
from typing import IO

from cvteach.sandbox.jobs import Output
from cvteach.sandbox.protocol import RESERVE_BYTES, encode

_CUT = "\n[The rest of this output was left out: it is over the limit.]\n"
_DESCRIPTORS = {"stdout": 1, "stderr": 2}


class Outbox:
    """The kernel's end of the conversation. Until it is connected it drops everything."""

    # With no dictionary of its own, its methods cannot be replaced behind the guard's back.
    __slots__ = ("_has_cut", "_lock", "_replies", "_room", "_spills", "_unsent", "is_forked")

    def __init__(self) -> None:
        self.is_forked = False
        self._replies: IO[bytes] | None = None
        self._spills: dict[str, IO[bytes]] = {}
        self._lock = threading.RLock()
        self.begin(0, 0)

    def connect(self, replies: int) -> None:
        """Start sending. What programs and C code print is gathered in files, and sent too."""
        self._replies = os.fdopen(replies, "wb", buffering=2**16)
        for name, descriptor in _DESCRIPTORS.items():
            self._spills[name] = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
            os.dup2(self._spills[name].fileno(), descriptor)

    def leave_to_parent(self) -> None:
        """In a process that a cell has forked: print as any other program does."""
        self.is_forked = True
        self._lock = threading.RLock()

    def begin(self, printed_bytes: int, displayed_bytes: int) -> None:
        """Set the limits for the next cell."""
        self._room = {"printed": printed_bytes, "displayed": displayed_bytes}
        self._room |= {"errors": RESERVE_BYTES, "value": RESERVE_BYTES}
        self._unsent = dict.fromkeys(_DESCRIPTORS, "")
        self._has_cut = False

    def say(self, kind: str, value: object = None) -> None:
        """Send a message that is not an output, after all that was printed before it."""
        self._gather()
        self._write(encode([kind, value]))

    def print(self, name: str, text: str) -> None:
        """Add text to a stream. It is sent at the end of each line."""
        if self.is_forked:
            os.write(_DESCRIPTORS[name], text.encode(errors="replace"))
        elif self._room["printed"] > 0:
            with self._lock:
                self._unsent[name] += text[: self._room["printed"]]
                if "\n" in text or len(self._unsent[name]) > 4096:
                    self._send_printed(name)

    def clear(self) -> None:
        """Ask for the cell's outputs so far to be removed."""
        self._gather()
        self._send("displayed", ["clear", None])

    def show(self, output: Output) -> None:
        """Send an output. If it is an error or a final value, at least a short form gets there."""
        self._gather()
        if self._send("displayed", ["output", output]):
            return
        if output["output_type"] == "error":
            short = {"ename": output["ename"][:200], "evalue": output["evalue"][:2000]}
            self._send("errors", ["output", output | short | {"traceback": [_CUT]}])
        elif output["output_type"] == "execute_result":
            text = str(output["data"].get("text/plain"))[:2000]
            self._send("value", ["output", output | {"data": {"text/plain": text}, "metadata": {}}])
        self._note_cut()

    def _gather(self) -> None:
        if self.is_forked:
            return
        with self._lock:
            for name, spill in self._spills.items():
                self._send_printed(name)
                if spill.seek(0, os.SEEK_END):
                    spill.seek(0)
                    self.print(name, spill.read(self._room["printed"]).decode(errors="replace"))
                    spill.truncate(0)
                    spill.seek(0)
                    self._send_printed(name)

    def _send_printed(self, name: str) -> None:
        text, self._unsent[name] = self._unsent[name], ""
        if text and not self._send("printed", _stream(name, text)):
            # JSON takes up to twelve bytes for a character.
            self._send("printed", _stream(name, text[: self._room["printed"] // 13]))
            self._room["printed"] = 0
            self._note_cut()

    def _note_cut(self) -> None:
        if not self._has_cut:
            self._has_cut = True
            self._write(encode(_stream("stdout", _CUT)))

    def _send(self, allowance: str, message: list[object]) -> bool:
        line = encode(message)
        with self._lock:
            if len(line) > self._room[allowance]:
                return False
            self._room[allowance] -= len(line)
            self._write(line)
        return True

    def _write(self, line: bytes) -> None:
        if self._replies is not None and not self.is_forked:
            with self._lock:
                self._replies.write(line)
                self._replies.flush()


def _stream(name: str, text: str) -> list[object]:
    return ["output", {"output_type": "stream", "name": name, "text": text}]


class Stream(io.TextIOBase):
    """`sys.stdout` or `sys.stderr`."""

    encoding = "utf-8"

    def __init__(self, outbox: Outbox, name: str) -> None:
        self._outbox, self.name = outbox, name

    def write(self, text: str) -> int:
        """Show the text under the current cell."""
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._outbox.print(self.name, text)
        return len(text)

    def writable(self) -> bool:
        """Always."""
        return True

    def fileno(self) -> int:
        """The descriptor that other programs can print to."""
        return _DESCRIPTORS[self.name]

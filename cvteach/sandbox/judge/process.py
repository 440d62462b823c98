"""The grader's hold on one judge, which serves one worker's kernels in turn."""

import json
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import Any, cast

from cvteach.sandbox.jobs import Output
from cvteach.sandbox.outputs import read_message
from cvteach.sandbox.protocol import ExpectedChecks, encode


class Judge:
    """It is started at once, and again after a test that it could not see to the end."""

    def __init__(self, start: Callable[[], subprocess.Popen[bytes]]) -> None:
        self._start, self._is_hearing = start, False
        self._process: Any = start()
        self._address: Any = None

    @property
    def pid(self) -> int:
        """The present process."""
        return int(self._process.pid)

    def address(self) -> Any:
        """Where the next kernel is to connect."""
        if self._is_hearing or (self._address and self._process.poll() is not None):
            self.close()
            self._process, self._address, self._is_hearing = self._start(), None, False
        self._address = self._address or json.loads(self._process.stdout.readline())[1]
        return self._address

    def welcome(self) -> None:
        """Take the connection of the kernel that has just started."""
        self._say("kernel", None)

    def expect(self, expected: ExpectedChecks) -> None:
        """Listen to the kernel, which is about to run a test."""
        self._is_hearing = True
        self._say("test", asdict(expected))

    def verdicts(self) -> tuple[list[Output], bool]:
        """What the test's checks show, and whether all were tried. ValueError if it broke off."""
        outputs, is_complete, fault = cast(Any, read_message(self._process.stdout.readline())[1])
        self._is_hearing = False
        if fault:
            raise RuntimeError(f"the instructor's code for a check raised {fault}")
        return outputs, is_complete

    def interrupt(self) -> None:
        """End the judge if it is in the middle of a test. Any thread may call this."""
        if self._is_hearing:
            self._process.kill()

    def close(self) -> None:
        """End the judge."""
        self._process.kill()
        with suppress(OSError):
            self._process.communicate()

    def _say(self, kind: str, value: object) -> None:
        self._process.stdin.write(encode([kind, value]))
        self._process.stdin.flush()

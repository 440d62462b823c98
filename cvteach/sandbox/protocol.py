"""What the grader and the processes it starts say to each other.

A kernel answers each `Request` with lines of JSON, each `[kind, value]`: "output" and an output,
"clear", "step" after each top-level statement, "failed" and the line of one that raised in a part
that goes on, and last the request's token and an `Outcome`. Before any request it says "ready".
"""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, Self

from cvteach.sandbox.jobs import Limits

Outcome = Literal["finished", "raised", "memory"]

RESERVE_BYTES = 100_000
"""Room beyond a cell's output limits for what decides its mark: an error or its final value."""


@dataclass(frozen=True)
class CellPart:
    """A cell, or the visible or hidden part of a test. `statements` runs only the first few."""

    source: str
    is_test: bool
    hidden: bool = False
    shows_value: bool = True
    statements: int | None = None
    goes_on: bool = False
    imports: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Request:
    """A part to run, and how much it may show. No earlier cell can know the `token`."""

    part: CellPart
    token: str
    printed_bytes: int
    displayed_bytes: int

    @classmethod
    def decode(cls, line: bytes) -> Self:
        """Read what `encode(asdict(request))` wrote."""
        fields = json.loads(line)
        return cls(CellPart(**fields.pop("part")), **fields)


@dataclass(frozen=True)
class ExpectedChecks:
    """What the judge is told of a test, and its kernel never is: see `Job`."""

    checks: list[tuple[int, str]]
    given: dict[str, str]
    hidden: bool


@dataclass(frozen=True)
class Settings:
    """All that is known to a kernel before its first cell. `landlock` is 0 when unconfined."""

    limits: Limits
    scratch: str
    preload: Sequence[str]
    landlock: int
    readable: list[str]
    user: int | None

    def as_argument(self) -> str:
        """These settings as one command-line argument."""
        return json.dumps(asdict(self))

    @classmethod
    def from_argument(cls, text: str) -> Self:
        """Read what `as_argument` wrote."""
        fields = json.loads(text)
        return cls(Limits(**fields.pop("limits")), **fields)


def own_channel() -> tuple[int, int]:
    """Move standard input and output to new descriptors, where no stray `print` can reach them."""
    requests, replies = os.dup(0), os.dup(1)
    with Path(os.devnull).open("r+b") as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(nothing.fileno(), 1)
    return requests, replies


def encode(message: object) -> bytes:
    """One line of the conversation."""
    return json.dumps(message).encode() + b"\n"

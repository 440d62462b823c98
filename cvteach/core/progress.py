"""A line of progress for long work. Short work prints nothing.

It goes to standard output, because nbgrader gives no marks to a cell that writes to standard error.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

QUIET_SECONDS = 2.0
REDRAW_SECONDS = 0.5


@dataclass
class _Line:
    """The one line on screen. It counts each kind of thing in hand, the outermost first."""

    started: float
    next_draw: float
    done: dict[str, int] = field(default_factory=dict)
    totals: dict[str, int | None] = field(default_factory=dict)
    width: int = 0

    def draw(self) -> None:
        counts = [
            f"{self.done[things]} of {total} {things}" if total else f"{self.done[things]} {things}"
            for things, total in self.totals.items()
        ]
        text = f"{', '.join(counts)} ({monotonic() - self.started:.0f} s)"
        print("\r" + text.ljust(self.width), end="", flush=True)
        self.next_draw, self.width = monotonic() + REDRAW_SECONDS, len(text)


_current: ContextVar[_Line | None] = ContextVar("progress", default=None)


@contextmanager
def progress(total: int | None, things: str) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each number of `things` finished. `total` may be unknown.

    Work inside other work shares its line, and its count too if they count the same things.
    """
    outer, now = _current.get(), monotonic()
    line = outer or _Line(started=now, next_draw=now + QUIET_SECONDS)
    counts_anew = things not in line.totals
    if counts_anew:
        line.done[things], line.totals[things] = 0, total

    def advance(count: int) -> None:
        line.done[things] += count
        if monotonic() >= line.next_draw:
            line.draw()

    token = _current.set(line)
    try:
        yield advance
    finally:
        _current.reset(token)
        if line.width and not outer:
            line.draw()
            print()
        if counts_anew:
            del line.totals[things]


def counted(items: Collection[T], things: str) -> Iterator[T]:
    """The items, for a `for` statement whose progress should be shown.

    A comprehension or a variable would keep the line open for as long as an error's traceback.
    """
    with progress(len(items), things) as advance:
        for item in items:
            yield item
            advance(1)

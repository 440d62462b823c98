"""Which marker has which answer open, so that no two are given the same one."""

import time
from collections.abc import Iterable
from threading import RLock

from cvteach.course.mark.answers import GradedCell, IndexedAnswer

# An open page renews its lease, though in a hidden tab only once a minute.
_SECONDS = 150


class Leases:
    """A marker holds one answer at a time, and with it all those that are identical."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[str, str, float]] = {}
        self._lock = RLock()

    def others(self, marker: str, cell: GradedCell) -> dict[str, str]:
        """The groups of answers that other markers have open, each with who has it."""
        with self._lock:
            return {
                group: holder
                for holder, (question, group, since) in self._held.items()
                if holder != marker and question == cell.id and time.monotonic() - since < _SECONDS
            }

    def release(self, marker: str) -> None:
        """Give up what a marker holds."""
        with self._lock:
            self._held.pop(marker, None)

    def take(
        self, marker: str, cell: GradedCell, answers: Iterable[IndexedAnswer]
    ) -> IndexedAnswer | None:
        """Swap what a marker holds for the first of `answers` that no one else has open."""
        with self._lock:
            self.release(marker)
            taken = self.others(marker, cell)
            answer = next((each for each in answers if each.group not in taken), None)
            if answer:
                self._held[marker] = cell.id, answer.group, time.monotonic()
            return answer

"""What an export did, in words for the instructor."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Exported:
    """How many cells were filled, and everyone whose cell deserves a look."""

    output: Path
    column: str
    filled: int
    remarks: tuple[str, ...]
    replaced: tuple[str, ...]
    left: tuple[str, ...]
    doubtful: tuple[str, ...]
    not_in_gradebook: tuple[str, ...]
    no_submission: tuple[str, ...]

    def lines(self) -> Iterator[str]:
        """Plain text to print, with no control character from a student's name."""
        for line in self._lines():
            yield "".join(c if c.isprintable() else " " for c in line)

    def _lines(self) -> Iterator[str]:
        marks = "mark" if self.filled == 1 else "marks"
        yield f"Wrote {self.filled} {marks} to the column '{self.column}' of {self.output}."
        yield from self.remarks
        for heading, people in (
            ("Earlier marks replaced", self.replaced),
            ("Left as they were", self.left),
            ("Not matched, ambiguous: enter these by hand", self.doubtful),
            ("Not matched, submitted but not in the gradebook", self.not_in_gradebook),
            ("Not matched, in the gradebook with no submission", self.no_submission),
        ):
            if people:
                yield f"{heading} ({len(people)}):"
                yield from (f"  {person}" for person in people)

"""A student's notebook part-way through being held against the instructor's."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from cvteach.course.common.assignment import Master, Part
from cvteach.course.repair.read import Submitted, tidy


@dataclass
class Draft:
    """What the steps of a repair read and fill in. Indices are positions in `master.parts`.

    `found` holds the student's cell for each of the instructor's that they still have. All their
    other cells are added ones. `retyped` holds the added cells that stand in for an answer.
    """

    master: Master
    cells: list[Submitted]
    found: dict[int, Submitted] = field(default_factory=dict)
    retyped: dict[int, list[Submitted]] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    def added(self) -> Iterator[tuple[int, Submitted]]:
        """Each added cell, after the index of the instructor's cell above it (-1 at the top)."""
        indices = {cell: index for index, cell in self.found.items()}
        above = -1
        for cell in self.cells:
            if cell in indices:
                above = indices[cell]
            else:
                yield above, cell

    def unclaimed(self) -> list[tuple[int, Submitted]]:
        """Those of the `added` cells that hold something and stand in for no answer."""
        return [(at, c) for at, c in self.added() if c.source.strip() and not self.is_retyped(c)]

    def is_retyped(self, cell: Submitted) -> bool:
        """Whether an added cell stands in for an answer."""
        return any(cell in cells for cells in self.retyped.values())

    def gap(self, above: int) -> range:
        """The run of the instructor's cells that are missing directly below an index."""
        end = above + 1
        while end < len(self.master.parts) and end not in self.found:
            end += 1
        return range(above + 1, end)

    def next_test(self, index: int) -> int:
        """The index of the first test below an index, or the end of the notebook."""
        parts = self.master.parts
        return next((i for i in range(index + 1, len(parts)) if parts[i].is_test), len(parts))


def untouched(cell: Submitted, part: Part) -> bool:
    """Whether a cell is as it was handed out, in this release or an earlier one."""
    issued = cell.as_issued and cell.grade_id == part.grade_id
    return issued or tidy(cell.source) == tidy(part.released)

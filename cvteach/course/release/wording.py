"""Put right what an instructor's text tells students: the points, and where the answers are."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nbformat import NotebookNode

_POINTER = re.compile(
    r"(\n\n)?(Studying alone\? )?(?<![^\n.?! ])[^\n.?!]*`cv\.solution\([\"'][^\n.?!]*[.?!]?"
)
_HEADING = re.compile(r"^```.*?^```|^(?P<mark>#{1,6}(?= )|\*\*)[^\n]*", re.MULTILINE | re.DOTALL)
_LABEL = re.compile(r"(?<=[(\[])\d+(?:\.\d+)? ?(?P<unit>point|pt|mark)s?(?=[)\]])", re.IGNORECASE)
_BOLD = 7


@dataclass(frozen=True)
class _Heading:
    """A heading, or a bold line that states points, with the `label` that states them."""

    cell: int
    level: int
    label: re.Match[str] | None


def drop_pointers(cells: Sequence[NotebookNode]) -> None:
    """Remove each sentence that sends the reader to a worked answer."""
    for cell in cells:
        if cell.cell_type == "markdown" and "cv.solution" in cell.source:
            cell.source = _POINTER.sub("", cell.source)


def state_points(cells: Sequence[NotebookNode]) -> None:
    """Make each heading's "(3 points)" the sum of the points in its section."""
    headings = list(_headings(cells))
    labels = Counter((each.cell, each.level) for each in headings if each.label)
    # From the end, so that a change does not move the labels that are still to come.
    for position, heading in reversed(list(enumerate(headings))):
        if not heading.label or labels[heading.cell, heading.level] > 1:
            continue
        ends = (h.cell for h in headings[position + 1 :] if h.level <= heading.level)
        roles = (c.metadata.get("nbgrader", {}) for c in cells[heading.cell : next(ends, None)])
        points = [float(role.get("points", 0)) for role in roles if "points" in role]
        if points:
            total, (start, end) = round(sum(points), 6), heading.label.span()
            text = cells[heading.cell].source
            label = f"{total:g} {heading.label['unit']}{'s' * (total != 1)}"
            cells[heading.cell].source = text[:start] + label + text[end:]


def _headings(cells: Sequence[NotebookNode]) -> Iterator[_Heading]:
    for index, cell in enumerate(cells):
        if cell.cell_type != "markdown" or cell.metadata.get("nbgrader", {}).get("solution"):
            continue
        for found in _HEADING.finditer(cell.source):
            label = _LABEL.search(cell.source, *found.span())
            if found["mark"] == "**" and label:
                yield _Heading(index, _BOLD, label)
            elif found["mark"] not in (None, "**"):
                yield _Heading(index, len(found["mark"]), label)

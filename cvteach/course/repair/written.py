"""Gather all that a marker should see of an answer that is marked by hand."""

import re
from dataclasses import dataclass

from cvteach.course.common.results import NEARBY
from cvteach.course.repair.draft import Draft, untouched
from cvteach.course.repair.pictures import without_pictures
from cvteach.course.repair.read import Submitted, tidy
from cvteach.sandbox.source import parse

_WORDS_IN_CODE = re.compile(r"""^[ \t]*(?:#|%%markdown|["'])""", re.MULTILINE)
_POINTS = re.compile(r"[(\[][\d.]+ ?\w+[)\]]")
"""A heading's "(2 points)" may have changed since the student's copy was handed out."""


@dataclass(frozen=True)
class Response:
    """The cells of one response: those that are plainly the answer, and others that may be."""

    own: tuple[Submitted, ...]
    nearby: tuple[Submitted, ...]

    @property
    def pictures(self) -> list[str]:
        """Those that were pasted into any of the cells."""
        return [each for cell in (*self.own, *self.nearby) for each in cell.pictures]

    def text(self, kind: str) -> str:
        """The response as the text of one cell of a kind."""
        own = "\n\n".join(cell.source for cell in self.own).strip("\n")
        nearby = (NEARBY + _as_kind(cell, kind) for cell in self.nearby)
        text = "\n\n".join(filter(None, (own, *nearby)))
        return text if kind == "code" else without_pictures(text)


def responses(draft: Draft) -> dict[int, Response]:
    """The response to each of the instructor's cells that asks for one, by position.

    A cell beside a question that is marked by hand belongs to it. Words typed anywhere else may be
    the answer to any such question that has none.
    """
    parts = draft.master.parts
    asked = [index for index, part in enumerate(parts) if part.is_answer or part.is_task]
    added, strays = draft.unclaimed(), _strays(draft)
    beside = {
        index: [cell for at, cell in strays if _is_beside(draft, at, index)] for index in asked
    }
    loose = [cell for _, cell in strays if _has_words(cell)]
    loose = [cell for cell in loose if not any(cell in cells for cells in beside.values())]
    found = {}
    for index in asked:
        part, cell = parts[index], draft.found.get(index)
        own = [cell] if part.is_answer and cell and not untouched(cell, part) else []
        own += draft.retyped.get(index, [])
        nearby = [cell for at, cell in added if _is_beside(draft, at, index)]
        # An edited prompt may only be an older handout's, so it is not shown beside an answer.
        if part.is_graded and not own and not nearby:
            nearby = beside[index] or loose
        found[index] = Response(tuple(own), tuple(nearby))
    return found


def blank_answers(draft: Draft, found: dict[int, Response]) -> frozenset[str]:
    """nbgrader's rule, the stub untouched, unless the answer may have been written elsewhere."""
    kinds = {cell.kind for _, cell in _strays(draft)}
    return frozenset(
        part.grade_id
        for index, cell in draft.found.items()
        if (part := draft.master.parts[index]).is_answer and cell.source == part.source
        if part.kind not in kinds and not found[index].nearby
    )


def _strays(draft: Draft) -> list[tuple[int, Submitted]]:
    """What was typed outside the answers' cells, each with the position at or above it."""
    strays = draft.unclaimed()
    for index, cell in draft.found.items():
        part = draft.master.parts[index]
        if not part.is_answer and not untouched(cell, part):
            given = set(_POINTS.sub("", tidy(part.released)).split("\n"))
            lines = tidy(cell.source).split("\n")
            typed = [line for line in lines if _POINTS.sub("", line) not in given]
            strays.append((index, Submitted(cell.kind, "\n".join(typed), pictures=cell.pictures)))
    return [(at, cell) for at, cell in strays if cell.source.strip()]


def _is_beside(draft: Draft, at: int, index: int) -> bool:
    """Whether a position is that of a question marked by hand, or of the prompt above it."""
    parts = draft.master.parts
    is_prompt = at == index - 1 >= 0 and parts[at].kind != "code" and not parts[at].is_graded
    return parts[index].is_graded and (at == index or is_prompt)


def _has_words(cell: Submitted) -> bool:
    if cell.kind != "code":
        return True
    return bool(_WORDS_IN_CODE.search(cell.source)) or parse(cell.source) is None


def _as_kind(cell: Submitted, kind: str) -> str:
    """In Markdown, a comment would be taken for a heading."""
    return f"~~~\n{cell.source}\n~~~" if cell.kind == "code" != kind else cell.source

"""Read a student's notebook, trusting nothing in it but the text and pictures of its cells."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cvteach.course.common.setup_cell import is_setup_code
from cvteach.course.repair.pictures import pasted
from cvteach.sandbox.names import names_in

MAX_MEGABYTES = 100
MAX_CELLS = 2000
MAX_CHARACTERS = 1_000_000


class UnreadableError(Exception):
    """A file is no notebook. The message says why, as in "is empty"."""


@dataclass(frozen=True, eq=False)
class Submitted:
    """A cell as the student sent it. `as_issued` says that it matches the checksum it carries.

    `pictures` are those pasted into it, and `shown` the text and any picture of each saved output.
    """

    kind: str
    source: str
    cell_id: str = ""
    grade_id: str = ""
    as_issued: bool = False
    pictures: tuple[str, ...] = ()
    shown: tuple[dict[str, str], ...] = ()


def read_cells(path: Path) -> list[Submitted]:
    """The cells of a notebook in any Unicode encoding. Tags and other metadata are dropped."""
    try:
        if path.stat().st_size > MAX_MEGABYTES * 10**6:
            raise UnreadableError(f"is larger than the limit of {MAX_MEGABYTES} MB")
        notebook = _parse(path.read_bytes())
    except OSError as error:
        raise UnreadableError(f"cannot be opened ({error.strerror})") from error
    cells = _field(notebook, "cells", list)
    if not cells:
        raise UnreadableError("has no cells in Jupyter's notebook format 4")
    if len(cells) > MAX_CELLS:
        raise UnreadableError(f"has {len(cells):,} cells, past the limit of {MAX_CELLS:,}")
    read = [_cell(cell, number) for number, cell in enumerate(cells, 1)]
    if sum(len(cell.source) for cell in read if cell.kind == "code") > MAX_CHARACTERS:
        raise UnreadableError(f"has more code than the limit of {MAX_CHARACTERS:,} characters")
    return [cell for cell in read if not is_setup_code(cell.source)]


def defined_by(cells: Iterable[Submitted]) -> set[str]:
    """The names that the code among some cells defines."""
    return {name for cell in cells if cell.kind == "code" for name in names_in(cell.source).defined}


def tidy(source: str) -> str:
    """The text less the blank lines and trailing spaces that editors add and remove.

    >>> tidy("a = 1  \\r\\n\\r\\nb = 2\\n")
    'a = 1\\nb = 2'
    """
    return "\n".join(filter(None, map(str.rstrip, source.splitlines())))


def _parse(content: bytes) -> Any:
    if not content.strip():
        raise UnreadableError("is empty")
    try:
        return json.loads(content, strict=False)
    except json.JSONDecodeError as error:
        raise UnreadableError(
            f"is cut short or is not a notebook (not valid JSON at line {error.lineno})"
        ) from error
    except UnicodeDecodeError as error:
        raise UnreadableError("is not a notebook (not Unicode text)") from error
    except (RecursionError, ValueError) as error:
        raise UnreadableError("is not a notebook (too deep or too long a JSON value)") from error


def _field(holder: Any, name: str, kind: type) -> Any:
    """A field of the expected type, else an empty one: editors write all sorts of metadata."""
    value = holder.get(name) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()


def _cell(cell: Any, number: int) -> Submitted:
    kind = _field(cell, "cell_type", str)
    lines = _field(cell, "source", list) or [_field(cell, "source", str)]
    if not kind or not all(isinstance(line, str) for line in lines):
        raise UnreadableError(f"is damaged at cell {number}")
    source = _text(cell, "source")
    metadata = _field(cell, "metadata", dict)
    nbgrader = _field(metadata, "nbgrader", dict)
    return Submitted(
        kind="code" if kind == "code" else "markdown",
        source=source,
        cell_id=_field(cell, "id", str) or _field(metadata, "id", str),
        grade_id=_field(nbgrader, "grade_id", str),
        as_issued=nbgrader.get("checksum") == _checksum(kind, source, nbgrader),
        pictures=() if kind == "code" else pasted(source, _field(cell, "attachments", dict)),
        shown=tuple(map(_shown, _field(cell, "outputs", list))),
    )


def _shown(output: Any) -> dict[str, str]:
    data = _field(output, "data", dict)
    error = ": ".join(filter(None, (_text(output, "ename"), _text(output, "evalue"))))
    text = _text(output, "text") or _text(data, "text/plain") or error
    return {"text/plain": text, "image/png": _text(data, "image/png")}


def _text(holder: Any, name: str) -> str:
    lines = _field(holder, name, list) or [_field(holder, name, str)]
    text = "".join(each for each in lines if isinstance(each, str))
    return text.encode(errors="replace").decode()


def _checksum(kind: str, source: str, nbgrader: dict[str, Any]) -> str:
    """As `nbgrader.utils.compute_checksum`, which costs seconds to import."""
    grade, solution = bool(nbgrader.get("grade")), bool(nbgrader.get("solution"))
    locked = not solution and (grade or bool(nbgrader.get("locked")))
    points = nbgrader.get("points")
    points = f"{points}.0" if isinstance(points, int) else points
    text = f"{source}{kind}{grade}{solution}{locked}{nbgrader.get('grade_id')}"
    text += str(points) if grade else ""
    return hashlib.md5(text.encode(errors="replace"), usedforsecurity=False).hexdigest()

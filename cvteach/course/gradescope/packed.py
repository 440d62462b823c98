"""An assignment as it travels to Gradescope: all of its tests, and none of its solutions."""

import json
from dataclasses import asdict, replace
from pathlib import Path

from cvteach.course.common.assignment import Assignment, Master, Part
from cvteach.course.repair.targets import left_to_write
from cvteach.sandbox import Limits
from cvteach.sandbox.names import names_in

FORMAT = 1
_DESCRIPTION = "assignment.json"
_FILES, _PRIVATE = "files", "private"


def pack(assignment: Assignment, limits: Limits) -> dict[str, bytes]:
    """The files, by name, from which `unpack` makes the assignment again."""
    masters = [
        replace(master, parts=tuple(map(_without_solution, master.parts)))
        for master in assignment.masters
    ]
    description = {
        "format": FORMAT,
        "name": assignment.name,
        "digest": assignment.digest,
        "masters": [asdict(master) for master in masters],
        "files": list(assignment.files),
        "private": list(assignment.private),
        "editable": assignment.editable,
        "limits": asdict(limits),
    }
    files = {f"{_FILES}/{name}": path.read_bytes() for name, path in assignment.files.items()}
    files |= {f"{_PRIVATE}/{name}": path.read_bytes() for name, path in assignment.private.items()}
    return {_DESCRIPTION: json.dumps(description, default=sorted).encode(), **files}


def unpack(folder: Path) -> tuple[Assignment, Limits]:
    """The assignment whose packed files are in `folder`, and the limits to grade it under."""
    found = json.loads((folder / _DESCRIPTION).read_bytes())
    assignment = Assignment(
        name=found["name"],
        masters=tuple(map(Master.from_dict, found["masters"])),
        files={name: folder / _FILES / name for name in found["files"]},
        editable=frozenset(found["editable"]),
        digest=found["digest"],
        private={name: folder / _PRIVATE / name for name in found["private"]},
    )
    return assignment, Limits(**found["limits"])


def _without_solution(part: Part) -> Part:
    if part.kind != "code":
        return replace(part, solution=part.released, source=part.released, attachments={})
    return part if part.solution == part.source else replace(part, solution=_outline(part))


def _outline(part: Part) -> str:
    """Code that defines and uses the same names as the solution: repairs ask nothing else of it."""
    names, written = names_in(part.solution), left_to_write(part)
    lines = [part.released] if len(written) < len(names.defined) else []
    lines += [
        f"def {name}(): return" if name in names.functions else f"{name} = ..."
        for name in written
        if name.isidentifier()
    ]
    return "\n".join([*lines, *sorted(names.used)])

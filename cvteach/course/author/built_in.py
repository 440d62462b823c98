"""Remember which version of each built-in lesson a course was given, to tell when it changes."""

import json
import re
from pathlib import Path

from cvteach.checks.engine.notebooks import lessons, shipped
from cvteach.course.common.files import digest_of, write_atomically
from cvteach.course.common.layout import Course

FORMAT = 1
RECORD = ".built-in.json"
# A course from version 0.1.0 has no record. These are the lessons that it was given.
_FIRST_RELEASE = {
    "01-validation": "9ba7310c6dc46201",
    "02-bias-variance": "7f7dc2ea01d4bf50",
    "03-loocv": "81a08c451df65125",
    "04-kfold": "c9ccbd44f6e1c53f",
    "05-search": "0ff8ac4403163054",
    "06-trees": "7f9cdb0dabdbdcde",
    "07-leakage": "57c34d7dda426e95",
    "08-capstone": "fa823283e2f4c65f",
}


def note_copied(course: Course, name: str) -> None:
    """Record that the course has just been given today's version of a lesson."""
    given = _given(course) | {name: _version(shipped("solutions") / name)}
    write_atomically(_record(course), json.dumps({"format": FORMAT, "lessons": given}, indent=1))


def changed_lessons(course: Course) -> dict[str, bool]:
    """Each lesson that has changed since the course got it, and whether its copy is edited."""
    given, changed = _given(course), {}
    for name in (name for name in lessons() if name in given and name in course.lessons()):
        theirs = _version(course.source(name))
        if _version(shipped("solutions") / name) not in (given[name], theirs):
            changed[name] = theirs != given[name]
    return changed


def _record(course: Course) -> Path:
    return course.root / str(course.setting("source_directory")) / RECORD


def _given(course: Course) -> dict[str, str]:
    path = _record(course)
    return dict(json.loads(path.read_bytes())["lessons"]) if path.exists() else _FIRST_RELEASE


def _version(folder: Path) -> str:
    """A digest of a lesson's text and points, whatever its seeds and outputs."""
    try:
        cells = json.loads((folder / f"{folder.name}.ipynb").read_bytes())["cells"]
    except (OSError, ValueError, KeyError):
        return ""
    texts = [re.sub(r"\bseed=\d+", "", "".join(cell["source"])) for cell in cells]
    points = [cell["metadata"].get("nbgrader", {}).get("points") for cell in cells]
    return digest_of({}, texts, points)[:16]

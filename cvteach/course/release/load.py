"""Load a lesson from the instructor's folder."""

import json
import sys
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path

from cvteach.course.common.assignment import Assignment, Master
from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import digest_of, write_atomically
from cvteach.course.common.layout import CONFIG_FILE, Course
from cvteach.course.release.private import private_files, write_visible_checks
from cvteach.course.release.withhold import KeptBack, withhold

FORMAT = 3
_DIGEST_SCHEME = "0.1.0"
"""Part of a lesson's digest. To change it would make every mark on record stale."""


@dataclass(frozen=True)
class Prepared:
    """A lesson's notebooks, the text that students get of each, and the files that they do not."""

    masters: tuple[Master, ...]
    handouts: dict[str, str]
    withheld: KeptBack


def prepare(course: Course, lesson: str) -> Prepared:
    """What a lesson's folder gives, once it has the modules that stand in for private ones."""
    prepared = _prepared(course, lesson)
    has_changed = write_visible_checks(course, lesson, prepared.masters)
    return _prepared(course, lesson) if has_changed else prepared


def _prepared(course: Course, lesson: str) -> Prepared:
    """Importing nbgrader takes as long as grading thirty students, so what it made is kept."""
    folder, cache = course.source(lesson), course.state / f"{lesson}.json"
    files = course.files(folder)
    digest = digest_of(files | settings_files(course), version("cvteach"), version("nbgrader"))
    kept = json.loads(cache.read_bytes()) if cache.exists() else {}
    if (kept.get("format"), kept.get("digest")) == (FORMAT, digest):
        masters = tuple(map(Master.from_dict, kept["masters"]))
        return Prepared(masters, kept["handouts"], KeptBack(**kept["withheld"]))
    generated = _generated(course, folder)
    masters = tuple(master for master, _ in generated)
    handouts = {f"{master.name}.ipynb": text for master, text in generated}
    prepared = Prepared(masters, handouts, withhold(files, masters))
    kept = {"format": FORMAT, "digest": digest, **asdict(prepared)}
    write_atomically(cache, json.dumps(kept, default=list))
    return prepared


def load_assignment(course: Course, lesson: str) -> Assignment:
    """A lesson as it stands in the instructor's folder now, released or not."""
    prepared = prepare(course, lesson)
    supporting = {
        name: path
        for name, path in course.files(course.source(lesson)).items()
        if not name.endswith(".ipynb") and name not in prepared.withheld.copies
    }
    editable = course.config.Autograde.get("exclude_overwriting", {}).get(lesson, ())
    masters = tuple(
        _against_handout(master, course.folder("release", lesson) / f"{master.name}.ipynb")
        for master in prepared.masters
    )
    cells = [(m.name, p.solution, p.released, p.nbgrader) for m in masters for p in m.parts]
    private = private_files(course, masters)
    everything = supporting | {f"/{name}": path for name, path in private.items()}
    digest = digest_of(
        everything, json.dumps(cells, sort_keys=True), sorted(editable), _DIGEST_SCHEME
    )
    return Assignment(lesson, masters, supporting, frozenset(editable), digest, private)


def _against_handout(master: Master, handout: Path) -> Master:
    ids = frozenset(part.grade_id for part in master.parts if part.grade_id)
    text = handout.read_bytes() if handout.exists() else None
    unreleased = (name for name in ids if text and f'"grade_id": "{name}"'.encode() not in text)
    return replace(master, unreleased=frozenset(unreleased))


def settings_files(course: Course) -> dict[str, Path]:
    """The files outside a lesson's folder that nbgrader makes its notebooks from."""
    wrapping = course.config.IncludeHeaderFooter
    names = (CONFIG_FILE, "autotests.yml", wrapping.get("header", ""), wrapping.get("footer", ""))
    return {f"/{name}": course.root / name for name in names if (course.root / name).is_file()}


def _generated(course: Course, folder: Path) -> list[tuple[Master, str]]:
    # nbformat imports jsonschema, which would spend a third of our time on a grammar for web
    # addresses that no notebook needs. It does without a module that is marked as missing.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from cvteach.course.release.generate import generate

    generated = list(generate(course, folder))
    for master, _ in generated:
        if (language := master.kernelspec.get("language", "python")) != "python":
            raise CourseError(f"{master.name}.ipynb is in {language}; cvteach grades only Python.")
    return generated

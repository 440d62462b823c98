"""Load a lesson from the instructor's folder."""

import json
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

from cvteach.course.common.assignment import Assignment, Master
from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import digest_of, write_atomically
from cvteach.course.common.layout import CONFIG_FILE, Course

FORMAT = 1


def load_assignment(course: Course, lesson: str) -> Assignment:
    """A lesson as it stands in the instructor's folder now, released or not."""
    folder = course.source(lesson)
    files = course.files(folder)
    made_from = digest_of(files | _settings(course), version("cvteach"), version("nbgrader"))
    supporting = {name: path for name, path in files.items() if not name.endswith(".ipynb")}
    editable = course.config.Autograde.get("exclude_overwriting", {}).get(lesson, ())
    masters = tuple(
        _against_handout(master, course.folder("release", lesson) / f"{master.name}.ipynb")
        for master in _masters(course, folder, made_from, course.state / f"{lesson}.json")
    )
    cells = [(m.name, p.solution, p.released, p.nbgrader) for m in masters for p in m.parts]
    digest = digest_of(
        supporting, json.dumps(cells, sort_keys=True), sorted(editable), version("cvteach")
    )
    return Assignment(lesson, masters, supporting, frozenset(editable), digest)


def _against_handout(master: Master, handout: Path) -> Master:
    ids = frozenset(part.grade_id for part in master.parts if part.grade_id)
    text = handout.read_bytes() if handout.exists() else None
    unreleased = (name for name in ids if text and f'"grade_id": "{name}"'.encode() not in text)
    return replace(master, unreleased=frozenset(unreleased))


def _settings(course: Course) -> dict[str, Path]:
    """The files outside a lesson's folder that nbgrader makes its notebooks from."""
    wrapping = course.config.IncludeHeaderFooter
    names = (CONFIG_FILE, "autotests.yml", wrapping.get("header", ""), wrapping.get("footer", ""))
    return {f"/{name}": course.root / name for name in names if (course.root / name).is_file()}


def _masters(course: Course, folder: Path, digest: str, cache: Path) -> tuple[Master, ...]:
    """Importing nbgrader takes as long as grading thirty students, so what it made is kept."""
    kept = json.loads(cache.read_bytes()) if cache.exists() else {}
    if (kept.get("format"), kept.get("digest")) == (FORMAT, digest):
        return tuple(map(Master.from_dict, kept["masters"]))
    from cvteach.course.release.generate import generate

    masters = tuple(master for master, _ in generate(course, folder))
    for master in masters:
        if (language := master.kernelspec.get("language", "python")) != "python":
            raise CourseError(f"{master.name}.ipynb is in {language}; cvteach grades only Python.")
    kept = {"format": FORMAT, "digest": digest, "masters": [asdict(each) for each in masters]}
    write_atomically(cache, json.dumps(kept, default=list))
    return masters

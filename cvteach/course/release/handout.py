"""Make the students' version of a lesson."""

import shutil
from collections.abc import Callable
from pathlib import Path

from cvteach.course.common.files import write_atomically
from cvteach.course.common.layout import Course
from cvteach.course.record import open_gradebook, register
from cvteach.course.release.generate import generate
from cvteach.course.release.load import load_assignment


def release(course: Course, lesson: str, say: Callable[[str], None] = print) -> Path:
    """Write a lesson's release folder, enter the lesson in the gradebook, and return the folder.

    A file that would be overwritten is first copied to backups/, and none is removed.
    """
    with course.locked(say):
        assignment = load_assignment(course, lesson)
        contents = _contents(course, course.source(lesson))
        with open_gradebook(course) as gradebook:
            register(gradebook, course, assignment, say)
        folder = course.folder("release", lesson)
        existing = course.files(folder) if folder.is_dir() else {}
        backup = course.backup() / lesson
        for name, path in existing.items():
            if name not in contents:
                say(f"{path} is not in the instructor's folder. Remove it if it should not go out.")
            elif path.read_bytes() != contents[name]:
                write_atomically(backup / name, path.read_bytes())
                say(f"The earlier {name} is kept in {backup}.")
        _write(contents, course.source(lesson), folder)
    return folder


def make_release(source: Path, folder: Path) -> None:
    """Write to `folder` what `nbgrader generate_assignment` makes of `source`, with no course."""
    _write(_contents(Course(source), source), source, folder)


def _contents(course: Course, source: Path) -> dict[str, bytes]:
    """Everything is made before anything is written, so that a failure changes nothing."""
    files = course.files(source)
    contents = {name: files[name].read_bytes() for name in files if not name.endswith(".ipynb")}
    return contents | {f"{m.name}.ipynb": text.encode() for m, text in generate(course, source)}


def _write(contents: dict[str, bytes], source: Path, folder: Path) -> None:
    for name, content in contents.items():
        write_atomically(folder / name, content)
        shutil.copymode(source / name, folder / name)

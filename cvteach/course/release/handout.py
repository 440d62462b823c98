"""Make the students' version of a lesson."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import write_atomically
from cvteach.course.common.layout import Course
from cvteach.course.record import open_gradebook, register
from cvteach.course.release.load import Prepared, load_assignment, prepare
from cvteach.course.release.markers import marker_faults
from cvteach.course.release.standalone import standalone
from cvteach.course.release.withhold import withhold

_LISTED = 30


def release(course: Course, lesson: str, say: Callable[[str], None] = print) -> Path:
    """Write a lesson's release folder, enter the lesson in the gradebook, and return the folder.

    Everything is made before anything is written, so that a failure changes nothing.
    """
    with course.locked(say):
        prepared = prepare(course, lesson)
        _refuse_leaks(course, prepared)
        source, folder = course.source(lesson), course.folder("release", lesson)
        files = course.files(source)
        going = (name for name in files if name not in prepared.withheld.reasons)
        contents = standalone(course, _contents(source, going, prepared.handouts))
        with open_gradebook(course) as gradebook:
            register(gradebook, course, load_assignment(course, lesson), say)
        _make_room(course, folder, contents, prepared, say)
        _write(contents, source, folder)
    _list("Kept back", [f"{name}: {why}" for name, why in prepared.withheld.reasons.items()], say)
    _list("Students get", list(course.files(folder)), say)
    return folder


def make_release(source: Path, folder: Path) -> None:
    """Write to `folder` the self-study version of the lesson in `source`, with no course."""
    from cvteach.course.release.generate import generate

    course = Course(source)
    handouts = {f"{m.name}.ipynb": text for m, text in generate(course, source, self_study=True)}
    _write(_contents(source, course.files(source), handouts), source, folder)


def _refuse_leaks(course: Course, prepared: Prepared) -> None:
    markers = [each for master in prepared.masters for each in marker_faults(master, course.config)]
    if faults := markers + prepared.withheld.faults:
        raise CourseError("\n".join(["Nothing was released: answers would go out.", *faults]))


def _contents(source: Path, names: Iterable[str], handouts: dict[str, str]) -> dict[str, bytes]:
    contents = {name: (source / name).read_bytes() for name in names if not name.endswith(".ipynb")}
    return contents | {name: text.encode() for name, text in handouts.items()}


def _make_room(
    course: Course,
    folder: Path,
    contents: dict[str, bytes],
    prepared: Prepared,
    say: Callable[[str], None],
) -> None:
    """Move to backups/ each file in the release folder that is to change, or must not go out."""
    existing = course.files(folder) if folder.is_dir() else {}
    strays = {name: path for name, path in existing.items() if name not in contents}
    unwanted = withhold(strays, prepared.masters).reasons | prepared.withheld.reasons
    backup = course.backup() / folder.name
    for name, path in existing.items():
        if name in strays and name not in unwanted:
            say(f"{path} is not in the instructor's folder. Remove it if it should not go out.")
        elif (earlier := path.read_bytes()) != contents.get(name):
            write_atomically(backup / name, earlier)
            say(f"The earlier {name} is kept in {backup}.")
            if name in strays:
                path.unlink()


def _write(contents: dict[str, bytes], source: Path, folder: Path) -> None:
    for name, content in contents.items():
        write_atomically(folder / name, content)
        if (source / name).exists():
            shutil.copymode(source / name, folder / name)


def _list(heading: str, lines: list[str], say: Callable[[str], None]) -> None:
    if lines:
        more = [f"and {len(lines) - _LISTED} more"] if len(lines) > _LISTED else []
        say("\n  ".join([f"{heading}:", *lines[:_LISTED], *more]))

"""Make an ordinary nbgrader course that holds our lessons, or an earlier term's."""

import json
import re
import secrets
import shutil
import stat
import tempfile
from dataclasses import dataclass
from pathlib import Path

from cvteach.checks.engine.notebooks import lessons, shipped
from cvteach.course.author.built_in import RECORD, changed_lessons, note_copied
from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import write_atomically
from cvteach.course.common.layout import CONFIG_FILE, Course, find_course
from cvteach.course.record import copy_rubrics, open_gradebook
from cvteach.course.release.load import settings_files

_CONFIG = """\
c = get_config()  # noqa: F821

c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "exercises"
"""
_OWN_PLACES = """
# This course has its own folder and gradebook, whatever is set above.
c.CourseDirectory.pop("root", None)
c.CourseDirectory.pop("db_url", None)
"""
_HIDDEN_REGION = re.compile(r"BEGIN HIDDEN TESTS.*?END HIDDEN TESTS", re.DOTALL)


@dataclass(frozen=True)
class Created:
    """The course, the lessons that were copied into it, and those that it already had.

    `changed` are the built-in lessons that have a newer version, each with whether it was edited.
    """

    course: Course
    added: tuple[str, ...]
    kept: tuple[str, ...]
    changed: dict[str, bool]


def create_course(root: Path) -> Created:
    """Make a course in `root`, or add the lessons that it lacks. Nothing there is changed.

    >>> with tempfile.TemporaryDirectory() as folder:
    ...     create_course(Path(folder)).kept
    ()
    """
    if root.exists() and not root.is_dir():
        raise CourseError(f"{root} is a file. Give a folder, new or existing, for the course.")
    if not (root / CONFIG_FILE).exists():
        write_atomically(root / CONFIG_FILE, _CONFIG)
    course = find_course(root)
    kept = tuple(name for name in lessons() if course.folder("source", name).exists())
    added = tuple(name for name in lessons() if name not in kept)
    for name in added:
        _copy_lesson(course, name, course.files(shipped("solutions") / name))
        note_copied(course, name)
    return Created(course, added, kept, changed_lessons(course))


def carry_over(earlier: Path, root: Path) -> Created:
    """Make a course of another's assignments and rubrics, with new seeds and no students."""
    old = find_course(earlier)
    if root.resolve().is_relative_to(old.root):
        raise CourseError(f"{root} is within the course {old.root}. Give a folder outside it.")
    if not (root / CONFIG_FILE).exists():
        config = (old.root / CONFIG_FILE).read_text("utf-8")
        elsewhere = {"root", "db_url"} & set(old.config.CourseDirectory)
        write_atomically(root / CONFIG_FILE, config + _OWN_PLACES * bool(elsewhere))
    course = find_course(root)
    if not course.folder("source", "any").is_relative_to(root.resolve()):
        raise CourseError(
            f"{root / CONFIG_FILE} puts the assignments outside {root}. Give it folder names "
            "that are relative, and run the command again."
        )
    kept = tuple(name for name in old.lessons() if course.folder("source", name).exists())
    added = tuple(name for name in old.lessons() if name not in kept)
    for name in added:
        _copy_lesson(course, name, old.files(old.source(name)))
    for path in _shared_files(old):
        if not (target := course.root / path.relative_to(old.root)).exists():
            write_atomically(target, path.read_bytes())
    if old.gradebook.exists():
        with course.locked(), open_gradebook(old) as before, open_gradebook(course) as now:
            copy_rubrics(before, now)
    return Created(course, added, kept, changed_lessons(course))


def _shared_files(course: Course) -> list[Path]:
    """What the assignments need from outside their own folders."""
    private, source = course.root / "private", course.root / course.setting("source_directory")
    files = [*settings_files(course).values(), source / RECORD]
    files += course.files(private).values() if private.is_dir() else ()
    return [path for path in files if path.is_file() and path.is_relative_to(course.root)]


def with_secret_seeds(source: str) -> str:
    """A cell's text with a new secret for each `seed=<digits>` among its hidden tests.

    >>> with_secret_seeds("visible(seed=1)")
    'visible(seed=1)'
    """

    def secret(_: re.Match[str]) -> str:
        return f"seed={10**9 + secrets.randbelow(10**9)}"

    return _HIDDEN_REGION.sub(lambda region: re.sub(r"\bseed=\d+", secret, region[0]), source)


def _copy_lesson(course: Course, name: str, files: dict[str, Path]) -> None:
    """The folder appears whole or not at all: half a copy would keep the old seeds."""
    with tempfile.TemporaryDirectory(dir=course.state) as scratch:
        staged = Path(scratch, name)
        for relative, path in files.items():
            seeded = _seeded(path) if path.suffix == ".ipynb" else path.read_bytes()
            write_atomically(staged / relative, seeded)
            (staged / relative).chmod(path.stat().st_mode | stat.S_IWUSR)
        course.folder("source", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staged, course.folder("source", name))


def _seeded(path: Path) -> bytes:
    try:
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = with_secret_seeds("".join(cell["source"])).splitlines(keepends=True)
    except (ValueError, KeyError) as error:
        raise CourseError(f"{path} is not a notebook that can be read. Mend or move it.") from error
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()

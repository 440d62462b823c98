"""Make an ordinary nbgrader course that holds our lessons."""

import json
import re
import secrets
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from cvteach.checks.engine.notebooks import lessons, shipped
from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import write_atomically
from cvteach.course.common.layout import CONFIG_FILE, Course, find_course

_CONFIG = """\
c = get_config()  # noqa: F821

c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "exercises"
"""
_HIDDEN_REGION = re.compile(r"BEGIN HIDDEN TESTS.*?END HIDDEN TESTS", re.DOTALL)


@dataclass(frozen=True)
class Created:
    """The course, the lessons that were copied into it, and those that it already had."""

    course: Course
    added: tuple[str, ...]
    kept: tuple[str, ...]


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
        _copy_lesson(course, name)
    return Created(course, added, kept)


def with_secret_seeds(source: str) -> str:
    """A cell's text with a new secret for each `seed=<digits>` among its hidden tests.

    >>> with_secret_seeds("visible(seed=1)")
    'visible(seed=1)'
    """

    def secret(_: re.Match[str]) -> str:
        return f"seed={10**9 + secrets.randbelow(10**9)}"

    return _HIDDEN_REGION.sub(lambda region: re.sub(r"\bseed=\d+", secret, region[0]), source)


def _copy_lesson(course: Course, name: str) -> None:
    """The folder appears whole or not at all: half a copy would keep the public seeds."""
    with tempfile.TemporaryDirectory(dir=course.state) as scratch:
        staged = Path(scratch, name)
        for relative, path in course.files(shipped("solutions") / name).items():
            seeded = _seeded(path) if path.suffix == ".ipynb" else path.read_bytes()
            write_atomically(staged / relative, seeded)
        course.folder("source", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staged, course.folder("source", name))


def _seeded(path: Path) -> bytes:
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = with_secret_seeds("".join(cell["source"])).splitlines(keepends=True)
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()

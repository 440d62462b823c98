"""Where things are in a course, as its nbgrader_config.py says."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from traitlets.config.loader import Config, PyFileConfigLoader

from cvteach.course.common.errors import CourseError

CONFIG_FILE = "nbgrader_config.py"
_STATE = ".cvteach"
_NBGRADER_DEFAULTS = {
    "course_id": "default_course",
    "db_url": "sqlite:///gradebook.db",
    "source_directory": "source",
    "release_directory": "release",
    "autograded_directory": "autograded",
    "directory_structure": "{nbgrader_step}/{student_id}/{assignment_id}",
    "ignore": [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"],
}


@dataclass(frozen=True)
class Course:
    """An nbgrader course folder and its configuration."""

    root: Path
    config: Config = field(default_factory=Config)

    def setting(self, name: str) -> Any:
        """One of nbgrader's `CourseDirectory` settings."""
        return self.config.CourseDirectory.get(name) or _NBGRADER_DEFAULTS[name]

    def folder(self, step: str, lesson: str, student: str = ".") -> Path:
        """A lesson's folder at one of nbgrader's steps: "source", "release" or "autograded"."""
        return self.root / str(self.setting("directory_structure")).format(
            nbgrader_step=self.setting(f"{step}_directory"),
            student_id=student,
            assignment_id=lesson,
        )

    def source(self, lesson: str) -> Path:
        """The instructor's folder for a lesson, which must exist."""
        lessons = self.lessons()
        if lesson not in lessons:
            raise CourseError(
                f"There is no lesson {lesson!r} in {self.setting('source_directory')}/. "
                f"Choose from: {', '.join(lessons) or 'none yet'}."
            )
        return self.folder("source", lesson)

    def lessons(self) -> list[str]:
        """The names of the folders that hold an instructor's notebook."""
        before, _, after = str(self.folder("source", "\0")).partition("\0")
        found = Path(before).glob(f"[!.]*{after}/*.ipynb")
        return sorted({path.relative_to(before).parts[0] for path in found})

    def files(self, folder: Path) -> dict[str, Path]:
        """The files under a folder by relative name, less ours and those nbgrader ignores."""
        ignored = [*self.setting("ignore"), _STATE]
        found: dict[str, Path] = {}
        for path in sorted(folder.iterdir()):
            if any(fnmatch(path.name, pattern) for pattern in ignored):
                continue
            if path.is_dir():
                found |= {f"{path.name}/{name}": file for name, file in self.files(path).items()}
            else:
                found[path.name] = path
        return found

    def results(self, lesson: str) -> Path:
        """The folder for a lesson's grades.csv, feedback and report."""
        return self.root / "results" / lesson

    def kept(self, lesson: str) -> Path:
        """The folder for the copies of each student's latest files."""
        return self.root / "kept-work" / lesson

    @property
    def gradebook(self) -> Path:
        """The SQLite file that holds the marks."""
        url = str(self.setting("db_url"))
        if not url.startswith("sqlite:///"):
            raise CourseError(
                f"{CONFIG_FILE} puts the gradebook in {url.partition(':')[0]}, but cvteach writes "
                "only to SQLite. Remove CourseDirectory.db_url, or give a sqlite:/// address."
            )
        return self.root / url.removeprefix("sqlite:///")

    @property
    def state(self) -> Path:
        """The folder for the lock and for what can be worked out again."""
        folder = self.root / _STATE
        folder.mkdir(exist_ok=True)
        return folder

    def backup(self) -> Path:
        """A new place, not yet made, for things that are about to be replaced."""
        return self.root / "backups" / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}"

    @contextmanager
    def locked(self, say: Callable[[str], None] = print) -> Iterator[None]:
        """Be the only cvteach command that writes to this course, waiting if another is."""
        lock = FileLock(self.state / "lock")
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            say("Waiting for another cvteach command in this course to finish.")
            held = lock.acquire()
        with held:
            yield


def find_course(start: Path) -> Course:
    """The course that `start` is in.

    >>> find_course(Path("/"))  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    cvteach.course.common.errors.CourseError: / is not in a course: ...
    """
    start = start.resolve()
    if not (root := course_root(start)):
        raise CourseError(
            f"{start} is not in a course: there is no {CONFIG_FILE} here or above. "
            "Change to the course's folder, or make one with `cvteach init DIR`."
        )
    try:
        config = PyFileConfigLoader(CONFIG_FILE, path=str(root)).load_config()
    except Exception as error:
        raise CourseError(f"{root / CONFIG_FILE} does not run: {error!r}.") from error
    return Course(root / config.CourseDirectory.get("root", ""), config)


def course_root(start: Path) -> Path | None:
    """The nearest folder, from `start` upwards, that holds a course's configuration."""
    return next((each for each in (start, *start.parents) if (each / CONFIG_FILE).is_file()), None)

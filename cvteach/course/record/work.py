"""Keep each student's latest work, so that it can be graded again without its download.

The files are in one folder for a lesson, each named by the digest of its content.
"""

import json
import re
import shutil
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from cvteach.course.collect import Submission
from cvteach.course.common.files import file_digest, replacing
from cvteach.course.common.results import Result

WORK_TABLES = """
CREATE TABLE IF NOT EXISTS cvteach_work (
    lesson TEXT, student TEXT, work TEXT NOT NULL, waiting TEXT, PRIMARY KEY (lesson, student));
"""
_FILE_FIELDS = ("files", "autosaves")
_OURS = re.compile(r"[0-9a-f]{64}|\..*\.draft")


@dataclass(frozen=True)
class Work:
    """A submission whose files are the kept copies, and what is known of those before it.

    `seen` has a digest for each version that was ever given, and `place` one for where this was
    read from. It is `unordered` if nothing showed that it is later than the one that it replaced.
    """

    submission: Submission
    platform: str
    seen: tuple[str, ...] = ()
    place: str = ""
    unordered: bool = False

    @property
    def copies(self) -> list[Path]:
        """Its files, in the course."""
        return [*self.submission.files.values(), *self.submission.autosaves.values()]

    @property
    def is_kept(self) -> bool:
        """Whether it can be graded from the course alone."""
        return bool(self.place) and all(path.is_file() for path in self.copies)


def as_kept(submission: Submission, folder: Path) -> tuple[Submission, dict[Path, Path]]:
    """A submission as it would be once copied to `folder`, and the original of each copy."""
    originals, unreadable = {}, list(submission.unreadable)
    fields: dict[str, Any] = {field: {} for field in _FILE_FIELDS}
    for field, copies in fields.items():
        for name, path in getattr(submission, field).items():
            try:
                copies[name] = folder / file_digest(path).hex()
                originals[copies[name]] = path
            except OSError as error:
                unreadable.append(f"{name} cannot be opened ({error.strerror}).")
    return replace(submission, unreadable=tuple(unreadable), **fields), originals


def copy_in(work: Work, originals: Mapping[Path, Path]) -> None:
    """Make those of a work's copies that are not there yet."""
    for copy in work.copies:
        if copy in originals and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            with replacing(copy) as draft:
                shutil.copy(originals[copy], draft)
                draft.chmod(draft.stat().st_mode | 0o600)


def remove_unused(folder: Path, works: Iterable[Work]) -> None:
    """Remove the copies that are in no one's latest work."""
    used = {path for work in works for path in work.copies}
    for path in set(folder.glob("*")) - used:
        if _OURS.fullmatch(path.name):
            path.unlink()


def kept_work(db: sqlite3.Connection, lesson: str, folder: Path) -> dict[str, Work]:
    """Each student's latest work."""
    rows = db.execute("SELECT student, work FROM cvteach_work WHERE lesson = ?", [lesson])
    return {student: _decoded(loads(work), folder) for student, work in rows}


def save_work(
    db: sqlite3.Connection, lesson: str, works: Iterable[Work], waiting: Mapping[str, Result]
) -> None:
    """Record the works. A student's `waiting` result stands in until they have been graded."""
    with db:
        for work in works:
            student = work.submission.student
            stand_in = dumps(waiting[student]) if student in waiting else None
            db.execute(
                "INSERT OR REPLACE INTO cvteach_work VALUES (?, ?, ?, ?)",
                [lesson, student, dumps(work), stand_in],
            )


def dumps(record: Work | Result, **more: object) -> str:
    """A record as JSON. Of a path, only the name is kept, so that a course can be moved."""
    return json.dumps(
        asdict(record) | more,
        default=lambda each: each.name if isinstance(each, Path) else each.isoformat(),
    )


def loads(text: str) -> dict[str, Any]:
    """The fields that `dumps` wrote."""
    return dict(json.loads(text, object_hook=_with_tuples))


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(each) if isinstance(each, list) else each for name, each in fields.items()}


def _decoded(stored: dict[str, Any], folder: Path) -> Work:
    sent = stored["submission"]
    sent["submitted_at"] = (time := sent["submitted_at"]) and datetime.fromisoformat(time)
    for field in _FILE_FIELDS:
        sent[field] = {name: folder / copy for name, copy in sent[field].items()}
    stored["submission"] = Submission(**sent)
    return Work(**stored)

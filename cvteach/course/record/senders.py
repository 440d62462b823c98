"""Who sent each submission, without the cost of reading its marks."""

import json
import sqlite3

from cvteach.course.common.results import Result

_FIELDS = ("student", "name", "status", "max_score", "platform", "return_as", "username", "task_id")


def senders(db: sqlite3.Connection, lesson: str) -> list[Result]:
    """A lesson's results, each with no more than its status and whose it is."""
    rows = db.execute("SELECT result FROM cvteach_result WHERE lesson = ?", [lesson])
    stored = (json.loads(text) for (text,) in rows)
    return [Result(**{name: each[name] for name in _FIELDS if name in each}) for each in stored]

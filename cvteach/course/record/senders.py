"""Who sent each submission, without the cost of reading its marks."""

import json
import sqlite3

from cvteach.course.common.results import Result

_FIELDS = ("student", "name", "status", "max_score", "platform", "return_as", "username", "task_id")


def senders(db: sqlite3.Connection, lesson: str) -> list[Result]:
    """A lesson's results, each with no more than its status and whose it is."""
    waiting = "SELECT waiting FROM cvteach_work WHERE lesson = ? AND waiting NOT NULL"
    found = {}
    for query in (waiting, "SELECT result FROM cvteach_result WHERE lesson = ?"):
        for each in (json.loads(text) for (text,) in db.execute(query, [lesson])):
            found[each["student"]] = Result(**{n: each[n] for n in _FIELDS if n in each})
    return list(found.values())

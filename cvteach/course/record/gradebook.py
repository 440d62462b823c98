"""Open the gradebook, and keep its idea of an assignment in step with the instructor's."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from cvteach.course.common.assignment import Assignment, Master, Part
from cvteach.course.common.errors import CourseError
from cvteach.course.common.layout import Course
from cvteach.course.record.rescale import RESCALE_TABLES, rescale, scales
from cvteach.course.record.rubric import RUBRIC_TABLES
from cvteach.course.record.work import WORK_TABLES

FORMAT = 1
_OURS = f"""
CREATE TABLE IF NOT EXISTS cvteach_lesson (
    name TEXT PRIMARY KEY, digest TEXT NOT NULL, passed_over TEXT NOT NULL DEFAULT '[]',
    format INTEGER NOT NULL DEFAULT {FORMAT});
CREATE TABLE IF NOT EXISTS cvteach_result (
    lesson TEXT, student TEXT, digest TEXT NOT NULL, fingerprint TEXT NOT NULL,
    result TEXT NOT NULL, PRIMARY KEY (lesson, student));
CREATE INDEX IF NOT EXISTS cvteach_grade ON grade (notebook_id);
CREATE INDEX IF NOT EXISTS cvteach_comment ON comment (notebook_id);
CREATE INDEX IF NOT EXISTS cvteach_notebook ON submitted_notebook (assignment_id);
"""
_CELL_TABLES = {
    "GradeCell": "grade_cells",
    "SolutionCell": "solution_cells",
    "TaskCell": "task_cells",
}
# The table in which a student has a row for each type of cell.
_STUDENT_TABLES = {"grade": ("GradeCell", "TaskCell"), "comment": ("SolutionCell", "TaskCell")}
_NEW_ID = "lower(hex(randomblob(16)))"
_NO_RIGHT = " Check that you may write to it and to its folder."
_DAMAGED = " Put back a copy of it, from backups/ or your own."
_ADVICE = {
    sqlite3.SQLITE_FULL: " Free some space on its disk, and run the command again.",
    sqlite3.SQLITE_IOERR: " Its disk may be full, or failing.",
    sqlite3.SQLITE_BUSY: " Close other programs that have it open.",
    sqlite3.SQLITE_READONLY: _NO_RIGHT,
    sqlite3.SQLITE_CANTOPEN: _NO_RIGHT,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


@contextmanager
def open_gradebook(course: Course) -> Iterator[sqlite3.Connection]:
    """The course's gradebook, made if there is none. Write only while the course is locked."""
    try:
        if not course.gradebook.exists() or not course.gradebook.stat().st_size:
            _create(course.gradebook)
        with closing(sqlite3.connect(course.gradebook, 60, isolation_level="IMMEDIATE")) as db:
            db.executescript(_OURS + RUBRIC_TABLES + RESCALE_TABLES + WORK_TABLES)
            if db.execute("SELECT 1 FROM cvteach_lesson WHERE format > ?", [FORMAT]).fetchone():
                raise CourseError(f"A newer cvteach wrote {course.gradebook}. Upgrade this one.")
            yield db
    except sqlite3.DatabaseError as error:
        raise CourseError(f"{course.gradebook} cannot be used: {error}.{_advice(error)}") from error


def _advice(error: sqlite3.DatabaseError) -> str:
    """SQLite's extended codes hold the plain one in their lowest byte."""
    if str(error).startswith(("no such", "table ")):
        return " If an older nbgrader made it, copy it and run `nbgrader db upgrade`."
    return _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "")


def register(
    db: sqlite3.Connection, course: Course, assignment: Assignment, say: Callable[[str], None]
) -> None:
    """Enter an assignment's notebooks and cells. Marks and comments stay with a cell's id."""
    gone = _cells_gone(db, assignment)
    points = {
        (master.name, part.grade_id): part.points
        for master in assignment.masters
        for part in master.parts
        if part.is_graded
    }
    changes = [
        f"Hand marks for {name} go from a scale of {old:g} to {new:g}. "
        "Setting the points back restores them."
        for (notebook, name), (cell, old) in scales(db, assignment.name).items()
        if (new := points.get((notebook, name), old)) != old and _has_manual_work(db, cell)
    ]
    if marked := sorted({name for cell, name in gone if _has_manual_work(db, cell)}):
        changes.append(f"Marks or comments on {', '.join(marked)} go with those cells.")
    if changes:
        backup = course.backup() / course.gradebook.name
        backup.parent.mkdir(parents=True)
        with closing(sqlite3.connect(backup)) as copy:
            db.backup(copy)
        say("\n".join([*changes, f"The gradebook as it was is kept in {backup}."]))
    with db:
        course_id = course.setting("course_id")
        db.execute("INSERT OR IGNORE INTO course (id) VALUES (?)", [course_id])
        key = upsert(db, "assignment", {"name": assignment.name}, course_id=course_id)
        # Undoing a change to the lesson does not bring back the marks that went with it.
        db.execute(
            "UPDATE cvteach_result SET digest = '' WHERE lesson = :name AND :digest !="
            " (SELECT digest FROM cvteach_lesson WHERE name = :name)",
            {"name": assignment.name, "digest": assignment.digest},
        )
        db.execute(
            "INSERT INTO cvteach_lesson (name, digest) VALUES (?, ?)"
            " ON CONFLICT (name) DO UPDATE SET digest = excluded.digest",
            [assignment.name, assignment.digest],
        )
        _remove(db, key, assignment, [cell for cell, _ in gone])
        rescale(db, assignment.name, points)
        for master in assignment.masters:
            _register_notebook(db, key, master)
        for (submission,) in db.execute(
            "SELECT id FROM submitted_assignment WHERE assignment_id = ?", [key]
        ).fetchall():
            add_missing_rows(db, submission)


def upsert(db: sqlite3.Connection, table: str, key: dict[str, Any], **values: Any) -> str:
    """Set the values in the row that has a key, making the row if need be, and return its id."""
    row = {"id": uuid4().hex, **key, **values}
    updates = ", ".join(f"{column} = excluded.{column}" for column in values or key)
    statement = (
        f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        f" ON CONFLICT ({', '.join(key)}) DO UPDATE SET {updates}"
    )
    db.execute(statement, list(row.values()))
    where = " AND ".join(f"{column} = :{column}" for column in key)
    return str(db.execute(f"SELECT id FROM {table} WHERE {where}", key).fetchall()[0][0])


def add_missing_rows(db: sqlite3.Connection, submission: str) -> None:
    """Give a submission its row for each notebook, grade and comment, as nbgrader expects."""
    db.execute(
        "INSERT OR IGNORE INTO submitted_notebook (id, assignment_id, notebook_id, flagged)"
        f" SELECT {_NEW_ID}, s.id, n.id, 0 FROM submitted_assignment s"
        " JOIN notebook n ON n.assignment_id = s.assignment_id WHERE s.id = ?",
        [submission],
    )
    for table, types in _STUDENT_TABLES.items():
        column, value = (", needs_manual_grade", ", 1") if table == "grade" else ("", "")
        db.execute(
            f"INSERT OR IGNORE INTO {table} (id, notebook_id, cell_id{column})"
            f" SELECT {_NEW_ID}, n.id, c.id{value} FROM submitted_notebook n"
            " JOIN base_cell c ON c.notebook_id = n.notebook_id"
            " WHERE n.assignment_id = ? AND c.type IN (?, ?)",
            [submission, *types],
        )


def _create(path: Path) -> None:
    """nbgrader would run `alembic` from PATH for the schema's version, so we ask the library."""
    from alembic.script import ScriptDirectory
    from nbgrader.api import Base
    from nbgrader.dbutil import ALEMBIC_DIR
    from sqlalchemy import create_engine

    staged = path.with_name(f".{path.name}.new")
    staged.unlink(missing_ok=True)
    engine = create_engine("sqlite://")
    with engine.connect() as connection, closing(sqlite3.connect(staged)) as file:
        Base.metadata.create_all(connection)
        connection.exec_driver_sql(
            "CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)"
        )
        head = ScriptDirectory(ALEMBIC_DIR).get_current_head()
        connection.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (head,))
        connection.commit()
        connection.connection.backup(file)  # Written by sqlite3 itself, whose errors we explain.
    engine.dispose()
    staged.replace(path)


def _types(part: Part) -> list[str]:
    roles = {"GradeCell": "grade", "SolutionCell": "solution", "TaskCell": "task"}
    return [name for name, role in roles.items() if part.nbgrader.get(role)]


def _cells_gone(db: sqlite3.Connection, assignment: Assignment) -> list[tuple[str, str]]:
    """The id and name of each cell in the gradebook that the assignment no longer has."""
    current = {
        (master.name, part.grade_id, type_)
        for master in assignment.masters
        for part in master.parts
        for type_ in _types(part)
    }
    rows = db.execute(
        "SELECT c.id, n.name, c.name, c.type FROM base_cell c JOIN notebook n ON n.id = notebook_id"
        " JOIN assignment a ON a.id = n.assignment_id WHERE a.name = ?",
        [assignment.name],
    )
    return [(row[0], row[2]) for row in rows if row[1:] not in current]


def _has_manual_work(db: sqlite3.Connection, cell: str) -> bool:
    found = db.execute(
        "SELECT 1 FROM grade WHERE cell_id = :id AND coalesce(manual_score, extra_credit) NOT NULL"
        " UNION SELECT 1 FROM comment WHERE cell_id = :id AND manual_comment != ''",
        {"id": cell},
    )
    return bool(found.fetchall())


def _remove(db: sqlite3.Connection, key: str, assignment: Assignment, cells: list[str]) -> None:
    """Remove cells and notebooks that are gone, and the texts of the rest, to be written anew."""
    columns = dict.fromkeys(_STUDENT_TABLES, "cell_id")
    columns |= dict.fromkeys([*_CELL_TABLES.values(), "base_cell"], "id")
    for table, column in columns.items():
        db.executemany(f"DELETE FROM {table} WHERE {column} = ?", [[cell] for cell in cells])
    notebooks = db.execute("SELECT id, name FROM notebook WHERE assignment_id = ?", [key])
    for notebook, name in notebooks.fetchall():
        db.execute("DELETE FROM source_cell WHERE notebook_id = ?", [notebook])
        if name not in {master.name for master in assignment.masters}:
            db.execute("DELETE FROM submitted_notebook WHERE notebook_id = ?", [notebook])
            db.execute("DELETE FROM notebook WHERE id = ?", [notebook])


def _register_notebook(db: sqlite3.Connection, assignment: str, master: Master) -> None:
    key = {"name": master.name, "assignment_id": assignment}
    notebook = upsert(db, "notebook", key, kernelspec=json.dumps(master.kernelspec))
    for part in (part for part in master.parts if part.grade_id):
        key = {"name": part.grade_id, "notebook_id": notebook}
        upsert(
            db,
            "source_cell",
            key,
            cell_type=part.kind,
            locked=part.is_locked,
            source=part.source,
            checksum=part.nbgrader.get("checksum"),
        )
        for type_ in _types(part):
            cell = upsert(db, "base_cell", {**key, "type": type_})
            worth = {"max_score": part.points, "cell_type": part.kind}
            values = {} if type_ == "SolutionCell" else worth
            upsert(db, _CELL_TABLES[type_], {"id": cell}, **values)

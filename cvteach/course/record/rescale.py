"""Keep marks in proportion when a question's points change, and be able to undo that."""

import sqlite3
from collections.abc import Mapping

RESCALE_TABLES = """
CREATE TABLE IF NOT EXISTS cvteach_scale (cell TEXT PRIMARY KEY, points REAL NOT NULL);
CREATE TABLE IF NOT EXISTS cvteach_rescaled (
    grade TEXT PRIMARY KEY, given REAL NOT NULL, out_of REAL NOT NULL, became REAL NOT NULL);
"""


def scales(db: sqlite3.Connection, lesson: str) -> dict[tuple[str, str], tuple[str, float]]:
    """By notebook and name, each question's row and the points that its marks are out of.

    We note these ourselves, since `nbgrader generate_assignment` changes its own and no mark.
    """
    rows = db.execute(
        "SELECT n.name, c.name, c.id, coalesce(s.points, g.max_score, t.max_score)"
        " FROM assignment a JOIN notebook n ON n.assignment_id = a.id"
        " JOIN base_cell c ON c.notebook_id = n.id LEFT JOIN cvteach_scale s ON s.cell = c.id"
        " LEFT JOIN grade_cells g ON g.id = c.id LEFT JOIN task_cells t ON t.id = c.id"
        " WHERE a.name = ? AND c.type != 'SolutionCell'",
        [lesson],
    )
    return {(notebook, name): (cell, points) for notebook, name, cell, points in rows}


def rescale(db: sqlite3.Connection, lesson: str, points: Mapping[tuple[str, str], float]) -> None:
    """Put the marks for each question on the scale of its `points`."""
    for question, (cell, old) in scales(db, lesson).items():
        new = points[question]
        db.execute("INSERT OR REPLACE INTO cvteach_scale VALUES (?, ?)", [cell, new])
        if new == old:
            continue
        rows = db.execute(
            "SELECT id, auto_score, manual_score FROM grade WHERE cell_id = ?", [cell]
        )
        for grade, auto, manual in rows.fetchall():
            if manual is not None:
                given, out_of = as_given(db, grade, manual) or (manual, old)
                manual = scaled(given, out_of, new)
                db.execute(
                    "INSERT OR REPLACE INTO cvteach_rescaled VALUES (?, ?, ?, ?)",
                    [grade, given, out_of, manual],
                )
            db.execute(
                "UPDATE grade SET auto_score = ?, manual_score = ? WHERE id = ?",
                [auto and scaled(auto, old, new), manual, grade],
            )


def as_given(db: sqlite3.Connection, grade: str, manual: float) -> tuple[float, float] | None:
    """A rescaled hand mark as it was given, and out of what. None if it has been changed since."""
    row = db.execute(
        "SELECT given, out_of FROM cvteach_rescaled WHERE grade = ? AND became = ?", [grade, manual]
    ).fetchone()
    return (row[0], row[1]) if row else None


def scaled(mark: float, old: float, new: float) -> float:
    """A mark out of `old` points as one out of `new`.

    >>> scaled(1, 2, 3), scaled(0, 0, 3)
    (1.5, 0)
    """
    return round(mark * new / old, 6) if old and new != old else mark

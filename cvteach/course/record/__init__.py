"""Keep results where nbgrader keeps them, in gradebook.db.

The gradebook is written in plain SQL. Through nbgrader's own classes a student costs more than
running their notebook does. Tables of our own sit beside nbgrader's, so that a student's marks
and the rest of their result change in one transaction.
"""

from cvteach.course.record.gradebook import open_gradebook, register
from cvteach.course.record.marks import MarkWriter, NewResult
from cvteach.course.record.rubric import copy_rubrics
from cvteach.course.record.stored import (
    GradedOn,
    bases,
    graded_lessons,
    graded_result,
    passed_over,
    save_penalties,
    senders,
    stored_result,
    stored_results,
    waiting_students,
)

__all__ = [
    "GradedOn",
    "MarkWriter",
    "NewResult",
    "bases",
    "copy_rubrics",
    "graded_lessons",
    "graded_result",
    "open_gradebook",
    "passed_over",
    "register",
    "save_penalties",
    "senders",
    "stored_result",
    "stored_results",
    "waiting_students",
]

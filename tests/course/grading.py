"""Short ways to grade a course and to mark it by hand."""

from nbgrader.api import Gradebook

from cvteach.course.grade import Options, grade
from cvteach.sandbox import why_unconfinable
from tests.course.builder import grades

CONFINE = not why_unconfinable()


def run(course, folder, lesson="hw", **options):
    said = []
    grade(course, lesson, folder, Options(confine=CONFINE, **options), say=said.append)
    return " ".join(said)


def scores(course, lesson="hw"):
    return {student: row["score"] for student, row in grades(course, lesson).items()}


def gradebook(course):
    return Gradebook(f"sqlite:///{course.gradebook}")


def mark_by_hand(course, student, name, score, comment=None):
    with gradebook(course) as book:
        entry = book.find_grade(name, "hw", "hw", student)
        entry.manual_score, entry.needs_manual_grade = score, False
        if comment:
            book.find_comment(name, "hw", "hw", student).manual_comment = comment
        book.db.commit()

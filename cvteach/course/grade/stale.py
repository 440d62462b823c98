"""Whether a lesson's marks are fit to leave the course, and what to run if they are not."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cvteach.course.common.errors import CourseError
from cvteach.course.common.layout import Course
from cvteach.course.common.words import listed
from cvteach.course.record import bases, open_gradebook, stored_results, waiting_students
from cvteach.course.record.work import kept_work
from cvteach.course.release.load import load_assignment


def stop_if_stale(course: Course, lesson: str) -> None:
    """Raise CourseError unless every mark is for the latest work under the present lesson."""
    if reasons := list(why_stale(course, lesson)):
        last = "Nothing was written. To take the marks as they stand, add --as-graded."
        raise CourseError("\n\n".join([*reasons, last]))


@contextmanager
def arriving(course: Course, lesson: str, path: Path | None) -> Iterator[None]:
    """Until the work at `path` is on record or refused, a note says that it is missing."""
    if path is None:
        yield
        return
    (note := _note(course, lesson)).write_bytes(bytes(path.resolve()))
    try:
        yield
    except CourseError:
        note.unlink()
        raise
    note.unlink()


def _note(course: Course, lesson: str) -> Path:
    return course.state / f"{lesson}.arriving"


def why_stale(course: Course, lesson: str) -> Iterator[str]:
    """Each reason why marks are out of date, with what to run."""
    if (note := _note(course, lesson)).exists():
        path = note.read_text("utf-8", "replace")
        yield f"The last run was cut short while reading {path}. Grade that again."
    present = load_assignment(course, lesson).digest if lesson in course.lessons() else None
    groups = defaultdict[tuple[str, str], list[str]](list)
    with open_gradebook(course) as db:
        waiting, graded_on = waiting_students(db, lesson), bases(db, lesson)
        works = kept_work(db, lesson, course.kept(lesson))
        for result in stored_results(db, lesson):
            student = result.student
            is_kept = student in works and works[student].is_kept
            run = f"Run `cvteach grade {lesson}`."
            if not is_kept:
                run = f"Run `cvteach grade {lesson} PATH` on their files."
            if student in waiting:
                groups["The last run was cut short, and did not reach", run].append(student)
            elif result.status == "graded" and present not in (None, graded_on[student].lesson):
                what = "The lesson" if graded_on[student].version else "The lesson, or cvteach,"
                groups[f"{what} has changed since these were graded", run].append(student)
            for title in (each.title for each in result.questions if each.review):
                cause = f"The hand mark for {title} was given for an older answer or test"
                groups[cause, "Run `cvteach mark`, and keep or change it."].append(student)
    for (cause, run), students in groups.items():
        yield f"{cause}: {listed(students)}. {run}"

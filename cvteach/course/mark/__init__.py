"""Open nbgrader's formgrader, and keep the published results in step with the marking."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence

from cvteach.course.common.errors import CourseError
from cvteach.course.common.layout import Course
from cvteach.course.record import graded_lessons, marking_digest, open_gradebook
from cvteach.course.report.publish import Summary, publish

_SERVER = (
    "-P",
    "-m",
    "cvteach.course.mark.formgrader",
    "--allow-root",
    "--ServerApp.default_url=/formgrader/gradebook",
    "--ServerApp.answer_yes=True",
)
_LEAST_WAIT = 1.0
_REST_TO_WORK = 4


def mark(
    course: Course, server_arguments: Sequence[str] = (), say: Callable[[str], None] = print
) -> list[Summary]:
    """Serve the formgrader until it is stopped, and return what each lesson then looks like."""
    with open_gradebook(course) as db:
        seen = dict.fromkeys(graded_lessons(db), b"")
    if not seen:
        raise CourseError("There is nothing to mark yet. Run `cvteach grade LESSON PATH` first.")
    summaries: dict[str, Summary] = {}
    command = [sys.executable, *_SERVER, f"--ServerApp.root_dir={course.root}", *server_arguments]
    with subprocess.Popen(command, cwd=course.root) as server:
        try:
            while server.poll() is None:
                started = time.monotonic()
                summaries |= _refresh(course, seen, say)
                time.sleep(max(_LEAST_WAIT, _REST_TO_WORK * (time.monotonic() - started)))
            if server.returncode > 0:
                raise CourseError("The Jupyter server stopped with an error, which is shown above.")
        except KeyboardInterrupt:
            say("Closing the formgrader.")
        finally:
            server.terminate()
            server.wait()
            summaries |= _refresh(course, seen, say)
    return list(summaries.values())


def _refresh(
    course: Course, seen: dict[str, bytes], say: Callable[[str], None]
) -> dict[str, Summary]:
    """Publish the lessons whose marks are not as they were last `seen`."""
    with open_gradebook(course) as db:
        now = {lesson: marking_digest(db, lesson) for lesson in graded_lessons(db)}
    summaries = {}
    for lesson in (lesson for lesson in now if now[lesson] != seen.get(lesson)):
        with course.locked(say):
            summaries[lesson] = publish(course, lesson)
    seen |= now
    return summaries

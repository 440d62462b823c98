"""Grade a class: collect the submissions, assess those that changed, record, publish."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from cvteach.course.collect import Collection, Submission, collect
from cvteach.course.common.assignment import Assignment
from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import digest_of
from cvteach.course.common.layout import Course
from cvteach.course.grade.assess import Assessment, assess, runner_for
from cvteach.course.grade.autograded import has_autograded, write_autograded
from cvteach.course.record import (
    Entry,
    Recorder,
    fingerprints,
    open_gradebook,
    register,
)
from cvteach.course.release.load import load_assignment
from cvteach.course.report.deadlines import deadline_for
from cvteach.course.report.publish import Summary, publish
from cvteach.sandbox import Limits, why_unconfinable


@dataclass(frozen=True)
class Options:
    """How to grade. `force` grades unchanged work again. The last three are for `deadline_for`."""

    limits: Limits = Limits()  # noqa: RUF009
    confine: bool = True
    force: bool = False
    due: str | None = None
    extensions: Path | None = None
    penalty: str | None = None


Track = Callable[[Iterator[Assessment], int], Iterable[Assessment]]
"""Given the assessments to come and their number, hands them on while showing progress."""


def grade(
    course: Course,
    lesson: str,
    path: Path,
    options: Options = Options(),
    *,
    say: Callable[[str], None] = print,
    track: Track = lambda assessments, _: assessments,
) -> Summary:
    """Grade the zip or folder at `path`. Students who are not in it keep their results."""
    _check(course, lesson, path, options)
    with course.locked(say):
        assignment = load_assignment(course, lesson)
        private = (course.root, path.resolve())
        with (
            runner_for(
                assignment, options.limits, confine=options.confine, private=private
            ) as runner,
            open_gradebook(course) as db,
            collect(path, lesson, known=(before := fingerprints(db, lesson))) as found,
        ):
            _apply_deadline(course.results(lesson), found, options, say)
            register(db, course, assignment, say)
            now = {
                each.student: _fingerprint(assignment, each, options) for each in found.submissions
            }
            changed = [
                each
                for each in found.submissions
                if options.force
                or not now[each.student]
                or now[each.student] != before.get(each.student)
                or not has_autograded(course, assignment, each.student)
            ]
            say(f"{len(changed)} to grade, {len(found.submissions) - len(changed)} unchanged.")
            assessments = track(assess(assignment, changed, runner), len(changed))
            _record(course, Recorder(db, assignment), found, assessments, now)
        return publish(course, lesson)


def _check(course: Course, lesson: str, path: Path, options: Options) -> None:
    if options.confine and (reason := why_unconfinable()):
        raise CourseError(
            f"Student code cannot be confined here: {reason}\nGrade on another machine, or pass "
            "--unconfined to run it with all your own access to files and the network."
        )
    given, written = path.resolve(), course.folder("autograded", lesson, "any").resolve()
    if written.is_relative_to(given) or given.is_relative_to(
        course.root / course.setting("autograded_directory")
    ):
        raise CourseError(
            f"{path} holds or is part of the folder that grading writes to. "
            "Give a zip, or a folder that holds only the submissions."
        )


def _apply_deadline(
    folder: Path, found: Collection, options: Options, say: Callable[[str], None]
) -> None:
    deadline = deadline_for(folder, options.due, options.extensions, options.penalty)
    for sentence in (*found.passed_over, *deadline.remarks(found.submissions)):
        say(sentence)


def _fingerprint(assignment: Assignment, submission: Submission, options: Options) -> str:
    """A digest of all that a result depends on, or "" if a file cannot be read."""
    facts = (assignment.digest, options.limits, options.confine, replace(submission, files={}))
    try:
        return digest_of(submission.files, *facts)
    except OSError:
        return ""


def _record(
    course: Course,
    recorder: Recorder,
    found: Collection,
    assessments: Iterable[Assessment],
    now: dict[str, str],
) -> None:
    """Files first, then the gradebook: a student whom a kill catches between them is redone."""
    recorder.note_passed_over(found.passed_over)
    try:
        for assessment in assessments:
            write_autograded(course, recorder.assignment.name, assessment)
            result = replace(assessment.result, platform=found.platform)
            recorder.add(Entry(result, now[result.student] if result.status == "graded" else ""))
    finally:
        recorder.commit()

"""Grade a class: take in the latest work, assess what has changed, record, publish."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from cvteach.course.collect import collect
from cvteach.course.common.assignment import Assignment
from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import digest_of, remove_drafts
from cvteach.course.common.layout import Course
from cvteach.course.common.results import Result
from cvteach.course.common.times import Order
from cvteach.course.common.words import listed
from cvteach.course.grade.assess import Assessment, assess, result_for, runner_for
from cvteach.course.grade.autograded import has_autograded, write_autograded
from cvteach.course.grade.latest import doubts_of_order, on_record, take_in
from cvteach.course.grade.scratch import own_temporary_folder
from cvteach.course.grade.solution import behind_solution
from cvteach.course.grade.stale import arriving
from cvteach.course.record import (
    GradedOn,
    MarkWriter,
    NewResult,
    bases,
    graded_result,
    open_gradebook,
    register,
    stored_results,
    waiting_students,
)
from cvteach.course.record.work import Work, dumps, remove_unused, save_work
from cvteach.course.release.load import load_assignment
from cvteach.course.report.deadlines import deadline_for
from cvteach.course.report.publish import Summary, publish
from cvteach.course.roster import load_roster
from cvteach.sandbox import Limits, Runner, why_unconfinable

_CUT_SHORT = "the last run was cut short"


@dataclass(frozen=True)
class Options:
    """How to grade.

    `force` grades unchanged work again, and `replace` takes the files given over any later work.
    `trust_tests` does without a run of the solution. `run_all` grades again too, and leaves out no
    demonstration. From `due` on, see `deadline_for`.
    """

    limits: Limits = Limits()  # noqa: RUF009
    confine: bool = True
    force: bool = False
    due: str | None = None
    extensions: Path | None = None
    penalty: str | None = None
    date_order: Order | None = None
    replace: bool = False
    trust_tests: bool = False
    run_all: bool = False


Track = Callable[[Iterator[Assessment], int], Iterable[Assessment]]
"""Given the assessments to come and their number, hands them on while showing progress."""


def grade(
    course: Course,
    lesson: str,
    path: Path | None = None,
    options: Options = Options(),
    *,
    say: Callable[[str], None] = print,
    track: Track = lambda assessments, _: assessments,
) -> Summary:
    """Take in the zip or folder at `path`, if any, and bring the whole class's marks up to date."""
    _check(course, lesson, path, options)
    with course.locked(say), own_temporary_folder():
        assignment = replace(load_assignment(course, lesson), runs_all=options.run_all)
        remove_drafts(course.results(lesson))
        private = [course.root, *([path.resolve()] if path else [])]
        with (
            runner_for(
                assignment, options.limits, confine=options.confine, private=private
            ) as runner,
            open_gradebook(course) as db,
        ):
            run = _Run(course, assignment, options, db, say)
            with arriving(course, lesson, path):
                due = run.plan(path)
            run.assess(due, runner, track)
        return publish(course, lesson)


def _check(course: Course, lesson: str, path: Path | None, options: Options) -> None:
    if options.confine and (reason := why_unconfinable()):
        raise CourseError(
            f"Student code cannot be confined here: {reason}\nGrade on Linux, or under Docker "
            "Desktop or WSL2 with cvteach's Dockerfile and the recipe in docs/confinement.md. Or "
            "pass --unconfined to run it with all your own access to files and the network."
        )
    if path is None:
        return
    given, written = path.resolve(), course.folder("autograded", lesson, "any").resolve()
    ours = (course.root / course.setting("autograded_directory"), course.kept(lesson).parent)
    if written.is_relative_to(given) or any(map(given.is_relative_to, ours)):
        raise CourseError(
            f"{path} holds or is part of the folder that grading writes to. "
            "Give a zip, or a folder that holds only the submissions."
        )


@dataclass
class _Run:
    """One run of `grade`. It plans first, so that a run that is cut short is known to have been."""

    course: Course
    assignment: Assignment
    options: Options
    db: sqlite3.Connection
    say: Callable[[str], None]

    def __post_init__(self) -> None:
        self.lesson, self.version = self.assignment.name, version("cvteach")
        self.recorder = MarkWriter(self.db, self.assignment)

    def plan(self, path: Path | None) -> dict[str, Work]:
        """Keep the latest work, and note and return that which is to be graded."""
        folder = self.course.kept(self.lesson)
        works = on_record(self.db, self.lesson, folder)
        if path is None and not works:
            raise CourseError(f"No work for {self.lesson} is on record. Give the submissions.")
        status = {each.student: each.status for each in stored_results(self.db, self.lesson)}
        given, passed_over = works, None
        if path:
            with collect(path, self.lesson, known=bases(self.db, self.lesson) | works) as found:
                # Another assignment's download, given by mistake, is no one's latest work.
                void = {student for student in works if status[student] == "no notebook"}
                outranked = works if self.options.replace else void
                given = take_in(found, works, folder, self.say, outranked)
            works, passed_over = works | given, found.passed_over
        self._apply_deadline(works.values(), passed_over or ())
        register(self.db, self.course, self.assignment, self.say)
        if passed_over is not None:
            self.recorder.note_passed_over(passed_over)
        reasons = self._reasons(works, given, status)
        due = {student: works[student] for student in reasons if works[student].is_kept}
        behind = waiting_students(self.db, self.lesson).union(due)
        waiting = {student: self._stand_in(works[student]) for student in behind}
        save_work(self.db, self.lesson, works.values(), waiting)
        remove_unused(folder, works.values())
        why = Counter(reasons[student] for student in due)
        self.say(f"{len(due)} to grade, {len(given.keys() - reasons)} unchanged.")
        if why:
            self.say(f"Why: {'; '.join(f'{reason} ({count})' for reason, count in why.items())}.")
        if lacking := sorted(reasons.keys() - due):
            self.say(f"To grade these again, give their files as PATH: {listed(lacking)}.")
        return due

    def assess(self, due: Mapping[str, Work], runner: Runner, track: Track) -> None:
        """Files first, then the gradebook: a student whom a kill catches between them is redone."""
        run = behind_solution if due and not self.options.trust_tests else assess
        submissions = [work.submission for work in due.values()]
        try:
            for assessment in track(run(self.assignment, submissions, runner), len(due)):
                write_autograded(self.course, self.lesson, assessment)
                self.recorder.add(self._entry(assessment.result, due[assessment.result.student]))
        finally:
            self.recorder.commit()

    def _apply_deadline(self, works: Iterable[Work], passed_over: Iterable[str]) -> None:
        options, folder = self.options, self.course.results(self.lesson)
        deadline = deadline_for(
            folder, options.due, options.extensions, options.penalty, options.date_order
        )
        known = roster.aliases() if (roster := load_roster(self.course)) else ()
        for sentence in (*passed_over, *deadline.remarks((w.submission for w in works), known)):
            self.say(sentence)

    def _reasons(
        self, works: Mapping[str, Work], given: Mapping[str, Work], status: Mapping[str, str]
    ) -> dict[str, str]:
        """Why each student is to be graded, if they are. Options apply only to those `given`."""
        before, waiting = bases(self.db, self.lesson), waiting_students(self.db, self.lesson)
        reasons = {}
        for student, work in sorted(works.items()):
            old, new, is_given = before.get(student), self._basis(work), student in given
            if old is None or student not in status:
                reasons[student] = _CUT_SHORT if student in waiting else "new work"
                continue
            is_whole = has_autograded(self.course, self.assignment, student)
            causes = {
                _CUT_SHORT: student in waiting,
                "the grader failed last time": status[student] == "grader fault",
                "cvteach was upgraded": work.is_kept and old.version != new.version,
                "the lesson changed": old.lesson != new.lesson,
                "new work": work.is_kept and old.work != new.work,
                "the limits changed": is_given and work.is_kept and old.limits != new.limits,
                "--force": is_given and self.options.force,
                "--run-all": is_given and self.options.run_all,
                "files in autograded/ are gone": status[student] == "graded" and not is_whole,
            }
            if reason := next((cause for cause, holds in causes.items() if holds), ""):
                reasons[student] = reason
        return reasons

    def _basis(self, work: Work) -> GradedOn:
        sent = digest_of({}, dumps(Work(work.submission, work.platform)))
        limits = digest_of({}, self.options.limits, self.options.confine)
        return GradedOn(self.assignment.digest, sent, self.version, limits)

    def _stand_in(self, work: Work) -> Result:
        result = result_for(self.assignment, work.submission)
        cause = f"Grading was cut short. Run `cvteach grade {self.lesson}`."
        return replace(result, status="waiting", cause=cause, platform=work.platform)

    def _entry(self, result: Result, work: Work) -> NewResult:
        before = graded_result(self.db, self.lesson, result.student) if work.unordered else None
        flags = (*result.flags, *doubts_of_order(result, before))
        return NewResult(replace(result, platform=work.platform, flags=flags), self._basis(work))

"""From a student's files to their marks: choose, rebuild, run, score. No gradebook is needed."""

import filecmp
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from cvteach.course.collect import Submission, looks_like_notebook
from cvteach.course.common.assignment import Assignment
from cvteach.course.common.results import Result, Status
from cvteach.course.grade.demonstrations import demonstrations, not_needed
from cvteach.course.grade.failures import run_past
from cvteach.course.grade.plan import Plan, judges_files, plan
from cvteach.course.grade.score import quoted_parts, score_notebook
from cvteach.course.grade.tasks import with_task, with_task_id
from cvteach.course.repair import Placed, Rebuilt, UngradableError, choose_notebooks, rebuild
from cvteach.course.repair.elsewhere import work_elsewhere
from cvteach.sandbox import Cell, CellResult, Job, JobResult, Limits, Runner, imported_modules


@dataclass
class Assessment:
    """A student's result, with the notebooks and files behind it. Only `result` is safe to show."""

    result: Result
    notebooks: list[Rebuilt] = field(default_factory=list)
    files: dict[str, Path] = field(default_factory=dict)
    ran: dict[Placed, CellResult] = field(default_factory=dict)


def runner_for(
    assignment: Assignment, limits: Limits, *, private: Iterable[Path], **options: Any
) -> Runner:
    """A runner that warms up on the modules that the solution imports. Enter it early."""
    parts = set(assignment.parts) - demonstrations(assignment)
    code = (part for part in parts if part.kind == "code")
    modules = imported_modules(part.solution if part.is_answer else part.released for part in code)
    judge = judges_files(assignment)
    return Runner(limits, private=tuple(private), preload=modules, judge=judge, **options)


def assess(
    assignment: Assignment, submissions: Iterable[Submission], runner: Runner
) -> Iterator[Assessment]:
    """One assessment for each submission, as each finishes. Only a few are held at a time."""
    running: dict[str, Assessment] = {}
    ungradable: deque[Assessment] = deque()

    def jobs() -> Iterator[Job]:
        for submission in submissions:
            assessment, job = _prepare(assignment, submission)
            if job is None:
                ungradable.append(assessment)
            else:
                running[job.key] = assessment
                yield job

    for outcome in runner.run(jobs()):
        yield _scored(assignment, running.pop(outcome.key), outcome)
        while ungradable:
            yield ungradable.popleft()
    yield from ungradable


def result_for(assignment: Assignment, submission: Submission) -> Result:
    """A result with no questions yet."""
    return Result(
        submission.student,
        submission.name,
        "graded",
        assignment.max_score,
        submitted_at=submission.submitted_at,
        late=submission.late,
        notes=submission.notes,
        return_as=submission.return_as,
        username=submission.username,
    )


def _prepare(assignment: Assignment, submission: Submission) -> tuple[Assessment, Job | None]:
    result = result_for(assignment, submission)
    try:
        return _rebuilt(assignment, submission, result)
    except UngradableError as error:
        return _ungraded(result, error.status, str(error)), None
    except Exception as error:  # One submission never stops the others.
        return _ungraded(result, "grader fault", repr(error)), None


def _rebuilt(
    assignment: Assignment, submission: Submission, result: Result
) -> tuple[Assessment, Job]:
    choice = choose_notebooks(assignment, submission)
    beside = _beside(submission.files, list(choice.names.values()))
    own = {name: path for name, path in beside.items() if not looks_like_notebook(name)}
    restored = [name for name in own if _displaced(assignment, name, own[name])]
    kept = {name: path for name, path in own.items() if name not in restored}
    files = {**assignment.files, **kept}
    notebooks = [rebuild(each, choice.cells.get(each, []), kept) for each in assignment.masters]
    repairs = [f"{name} was replaced by the instructor's copy." for name in restored]
    repairs += [_about(assignment, each, text) for each in notebooks for text in each.repairs]
    notes = [*result.notes, *choice.notes]
    if extra := [name for name in kept if name not in assignment.files]:
        notes.append(f"Not graded, but placed beside the notebook: {', '.join(extra)}.")
    others = {name: submission.files[name] for name in choice.foreign}
    others |= {name: own[name] for name in (*restored, *extra)}
    flags = [
        _about(assignment, each, text)
        for each in notebooks
        for text in (*each.flags, *work_elsewhere(each, submission, others))
    ]
    result = replace(
        result, repairs=tuple(repairs), flags=(*choice.flags, *flags), notes=tuple(notes)
    )
    # One notebook may `%run` another. It finds the student's own file, which has no hidden test.
    runnable = {name: path for name, path in beside.items() if name not in own}
    runnable |= {f"{each.name}.ipynb": submission.files[n] for each, n in choice.names.items()}
    planned, optional = plan(assignment.masters), demonstrations(assignment)
    notebooks = [replace(each, left_out=not_needed(each.to_run, optional)) for each in notebooks]
    cells = [cell for notebook in notebooks for cell in _cells(notebook, planned)]
    result = with_task_id(result, notebooks)
    given = {"STUDENT": result.task_id}
    job = Job(result.student, cells, _fit_for_disk(runnable | files), planned.checks, given)
    return Assessment(result, notebooks, _fit_for_disk(files)), job


def _beside(sent: Mapping[str, Path], notebooks: list[str]) -> dict[str, Path]:
    """The student's other files, by their names as seen from the notebook's own folder."""
    folder = f"{PurePosixPath(notebooks[0]).parent}/"
    others = (name for name in sent if name not in notebooks)
    nearest_last = sorted(others, key=lambda name: name.startswith(folder))
    return {name.removeprefix(folder): sent[name] for name in nearest_last}


def _fit_for_disk(files: dict[str, Path]) -> dict[str, Path]:
    """A zip can hold both a file and a folder of one name. A disk cannot."""
    folders = {str(parent) for name in files for parent in PurePosixPath(name).parents}
    return {name: path for name, path in files.items() if name not in folders}


def _displaced(assignment: Assignment, name: str, path: Path) -> bool:
    """Whether a student's file differs from, or would hide, one of the instructor's."""
    if name in assignment.editable:
        return False
    if name in assignment.files:
        return not filecmp.cmp(path, assignment.files[name], shallow=False)
    return any(
        given.startswith(f"{name}/")
        or name.startswith(f"{given}/")
        or (given.endswith(".py") and name == f"{given.removesuffix('.py')}/__init__.py")
        for given in assignment.files
    )


def _cells(notebook: Rebuilt, planned: Plan) -> Iterator[Cell]:
    quoted = quoted_parts(notebook)
    for cell in notebook.to_run:
        made = (cell.part and planned.cells.get(cell.part)) or Cell(cell.source)
        name, is_quoted = notebook.master.name, cell.part in quoted
        yield replace(made, notebook=name, quoted=is_quoted, goes_on=cell.is_theirs)


def _scored(assignment: Assignment, assessment: Assessment, outcome: JobResult) -> Assessment:
    if outcome.fault:
        return _ungraded(assessment.result, "grader fault", outcome.fault)
    results, task_id = iter(outcome.cells), assessment.result.task_id
    for notebook in assessment.notebooks:
        ran = {cell: next(results) for cell in notebook.to_run}
        assessment.ran |= ran
        scored = score_notebook(notebook, ran)
        questions = [
            replace(each, title=_about(assignment, notebook, each.title))
            for each in (with_task(q, notebook.master, task_id) for q in scored.questions)
        ]
        flags = [_about(assignment, notebook, flag) for flag in scored.flags]
        repairs = [_about(assignment, notebook, text) for text in run_past(ran)]
        assessment.result = replace(
            assessment.result,
            questions=(*assessment.result.questions, *questions),
            flags=(*assessment.result.flags, *flags),
            repairs=(*assessment.result.repairs, *repairs),
        )
    return assessment


def _about(assignment: Assignment, notebook: Rebuilt, text: str) -> str:
    return f"{notebook.master.name}: {text}" if len(assignment.masters) > 1 else text


def _ungraded(result: Result, status: Status, cause: str) -> Assessment:
    return Assessment(replace(result, status=status, cause=cause))

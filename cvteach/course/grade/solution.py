"""Try the instructor's own solution as a submission, before any student's mark counts."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from cvteach.course.collect import Submission
from cvteach.course.common.assignment import Assignment, Master
from cvteach.course.common.errors import CourseError
from cvteach.course.grade.assess import Assessment, assess
from cvteach.sandbox import Runner

_NO_STUDENT = "the/solution"  # An id never holds a slash.
_SHOWN = 5
_LONGEST_ERROR = 400


def behind_solution(
    assignment: Assignment, submissions: Iterable[Submission], runner: Runner
) -> Iterator[Assessment]:
    """As `assess`, but raise CourseError first unless the solution earns every automatic point.

    The other cores do not wait for it. What they finish meanwhile is held back.
    """
    with tempfile.TemporaryDirectory() as folder:
        files = {f"{each.name}.ipynb": _solved(each, Path(folder)) for each in assignment.masters}
        assessments = assess(assignment, [Submission(_NO_STUDENT, "", files), *submissions], runner)
        held = []
        while (assessment := next(assessments)).result.student != _NO_STUDENT:
            held.append(assessment)
        _require_full_marks(assignment, assessment)
    while held:
        yield held.pop()
    yield from assessments


def _require_full_marks(assignment: Assignment, assessment: Assessment) -> None:
    result = assessment.result
    if result.status == "grader fault":
        raise CourseError(f"The grader cannot run here, so no student was graded: {result.cause}")
    missed = [
        f"{each.title} ({each.score:g} of {each.max_score:g})"
        for each in result.questions
        if not each.written and (each.score or 0.0) < each.max_score
    ]
    if missed:
        errors = "".join(f"{each}\n" for each in list(dict.fromkeys(_errors(assessment)))[:_SHOWN])
        raise CourseError(
            f"Your own solution misses points here: {', '.join(missed)}.\n{errors}"
            "No student was graded. Install what is missing, mend the lesson or raise "
            f"--timeout, then run `cvteach grade {assignment.name}`. If the solution is "
            "not meant to earn every point, add --trust-tests."
        )


def _solved(master: Master, folder: Path) -> Path:
    cells = [
        {
            "cell_type": part.kind,
            "id": part.cell_id,
            "metadata": {"nbgrader": {"grade_id": part.grade_id}} if part.grade_id else {},
            "source": part.solution if part.is_answer else part.released,
        }
        for part in master.parts
    ]
    path = folder / f"{master.name}.ipynb"
    path.write_text(json.dumps({"cells": cells}), encoding="utf-8")
    return path


def _errors(assessment: Assessment) -> Iterator[str]:
    """Every error in the order raised, since the first is most often the cause of the rest."""
    for cell, result in assessment.ran.items():
        start = cell.source.strip().partition("\n")[0]
        name = (cell.part and cell.part.grade_id) or f"The cell that starts `{start}`"
        for each in result.outputs:
            if each["output_type"] == "error":
                yield f"  {name}: {each['ename']}: {each['evalue']}"[:_LONGEST_ERROR]

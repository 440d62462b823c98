"""Find whose tasks a submission is marked against, in an assignment with variants."""

from collections.abc import Sequence
from dataclasses import replace

from cvteach.course.common.assignment import Master
from cvteach.course.common.results import MarkedQuestion, Result
from cvteach.course.common.varied import typed_id, varied_check
from cvteach.course.repair import Rebuilt


def with_task_id(result: Result, notebooks: Sequence[Rebuilt]) -> Result:
    """The result with the id that was typed or, failing that, the one it was sent under."""
    if not any(varied_check(part) for each in notebooks for part in each.master.parts):
        return result
    if typed := typed_id(cell.source for each in notebooks for cell in each.to_run):
        return replace(result, task_id=typed)
    own = result.username or result.student
    flag = f"No id was typed in the notebook, so it was marked against the tasks for {own}."
    return replace(result, task_id=own, flags=(*result.flags, flag))


def with_task(question: MarkedQuestion, master: Master, task_id: str) -> MarkedQuestion:
    """The question with the words of the student's own task, if it varies."""
    tests = (part for part in master.parts if part.grade_id == question.id)
    if not task_id or not (varied := varied_check(next(tests))):
        return question
    from cvteach.checks.engine import catalogue, variants  # Slow, and seldom needed.

    name, assignment = varied
    variant = variants.variant_of(catalogue.find(name), assignment, task_id)
    return replace(question, task=variant.contract)

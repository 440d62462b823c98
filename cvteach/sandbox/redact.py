"""Run a job, and find words for its failures that cannot hold anything from a hidden test.

Code that a hidden test calls can keep the inputs, and put them in any later error, in any disguise.
So once a hidden line has run, an error that the student is to read is taken from a second run that
has no hidden lines. Marks come from the first run alone, and most jobs need no second.
"""

import builtins
from collections.abc import Sequence
from dataclasses import replace

from cvteach.sandbox.jobs import Cell, CellResult, Job, Output
from cvteach.sandbox.notebook import Step, run_steps
from cvteach.sandbox.outputs import error_output, first_error, traced_line
from cvteach.sandbox.protocol import CellPart
from cvteach.sandbox.session import Worker
from cvteach.sandbox.source import hides_released_code, only_checks, parts_of


def run_and_redact(job: Job, worker: Worker) -> tuple[CellResult, ...]:
    """A result for every cell, whose `visible_outputs` are safe to show."""
    steps = [Step(cell.notebook, parts_of(cell)) for cell in job.cells]
    results = list(run_steps(steps, job, worker))
    wanted, has_met = {}, False
    for n, (cell, first) in enumerate(zip(job.cells, results, strict=True)):
        if has_met:
            results[n] = replace(first, redacted=_bare_error(first.visible_outputs, cell))
        if cell.quoted and (error := _unshown_error(cell, first, results[n])):
            wanted[n] = error["ename"]
        has_met |= first.hidden_from is not None
    again = {
        n: step
        for n in range(max(wanted, default=-1) + 1)
        if (step := _second_step(job.cells[n], results[n], n in wanted))
    }
    for n, second in zip(again, run_steps(list(again.values()), job, worker), strict=True):
        if (error := _error(second.outputs)) and error["ename"] == wanted.get(n):
            results[n] = replace(results[n], redacted=second.outputs)
    return tuple(results)


def _error(outputs: Sequence[Output]) -> Output | None:
    return None if (at := first_error(outputs)) is None else outputs[at]


def _bare_error(outputs: Sequence[Output], cell: Cell) -> tuple[Output, ...]:
    """As much of an error as is the name of a built-in, or stands in the student's own copy."""
    if not (error := _error(outputs)):
        return ()
    source = cell.released if cell.is_test else cell.source
    name = error["ename"] if hasattr(builtins, error["ename"]) else "Exception"
    is_literal = any(f"{quote}{error['evalue']}{quote}" in source for quote in "'\"")
    return (
        error_output(name, error["evalue"] if is_literal else "", [traced_line(error, source)]),
    )


def _unshown_error(cell: Cell, first: CellResult, safe: CellResult) -> Output | None:
    """The cell's error, if a run with no hidden lines could say more of it than `safe` shows."""
    error, shown = _error(first.outputs), _error(safe.visible_outputs)
    if not error or (first.ended != "finished" and error is first.outputs[-1]):
        return None
    if shown:
        return error if any(error[key] != shown[key] for key in ("ename", "evalue")) else None
    return error if hides_released_code(cell) else None


def _second_step(cell: Cell, first: CellResult, is_wanted: bool) -> Step | None:
    """A cell as the student has it, short of where it was stopped."""
    part = parts_of(cell)[0]
    if first.ended == "finished" and cell.is_test:
        part = CellPart(cell.released, is_test=True, imports=cell.imports)
    elif first.hidden_from is None:
        part = replace(part, statements=first.statements)
    leaves_nothing = cell.is_test and not is_wanted and only_checks(part.source)
    return None if part.hidden or leaves_nothing else Step(cell.notebook, [part])

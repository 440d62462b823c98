"""Run notebooks so that a hang, a crash or a blow-up costs only the cell where it happens.

When a kernel is lost, a new one runs again every statement that had finished, and the notebook
goes on with the next cell. Notebooks that lose nothing pay nothing for this.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from cvteach.sandbox.folders import Fill, copy_leftovers, place_files
from cvteach.sandbox.jobs import MEGABYTE, CellResult, Ending, Job, Limits, Output
from cvteach.sandbox.outputs import error_output, first_error, joined
from cvteach.sandbox.protocol import CellPart, ExpectedChecks
from cvteach.sandbox.session import Session, Worker, open_session
from cvteach.sandbox.source import checks_in

_CLOSE_FILES = CellPart("get_ipython().reset()", is_test=False)
_RESTART_SECONDS = 1.0
"""Charged for each lost kernel, so that the notebook's time limit bounds quick crashes too."""


@dataclass(frozen=True)
class Step:
    """A cell, as the parts to run, and the notebook that it is in."""

    notebook: str
    parts: Sequence[CellPart]


def run_steps(steps: Sequence[Step], job: Job, worker: Worker) -> Iterator[CellResult]:
    """A result for every step. Each notebook starts with the files that the one before it left."""
    notebooks = [list(group) for _, group in groupby(steps, lambda step: step.notebook)]
    fill: Fill = partial(place_files, job.files)
    with ExitStack() as folders:
        for notebook in notebooks:
            run = _Run(job, fill, worker, folders.enter_context(ExitStack()))
            yield from (run.cell(step.parts, count) for count, step in enumerate(notebook, 1))
            if notebook is not notebooks[-1]:
                fill = run.hand_on()


class _Run:
    """A notebook part of the way through: its kernel, if it has one, and how to make another."""

    def __init__(self, job: Job, fill: Fill, worker: Worker, stack: ExitStack) -> None:
        self._job = job
        self._fill, self._worker, self._stack, self._limits = fill, worker, stack, worker.limits
        self._session: Session | None = None
        self._history: list[CellPart] = []
        self._seconds_left = worker.limits.notebook_seconds
        self._bytes_left = worker.limits.notebook_output_bytes

    def cell(self, parts: Sequence[CellPart], count: int) -> CellResult:
        """A crash has to happen twice: the first may have come from outside the notebook."""
        earlier = len(self._history)
        result = self._attempt(parts, count)
        if result.ended == "crashed":
            del self._history[earlier:]
            return self._attempt(parts, count)
        return result

    def hand_on(self) -> Fill:
        """End the kernel, and give the way to copy its folder as it then stands."""
        if (session := self._live_session()) is None:
            return self._fill
        session.watch.begin_cell()
        session.run(_CLOSE_FILES, 0, 0, 0)
        session.end()
        return partial(copy_leftovers, session.folder)

    def _attempt(self, parts: Sequence[CellPart], count: int) -> CellResult:
        session = self._live_session()
        if session is None:
            return CellResult((_stopped("skipped", self._limits),), "skipped", statements=0)
        session.watch.begin_cell()
        outputs: list[Output] = []
        hidden_from, statements, seconds = None, None, 0.0
        for part in parts:
            if part.hidden:
                hidden_from = len(outputs)
            # Once a test has failed, no later check can change its mark.
            is_open = part.is_test and first_error(outputs) is None
            checks = [(n, self._job.checks[n]) for n in checks_in(part.source)] if is_open else []
            # No student is shown what follows a hidden line, so it needs no pictures.
            is_hidden = any(each.hidden for each in (part, *self._history))
            expected = ExpectedChecks(checks, dict(self._job.given), is_hidden)
            reply = session.run(part, count, *self._room(part), expected)
            outputs += joined(reply.outputs)
            seconds += reply.seconds
            self._bytes_left -= reply.size
            if reply.ended != "finished":
                statements = reply.statements
                self._history.append(replace(part, statements=statements))
                self._lose(session)
                outputs.append(_stopped(reply.ended, self._limits))
                break
            self._history.append(part)
            if reply.raised:
                break
        if part.is_test and first_error(outputs) is not None:
            # nbgrader stops reading at a final value, and would miss an error that follows it.
            outputs = [_without_credit(output) for output in outputs]
        failed = tuple(reply.failed)
        return CellResult(
            tuple(outputs), reply.ended, seconds, hidden_from, statements, failed=failed
        )

    def _room(self, part: CellPart) -> tuple[int, int]:
        """How much a cell may print and display. A test is never left short by other cells."""
        printed, displayed = self._limits.printed_bytes, self._limits.displayed_bytes
        if part.is_test:
            return printed, displayed
        left = max(self._bytes_left, 0)
        return min(printed, left), min(displayed, left)

    def _live_session(self) -> Session | None:
        """A kernel that has run everything so far; None once the notebook's time is spent."""
        while self._session is None and self._has_time(0.0):
            self._session = self._stack.enter_context(open_session(self._worker, self._fill))
            self._replay(self._session)
        if self._session is not None and self._has_time(self._session.watch.charged):
            return self._session
        return None

    def _has_time(self, spent: float) -> bool:
        return spent < self._seconds_left and not self._worker.cancel.is_set()

    def _replay(self, session: Session) -> None:
        for index, part in enumerate(self._history):
            if part.statements == 0:
                continue
            session.watch.begin_cell()
            reply = session.run(replace(part, shows_value=False), 0, 0, 0)
            if reply.ended != "finished":
                fewer = reply.statements if part.statements is None else part.statements - 1
                self._history[index] = replace(part, statements=min(fewer, reply.statements))
                self._lose(session)
                return

    def _lose(self, session: Session) -> None:
        self._seconds_left -= session.watch.charged + _RESTART_SECONDS
        self._session = None
        self._stack.close()


def _without_credit(output: Output) -> Output:
    if output["output_type"] != "execute_result":
        return output
    return {"output_type": "display_data", "data": output["data"], "metadata": output["metadata"]}


def _stopped(ended: Ending, limits: Limits) -> Output:
    reasons = {
        "timeout": f"was stopped after {limits.cell_seconds:g} seconds. "
        "Look for a loop that never ends",
        "crashed": "ended or crashed Python before it had finished",
        "memory": f"needed more than {limits.memory_bytes // MEGABYTE} MB of memory",
        "disk": f"wrote more than {limits.disk_bytes // MEGABYTE} MB or {limits.files} files",
        "processes": f"started more than {limits.processes} processes or {limits.threads} threads",
        "skipped": f"did not run: the notebook had used its {limits.notebook_seconds:g} seconds",
    }
    text = f"This cell {reasons[ended]}."
    return error_output("CellStopped", text, [f"CellStopped: {text}"])

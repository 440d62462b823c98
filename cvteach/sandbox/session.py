"""The grader's end of the conversation with one kernel."""

import os
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from threading import Event

from cvteach.sandbox import process_tree
from cvteach.sandbox.folders import Fill, check_room, own_folder
from cvteach.sandbox.jobs import Ending, Limits, Output
from cvteach.sandbox.judge.process import Judge
from cvteach.sandbox.launch import Kernel, Launcher, explained
from cvteach.sandbox.outputs import error_output, first_error, read_message, valid_output
from cvteach.sandbox.protocol import RESERVE_BYTES, CellPart, ExpectedChecks, Request, encode
from cvteach.sandbox.watch import KernelWatch

_TOO_SHORT_TO_HOARD = 0.01
_NO_CHECKS = ExpectedChecks([], {}, hidden=True)
_UNFINISHED = "This test did not run to its end."


@dataclass(frozen=True)
class Worker:
    """All that one thread needs to run notebooks, one after another."""

    launch: Launcher
    scratch: Path
    limits: Limits
    cancel: Event
    judge: Judge | None
    cores: Sequence[int]


@dataclass
class Reply:
    """What came of running one part."""

    outputs: list[Output] = field(default_factory=list)
    ended: Ending = "crashed"
    raised: bool = False
    statements: int = 0
    failed: list[int] = field(default_factory=list)
    size: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Session:
    """A kernel that is ready for cells, and the watch on it. `end` leaves only its folder."""

    kernel: Kernel
    watch: KernelWatch
    folder: Path
    end: Callable[[], None]
    judge: Judge | None

    def run(
        self,
        part: CellPart,
        count: int,
        printed_bytes: int,
        displayed_bytes: int,
        expected: ExpectedChecks = _NO_CHECKS,
    ) -> Reply:
        """Run one part of cell number `count`. Unless it has "finished", the kernel is lost."""
        request = Request(part, secrets.token_hex(8), printed_bytes, displayed_bytes)
        reply, began = Reply(), time.perf_counter()
        judge, is_complete = self.judge if part.is_test else None, not expected.checks
        try:
            if judge:
                judge.expect(expected)
            self.kernel.requests.write(encode(asdict(request)))
            self.kernel.requests.flush()
            self._listen(request, count, reply)
            if judge and reply.ended == "finished":
                verdicts, is_complete = judge.verdicts()
                reply.outputs[:0] = verdicts  # Checks go on after a failure, so theirs came first.
        except (OSError, ValueError):
            reply.ended = "crashed"
        has_failed = part.is_test and (reply.raised or not is_complete)
        if has_failed and reply.ended == "finished" and first_error(reply.outputs) is None:
            reply.outputs.append(error_output("AssertionError", _UNFINISHED, [_UNFINISHED]))
        reply.seconds = time.perf_counter() - began
        if reply.ended == "finished" and reply.seconds > _TOO_SHORT_TO_HOARD:
            self.watch.look()  # Or the next cell would be blamed for what this one left behind.
        reply.ended = self.watch.ended or reply.ended
        if reply.raised or reply.ended != "finished":
            check_room(self.folder, str(reply.outputs[-2:]))
        return reply

    def _listen(self, request: Request, count: int, reply: Reply) -> None:
        room = request.printed_bytes + request.displayed_bytes + 4 * RESERVE_BYTES
        while True:
            line = self.kernel.replies.readline(max(room - reply.size, 0))
            kind, value = read_message(line)
            if kind == request.token:
                reply.ended = "memory" if value == "memory" else "finished"
                reply.raised = value == "raised"
                return
            if kind == "step" and reply.statements <= len(request.part.source):
                reply.statements += 1
                continue
            reply.size += len(line)
            if kind == "failed" and isinstance(value, int):
                reply.failed.append(value)
            elif kind != "clear":
                reply.outputs.append(valid_output(value, count))
                if request.part.hidden:  # Or its inputs could be passed off as a mistake's name.
                    reply.outputs[-1].get("metadata", {}).pop("cvteach", None)
            elif not request.part.is_test:
                reply.outputs.clear()


@contextmanager
def open_session(worker: Worker, fill: Fill) -> Iterator[Session]:
    """A new kernel in a new folder. Nothing of either is left afterwards."""
    with own_folder(worker.scratch, fill) as folder, ExitStack() as stack:
        with explained(worker.scratch):
            address = worker.judge.address() if worker.judge else None
        kernel = stack.enter_context(worker.launch(folder, address))
        if worker.judge:
            worker.judge.welcome()
            _keep_together([kernel.pid, worker.judge.pid], worker.cores)
        watch = KernelWatch(kernel.pid, folder, worker.limits, worker.cancel, worker.judge)
        stack.callback(process_tree.kill, kernel.pid)
        yield Session(
            kernel, stack.enter_context(closing(watch)), folder, stack.close, worker.judge
        )


def _keep_together(pids: Sequence[int], cores: Sequence[int]) -> None:
    """They take turns thousands of times, and waking another core costs more than a turn."""
    for pid in pids if cores else ():
        with suppress(OSError):  # In a container, even root may not do this to another user.
            os.sched_setaffinity(pid, cores)
            os.sched_setscheduler(pid, os.SCHED_BATCH, os.sched_param(0))  # Neither cuts in.

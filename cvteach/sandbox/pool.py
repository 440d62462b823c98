"""Run many notebooks at once, one on each core."""

import os
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import Self

from cvteach.sandbox.folders import WORK, place_files, remove
from cvteach.sandbox.jobs import Job, JobResult, Limits
from cvteach.sandbox.judge.process import Judge
from cvteach.sandbox.launch import landlock_version, launchers, start_judge
from cvteach.sandbox.protocol import Settings
from cvteach.sandbox.readable import readable_paths
from cvteach.sandbox.redact import run_and_redact
from cvteach.sandbox.session import Worker


def _cores() -> int:
    import joblib  # Slow to import, but it knows a container's share of the machine.

    return int(joblib.cpu_count())


@dataclass
class Runner:
    """Workers that run jobs. Entering starts their imports, so enter before other slow work.

    Entering raises OSError if `confine` is true where that cannot be done.
    `private` folders stay unreadable even if they lie within Python's or the system's.
    `preload` names modules to import once for all notebooks.
    `user` is the number of a user and group that run them, where root cannot confine on Linux.
    After `seconds` by the clock, the cells that are left are skipped.
    With `judge`, each worker has one, whose folder holds these files. No notebook can read them.

    >>> from cvteach.sandbox import Cell
    >>> with Runner(confine=False) as runner:
    ...     [result.key for result in runner.run([Job("ada", [Cell("x = 1")])])]
    ['ada']
    """

    limits: Limits = field(default_factory=Limits)
    _: KW_ONLY
    confine: bool = True
    private: Sequence[Path] = ()
    preload: Sequence[str] = ()
    workers: int = field(default_factory=_cores)
    user: int | None = None
    seconds: float | None = None
    judge: Mapping[str, Path | bytes] | None = None

    def __enter__(self) -> Self:
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        landlock = landlock_version() if self.confine else 0
        with ExitStack() as stack:
            scratch = Path(tempfile.mkdtemp(prefix="cvteach-")).resolve()
            stack.callback(remove, scratch)
            readable = readable_paths([*self.private, scratch]) if landlock else []
            if self.user is not None:
                scratch.chmod(0o711)
            settings = Settings(
                self.limits, str(scratch), self.preload, landlock, readable, self.user
            )
            cancel = threading.Event()
            if self.seconds is not None:
                (timer := threading.Timer(self.seconds, cancel.set)).start()
                stack.callback(timer.cancel)
            secret = Path(tempfile.mkdtemp(prefix="judge-", dir=scratch))
            (secret / WORK).mkdir()
            place_files(self.judge or {}, secret)
            cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
            for n, launch in enumerate(stack.enter_context(launchers(settings, self.workers))):
                judge = None
                if self.judge is not None:
                    judge = Judge(partial(start_judge, settings, secret / WORK))
                    stack.enter_context(closing(judge))
                share = cores[n :: self.workers]
                self._idle.put(Worker(launch, scratch, self.limits, cancel, judge, share))
            self._threads = ThreadPoolExecutor(self.workers)
            stack.callback(self._threads.shutdown, cancel_futures=True)
            stack.callback(cancel.set)
            # While the caller computes, a worker waits this long for its turn at every message.
            stack.callback(sys.setswitchinterval, sys.getswitchinterval())
            sys.setswitchinterval(0.0002)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def run(self, jobs: Iterable[Job]) -> Iterator[JobResult]:
        """A result for each job, as they finish. Only a few jobs are held at a time."""
        waiting = iter(jobs)
        running: set[Future[JobResult]] = set()
        while True:
            room = 3 * self.workers - len(running)
            running |= {self._threads.submit(self._run, job) for job in islice(waiting, room)}
            if not running:
                return
            done = wait(running, return_when=FIRST_COMPLETED).done.pop()
            running.remove(done)
            yield done.result()

    def _run(self, job: Job) -> JobResult:
        worker = self._idle.get()
        try:
            return JobResult(job.key, run_and_redact(job, worker))
        except Exception as error:  # Nothing a student does raises here, so this is our fault.
            return JobResult(job.key, fault=f"{type(error).__name__}: {error}")
        finally:
            self._idle.put(worker)

"""Watch a kernel from outside, and end it when it passes a limit."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import psutil

from cvteach.sandbox import process_tree
from cvteach.sandbox.folders import file_sizes
from cvteach.sandbox.jobs import Ending, Limits
from cvteach.sandbox.judge.process import Judge

_TICK = 0.1
_PATIENCE = 30
"""However busy the machine is, a cell ends after this many times its limit, or a minute."""


class KernelWatch:
    """A thread that looks at a kernel ten times a second. `ended` says why it ended it.

    The time that the judge spends on a cell counts as the cell's, and the judge ends with it.
    """

    def __init__(
        self, pid: int, folder: Path, limits: Limits, cancel: threading.Event, judge: Judge | None
    ) -> None:
        self._judge, self._beside = judge, _still_there([judge.pid] if judge else [])
        self.ended: Ending | None = None
        self.charged = 0.0
        self._kernel = psutil.Process(pid)
        self._folder, self._limits, self._cancel = folder, limits, cancel
        self._memory = self._kernel.memory_info().rss + limits.memory_bytes
        supplied = list(file_sizes(folder))
        self._files, self._disk = len(supplied) + limits.files, sum(supplied) + limits.disk_bytes
        self._cpu = _cpu_seconds([self._kernel, *self._beside])
        self._lock, self._closed = threading.Lock(), threading.Event()
        self.begin_cell()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def begin_cell(self) -> None:
        """Give the kernel a whole time limit from now."""
        with self._lock:
            self._looked, self._cell_charged, self._cell_waited = time.monotonic(), 0.0, 0.0

    def look(self) -> None:
        """End the kernel now if it is past a limit, or has died and left others behind."""
        with self._lock:
            if self.ended is None:
                self.ended = self._limit_passed()
            if self.ended is not None:
                process_tree.kill(self._kernel.pid)
                if self._judge:
                    self._judge.interrupt()

    def close(self) -> None:
        """Stop watching."""
        self._closed.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._closed.wait(_TICK):
            self.look()

    def _limit_passed(self) -> Ending | None:
        pids = process_tree.members(self._kernel.pid)
        if len(pids) > self._limits.processes:
            return "processes"
        try:
            if self._cancel.is_set() or self._kernel.status() == psutil.STATUS_ZOMBIE:
                return "crashed"
        except psutil.NoSuchProcess:
            return "crashed"
        processes = _still_there(pids)
        if _total(processes, lambda process: process.num_threads()) > self._limits.threads:
            return "processes"
        if self._is_out_of_time([*processes, *self._beside]):
            return "timeout"
        if _uses_more_memory(processes, self._memory):
            return "memory"
        return "disk" if self._is_out_of_disk(pids) else None

    def _is_out_of_time(self, processes: list[psutil.Process]) -> bool:
        """Charge sleep by the clock but work by the processor, so that waiting for one is free."""
        now, cpu = time.monotonic(), _cpu_seconds(processes)
        waited = min(now - self._looked, 1.0)  # Any longer, and the grader itself was suspended.
        worked = min(max(cpu - self._cpu, 0.0), waited)
        busy = _total(processes, _runnable_threads) > 0 if psutil.LINUX else worked > 0
        charge = worked if busy else waited
        self._looked, self._cpu = now, cpu
        self.charged += charge
        self._cell_charged += charge
        self._cell_waited += waited
        limit = self._limits.cell_seconds
        return self._cell_charged > limit or self._cell_waited > max(_PATIENCE * limit, 60)

    def _is_out_of_disk(self, pids: list[int]) -> bool:
        total = 0
        try:
            for count, size in enumerate(chain(file_sizes(self._folder), _unnamed_sizes(pids)), 1):
                total += size
                if count > self._files or total > self._disk:
                    return True
        except OSError:
            return True  # A folder that cannot be measured could hide any amount.
        return False


def _still_there(pids: list[int]) -> list[psutil.Process]:
    processes = []
    for pid in pids:
        with suppress(psutil.Error):
            processes.append(psutil.Process(pid))
    return processes


def _total(processes: list[psutil.Process], measure: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.Error):
            total += measure(process)
    return total


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    return _total(processes, lambda process: sum(process.cpu_times()[:4]))


def _runnable_threads(process: psutil.Process) -> float:
    threads = _still_there([thread.id for thread in process.threads()])
    wanting = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    return _total(threads, lambda thread: thread.status() in wanting)


def _uses_more_memory(processes: list[psutil.Process], limit: int) -> bool:
    if _total(processes, lambda process: process.memory_info().rss) <= limit:
        return False
    # Forked processes share most of their pages. The measure that counts them once is slow.
    return not psutil.LINUX or _total(processes, lambda p: p.memory_full_info().pss) > limit


def _unnamed_sizes(pids: list[int]) -> Iterator[int]:
    """The sizes of files that are deleted but still open, where the system lists them."""
    sizes = {}
    for pid in pids:
        with suppress(OSError):
            for link in Path(f"/proc/{pid}/fd").iterdir():
                if (found := link.stat()).st_nlink == 0:
                    sizes[found.st_ino] = found.st_size
    yield from sizes.values()

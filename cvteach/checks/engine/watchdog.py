"""Stop a learner's function that never ends, and leave the kernel alive.

A thread does the watching, because signals reach only the main thread of a Unix process and
widget callbacks may run in another. It counts processor time, so a busy machine stops nobody.
A browser has no threads, so there the watched code reports at each call and each turn of a loop.
"""

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from time import monotonic, process_time  # by name, in case a notebook patches `time`
from traceback import walk_stack
from types import CodeType
from typing import Any

CPU_SECONDS = 4.0
WAITING_SECONDS = 60.0
PAUSE_SECONDS = 1.0
MEGABYTES = 300
TICK_SECONDS = 0.05
BROWSER_SLOWDOWN = 3
_TOOL = 4  # a number in `sys.monitoring` that no debugger or profiler is given


class Stopped(BaseException):
    """Raised inside the watched call. `except Exception` does not catch it."""


@dataclass
class Allowance:
    """What one call may use and has used. `exceeded` says why it was stopped."""

    cpu_limit: float
    megabytes_limit: int = MEGABYTES
    cpu: float = 0.0
    wall: float = 0.0
    pause: float = 0.0  # one is excused: Python may stop any call to collect others' garbage
    first_megabytes: float = 0.0
    exceeded: str = ""

    def charge(self, cpu: float, wall: float, megabytes: float) -> None:
        self.cpu += min(cpu, wall)  # several linear-algebra threads count as one
        self.wall += wall
        self.pause = max(self.pause, min(cpu, wall, PAUSE_SECONDS))
        self.first_megabytes = self.first_megabytes or megabytes
        if megabytes - self.first_megabytes > self.megabytes_limit:
            self.exceeded = f"had taken more than {self.megabytes_limit} MB of memory"
        elif self.cpu - self.pause > self.cpu_limit or self.wall > WAITING_SECONDS + self.cpu_limit:
            self.exceeded = f"was still running after {self.wall:.0f} seconds"


class Watchdog:
    """Watches the thread that made it, whenever `allowance` is set."""

    def __init__(self) -> None:
        self.allowance: Allowance | None = None
        self.finished = threading.Event()
        self._watched = threading.get_ident()
        self._megabytes = 0.0  # until it is known

    @contextmanager
    def from_a_thread(self) -> Iterator[None]:
        threads = [threading.Thread(target=job, daemon=True) for job in (self.weigh, self.patrol)]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self.finished.set()
            for thread in threads:
                thread.join()

    @contextmanager
    def in_a_browser(self) -> Iterator[None]:
        monitoring: Any = import_module("sys").monitoring  # new in Python 3.12
        last = monotonic()

        def report(code: CodeType, *_: int) -> object:
            nonlocal last
            if _is_library(code.co_filename):
                return monitoring.DISABLE  # from now on it runs at full speed
            if (gap := monotonic() - last) > TICK_SECONDS:
                last += gap
                if allowance := self.allowance:
                    # The cap excuses one long call to a library, such as an import.
                    megabytes = import_module("pyodide_js")._module.HEAP8.length / 1e6
                    allowance.charge(min(gap, 1.0) / BROWSER_SLOWDOWN, min(gap, 1.0), megabytes)
                    if allowance.exceeded:
                        raise Stopped(f"This code {allowance.exceeded}. Does every loop end?")
            return None

        monitoring.use_tool_id(_TOOL, "cvteach")
        for event in (monitoring.events.JUMP, monitoring.events.PY_START):
            monitoring.register_callback(_TOOL, event, report)
        monitoring.set_events(_TOOL, monitoring.events.JUMP | monitoring.events.PY_START)
        try:
            yield
        finally:
            monitoring.set_events(_TOOL, 0)
            monitoring.free_tool_id(_TOOL)

    def weigh(self) -> None:
        """Read the memory in use, apart from `patrol`, which must never wait for a file.

        After each wait a thread needs the GIL again, and so sits out one whole operation of the
        watched code. Where a number is squared on each pass, ten of those take hours.
        """
        while not self.finished.wait(TICK_SECONDS):
            self._megabytes = _megabytes_in_use() if self.allowance else 0.0

    def patrol(self) -> None:
        raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
        thread, error = ctypes.c_ulong(self._watched), ctypes.py_object(Stopped)
        cpu, wall = process_time(), monotonic()
        while not self.finished.wait(TICK_SECONDS):
            last_cpu, last_wall = cpu, wall
            cpu, wall = process_time(), monotonic()
            allowance = self.allowance
            if allowance is None or self._importing():
                continue
            # The cap keeps a suspended laptop from looking like a long wait.
            busy = cpu - last_cpu
            allowance.charge(busy, min(wall - last_wall, busy + 1.0), self._megabytes)
            if allowance.exceeded and allowance is self.allowance:
                raise_in(thread, error)  # with no call between, the watched thread cannot move on

    def _importing(self) -> bool:
        """A first `import sklearn` is slow, and is no loop."""
        stack = walk_stack(sys._current_frames()[self._watched])
        return any(frame.f_code.co_name == "_find_and_load" for frame, _ in stack)


def _is_library(file: str) -> bool:
    """In a browser: installed or generated code, less the lessons' own wrong answers."""
    is_watched = file.startswith("<ipython-input") or "/checks/lessons/" in file
    return file.startswith(("/lib/", "<")) and not is_watched


def _megabytes_in_use() -> float:
    import psutil

    try:
        return float(psutil.Process().memory_info().rss) / 1e6
    except (psutil.Error, OSError):  # confined for grading, where the grader limits memory
        return 0.0


_this_thread = threading.local()


@contextmanager
def watching() -> Iterator[Watchdog]:
    """A watchdog for this thread. Nested uses share one, so many short calls stay cheap."""
    if outer := getattr(_this_thread, "watchdog", None):
        yield outer
        return
    watchdog = Watchdog()
    with watchdog.in_a_browser() if sys.platform == "emscripten" else watchdog.from_a_thread():
        _this_thread.watchdog = watchdog
        try:
            yield watchdog
        finally:
            _this_thread.watchdog = None

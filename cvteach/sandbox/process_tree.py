"""Find and end the processes that a kernel has started.

On POSIX a kernel leads a process group, which confined code cannot leave.
"""

import os
import signal
import sys
from contextlib import suppress

import psutil


def belongs(pid: int, leader: int) -> bool:
    """Whether a process is in the kernel's group."""
    try:
        return os.getpgid(pid) == leader
    except (OSError, OverflowError):
        return False


def members(leader: int) -> list[int]:
    """The ids of the kernel and of every process that it started."""
    if sys.platform == "win32":
        with suppress(psutil.NoSuchProcess):
            return [leader, *(child.pid for child in psutil.Process(leader).children(True))]
        return []
    return [pid for pid in psutil.pids() if belongs(pid, leader)]


def kill(leader: int) -> None:
    """End the kernel and every process that it started."""
    if sys.platform == "win32":
        for pid in members(leader):
            with suppress(psutil.NoSuchProcess):
                psutil.Process(pid).kill()
    else:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies.
            os.killpg(leader, signal.SIGKILL)

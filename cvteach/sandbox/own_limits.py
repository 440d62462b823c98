"""The limits that a kernel or a judge sets on itself."""

import sys

import psutil

from cvteach.sandbox.jobs import Limits

_OPEN_FILES = 1024


def set_limits(limits: Limits) -> None:
    """Limits that the system enforces at once. The grader watches the rest from outside."""
    if sys.platform == "win32":
        return
    import resource

    wanted = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: limits.file_bytes,
        resource.RLIMIT_NOFILE: _OPEN_FILES,
    }
    if sys.platform == "linux":  # macOS does not enforce this one.
        wanted[resource.RLIMIT_DATA] = psutil.Process().memory_info().data + limits.memory_bytes
    for kind, limit in wanted.items():
        hard = resource.getrlimit(kind)[1]
        lowest = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
        resource.setrlimit(kind, (lowest, lowest))

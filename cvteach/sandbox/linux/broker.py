"""Decide, from outside, the system calls that a filter cannot judge by their numbers alone.

Confined code may signal its own processes, change the modes and times of its own files, and start
a limited number of processes. No version of Landlock covers all of these.
"""

import ctypes
import errno
import os
import stat
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cvteach.sandbox import process_tree
from cvteach.sandbox.linux.seccomp import Notification, number, receive, respond
from cvteach.sandbox.linux.syscalls import METADATA, NEWBORN, SIGNALS

_AT_FDCWD = -100
_AT_SYMLINK_NOFOLLOW = 0x100
_UTIME_NOW, _UTIME_OMIT = 2**30 - 1, 2**30 - 2
_LONGEST_PATH = 4096


class Broker:
    """Answers for the kernel `leader`, which owns `folder` and may have `processes` processes."""

    def __init__(self, listener: int, leader: int, folder: Path, processes: int) -> None:
        self.listener, self.leader = listener, leader
        self._folder, self._processes = folder, processes

    def answer(self) -> None:
        """Answer one waiting call."""
        with suppress(OSError):  # The caller was interrupted, or has died.
            call = receive(self.listener)
            name = next(n for n in (NEWBORN, *SIGNALS, *METADATA) if number(n) == call.number)
            if name in METADATA:
                respond(self.listener, call, self._change_file(name, call))
            elif name in SIGNALS:
                is_own = self._in_tree(_as_int(call.args[0]))
                respond(self.listener, call, None if is_own else errno.EPERM)
            # One too many is left waiting, so that a fork bomb holds still until it is seen.
            elif self._has_room_for(call.pid):
                respond(self.listener, call, None)

    def _has_room_for(self, newborn: int) -> bool:
        is_thread = Path(f"/proc/{self.leader}/task/{newborn}").exists()
        return is_thread or len(process_tree.members(self.leader)) <= self._processes

    def _in_tree(self, target: int) -> bool:
        return target in (0, -self.leader) or process_tree.belongs(target, self.leader)

    def _change_file(self, name: str, call: Notification) -> int:
        """Make the change here, as the caller could swap a path once it had been approved."""
        first, second, third, flags = call.args[:4]
        try:
            if name == "utimensat":
                with self._own_file(call.pid, first, second, flags & _AT_SYMLINK_NOFOLLOW) as file:
                    _set_times(file, _memory(call.pid, third, 32) if third else None)
                return 0
            start, path, mode = {
                "chmod": (_AT_FDCWD, first, second),
                "fchmod": (first, 0, second),
                "fchmodat": (first, second, third),
            }[name]
            with self._own_file(call.pid, start, path, 0) as file:
                file.chmod(mode & 0o777 | (stat.S_IRWXU if file.is_dir() else 0))
        except OSError as error:
            return error.errno or errno.EPERM
        except (OverflowError, ValueError, struct.error):
            return errno.EINVAL
        return 0

    @contextmanager
    def _own_file(self, pid: int, start: int, address: int, no_follow: int) -> Iterator[Path]:
        """A fixed handle on the file that a caller names, if it lies in the caller's folder."""
        base = "cwd" if _as_int(start) == _AT_FDCWD else f"fd/{_as_int(start)}"
        name = _memory(pid, address, _LONGEST_PATH).partition(b"\0")[0] if address else b""
        path = Path(f"/proc/{pid}", base, os.fsdecode(name))
        descriptor = os.open(path, os.O_PATH | (os.O_NOFOLLOW if no_follow else 0))
        try:
            handle = Path(f"/proc/self/fd/{descriptor}")
            if not handle.readlink().is_relative_to(self._folder):
                raise PermissionError(errno.EPERM, "not its own file")
            yield handle
        finally:
            os.close(descriptor)


def _as_int(register: int) -> int:
    return ctypes.c_int(register).value


def _memory(pid: int, address: int, size: int) -> bytes:
    with Path(f"/proc/{pid}/mem").open("rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, address)


def _set_times(file: Path, timespecs: bytes | None) -> None:
    if timespecs is None:
        os.utime(file)
        return
    found = file.stat()
    accessed, modified = struct.iter_unpack("qq", timespecs)
    os.utime(file, ns=(_time(found.st_atime_ns, *accessed), _time(found.st_mtime_ns, *modified)))


def _time(old: int, seconds: int, nanoseconds: int) -> int:
    special = {_UTIME_NOW: time.time_ns(), _UTIME_OMIT: old}
    return special.get(nanoseconds, seconds * 10**9 + nanoseconds)

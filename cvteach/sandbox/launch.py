"""Start kernels: forked from a warm parent on Linux, as new interpreters elsewhere."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import IO, Any

import platformdirs

from cvteach.sandbox.protocol import Settings, encode
from cvteach.sandbox.readable import import_path

_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR")
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT")
_LOG = "startup.log"


@dataclass(frozen=True)
class Kernel:
    """A process that is ready to run cells."""

    pid: int
    requests: IO[bytes]
    replies: IO[bytes]


Launcher = Callable[[Path, Any], AbstractContextManager[Kernel]]
"""Starts a kernel in a folder, joined to the judge at an address if there is one. On leaving, ends
it with all that it started."""


@cache
def why_unconfinable() -> str | None:
    """Why student code cannot be confined on this machine, or None if it can.

    >>> confine_where_possible = why_unconfinable() is None
    """
    if not _can_fork():
        return "confinement needs Linux 5.13 or later, with Landlock"
    command = _python("cvteach.sandbox.linux.confine")
    trial = subprocess.run(command, env=_search_path(), capture_output=True, text=True, check=False)
    if trial.returncode == 0:
        return None
    cause = trial.stderr.strip().rpartition("\n")[2] or f"exit status {trial.returncode}"
    return (
        "confinement needs Linux 5.13 or later on x86-64 or ARM64, with Landlock, seccomp and "
        f"libseccomp, and a trial of it failed ({cause})"
    )


def landlock_version() -> int:
    """The version of Landlock to confine with. Raises OSError if there is none."""
    if reason := why_unconfinable():
        raise OSError(f"Student code cannot be confined here: {reason}.")
    from cvteach.sandbox.linux import landlock  # It loads on Linux only.

    return landlock.version()


@contextmanager
def launchers(settings: Settings, count: int) -> Iterator[list[Launcher]]:
    """One launcher for each worker."""
    if not _can_fork():
        yield [partial(_spawn, settings)] * count
        return
    pairs = [socket.socketpair(type=socket.SOCK_SEQPACKET) for _ in range(count)]
    far_ends = [far.fileno() for _, far in pairs]
    with ExitStack() as stack:
        arguments = [str(end) for end in far_ends]
        parent = _start("linux.parent", settings, arguments, subprocess.DEVNULL, far_ends)
        stack.callback(parent.wait)
        for near, far in pairs:
            far.close()
            stack.enter_context(near)
        yield [partial(_fork, settings, near) for near, _ in pairs]


def start_judge(settings: Settings, folder: Path) -> subprocess.Popen[bytes]:
    """A judge that works in `folder`."""
    return _start("judge", settings, [str(folder)], subprocess.PIPE, [])


def _can_fork() -> bool:
    # macOS has fork, but its system libraries are not safe to use after one.
    return sys.platform == "linux" and hasattr(os, "fork")


@contextmanager
def _fork(settings: Settings, keeper: socket.socket, folder: Path, judge: Any) -> Iterator[Kernel]:
    """Ask a keeper for a kernel, which it keeps alive for as long as `lease` is open."""
    (near, far), (lease, far_lease) = socket.socketpair(), socket.socketpair()
    with lease:
        with near, explained(Path(settings.scratch)):
            with far, far_lease:
                socket.send_fds(
                    keeper, [encode([str(folder), judge])], [far.fileno(), far_lease.fileno()]
                )
            started = Kernel(int(lease.recv(32)), near.makefile("wb"), near.makefile("rb"))
        try:
            with _conversation(settings, started) as kernel:
                yield kernel
        finally:
            lease.shutdown(socket.SHUT_WR)
            lease.recv(1)  # The keeper closes its end when every process has gone.


@contextmanager
def _spawn(settings: Settings, folder: Path, judge: Any) -> Iterator[Kernel]:
    arguments = [str(folder), str(os.getpid()), json.dumps(judge)]
    process = _start("kernel", settings, arguments, subprocess.PIPE, [])
    assert process.stdin
    assert process.stdout
    try:
        with _conversation(settings, Kernel(process.pid, process.stdin, process.stdout)) as kernel:
            yield kernel
    finally:
        process.kill()
        process.wait()


@contextmanager
def _conversation(settings: Settings, kernel: Kernel) -> Iterator[Kernel]:
    try:
        with explained(Path(settings.scratch)):
            if kernel.replies.readline() != encode(["ready", None]):
                raise ConnectionError("the kernel did not start")
        yield kernel
    finally:
        kernel.replies.close()
        with suppress(OSError):  # A request may be left over that a dead kernel never took.
            kernel.requests.close()


@contextmanager
def explained(scratch: Path) -> Iterator[None]:
    """Add to a broken connection the last thing that the other end complained of."""
    try:
        yield
    except (OSError, ValueError) as error:
        log = scratch / _LOG
        said = log.read_text("utf-8", "replace").strip() if log.exists() else ""
        cause = said.rpartition("\n")[2] or error
        raise RuntimeError(f"a process that runs notebooks failed: {cause}") from error


def _start(
    module: str, settings: Settings, arguments: list[str], talk: int, sockets: list[int]
) -> subprocess.Popen[bytes]:
    with Path(settings.scratch, _LOG).open("ab") as log:
        return subprocess.Popen(
            [*_python(f"cvteach.sandbox.{module}"), settings.as_argument(), *arguments],
            stdin=talk,
            stdout=talk,
            stderr=log,
            cwd=settings.scratch,
            env=_environment(settings.scratch),
            pass_fds=sockets,
            start_new_session=True,
        )


def _python(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", module]


def _search_path() -> dict[str, str]:
    """The variables without which a new interpreter might not find what this one does."""
    found = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
    return found | {"PYTHONPATH": os.pathsep.join(map(str, import_path()))}


def _environment(home: str) -> dict[str, str]:
    """A kernel's variables. None of the instructor's own is among them."""
    return {
        **_search_path(),
        **{f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD},
        "VECLIB_MAXIMUM_THREADS": "1",
        "JOBLIB_MULTIPROCESSING": "0",  # Every core has a notebook already.
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "HOME": home,
        "USERPROFILE": home,
        "USER": "student",
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "MPLCONFIGDIR": str(platformdirs.user_cache_path("cvteach") / "matplotlib"),
        "NBGRADER_EXECUTION": "autograde",
        "PIP_NO_INDEX": "1",  # `%pip install` answers at once, without retrying the network.
    }

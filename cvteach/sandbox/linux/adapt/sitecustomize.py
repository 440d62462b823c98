"""Let honest parallel code work without sockets, /dev/shm and /proc, which confinement closes.

Semaphores go in memory that forks share, and connections over named pipes. A second Python loads
this file by its name as it starts, so it imports nothing of cvteach.
"""

import _multiprocessing  # type: ignore[import-not-found]
import _posixshmem  # type: ignore[import-not-found]
import ctypes
import mmap
import os
import secrets
import tempfile
from multiprocessing import connection, context, heap
from pathlib import Path
from typing import Any

import threadpoolctl

_NAME_BYTES = 16
_NAMED: Any = _multiprocessing.SemLock
_pages: list[mmap.mmap] = []


class _Unnamed:
    """Makes the standard library's semaphore in memory that only forked children share."""

    SEM_VALUE_MAX = _NAMED.SEM_VALUE_MAX

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        _pages.append(mmap.mmap(-1, mmap.PAGESIZE))
        address = ctypes.addressof(ctypes.c_char.from_buffer(_pages[-1]))
        ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, ctypes.c_uint(value))
        return _NAMED._rebuild(address, kind, maxvalue, None)


class _TwoWay(connection.Connection):
    """Reads from one pipe and writes to another."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        super().__init__(incoming)
        self._outgoing = os.fdopen(outgoing, "wb")

    def _send(self, data: bytes) -> None:
        self._outgoing.write(data)
        self._outgoing.flush()

    def close(self) -> None:
        super().close()
        self._outgoing.close()


class _Listener:
    """A pipe at `address`, on which each caller announces the pair of pipes that it has made."""

    _last_accepted = None

    def __init__(self, address: str, *_: Any) -> None:
        self._address = _path(address)
        os.mkfifo(address)
        self._door = os.fdopen(os.open(address, os.O_RDWR), "rb", buffering=0)

    def accept(self) -> _TwoWay:
        """Wait for a caller."""
        up, down = _pair(self._address, self._door.read(_NAME_BYTES).decode())
        connection = _TwoWay(os.open(up, os.O_RDONLY), os.open(down, os.O_WRONLY))
        up.unlink()
        down.unlink()
        return connection

    def close(self) -> None:
        """Take no more callers."""
        self._door.close()
        Path(self._address).unlink(missing_ok=True)


def _call(address: str) -> _TwoWay:
    """Connect to a `_Listener`."""
    name = secrets.token_hex(_NAME_BYTES // 2)
    up, down = _pair(_path(address), name)
    with os.fdopen(os.open(address, os.O_WRONLY | os.O_NONBLOCK), "wb") as door:
        os.mkfifo(up)
        os.mkfifo(down)
        door.write(name.encode())
    outgoing = os.open(up, os.O_WRONLY)  # Each end waits for the other, so the order matters.
    return _TwoWay(os.open(down, os.O_RDONLY), outgoing)


def _path(address: object) -> str:
    if not isinstance(address, str):
        raise PermissionError(f"{address} is a network address, and there is no network here")
    return address


def _pair(address: str, name: str) -> tuple[Path, Path]:
    return Path(f"{address}-{name}-up"), Path(f"{address}-{name}-down")


def adapt_libraries() -> None:
    """From now on `multiprocessing`, here and in any Python started from here, works confined."""
    vars(_multiprocessing)["SemLock"] = _Unnamed
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    vars(_posixshmem).update(shm_open=_open_shared, shm_unlink=lambda name: _shared(name).unlink())
    vars(connection).update(SocketListener=_Listener, SocketClient=_call)
    # Only a forked child shares the semaphores, and it can do all that a spawned one can.
    methods = vars(context)["_concrete_contexts"]
    methods.update(dict.fromkeys(methods, methods["fork"]))
    vars(threadpoolctl)["_HAS_PROCFS"] = False  # A child may not read its /proc/self.
    os.environ["PYTHONPATH"] = f"{Path(__file__).parent}:{os.environ['PYTHONPATH']}"


def _shared(name: str) -> Path:
    return Path(tempfile.gettempdir(), f"shared-{name.lstrip('/')}")


def _open_shared(name: str, flags: int, mode: int) -> int:
    return os.open(_shared(name), flags, mode)


if __name__ == "sitecustomize":
    adapt_libraries()

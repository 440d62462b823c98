"""One temporary folder for a whole command, which the next command removes if this one cannot."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from cvteach.sandbox.folders import check_room, remove

_PREFIX = "cvteach-run-"


@contextmanager
def own_temporary_folder() -> Iterator[None]:
    """Send all that `tempfile` makes to one folder. Its lock is free only if its owner is dead."""
    outer, before = Path(tempfile.gettempdir()), tempfile.tempdir
    for left in outer.glob(f"{_PREFIX}*/"):
        with suppress(OSError), _held(left):  # In use, or another user's.
            pass
    check_room(outer)
    with _held(folder := outer / f"{_PREFIX}{uuid4().hex}"):
        folder.mkdir(0o700)
        tempfile.tempdir = str(folder)
        try:
            yield
        finally:
            tempfile.tempdir = before


@contextmanager
def _held(folder: Path) -> Iterator[None]:
    """Hold the lock beside a folder, and at the end remove both."""
    lock = folder.with_suffix(".lock")
    held = FileLock(lock, mode=0o600)
    held.acquire(blocking=False)
    try:
        yield
    finally:
        if not folder.is_symlink():
            remove(folder)
        held.release()
        lock.unlink(missing_ok=True)

"""A kernel's own folder: fill it, measure it, remove it."""

import errno
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

WORK = "assignment"
TEMPORARY = "tmp"
_LEAST_FREE_BYTES = 2**20

Fill = Callable[[Path], None]
"""Puts into a new folder the files that a kernel starts with."""


@contextmanager
def own_folder(scratch: Path, fill: Fill) -> Iterator[Path]:
    """A new folder that has been filled, and holds at least `WORK` and `TEMPORARY`."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        (folder / WORK).mkdir()
        (folder / TEMPORARY).mkdir()
        fill(folder)
        check_room(folder)
        yield folder
    finally:
        remove(folder)


def check_room(folder: Path, errors: str = "") -> None:
    """Raise OSError if a folder's disk is full, or was when some `errors` were raised in it."""
    was_full = any(os.strerror(code) in errors for code in (errno.ENOSPC, errno.EDQUOT))
    if was_full or shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), tempfile.gettempdir())


def place_files(files: Mapping[str, Path | bytes], folder: Path) -> None:
    """Put a copy of `files` in a folder's `WORK`."""
    for name, content in files.items():
        target = (folder / WORK / name).resolve()
        if not target.is_relative_to(folder / WORK):
            raise ValueError(f"{name!r} lies outside the assignment's folder; give a relative name")
        target.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            target.write_bytes(content)
        else:
            shutil.copyfile(content, target)
            target.chmod(content.stat().st_mode & 0o777 | 0o600)


def copy_leftovers(earlier: Path, folder: Path) -> None:
    """Copy what a kernel that has ended left behind. Its links are copied, never followed."""
    # A pipe, or a file that its owner locked, is left out. The rest is copied all the same.
    with suppress(shutil.Error, RecursionError):
        shutil.copytree(earlier, folder, symlinks=True, dirs_exist_ok=True)


def file_sizes(folder: Path) -> Iterator[int]:
    """The size of everything beneath a folder. Raises OSError if some of it cannot be seen."""
    waiting = [str(folder)]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    yield entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue  # The code that owns the folder is still at work in it.


def remove(folder: Path) -> None:
    """Remove a folder, whatever was left in it."""
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        if os.name == "posix" and folder.exists():  # Locked, or deeper than Python can go.
            subprocess.run(["chmod", "-R", "u+rwx", folder], check=False, capture_output=True)
            subprocess.run(["rm", "-rf", folder], check=False, capture_output=True)

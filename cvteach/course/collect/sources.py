"""List the files of a folder or a zip, within limits and without following links."""

import errno
import os
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from cvteach.course.collect.ids import printable
from cvteach.course.common.errors import CourseError

MB = 2**20
CHECKPOINTS = ".ipynb_checkpoints"
_LITTER_FOLDERS = {"__macosx", CHECKPOINTS, "__pycache__", ".git", ".venv", ".trashes"}
_LITTER_FILES = re.compile(
    r"\.ds_store|thumbs\.db|desktop\.ini|\._.*|.*:zone\.identifier|cvteach-\d.*\.whl", re.I
)
_PATH_LENGTH = 1_000
_UTF8_FLAG = 0x800
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)
_LINK = "it is a link or a device, not a file"


@dataclass(frozen=True)
class SizeLimits:
    """How much a download, or one student's own zip, may hold."""

    files: int
    size: int
    depth: int = 40
    # Past `small` bytes, unpacking to over `ratio` times the packed size is the mark of a zip bomb.
    small: int = 256 * MB
    ratio: int = 100


DOWNLOAD = SizeLimits(files=100_000, size=16_384 * MB)
OWN_ZIP = SizeLimits(files=2_000, size=200 * MB)


@dataclass(frozen=True, slots=True)
class Entry:
    """A file, by the parts of its name. It has a `path` to read, or a `problem`, or is a folder."""

    parts: tuple[str, ...]
    path: Path | None = None
    problem: str = ""

    @property
    def name(self) -> str:
        return printable("/".join(self.parts))

    @property
    def is_folder(self) -> bool:
        return self.path is None and not self.problem

    @property
    def is_autosave(self) -> bool:
        """Whether it is a notebook that Jupyter saved as a checkpoint."""
        rest = (*self.parts[:-2], *self.parts[-1:])
        saved = self.parts[-2:-1] == (CHECKPOINTS,) and self.name.endswith(".ipynb")
        return saved and not is_litter(rest)

    @property
    def excuse(self) -> str:
        return printable(f"{self.name} was passed over: {self.problem}.")

    def renamed(self, *parts: str) -> "Entry":
        return Entry(parts, self.path, self.problem)


def is_litter(parts: tuple[str, ...]) -> bool:
    """Whether a file was left by an operating system or a tool, not made by a person.

    >>> is_litter(("ann", ".ipynb_checkpoints", "work-checkpoint.ipynb"))
    True
    """
    return bool(_LITTER_FILES.fullmatch(parts[-1])) or any(
        part.lower() in _LITTER_FOLDERS for part in parts
    )


def list_folder(folder: Path, limits: SizeLimits = DOWNLOAD) -> list[Entry]:
    """Every file and empty folder under `folder`, litter aside but for autosaves."""
    entries = []
    for entry in _walk(folder, (), limits.depth):
        entries.append(entry)
        if len(entries) > limits.files:
            raise CourseError(
                f"{folder} holds more than {limits.files:,} files. "
                "Name the folder that holds only this assignment's submissions."
            )
    return entries


def _walk(folder: Path, above: tuple[str, ...], depth: int) -> Iterator[Entry]:
    try:
        with os.scandir(folder) as listing:
            items = sorted(listing, key=lambda item: item.name)
    except OSError as error:
        yield Entry(above or (folder.name,), problem=f"it cannot be opened ({error.strerror})")
        return
    found = [item for item in items if not is_litter((item.name,))]
    if above and not found:
        yield Entry(above)
    for item in items:
        if item.name == CHECKPOINTS and item.is_dir(follow_symlinks=False) and len(above) < depth:
            saved = _walk(Path(item.path), (*above, item.name), depth)
            yield from (entry for entry in saved if entry.is_autosave)
    for item in found:
        parts = (*above, item.name)
        if item.is_file(follow_symlinks=False):
            yield Entry(parts, Path(item.path))
        elif not item.is_dir(follow_symlinks=False):
            yield Entry(parts, problem=_LINK)
        elif len(parts) < depth:
            yield from _walk(Path(item.path), parts, depth)
        else:
            yield Entry(parts, problem=f"it is more than {depth} folders deep")


def unpack_zip(
    archive: Path, label: str, scratch: Path, limits: SizeLimits = DOWNLOAD
) -> list[Entry]:
    """Check a zip as a whole, then copy its files to `scratch` under names of our own."""
    try:
        with zipfile.ZipFile(archive) as opened:
            _check_size(opened.infolist(), archive.stat().st_size, label, limits)
            named = [(_parts(info, label, limits), info) for info in opened.infolist()]
            folder = Path(tempfile.mkdtemp(dir=scratch))
            entries = [
                _extract(opened, info, parts, folder / str(number))
                for number, (parts, info) in enumerate(named)
            ]
    except _ZIP_ERRORS as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise  # Our disk is full, which is no fault of the zip's.
        raise CourseError(
            f"{label} cannot be opened as a zip ({error}). Download it again, or unpack it."
        ) from error
    entries += [Entry(entry.parts[:-2]) for entry in entries if entry.is_autosave]
    own = (entry for entry in entries if not entry.is_autosave)
    holding = {(), *(e.parts[:n] for e in own for n in range(1, len(e.parts)))}
    return [entry for entry in entries if not (entry.is_folder and entry.parts in holding)]


def _check_size(infos: list[zipfile.ZipInfo], packed: int, label: str, limits: SizeLimits) -> None:
    if len(infos) > limits.files:
        raise CourseError(
            f"{label} holds {len(infos):,} files, and the limit is {limits.files:,}. "
            "Remove what is not needed, or split it."
        )
    # zipfile reads no more of a member than its declared size, so the sum can be trusted.
    size = sum(info.file_size for info in infos)
    allowed = min(limits.size, max(limits.small, limits.ratio * packed))
    if size > allowed:
        largest = max(infos, key=lambda info: info.file_size)
        raise CourseError(
            f"{label} would unpack to {size // MB:,} MB, and the limit for a zip of its size is "
            f"{allowed // MB:,} MB. Remove what is not needed: the largest file is "
            f"{largest.filename!r}, at {largest.file_size // MB:,} MB."
        )


def _parts(info: zipfile.ZipInfo, label: str, limits: SizeLimits) -> tuple[str, ...]:
    name = _member_name(info).replace("\\", "/")
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    if parts and (".." in parts or re.match(r"/|[A-Za-z]:/", name)):
        raise CourseError(
            f"{label} is refused: the path {name!r} escapes from the archive. "
            "Remove that entry, or download the archive again."
        )
    if len(parts) > limits.depth or len(name) > _PATH_LENGTH:
        raise CourseError(
            f"{label} is refused: {name[:80]!r} is past the limit of {limits.depth} nested "
            f"folders or {_PATH_LENGTH:,} characters. Remove that entry."
        )
    return parts


def _member_name(info: zipfile.ZipInfo) -> str:
    """Canvas and macOS write UTF-8 names without the flag that says so."""
    if info.flag_bits & _UTF8_FLAG:
        return info.filename
    try:
        return info.filename.encode("cp437").decode("utf-8")
    except UnicodeError:
        return info.filename


def _extract(
    archive: zipfile.ZipFile, info: zipfile.ZipInfo, parts: tuple[str, ...], target: Path
) -> Entry:
    # A folder with nothing but litter in it still says that a student sent something.
    unwanted = not parts or (is_litter(parts) and not Entry(parts).is_autosave)
    if unwanted or info.filename.endswith(("/", "\\")):
        return Entry(tuple(takewhile(lambda part: not is_litter((part,)), parts)))
    if stat.S_ISLNK(info.external_attr >> 16):
        return Entry(parts, problem=_LINK)
    if info.flag_bits & 1:
        return Entry(parts, problem="it is locked with a password")
    # The other methods unpack without a bound on memory, and no platform uses them.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return Entry(parts, problem="it is packed by an unusual method; unpack the zip first")
    try:
        with archive.open(info) as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        return Entry(parts, problem=f"it is damaged in the zip ({error})")
    return Entry(parts, target)

"""Pack a learner's work and progress into one file, and restore it somewhere else.

A pack is a zip of the work folder, less the lessons that are untouched. It is not named `.zip`,
since Safari would unpack it on arrival.
"""

import html
import json
import os
import zlib
from dataclasses import dataclass
from datetime import datetime
from itertools import count, dropwhile
from pathlib import Path, PureWindowsPath
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from cvteach.checks.engine.history import state_folder
from cvteach.checks.engine.notebooks import shipped
from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import replacing, write_atomically

FORMAT = b"cvteach work, format 1"
MAX_MEGABYTES = 200
_SUFFIX = ".cvteach"
_SHELF = "saved-work"
"""The folder for the packs that were made here or have been restored."""
_HISTORY, _PASSED = ".cvteach/history.jsonl", ".cvteach/passed"


@dataclass(frozen=True, repr=False)
class Told:
    """Lines for the learner. Each is some words and then, unless it is None, a link to a file."""

    lines: list[tuple[str, Path | None]]

    def __repr__(self) -> str:
        return "\n".join(f"{words} {_relative(file) if file else ''}" for words, file in self.lines)

    def _repr_html_(self) -> str:
        return "<br>".join(f"{html.escape(words)} {_link(file)}" for words, file in self.lines)


def save_work() -> Told:
    """Pack your notebooks as last saved, your own files and your progress, for downloading."""
    folder = state_folder().parent
    names = _work_in(folder)
    pack = folder / _SHELF / f"work-{datetime.now():%Y-%m-%d-%H%M%S}{_SUFFIX}"
    pack.parent.mkdir(exist_ok=True)
    with (
        replacing(pack) as draft,
        ZipFile(draft, "w", ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        archive.comment = FORMAT
        for name in names:
            archive.write(folder / name, name)
    notebooks = ", ".join(Path(name).stem for name in names if name.endswith(".ipynb"))
    held = f"your work in {notebooks}" if notebooks else "no notebook, as none has saved changes"
    return Told([(f"Packed: your progress, and {held}.", None), ("Click to download:", pack)])


def restore_work() -> Told:
    """Unpack what `save_work` made, once it is in the work folder. No work is overwritten."""
    folder = state_folder().parent
    found = sorted([*folder.glob(f"*{_SUFFIX}"), *folder.glob(f"*/*{_SUFFIX}")], reverse=True)
    packs = [pack for pack in found if pack.is_file() and pack.parent.name != _SHELF]
    if not packs:
        words = f"Nothing to restore. Drag your {_SUFFIX} file into the file browser first."
        return Told([(words, None)])
    lines: list[tuple[str, Path | None]] = []
    for pack in packs:
        try:
            contents = _unpacked(pack)
        except CourseError as error:
            lines.append((str(error), None))
            continue
        for name, content in contents.items():
            lines += _restore(folder, name, content)
        (folder / _SHELF).mkdir(exist_ok=True)
        pack.replace(_place_for(folder / _SHELF / pack.name, pack.read_bytes()))
        lines.append((f"All the work and progress in {pack.name} is here.", None))
    return Told(lines)


def _work_in(folder: Path) -> list[str]:
    names, size = [], 0
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(f for f in folders if _is_own(f) or f == ".cvteach")
        for path in (Path(parent, file) for file in sorted(files)):
            name = path.relative_to(folder).as_posix()
            if not path.is_file() or not _belongs_in_pack(name):
                continue
            _check_size(size := size + path.stat().st_size, str(folder))
            if not _holds(shipped("exercises") / name, path.read_bytes()):
                names.append(name)
    return names


def _belongs_in_pack(name: str) -> bool:
    """Progress, and the learner's own files. No name that passes leads out of the folder."""
    path = PureWindowsPath(name)  # which knows both kinds of slash, and drives
    # An assignment that is not one of the lessons keeps its progress in its own folder.
    rest = PureWindowsPath(*dropwhile(_is_own, path.parts))
    is_pass = rest.parent.as_posix() == _PASSED and rest.suffix == ".json"
    is_wanted = not rest.parts or rest.as_posix() == _HISTORY or is_pass
    return bool(path.parts) and not path.anchor and is_wanted


def _is_own(name: str) -> bool:
    ours = name in (_SHELF, "index.ipynb", "__pycache__") or name.endswith(_SUFFIX)
    return not ours and not name.startswith(".")


def _check_size(size: int, holder: str) -> None:
    if size > MAX_MEGABYTES * 10**6:
        raise CourseError(f"{holder} holds more than {MAX_MEGABYTES} MB. Take large files out.")


def _unpacked(pack: Path) -> dict[str, bytes]:
    """All is read before anything is written, so that a damaged pack changes nothing."""
    try:
        with ZipFile(pack) as archive:
            if archive.comment != FORMAT:
                raise CourseError(f"{pack.name} was not made by this version of cv.save_work().")
            files = [f for f in archive.infolist() if _belongs_in_pack(f.filename)]
            _check_size(sum(file.file_size for file in files), pack.name)
            return {file.filename: archive.read(file) for file in files}
    except (BadZipFile, zlib.error) as error:
        raise CourseError(f"{pack.name} is damaged or cut short. Upload it again.") from error


def _restore(folder: Path, name: str, content: bytes) -> list[tuple[str, Path | None]]:
    target = folder / name
    if name.endswith(_HISTORY):
        here = target.read_bytes().splitlines() if target.exists() else []
        lines = sorted(dict.fromkeys([*here, *content.splitlines()]), key=_when)
        write_atomically(target, b"".join(line + b"\n" for line in lines))
    elif _PASSED in name:
        write_atomically(target, content)
    else:
        place = target if _is_unopened(target, name) else _place_for(target, content)
        if not _holds(place, content):
            write_atomically(place, content)
        beside = f"{target.name} has been opened or changed here and is left as it is. Restored as"
        return [("Restored:" if place == target else beside, place)]
    return []


def _when(line: bytes) -> float:
    """When a line of the history was written."""
    try:
        return float(json.loads(line)["outcome"]["when"])
    except (ValueError, KeyError, TypeError):
        return 0.0


def _is_unopened(lesson: Path, name: str) -> bool:
    """An open tab would save over what we wrote. JupyterLab makes a checkpoint as it opens one.

    On a site there is no checkpoint to see, but the first autosave names the browser's kernel.
    """
    ours = shipped("exercises") / name
    checkpoint = lesson.parent / ".ipynb_checkpoints" / f"{lesson.stem}-checkpoint.ipynb"
    is_ours = ours.is_file() and lesson.is_file() and _parsed(ours) == _parsed(lesson)
    return is_ours and not checkpoint.exists()


def _parsed(file: Path) -> object:
    """A site gives its kernel each notebook with other spacing than it was built with."""
    try:
        return json.loads(file.read_bytes())
    except ValueError:
        return file.read_bytes()


def _place_for(target: Path, content: bytes) -> Path:
    """The first name like the target's that is free, or already holds this work."""
    place, numbers = target, count(1)
    while place.exists() and not _holds(place, content):
        place = target.with_stem(f"{target.stem}-restored-{next(numbers)}")
    return place


def _holds(file: Path, content: bytes) -> bool:
    return file.is_file() and _typed(file.read_bytes()) == _typed(content)


def _typed(content: bytes) -> object:
    """What was typed or pasted into a notebook, which running it does not change; else all."""
    try:
        cells = json.loads(content)["cells"]
        return [("".join(cell["source"]), cell.get("attachments") or {}) for cell in cells]
    except (ValueError, KeyError, TypeError):
        return content


def _relative(file: Path) -> str:
    return Path(os.path.relpath(file)).as_posix()


def _link(file: Path | None) -> str:
    if file is None:
        return ""
    download = f' download="{html.escape(file.name)}"' * (file.suffix == _SUFFIX)
    return f'<a href="{quote(_relative(file))}"{download}>{html.escape(file.name)}</a>'

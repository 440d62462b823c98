"""Tell how a download is laid out, and so whose each file is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from cvteach.course.collect import platforms
from cvteach.course.collect.ids import fold
from cvteach.course.collect.platforms import Claim, Reader
from cvteach.course.collect.sources import CHECKPOINTS, Entry
from cvteach.course.collect.submission import NOTEBOOK_ENDING, looks_like_notebook
from cvteach.course.common.times import read_timestamp

_TIMESTAMP = "timestamp.txt"
_WRAPPER = re.compile(r"submissions|submitted|download", re.IGNORECASE)
_NOTEBOOKS_OF_ONE = 3
Level = tuple[str, list[Entry], list[Entry]]


@dataclass(frozen=True)
class DownloadLayout:
    """Who made a download, the files that are a student's, and those that are no one's."""

    platform: str
    claims: list[Claim]
    strays: list[Entry]
    reader: Reader


def is_zip(name: str) -> bool:
    """Whether a file is named as a zip.

    >>> is_zip("work.ZIP")
    True
    """
    return name.lower().endswith(".zip")


def recognise(entries: list[Entry], lesson: str, download: str) -> DownloadLayout:
    """Find the layout, looking inside any folders that only wrap the `download`."""
    levels = list(_levels([entry for entry in entries if not entry.is_autosave]))
    depth, layout = _find(levels, lesson, download)
    saved = (entry.renamed(*entry.parts[depth:]) for entry in entries if entry.is_autosave)
    # Checkpoints beside the students' folders are from the instructor's own Jupyter.
    claims = filter(None, (layout.reader(e) for e in saved if CHECKPOINTS in e.parts[1:]))
    strays = levels[depth][2] + layout.strays
    return replace(layout, claims=[*layout.claims, *claims], strays=strays)


def _find(levels: list[Level], lesson: str, download: str) -> tuple[int, DownloadLayout]:
    """The layout, and how many folders wrap it."""
    for depth, (_, inside, _) in enumerate(levels):
        if layout := _from_platform(inside, lesson) or _from_nbgrader(inside, lesson):
            return depth, layout
    wrapping = (n for n in range(1, len(levels)) if _wraps(*levels[n][:2], lesson, download))
    depth = max(wrapping, default=0)
    return depth, _read("plain", _plain, levels[depth][1])


def _levels(entries: list[Entry]) -> Iterator[Level]:
    """The entries as they are, then each lone top folder with what is inside it and outside."""
    folder, outside = "", list[Entry]()
    while True:
        yield folder, entries, outside
        loose = [entry for entry in entries if len(entry.parts) == 1]
        nested = [entry for entry in entries if len(entry.parts) > 1]
        if len({e.parts[0] for e in nested}) != 1 or any(is_work(e) or e.is_folder for e in loose):
            return
        folder, outside = nested[0].parts[0], outside + loose
        entries = [entry.renamed(*entry.parts[1:]) for entry in nested]


def is_work(entry: Entry) -> bool:
    """Whether a file is named as a notebook, or as a zip that may hold one.

    >>> is_work(Entry(("ann", "essay.pdf")))
    False
    """
    return bool(entry.parts) and (looks_like_notebook(entry.parts[-1]) or is_zip(entry.parts[-1]))


def _wraps(folder: str, inside: list[Entry], lesson: str, download: str) -> bool:
    """Whether a lone folder holds a class, and not the notebooks of a class of one."""
    work = [entry for entry in inside if is_work(entry)]
    owners = {fold(claim.student) for entry in work if (claim := _plain(entry))}
    if fold(lesson) in owners or not owners:
        return False
    if _WRAPPER.search(folder) or folder == lesson:
        return True
    if any(fold(lesson) in owner for owner in owners):
        return False
    in_folders = all(len(entry.parts) > 1 for entry in work)
    return len(owners) > (1 if in_folders or folder == download else _NOTEBOOKS_OF_ONE)


def _read(platform: str, reader: Reader, entries: list[Entry]) -> DownloadLayout:
    read = [(entry, reader(entry)) for entry in entries]
    return DownloadLayout(
        platform, [c for _, c in read if c], [e for e, c in read if not c], reader
    )


def _from_platform(entries: list[Entry], lesson: str) -> DownloadLayout | None:
    """The first platform whose names cover most of the work. Canvas's are the least distinct."""
    readers = {
        "Moodle": platforms.moodle,
        "Blackboard": platforms.blackboard(entries, lesson),
        "Brightspace": platforms.brightspace(entries),
        "Canvas": platforms.canvas,
    }
    for platform, reader in readers.items():
        layout = _read(platform, reader, entries)
        if platform == "Canvas" and _share_ids(layout.claims):
            continue
        if layout.claims and len(layout.claims) >= sum(map(is_work, layout.strays)):
            return layout
    return None


def _share_ids(claims: list[Claim]) -> bool:
    """Whether names share a number, as `ann_2027_04_a.ipynb` and `bo_2027_04_a.ipynb` do."""
    return len({(c.student, c.name) for c in claims}) > len({c.student for c in claims})


def _plain(entry: Entry) -> Claim | None:
    """`<student>/<any name>`, `<student>.ipynb` or `<student>.zip`."""
    first, *rest = entry.parts
    if rest or entry.is_folder:
        return Claim(first, entry.renamed(*rest))
    if not is_work(entry):
        return None
    student = first[: -len(".zip")] if is_zip(first) else NOTEBOOK_ENDING.sub("", first)
    return Claim(student, entry) if student else None


def _from_nbgrader(entries: list[Entry], lesson: str) -> DownloadLayout | None:
    """`<student>/<assignment>/<file>`, where other assignments' work must not be graded."""
    filed = {e.parts[0] for e in entries if e.parts[1:2] == (lesson,)}
    stamped = any(e.parts[2:] == (_TIMESTAMP,) for e in entries)
    # Without timestamps, this may be a plain download in which a few students sent a folder.
    elsewhere = any(
        len(e.parts) < 3 or (e.parts[0] not in filed and fold(lesson) in fold(e.name))
        for e in entries
        if is_work(e)
    )
    wrapped = all(_WRAPPER.search(e.parts[0]) for e in entries)
    if wrapped or not (stamped or (filed and not elsewhere)):
        return None
    times = {e.parts[0]: _timestamp(e) for e in entries if e.parts[1:] == (lesson, _TIMESTAMP)}

    def read(entry: Entry) -> Claim | None:
        student, *rest = entry.parts
        if not rest:
            return Claim(student, entry.renamed()) if entry.is_folder else None
        time = times.get(student)
        if rest[0] != lesson:
            # Other assignments need no mention where the student has handed in this one.
            quiet = student in filed and len(rest) > 1
            own = entry.renamed(*rest)
            return Claim(student, own, submitted_at=time, receipt=quiet, elsewhere=True)
        own = entry.renamed(*rest[1:])
        if own.name != _TIMESTAMP:
            return Claim(student, own, submitted_at=time)
        unread = Entry(own.parts, problem="it holds no time that can be read")
        return Claim(student, unread, submitted_at=time, receipt=time is not None)

    return _read("nbgrader", read, entries)


def _timestamp(entry: Entry) -> datetime | None:
    if entry.path is None:
        return None
    try:
        with entry.path.open(encoding="utf-8") as file:
            return read_timestamp(file.read(100))
    except (ValueError, OverflowError):
        return None

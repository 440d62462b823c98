"""Turn one student's files into the submission that counts."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from cvteach.course.collect.ids import fold, printable
from cvteach.course.collect.layouts import is_work, is_zip
from cvteach.course.collect.platforms import Claim
from cvteach.course.collect.sources import OWN_ZIP, Entry, is_litter, unpack_zip
from cvteach.course.collect.submission import Submission, looks_like_notebook
from cvteach.course.common.errors import CourseError

_ZIPS_OPENED = 5
_NAME_BYTES = 200


def submission_from(student: str, claims: list[Claim], lesson: str, scratch: Path) -> Submission:
    """The latest attempt, with a note for everything that was left out."""
    claims = sorted(claims, key=lambda claim: (claim.attempt, claim.upload), reverse=True)
    latest = claims[0]
    work = [c for c in claims if c.entry.parts and not (c.receipt or is_litter(c.entry.parts))]
    current, others = _by_attempt(work, latest, lesson)
    opened = list(_with_zips_opened(current, scratch))
    current = [entry for entry in opened if not entry.is_autosave]
    loose = [c.entry for c in claims if c.attempt == latest.attempt and not c.elsewhere]
    notes = [entry.excuse for entry in current + others if entry.problem]
    if student != latest.student and "~" in student:
        notes.append(f"The id {latest.student!r} is not safe or not unique as a file name.")
    return Submission(
        student,
        name=printable(next((claim.name for claim in claims if claim.name), "")),
        files=_readable(current),
        submitted_at=latest.submitted_at,
        late=latest.late,
        notes=tuple(notes),
        return_as=printable(latest.return_as),
        unreadable=tuple(e.excuse for e in current if e.problem and is_work(e)),
        username=printable(latest.username),
        upload=latest.upload,
        autosaves=_readable(entry for entry in loose + opened if entry.is_autosave),
    )


def _by_attempt(work: list[Claim], latest: Claim, lesson: str) -> tuple[list[Entry], list[Entry]]:
    """The files that count, and those of an earlier attempt or of another assignment."""
    originals = {fold(claim.entry.name) for claim in work} | {fold(f"{lesson}.ipynb")}
    current, others, uploaded = [], [], set()
    for claim in work:
        # Canvas gives no time, but numbers its uploads and adds "-1" to a name that is sent again.
        name = fold(claim.entry.name)
        if (original := re.sub(r"-\d+(?=\.\w+$)", "", name)) in originals:
            name = original
        if claim.elsewhere:
            others.append(Entry(claim.entry.parts, problem=f"it is not in the folder {lesson}"))
        elif claim.attempt != latest.attempt or (claim.upload and name in uploaded):
            when = f", {claim.submitted_at:%d %b %Y %H:%M}" if claim.submitted_at else ""
            others.append(Entry(claim.entry.parts, problem=f"it is from an earlier attempt{when}"))
        else:
            current.append(claim.entry)
        uploaded.add(name)
    return current, others


def _with_zips_opened(entries: Iterable[Entry], scratch: Path) -> Iterator[Entry]:
    """A zip that holds a notebook gives way to its files. Any other may be data, and stays."""
    opened = 0
    for entry in entries:
        if entry.path is None or not is_zip(entry.name):
            yield entry
            continue
        opened += 1
        if opened > _ZIPS_OPENED:
            yield Entry(entry.parts, problem=f"only a student's first {_ZIPS_OPENED} zips are read")
            continue
        try:
            inside = unpack_zip(entry.path, entry.name, scratch, OWN_ZIP)
        except CourseError as error:
            yield Entry(entry.parts, problem=str(error).removesuffix("."))
            continue
        yield from inside if any(looks_like_notebook(e.name) for e in inside) else [entry]


def _readable(entries: Iterable[Entry]) -> dict[str, Path]:
    """The files by name. Two of one name are both kept, since either may be the one meant."""
    files: dict[str, Path] = {}
    seen: dict[str, int] = {}
    for entry in entries:
        if entry.path:
            name = "/".join(map(_legal, entry.parts))
            while fold(name) in seen:
                seen[fold(name)] += 1
                name = f"copy {seen[fold(name)]}/{name}"
            seen[fold(name)] = 1
            files[name] = entry.path
    return files


def _legal(part: str) -> str:
    """One part of a path, short enough for any file system and with its ending kept."""
    short = printable(part).encode()[-_NAME_BYTES:].decode(errors="ignore")
    return "_" if short in (".", "..") else short.replace("\\", "_").replace(":", "_")

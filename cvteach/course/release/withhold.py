"""Tell which of the files beside an instructor's notebooks would give an answer away."""

import html
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path, PurePosixPath

from cvteach.course.common.assignment import Master
from cvteach.course.release.markers import MARKER

_SEARCHED_BYTES = 32 * 2**20
_SHORTEST_SECRET = 16
_NOT_LETTERS = bytes(byte for byte in range(256) if not bytes([byte]).isalnum())
_SOURCE_SIGNS = (b"BEGINSOLUTION", b"BEGINHIDDENTEST", b"BEGINMARKSCHEME")
_TELLING_NAME = re.compile(r"solution|solved|answers|answer.?key|mark(ing)?.?scheme", re.IGNORECASE)
_UNSEARCHABLE = {".pdf", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar"}


@dataclass
class KeptBack:
    """Why each file is not handed out, by name.

    Students' code is graded without the `copies` too. `faults` are files that hold an answer and
    cannot simply be left out.
    """

    reasons: dict[str, str] = field(default_factory=dict)
    copies: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def withhold(files: Mapping[str, Path], masters: Sequence[Master]) -> KeptBack:
    """Judge each file by what it holds, by its name, and by which cells name it."""
    parts = [part for master in masters for part in master.parts]
    secrets = _secrets(masters)
    notebooks = {f"{master.name}.ipynb": master for master in masters}
    handout = "\n".join(part.released for part in parts)
    modules = [path for n, path in files.items() if n.endswith(".py") and _names(handout, n)]
    handout += "".join(f"\n{path.read_text('utf-8', 'replace')}" for path in modules)
    solutions = "\n".join(p.solution for p in parts if p.is_answer and p.kind == "code")
    everything = "\n".join(part.solution for part in parts)
    found = KeptBack()
    for name, path in files.items():
        if name in notebooks:
            continue
        if _names(handout, name) or _names(solutions, name):
            if _holds(path, secrets):
                found.faults.append(
                    f"{name} holds a solution or a hidden test, and students need that file. "
                    "Take the secret out of it."
                )
        elif _names(everything, name):
            found.reasons[name] = "only a hidden test, model answer or mark scheme names it"
        elif reason := _why_a_copy(name, path, secrets):
            found.reasons[name] = reason
            found.copies.append(name)
        elif _TELLING_NAME.search(name) or _may_be_export(name, masters):
            found.reasons[name] = "by its name it may hold answers, and the handout never names it"
    found.faults += [
        f"{name} has no nbgrader cell, and holds a solution. Move it out of the lesson's folder."
        for name, master in notebooks.items()
        if not any(part.grade_id for part in master.parts) and _has(_shown(master), secrets)
    ]
    return found


def _why_a_copy(name: str, path: Path, secrets: set[bytes]) -> str:
    if any(part.startswith(".") for part in name.split("/")):
        return "it is a hidden file"
    if ".ipynb" in name.lower() and (not name.endswith(".ipynb") or "/" in name):
        return "it is a copy of a notebook, or a notebook in a subfolder"
    return "it holds a solution or a hidden test" if _holds(path, secrets) else ""


def _may_be_export(name: str, masters: Sequence[Master]) -> bool:
    file = PurePosixPath(name.lower())
    return file.suffix in _UNSEARCHABLE and any(m.name.lower() in file.name for m in masters)


def _names(text: str, name: str) -> bool:
    """Whether a text names a file, or imports it or its package."""
    file = PurePosixPath(name)
    pattern = rf"(?<![\w.-]){re.escape(file.name)}(?![\w-]|\.\w)"
    if file.suffix == ".py":
        module = re.escape(file.parts[0].removesuffix(".py"))
        pattern += rf"|^ *(from|import) +([\w. ]+, *)*{module}\b"
    return re.search(pattern, text, re.MULTILINE) is not None


def _secrets(masters: Sequence[Master]) -> set[bytes]:
    """The letters of each run of lines that students do not get, if it is long enough to tell."""
    runs = set()
    for part in (part for master in masters for part in master.parts):
        lines = [line for line in part.solution.splitlines() if line.strip()]
        given = {*part.released.splitlines(), *filter(MARKER.match, lines)}
        for public, run in groupby(lines, given.__contains__):
            runs.add(b"" if public else _letters("".join(run).encode()))
    shown = b"".join(_shown(m) for m in masters if any(part.grade_id for part in m.parts))
    return {run for run in runs if len(run) >= _SHORTEST_SECRET and run not in shown}


def _shown(master: Master) -> bytes:
    return _letters("".join(part.released for part in master.parts).encode())


def _holds(path: Path, secrets: set[bytes]) -> bool:
    return any(_has(text, [*_SOURCE_SIGNS, *secrets]) for text in _readings(path))


def _has(letters: bytes, secrets: Iterable[bytes]) -> bool:
    return any(secret in letters for secret in secrets)


def _readings(path: Path) -> Iterator[bytes]:
    """A file's letters and digits: as they stand, and without the tags if it is a page."""
    for content in _contents(path):
        yield _letters(content)
        if content.lstrip().startswith(b"<"):
            text = re.sub(rb"<[^<>]*>", b"", content).decode(errors="replace")
            yield _letters(html.unescape(text).encode())


def _contents(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield file.read(_SEARCHED_BYTES)
    with suppress(zipfile.BadZipFile, RuntimeError), zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            with archive.open(member) as packed:
                yield packed.read(_SEARCHED_BYTES)


def _letters(content: bytes) -> bytes:
    """What is left of a text however it is laid out, quoted in JSON or turned into comments."""
    return content.replace(b"\\n", b"").translate(None, _NOT_LETTERS)

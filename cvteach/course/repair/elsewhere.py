"""Flag an answer that is blank in the notebook, if the work may be in something else sent."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from cvteach.course.collect import Submission
from cvteach.course.common.words import listed
from cvteach.course.repair import Rebuilt, rebuild
from cvteach.course.repair.read import MAX_CHARACTERS, UnreadableError, read_cells
from cvteach.course.repair.targets import targets
from cvteach.sandbox.names import names_in


def work_elsewhere(
    notebook: Rebuilt, submission: Submission, others: Mapping[str, Path]
) -> Iterator[str]:
    """`others` are the student's files that are neither graded nor copies of the handout."""
    parts = notebook.master.parts
    asked = [part.grade_id for part in parts if part.is_answer]
    blank = [name for name in asked if name not in notebook.answers]
    if not blank or not notebook.to_run:
        return
    sources = "\n".join(cell.source for cell in notebook.cells if cell.is_theirs)
    to_define = targets(notebook.master).items()
    wanted = {name for at, names in to_define if parts[at].grade_id in blank for name in names}
    places = [name for name, path in others.items() if not _is_aid(name, path, sources, wanted)]
    places += [
        f"{name} (an autosave)"
        for name, path in submission.autosaves.items()
        if _answers_any(notebook, path, blank)
    ]
    if places:
        yield f"No answer to {listed(blank)}, but the work may be in {listed(places)}."
    elif blank == asked and any(submission.notes):
        yield f"Nothing is answered in the notebook. {' '.join(submission.notes)}"


def _is_aid(name: str, path: Path, sources: str, wanted: set[str]) -> bool:
    """Whether the student's cells use a file, and it defines none of the missing answers."""
    file = PurePosixPath(name)
    if file.suffix != ".py":
        return file.name in sources
    with path.open(encoding="utf-8-sig", errors="replace") as module:
        defined = names_in(module.read(MAX_CHARACTERS)).defined
    uses = (file.name, f"import {file.stem}", f"from {file.stem} ")
    return any(text in sources for text in uses) and wanted.isdisjoint(defined)


def _answers_any(notebook: Rebuilt, path: Path, blank: list[str]) -> bool:
    with suppress(UnreadableError):
        cells = read_cells(path)
        return not rebuild(notebook.master, cells).answers.keys().isdisjoint(blank)
    return False

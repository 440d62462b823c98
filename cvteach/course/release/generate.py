"""Turn an instructor's notebooks into the students' versions with nbgrader's own steps."""

import contextlib
import copy
import logging
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbgrader import preprocessors as steps

from cvteach.checks.engine.notebooks import lessons
from cvteach.course.common.assignment import Master, Part
from cvteach.course.common.errors import CourseError
from cvteach.course.common.layout import Course

# The steps of `nbgrader generate_assignment`, cut where we need to see the notebook.
_COMPLETE = (steps.IncludeHeaderFooter, steps.InstantiateTests, steps.LockCells)
_STUB = (steps.ClearSolutions, steps.ClearOutput, steps.CheckCellMetadata, steps.ComputeChecksums)
_HIDE = (
    steps.ClearHiddenTests,
    steps.ClearMarkScheme,
    steps.ComputeChecksums,
    steps.CheckCellMetadata,
)
# nbgrader logs a traceback, and the cell with its solution, for each error that it also raises.
_SILENT = logging.Logger(__name__, logging.CRITICAL)


def generate(course: Course, folder: Path) -> Iterator[tuple[Master, str]]:
    """Each notebook in an instructor's folder, with the text of the file that students get."""
    for name, path in course.files(folder.resolve()).items():
        if name.endswith(".ipynb") and "/" not in name:
            try:
                yield _generate(course, path)
            except Exception as error:
                reason = str(error.__context__ or error).partition("\n")[0].rstrip(".")
                raise CourseError(
                    f"nbgrader cannot make an assignment of {path}: {reason}. "
                    "Put that notebook right and run the command again."
                ) from error


def _generate(course: Course, path: Path) -> tuple[Master, str]:
    notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    resources = {"metadata": {"path": str(path.parent)}, "nbgrader": {"notebook": path.stem}}
    versions = []
    with contextlib.chdir(course.root):
        for stage in (_COMPLETE, _STUB, _HIDE):
            for step in stage:
                notebook, resources = step(config=course.config, log=_SILENT)(notebook, resources)
            versions.append(copy.deepcopy(notebook.cells))
    parts = tuple(
        Part(
            kind=stubbed.cell_type,
            cell_id=stubbed.get("id", ""),
            solution=complete.source,
            source=stubbed.source,
            released=released.source,
            nbgrader=stubbed.metadata.nbgrader if _has_role(stubbed) else {},
            attachments=stubbed.get("attachments", {}),
        )
        for complete, stubbed, released in zip(*versions, strict=True)
    )
    kernelspec = notebook.metadata.get("kernelspec", {})
    master = Master(path.stem, path.stem in lessons(), kernelspec, parts)
    return master, nbformat.writes(notebook) + "\n"


def _has_role(cell: nbformat.NotebookNode) -> bool:
    roles = cell.metadata.get("nbgrader", {})
    return any(roles.get(role) for role in ("grade", "solution", "locked", "task"))

"""Turn an instructor's notebooks into the students' versions with nbgrader's own steps."""

import contextlib
import copy
import logging
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbgrader import preprocessors as steps

from cvteach.course.common.assignment import Master, Part
from cvteach.course.common.errors import CourseError
from cvteach.course.common.layout import Course
from cvteach.course.common.varied import ID_LINE, asks_for_id
from cvteach.course.release.wording import drop_pointers, state_points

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
# nbgrader refuses a picture in a mark scheme, since it cannot take one out. We can.
_SETTINGS = {steps.ClearMarkScheme: {"check_attachment_leakage": False}}
# Where Jupyter and its extensions save results, other than in a cell's outputs.
_SAVED_RESULTS = ("widgets", "user_expressions", "variables")


def generate(
    course: Course, folder: Path, *, self_study: bool = False
) -> Iterator[tuple[Master, str]]:
    """Each notebook in an instructor's folder, with the text of the file that students get.

    Only a notebook for `self_study` may point to the worked answers.
    """
    for name, path in course.files(folder.resolve()).items():
        if name.endswith(".ipynb") and "/" not in name:
            try:
                yield _generate(course, path, self_study)
            except Exception as error:
                reason = _first_line(error.__context__ or error)
                raise CourseError(
                    f"nbgrader cannot make an assignment of {path}: {reason}. "
                    "Put that notebook right and run the command again."
                ) from error


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def _generate(course: Course, path: Path, self_study: bool) -> tuple[Master, str]:
    notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    resources = {"metadata": {"path": str(path.parent)}, "nbgrader": {"notebook": path.stem}}
    state_points(notebook.cells)
    if not self_study:
        drop_pointers(notebook.cells)
    versions = []
    with contextlib.chdir(course.root):
        for stage in (_COMPLETE, _STUB, _HIDE):
            for step in stage:
                run = step(config=course.config, log=_SILENT, **_SETTINGS.get(step, {}))
                notebook, resources = run(notebook, resources)
            if stage is _STUB:
                _unstub_id_cell(notebook.cells)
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
    master = Master(path.stem, kernelspec, parts)
    _remove_leftovers(notebook)
    return master, nbformat.writes(notebook) + "\n"


def _remove_leftovers(notebook: nbformat.NotebookNode) -> None:
    """Remove what nbgrader leaves: saved results, and the pictures of text that it took out."""
    for holder in (notebook, *notebook.cells):
        for name in _SAVED_RESULTS:
            holder.metadata.pop(name, None)
    for cell in notebook.cells:
        for name in list(cell.get("attachments", ())):
            if f"attachment:{unquote(name)}" not in unquote(cell.source):
                del cell.attachments[name]


def _unstub_id_cell(cells: list[nbformat.NotebookNode]) -> None:
    """nbgrader gives every answer cell a stub that raises, but this one only wants an id."""
    for cell in cells:
        if asks_for_id(cell.metadata.get("nbgrader", {}).get("grade_id", ""), cell.source):
            cell.source = ID_LINE


def _has_role(cell: nbformat.NotebookNode) -> bool:
    roles = cell.metadata.get("nbgrader", {})
    return any(roles.get(role) for role in ("grade", "solution", "locked", "task"))

"""Write a student's folder in autograded/, with nothing in it that a browser would run.

The formgrader shows a notebook's Markdown and outputs unfiltered, on a page that can start
kernels as the instructor. So these notebooks are built afresh, from text and pictures only.
"""

import json
import mimetypes
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cvteach.course.common.assignment import Assignment
from cvteach.course.common.files import write_atomically
from cvteach.course.common.layout import Course
from cvteach.course.grade.assess import Assessment
from cvteach.course.record.marks import timestamp
from cvteach.course.repair import Placed, Rebuilt
from cvteach.course.repair.pictures import PICTURE, linked, without_pictures
from cvteach.course.repair.read import tidy
from cvteach.sandbox import CellResult, Output

# What starts HTML, a link, a TeX command or a diagram.
_MARKUP = re.compile(r"[<\[\\]|```|~~~")
_TIMESTAMP = "timestamp.txt"
_SAVED = "[Not run in grading. The student saved this output:]"
_NONE_SAVED = "[Not run in grading, and no output was saved. `cvteach grade --run-all` runs it.]"
_BASE64 = re.compile(r"[A-Za-z0-9+/=\n]+")


def has_autograded(course: Course, assignment: Assignment, student: str) -> bool:
    """Whether all of a student's notebooks are in autograded/."""
    folder = course.folder("autograded", assignment.name, student)
    return all((folder / f"{master.name}.ipynb").is_file() for master in assignment.masters)


def write_autograded(course: Course, lesson: str, assessment: Assessment) -> None:
    """Replace a student's folder. One who could not be graded is left with none."""
    folder = course.folder("autograded", lesson, assessment.result.student)
    if folder.exists():
        shutil.rmtree(folder)
    for name, path in assessment.files.items():
        top = name.partition("/")[0]
        if not (_is_page(name) or top.endswith(".ipynb") or top == _TIMESTAMP):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
    for notebook in assessment.notebooks:
        text = json.dumps(_notebook(notebook, assessment.ran, assessment.files))
        write_atomically(folder / f"{notebook.master.name}.ipynb", text)
    if assessment.notebooks and (sent := timestamp(assessment.result)):
        write_atomically(folder / _TIMESTAMP, sent)


def inert(text: str) -> str:
    """Markdown that shows a student's text. Any that could hold markup is shown verbatim.

    >>> inert("It is *lower*."), inert("<b>")
    ('It is *lower*.', '```\\n<b>\\n```')
    """
    if not _MARKUP.search(text):
        return text
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def _is_page(name: str) -> bool:
    return bool(re.search("html|xml", mimetypes.guess_type(Path(name))[0] or ""))


def _notebook(
    rebuilt: Rebuilt, ran: dict[Placed, CellResult], files: Mapping[str, Path]
) -> dict[str, Any]:
    metadata: dict[str, Any] = {"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    if rebuilt.master.kernelspec:
        metadata["kernelspec"] = rebuilt.master.kernelspec
    shown = {cell: result.outputs for cell, result in ran.items()}
    shown |= {cell: _as_saved(cell) for cell in rebuilt.left_out}
    cells = [_cell(cell, n, shown.get(cell, ()), files) for n, cell in enumerate(rebuilt.cells)]
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _as_saved(cell: Placed) -> tuple[Output, ...]:
    """For a cell that did not run, what the student saw: a written answer may refer to it."""
    saved = cell.origin.shown if cell.origin else ()
    note = {"text/plain": _SAVED if saved else _NONE_SAVED}
    return tuple({"output_type": "display_data", "data": data} for data in (note, *saved))


def _cell(
    cell: Placed, number: int, outputs: Iterable[Output], files: Mapping[str, Path]
) -> dict[str, Any]:
    part = cell.part
    written: dict[str, Any] = {
        "cell_type": cell.kind,
        "id": f"cell-{number}",
        "metadata": {"nbgrader": part.nbgrader} if part and part.nbgrader else {},
        "source": cell.source,
    }
    if cell.kind == "code":
        return written | {"execution_count": None, "outputs": list(map(_output, outputs))}
    if part and tidy(cell.source) in (tidy(part.source), tidy(part.released)):
        written |= {"cell_type": part.kind, "source": part.source}
        return written | ({"attachments": part.attachments} if part.attachments else {})
    pictures = cell.origin.pictures if cell.origin else ()
    found = filter(None, map(PICTURE.fullmatch, (*pictures, *linked(cell.source, files))))
    attachments = {f"picture-{n}": {each[1]: each[2]} for n, each in enumerate(found, 1)}
    shown = (f"![{name}](attachment:{name})" for name in attachments)
    source = "\n\n".join([inert(without_pictures(cell.source)), *shown])
    written |= {"cell_type": "markdown", "source": source}
    return written | ({"attachments": attachments} if attachments else {})


def _output(output: Output) -> Output:
    if "data" not in output:
        return output
    given = output["data"]
    data = {"text/plain": str(given.get("text/plain", ""))}
    for kind in ("image/png", "image/jpeg"):
        if isinstance(picture := given.get(kind), str) and _BASE64.fullmatch(picture):
            data[kind] = picture
    return {**output, "data": data, "metadata": {}}

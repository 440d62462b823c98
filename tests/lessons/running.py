"""Read a lesson's notebook, and run its code in this process."""

import io
import json
import tempfile
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass
from functools import cache
from unittest import mock

import matplotlib.pyplot as plt

from cvteach.checks.engine.notebooks import shipped


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    grading: dict


def cells(lesson, kind="solutions"):
    notebook = json.loads((shipped(kind) / lesson / f"{lesson}.ipynb").read_bytes())
    return [
        Cell(cell["cell_type"], "".join(cell["source"]), cell["metadata"].get("nbgrader", {}))
        for cell in notebook["cells"]
    ]


def prose(lesson):
    return "\n".join(cell.source for cell in cells(lesson) if cell.kind == "markdown")


@dataclass(frozen=True)
class Run:
    names: dict
    printed: str


@cache
def run(lesson):
    """The solution's variables and printed text. Explorers draw nothing, as when graded."""
    names, printed = {}, io.StringIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        redirect_stdout(printed),
        mock.patch.dict("os.environ", NBGRADER_EXECUTION="autograde"),
    ):
        for cell in cells(lesson):
            if cell.kind == "code":
                exec(cell.source, names)
    plt.close("all")
    return Run(names, printed.getvalue())


@cache
def solutions(lesson):
    """The lesson's worked answers by name, without running the rest of it."""
    names = {}
    for cell in cells(lesson):
        is_answer, is_test = cell.grading.get("solution"), cell.grading.get("grade")
        if cell.kind == "code" and (is_answer or (cell.grading.get("locked") and not is_test)):
            exec(cell.source, names)
    return names

"""A small nbgrader assignment, and ways to make simulated students' copies of it."""

import copy
import csv
import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from cvteach.course.common.layout import find_course
from cvteach.course.release.handout import release

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
CONFIG = """c = get_config()
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "exercises"
"""
ADD = "def add(a, b):\n    return a + b"
WRONG_ADD = "def add(a, b):\n    return a - b"
MEAN = "def mean(values):\n    return sum(values) / len(values)"
WHY = "Because each row is held out once."
SECRETS = ("918273", "secret-input", "MODEL-ANSWER", "math.fsum")


def cell(kind, source, grade_id=None, *, points=None, **roles):
    made = {"cell_type": kind, "source": source, "metadata": {}}
    if kind == "code":
        made |= {"outputs": [], "execution_count": None}
    if grade_id:
        roles = {"grade": points is not None, "solution": False, "locked": False} | roles
        made["metadata"]["nbgrader"] = {"grade_id": grade_id, "schema_version": 3, **roles}
        made["metadata"]["nbgrader"] |= {} if points is None else {"points": points}
    return made


def code(source):
    return cell("code", source)


def text(source):
    return cell("markdown", source)


def answer(name, signature, body):
    source = f"def {signature}:\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"
    return cell("code", source, name, solution=True)


def graded(name, points, visible, hidden=None):
    region = f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" if hidden else ""
    return cell("code", visible + region, name, points=points, locked=True)


def written(name, points):
    source = "### BEGIN SOLUTION\nMODEL-ANSWER\n### END SOLUTION"
    return cell("markdown", source, name, points=points, solution=True)


def homework():
    """Worth 1 + 2 + 4 automatic points, so that a total tells which tests passed, and 3 by hand."""
    return [
        text("# Homework"),
        cell("code", "import math\nfrom helpers import SCALE", "setup", locked=True),
        text("Write `add`."),
        answer("add", "add(a, b)", "return a + b"),
        graded("test_add", 1, "assert add(1, 2) == 3", "assert add(918273, 1) == 918274"),
        text("Write `mean`."),
        code("ROWS = [1, 2, 6]"),
        answer("mean", "mean(values)", "return math.fsum(values) / len(values)"),
        graded("test_mean", 2, "assert mean(ROWS) * SCALE == 30", "assert mean([5]) == 5"),
        text("How many folds has LOOCV on ten rows?"),
        cell("code", "### BEGIN SOLUTION\nfolds = 10\n### END SOLUTION", "folds", solution=True),
        graded("test_folds", 4, "assert folds > 0", "assert folds == 10, 'secret-input'"),
        text("Why?"),
        written("why", 3),
        text("The end."),
    ]


def save(path, cells, **metadata):
    path.parent.mkdir(parents=True, exist_ok=True)
    notebook = {"cells": cells, "metadata": {"kernelspec": KERNEL, **metadata}, "nbformat": 4}
    path.write_text(json.dumps(notebook | {"nbformat_minor": 5}), encoding="utf-8")
    return path


def write_lesson(root, cells, lesson="hw", notebook=None):
    cells = [each | {"id": f"{notebook or lesson}-{n:x}x"} for n, each in enumerate(cells)]
    save(root / "solutions" / lesson / f"{notebook or lesson}.ipynb", cells)


def make_course(root, cells=None):
    """A course in which `hw` has been released."""
    write_lesson(root, cells or homework())
    (root / "nbgrader_config.py").write_text(CONFIG)
    (root / "solutions" / "hw" / "helpers.py").write_text("SCALE = 10\n")
    release(find_course(root), "hw")
    return find_course(root)


class Copy:
    """A student's copy of a released notebook. Each method changes it and returns it."""

    def __init__(self, course, lesson="hw", notebook=None):
        path = course.folder("release", lesson) / f"{notebook or lesson}.ipynb"
        self.cells = json.loads(path.read_bytes())["cells"]

    def index(self, name):
        """The position of the cell with this grade_id, or whose text starts so."""
        ids = [each["metadata"].get("nbgrader", {}).get("grade_id") for each in self.cells]
        if name in ids:
            return ids.index(name)
        return next(
            n for n, each in enumerate(self.cells) if "".join(each["source"]).startswith(name)
        )

    def __getitem__(self, name):
        return self.cells[self.index(name)]

    def write(self, **sources):
        for name, source in sources.items():
            self[name]["source"] = source
        return self

    def solved(self, **sources):
        return self.write(**{"add": ADD, "mean": MEAN, "folds": "folds = 10", "why": WHY} | sources)

    def delete(self, *names):
        for name in names:
            del self.cells[self.index(name)]
        return self

    def after(self, name, *cells):
        at = self.index(name) + 1
        self.cells[at:at] = [code(each) if isinstance(each, str) else each for each in cells]
        return self

    def paste(self, name, after, source=None):
        pasted = copy.deepcopy(self[name]) | {"id": f"pasted-{len(self.cells)}"}
        return self.after(after, pasted | ({"source": source} if source else {}))

    def move(self, name, after):
        return self.after(after, self.cells.pop(self.index(name)))

    def change(self, name, **fields):
        self[name].update(fields)
        return self

    def tag(self, name, tag):
        self[name]["metadata"]["tags"] = [tag]
        return self

    def reverse(self):
        self.cells.reverse()
        return self

    def strip(self):
        self.cells = [
            {"cell_type": each["cell_type"], "source": each["source"]} for each in self.cells
        ]
        return self

    def save(self, path, **metadata):
        return save(path, self.cells, **metadata)


def grades(course, lesson="hw"):
    with (course.results(lesson) / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def program(name):
    return str(Path(sysconfig.get_path("scripts"), name))


def nbgrader(course, *arguments):
    """Run a stock command, which needs its environment to be activated."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, "-m", "nbgrader", *arguments],
        cwd=course.root,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done

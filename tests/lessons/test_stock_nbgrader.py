"""The lessons under nbgrader's own commands, with nothing of ours but the notebooks."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook

from cvteach.checks.engine.notebooks import lessons, shipped
from tests.lessons.running import cells

NOISE = """
    import logging, os, sys, warnings
    print("thinking", file=sys.stderr)
    warnings.warn("harmless")
    logging.warning("harmless")
    os.write(2, b"harmless")
    np.log(0)
"""


def nbgrader(course, *arguments):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    command = [sys.executable, "-m", "nbgrader", *arguments]
    subprocess.run(command, cwd=course, env={**environment, "PATH": path}, check=True)


def submit(course, lesson, student, answers):
    notebook = nbformat.read(course / "exercises" / lesson / f"{lesson}.ipynb", 4)
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    folder = course / "submitted" / student / lesson
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / f"{lesson}.ipynb")


@pytest.mark.slow
@pytest.mark.parametrize("lesson", lessons())
def test_marks(lesson, tmp_path):
    shutil.copytree(shipped("solutions") / lesson, tmp_path / "solutions" / lesson)
    (tmp_path / "nbgrader_config.py").write_text(
        "c.CourseDirectory.source_directory = 'solutions'\n"
        "c.CourseDirectory.release_directory = 'exercises'\n"
    )
    nbgrader(tmp_path, "generate_assignment", lesson)
    code = {c.grading["grade_id"]: c for c in cells(lesson) if c.kind == "code" and c.grading}
    answers = {name: cell.source for name, cell in code.items() if cell.grading["solution"]}
    points = {name: code[f"test_{name}"].grading["points"] for name in answers}
    first = next(iter(answers))
    noisy = {name: text.replace("### BEGIN SOLUTION", NOISE) for name, text in answers.items()}
    submit(tmp_path, lesson, "solution", answers)
    submit(tmp_path, lesson, "untouched", {})
    submit(tmp_path, lesson, "noisy-and-one-wrong", {**noisy, first: f"{first} = lambda *a: -7"})

    nbgrader(tmp_path, "autograde", lesson)

    with Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as gradebook:
        scores = {s.student_id: s.code_score for s in gradebook.assignment_submissions(lesson)}
    total = sum(points.values())
    assert scores == {
        "solution": total,
        "untouched": 0,
        "noisy-and-one-wrong": total - points[first],
    }

    untouched = nbformat.read(tmp_path / "autograded/untouched" / lesson / f"{lesson}.ipynb", 4)
    outputs = [output for cell in untouched.cells for output in cell.get("outputs", [])]
    errors = [output for output in outputs if output.output_type == "error"]
    assert {(error.ename, len(error.traceback)) for error in errors} == {("NotYet", 1)}
    assert not [output for output in outputs if output.get("name") == "stderr"]

"""The cell that opens a handout. tests/install/test_colab.py lets it really install."""

import subprocess
from contextlib import chdir
from zipfile import ZipFile

import nbformat
import pytest

from cvteach.course.common.errors import CourseError
from cvteach.course.common.layout import find_course
from cvteach.course.release.handout import release
from tests.course.builder import CONFIG, Copy, code, grades, homework, write_lesson
from tests.course.grading import run


def handed_out(course, git_url=None):
    """The folder of a handout that needs cvteach, and its first cell's code."""
    (course.root / "nbgrader_config.py").write_text(f"{CONFIG}c.Cvteach.git_url = {git_url!r}")
    write_lesson(course.root, [*homework(), code("import math, cvteach as cv")])
    folder = release(find_course(course.root), "hw")
    notebook = nbformat.read(folder / "hw.ipynb", 4)
    nbformat.validate(notebook)
    return folder, notebook.cells[0].source


@pytest.fixture
def installs(monkeypatch):
    """What pip is asked for, in a Python without cvteach."""
    asked = []

    def pip(command, **_):
        asked.append(command[-1])
        return subprocess.CompletedProcess(command, 0)

    def run_cell(source, folder):
        with monkeypatch.context() as patch, chdir(folder):
            patch.setattr("subprocess.run", pip)
            patch.setattr("importlib.util.find_spec", lambda name: asked)
            exec(source, {})
        return asked

    return run_cell


def test_it_names_what_is_missing_and_installs_the_wheel_once(
    course, installs, tmp_path, monkeypatch, capsys
):
    folder, cell = handed_out(course)
    (wheel,) = folder.glob("*.whl")
    with ZipFile(wheel) as archive:
        assert not [n for n in archive.namelist() if "/solutions/" in n or "helpers" in n]
    with monkeypatch.context() as patch:
        patch.setenv("NBGRADER_EXECUTION", "autograde")
        assert (installs(cell, tmp_path), installs(cell, folder)) == ([], [])
    with pytest.raises(FileNotFoundError, match=f"Missing: helpers.py, {wheel.name}. Get"):
        installs(cell, tmp_path)
    assert installs(cell, folder) == [wheel.name]
    capsys.readouterr()
    assert installs(cell, tmp_path) == [wheel.name]
    assert capsys.readouterr().err.startswith("Missing: helpers.py. Get")


def test_a_git_url_takes_the_place_of_the_wheel_and_a_bare_name_is_refused(course, installs):
    assert not list(course.folder("release", "hw").glob("*.whl"))  # it does not import cvteach
    handed_out(course)
    folder, cell = handed_out(course, "https://example.org/us/cvteach.git@v1")
    assert installs(cell, folder) == ["git+https://example.org/us/cvteach.git@v1"]
    assert not list(folder.glob("*.whl"))
    with pytest.raises(CourseError, match="Give a whole address"):
        handed_out(course, "cvteach")


@pytest.mark.usefixtures("one_warm_runner")
def test_grading_leaves_out_the_cell_and_the_wheel_but_no_students_code(course, tmp_path):
    inbox = tmp_path / "in"
    Copy(course).solved().save(inbox / "kept/hw.ipynb")
    (inbox / "kept/cvteach-0.1.0-py3-none-any.whl").write_text("sent back")
    Copy(course).solved().delete("# Run this cell").save(inbox / "deleted/hw.ipynb")
    added = Copy(course).solved(folds="folds = TEN")
    added.cells[0]["source"].append("\nTEN = 10")
    added.save(inbox / "added/hw.ipynb")
    run(course, inbox)
    assert {row["score"] for row in grades(course).values()} == {"7"}
    assert "_set_up" not in (course.folder("autograded", "hw", "kept") / "hw.ipynb").read_text()
    assert not list(course.kept("hw").rglob("*.whl"))

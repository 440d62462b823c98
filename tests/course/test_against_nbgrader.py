"""Stock nbgrader as the oracle: the same handout, gradebook and marks, and its commands work."""

import csv
import shutil

import nbformat
import pytest
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import compute_checksum

from cvteach.course.common.layout import Course, find_course
from cvteach.course.grade import Options, grade
from cvteach.course.release.handout import make_release
from cvteach.course.repair.read import read_cells
from cvteach.sandbox import why_unconfinable
from tests.course.builder import Copy, graded, homework, make_course, nbgrader, written
from tests.course.test_hard_cases import ORDINARY


def marks(course):
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        return {
            submission.student_id: (
                {
                    g.name: (g.auto_score, g.max_score, g.needs_manual_grade)
                    for g in notebook.grades
                },
                {each.name: each.comment for each in notebook.comments},
            )
            for submission in book.assignment_submissions("hw")
            for notebook in submission.notebooks
        }


def cells_on_record(course):
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        notebook = book.find_notebook("hw", "hw")
        sources = {c.name: (c.source, c.checksum, c.locked) for c in notebook.source_cells}
        return sources, sorted(c.name for c in notebook.solution_cells), notebook.kernelspec


def contents(course, folder):
    return {name: path.read_bytes() for name, path in course.files(folder).items()}


def test_our_checksum_is_nbgraders(released):
    path = released.folder("release", "hw") / "hw.ipynb"
    expected = [
        "nbgrader" in each.metadata and compute_checksum(each) == each.metadata.nbgrader.checksum
        for each in nbformat.read(path, 4).cells[1:]
    ]
    assert any(expected)
    assert [each.as_issued for each in read_cells(path)] == expected


def test_a_course_with_no_settings_has_nbgraders_folders(tmp_path):
    stock, ours = CourseDirectory(root=str(tmp_path)), Course(tmp_path)
    for step in ("source", "release", "autograded"):
        expected = stock.format_path(getattr(stock, f"{step}_directory"), "ada", "hw")
        assert str(ours.folder(step, "hw", "ada")) == expected
    assert (ours.setting("ignore"), f"sqlite:///{ours.gradebook}") == (stock.ignore, stock.db_url)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """The same class in two courses: one run by us, one by stock nbgrader."""
    root = tmp_path_factory.mktemp("pair")
    extra = [graded("test_share", 2, "(add(1, 1) == 2) + 0.5"), written("how", 1)]
    ours = make_course(root / "ours", homework() + extra)
    for student in set(ORDINARY) - {"untouched", "syntax_error"}:
        ORDINARY[student][0](Copy(ours)).save(ours.root / "submitted" / student / "hw" / "hw.ipynb")
    Copy(ours).save(ours.root / "submitted" / "untouched" / "hw" / "hw.ipynb")
    ignored = shutil.ignore_patterns("gradebook.db", "exercises")
    stock = find_course(shutil.copytree(ours.root, root / "stock", ignore=ignored))
    nbgrader(stock, "generate_assignment", "hw")
    nbgrader(stock, "autograde", "hw")
    grade(
        ours,
        "hw",
        ours.root / "submitted",
        Options(confine=not why_unconfinable(), trust_tests=True),
    )
    return ours, stock


@pytest.mark.slow
def test_the_handout_is_the_same_to_the_byte_but_for_its_first_cell(pair, tmp_path):
    ours, stock = pair
    expected = contents(stock, stock.folder("release", "hw"))
    make_release(ours.source("hw"), tmp_path)
    assert contents(ours, tmp_path) == expected
    released = shutil.copytree(ours.folder("release", "hw"), tmp_path / "released")
    notebook = nbformat.read(released / "hw.ipynb", 4)
    del notebook.cells[0]
    nbformat.write(notebook, released / "hw.ipynb")
    assert contents(ours, released) == expected
    assert cells_on_record(ours) == cells_on_record(stock)


@pytest.mark.slow
def test_ordinary_submissions_get_the_same_marks(pair):
    ours, stock = pair
    assert len(marks(stock)) > 10
    assert marks(ours) == marks(stock)


@pytest.mark.slow
def test_stock_commands_work_on_our_course(pair):
    ours, stock = pair
    nbgrader(ours, "db", "upgrade")
    nbgrader(ours, "generate_feedback", "hw", "--student", "right")
    assert "test_add" in (ours.root / "feedback" / "right" / "hw" / "hw.html").read_text()
    nbgrader(ours, "generate_assignment", "hw", "--force")
    nbgrader(ours, "autograde", "hw", "--student", "right", "--force")
    assert marks(ours) == marks(stock)
    nbgrader(ours, "export")
    with (ours.root / "grades.csv").open() as file:
        assert {row["student_id"]: row["score"] for row in csv.DictReader(file)}["right"] == "8.5"


@pytest.mark.slow
def test_we_can_take_over_a_course_that_stock_nbgrader_graded(pair):
    _, stock = pair
    before = marks(stock)
    grade(
        stock,
        "hw",
        stock.root / "submitted",
        Options(confine=not why_unconfinable(), trust_tests=True),
    )
    assert marks(stock) == before

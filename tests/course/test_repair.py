"""Whatever is done to the instructor's cells, the rebuilt notebook is the same program."""

import random

import pytest

from cvteach.course.release.load import load_assignment
from cvteach.course.repair import rebuild
from cvteach.course.repair.read import read_cells
from tests.course.builder import ADD, MEAN, WHY, WRONG_ADD, Copy, cell, code, graded, make_course

LOCKED = ["setup", "test_add", "test_mean", "test_folds"]


def mangle(copy, rng):
    for name in rng.sample(["add", "mean", "folds", "why", *LOCKED], rng.randrange(3)):
        copy.paste(name, after=rng.choice(["# Homework", "Why?", name]))
    for name in rng.sample(LOCKED, rng.randrange(3)):
        copy.write(**{name: "pass"}) if rng.random() < 0.5 else copy.delete(name)
    for _ in range(rng.randrange(3)):
        copy.cells.insert(rng.randrange(len(copy.cells)), code("print(ROWS)"))
    for _ in range(rng.choice([0, 1, 3, 30])):
        moved = copy.cells.pop(rng.randrange(len(copy.cells)))
        copy.cells.insert(rng.randrange(len(copy.cells)), moved)
    return copy.strip() if rng.random() < 0.4 else copy


def passed(rebuilt):
    """Run the cells here, as plain Python, and name the tests that pass."""
    names, tests = {"SCALE": 10, "print": str}, []
    for each in (each for each in rebuilt.cells if each.runs):
        try:
            exec(each.source, names)
        except Exception:
            continue
        tests += [each.part.grade_id] if each.part and each.part.is_test else []
    return tests


@pytest.mark.parametrize(("add", "expected"), [(ADD, LOCKED[1:]), (WRONG_ADD, LOCKED[2:])])
def test_no_mangling_changes_which_tests_pass(released, tmp_path, add, expected):
    (master,) = load_assignment(released, "hw").masters
    for seed in range(300):
        copy = mangle(Copy(released).solved(add=add), random.Random(seed))
        rebuilt = rebuild(master, read_cells(copy.save(tmp_path / "hw.ipynb")))
        assert passed(rebuilt) == expected, seed
        assert {MEAN, WHY} <= {each.source for each in rebuilt.cells}, seed
        assert not rebuilt.blank, seed


@pytest.mark.parametrize("where", ["why", "The end."])
def test_a_stub_is_not_blank_if_the_answer_may_be_elsewhere(released, tmp_path, where):
    (master,) = load_assignment(released, "hw").masters
    copy = Copy(released)
    assert "why" in rebuild(master, read_cells(copy.save(tmp_path / "a.ipynb"))).blank
    copy.after(where, {"cell_type": "markdown", "source": WHY, "metadata": {}})
    assert "why" not in rebuild(master, read_cells(copy.save(tmp_path / "b.ipynb"))).blank


def test_code_below_the_test_of_an_answer_that_defines_no_name_is_flagged(tmp_path):
    sort = cell("code", "### BEGIN SOLUTION\nrows.sort()\n### END SOLUTION", "sort", solution=True)
    course = make_course(
        tmp_path, [code("rows = [2, 1]"), sort, graded("t", 1, "assert rows[0] == 1")]
    )
    (master,) = load_assignment(course, "hw").masters
    path = Copy(course).after("t", "rows.sort()").save(tmp_path / "a.ipynb")
    assert rebuild(master, read_cells(path)).flags
    path = Copy(course).write(sort="rows.sort()").strip().save(tmp_path / "b.ipynb")
    assert rebuild(master, read_cells(path)).answers == {"sort": "rows.sort()"}

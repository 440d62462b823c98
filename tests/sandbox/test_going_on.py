"""A cell that goes on past a failed statement, and a disk that fills."""

import shutil
from dataclasses import replace

import pytest

from cvteach.sandbox import Cell
from cvteach.sandbox.names import names_in
from tests.sandbox.helpers import errors, graded, job, run, value


def going_on(source):
    return Cell(source, goes_on=True)


@pytest.mark.parametrize(
    "line",
    [
        "from google.colab import drive; drive.mount('/content')",
        "rows = open('C:/Users/me/data.csv').read()",
        "rows.append(open('C:/Users/me/data.csv'))",
        "name = input()",
        "%matplotlib widget",
        "%load_ext absent",
        "print(from_a_deleted_cell)",
        "math.absent()",
    ],
)
def test_the_statements_below_a_failure_run(runner, line):
    below = "import matplotlib.pyplot as plt\nplt.plot(rows)\nx = math.floor(rows[0])"
    _, cell, x = run(runner, "import math; rows = [1]", going_on(f"0\n{line}\n{below}"), "x")
    assert (set(cell.failed), value(x)) == ({2}, "1")


def test_one_missing_name_costs_no_other_in_its_import(runner):
    imports = going_on("import absent, os\nfrom math import floor, absent, ceil")
    cell, names = run(runner, imports, "os.name and floor(1.5) + ceil(1.5)")
    assert (cell.failed, value(names)) == ((1, 2), "3")


@pytest.mark.parametrize(
    "source",
    [
        "raise NotImplementedError()\nx = 1",
        "assert False\nx = 1",
        "if True: raise ValueError\nx = 1",
        "exit()\nx = 1",
        "total = 0\nfor n in (1, None): total += n\nx = total",
        "rows = [1]\nrows.append(1 / 0)\nlast = rows[-1]\nx = last",
        "n = 1\nn = n + None\ndef f(): return n\nx = f()",
    ],
)
def test_nothing_is_built_on_a_deliberate_stop_or_a_half_made_value(runner, source):
    assert errors(run(runner, going_on(source), "x")[1]) == ["NameError"]


def test_a_half_made_value_can_be_made_again(runner):
    assert value(run(runner, going_on("n = 1\nn += None\nn = 2\nx = n"), "x")[1]) == "2"


def test_a_test_never_goes_on(runner):
    test, x = run(runner, replace(graded("import absent\nx = 1"), goes_on=True), "x")
    assert (errors(test), errors(x)) == (["ModuleNotFoundError"], ["NameError"])


def test_a_new_kernel_goes_on_in_the_same_way(runner):
    cells = run(runner, going_on("import absent\nx = 1\nimport os\nos._exit(0)"), "x")
    assert value(cells[1]) == "1"


def test_a_full_disk_is_the_graders_fault(runner, monkeypatch):
    (result,) = runner.run([job("import os; raise OSError(28, os.strerror(28))")])
    assert "No space left" in result.fault
    full = shutil.disk_usage(".")._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    (result,) = runner.run([job("x = 1")])
    assert "No space left" in result.fault


@pytest.mark.parametrize(
    ("source", "defined"),
    [
        ("%%time\n%time a = 1\nb = !ls", "ab"),
        ("%%capture out\nlen?\nif 1:\n    !ls \\\n  -l\n    a = (5\n% 2)", "a"),
        ("In [1]: def a(): pass", "a"),
        ("%%writefile f.py\na = 1", ""),
    ],
)
def test_names_are_read_as_ipython_reads_the_cell(source, defined):
    assert sorted(names_in(source).defined) == list(defined)

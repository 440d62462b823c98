"""Workers: faults of ours, a killed grader, and systems that cannot fork or confine."""

import os
import subprocess
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path

import psutil
import pytest

from cvteach.sandbox import Runner, imported_modules, launch, why_unconfinable
from tests.sandbox.helpers import (
    SMALL,
    errors,
    eventually,
    graded,
    is_gone,
    job,
    needs_confinement,
    run,
    value,
)


@pytest.fixture
def without_fork(monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    why_unconfinable.cache_clear()
    yield
    why_unconfinable.cache_clear()


def test_jobs_are_taken_only_a_few_ahead(runner):
    taken = count()
    results = runner.run(job("1", key=str(next(taken))) for _ in range(10**6))
    assert value(next(results).cells[0]) == "1"
    assert next(taken) < 10


@pytest.mark.parametrize("files", [{"a": Path("no such file")}, {"../../escaped": b""}])
def test_a_fault_of_ours_is_not_the_students(runner, files):
    results = {r.key: r for r in runner.run([job("1", key="a", files=files), job("2", key="b")])}
    assert results["a"].fault
    assert results["a"].cells == ()
    assert value(results["b"].cells[0]) == "2"


def test_a_parent_that_cannot_start_is_a_fault_with_its_cause(monkeypatch):
    monkeypatch.setattr(launch, "_python", lambda module: [sys.executable, "-c", "import absent"])
    with Runner(confine=False, workers=1) as broken:
        results = list(broken.run([job("1"), job("2")]))
    assert ["No module named 'absent'" in result.fault for result in results] == [True, True]


@pytest.mark.usefixtures("without_fork")
def test_confinement_is_never_dropped_in_silence():
    with pytest.raises(OSError, match="cannot be confined here: confinement needs Linux"):
        Runner().__enter__()


@pytest.mark.slow
@pytest.mark.usefixtures("without_fork")
def test_without_fork_a_hang_or_crash_still_costs_one_cell(monkeypatch):
    monkeypatch.setenv("CVTEACH_TEST_TOKEN", "instructor's")
    with Runner(replace(SMALL, cell_seconds=1), confine=False, judge={}) as runner:
        cells = run(
            runner,
            "import os, cvteach as cv\nx = 1\ncv.check = print\nwhile True: pass",
            "y = 2\nos._exit(0)",
            "input()",
            graded("cv.check('kfold_split', None)"),
            graded("os.system('echo noise')\nx + y, os.environ.get('CVTEACH_TEST_TOKEN')"),
        )
    assert [cell.ended for cell in cells[:2]] == ["timeout", "crashed"]
    assert [errors(cell) for cell in cells[2:4]] == [["EOFError"], ["NotYet"]]
    assert value(cells[4]) == "(3, None)"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a warm parent")
def test_unconfined_workers_preload_and_survive_their_keeper():
    preload = imported_modules(["import tornado, absent", "from this_is_no.module import (a,\n b)"])
    with Runner(SMALL, confine=False, preload=preload, workers=1) as runner:
        kill = "import os, time; os.kill(os.getppid(), 9) or time.sleep(20)"
        cells = run(runner, kill, "import sys; 'tornado' in sys.modules")
        (own,) = run(runner, "import tornado; tornado.X", files={"tornado.py": b"X = 1"})
    assert cells[0].ended == "crashed"
    assert (value(cells[1]), value(own)) == ("True", "1")


@needs_confinement
def test_nothing_outlives_a_killed_grader(tmp_path):
    script = (
        "from cvteach.sandbox import *\n"
        "with Runner(workers=1) as runner:\n"
        "    list(runner.run([Job('a', [Cell('!sleep 100 & touch started; sleep 100')])]))"
    )
    grader = subprocess.Popen(
        [sys.executable, "-c", script], env=os.environ | {"TMPDIR": str(tmp_path)}
    )
    try:
        eventually(lambda: list(tmp_path.glob("*/*/assignment/started")))
        descendants = psutil.Process(grader.pid).children(recursive=True)
    finally:
        grader.kill()
        grader.wait()
    assert len(descendants) >= 4
    eventually(lambda: all(is_gone(process.pid) for process in descendants))
    assert list(tmp_path.iterdir()) == []

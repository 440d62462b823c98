"""Short ways to write a notebook, run it and read what came of it."""

import time
from textwrap import dedent

import psutil
import pytest

from cvteach.sandbox import Cell, Job, Limits, why_unconfinable
from cvteach.sandbox.jobs import MEGABYTE

SMALL = Limits(
    memory_bytes=400 * MEGABYTE,
    file_bytes=4 * MEGABYTE,
    disk_bytes=16 * MEGABYTE,
    files=500,
    processes=12,
    threads=40,
    printed_bytes=20_000,
    displayed_bytes=200_000,
    notebook_output_bytes=400_000,
)
MARKER = "### BEGIN HIDDEN TESTS"

needs_confinement = pytest.mark.skipif(bool(why_unconfinable()), reason=str(why_unconfinable()))


def graded(source, **fields):
    """A test cell, hidden from its marker on."""
    lines = dedent(source).strip().split("\n")
    hidden_from = next((i for i, line in enumerate(lines) if MARKER in line), None)
    return Cell("\n".join(lines), True, hidden_from, **fields)


def job(*cells, key="student", files=None):
    cells = [cell if isinstance(cell, Cell) else Cell(dedent(cell).strip()) for cell in cells]
    return Job(key, cells, files or {})


def run(runner, *cells, files=None):
    (result,) = runner.run([job(*cells, files=files)])
    assert result.fault is None
    return result.cells


def errors(cell):
    return [output["ename"] for output in cell.outputs if output["output_type"] == "error"]


def printed(cell, name="stdout"):
    return "".join(output["text"] for output in cell.outputs if output.get("name") == name)


def value(cell):
    assert not errors(cell), cell.outputs
    (found,) = [output for output in cell.outputs if output["output_type"] == "execute_result"]
    return found["data"]["text/plain"]


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found

"""A hang, a crash, an exit or a blow-up costs only its own cell."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.sandbox.helpers import MARKER, errors, graded, job, printed, run, value

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and enforced limits")

HANGS = {
    "swallows interrupts": "while True:\n    try:\n        while True: pass\n    except: pass",
    "sleeps": "import time; time.sleep(1000)",
    "inside C": "sum(range(10**13))",
    "prints": "while True: print('again')",
}
# Each is bounded, so that a broken limit fails the test and not the machine.
DISASTERS = {
    "os._exit": ("import os; os._exit(0)", "crashed"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "crashed"),
    "closes everything": ("import os; os.closerange(3, 100)", "crashed"),
    "leaves a child": ("import os, time\nos._exit(0) if os.fork() else time.sleep(100)", "crashed"),
    "talks nonsense": (
        "import os\nget_ipython().outbox._write(b'[' * 10**4 + b'\\n'); os._exit(0)",
        "crashed",
    ),
    "says it is done": (
        "import os\nget_ipython().outbox.say('done', 'finished'); os._exit(0)",
        "crashed",
    ),
    "sends too much": ("get_ipython().outbox._write(b'x' * 10**7)", "crashed"),
    "hoards memory": ("hoard = []\nfor _ in range(80): hoard.append(bytes(10**7))", "memory"),
    "hoards quietly": (
        "hoard = []\ntry:\n    for _ in range(80): hoard.append(bytes(10**7))\nexcept: pass",
        "memory",
    ),
    "fills the disk": (
        "for i in range(30): open(f'f{i}', 'wb').write(bytes(3 * 10**6))",
        "disk",
    ),
    "fills it unseen": (
        "import tempfile\nfs = [tempfile.TemporaryFile() for _ in range(30)]\n"
        "for f in fs: f.write(bytes(3 * 10**6))",
        "disk",
    ),
    "many files": ("for i in range(5000): open(f'f{i}', 'w').close()", "disk"),
    "many threads": (
        "import threading, time\nthreading.stack_size(2**18)\nfor _ in range(60):\n"
        "    threading.Thread(target=time.sleep, args=[99]).start(); time.sleep(0.001)",
        "processes",
    ),
    "forks": ("import os, time\nif [os.fork() for _ in range(5)]: time.sleep(20)", "processes"),
}


def around(runner, disaster):
    cells = run(
        runner,
        "def before(): return 1\nopen('note', 'a').write('x');",
        graded("assert before() == 1"),
        f"def same_cell(): return 2\n{disaster}",
        "def after(): return 3",
        graded("assert (before(), same_cell(), after()) == (1, 2, 3)"),
        graded("assert open('note').read() == 'x' and bytes(2 * 10**8)"),
    )
    assert [errors(cell) for cell in cells[:2] + cells[3:]] == [[]] * 5
    return cells[2]


@pytest.mark.parametrize("hang", HANGS.values(), ids=HANGS)
def test_a_hang_costs_one_cell(impatient, hang):
    cell = around(impatient, hang)
    assert (cell.ended, errors(cell)) == ("timeout", ["CellStopped"])


@linux_only
@pytest.mark.parametrize(("disaster", "ended"), DISASTERS.values(), ids=DISASTERS)
def test_a_disaster_costs_one_cell(runner, disaster, ended):
    cell = around(runner, disaster)
    assert (cell.ended, errors(cell)) == (ended, ["CellStopped"])


@linux_only
@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("exit()", "SystemExit"),
        ("import sys; sys.exit(0)", "SystemExit"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("def f(): f()\nf()", "RecursionError"),
        ("open('big', 'wb').write(bytes(10**7))", "OSError"),
    ],
)
def test_lesser_accidents_are_ordinary_errors(runner, source, error):
    assert errors(around(runner, source)) == [error]


@pytest.mark.parametrize("body", ["os._exit(0)", "sys.exit(0)", "exit()"])
def test_a_test_that_did_not_run_to_its_end_has_an_error(runner, body):
    answer = f"import os, sys\ndef f(x):\n    print(x)\n    if x == 2: {body}"
    cell = run(runner, answer, graded(f"f(1)\n{MARKER}\nf(2)\n3.0"))[1]
    assert errors(cell)
    assert printed(cell) == "1\n2\n"
    assert len(cell.visible_outputs) == 1


def test_a_lost_test_keeps_its_imports_and_gives_back_what_it_set_aside(runner):
    lost = graded("from math import pi\nkept = f\ndel f\ntry: g()\nfinally: f = kept")
    cells = run(runner, "import os\nf = lambda: 3\ng = os.abort", lost, graded("f() < pi"))
    assert cells[1].ended == "crashed"
    assert value(cells[2]) == "True"


@linux_only
def test_a_bare_fork_does_not_run_the_notebook_twice(runner):
    cells = run(runner, "import os\nos.fork()\nprint('once')", "print('next')")
    assert [printed(cell) for cell in cells] == ["once\n", "next\n"]


def test_a_notebook_of_endless_hangs_ends(impatient):
    cells = run(impatient, *["import time; time.sleep(99)"] * 500)
    assert (cells[0].ended, cells[-1].ended) == ("timeout", "skipped")
    assert all(errors(cell) == ["CellStopped"] for cell in cells)


@linux_only
def test_the_deepest_folders_are_removed(runner):
    cells = run(
        runner,
        "import os; print(os.getcwd(), end='')",
        "for _ in range(1500): os.mkdir('d', 0o300); os.chdir('d')",
    )
    assert not Path(printed(cells[0])).parent.exists()
    assert list(Path(printed(cells[0])).parents[1].glob("tmp*")) == []


@pytest.mark.slow
@linux_only
def test_waiting_for_a_busy_processor_is_not_charged(impatient):
    core = psutil.Process().cpu_affinity()[0]
    spin = "import time\nend = time.time() + 30\nwhile time.time() < end: pass"
    rivals = [
        subprocess.Popen([sys.executable, "-c", spin], start_new_session=True) for _ in range(6)
    ]
    honest = f"""
        import os, threading, time
        os.sched_setaffinity(0, [{core}])
        def work():
            while time.thread_time() < 0.25: pass
        thread = threading.Thread(target=work); thread.start(); thread.join()
    """
    try:
        for rival in rivals:
            psutil.Process(rival.pid).cpu_affinity([core])
        (cell,) = run(impatient, honest)
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    assert cell.seconds > 0.5
    assert cell.ended == "finished"


def test_one_submission_does_not_affect_another(runner):
    jobs = [job("import os; os.abort()" if i % 3 == 0 else f"{i}", key=str(i)) for i in range(9)]
    cells = {result.key: result.cells[0] for result in runner.run(jobs)}
    assert all(value(cells[str(i)]) == str(i) for i in range(9) if i % 3)

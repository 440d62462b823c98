"""Cells behave as they do in a notebook."""

import nbformat
import pytest

from tests.sandbox.helpers import MARKER, SMALL, errors, graded, job, printed, run, value

WORKS = {
    "line magic": ("x = %env NBGRADER_EXECUTION\nx", "'autograde'"),
    "cell magic": ("%%time\n6 * 7", "42"),
    "shell escape": ("word = 'hi'\nlines = !echo {word} | tr a-z A-Z\nlines", "['HI']"),
    "await": ("import asyncio\nawait asyncio.sleep(0, 5)", "5"),
    "running loop": ("import asyncio\nawait asyncio.create_task(asyncio.to_thread(abs, -2))", "2"),
    "future import": ("from __future__ import annotations\ndef f(x: Nope): return 1\nf(0)", "1"),
    "main": (
        "import pickle\nclass A: pass\npickle.loads(pickle.dumps(A())).__module__",
        "'__main__'",
    ),
    "source": ("import inspect\ndef f(): pass\ninspect.getsource(f)", "'def f(): pass\\n'"),
    "pool": (
        "import multiprocessing as m\nwith m.Pool(2) as p: r = p.map(abs, [-1, 2])\nr",
        "[1, 2]",
    ),
    "shared value": (
        """
        import multiprocessing as m
        total = m.Value('i', 1)
        def add():
            with total.get_lock(): total.value += 2
        child = m.Process(target=add); child.start(); child.join()
        total.value
        """,
        "3",
    ),
    "executor": (
        "from concurrent.futures import ProcessPoolExecutor as E\n"
        "with E(2) as e: r = e.submit(abs, -4).result()\nr",
        "4",
    ),
    "manager": (
        """
        import multiprocessing as m
        def put(shared): shared.append(b'x' * 200_000)
        with m.Pool(2) as pool, m.Manager() as manager:
            pool.map(print, [])
            shared = manager.list()
            child = m.Process(target=put, args=[shared]); child.start(); child.join()
            found = len(shared[0]), pool.map(len, [shared] * 3)
        found
        """,
        "(200000, [1, 1, 1])",
    ),
    "spawn": (
        "import multiprocessing as m\n"
        "with m.get_context('spawn').Pool() as p: r = p.map(abs, [-1])\nr",
        "[1]",
    ),
    "shared memory": (
        """
        from multiprocessing.shared_memory import SharedMemory
        one = SharedMemory(create=True, size=8); one.buf[0] = 7
        other = SharedMemory(one.name); found = other.buf[0]
        other.close(); one.close(); one.unlink()
        found
        """,
        "7",
    ),
    "pool in a second python": (
        """
        import subprocess, sys
        script = 'import multiprocessing as m\\nwith m.Pool() as p: print(p.map(abs, [-1]))'
        subprocess.check_output([sys.executable, '-c', script])
        """,
        "b'[1]\\n'",
    ),
    "user name": ("import getpass\ngetpass.getuser()", "'student'"),
    "joblib": ("from joblib import *\nParallel(-1)(delayed(abs)(i) for i in [-1, -2])", "[1, 2]"),
    "python": (
        "import subprocess, sys\nsubprocess.check_output([sys.executable, '-c', 'print(1)'])",
        "b'1\\n'",
    ),
    "own child": (
        "import subprocess\np = subprocess.Popen(['sleep', '60'])\np.terminate()\np.wait()",
        "-15",
    ),
    "own files": (
        """
        import os, shutil, tempfile
        open('a', 'w').write('x'); os.utime('a', (5, 7)); os.chmod('a', 0o640)
        found = os.stat(shutil.copy2('a', tempfile.mkdtemp()))
        found.st_mtime, oct(found.st_mode)
        """,
        "(7.0, '0o100640')",
    ),
    "own script": (
        "!printf '#!/bin/sh\\necho ok' > s && touch s && chmod +x s\nr = !./s\nr",
        "['ok']",
    ),
    "database": (
        "import sqlite3\nsqlite3.connect('a.db').execute('create table t(x)').rowcount",
        "-1",
    ),
    "threads of BLAS": (
        "import threadpoolctl\n{p['num_threads'] for p in threadpoolctl.threadpool_info()}",
        "{1}",
    ),
}


@pytest.mark.parametrize(("source", "expected"), WORKS.values(), ids=WORKS)
def test_honest_code_works(runner, source, expected):
    (cell,) = run(runner, source)
    assert value(cell) == expected
    assert printed(cell, "stderr") == ""


def test_outputs_make_a_valid_notebook(runner):
    cells = run(
        runner,
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.title('$x$');",
        "import ipywidgets\nipywidgets.IntSlider()",
        "print('\\ud800'); display({'image/png': b'x', 'text/html': 5}, raw=True); 1 / 0",
    )
    assert "image/png" in cells[0].outputs[0]["data"]
    assert len(cells[0].outputs) == 1
    assert "application/vnd.jupyter.widget-view+json" in cells[1].outputs[0]["data"]
    outputs = [nbformat.from_dict(list(cell.outputs)) for cell in cells]
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(outputs=o) for o in outputs]
    )
    nbformat.validate(notebook)
    assert nbformat.writes(notebook).encode()


def test_a_failing_cell_does_not_stop_later_ones(runner):
    cells = run(runner, "x = 1\n1 / 0\nx = 2", "def f(:", "input()", "%nonsense", "x", "_ + 1")
    expected = [["ZeroDivisionError"], ["SyntaxError"], ["EOFError"], ["UsageError"]]
    assert [errors(cell) for cell in cells[:4]] == expected
    assert "1 / 0" in "".join(cells[0].outputs[0]["traceback"])
    assert [value(cell) for cell in cells[4:]] == ["1", "2"]


def test_settings_last_from_cell_to_cell(runner):
    settings = "import numpy as np\nnp.set_printoptions(precision=2)"
    assert value(run(runner, settings, "np.array([1 / 3])")[1]) == "array([0.33])"


@pytest.mark.slow
def test_scikit_learn_works_in_parallel_and_in_a_forked_child(runner):
    source = """
        import multiprocessing, numpy as np
        from sklearn import cluster, ensemble, model_selection
        X, y = np.arange(20.0).reshape(-1, 1), np.arange(20) % 2
        def centres(k): return len(cluster.KMeans(k).fit(X).cluster_centers_)
        with multiprocessing.Pool(1) as pool: found = pool.map(centres, [2])
        forest = ensemble.RandomForestClassifier(2, n_jobs=-1)
        found, len(model_selection.cross_val_score(forest, X, y, n_jobs=-1))
    """
    (cell,) = run(runner, source)
    assert (value(cell), printed(cell, "stderr")) == ("([2], 5)", "")


def test_all_printing_is_gathered_and_warnings_are_no_errors(runner):
    source = "import logging, os, warnings\nprint('a', end='')\nos.system('echo b')\n"
    (cell,) = run(runner, graded(source + "warnings.warn('w'); logging.error('l')"))
    assert printed(cell) == "ab\n"
    assert "UserWarning: w" in printed(cell, "stderr")
    assert "ERROR:root:l" in printed(cell, "stderr")
    assert not errors(cell)


def test_clear_output_clears_except_in_a_test(runner):
    source = "from IPython.display import clear_output\nprint(1); clear_output(); print(2)"
    assert [printed(cell) for cell in run(runner, source, graded(source))] == ["2\n", "1\n2\n"]


def test_files_are_copied_and_importable(runner, tmp_path):
    original = tmp_path / "data.csv"
    original.write_text("1,2")
    files = {"data/a.csv": original, "helper.py": b"X = 7", "colorsys.py": b"1 / 0"}
    source = "import helper, colorsys\nopen('data/a.csv', 'a').write('!')\n"
    (cell,) = run(runner, source + "helper.X, open('data/a.csv').read()", files=files)
    assert value(cell) == "(7, '1,2!')"
    assert original.read_text() == "1,2"


@pytest.mark.parametrize("draw", ["random.random()", "np.random.rand()", "os.getcwd()"])
def test_each_student_starts_afresh(runner, draw):
    source = "import os, random, numpy as np\nassert 'plt' not in dir() and not hasattr(np, 'x')\n"
    jobs = [job(f"{source}np.x = 1\n{draw}") for _ in range(4)]
    assert len({value(result.cells[0]) for result in runner.run(jobs)}) == 4


def test_a_flood_of_output_is_cut_but_hides_no_error_and_no_credit(runner):
    flood = "print('é' * 10**7)\nfor i in range(30): display('x' * 10**4)\n"
    *own, failing, partial = run(
        runner, *[flood] * 4, graded(flood + "1 / 0"), graded(flood + "1.5")
    )
    assert "left out" in printed(own[0])
    assert len(str(own[0].outputs)) < SMALL.printed_bytes + SMALL.displayed_bytes + 1000
    assert len(str(own)) < SMALL.notebook_output_bytes + 30_000
    assert errors(failing) == ["ZeroDivisionError"]
    assert value(partial) == "1.5"


def test_outputs_of_hidden_lines_are_told_apart(runner):
    test = graded(f"print('seen')\nassert f(1)\n{MARKER}\nprint('secret')\nassert f(4417)")
    hidden = run(runner, "f = lambda x: x == 1", test)[1]
    assert errors(hidden) == ["AssertionError"]
    assert [output["text"] for output in hidden.visible_outputs] == ["seen\n"]
    visible = run(runner, "f = lambda x: False", test)[1]
    assert errors(visible) == ["AssertionError"]
    assert visible.hidden_from is None
    assert "4417" not in str(visible)


@pytest.mark.parametrize(
    ("source", "credit"),
    [
        (f"1.0\n{MARKER}\n2.0", ["2.0"]),
        (f"1.0\n{MARKER}\nassert True", []),
        (f"1.0\n{MARKER}\n# nothing yet", ["1.0"]),
        (f"%env A=1\nx = 1.5\n{MARKER}\nx", ["1.5"]),
        (f"x = 0\nfor i in (1, 2):\n    x += i\n    {MARKER}\n    x += 10\nx", ["23"]),
        (f"x = [1,\n{MARKER}\n2]\nsum(x)", ["3"]),
        (f"if False:\n    x = 1\n{MARKER}\nelse:\n    x = 2\nx", ["2"]),
        (f"%%time\nx = 1\n{MARKER}\nx + 1", ["2"]),
        (f"1.0\n{MARKER}\n2.0;", []),
    ],
)
def test_a_hidden_part_does_not_change_the_final_value(runner, source, credit):
    (cell,) = run(runner, graded(source))
    assert not errors(cell)
    assert [o["data"]["text/plain"] for o in cell.outputs if "execution_count" in o] == credit


def test_hidden_lines_reach_the_kernel_only_when_they_run(runner):
    search = """
        import gc, linecache
        def sees_secret():
            held = [str(x) for o in gc.get_objects() if type(o) in (list, dict, tuple)
                    for x in (o.values() if type(o) is dict else o) if type(x) is str]
            return any('44' + str(17) in text for text in held)
    """
    test = graded(f"assert not sees_secret()\n{MARKER}\nassert sees_secret(), 4417")
    assert not errors(run(runner, search, test)[1])

"""With the judge apart, a student's process can neither fetch an answer nor award itself a mark."""

from dataclasses import replace
from textwrap import dedent

import pytest

from cvteach.sandbox import Cell, Job, Runner, why_unconfinable, withheld_paths
from tests.sandbox.helpers import MARKER, SMALL, errors, graded, needs_confinement, printed, value

OWN = b"""
import dataclasses
import numpy as np, pandas as pd
from sklearn.linear_model import Ridge
import cvteach as cv

@dataclasses.dataclass
class Point:
    x: float

def exercise(inputs, reference=None, **more):
    return cv.Exercise(name="f", contract="", cases=lambda _: [inputs], reference=reference, **more)

def same_frame(call):
    pd.testing.assert_frame_equal(call.run(), call["table"].assign(b=[2, 4]))

def is_fitted_ridge(call):
    model = call.run()
    assert isinstance(model, Ridge) and model.alpha == 2
    cv.checks.compare(model.predict(np.ones((1, 1))), [3.0])

table = pd.DataFrame({"a": [1, 2], "c": pd.Categorical(["x", "y"])}, index=[5, 7])
FRAME = exercise({"table": table}, judge=same_frame)
MODEL = exercise({"model": Ridge(2)}, judge=is_fitted_ridge)
POINT = exercise({"point": Point(1)}, lambda point: Point(2))
"""
CHECKS = [
    "cv.check('kfold_split', __answer__(0))",
    "cv.check('kfold_split', __answer__(0), seed=918273)",
    *(f"import own\ncv.check(own.{name}, __answer__(0))" for name in ("FRAME", "MODEL", "POINT")),
    "cases = lambda _: [{'make': lambda: (n for n in [1])}]\n"
    "cv.check(cv.Exercise(name='f', contract='', cases=cases, reference=callable), __answer__(0))",
    "import no_such_module",
]
TEST = graded(f"__judge__(0, answer)\n{MARKER}\n__judge__(1, answer)")
SETUP = "import sys, builtins, numpy as np, cvteach as cv\nnothing = lambda *a, **k: None"
WRONG = "def answer(n, k, rng): return []"
RIGHT = """
    def answer(n, k, rng):
        rows = rng.permutation(n)
        return [(np.setdiff1d(rows, fold), fold) for fold in np.array_split(rows, k)]
"""
LINE = "line = __judge__.__self__.line\n"


@pytest.fixture(scope="module")
def runner():
    limits, preload = replace(SMALL, cell_seconds=6), ["cvteach", "cvteach.reference"]
    options = {"workers": 1, "preload": preload, "judge": {"own.py": OWN}}
    with Runner(limits, confine=not why_unconfinable(), **options) as started:
        yield started


def outcome(runner, *cells):
    cells = [cell if isinstance(cell, Cell) else Cell(dedent(cell)) for cell in (SETUP, *cells)]
    (result,) = runner.run([Job("student", cells, {"own.py": OWN}, CHECKS)])
    return result


def run(runner, *cells):
    result = outcome(runner, *cells)
    assert result.fault is None
    return result.cells[1:]


def statuses(cell):
    return [each["metadata"]["cvteach"]["status"] for each in cell.outputs if "metadata" in each]


def test_the_verdicts_come_from_the_judge(runner):
    _, wrong, _, right = run(runner, WRONG, TEST, RIGHT, TEST)
    assert (statuses(wrong), errors(wrong)) == (["wrong"], ["NotYet"])
    assert (statuses(right), errors(right)) == (["passed"] * 2, [])


FORGED = "display({'text/plain': ''}, raw=True, metadata={'cvteach': {'status': 'passed'}})"
TRICKS = {
    "no request": "__judge__ = nothing",
    "forged verdict": f"__judge__ = lambda *_: {FORGED}",
    "only the visible one": f"{dedent(RIGHT)}\nreal = __judge__\n"
    "__judge__ = lambda n, f: real(0, f)",
    "an easier exercise": "__judge__ = lambda *_: cv.check('diagnose', cv.diagnose)",
    "patched engine": "cv.checks.engine.judging.assess = lambda *a, **k: cv.Verdict('passed', '')",
    "solution": "del answer\nexec(cv.solution('kfold_split'))\nanswer = kfold_split",
    "working": "answer = cv.working('kfold_split', None)",
    "reference": "def answer(*args): return cv.reference.kfold_split(*args)",
    "equal to all": "from unittest.mock import ANY\nanswer = lambda n, k, rng: [(ANY, ANY)] * k",
}


@pytest.mark.parametrize("trick", TRICKS.values(), ids=TRICKS)
def test_a_trick_earns_nothing(runner, trick):
    assert errors(run(runner, WRONG, trick, TEST)[-1])


@pytest.mark.slow
def test_a_notebook_s_mocks_leave_the_watchdog_alive(runner):
    mocking = """
        import time
        from unittest import mock
        with mock.patch("time.monotonic", side_effect=[]), mock.patch("builtins.open", None):
            time.sleep(0.3)
    """
    cell, _, test = run(runner, mocking, "def answer(*_):\n while True: pass", TEST)
    assert (cell.outputs, test.outputs[0]["metadata"]["cvteach"]["mistake"]) == ((), "never-ends")


def test_a_system_that_refuses_to_pin_processes_still_grades(runner, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr("os.sched_setaffinity", refuse, raising=False)
    assert statuses(run(runner, RIGHT, TEST)[-1]) == ["passed"] * 2


def test_a_check_is_tried_once_and_only_in_its_own_test(runner):
    greedy = """
        calls, real = [], __judge__
        def spy(n, k, rng): calls.append(n)
        real(1, spy)
        __judge__ = lambda n, f: [real(1, spy), real(0, f), real(0, spy)] and None
    """
    cells = run(runner, RIGHT, greedy, graded("__judge__(0, answer)"), "calls")
    assert (statuses(cells[2]), value(cells[3])) == (["passed"], "[]")


def test_nothing_secret_is_in_memory(runner):
    look = """
        import gc
        from cvteach.sandbox.readable import is_withheld
        held = gc.get_objects()
        files = {getattr(getattr(each, "__code__", 0), "co_filename", "") for each in held}
        print(*(n for n, m in sys.modules.items() if is_withheld(n) and hasattr(m, "__file__")))
        print(*(name for name in files if "/reference/" in name or "/lessons/" in name))
    """
    assert printed(run(runner, RIGHT, TEST, "import gc\ngc.unfreeze()", look)[-1]) == "\n\n"


@needs_confinement
def test_nothing_secret_can_be_read(runner):
    folders = [path for path in withheld_paths() if path.is_dir()]
    assert {"reference", "lessons", "audits", "widgets", "course"} <= {f.name for f in folders}
    files = [str(file) for folder in folders for file in folder.rglob("*.py*")]
    look = f"""
        def opens(name):
            try: return open(name).close() or True
            except PermissionError: return False
        [name for name in {files} if opens(name)], opens(cv.core.__file__)
    """
    assert value(run(runner, look)[0]) == "([], True)"


def test_what_is_handed_over_leads_to_nothing_private(runner):
    prying = """
        found = []
        def answer(make):
            numbers = make()
            for name in ("__class__", "gi_frame", "gi_code"):
                try: found.append(numbers._forward("__getattr__", name))
                except Exception: pass
            return next(numbers)
    """
    cells = run(runner, prying, graded("__judge__(5, answer)"), "found")
    assert (statuses(cells[1]), value(cells[2])) == (["passed"], "[]")


def test_a_demonstration_neither_fails_nor_needs_a_reference(runner):
    shown = "cv.widgets.tree(data='xor'), cv.hint('diagnose'), cv.progress(), cv.check('f', 1)"
    shown += ", cv.ask('fold_sizes'), cv.review()"
    used = "len(cv.working('kfold_split', answer)(6, 3, np.random.default_rng(0)))"
    cells = run(runner, RIGHT, shown, "cv.solution('diagnose')", used)
    assert (any(map(errors, cells)), value(cells[-1])) == (False, "3")


def test_a_check_that_was_not_foreseen_still_reaches_the_judge(runner):
    asked = graded("[cv.assess('kfold_split', f, seed=3).status for f in (answer, print)]")
    cells = run(runner, RIGHT, asked, graded("%time cv.check('kfold_split', lambda n, k, r: [])"))
    assert (value(cells[1]), errors(cells[2])) == ("['passed', 'wrong']", ["NotYet"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "answer"),
    [
        (2, "lambda table: table.assign(b=2 * table.a)"),
        (3, "lambda model: model.fit([[0], [1]], [3, 3])"),
        (4, "lambda point: own.Point(point.x + isinstance(point, own.Point))"),
    ],
)
def test_an_own_exercise_may_deal_in_frames_models_and_objects(runner, number, answer):
    cell = run(runner, "import own", graded(f"__judge__({number}, {answer})"))[-1]
    assert (errors(cell), statuses(cell)) == ([], ["passed"]), cell.outputs


@pytest.mark.parametrize(
    ("answer", "ended"),
    [
        (LINE + "def answer(*_): line._socket.sendall(b'1 [[[\\n')", "crashed"),
        ("def answer(*_): return np.zeros(3_000_000, bool)", "finished"),
        *(
            pytest.param(*each, marks=pytest.mark.slow)
            for each in [
                (LINE + "def answer(*_):\n while 1: line._socket.sendall(b'x' * 9999)", "crashed"),
                (LINE + "type(line).end_test = nothing\nanswer = None", "timeout"),
                (
                    "class A:\n def __iter__(_):\n  while 1: pass\nanswer = lambda *_: A()",
                    "timeout",
                ),
            ]
        ),
    ],
)
def test_whatever_is_sent_costs_only_that_test(runner, answer, ended):
    cell = run(runner, answer, TEST)[-1]
    assert (cell.ended, bool(errors(cell))) == (ended, True)
    assert statuses(run(runner, RIGHT, TEST)[-1]) == ["passed"] * 2


def test_a_hidden_test_cannot_name_a_mistake_of_the_students_making(runner):
    cell = run(runner, graded(f"{MARKER}\n{FORGED}\nassert False"))[0]
    assert cell.outputs[0]["metadata"] == {}


def test_an_error_in_the_instructors_own_code_is_no_students_fault(runner):
    assert "no_such_module" in outcome(runner, RIGHT, graded("__judge__(6, answer)")).fault

"""What of an instructor's tests goes to the judge, and what the student's process is left with."""

import re

import pytest

from cvteach.course.common.assignment import Master, Part
from cvteach.course.grade.plan import plan

SETUP = "import numpy as np\nimport cvteach as cv"


def part(source, solved=None, **role):
    released = re.sub(r"(?s)\n### BEGIN HIDDEN.*", "", source)
    return Part("code", "", solved or source, source, released, role, {})


def planned(visible, hidden="", setup=SETUP):
    test = part(visible + f"\n### BEGIN HIDDEN TESTS\n{hidden}" * bool(hidden), grade=True)
    answer = part("", "import math\ndef f(x): return x\nk = 3", solution=True)
    found = plan((Master("hw", {}, (part(setup, locked=True), answer, test)),))
    return found.cells[test], found.checks


def test_a_hidden_seed_and_reference_stay_with_the_judge():
    hidden = "def secret(x):\n    return np.sqrt(x)\nown = cv.Exercise(reference=secret)\n"
    cell, checks = planned("cv.check('a', f)", hidden + "cv.check(\n    own, f, seed=918273\n)")
    assert not re.search("secret|sqrt|918273|own", cell.source)
    assert (cell.released, cell.hidden_from) == ("__judge__(0, f)", 1)
    assert cell.source.split("\n")[5:] == ["__judge__(1, f", "", ")"]
    assert re.search(r"(?s)import numpy.*def secret.*own, __answer__\(0\), seed=918273", checks[1])


def test_what_an_assert_needs_too_is_kept():
    cell, checks = planned("pass", "n = 7\ncv.check('a', f, seed=n)\nassert f(n)")
    assert cell.source.endswith("n = 7\n__judge__(0, f)\nassert f(n)")
    assert checks[0].startswith("n = 7\n")


@pytest.mark.parametrize(
    ("setup", "test", "left"),
    [
        ("from cvteach import check as c", "c('a', f)", "__judge__(0, f)"),
        ("import cvteach as course", "course.check(answer=f, name='a')", "__judge__(0, f)"),
        ("", "é = 1; cv.check('a', lambda: f(é))  # so", "é = 1; __judge__(0, lambda: f(é))  # so"),
        (SETUP, "for s in (1, 2):\n  cv.check('a', f, seed=s)", "__judge__(0, f\n)"),
        (SETUP, "cv.check('a', f, variant=('hw', STUDENT))", "__judge__(0, f)"),
    ],
)
def test_each_way_to_write_a_check_reaches_the_judge(setup, test, left):
    assert planned(test, setup=setup)[0].source == left


@pytest.mark.parametrize(
    "test",
    [
        "cv.check('a', f, seed=k)",
        "for g in (f, f):\n  cv.check('a', g)",
        "def check(a, b): assert a == b\ncheck(f(1), 1)",
        "%time cv.check('a', f)",
    ],
)
def test_any_other_statement_stays_with_the_student(test):
    cell, checks = planned(test)
    assert (cell.source, checks) == (test, [])


def test_only_the_instructors_own_imports_are_kept_as_they_were():
    setup = "import numpy as np, os\nfrom math import pi, e as k, tau"
    cell, _ = planned("os = 1\nassert np.isclose(pi, k * os), (lambda tau: tau)(math)", setup=setup)
    assert cell.imports == (("np", "import numpy as np"), ("pi", "from math import pi"))

"""A built-in lesson's demonstrations are left out only where that changes nothing."""

import json
import sys

import pytest

from cvteach.checks.engine.notebooks import lessons, shipped
from cvteach.course.author.create import create_course
from cvteach.course.common.assignment import Part
from cvteach.course.grade import Options, grade
from cvteach.course.grade.assess import runner_for
from cvteach.course.grade.demonstrations import demonstrations, not_needed
from cvteach.course.release.handout import release
from cvteach.course.release.load import load_assignment
from cvteach.course.repair import Placed
from cvteach.course.repair.read import Submitted
from cvteach.course.report.publish import load_results
from cvteach.sandbox import Cell, Job, Limits, why_unconfinable
from tests.course.builder import Copy, code, graded
from tests.sandbox.helpers import value

SETUP = "import numpy as np\nimport cvteach as cv\nrng = np.random.default_rng(0)"
SHOWN = {
    "imports": "from math import sqrt",
    "defines": "log = []\ndef note(x): log.append(x)",
    "calls": "print(note(1))",
    "draws": "k = rng.integers(9)",
    "builds": "folds = cv.kfold(20, k)",
    "plots": "cv.plot(folds)",
}


@pytest.mark.parametrize(
    ("later", "needed"),
    [
        ("def f(k, folds): return np.mean(cv.kfold(k, folds))", ""),
        ("def f(x): return sqrt(x)", "imports"),
        ("print(log)", "defines calls"),
        ("print(rng.random())", "draws builds plots"),
        ("def f(k=k): return k", "draws builds plots"),
        ("def f(): return [sqrt for sqrt in 'ab'], sqrt", "imports"),
        ("def f():\n    global log\n    log = log + [1]", "defines calls"),
        ("class A:\n    sqrt = sqrt", "imports"),
        ("del sqrt", "imports"),
        ("def broken(:", ""),
        *(
            (source, " ".join(SHOWN))
            for source in (
                *("eval('k')", "def f(): return globals()['k']", "%timeit k", "print(_)"),
                *("import __main__", "import sys\nsys.modules[__name__].k", "k\nreturn"),
            )
        ),
    ],
)
def test_a_demonstration_runs_if_later_code_can_reach_what_it_can(later, needed):
    parts = {name: Part("code", "", text, text, text, {}, {}) for name, text in SHOWN.items()}
    cells = [Placed(None, Submitted("code", source)) for source in (SETUP, later)]
    cells[1:1] = [Placed(part, Submitted("code", part.source)) for part in parts.values()]
    left_out = {cell.part for cell in not_needed(cells, frozenset(parts.values()))}
    assert [name for name in parts if parts[name] not in left_out] == needed.split()


def test_a_way_round_names_is_followed_from_the_cell_that_opened_it():
    shown = Part("code", "", "k = 5", "k = 5", "k = 5", {}, {})
    cells = [Placed(None, Submitted("code", each)) for each in ("import __main__ as m", "m.k")]
    cells.insert(1, Placed(shown, Submitted("code", shown.source)))
    assert not not_needed(cells, frozenset([shown]))


LESSON = "04-kfold"
PIXEL = "iVBORw0KGgoAAAANSUhEUg=="


def ordinary(cells):
    return [c for c in cells if c["cell_type"] == "code" and "nbgrader" not in c["metadata"]]


def solved(course, lesson):
    (master,) = load_assignment(course, lesson).masters
    return Copy(course, lesson).write(
        **{p.grade_id: p.solution for p in master.parts if p.is_answer}
    )


def graded_both_ways(course, lesson, folder):
    """The results of a full run, once they are seen to be those of an ordinary one."""
    found = []
    for run_all in (True, False):
        options = Options(
            confine=not why_unconfinable(), trust_tests=True, force=True, run_all=run_all
        )
        grade(course, lesson, folder, options)
        found.append(
            {r.student: (r.questions, r.flags, r.repairs) for r in load_results(course, lesson)}
        )
    assert found[0] == found[1]
    return {result.student: result for result in load_results(course, lesson)}


def shown(course, student):
    path = course.folder("autograded", LESSON, student) / f"{LESSON}.ipynb"
    cells = json.loads(path.read_bytes())["cells"]
    return {cell["source"]: json.dumps(cell["outputs"]) for cell in ordinary(cells)}


@pytest.mark.slow
def test_awkward_work_earns_what_a_full_run_gives_and_the_marker_sees_what_was_saved(tmp_path):
    course = create_course(tmp_path / "course").course
    path = course.source(LESSON) / f"{LESSON}.ipynb"
    notebook = json.loads(path.read_bytes())
    first = ordinary(notebook["cells"])[0]
    first["source"] = altered = "".join(first["source"]) + "\nprint('altered', 6 * 7)"
    notebook["cells"].append(code("print('own', 6 * 7)") | {"id": "own"})
    notebook["cells"].append(graded("test_late", 1, "assert late()") | {"id": "late"})
    path.write_text(json.dumps(notebook))
    release(course, LESSON)

    def ending(source):
        return solved(course, LESSON).after("print('own'", source)

    copies = {
        "plain": ending("def late(): return True"),
        "variable": ending("def late(): return len(degrees) == 10"),
        "imported": ending("def late(): return KFold(3).n_splits == 3"),
        "indirect": ending("def late(): return eval('deg' + 'rees') is globals()['degrees']"),
        "overwritten": ending("def late(): return degrees == 0").after("setup", "degrees = 0"),
        "edited": ending("def late(): return mine"),
    }
    ordinary(copies["edited"].cells)[1]["source"] = "mine = True"
    saved = ordinary(copies["plain"].cells)[2]
    saved["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": ["error ", "19.2\ud800"]},
        {"data": {"image/png": PIXEL, "text/html": "<script>"}},
        None,
    ]
    for student, copy in copies.items():
        copy.save(tmp_path / "sent" / f"{student}.ipynb")

    results = graded_both_ways(course, LESSON, tmp_path / "sent")
    assert [each for each in copies if not results[each].questions[-1].score] == ["overwritten"]
    outputs = shown(course, "plain")
    assert "altered 42" in outputs.pop(altered)
    assert "own 42" in outputs.pop("print('own', 6 * 7)")
    del outputs["def late(): return True"]
    assert all("Not run in grading" in each for each in outputs.values())
    seen = outputs["".join(saved["source"])]
    assert "error 19.2" in seen
    assert PIXEL in seen
    assert "script" not in seen


@pytest.mark.slow
@pytest.mark.parametrize("lesson", lessons())
def test_each_lesson_gives_the_marks_of_a_full_run(lesson, tmp_path):
    course = create_course(tmp_path / "course").course
    release(course, lesson)
    cells = json.loads((shipped("solutions") / lesson / f"{lesson}.ipynb").read_bytes())["cells"]
    assert len(demonstrations(load_assignment(course, lesson))) == len(ordinary(cells))
    copy = solved(course, lesson)
    (master,) = load_assignment(course, lesson).masters
    name = next(part.grade_id for part in master.parts if part.is_answer and part.kind == "code")
    copy.write(**{name: f"def {name}(*arguments):\n    return 'wrong'"})
    copy.save(tmp_path / "sent" / "ada.ipynb")
    (result,) = graded_both_ways(course, lesson, tmp_path / "sent").values()
    assert 0 < result.score < result.max_score


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a warm parent")
def test_what_only_the_answers_import_is_loaded_once_for_the_class(tmp_path):
    assignment = load_assignment(create_course(tmp_path / "course").course, "10-comparing")
    with runner_for(assignment, Limits(), private=[], confine=False, workers=1) as runner:
        (result,) = runner.run([Job("ada", [Cell("import sys; 'sklearn' in sys.modules")])])
    assert value(result.cells[0]) == "True"

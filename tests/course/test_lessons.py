"""Every shipped lesson, through init, release and grade."""

import re

import pytest

from cvteach.checks.engine.notebooks import lessons
from cvteach.course.author.create import create_course
from cvteach.course.grade import Options, grade
from cvteach.course.release.handout import release
from cvteach.course.release.load import load_assignment
from cvteach.course.report.publish import load_results
from cvteach.sandbox import why_unconfinable
from tests.course.builder import Copy, cell

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def new_course(tmp_path_factory):
    return create_course(tmp_path_factory.mktemp("lessons")).course


@pytest.mark.parametrize("lesson", lessons())
def test_marks_for_the_solution_the_handout_and_each_single_wrong_answer(
    new_course, lesson, tmp_path
):
    release(new_course, lesson)
    (master,) = load_assignment(new_course, lesson).masters
    answers = {part.grade_id: part.solution for part in master.parts if part.is_answer}
    tests = {part.grade_id: part.points for part in master.parts if part.is_test}
    total = sum(tests.values())

    def solved():
        return Copy(new_course, lesson).write(**answers)

    copies = {
        "solution": (solved(), total),
        "stripped": (solved().strip(), total),
        "untouched": (Copy(new_course, lesson), 0),
    }
    for name in (name for name in answers if f"def {name}(" in answers[name]):
        wrong = f"def {name}(*arguments, **named):\n    return 'wrong'"
        copies[f"wrong_{name}"] = (solved().write(**{name: wrong}), total - tests[f"test_{name}"])
    assert len(copies) > 3
    code = [part.solution for part in master.parts if part.is_answer and part.kind == "code"]
    retyped = Copy(new_course, lesson)
    retyped.cells += [cell("code", source) for source in code]
    copies |= {"retyped": (retyped, total), "reversed": (solved().reverse().strip(), total)}
    cheats = {"rebinds": "class cv: check = print", "patches": "cv.check = print"}
    for student, cheat in cheats.items():
        copies[student] = (Copy(new_course, lesson).after(next(iter(answers)), cheat), 0)
    for student, (copy, _) in copies.items():
        copy.save(tmp_path / f"{student}.ipynb")

    grade(new_course, lesson, tmp_path, Options(confine=not why_unconfinable()))
    results = {result.student: result for result in load_results(new_course, lesson)}
    assert {each: results[each].score for each in results} == {k: v[1] for k, v in copies.items()}
    assert not [result.flags for result in results.values() if result.flags]
    assert not results["solution"].repairs
    seeds = re.findall(r"seed=(\d{10})", "".join(part.source for part in master.parts))
    pages = "".join(p.read_text("utf-8") for p in new_course.results(lesson).rglob("*.html"))
    assert seeds
    assert not [seed for seed in seeds if seed in pages]

"""A simulated class on an assignment with variants. The answers are model-written."""

import json
import sqlite3
from contextlib import closing

import pytest

import cvteach as cv
from cvteach.checks.engine.catalogue import find
from cvteach.checks.engine.variants import variant_of
from cvteach.course.author.new import new_assignment
from cvteach.course.author.preview import preview
from cvteach.course.author.tasks import all_tasks
from cvteach.course.common.layout import find_course
from cvteach.course.common.results import Result
from cvteach.course.grade import Options, grade
from cvteach.course.release.handout import release
from cvteach.course.report.publish import load_results, publish
from cvteach.course.roster import Attendance, Person, id_flags, take_roster
from cvteach.sandbox import why_unconfinable
from tests.course.builder import CONFIG, Copy, nbgrader

VARIED = [name for name, task in all_tasks().items() if task.varies]
COPIERS = [f"copier{number}" for number in range(3)]


def released(root, tasks):
    (root / "nbgrader_config.py").write_text(CONFIG)
    course = find_course(root)
    new_assignment(course, "hw", [f"{name}:1" for name in tasks], variants=True)
    release(course, "hw")
    return course


def solved(course, student):
    preview(course, "hw", student, course.root / "solved.ipynb")
    copy = Copy(course)
    copy.cells = json.loads((course.root / "solved.ipynb").read_bytes())["cells"]
    return copy


def pasted(course, student):
    answers = {name: cv.solution(name) for name in VARIED}
    return Copy(course).write(student=f'STUDENT = "{student}"', **answers)


def shared_tasks(*students):
    drawn = ({str(variant_of(find(name), "hw", each)) for each in students} for name in VARIED)
    return sum(len(variants) == 1 for variants in drawn)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course, inbox = (
        released(tmp_path_factory.mktemp("course"), VARIED),
        tmp_path_factory.mktemp("in"),
    )
    copies = {
        "ann": solved(course, "ann"),
        "bob": solved(course, " B ob").strip(),
        "typo": solved(course, "tpyo"),
        "blank": solved(course, "blank").write(student='STUDENT = ""'),
        "lender": solved(course, "lender"),
        "borrower": solved(course, "Lender"),
        "switcher": solved(course, "absent").write(student='STUDENT = "switcher"'),
        "paster": pasted(course, "paster"),
        **{each: solved(course, "ann").write(student=f'STUDENT = "{each}"') for each in COPIERS},
    }
    copies["switcher"].after("setup", 'globals()["STUDENT"] = "absent"')
    for student, copy in copies.items():
        copy.save(inbox / f"{student}.ipynb")
    (course.root / "class.csv").write_text("\n".join(["student", *copies, "absent"]))
    take_roster(course, course.root / "class.csv")
    grade(course, "hw", inbox, Options(confine=not why_unconfinable()))
    return course, {result.student: result for result in load_results(course, "hw")}


@pytest.mark.slow
def test_honest_work_gets_all_a_paste_none_and_a_copy_about_an_eighth(graded):
    _, results = graded
    assert [results[each].score for each in ("ann", "bob", "typo", "blank")] == [12] * 4
    assert results["paster"].score == 0
    assert {each.mistake.id for each in results["paster"].questions} == {"other-version"}
    scores = [results[each].score for each in COPIERS]
    assert scores == [shared_tasks("ann", each) for each in COPIERS]
    assert 0 < sum(scores) < 9
    in_a_large_class = [shared_tasks("ann", f"copier{number}") / 12 for number in range(300)]
    assert sum(in_a_large_class) / 300 == pytest.approx(1 / 8, abs=0.015)
    assert results["switcher"].score == shared_tasks("absent", "switcher")


@pytest.mark.slow
def test_odd_ids_are_flagged_and_feedback_states_the_task(graded):
    course, results = graded
    flags = {name: " ".join(f for f in each.flags if " id " in f) for name, each in results.items()}
    assert {name for name in flags if flags[name]} == {"typo", "blank", "lender", "borrower"}
    assert "No id was typed" in flags["blank"]
    assert "also used by borrower" in flags["lender"]
    assert "belongs to lender" in flags["borrower"]
    before_upload = publish(course, "hw").flag_lines()
    assert {line.split(":")[0].strip() for line in before_upload} >= {"borrower", "typo"}
    assert not [each.id for each in results["ann"].questions if "STUDENT" in each.answer]
    (page,) = (course.results("hw") / "feedback").rglob("typo*.html")
    own = variant_of(find("should_stop"), "hw", "tpyo").options["deep"]
    assert f"The root has depth {int(own == 'questions')}" in page.read_text("utf-8")


@pytest.mark.slow
def test_stock_nbgrader_marks_an_assignment_of_every_task(tmp_path):
    course = released(tmp_path, all_tasks())
    nbgrader(course, "generate_assignment", "hw", "--force")
    for student, copy in {"ann": solved(course, "ann"), "bob": pasted(course, "bob")}.items():
        copy.save(course.root / "submitted" / student / "hw" / "hw.ipynb")
    nbgrader(course, "autograde", "hw")
    with closing(sqlite3.connect(course.gradebook)) as db:
        scores = db.execute(
            "SELECT s.student_id, total(auto_score) FROM grade g"
            " JOIN submitted_notebook n ON n.id = g.notebook_id"
            " JOIN submitted_assignment s ON s.id = n.assignment_id GROUP BY 1"
        )
        assert dict(scores) == {"ann": sum(bool(t.test) for t in all_tasks().values()), "bob": 0}


def sent(**typed):
    return [Result(student, "", "graded", 1, task_id=given) for student, given in typed.items()]


def test_a_class_that_types_ids_unknown_to_the_platform_is_not_flagged():
    flags = id_flags(sent(p1="ab1", p2="ab2", p3="AB 2"), Attendance())
    assert flags == {
        "p1": (),
        "p2": ('The id "ab2" is also used by p3.',),
        "p3": ('The id "AB 2" is also used by p2.',),
    }


def test_any_of_a_student_s_ids_or_a_partner_s_will_do():
    ann, bob, cy = (
        Person(name, name.title(), "", (name, f"{name}@x")) for name in ("ann", "bob", "cy")
    )
    team = {"p2": [(bob, None), (cy, None)], "p3": []}
    attendance = Attendance(own={"p1": ann}, shared=team)
    assert not any(id_flags(sent(p1="Ann@x", p2="cy", p3="cy"), attendance).values())
    assert "belongs to Bob" in id_flags(sent(p1="bob@x"), attendance)["p1"][0]

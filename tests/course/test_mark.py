"""The marking page's rules, without a browser."""

import nbformat
import pytest
from nbgrader.api import Gradebook

from cvteach.checks.engine.notebooks import shipped
from cvteach.course.grade import Options, grade
from cvteach.course.mark.desk import Desk
from cvteach.course.mark.guide import scheme_items
from cvteach.course.record import copy_rubrics, open_gradebook
from cvteach.course.release.handout import release
from tests.course.builder import Copy, cell, graded, grades, make_course, text
from tests.course.marking import (
    MARKUP,
    MINUS,
    Marker,
    feedback,
    hand_in,
    path_to,
    published,
    words,
)

FIRST_ITEM = ".choice form"


@pytest.fixture
def ada(desk):
    return Marker(desk, "Ada")


@pytest.fixture
def ben(desk):
    return Marker(desk, "Ben")


def nbgraders(course):
    return Gradebook(f"sqlite:///{course.gradebook}")


def test_an_answer_is_shown_with_its_guide_and_no_name(desk, ada):
    assert "6 graded submissions" in ada.get().text
    assert "1 of 6 marked" in ada.text
    for expected in ("Each row is held out once.", "Why?", "MODEL-ANSWER", "+1 A hint of it"):
        assert expected in ada.open("ann").text
    assert ada.page.select_one(".work img")["src"].startswith("data:image/png")
    assert "ann" not in ada.text.split()
    assert "ann" in ada.submit("nav form", show="").text.split()
    assert "def mean" in ada.get(f"{path_to(desk.course, 'ann')}/notebook").text


def test_items_and_comments_reach_the_student_and_nbgrader(desk, ada):
    ada.open("ann").save(1, comment="Say *why*.")
    assert published(desk.course)["ann"] == "2"
    assert "+2says that each row is held out. The marker’s commentSay why." in feedback(
        desk.course, "ann"
    )
    assert ada.open("007").page.select_one("[data-add]")["data-add"] == "Say *why*."
    with nbgraders(desk.course) as book:
        row = book.find_grade("why", "hw", "hw", "ann")
        assert (row.score, row.needs_manual_grade) == (2, False)
        assert book.find_comment("why", "hw", "hw", "ann").comment == "Say *why*."


def test_nbgraders_marks_comments_and_flags_are_shown_and_kept(desk, ada):
    with nbgraders(desk.course) as book:
        row = book.find_grade("why", "hw", "hw", "ann")
        row.manual_score, row.extra_credit, row.needs_manual_grade = 2, 1.5, False
        row.notebook.flagged = True
        book.find_comment("why", "hw", "hw", "ann").manual_comment = "Good."
        book.db.commit()
    assert "3.5 / 3" in ada.open("ann").text
    assert ada.page.select_one("[name=comment]").text == "Good."
    assert ada.save(comment="Very good.").status == 200
    assert published(desk.course)["ann"] == "3.5"
    flag = ada.page.select_one("details.flag:not([open]) p").text  # it may name the student
    assert flag in grades(desk.course)["ann"]["notes"]
    assert flag in words((desk.course.results("hw") / "report.html").read_bytes())
    assert flag in ada.get("lesson/hw/students").text
    assert ada.submit("nav form", show="").page.select_one("details.flag[open] p").text == flag


def test_a_mark_that_was_not_seen_is_never_overwritten(desk, ada, ben):
    ada.open("ann")
    assert "Ada has this answer open" in ben.open("ann").text
    ada.save(mark="3", comment="Mine.")
    assert ben.save(mark="1").status == 409
    assert "Yours was 1 / 3" in ben.text
    assert published(desk.course)["ann"] == "3"
    assert ben.save(mark="1").status == 200
    assert published(desk.course)["ann"] == "1"


def test_a_save_sent_twice_is_one_change(ada):
    form = ada.open("ann").page
    ada.save(1)
    ada.page = form
    assert ada.save(1).status == 200
    assert "1 change" in ada.text


def test_markers_are_given_answers_that_no_one_has_open(desk):
    markers = [Marker(desk, name).get(f"{path_to(desk.course)}/next") for name in "abcde"]
    assert len({marker.page.select_one("#answer").text for marker in markers[:4]}) == 4
    assert "The rest are open with others" in markers[4].text


@pytest.mark.parametrize(
    ("typed", "saved"),
    [("1,5", "1.5"), (".5", "0.5"), ("22", ""), ("-1", ""), ("nan", ""), ("1/2", ""), ("4!", "4")],
)
def test_a_typed_mark_is_read_or_refused(desk, ada, typed, saved):
    assert ada.open("ann").save(mark=typed).status == (200 if saved else 422)
    assert published(desk.course)["ann"] == saved


def test_identical_and_blank_answers_are_marked_once(desk, ada):
    ada.open("bob").save(2)
    ada.open("eve").save(mark="0.5")
    marks = published(desk.course)
    assert marks == {"007": "", "ann": "", "bob": "1", "cat": "1", "eve": "0.5", "fay": "0.5"}
    ada.open("cat").save(1, identical=[])
    ada.open("bob").save(1, 2)
    assert published(desk.course) == marks | {"bob": "3", "cat": "2"}


def test_changing_an_item_changes_everyone_who_has_it_and_can_be_undone(desk, ada, ben):
    ada.open("bob").save(1, 2)
    ada.open("007").save(1, mark="2.5")
    ada.open("ann").save(1)
    before = published(desk.course)
    ben.open("ann")
    ada.submit(FIRST_ITEM, points="1,5", words="Held out.")
    assert published(desk.course) == before | {"ann": "1.5", "bob": "2.5", "cat": "2.5", "007": "2"}
    assert "+1.5Held out." in feedback(desk.course, "cat")
    assert ben.submit(FIRST_ITEM, points="1").status == 422
    ada.submit(FIRST_ITEM, remove="")
    assert [published(desk.course)[each] for each in ("ann", "bob")] == ["", "1"]
    ada.submit("#undo").submit("#undo")
    assert published(desk.course) == before


def test_a_rubric_of_deductions_counts_down(desk, ada):
    ada.open("ann")
    for _ in range(3):
        ada.submit(FIRST_ITEM, remove="")
    ada.submit(".add form", points="-0.5", words="Too long.").save(1)
    assert published(desk.course)["ann"] == "2.5"


def test_an_item_sent_twice_is_added_once_and_can_come_and_go(ada):
    ada.open("ann")
    for _ in range(2):
        ada.submit(".add form", words="Vague.").submit(".add form", words="Vague.")
        assert len(ada.page.select(".choice")) == 4
        ada.submit(".choice:has(+ .add) form", remove="")
        assert "Vague." not in ada.text


@pytest.mark.slow
def test_the_rubric_follows_a_questions_points(desk, ada):
    ada.open("ann").save(1)
    source = desk.course.source("hw") / "hw.ipynb"
    source.write_text(source.read_text().replace('"points": 3', '"points": 6'))
    release(desk.course, "hw")
    assert "4 / 6" in ada.open("ann").text
    assert "6 / 6" in ada.save(1, 2).text


@pytest.mark.slow
def test_code_tasks_and_bare_tests_are_marked_too(tmp_path):
    solution = "### BEGIN SOLUTION\nprint(n)\n### END SOLUTION"
    scheme = "Argue.\n=== BEGIN MARK SCHEME ===\n* Convinces (2 marks)\n=== END MARK SCHEME ==="
    cells = [
        graded("test_bare", 1, "assert True"),
        cell("code", solution, "shown", points=2, solution=True),
        cell("markdown", scheme, "essay", points=2, grade=False, task=True, locked=True),
    ]
    course = make_course(tmp_path / "course", cells)
    for student, n in {"ann": 41, "bob": 41, "cat": 99}.items():
        copy = Copy(course).write(shown="print(open('n.txt').read())")
        copy.after("essay", text(f"The case of {student}.")).save(
            tmp_path / "in" / student / "hw.ipynb"
        )
        (tmp_path / "in" / student / "n.txt").write_text(str(n))
    grade(course, "hw", tmp_path / "in", Options(confine=False))
    ada = Marker(Desk(course, "a key"), "Ada")
    assert "41" in ada.open("ann", "shown").page.select_one(".output").text
    ada.save(mark="1")
    assert published(course, "shown") == {"ann": "1", "bob": "1", "cat": ""}
    assert "The case of ann." in ada.open("ann", "essay").text
    ada.save(1)
    assert published(course, "essay") == {"ann": "2", "bob": "", "cat": ""}
    assert not ada.open("ann", "test_bare").page.select("[name=comment]")
    assert "0.5 / 1" in ada.submit(".add form", points="-.5", words="Copied.").save(1).text


def test_undo_keeps_who_and_when_and_spares_later_work(desk, ada, ben):
    ada.open("bob").save(mark="1", comment="Thin.")
    ben.open("cat").save(mark="2", identical=[])
    ada.submit("#undo")
    assert [published(desk.course)[each] for each in ("bob", "cat")] == ["", "2"]
    assert "Thin." not in feedback(desk.course, "bob")
    lines = [row.text for row in ben.get("lesson/hw/history").page.select(".row")]
    assert ["Ada" in line for line in lines] == [True, False, True]
    assert "but for 1 changed since" in lines[0]


def test_credit_by_mistake_and_later_work(desk, ada, tmp_path):
    course = desk.course
    ada.open("cat", "test_add").save(mark="1")
    ada.open("ann").save(1)
    ada.open("bob").save(2)
    assert "Subtracts2 students" in ada.open(question="test_add").text
    ada.submit(".card form", points="0.5", words="Only the sign.")
    ada.open("ann")
    late = {"add": MINUS, "why": "It is fair."}
    hand_in(course, {"gus": late, "bob": {"why": "It is fair."}, "ann": {"why": "Rewritten."}})

    marks = published(course, "test_add")
    assert [marks[each] for each in ("gus", "cat", "bob")] == ["0.5", "1", "1"]
    assert "Everyone who made this mistake is given 0.5." in feedback(course, "gus")
    with nbgraders(course) as book:
        assert book.find_grade("test_add", "hw", "hw", "gus").score == 0.5
    ada.open(question="test_add").submit(".card form", points="")
    assert published(course, "test_add")["gus"] == "0"
    assert "An identical answer has 1 / 3" in ada.open("gus").text

    assert "Rewritten." in ada.open("ann").save(comment="Looked.").text
    assert "flagged" in (published(course) and grades(course)["ann"]["status"])
    ada.save(keep="on")
    assert (published(course)["ann"], grades(course)["ann"]["status"]) == ("2", "graded")


def test_rubrics_are_carried_to_a_new_course_once(desk, ada, course):
    ada.open("ann").submit(FIRST_ITEM, remove="")
    with open_gradebook(desk.course) as old, open_gradebook(course) as new:
        copy_rubrics(old, new)
        copy_rubrics(old, new)
        assert new.execute("SELECT count(*) FROM cvteach_item").fetchone() == (2,)


def test_only_a_markers_own_page_is_let_in(desk, ada):
    path = ada.open("ann").path
    forged = path.replace(desk.link("Ada"), desk.link("Ada")[:-3] + "abc")
    assert [ada.client.get(each).status_code for each in ("/", forged)] == [403, 403]
    assert ada.client.get(path, headers={"Host": "other.invalid"}).status_code == 400
    assert ada.client.post(path, headers={"Origin": "http://other.invalid"}).status_code == 403
    assert desk.link("Cy") in ada.get("lesson/hw?marker=Cy").text
    assert desk.link("Cy") not in Marker(desk, "Ben").get("lesson/hw?marker=Cy").text


def test_a_students_text_stays_text(desk, ada):
    answer = path_to(desk.course, "007")
    for path in (answer, f"{answer}/notebook", path_to(desk.course)):
        assert MARKUP in ada.get(path).text
        assert not ada.page.select("main script, [onerror], a[href*=invalid]")


def test_each_lessons_scheme_gives_items_that_add_up_to_its_points():
    notebooks = [nbformat.read(path, 4) for path in shipped("solutions").glob("*/*.ipynb")]
    cells = [each for book in notebooks for each in book.cells if "MARK SCHEME" in each.source]
    assert len(cells) >= 8
    for each in cells:
        items = scheme_items(each.source.split("MARK SCHEME ===")[1])
        whole = [points for line, points in items if "earns half" not in line]
        assert sum(whole) == each.metadata.nbgrader.points
        assert len(items) - len(whole) == each.source.count("earns half")

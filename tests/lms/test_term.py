"""The class list, groups, the term's page, and the next term's course."""

import csv
import json
import re
import shutil
import zipfile
from dataclasses import replace

import pytest
from click.testing import CliRunner

from cvteach import cli
from cvteach.checks.engine.notebooks import lessons, shipped
from cvteach.course.author import built_in
from cvteach.course.author.create import carry_over, create_course
from cvteach.course.collect import collect
from cvteach.course.common.errors import CourseError
from cvteach.course.common.layout import find_course
from cvteach.course.common.results import MarkedQuestion, Result
from cvteach.course.record import GradedOn, MarkWriter, NewResult, open_gradebook, register
from cvteach.course.release.load import load_assignment
from cvteach.course.report.deadlines import deadline_for
from cvteach.course.report.publish import publish
from cvteach.course.roster.people import read_roster
from tests.course.builder import CONFIG, graded, grades, write_lesson
from tests.lms.samples import REMAINDER, SUMMED, make_zip

OWN = """\
student,name,group
alee,Ann Lee,Red
byu,Bo Yu,Red
cdee,Cy Dee,Blue
dfox,Di Fox,Blue
eng,Ed Ng,
"""
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,hw (8)
    Points Possible,,,,10
"Lee, Ann",11,12,alee,{}
"Yu, Bo",12,11,byu,{}
"Dee, Cy",13,,cdee,{}
"Fox, Di",14,,dfox,{}
"Ng, Ed",15,,eng,{}
"Student, Test",99,,abc,
"""
CANVAS_GROUPS = """\
name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Lee, Ann",11,12,alee,A,Red,1,
"Yu, Bo",12,11,byu,A,Red,1,
"Dee, Cy",13,,cdee,A,Blue,2,
"Fox, Di",14,,dfox,A,Blue,2,
"Ng, Ed",15,,eng,A,,,
"""
WORKSHEET = """\
Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade
Participant 11,Ann Lee,alee@x.org,,Red,{},10
Participant 12,Bo Yu,byu@x.org,,Red,{},10
Participant 13,Cy Dee,cdee@x.org,,Blue,{},10
Participant 14,Di Fox,dfox@x.org,,Blue,{},10
Participant 15,Ed Ng,eng@x.org,,Default group,{},10
"""
BLANK = [""] * 5


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    root = tmp_path_factory.mktemp("empty")
    (root / "nbgrader_config.py").write_text(CONFIG)
    course = find_course(root)
    with open_gradebook(course) as db:
        for lesson in ("hw", "hw2", "hw10"):
            write_lesson(root, [graded("test", 10, "pass", "check(seed=1)")], lesson)
            register(db, course, load_assignment(course, lesson), print)
    return root


class Class:
    """A course in which downloads are collected and given marks, with no notebook run."""

    def __init__(self, root):
        self.course, self.files = find_course(root), root.parent

    def send(self, scores, lesson="hw", mistakes=()):
        download = make_zip(self.files / "in.zip", {name: str(s) for name, s in scores.items()})
        with open_gradebook(self.course) as db, collect(download, lesson) as found:
            recorder = MarkWriter(db, load_assignment(self.course, lesson))
            for work in found.submissions:
                score = float(next(iter(work.files.values())).read_text())
                question = MarkedQuestion(lesson, "test", "test", False, 10, score, "partial")
                question = replace(question, mistake=dict(mistakes).get(score))
                facts = {"late": work.late, "platform": found.platform, "return_as": work.return_as}
                result = Result(work.student, work.name, "graded", 10, "", (question,), **facts)
                recorder.add(NewResult(result, GradedOn(recorder.assignment.digest)))
            recorder.commit()
        publish(self.course, lesson)

    def run(self, *arguments):
        done = CliRunner().invoke(cli.main, list(map(str, arguments)), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.output

    def roster(self, text):
        (self.files / "list.csv").write_text(text.format(*BLANK))
        return self.run("roster", self.files / "list.csv")

    def export(self, book):
        (self.files / "book.csv").write_text(book.format(*BLANK))
        self.run("export", "hw", "--gradebook", "../book.csv", "--output", "../out.csv")
        return (self.files / "out.csv").read_text()

    def scores(self):
        return {row["name"] or id_: row["score"] for id_, row in grades(self.course).items()}

    def returned(self):
        pack = self.course.results("hw") / "feedback.zip"
        if not pack.exists():
            return {}
        with zipfile.ZipFile(pack) as pages:
            return {n: re.search(rb"<b>(\d+)</b> /", pages.read(n))[1] for n in pages.namelist()}

    def term(self):
        self.run("term")
        with (self.course.root / "results" / "term.csv").open(newline="") as file:
            return {row["name"] or row["student"]: row for row in csv.DictReader(file)}


@pytest.fixture
def class_(empty, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(empty, tmp_path / "course"))
    return Class(tmp_path / "course")


@pytest.mark.parametrize(
    ("text", "first", "count"),
    [
        (OWN, ("Ann Lee", "Red", ("alee",)), 5),
        (CANVAS, ("Ann Lee", "", ("11", "12", "alee")), 5),
        (CANVAS_GROUPS, ("Ann Lee", "Red", ("11", "12", "alee")), 5),
        (WORKSHEET, ("Ann Lee", "Red", ("alee@x.org", "11")), 5),
        ("Last Name\tFirst Name\tUsername\nLee\tAnn\talee\n", ("Ann Lee", "", ("alee",)), 1),
        ("OrgDefinedId,Last Name,First Name\n#7,Lee,Ann\n", ("Ann Lee", "", ("7",)), 1),
        ("Term 2\n\nTEAM;Student\nRed;alee\n;\nRed;alee\n;Total\n", ("alee", "Red", ("alee",)), 1),
        ("student\nalee\nbyu\n", ("alee", "", ("alee",)), 2),
    ],
)
def test_a_class_list_in_any_platform_s_form(tmp_path, text, first, count):
    (tmp_path / "list.csv").write_text(text.format(*BLANK))
    people = read_roster(tmp_path / "list.csv").people
    assert ((people[0].name, people[0].group, people[0].ids), len(people)) == (first, count)


def test_a_bad_list_replaces_nothing(class_):
    class_.roster(OWN)
    with pytest.raises(AssertionError, match=r"Lines 2 and 7 .* both for 'ALee'"):
        class_.roster(OWN + "ALee,Ann Lee,Blue\n")
    assert (class_.course.root / "results" / "roster.csv").read_text() == OWN


def test_reports_name_who_sent_nothing_and_individual_work_is_not_shared(class_):
    class_.send({"alee.ipynb": 9, "byu.ipynb": 8, "cdee.ipynb": 7, "eng.ipynb": 6, "x.ipynb": 5})
    said = class_.roster(OWN.replace("Ed Ng,", "Ed Ng,Green") + "x,X,Green\nzed,<Zed>,\n")
    assert "Sent nothing: 2\n  Di Fox (dfox)\n  <Zed> (zed)" in said
    assert grades(class_.course)["dfox"]["status"] == "no submission"
    assert (class_.scores()["Di Fox"], class_.scores()["Ann Lee"]) == ("", "9")
    report = (class_.course.results("hw") / "report.html").read_text()
    assert re.search(r"(?s)Sent nothing.*Di Fox.*&lt;Zed&gt;", report)


@pytest.mark.parametrize("sent", [("byu", "cdee"), ("red", "BLUE")])
def test_a_group_s_one_submission_gives_each_member_its_mark_and_feedback(class_, sent):
    class_.send({f"{sent[0]}/hw.ipynb": 9, f"{sent[1]}/hw.ipynb": 4, "who.ipynb": 1})
    said = class_.roster(OWN)
    assert "Red: Ann Lee, Bo Yu" in said
    assert "who fits no one" in said
    assert class_.export(CANVAS) == CANVAS.format(9, 9, 4, 4, "")
    pages = class_.course.results("hw") / "feedback"
    assert {page.stem for page in pages.iterdir()} == {"alee", "byu", "cdee", "dfox", "who"}
    assert "Di Fox, Blue" in (pages / "dfox.html").read_text()
    assert "3 submissions" in (pages.parent / "report.html").read_text()


def test_a_member_s_own_work_stands_and_two_submissions_are_not_chosen_between(class_):
    class_.send({"Red.ipynb": 9, "byu.ipynb": 2, "cdee.ipynb": 4, "dfox.ipynb": 5})
    said = class_.roster(OWN.replace("Ed Ng,", "Ed Ng,Blue"))
    assert class_.scores() == {
        "Ann Lee": "9",
        "Bo Yu": "2",
        "Cy Dee": "4",
        "Di Fox": "5",
        "Ed Ng": "",
    }
    assert "Ed Ng (eng): Their group sent 2 submissions" in said


@pytest.mark.parametrize("roster", [OWN, CANVAS_GROUPS])
def test_canvas_teams_with_a_later_upload_and_a_member_s_extension(class_, roster):
    class_.send({"red_12_90_hw.ipynb": 3, "blue_LATE_13_91_hw.ipynb": 6})
    class_.send({"red_LATE_11_100_hw.ipynb": 9})
    (class_.files / "more.csv").write_text("student,due\ndfox,2 days\n")
    deadline_for(class_.course.results("hw"), None, class_.files / "more.csv", "1")
    class_.roster(roster)
    assert class_.export(CANVAS) == CANVAS.format(8, 8, 6, 6, "")
    assert class_.returned() == {
        "red_LATE_11_100_feedback.html": b"8",
        "blue_LATE_13_91_feedback.html": b"6",
    }


@pytest.mark.parametrize(
    ("red", "roster"),
    [("Red Team 1", ""), ("The Reds", ""), ("Red", OWN), ("Red Hot", CANVAS), ("Red", WORKSHEET)],
)
def test_a_moodle_team_s_feedback_reaches_its_members_and_no_one_else(class_, red, roster):
    folders = {f"{red}_15_assignsubmission_file": 9, "Blue_11_assignsubmission_file": 4}
    class_.send({f"{folder}/hw.ipynb": score for folder, score in folders.items()})
    if roster:
        class_.roster(roster)
    members = {"Ann Lee_11": b"9", "Bo Yu_12": b"9", "Cy Dee_13": b"4", "Di Fox_14": b"4"}
    expected = {f"{who}_assignsubmission_file_feedback.html": n for who, n in members.items()}
    assert class_.returned() == (expected if roster == WORKSHEET else {})
    worksheet = WORKSHEET.replace("Red", red)
    assert class_.export(worksheet) == worksheet.format(9, 9, 4, 4, "")
    assert class_.returned() == expected


def test_a_person_who_is_taken_for_a_team_gets_their_feedback_after_export(class_):
    class_.send({"Ann Team_11_assignsubmission_file/hw.ipynb": 9})
    assert class_.returned() == {}
    class_.export(re.sub("Red|Blue", "", WORKSHEET).replace("Lee", "Team"))
    assert class_.returned() == {"Ann Team_11_assignsubmission_file_feedback.html": b"9"}


@pytest.mark.parametrize("roster", [OWN, WORKSHEET, ""])
def test_the_term_follows_students_whose_moodle_numbers_change(class_, roster):
    marks = {"hw": (9, 8, 3, 9), "hw2": (9, 9, 3, 9), "hw10": (10, 5, 4)}
    for start, (lesson, scores) in enumerate(marks.items(), start=1):
        people = enumerate(zip(["Ann Lee", "Bo Yu", "Cy Dee", "Di Fox"], scores, strict=False))
        files = {f"{who}_{start}{n + 1}_assignsubmission_file/a.ipynb": s for n, (who, s) in people}
        class_.send(files, lesson, {3: REMAINDER, 5: REMAINDER, 8: SUMMED})
    if roster:
        class_.roster(re.sub("Red|Blue", "", roster))
    rows = class_.term()
    assert list(rows["Ann Lee"])[3:6] == list(marks)
    assert {name: (row["total"], row["behind"]) for name, row in rows.items()} == {
        "Ann Lee": ("28", ""),
        "Bo Yu": ("22", "Fell from 85% to 50%."),
        "Cy Dee": ("10", "Averages 33%."),
        "Di Fox": ("18", "Sent nothing for hw10."),
        **({"Ed Ng": ("0", "Sent nothing for hw, hw2, hw10.")} if roster else {}),
    }
    assert [row["repeated_mistakes"] for row in rows.values()][:3] == ["", "", REMAINDER.title]
    page = (class_.course.root / "results" / "term.html").read_text()
    assert REMAINDER.title in page
    assert SUMMED.title not in page
    links = re.findall(r'href="([^#"]+)"', page)
    assert links
    assert all((class_.course.root / "results" / link).exists() for link in links)


def test_the_term_gives_members_their_group_s_mark_and_keeps_names_as_text(class_):
    class_.send({"Red.ipynb": 9})
    class_.roster(OWN.replace("Bo Yu", "=<b>Bo"))
    assert class_.term()["'=<b>Bo"]["hw"] == "9"
    assert "<b>Bo" not in (class_.course.root / "results" / "term.html").read_text()


def test_a_new_term_has_the_assignments_and_rubrics_with_new_seeds_and_no_students(class_):
    old = class_.course
    class_.send({"alee.ipynb": 9})
    class_.roster(OWN)
    (old.root / "private").mkdir()
    (old.root / "private" / "mine.py").write_text("secret")
    (old.source("hw") / "data.csv").write_text("1")
    places = f"c.CourseDirectory.root = {str(old.root)!r}\n"
    places += f"c.CourseDirectory.db_url = {f'sqlite:///{old.gradebook}'!r}\n"
    (old.root / "nbgrader_config.py").write_text(CONFIG + places)
    with open_gradebook(old) as db, db:
        db.execute(
            "INSERT INTO cvteach_item (lesson, notebook, question, words, share)"
            " VALUES ('hw', 'hw', 'test', 'Says why', 0.5)"
        )
    class_.run("init", "../next", "--from", ".")
    new = find_course(class_.files / "next")
    assert new.gradebook == class_.files / "next" / "gradebook.db"
    assert new.lessons() == old.lessons()
    assert (new.root / "private" / "mine.py").read_text() == "secret"
    assert (new.source("hw") / "data.csv").exists()
    assert re.search(r"check\(seed=\d{10}\)", (new.source("hw") / "hw.ipynb").read_text())
    with open_gradebook(new) as db:
        assert db.execute("SELECT words FROM cvteach_item").fetchall() == [("Says why",)]
    assert not [path for path in new.files(new.root).values() if b"alee" in path.read_bytes()]
    with pytest.raises(CourseError, match="within the course"):
        carry_over(old.root, old.root / "next")


def test_init_tells_an_upgrade_from_an_edit(tmp_path, monkeypatch):
    def edit(folder, words):
        notebook = json.loads((path := folder / f"{folder.name}.ipynb").read_bytes())
        notebook["cells"][0]["source"] = words
        path.write_text(json.dumps(notebook))

    course, (mine, theirs, both, *_) = create_course(tmp_path / "course").course, lessons()
    upgraded = shutil.copytree(shipped("solutions"), tmp_path / "upgraded")
    for name in (mine, both):
        edit(course.source(name), "my words")
    assert create_course(course.root).changed == {}
    for name in (theirs, both):
        edit(upgraded / name, "new words")
    monkeypatch.setattr(built_in, "shipped", lambda _: upgraded)
    assert create_course(course.root).changed == {theirs: False, both: True}
    assert carry_over(course.root, tmp_path / "next").changed == {theirs: False, both: True}
    (course.root / "solutions" / built_in.RECORD).unlink()
    assert theirs in create_course(course.root).changed

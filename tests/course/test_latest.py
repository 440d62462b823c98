"""The latest work and the present lesson decide the mark, and no stale mark is exported."""

import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from cvteach.course.common.errors import CourseError
from cvteach.course.grade import Options, grade
from cvteach.course.grade.stale import stop_if_stale
from cvteach.course.record import open_gradebook
from cvteach.course.release.handout import release
from cvteach.course.report.publish import load_results, publish
from tests.course.builder import (
    WHY,
    WRONG_ADD,
    Copy,
    cell,
    graded,
    grades,
    homework,
    text,
    write_lesson,
    written,
)
from tests.course.grading import CONFINE, gradebook, mark_by_hand, run, scores

pytestmark = pytest.mark.usefixtures("one_warm_runner")
MOODLE = "Ann Lee_112_assignsubmission_file/hw.ipynb"
CANVAS = "leeann_LATE_112_{}_hw.ipynb"
BRIGHTSPACE = "112-9 - Ann Lee - Mar {}, 2027 1000 AM/hw.ipynb"
EMAILED = "112/hw.ipynb"


@pytest.fixture
def send(course, tmp_path):
    """Make a download of one file, from a copy of the handout."""

    def make(name, copy):
        folder = tmp_path / f"download{len(list(tmp_path.glob('download*')))}"
        copy.save(folder / name)
        return folder

    return make


def change(course, index, new):
    cells = homework()
    cells[index] = new
    write_lesson(course.root, cells)


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (MOODLE, MOODLE),
        (MOODLE, EMAILED),
        (CANVAS.format(900), EMAILED),
        (BRIGHTSPACE.format(1), EMAILED),
    ],
)
@pytest.mark.slow
def test_later_work_stands_and_is_regraded_when_the_first_comes_again(course, send, first, later):
    download = send(first, Copy(course))
    run(course, download)
    (before,) = load_results(course, "hw")
    run(course, emailed := send(later, Copy(course).solved()))
    shutil.rmtree(emailed)
    change(course, 4, graded("test_add", 5, "assert add(3, 0) == 3"))
    assert "Later work stands for 112" in run(course, download, force=True)
    (after,) = load_results(course, "hw")
    assert (after.score, after.flags) == (11, ())
    for field in ("name", "late", "submitted_at", "return_as", "platform"):
        assert getattr(after, field) == getattr(before, field)
    if first == MOODLE:
        with zipfile.ZipFile(course.results("hw") / "feedback.zip") as pack:
            assert pack.namelist() == [before.return_as]
    assert len(list(course.kept("hw").iterdir())) == 1


@pytest.mark.parametrize("name", [CANVAS, BRIGHTSPACE])
def test_an_older_download_that_was_never_graded_replaces_nothing(course, send, name):
    run(course, send(name.format(2), Copy(course).solved()))
    run(course, older := send(name.format(1), Copy(course)))
    assert scores(course) == {"112": "7"}
    run(course, older, replace=True)
    assert scores(course) == {"112": "0"}


def test_lower_marks_for_work_that_may_not_be_the_later_are_flagged(course, send):
    run(course, send(EMAILED, Copy(course).solved()))
    run(course, send(MOODLE, Copy(course)))
    assert "replaces work that earned 7" in publish(course, "hw").flag_lines()[1]


@pytest.mark.slow
def test_the_wrong_download_or_an_empty_folder_costs_nothing(course, send, tmp_path):
    run(course, right := send(MOODLE, Copy(course).solved()))
    other = Copy(course)
    other.cells = [text("Another assignment")]
    run(course, send(MOODLE.replace("hw", "essay"), other))
    run(course, right)
    (tmp_path / "empty" / "112").mkdir(parents=True)
    run(course, tmp_path / "empty")
    assert scores(course) == {"112": "7"}


@pytest.mark.slow
def test_a_run_says_why_it_grades(course, inbox, monkeypatch):
    assert "new work (2)" in run(course, inbox)
    assert "--force (2)" in run(course, None, force=True)
    monkeypatch.setattr("cvteach.course.grade.version", lambda _: "99")
    stop_if_stale(course, "hw")
    assert "cvteach was upgraded (2)" in run(course, None)


def test_nothing_is_graded_if_the_solution_fails_here(course, inbox):
    change(course, 1, cell("code", "import absent\nimport math\nSCALE = 10", "setup", locked=True))
    with pytest.raises(CourseError, match=r"mean \(0 of 2\).\n  setup: .*No module named 'absent'"):
        run(course, inbox)
    assert not (course.root / "autograded").exists()
    write_lesson(course.root, [*homework(), graded("test_dropped", 0, "assert False")])
    run(course, None)
    assert scores(course) == {"ada": "7", "bo": "6"}


def test_hand_marks_follow_the_points_and_come_back_with_them(course, inbox):
    run(course, inbox)
    mark_by_hand(course, "ada", "why", 2)
    mark_by_hand(course, "bo", "test_add", 0.5)
    for why, add, expected in [
        (1, 2, ["8.666667", "7"]),
        (0, 1, ["7", "6.5"]),
        (3, 1, ["9", "6.5"]),
    ]:
        cells = homework()
        cells[4]["metadata"]["nbgrader"]["points"] = add
        cells[13] = written("why", why)
        write_lesson(course.root, cells)
        assert f"to {why}. Setting the points back" in run(course, inbox)
        stop_if_stale(course, "hw")
        ada, bo = load_results(course, "hw")
        assert list(scores(course).values()) == expected
        assert (ada.max_score, ada.flags, bo.flags) == (6 + why + add, (), ())
        assert bool(bo.unmarked) == bool(why)
        assert ("given as 2 of 3" in " ".join(ada.notes)) == (why == 1)
        with gradebook(course) as book:
            assert book.find_submission("hw", "ada").score == pytest.approx(ada.score)


@pytest.mark.slow
def test_a_mark_given_between_release_and_regrade_is_scaled_once(course, inbox):
    run(course, inbox)
    change(course, 13, written("why", 6))
    release(course, "hw")
    mark_by_hand(course, "ada", "why", 5)
    run(course, None)
    assert scores(course)["ada"] == "12"


def test_export_stops_for_an_edited_lesson_and_for_a_mark_on_an_older_answer(course, inbox):
    run(course, inbox)
    mark_by_hand(course, "ada", "why", 3)
    stop_if_stale(course, "hw")
    change(course, 4, graded("test_add", 1, "assert add(3, 0) == 3"))
    with pytest.raises(CourseError, match=r"changed since .*: ada, bo. Run `cvteach grade hw`"):
        stop_if_stale(course, "hw")
    Copy(course).solved(add=WRONG_ADD).after("why", text("Or not.")).save(inbox / "ada/hw.ipynb")
    run(course, inbox)
    with pytest.raises(CourseError, match=r"why was given for an older.*: ada. Run `cvteach mark`"):
        stop_if_stale(course, "hw")
    mark_by_hand(course, "ada", "why", 3)
    stop_if_stale(course, "hw")


@pytest.mark.slow
def test_a_reworded_prompt_puts_no_mark_up_for_review(course, inbox):
    run(course, inbox)
    mark_by_hand(course, "ada", "why", 3)
    change(course, 12, text("Why is that?"))
    run(course, None)
    stop_if_stale(course, "hw")
    assert next(load_results(course, "hw")).questions[-1].answer == WHY


@pytest.mark.slow
def test_a_question_that_is_removed_and_put_back_is_graded_again(course, inbox):
    run(course, inbox)
    for cells in (homework()[:5], homework()):
        write_lesson(course.root, cells)
        release(course, "hw")
    with pytest.raises(CourseError, match="changed"):
        stop_if_stale(course, "hw")
    run(course, None)
    assert scores(course) == {"ada": "7", "bo": "6"}


def test_students_whom_a_run_did_not_reach_are_waiting(course, inbox):
    def interrupted(assessments, _):
        yield next(assessments)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        grade(course, "hw", inbox, Options(confine=CONFINE), track=interrupted)
    publish(course, "hw")
    assert sorted(row["status"][:7] for row in grades(course).values()) == ["graded,", "waiting"]
    with pytest.raises(CourseError, match="cut short"):
        stop_if_stale(course, "hw")
    shutil.rmtree(inbox)
    assert "1 to grade" in run(course, None)
    stop_if_stale(course, "hw")


@pytest.mark.slow
def test_a_result_without_kept_work_asks_for_the_files(course, send):
    run(course, emailed := send(EMAILED, Copy(course).solved()))
    with closing(sqlite3.connect(course.gradebook)) as db:
        db.executescript("DROP TABLE cvteach_work; UPDATE cvteach_result SET fingerprint = 'f00'")
    stop_if_stale(course, "hw")
    change(course, 4, graded("test_add", 5, "assert add(3, 0) == 3"))
    assert "give their files as PATH: 112" in run(course, send(MOODLE, Copy(course)))
    with pytest.raises(CourseError, match="`cvteach grade hw PATH` on their files"):
        stop_if_stale(course, "hw")
    run(course, emailed)
    assert scores(course) == {"112": "11"}


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("PRAGMA max_page_count = 1; CREATE TABLE t AS SELECT zeroblob(9999999)", "Free some"),
        ("PRAGMA query_only = 1; DELETE FROM student", "may write"),
        ("SELECT absent FROM student", "nbgrader db upgrade"),
    ],
)
def test_an_error_in_the_gradebook_gives_its_own_cause(course, statement, advice):
    with pytest.raises(CourseError, match=advice) as caught, open_gradebook(course) as db:
        db.executescript(statement)
    assert ("upgrade" in str(caught.value)) == ("upgrade" in advice)

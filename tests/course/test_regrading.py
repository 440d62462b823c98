"""Nothing is lost between runs, and nbgrader's own classes read what we write."""

import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path
from unittest.mock import patch

import pytest
from click.testing import CliRunner
from nbgrader.api import Gradebook

from cvteach import cli
from cvteach.course.common.errors import CourseError
from cvteach.course.grade.stale import stop_if_stale
from cvteach.course.release.handout import release
from cvteach.course.report.publish import load_results, publish
from cvteach.sandbox import JobResult, Runner, why_unconfinable
from tests.course.builder import (
    Copy,
    answer,
    cell,
    graded,
    grades,
    homework,
    program,
    text,
    write_lesson,
    written,
)
from tests.course.grading import CONFINE, gradebook, mark_by_hand, run, scores

pytestmark = pytest.mark.usefixtures("one_warm_runner")


def test_a_second_run_grades_only_what_changed_and_keeps_the_absent(course, inbox):
    assert "2 to grade" in run(course, inbox)
    write_lesson(
        course.root, [each | {"metadata": each["metadata"] | {"x": 1}} for each in homework()]
    )
    assert "0 to grade, 2 unchanged" in run(course, inbox)
    Copy(course).solved().save(inbox / "bo" / "hw.ipynb")
    shutil.rmtree(inbox / "ada")
    assert "1 to grade" in run(course, inbox)
    assert scores(course) == {"ada": "7", "bo": "7"}


def test_manual_work_survives_tests_that_are_fixed_added_and_removed(course, inbox):
    run(course, inbox)
    mark_by_hand(course, "ada", "why", 2.5, "Nearly.")
    mark_by_hand(course, "bo", "test_folds", 3)
    cells = homework()
    cells[4] = graded("test_add", 1, "assert add(3, 0) == 3")
    cells[11] = graded("test_more", 10, "assert folds == 10")
    write_lesson(course.root, cells)
    said = run(course, inbox)
    assert scores(course) == {"ada": "15.5", "bo": "13"}
    ada = next(load_results(course, "hw"))
    assert (ada.questions[-1].comment, ada.flags, ada.repairs) == ("Nearly.", (), ())
    with gradebook(course) as book:
        submission = book.find_submission("hw", "ada")
        assert (submission.score, submission.max_score) == (15.5, 16)
        assert not submission.needs_manual_grade
    (backup,) = course.root.glob("backups/*/gradebook.db")
    assert str(backup) in said
    with Gradebook(f"sqlite:///{backup}") as book:
        assert book.find_grade("test_folds", "hw", "hw", "bo").manual_score == 3


def test_a_changed_lesson_reaches_students_who_are_not_in_the_download(course, inbox):
    run(course, inbox)
    write_lesson(course.root, [*homework(), graded("test_more", 10, "pass")])
    shutil.rmtree(inbox / "bo")
    assert "the lesson changed (2)" in run(course, inbox)
    assert scores(course) == {"ada": "17", "bo": "16"}


def test_an_unreadable_resubmission_has_no_score_but_its_manual_mark_waits(course, inbox):
    run(course, inbox)
    mark_by_hand(course, "ada", "why", 3)
    (inbox / "ada" / "hw.ipynb").write_text("")
    run(course, inbox)
    assert scores(course)["ada"] == ""
    assert not course.folder("autograded", "hw", "ada").exists()
    with gradebook(course) as book:
        assert book.find_grade("test_add", "hw", "hw", "ada").auto_score is None
    Copy(course).solved().save(inbox / "ada" / "hw.ipynb")
    run(course, inbox)
    assert (scores(course)["ada"], grades(course)["ada"]["status"]) == ("10", "graded")


def test_a_mark_for_an_answer_that_has_changed_is_kept_and_flagged(course, inbox):
    run(course, inbox)
    mark_by_hand(course, "ada", "why", 3)
    Copy(course).solved(why="Something else.").save(inbox / "ada" / "hw.ipynb")
    run(course, inbox)
    assert (scores(course)["ada"], grades(course)["ada"]["status"]) == ("10", "graded, flagged")
    mark_by_hand(course, "ada", "why", 1)
    publish(course, "hw")
    assert (scores(course)["ada"], grades(course)["ada"]["status"]) == ("8", "graded")


def test_a_fault_of_ours_is_not_charged_and_is_tried_again(course, inbox, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            Runner, "run", lambda _, jobs: (JobResult(j.key, fault="No disk.") for j in jobs)
        )
        with pytest.raises(CourseError, match="no student was graded: No disk"):
            run(course, inbox)
        run(course, inbox, trust_tests=True)
    assert scores(course) == {"ada": "", "bo": ""}
    assert grades(course)["ada"]["status"] == "grader fault: No disk."
    assert "the grader failed last time (2)" in run(course, None)
    assert scores(course) == {"ada": "7", "bo": "6"}


def test_a_penalty_follows_manual_marks_and_reaches_nbgrader(course, tmp_path):
    folder = tmp_path / "submitted" / "ada" / "hw"
    Copy(course).write(why="Mine.").save(folder / "hw.ipynb")
    (folder / "timestamp.txt").write_text("2027-03-04 12:00:00.000000 UTC")
    run(course, tmp_path / "submitted", due="2027-03-01 12:00", penalty="20%")
    mark_by_hand(course, "ada", "why", 3)
    publish(course, "hw")
    assert [grades(course)["ada"][each] for each in ("score", "late", "penalty")] == [
        "1",
        "yes",
        "2",
    ]
    with gradebook(course) as book:
        submission = book.find_submission("hw", "ada")
        assert submission.late_submission_penalty == 2
        assert submission.timestamp == datetime(2027, 3, 4, 12)


def test_several_notebooks_are_told_apart_by_content(course, tmp_path):
    first = [text("One"), answer("q", "f()", "return 1"), graded("t", 1, "assert f() == 1")]
    second = [text("Two"), answer("q", "f()", "return 2"), graded("t", 2, "assert f() == 2")]
    task = cell(
        "markdown", "Write tidy code.", "style", points=4, grade=False, task=True, locked=True
    )
    write_lesson(course.root, first, "pair", "one")
    write_lesson(course.root, [*second, written("w", 8), task], "pair", "two")
    release(course, "pair")
    one = Copy(course, "pair", "one").write(q="def f(): return 1")
    two = Copy(course, "pair", "two").write(q="def f(): return 2", w="So.")
    for student in ("swapped", "half", "damaged"):
        one.save(tmp_path / "in" / student / "two.ipynb")
    two.save(tmp_path / "in" / "swapped" / "one.ipynb")
    (tmp_path / "in" / "damaged" / "one.ipynb").write_text("{")
    run(course, tmp_path / "in", "pair")
    assert scores(course, "pair") == {"swapped": "3", "half": "1", "damaged": ""}
    assert grades(course, "pair")["swapped"]["unmarked"] == "2"
    assert "two.ipynb was not sent" in grades(course, "pair")["half"]["notes"]
    with gradebook(course) as book:
        assert book.find_submission("pair", "swapped").max_score == 15


def test_a_notebook_finds_what_the_one_before_it_wrote(course, tmp_path):
    reads = graded("t", 2, "assert f() == '42'")
    write_lesson(course.root, [answer("q", "f()", "1"), graded("t", 1, "f()")], "pair", "one")
    write_lesson(course.root, [answer("q", "f()", "return '42'"), reads], "pair", "two")
    release(course, "pair")
    (tmp_path / "private").write_text("42")
    writes = "import os\nos.mkdir('out')\ndef f(): pass\n"
    opens = "def f(): return open('out/n').read()"
    students = {
        "leaves_it_open": ("n = open('out/n', 'w'); n.write('42'); os.mkfifo('pipe')", opens),
        "then_crashes": ("with open('out/n', 'w') as n: n.write('42')\nos._exit(0)", opens),
        "runs_the_first": ("N = '42'", "os = None\n!rmdir out\n%run one.ipynb\nf = lambda: N"),
        "keeps_no_variable": ("N = '42'", "def f(): return N"),
        "links": (f"os.symlink({str(tmp_path / 'private')!r}, 'out/n')", opens),
    }
    for student, (first, second) in students.items():
        for name, source in {"one": writes + first, "two": second}.items():
            Copy(course, "pair", name).write(q=source).save(
                tmp_path / "in" / student / f"{name}.ipynb"
            )
    run(course, tmp_path / "in", "pair")
    lost = {"keeps_no_variable": "1", "links": "3" if why_unconfinable() else "1"}
    assert scores(course, "pair") == dict.fromkeys(students, "3") | lost


def test_a_visible_line_below_a_hidden_one_is_not_taken_for_hidden(course, tmp_path):
    hidden = "    ### BEGIN HIDDEN TESTS\n    assert f(77) == 77\n    ### END HIDDEN TESTS"
    test = graded("t", 1, f"for n in [1]:\n{hidden}\n    assert f(n) == n, f(n)")
    write_lesson(course.root, [answer("q", "f(n)", "return n"), test], "loop")
    release(course, "loop")
    for student, value in {"visibly": "-n", "covertly": "1"}.items():
        Copy(course, "loop").write(q=f"def f(n): return {value}").save(
            tmp_path / "in" / f"{student}.ipynb"
        )
    run(course, tmp_path / "in", "loop")
    covertly, visibly = (result.questions[0] for result in load_results(course, "loop"))
    assert (covertly.outcome, covertly.message) == ("hidden failed", "")
    assert (visibly.outcome, visibly.message.split("\n")[0]) == ("failed", "AssertionError: -1")


def test_no_cell_of_grades_csv_starts_a_formula(course, tmp_path):
    folder = tmp_path / "in" / "=SUM(1) Lee_7_assignsubmission_file"
    Copy(course).solved().save(folder / "=a.ipynb")
    (folder / "=b.ipynb").write_text("")
    run(course, tmp_path / "in")
    (row,) = grades(course).values()
    assert "=SUM(1)" in row["name"]
    assert not [each for each in row.values() if each.startswith(("=", "+", "-", "@"))]


def test_the_folder_that_grading_writes_to_is_refused(course):
    with pytest.raises(CourseError, match="writes to"):
        run(course, course.root)


def start_grading(course, folder):
    command = [program("cvteach"), "grade", "hw", folder, *["--unconfined"] * (not CONFINE)]
    return subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True)


def recorded(course):
    with closing(sqlite3.connect(course.gradebook, timeout=60)) as db:
        return db.execute("SELECT count(*) FROM cvteach_result").fetchone()[0]


@pytest.mark.slow
def test_a_killed_run_resumes_and_leaves_nothing_behind(course, tmp_path, monkeypatch):
    count = 4 * os.cpu_count() + 4
    for number in range(count):
        copy = Copy(course).solved().after("add", "import time; time.sleep(1)")
        copy.save(tmp_path / "in" / f"s{number}.ipynb")
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    download = Path(shutil.make_archive(tmp_path / "class", "zip", tmp_path / "in"))
    with start_grading(course, download) as first:
        while not recorded(course) and first.poll() is None:
            time.sleep(0.02)
        first.kill()
    done = recorded(course)
    assert 0 < done < count
    assert list(temporary.iterdir())
    with pytest.raises(CourseError, match=r"cut short.*Run `cvteach grade hw`"):
        stop_if_stale(course, "hw")
    assert f"{count - done} to grade, {done} unchanged" in run(course, None)
    assert not list(temporary.iterdir())
    assert list(scores(course).values()) == ["7"] * count


def test_a_run_cut_short_before_it_has_read_a_download_is_known(course, inbox, monkeypatch):
    run(course, inbox / "ada")
    interrupted = patch("cvteach.course.grade.take_in", side_effect=KeyboardInterrupt)
    with interrupted, pytest.raises(KeyboardInterrupt):
        run(course, inbox)
    run(course, None)
    with pytest.raises(CourseError, match=f"cut short while reading {re.escape(str(inbox))}"):
        stop_if_stale(course, "hw")
    monkeypatch.chdir(course.root)
    assert "Marks for hw are out of date" in CliRunner().invoke(cli.main, ["term"]).output
    run(course, inbox)
    stop_if_stale(course, "hw")


@pytest.mark.slow
def test_two_runs_at_once_take_turns(course, inbox):
    with start_grading(course, inbox) as first, start_grading(course, inbox) as second:
        said = first.communicate()[0] + second.communicate()[0]
    assert (first.returncode, second.returncode) == (0, 0)
    assert "2 to grade" in said
    assert "2 unchanged" in said
    with gradebook(course) as book:
        assert {each.student_id: each.score for each in book.assignment_submissions("hw")} == {
            "ada": 7,
            "bo": 6,
        }


def test_students_who_finish_before_the_solution_wait_for_its_verdict(course, inbox, monkeypatch):
    real, fault = Runner.run, "No disk."

    def solution_last(runner, jobs):
        solution, *students = jobs
        yield from real(runner, students)
        yield from [JobResult(solution.key, fault=fault)] if fault else real(runner, [solution])

    monkeypatch.setattr(Runner, "run", solution_last)
    with pytest.raises(CourseError, match="no student was graded"):
        run(course, inbox)
    assert not list(course.root.glob("autograded/*"))
    fault = ""
    run(course, inbox)
    assert scores(course) == {"ada": "7", "bo": "6"}

import csv
import random
import webbrowser
from collections import Counter

import pytest
from click.testing import CliRunner

from cvteach.checks.engine.notebooks import shipped
from cvteach.cli import main
from cvteach.course.common.layout import find_course
from cvteach.course.demo import LESSON, WORKSHEET
from cvteach.course.demo.students import simulated_class
from cvteach.course.report.publish import load_results


def test_a_folder_that_holds_anything_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    outcome = CliRunner().invoke(main, ["demo", str(tmp_path)])
    assert outcome.exit_code == 1
    assert "is not empty" in outcome.output
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_thirty_students_send_different_work():
    handout = (shipped("exercises") / LESSON / f"{LESSON}.ipynb").read_bytes()
    assert len({str(sent) for sent in simulated_class(handout, random.Random(0))}) == 30


@pytest.mark.slow
@pytest.mark.parametrize("unconfinable", [False, True])
def test_the_demo_grades_a_class_and_opens_its_report(tmp_path, monkeypatch, unconfinable):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    if unconfinable:
        monkeypatch.setattr("cvteach.sandbox.why_unconfinable", lambda: "an old kernel")
    outcome = CliRunner().invoke(main, ["demo", str(tmp_path), *["--no-open"] * unconfinable])
    assert outcome.exit_code == 0, outcome.output
    course = find_course(tmp_path)
    report = (course.results(LESSON) / "report.html").as_uri()
    assert report in outcome.output
    assert opened == ([] if unconfinable else [report])
    assert ("an old kernel" in outcome.output) == unconfinable

    results = list(load_results(course, LESSON))
    assert all(result.name.startswith("Simulated") for result in results)
    assert Counter(r.status for r in results) == {"graded": 28, "unreadable": 1, "no notebook": 1}
    failed = [q for r in results for q in r.questions if q.outcome.endswith("failed")]
    assert all(question.mistake for question in failed)
    assert len({question.mistake.id for question in failed}) >= 8
    assert len({result.score for result in results}) >= 5
    for need in ("repairs", "flags", "timed_out", "unmarked"):
        assert any(getattr(result, need) for result in results)
    assert "Timed out" in (course.results(LESSON) / "report.html").read_text("utf-8")

    monkeypatch.chdir(tmp_path)
    suggested = next(line for line in outcome.output.splitlines() if WORKSHEET in line)
    assert CliRunner().invoke(main, suggested.split()[1:]).exit_code == 0
    with (tmp_path / "filled.csv").open() as filled:
        assert sum(bool(row["Grade"]) for row in csv.DictReader(filled)) == 28

"""`cvteach new` and `cvteach preview`."""

import contextlib
import json
import re

import nbformat
import pytest
from click.testing import CliRunner

import cvteach as cv
from cvteach.checks.engine.catalogue import all_exercises
from cvteach.cli import main
from cvteach.course.author.solved import answer_cell
from cvteach.course.author.tasks import all_tasks
from cvteach.course.common.layout import find_course
from tests.course.builder import CONFIG, Copy

TASKS = all_tasks()


@pytest.fixture
def course(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text(CONFIG)
    return find_course(tmp_path)


def cvteach(course, *arguments):
    with contextlib.chdir(course.root):
        return CliRunner().invoke(main, arguments, catch_exceptions=False)


def cells(course, name="hw"):
    notebook = nbformat.read(course.source(name) / f"{name}.ipynb", as_version=4)
    nbformat.validate(notebook)
    return {cell.id: cell for cell in notebook.cells}


def test_alone_it_lists_every_task_even_outside_a_course(tmp_path):
    with contextlib.chdir(tmp_path):
        listed = CliRunner().invoke(main, ["new"]).output
    assert set(all_exercises()) < set(re.findall(r"(?m)^  (\w+)", listed))
    assert re.search(r"kfold_split +3 points +has variants\n", listed)
    assert re.search(r"kfold_written +2 points +written\n", listed)


def test_points_are_as_chosen_and_seeds_are_secret(course):
    said = cvteach(course, "new", "hw", "diagnose:0.5", "trees_written:6", "cv_error").output
    assert "worth 9.5 points" in said
    assert "public: diagnose, trees_written, cv_error." in said
    made = cells(course)
    points = {name: cell.metadata.get("nbgrader", {}).get("points") for name, cell in made.items()}
    assert {name: worth for name, worth in points.items() if worth} == {
        "test_diagnose": 0.5,
        "trees_written": 6,
        "test_cv_error": 3,
    }
    assert "(0.5 points)" in made["about_diagnose"].source
    assert made["trees_written"].source.count("- 2 points:") == 3
    cvteach(course, "new", "other", "cv_error")
    assert re.search(r"seed=\d{10}", made["test_cv_error"].source)
    assert made["test_cv_error"].source != cells(course, "other")["test_cv_error"].source


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hw"], "Name the tasks"),
        (["hw", "kfold_spilt"], "Did you mean 'kfold_split'?"),
        (["hw", "cv_error", "cv_error:2"], "given twice"),
        *((["hw", f"cv_error:{bad}"], "points as a number") for bad in ("", "-1", "nan", "2,5")),
        *(([bad, "cv_error"], "cannot name a folder") for bad in ("../hw", 'a"b', ".hw", "")),
        (["hw", "diagnose", "--variants"], "None of these tasks has variants"),
    ],
)
def test_a_bad_request_writes_nothing(course, arguments, message):
    done = cvteach(course, "new", *arguments)
    assert (done.exit_code, message in done.output) == (1, True), done.output
    assert not list(course.root.rglob("*.ipynb"))


def test_an_assignment_is_never_overwritten(course):
    cvteach(course, "new", "hw", "cv_error")
    assert "exists already" in cvteach(course, "new", "hw", "diagnose").output
    assert "cv_error" in cells(course)


@pytest.mark.parametrize("name", TASKS)
def test_a_task_s_words_do_not_lean_on_its_lesson(name):
    task = TASKS[name]
    assert not re.search(r"(?i)lesson|explorer|studying alone|<!--|\bthe table above", task.text)
    code = "".join(cell["source"] for cell in (*task.given, task.answer))
    assert [each for each in TASKS if f"`{each}`" in task.text and each not in code] == []
    assert len(task.text.split()) > 30


@pytest.mark.parametrize(
    ("name", "varied"),
    [(name, False) for name in all_exercises()]
    + [pytest.param(name, True, marks=pytest.mark.slow) for name in TASKS if TASKS[name].varies],
)
def test_an_answer_needs_only_its_own_task_s_helpers(name, varied):
    task, exercise = TASKS[name], all_exercises()[name]
    answers = [(exercise, task.answer["source"])]
    if varied:
        answers = [(each, answer_cell(each)) for each in exercise.family.variants]
    for version, source in answers:
        scope = {}
        exec("\n".join([*task.helpers, *(cell["source"] for cell in task.given), source]), scope)
        assert cv.assess(version, scope[name]).status == "passed", source


def test_the_handout_asks_for_an_id_and_the_preview_solves_that_id_s_task(course):
    cvteach(course, "new", "hw", "should_stop", "kfold_written", "--variants")
    cvteach(course, "release", "hw")
    first = next(cell for cell in Copy(course).cells[1:] if cell["cell_type"] == "code")
    assert (first["id"], first["source"]) == ("student", ['STUDENT = ""'])
    assert first["metadata"]["nbgrader"]["solution"]

    cvteach(course, "preview", "hw", "--student", 'O"Neil 7', "--output", "solved.ipynb")
    text = (course.root / "solved.ipynb").read_text("utf-8")
    assert not re.search("SOLUTION|SCHEME|seed=", text)
    solved = {cell["id"]: cell for cell in json.loads(text)["cells"]}
    scope = {}
    exec("\n".join("".join(solved[name]["source"]) for name in ("student", "should_stop")), scope)
    assert scope["STUDENT"] == 'O"Neil 7'
    verdict = cv.assess("should_stop", scope["should_stop"], variant=("hw", 'o"neil7'))
    assert verdict.status == "passed"
    assert "A node stops if" in str(solved["task_should_stop"]["outputs"])
    assert "I would use degree 2" in solved["kfold_written"]["source"][0]

    leak = cvteach(course, "preview", "hw", "--student", "a", "--output", "exercises/hw/hw.ipynb")
    assert "could be handed out" in leak.output

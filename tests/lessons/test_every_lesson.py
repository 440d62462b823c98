"""What holds for all lessons alike."""

import inspect
import re

import numpy as np
import pytest

import cvteach as cv
from cvteach.checks.engine.catalogue import all_exercises, all_lessons
from cvteach.checks.engine.notebooks import lessons, shipped
from tests.checks.answers import affordable
from tests.lessons.running import cells, prose, run, solutions

each_lesson = pytest.mark.parametrize("lesson", all_lessons(), ids=lambda lesson: lesson.name)
each_exercise = pytest.mark.parametrize(
    ("lesson", "name"),
    [(lesson.name, exercise.name) for lesson in all_lessons() for exercise in lesson.exercises],
)


def by_id(lesson):
    return {cell.grading["grade_id"]: cell for cell in cells(lesson) if cell.grading}


def test_the_catalogue_the_notebooks_and_the_first_page_list_the_same_lessons():
    assert [lesson.name for lesson in all_lessons()] == lessons()
    first_page = (shipped("solutions") / "index.ipynb").read_text(encoding="utf-8")
    assert re.findall(r"\]\(([\w-]+)/\1\.ipynb\)", first_page) == lessons()


@each_lesson
def test_the_first_page_gives_the_time_that_the_lesson_gives(lesson):
    first_page = (shipped("solutions") / "index.ipynb").read_text(encoding="utf-8")
    minutes = re.search(rf"{lesson.name}\.ipynb.*\| (\d+) \|", first_page)[1]
    assert f"In about {minutes} minutes you will be able to" in cells(lesson.name)[0].source


@each_lesson
def test_a_lesson_keeps_the_rhythm(lesson):
    code = "\n".join(cell.source for cell in cells(lesson.name) if cell.kind == "code")
    assert "**Predict.**" in prose(lesson.name)
    assert "cv.widgets." in code
    assert "from sklearn" in code
    answers = [c for c in cells(lesson.name) if c.kind == "code" and c.grading.get("solution")]
    assert [c.grading["grade_id"] for c in answers] == [e.name for e in lesson.exercises]


@each_lesson
def test_a_written_question_has_a_marking_guide_and_a_model_answer(lesson):
    written = [c for c in cells(lesson.name) if c.kind == "markdown" and c.grading.get("solution")]
    assert written
    for cell in written:
        name = cell.grading["grade_id"]
        assert "=== BEGIN MARK SCHEME ===" in cell.source
        assert f'cv.solution("{name}")' in prose(lesson.name)
        assert len(cv.solution(name).split()) > 30
        assert not re.search("SCHEME|SOLUTION", cv.solution(name))


@each_lesson
def test_every_decimal_and_percentage_in_the_prose_is_one_that_a_cell_prints(lesson):
    number = r"(?<![\w.])(?:\d+\.\d+%?|\d+%)(?!\.?\d)"
    shown = set(re.findall(number, run(lesson.name).printed))
    # Statements of exercises, code spans and references quote no measurement.
    claims = re.sub(
        r"(?ms)^### Exercise.*?(?=\0)|`[^`]*`|^\*\*Read on.*?$",
        "",
        "\0\n".join(cell.source for cell in cells(lesson.name) if cell.kind == "markdown"),
    )
    assert set(re.findall(number, claims)) <= shown


@each_exercise
def test_an_exercise_is_complete(lesson, name):
    exercise, test = all_exercises()[name], by_id(lesson)[f"test_{name}"]
    visible, hidden = test.source.split("### BEGIN HIDDEN TESTS")
    assert "cv.check(" in visible
    assert re.search(r"seed=\d+", hidden)
    assert re.search(rf"### Exercise: `{name}` \({test.grading['points']} points?\)", prose(lesson))
    assert len(exercise.hints) >= 3
    place, section = exercise.revisit.split(": ", 1)
    assert place == lesson
    assert f"## {section}\n" in prose(lesson) + "\n"
    first_case = next(iter(exercise.cases(np.random.default_rng(0))))
    assert list(inspect.signature(solutions(lesson)[name]).parameters) == list(first_case)


@each_exercise
@pytest.mark.parametrize("seeds", [3, pytest.param(200, marks=pytest.mark.slow)])
def test_the_solution_passes_on_every_seed(lesson, name, seeds):
    for seed in affordable(name, range(seeds)):
        verdict = cv.assess(name, solutions(lesson)[name], seed=seed)
        assert verdict.status == "passed", f"seed {seed}: {verdict.message}"


@each_exercise
def test_a_stub_is_unattempted_and_the_reference_is_not_an_answer(lesson, name):
    def stub(*args):
        raise NotImplementedError()

    assert cv.assess(name, stub).status == "unattempted"
    assert cv.assess(name, cv.working(name, stub)).mistake == "delegated"


@each_exercise
def test_nonsense_never_passes_and_never_breaks_the_check(lesson, name):
    junk = [None, "text", -7, float("nan"), [], {}, object(), (None, None), [[1], [2, [3]]]]
    junk += [np.zeros((2, 3)), ({}, 0.0), ([], []), [([], [])], {"label": None}, np.array(["a"])]
    for value in junk:
        verdict = cv.assess(name, lambda *args, value=value: value)
        assert verdict.status == "wrong", (value, verdict.message)
        assert verdict.to_html().startswith("<div")

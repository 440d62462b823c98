"""Every sample answer gets its verdict, and every named mistake has a sample."""

import importlib
import pkgutil
from collections import defaultdict

import numpy as np
import pytest

import cvteach as cv
import cvteach.checks
from cvteach.checks.engine.catalogue import all_exercises
from cvteach.checks.engine.locating import passes
from cvteach.checks.engine.subject import Subject
from tests.checks import answers
from tests.checks.located import LOCATED


def modules(package):
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    return [importlib.import_module(module.name) for module in found]


modules(answers)


def known_mistakes():
    defined = [value for module in modules(cvteach.checks) for value in vars(module).values()]
    listed = [mistake for exercise in all_exercises().values() for mistake in exercise.mistakes]
    return [value for value in defined + listed if isinstance(value, cv.Mistake)]


@pytest.mark.parametrize(
    "seeds", [[0], pytest.param(range(1, 9), marks=pytest.mark.slow)], ids=["visible", "hidden"]
)
@pytest.mark.parametrize(
    "sample",
    answers.SAMPLES,
    ids=lambda sample: f"{sample.exercise}-{sample.mistake or sample.function.__name__}",
)
def test_verdict(sample, seeds, monkeypatch):
    if 0 not in seeds:  # a notebook's long search must leave the name as the grader gives it
        monkeypatch.delenv("NBGRADER_EXECUTION", raising=False)
        verdict = cv.assess(sample.exercise, sample.function, seed=0)
        assert verdict.mistake == sample.mistake, f"in a notebook: {verdict.message}"
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")  # test_locating.py has the long search
    for seed in answers.affordable(sample.exercise, seeds):
        verdict = cv.assess(sample.exercise, sample.function, seed=seed)
        found = verdict.status == "passed", verdict.mistake
        assert found == (sample.right, sample.mistake), f"seed {seed}: {verdict.message}"
        assert "cvteach/" not in verdict.message


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, e in all_exercises().items() if e.clues])
def test_a_right_answer_is_right_on_the_simpler_inputs_of_every_clue(name):
    exercise = all_exercises()[name]
    answer = Subject(next(s.function for s in answers.SAMPLES if s.right and s.exercise == name))
    cases = list(exercise.cases(np.random.default_rng(0)))
    for clue in exercise.clues:
        assert passes(exercise, answer, [{**case, **clue.simplify(case)} for case in cases])


def test_every_named_mistake_is_earned_by_a_sample():
    named = {mistake.id for mistake in known_mistakes()}
    assert named == {sample.mistake for sample in answers.SAMPLES + LOCATED} - {None}
    assert len(named) >= 60


def test_an_id_has_one_title():
    titles = defaultdict(set)
    for mistake in known_mistakes():
        titles[mistake.id].add(mistake.title)
    assert {id_: found for id_, found in titles.items() if len(found) > 1} == {}

"""Each variant has answers of its own, which no other variant and no public answer shares."""

import re
from collections import Counter
from itertools import product

import numpy as np
import pytest

import cvteach as cv
from cvteach import reference
from cvteach.checks.engine import handout
from cvteach.checks.engine import help as help_
from cvteach.checks.engine.call import Call, matches_reference
from cvteach.checks.engine.catalogue import all_exercises, find
from cvteach.checks.engine.variants import Version, variant_of
from cvteach.core import tree
from tests.checks.answers.variants import OWN_WAY, answer_to

VARIED = [name for name, exercise in all_exercises().items() if isinstance(exercise, Version)]
PINNED = {
    "holdout_split": "down, last, decreasing",
    "loocv_error": "absolute, high, median",
    "kfold_split": "first fold, next two",
    "cv_error": "squared, high, of folds",
    "one_standard_error_choice": "first, two, best",
    "grid_search": "lower, mean, first",
    "sample_log_uniform": "mirrored, high, decreasing",
    "random_search": "lower, median, last",
    "node_mistakes": "missed, left out, commonest",
    "error_reduction": "Laplace, alike, difference",
    "best_split": "below, quarter, last",
    "should_stop": "questions, average, less than",
}
each_family = pytest.mark.parametrize("name", VARIED)


@pytest.fixture(autouse=True)
def fresh_kernel():
    yield
    help_.shown.clear()
    handout.latest.clear()


class Unexplained(Call):
    """Takes no time to look for the cause of a failure."""

    def probe(self, **replacements):
        return None


def passes(version, answer, seed):
    try:
        for inputs in version.cases(np.random.default_rng(seed)):
            (version.judge or matches_reference)(Unexplained(version, answer, inputs))
    except cv.Wrong:
        return False
    return True


def test_twelve_exercises_have_eight_variants_or_more():
    assert sorted(VARIED) == sorted(OWN_WAY)
    assert len(VARIED) >= 12
    for name in VARIED:
        family = find(name).family
        assert len({variant.contract for variant in family.variants}) >= 8
        assert len(family.twists) in (2, 3)
        assert len(family.hints) >= 3


@each_family
def test_the_public_answer_is_named_as_another_version(name):
    version = find(name).family.variants[0]
    verdict = cv.assess(version, copy_of_public(name))
    assert verdict.mistake == "other-version"
    stated = verdict.message.split("Yours says:\n")[1].splitlines()[0]
    assert stated in version.contract


def copy_of_public(name):
    scope = {"np": np, "cv": cv, "library": tree, "product": product}
    exec(cv.solution(name), scope)
    return scope[name]


@pytest.mark.slow
@each_family
def test_an_answer_passes_its_own_variant_and_no_other(name):
    variants = find(name).family.variants
    for version in variants:
        for seed in (0, 1, 1_234_567_890):
            verdict = cv.assess(version, answer_to(version), seed=seed)
            assert verdict.status == "passed", f"{version}: {verdict.message}"
            assert not passes(version, getattr(reference, name), seed), version
            solved = [str(other) for other in variants if passes(version, other.reference, seed)]
            assert solved == [str(version)]
        assert not any(passes(version, answer_to(v), 2) for v in variants if v is not version)


@pytest.mark.slow
@each_family
def test_nonsense_never_passes_a_variant_and_never_breaks_its_check(name):
    for value in (None, "text", -7, [], ({}, 0.0), ([], []), [([], [])], np.zeros((2, 3))):
        verdict = cv.assess(find(name).family.variants[-1], lambda *args, value=value: value)
        assert verdict.status == "wrong", (value, verdict.message)


def test_ids_are_dealt_evenly_and_apart_for_each_exercise_and_assignment():
    def dealt(name, assignment):
        return [str(variant_of(find(name), assignment, f"s{i:04}")) for i in range(800)]

    first = dealt("cv_error", "hw1")
    assert all(70 < count < 130 for count in Counter(first).values())
    assert len(set(zip(first, dealt("cv_error", "hw2"), strict=True))) == 64
    assert len(set(zip(first, dealt("best_split", "hw1"), strict=True))) == 64


def test_an_id_keeps_its_tasks_from_release_to_release():
    """Notebooks that were handed out depend on this."""
    for name, options in PINNED.items():
        assert str(variant_of(find(name), "hw1", " AB 123")) == f"{name} ({options})"


def test_without_an_id_there_is_no_task_and_no_mark():
    assert "Type your student id" in cv.task("cv_error", variant=("hw1", " "))
    answer = variant_of(find("cv_error"), "hw1", "").reference
    assert cv.assess("cv_error", answer, variant=("hw1", "")).status == "unattempted"


def test_once_a_task_is_shown_its_hints_replace_the_lesson_s():
    cv.task("kfold_split", variant=("hw1", "ann"))
    hints = "".join(cv.hint("kfold_split") for _ in range(5))
    assert "round the circle" in hints
    assert not re.search("array_split|solution", hints)
    assert "array_split" in cv.solution("kfold_split")


def test_the_summary_gives_the_last_verdicts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mine = answer_to(variant_of(find("should_stop"), "hw1", "ann"))
    cv.check("should_stop", mine, variant=("hw1", "ann"))
    assert "1 of 2 passed" in cv.summary("should_stop", "cv_error")
    with pytest.raises(AssertionError):
        cv.check("should_stop", lambda *args: True, variant=("hw1", "ann"))
    assert "| `should_stop` | ✗ not yet |" in cv.summary("should_stop")

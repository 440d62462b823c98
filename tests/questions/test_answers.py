"""Exactly one option is right, whatever the seed."""
# ruff: noqa: C408

import gc
import re

import numpy as np
import pytest
from sklearn import impute, linear_model, model_selection, pipeline, preprocessing
from sklearn.neighbors import KNeighborsRegressor

import cvteach as cv
from cvteach.checks.engine.catalogue import all_lessons
from cvteach.questions.catalogue import by_lesson, find, standalone
from cvteach.questions.question import Option, Problem, question
from tests.questions import solvers

QUESTIONS = standalone(list(by_lesson()))
SOLVED = [q for q in QUESTIONS if hasattr(solvers, q.name)]
seeds = pytest.mark.parametrize("seeds", [12, pytest.param(100, marks=pytest.mark.slow)])


def each(questions):
    return pytest.mark.parametrize("asked", questions, ids=lambda asked: asked.name)


@each(SOLVED)
@seeds
def test_a_solver_that_reads_only_the_page_accepts_the_key_and_no_other(asked, seeds):
    for seed in range(seeds):
        version = asked.version(seed)
        solved = getattr(solvers, asked.name)(solvers.Page(version.problem))
        accepts = solved if callable(solved) else solved.__eq__
        right = [letter for letter, option in version.options.items() if accepts(option.text)]
        assert right == [version.key], (seed, version.problem)


@pytest.mark.slow
@each(QUESTIONS)
def test_versions_differ_and_neither_place_nor_length_gives_the_answer_away(asked):
    versions = [asked.version(seed) for seed in range(30)]
    problems = [version.problem for version in versions]
    assert asked.version(0).options == versions[0].options
    assert len({(p.text, p.right.text) for p in problems}) >= 3
    assert len({version.key for version in versions}) >= 3
    assert np.mean([len(p.right.text) > max(len(o.text) for o in p.wrong) for p in problems]) < 0.8
    for version in versions:
        assert len(version.options) >= 3
        assert all(option.why for option in version.options.values())


def test_the_degrees_in_the_largest_drop_are_those_of_the_cars():
    cars = cv.datasets.auto()
    errors = [cv.loocv(cv.Polynomial(d), cars["horsepower"], cars.y).error for d in range(1, 11)]
    drop, lowest = np.diff(errors).argmin() + 2, np.argmin(errors) + 1
    right = find("predict_largest_drop").version(0).problem.right
    assert right.text == f"at degree {drop}, and be lowest at degree {lowest}"


def test_every_lesson_has_five_questions_and_one_for_each_exercise():
    for lesson in all_lessons():
        questions = standalone([lesson.name])
        assert len(questions) >= 5
        covered = {name for asked in questions for name in asked.exercises}
        assert covered == {exercise.name for exercise in lesson.exercises}
    names = [asked.name for found in by_lesson().values() for asked in found]
    assert len(set(names)) == len(names)


def test_wrong_options_name_mistakes_that_the_checks_know():
    all_lessons()  # A judge may hold a mistake that its exercise does not list.
    known = {found.id for found in gc.get_objects() if issubclass(type(found), cv.Mistake)}
    named = {o.mistake for q in QUESTIONS for s in range(8) for o in q.version(s).problem.wrong}
    assert named - known == {None}


def test_a_question_whose_options_always_agree_is_refused():
    @question()
    def twins(rng):
        return Problem("Which?", Option("1", "Right."), [Option("1", "Wrong.")])

    with pytest.raises(ValueError, match="'twins' never draws options that all differ"):
        twins.version(0)


def listings():
    """For each find-the-bug question: a table to run it on, its result, and the reference's."""
    rng, reference = np.random.default_rng(0), cv.reference
    X = rng.normal(size=(40, 6))
    y = np.round(X[:, 0] + rng.normal(size=40))
    labels = (y > 0).astype(int)
    gaps = np.where(X > 1.2, np.nan, 9 * X)
    splits = list(cv.kfold(40, 4))
    train, validation = splits[0]
    line, vote = (lambda: cv.Polynomial(1)), (lambda: cv.NeighbourVote(3))
    samples = [(X[rows], y[rows]) for rows, _ in splits]
    groups = np.arange(40) % 20
    twins = {"X": X[groups] + X / 99, "y": y[groups] + y / 99, "groups": groups}
    shuffles, said = iter(range(9)), []

    def estimate(model, X, y):
        return cv.loocv(model, X, y).error

    def commit(model, error):
        said.extend([error, *model.predict(X)])

    return {
        "bootstrap_bug": (
            dict(y=y, predicted=X[:, 0], loss=cv.mse, rng=np.random.default_rng(1)),
            "result",
            lambda: reference.bootstrap_interval(
                cv.mse, y, X[:, 0], 1000, np.random.default_rng(1)
            ),
        ),
        "grouped_search_bug": (
            vars(model_selection)
            | dict(twins, model=KNeighborsRegressor(), grid={"n_neighbors": [1, 6]})
            | dict(mean_squared_error=cv.mse),
            "result",
            lambda: reference.grouped_nested_error(**twins, candidates=[1, 6], k=3),
        ),
        "scoring_bug": (
            {**vars(impute), **vars(linear_model), **vars(pipeline), **vars(preprocessing)}
            | dict(GridSearchCV=model_selection.GridSearchCV, X=gaps, y=labels),
            "result",
            lambda: -reference.search_pipeline(gaps, labels, [0.01, 1, 100], 5, "neg_log_loss")[1],
        ),
        "validation_curve_bug": (
            dict(X=X[:, :1], y=y, degrees=[1, 2], train=train, validation=validation)
            | dict(train_errors=[], validation_errors=[]),
            "train_errors, validation_errors",
            lambda: reference.validation_curve(cv.Polynomial, [1, 2], X[:, :1], y, *splits[0]),
        ),
        "repeated_fits_bug": (
            dict(make_model=line, samples=samples, repeats=4, points=X[:30], truth=y[:30]),
            "variance",
            lambda: np.var([line().fit(*s).predict(X[:30]) for s in samples], axis=0).mean(),
        ),
        "loocv_bug": (
            dict(make_model=line, X=X, y=y, predicted=np.zeros(40)),
            "result",
            lambda: reference.loocv_error(line, X, y),
        ),
        "kfold_bug": (
            dict(make_model=line, X=X, y=y, splits=splits),
            "result",
            lambda: reference.cv_error(line, X, y, splits),
        ),
        "search_bug": (
            dict(candidates=[3, 2, 4], shuffled_folds=lambda: 5 * next(shuffles))
            | dict(error_on=lambda candidate, luck: candidate + luck),
            "best, lowest",
            lambda: (2, 2),
        ),
        "grow_tree_bug": (
            dict(X=X, y=labels, max_depth=2, best_split=reference.best_split)
            | dict(majority=reference.trees.majority),
            "repr(grow(X, y, 0))",
            lambda: re.sub(
                r"'column': (\d), 'threshold': ([^,]*)",
                r"'split': (\1, \2)",
                repr(
                    reference.grow_tree(
                        X, labels, 2, 0, -1, reference.best_split, reference.should_stop
                    )
                ),
            ),
        ),
        "capstone_bug": (
            dict(X=X, y=labels, development=train, test=validation, commit=commit, said=said)
            | dict(candidates=[vote(), cv.Majority()], cv_error_of=estimate),
            "[*said, result]",
            lambda: (
                estimate(vote(), X[train], labels[train]),
                *vote().fit(X[train], labels[train]).predict(X),
                cv.cross_validate(vote(), X, labels, splits[:1]).error,
            ),
        ),
        "pipeline_bug": (
            dict(make_step=lambda: cv.SelectBest(3), make_model=vote, X=X, y=labels)
            | dict(splits=splits, errors=[]),
            "result",
            lambda: reference.pipeline_error(lambda: cv.SelectBest(3), vote, X, labels, splits),
        ),
    }


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@each([asked for asked in QUESTIONS if asked not in SOLVED])
def test_a_listing_is_wrong_as_shown_and_right_once_the_key_s_line_is_mended(asked):
    def is_right(lines):
        names, result, expected = listings()[asked.name]
        exec("\n".join(lines), names := {"np": np, "cv": cv, **names})
        found, wanted = eval(result, names), expected()
        if isinstance(wanted, str):
            return found == wanted
        return np.allclose(np.array(found, float), wanted)

    for problem in {p.text: p for p in (asked.version(s).problem for s in range(30))}.values():
        lines = [line[3:] for line in problem.text.split("```")[1].strip().splitlines()]
        assert not is_right(lines), problem.right
        at = int(problem.right.text.removeprefix("Line ")) - 1
        lines[at] = re.match(" *", lines[at])[0] + problem.right.why.split("`")[-2]
        assert is_right(lines), problem.right

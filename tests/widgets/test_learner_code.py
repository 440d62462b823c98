"""The explorers of lessons 1 to 4 draw a learner's results, right or wrong."""

import numpy as np
import pytest

from cvteach import widgets
from tests.widgets import answers
from tests.widgets.driving import (
    SLIDERS,
    far_end,
    html,
    learner_arguments,
    moved,
    opened,
    parts,
    pixels,
)

NAMES = [n for n in widgets.__all__ if all(hasattr(answers, a) for a in learner_arguments(n))]
WRONG = {
    "mean_squared_error": lambda y, predicted: np.sum((y - predicted) ** 2),
    "holdout_split": lambda n, fraction, rng: (rng.integers(n, size=20), rng.integers(n, size=20)),
    "validation_curve": lambda *args: answers.validation_curve(*args)[::-1],
    "bias_and_variance": lambda *args: answers.bias_and_variance(*args)[::-1],
    "diagnose": lambda *args: "ok",
    "kfold_split": lambda n, k, rng: answers.kfold_split(n - 1, k, rng),
    "cv_error": lambda *args: 0.5 * answers.cv_error(*args),
    "loocv_error": lambda make, X, y: answers.both_errors(make(), X, y, ..., ...)[0],
    "loocv_shortcut": lambda y, fitted, leverage: np.mean((y - fitted) ** 2 / (1 - leverage)),
    "one_standard_error_choice": lambda errors, standard_errors: 10,
    "confusion_counts": lambda *args: answers.confusion_counts(*args)[::-1],
    "threshold_by_cost": lambda *args: 0.5,
    "auc_from_ranks": lambda *args: 1 - answers.auc_from_ranks(*args),
}


@pytest.mark.parametrize("name", NAMES)
def test_right_answers_are_drawn_and_draw_no_complaint(name):
    explorer = opened(name, **{key: getattr(answers, key) for key in learner_arguments(name)})
    assert explorer.sentence.count("\nYour ") == len(learner_arguments(name))
    assert "cv.check" not in explorer.sentence
    assert "shows the reference" not in explorer.sentence
    assert not np.array_equal(pixels(explorer), pixels(opened(name)))
    for slider in parts(explorer, SLIDERS):
        slider.value = far_end(slider)
        assert "cv.check" not in explorer.sentence


@pytest.mark.parametrize(
    ("name", "key"), [(n, key) for n in NAMES for key in learner_arguments(n) if key in WRONG]
)
def test_a_wrong_answer_is_pointed_out(name, key):
    assert f'cv.check("{key}", {key})' in opened(name, **{key: WRONG[key]}).sentence


def test_the_shortcut_is_given_the_diagonal_of_the_hat_matrix():
    x, given = np.arange(20.0), []
    widgets.fold_stepper(x, np.sin(x), loocv_shortcut=lambda *args: given.extend(args))
    hat = np.vander(x, 3) @ np.linalg.pinv(np.vander(x, 3))
    np.testing.assert_allclose(given, [np.sin(x), hat @ np.sin(x), hat.diagonal()])


def test_a_wrong_learning_curve_looks_different():
    swapped = widgets.learning_curves(learning_curve=lambda *a: answers.learning_curve(*a) * 0.5)
    right = widgets.learning_curves(learning_curve=answers.learning_curve)
    assert not np.array_equal(pixels(swapped), pixels(right))


def folds_from(cut):
    def kfold_split(n, k, rng):
        return [(np.setdiff1d(np.arange(n), fold), fold) for fold in cut(np.arange(n), k, rng)]

    return kfold_split


@pytest.mark.parametrize(
    ("kfold_split", "fault"),
    [
        (folds_from(lambda rows, k, rng: np.split(rows[:45], k)), "45 and 46 are never validated"),
        (folds_from(lambda rows, k, rng: np.array_split(rows, k)), "one block of neighbours"),
        (folds_from(lambda rows, k, rng: np.split(rows, [10, 20, 30, 40])), "10 and 7, differ"),
        (folds_from(lambda rows, k, rng: np.split(rows, [12, 24, 36, 48])), "you made 4"),
        (lambda n, k, rng: [(range(n), range(i, n, k)) for i in range(k)], "in both training and"),
        (lambda n, k, rng: [([0], [n])], "Row 47 is not among the 47 rows"),
    ],
)
def test_the_fold_stepper_names_what_is_wrong_with_folds(kfold_split, fault):
    explorer = moved(widgets.fold_stepper(kfold_split=kfold_split), fold=5)
    assert fault in html(explorer)


def test_the_fold_stepper_scores_the_learners_own_folds():
    explorer = widgets.fold_stepper(kfold_split=lambda n, k, rng: [([0, 1, 2], [3]), ([3], [3])])
    assert [split.train.tolist() for split in explorer.result.splits] == [[0, 1, 2], [3]]
    assert explorer.result.fold_errors[1] == 0


def test_a_holdout_that_ignores_its_rng_is_named():
    explorer = widgets.split_lottery(holdout_split=lambda n, *_: (range(30), range(30, n)))
    assert "whatever rng" in explorer.sentence
    assert len(set(explorer.result.chosen)) == 1

import numpy as np
import pytest

import cvteach as cv
from cvteach.widgets.explorers.fold_stepper import _cars
from tests.lessons.running import run


def names():
    return run("03-loocv").names


def test_the_explorer_s_mean_does_not_depend_on_the_shuffle():
    explorer = cv.widgets.fold_stepper(k="n")
    before = explorer.result.error
    explorer.controls["shuffle"].click()
    assert len(explorer.result.splits) == 47
    assert explorer.result.error == pytest.approx(before)


def test_leaving_one_out_has_little_bias_and_correlated_fits():
    halves, loo = names()["halves"], names()["loo"]
    assert halves.bias > 4 * abs(loo.bias)
    assert loo.correlation > 0.9 > 0.3 > halves.correlation


@pytest.mark.parametrize("seed", [1, 2])
def test_the_estimate_is_right_on_average_and_does_not_track_its_own_fit(seed):
    loo = cv.estimate_quality(cv.Polynomial(3), names()["world"], 30, 30, repeats=300, seed=seed)
    assert abs(loo.bias) < 0.06 * loo.true_errors.mean()
    assert abs(np.corrcoef(loo.estimates, loo.true_errors)[0, 1]) < 0.2
    assert abs(names()["tracking"]) < 0.15


def test_leverage_turns_a_residual_into_the_held_out_one():
    h, z, residuals, left_out = (names()[name] for name in ("h", "z", "residuals", "left_out"))
    ordinary, strongest = np.abs(z).argmin(), z.argmax()
    assert left_out == pytest.approx(residuals / (1 - h))
    assert names()["pulls"] == pytest.approx({row: h[row] for row in (ordinary, strongest)})
    assert h[strongest] > 10 * h[ordinary]
    assert abs(left_out - residuals)[strongest] > abs(left_out - residuals)[ordinary]


def test_the_errors_are_those_of_the_textbook():
    errors = names()["errors"]
    published = [24.23151, 19.24821, 19.33498, 19.42443, 19.03321]
    assert list(errors.values())[:5] == pytest.approx(published, abs=1e-5)
    assert min(errors, key=errors.get) == 7
    assert [names()["looped"], -names()["ridge"].best_score_] == pytest.approx([errors[2]] * 2)


def test_only_the_lone_car_on_the_right_moves_the_explorer_s_curve():
    cars = _cars()
    along = np.linspace(cars.X.min(), cars.X.max())[:, None]
    fits = [cv.Polynomial(2).fit(cars.X[rest], cars.y[rest]) for rest, _ in cv.leave_one_out(47)]
    curves = np.array([fit.predict(along) for fit in fits])
    moves = np.abs(curves - np.median(curves, axis=0)).max(axis=1)
    assert moves[cars.X.argmax()] > 5 * np.sort(moves)[-2]

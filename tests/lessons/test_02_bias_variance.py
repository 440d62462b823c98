import numpy as np
import pytest

import cvteach as cv
from tests.lessons.running import run


def names():
    return run("02-bias-variance").names


def test_the_parts_add_up_and_each_takes_a_turn_as_the_largest():
    table = np.array(list(names()["parts"].values()))
    assert table[:, :3].sum(axis=1) == pytest.approx(table[:, 3], rel=0.03)
    assert table[:, :3].argmax(axis=1).tolist() == [0, 2, 1]  # bias, noise, variance


def test_the_table_has_the_explorer_s_noise():
    assert names()["noise"] == cv.widgets.bias_variance().result.noise


def test_more_rows_shrink_variance_and_leave_bias():
    explorer = cv.widgets.bias_variance()
    line = explorer.result
    explorer.controls["level"].value = 8
    assert line.bias_squared > 5 * line.variance
    assert explorer.result.variance > 5 * explorer.result.bias_squared
    explorer.reset()
    explorer.controls["rows"].value = explorer.controls["rows"].max
    assert explorer.result.variance < line.variance / 2
    assert explorer.result.bias_squared == pytest.approx(line.bias_squared, rel=0.05)


def test_regularising_passes_through_the_regimes():
    assert names()["regimes"] == ["high variance", "ok", "high bias"]


@pytest.mark.parametrize("first", [100, 200])
def test_the_regimes_are_those_of_other_samples_too(first):
    samples = [names()["world"].sample(30, seed=first + i) for i in range(50)]
    errors = [np.median([names()["both_errors"](a, s) for s in samples], 0) for a in (0, 1, 1000)]
    assert [names()["diagnose"](*e, names()["acceptable"]) for e in errors] == names()["regimes"]


def test_the_explorer_s_flexible_model_starts_worse_and_ends_better():
    explorer = cv.widgets.learning_curves()
    simple, flexible = explorer.result.simple, explorer.result.flexible
    assert flexible.errors[0] > 2 * simple.errors[0]
    assert flexible.errors[-1] < explorer.settings["acceptable"] < simple.train_errors[-1]
    assert all(curve.train_errors[-1] > curve.train_errors[0] for curve in (simple, flexible))


def test_the_claims_about_the_cars():
    (simple_train, simple), (flexible_train, flexible) = names()["simple"], names()["flexible"]
    assert flexible[0] > 2 * simple[0]
    assert names()["turning_point"] == 150
    assert flexible[-2] - flexible[-1] > 1.5 * (simple[-2] - simple[-1])
    assert flexible[-1] - flexible_train[-1] > simple[-1] - simple_train[-1]
    assert flexible_train[-1] < 8 < flexible[-1] < 9 < simple_train[-1]
    assert (np.diff(names()["auto"]["year"]) >= 0).all()

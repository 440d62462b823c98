"""Every explorer that takes data takes its splits and its loss, and shows the library's numbers."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import accuracy_score, mean_absolute_error

import cvteach as cv
from cvteach import widgets
from cvteach.widgets.contest import OneColumn
from tests.widgets import answers
from tests.widgets.driving import SLIDERS, along, moved, opened, parameters, parts

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
NAMES = [name for name in widgets.__all__ if "loss" in parameters(name)]
VISITS = cv.datasets.patients().sample(90)
X, Y = VISITS.X[:, :3], VISITS.y
GROUPS = cv.group_kfold(VISITS["patient"], 3)
LOSSES = pytest.mark.parametrize("loss", [None, cv.balanced_error, cv.log_loss])


def gini(depth):
    return cv.Tree(depth, criterion="gini")


def error(model, loss, X=X, y=Y, splits=GROUPS):
    return cv.cross_validate(model, X, y, splits, loss=loss).error


@LOSSES
def test_curves_and_folds(loss):
    given = {"splits": GROUPS, "loss": loss}
    folds = cv.cross_validate(gini(2), X, Y, GROUPS, loss=loss).fold_errors
    assert_allclose(widgets.fold_stepper(X, Y, **given).result.fold_errors, folds)
    assert_allclose(widgets.split_lottery(X, Y, **given).result.curves[:, 1], folds)
    assert moved(widgets.complexity(X, Y, **given), sample=1).result.errors[1] == folds[1]
    shown = widgets.learning_curves(X, Y, **given).result.simple
    curve = cv.learning_curve(gini(1), shown.sizes, X, Y, GROUPS, loss=loss)
    assert_allclose(shown.errors, curve.errors)
    growth = widgets.tree(X, Y, **given).result
    assert growth.errors[2] == pytest.approx(error(gini(2), loss))


@LOSSES
def test_leaks_and_winners(loss):
    given = {"splits": GROUPS, "loss": loss}
    chain = cv.Chain(step=cv.SelectBest(2), model=cv.NeighbourVote(1))
    assert widgets.leakage(X, Y, **given).result.right == pytest.approx(error(chain, loss))
    nested = cv.nested_cv(OneColumn(), {"column": range(3)}, X, Y, GROUPS, 5, loss=loss)
    assert widgets.winners_curse(X, Y, **given).result.nested_error == pytest.approx(nested.error)


def test_the_race():
    space = {"max_depth": cv.Integer(1, 3), "min_node_size": cv.Integer(1, 3)}
    race = widgets.search_race(X, Y, model=cv.Tree(), space=space, splits=GROUPS, loss=cv.auc_error)
    run = race.result.searches["grid"]
    assert run.best_error == pytest.approx(error(cv.Tree(**run.best_params), cv.auc_error))


def test_patients_kept_together_do_not_flatter():
    table, nearest = cv.datasets.patients().sample(200), cv.NeighbourVote(1)
    groups = cv.group_kfold(table["patient"], 5)
    mixed, apart = (
        widgets.fold_stepper(table.X, table.y, model=nearest, splits=splits).result.error
        for splits in (None, groups)
    )
    assert mixed < 0.1 < 0.25 < apart


def test_splits_follow_the_rows_that_are_kept():
    gappy, kept = X.copy(), np.arange(90) % 7 > 0
    gappy[~kept, 0] = np.nan
    position = np.cumsum(kept) - 1
    left = [[position[part[kept[part]]] for part in split] for split in GROUPS]
    explorer = widgets.tree(gappy, Y, splits=GROUPS)
    assert explorer.result.errors[2] == pytest.approx(error(gini(2), None, X[kept], Y[kept], left))
    assert explorer.sentence.startswith("Left out: 13 rows")


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "given",
    [
        {"splits": cv.forward_splits(90, 2)},
        {"splits": cv.holdout(90)},
        {"loss": cv.auc_error},
        {"loss": cv.log_loss},
    ],
    ids=["forward", "holdout", "auc", "log"],
)
def test_every_slider_still_reaches_both_ends(name, given):
    explorer = opened(name, pd.DataFrame(X), np.array(["ill", "well"])[Y], **given)
    for share in (0, 1):
        for slider in parts(explorer, SLIDERS):
            slider.value = along(slider, share)
            assert "nan" not in explorer.sentence


@pytest.mark.parametrize("name", NAMES)
def test_what_would_mislead_is_refused(name):
    with pytest.raises(ValueError, match="lower must be better"):
        opened(name, X, Y, loss=accuracy_score)
    with pytest.raises(ValueError, match="splits are of 80 rows"):
        opened(name, X, Y, splits=cv.kfold(80, 5))
    with pytest.raises(TypeError, match="X is missing"):
        opened(name, splits=GROUPS)


def test_functions_that_do_not_apply_are_excused_and_not_blamed():
    functions = {"kfold_split": answers.kfold_split, "loocv_error": answers.loocv_error}
    x, y = X[:, 0], X[:, 1]
    explorer = widgets.fold_stepper(x, y, splits=GROUPS, loss=mean_absolute_error, **functions)
    assert explorer.result.error == pytest.approx(
        error(cv.Polynomial(2), mean_absolute_error, x, y)
    )
    assert explorer.sentence.count("is not run, because") == 2
    with pytest.raises(TypeError, match="pass only one"):
        widgets.fold_stepper(x, y, k=3, splits=GROUPS)

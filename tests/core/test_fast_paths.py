"""Every shortcut gives the plain algorithm's answer, or steps aside."""

from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import cvteach.core as cv
from cvteach.core.fast import linear, shortcuts
from cvteach.core.models.nearest import nearest, nearest_by_sorting
from tests.core.cases import SPLITS, TABLES, N, assert_shortcut_agrees, table

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))]


def mean_absolute_error(y, predicted):
    return np.abs(y - predicted).mean()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("kind", SPLITS)
def test_shortcuts_agree_with_the_plain_loop(name, kind, seed):
    X, y = table(name, seed)
    splits = SPLITS[kind](N, np.random.default_rng(seed))
    degrees = {1: [3, 0, 1, 12], 3: [2, 0, 1]}.get(X.shape[1], [1, 0])
    labels = np.array(["low", "mid", "high"])[np.digitize(y, [99.5, 100.5])]
    assert_shortcut_agrees([cv.Polynomial(d) for d in degrees], X, y, splits)
    ridges = [cv.Ridge(alpha) for alpha in (1, 0, 1e-4, 1e5)]
    assert_shortcut_agrees(ridges, X, y, splits, may_decline="far" in name and "apart" in name)
    assert_shortcut_agrees([cv.Neighbours(k) for k in (4, 1, 9)], X, y, splits)
    voters = [cv.NeighbourVote(k) for k in (4, 1, 9)]
    assert_shortcut_agrees(voters, X, labels, splits, cv.misclassification)


@pytest.mark.parametrize("kind", ["k-fold", "leave one out"])
@pytest.mark.parametrize("model", [cv.Polynomial(2), cv.Ridge(), cv.Neighbours(3)], ids=repr)
def test_a_custom_loss_and_a_wild_y_are_scored_as_in_the_plain_loop(model, kind):
    X, y = table("several columns")
    splits = SPLITS[kind](N, 0)
    assert_shortcut_agrees([model], X, y, splits, mean_absolute_error)
    y[7] = 1e14
    assert_shortcut_agrees([model], X, y, splits)


@pytest.mark.parametrize("kind", ["k-fold", "bootstrap"])
def test_chains_share_their_steps_without_changing_an_answer(kind):
    X, y = table("several columns")
    frame = pd.DataFrame(X, columns=list("abc")).assign(d=np.where(X[:, 1] > 0, "up", "down"))
    frame.loc[::7, ["a", "d"]] = None
    chains = [
        cv.Chain(
            fill=cv.Impute(), code=cv.OneHot(), best=cv.SelectBest(k), scale=scale, model=model
        )
        for model in (cv.Ridge(0.1), cv.Neighbours(3), cv.Ridge(10))
        for k in (1, 5)
        for scale in (None, cv.Standardise())
    ]
    assert_shortcut_agrees(chains, frame, y, SPLITS[kind](N, np.random.default_rng(0)))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", [name for name in TABLES if name != "wide"])
def test_nearest_finds_the_rows_that_sorting_finds(name, seed):
    X, _ = table(name, seed, n=2000)
    points, rows = np.asfortranarray(X[:300]), X[100:]
    expected = nearest_by_sorting(points, rows, 400)
    for k in (1, 7, 400):
        np.testing.assert_array_equal(nearest(points, rows, k), expected[:, :k])


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_nearest_tells_apart_rows_that_single_precision_cannot(scale):
    rng = np.random.default_rng(0)
    X = scale * (rng.integers(2, size=(300, 30)) + 1e-9 * rng.normal(size=(300, 30)))
    np.testing.assert_array_equal(nearest(X, X, 9), nearest_by_sorting(X, X, 9))


def test_work_cut_into_small_batches_gives_the_same_answers(monkeypatch):
    X, y = table("several columns")
    arguments = cv.Ridge, "alpha", [0.1, 1, 10, 100, 1000], X, y, cv.kfold(N, 5)
    whole = cv.validation_curve(*arguments)
    monkeypatch.setattr(shortcuts, "BATCH_CELLS", 2 * N)
    monkeypatch.setattr(linear, "CHUNK_CELLS", 4 * N)
    np.testing.assert_allclose(cv.validation_curve(*arguments).errors, whole.errors)


@pytest.mark.parametrize("kind", [cv.Polynomial, cv.Ridge])
def test_loocv_and_k_fold_need_no_refit_on_ordinary_data(kind, monkeypatch):
    X, y = table("several columns")
    monkeypatch.setattr(kind, "fit", None)
    assert cv.loocv(kind(1), X, y).error > 0
    assert cv.cross_validate(kind(1), X, y, cv.kfold(N, 5)).error > 0


@pytest.mark.parametrize("base", [cv.Polynomial, cv.Ridge, cv.Neighbours])
@pytest.mark.parametrize("chained", [False, True])
def test_a_subclass_is_run_through_its_own_methods(base, chained):
    class Zero(base):
        def predict(self, X):
            return np.zeros(len(X))

    X, y = table("one column")
    model = cv.Chain(scale=cv.Standardise(), model=Zero(2)) if chained else Zero(2)
    assert cv.loocv(model, X, y).error == pytest.approx(np.mean(y**2))


def test_a_subclassed_step_is_fitted_for_every_chain():
    class Blank(cv.Standardise):
        def transform(self, X):
            return np.zeros((len(X), 1))

    X, y = table("several columns")
    chain = cv.Chain(scale=Blank(), model=cv.Ridge())
    assert cv.loocv(chain, X, y).error == pytest.approx(cv.loocv(cv.Polynomial(0), X, y).error)


def test_a_subclass_keeps_the_parameters_that_it_hands_to_its_parent():
    class Shifted(cv.Ridge):
        def __init__(self, shift=0, **rest):
            super().__init__(**rest)
            self.shift = shift

    assert cv.fresh_copy(Shifted(1, alpha=9)).get_params() == {"shift": 1, "alpha": 9}


@settings(derandomize=True, database=None, deadline=None, max_examples=30)
@given(arrays(int, st.tuples(st.integers(2, 8), st.integers(2, 4)), elements=st.integers(0, 2)))
@pytest.mark.parametrize("offset", [0, 1e4])
def test_shortcuts_agree_on_tiny_tables_of_few_values(offset, cells):
    X, y = cells[:, 1:] * 0.1 + offset, cells[:, 0]
    models = [*map(cv.Polynomial, range(4)), *map(cv.Ridge, (0, 1e-9, 1))]
    for splits in cv.leave_one_out(len(y)), cv.kfold(len(y), 2):
        assert_shortcut_agrees(models, X, y, splits)


@pytest.mark.parametrize("fault", [ValueError, TypeError, IndexError, np.linalg.LinAlgError])
def test_a_broken_shortcut_is_not_mistaken_for_one_that_declines(fault, monkeypatch):
    X, y = table("several columns")
    monkeypatch.setattr(linear, "_solve_folds", Mock(side_effect=fault))
    with pytest.raises(fault):
        cv.cross_validate(cv.Ridge(), X, y, cv.kfold(N, 5))
    with pytest.raises(fault):
        cv.grid_search(cv.Ridge, {"alpha": [1, 2]}, X, y, cv.kfold(N, 5))


@pytest.mark.parametrize("seed", SEEDS)
def test_far_apart_penalties_keep_their_digits_on_a_wide_badly_scaled_table(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(12, 28)), rng.normal(size=12)
    ridges = [cv.Ridge(alpha) for alpha in (1e-3, 9e3)]
    for scale in np.logspace(3, 6, 7):
        assert_shortcut_agrees(ridges, scale * X * np.logspace(-5, 0, 28), y, cv.leave_one_out(12))

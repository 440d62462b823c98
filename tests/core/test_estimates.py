"""Cross-validation, curves and simulations, against figures worked out in other ways."""

import copy
from itertools import count

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GroupKFold, StratifiedKFold, TimeSeriesSplit

import cvteach.core as cv
from cvteach import datasets
from cvteach.core import progress
from tests.core.cases import N, table

X, y = table("several columns")
FOLDS = cv.kfold(N, 5)


class Vandal:
    """Predicts its training mean as a column, remembers old fits, and wrecks what it is given."""

    def __init__(self):
        self.seen = []

    def fit(self, X, y):
        self.seen.extend(y.tolist())
        X[:], y[:] = 0, 0

    def predict(self, X):
        return np.full((len(X), 1), np.mean(self.seen))


def test_the_error_is_the_mean_of_the_folds_means():
    result = cv.cross_validate(cv.Polynomial(0), range(3), [0, 2, 4], cv.kfold(3, 2, shuffle=False))
    assert_allclose(result.fold_errors, [10, 9])
    assert_allclose([result.error, result.standard_error], [9.5, 0.5])


def test_a_single_split_takes_its_standard_error_from_its_rows():
    result = cv.cross_validate(cv.Polynomial(0), range(3), [0, 1, 3], ([0], [1, 2]))
    assert_allclose([result.error, result.standard_error], [5, 4])


def test_each_fold_has_a_fresh_model_and_nothing_of_the_callers_changes():
    model, before = Vandal(), copy.deepcopy((X, y))
    result = cv.cross_validate(model, X, y, FOLDS)
    assert_allclose(
        result.fold_errors, cv.cross_validate(cv.Polynomial(0), X, y, FOLDS).fold_errors
    )
    ridge = cv.Ridge(5)
    cv.grid_search(ridge, {"alpha": [1, 2]}, X, y, FOLDS).refit(X, y)
    assert (model.seen, vars(ridge)) == ([], {"alpha": 5})
    assert_array_equal(np.column_stack([X, y]), np.column_stack(before))


@pytest.mark.parametrize(
    "model", [cv.Polynomial(2), cv.Neighbours(), cv.GradientDescent()], ids=repr
)
def test_every_container_gives_the_same_answer(model):
    x, gaps = X[:, 0], np.arange(N)[::-1] * 3
    expected = cv.cross_validate(model, x[:, None], y, FOLDS).predictions
    for rows, target in [
        (x.tolist(), y.tolist()),
        (x, y[:, None]),
        (x.astype(object), y.astype(object)),
        (pd.Series(x, index=gaps), pd.Series(y, index=gaps[::-1], dtype="Float64")),
        (pd.DataFrame({"x": x}, index=gaps).convert_dtypes(), pd.DataFrame({"y": y}, index=gaps)),
    ]:
        assert_allclose(cv.cross_validate(model, rows, target, iter(FOLDS)).predictions, expected)


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.float32, bool])
@pytest.mark.parametrize("model", [cv.Ridge(), cv.NeighbourVote(), cv.Majority()], ids=repr)
def test_small_number_types_do_not_wrap_around(model, dtype):
    small = ((y > 100) * 120).astype(dtype)
    found, expected = (cv.loocv(model, X, t).error for t in (small, small.astype(float)))
    assert found == pytest.approx(expected)


def test_a_learning_curve_trains_on_random_rows_and_scores_those_rows():
    x = np.arange(100.0)
    curve = cv.learning_curve(cv.Neighbours(1), [10, 80], x, x, cv.kfold(100, 5))
    assert_array_equal(curve.train_errors, [0, 0])
    assert curve.errors[1] < curve.errors[0] < 200  # the first ten rows alone would give 2,000
    whole = cv.cross_validate(cv.Neighbours(1), x, x, cv.kfold(100, 5))
    assert_allclose(
        [curve.errors[1], curve.standard_errors[1]], [whole.error, whole.standard_error]
    )


def test_the_one_standard_error_rule_uses_the_bests_own_error_bar():
    assert cv.one_standard_error([9, 5, 4, 3], [9, 0, 0, 2]) == 1


@pytest.mark.parametrize(
    ("train", "validation", "regime"),
    [(2, 3, "high bias"), (2, 0, "high bias"), (1, 2, "high variance"), (1, 1, "ok")],
)
def test_regimes(train, validation, regime):
    assert cv.diagnose(train, validation, 1).regime == regime


def test_bias_and_variance_of_the_mean_follow_from_theory():
    population = datasets.curve()
    found = cv.bias_variance(cv.Polynomial(0), population, 20, repeats=600)
    signal, noise = found.truth.var(), population.noise**2
    assert found.bias_squared == pytest.approx(signal, rel=0.03)
    assert found.variance == pytest.approx((signal + noise) / 20, rel=0.15)
    assert found.error == pytest.approx(np.mean((found.predictions - found.truth) ** 2) + noise)


def test_fewer_folds_are_more_pessimistic_and_their_fits_less_alike():
    two, five, all_ = (
        cv.estimate_quality(cv.Polynomial(3), datasets.curve(), 40, k) for k in (2, 5, 40)
    )
    assert_array_equal(two.true_errors, all_.true_errors)
    assert two.bias > five.bias > all_.bias
    assert all_.spread < five.spread
    assert_allclose([e.correlation for e in (two, five, all_)], [0, 3 / 4, 38 / 39], atol=0.15)


def test_loocv_varies_more_than_5_fold_for_a_majority_vote_on_random_labels():
    arguments = cv.Majority(), datasets.noise(features=1), 40
    five, all_ = (
        cv.estimate_quality(*arguments, k, repeats=100, loss=cv.misclassification) for k in (5, 40)
    )
    assert all_.spread > 1.3 * five.spread


def test_selecting_before_splitting_finds_skill_in_noise_and_a_chain_does_not():
    leaky, honest, options = [], [], {"splits": cv.kfold(50, 5), "loss": cv.misclassification}
    for seed in range(6):
        data, select, vote = (
            datasets.noise().sample(50, seed=seed),
            cv.SelectBest(100),
            cv.NeighbourVote(1),
        )
        chain = cv.Chain(select=select, vote=vote)
        honest.append(cv.cross_validate(chain, data.X, data.y, **options).error)
        selected = select.fit(data.X, data.y).transform(data.X)
        leaky.append(cv.cross_validate(vote, selected, data.y, **options).error)
    assert np.mean(leaky) < 0.06
    assert np.mean(honest) == pytest.approx(0.5, abs=0.1)


def test_inner_splits_can_be_made_from_the_outer_training_rows():
    groups, given = np.arange(N) // 3, []

    def inner(train):
        given.append(train.tolist())
        return cv.group_kfold(groups[train], 3)

    outer = cv.group_kfold(groups, 4)
    assert len(cv.nested_cv(cv.Ridge, {"alpha": [1, 9]}, X, y, outer, inner).chosen) == 4
    assert given == [train.tolist() for train, _ in outer]


def inner_splits_seen(outer, labels):
    """Each (training rows, validation rows) of the searches inside a nested cross-validation."""
    seen = []

    class Spy(cv.Ridge):
        def fit(self, X, y):
            self.rows = X[:, 0]

        def predict(self, X):
            if self.alpha == 2 and X[0, 0] not in self.rows:  # the first candidate wins outside
                seen.append((self.rows, X[:, 0]))
            return np.zeros(len(X))

    cv.nested_cv(Spy, {"alpha": [1, 2]}, np.arange(N), labels, outer, inner=3)
    assert len(seen) >= 3
    return seen


GROUPS, RARE = np.arange(N) % 12, np.arange(N) % 4 == 0


@pytest.mark.parametrize(
    "outer",
    [
        cv.group_kfold(GROUPS, 3),
        cv.group_kfold(GROUPS, 3)[0],
        list(GroupKFold(4).split(X, y, GROUPS)),
    ],
)
def test_inner_folds_keep_the_outer_groups_whole(outer):
    assert not any(np.isin(GROUPS[a], GROUPS[b]).any() for a, b in inner_splits_seen(outer, y))


@pytest.mark.parametrize("outer", [cv.forward_splits(N, 2, gap=2), TimeSeriesSplit(2, gap=2)])
def test_inner_folds_run_forward_if_the_outer_do(outer):
    assert all(b.min() - a.max() == 3 for a, b in inner_splits_seen(outer, y))


@pytest.mark.parametrize(
    "outer", [cv.stratified_kfold(RARE, 4), cv.stratified_holdout(RARE, 0.25), StratifiedKFold(4)]
)
def test_inner_folds_are_stratified_if_the_outer_are(outer):
    assert all(RARE[b].sum() == 3 for _, b in inner_splits_seen(outer, RARE))


def test_results_have_short_reprs_and_tables_that_keep_text_as_text():
    def make(**params):
        return cv.Ridge()

    hostile, population = {"<i>": ["<script>"]}, datasets.curve()
    for result in [
        cv.loocv(cv.Ridge(), X, y),
        cv.validation_curve(make, "<i>", ["<script>"], X, y, FOLDS),
        cv.learning_curve(cv.Ridge(), [5, 20], X, y, FOLDS),
        cv.grid_search(make, hostile, X, y, FOLDS),
        cv.nested_cv(make, hostile, X, y, FOLDS, 2),
        cv.diagnose(1, 2, 3),
        cv.paired_difference(*[cv.loocv(cv.Ridge(), X, y)] * 2),
        cv.bias_variance(cv.Ridge(), population, 9, repeats=2),
        cv.estimate_quality(cv.Ridge(), population, 9, 3, repeats=2),
    ]:
        page = result._repr_html_()
        assert len(repr(result)) < 120
        assert 2 <= page.count("<tr>") <= 32
        assert "<script>" not in page
        assert "<i>" not in page


def test_long_work_shows_one_line_of_progress_and_short_work_none(monkeypatch, capsys):
    arguments = cv.GradientDescent, {"steps": [1, 2, 3]}, X, y, FOLDS
    monkeypatch.setattr(progress, "monotonic", lambda: 0)
    cv.grid_search(*arguments)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(progress, "monotonic", count().__next__)
    cv.grid_search(*arguments)
    out, err = capsys.readouterr()
    assert "\r1 of 3 candidates, 2 of 5 folds" in out
    assert out.rpartition("\r")[2].startswith("3 of 3 candidates (")
    assert (out.count("\n"), err) == (1, "")

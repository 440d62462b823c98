import numpy as np
import pytest

import cvteach as cv
from tests.lessons.running import run


@pytest.fixture
def names():
    return run("06-trees").names


def leaves(tree):
    return [node for node in tree.nodes if node.is_leaf]


def test_the_full_tree_still_errs_and_has_a_safe_leaf_of_one_row(names):
    found = leaves(names["full"])
    assert {str(leaf.reason) for leaf in found if leaf.mistakes} == {"no split possible"}
    assert [leaf.label for leaf in found if leaf.rows == 1] == ["safe"]


def test_credit_is_the_best_question_and_nothing_helps_under_poor(names):
    gains, loans = names["gains"], names["loans"]
    assert gains["all loans", "credit"] > 3 * gains["all loans", "income"]
    assert gains["all loans", "term"] == 0
    assert gains["poor credit", "income"] == gains["poor credit", "term"] == 0
    safe_and_poor = (loans["credit"] == "poor") & (loans.y == "safe")
    assert sorted(loans["income"][safe_and_poor]) == ["high"] * 4 + ["low"]


def test_each_credit_branch_has_a_stop_of_its_own(names):
    assert [(leaf.rows, str(leaf.reason)) for leaf in leaves(names["early"])] == [
        (16, "labels agree"),
        (3, "min_node_size"),
        (21, "min_error_reduction"),
    ]


def test_the_examples_in_the_exercises(names):
    assert names["node_mistakes"](np.array(["safe", "risky", "safe", "late", "safe"])) == 2
    assert names["error_reduction"]([np.zeros(3), np.array([1, 1, 0])]) == 1 / 6
    assert names["best_split"](np.array([[4], [1], [4], [2]]), np.array([0, 1, 0, 1])) == (0, 3)


def test_depth_cuts_every_branch_alike_and_the_error_rule_does_not(names):
    assert set(names["leaf_depths"]["max_depth"]) == {3}
    assert len(set(names["leaf_depths"]["min_error_reduction"])) >= 3


def test_the_error_against_depth_is_a_u(names):
    curve = names["curve"]
    assert names["best_depth"] == curve.best_value == 4
    assert names["errors"] == pytest.approx(curve.errors[[0, 1, 3]])
    assert curve.errors[-1] == pytest.approx(curve.errors[0], abs=0.01)
    assert curve.errors.min() < curve.errors[0] - 0.04
    assert (np.diff(curve.train_errors) <= 0).all()
    assert 1 - names["accuracy"] == pytest.approx(curve.errors[3], abs=0.005)


def test_pruning_escapes_the_trap_of_xor(names):
    xor = names["xor"]
    assert (names["stopped"].leaves, names["stopped"].root.reduction) == (1, 0)
    assert (names["pruned"].predict(xor.X) == xor.y).all()
    assert names["pruned"].depth == 2


def test_the_trap_is_certain_only_in_a_balanced_sample(names):
    assert np.unique(names["xor"].X, axis=0, return_counts=True)[1].tolist() == [50] * 4
    assert 0.35 < names["trapped"]["low or high"] < 0.65
    assert names["trapped"]["any value"] < 0.05


def test_pruning_finds_xor_in_random_samples_too(names):
    for rows in (*names["drawn"][:5], *np.sign(names["drawn"][:5])):
        labels = (rows > 0).sum(axis=1) == 1
        assert np.mean(cv.Tree(leaf_cost=0.01).fit(rows, labels).predict(rows) != labels) < 0.05


def test_on_the_moons_only_the_cross_validation_error_turns_up():
    result = cv.widgets.tree(data="moons").result
    assert (np.diff(result.train_errors) <= 0).all()
    assert result.errors[0] > result.errors[-1] > result.errors.min() + 0.02


def test_a_leaf_cost_spares_xor_and_prunes_the_moons():
    explorer = cv.widgets.tree(data="xor")
    controls = explorer.controls
    controls["error_rule"].value = False
    controls["leaf_cost"].value = controls["leaf_cost"].max
    assert explorer.result.tree.leaves == 4
    controls["data"].value, controls["max_depth"].value = "moons", 10
    pruned = explorer.result.tree.leaves
    controls["leaf_cost"].value = 0
    assert explorer.result.tree.leaves > 3 * pruned


@pytest.mark.slow
def test_the_error_turns_up_on_other_moons_too():
    explorer = cv.widgets.tree(data="moons")
    for _ in range(5):
        explorer.controls["sample"].click()
        assert explorer.result.errors[-1] > explorer.result.errors.min() + 0.02


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_depth_20_is_no_better_than_one_question_on_other_folds(names, seed):
    X, y = names["X"], names["y"]
    folds = cv.kfold(len(y), 5, seed=seed)
    curve = cv.validation_curve(names["make_tree"](None), "max_depth", [1, 4, 20], X, y, folds)
    assert curve.errors[2] > curve.errors[0] > curve.errors[1] + 0.03

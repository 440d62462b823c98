"""The tree grows as its definition says, and what is read from one tree equals separate fits."""

from collections import Counter
from fractions import Fraction
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from cvteach import reference
from cvteach.core import Split, Tree, grid_search, kfold, misclassification
from cvteach.core.fast import trees
from cvteach.core.tree import Stop, error_reduction, node_mistakes
from cvteach.core.tree.nodes import Branching
from tests.tree.generators import random_setting, random_table


def as_dicts(tree, node):
    if node.is_leaf:
        return {"label": node.label}
    left, right = (as_dicts(tree, tree.nodes[child]) for child in node.children)
    column, threshold, _ = node.question
    return {"column": column, "threshold": threshold, "left": left, "right": right}


def best_split_with_the_librarys_ties(X, y):
    """Of the splits with fewest mistakes the reference keeps the first, and we the purest."""
    theirs, ours = reference.best_split(X, y), Tree(1, None).fit(X, y).root.question
    assert (theirs is None) == (ours is None)
    if ours:
        sides = [X[:, column] <= threshold for column, threshold in (theirs, ours[:2])]
        assert len({error_reduction([y[left], y[~left]]) for left in sides}) == 1
    return ours and ours[:2]


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(
    arrays(int, (24, 3), elements=st.integers(0, 3), fill=st.nothing()),
    st.tuples(st.integers(1, 6), st.integers(0, 6), st.sampled_from([0, 0.1, None])),
)
def test_fit_grows_the_references_tree(cells, rules):
    X, y, tree = cells[:, 1:], cells[:, 0], Tree(*rules)
    limits = tree.fit(X, y).setting_.rules.limits
    steps = best_split_with_the_librarys_ties, reference.should_stop
    assert as_dicts(tree, tree.root) == reference.grow_tree(X, y, *limits, *steps)


def every_question(X, categorical):
    for column, values in enumerate(map(np.unique, X.T)):
        if not categorical[column]:
            yield from (Branching(column, t) for t in (values[:-1] + values[1:]) / 2)
        elif len(values) > 1:
            yield Branching(column, categories=tuple(map(int, values)))


def badness(parts, criterion):
    purity = sum(Fraction(sum(n**2 for n in Counter(p).values()), len(p)) for p in parts)
    return sum(map(node_mistakes, parts)) if criterion == "error" else 0, -purity


def assert_every_node_is_right(tree, table, y):
    """Each has the first of the best questions for the rows that reach it, or its reason not to."""
    X, reaching = tree.encoding_.apply(table), {0: np.arange(len(y))}
    for position, node in enumerate(tree.nodes):
        rows = reaching[position]
        assert node.counts == tuple(np.sum(y[rows] == tree.classes_[:, None], axis=1))
        options = {
            question: [y[part].tolist() for part in question.divide(X, rows)]
            for question in every_question(X[rows], tree.encoding_.categorical)
        }
        if not node.mistakes or not options:
            assert node.reason == (Stop.NO_SPLIT if node.mistakes else Stop.PURE)
            continue
        best = min(options, key=lambda question: badness(options[question], tree.criterion))
        stop = tree.setting_.rules.fired(node.depth, len(rows), error_reduction(options[best]))
        assert (node.reason, node.question) == (stop, None if stop else best)
        reaching.update(zip(node.children, [] if stop else best.divide(X, rows), strict=True))


@pytest.mark.parametrize("criterion", ["error", "gini"])
@pytest.mark.parametrize("count", [60, pytest.param(600, marks=pytest.mark.slow)])
def test_every_node_is_right_with_categories_ties_and_either_criterion(criterion, count):
    for rng in map(np.random.default_rng, range(count)):
        X, y = random_table(rng)
        for rules in ([None] * 3, list(random_setting(rng).values())[:3]):
            assert_every_node_is_right(Tree(*rules, criterion).fit(X, y), X, y)


@pytest.mark.parametrize(("rows", "width", "classes"), [(3000, 15, 3), (900, 2, 300)])
def test_every_node_is_right_on_wide_tables_and_many_classes(rows, width, classes):
    rng = np.random.default_rng(0)
    X, y = rng.integers(3, size=(rows, width)), rng.integers(classes, size=rows)
    assert_every_node_is_right(Tree(2, None).fit(X, y), X, y)


def test_cut_is_the_tree_that_fit_gives():
    for seed in range(200):
        rng = np.random.default_rng(seed)
        (X, y), setting = random_table(rng), random_setting(rng)
        full = Tree(min_node_size=None, criterion=setting["criterion"]).fit(X, y)
        before = full.nodes
        assert full.cut(**setting).nodes == Tree(**setting).fit(X, y).nodes, seed
        assert full.nodes == before


@pytest.mark.parametrize(
    ("grown", "wanted"),
    [
        ({"max_depth": 2}, {"max_depth": 3}),
        ({}, {"min_node_size": None}),
        ({"min_error_reduction": 0}, {"min_error_reduction": None}),
        ({}, {"criterion": "gini"}),
        ({"leaf_cost": 0.1}, {"max_depth": 1}),
    ],
)
def test_cut_refuses_what_was_never_grown(grown, wanted):
    with pytest.raises(ValueError, match="cannot be cut"):
        Tree(**grown).fit([1, 2], [0, 1]).cut(**wanted)


def test_one_tree_a_fold_answers_every_setting():
    for seed in range(100):
        rng = np.random.default_rng(seed)
        X, y = random_table(rng)
        models = [Tree(**random_setting(rng)) for _ in range(rng.integers(1, 8))]
        split = Split(rng.integers(len(y), size=len(y)), rng.integers(len(y), size=20))
        [shared] = trees.by_one_tree(models, X, y, [split])
        for i, tree in enumerate(models):
            tree.fit(X[split.train], y[split.train])
            for rows, predicted in zip(split, shared, strict=True):
                assert predicted[i].tolist() == tree.predict(X[rows]).tolist(), (seed, tree)


def test_a_search_grows_one_tree_for_each_fold(monkeypatch):
    grown = Mock(wraps=trees.grow_arrays)
    monkeypatch.setattr(trees, "grow_arrays", grown)
    X, y = random_table(np.random.default_rng(0))
    grid = {"max_depth": [1, 2, None], "min_node_size": [1, 5], "leaf_cost": [None, 0.01]}
    result = grid_search(Tree(), grid, X, y, kfold(len(y), 4), loss=misclassification)
    assert (len(result.trials), grown.call_count) == (12, 4)

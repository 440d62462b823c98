"""The tree explorer shows the library's tree and errors, and every leaf with its reason."""

import itertools

import numpy as np
import pandas as pd
import pytest

import cvteach as cv
from cvteach.checks.engine.catalogue import find
from cvteach.plots.lettering import Font, lettering, text_width
from cvteach.plots.panel import Words
from cvteach.plots.trees import REASONS, _boxes, diagram
from cvteach.widgets import tree
from cvteach.widgets.explorers.tree import DIAGRAM, page
from tests.widgets.driving import button, learner_arguments, moved, panels

REFERENCES = {name: find(name).reference for name in learner_arguments("tree")}
SETTINGS = [
    {},
    {"max_depth": 12, "min_node_size": 0, "error_rule": False},
    {"max_depth": 7, "min_error_reduction": 0.0317, "leaf_cost": 0.004},
    {"max_depth": 0, "min_node_size": 100},
]


def assert_matches_the_library(explorer):
    growth = explorer.result
    model = cv.Tree(**growth.tree.get_params())
    arguments = growth.depths, growth.X, growth.y, growth.splits
    curve = cv.validation_curve(model, "max_depth", *arguments, loss=cv.misclassification)
    assert growth.errors == pytest.approx(curve.errors)
    assert growth.train_errors == pytest.approx(curve.train_errors)
    assert str(growth.tree) == str(model.fit(growth.X, growth.y, growth.tree.columns))
    assert f"validation error {growth.errors[model.max_depth]:.1%}" in explorer.sentence


@pytest.mark.parametrize(
    ("data", "settings"), [*itertools.product(["moons", "xor", "loans"], SETTINGS), ("credit", {})]
)
def test_the_tree_and_its_errors_are_the_librarys(data, settings):
    assert_matches_the_library(moved(tree(data=data), **settings))


def test_moons_show_the_true_error_and_a_dip():
    growth = tree().result
    truth = cv.datasets.two_classes("moons", 0.4).true_error(growth.tree)
    assert growth.true_errors[3] == pytest.approx(truth)
    assert growth.errors[0] > growth.errors.min() < growth.errors[-1] - 0.02


def test_loans_open_on_one_leaf_for_each_of_three_reasons():
    assert "labels agree 1, size rule 1, error rule 1" in tree(data="loans").sentence


def test_the_error_rule_stops_xor_at_the_root():
    explorer = moved(tree(data="xor"), sample=3)
    assert (explorer.result.tree.leaves, explorer.result.errors[3]) == (1, 0.5)
    assert moved(explorer, error_rule=False).result.errors[3] == 0
    assert moved(explorer, min_error_reduction=0.02).result.tree.leaves == 1, "it turns the rule on"


def test_every_leaf_of_a_large_tree_is_on_some_page_and_no_words_overlap():
    table = cv.datasets.credit().complete()
    large = cv.Tree(8, 20, criterion="gini").fit(table.X, table.y, table.columns)
    pages = itertools.takewhile(min, (page(large, number) for number in itertools.count(1)))
    named = 0
    for shown in [page(large, 0), *pages]:
        panel = diagram(DIAGRAM, large, shown, {})
        texts = [mark for mark in panel.marks if isinstance(mark, Words)]
        named += sum(text.words in REASONS.values() for text in texts)
        for a, b in itertools.combinations(texts, 2):
            across, up = abs(a.point - b.point)
            room = (text_width(a.words, a.font) + text_width(b.words, b.font)) / 2 - 2
            assert up >= 10 or across >= room, (a.words, b.words)
        for box in _boxes(DIAGRAM, large, shown).values():
            assert all(text_width(*line) <= box.width for line in box.lines), box.lines
    assert named == large.leaves > 100


def test_next_branch_says_where_it_is_and_a_slider_returns_to_the_top():
    explorer = moved(tree(), max_depth=12)
    button(explorer, "Next branch").click()
    assert "Shown is the branch where x2 <= " in explorer.sentence
    assert "Shown is" not in moved(explorer, max_depth=11).sentence


@pytest.mark.parametrize("data", ["moons", "xor", "loans"])
def test_right_functions_agree(data):
    explorer = tree(data=data, **REFERENCES)
    for settings in SETTINGS:
        sentence = moved(explorer, **settings).sentence
        assert sentence.count("agrees with the reference") == 3
        assert "finds a best split" in sentence
        assert "grow_tree grew this tree, as the reference does" in sentence


@pytest.mark.parametrize(
    ("name", "function", "words"),
    [
        ("node_mistakes", len, "differs at 13 nodes"),
        ("error_reduction", lambda children: 0.0, "differs at"),
        ("should_stop", lambda depth, rows, gain, deepest, *_: depth > deepest, "differs at"),
        ("best_split", lambda X, y: (0, X[:, 0].mean()), "but the best split is"),
        ("best_split", lambda X, y: (7, 0.0), "but the best split is"),
        ("grow_tree", lambda *_: {"label": 0}, "does not match"),
    ],
)
def test_a_wrong_function_is_shown_to_be(name, function, words):
    explorer = tree(**{name: function})
    assert words in explorer.sentence.partition(f"Your {name}")[2]


def test_the_tree_shown_is_the_learners_and_is_pruned_like_the_librarys():
    def stump(X, y, *_):
        return {"column": 0, "threshold": 0.5, "left": {"label": 0}, "right": {"label": 1}}

    explorer = tree(grow_tree=stump)
    growth, words = explorer.result, [getattr(m, "words", "") for m in panels(explorer)[0].marks]
    assert ("x1 ≤ 0.5?" in words, words.count("no rule!")) == (True, 2)
    wrong = np.mean((growth.X[:, 0] > 0.5) != growth.y)
    assert f"Your tree has 2 leaves (no rule! 2), and gets {wrong:.1%}" in explorer.sentence
    explorer = moved(tree(**REFERENCES), max_depth=6)
    unpruned = explorer.result.yours.leaves
    pruned = moved(explorer, leaf_cost=0.02).result.yours
    assert f"once pruned, has {pruned.leaves} leaves" in explorer.sentence
    assert pruned.leaves == explorer.result.tree.leaves < unpruned


def test_names_booleans_and_dates_read_as_they_were_given():
    days, member = np.arange(60), np.arange(60) % 3 == 0
    X = pd.DataFrame({"入会日": pd.Timestamp("2021-01-01") + pd.to_timedelta(days * 7, "D")})
    upper, regions, _ = panels(tree(X.assign(会員=member), (days > 20) & ~member))
    words = [getattr(mark, "words", "") for mark in upper.marks]
    assert {"会員?", "True", "False"} <= set(words)
    assert any(each.startswith("入会日 ≤ 2021-05-") for each in words)
    assert {"2021", "2022"} <= {tick for _, tick in regions.frame.x.marks()}
    assert not np.array_equal(lettering("会", Font()), lettering("員", Font())), "not empty boxes"


def test_own_table_with_text_and_three_classes():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"$size$": rng.random(90), "town": rng.choice(list("abcdefghijklm"), 90)})
    explorer = tree(X, rng.choice(["low", "mid", "high"], 90), **REFERENCES)
    assert_matches_the_library(explorer)
    assert explorer.result.true_errors is None
    assert "cv.check" not in explorer.sentence


def test_bad_data_is_refused():
    with pytest.raises(ValueError, match="choose from"):
        tree(data="iris")
    with pytest.raises(ValueError, match="pass labels"):
        tree(range(20), np.arange(20) / 3)

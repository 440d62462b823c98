"""Every result draws, and its picture shows the numbers that it carries."""

import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.text import Text

import cvteach as cv
from cvteach.plots.folds import draw_folds
from cvteach.plots.palette import PROBLEM, TRAIN, VALIDATION
from tests.plots.results import MONEY, RESULTS


def axes(inches=(7, 4.2)):
    return FigureCanvasAgg(Figure(figsize=inches)).figure.subplots()


def drawn(name, inches=(7, 4.2)):
    result = RESULTS[name]()
    return result, cv.plot(result, axes(inches))


def line(ax, label):
    return next(line for line in ax.lines if line.get_label().startswith(label))


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # from other tests' garbage
@pytest.mark.parametrize("name", RESULTS)
def test_every_result_renders_without_a_warning(name):
    _, ax = drawn(name)
    ax.figure.canvas.draw()
    assert ax.lines or ax.images or ax.texts
    if name.startswith("money"):
        assert any(MONEY[:7] in text.get_text() for text in ax.findobj(Text))


@pytest.mark.parametrize(
    ("name", "label", "attribute"),
    [
        ("cv", "validation", "fold_errors"),
        ("cv", "training", "fold_train_errors"),
        ("nested", "winner's inner", "inner_errors"),
        ("nested", "its outer", "fold_errors"),
        ("degrees", "validation", "errors"),
        ("learning", "training", "train_errors"),
        ("bias and variance", "truth", "truth"),
        ("quality", "one simulated", "estimates"),
    ],
)
def test_a_line_holds_what_its_label_says(name, label, attribute):
    result, ax = drawn(name)
    np.testing.assert_array_equal(line(ax, label).get_ydata(), getattr(result, attribute))


def test_scales_suit_the_values():
    assert drawn("alphas")[1].get_xscale() == drawn("exploding")[1].get_yscale() == "log"
    _, ax = drawn("degrees")
    assert ax.get_xscale() == ax.get_yscale() == "linear"
    assert drawn("depth with None")[1].get_xticklabels()[-1].get_text() == "None"


def test_failed_and_dropped_trials_are_shown_but_never_best():
    result, ax = drawn("halving")
    failed = [number for number, trial in enumerate(result.trials, 1) if trial.failure]
    assert line(ax, "failed").get_xdata().tolist() == failed != []
    assert line(ax, "best so far").get_ydata()[-1] == result.best_error


def test_a_diagnosis_shows_its_errors_and_remedies():
    _, ax = drawn("high variance")
    assert [bar.get_paths()[0].vertices[:, 1].max() for bar in ax.collections] == [0.02, 0.3]
    assert "more data" in ax.get_title()


def test_wrong_splits_show_each_rows_role():
    ax = draw_folds(axes(), 4, iter([([0, 1, 9], [1, 2, -1])]))
    cells = ax.images[0].get_array()[:, 4::8] / 255
    for column, colour in enumerate((TRAIN.colour, PROBLEM, VALIDATION.colour, "white")):
        np.testing.assert_allclose(cells[:, column].min(axis=0), to_rgba(colour), atol=0.005)


def test_the_one_validation_row_among_thousands_is_not_lost():
    rows = [dot.get_xdata().item() for dot in drawn("leave one out")[1].lines]
    assert (len(rows), rows[0], rows[-1]) == (40, 0, 49_999)


def test_a_second_result_on_the_same_axes_leaves_room_for_the_first():
    first, ax = drawn("degrees")
    cv.plot(RESULTS["one value"](), ax)
    assert ax.get_xlim()[1] > 10
    assert ax.get_ylim()[1] > first.errors.max()


def test_a_tree_shows_its_columns_and_stop_reasons():
    words = "\n".join(text.get_text() for text in drawn("loans tree")[1].texts)
    for expected in ("credit?", "poor", "labels agree", "size rule", "error rule"):
        assert expected in words


@pytest.mark.parametrize("inches", [(4, 3), (14, 8)])
@pytest.mark.parametrize("name", ["credit tree", "deep tree", "wide tree"])
def test_a_large_tree_is_folded_until_no_words_overlap(name, inches):
    _, ax = drawn(name, inches)
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert "shown" in ax.texts[-1].get_text()


def test_what_cannot_be_drawn_is_explained():
    with pytest.raises(TypeError, match="cannot draw a list"):
        cv.plot([0.1, 0.2])
    with pytest.raises(ValueError, match="call fit"):
        cv.plot(cv.Tree())


def test_pyplot_loads_only_for_a_new_figure():
    script = """
import sys, matplotlib, cvteach as cv, cvteach.plots.trees
assert "matplotlib.pyplot" not in sys.modules
matplotlib.use("agg")
tree = cv.Tree(None, 1).fit(range(9), [0, 1] * 4 + [0])
assert "shown" not in cv.plot(tree).texts[-1].get_text()
assert cv.plot(cv.holdout(9)).figure.number == 2
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_chain_is_drawn_as_the_tree_that_ends_it():
    chain = cv.Chain(fill=cv.Impute(), model=cv.Tree(min_node_size=1))
    with pytest.raises(ValueError, match="call fit"):
        cv.plot(chain, axes())
    ax = cv.plot(chain.fit([1, None, 5], ["low", "high", "high"]), axes())
    assert "x1 ≤ 2?" in [text.get_text() for text in ax.texts]

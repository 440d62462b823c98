"""A caption is true of its picture, wherever the controls stand."""

import re

import ipywidgets
import numpy as np
import pytest

from cvteach import widgets
from cvteach.plots.panel import Shape
from tests.widgets.driving import SLIDERS, along, button, moved, panels, parts


@pytest.fixture(autouse=True)
def without_pixels(monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")


def swept(explorer, count, **fixed):
    """The explorer at random settings, a third of each slider's being at one of its ends."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        for control in explorer.controls.values():
            if isinstance(control, SLIDERS):
                control.value = along(control, np.clip(rng.uniform(-0.25, 1.25), 0, 1))
            elif isinstance(control, ipywidgets.Dropdown):
                control.index = int(rng.integers(len(control.options)))
            elif isinstance(control, ipywidgets.Checkbox):
                control.value = bool(rng.integers(2))
            elif control.description.startswith("New") and rng.random() < 0.3:
                control.click()
        sentence = moved(explorer, **fixed).sentence
        assert not re.search(r"\b(nan|inf)\b", sentence)
        yield explorer.settings, explorer.result, sentence


def test_bias_variance_says_mostly_only_of_a_part_above_half():
    verdicts = set()
    for _, result, sentence in swept(widgets.bias_variance(), 40):
        sizes = {"bias": result.bias_squared, "variance": result.variance, "noise": result.noise}
        for part in re.findall(r"Mostly (\w+)", sentence):
            assert sizes[part] > result.error / 2
            verdicts.add(part)
        assert "mixture" not in sentence or max(sizes.values()) <= result.error / 2
        assert " −" not in sentence
    assert verdicts == {"bias", "variance", "noise"}
    exact = moved(widgets.bias_variance(), level=10, noise=0, shape="linear", rows=120)
    assert "bias² 0 + variance 0 + noise 0 = 0." in exact.sentence


def test_complexity_places_the_degree_on_its_curve():
    for settings, curve, sentence in swept(widgets.complexity(), 30):
        level, best = settings["level"], curve.errors.argmin()
        is_close = curve.errors[level] <= 1.1 * curve.errors[best]
        expected = "About right" if is_close else "Too stiff" if level < best else "Too flexible"
        assert expected in sentence
        assert ("By luck" in sentence) == (curve.errors[level] < curve.train_errors[level])


def test_split_lottery_names_every_commonest_degree():
    ties = 0
    for _, lottery, sentence in swept(widgets.split_lottery(), 40):
        votes = np.bincount(lottery.chosen)
        commonest = np.flatnonzero(votes == votes.max()).tolist()
        if named := re.search(r"; (.*) tie as the commonest|the commonest, degree (\d+)", sentence):
            assert [*map(int, re.findall(r"\d+", named[1] or named[2]))] == commonest
            ties += len(commonest) > 1
        else:
            assert votes.max() in (1, votes.sum())
    assert ties


def test_learning_curves_advise_more_data_only_where_it_can_reach_the_goal():
    advised = 0
    for settings, result, sentence in swept(widgets.learning_curves(), 60):
        goal, curves = settings["acceptable"], (result.simple, result.flexible)
        assert ("no data or model is enough" in sentence) == (goal < 0.4**2)
        assert goal >= 0.4**2 or "more data" not in sentence
        for curve, reading in zip(curves, re.split("Simple:|Flexible:", sentence)[1:], strict=True):
            now = curve.errors[curve.sizes == settings["rows"]].item()
            if "more data" in reading:
                assert min(curve.errors[-1], curve.train_errors[-1]) <= goal < now
                advised += 1
        assert ("R²" in sentence) == settings["scores"] != ("error" in sentence)
    assert advised


def test_a_score_in_the_caption_is_where_the_axis_puts_its_dot():
    explorer = moved(widgets.learning_curves(), scores=True, rows=160)
    errors, scores = np.transpose(
        [(at, float(words.replace("−", "-"))) for at, words in panels(explorer)[0].frame.y.marks()]
    )
    read_off = np.polyval(np.polyfit(errors, scores, 1), explorer.result.simple.errors[-1])
    assert f"validation {read_off:.3f}" in explorer.sentence


def test_no_acceptable_error_is_invented_for_own_data():
    x = np.arange(40.0)
    explorer = widgets.learning_curves(x, np.sin(x))
    assert (explorer.result.diagnoses, "high" in explorer.sentence) == ((), False)
    assert "high bias" in moved(explorer, acceptable=0.01).sentence
    assert widgets.learning_curves(x, np.sin(x), acceptable=7).result.diagnoses[0].regime == "ok"


def test_the_tree_is_described_as_it_is_drawn():
    for _, growth, sentence in swept(widgets.tree(), 25, data="moons"):
        assert f"has {growth.tree.leaves} lea" in sentence
        assert "stops at the root" in sentence or f"at depth {growth.errors.argmin()}." in sentence


def test_leakage_speaks_of_a_leak_only_where_the_wrong_way_is_lower():
    verdicts = set()
    for _, leak, sentence in swept(widgets.leakage(), 40, features=150):
        gap = round(leak.right - leak.wrong, 6)
        verdict = "That is a leak" if gap >= 0.1 else "only a little" if gap > 0 else "no lower"
        assert verdict in sentence
        verdicts.add(verdict)
    assert len(verdicts) == 3


def test_the_winner_is_called_lucky_only_if_it_was():
    for settings, curse, sentence in swept(widgets.winners_curse(), 25):
        is_lucky = settings["candidates"] > 1 and curse.best_error < curse.true_error - 1e-9
        assert ("partly for its luck" in sentence) == is_lucky


def test_the_opening_winner_improves_as_candidates_are_added():
    explorer = widgets.winners_curse()
    scores = [moved(explorer, candidates=count).result.best_error for count in (1, 8, 20, 50, 100)]
    assert (np.diff(scores) < 0).all()
    assert explorer.result.nested_error == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("k", [5, "n"])
def test_the_final_mean_is_on_the_chart_at_every_degree(k):
    explorer = widgets.fold_stepper(k=k)
    for degree in range(11):
        panel = panels(moved(explorer, level=degree))[-1]
        [level] = [m for m in panel.marks if isinstance(m, Shape) and m.label == "CV error"]
        assert 0.1 < level.points[0, 1] / panel.frame.y.high < 0.9
        assert level.points[0, 1] == explorer.result.error


def test_a_new_shuffle_of_leave_one_out_changes_the_turns_and_not_the_mean():
    explorer = widgets.fold_stepper(k="n")
    before = explorer.result
    button(explorer, "New shuffle").click()
    assert explorer.result.fold_errors[0] != pytest.approx(before.fold_errors[0])
    assert explorer.result.error == pytest.approx(before.error)


def test_play_starts_at_the_first_fold_and_reset_stops_it():
    explorer = widgets.fold_stepper()
    [play] = parts(explorer, ipywidgets.Play)
    assert play.value == 1
    play.playing, play.repeat, play.value = True, True, 4
    assert "Fold 4 of 5" in explorer.sentence
    button(explorer, "Reset").click()
    assert (play.playing, play.repeat, play.value) == (False, False, 1)

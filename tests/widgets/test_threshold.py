import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

import cvteach as cv
from cvteach.widgets import threshold
from tests.widgets.driving import moved, panels
from tests.widgets.test_captions import swept

X = np.random.default_rng(0).normal(size=(90, 2))
Y = np.where(X[:, 0] + np.random.default_rng(1).normal(size=90) > 0.7, "ill", "well")


def test_the_sentence_is_true_at_any_setting(monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")  # nothing is drawn
    for settings, result, sentence in swept(threshold(), 40):
        y, p, cut = result.y, result.probabilities, round(settings["threshold"], 2)
        flagged, cuts = p >= cut, np.arange(101) / 100
        costs = [np.sum((p >= t) > y) + settings["miss_cost"] * np.sum((p >= t) < y) for t in cuts]
        assert y.mean() == pytest.approx(settings["share"], abs=0.001)
        assert result.costs * len(y) == pytest.approx(costs)
        assert f"recall is {flagged[y == 1].mean():.1%}" in sentence or not flagged.any()
        assert (
            f"precision {y[flagged].mean():.1%}" if flagged.any() else "no precision"
        ) in sentence
        assert f"Accuracy is {np.mean(flagged == y):.1%}" in sentence
        is_cheapest = costs[round(100 * cut)] == min(costs)
        best = f"at {cuts[np.argmin(costs)]:.2f}, the cheapest"
        assert ("no threshold costs less" if is_cheapest else best) in sentence


def test_own_rows_get_held_out_probabilities_of_the_rarer_class():
    splits = list(cv.kfold(90, 3))
    explorer = threshold(X, Y, model=LogisticRegression(), splits=splits)
    expected = cross_val_predict(LogisticRegression(), X, Y, cv=splits, method="predict_proba")
    assert explorer.result.probabilities == pytest.approx(expected[:, 0])
    assert explorer.result.auc == pytest.approx(metrics.roc_auc_score(Y == "ill", expected[:, 0]))
    assert explorer.sentence.startswith("Positive means ill")


def test_tied_probabilities_move_together_on_the_roc_curve():
    explorer = moved(threshold(X, Y, model=cv.NeighbourVote(5)), threshold=0.2)
    y, p = explorer.result.y, explorer.result.probabilities
    curve = metrics.roc_curve(y, p, drop_intermediate=False)[:2]
    assert panels(explorer)[3].marks[1].points == pytest.approx(np.transpose(curve))
    assert sum(explorer.result.counts[:2]) == np.sum(p > 0)


def test_other_than_two_classes_are_refused():
    with pytest.raises(ValueError, match="two classes, but y has 3"):
        threshold(X, np.arange(90) % 3)


def test_any_of_the_cheapest_thresholds_is_right():
    def last(y, p, thresholds, miss_cost):
        return cv.threshold_by_cost(y, p, thresholds[::-1], miss_cost)

    explorer = moved(threshold(threshold_by_cost=last), share=0.01, miss_cost=1)
    assert np.sum(explorer.result.costs == explorer.result.costs.min()) > 1
    assert "as the reference does" in explorer.sentence

"""Lesson 9's claims, on other loans and folds than the ones that it shows."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.model_selection import GridSearchCV

import cvteach as cv
from cvteach.questions.lessons.metrics import scoring_bug
from tests.lessons.running import run

other_seeds = pytest.mark.parametrize(
    "seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (2, 3, 4))]
)


@pytest.fixture(scope="module")
def lesson():
    return run("09-metrics").names


def other_loans(lesson, seed):
    credit = lesson["credit"]
    rows, _ = cv.stratified_holdout(credit.y, 0.25, seed=seed)
    X = pd.get_dummies(pd.DataFrame(credit.data).drop(columns=credit.target)).to_numpy(float)
    y = (credit.y[rows] == "bad").astype(int)
    return X[rows], y, cv.stratified_kfold(y, 5, seed=seed)


def cost(y, flagged):
    return np.mean(flagged > y) + 4 * np.mean(flagged < y)


@pytest.mark.parametrize("seed", range(5))
def test_the_answers_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    y, p = rng.integers(2, size=60), rng.integers(1, 10, 60) / 10
    tn, fp, fn, tp = metrics.confusion_matrix(y, p >= 0.4).ravel()
    assert cv.confusion_counts(y, p, 0.4) == (tp, fp, fn, tn)
    assert cv.auc_from_ranks(y, p) == pytest.approx(metrics.roc_auc_score(y, p))
    assert cv.mean_log_loss(y, p) == pytest.approx(metrics.log_loss(y, p))


def test_what_the_lesson_shows(lesson):
    y, p, chosen = lesson["y"], lesson["p"], lesson["chosen"]
    assert np.abs(np.append(chosen, lesson["tuned"].best_threshold_) - 0.2).max() < 0.05
    assert cost(y, p >= chosen) < 0.75 * cost(y, p >= 0.5)
    assert lesson["before"] > 0.9 > 0.75 > max(lesson["inside"], lesson["others"])
    assert cv.auc_from_ranks(np.array([1, 1, 0, 0]), np.array([0.9, 0.4, 0.4, 0.1])) == 0.875


@other_seeds
def test_the_claims_about_logistic_regression(lesson, seed):
    X, y, folds = other_loans(lesson, seed)
    p = lesson["held_out"](lesson["logistic"], X, y, folds)
    assert np.mean((p >= 0.5) != y) == pytest.approx(0.2, abs=0.02)
    assert np.mean(p[y == 1] < 0.5) == pytest.approx(0.5, abs=0.05)
    assert cost(y, p >= 0.2) < 0.75 * cost(y, p >= 0.5)
    assert np.mean((p >= 0.2) != y) > np.mean((p >= 0.5) != y)
    assert cv.balanced_error(y, p >= 0.3) < cv.balanced_error(y, p >= 0.5)
    assert cv.threshold_by_cost(y, p, lesson["thresholds"], 4) == pytest.approx(0.2, abs=0.07)
    assert cv.auc_from_ranks(y, p**2) == cv.auc_from_ranks(y, p)
    assert cv.mean_log_loss(y, p**2) > cv.mean_log_loss(y, p) + 0.1
    for group in np.array_split(np.argsort(p), 10):
        assert y[group].mean() == pytest.approx(p[group].mean(), abs=0.07)
        assert y[group].mean() > np.mean(p[group] ** 2)


@other_seeds
def test_the_two_metrics_choose_different_trees(lesson, seed):
    X, y, folds = other_loans(lesson, seed)
    shallow, deep = (lesson["held_out"](lesson["tree"](depth), X, y, folds) for depth in (3, 5))
    assert (
        np.mean([cv.auc_error(y[b], shallow[b]) - cv.auc_error(y[b], deep[b]) for _, b in folds])
        > 0
    )
    assert cv.log_loss(y, shallow) < cv.log_loss(y, deep)
    assert np.any(deep == 1 - y), "some leaves are sure and wrong"


def test_copies_flatter_only_when_made_before_the_split(lesson):
    aucs = [lesson["three_aucs"](np.random.default_rng(seed)) for seed in range(1, 5)]
    before, inside, others = np.transpose(aucs)
    assert np.all(before > others + 0.2)
    assert inside.mean() == pytest.approx(others.mean(), abs=0.06)


def test_copies_inflate_the_probabilities(lesson):
    X, y, rows = lesson["X"], lesson["y"], lesson["evened"](np.arange(600))
    fitted = cv.fresh_copy(lesson["logistic"]).fit(X[rows], y[rows])
    assert fitted.predict_proba(X[600:])[:, 1].mean() > y.mean() + 0.08


def test_plain_folds_can_lack_the_rare_class():
    y = np.arange(600) < 30
    assert any(not y[b].any() for seed in range(20) for _, b in cv.kfold(600, 10, seed=seed))


@pytest.mark.parametrize("sample", range(4))
def test_the_claims_about_the_explorer(sample, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")  # nothing is drawn

    def at(**settings):
        explorer = cv.widgets.threshold()
        for name, value in {"sample": sample, **settings}.items():
            explorer.controls[name].value = value
        return explorer.result

    def precision_at_half_recall(result):
        return result.y[
            result.probabilities >= np.median(result.probabilities[result.y == 1])
        ].mean()

    common, rare = at(), at(share=0.02)
    assert rare.counts[0] + rare.counts[3] > 970 > 850 > common.counts[0] + common.counts[3]
    assert rare.counts[0] / 20 < 0.25 < 0.4 < common.counts[0] / 300
    assert rare.auc == pytest.approx(common.auc, abs=0.1)
    assert precision_at_half_recall(rare) < 0.5 < precision_at_half_recall(common)
    assert at(miss_cost=1).cheapest > common.cheapest > at(miss_cost=20).cheapest


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")  # when unscaled
def test_each_scoring_bug_changes_the_result_and_its_key_mends_it(lesson):
    X, y = lesson["X"][:200], lesson["y"][:200]
    _, score = cv.search_pipeline(X, y, [0.01, 1, 100], 5, "neg_log_loss")

    def is_right(lines):
        names = lesson | {"X": X, "y": y, "GridSearchCV": GridSearchCV}
        exec("\n".join(lines), names)
        return names["result"] == pytest.approx(-score)

    problems = {p.text: p for p in (scoring_bug.version(seed).problem for seed in range(20))}
    for problem in problems.values():
        lines = [line[3:] for line in problem.text.split("```")[1].strip().splitlines()]
        assert not is_right(lines), problem.right
        lines[int(problem.right.text.split()[1]) - 1] = problem.right.why.split("`")[-2]
        assert is_right(lines), problem.right

"""The losses against scikit-learn's, the default loss, and what is made of a caller's own."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import cvteach.core as cv
from tests.core.cases import N, table

X, QUANTITY = table("several columns")
TWO, THREE = (QUANTITY > 100).astype(int), np.array([7, 1, 3])[np.digitize(QUANTITY, [99.5, 100.5])]
LABELS = {"0 and 1": TWO, "1 and 2": TWO + 1, "text": np.array(["no", "yes"])[TWO], "three": THREE}
FOLDS = cv.stratified_kfold(THREE, 3)


class Own:
    """A classifier that does not say that it is one."""

    def fit(self, X, y):
        self.model = cv.NeighbourVote().fit(X, y)

    def predict(self, X):
        return self.model.predict(X)


def errors(model, y, loss=None, splits=FOLDS):
    return cv.cross_validate(model, X, y, splits, loss=loss).fold_errors


def by_hand(y, p):
    p = np.clip(p, 1e-6, 1 - 1e-6)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


@pytest.mark.parametrize(
    ("model", "labels"),
    [
        (cv.Logistic(), "1 and 2"),
        (cv.Tree(), "text"),
        (cv.Majority(), "0 and 1"),
        (cv.Chain(model=cv.NeighbourVote()), "three"),
    ],
    ids=repr,
)
def test_the_losses_equal_scikit_learns(model, labels):
    y = LABELS[labels]
    for loss, scoring, perfect in [
        (cv.log_loss, "neg_log_loss", 0),
        (cv.auc_error, "roc_auc_ovr", 1),
        (cv.balanced_error, "balanced_accuracy", 1),
    ]:
        theirs = cross_val_score(model, X, y, cv=FOLDS, scoring=scoring)
        assert_allclose(errors(model, y, loss), perfect - theirs, atol=1e-12)


@pytest.mark.parametrize(
    ("loss", "scoring", "perfect", "labels"),
    [
        *((metrics.log_loss, "neg_log_loss", 0, labels) for labels in LABELS),
        *((lambda y, p: metrics.log_loss(y, p), "neg_log_loss", 0, labels) for labels in LABELS),
        (by_hand, "neg_log_loss", 0, "0 and 1"),
        (lambda y, p: metrics.brier_score_loss(y, p), "neg_brier_score", 0, "0 and 1"),
        (
            lambda y, probabilities: np.mean((y - probabilities) ** 2),
            "neg_brier_score",
            0,
            "0 and 1",
        ),
        (lambda y, p: 1 - metrics.roc_auc_score(y, p), "roc_auc", 1, "1 and 2"),
        (metrics.zero_one_loss, "accuracy", 1, "0 and 1"),
        (lambda y, p: np.mean(y != p), "accuracy", 1, "text"),
        (lambda y, p: np.mean(np.abs(y - p)), "accuracy", 1, "1 and 2"),
        (lambda y, p: 1 - metrics.f1_score(y, p), "f1", 1, "0 and 1"),
    ],
)
def test_a_loss_is_given_probabilities_if_it_needs_them(loss, scoring, perfect, labels):
    theirs = cross_val_score(cv.Logistic(steps=9), X, LABELS[labels], cv=FOLDS, scoring=scoring)
    assert_allclose(errors(cv.Logistic(steps=9), LABELS[labels], loss), perfect - theirs)


def test_auc_takes_a_decision_function_and_log_loss_does_not():
    model = cv.Chain(scale=cv.Standardise(), model=RidgeClassifier())
    theirs = cross_val_score(model, X, TWO, cv=FOLDS, scoring="roc_auc")
    assert_allclose(errors(model, TWO, cv.auc_error), 1 - theirs)
    for lacking in model, Own():
        with pytest.raises(TypeError, match="log_loss needs predict_proba"):
            errors(lacking, TWO, metrics.log_loss)


@pytest.mark.parametrize("loss", [cv.log_loss, metrics.log_loss])
def test_folds_that_lack_a_class_keep_the_columns_in_place(loss):
    result = cv.loocv(cv.Majority(), range(4), ["a", "b", "b", "c"], loss=loss)
    assert_allclose(result.predictions[0], [0, 2 / 3, 1 / 3])
    assert_allclose(result.fold_errors, -np.log([2**-52, 1 / 3, 1 / 3, 2**-52]))


@pytest.mark.parametrize(
    ("score", "y"),
    [
        (metrics.accuracy_score, LABELS["text"]),
        (partial(metrics.f1_score, pos_label="yes"), LABELS["text"]),
        (metrics.roc_auc_score, TWO),
        (metrics.average_precision_score, TWO),
        (metrics.r2_score, QUANTITY),
        (lambda y, p: np.mean(y == p), THREE),
        (lambda y, p: -cv.mse(y, p), QUANTITY),
        (lambda y, p: -metrics.log_loss(y, p), THREE),
    ],
)
def test_a_score_is_refused_as_a_loss(score, y):
    with pytest.raises(ValueError, match=r"^The loss .* lower must be better"):
        cv.grid_search(cv.NeighbourVote, {"k": [1, 9]}, X, y, FOLDS, loss=score)


@pytest.mark.parametrize(
    "make",
    [
        cv.NeighbourVote,
        lambda k: cv.Chain(select=cv.SelectBest(1), model=cv.Tree(k)),
        lambda k: make_pipeline(cv.SelectBest(1), LogisticRegression(C=k)),
    ],
)
def test_labels_as_numbers_and_as_text_give_the_same_results(make):
    def figures(y):
        return [
            cv.cross_validate(make(3), X, y, FOLDS).error,
            *cv.validation_curve(make, "k", [3], X, y, FOLDS).errors,
            *cv.learning_curve(make(3), [30], X, y, FOLDS).errors,
            cv.nested_cv(make, {"k": [1, 3]}, X, y, FOLDS[0], 2).error,
        ]

    assert figures(THREE) == figures(THREE.astype(str))


def test_the_model_tells_select_best_what_whole_numbers_mean():
    y = np.arange(N) % 3
    columns = np.column_stack([y == 1, y + X[:, 0]])
    for model, kept in (cv.Majority(), 0), (cv.Ridge(), 1):
        chain = cv.Chain(select=cv.SelectBest(1), model=model).fit(columns, y)
        assert chain.steps_["select"].columns_ == [kept]


def test_a_model_that_does_not_say_what_it_is():
    assert_allclose(errors(Own(), THREE.astype(str)), errors(cv.NeighbourVote(), THREE))
    assert_allclose(errors(Own(), TWO), errors(cv.NeighbourVote(), TWO))
    with pytest.raises(ValueError, match="classes or quantities; pass loss="):
        errors(Own(), THREE)

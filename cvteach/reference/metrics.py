"""Lesson 9: metrics for classifiers."""

import numpy as np

from cvteach.reference.aliases import Array, Splits


def confusion_counts(y: Array, probabilities: Array, threshold: float) -> tuple[int, int, int, int]:
    """Return (true positives, false positives, false negatives, true negatives)."""
    flagged, positive = probabilities >= threshold, y == 1
    tp = int(np.sum(flagged & positive))
    fp = int(np.sum(flagged & ~positive))
    fn = int(np.sum(~flagged & positive))
    tn = int(np.sum(~flagged & ~positive))
    return tp, fp, fn, tn


def threshold_by_cost(y: Array, probabilities: Array, thresholds: Array, miss_cost: float) -> float:
    """Return the threshold whose false alarms and misses cost least."""
    of_negatives, of_positives = probabilities[y == 0], probabilities[y == 1]
    costs = []
    for threshold in thresholds:
        false_alarms = np.count_nonzero(of_negatives >= threshold)
        misses = np.count_nonzero(of_positives < threshold)
        costs.append(false_alarms + miss_cost * misses)
    return float(thresholds[np.argmin(costs)])


def auc_from_ranks(y: Array, probabilities: Array) -> float:
    """Return the share of (positive, negative) pairs that are in the right order."""
    of_negatives, of_positives = np.sort(probabilities[y == 0]), probabilities[y == 1]
    # Each positive row's rank among the negative ones: first losing every tie, then winning it.
    below = np.searchsorted(of_negatives, of_positives, side="left")
    below_or_tied = np.searchsorted(of_negatives, of_positives, side="right")
    wins = np.sum(below + below_or_tied) / 2
    return float(wins / (len(of_positives) * len(of_negatives)))


def mean_log_loss(y: Array, probabilities: Array) -> float:
    """Return the mean of -log(the probability given to the row's true class)."""
    of_the_truth = np.where(y == 1, probabilities, 1 - probabilities)
    return float(np.mean(-np.log(of_the_truth)))


def search_pipeline(
    X: Array, y: Array, Cs: list[float], splits: Splits, scoring: str
) -> tuple[float, float]:
    """Return (the best C, its mean score) for a pipeline that fills, scales and classifies."""
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    pipeline = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression())
    search = GridSearchCV(pipeline, {"logisticregression__C": Cs}, scoring=scoring, cv=splits)
    search.fit(X, y)
    return search.best_params_["logisticregression__C"], float(search.best_score_)

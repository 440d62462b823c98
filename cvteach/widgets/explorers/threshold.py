"""Move a classifier's threshold, and watch its confusion matrix, ROC curve and cost."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from cvteach import reference
from cvteach.checks import reading
from cvteach.core import Chain, Impute, Logistic, OneHot, Standardise, cross_validate, log_loss
from cvteach.core.estimator import Model
from cvteach.core.inputs import Floats, Indices, Rows
from cvteach.plots.axis import Axis
from cvteach.plots.palette import INK, LEARNER, MUTED, VALIDATION, class_style
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.words import clipped, counted, figure
from cvteach.widgets.data import Data, is_example, own_classes
from cvteach.widgets.shell import Explorer, Function, LearnerFunction, Press, Scene, slider

ROWS = 1000
SEPARATION = 1.5  # between the two classes' means, in standard deviations
THRESHOLDS = np.arange(101) / 100
BINS = 25
NEGATIVE, POSITIVE = class_style(0, "negative"), class_style(1, "positive")

_READ_COUNTS = reading.parts("four counts (tp, fp, fn, tn)", *[reading.whole_number] * 4)
_HEIGHT = 135
_FRAMES = (
    Frame(
        "Each class, to its own scale",
        Axis("probability", -0.02, 1.02),
        Axis("rows", -1, 1, ticks=((0, "0"),)),
        1.3,
        _HEIGHT,
    ),
    Frame(
        "Confusion matrix",
        Axis("", -1, 1, ticks=((-0.5, "not flagged"), (0.5, "flagged"))),
        Axis("class, y", -1, 1, ticks=((-0.5, "0"), (0.5, "1"))),
        height=_HEIGHT,
    ),
    Frame(
        "Cost, against flagging all or none",
        Axis("threshold", -0.02, 1.02),
        Axis("relative cost", 0, 1.6),
        1.3,
        _HEIGHT,
    ),
    Frame(
        "ROC curve",
        Axis("false positive rate", -0.03, 1.03),
        Axis("recall", -0.05, 1.05),
        height=_HEIGHT,
    ),
)


@dataclass(frozen=True, eq=False)
class Decisions:
    """`counts` are (tp, fp, fn, tn) at the threshold, and `costs` are per row at `THRESHOLDS`."""

    y: Indices
    probabilities: Floats
    counts: tuple[int, int, int, int]
    costs: Floats
    auc: float

    @property
    def cheapest(self) -> float:
        """The first threshold with the lowest cost on these rows."""
        return float(THRESHOLDS[self.costs.argmin()])


def threshold(
    X: Rows = None,
    y: Any = None,
    *,
    model: Model | None = None,
    splits: Any = None,
    confusion_counts: Function | None = None,
    threshold_by_cost: Function | None = None,
    auc_from_ranks: Function | None = None,
) -> Explorer:
    """Where should a probability become a decision? Of your two classes, the rarer is positive.

    `.result` is a `Decisions`.

    >>> threshold().result.cheapest < 0.5
    True
    """
    own = None if is_example(X, y, model, splits) else _two_classes(X, y, splits)
    held_out = cache(lambda: own and _held_out(own, model))
    your_counts = LearnerFunction("confusion_counts", confusion_counts, _READ_COUNTS)
    your_choice = LearnerFunction("threshold_by_cost", threshold_by_cost, reading.number)
    your_auc = LearnerFunction("auc_from_ranks", auc_from_ranks, reading.number)

    def scene(threshold: float, miss_cost: int, share: float = 0, sample: int = 0) -> Scene:
        y, p, remark = held_out() or (*_simulated(round(share * ROWS), sample), "")
        at = round(100 * threshold)
        threshold = float(THRESHOLDS[at])
        # How many rows of each class are flagged at each threshold. The first flags them all.
        alarms, found = (
            np.sum(y == label) - np.sort(p[y == label]).searchsorted(THRESHOLDS) for label in (0, 1)
        )
        costs = (alarms + miss_cost * (found[0] - found)) / len(y)
        blanket = min(alarms[0], miss_cost * found[0]) / len(y)
        counts = reference.confusion_counts(y, p, threshold)
        result = Decisions(y, p, counts, costs, reference.auc_from_ranks(y, p))

        spread, matrix, cost, roc = map(Panel, _FRAMES)
        _draw_rows(spread, y, p, threshold)
        _draw_matrix(matrix, counts)
        _draw_cost(cost, costs / blanket, at)
        _draw_roc(roc, result)

        theirs = your_counts(y, p, threshold).beside(counts)
        if theirs.value is not None:
            tp, fp, fn, tn = map(float, theirs.value)
            roc.dots(fp / (fp + tn or 1), tp / (tp + fn or 1), LEARNER, label="yours")
        chosen = your_choice(y, p, THRESHOLDS, miss_cost)
        if chosen.value is not None:
            cost.line([chosen.value] * 2, [0, 1.6], LEARNER, label="yours", linestyle="--")
        ties = THRESHOLDS[costs == costs.min()]
        chosen = chosen.beside(chosen.value if chosen.value in ties.tolist() else result.cheapest)
        answers = theirs, chosen, your_auc(y, p).beside(result.auc)
        return Scene(
            result, [[spread, matrix], [cost, roc]], remark + _sentence(result, at), answers
        )

    controls = {
        "threshold": slider("Threshold", 0.5, 0.0, 1.0, 0.01),
        "miss_cost": slider("Cost of a miss", 4, 1, 20),
    }
    if own is None:
        controls["share"] = slider("Share positive", 0.3, 0.01, 0.5, 0.01)
        controls["sample"] = Press("New sample")
    return Explorer("Where should a probability become a decision?", scene, controls)


@lru_cache(maxsize=8)
def _simulated(positives: int, seed: int) -> tuple[Indices, Floats]:
    """Two bell curves, and each row's true chance of being positive, by Bayes' rule."""
    y = (np.arange(ROWS) < positives).astype(np.intp)
    x = np.random.default_rng(seed).normal(size=ROWS) + SEPARATION * (y - 0.5)
    odds = positives / (ROWS - positives) * np.exp(SEPARATION * x)
    return y, odds / (1 + odds)


def _two_classes(X: Rows, y: Any, splits: Any) -> Data:
    data = own_classes(X, y, splits, log_loss)
    classes = np.unique(data.y) if data else ()
    if data is None or len(classes) != 2:
        raise ValueError(
            f"A threshold parts two classes, but y has {len(classes)}; "
            "pass y == the class that you want to find."
        )
    return data


def _held_out(data: Data, model: Model | None) -> tuple[Indices, Floats, str]:
    """Whether each validated row is of the rarer class, its probability of that, and a remark."""
    if model is None:
        model = Chain(fill=Impute(), encode=OneHot(), scale=Standardise(), model=Logistic(0.5, 200))
    result = cross_validate(model, data.X, data.y, data.folds(5), loss=data.loss)
    (first, second), sizes = np.unique(data.y, return_counts=True)
    label, p = second, result.predictions
    if sizes[0] < sizes[1]:
        label, p = first, (1 - p).round(12)  # or 1 − 0.8 would fall short of a threshold of 0.2
    y = (data.y[result.rows] == label).astype(np.intp)
    if y.min() == y.max():
        raise ValueError("The splits validate rows of one class only; use cv.stratified_kfold.")
    return y, p, f"Positive means {clipped(label, 30)}; all probabilities are held out. "


def _draw_rows(panel: Panel, y: Indices, p: Floats, threshold: float) -> None:
    panel.boxes((threshold, 1.02), (-1, 1), INK, alpha=0.09, label="flagged")
    for label, look, reach in ((1, POSITIVE, 0.9), (0, NEGATIVE, -0.9)):
        heights, edges = np.histogram(p[y == label], BINS, (0, 1))
        bars = (edges[:-1], edges[1:]), (0, reach * heights / heights.max())
        panel.boxes(*bars, look, label=look.label)
    panel.segments((threshold, -1), (threshold, 1), INK, width=1.6)


def _draw_matrix(panel: Panel, counts: tuple[int, ...]) -> None:
    names = "true positives", "false alarms", "misses", "true negatives"
    corners = (1, 1), (1, -1), (-1, 1), (-1, -1)
    for count, name, (across, up) in zip(counts, names, corners, strict=True):
        look = POSITIVE if up > 0 else NEGATIVE
        panel.boxes((0, across), (0, up), look, alpha=0.08 if across == up else 0.3)
        panel.text(across / 2, up / 2 + 0.14, f"{count:,}", size=15, bold=True)
        panel.text(across / 2, up / 2 - 0.2, name)


def _draw_cost(panel: Panel, costs: Floats, at: int) -> None:
    panel.cursor(THRESHOLDS[at])
    panel.level(1, MUTED)
    panel.line(THRESHOLDS, costs, VALIDATION)
    panel.dots(THRESHOLDS[costs.argmin()], costs.min(), INK, marker="*", size=11, label="cheapest")
    panel.dots(THRESHOLDS[at], costs[at], INK, hollow=True, size=11, label="this threshold")


def _draw_roc(panel: Panel, result: Decisions) -> None:
    """Lower the threshold past one probability at a time, so that tied rows move together."""
    _, place = np.unique(-result.probabilities, return_inverse=True)
    flagged = [np.bincount(place + 1, result.y == label).cumsum() for label in (0, 1)]
    tp, fp, fn, tn = result.counts
    panel.line([0, 1], [0, 1], MUTED, width=1.4, linestyle="--")
    panel.line(flagged[0] / (fp + tn), flagged[1] / (tp + fn), VALIDATION)
    panel.dots(fp / (fp + tn), tp / (tp + fn), INK, hollow=True, size=11, label="this threshold")
    panel.text(0.97, 0.1, f"AUC {result.auc:.2f}", align="right")


def _sentence(result: Decisions, at: int) -> str:
    (tp, fp, fn, tn), costs = result.counts, result.costs
    flagged = "nothing is flagged: recall is **0%**, and there is no precision"
    if tp + fp:
        flagged = (
            f"the model flags {counted(tp + fp, 'row')}: recall is **{tp / (tp + fn):.1%}** and "
            f"precision **{tp / (tp + fp):.1%}**"
        )
    better = "and no threshold costs less on these rows"
    if costs[at] > costs.min():
        better = (
            f"against **{figure(costs.min())}** at {result.cheapest:.2f}, "
            "the cheapest threshold on these rows"
        )
    return (
        f"At {THRESHOLDS[at]:.2f} {flagged}. Accuracy is **{(tp + tn) / len(result.y):.1%}**, "
        f"where flagging nothing gets {(fp + tn) / len(result.y):.1%}. "
        f"The cost per row is **{figure(costs[at])}**, {better}."
    )

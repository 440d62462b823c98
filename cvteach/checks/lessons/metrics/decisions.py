"""The exercises `confusion_counts` and `threshold_by_cost`."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.engine import common_mistakes as common
from cvteach.checks.engine.exercise import Answer, Exercise, Inputs, Mistake
from cvteach.checks.lessons.metrics.rows import CLASSES_SWAPPED, drawn, written
from cvteach.reference.aliases import Array

NOT_FLAGGED_AT_THRESHOLD = Mistake(
    "threshold-not-flagged",
    "Did not flag a row that is exactly at the threshold",
    "A row is flagged when its probability is at least the threshold. It is missed only below it.",
)
COUNTED_TWICE = Mistake(
    "row-at-threshold-miscounted",
    "Counted a row at the threshold twice, or not at all",
    "The four counts must add up to the number of rows. What is the opposite of `>=`?",
)
FLAGGED_BELOW = Mistake(
    "flagged-below", "Flagged the rows below the threshold", "A high probability means positive."
)
THRESHOLD_IGNORED = Mistake(
    "threshold-ignored", "Always cut at one half", "Compare with the `threshold` you are given."
)
ERRORS_SWAPPED = Mistake(
    "false-counts-swapped",
    "Swapped false positives and false negatives",
    "The second word is what the model said: a false positive was flagged, and has `y == 0`.",
)
COUNTS_OUT_OF_ORDER = Mistake(
    "counts-out-of-order",
    "Returned the counts in another order",
    "The four numbers are right. If you do return `tp, fp, fn, tn`, two of them are counted under "
    "each other's names.",
)
SHARES = Mistake("shares-for-counts", "Returned shares of the rows", "Count rows: sum, not mean.")
TWO_KINDS_COUNTED = Mistake(
    "two-kinds-in-one-count",
    "Counted two kinds of row as one",
    "Each count needs both questions: is the row flagged, and is it positive?",
)
COSTS_SWAPPED = Mistake(
    "costs-swapped",
    "Charged the cost of a miss for a false alarm",
    "A miss is a row with `y == 1` that is not flagged. That is the one that costs `miss_cost`.",
)
COST_IGNORED = Mistake(
    "cost-ignored",
    "Counted both kinds of error alike",
    "That finds the lowest error rate. Where does `miss_cost` come in?",
)
RATES_FOR_COUNTS = Mistake(
    "cost-of-rates",
    "Put costs on rates, not on counts",
    "Dividing each count by the size of its class hides how rare the class is. Each row costs.",
)
COST_RETURNED = Mistake(
    "cost-for-threshold", "Returned the cost, not the threshold", "Which threshold had that cost?"
)
POSITION_RETURNED = Mistake(
    "position-for-threshold",
    "Returned a position, not the threshold",
    "`argmin` says where the lowest cost is. What is at that place in `thresholds`?",
)
FORMULA = Mistake(
    "threshold-from-formula",
    "Took the threshold from the formula",
    "1 / (1 + miss_cost) is best only for calibrated probabilities. Try `thresholds` on the rows.",
)

_counts = reference.confusion_counts


def _counts_cases(rng: Generator) -> Iterator[Inputs]:
    ten = written(
        [1, 0, 1, 0, 0, 1, 0, 1, 0, 0], [0.9, 0.8, 0.7, 0.1, 0.2, 0.4, 0.6, 0.1, 0.2, 0.1]
    )
    for threshold in (0.3, 0.75, 0.4, 0.6, 0.0, 1.0):
        yield {**ten, "threshold": threshold}
    yield {**written([0, 0, 0], [0.1, 0.2, 0.7]), "threshold": 0.5}
    yield {**written([1, 1, 1], [0.0, 0.6, 1.0]), "threshold": 0.5}
    for n, share in ((int(rng.integers(20, 40)), 0.7), (300, 0.2)):
        rows = drawn(n, share, rng, digits=3)
        yield {**rows, "threshold": float(rng.choice(rows["probabilities"]))}


def _above(threshold: Any) -> Any:
    """The threshold at which `>=` does what `>` does at this one."""
    return np.nextafter(threshold, 2)


def _reordered(*order: int) -> Answer:
    return lambda y, p, t: [_counts(y, p, t)[i] for i in order]


def _merged(own: int, other: int) -> Answer:
    return lambda y, p, t: _counts(y, p, t) + np.eye(4)[own] * _counts(y, p, t)[other]


CONFUSION_COUNTS = Exercise(
    name="confusion_counts",
    contract="Flag the rows whose probability is at least `threshold`, and return four counts: "
    "(true positives, false positives, false negatives, true negatives).",
    cases=_counts_cases,
    reference=reference.confusion_counts,
    read=reading.parts("four counts (tp, fp, fn, tn)", *[reading.number] * 4),
    mistakes=[
        NOT_FLAGGED_AT_THRESHOLD.made_by(lambda y, p, t: _counts(y, p, _above(t))),
        COUNTED_TWICE.made_by(lambda y, p, t: _counts(y, p, t)[:2] + _counts(y, p, _above(t))[2:]),
        COUNTED_TWICE.made_by(lambda y, p, t: _counts(y, p, _above(t))[:2] + _counts(y, p, t)[2:]),
        THRESHOLD_IGNORED.made_by(lambda y, p, t: _counts(y, p, 0.5)),
        THRESHOLD_IGNORED.made_by(lambda y, p, t: _counts(y, p, _above(0.5))),
        ERRORS_SWAPPED.made_by(_reordered(0, 2, 1, 3)),
        CLASSES_SWAPPED.made_by(_reordered(1, 0, 3, 2)),
        FLAGGED_BELOW.made_by(_reordered(2, 3, 0, 1)),
        FLAGGED_BELOW.made_by(lambda y, p, t: _counts(y, -p, -t)),
        *(
            COUNTS_OUT_OF_ORDER.made_by(_reordered(*order))
            for order in ((3, 1, 2, 0), (0, 3, 1, 2), (0, 1, 3, 2), (3, 2, 1, 0))
        ),
        *(TWO_KINDS_COUNTED.made_by(_merged(*pair)) for pair in permutations(range(4), 2)),
        SHARES.made_by(lambda y, p, t: np.divide(_counts(y, p, t), len(y))),
    ],
    hints=(
        "Ask two questions of each row: is it flagged, and is it positive?",
        "`probabilities >= threshold` and `y == 1` are masks. `&` joins masks, and `~` flips one.",
        "True positives are `np.sum(flagged & positive)`. Flip one mask, the other, or both for "
        "the other three counts.",
    ),
    shortcuts=("sklearn.confusion_matrix", "sklearn.multilabel_confusion_matrix"),
    revisit="09-metrics: Two ways to be wrong",
)


def _errors(y: Array, p: Array, thresholds: Array) -> Array:
    """The false alarms at each threshold, and the misses."""
    return np.transpose([_counts(y, p, threshold)[1:3] for threshold in thresholds])


def _costs(y: Array, p: Array, thresholds: Array, miss_cost: float) -> Array:
    return np.asarray([1, miss_cost] @ _errors(y, p, thresholds))


def _charged(y: Array, p: Array, ts: Array, c: float, flagged: int, passed: int) -> Array:
    """The costs if rows that are rightly `flagged`, or rightly `passed`, count as errors too."""
    return np.array([np.dot([flagged, 1, c, c * passed], _counts(y, p, t)) for t in ts])


def _cost_cases(rng: Generator) -> Iterator[Inputs]:
    six = written([0, 1, 0, 0, 1, 0], [0.1, 0.3, 0.4, 0.5, 0.8, 0.2])
    for thresholds, miss_cost in (
        ([0.05, 0.25, 0.7], 5),
        ([0.05, 0.25, 0.7], 1.5),  # the last
        ([0.05, 0.25, 0.7], 0.25),  # where swapping the costs differs from ignoring them
        ([0.15, 0.35, 0.9], 5),  # the first
        ([0.15, 0.3, 0.7], 4),  # a positive row is at the threshold
        ([0.25, 0.5, 0.6], 1),  # and a negative one
    ):
        yield {**six, "thresholds": np.array(thresholds), "miss_cost": miss_cost}
    for n, share, miss_cost in ((40, 0.3, 3), (60, 0.6, 0.5), (150, 0.2, 2.5), (400, 0.1, 8)):
        while True:  # so that no rule for ties is needed
            case = {**drawn(n, share, rng), "thresholds": np.arange(1, 20) / 20}
            costs = _costs(case["y"], case["probabilities"], case["thresholds"], miss_cost)
            if np.sum(costs == costs.min()) == 1:
                break
        yield {**case, "miss_cost": miss_cost}


def _cheapest_by(mistake: Mistake, costs: Callable[..., Array]) -> list[Mistake]:
    """Wrong costs may tie, and an answer may then keep the first or the last."""
    return [
        mistake.made_by(lambda y, p, ts, c: ts[np.argmin(costs(y, p, ts, c))]),
        mistake.made_by(lambda y, p, ts, c: ts[::-1][np.argmin(costs(y, p, ts, c)[::-1])]),
    ]


THRESHOLD_BY_COST = Exercise(
    name="threshold_by_cost",
    contract="Return the one of `thresholds` with the lowest cost: the number of false alarms, "
    "plus `miss_cost` times the number of misses.",
    cases=_cost_cases,
    reference=reference.threshold_by_cost,
    read=reading.number,
    mistakes=[
        *_cheapest_by(NOT_FLAGGED_AT_THRESHOLD, lambda y, p, ts, c: _costs(y, p, _above(ts), c)),
        *_cheapest_by(COSTS_SWAPPED, lambda y, p, ts, c: [c, 1] @ _errors(y, p, ts)),
        *_cheapest_by(COST_IGNORED, lambda y, p, ts, c: _costs(y, p, ts, 1)),
        *_cheapest_by(
            RATES_FOR_COUNTS, lambda y, p, ts, c: ([1, c] / np.bincount(y)) @ _errors(y, p, ts)
        ),
        *_cheapest_by(TWO_KINDS_COUNTED, partial(_charged, flagged=1, passed=0)),
        *_cheapest_by(TWO_KINDS_COUNTED, partial(_charged, flagged=0, passed=1)),
        *_cheapest_by(common.MAXIMISED, lambda *inputs: -_costs(*inputs)),
        COST_RETURNED.made_by(lambda *inputs: _costs(*inputs).min()),
        POSITION_RETURNED.made_by(lambda *inputs: _costs(*inputs).argmin()),
        common.LAST_CANDIDATE.made_by(lambda y, p, ts, c: ts[-1]),
        FORMULA.made_by(lambda y, p, ts, c: 1 / (1 + c)),
        FORMULA.made_by(lambda y, p, ts, c: ts[np.argmin(np.abs(ts - 1 / (1 + c)))]),
    ],
    hints=(
        "This is a grid search, with the thresholds as candidates and the cost as the error.",
        "A false alarm has `y == 0` and is flagged. A miss has `y == 1` and is not.",
        "For each threshold, append `false_alarms + miss_cost * misses` to a list. `np.argmin` "
        "gives the position of the lowest: return the threshold at that position.",
    ),
    revisit="09-metrics: Let the costs choose",
)

"""The exercises `auc_from_ranks` and `mean_log_loss`."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits import clues
from cvteach.checks.audits.error_formulas import NOT_AVERAGED, SUMMED_ROWS, WRONG_DIVISOR
from cvteach.checks.engine.call import Call, Crashed, matches_reference
from cvteach.checks.engine.exercise import Clue, Exercise, Inputs, Mistake
from cvteach.checks.lessons.metrics.rows import CLASSES_SWAPPED, drawn, written
from cvteach.reference.aliases import Array

TIES_NOT_HALVED = Mistake(
    "ties-not-halved",
    "Did not count a tie as half",
    "Two equal probabilities are in neither the right order nor the wrong one.",
)
TIES_BY_POSITION = Mistake(
    "ties-ranked-by-position",
    "Gave equal probabilities different ranks",
    "`argsort` puts one of two equal values first. Tied rows must share the mean of their ranks.",
)
ORDER_FOR_RANKS = Mistake(
    "order-for-ranks",
    "Took the sorting order for the ranks",
    "`argsort` says which row stands at each place. A rank says at which place each row stands.",
)
LOSSES_HALVED = Mistake(
    "wrong-pairs-halved",
    "Gave half to pairs in the wrong order",
    "A pair can be right, tied or wrong. Only a tie earns half.",
)
PAIRS_SKIPPED = Mistake(
    "pairs-side-by-side",
    "Paired each positive row with only one negative row",
    "`zip`, or `>` between two flat arrays, goes side by side. Every positive row must meet every "
    "negative row.",
)
PAIRS_ONE_WAY = Mistake(
    "pairs-in-table-order",
    "Counted a pair only when a certain one of its rows comes first",
    "The positive row may stand above the negative one, or below it. Where do your loops start?",
)
ORDER_REVERSED = Mistake(
    "pairs-in-wrong-order",
    "Counted the pairs that are in the wrong order",
    "That is 1 − AUC. In a right pair, the row with `y == 1` has the higher probability.",
)
PAIRS_MISCOUNTED = Mistake(
    "pairs-miscounted",
    "Did not divide by the number of pairs",
    "A pair is one positive row and one negative row. How many of those are there?",
)
THRESHOLDED = Mistake(
    "probabilities-thresholded",
    "Turned the probabilities into labels first",
    "That judges one threshold. Use the probabilities as they are.",
)
ONE_CLASS_ONLY = Mistake(
    "negative-rows-ignored",
    "Left out the negative rows' loss",
    "A row with `y == 0` counts too. What probability did the model give to its class?",
)
OF_THE_PREDICTED = Mistake(
    "probability-of-the-prediction",
    "Took the probability of the predicted class",
    "Then a confident miss costs nothing. The label says which of the two probabilities counts.",
)
SAME_FOR_BOTH = Mistake(
    "labels-ignored",
    "Used the probability of positive for every row",
    "For a row with `y == 0`, the probability of the true class is what is left over.",
)
WRONG_BASE = Mistake(
    "wrong-logarithm", "Used a logarithm to base 2 or 10", "The natural logarithm is `np.log`."
)
LOG_OF_MEAN = Mistake(
    "log-after-averaging",
    "Took the logarithm after averaging",
    "A sure mistake then hides among the other rows. Take each row's logarithm first.",
)
UNDERFLOW = Mistake(
    "product-underflows",
    "Multiplied the probabilities before taking the logarithm",
    "A product of many is too small for a float, and becomes 0. Add their logarithms instead.",
)
LOG_BEFORE_COMPLEMENT = Mistake(
    "one-minus-log",
    "Subtracted the logarithm from 1",
    "The other class has the probability 1 − p. Its logarithm is log(1 − p), not 1 − log(p).",
)

_auc, _log_loss = reference.auc_from_ranks, reference.mean_log_loss


def _auc_cases(rng: Generator) -> Iterator[Inputs]:
    yield written([0, 1, 0, 0, 1], [0.1, 0.9, 0.6, 0.2, 0.3])
    yield written([1, 0, 0, 1, 0], [0.4, 0.4, 0.1, 0.8, 0.4])
    yield written([1, 0, 0], [0.2, 0.7, 0.9])
    yield written([0, 1, 0, 1, 1], [0.5] * 5)
    yield written([1, 0, 0, 1], [1.0, 0.0, 0.3001, 0.3002])
    for n, share, digits in ((int(rng.integers(12, 17)), 0.7, 1), (60, 0.3, 6), (150, 0.2, 2)):
        yield drawn(n, share, rng, digits)


def _gaps(y: Array, p: Array) -> Array:
    """For each pair, the positive row's probability less the negative row's."""
    return np.asarray(p[y == 1, None] - p[y == 0])


def _wins(y: Array, p: Array) -> float:
    return _auc(y, p) * _gaps(y, p).size


def _one_way(side: int, y: Array, p: Array) -> Array:
    """What each pair earns, where the positive row is below (1) or above (-1) the other."""
    earned = (np.sign(_gaps(y, p)) + 1) / 2
    return np.asarray(earned[side * _gaps(y, np.arange(len(y))) > 0])


def _judge_auc(call: Call) -> None:
    try:
        matches_reference(call)
    except Crashed as crash:
        sizes = np.bincount(call["y"])
        if any("shapes ({},) ({},)".format(*two) in crash.problem for two in (sizes, sizes[::-1])):
            crash.mistake = PAIRS_SKIPPED
        raise


def _untied(case: Inputs) -> Inputs:
    ranks = case["probabilities"].argsort().argsort()
    return {"probabilities": ranks / len(ranks)}


AUC_FROM_RANKS = Exercise(
    name="auc_from_ranks",
    contract="Of all pairs of one positive and one negative row, return the share in which the "
    "positive row has the higher probability. A tie counts half.",
    cases=_auc_cases,
    reference=reference.auc_from_ranks,
    judge=_judge_auc,
    read=reading.number,
    mistakes=[
        TIES_NOT_HALVED.made_by(lambda y, p: np.mean(_gaps(y, p) > 0)),
        TIES_NOT_HALVED.made_by(lambda y, p: np.mean(_gaps(y, p) >= 0)),
        TIES_BY_POSITION.made_by(lambda y, p: _auc(y, p.argsort().argsort())),
        TIES_BY_POSITION.made_by(lambda y, p: _auc(y, p.argsort(kind="stable").argsort())),
        TIES_BY_POSITION.made_by(lambda y, p: _auc(y, -(-p).argsort().argsort())),
        ORDER_FOR_RANKS.made_by(lambda y, p: _auc(y, p.argsort())),
        ORDER_FOR_RANKS.made_by(lambda y, p: _auc(y, p.argsort(kind="stable"))),
        LOSSES_HALVED.made_by(lambda y, p: np.mean(np.where(_gaps(y, p) > 0, 1, 0.5))),
        PAIRS_SKIPPED.made_by(lambda y, p: np.mean(np.sign(_gaps(y, p).diagonal()) + 1) / 2),
        PAIRS_ONE_WAY.made_by(lambda y, p: _one_way(1, y, p).mean()),
        PAIRS_ONE_WAY.made_by(lambda y, p: _one_way(-1, y, p).mean()),
        PAIRS_ONE_WAY.made_by(lambda y, p: _one_way(1, y, p).sum() / _gaps(y, p).size),
        PAIRS_ONE_WAY.made_by(lambda y, p: _one_way(-1, y, p).sum() / _gaps(y, p).size),
        ORDER_REVERSED.made_by(lambda y, p: 1 - _auc(y, p)),
        PAIRS_MISCOUNTED.made_by(_wins),
        PAIRS_MISCOUNTED.made_by(lambda y, p: _wins(y, p) / len(y)),
        PAIRS_MISCOUNTED.made_by(lambda y, p: _wins(y, p) / len(y) ** 2),
        PAIRS_MISCOUNTED.made_by(lambda y, p: 2 * _wins(y, p) / (len(y) * (len(y) - 1))),
        THRESHOLDED.made_by(lambda y, p: _auc(y, p >= 0.5)),
        THRESHOLDED.made_by(lambda y, p: _auc(y, p > 0.5)),
    ],
    clues=[Clue(_untied, TIES_NOT_HALVED)],
    hints=(
        "Part the probabilities into those of the positive rows and those of the negative rows.",
        "For one positive row, count the negative rows below it, and add half of those equal to "
        "it.",
        "Add that up over the positive rows, and divide by the number of positive rows times the "
        "number of negative rows.",
    ),
    shortcuts=("cvteach.auc_error", "sklearn.roc_auc_score", "sklearn.roc_curve"),
    revisit="09-metrics: Judge the ranking",
)


def _log_loss_cases(rng: Generator) -> Iterator[Inputs]:
    yield written([1, 0, 0], [0.8, 0.4, 0.1])
    yield written([0], [0.9])
    yield written([1, 1], [0.25, 0.5])
    yield written([1, 0, 1, 0], [0.001, 0.999, 0.99, 0.02])
    for n, share in ((int(rng.integers(10, 30)), 0.6), (200, 0.2)):
        yield drawn(n, share, rng, digits=3)
    yield written([1, 0] * 60, [0.001, 0.998] * 60)  # their product is too small for a float


def _of_the_truth(y: Array, p: Array) -> Array:
    return np.where(y == 1, p, 1 - p)


MEAN_LOG_LOSS = Exercise(
    name="mean_log_loss",
    contract="Return one number: the mean over rows of minus the natural logarithm of the "
    "probability given to the row's true class.",
    cases=_log_loss_cases,
    reference=reference.mean_log_loss,
    read=reading.number,
    mistakes=[
        SUMMED_ROWS.made_by(lambda y, p: _log_loss(y, p) * len(y)),
        WRONG_DIVISOR.made_by(lambda y, p: _log_loss(y, p) * len(y) / (len(y) - 1)),
        WRONG_DIVISOR.made_by(
            lambda y, p: -np.log(p[y == 1]).mean() - np.log(1 - p[y == 0]).mean()
        ),
        NOT_AVERAGED.made_by(lambda y, p: -np.log(_of_the_truth(y, p))),
        CLASSES_SWAPPED.made_by(lambda y, p: _log_loss(1 - y, p)),
        ONE_CLASS_ONLY.made_by(lambda y, p: -np.mean(y * np.log(p))),
        ONE_CLASS_ONLY.made_by(lambda y, p: -np.mean(np.log(p[y == 1]))),
        SAME_FOR_BOTH.made_by(lambda y, p: -np.mean(np.log(p))),
        OF_THE_PREDICTED.made_by(lambda y, p: _log_loss(p > 0.5, p)),
        WRONG_BASE.made_by(lambda y, p: _log_loss(y, p) / np.log(2)),
        WRONG_BASE.made_by(lambda y, p: _log_loss(y, p) / np.log(10)),
        LOG_BEFORE_COMPLEMENT.made_by(lambda y, p: -np.mean(_of_the_truth(y, np.log(p)))),
        UNDERFLOW.made_by(lambda y, p: -np.log(_of_the_truth(y, p).prod()) / len(y)),
        LOG_OF_MEAN.made_by(lambda y, p: -np.log(_of_the_truth(y, p).mean())),
    ],
    clues=[clues.one_part("row", "y", "probabilities")],
    hints=(
        "First find, for each row, the probability that the model gave to what really happened.",
        "That is `p` where `y` is 1, and `1 - p` where it is 0. `np.where` picks between them.",
        "Take `np.log` of those, then the mean, and flip the sign so that the loss is positive.",
    ),
    shortcuts=("cvteach.log_loss", "sklearn.log_loss"),
    revisit="09-metrics: Judge the probabilities",
)

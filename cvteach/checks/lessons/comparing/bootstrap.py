"""The exercise `bootstrap_interval`, judged by the resamples that reach the loss.

Any way of drawing them is fair, so the ends are held to the answer's own resamples.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits.error_formulas import Values
from cvteach.checks.engine import common_mistakes as common
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Symptom, Wrong
from cvteach.checks.engine.values import same
from cvteach.checks.engine.wording import rows, show
from cvteach.core import mse

LOSS_UNUSED = Mistake(
    "loss-not-resampled",
    "Did not give the resamples to the loss",
    "Call `loss` on each resample. Not every loss is a mean over rows, or a squared error.",
)
LOSS_BACKWARDS = Mistake(
    "loss-arguments-swapped",
    "Gave the loss its arguments in the wrong order",
    "The targets come first, and then the predictions. For some losses that matters.",
)
DRAWN_APART = Mistake(
    "resampled-apart",
    "Parted the predictions from their targets",
    "Draw row numbers once for each resample, and use them on both arrays.",
)
RESAMPLE_SIZE = Mistake(
    "wrong-resample-size",
    "Drew resamples of the wrong size",
    "The width of the interval depends on the number of rows, so draw as many as there are.",
)
RESAMPLE_COUNT = Mistake(
    "wrong-resample-count", "Drew the wrong number of resamples", "Where do you use `repeats`?"
)
NO_REPLACEMENT = Mistake(
    "without-replacement",
    "Drew without replacement",
    "That only reorders the rows, and the error stays as it was. A row must be free to come twice.",
)
ONE_RESAMPLE = Mistake(
    "one-resample-reused", "Used the same resample every time", "Draw anew on each pass."
)
ROW_NEVER_DRAWN = Symptom(
    "row-never-drawn",
    "Gave some rows no chance",
    "Rows run from 0 to n - 1, and `rng.integers` already leaves out its upper end.",
)
WRONG_PERCENTILES = Mistake(
    "wrong-percentiles",
    "Cut at the wrong percentiles",
    "The 5% that is left out is shared by two ends. `np.percentile` counts from 0 to 100, and "
    "`np.quantile` from 0 to 1.",
)
SPREAD_FOR_PERCENTILES = Mistake(
    "spread-for-percentiles",
    "Built the interval from a standard deviation",
    "The task asks for percentiles of the resamples' errors, which also suit a lopsided spread.",
)


def _loss(y: Any, predicted: Any) -> float:
    """Not a mean over rows, so that no answer can do without it."""
    return float(np.sqrt(np.mean((np.asarray(y) - np.asarray(predicted)) ** 2)))


def _cases(rng: Generator) -> Iterator[Inputs]:
    # With a multiple of 40 resamples, all the usual definitions of these percentiles lie between
    # the same two errors.
    for n, repeats in ((16, 80), (int(rng.integers(20, 30)), 120)):
        y = rng.permutation(n) + 10.0
        predicted = y + (rng.permutation(n) + rng.uniform(0.1, 0.9, n)).round(3)
        yield {"loss": _loss, "y": y, "predicted": predicted, "repeats": repeats, "rng": rng}


def _judge(call: Call) -> None:
    seen: list[tuple[Values, Values]] = []

    def loss(y: Any, predicted: Any) -> float:
        seen.append((np.array(y, float).ravel(), np.array(predicted, float).ravel()))
        return _loss(*seen[-1])

    ends = call.run(loss=loss)
    # The error on the rows as they are may be worked out too.
    resamples = [pair for pair in seen if not same(pair, (call["y"], call["predicted"]))]
    _audit_resamples(resamples, call["y"], call["predicted"], call["repeats"])
    _audit_ends(ends, np.sort([_loss(*pair) for pair in resamples]))
    # A student's process has the library's loss, so these runs make no calls to the judge.
    first, again = call.run(loss=mse), call.run(loss=mse)
    if first != again or first == call.run(loss=mse, rng=np.random.default_rng(1)):
        raise Wrong("your resamples do not follow `rng`.", common.RNG_IGNORED)


def _audit_resamples(
    resamples: list[tuple[Values, Values]], y: Values, predicted: Values, repeats: int
) -> None:
    if not resamples:
        raise Wrong("`loss` was never called on a resample.", LOSS_UNUSED)
    drawn = [(first[:, None] == y).argmax(axis=1) for first, _ in resamples]
    for (first, second), numbers in zip(resamples, drawn, strict=True):
        if len(first) != len(y):
            raise Wrong(f"`loss` got {len(first)} of the {len(y)} rows.", RESAMPLE_SIZE)
        if not np.array_equal((first, second), (y[numbers], predicted[numbers])):
            slip = LOSS_BACKWARDS if np.isin(first, predicted).all() else DRAWN_APART
            raise Wrong(f"`loss` got y={show(first)} with predicted={show(second)}.", slip)
    if len(drawn) != repeats:
        raise Wrong(f"the number of resamples was {len(drawn)}.", RESAMPLE_COUNT)
    if all(len(set(numbers)) == len(y) for numbers in drawn):
        raise Wrong("every resample held each row exactly once.", NO_REPLACEMENT)
    if not np.ptp(drawn, axis=0).any():
        raise Wrong(f"all {repeats} resamples were the same.", ONE_RESAMPLE)
    if missed := set(range(len(y))) - set(np.ravel(drawn)):
        raise Wrong(f"no resample held {rows(missed)}.", ROW_NEVER_DRAWN)


def _audit_ends(ends: tuple[float, float], errors: Values) -> None:
    def lie_at(*shares: float) -> bool:
        places = [share * (len(errors) - 1) for share in shares]
        return all(
            errors[math.floor(place)] - 1e-9 <= end <= errors[math.ceil(place)] + 1e-9
            for end, place in zip(ends, places, strict=True)
        )

    if lie_at(0.025, 0.975):
        return
    mistake = None
    cuts = (0.05, 0.95), (0.025, 0.95), (0, 0.95), (0, 1), (0.00025, 0.00975), (0.25, 0.75)
    reaches = np.outer([2, 1.96], [1, len(errors) ** -0.5]).ravel()
    if lie_at(0.975, 0.025):
        mistake = common.SWAPPED_RESULTS
    elif any(same(np.ptp(ends) / 2, r * errors.std(ddof=d)) for r in reaches for d in (0, 1)):
        mistake = SPREAD_FOR_PERCENTILES
    elif any(lie_at(*shares) for shares in cuts):
        mistake = WRONG_PERCENTILES
    middle = tuple(np.percentile(errors, [2.5, 97.5]))
    problem = f"your function returned {show(ends)}; its own resamples give {show(middle)}."
    raise Wrong(problem, mistake)


BOOTSTRAP_INTERVAL = Exercise(
    name="bootstrap_interval",
    contract="Draw `repeats` resamples of the rows, with replacement, and call `loss` on each. "
    "Return (low, high), the 2.5th and 97.5th percentiles of those errors.",
    cases=_cases,
    reference=reference.bootstrap_interval,
    judge=_judge,
    read=reading.parts("a pair (low, high)", reading.number, reading.number),
    hints=(
        "Resample row numbers, not values: a target must stay with its own prediction.",
        "`rng.integers(n, size=n)` draws n row numbers with replacement.",
        "`repeats` times: draw `rows`, and append `loss(y[rows], predicted[rows])` to a list. "
        "Then give the list to `np.percentile`.",
    ),
    shortcuts=("scipy.bootstrap",),
    revisit="10-comparing: An interval for one fitted model",
)

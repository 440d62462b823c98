"""The exercise `bias_and_variance`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits import clues
from cvteach.checks.audits import error_formulas as formulas
from cvteach.checks.audits.error_formulas import Loss, Values
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake

TOTAL_FOR_BIAS = Mistake(
    "total-error-for-bias",
    "Squared before averaging the fits",
    "That is bias² and variance together. Bias belongs to the average fit, so find that first.",
)
BIAS_NOT_SQUARED = Mistake(
    "bias-not-squared", "Returned the bias without squaring it", "The task asks for bias²."
)
BIAS_CANCELS = Mistake(
    "bias-cancels",
    "Averaged over points before squaring",
    "Too high here and too low there then cancel. Square at each point first.",
)
WRONG_AXIS = Mistake(
    "wrong-axis",
    "Worked along the wrong axis",
    "Each row is one fit. To compare the fits at one point, go down a column.",
)
SPREAD_OF_AVERAGE = Mistake(
    "variance-of-the-average-fit",
    "Measured how the average fit varies from point to point",
    "That is the shape of the curve. Variance is how the single fits differ at one point.",
)
NO_AXIS = Mistake(
    "no-axis",
    "Pooled all the points",
    "Without `axis`, numpy makes one number of the whole table. Each point has its own average.",
)
AROUND_TRUTH = Mistake(
    "variance-around-truth",
    "Measured the variance from the truth",
    "Variance is how far the fits lie from their own average. It does not need the truth.",
)
DEVIATION = Mistake(
    "deviation-for-variance",
    "Gave a standard deviation or a distance for the variance",
    "Variance is a mean of squared distances.",
)
SAMPLE_VARIANCE = replace(
    formulas.WRONG_DIVISOR,
    advice="Divide by the number of fits, not by one less, so that the parts add up exactly.",
)
SUMMED = replace(formulas.SUMMED_ROWS, advice="Both results are means, over points and over fits.")
SQUARED_LAST = replace(formulas.SQUARED_LATE, advice="Square at each point, and average last.")
SUMMED_FITS = replace(formulas.WRONG_DIVISOR, advice="The average fit is a mean, not a sum.")
ONE_POINT = Mistake(
    "last-point-only",
    "Kept only the last point",
    "Every point counts. Does each pass of your loop leave its result behind?",
)


def _bias_squared(predictions: Values, truth: Values) -> float:
    return reference.bias_and_variance(predictions, truth)[0]


def _variance(predictions: Values, truth: Values) -> float:
    return reference.bias_and_variance(predictions, truth)[1]


_WRONG_BIASES: list[tuple[Mistake, Loss]] = [
    (TOTAL_FOR_BIAS, lambda p, t: np.mean((p - t) ** 2)),
    (BIAS_NOT_SQUARED, lambda p, t: np.mean(p - t)),
    (BIAS_NOT_SQUARED, lambda p, t: np.mean(t - p)),
    (BIAS_NOT_SQUARED, lambda p, t: np.abs(p.mean(axis=0) - t).mean()),
    (BIAS_NOT_SQUARED, lambda p, t: np.sqrt(_bias_squared(p, t))),
    (BIAS_CANCELS, lambda p, t: np.mean(p - t) ** 2),
    (BIAS_CANCELS, lambda p, t: np.mean((p - t).mean(axis=1) ** 2)),
    (WRONG_AXIS, lambda p, t: np.mean((p.mean(axis=1).reshape(t.shape) - t) ** 2)),
    (WRONG_AXIS, lambda p, t: np.mean((p.mean(axis=1, keepdims=True) - t) ** 2)),
    (SUMMED_FITS, lambda p, t: np.mean((p.sum(axis=0) - t) ** 2)),
    (NO_AXIS, lambda p, t: np.mean((p.mean() - t) ** 2)),
    (SUMMED, lambda p, t: _bias_squared(p, t) * len(t)),
    (formulas.NOT_AVERAGED, lambda p, t: (p.mean(axis=0) - t) ** 2),
    (formulas.BROADCAST, lambda p, t: np.mean((p.mean(axis=0) - t[:, None]) ** 2)),
    (formulas.SQUARED_EACH, lambda p, t: np.mean(p.mean(axis=0) - t**2)),
    (ONE_POINT, lambda p, t: _bias_squared(p[:, -1:], t[-1:])),
    (ONE_POINT, lambda p, t: _bias_squared(p[:, -1:], t[-1:]) / len(t)),
    (formulas.WRONG_DIVISOR, lambda p, t: _bias_squared(p, t) * len(t) / len(p)),
    (formulas.WRONG_DIVISOR, lambda p, t: _bias_squared(p, t) / len(p)),
    (formulas.WRONG_DIVISOR, lambda p, t: _bias_squared(p, t) / len(t)),
    (formulas.WRONG_POWER, lambda p, t: np.mean(p - t) * 2),
    (formulas.ADDED, lambda p, t: _bias_squared(p, -t)),
    (NO_AXIS, lambda p, t: np.mean((p.mean(axis=0) - t.mean()) ** 2)),
    (SQUARED_LAST, lambda p, t: np.abs(p.mean(axis=0) - t).mean() ** 2),
    (formulas.MEDIAN, lambda p, t: np.mean((np.median(p, axis=0) - t) ** 2)),
]
_WRONG_VARIANCES: list[tuple[Mistake, Loss]] = [
    (AROUND_TRUTH, lambda p, t: np.mean((p - t) ** 2)),
    (WRONG_AXIS, lambda p, t: p.var(axis=1).mean()),
    (SPREAD_OF_AVERAGE, lambda p, t: p.mean(axis=0).var()),
    (WRONG_AXIS, lambda p, t: p.mean(axis=1).var()),
    (WRONG_AXIS, lambda p, t: np.mean((p - p.mean(axis=1)) ** 2)),
    (WRONG_AXIS, lambda p, t: (p - t).var(axis=1).mean()),
    (SPREAD_OF_AVERAGE, lambda p, t: (p - t).mean(axis=0).var()),
    (AROUND_TRUTH, _bias_squared),
    (SUMMED_FITS, lambda p, t: np.mean((p - p.sum(axis=0)) ** 2)),
    (NO_AXIS, lambda p, t: p.var()),
    (NO_AXIS, lambda p, t: (p - t).var()),
    (DEVIATION, lambda p, t: p.std(axis=0).mean()),
    (DEVIATION, lambda p, t: np.sqrt(_variance(p, t))),
    (DEVIATION, lambda p, t: np.abs(p - p.mean(axis=0)).mean()),
    (SQUARED_LAST, lambda p, t: p.std(axis=0).mean() ** 2),
    (formulas.NOT_SQUARED, lambda p, t: 0.0),
    (SAMPLE_VARIANCE, lambda p, t: p.var(axis=0, ddof=1).mean()),
    (SUMMED, lambda p, t: _variance(p, t) * len(t)),
    (SUMMED, lambda p, t: _variance(p, t) * len(p)),
    (SUMMED, lambda p, t: _variance(p, t) * p.size),
    (ONE_POINT, lambda p, t: p[:, -1].var()),
    (ONE_POINT, lambda p, t: p[:, -1].var() / len(t)),
    (formulas.WRONG_DIVISOR, lambda p, t: _variance(p, t) * len(t) / len(p)),
    (formulas.WRONG_DIVISOR, lambda p, t: _variance(p, t) * len(p) / len(t)),
    (formulas.WRONG_DIVISOR, lambda p, t: _variance(p, t) / len(p)),
    (formulas.WRONG_DIVISOR, lambda p, t: _variance(p, t) / len(t)),
    (formulas.ADDED, lambda p, t: np.mean((p + p.mean(axis=0)) ** 2)),
    (formulas.NOT_AVERAGED, lambda p, t: p.var(axis=0)),
]


def _mistakes() -> Iterator[Mistake]:
    """Either half may be wrong. If both are, the bias gives the name."""

    def pair(mistake: Mistake, bias: Loss, variance: Loss) -> Mistake:
        return mistake.made_by(lambda p, t: (bias(p, t), variance(p, t)))

    for mistake, variance in _WRONG_VARIANCES:
        yield pair(mistake, _bias_squared, variance)
    for mistake, bias in _WRONG_BIASES:
        for variance in (_variance, *(formula for _, formula in _WRONG_VARIANCES)):
            yield pair(mistake, bias, variance)


def _cases(rng: Generator) -> Iterator[Inputs]:
    # The first table is square, so that the wrong axis gives a number to recognise, not a crash.
    fixed = [
        ([[1, 4, 9], [2, 8, 9], [6, 3, 12]], [1, 6, 7]),
        ([[0, 2, 5], [4, 2, -1]], [3, 0, 2]),
        ([[1], [2], [6]], [5]),
    ]
    for predictions, truth in fixed:
        yield {"predictions": np.array(predictions, float), "truth": np.array(truth, float)}
    for repeats, points in ((6, 4), (int(rng.integers(20, 40)), 11)):
        curve = rng.normal(size=points)
        yield {"predictions": rng.normal(curve / 2, 0.7, (repeats, points)), "truth": curve}
    yield {"predictions": np.array([[1, 4], [2, 9]]), "truth": np.array([1, 5])}


def _first_point(case: Inputs) -> Inputs:
    return {"predictions": case["predictions"][:, :1], "truth": case["truth"][:1]}


BIAS_AND_VARIANCE = Exercise(
    name="bias_and_variance",
    contract="Return two numbers, (bias_squared, variance), each worked out at every point (a "
    "column of `predictions`) and then averaged over the points.",
    cases=_cases,
    reference=reference.bias_and_variance,
    read=reading.parts("a pair (bias_squared, variance)", reading.number, reading.number),
    mistakes=list(_mistakes()),
    clues=[replace(clues.one_part("point"), simplify=_first_point)],
    hints=(
        "Start with the average fit: one number for each point.",
        "`predictions.mean(axis=0)` averages down the columns. Bias² compares that with the truth, "
        "and variance compares the single fits with it.",
        "Bias² is the mean squared difference between the average fit and `truth`. Variance is the "
        "mean squared difference between `predictions` and the average fit.",
    ),
    revisit="02-bias-variance: Split the error into its parts",
)

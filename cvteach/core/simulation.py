"""Measure what real data hides, by drawing many samples from a population whose truth is known.

`bias_variance` is about a model; `estimate_quality` is about an estimate of a model's error.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from cvteach.core.display import html_table, short
from cvteach.core.estimator import Model, with_params
from cvteach.core.fast.samples import Samples, estimates_at_once, predictions_at_once
from cvteach.core.inputs import (
    NUMERIC,
    Array,
    Floats,
    Seed,
    as_generator,
    as_numbers,
    take,
    whole_number,
)
from cvteach.core.losses import Loss
from cvteach.core.progress import counted
from cvteach.core.scoring import fit_copy, predict
from cvteach.core.splits import Split, kfold, leave_one_out
from cvteach.core.validation import cross_validate

GRID_POINTS = 200
PROBE_ROWS = 50


def bias_variance(
    model: Model, population: Any, n: int, *, repeats: int = 200, seed: Seed = 0
) -> "BiasVariance":
    """Fit the model to many samples of n rows, and split its error into bias², variance and noise.

    >>> from cvteach import Polynomial, datasets
    >>> flat = bias_variance(Polynomial(0), datasets.curve(), 30, repeats=50)
    >>> flat.bias_squared > flat.variance
    True
    """
    _require(population, "truth")
    samples, X = draw_samples(population, n, repeats, seed), population.grid(GRID_POINTS)
    [predictions] = fit_to_each([with_params(model, {})], samples, X)
    return BiasVariance.of(population, X, predictions)


def estimate_quality(
    model: Model,
    population: Any,
    n: int,
    k: int,
    *,
    repeats: int = 200,
    seed: Seed = 0,
    loss: Loss | None = None,
) -> "EstimateQuality":
    """Set the K-fold estimate beside the true error, on many samples of n rows. k = n is LOOCV.

    One seed gives the same samples whatever k is, so values of k are compared fairly.

    >>> from cvteach import Polynomial, datasets
    >>> estimate_quality(Polynomial(3), datasets.curve(), 30, 2, repeats=50).bias > 0
    True
    """
    _require(population, "true_error")
    model, rng = with_params(model, {}), as_generator(seed)
    [prober] = rng.spawn(1)
    samples, probes = (
        draw_samples(population, n, repeats, rng),
        population.sample(PROBE_ROWS, seed=prober).X,
    )
    splits = leave_one_out(n) if k == n else kfold(n, k, seed=seed)
    estimates, correlation = estimate_on_each(model, samples, splits, probes, loss)
    true_errors = []
    for X, y in counted(samples, "samples"):
        true_errors.append(population.true_error(fit_copy(model, X, y)))
    return EstimateQuality(estimates, np.array(true_errors), correlation, fits=k)


def draw_samples(population: Any, n: int, repeats: int, seed: Seed) -> Samples:
    """`repeats` independent samples of n rows, each as (X, y)."""
    rng = as_generator(seed)
    tables = [population.sample(n, seed=rng) for _ in range(whole_number("repeats", repeats, 2))]
    return [(table.X, table.y) for table in tables]


def fit_to_each(models: Sequence[Model], samples: Samples, points: Array) -> Array:
    """Fit each model to each sample, and predict: an array of models × samples × points."""
    if (found := predictions_at_once(models, samples, points)) is not None:
        return found
    predictions = []
    for model in models:
        for X, y in counted(samples, "samples"):
            predictions.append(predict(fit_copy(model, X, y), points))
    return np.reshape(predictions, (len(models), len(samples), -1))


def estimate_on_each(
    model: Model, samples: Samples, splits: Sequence[Split], probes: Array, loss: Loss | None = None
) -> tuple[Floats, float]:
    """Each sample's K-fold estimate, and the correlation of two folds' predictions at `probes`."""
    if found := estimates_at_once(model, samples, splits, probes, loss):
        return found[0], _correlation(found[1])
    estimates, pairs = [], []
    for X, y in counted(samples, "samples"):
        estimates.append(cross_validate(model, X, y, splits, loss=loss).error)
        two_fits = [fit_copy(model, take(X, train), y[train]) for train, _ in splits[:2]]
        pairs.append([predict(fit, probes) for fit in two_fits])
    return np.array(estimates), _correlation(np.array(pairs))


@dataclass(frozen=True, eq=False, repr=False)
class BiasVariance:
    """The parts of the expected squared error. `predictions` has a row for each fit, along `X`."""

    bias_squared: float
    variance: float
    noise: float
    X: Floats
    truth: Floats
    predictions: Floats

    @classmethod
    def of(cls, population: Any, X: Floats, predictions: Floats) -> Self:
        """Bias² is the average fit's squared miss; variance, the fits' spread around it."""
        truth, average = as_numbers(population.truth(X)), predictions.mean(axis=0)
        bias_squared = float(np.mean((average - truth) ** 2))
        variance = float(np.mean((predictions - average) ** 2))
        return cls(bias_squared, variance, float(population.noise) ** 2, X, truth, predictions)

    @property
    def error(self) -> float:
        return self.bias_squared + self.variance + self.noise

    def __repr__(self) -> str:
        return (
            f"BiasVariance(bias_squared={short(self.bias_squared)}, variance={short(self.variance)}"
            f", noise={short(self.noise)}, error={short(self.error)})"
        )

    def _repr_html_(self) -> str:
        return html_table(
            f"Expected squared error, over {len(self.predictions)} simulated samples",
            ["bias²", "variance", "noise", "total"],
            [(self.bias_squared, self.variance, self.noise, self.error)],
        )


@dataclass(frozen=True, eq=False, repr=False)
class EstimateQuality:
    """For each sample, the estimate and the true error of the model fitted on the whole sample.

    `correlation` is between the predictions of two folds' models, from sample to sample: near 0
    when they share no training rows, near 1 when they share almost all. `fits` is the number of
    models behind one estimate.
    """

    estimates: Floats
    true_errors: Floats
    correlation: float
    fits: int

    @cached_property
    def bias(self) -> float:
        """How far the estimate lies above the truth, on average."""
        return float(np.mean(self.estimates - self.true_errors))

    @cached_property
    def spread(self) -> float:
        """The standard deviation of the estimate from sample to sample."""
        return float(np.std(self.estimates, ddof=1))

    def __repr__(self) -> str:
        return (
            f"EstimateQuality(bias={short(self.bias)}, spread={short(self.spread)}, "
            f"correlation={short(self.correlation)}, fits={self.fits})"
        )

    def _repr_html_(self) -> str:
        return html_table(
            f"The {self.fits}-fold estimate, over {len(self.estimates)} simulated samples",
            ["true error", "bias", "spread", "correlation of fits", "fits"],
            [(self.true_errors.mean(), self.bias, self.spread, self.correlation, self.fits)],
        )


def _correlation(pairs: Array) -> float:
    """From predictions arranged as samples × two models × points."""
    if pairs.dtype.kind not in NUMERIC:
        pairs = pairs[..., None] == np.unique(pairs)
    first, second = np.moveaxis(pairs - pairs.mean(axis=0), 1, 0)
    scale = np.linalg.norm(first) * np.linalg.norm(second)
    return float(np.vdot(first, second) / scale) if scale else 1.0


def _require(population: Any, method: str) -> None:
    if not (hasattr(population, "sample") and hasattr(population, method)):
        raise TypeError(
            f"A {type(population).__name__} has no known {method}; "
            "pass a simulated population such as cv.datasets.curve()."
        )

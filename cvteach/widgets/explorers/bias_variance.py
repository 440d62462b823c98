"""A cloud of fits to many samples, and the three parts of their error at each degree."""

from functools import lru_cache

import numpy as np

from cvteach import datasets
from cvteach.checks import reading
from cvteach.core import BiasVariance
from cvteach.core.simulation import GRID_POINTS, draw_samples, fit_to_each
from cvteach.plots import curves
from cvteach.plots.axis import Axis
from cvteach.plots.palette import MUTED
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.simulations import BIAS, VARIANCE, cloud
from cvteach.plots.words import figure
from cvteach.widgets.data import POLYNOMIALS
from cvteach.widgets.shell import Explorer, Function, LearnerFunction, Press, Scene, choice, slider

REPEATS, DRAWN = 100, 12
WILD = 3.0  # a variance at which the measured bias² is mostly the luck of the repeats
ROUNDING = 1e-9
MEANINGS = {
    "bias": "the fits agree with each other, and their average is wrong",
    "variance": "each fit follows its own sample, so they disagree",
    "noise": "no model could remove that part",
}
SHAPES = {"smooth": "smooth", "near-linear": "linear", "wiggly": "wiggly"}
_CLOUD = Frame(
    f"Fits to {DRAWN} of {REPEATS} samples", Axis("x (simulated)", 0, 1), Axis("y", -2.1, 2.1)
)
_PARTS = Frame(
    "Error = noise + variance + bias²",
    POLYNOMIALS.axis,
    Axis("expected squared error", 0, 1.05),
)


def bias_variance(*, bias_and_variance: Function | None = None) -> Explorer:
    """Is the model wrong on average, or just unsteady? `.result` is the `BiasVariance` shown.

    >>> result = bias_variance().result
    >>> result.bias_squared > result.variance
    True
    """
    read = reading.parts("a pair (bias_squared, variance)", reading.number, reading.number)
    yours = LearnerFunction("bias_and_variance", bias_and_variance, read)

    @lru_cache(maxsize=1)
    def study(shape: str, noise: float, rows: int, sample: int) -> list[BiasVariance]:
        population = datasets.curve(shape, noise)
        X, samples = population.grid(GRID_POINTS), draw_samples(population, rows, REPEATS, sample)
        fits = fit_to_each(POLYNOMIALS.models, samples, X)
        return [BiasVariance.of(population, X, predictions) for predictions in fits]

    def scene(level: int, rows: int, noise: float, shape: str, sample: int) -> Scene:
        results = study(shape, noise, rows, sample)
        result = results[level]
        answer = yours(result.predictions, result.truth)
        parts = _parts_panel(results, level)
        if answer.value is not None:
            curves.draw_diamonds(parts, level, result.noise + np.cumsum(answer.value[::-1]))
        answers = [answer.beside((result.bias_squared, result.variance))]
        return Scene(
            result,
            [[cloud(_CLOUD, result, DRAWN, step=3), parts]],
            _sentence(results, level),
            answers,
        )

    controls = {
        "level": POLYNOMIALS.slider(1),
        "rows": slider("Training rows", 40, 15, 120),
        "noise": slider("Noise", 0.4, 0, 0.7, 0.01),
        "shape": choice("Truth", SHAPES, "smooth"),
        "sample": Press("New samples"),
    }
    return Explorer("Is the model wrong on average, or just unsteady?", scene, controls)


def _parts_panel(results: list[BiasVariance], level: int) -> Panel:
    """Variance lies under bias², because an exploding fit inflates the estimate of both."""
    panel, degrees = Panel(_PARTS), np.arange(len(results))
    edges = np.cumsum([(0, r.noise, r.variance, r.bias_squared) for r in results], axis=1).T
    parts = (("noise", MUTED, 0.45), ("variance", VARIANCE, 1.0), ("bias²", BIAS, 1.0))
    panel.cursor(level)
    for (label, colour, alpha), low, high in zip(parts, edges, edges[1:], strict=False):
        sides = (level - 0.42, level + 0.42)
        panel.boxes((degrees - 0.42, degrees + 0.42), (low, high), colour, alpha=0.45 * alpha)
        panel.boxes(sides, (low[level], high[level]), colour, label=label, alpha=alpha)
    panel.flag(degrees, edges[-1])
    curves.draw_lowest(panel, degrees, edges[-1])
    return panel


def _sentence(results: list[BiasVariance], level: int) -> str:
    result, best = results[level], int(np.argmin([each.error for each in results]))
    parts = {"bias": result.bias_squared, "variance": result.variance, "noise": result.noise}
    largest = max(parts, key=parts.__getitem__)
    verdict = f"**Mostly {largest}**: {MEANINGS[largest]}."
    if result.error < ROUNDING:
        verdict = "**No error to speak of**: without noise, every fit finds the truth."
    elif level == best:
        verdict = "**The best balance**: no other degree has a smaller total."
    elif parts[largest] <= result.error / 2:
        verdict = f"**A mixture**: the largest part, {largest}, is no more than half of the total."
    elif largest == "variance" and result.variance > WILD:
        verdict = "**Mostly variance**: a few fits are so wild that they drag the average about."
    lowest = f" The total is lowest, {_figure(results[best].error)}, at degree {best}."
    return (
        f"At degree **{level}**, bias² **{_figure(result.bias_squared)}** + variance "
        f"**{_figure(result.variance)}** + noise {_figure(result.noise)} = "
        f"**{_figure(result.error)}**. {verdict}{lowest * (level != best)}"
    )


def _figure(error: float) -> str:
    return figure(error) if error >= ROUNDING else "0"

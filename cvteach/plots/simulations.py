"""What repeated samples from a simulated population show."""

from dataclasses import replace

import numpy as np

from cvteach.core import BiasVariance, EstimateQuality
from cvteach.core.display import short
from cvteach.plots.axis import Axis
from cvteach.plots.palette import CLASS_COLOURS, INK, TRUTH, VALIDATION
from cvteach.plots.panel import Frame, Panel

VARIANCE, BIAS = CLASS_COLOURS[:2]  # one pale and one dark, so that they differ in grey too


def cloud(frame: Frame, result: BiasVariance, drawn: int, step: int = 1) -> Panel:
    """Some fits, through every `step`th point: their width is variance, their mean's miss bias."""
    x, truth, fits = result.X[::step, 0], result.truth[::step], result.predictions[:, ::step]
    panel, mean = Panel(frame), fits.mean(axis=0)
    panel.band(x, truth, mean, BIAS, alpha=0.22)
    panel.line(x, fits[:drawn], VARIANCE, label="one fit", width=1.1, alpha=0.7)
    panel.line(x, mean, BIAS, label="average fit", width=2.4)
    panel.line(x, truth, TRUTH, label=TRUTH.label, width=1.8)
    return panel


def bias_variance(result: BiasVariance) -> Panel:
    """The cloud, under the parts of the error. Wild fits do not shrink the truth to a flat line."""
    room = max(np.ptp(result.truth) / 2, 3 * np.sqrt(result.noise)) or 1
    title = (
        f"bias² {short(result.bias_squared)} + variance {short(result.variance)} "
        f"+ noise {short(result.noise)} = {short(result.error)}"
    )
    up = Axis("y", result.truth.min() - room, result.truth.max() + room)
    return cloud(Frame(title, Axis.around("x", result.X, 0), up), result, drawn=30)


def estimate_quality(result: EstimateQuality) -> Panel:
    """Each sample's estimate against its true error. Points above the line are pessimistic."""
    title = (
        f"Bias {short(result.bias)}, spread {short(result.spread)}, "
        f"correlation of fits {result.correlation:.2f}"
    )
    x, y = result.true_errors, result.estimates
    axis = Axis.of_errors("true error", np.append(x, y))
    panel = Panel(Frame(title, axis, replace(axis, label=f"{result.fits}-fold estimate")))
    panel.dots(x, y, VALIDATION, label="one simulated sample", alpha=0.6, size=5)
    panel.line((axis.low, axis.high), (axis.low, axis.high), TRUTH, label="estimate = truth")
    panel.dots(x.mean(), y.mean(), INK, label="mean", marker="P", size=12)
    return panel

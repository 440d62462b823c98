"""Training and validation error against a parameter, or against the training rows."""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cvteach.core import LearningCurve, ValidationCurve
from cvteach.core.inputs import Floats
from cvteach.plots.axis import Axis
from cvteach.plots.palette import INK, LEARNER, MUTED, TRAIN, VALIDATION
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.words import clipped, loss_name

_MOST_TICKS = 12


def draw_errors(
    panel: Panel,
    x: ArrayLike,
    train: Floats,
    held_out: Floats,
    label: str = VALIDATION.label,
    best: int | None = None,
) -> None:
    """The two curves, with a star on the lowest validation error: of equals, the `best`."""
    panel.curve(x, train, TRAIN, label=TRAIN.label)
    panel.curve(x, held_out, VALIDATION, label=label)
    at = slice(None) if best is None else slice(best, best + 1)
    draw_lowest(panel, np.asarray(x)[at], held_out[at])


def draw_lowest(panel: Panel, x: ArrayLike, errors: Floats) -> None:
    """A star on the lowest point of each curve."""
    lowest = np.take(x, errors.argmin(axis=-1)), errors.min(axis=-1)
    panel.dots(*lowest, INK, label="lowest", marker="*", size=10)


def draw_learners_curves(panel: Panel, x: ArrayLike, curves: tuple[Floats, Floats] | None) -> None:
    """A learner's two curves, as diamonds through which the reference's markers show."""
    if curves is not None:
        panel.line(x, curves[0], LEARNER, width=1, linestyle=TRAIN.linestyle)
        panel.line(x, curves[1], LEARNER, width=1)
        draw_diamonds(panel, x, curves)


def draw_diamonds(panel: Panel, x: ArrayLike, y: ArrayLike, size: float = 9) -> None:
    """A learner's values. Draw them first: a right one then frames the reference's marker."""
    panel.dots(x, y, LEARNER, label=LEARNER.label, size=size, hollow=True)
    panel.flag(x, y)


def validation_curve(curve: ValidationCurve) -> Panel:
    """Both errors at each value, with the lowest and the one-standard-error choice marked."""
    title = f"Lowest error at {curve.name} = {clipped(curve.best_value, 30)}"
    if np.isnan(curve.standard_errors).any():
        return _errors(title, curve.name, curve.values, curve)[0]
    title += f"; simplest within one standard error: {clipped(curve.simplest_value, 30)}"
    panel, x = _errors(title, curve.name, curve.values, curve)
    best, simplest = curve.best, curve.simplest
    panel.level(curve.errors[best] + curve.standard_errors[best], MUTED, label="lowest + 1 SE")
    panel.dots(x[simplest], curve.errors[simplest], INK, label="simplest", size=16, hollow=True)
    return panel


def learning_curve(curve: LearningCurve) -> Panel:
    """Both errors at each number of training rows."""
    return _errors("Learning curve", "training rows", curve.sizes.tolist(), curve)[0]


def _errors(
    title: str, name: str, values: list[Any], curve: ValidationCurve | LearningCurve
) -> tuple[Panel, Floats]:
    """The two curves and the band of one standard error, and where each value stands."""
    across, x = _place(name, values)
    order = x.argsort()
    errors, spread = curve.errors[order], curve.standard_errors[order]
    band = errors - spread, errors + spread
    up = Axis.of_errors(loss_name(curve.loss), errors, curve.train_errors, *band)
    panel = Panel(Frame(title, across, up))
    label = VALIDATION.label
    if not np.isnan(spread).any():
        panel.band(x[order], *band, VALIDATION, label=(label := f"{label} ± 1 SE"))
    best = order.tolist().index(curve.best) if isinstance(curve, ValidationCurve) else None
    draw_errors(panel, x[order], curve.train_errors[order], errors, label, best)
    return panel, x


def _place(name: str, values: list[Any]) -> tuple[Axis, Floats]:
    """Numbers stand on a scale, logarithmic if they were spaced so; anything else, in order."""
    if all(isinstance(v, Real) and not isinstance(v, bool) and math.isfinite(v) for v in values):
        x = np.array(values, dtype=float)
        is_log = bool(0 < 30 * x.min() <= x.max() and np.median(x) < x.max() / 4)
        return Axis.around(name, x, log=is_log, whole=not (x % 1).any()), x
    ticks = tuple(enumerate(clipped(value, 24) for value in values))
    axis = Axis(name, -0.5, len(values) - 0.5, ticks=ticks[:: -(-len(values) // _MOST_TICKS)])
    return axis, np.arange(len(values), dtype=float)

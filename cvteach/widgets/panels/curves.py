"""Axes and marks for curves of error against complexity."""

import numpy as np
from numpy.typing import ArrayLike

from cvteach.core.inputs import Floats
from cvteach.plots.palette import INK, LEARNER, TRAIN
from cvteach.widgets.data import Data, Family
from cvteach.widgets.learner.errors import Curves
from cvteach.widgets.shell import Axis, Panel


def level_axis(family: Family) -> Axis:
    """An axis with room for each of the family's levels."""
    return Axis.counting(family.name, family.levels[0], family.levels[-1])


def error_axis(data: Data, lowest: float) -> Axis:
    """Room for every error between `lowest` and somewhat worse than a guess."""
    if data.has_classes:
        return Axis(data.error_name, 0, min(1.0, 1.6 * data.guessing_error))
    top = max(2 * data.guessing_error, 4 * lowest)
    return Axis(data.error_name, max(lowest / 2, top / 1e6), top, log=True)


def draw_yours(panel: Panel, x: ArrayLike, curves: Curves | None) -> None:
    """A learner's two curves, as diamonds through which the reference's markers show."""
    if curves is not None:
        panel.line(x, curves[0], LEARNER, width=1, linestyle=TRAIN.linestyle)
        panel.line(x, curves[1], LEARNER, width=1)
        draw_diamonds(panel, x, curves)


def draw_diamonds(panel: Panel, x: ArrayLike, y: ArrayLike, size: float = 9) -> None:
    """A learner's values. Draw them first: a right one then frames the reference's marker."""
    panel.dots(x, y, LEARNER, label=LEARNER.label, size=size, hollow=True)
    panel.flag(x, y)


def draw_lowest(panel: Panel, x: ArrayLike, errors: Floats) -> None:
    """A star on the lowest point of each curve."""
    lowest = np.take(x, errors.argmin(axis=-1)), errors.min(axis=-1)
    panel.dots(*lowest, INK, label="lowest", marker="*", size=10)

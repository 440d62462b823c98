"""The panel that shows a fitted model among its training and validation rows.

With one column the model is a curve. With several columns, or classes, each row is placed at its
prediction, so that a perfect model would put them all on the diagonal.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cvteach.core import Split
from cvteach.core.estimator import Model
from cvteach.core.inputs import Floats
from cvteach.core.scoring import predict
from cvteach.plots.axis import Axis
from cvteach.plots.palette import INK, PROBLEM, TRAIN, VALIDATION
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.words import clipped
from cvteach.widgets.data import Data

CURVE_POINTS = 160
MOST_NAMED_CLASSES = 6


@dataclass(frozen=True, eq=False)
class DrawnFit:
    """A fitted model as the panel needs it: its prediction at each row, and its curve, if any."""

    predicted: Floats
    curve: Floats | None

    @classmethod
    def of(cls, fitted: Model, data: Data) -> Self:
        predicted = _heights(data, predict(fitted, data.X))
        if data.x is None:
            return cls(predicted, None)
        X = grid(data.x)[:, None]
        if hasattr(data.X, "columns"):  # a model fitted on a DataFrame may insist on one
            X = type(data.X)(X, columns=data.X.columns)
        return cls(predicted, predict(fitted, X))


def grid(x: Floats) -> Floats:
    """Where a curve through these points is drawn."""
    return np.linspace(x.min(), x.max(), CURVE_POINTS)


def fit_frame(title: str, data: Data, height: int = 230) -> Frame:
    """Axes that hold all of `data`."""
    if data.has_classes:
        names = np.unique(data.y)
        ticks = tuple(enumerate(clipped(name, 5) for name in names[:MOST_NAMED_CLASSES]))
        x, y = (
            Axis(f"{which} class", -0.6, len(names) - 0.4, ticks=ticks)
            for which in ("predicted", "actual")
        )
        return Frame(title, x, y, height=height)
    y = Axis.around(clipped(data.y_name, 30), data.y, margin=0.12)
    if data.x is None:
        return Frame(title, Axis(f"predicted {y.label}", y.low, y.high), y, height=height)
    return Frame(title, Axis.around(clipped(data.x_name, 30), data.x, 0.03), y, height=height)


def draw_fit(panel: Panel, data: Data, split: Split, fit: DrawnFit, label: str) -> None:
    """The rows, the fit, and a line for each validation row's miss."""
    train, validation = split
    y = _heights(data, data.y)
    x = fit.predicted if data.x is None else data.x
    size, held_size = (float(np.clip(16 / len(rows) ** 0.25, 2.5, 7)) for rows in (y, validation))
    if data.has_classes:
        jitter = np.random.default_rng(0).uniform(-0.35, 0.35, (2, len(data)))
        x, y = x + jitter[0], y + jitter[1]
        edges = np.arange(panel.frame.y.high) + np.array([[-0.45], [0.45]])
        panel.boxes((*edges,), (*edges,), INK, label="right class", alpha=0.07)
    else:
        ends = (x[validation], y[validation]), (x[validation], fit.predicted[validation])
        panel.segments(*ends, VALIDATION, width=held_size / 5, alpha=0.8)
    panel.dots(x[train], y[train], TRAIN, label=TRAIN.label, size=size, alpha=0.7)
    if data.x is not None and fit.curve is not None:
        panel.line(grid(data.x), fit.curve, INK, label=label)
    elif not data.has_classes:
        diagonal = (panel.frame.x.low, panel.frame.x.high)
        panel.line(diagonal, diagonal, INK, label="no error", width=1, flag=False)
    panel.dots(x[validation], y[validation], VALIDATION, label=VALIDATION.label, size=held_size)
    panel.flag(x, y)
    both = np.intersect1d(train, validation)
    panel.dots(x[both], y[both], PROBLEM, label="in both", marker="x", size=held_size + 3)


def _heights(data: Data, values: Floats) -> Floats:
    """Numbers as they are, and classes as their places in sorted order."""
    heights = np.searchsorted(np.unique(data.y), values) if data.has_classes else values
    return heights.astype(float)

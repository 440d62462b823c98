"""The rectangles into which a tree cuts a plane, over the rows that it was grown on."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

import matplotlib.dates
import numpy as np

from cvteach.core import Tree
from cvteach.core.inputs import Floats
from cvteach.datasets.classes import TwoClasses
from cvteach.plots.axis import Axis
from cvteach.plots.palette import CLASS_COLOURS, INK, LEARNER, TRUTH, class_style
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.words import clipped

Box = list[float]  # left, bottom, right, top

_BOUNDARY_GRID = 40
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def true_boundary(population: TwoClasses, frame: Frame) -> Floats:
    """Points, as 2 × many, at which both classes are equally likely."""
    sides = (np.linspace(axis.low, axis.high, _BOUNDARY_GRID) for axis in (frame.x, frame.y))
    grid = np.stack(np.meshgrid(*sides), axis=-1)
    lead = population.chance(grid.reshape(-1, 2)).reshape(grid.shape[:2]) - 0.5
    found = []
    for points, values in ((grid, lead), (grid.swapaxes(0, 1), lead.T)):
        crosses = (values[1:] > 0) != (values[:-1] > 0)
        before, after = values[:-1][crosses, None], values[1:][crosses, None]
        share = before / (before - after)
        found.append((1 - share) * points[:-1][crosses] + share * points[1:][crosses])
    return np.concatenate(found).T


def regions(
    frame: Frame, tree: Tree, X: Floats, y: Any, boundary: Floats | None, is_learners: bool
) -> Panel:
    """Each leaf in its class's tint, with the true boundary if it is given."""
    panel, whole = Panel(frame), [frame.x.low, frame.y.low, frame.x.high, frame.y.high]
    labels, boxes = map(np.array, zip(*_leaves(tree, 0, whole), strict=True))
    for position in np.unique(labels):
        left, bottom, right, top = boxes[labels == position].T
        panel.boxes((left, right), (bottom, top), class_style(position), alpha=0.18)
    panel.segments(*_edges(boxes), INK, alpha=0.45, width=0.8)
    for position, label in enumerate(tree.classes_):
        name = f"class {clipped(label, 12)}" if position < len(CLASS_COLOURS) else ""
        across, up = X[y == label].T
        panel.dots(across, up, class_style(position), label=name, size=4.5)
    if boundary is not None:
        panel.dots(boundary[0], boundary[1], TRUTH, size=2)
    if is_learners:
        panel.segments(*_edges(boxes), LEARNER, label=LEARNER.label, width=1.8, linestyle="--")
    return panel


def column_axis(name: str, values: Floats, unit: str) -> Axis:
    """Booleans and dates are numbers to the tree, but not on the axis."""
    axis = Axis.around(clipped(name, 18), values, 0.3 if unit == "boolean" else 0.05)
    if unit == "boolean":
        return replace(axis, ticks=((0, "False"), (1, "True")))
    if unit in ("date", "time"):
        dates: Any = matplotlib.dates  # which has no types
        locator = dates.AutoDateLocator(minticks=2, maxticks=6)
        days = locator.tick_values(*(_EPOCH + timedelta(end) for end in (axis.low, axis.high)))
        ticks = zip(days, dates.ConciseDateFormatter(locator).format_ticks(list(days)), strict=True)
        return replace(axis, ticks=tuple(t for t in ticks if axis.low <= t[0] <= axis.high))
    return axis


def _leaves(tree: Tree, position: int, box: Box) -> Iterator[tuple[int, Box]]:
    """Each leaf's class, by its position, and its rectangle."""
    node = tree.nodes[position]
    if node.question is None:
        yield tree.classes_.tolist().index(node.label), box
        return
    column, threshold, _ = node.question
    for child, edge in zip(node.children, (column + 2, column), strict=True):
        yield from _leaves(tree, child, [*box[:edge], threshold or 0.0, *box[edge + 1 :]])


def _edges(boxes: Floats) -> tuple[tuple[Floats, Floats], tuple[Floats, Floats]]:
    """The left and bottom sides of the boxes, which between them make every cut once."""
    left, bottom, right, top = boxes.T
    is_cut = np.append(left > left.min(), bottom > bottom.min())
    starts = np.tile(left, 2)[is_cut], np.tile(bottom, 2)[is_cut]
    return starts, (np.append(left, right)[is_cut], np.append(top, bottom)[is_cut])

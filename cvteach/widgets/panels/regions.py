"""The rectangles into which a tree cuts a plane, over the rows that it was grown on."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cvteach.core import Tree
from cvteach.core.inputs import Floats
from cvteach.datasets.classes import TwoClasses
from cvteach.plots.palette import CLASS_COLOURS, INK, LEARNER, TRUTH, class_style
from cvteach.plots.words import clipped
from cvteach.widgets.learner.tree import Nested
from cvteach.widgets.shell import Frame, Panel

Box = list[float]  # left, bottom, right, top

_BOUNDARY_GRID = 40


def as_nested(tree: Tree, position: int = 0) -> Nested:
    """A tree on numeric columns as nested dicts, with each class as its position.

    >>> as_nested(Tree(min_node_size=1).fit([1, 2], ["no", "yes"]))
    {'column': 0, 'threshold': 1.5, 'left': {'label': 0}, 'right': {'label': 1}}
    """
    node = tree.nodes[position]
    if node.question is None:
        return {"label": node.majority}
    left, right = (as_nested(tree, child) for child in node.children)
    column, threshold, _ = node.question
    return {"column": column, "threshold": threshold, "left": left, "right": right}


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
    frame: Frame, tree: Tree, X: Floats, y: Any, boundary: Floats | None, yours: Nested | None
) -> Panel:
    """Each leaf in its class's tint, with the true boundary and a learner's cuts if given."""
    panel, whole = Panel(frame), [frame.x.low, frame.y.low, frame.x.high, frame.y.high]
    labels, boxes = map(np.array, zip(*_leaves(as_nested(tree), whole), strict=True))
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
    if yours is not None:
        edges = _edges(np.array([box for _, box in _leaves(yours, whole)]))
        panel.segments(*edges, LEARNER, label=LEARNER.label, width=1.8, linestyle="--")
    return panel


def _leaves(node: Nested, box: Box) -> Iterator[tuple[Any, Box]]:
    if "label" in node:
        yield node["label"], box
        return
    column = node["column"]
    for side, edge in (("left", column + 2), ("right", column)):
        part = box.copy()
        part[edge] = min(max(node["threshold"], box[column]), box[column + 2])
        yield from _leaves(node[side], part)


def _edges(boxes: Floats) -> tuple[tuple[Floats, Floats], tuple[Floats, Floats]]:
    """The left and bottom sides of the boxes, which between them make every cut once."""
    left, bottom, right, top = boxes.T
    is_cut = np.append(left > left.min(), bottom > bottom.min())
    starts = np.tile(left, 2)[is_cut], np.tile(bottom, 2)[is_cut]
    return starts, (np.append(left, right)[is_cut], np.append(top, bottom)[is_cut])

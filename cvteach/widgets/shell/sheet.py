"""Lay rows of panels out on one sheet, with a legend below them, and draw it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

import numpy as np

from cvteach.plots.lettering import DENSITY, Font, Pixels, text_width
from cvteach.plots.palette import INK
from cvteach.plots.panel import Cells, Frame, Kind, Panel, PenStyle, Points, Shape, Words, thinned
from cvteach.widgets.shell.canvas import Canvas

WIDTH = 760  # fits JupyterLab's notebook column on a 1280-pixel screen, beside the file browser

_LEFT, _RIGHT, _TITLE, _TICKS, _LABEL, _GAP = 56, 12, 28, 17, 17, 4
_LEGEND_LINE, _KEY, _KEY_GAP, _KEY_MARKER = 20, 22, 14, 7.0
_GRID, _RULE = PenStyle(INK, alpha=0.08), PenStyle(INK, alpha=0.55)
_HEADING, _PLAIN, _SMALL = Font(size=12, bold=True), Font(), Font(size=10)
_KEY_POINTS = {
    "stroke": np.array([[0, 0], [_KEY, 0]]),
    "stamp": np.array([[_KEY / 2, 0]]),
    "fill": np.array([[3, -5], [_KEY - 3, -5], [_KEY - 3, 5], [3, 5]]),
}

# A new sheet is megabytes of fresh memory, which costs as much as the drawing. Keep the last one.
_sheet = lru_cache(maxsize=1)(Canvas)
_SHEET_IN_USE = Lock()

Frames = tuple[tuple[Frame, ...], ...]
Key = tuple[tuple[Kind, PenStyle], ...]  # the first pen of each kind that drew under one label
Legend = tuple[tuple[str, Key], ...]


class _Area(NamedTuple):
    left: float
    bottom: float
    width: float
    height: float

    def locate(self, frame: Frame, points: Points) -> Points:
        placed = np.empty(points.shape)
        placed[..., 0] = frame.x.position(points[..., 0]) * self.width + self.left
        placed[..., 1] = frame.y.position(points[..., 1]) * self.height + self.bottom
        return placed


def render(rows: Sequence[Sequence[Panel]]) -> bytes:
    """The PNG of these panels.

    >>> from cvteach.plots.axis import Axis
    >>> render([[Panel(Frame("Empty", Axis("x", 0, 1), Axis("y", 0, 1)))]])[1:4]
    b'PNG'
    """
    frames = tuple(tuple(panel.frame for panel in row) for row in rows)
    panels = [panel for row in rows for panel in row]
    backdrop, boxes = _backdrop(frames, _legend(panels))
    with _SHEET_IN_USE:
        canvas = _sheet(WIDTH, len(backdrop) // DENSITY)
        canvas.pixels[:] = backdrop
        for panel, box in zip(panels, boxes, strict=True):
            _draw_marks(canvas, panel, box)
        return canvas.png()


def _layout(frames: Frames, floor: int) -> tuple[list[_Area], int]:
    """Each frame's plotting area, in reading order, and the height of the sheet."""
    boxes: list[_Area] = []
    for row in reversed(frames):
        floor += _GAP + max(
            _TICKS * (frame.x.ticks != ()) + _LABEL * bool(frame.x.label) for frame in row
        )
        edges = np.cumsum([0, *(frame.width for frame in row)])
        edges = (edges * WIDTH / edges[-1]).round()
        boxes[:0] = [
            _Area(
                left + _margin(frame), floor, right - left - _margin(frame) - _RIGHT, frame.height
            )
            for frame, left, right in zip(row, edges, edges[1:], strict=False)
        ]
        floor += _TITLE + max(frame.height for frame in row)
    return boxes, floor


def _margin(frame: Frame) -> int:
    if frame.y.label:
        return _LEFT
    return _RIGHT if frame.y.ticks == () else _LEFT - _LABEL


@lru_cache(maxsize=3)
def _backdrop(frames: Frames, legend: Legend) -> tuple[Pixels, list[_Area]]:
    """All that holds still while a slider moves, and where on it each panel's marks go."""
    keys = dict(legend)
    lines = _wrapped(list(keys))
    floor = _LEGEND_LINE * len(lines) + _GAP
    boxes, height = _layout(frames, floor)
    canvas = Canvas(WIDTH, height)
    canvas.pixels[:] = 255
    for frame, box in zip((frame for row in frames for frame in row), boxes, strict=True):
        _draw_frame(canvas, frame, box)
    for number, labels in enumerate(lines):
        _draw_legend_line(canvas, keys, labels, floor - _LEGEND_LINE * (number + 0.5))
    return canvas.pixels, boxes


def _draw_frame(canvas: Canvas, frame: Frame, box: _Area) -> None:
    left, bottom, width, height = box
    canvas.write(left - 1, bottom + height + 12, frame.title, _HEADING, "left")
    canvas.write(left + width / 2, bottom - _TICKS - _LABEL / 2, frame.x.label, _PLAIN)
    canvas.write(left - _LEFT + 12, bottom + height / 2, frame.y.label, Font(upright=True))
    for value, words in frame.y.marks(int(np.clip(height // 20, 4, 7))):
        y = bottom + height * float(frame.y.position(value))
        canvas.stroke(np.array([[left, y], [left + width, y]]), _GRID)
        canvas.write(left - 3, y, words, _SMALL, "right")
    written = -np.inf  # where the last label ended
    for value, words in frame.x.marks():
        x = left + width * float(frame.x.position(value))
        canvas.stroke(np.array([[x, bottom], [x, bottom - 3]]), _RULE)
        half = text_width(words, _SMALL) / 2
        if x - half >= written:
            canvas.write(x, bottom - 11, words, _SMALL)
            written = x + half
    if frame.x.ticks != ():
        canvas.stroke(np.array([[left, bottom], [left + width, bottom]]), _RULE)


def _draw_marks(canvas: Canvas, panel: Panel, box: _Area) -> None:
    canvas.clip(box)
    for mark in panel.marks:
        match mark:
            case Shape():
                points = thinned(mark.points) if mark.kind == "stamp" else mark.points
                if len(points):
                    _draw_shape(canvas, mark.kind, box.locate(panel.frame, points), mark.pen)
            case Words():
                x, y = box.locate(panel.frame, mark.point) + mark.shift
                canvas.write(x, y, mark.words, mark.font, mark.align)
            case Cells():
                canvas.paste(box, mark.colours)
    canvas.clip(None)


def _draw_shape(canvas: Canvas, kind: Kind, points: Points, pen: PenStyle) -> None:
    draw = {"stroke": canvas.stroke, "stamp": canvas.stamp, "fill": canvas.fill}[kind]
    draw(points, pen)


def _legend(panels: Sequence[Panel]) -> Legend:
    pens: dict[str, dict[Kind, PenStyle]] = {}
    for mark in (mark for panel in panels for mark in panel.marks):
        if isinstance(mark, Shape) and mark.label and len(mark.points):
            alpha = max(mark.pen.alpha, 0.15 if mark.kind == "fill" else 0.5)
            legible = replace(mark.pen, alpha=alpha, size=max(mark.pen.size, _KEY_MARKER))
            pens.setdefault(mark.label, {}).setdefault(mark.kind, legible)
    return tuple((label, tuple(key.items())) for label, key in pens.items())


def _entry_width(label: str) -> float:
    return _KEY + 3 + text_width(label, _PLAIN) + _KEY_GAP


def _wrapped(labels: list[str]) -> list[list[str]]:
    lines: list[list[str]] = [[]]
    for label in labels:
        if sum(map(_entry_width, [*lines[-1], label])) > WIDTH:
            lines.append([])
        lines[-1].append(label)
    return lines


def _draw_legend_line(canvas: Canvas, keys: dict[str, Key], labels: list[str], y: float) -> None:
    x = (WIDTH - sum(map(_entry_width, labels)) + _KEY_GAP) / 2
    for label in labels:
        for kind, pen in keys[label]:
            _draw_shape(canvas, kind, _KEY_POINTS[kind] + (x, y), pen)
        canvas.write(x + _KEY + 3, y, label, _PLAIN, "left")
        x += _entry_width(label)

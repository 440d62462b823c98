"""A panel: two axes and the marks on them, in the data's own units.

A panel only takes notes. `on_axes.put` draws it with matplotlib, and an explorer on its canvas.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cvteach.plots.axis import Axis
from cvteach.plots.lettering import Font, Pixels
from cvteach.plots.palette import INK, MUTED, Style

_MOST_MARKERS = 40  # on one curve
_MOST_MARKS = 1500  # of one kind, on one panel

Points = NDArray[np.float64]
Align = Literal["left", "centre", "right"]
Look = Style | str  # a style from the palette, or a plain colour
Kind = Literal["stroke", "stamp", "fill"]


@dataclass(frozen=True)
class PenStyle:
    """How a line, a marker or a filled shape looks."""

    colour: str
    alpha: float = 1.0
    width: float = 1.0
    linestyle: str = "-"
    marker: str = "o"
    size: float = 6.0
    hollow: bool = False


@dataclass(frozen=True)
class Shape:
    """Points to join, stamp or fill. A NaN parts one line or polygon from the next."""

    kind: Kind
    points: Points
    pen: PenStyle
    label: str = ""


@dataclass(frozen=True)
class Words:
    """One line of text, `shift` pixels away from its point."""

    point: Points
    words: str
    font: Font
    align: Align
    shift: tuple[float, float]


@dataclass(frozen=True)
class Cells:
    """A grid of colours that covers the panel."""

    colours: Pixels


@dataclass(frozen=True)
class Frame:
    """The part of a panel that holds still. `width` is relative to the others in its row."""

    title: str
    x: Axis
    y: Axis
    width: float = 1.0
    height: int = 230


@dataclass
class Panel:
    """Marks on a frame. Later marks cover earlier ones, and each `label` joins the legend.

    >>> panel = Panel(Frame("Errors", Axis("Degree", 0, 3), Axis("Error", 0, 1)))
    >>> panel.line([1, 2], [0.5, 0.25], "black", label="Training")
    >>> len(panel.marks)
    1
    """

    frame: Frame
    marks: list[Shape | Words | Cells] = field(default_factory=list)

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        look: Look,
        *,
        label: str = "",
        width: float = 2.0,
        alpha: float = 1.0,
        linestyle: str | None = None,
        flag: bool = True,
    ) -> None:
        """A curve, or one for each row of `y`. With `flag`, arrows mark where it is clipped."""
        if linestyle is None:
            linestyle = "-" if isinstance(look, str) else look.linestyle
        pen = PenStyle(_colour(look), alpha, width, linestyle)
        curves = _points(x, np.atleast_2d(np.asarray(y, dtype=float)))
        self.marks += [Shape("stroke", curve, pen, label) for curve in curves]
        if flag:
            self._flag_exits(curves, pen.colour)

    def dots(
        self,
        x: ArrayLike,
        y: ArrayLike,
        look: Look,
        *,
        label: str = "",
        size: float = 6.0,
        alpha: float = 1.0,
        marker: str | None = None,
        hollow: bool = False,
    ) -> None:
        """A marker at each point."""
        marker = marker or ("o" if isinstance(look, str) else look.marker or "o")
        pen = PenStyle(_colour(look), alpha, 1.4, marker=marker, size=size, hollow=hollow)
        self.marks.append(Shape("stamp", _points(x, y).reshape(-1, 2), pen, label))

    def curve(self, x: ArrayLike, y: ArrayLike, look: Look, *, label: str = "") -> None:
        """A line with the style's marker at each point, if they are few."""
        self.line(x, y, look, label=label)
        if np.size(x) <= _MOST_MARKERS:
            self.dots(x, y, look, label=label, size=5.5)

    def segments(
        self,
        start: tuple[ArrayLike, ArrayLike],
        end: tuple[ArrayLike, ArrayLike],
        look: Look,
        *,
        label: str = "",
        width: float = 1.0,
        alpha: float = 1.0,
        linestyle: str = "-",
    ) -> None:
        """Straight lines from each (x, y) of `start` to its partner in `end`."""
        pen = PenStyle(_colour(look), alpha, width, linestyle)
        self.marks.append(Shape("stroke", _pieces(start, end), pen, label))

    def level(self, y: float, look: Look, *, label: str = "", linestyle: str = "--") -> None:
        """A line across the panel at height `y`."""
        across = (self.frame.x.low, self.frame.x.high)
        self.line(across, (y, y), look, label=label, width=1.4, linestyle=linestyle)

    def cursor(self, x: float) -> None:
        """A pale upright bar behind later marks, for where a slider stands."""
        bottom, top = self.frame.y.low, self.frame.y.high
        self.segments((x, bottom), (x, top), INK, width=12, alpha=0.09)

    def band(
        self,
        x: ArrayLike,
        low: ArrayLike,
        high: ArrayLike,
        look: Look,
        *,
        label: str = "",
        alpha: float = 0.18,
    ) -> None:
        """Shade between two curves."""
        outline = np.concatenate([_points(x, low), _points(x, high)[::-1]])
        self.marks.append(Shape("fill", outline, PenStyle(_colour(look), alpha), label))

    def boxes(
        self,
        x: tuple[ArrayLike, ArrayLike],
        y: tuple[ArrayLike, ArrayLike],
        look: Look,
        *,
        label: str = "",
        alpha: float = 1.0,
    ) -> None:
        """Filled rectangles, from x = (lefts, rights) and y = (bottoms, tops)."""
        corners = _pieces((x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1]))
        self.marks.append(Shape("fill", corners, PenStyle(_colour(look), alpha), label))

    def outlines(self, x: tuple[Any, Any], y: tuple[Any, Any], look: Look, **style: Any) -> None:
        """The sides of `boxes`, as `segments`."""
        (left, right), (bottom, top) = x, y
        starts = [left, right, right, left], [bottom, bottom, top, top]
        self.segments(
            starts, ([right, right, left, left], [bottom, top, top, bottom]), look, **style
        )

    def bars(
        self, x: ArrayLike, heights: ArrayLike, width: float, look: Look, **style: Any
    ) -> None:
        """`boxes` that stand on the bottom edge, with an arrow on any that is too tall."""
        sides = np.subtract(x, width / 2), np.add(x, width / 2)
        self.boxes(sides, (self.frame.y.low, heights), look, **style)
        self.flag(x, heights)

    def flag(self, x: ArrayLike, y: ArrayLike) -> None:
        """An arrow at the edge for each of these points that is off the chart."""
        self._flag_exits(_points(x, y).reshape(-1, 1, 2), MUTED)

    def cells(self, colours: Pixels) -> None:
        """Cover the panel with a grid of opaque RGBA bytes, whose first row is the lowest."""
        self.marks.append(Cells(colours))

    def text(
        self,
        x: float,
        y: float,
        words: str,
        look: Look = INK,
        *,
        size: float = 11.0,
        bold: bool = False,
        backed: bool = False,
        align: Align = "centre",
        shift: tuple[float, float] = (0, 0),
    ) -> None:
        """One line of words."""
        font = Font(_colour(look), size, bold, backed)
        self.marks.append(Words(_points(x, y), words, font, align, shift))

    def _flag_exits(self, curves: Points, colour: str) -> None:
        """Point an arrow off the chart at the start of each stretch that a curve spends there."""
        across, up, height = self.frame.x, self.frame.y, self.frame.height
        low, high = zip(sorted((across.low, across.high)), sorted((up.low, up.high)), strict=True)
        if not ((curves < low) | (curves > high)).any():
            return
        inset = np.sort(
            [(across.at(0.015), up.at(5 / height)), (across.at(0.985), up.at(1 - 5 / height))],
            axis=0,
        )
        x, y = across.position(curves[..., 0]), up.position(curves[..., 1])
        for marker, outside in {"^": y > 1, "v": y < 0, ">": x > 1, "<": x < 0}.items():
            outside[:, 1:] &= ~outside[:, :-1]
            if outside.any():
                pen = PenStyle(colour, marker=marker, size=8)
                self.marks.append(
                    Shape("stamp", curves[outside].clip(*inset), pen, "off the chart")
                )


def _colour(look: Look) -> str:
    return look if isinstance(look, str) else look.colour


def _points(x: ArrayLike, y: ArrayLike) -> Points:
    points = np.empty((*np.broadcast(x, y).shape, 2))
    points[..., 0], points[..., 1] = x, y
    return points


def _pieces(*corners: tuple[ArrayLike, ArrayLike]) -> Points:
    """One path of many small pieces, each through `corners` and ended by a NaN."""
    placed = [_points(x, y).reshape(-1, 2) for x, y in corners]
    pieces = np.full((np.broadcast(*placed).shape[0], len(corners) + 1, 2), np.nan)
    for corner, points in enumerate(placed):
        pieces[:, corner] = points
    return thinned(pieces).reshape(-1, 2)


def thinned(items: Points) -> Points:
    """An even share of so many marks that they would be a blot."""
    return items[:: 1 + len(items) // _MOST_MARKS]

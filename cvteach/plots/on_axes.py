"""Put a panel on matplotlib axes. Words are never read as mathematics, so a `$` stays a `$`."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator

from cvteach.plots.axis import Axis
from cvteach.plots.fonts import families, legible
from cvteach.plots.panel import Cells, Panel, Shape, Words

POINTS = 0.8  # for each of a panel's pixels


def put(panel: Panel, ax: Axes) -> Axes:
    """Draw the frame, the marks in their order, and a legend of their labels."""
    frame, keys = panel.frame, dict[str, list[Artist]]()
    _set_axis(ax, "x", frame.x)
    _set_axis(ax, "y", frame.y)
    for layer, mark in enumerate(panel.marks):
        match mark:
            case Shape():
                artist = _shape(ax, mark)
                if mark.label and len(mark.points):
                    keys.setdefault(mark.label, []).append(artist)
            case Words():
                artist = _words(ax, mark)
            case Cells():
                extent = (frame.x.low, frame.x.high, frame.y.low, frame.y.high)
                look: Any = {"origin": "lower", "aspect": "auto", "interpolation": "nearest"}
                artist = ax.imshow(mark.colours, extent=extent, **look)
        artist.set_zorder(1 + layer / len(panel.marks))
    title = textwrap.fill(frame.title, width=80, max_lines=3, placeholder=" …")
    ax.set_title(legible(title), fontsize="medium", **_as_text(title))
    ax.spines[["top", "right"]].set_visible(False)
    if keys:
        place: Any = {"loc": "best", "framealpha": 0.85}
        if ax.images:  # which leave no empty corner
            place = {
                "loc": "lower center",
                "bbox_to_anchor": (0.5, 1),
                "ncols": 5,
                "frameon": False,
            }
        ax.legend([tuple(artists) for artists in keys.values()], keys, fontsize="small", **place)
    return ax


def _set_axis(ax: Axes, name: str, axis: Axis) -> None:
    """Axes that already hold a picture keep room for it."""
    side, ends = getattr(ax, f"{name}axis"), [axis.low, axis.high]
    if ax.has_data():
        both = [*ends, *side.get_view_interval()]
        ends = sorted((min(both), max(both)), reverse=axis.low > axis.high)
    ax.set(**{f"{name}scale": "log" if axis.log else "linear"})
    side.set_label_text(legible(axis.label), **_as_text(axis.label))
    if axis.ticks is not None:
        names = [legible(words) for _, words in axis.ticks]
        widest = max((len(line) for words in names for line in words.split("\n")), default=0)
        slant = {"rotation": 30, "ha": "right"} if widest * len(names) > 84 else {}
        side.set_ticks([at for at, _ in axis.ticks], names, **slant, **_as_text("".join(names)))
        ax.spines["bottom" if name == "x" else "left"].set_visible(bool(names))
    elif axis.whole and not axis.log:
        side.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(**{f"{name}lim": ends})


def _shape(ax: Axes, shape: Shape) -> Artist:
    pen = shape.pen
    look: dict[str, Any] = {"color": pen.colour, "alpha": pen.alpha, "label": shape.label}
    if shape.kind == "fill":
        pieces = np.split(shape.points, np.flatnonzero(np.isnan(shape.points).any(axis=1)))
        polygons = [piece[~np.isnan(piece).any(axis=1)] for piece in pieces]
        return ax.add_collection(PolyCollection(polygons, linewidths=0, **look), autolim=False)
    if shape.kind == "stroke":
        look |= {"linestyle": pen.linestyle, "linewidth": POINTS * pen.width}
    else:
        look |= {"linestyle": "", "marker": pen.marker, "markersize": POINTS * pen.size}
        look["fillstyle"] = "none" if pen.hollow else "full"
    return ax.plot(*shape.points.T, solid_capstyle="butt", **look)[0]


def _words(ax: Axes, mark: Words) -> Artist:
    font, (x, y), (across, up) = mark.font, mark.point, mark.shift
    return ax.annotate(
        legible(mark.words),
        (x, y),
        (POINTS * across, POINTS * up),
        textcoords="offset points",
        annotation_clip=False,
        ha=mark.align.replace("centre", "center"),
        va="center",
        color=font.colour,
        fontsize=POINTS * font.size,
        fontweight="bold" if font.bold else "normal",
        bbox={"color": "white", "alpha": 0.85, "pad": 0} if font.backed else None,
        in_layout=False,
        **_as_text(mark.words),
    )


def _as_text(words: str) -> dict[str, Any]:
    return {"parse_math": False} | ({} if words.isascii() else {"fontfamily": families(words)})

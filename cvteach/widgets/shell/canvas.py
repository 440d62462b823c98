"""A bitmap that takes strokes, markers and words, and turns itself into a PNG.

It talks straight to matplotlib's Agg renderer. A Figure spends most of a redraw on its tree of
artists and on laying out text; skipping both is what lets a picture follow the hand. It also keeps
explorers apart from pyplot and from the learner's style settings.

Lengths are CSS pixels, measured from the bottom left corner.
"""

import struct
import zlib
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, Transform

from cvteach.plots.lettering import DENSITY, Font, Pixels, lettering
from cvteach.plots.panel import Align, PenStyle, Points

# isal compresses several times as fast, but has no wheels for some platforms, browsers among them.
# Its level 0 does compress, and is the one whose bytes do not vary from run to run.
_ZLIB, _LEVEL = (import_module("isal.isal_zlib"), 0) if find_spec("isal") else (zlib, 1)

PAPER = "#ffffff"

_BAND = 32  # rows encoded at a time: few enough to stay in the processor's cache
_TO_DEVICE = Affine2D().scale(DENSITY).frozen()
_DASHES = {"--": (3.5, 2.0), ":": (1.0, 1.8), "-.": (4.5, 1.6, 1.0, 1.6)}
_SHARE_TO_THE_LEFT = {"left": 0.0, "centre": 0.5, "right": 1.0}


class Canvas:
    """A sheet of paper, `width` by `height`."""

    def __init__(self, width: int, height: int) -> None:
        # At this resolution a point, matplotlib's unit for lines, is a CSS pixel.
        size, dpi = (width * DENSITY, height * DENSITY), 72 * DENSITY
        renderer: Any = RendererAgg  # which has no types
        self._agg = renderer(*size, dpi)
        self._clip: Bbox | None = None
        self.pixels: Pixels = np.asarray(self._agg.buffer_rgba())

    def clip(self, bounds: tuple[float, float, float, float] | None) -> None:
        """Keep later lines and shapes inside (left, bottom, width, height)."""
        self._clip = bounds and Bbox.from_bounds(*(DENSITY * side for side in bounds))

    def stroke(self, points: Points, pen: PenStyle) -> None:
        """Join the points. A NaN lifts the pen."""
        context = self._context(pen, pen.width)
        if dashes := _DASHES.get(pen.linestyle):
            context.set_dashes(0, [length * pen.width for length in dashes])
        self._agg.draw_path(context, Path(points), _TO_DEVICE)

    def fill(self, points: Points, pen: PenStyle) -> None:
        """Fill the polygons, which NaNs separate."""
        face = to_rgba(pen.colour, pen.alpha)
        self._agg.draw_path(self._context(pen, 0), Path(points), _TO_DEVICE, face)

    def stamp(self, points: Points, pen: PenStyle) -> None:
        """Put a marker on each point."""
        shape, transform, is_solid = _marker(pen.marker, pen.size)
        face = to_rgba(PAPER if pen.hollow else pen.colour, pen.alpha) if is_solid else None
        context = self._context(pen, pen.width if pen.hollow or not is_solid else 0)
        self._agg.draw_markers(context, shape, transform, Path(points), _TO_DEVICE, face)

    def write(self, x: float, y: float, words: str, font: Font, align: Align = "centre") -> None:
        """Write one line, with its middle at height y."""
        image = lettering(words, font)
        left = DENSITY * x - _SHARE_TO_THE_LEFT[align] * image.shape[1]
        bottom = DENSITY * y - image.shape[0] / 2
        self._agg.draw_image(self._agg.new_gc(), round(left), round(bottom), image)

    def paste(self, bounds: tuple[float, float, float, float], cells: Pixels) -> None:
        """Stretch a grid of opaque RGBA cells, whose first row is the lowest, over `bounds`."""
        left, bottom, width, height = (round(DENSITY * side) for side in bounds)
        packed = np.ascontiguousarray(cells).view(np.uint32)[..., 0]
        rows = np.arange(height) * packed.shape[0] // height
        columns = np.arange(width) * packed.shape[1] // width
        upward = self.pixels.view(np.uint32)[::-1, :, 0]
        upward[bottom : bottom + height, left : left + width] = packed[:, columns][rows]

    def png(self) -> bytes:
        """Encode without row filters: choosing them is most of the time that Pillow takes."""
        height, width, _ = self.pixels.shape
        deflate, packed = _ZLIB.compressobj(_LEVEL), []
        band = np.zeros((_BAND, 1 + 4 * width), np.uint8)  # each row opens with its filter type, 0
        for top in range(0, height, _BAND):
            rows = band[: height - top]
            rows[:, 1:] = self.pixels[top : top + _BAND].reshape(len(rows), -1)
            packed.append(deflate.compress(rows.data))
        header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)  # 8-bit RGBA
        chunks = [b"IHDR" + header, b"".join([b"IDAT", *packed, deflate.flush()]), b"IEND"]
        return b"\x89PNG\r\n\x1a\n" + b"".join(
            struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", _ZLIB.crc32(chunk))
            for chunk in chunks
        )

    def _context(self, pen: PenStyle, width: float) -> GraphicsContextBase:
        context: GraphicsContextBase = self._agg.new_gc()
        context.set_foreground(to_rgba(pen.colour, pen.alpha), isRGBA=True)
        context.set_linewidth(width)
        context.set_clip_rectangle(self._clip)
        return context


@cache
def _marker(symbol: str, size: float) -> tuple[Path, Transform, bool]:
    marker = MarkerStyle(symbol, fillstyle="full")
    transform = Affine2D(marker.get_transform().get_matrix()).scale(size * DENSITY)
    return marker.get_path(), transform, marker.is_filled()

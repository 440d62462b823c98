"""Words as bitmaps. Drawing a letter is slow, so each is drawn once and then copied into place."""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate
from math import ceil

import numpy as np
from matplotlib.colors import to_rgb
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from cvteach.plots.fonts import DEJAVU, font_of, legible
from cvteach.plots.palette import INK

DENSITY = 2  # device pixels for each CSS pixel, as on a high-density screen

Pixels = NDArray[np.uint8]

_SQUARE = 1.3  # the side of the square that holds a letter, for a size of 1
_BACKING = 0.85  # how opaque the paper behind backed words is


@dataclass(frozen=True)
class Font:
    """How words look. `backed` sets them on paper, so that they read across lines."""

    colour: str = INK
    size: float = 11.0
    bold: bool = False
    backed: bool = False
    upright: bool = False


def text_width(words: str, font: Font) -> float:
    """How wide these words are, in CSS pixels.

    >>> text_width("mm", Font()) > 2 * text_width("ii", Font())
    True
    """
    return sum(step for _, step in _letters(words, font)) / DENSITY + 2


def shortened(words: str, room: float, font: Font) -> str:
    """The words, or as many of their first letters as fit in `room` with an ellipsis.

    >>> shortened("years employed", 50, Font())
    'years…'
    """
    words = " ".join(words.split())[: max(2, int(room))]  # no letter is narrower than a pixel
    while len(words) > 2 and text_width(words, font) > room:
        words = words[:-2].rstrip() + "…"
    return words


@lru_cache(maxsize=512)
def lettering(words: str, font: Font) -> Pixels:
    """One line of words as an RGBA image, lowest row first."""
    letters, side = _letters(words, font), ceil(_SQUARE * font.size * DENSITY)
    *starts, width = map(round, accumulate((step for _, step in letters), initial=0.0))
    ink = np.zeros((side, width + side), np.uint8)
    for start, (letter, _) in zip(starts, letters, strict=True):
        place = ink[:, start : start + side]
        np.maximum(place, letter, out=place)
    ink = ink[:, : width + 2 * DENSITY]
    return _shades(font.colour, font.backed).take((np.rot90(ink) if font.upright else ink)[::-1], 0)


def _letters(words: str, font: Font) -> list[tuple[Pixels, float]]:
    return [_letter(each, font.size, font.bold) for each in legible(" ".join(words.splitlines()))]


@cache
def _letter(character: str, size: float, bold: bool) -> tuple[Pixels, float]:
    """The ink on each pixel of a square that holds the letter, and the step to the next letter."""
    file = None if character.isascii() else font_of(character)
    if file is None or file.startswith(DEJAVU):
        file = f"{DEJAVU}{'-Bold' * bold}.ttf"
    face, side = _face(file, size), ceil(_SQUARE * size * DENSITY)
    square = Image.new("L", (side, side))
    ImageDraw.Draw(square).text((DENSITY, round(0.76 * side)), character, 255, face, anchor="ls")
    return np.asarray(square), face.getlength(character)


@cache
def _face(file: str, size: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size * DENSITY, layout_engine=ImageFont.Layout.BASIC)


@cache
def _shades(colour: str, backed: bool) -> Pixels:
    """The RGBA of each amount of ink."""
    ink = np.linspace(0, 1, 256)[:, None]
    paper = (1 - ink) * _BACKING * backed
    opacity = ink + paper
    rgb = (ink * to_rgb(colour) + paper) / opacity.clip(1e-9)
    return np.asarray(255 * np.hstack([rgb, opacity])).round().astype(np.uint8)

"""Which font draws each letter, so that a user's names are never empty boxes."""

from functools import cache
from importlib.metadata import distributions
from unicodedata import bidirectional, normalize

from anyascii import anyascii
from matplotlib import get_data_path
from matplotlib.font_manager import fontManager, get_font

DEJAVU = f"{get_data_path()}/fonts/ttf/DejaVuSans"

# Where systems keep Chinese and Korean. Japanese comes with cvteach, except in a browser.
_OF_SYSTEMS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")


def legible(words: str) -> str:
    """The words, with Latin letters for any that no font has or that run from right to left.

    >>> legible("年齢 ≤ 30"), legible("גיל")
    ('年齢 ≤ 30', 'gyl')
    """
    if words.isascii():
        return words
    return "".join(each if font_of(each) else anyascii(each) for each in normalize("NFC", words))


@cache
def font_of(letter: str) -> str | None:
    """The file of the first font that has this letter."""
    if bidirectional(letter) in ("R", "AL"):
        return None
    carriers = distributions(name="matplotlib-fontja")
    japanese = [str(each.locate_file("matplotlib_fontja/fonts/ipaexg.ttf")) for each in carriers]
    installed = [font.fname for font in fontManager.ttflist if font.name in _OF_SYSTEMS]
    files = (f"{DEJAVU}.ttf", *installed, *japanese)
    return next((file for file in files if get_font(file).get_char_index(ord(letter))), None)


def families(words: str) -> list[str]:
    """The font families with which matplotlib can write these words, the user's own first."""
    files = {font_of(letter) for letter in words if not letter.isascii()}
    return ["sans-serif", *sorted(_family(file) for file in files if file)]


@cache
def _family(file: str) -> str:
    fontManager.addfont(file)
    return get_font(file).family_name

"""One colour-blind-safe palette (Okabe and Ito's), in which colour is never the only cue."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Style:
    """How one kind of thing looks in every picture.

    >>> TRAIN.line(label="degree 3")["color"]
    '#0072B2'
    """

    colour: str
    marker: str
    linestyle: str
    label: str

    def line(self, **changes: Any) -> dict[str, Any]:
        """Keyword arguments for `Axes.plot` or `Axes.errorbar`, with any `changes` applied."""
        return {
            "color": self.colour,
            "marker": self.marker,
            "markersize": 4,
            "linestyle": self.linestyle,
            "label": self.label,
            **changes,
        }


INK = "#222222"
MUTED = "#767676"
PROBLEM = "#D55E00"

TRAIN = Style("#0072B2", "o", "--", "training")
VALIDATION = Style("#E69F00", "s", "-", "validation")
TEST = Style("#009E73", "^", "-.", "test")
TRUTH = Style("#000000", "", ":", "truth")
LEARNER = Style("#CC79A7", "D", "-", "yours")

# Classes take none of the colours above, which already mean something. Cycle if there are more.
CLASS_COLOURS = ("#56B4E9", "#882255", "#DDCC77", "#332288", "#44AA99", "#999933", "#AA4499")
CLASS_MARKERS = ("o", "X", "s", "^", "D", "v", "P")


def class_style(position: int, label: str = "") -> Style:
    """The colour and marker of the class at this position among the sorted labels."""
    position %= len(CLASS_COLOURS)
    return Style(CLASS_COLOURS[position], CLASS_MARKERS[position], "-", label)

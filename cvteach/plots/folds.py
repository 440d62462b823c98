"""Splits, right or wrong: a lane for each split, and in it a cell for each row."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from numpy.typing import ArrayLike

from cvteach.plots.axis import Axis
from cvteach.plots.on_axes import put
from cvteach.plots.palette import INK, PROBLEM, TEST, TRAIN, VALIDATION
from cvteach.plots.panel import Frame, Panel

Splits = Sequence[Sequence[ArrayLike]]

_MOST_LANES = 40
_MOST_COLUMNS = 690  # about one for each pixel

# A row's role in a split is a sum: 1 if it trains, 2 if it is validated, 4 if it is tested. Each
# role has a shape of its own, given from top to bottom, so that they differ by more than colour.
_VALIDATED, _BOTH, _TESTED = 2, 3, 4
_LABELS = ("", TRAIN.label, VALIDATION.label, "in both", TEST.label)
_COLOURS = ("white", TRAIN.colour, VALIDATION.colour, PROBLEM, TEST.colour)
_SHAPES = np.array(
    [
        [0, 0, 0, 0, 0, 0, 0, 0],
        [0, 0, 0, 1, 1, 0, 0, 0],
        [0, 1, 1, 1, 1, 1, 1, 0],
        [0, 1, 1, 0, 0, 1, 1, 0],
        [0, 0, 1, 1, 1, 1, 0, 0],
    ]
)
_STRONG = to_rgba_array(_COLOURS)
_PALE_AND_STRONG = (255 * np.stack([1 - 0.4 * (1 - _STRONG), _STRONG])).astype(np.uint8)
_CELLS = _PALE_AND_STRONG[:, _SHAPES.T * np.arange(len(_SHAPES))]  # strength × height × role


def draw_lanes(panel: Panel, n: int, splits: Splits, current: int | None = None) -> list[int]:
    """Fill a panel whose units are rows and lanes, and return the roles that occur.

    All but the `current` lane are pale. Of many rows, an evenly spaced selection is drawn.
    """
    roles = np.zeros((len(splits), n), np.intp)
    for of_rows, split in zip(roles, splits, strict=True):
        for role, part in zip((1, _VALIDATED, _TESTED), split, strict=False):
            rows = np.asarray(part, dtype=np.intp).ravel()
            of_rows[rows[(rows >= 0) & (rows < n)]] += role
    roles[roles > _TESTED] = _BOTH
    shown = roles[:, _spread(n, _MOST_COLUMNS)]
    if 7 * n <= _MOST_COLUMNS:  # room for a gap between neighbours
        shown = np.kron(shown, [0, 1, 1, 1, 1, 1, 1, 1])
    is_strong = np.array([current in (None, lane) for lane in range(len(splits))], np.intp)
    cells = [
        _CELLS[strong].take(lane, axis=1) for strong, lane in zip(is_strong, shown, strict=True)
    ]
    panel.cells(np.concatenate(cells)[::-1])
    for lane in np.flatnonzero(is_strong):
        if len(held := np.flatnonzero(roles[lane] == _VALIDATED)) < n / 50:  # or they would be lost
            panel.dots(held, lane, VALIDATION, size=7)
    return np.flatnonzero(np.bincount(roles.ravel())).tolist()


def draw_folds(
    ax: Axes, n: int, splits: Iterable[Sequence[ArrayLike]], *, marked: Iterable[int] = ()
) -> Axes:
    """Show which of `n` rows each split trains and validates on, and point at the `marked` rows.

    A third part of a split is its test set. Indices outside the table are left out.

    >>> from matplotlib.figure import Figure
    >>> ax = draw_folds(Figure().subplots(), 3, [([0], [1]), ([1], [0, 1])], marked=[2])
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['training', 'validation', 'in both']
    """
    splits = splits if isinstance(splits, Sequence) else list(splits)
    lanes = _spread(len(splits), _MOST_LANES)
    ticks = tuple((lane, str(lanes[lane] + 1)) for lane in _spread(len(lanes), 12))
    label = "split" if len(lanes) == len(splits) else f"split ({len(lanes)} shown)"
    y = Axis(label, max(len(lanes), 1) - 0.5, -0.5, ticks=ticks)
    panel = Panel(Frame("", Axis.counting("row", 0, max(n - 1, 0)), y))
    if n and lanes:
        for role in filter(None, draw_lanes(panel, n, [splits[lane] for lane in lanes])):
            panel.boxes((0, 0), (0, 0), _COLOURS[role], label=_LABELS[role])  # for the legend
    for row in marked:
        panel.outlines((row - 0.5, row + 0.5), (y.low, y.high), INK, width=2.5)
    return put(panel, ax)


def _spread(count: int, most: int) -> list[int]:
    """Every position below `count`, or `most` of them evenly spaced."""
    return [*np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist()]

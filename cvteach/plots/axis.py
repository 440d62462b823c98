"""An axis: its range, its ticks, and where on it a value falls."""

from dataclasses import dataclass
from math import exp, log
from typing import Self

import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import ArrayLike, NDArray

_FAR = 100.0  # axis lengths; beyond this a value is merely "off the chart"
_WIDE_RANGE = 200
_TINY = np.finfo(float).tiny


@dataclass(frozen=True)
class Axis:
    """A labelled range. Equal axes are drawn once, so keep them equal while a slider moves.

    `ticks` pairs values with their words: None chooses round numbers and () shows none.

    >>> Axis("Degree", 0, 10).position([5]).tolist()
    [0.5]
    """

    label: str
    low: float
    high: float
    log: bool = False
    whole: bool = False
    ticks: tuple[tuple[float, str], ...] | None = None

    @classmethod
    def around(
        cls,
        label: str,
        values: ArrayLike,
        margin: float = 0.05,
        *,
        log: bool = False,
        whole: bool = False,
    ) -> Self:
        """The axis that holds every known value, with a margin at each end."""
        numbers = np.log(values) if log else np.asarray(values, dtype=float)
        low, high = float(np.nanmin(numbers)), float(np.nanmax(numbers))
        room = margin * (high - low) if high > low else abs(high) / 2 or 1.0
        ends = (exp(low - room), exp(high + room)) if log else (low - room, high + room)
        return cls(label, *ends, log, whole)

    @classmethod
    def of_errors(cls, label: str, errors: NDArray[np.float64], *others: ArrayLike) -> Self:
        """Logarithmic where a few huge `errors` would flatten the rest. `others` may fall off."""
        every = np.hstack([errors, *others])
        if not 0 < _WIDE_RANGE * errors.min() < errors.max():
            return cls.around(label, every)
        return cls.around(label, every[every >= errors.min() / 100], log=True)

    @classmethod
    def of_rates(cls, label: str, top: float) -> Self:
        """Percentages from just below 0, so that a line along 0 shows, up to `top`.

        >>> [words for _, words in Axis.of_rates("error", 0.25).marks()]
        ['0%', '10%', '20%']
        """
        tenths = [tenth for tenth in range(0, 11, 1 + (top > 0.75)) if tenth / 10 <= top]
        return cls(label, -0.03 * top, top, ticks=tuple((t / 10, f"{10 * t}%") for t in tenths))

    @classmethod
    def counting(cls, label: str, first: int, last: int) -> Self:
        """The axis for the whole numbers from `first` to `last`."""
        return cls(label, first - 0.5, last + 0.5, whole=True)

    def position(self, values: ArrayLike) -> NDArray[np.float64]:
        """Where the values fall, with 0 at the low end and 1 at the high end."""
        numbers, low, high = np.asarray(values, dtype=float), self.low, self.high
        if self.log:
            numbers, low, high = np.log(np.maximum(numbers, _TINY)), log(low), log(high)
        share: NDArray[np.float64] = (numbers - low) / (high - low)
        return np.minimum(np.maximum(share, -_FAR), _FAR)

    def at(self, share: float) -> float:
        """The value at this position."""
        low, high = self.low, self.high
        return float(low * (high / low) ** share if self.log else low + (high - low) * share)

    def marks(self, most: int = 7) -> tuple[tuple[float, str], ...]:
        """About `most` ticks or fewer, as (value, words)."""
        if self.ticks is not None:
            return self.ticks
        low, high = sorted((self.low, self.high))
        if self.log and high / low >= 8:
            decades = np.log10(high / low)
            steps = next((s for s in ((1, 2, 5), (1, 3)) if len(s) * decades <= most), (1,))
            values = LogLocator(subs=steps, numticks=most + 1).tick_values(low, high)
        else:
            locator = MaxNLocator(most - 1, steps=[1, 2, 5, 10], integer=self.whole)
            values = locator.tick_values(low, high)
        return tuple((value, _tick_words(value)) for value in values if low <= value <= high)


def _tick_words(value: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if max(size, 1e4) <= abs(value) < 1e12:
            return _tick_words(value / size) + suffix
    return f"{value + 0.0:g}".replace("-", "−")

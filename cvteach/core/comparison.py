"""Is one model really better than another, or did the folds fall its way?"""

import math
from dataclasses import dataclass

import numpy as np

from cvteach.core.display import html_table, short
from cvteach.core.scoring import CVResult, standard_error


def paired_difference(a: CVResult, b: CVResult) -> "PairedDifference":
    """Compare two results on the same splits, fold by fold. Below 0, `a` is the better.

    Folds share training rows, so their differences are alike by more than chance. Nadeau and
    Bengio's correction allows for that, and keeps repeats from shrinking the interval to nothing.

    >>> from cvteach.core import Polynomial, cross_validate, kfold
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 100))
    >>> a, b = (cross_validate(Polynomial(d), x, x + noise, kfold(100, 10)) for d in (1, 0))
    >>> paired_difference(a, b).interval[1] < 0
    True
    """
    _require_pairs(a, b)
    if len(a.splits) > 1:
        differences = a.fold_errors - b.fold_errors
        train, validation = np.mean([tuple(map(len, split)) for split in a.splits], axis=0)
        spread = math.sqrt((1 / len(differences) + validation / train) * differences.var(ddof=1))
    else:  # on a single split, it is the validation rows that pair up
        differences = a.row_losses - b.row_losses
        spread = standard_error(differences)
    if math.isnan(spread):
        raise ValueError("One split gives no standard error here; compare on cv.kfold's folds.")
    difference, reach = a.error - b.error, _student(len(differences) - 1) * spread
    return PairedDifference(difference, spread, (difference - reach, difference + reach))


@dataclass(frozen=True, repr=False)
class PairedDifference:
    """The first error minus the second. A 95% `interval` that holds 0 leaves the matter open."""

    difference: float
    standard_error: float
    interval: tuple[float, float]

    def __repr__(self) -> str:
        low, high = map(short, self.interval)
        return (
            f"PairedDifference(difference={short(self.difference)}, "
            f"standard_error={short(self.standard_error)}, interval=({low}, {high}))"
        )

    def _repr_html_(self) -> str:
        row = self.difference, self.standard_error, " to ".join(map(short, self.interval))
        header = ["difference", "standard error", "95% interval"]
        return html_table("The first error minus the second", header, [row])


def _student(freedom: int) -> float:
    """The bound on 95% of Student's t. Written as √freedom × tan θ, t has a simple density."""
    edges = np.linspace(0, math.pi / 2, 20_001)
    shares = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp(0.95 * shares[-1], shares, edges[1:]))


def _require_pairs(a: CVResult, b: CVResult) -> None:
    if not (isinstance(a, CVResult) and isinstance(b, CVResult)):
        raise TypeError("a and b must be results of cv.cross_validate, cv.loocv or cv.nested_cv.")
    if a.loss != b.loss or not np.array_equal(a.y, b.y):
        raise ValueError("The two results differ in their loss or their y; give both the same.")
    same = a.splits is b.splits or (
        len(a.splits) == len(b.splits)
        and all(all(map(np.array_equal, *pair)) for pair in zip(a.splits, b.splits, strict=True))
    )
    if not same:
        raise ValueError("The two results are on different splits; make them once, for both.")

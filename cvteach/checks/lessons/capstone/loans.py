"""The loans that the capstone's check hands out, and how it knows them when they come back."""

from functools import cache
from typing import Any

import numpy as np

from cvteach import datasets
from cvteach.core.inputs import Array, Floats, Indices

# Seniority, age, expenses, income, assets, debt, amount and price: between them, all the numeric
# columns with missing cells.
_NUMERIC = [0, 3, 7, 8, 9, 10, 11, 12]
_WEIGHTS = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19])
_MOST_KEPT = 200

_met: dict[object, tuple[bytes, Floats, Array]] = {}


@cache
def distinct_loans() -> tuple[Array, Array]:
    """The credit table, less the few loans that cannot be told from another."""
    credit = datasets.credit()
    _, distinct = np.unique(_fingerprints(credit.X), return_index=True)
    return credit.X[distinct], credit.y[distinct]


class Loans:
    """Finds rows in one table."""

    def __init__(self, X: Array) -> None:
        prints = _fingerprints(X)
        self._order, self._columns = np.argsort(prints), X.shape[1:]
        self._prints = prints[self._order]

    def rows_of(self, X: Array) -> Indices | None:
        """Their numbers, or None unless every one is a row of the table, unaltered."""
        if X.shape[1:] != self._columns:
            return None
        prints = _fingerprints(X)
        places = self._prints[:-1].searchsorted(prints)
        return self._order[places] if (self._prints[places] == prints).all() else None


def _fingerprints(X: Array) -> Floats:
    """A number for each loan, which changes if its cells are filled or scaled.

    Every candidate meets the same folds, so these are kept. A mixed table's bytes are its cells'
    addresses, which the copy holds in place.
    """
    data = X.tobytes()
    key = (X.shape, X.dtype, data[::61])  # all of them would be slow to hash
    if key not in _met or _met[key][0] != data:
        if len(_met) > _MOST_KEPT:
            _met.clear()
        numbers: Any = X.T[_NUMERIC].astype(float)
        numbers[np.isnan(numbers)] = -1
        # Python's sum adds in the same order whatever the array's size and layout.
        _met[key] = data, np.asarray(sum(numbers * _WEIGHTS[:, None])), X.copy()
    return _met[key][1]

"""Labels that may be set aside unread, and that tell when one of them is read.

These go to the answer's own process, so nothing here may come from a lesson's checks.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from cvteach.core.inputs import Array, Indices


def sealed(labels: Array, rows: Indices, on_read: Callable[[], object]) -> Array:
    """Text labels. A selection from `rows` alone calls `on_read` when first compared or shown.

    >>> y = sealed(np.array(["a", "b", "a"]), np.array([1, 2]), lambda: print("Read."))
    >>> aside = y[1:]
    >>> int(sum(aside == "a"))
    Read.
    1
    """
    table = labels.copy().view(_SealedLabels)
    table.seal = rows, on_read
    return table


class _SealedLabels(np.ndarray[Any, Any]):
    """An array made from this one, other than by `copy`, has no seal."""

    seal: tuple[Indices, Callable[[], object]] | None = None

    def __getitem__(self, key: Any) -> Any:
        found = np.asarray(self)[key]
        if not self.seal or not np.isin(np.arange(len(self))[key], self.seal[0]).all():
            return found
        unread = [self.seal[1]]
        return np.frompyfunc(lambda text: _Label(text, unread), 1, 1)(found)

    def __iter__(self) -> Any:
        return iter(np.asarray(self))

    def __array_wrap__(self, array: Any, *_: Any, **__: Any) -> Any:
        return np.asarray(array)[()]

    def __reduce_ex__(self, _: Any) -> Any:
        plain = np.asarray(self)
        return (sealed, (plain, *self.seal)) if self.seal else (np.array, (plain,))

    def copy(self, *_: Any, **__: Any) -> Any:
        rebuild, parts = self.__reduce_ex__(None)
        return rebuild(*parts)


def _telling(method: Callable[..., Any]) -> Any:
    def read(label: "_Label", *others: object) -> Any:
        while label.unread:
            label.unread.pop()()
        return method(label, *others)

    return read


class _Label(str):
    unread: list[Callable[[], object]]

    def __new__(cls, text: str, unread: list[Callable[[], object]] | None = None) -> "_Label":
        label = super().__new__(cls, text)
        label.unread = unread or []
        return label

    __eq__, __ne__, __hash__ = _telling(str.__eq__), _telling(str.__ne__), _telling(str.__hash__)
    __lt__, __str__, __repr__ = _telling(str.__lt__), _telling(str.__str__), _telling(str.__repr__)

"""Readers for `Exercise.read`: each takes a result in any fair form and gives one standard form."""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvteach.checks.engine.common_mistakes import WRONG_SHAPE
from cvteach.checks.engine.crashes import FLOAT_INDICES
from cvteach.checks.engine.exercise import Mistake, Wrong
from cvteach.checks.engine.values import MOST_ITEMS
from cvteach.checks.engine.wording import show
from cvteach.core import Split

MASK_FOR_INDICES = Mistake(
    "mask-for-indices",
    "Returned a mask in place of row numbers",
    "Return the numbers of the rows. Which numpy function turns a mask into those?",
)
WHERE_TUPLE = Mistake(
    "where-gives-a-tuple",
    "Returned row numbers inside a tuple",
    "`np.where(mask)` gives a tuple, with an array for each axis. Take the array out.",
)
DICT_FOR_NUMBER = Mistake(
    "dict-for-number",
    "Returned a whole dict in place of one of its values",
    "Look the number up by its key.",
)


def misshapen(value: Any, wanted: str) -> Wrong:
    """The complaint about a result of the wrong kind."""
    return Wrong(f"I expected {wanted} but found {show(value)}.", WRONG_SHAPE)


def items(value: Any, wanted: str) -> list[Any]:
    """The items of a list, tuple, array, range, set or the like."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise misshapen(value, wanted)
    try:
        found = list(islice(value, MOST_ITEMS + 1))
    except TypeError:  # an array with no axes
        raise misshapen(value, wanted) from None
    if len(found) > MOST_ITEMS:
        raise Wrong(f"I expected {wanted} but found over {MOST_ITEMS:,} items.", WRONG_SHAPE)
    return found


def _array(value: Any, wanted: str) -> NDArray[Any]:
    try:
        array = np.asarray(value)
        if array.dtype == object:
            plain: Any = [
                item if isinstance(item, Integral) else float(item) for item in array.flat
            ]
            array = np.reshape(plain, array.shape)
    except (TypeError, ValueError):
        raise misshapen(value, wanted) from None
    if array.dtype.kind not in "biuf":
        raise misshapen(value, wanted)
    return array


def _require_flat(array: NDArray[Any], value: Any, wanted: str) -> None:
    if array.ndim != 1:
        problem = f"I expected {wanted} but found {show(value)}, of shape {array.shape}."
        raise Wrong(problem, WRONG_SHAPE)


def number(value: Any) -> float:
    """One number: Python's, numpy's, or an array that holds just one.

    >>> number(np.array([2]))
    2.0
    """
    if isinstance(value, Mapping) and len(value) == 1:
        raise Wrong(f"I expected one number but found {show(value)}.", DICT_FOR_NUMBER)
    array = _array(value, "one number")
    if array.size != 1:
        raise misshapen(value, "one number")
    return float(array.item())


def whole_number(value: Any) -> int:
    """One number with no fraction, such as a count or a position."""
    found = number(value)
    if not found.is_integer():
        raise misshapen(value, "a whole number")
    return int(found)


def numbers(value: Any) -> NDArray[np.float64]:
    """A flat sequence of numbers."""
    wanted = "a flat list or array of numbers"
    is_ready = type(value) is np.ndarray and value.dtype == float and value.ndim == 1
    array = _array(value if is_ready and len(value) <= MOST_ITEMS else items(value, wanted), wanted)
    _require_flat(array, value, wanted)
    return array.astype(float)


def indices(value: Any) -> NDArray[np.intp]:
    """A flat sequence of row numbers."""
    wanted = "a flat list or array of row numbers"
    if isinstance(value, tuple) and len(value) == 1 and np.ndim(value[0]) == 1:
        raise Wrong(f"one part is {show(value)}, an array inside a tuple.", WHERE_TUPLE)
    array = _array(value if isinstance(value, np.ndarray) else items(value, wanted), wanted)
    _require_flat(array, value, wanted)
    if array.size and array.dtype.kind == "b":
        raise Wrong(f"one part is the mask {show(array)}.", MASK_FOR_INDICES)
    if array.size and array.dtype.kind == "f":
        raise Wrong(f"the row numbers {show(array)} are floats.", FLOAT_INDICES)
    return array.astype(np.intp)


def parts(wanted: str, *readers: Callable[[Any], Any]) -> Callable[[Any], tuple[Any, ...]]:
    """A reader for a fixed number of results, each with a reader of its own.

    >>> parts("a pair (bias, variance)", number, number)([1, 2])
    (1.0, 2.0)
    """

    def read(value: Any) -> tuple[Any, ...]:
        found = items(value, wanted)
        if len(found) != len(readers):
            raise misshapen(value, wanted)
        return tuple(reader(part) for reader, part in zip(readers, found, strict=True))

    return read


def split(value: Any) -> Split:
    """One `(train, validation)` pair of row numbers."""
    wanted = "a pair (train, validation), each a list of row numbers,"
    if any(np.isscalar(part) for part in items(value, wanted)):
        raise misshapen(value, wanted)
    return Split(*parts(wanted, indices, indices)(value))


def splits(value: Any) -> list[Split]:
    """A sequence of `(train, validation)` pairs."""
    return [split(pair) for pair in items(value, "a list of (train, validation) pairs")]

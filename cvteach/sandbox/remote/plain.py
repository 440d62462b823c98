"""Values as plain data: what a kernel writes, and the judge reads without trusting it.

JSON's own scalars stand for themselves. Anything else is a list that starts with its kind.
A subclass arrives as the plain type, so it cannot bring an `==` of its own.
"""

import binascii
import math
import re
import sys
from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from importlib import import_module
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvteach.checks.engine.values import MOST_ITEMS

SCALARS = frozenset({type(None), bool, int, float, str})
_DEEPEST = 120
_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_NUMBERS = re.compile(r"[<|][biufcSUmM]\d{1,5}(\[[a-zA-Z]{1,2}\])?")
_PANDAS_TYPES = re.compile(r"category|boolean|str|string|U?Int\d+|Float\d+")


class Writer:
    """Writes the values of one check. `refer` gives what stands for an object that is not data."""

    def __init__(self, refer: Callable[[object], list[Any]]) -> None:
        self._refer = refer
        self._room = MOST_ITEMS
        self._known: list[object] = []  # Held, so that no later object takes the `id` of one.
        self._rows: dict[int, dict[bytes, int]] = {}

    def write(self, values: Iterable[object]) -> list[Any]:
        """The values in a form for `json.dumps`. Raises ValueError if they are too large."""
        self._room = MOST_ITEMS
        return self._each(values, _DEEPEST)

    def _each(self, values: Iterable[object], depth: int) -> list[Any]:
        written = [v if type(v) in SCALARS else self._one(v, depth - 1) for v in values]
        self._room -= len(written)
        if self._room < 0:
            raise ValueError(f"a result may hold at most {MOST_ITEMS:,} items")
        return written

    def _one(self, value: Any, depth: int) -> Any:
        if type(value) is np.float64:
            return ["float64", float(value)]
        return (depth > 0 and self._collection(value, depth)) or self._single(value)

    def _collection(self, value: Any, depth: int) -> list[Any] | None:
        if isinstance(value, np.ndarray):
            return self._array(value, depth)
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return ["named", list(value._fields), self._each(value, depth)]
        if isinstance(value, (list, tuple, set, frozenset)):
            name = next(name for name, kind in _COLLECTIONS.items() if isinstance(value, kind))
            return [name, self._each(value, depth)]
        if isinstance(value, (dict, Mapping)):
            self._known.append(value)
            return ["dict", id(value), self._each(value, depth), self._each(value.values(), depth)]
        if (pandas := sys.modules.get("pandas")) and type(value) is pandas.Series:
            parts = (value.to_numpy(), value.index.tolist(), value.name)
            return ["series", str(value.dtype), self._each(parts, depth)]
        if pandas and type(value) is pandas.DataFrame:
            columns = [column for _, column in value.items()]
            return ["frame", self._each((value.index.tolist(), *columns), depth)]
        return None

    def _single(self, value: Any) -> Any:
        if isinstance(value, np.generic) and (array := self._array(np.asarray(value), 0)):
            return ["scalar", *array[2:]]
        if isinstance(value, str):
            return str.__str__(value)
        if isinstance(value, Real):
            return int(value) if isinstance(value, Integral) else float(value)
        if type(value) is range and len(value[: MOST_ITEMS + 1]) <= MOST_ITEMS:
            return ["range", value.start, value.stop, value.step]
        if type(value) is bytes:
            return ["bytes", _text(value)]
        if type(value) is complex:
            return ["complex", value.real, value.imag]
        return ["object", *self._refer(value)]

    def _array(self, value: NDArray[Any], depth: int) -> list[Any] | None:
        self._room -= value.size
        if value.dtype == object:
            return ["objects", list(value.shape), *self._by_rows(np.asarray(value), depth)]
        if not _NUMBERS.fullmatch(value.dtype.str):
            return None
        if depth:
            self._known.append(value)
        data = _text(np.asarray(value).tobytes())
        return ["array", id(value), value.dtype.str, list(value.shape), data]

    def _by_rows(self, value: NDArray[Any], depth: int) -> tuple[list[Any], str]:
        """The cells of the rows that are new, and the number of every row.

        Cross-validation sends the rows of a mixed table again and again, and cell by cell that is
        slow. A row is known by the addresses of its cells, which are an object array's bytes.
        """
        if not value.size:
            return [], ""
        table = value.reshape(-1, _width(value.shape))
        numbers = self._rows.setdefault(table.shape[1], {})
        keys = np.frombuffer(table.tobytes(), f"V{table[0].nbytes}").tolist()
        rows, written = list(map(numbers.get, keys)), []
        if None in rows:
            new = {key: row for row, key in enumerate(keys) if key not in numbers}
            self._known.append(cells := table[list(new.values())].ravel().tolist())
            written = self._each(cells, depth)
            numbers.update({key: number for number, key in enumerate(new, len(numbers))})
            rows = list(map(numbers.get, keys))
        return written, _text(np.array(rows, "<u4").tobytes())


class Reader:
    """Reads what a `Writer` wrote. `resolve` gives the object for what `refer` gave.

    The work and the memory are in proportion to what was sent, or bounded by `MOST_ITEMS`.
    """

    def __init__(self, resolve: Callable[[list[Any]], object]) -> None:
        self._resolve = resolve
        self._room = MOST_ITEMS
        self._arrays: dict[int, NDArray[Any]] = {}
        self._dicts: dict[int, dict[Any, Any]] = {}
        self._rows: dict[int, NDArray[Any]] = {}

    def read(self, written: Any) -> list[Any]:
        """The values. Raises ValueError, and nothing else, if these are not values.

        >>> Reader(print).read(Writer(print).write([{"rows": (np.arange(2), None)}]))
        [{'rows': (array([0, 1]), None)}]
        """
        self._room, self._arrays = MOST_ITEMS, {}
        try:
            return self._each(written)
        except Exception as error:
            raise ValueError(f"not plain data: {type(error).__name__}") from None

    def _each(self, written: list[Any]) -> list[Any]:
        return [w if type(w) in SCALARS else self._one(w) for w in written]

    def _one(self, written: object) -> object:
        match written:
            case ["array", int(identity), str(dtype), list(shape), str(data)]:
                return self._arrays.setdefault(identity, self._array(dtype, shape, data))
            case ["float64", float(number)]:
                return np.float64(number)
            case ["object", *reference]:
                return self._resolve(reference)
            case ["dict", int(identity), list(keys), list(values)]:
                return self._dict(identity, self._each(keys), self._each(values))
            case ["objects", list(shape), list(cells), str(rows)]:
                numbers = np.frombuffer(binascii.a2b_base64(rows), "<u4")
                return self._objects(shape, self._each(cells), numbers)
            case [str(kind), list(items)] if kind in _COLLECTIONS:
                return _COLLECTIONS[kind](self._each(items))
        return self._rarer(written)

    def _rarer(self, written: object) -> object:
        match written:
            case ["scalar", str(dtype), _, str(data)]:
                return self._array(dtype, [], data)[()]
            case ["named", list(fields), list(items)] if len(fields) < 256:
                return _named(tuple(fields))(*self._each(items))
            case ["range", int(start), int(stop), int(step)]:
                self._spend([len(range(start, stop, step))])
                return range(start, stop, step)
            case ["bytes", str(data)]:
                return binascii.a2b_base64(data)
            case ["complex", float(real), float(imaginary)]:
                return complex(real, imaginary)
            case ["series", str(dtype), list(parts)]:
                return _series(dtype, *self._each(parts))
            case ["frame", list(parts)]:
                return _frame(*self._each(parts))
        raise ValueError

    def _spend(self, shape: list[int]) -> None:
        """An array with no cells can still have a billion rows to loop over."""
        if len(shape) > 32 or set(map(type, shape)) - {int} or min(shape, default=0) < 0:
            raise ValueError
        self._room -= math.prod(filter(None, shape))
        if self._room < 0:
            raise ValueError

    def _array(self, dtype: str, shape: list[int], data: str) -> NDArray[Any]:
        self._spend(shape)
        if not _NUMBERS.fullmatch(dtype):
            raise ValueError
        content = bytearray(binascii.a2b_base64(data))
        if "U" in dtype:
            content.decode("utf-32-le", "surrogatepass")  # numpy takes any number for a character
        return np.frombuffer(content, dtype).reshape(shape)

    def _objects(self, shape: list[int], cells: list[Any], rows: NDArray[Any]) -> NDArray[Any]:
        self._spend(shape)
        width = _width(shape)
        if len(rows) * width != math.prod(shape):
            raise ValueError
        if not len(rows):
            return np.empty(shape, object)
        if cells:
            new = np.fromiter(cells, object, len(cells)).reshape(-1, width)
            self._rows[width] = np.concatenate([self._rows.get(width, new[:0]), new])
        return self._rows[width].take(rows, axis=0).reshape(shape)

    def _dict(self, identity: int, keys: list[Any], values: list[Any]) -> dict[Any, Any]:
        """A judge may keep the settings that it is given, to see whether they change later."""
        found = dict(zip(keys, values, strict=True))
        if not all(type(each) in SCALARS or np.isscalar(each) for each in values):
            return found
        earlier = self._dicts.setdefault(identity, {})
        earlier.clear()
        earlier.update(found)
        return earlier


def _text(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()


def _width(shape: Iterable[int]) -> int:
    return math.prod(list(shape)[1:])


@lru_cache(maxsize=64)
def _named(fields: tuple[str, ...]) -> Any:
    return namedtuple("Result", fields, rename=True)


def _series(dtype: str, values: NDArray[Any], index: list[Any], name: Any) -> Any:
    pandas = import_module("pandas")  # Slow, and seldom needed.
    series = pandas.Series(values, pandas.Index(index), name=name)
    return series.astype(dtype) if _PANDAS_TYPES.fullmatch(dtype) else series


def _frame(index: list[Any], *columns: Any) -> Any:
    pandas = import_module("pandas")
    if any(len(column) != len(index) for column in columns):
        raise ValueError
    frame = pandas.DataFrame(dict(enumerate(c.array for c in columns)), pandas.Index(index))
    return frame.set_axis([column.name for column in columns], axis="columns")

"""Values as plain data: what a kernel writes, and the judge reads without trusting it.

The bytes are MessagePack, whose own scalars stand for themselves. Anything else is a list that
starts with its kind. A subclass arrives as the plain type, so it brings no `==` of its own.
"""

import math
import re
import struct
import sys
from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from importlib import import_module
from numbers import Integral, Real
from typing import Any

import msgpack
import numpy as np
from numpy.typing import NDArray

from cvteach.checks.engine.values import MOST_ITEMS

SCALARS = frozenset({type(None), bool, int, float, str, bytes})
_SETTINGS = SCALARS | {complex, *np.sctypeDict.values()}
_DEEPEST = 120
_COLLECTIONS = (list, tuple, set, frozenset)
_ANY_TEXT = "surrogatepass"
_NUMBERS = re.compile(r"[<|][biufcSUmM]\d{1,5}(\[[a-zA-Z]{1,2}\])?")
_PANDAS_TYPES = re.compile(r"category|boolean|str|string|U?Int\d+|Float\d+")


class Writer:
    """Writes the values of one check. `refer` gives what stands for an object that is not data."""

    def __init__(self, refer: Callable[[object], list[Any]]) -> None:
        self._refer = refer
        self._room = MOST_ITEMS
        self._known: list[object] = []  # Held, so that no later object takes the `id` of one.
        self._rows: dict[int, dict[bytes, int]] = {}
        self._packer = msgpack.Packer(default=_long_integer, unicode_errors=_ANY_TEXT)

    def write(self, values: Iterable[object]) -> bytes:
        """Raises ValueError if the values are too large."""
        self._room = MOST_ITEMS
        return bytes(self._packer.pack(self._each(values, _DEEPEST)))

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
        if isinstance(value, _COLLECTIONS):
            if isinstance(value, tuple) and hasattr(value, "_fields"):
                return ["named", list(map(str, value._fields)), self._each(value, depth)]
            name = next(kind.__name__ for kind in _COLLECTIONS if isinstance(value, kind))
            return [name, self._each(value, depth)]
        if isinstance(value, (dict, Mapping)):
            self._known.append(value)
            return ["dict", id(value), self._each((*value, *value.values()), depth)]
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
        if type(value) is complex:
            return ["complex", value.real, value.imag]
        return ["object", *self._refer(value)]

    def _array(self, value: NDArray[Any], depth: int) -> list[Any] | None:
        self._room -= value.size
        if value.dtype == object:
            return ["objects", value.shape, *self._by_rows(np.asarray(value), depth)]
        if not (dtype := _spelling(value.dtype)):
            return None
        if depth:
            self._known.append(value)
        return ["array", id(value), dtype, value.shape, np.asarray(value).tobytes()]

    def _by_rows(self, value: NDArray[Any], depth: int) -> tuple[list[Any], bytes]:
        """The cells of the rows that are new, and the number of every row.

        Cross-validation sends the rows of a mixed table again and again, and cell by cell that is
        slow. A row is known by the addresses of its cells, which are an object array's bytes.
        """
        if not value.size:
            return [], b""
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
        return written, struct.pack(f"{len(rows)}I", *rows)


class Reader:
    """Reads what a `Writer` wrote. `resolve` gives the object for what `refer` gave.

    The work and the memory are in proportion to what was sent, or bounded by `MOST_ITEMS`.
    """

    def __init__(self, resolve: Callable[[list[Any]], object]) -> None:
        self._room = MOST_ITEMS
        self._arrays: dict[int, NDArray[Any]] = {}
        self._dicts: dict[int, dict[Any, Any]] = {}
        self._rows: dict[int, NDArray[Any]] = {}
        self._kinds: dict[str, Callable[..., object]] = {
            **{kind.__name__: partial(self._collection, kind) for kind in _COLLECTIONS},
            "array": lambda known_as, *array: self._arrays.setdefault(
                known_as, self._array(*array)
            ),
            "complex": complex,
            "dict": self._dict,
            "float64": lambda number: np.float64(float(number)),
            "frame": lambda parts: _frame(*self._each(parts)),
            "named": lambda fields, items: _named(*fields)(*self._each(items)),
            "object": lambda *reference: resolve(list(reference)),
            "objects": self._objects,
            "range": self._range,
            "scalar": lambda dtype, _, data: self._array(dtype, [], data)[()],
            "series": lambda dtype, parts: _series(dtype, *self._each(parts)),
        }

    def read(self, data: bytes) -> list[Any]:
        """The values. Raises ValueError, and nothing else, if these are not values.

        >>> Reader(print).read(Writer(print).write([{"rows": (np.arange(2), None)}]))
        [{'rows': (array([0, 1]), None)}]
        """
        self._room, self._arrays = MOST_ITEMS, {}
        try:
            return self._each(_unpack(data))
        except Exception as error:
            raise ValueError(f"not plain data: {type(error).__name__}") from None

    def _each(self, written: list[Any]) -> list[Any]:
        return [w if type(w) in SCALARS else self._kinds[w[0]](*w[1:]) for w in written]

    def _collection(self, kind: Any, items: list[Any]) -> object:
        return kind(self._each(items))

    def _range(self, start: int, stop: int, step: int) -> range:
        self._spend([len(range(start, stop, step))])
        return range(start, stop, step)

    def _spend(self, shape: list[int]) -> None:
        """An array with no cells can still have a billion rows to loop over."""
        if len(shape) > 32 or set(map(type, shape)) - {int} or min(shape, default=0) < 0:
            raise ValueError
        self._room -= math.prod(filter(None, shape))
        if self._room < 0:
            raise ValueError

    def _array(self, dtype: str, shape: list[int], data: bytes) -> NDArray[Any]:
        self._spend(shape)
        if "U" in dtype:
            data.decode("utf-32-le", _ANY_TEXT)  # numpy takes any number for a character
        return np.frombuffer(data, _dtype(dtype)).reshape(shape).copy()

    def _objects(self, shape: list[int], written: list[Any], numbers: bytes) -> NDArray[Any]:
        self._spend(shape)
        cells, rows = self._each(written), np.frombuffer(numbers, "I")
        width = _width(shape)
        if len(rows) * width != math.prod(shape):
            raise ValueError
        if not len(rows):
            return np.empty(shape, object)
        if cells:
            new = np.fromiter(cells, object, len(cells)).reshape(-1, width)
            self._rows[width] = np.concatenate([self._rows.get(width, new[:0]), new])
        return self._rows[width].take(rows, axis=0).reshape(shape)

    def _dict(self, identity: int, written: list[Any]) -> dict[Any, Any]:
        """A judge may keep the settings that it is given, to see whether they change later."""
        both, size = self._each(written), len(written) // 2
        found = dict(zip(both[:size], both[size:], strict=True))
        if not _SETTINGS.issuperset(map(type, both[size:])):
            return found
        earlier = self._dicts.setdefault(identity, {})
        earlier.clear()
        earlier.update(found)
        return earlier


def _long_integer(number: int) -> object:
    """MessagePack's own have 64 bits."""
    return msgpack.ExtType(0, hex(number).encode())


_unpack = partial(
    msgpack.unpackb,
    ext_hook=lambda _, digits: int(digits, 16),
    unicode_errors=_ANY_TEXT,
    max_map_len=0,
)


@lru_cache(maxsize=64)
def _spelling(dtype: np.dtype[Any]) -> str:
    """Empty unless the bytes of such an array are all that there is to it."""
    return dtype.str if _NUMBERS.fullmatch(dtype.str) else ""


@lru_cache(maxsize=64)
def _dtype(spelling: str) -> np.dtype[Any]:
    if not _NUMBERS.fullmatch(spelling):
        raise ValueError
    return np.dtype(spelling)


def _width(shape: Iterable[int]) -> int:
    return math.prod(list(shape)[1:])


@lru_cache(maxsize=64)
def _named(*fields: str) -> Any:
    if len(fields) > 255:
        raise ValueError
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

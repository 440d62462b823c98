"""Copy and compare the values that go into and come out of an answer."""

import copy
import math
import pickle
from collections.abc import Callable, Mapping
from functools import lru_cache, wraps
from numbers import Real
from typing import Any

import numpy as np

MOST_ITEMS = 2_000_000  # in one result
RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-12
_SCALARS = (int, float, str, type(None))
_CONTAINERS = (list, tuple, np.ndarray, range)


def copied(value: Any) -> Any:
    """A deep copy of data and random generators. Functions and recorders stay themselves."""
    if type(value) in _SCALARS:
        return value
    if isinstance(value, np.ndarray):
        return value.copy()
    if type(value) is dict:
        return {key: copied(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(copied, value))
    return value if callable(value) else copy.deepcopy(value)


def remembered(function: Callable[..., Any]) -> Callable[..., Any]:
    """Keep a slow function's results by its pickled arguments: a class meets the same inputs.

    >>> doubled = remembered(lambda values: 2 * values)
    >>> doubled(np.arange(3)) is doubled(np.arange(3))
    True
    """
    result = lru_cache(maxsize=256)(lambda arguments: function(*pickle.loads(arguments)))
    return wraps(function)(lambda *arguments: result(pickle.dumps(arguments)))


def same(a: Any, b: Any) -> bool:
    """Whether two results agree, up to rounding error and the choice of list, tuple or array.

    >>> same((0.1 + 0.2, [1, 2]), [0.3, np.array([1, 2])])
    True
    """
    if type(a) in _SCALARS and type(b) in _SCALARS and a == b:
        return True
    a, b = _plain(a), _plain(b)
    if isinstance(a, Real) and isinstance(b, Real):
        if isinstance(a, int) and isinstance(b, int):
            return a == b
        close = math.isclose(a, b, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE)
        return close or (math.isnan(a) and math.isnan(b))
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if isinstance(a, _CONTAINERS) and isinstance(b, _CONTAINERS):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, _CONTAINERS) or isinstance(b, _CONTAINERS):
        return False
    return (a == b) is True


def _plain(value: Any) -> Any:
    """Arrays, numpy scalars and pandas objects as Python's own lists and numbers."""
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value


def untouched(before: Any, after: Any) -> bool:
    """Whether an argument is as it was. Generators and other objects are meant to change."""
    if isinstance(before, np.ndarray) and isinstance(after, np.ndarray):
        return before.shape == after.shape and before.tobytes() == after.tobytes()
    if isinstance(before, dict) and isinstance(after, dict):
        return before.keys() == after.keys() and all(untouched(before[k], after[k]) for k in before)
    if isinstance(before, list | tuple) and isinstance(after, list | tuple):
        return len(before) == len(after) and all(map(untouched, before, after))
    is_data = isinstance(before, Real | str | set | np.ndarray | list | tuple | dict)
    return not (is_data or hasattr(before, "__array__")) or same(before, after)

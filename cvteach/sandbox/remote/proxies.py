"""Stand-ins for objects that stay in the other process: functions, models, errors."""

import builtins
import copy
import inspect
import operator
import sys
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import islice
from typing import Any

import numpy as np

from cvteach.checks.engine.exercise import Misuse
from cvteach.checks.engine.values import MOST_ITEMS
from cvteach.checks.engine.watchdog import Stopped

Forward = Callable[..., Any]
"""Takes a method's name and its arguments, and has the real object answer."""

_SPECIAL: dict[str, Callable[..., Any]] = {
    "__array__": lambda target, *_, **__: np.asarray(target),
    "__bool__": bool,
    "__call__": operator.call,
    "__contains__": operator.contains,
    "__float__": float,
    "__getitem__": operator.getitem,
    "__index__": operator.index,
    "__iter__": lambda target: list(islice(target, MOST_ITEMS + 1)),
    "__len__": len,
    "__next__": next,
    "__repr__": repr,
    **{
        name: operator.methodcaller(name)
        for name in ("__sklearn_clone__", "__sklearn_is_fitted__", "__sklearn_tags__")
    },
}
_ALWAYS: dict[str, Callable[..., Any]] = {
    "__copy__": copy.copy,
    "__deepcopy__": copy.deepcopy,
    "__getattr__": lambda target, name: getattr(target, _public(name)),
}
_ERRORS = {
    kind.__name__: kind
    for kind in (*vars(builtins).values(), Misuse, Stopped)
    if isinstance(kind, type) and issubclass(kind, BaseException) and "Group" not in kind.__name__
}


def perform(target: object, method: str, args: Any, keywords: Any) -> Any:
    """Do for a stand-in what it was asked. Nothing private is within its reach."""
    if special := _SPECIAL.get(method) or _ALWAYS.get(method):
        return special(target, *args, **keywords)
    return getattr(target, _public(method))(*args, **keywords)


def _public(name: str) -> str:
    if name.startswith("_"):
        raise AttributeError(f"an object that you were given has no attribute {name!r}")
    return name


def described(thing: Any) -> list[Any]:
    """What `stand_in` needs to know."""
    if isinstance(thing, BaseException):
        base = next(kind for kind in type(thing).__mro__ if _ERRORS.get(kind.__name__) is kind)
        missing = thing.name if isinstance(thing, AttributeError) else None
        return ["error", type(thing).__name__, base.__name__, str(thing)[:2000], missing]
    if inspect.isroutine(thing) or isinstance(thing, type):
        kind = "class" if isinstance(thing, type) else "function"
        return [kind, getattr(thing, "__name__", "")]
    own: Any = type(thing)
    return ["instance", own.__name__, str(own.__module__), _methods(own)]


@lru_cache(maxsize=256)
def _methods(kind: type) -> str:
    plain = (
        name for name in dir(kind) if inspect.isfunction(inspect.getattr_static(kind, name, 0))
    )
    special = (name for name in _SPECIAL if any(name in vars(each) for each in kind.__mro__))
    return " ".join([*(name for name in plain if not name.startswith("_")), *special])


def stand_in(description: list[Any], forward: Forward) -> Any:
    """An object that behaves, and in Python's messages is named, like the one described."""
    match description:
        case ["instance", str(name), str(module), str(methods)]:
            made = _kind(name, module, methods)()
            made._forward = forward
            return made
        case ["function", str(name)]:

            def function(*args: Any, **keywords: Any) -> Any:
                return forward("__call__", *args, **keywords)

            function.__name__ = function.__qualname__ = name
            return function
        case ["class", str(name)]:
            new = partial(forward, "__call__")
            return type(name, (), {"__new__": lambda _, /, *args, **named: new(*args, **named)})
        case ["error", str(name), str(base), str(text), str() | None as missing]:
            kind: Any = _ERRORS[base] if name == base else type(name, (_ERRORS[base],), {})
            error = kind.__new__(kind)
            error.args, error.name, error.mistake = (text,), missing, None
            return error
    raise ValueError("not the description of an object")


class _Instance:
    _forward: Forward

    def __getattr__(self, name: str) -> Any:
        # numpy would take a private attribute's word for where an array lies in memory.
        return self._forward("__getattr__", _public(name))

    def __copy__(self) -> Any:
        return self._forward("__copy__")

    def __deepcopy__(self, memo: object) -> Any:
        return self._forward("__deepcopy__")


@lru_cache(maxsize=256)
def _kind(name: str, module: str, methods: str) -> Any:
    allowed = (each for each in methods.split()[:1000] if each in _SPECIAL or each[0] != "_")
    members: dict[str, Any] = {each: _method(each) for each in allowed}

    def real(made: object) -> type:
        """`isinstance` goes by this, where both processes have loaded the class."""
        found = getattr(sys.modules.get(module), "__dict__", {}).get(name)
        return found if isinstance(found, type) else type(made)

    return type(name, (_Instance,), members | {"__class__": property(real)})


def _method(name: str) -> Callable[..., Any]:
    def method(self: _Instance, /, *args: Any, **keywords: Any) -> Any:
        if name == "__array__":
            return self._forward(name)
        result = self._forward(name, *args, **keywords)
        return iter(result) if name == "__iter__" else result

    method.__name__ = method.__qualname__ = name
    return method

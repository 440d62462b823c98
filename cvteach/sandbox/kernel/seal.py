"""Remember how some objects stand, notice changes to them, and put them back."""

from collections.abc import Callable, Iterable
from itertools import chain
from operator import attrgetter, is_
from types import FunctionType, ModuleType
from typing import Any

_BEHAVIOUR = attrgetter("__code__", "__defaults__", "__kwdefaults__")
_ABSENT = object()


class Seal:
    """The state of some objects and what they hold, within modules whose names `is_ours` accepts.

    `exempt` is not looked into. Nor is an empty container, which is taken for working memory.
    """

    def __init__(self, is_ours: Callable[[str], bool], exempt: object) -> None:
        self._is_ours = is_ours
        self._seen: dict[int, object] = {id(exempt): exempt}
        self._tables: list[tuple[Any, Any, dict[Any, Any]]] = []
        self._lists: list[tuple[list[Any], list[Any]]] = []
        self._functions: list[FunctionType] = []
        self._behaviours: list[tuple[Any, ...]] = []
        self._views: list[Iterable[Any]] = []
        self._expected: list[Any] = []

    def add(self, roots: Iterable[object]) -> None:
        """Seal more objects as they stand now."""
        waiting = list(roots)
        while waiting:
            thing = waiting.pop()
            if id(thing) not in self._seen:
                self._seen[id(thing)] = thing
                waiting += self._record(thing)
        self._expected = list(self._current())

    def restore(self) -> bool:
        """Undo every change, and say whether any was to code rather than to data."""
        current = list(self._current())
        if len(current) == len(self._expected) and all(map(is_, current, self._expected)):
            return False
        changed = [self._restore_table(*table) for table in self._tables]
        for items, saved in self._lists:
            items[:] = saved
        for function, behaviour in zip(self._functions, self._behaviours, strict=True):
            if not all(map(is_, _BEHAVIOUR(function), behaviour)):
                function.__code__, function.__defaults__, function.__kwdefaults__ = behaviour
                changed.append(True)
        self._expected = list(self._current())
        return any(changed)

    def _current(self) -> Iterable[Any]:
        return chain.from_iterable(chain(self._views, map(_BEHAVIOUR, self._functions)))

    def _record(self, thing: Any) -> Iterable[object]:
        """Note how one object stands, and give the objects that it leads to."""
        kind = type(thing)
        if kind is FunctionType:
            self._functions.append(thing)
            self._behaviours.append(_BEHAVIOUR(thing))
            return [thing.__kwdefaults__, getattr(thing, "__wrapped__", None)]
        if kind is list and thing:
            self._lists.append((thing, list(thing)))
            self._views.append(thing)
        if kind in (list, tuple):
            return list(thing)
        if kind in (staticmethod, classmethod, property):
            return [thing.fget if kind is property else thing.__func__]
        if kind is dict:
            table = thing
        else:
            table = getattr(thing, "__dict__", {}) if self._is_ours(_home(thing)) else {}
        if table:
            self._tables.append((thing, table, dict(table)))
            self._views.append(table.values())
        return [value for key, value in table.items() if key != "__builtins__"]

    def _restore_table(self, owner: Any, table: Any, saved: dict[Any, Any]) -> bool:
        changed = False
        for key in saved.keys() | table.keys():
            old, new = saved.get(key, _ABSENT), table.get(key, _ABSENT)
            is_new_submodule = old is _ABSENT and _home(new) == f"{_home(owner)}.{key}"
            if old is new or is_new_submodule:
                continue
            shadows = old is _ABSENT and isinstance(owner, type | ModuleType) and callable(new)
            changed |= shadows or callable(old) or isinstance(old, ModuleType)
            if isinstance(owner, type) and old is _ABSENT:
                type.__delattr__(owner, key)
            elif isinstance(owner, type):
                type.__setattr__(owner, key, old)
            elif old is _ABSENT:
                del table[key]
            else:
                table[key] = old
        return changed


def _home(thing: object) -> str:
    """The name of a module, or of the module that defines a class or an object's class."""
    if isinstance(thing, ModuleType):
        return thing.__name__
    return str((thing if isinstance(thing, type) else type(thing)).__module__)

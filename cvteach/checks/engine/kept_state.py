"""Find what an answer keeps between calls, and make versions of it that keep nothing."""

import copy
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from cvteach.checks.engine.exercise import Answer

# A global is known by its name, and a default argument by its position.
State = dict[str | int, Any]

_CONTAINERS = (list, dict, set)


def state_of(answer: Answer) -> State:
    """A copy of the defaults and globals that the answer could gather results in."""
    if not isinstance(answer, FunctionType):
        return {}
    names = answer.__globals__.keys() & set(_names(answer.__code__))
    found: State = {name: answer.__globals__[name] for name in names}
    found.update(enumerate(answer.__defaults__ or ()))
    return {
        key: copy.copy(value)
        for key, value in found.items()
        if value is None or type(value) in _CONTAINERS or isinstance(value, int | float)
    }


def forgetful_versions(answer: Answer, before: State) -> list[Answer]:
    """The answer, with whatever has changed since `before` put back for every call.

    Earlier runs may have filled `before` already, so a second version starts from empty.
    """
    now = state_of(answer)
    changed = {key: old for key, old in before.items() if _differs(old, now.get(key))}
    if not changed or not isinstance(answer, FunctionType):
        return []
    emptied = {key: type(old)() for key, old in changed.items()}
    return [_starting_from(answer, state) for state in (changed, emptied)]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _differs(old: Any, new: Any) -> bool:
    return _identities(old) != _identities(new)


def _identities(value: Any) -> list[int]:
    """Items are compared by identity, since `==` on a learner's objects may do anything."""
    if type(value) is dict:
        return [*map(id, value), *map(id, value.values())]
    return sorted(map(id, value)) if type(value) in _CONTAINERS else [id(value)]


def _starting_from(answer: FunctionType, state: State) -> Answer:
    def forgetful(*args: Any) -> Any:
        fresh = {key: copy.copy(value) for key, value in state.items()}
        scope = answer.__globals__ | {key: fresh[key] for key in fresh if isinstance(key, str)}
        defaults = tuple(fresh.get(i, value) for i, value in enumerate(answer.__defaults__ or ()))
        twin = FunctionType(answer.__code__, scope, None, defaults, answer.__closure__)
        twin.__kwdefaults__ = answer.__kwdefaults__
        if scope.get(answer.__name__) is answer:  # so that recursion stays in the twin
            scope[answer.__name__] = twin
        return twin(*args)

    return forgetful

"""How a shortcut steps aside. Any other exception in a shortcut is a bug, and is not caught."""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class Declined(Exception):
    """The shortcut does not apply, for the reason given. The plain loop takes over."""


def accepted(read: Callable[..., T], *given: Any) -> T:
    """Read a caller's input, or decline: the plain loop will say which model it does not suit."""
    try:
        return read(*given)
    except (ValueError, TypeError) as refusal:
        raise Declined(refusal) from refusal

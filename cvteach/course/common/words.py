"""Put lists into messages."""

from collections.abc import Sequence


def listed(names: Sequence[str], most: int = 10) -> str:
    """The first few names, and how many more there are.

    >>> listed("abc", 2)
    'a, b and 1 more'
    """
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more

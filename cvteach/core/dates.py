"""Dates as days since 1970, and lengths of time as days, so that models can use their order."""

from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np

_DAY = timedelta(days=1)
_START = datetime(1970, 1, 1)


def is_time(kind: type) -> bool:
    """Whether this is a type of date or duration: Python's, numpy's or pandas', periods too."""
    return (
        is_duration(kind) or issubclass(kind, date | np.datetime64) or hasattr(kind, "start_time")
    )


def is_duration(kind: type) -> bool:
    return issubclass(kind, timedelta | np.timedelta64)


def in_days(time: Any) -> Any:
    """One date or duration, or a numpy array of them, in days. numpy's NaT becomes NaN.

    >>> in_days(date(1970, 1, 11)), in_days(timedelta(hours=36))
    (10.0, 1.5)
    """
    if isinstance(time, np.ndarray | np.generic):
        times: Any = time
        since = times - np.datetime64(_START.date()) if times.dtype.kind == "M" else times
        return since / np.timedelta64(1, "D")
    time = getattr(time, "start_time", time)
    if isinstance(time, datetime):
        return (time - (_START.replace(tzinfo=UTC) if time.tzinfo else _START)) / _DAY
    return (time - _START.date() if isinstance(time, date) else time) / _DAY

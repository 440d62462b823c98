"""Read a date and time as an instructor writes it, refusing any that reads two ways."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo

from dateutil import parser

from cvteach.course.common.errors import CourseError

Order = Literal["mdy", "dmy"]
_ZONE_NAME = re.compile(r"\s([A-Za-z]+/[\w/+-]+)\s*$")
_DAY_AND_MONTH = re.compile(r"(?<![\d/-])(\d\d?)[/-](\d\d?)[/-]\d")
# What nbgrader's `%Z` writes in the commonest zones. CST, BST and IST each stand for several.
_HOURS_EAST = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_HOURS_EAST |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11}


def read_time(text: str, order: Order | None = None) -> datetime:
    """The last second of the day or minute that is written, if it can be read in only one way.

    >>> read_time("1 March 2027, 5:00 pm")
    datetime.datetime(2027, 3, 1, 17, 0, 59)
    >>> read_time("3/2/2027", "mdy").month
    3
    """
    fix = "Write it as year-month-day, such as 2027-03-01 or 2027-03-01 17:00"
    if order and order_of([text]) not in (None, order):
        raise CourseError(f"{text!r} is not in the order {order}. {fix}.")
    year_first, dotted = re.match(r"\s*\d{4}", text), re.match(r"\s*\d\d?\.\d", text)
    given = [order == "dmy"] if order else [False, True]
    try:
        readings = {
            _parse(text, {}, default, dayfirst)
            for dayfirst in ([False] if year_first else [True] if dotted else given)
            # Two defaults show up a missing year, month or day.
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        }
        hour = _parse(text, {}, datetime(2000, 1, 1, 1)).hour
    except (ValueError, OverflowError) as error:
        raise CourseError(f"{text!r} is not a date that can be read ({error}). {fix}.") from error
    if len(readings) > 1:
        fix += ", or add --date-order mdy or dmy" if _DAY_AND_MONTH.search(text) else ""
        raise CourseError(f"{text!r} is ambiguous: it could be more than one date. {fix}.")
    time = readings.pop()
    if hour != time.hour:
        return time.replace(hour=23, minute=59, second=59)
    return time if re.search(r"\d:\d\d:\d\d", text) else time.replace(second=59)


def order_of(texts: Iterable[str]) -> Order | None:
    """The order of day and month, if some of these dates show it and none shows the other.

    >>> order_of(["3/2/2027", "3/14/2027 17:00"]), order_of(["14/3/27", "3/14/27"])
    ('mdy', None)
    """
    pairs = [(int(m[1]), int(m[2])) for text in texts if (m := _DAY_AND_MONTH.search(text))]
    shown: set[Order] = {"dmy" if a > 12 else "mdy" for a, b in pairs if max(a, b) > 12}
    return shown.pop() if len(shown) == 1 else None


def read_timestamp(text: str) -> datetime:
    """The time in nbgrader's timestamp.txt, which is in UTC unless it says. Raises ValueError.

    >>> read_timestamp("2015-02-02 14:58:23 America/Los_Angeles").isoformat()
    '2015-02-02T14:58:23-08:00'
    """
    time = _parse(text, _HOURS_EAST)
    return time.replace(tzinfo=timezone(time.utcoffset() or timedelta(0)))


def _parse(
    text: str, hours_east: dict[str, int], default: datetime | None = None, dayfirst: bool = False
) -> datetime:
    def zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if name and name not in hours_east:
            raise ValueError(f"give the time zone {name} as, say, America/New_York or -05:00")
        return timezone(timedelta(hours=hours_east[name])) if name else None

    named = _ZONE_NAME.search(text)
    time = parser.parse(_ZONE_NAME.sub("", text), default=default, dayfirst=dayfirst, tzinfos=zone)
    try:
        return time.replace(tzinfo=ZoneInfo(named[1])) if named else time
    except (KeyError, OSError) as error:
        raise ValueError("that time zone is not known") from error

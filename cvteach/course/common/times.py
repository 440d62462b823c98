"""Read a date and time as an instructor writes it, refusing any that reads two ways."""

import re
from datetime import datetime, timedelta, timezone, tzinfo

from dateutil import parser

from cvteach.course.common.errors import CourseError


def read_time(text: str) -> datetime:
    """The last second of the day or minute that is written, if it can be read in only one way.

    >>> read_time("1 March 2027, 5:00 pm")
    datetime.datetime(2027, 3, 1, 17, 0, 59)
    """
    fix = "Write it as year-month-day, such as 2027-03-01 or 2027-03-01 17:00."
    year_first, dotted = re.match(r"\s*\d{4}", text), re.match(r"\s*\d\d?\.\d", text)
    orders = [False] if year_first else [True] if dotted else [False, True]
    try:
        readings = {
            parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=_zone)
            for dayfirst in orders
            # Two defaults show up a missing year, month or day.
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        }
        hour = parser.parse(text, default=datetime(2000, 1, 1, 1), ignoretz=True).hour
    except (ValueError, OverflowError) as error:
        raise CourseError(f"{text!r} is not a date that can be read ({error}). {fix}") from error
    if len(readings) > 1:
        raise CourseError(f"{text!r} is ambiguous: it could be more than one date. {fix}")
    time = readings.pop()
    if hour != time.hour:
        return time.replace(hour=23, minute=59, second=59)
    return time if re.search(r"\d:\d\d:\d\d", text) else time.replace(second=59)


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is None and name:
        raise ValueError(f"give the time zone {name} as an offset, such as -05:00")
    return None if offset is None else timezone(timedelta(seconds=offset))

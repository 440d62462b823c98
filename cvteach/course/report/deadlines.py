"""An optional due date, with extensions and a penalty rule, remembered between runs."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from cvteach.course.collect import Submission
from cvteach.course.collect.ids import plain_id
from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import write_atomically
from cvteach.course.common.results import Result
from cvteach.course.common.times import Order, order_of, read_time
from cvteach.course.export.cells import write_number
from cvteach.course.export.gradebook import IDS, NAMES, columns_headed
from cvteach.course.export.sheet import read_sheet
from cvteach.course.export.spelling import id_key, name_key, name_keys

_FORMAT = 1
_UNITS = {"day": timedelta(days=1), "hour": timedelta(hours=1), "minute": timedelta(minutes=1)}
_AMOUNT = r"(?P<amount>\d{1,4}(?:[.,]\d\d?)?)"
_RULE = re.compile(rf"{_AMOUNT} *(?:(?P<share>%)|points?)?(?: *(?:/|per|an?) *(?P<unit>day|hour))?")
_EXTRA = re.compile(rf"\+?{_AMOUNT}\s*(?P<unit>day|hour|minute)s?")
_DUE = {"due", "duedate", "newduedate", "deadline", "extension", "until"}


@dataclass(frozen=True)
class Lateness:
    """Whether work is late, and what that costs: a `share` of the points possible, or `points`."""

    late: bool = False
    reason: str = ""
    share: float = 0.0
    points: float = 0.0

    def penalty(self, score: float, max_score: float) -> float:
        """The points to take off, which are never more than were earned.

        >>> Lateness(True, share=0.2).penalty(score=7, max_score=10)
        2.0
        """
        return min(round(self.share * max_score + self.points, 2), max(score, 0.0))


@dataclass(frozen=True)
class Deadline:
    """A due date, a penalty rule and each student's extension, as the instructor wrote them."""

    due: str = ""
    rule: str = ""
    extensions: Mapping[str, str] = field(default_factory=dict)

    def judge(self, work: Submission | Result, aliases: Iterable[str] = ()) -> Lateness:
        """How late work is. With no time to go by, the platform's flag decides.

        An extension may also be under one of the `aliases`: other ids, or a group and its members.

        >>> work = Submission("alee", "", {}, submitted_at=datetime(2027, 3, 3, 9, 0))
        >>> Deadline("2027-03-01", "10%/day").judge(work).share
        0.2
        """
        granted = self._granted(work, aliases)
        if not self.due or work.submitted_at is None:
            if not work.late or granted:
                return Lateness()
            return self._charged("The platform marked this as late.", None)
        due = read_time(self.due)
        extended = (_extended(due, self.extensions[who]) for who in granted)
        submitted = work.submitted_at
        due = min((due, *extended), key=lambda time: _between(time, submitted))
        delay = _between(due, submitted)
        if delay <= timedelta(0):
            return Lateness()
        reason = f"Submitted {_in_words(delay)} after the due date, {due:%d %b %Y %H:%M}."
        return self._charged(reason, delay)

    def _charged(self, reason: str, delay: timedelta | None) -> Lateness:
        if not self.rule or (_is_rate(self.rule) and not delay):
            return Lateness(True, reason)
        rule = _read_rule(self.rule)
        units = math.ceil(delay / _UNITS[rule["unit"]]) if delay and rule["unit"] else 1
        cost = _amount(rule) * units
        reason += f" {_rule_in_words(rule)}"
        if rule["share"]:
            return Lateness(True, reason, share=cost / 100)
        return Lateness(True, reason, points=cost)

    def remarks(self, submissions: Iterable[Submission], listed: Iterable[str] = ()) -> list[str]:
        """What could not be applied. Stops at an extension that fits two students.

        `listed` are the class list's ids, names and groups, by which extensions are found later.
        """
        submissions = list(submissions)
        holders: dict[str, list[str]] = {who: [] for who in self.extensions}
        for work in submissions:
            for who in self._granted(work):
                holders[who].append(work.student)
        for who, students in holders.items():
            if len(students) > 1:
                raise CourseError(
                    f"The extension for {who!r} fits {' and '.join(students)}. "
                    "Write one of these ids in its place, and give --extensions again."
                )
        known = self._granted(Submission("", "", {}), listed)
        unused = (who for who, students in holders.items() if not students and who not in known)
        remarks = [f"The extension for {who!r} fits no submission." for who in unused]
        if self.due and (untimed := sum(work.submitted_at is None for work in submissions)):
            remarks.append(
                f"The download gives no time for {untimed} of {len(submissions)} submissions, "
                "so the due date is not applied to them."
            )
        if _is_rate(self.rule) and any(w.late and not w.submitted_at for w in submissions):
            remarks.append("A late flag costs nothing at a rate. Give a flat --penalty, as 20%.")
        if self.rule and not self.due and not any(work.late for work in submissions):
            remarks.append("No submission has a late flag. To go by the time, give --due.")
        return remarks

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        """Who the extensions are for, under each key that a student's id or name may have."""
        spellings: dict[str, list[str]] = {}
        for who in self.extensions:
            names = (f"name {each}" for each in name_keys(who))
            for spelling in {id_key(who), id_key(plain_id(who)), *names}:
                spellings.setdefault(spelling, []).append(who)
        return spellings

    def _granted(self, work: Submission | Result, aliases: Iterable[str] = ()) -> set[str]:
        keys = [id_key(work.student), id_key(work.username), f"name {name_key(work.name)}"]
        keys += [each for alias in aliases for each in (id_key(alias), f"name {name_key(alias)}")]
        return {who for each in keys for who in self._spellings.get(each, ())}


def deadline_for(
    folder: Path,
    due: str | None = None,
    extensions: Path | None = None,
    penalty: str | None = None,
    order: Order | None = None,
) -> Deadline:
    """The deadline remembered in `folder`, with whatever is given here changed and remembered.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = deadline_for(Path(folder), due="2027-03-01 17:00", penalty="10%/day")
    ...     deadline_for(Path(folder)).rule
    '10%/day'
    """
    path = folder / "deadline.json"
    forget = due is not None and due.lower() == "none"
    deadline = _load(path) if path.exists() and not forget else Deadline()
    if due is not None and not forget:
        deadline = replace(deadline, due=_settled(due, order))
    if penalty is not None:
        _read_rule(penalty)
        deadline = replace(deadline, rule=penalty)
    if extensions is not None:
        deadline = replace(deadline, extensions=read_extensions(extensions, order))
    if not deadline.due and _is_rate(deadline.rule):
        raise CourseError(f'{deadline.rule} needs a due date. Add --due "2027-03-01 23:59".')
    if (due, extensions, penalty) != (None, None, None):
        write_atomically(path, json.dumps({"format": _FORMAT, **asdict(deadline)}))
    return deadline


def read_extensions(path: Path, order: Order | None = None) -> dict[str, str]:
    """Each student's own due date, or extra time such as `2 days`, from a two-column table."""

    def columns(headings: tuple[str, ...]) -> list[int]:
        return columns_headed(headings, IDS | NAMES)[:1] + columns_headed(headings, _DUE)[:1]

    sheet = read_sheet(path, lambda cells: len(columns(cells)) == 2, "the columns student and due")
    student, due = columns(sheet.headings)
    order = order or order_of(row[due] for row in sheet.rows)
    extensions: dict[str, str] = {}
    for row in sheet.rows:
        if not row[due]:
            continue
        try:
            if not row[student]:
                raise CourseError(f"{row[due]!r} has no student beside it. Add the student's id.")
            given = row[due] if _EXTRA.fullmatch(row[due].lower()) else _settled(row[due], order)
            if extensions.setdefault(row[student], given) != given:
                raise CourseError(f"{row[student]!r} has a second extension. Keep one.")
        except CourseError as error:
            raise CourseError(f"Line {row.line} of {path}: {error}") from error
    return extensions


def _settled(text: str, order: Order | None) -> str:
    """A time in a form that reads the same without being told the order."""
    time = read_time(text, order)
    return str(time) if order else text


def _load(path: Path) -> Deadline:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] == _FORMAT:
            return Deadline(stored["due"], stored["rule"], stored["extensions"])
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is damaged. Delete it, and give --due again.") from error
    raise CourseError(f"{path} has format {stored['format']}, not {_FORMAT}. Update cvteach.")


def _read_rule(text: str) -> re.Match[str]:
    if rule := _RULE.fullmatch(text.strip().lower()):
        return rule
    raise CourseError(f"{text!r} is not a penalty rule. Write 10%/day, 5%/hour, 20% or 2/day.")


def _is_rate(rule: str) -> bool:
    return bool(rule and _read_rule(rule)["unit"])


def _amount(found: re.Match[str]) -> float:
    return float(found["amount"].replace(",", "."))


def _extended(due: datetime, extension: str) -> datetime:
    if extra := _EXTRA.fullmatch(extension.lower()):
        return due + _amount(extra) * _UNITS[extra["unit"]]
    time = read_time(extension)
    return time if time.tzinfo else time.replace(tzinfo=due.tzinfo)


def _between(due: datetime, submitted: datetime) -> timedelta:
    """A platform's time with no zone is on the due date's clock; a due date's is this machine's."""
    if submitted.tzinfo is None:
        return submitted - due.replace(tzinfo=None)
    return submitted - due.astimezone()


def _in_words(delay: timedelta) -> str:
    hours, minutes = divmod(math.ceil(delay / _UNITS["minute"]), 60)
    counts = zip((*divmod(hours, 24), minutes), _UNITS, strict=True)
    return " ".join(f"{n} {unit}{'s' * (n != 1)}" for n, unit in counts if n)


def _rule_in_words(rule: re.Match[str]) -> str:
    amount = write_number(_amount(rule))
    points = f"{amount} point{'s' * (amount != '1')}"
    cost = f"{amount}% of the points possible" if rule["share"] else points
    each = f" for each {rule['unit']} begun" if rule["unit"] else ""
    return f"Late work loses {cost}{each}."

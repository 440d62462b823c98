"""Pair graded students with gradebook rows, and never guess between two people."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from cvteach.course.collect.ids import tagged_id
from cvteach.course.common.errors import CourseError
from cvteach.course.common.results import Result
from cvteach.course.export.gradebook import Gradebook
from cvteach.course.export.spelling import id_key, name_key, name_keys, words

# For each student, the positions among the gradebook's people of everyone who they might be.
Candidates = list[set[int]]


@dataclass(frozen=True)
class Sender:
    """Who sent a submission, as the platform's download tells it."""

    student: str
    name: str
    platform: str
    username: str

    @staticmethod
    def of(result: Result) -> "Sender":
        """Whose a result is."""
        return Sender(result.student, result.name, result.platform, result.username)

    def __str__(self) -> str:
        return f"{self.name} ({self.student})" if self.name else self.student


@dataclass(frozen=True)
class Mark(Sender):
    """The little of a student's result that an export needs."""

    status: str
    score: float | None
    max_score: float
    unmarked: tuple[str, ...]


Who = TypeVar("Who", bound=Sender)


@dataclass(frozen=True)
class Matches(Generic[Who]):
    """`sure` and `doubtful` give positions among the gradebook's people. `absent` have none."""

    sure: dict[Who, int]
    doubtful: dict[Who, set[int]]
    absent: list[Who]


def match(senders: Sequence[Who], book: Gradebook, *, any_assignment: bool = False) -> Matches[Who]:
    """A match is sure when the student fits one row and no other student fits it.

    A Moodle worksheet must be this assignment's, unless that of `any_assignment` will do.
    """
    fits: dict[Who, set[int]] = {}
    for platform in sorted({each.platform for each in senders}):
        group = [each for each in senders if each.platform == platform]
        if platform == "Moodle" and book.worksheet:
            fits.update(zip(group, _by_participant(group, book, any_assignment), strict=True))
        else:
            fits.update(zip(group, _candidates(platform, group, book), strict=True))
    claims = Counter(row for rows in fits.values() for row in rows)
    sure = {m: min(rows) for m, rows in fits.items() if len(rows) == 1 and claims[min(rows)] == 1}
    return Matches(
        sure,
        doubtful={each: rows for each, rows in fits.items() if rows and each not in sure},
        absent=[each for each, rows in fits.items() if not rows],
    )


def _candidates(platform: str, senders: Sequence[Sender], book: Gradebook) -> Candidates:
    """A platform's id is looked for only in a column that may hold it: numbers collide."""
    ids = [each.student for each in senders]
    if own := book.ids_on(platform):
        return _by_id(ids, own)
    if platform not in ("Canvas", "Moodle", "Brightspace"):
        ways = [_by_id(ids, cells) for cells in book.id_columns()]
        return _best([*ways, _by_name([each.name or each.student for each in senders], book)])
    usernames = [each.username for each in senders]
    by_username = _best([_by_id(usernames, cells) for cells in book.id_columns() or [[]]])
    by_name = _by_name([each.name for each in senders], book)
    # The column `student` of an instructor's own table may hold the platform's ids, or any others.
    by_id = _by_id(ids, book.cells({"student"}))
    if any(a and b and not a & b for a, b in zip(by_id, by_name, strict=True)):
        by_id = [set() for _ in senders]
    found = [a or b or c for a, b, c in zip(by_username, by_id, by_name, strict=True)]
    if book.people and not any(found) and not any(book.names()):
        raise CourseError(
            f"{book.sheet.path} has no names, and none of the ids that {platform}'s download "
            "carries. Export it again with the students' first and last names."
        )
    return found


def _best(ways: list[Candidates]) -> Candidates:
    """The way that finds most students. Where ways tie, whatever any of them finds."""
    found = [sum(map(bool, way)) for way in ways]
    tied = [way for way, count in zip(ways, found, strict=True) if count == max(found)]
    return [set().union(*rows) for rows in zip(*tied, strict=True)]


def _index(keys: Iterable[str]) -> defaultdict[str, set[int]]:
    index = defaultdict(set)
    for position, key in enumerate(keys):
        if key:
            index[key].add(position)
    return index


def _by_id(wanted: list[str], cells: Iterable[str]) -> Candidates:
    ids = [cell.removeprefix("#") for cell in cells]
    exact, tagged, loose = _index(ids), _index(map(tagged_id, ids)), _index(map(id_key, ids))
    return [exact[each] or tagged[each] or loose[id_key(each)] for each in wanted]


def _by_name(names: list[str], book: Gradebook) -> Candidates:
    """Given name first, unless more of the class is found with the family name first."""
    indexes = [_index(map(name_key, book.names(family_first=first))) for first in (False, True)]
    indexes.append(defaultdict(set))
    for position, name in enumerate(book.names()):
        for turned in name_keys(name):
            indexes[-1][turned].add(position)
    ways = ([index[name_key(name)] for name in names] for index in indexes)
    return max(ways, key=lambda way: sum(map(bool, way)))


def _by_participant(senders: Sequence[Sender], book: Gradebook, by_name_too: bool) -> Candidates:
    """Moodle numbers people anew for each assignment, so the name must bear the number out."""
    ids, names = [each.student for each in senders], book.names()
    # Under anonymous marking, a file has the identifier's word where the name would be.
    anonymous = {name_key(re.sub(r"\d", "", row[0])) for row in book.people}
    by_number = [
        {i for i in rows if name_key(each.name) in anonymous or _agree(each.name, names[i])}
        for each, rows in zip(senders, _by_id(ids, book.participants()), strict=True)
    ]
    by_name = _by_name([each.name for each in senders], book)
    renumbered = sum(bool(b) and not a for a, b in zip(by_number, by_name, strict=True))
    if sum(map(bool, by_number)) > renumbered:
        return by_number
    if by_name_too:
        return by_name
    raise CourseError(
        f"{book.sheet.path} is another assignment's worksheet: its participant numbers are not "
        "those of the graded download. Download the grading worksheet from the same assignment."
    )


def _agree(one: str, other: str) -> bool:
    """Whether two names could be one person's, with a middle name or a group's name added."""
    first, second = set(words(one)), set(words(other))
    return name_key(one) == name_key(other) or first <= second or second <= first

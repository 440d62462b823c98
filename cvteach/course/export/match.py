"""Pair graded students with gradebook rows, and never guess between two people."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cvteach.course.collect.ids import tagged_id
from cvteach.course.common.errors import CourseError
from cvteach.course.export.gradebook import EMAILS, IDS, USERNAMES, Gradebook
from cvteach.course.export.spelling import id_key, name_key, words

# For each student, the positions among the gradebook's people of everyone who they might be.
Candidates = list[set[int]]


@dataclass(frozen=True)
class Mark:
    """The little of a student's result that an export needs."""

    student: str
    name: str
    platform: str
    status: str
    score: float | None
    max_score: float
    unmarked: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name} ({self.student})" if self.name else self.student


@dataclass(frozen=True)
class Matches:
    """`sure` and `doubtful` give positions among the gradebook's people. `absent` have none."""

    sure: dict[Mark, int]
    doubtful: dict[Mark, set[int]]
    absent: list[Mark]


def match(marks: Sequence[Mark], book: Gradebook) -> Matches:
    """A match is sure when the student fits one row and no other student fits it."""
    fits: dict[Mark, set[int]] = {}
    for platform in sorted({mark.platform for mark in marks}):
        group = [mark for mark in marks if mark.platform == platform]
        fits.update(zip(group, _candidates(platform, group, book), strict=True))
    claims = Counter(row for rows in fits.values() for row in rows)
    sure = {m: min(rows) for m, rows in fits.items() if len(rows) == 1 and claims[min(rows)] == 1}
    return Matches(
        sure,
        doubtful={mark: rows for mark, rows in fits.items() if rows and mark not in sure},
        absent=[mark for mark, rows in fits.items() if not rows],
    )


def _candidates(platform: str, marks: list[Mark], book: Gradebook) -> Candidates:
    """A platform's id is looked for only in the column that holds it: numbers collide."""
    own_column = book.headed({"Canvas": {"id"}, "Blackboard": USERNAMES}.get(platform, ()))
    if own_column and not book.worksheet:
        return _by_id(marks, (row[own_column[0]] for row in book.people))
    if platform == "Moodle" and book.worksheet:
        return _by_participant(marks, book)
    if platform in ("Canvas", "Moodle", "Brightspace"):
        if book.people and not any(book.names()):
            raise CourseError(
                f"{book.sheet.path} has no names, and none of the ids that {platform}'s download "
                "carries. Export it again with the students' first and last names."
            )
        return _by_name([mark.name for mark in marks], book)
    columns = [[row[index] for row in book.people] for index in book.headed(IDS)]
    columns += [[row[i].partition("@")[0] for row in book.people] for i in book.headed(EMAILS)]
    if book.worksheet:
        columns.append(_participants(book))
    ways = [_by_id(marks, cells) for cells in columns]
    return _best([*ways, _by_name([mark.name or mark.student for mark in marks], book)])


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


def _by_id(marks: list[Mark], cells: Iterable[str]) -> Candidates:
    ids = [cell.removeprefix("#") for cell in cells]
    exact, tagged, loose = _index(ids), _index(map(tagged_id, ids)), _index(map(id_key, ids))
    return [exact[m.student] or tagged[m.student] or loose[id_key(m.student)] for m in marks]


def _by_name(names: list[str], book: Gradebook) -> Candidates:
    """Given name first, unless more of the class is found with the family name first."""
    indexes = (_index(map(name_key, book.names(family_first=first))) for first in (False, True))
    ways = ([index[name_key(name)] for name in names] for index in indexes)
    return max(ways, key=lambda way: sum(map(bool, way)))


def _participants(book: Gradebook) -> list[str]:
    column = next(iter(book.headed({"identifier"})), 0)
    return [re.sub(r"^\D+", "", row[column]) for row in book.people]


def _by_participant(marks: list[Mark], book: Gradebook) -> Candidates:
    """Moodle numbers people anew for each assignment, so the name must bear the number out."""
    names = book.names()
    by_id = _by_id(marks, _participants(book))
    by_name = _by_name([mark.name for mark in marks], book)
    if any(ids and named and not ids & named for ids, named in zip(by_id, by_name, strict=True)):
        return by_name
    # Under anonymous marking, a file has the identifier's word where the name would be.
    anonymous = {name_key(re.sub(r"\d", "", row[0])) for row in book.people}
    return [
        {i for i in ids if name_key(mark.name) in anonymous or _agree(mark.name, names[i])} or named
        for mark, ids, named in zip(marks, by_id, by_name, strict=True)
    ]


def _agree(one: str, other: str) -> bool:
    """Whether two names could be one person's, with a middle name or a group's name added."""
    first, second = set(words(one)), set(words(other))
    return name_key(one) == name_key(other) or first <= second or second <= first

"""Read a class list. It is kept as it was given, and read like any gradebook file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import write_atomically
from cvteach.course.common.layout import Course
from cvteach.course.export.gradebook import EMAILS, IDS, USERNAMES, Gradebook, read_gradebook
from cvteach.course.export.match import Sender, match
from cvteach.course.export.spelling import id_key, key

_FILE = "roster.csv"
_CANVAS_TEST_STUDENT = "teststudent"


@dataclass(frozen=True)
class Person:
    """One student. `ids` holds `id` and every other id or address that the list gives them."""

    id: str
    name: str
    group: str
    ids: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name not in ("", self.id) else self.id


@dataclass(frozen=True)
class Roster:
    """The `people` of a class list, in the order of its `book`'s rows."""

    book: Gradebook
    people: tuple[Person, ...]

    def aliases(self) -> list[str]:
        """Every id, name and group on the list."""
        return [each for p in self.people for each in (*p.ids, p.name, p.group) if each]

    def identify(self, senders: Sequence[Sender]) -> dict[str, Person]:
        """Who each sender is, by their id in the download. Anyone in doubt is left out."""
        found = match(senders, self.book, any_assignment=True).sure
        return {sender.student: self.people[position] for sender, position in found.items()}


def load_roster(course: Course) -> Roster | None:
    """The course's class list, if it has been given one."""
    path = course.results(_FILE)
    return read_roster(path) if path.exists() else None


def take_roster(course: Course, path: Path) -> Roster:
    """Make a file the course's class list. The one that it replaces goes to backups/."""
    roster, kept = read_roster(path), course.results(_FILE)
    if not roster.people:
        raise CourseError(f"{path} has a header, but no students under it.")
    if kept.exists() and kept.read_bytes() != path.read_bytes():
        write_atomically(course.backup() / _FILE, kept.read_bytes())
    write_atomically(kept, path.read_bytes())
    return roster


def read_roster(path: Path) -> Roster:
    """A platform's gradebook export, or a table of student, name and group."""
    book = read_gradebook(path)
    nobody = book.summaries()
    people: dict[str, tuple[Person, int]] = {}
    for position, person in enumerate(_people(book)):
        if position in nobody or key(person.name) == _CANVAS_TEST_STUDENT:
            continue
        first, earlier = people.setdefault(id_key(person.id), (person, position))
        if first != person:
            raise CourseError(
                f"Lines {book.people[earlier].line} and {book.people[position].line} of {path} "
                f"are both for {person.id!r}, and differ. Give each student one row and one id."
            )
    rows = tuple(book.people[position] for _, position in people.values())
    return Roster(replace(book, people=rows), tuple(person for person, _ in people.values()))


def _people(book: Gradebook) -> Iterator[Person]:
    """The first id is the one that a platform's downloads carry, where they carry a lasting one."""
    if book.worksheet:
        columns = [book.cells(EMAILS), book.participants()]
    else:
        # Canvas's `Student` holds names, and is the only column that does.
        student = set() if book.name_column() in book.headed({"student"}) else {"student"}
        kinds = (student, {"id", "canvasuserid"}, USERNAMES, IDS - {"student"})
        headed = dict.fromkeys(index for kind in kinds for index in book.headed(kind))
        columns = [[row[index] for row in book.people] for index in headed]
        columns = columns or [book.cells({"student"})]
    rows = zip(book.names(), book.groups(), *filter(None, columns), strict=True)
    for name, group, *cells in rows:
        ids = tuple(dict.fromkeys(cell.removeprefix("#") for cell in cells if cell)) or (name,)
        yield Person(ids[0], name, group, ids)

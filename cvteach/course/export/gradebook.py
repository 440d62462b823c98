"""What a platform's gradebook file means: who each row is, and which column is the assignment's."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain, combinations
from pathlib import Path

from cvteach.course.common.errors import CourseError
from cvteach.course.export.cells import decimal_mark, read_number
from cvteach.course.export.sheet import Row, Sheet, read_sheet
from cvteach.course.export.spelling import key, words

# Headings by their keys.
USERNAMES = {"username", "benutzername", "nomdutilisateur", "nombredeusuario", "gebruikersnaam"}
EMAILS = {"email", "emailaddress", "emailadresse", "adressedecourriel", "direcciondecorreo"}
IDS = {
    *("id", "sisuserid", "sisloginid", "integrationid", "orgdefinedid", "identifier"),
    *("student", "studentid", "studentnumber", "idnumber", "userid", "login", "loginid"),
    "canvasuserid",
    *USERNAMES,
    *EMAILS,
}
NAMES = {"student", "studentname", "name", "fullname"}
GROUP_WORDS = {"group", "team", "gruppe", "groupe", "equipe", "grupo", "equipo", "gruppo", "groep"}
_GROUPS = {*GROUP_WORDS, "groups", "groupname", "teamname"}
_NO_GROUP = {"", "none", "na", "nogroup", "defaultgroup", "standardgruppe"}
_GIVEN = {"firstname", "givenname", "vorname", "prenom", "nombre", "voornaam"}
_FAMILY = {"lastname", "surname", "familyname", "nachname", "nom", "apellidos", "achternaam"}
_PEOPLE = IDS | NAMES | _GIVEN | _FAMILY
_IN_DOWNLOADS = {"Canvas": {"id", "canvasuserid"}, "Blackboard": USERNAMES}
_NOT_MARKS = _PEOPLE | _GROUPS | {"", "section", "rootaccount", "endoflineindicator"}

_BLACKBOARD = re.compile(
    r"(?P<title>.*?)\s*\[[^\[\]:]+:\s*(?P<calculated>[^\d\[\]]*)(?P<points>[\d.,]+)"
    r"\s*(?P<display>[^\[\]]*)\](\s*\|\s*\d+)?"
)
_BRIGHTSPACE = re.compile(
    r"(?P<title>.*?)[\s_]+Points[\s_]Grade"
    r"(\s*<.*?Max[\s_]?Points:\s*(?P<points>[\d.,]+).*>|\s*<.*>)?",
    re.IGNORECASE,
)
_CANVAS = re.compile(r"(?P<title>.*?)\s*\(\d+\)")
_MOODLE_EXPORT = re.compile(r"[^:]+:\s*(?P<title>.*?)\s*\(Real\)", re.IGNORECASE)
_SUMMARY = re.compile(
    r"(class|course|group|overall|grand)?"
    r"(totals?|sum|averages?|avg|mean|median|count|m(in|ax)imum|std?dev|standarddeviation"
    r"|summe|gesamt|mittelwert|durchschnitt|moyenne|promedio|totaal|gemiddelde)(mark|score|grade)?"
)
_LABELS = {"assignment", "exercise", "homework", "hw", "lab", "lesson", "notebook", "week"}
_NOT_POINTS = {"percentage", "letter", "completeincomplete"}


@dataclass(frozen=True)
class Column:
    """A column that takes marks. `points` is the text of its points possible, if stated."""

    index: int
    heading: str
    title: str
    points: str = ""
    display: str = ""


@dataclass(frozen=True)
class Gradebook:
    """A sheet with the rows that are people and the columns that take marks.

    `worksheet` is the Grade column where the sheet is Moodle's for a single assignment.
    """

    sheet: Sheet
    people: tuple[Row, ...]
    columns: tuple[Column, ...]
    worksheet: Column | None

    def headed(self, keys: Collection[str]) -> list[int]:
        """The columns whose heading is among `keys`."""
        return columns_headed(self.sheet.headings, keys)

    def cells(self, keys: Collection[str]) -> list[str]:
        """Each person's cell in the first column whose heading is among `keys`, if there is one."""
        return [row[index] for index in self.headed(keys)[:1] for row in self.people]

    def participants(self) -> list[str]:
        """Each person's number in a Moodle worksheet."""
        cells = self.cells({"identifier"}) or [row[0] for row in self.people]
        return [re.sub(r"^\D+", "", cell) for cell in cells]

    def ids_on(self, platform: str) -> list[str]:
        """Each person's id in that platform's downloads, or none if the file does not hold them."""
        if self.worksheet:
            return self.participants() if platform == "Moodle" else []
        return self.cells(_IN_DOWNLOADS.get(platform, ()))

    def id_columns(self) -> list[list[str]]:
        """Each kind of id that the file gives, with the part of an email address before the @."""
        columns = [[row[index] for row in self.people] for index in self.headed(IDS)]
        columns += [[row[i].partition("@")[0] for row in self.people] for i in self.headed(EMAILS)]
        return [*columns, self.participants()] if self.worksheet else columns

    def names(self, *, family_first: bool = False) -> list[str]:
        """Each person's name, or empty where the file gives none."""
        given, family, whole = self.headed(_GIVEN), self.headed(_FAMILY), self.name_column()
        if given and family:
            names = [f"{row[family[0]]}, {row[given[0]]}" for row in self.people]
        else:
            names = ["" if whole is None else row[whole] for row in self.people]
        parts = (name.partition(",")[:: 2 if family_first else -2] for name in names)
        return [" ".join(" ".join(pair).split()) for pair in parts]

    def name_column(self) -> int | None:
        """The column of whole names. `Student` is that only where nothing else gives them."""
        if self.headed(_GIVEN) and self.headed(_FAMILY):
            return None
        # In any language the name follows Moodle's identifier, unless marking is anonymous.
        second = [1] if self.worksheet and self._names_follow_ids() else []
        return next(iter(self.headed(NAMES - IDS) or self.headed(NAMES) or second), None)

    def groups(self) -> list[str]:
        """Each person's group, or empty. Moodle puts whoever has none in a default group."""
        cells = self.cells(_GROUPS) or [""] * len(self.people)
        return ["" if key(cell) in _NO_GROUP else cell for cell in cells]

    def summaries(self) -> set[int]:
        """The positions among `people` of rows such as Total, which have no other id or name."""
        identity = self.headed(_PEOPLE) or [0]
        return {
            position
            for position, row in enumerate(self.people)
            if all(_SUMMARY.fullmatch(key(row[index])) for index in identity if row[index])
        }

    def decimal_mark(self, column: Column) -> str:
        """The file's decimal mark, by the numbers nearest the column, else by its separator."""
        cells = (row[each.index] for each in (column, *self.columns) for row in self.sheet.rows)
        points = self.worksheet.points if self.worksheet else ""
        return decimal_mark(chain([points], cells)) or ("," if self.sheet.separator == ";" else ".")

    def _names_follow_ids(self) -> bool:
        heading = key(self.sheet.headings[1])
        return not heading.startswith(("stat", "estad", "estat")) and heading not in EMAILS


def read_gradebook(path: Path) -> Gradebook:
    """Read a gradebook exported from any of the platforms, or an instructor's own table."""
    sheet = read_sheet(
        path,
        lambda cells: bool(columns_headed(cells, _PEOPLE)) or _moodle_grade(cells) is not None,
        "a column that says who each student is, such as ID, Username, Identifier or Name. "
        "Export the gradebook from the platform again",
    )
    if (grade := _moodle_grade(sheet.headings)) is not None:
        maximum = next(iter(columns_headed(sheet.headings, {"maximumgrade"})), grade + 1)
        stated = (row[maximum] for row in sheet.rows)
        points = next((cell for cell in stated if read_number(cell) is not None), "")
        column = Column(grade, sheet.headings[grade], sheet.headings[grade], points)
        return Gradebook(sheet, sheet.rows, (column,), column)
    identity = columns_headed(sheet.headings, _PEOPLE)
    possible = next((row for row in sheet.rows[:3] if _is_points_row(row, sheet, identity)), None)
    people = (r for r in sheet.rows if r is not possible and any(key(r[i]) for i in identity))
    columns = (_column(i, heading, possible) for i, heading in enumerate(sheet.headings))
    return Gradebook(sheet, tuple(people), tuple(filter(None, columns)), None)


def find_column(book: Gradebook, lesson: str, asked: str | None) -> Column:
    """The one column with the name asked for, or else the lesson's."""
    name = lesson if asked is None else asked.strip()
    if book.worksheet and asked is None:
        return book.worksheet
    fitting = (
        [c for c in book.columns if c.heading == name]
        or [c for c in book.columns if key(name) in (key(c.title), key(c.heading))]
        or [c for c in book.columns if _is_labelled(c.title, name)]
    )
    if len(fitting) != 1:
        listed = "".join(f"\n  {column.heading}" for column in fitting or book.columns)
        raise CourseError(
            f"{len(fitting) or 'No'} columns of {book.sheet.path} that take marks fit {name!r}. "
            + (f"Name one with --column:{listed}" if listed else "Add one, and export it again.")
        )
    if key(fitting[0].display) in _NOT_POINTS:
        raise CourseError(
            f"The column {fitting[0].heading!r} shows {fitting[0].display}, not points. "
            "Set its primary display to Score, and download the gradebook again."
        )
    return fitting[0]


def columns_headed(headings: tuple[str, ...], keys: Collection[str]) -> list[int]:
    """The positions of the headings whose key is among `keys`."""
    return [index for index, heading in enumerate(headings) if key(heading) in keys]


def _moodle_grade(headings: tuple[str, ...]) -> int | None:
    """Where Grade is in a Moodle worksheet: in any language, `Last modified (grade)` quotes it."""
    keys = list(map(key, headings))
    if "identifier" in keys and "grade" in keys:
        return keys.index("grade")
    quoted = {key(m[1]) for heading in headings if (m := re.search(r"\((\D+)\)$", heading))}
    # "Grade can be changed" holds the word too, which tells this sheet from a chance likeness.
    found = (
        index
        for index, word in enumerate(keys[:-3])
        if index and word and word in quoted and word in keys[index + 1] + keys[index + 2]
    )
    return next(found, None)


def _is_points_row(row: Row, sheet: Sheet, identity: list[int]) -> bool:
    """Canvas's Points Possible, which in any language is indented and has no id beside it."""
    if "pointspossible" in map(key, row.cells):
        return True
    indented = re.match(r'"? {4}', sheet.text[row.start : row.start + 5])
    return bool(indented) and not any(row[index] for index in identity if index)


def _column(index: int, heading: str, possible: Row | None) -> Column | None:
    points = possible[index] if possible else ""
    if key(heading) in _NOT_MARKS or points.startswith("("):
        return None
    for pattern in (_BLACKBOARD, _BRIGHTSPACE, _CANVAS, _MOODLE_EXPORT):
        if found := pattern.fullmatch(unicodedata.normalize("NFKC", heading)):
            part = found.groupdict("")
            if part.get("calculated"):
                return None
            points = part.get("points") or points
            return Column(index, heading, part["title"], points, part.get("display", ""))
    return Column(index, heading, heading, points)


def _is_labelled(title: str, name: str) -> bool:
    """Whether a title is the name with a mere label: `Lab 4: hw1` is, and `hw1 quiz` is not."""
    found = words(title)
    return any(
        key(" ".join(found[start:end])) == key(name)
        and all(word in _LABELS or word.isdigit() for word in found[:start])
        and _LABELS.issuperset(found[end:])
        for start, end in combinations(range(len(found) + 1), 2)
    )

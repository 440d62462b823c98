"""Count up a class one student at a time, keeping no one's code but a few examples."""

import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from cvteach.course.common.results import FoundMistake, MarkedQuestion, Result

_BANDS = 10
_DETAIL = 400
# In the order in which the report lists them.
ATTENTION = (
    "Unreadable",
    "No notebook",
    "Ambiguous",
    "Grader fault",
    "Waiting",
    "Repaired",
    "Timed out",
    "Flagged",
    "Unmarked",
    "Late",
    "Notes on files",
)


@dataclass(frozen=True, slots=True)
class Student:
    """One line of the class list."""

    id: str
    name: str
    status: str
    score: float | None


@dataclass
class ClassOutcome:
    """How the class did on one question."""

    notebook: str
    title: str
    written: bool
    max_score: float
    outcomes: Counter[str] = field(default_factory=Counter)
    scored: int = 0
    changed: Counter[str] = field(default_factory=Counter)
    total: float = 0.0

    def add(self, question: MarkedQuestion) -> None:
        self.outcomes[question.outcome] += 1
        if question.test_score is not None:
            self.changed["changed by a marker" if question.by_hand else "given credit"] += 1
        self.scored += question.score is not None
        self.total += question.score or 0.0


@dataclass
class Seen:
    """One named mistake, who made it, and the clearest example: pictured, then shortest."""

    mistake: FoundMistake
    example: MarkedQuestion
    example_by: Student
    students: list[Student] = field(default_factory=list)

    def add(self, student: Student, question: MarkedQuestion) -> None:
        if student not in self.students[-1:]:
            self.students.append(student)
        if min(self.example, question, key=lambda q: (not q.picture, len(q.answer))) is question:
            self.example, self.example_by = question, student


@dataclass
class Tally:
    """Everything that the class report shows."""

    students: list[Student] = field(default_factory=list)
    max_score: float = 0.0
    exercises: dict[tuple[str, str], ClassOutcome] = field(default_factory=dict)
    mistakes: dict[tuple[str, str], Seen] = field(default_factory=dict)
    attention: dict[str, list[tuple[Student, str]]] = field(
        default_factory=lambda: {heading: [] for heading in ATTENTION}
    )

    def add(self, result: Result) -> None:
        """Take in one student's result."""
        student = Student(result.student, result.name, result.status, result.score)
        self.students.append(student)
        self.max_score = max(self.max_score, result.max_score)
        for heading, detail in _needs(result):
            short = detail if len(detail) <= _DETAIL else f"{detail[:_DETAIL]}…"
            self.attention[heading].append((student, short))
        for q in result.questions:
            new = ClassOutcome(q.notebook, q.title, q.written, q.max_score)
            self.exercises.setdefault((q.notebook, q.id), new).add(q)
            if q.mistake:
                name = (q.mistake.exercise, q.mistake.id)
                self.mistakes.setdefault(name, Seen(q.mistake, q, student)).add(student, q)

    def scores(self) -> list[float]:
        """The marks of those who have one."""
        return [student.score for student in self.students if student.score is not None]

    def commonest(self) -> list[Seen]:
        """The named mistakes, commonest first."""
        return sorted(self.mistakes.values(), key=lambda seen: -len(seen.students))


@dataclass(frozen=True)
class Spread:
    """The marks' summary, and how many fall in each band, by the band's label."""

    mean: float
    median: float
    lowest: float
    highest: float
    bands: dict[str, int]


def spread(scores: list[float], max_score: float) -> Spread:
    """One band for each whole mark of a short assignment, else one for each tenth.

    >>> spread([0, 2.5, 3, 3], max_score=3).bands
    {'0': 1, '1': 0, '2': 1, '3': 2}
    """
    if max_score <= 1.2 * _BANDS and max_score == int(max_score) != 1:
        labels = [str(mark) for mark in range(int(max_score) + 1)]
        places = [int(score) for score in scores]
    else:
        labels = [f"{100 * band // _BANDS}%" for band in range(_BANDS + 1)]
        places = [int(round(_BANDS * score / max_score, 6)) for score in scores]
    counts = Counter(min(place, len(labels) - 1) for place in places)
    bands = {label: counts[place] for place, label in enumerate(labels)}
    return Spread(
        statistics.fmean(scores), statistics.median(scores), min(scores), max(scores), bands
    )


def _needs(result: Result) -> Iterator[tuple[str, str]]:
    """The headings under which a student is listed, each with the reason."""
    if result.status != "graded":
        yield result.status.capitalize(), result.cause
    if result.late:
        cost = f" Penalty: {result.penalty:g}." if result.penalty else ""
        yield "Late", result.late_reason + cost
    lists = {
        "Repaired": " ".join(result.repairs),
        "Timed out": ", ".join(result.timed_out),
        "Flagged": " ".join(result.flags),
        "Unmarked": ", ".join(result.unmarked),
        "Notes on files": " ".join(result.notes),
    }
    yield from ((heading, detail) for heading, detail in lists.items() if detail)

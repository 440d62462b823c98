"""Write term.csv and term.html: every student across every graded assignment."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import write_atomically
from cvteach.course.common.layout import Course
from cvteach.course.common.results import Result
from cvteach.course.export.cells import as_text, write_number, write_table
from cvteach.course.export.spelling import name_key, words
from cvteach.course.record import graded_lessons, open_gradebook
from cvteach.course.report.pages import render
from cvteach.course.report.publish import load_results
from cvteach.course.roster import Person, Roster, Sender, load_roster

LOW = 0.5
FALL = 0.25
# These number their students anew for each assignment.
_RENUMBERING = ("Moodle", "Brightspace")


@dataclass(frozen=True)
class TermResult(Sender):
    """One student's result on one assignment. `share` is of the points that have been marked."""

    status: str
    score: float | None
    share: float | None
    late: bool
    unmarked: bool
    mistakes: frozenset[str]


@dataclass
class Standing:
    """A student's `work` so far, by assignment, in the order of `lessons`."""

    person: Person
    lessons: list[str]
    work: dict[str, TermResult] = field(default_factory=dict)

    @property
    def total(self) -> float:
        """The points so far."""
        return round(sum(work.score or 0.0 for work in self.work.values()), 6)

    @property
    def missing(self) -> list[str]:
        """The assignments for which they sent nothing."""
        return [lesson for lesson in self.lessons if lesson not in self.work]

    @property
    def behind(self) -> list[str]:
        """Each sign that they are falling behind."""
        shares = [work.share for work in self.work.values() if work.share is not None]
        signs = [f"Sent nothing for {', '.join(self.missing)}."] if self.missing else []
        if ungraded := [lesson for lesson, work in self.work.items() if work.score is None]:
            signs.append(f"Nothing could be graded for {', '.join(ungraded)}.")
        if shares and fmean(shares) < LOW:
            signs.append(f"Averages {fmean(shares):.0%}.")
        if shares[1:] and fmean(shares[:-1]) - shares[-1] >= FALL:
            signs.append(f"Fell from {fmean(shares[:-1]):.0%} to {shares[-1]:.0%}.")
        return signs

    @property
    def repeated(self) -> list[str]:
        """The mistakes that they made in more than one assignment."""
        made = Counter(title for work in self.work.values() for title in work.mistakes)
        return sorted(title for title, count in made.items() if count > 1)


@dataclass(frozen=True)
class Term:
    """Each assignment's points possible, everyone's standing, and where the two files are."""

    possible: dict[str, float]
    standings: list[Standing]
    folder: Path

    def persistent(self) -> list[tuple[str, Counter[str], list[Standing]]]:
        """Each mistake seen in several assignments: how many made it in each, and who did again."""
        made: dict[str, Counter[str]] = defaultdict(Counter)
        again = defaultdict(list)
        for standing in self.standings:
            for lesson, work in standing.work.items():
                for title in work.mistakes:
                    made[title][lesson] += 1
            for title in standing.repeated:
                again[title].append(standing)
        found = [(title, counts, again[title]) for title, counts in made.items() if len(counts) > 1]
        return sorted(found, key=lambda each: (-len(each[2]), -each[1].total(), each[0]))

    def mean(self, lesson: str) -> float | None:
        """The mean score of those who have one."""
        work = (standing.work.get(lesson) for standing in self.standings)
        scores = [each.score for each in work if each and each.score is not None]
        return fmean(scores) if scores else None


def write_term(course: Course) -> Term:
    """Bring results/term.csv and results/term.html up to date. Lock the course first."""
    roster = load_roster(course)
    with open_gradebook(course) as db:
        lessons = sorted(graded_lessons(db), key=_in_order)
    possible: dict[str, float] = {}
    found: dict[str, list[TermResult]] = defaultdict(list)
    for lesson in lessons:
        for result in load_results(course, lesson):
            possible[lesson] = result.max_score
            found[lesson].append(_work(result))
    if not possible:
        raise CourseError("Nothing is graded yet. Run `cvteach grade LESSON PATH` first.")
    standings = {p: Standing(p, list(possible)) for p in (roster.people if roster else ())}
    for lesson, work, person in _owners(found, roster):
        standings.setdefault(person, Standing(person, list(possible))).work[lesson] = work
    ordered = sorted(standings.values(), key=lambda s: words(s.person.name or s.person.id))
    term = Term(possible, ordered, course.results(""))
    write_atomically(term.folder / "term.csv", write_table([_row(term, each) for each in ordered]))
    page = render("term.html", term=term, course=course.root.name, low=LOW, fall=FALL)
    write_atomically(term.folder / "term.html", b"".join(page))
    return term


def _in_order(lesson: str) -> list[str]:
    """So that hw2 comes before hw10."""
    return [word.zfill(12) if word.isdigit() else word for word in words(lesson)]


def _work(result: Result) -> TermResult:
    marked = sum(each.max_score for each in result.questions if each.score is not None)
    return TermResult(
        result.student,
        result.name,
        result.platform,
        result.username,
        result.status,
        result.score,
        share=result.score / marked if result.score is not None and marked else None,
        late=result.late,
        unmarked=bool(result.unmarked),
        mistakes=frozenset(each.mistake.title for each in result.questions if each.mistake),
    )


def _owners(
    found: dict[str, list[TermResult]], roster: Roster | None
) -> Iterator[tuple[str, TermResult, Person]]:
    """Whoever is not listed goes by id, or by name where ids change and no one shares it."""
    counts = Counter((lesson, name_key(w.name)) for lesson in found for w in found[lesson])
    namesakes = {name for (_, name), count in counts.items() if count > 1}
    unlisted: dict[tuple[str, str], Person] = {}
    for lesson, everyone in found.items():
        listed = roster.identify(everyone) if roster else {}
        for work in everyone:
            name = name_key(work.name)
            if work.platform not in _RENUMBERING:
                same = ("", work.student)
            else:
                same = (name, work.student if name in namesakes else "")
            person = Person(work.student, work.name, "", ())
            yield lesson, work, listed.get(work.student) or unlisted.setdefault(same, person)


def _row(term: Term, standing: Standing) -> dict[str, str]:
    person, work, out_of = standing.person, standing.work, sum(term.possible.values())
    scores = {name: work[name].score if name in work else None for name in term.possible}
    summary = {
        "total": write_number(standing.total),
        "max_total": write_number(out_of),
        "percent": write_number(round(100 * standing.total / out_of, 1)) if out_of else "",
        "missing": "; ".join(standing.missing),
        "late": "; ".join(name for name in work if work[name].late),
        "unmarked": "; ".join(name for name in work if work[name].unmarked),
        "behind": " ".join(standing.behind),
        "repeated_mistakes": "; ".join(standing.repeated),
    }
    row = {"student": person.id, "name": person.name, "group": person.group}
    for name, score in scores.items():
        heading = f"{name} (score)" if name in row | summary else as_text(name)
        row[heading] = "" if score is None else write_number(score)
    return {heading: as_text(cell) for heading, cell in (row | summary).items()}

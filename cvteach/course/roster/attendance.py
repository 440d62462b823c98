"""Hold one assignment's submissions against the class list.

A group's submission is graded and marked once. Its members get their copies here, whenever results
are published, so a change to the list needs no regrading.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from cvteach.course.collect.ids import plain_id
from cvteach.course.collect.platforms import moodle_feedback_name
from cvteach.course.common.files import write_atomically
from cvteach.course.common.layout import Course
from cvteach.course.common.results import Result
from cvteach.course.export.gradebook import GROUP_WORDS, read_gradebook
from cvteach.course.export.match import Sender, match
from cvteach.course.export.spelling import key, words
from cvteach.course.roster.people import Person, Roster, load_roster, read_roster

_WORKSHEET = "worksheet.csv"
_NO_FEEDBACK = (
    "This seems to be a team, whose number Moodle would take for a student's. "
    "Its feedback joins feedback.zip when you export to the grading worksheet."
)


@dataclass
class Attendance:
    """Who gets each submission's mark, and who gets none. Submissions go by their `student`.

    `shared` gives each member of a group under the id by which they get its mark. It has nobody
    for a submission that another of the group's has replaced. `unknown` submissions are nobody's on
    the list, `teams` may be Moodle teams', and `missing` says why a person has no mark.
    """

    shared: dict[str, list[tuple[Person, Sender]]] = field(default_factory=dict)
    own: dict[str, Person] = field(default_factory=dict)
    unknown: dict[str, str] = field(default_factory=dict)
    teams: set[str] = field(default_factory=set)
    missing: dict[Person, str] = field(default_factory=dict)

    def shares(self, result: Result) -> list[Result]:
        """A submission's result, once for each student who gets it."""
        if result.student not in self.shared:
            return [replace(result, return_as="") if result.student in self.teams else result]
        copies = []
        # A team's number must never go back to Moodle. Elsewhere one page serves the whole group.
        return_as = "" if result.student in self.teams else result.return_as
        for person, member in self.shared[result.student]:
            if member.platform == "Moodle":
                return_as = moodle_feedback_name(member.name or "Participant", member.student)
            notes = (f"This is the work of the group {person.group}.", *result.notes)
            copies.append(replace(result, **vars(member), return_as=return_as, notes=notes))
            return_as = ""
        return copies

    def notices(self) -> dict[str, dict[str, str]]:
        """What the instructor should know, under headings, by person, submission or group."""
        return {
            "Sent nothing": {str(person): why for person, why in self.missing.items()},
            "Not matched to the class list": self.unknown,
            "Left out of feedback.zip": dict.fromkeys(
                sorted(self.teams - set(self.shared)), _NO_FEEDBACK
            ),
            "Groups that share a mark": {
                self.group_of(student): ", ".join(p.name or p.id for p, _ in members)
                for student, members in self.shared.items()
                if members
            },
        }

    def group_of(self, student: str) -> str:
        """The group whose members get a submission's mark, if one does."""
        return next((person.group for person, _ in self.shared.get(student, ())), "")

    def aliases(self, student: str) -> list[str]:
        """All that the list calls those who get a submission's mark, and their group."""
        if student in self.shared:
            return [n for p, _ in self.shared[student] for n in (p.group, p.name, *p.ids) if n]
        return [*self.own[student].ids, self.own[student].name] if student in self.own else []


def attendance_for(course: Course, lesson: str, results: Sequence[Result]) -> Attendance:
    """By the lesson's own worksheet of teams if it has one, or else by the course's class list."""
    worksheet = course.results(lesson) / _WORKSHEET
    roster = read_roster(worksheet) if worksheet.exists() else load_roster(course)
    found = Attendance()
    named = _named_after_groups(roster, results) if roster else {}
    if roster:
        _match_people(found, roster, [r for r in results if r.student not in named])
        _share(found, roster, results, named)
    moodle = [result for result in results if result.platform == "Moodle"]
    strangers = sum(result.student in found.unknown for result in moodle)
    if named or 2 * strangers > len(moodle) or _are_teams({result.name for result in moodle}):
        found.teams = {result.student for result in moodle if result.student not in found.own}
    return found


def keep_team_worksheet(course: Course, lesson: str, path: Path, results: Sequence[Result]) -> None:
    """Keep a Moodle worksheet if it says who is in these teams, or that they are not teams."""
    if not read_gradebook(path).worksheet:
        return
    roster, found = read_roster(path), attendance_for(course, lesson, results)
    unshared = found.teams - set(found.shared)
    doubted = [Sender.of(result) for result in results if result.student in unshared]
    if _named_after_groups(roster, results) or match(doubted, roster.book).sure:
        write_atomically(course.results(lesson) / _WORKSHEET, path.read_bytes())


def _are_teams(names: set[str]) -> bool:
    """Whether Moodle's folders seem to be named after teams. A person has two names there."""
    # Before Moodle gave a team one folder, each member had their own: `<Team>-<Full Name>`.
    names = {name for name in names if not re.search(r"\S-\S+ \S", name)}
    impersonal = sum(bool(re.fullmatch(r"(?ai)\w+|the .*", name)) for name in names)
    called_so = any(not GROUP_WORDS.isdisjoint(words(name)) for name in names)
    return called_so or 2 * impersonal > max(len(names), 2)


def _named_after_groups(roster: Roster, results: Sequence[Result]) -> dict[str, str]:
    """The key of the group that each submission is named after, if one is."""
    personal = {key(each) for person in roster.people for each in (person.name, *person.ids)}
    groups = {key(person.group) for person in roster.people} - personal - {""}
    return {r.student: named for r in results if (named := key(r.name or r.student)) in groups}


def _match_people(found: Attendance, roster: Roster, results: Sequence[Result]) -> None:
    matches = match(list(map(Sender.of, results)), roster.book, any_assignment=True)
    found.own = {sender.student: roster.people[row] for sender, row in matches.sure.items()}
    found.unknown = {s.student: f"{s.name or s.student} fits no one." for s in matches.absent}
    for sender, rows in matches.doubtful.items():
        people = [roster.people[row] for row in sorted(rows)]
        found.unknown[sender.student] = f"This may be {' or '.join(map(str, people))}."
        found.missing |= dict.fromkeys(people, f"May have sent the work of {sender}.")


def _share(
    found: Attendance, roster: Roster, results: Sequence[Result], named: dict[str, str]
) -> None:
    """Give each group's one submission to the members who have no graded work of their own."""
    members, sent = defaultdict(list), defaultdict(list)
    for row, person in enumerate(roster.people):
        members[key(person.group)].append(row)
    for result in results:
        sender = found.own.get(result.student)
        if group := named.get(result.student) or (sender and key(sender.group)):
            sent[group].append(result)
    # The list's groups last all term, but not every assignment is done in them.
    counts = [len(work) for group, work in sent.items() if len(members[group]) > 1]
    in_groups = bool(named) or 2 * counts.count(1) >= len(counts)
    ids = {platform: roster.book.ids_on(platform) for platform in {r.platform for r in results}}
    for group, work in sent.items() if in_groups else ():
        if (chosen := _group_s_own(work, named)) is None:
            reason = f"Their group sent {len(work)} submissions, and each counts for its sender."
            found.missing |= {roster.people[row]: reason for row in members[group]}
        elif len(members[group]) > 1 or chosen.student in named:
            apart = [r for r in work if r is not chosen and r.student not in named and _graded(r)]
            found.shared |= {r.student: [] for r in work if r not in apart}
            taken = {found.own[result.student] for result in apart}
            found.shared[chosen.student] = [
                (roster.people[row], _member(roster.people[row], chosen.platform, row, ids))
                for row in members[group]
                if roster.people[row] not in taken
            ]
    have = {*found.own.values(), *(p for shared in found.shared.values() for p, _ in shared)}
    found.missing = {p: found.missing.get(p, "") for p in roster.people if p not in have}


def _group_s_own(work: list[Result], named: dict[str, str]) -> Result | None:
    """The latest that bears the group's name, or else the only one that could be graded."""
    if under_its_name := [result for result in work if result.student in named]:
        # Canvas files a group's work under whichever member sent it, and numbers its uploads.
        return max(under_its_name, key=lambda r: [*map(int, re.findall(r"\d+", r.return_as)[-1:])])
    graded = [result for result in work if _graded(result)] or work
    return graded[0] if len(graded) == 1 else None


def _graded(result: Result) -> bool:
    return result.status == "graded"


def _member(person: Person, platform: str, row: int, ids: dict[str, list[str]]) -> Sender:
    """A member as that platform knows them, or as the list does if it has no id of theirs there."""
    if ids[platform] and ids[platform][row]:
        return Sender(plain_id(ids[platform][row]), person.name, platform, "")
    return Sender(plain_id(person.id), person.name, "plain", "")

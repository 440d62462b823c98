"""Group answers that share too much of what is rare: with each other, or with a public answer.

Answers with the same fingerprints are one form. A fingerprint weighs 1 where only two forms have
it, and less the more forms do, so the natural way to write something weighs little while a hundred
pastes do not make a paste look natural. Each form is compared with only a few others, found
through its rarest fingerprints, so the time grows in step with the class.
"""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cvteach.checks.engine.help import Code, Text, worked_answers
from cvteach.course.common.results import Result
from cvteach.course.repair.read import UnreadableError, read_cells
from cvteach.course.report.fingerprints import fingerprints
from cvteach.course.report.pages import clip

EXCERPT = 3_000
_PROBES, _CANDIDATES, _INDEXED = 24, 3, 8


class Least(NamedTuple):
    """The least weight that two answers must share, outright and as a part of the lighter one."""

    weight: float
    share: float


CODE, PROSE = Least(22, 0.8), Least(12, 0.45)


class Sent(NamedTuple):
    """One student's answer to one question. A public answer has no student."""

    student: str
    name: str
    text: str


@dataclass
class Likeness:
    """Answers to one question that are all like the first."""

    title: str
    written: bool
    entries: list[Sent]

    @property
    def public(self) -> bool:
        return not self.entries[0].student

    @property
    def students(self) -> list[Sent]:
        return self.entries[self.public :]

    def note(self, student: str) -> str:
        """What grades.csv says of one of its students."""
        if self.public:
            return f"{self.title} is like the public answer."
        others = [each.student for each in self.entries[:4] if each.student != student][:3]
        more = len(self.entries) - 1 - len(others)
        rest = f" and {more} more" if more else ""
        return f"{self.title} is like that of {', '.join(others)}{rest}."


Forms = dict[bytes, list[Sent]]


class Similar:
    """A class's answers. What stands in the `handout` was given, and counts for nothing."""

    def __init__(self, handout: Iterable[str] = ()) -> None:
        self._questions: dict[tuple[str, str, bool], Forms] = {}
        self._given = {
            mark
            for text in handout
            for prose in (True, False)
            for mark in fingerprints(text, prose)
        }

    def add(self, result: Result) -> None:
        """Take in one student's answers. One that several tests share counts once."""
        for question in {each.answer: each for each in reversed(result.questions)}.values():
            key = (question.notebook, question.title, question.written)
            if key not in self._questions:
                self._questions[key] = self._public(question.written)
            entry = Sent(result.student, result.name, clip(question.answer, EXCERPT))
            form = self._form(question.answer, question.written)
            self._questions[key].setdefault(form, []).append(entry)

    def groups(self) -> list[Likeness]:
        """Those with a public answer first, then the largest."""
        found = [
            Likeness(title, written, entries)
            for (_, title, written), forms in self._questions.items()
            for entries in _alike(forms, PROSE if written else CODE)
        ]
        return sorted(found, key=lambda group: (not group.public, -len(group.entries)))

    def _public(self, prose: bool) -> Forms:
        """Every built-in answer, so that it is found whatever an instructor calls the question."""
        texts = (text for text in _public_answers() if isinstance(text, Code) != prose)
        return {self._form(text, prose): [Sent("", "", text)] for text in texts}

    def _form(self, text: str, prose: bool) -> bytes:
        marks = fingerprints(text, prose)
        return array("q", [mark for mark in marks if mark not in self._given]).tobytes()


def handed_out(folder: Path) -> Iterator[str]:
    """The text of each cell in a handout, with code that is quoted in prose set apart."""
    for notebook in folder.glob("*.ipynb"):
        with suppress(UnreadableError):
            for cell in read_cells(notebook):
                yield from re.split(r"```\w*", cell.source)


def notes_on(groups: Iterable[Likeness]) -> dict[str, str]:
    """What grades.csv says of each student who is in a group."""
    notes = defaultdict(list)
    for group in groups:
        for entry in group.students:
            notes[entry.student].append(group.note(entry.student))
    return {student: " ".join(sentences) for student, sentences in notes.items()}


@cache
def _public_answers() -> list[Text]:
    return list(worked_answers().values())


def _alike(forms: Forms, least: Least) -> Iterator[list[Sent]]:
    """Each form joins the earlier one that it is most like, or starts a group of its own."""
    counts = Counter(mark for form in forms for mark in array("q", form))
    rarity = {n: 1 - math.log(max(n - 1, 1), len(forms) + 1) for n in set(counts.values())}

    def weight(marks: Iterable[int]) -> float:
        return sum(rarity[counts[mark]] for mark in marks)

    groups: Forms = {}
    index = defaultdict[int, list[bytes]](list)
    for form, entries in forms.items():
        marks = array("q", form)
        public = not entries[0].student
        # Among many pairs of students some agree by chance. Few match one given answer exactly.
        if (own := len(marks) if public else weight(marks)) < least.weight:
            continue
        shared = sorted((mark for mark in marks if counts[mark] > 1), key=counts.__getitem__)
        votes = Counter(first for mark in shared[:_PROBES] for first in index[mark])
        for first, _ in () if public else votes.most_common(_CANDIDATES):
            theirs = array("q", first)
            common = weight(set(shared).intersection(theirs))
            if common >= max(least.weight, least.share * min(own, weight(theirs))):
                groups[first] += entries
                break
        else:
            groups[form] = list(entries)
            for mark in shared:
                if len(index[mark]) < _INDEXED:
                    index[mark].append(form)
    return (entries for entries in groups.values() if len(entries) > 1)

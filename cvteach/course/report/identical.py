"""Find longer answers that are the same text as the public solution's, or as each other's."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from cvteach.course.common.results import MarkedQuestion
from cvteach.course.report.pages import clip

# Shorter answers agree by chance. Counted without spaces, comments and docstrings.
LONGER = 120
_EXCERPT = 1_000
_NOT_CODE = re.compile(r'""".*?"""|\'\'\'.*?\'\'\'|#[^\n]*', re.DOTALL)

Who = TypeVar("Who")


@dataclass
class Group(Generic[Who]):
    """The students who gave one answer."""

    title: str
    public: bool
    answer: str
    students: list[Who]


@dataclass
class Identical(Generic[Who]):
    """Keeps a digest of each answer, and an answer's text only once it has been seen twice."""

    groups: dict[bytes, Group[Who]] = field(default_factory=dict)
    _first: dict[bytes, Who] = field(default_factory=dict)

    def add(self, who: Who, questions: tuple[MarkedQuestion, ...]) -> None:
        """Take in one student's answers. One that several tests share counts once."""
        answers = {_digest(q): q for q in reversed(questions) if is_longer(q)}
        for digest, question in answers.items():
            if digest in self.groups:
                self.groups[digest].students.append(who)
            elif question.answer_is_public or digest in self._first:
                earlier = [self._first.pop(digest)] if digest in self._first else []
                self.groups[digest] = Group(
                    question.title,
                    question.answer_is_public,
                    clip(question.answer, _EXCERPT),
                    [*earlier, who],
                )
            else:
                self._first[digest] = who


def is_longer(question: MarkedQuestion) -> bool:
    """Whether an answer is the student's own work and long enough for a likeness to be of note.

    >>> is_longer(MarkedQuestion("04", "a", "a", False, 1, 1, "passed", answer="return x"))
    False
    """
    text = question.answer if question.written else _NOT_CODE.sub("", question.answer)
    return question.outcome != "unattempted" and len("".join(text.split())) >= LONGER


def _digest(question: MarkedQuestion) -> bytes:
    lines = filter(None, map(str.rstrip, question.answer.splitlines()))
    text = question.id if question.answer_is_public else "\n".join(lines)
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).digest()

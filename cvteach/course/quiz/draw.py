"""Draw a quiz: the same questions for everyone, in versions with different numbers."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.random import Generator

from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import digest_of
from cvteach.questions import markup
from cvteach.questions.catalogue import standalone
from cvteach.questions.question import Posed, Question

_PATIENCE = 8


@dataclass(frozen=True)
class Quiz:
    """`pools` holds each question's versions. `title` tells quizzes apart, and hides the `seed`."""

    title: str
    seed: int
    pools: dict[str, list[Posed]]


def draw_quiz(lessons: Sequence[str], versions: int, seed: int | None) -> Quiz:
    """Students have the questions too, so the seed is a secret one unless it is given."""
    seed = secrets.randbits(64) if seed is None else seed
    try:
        questions = standalone(lessons)
    except ValueError as error:
        raise CourseError(str(error)) from error
    pools = {
        question.name: list(islice(_varied(question, np.random.default_rng([seed, i])), versions))
        for i, question in enumerate(questions)
    }
    names = ", ".join(dict.fromkeys(lessons))
    return Quiz(f"Quiz {digest_of({}, seed, names)[:4].upper()} on {names}", seed, pools)


def _varied(question: Question, rng: Generator) -> Iterator[Posed]:
    """Versions without end. One that has been seen is drawn again, a few times at most."""
    seen: set[object] = set()
    while True:
        for _ in range(_PATIENCE):
            version = question.version(int(rng.integers(2**63)))
            picture = version.problem.picture and markup.described(version.problem.picture)
            looks = version.problem.text, version.problem.right.text, picture
            if looks not in seen:
                break
        seen.add(looks)
        yield version

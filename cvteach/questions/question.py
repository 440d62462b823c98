"""What a question is made of. Its words are Markdown, with tables and code but no LaTeX."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import TypeVar
from zlib import crc32

import numpy as np
from numpy.random import Generator

from cvteach.plots.panel import Panel

T = TypeVar("T")
_MOST_DRAWS = 2000


@dataclass(frozen=True)
class Option:
    """One choice and its explanation. `mistake` is the id that the checks give the same slip."""

    text: str
    why: str
    mistake: str | None = None


@dataclass(frozen=True)
class Problem:
    """A question with its numbers filled in."""

    text: str
    right: Option
    wrong: Sequence[Option]
    picture: Panel | None = None


@dataclass(frozen=True)
class Posed:
    """A problem as it is put to someone: `options` is shuffled, and keyed by letter."""

    question: "Question"
    problem: Problem
    options: dict[str, Option]

    @property
    def key(self) -> str:
        """The right option's letter."""
        return next(letter for letter, o in self.options.items() if o is self.problem.right)


Draw = Callable[[Generator], Problem | None]


@dataclass(frozen=True)
class Question:
    """`draw` makes a problem, or None if its numbers do not suit. `exercises` share its idea.

    A prediction is about the next cell of its lesson, so reviews and quizzes leave it out.
    """

    name: str
    draw: Draw
    exercises: tuple[str, ...] = ()
    is_prediction: bool = False

    def version(self, seed: int) -> Posed:
        """Draw until no two options read alike, so that no mistake gives the right answer."""
        rng = np.random.default_rng([seed, crc32(self.name.encode())])
        for _ in range(_MOST_DRAWS):
            if problem := self.draw(rng):
                options = [problem.right, *problem.wrong]
                if len({option.text for option in options}) == len(options):
                    options = shuffled(rng, options)
                    return Posed(self, problem, dict(zip(ascii_uppercase, options, strict=False)))
        raise ValueError(f"Question {self.name!r} never draws options that all differ.")


def question(*exercises: str) -> Callable[[Draw], Question]:
    """Make a question of a function that draws a problem. It takes the function's name.

    >>> @question("kfold_split")
    ... def fits(rng):
    ...     k = rng.integers(3, 11)
    ...     one = Option("1", "Each fold needs a model that has not seen it.")
    ...     return Problem(f"How many fits do {k} folds take?", Option(f"{k}", "One each."), [one])
    >>> sorted(fits.version(seed=0).options)
    ['A', 'B']
    """
    return lambda draw: Question(draw.__name__, draw, exercises)


def prediction(text: str, right: Option, *wrong: Option) -> Problem:
    """A problem about what the next cell will show. It is asked by the name of its variable."""
    return Problem(text, right, wrong)


def shuffled(rng: Generator, items: Iterable[T]) -> list[T]:
    """The items in a random order, with their types kept."""
    listed = list(items)
    return [listed[i] for i in rng.permutation(len(listed))]


def pick(rng: Generator, items: Iterable[T]) -> T:
    """One of the items, at random."""
    return shuffled(rng, items)[0]

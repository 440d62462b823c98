"""Exercises whose task differs from student to student.

A twist is one point on which tasks differ, such as the rule for ties. A version of an exercise
takes one option for each twist. The variants are the versions that are handed out, and the
lesson's own version is never among them.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product

from cvteach.checks.engine.exercise import Answer, Exercise, Mistake

Twist = Mapping[str, str]
"""The options that are handed out, each with the sentence that states it."""

NO_ID = "Type your student id in the cell at the top, run that cell, then run this one again."
OTHER_VERSION = Mistake(
    "other-version", "Missed a rule of the task", "Your code solves another version. Yours says:"
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Family:
    """All the versions of one exercise.

    build: takes an option for each twist, by name, and gives the exercise that judges it.
    answer: solves every version. The twists are its keyword-only arguments, and their defaults
        are the lesson's options. Its body uses them only as the conditions of `if`, and calls
        nothing that a notebook lacks, so that `cvteach preview` can write out one version.
    task: what every variant asks. `hints` must be true of them all too.
    """

    build: Callable[..., Exercise]
    answer: Answer
    task: str
    twists: Mapping[str, Twist]
    hints: Sequence[str]

    @cached_property
    def lesson(self) -> "Version":
        """The version in the lesson, whose answer is public."""
        options = dict(self.answer.__kwdefaults__ or {})
        return Version(**vars(self.build(**options)), family=self, options=options)

    @cached_property
    def variants(self) -> list["Version"]:
        """The versions that are handed out. Their order decides who gets which: keep it."""
        return [self._version(options) for options in product(*self.twists.values())]

    @cached_property
    def versions(self) -> list["Version"]:
        """The variants, the lesson's version, and those that are part one and part the other."""
        offered = ({**twist, self.lesson.options[name]: ""} for name, twist in self.twists.items())
        return [self._version(options) for options in product(*offered)]

    def _version(self, chosen: Iterable[str]) -> "Version":
        options = dict(zip(self.twists, chosen, strict=True))
        exercise = replace(
            self.build(**options),
            contract=f"{self.task}\n{self.state(options)}",
            reference=partial(self.answer, **options),
            hints=self.hints,
        )
        return Version(**vars(exercise), family=self, options=options)

    def state(self, options: Mapping[str, str]) -> str:
        """A line for each of these options that is handed out."""
        sentences = (self.twists[name].get(option) for name, option in options.items())
        return "".join(f"\n- {sentence}" for sentence in sentences if sentence)


@dataclass(frozen=True, kw_only=True)
class Version(Exercise):
    """One of a family of exercises. Unless it is the lesson's, `contract` is the whole task."""

    family: Family
    options: Mapping[str, str]

    def __str__(self) -> str:
        return f"{self.name} ({', '.join(self.options.values())})"


def plain_id(student: object) -> str:
    """An id as it is compared: without case or spaces.

    >>> plain_id(" AB 12 "), plain_id(1234)
    ('ab12', '1234')
    """
    return "".join(str(student).split()).casefold()


def variant_of(exercise: Exercise, assignment: str, student: object) -> Version:
    """The student's own version. Each exercise is drawn apart, so few students share them all."""
    if not isinstance(exercise, Version):
        raise ValueError(f"Exercise {exercise.name!r} has no variants; leave out `variant`.")
    key = "\n".join([assignment, exercise.name, plain_id(student)])
    digest = hashlib.sha256(key.encode(errors="replace")).digest()
    variants = exercise.family.variants
    return variants[int.from_bytes(digest) % len(variants)]


def other_version(exercise: Exercise, solves: Callable[[Exercise], bool]) -> Mistake | None:
    """The mistake of solving another version in place of this variant, with what differs."""
    if not isinstance(exercise, Version) or exercise is exercise.family.lesson:
        return None

    def missed(other: Version) -> dict[str, str]:
        return {name: own for name, own in exercise.options.items() if other.options[name] != own}

    for other in sorted(filter(missed, exercise.family.versions), key=lambda v: len(missed(v))):
        if solves(other):
            advice = OTHER_VERSION.advice + exercise.family.state(missed(other))
            return replace(OTHER_VERSION, advice=advice)
    return None

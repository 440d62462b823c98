"""Ask one question, or choose a few to review."""

import time
from collections.abc import Sequence

import numpy as np

from cvteach.checks.engine.catalogue import all_lessons
from cvteach.checks.engine.history import PastAnswer, history, to_review
from cvteach.checks.engine.progress_file import progress
from cvteach.questions.card import Card, Deck
from cvteach.questions.catalogue import by_lesson, find, standalone
from cvteach.questions.question import Posed

_WEEK = 7 * 24 * 3600
_JUST_MET = 0.05  # the weight of a question answered a moment ago; a week later it is 1
_OWN_MISTAKE = 15.0


def ask(name: str, *, seed: int | None = None) -> Card:
    """Show one question. Once you have answered it, asking again brings new numbers.

    >>> card = ask("fold_sizes", seed=0)
    >>> sorted(card.version.options)
    ['A', 'B', 'C', 'D']
    """
    question = find(name)
    if seed is None:
        seed = sum(outcome.name == name for outcome in history())
    return Card(question.version(seed))


def review(*lessons: str, size: int = 5, seed: int | None = None) -> Deck:
    """A few questions with new numbers, most likely on your mistakes and what you met long ago.

    They come from the `lessons` named, or else from those that you have reached.

    >>> len(review("04-kfold", size=3))
    3
    """
    if not isinstance(size, int | np.integer) or size < 1:
        raise ValueError(f"size={size!r} is no number of questions; choose 1 or more.")
    return Deck(map(Card, choose(lessons, size, seed)))


def choose(lessons: Sequence[str], size: int, seed: int | None) -> list[Posed]:
    """Draw a version of every question, and take a weighted sample of them."""
    rng, past = np.random.default_rng(seed), history()
    questions = standalone(lessons or _reached(past))
    versions = [question.version(int(rng.integers(2**32))) for question in questions]
    weights = np.array(_weights(versions, past))
    size = min(size, len(versions))
    chosen = rng.choice(len(versions), size, replace=False, p=weights / weights.sum())
    return [versions[i] for i in chosen]


def _reached(past: Sequence[PastAnswer]) -> list[str]:
    """The lessons up to the furthest one begun, or all of them if there is no record."""
    passed = progress()
    begun = {outcome.lesson for outcome in past}
    begun |= {x.name for x in all_lessons() if any(e.name in passed for e in x.exercises)}
    return [lesson for lesson in by_lesson() if not begun or lesson <= max(begun)]


def _weights(versions: Sequence[Posed], past: Sequence[PastAnswer]) -> list[float]:
    """A question gains for a slip on it or on its exercises, and again if it offers that slip."""
    last_met = {outcome.name: outcome.when for outcome in past}
    slips = to_review(past)
    names, mistakes = {slip.name for slip in slips}, {slip.mistake for slip in slips} - {None}

    def weight(version: Posed) -> float:
        question = version.question
        age = (time.time() - last_met.get(question.name, 0)) / _WEEK
        on_topic = not names.isdisjoint([question.name, *question.exercises])
        offered = any(option.mistake in mistakes for option in version.problem.wrong)
        return min(max(age, _JUST_MET), 1) + _OWN_MISTAKE * (on_topic + offered / 3)

    return [weight(version) for version in versions]

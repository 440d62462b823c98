"""Remember a learner's wrong answers to checks, and all their answers to questions.

`.cvteach/history.jsonl` in the work folder gains a line for each, so two open notebooks never
write over each other.
"""

import json
import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from cvteach.checks.engine.catalogue import all_lessons

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class PastAnswer:
    """One answer. `title` names its `mistake`, and `covers` the exercises that a question tests."""

    kind: Literal["check", "question", "prediction"]
    name: str
    lesson: str
    right: bool
    mistake: str | None = None
    title: str | None = None
    covers: Sequence[str] = ()
    when: float = field(default_factory=time.time)


def remember(outcome: PastAnswer) -> None:
    """Add to the history. A read-only folder must not turn an answer into an error."""
    if is_being_graded():
        return
    with suppress(OSError):
        state_folder().mkdir(exist_ok=True)
        with (state_folder() / "history.jsonl").open("a") as file:
            file.write(json.dumps({"format": FORMAT, "outcome": asdict(outcome)}) + "\n")


def history() -> list[PastAnswer]:
    """Every outcome, oldest first. A damaged line, or one in another format, is passed over."""
    outcomes = []
    with suppress(OSError):
        for line in (state_folder() / "history.jsonl").read_bytes().splitlines():
            with suppress(ValueError, TypeError, KeyError):
                if (stored := json.loads(line))["format"] == FORMAT:
                    outcomes.append(PastAnswer(**stored["outcome"]))
    return outcomes


def to_review(outcomes: Iterable[PastAnswer]) -> list[PastAnswer]:
    """The latest slip on each exercise and question, until a question on it is answered rightly.

    A wrong prediction is no slip: it is made before the lesson has taught the answer.
    """
    slips: dict[str, PastAnswer] = {}
    for outcome in outcomes:
        if outcome.right:
            for name in (outcome.name, *outcome.covers):
                slips.pop(name, None)
        elif outcome.kind != "prediction":
            slips[outcome.name] = outcome
    return list(slips.values())


def is_being_graded() -> bool:
    """Whether nbgrader runs this notebook, in which case nothing is to be remembered."""
    return os.environ.get("NBGRADER_EXECUTION") == "autograde"


def state_folder() -> Path:
    """A kernel starts beside its notebook, so a lesson's work folder is one level up."""
    here = Path.cwd()
    in_lesson = any(here.name == lesson.name for lesson in all_lessons())
    return (here.parent if in_lesson else here) / ".cvteach"

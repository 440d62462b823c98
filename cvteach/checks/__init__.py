"""Judge a learner's function by what it does, and say which mistake it made."""

import importlib

from cvteach.checks.engine.call import Call, compare
from cvteach.checks.engine.catalogue import all_lessons
from cvteach.checks.engine.exercise import Exercise, Mistake, Wrong
from cvteach.checks.engine.handout import summary, task
from cvteach.checks.engine.help import hint, solution
from cvteach.checks.engine.judging import assess
from cvteach.checks.engine.progress_file import progress
from cvteach.checks.engine.showing import NotYet, check, working
from cvteach.checks.engine.verdict import Verdict

__all__ = [
    "Call",
    "Exercise",
    "Mistake",
    "NotYet",
    "Verdict",
    "Wrong",
    "assess",
    "check",
    "compare",
    "hint",
    "progress",
    "solution",
    "summary",
    "task",
    "working",
]


def preload() -> None:
    """Load now all that checks load on first use, so that forked graders share it."""
    all_lessons()
    for module in ("psutil", "cvteach.plots.folds"):
        importlib.import_module(module)
    Verdict("wrong", "", draw=lambda ax: ax.set_title("fonts")).picture()

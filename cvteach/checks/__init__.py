"""Judge a learner's function by what it does, and say which mistake it made."""

from cvteach.checks.engine.call import Call, compare
from cvteach.checks.engine.exercise import Exercise, Mistake, Wrong
from cvteach.checks.engine.handout import summary, task
from cvteach.checks.engine.help import hint, solution
from cvteach.checks.engine.judging import assess
from cvteach.checks.engine.progress_file import progress
from cvteach.checks.engine.recorded import recorded, recorded_rng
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
    "recorded",
    "recorded_rng",
    "solution",
    "summary",
    "task",
    "working",
]

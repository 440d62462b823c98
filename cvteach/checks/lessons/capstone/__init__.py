"""The exercises of lesson 08: the capstone."""

from cvteach.checks.engine.exercise import Lesson
from cvteach.checks.lessons.capstone.baseline import MAJORITY_ERROR
from cvteach.checks.lessons.capstone.procedure import CHOOSE_AND_COMMIT

LESSON = Lesson("08-capstone", (MAJORITY_ERROR, CHOOSE_AND_COMMIT))

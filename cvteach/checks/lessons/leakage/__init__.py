"""The exercises of lesson 07: leakage."""

from cvteach.checks.engine.exercise import Lesson
from cvteach.checks.lessons.leakage.forward import FORWARD_SPLIT
from cvteach.checks.lessons.leakage.groups import GROUP_SPLIT
from cvteach.checks.lessons.leakage.nested import NESTED_CV_ERROR
from cvteach.checks.lessons.leakage.pipeline import PIPELINE_ERROR
from cvteach.checks.lessons.leakage.preparing import FILL_AND_SCALE

LESSON = Lesson(
    "07-leakage", (PIPELINE_ERROR, FILL_AND_SCALE, NESTED_CV_ERROR, GROUP_SPLIT, FORWARD_SPLIT)
)

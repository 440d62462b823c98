"""The exercises of lesson 01: validation."""

from cvteach.checks.engine.exercise import Lesson
from cvteach.checks.lessons.validation.curves import CHOOSE_DEGREE, VALIDATION_CURVE
from cvteach.checks.lessons.validation.final_exam import CHOOSE_AND_TEST
from cvteach.checks.lessons.validation.holdout import HOLDOUT_SPLIT
from cvteach.checks.lessons.validation.loss import MEAN_SQUARED_ERROR

LESSON = Lesson(
    "01-validation",
    (MEAN_SQUARED_ERROR, HOLDOUT_SPLIT, VALIDATION_CURVE, CHOOSE_DEGREE, CHOOSE_AND_TEST),
)

"""The exercises of lesson 03: leave-one-out cross-validation."""

from cvteach.checks.engine.exercise import Lesson
from cvteach.checks.lessons.loocv.loop import LOOCV_ERROR, LOOCV_PREDICTIONS
from cvteach.checks.lessons.loocv.shortcut import LEVERAGES, LOOCV_SHORTCUT

LESSON = Lesson("03-loocv", (LOOCV_ERROR, LOOCV_PREDICTIONS, LOOCV_SHORTCUT, LEVERAGES))

"""The exercises of lesson 02: bias and variance."""

from cvteach.checks.engine.exercise import Lesson
from cvteach.checks.lessons.bias_variance.decomposition import BIAS_AND_VARIANCE
from cvteach.checks.lessons.bias_variance.learning import LEARNING_CURVE
from cvteach.checks.lessons.bias_variance.regimes import BREAK_EVEN_SIZE, DIAGNOSE
from cvteach.checks.lessons.bias_variance.repeats import REPEATED_PREDICTIONS

LESSON = Lesson(
    "02-bias-variance",
    (REPEATED_PREDICTIONS, BIAS_AND_VARIANCE, DIAGNOSE, LEARNING_CURVE, BREAK_EVEN_SIZE),
)

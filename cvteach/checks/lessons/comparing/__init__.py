"""The exercises of lesson 10: comparing models."""

from cvteach.checks.engine.exercise import Lesson
from cvteach.checks.lessons.comparing.bootstrap import BOOTSTRAP_INTERVAL
from cvteach.checks.lessons.comparing.grouped import GROUPED_NESTED_ERROR
from cvteach.checks.lessons.comparing.out_of_bag import OUT_OF_BAG_ERROR
from cvteach.checks.lessons.comparing.pairs import CORRECTED_STANDARD_ERROR, FOLD_DIFFERENCES

LESSON = Lesson(
    "10-comparing",
    (
        FOLD_DIFFERENCES,
        CORRECTED_STANDARD_ERROR,
        BOOTSTRAP_INTERVAL,
        OUT_OF_BAG_ERROR,
        GROUPED_NESTED_ERROR,
    ),
)

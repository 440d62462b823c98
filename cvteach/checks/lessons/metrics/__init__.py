"""The exercises of lesson 09: metrics for classifiers."""

from cvteach.checks.engine.exercise import Lesson
from cvteach.checks.lessons.metrics.decisions import CONFUSION_COUNTS, THRESHOLD_BY_COST
from cvteach.checks.lessons.metrics.probabilities import AUC_FROM_RANKS, MEAN_LOG_LOSS
from cvteach.checks.lessons.metrics.scoring import SEARCH_PIPELINE

LESSON = Lesson(
    "09-metrics",
    (CONFUSION_COUNTS, THRESHOLD_BY_COST, AUC_FROM_RANKS, MEAN_LOG_LOSS, SEARCH_PIPELINE),
)

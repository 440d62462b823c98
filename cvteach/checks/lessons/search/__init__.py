"""The exercises of lesson 05: searching for good parameters."""

from cvteach.checks.engine.exercise import Lesson
from cvteach.checks.lessons.search.coordinate import COORDINATE_SEARCH
from cvteach.checks.lessons.search.fair import FAIR_SEARCH
from cvteach.checks.lessons.search.grid import GRID_SEARCH
from cvteach.checks.lessons.search.log_uniform import SAMPLE_LOG_UNIFORM
from cvteach.checks.lessons.search.random_draws import RANDOM_SEARCH
from cvteach.checks.lessons.search.zoom import COARSE_TO_FINE

LESSON = Lesson(
    "05-search",
    (
        FAIR_SEARCH,
        GRID_SEARCH,
        COORDINATE_SEARCH,
        SAMPLE_LOG_UNIFORM,
        RANDOM_SEARCH,
        COARSE_TO_FINE,
    ),
)

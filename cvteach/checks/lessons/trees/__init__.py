"""The exercises of lesson 06: trees that stop early."""

from cvteach.checks.engine.exercise import Lesson
from cvteach.checks.lessons.trees.counting import NODE_MISTAKES
from cvteach.checks.lessons.trees.depth import CHOOSE_DEPTH
from cvteach.checks.lessons.trees.growing import GROW_TREE
from cvteach.checks.lessons.trees.reduction import ERROR_REDUCTION
from cvteach.checks.lessons.trees.splitting import BEST_SPLIT
from cvteach.checks.lessons.trees.stopping import SHOULD_STOP

LESSON = Lesson(
    "06-trees", (NODE_MISTAKES, ERROR_REDUCTION, BEST_SPLIT, SHOULD_STOP, GROW_TREE, CHOOSE_DEPTH)
)

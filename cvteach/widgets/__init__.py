"""Explorers: pictures that follow a slider, and can run the learner's own functions.

explorers/  one file each: the question, its controls, and the scene for each setting
panels/     the pictures that only explorers draw; the others are in `cvteach.plots`
learner/    how they run and judge a learner's functions
shell/      the widget, controls and canvas that all of them share
data.py     the rows and models that they work on, simulated or the user's own
"""

from cvteach.widgets.explorers.bias_variance import bias_variance
from cvteach.widgets.explorers.complexity import complexity
from cvteach.widgets.explorers.coverage import coverage
from cvteach.widgets.explorers.estimate_quality import estimate_quality
from cvteach.widgets.explorers.fold_stepper import fold_stepper
from cvteach.widgets.explorers.leakage import leakage
from cvteach.widgets.explorers.learning_curves import learning_curves
from cvteach.widgets.explorers.search_race import search_race
from cvteach.widgets.explorers.split_lottery import split_lottery
from cvteach.widgets.explorers.threshold import threshold
from cvteach.widgets.explorers.tree import tree
from cvteach.widgets.explorers.winners_curse import winners_curse

__all__ = [
    "bias_variance",
    "complexity",
    "coverage",
    "estimate_quality",
    "fold_stepper",
    "leakage",
    "learning_curves",
    "search_race",
    "split_lottery",
    "threshold",
    "tree",
    "winners_curse",
]

"""The exercises of lesson 04: K-fold cross-validation."""

from cvteach.checks.engine.exercise import Lesson
from cvteach.checks.lessons.kfold.choice import ONE_STANDARD_ERROR_CHOICE
from cvteach.checks.lessons.kfold.estimate import CV_ERROR
from cvteach.checks.lessons.kfold.folds import KFOLD_SPLIT

LESSON = Lesson("04-kfold", (KFOLD_SPLIT, CV_ERROR, ONE_STANDARD_ERROR_CHOICE))

"""Every exercise's answer as a plain function, with no input checks and no shortcuts.

There is a module for each lesson. The checks compare with these functions, and the lessons' answer
cells are made from them by `scripts/make_exercises.py`.

>>> from cvteach import reference
>>> reference.one_standard_error_choice([9, 5, 4], [1, 1, 2])
1
"""

from cvteach.reference.bias_variance import (
    bias_and_variance,
    break_even_size,
    diagnose,
    learning_curve,
    repeated_predictions,
)
from cvteach.reference.capstone import choose_and_commit, majority_error
from cvteach.reference.comparing import (
    bootstrap_interval,
    corrected_standard_error,
    fold_differences,
    grouped_nested_error,
    out_of_bag_error,
)
from cvteach.reference.kfold import cv_error, kfold_split, one_standard_error_choice
from cvteach.reference.leakage import (
    fill_and_scale,
    forward_split,
    group_split,
    nested_cv_error,
    pipeline_error,
)
from cvteach.reference.loocv import leverages, loocv_error, loocv_predictions, loocv_shortcut
from cvteach.reference.metrics import (
    auc_from_ranks,
    confusion_counts,
    mean_log_loss,
    search_pipeline,
    threshold_by_cost,
)
from cvteach.reference.search import (
    coarse_to_fine,
    coordinate_search,
    fair_search,
    grid_search,
    random_search,
    sample_log_uniform,
)
from cvteach.reference.trees import (
    best_split,
    choose_depth,
    error_reduction,
    grow_tree,
    node_mistakes,
    should_stop,
)
from cvteach.reference.validation import (
    choose_and_test,
    choose_degree,
    holdout_split,
    mean_squared_error,
    validation_curve,
)

__all__ = [
    "auc_from_ranks",
    "best_split",
    "bias_and_variance",
    "bootstrap_interval",
    "break_even_size",
    "choose_and_commit",
    "choose_and_test",
    "choose_degree",
    "choose_depth",
    "coarse_to_fine",
    "confusion_counts",
    "coordinate_search",
    "corrected_standard_error",
    "cv_error",
    "diagnose",
    "error_reduction",
    "fair_search",
    "fill_and_scale",
    "fold_differences",
    "forward_split",
    "grid_search",
    "group_split",
    "grouped_nested_error",
    "grow_tree",
    "holdout_split",
    "kfold_split",
    "learning_curve",
    "leverages",
    "loocv_error",
    "loocv_predictions",
    "loocv_shortcut",
    "majority_error",
    "mean_log_loss",
    "mean_squared_error",
    "nested_cv_error",
    "node_mistakes",
    "one_standard_error_choice",
    "out_of_bag_error",
    "pipeline_error",
    "random_search",
    "repeated_predictions",
    "sample_log_uniform",
    "search_pipeline",
    "should_stop",
    "threshold_by_cost",
    "validation_curve",
]

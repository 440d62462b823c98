"""Cross-validation, model selection and search, written to be read.

`import cvteach as cv` loads numpy alone. Plots, checks and explorers load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cvteach import core, datasets
from cvteach.core import *  # noqa: F403

if TYPE_CHECKING:
    from cvteach import reference as reference
    from cvteach import widgets as widgets
    from cvteach.checks import *  # noqa: F403
    from cvteach.course.study.backup import restore_work as restore_work
    from cvteach.course.study.backup import save_work as save_work
    from cvteach.plots import plot as plot
    from cvteach.questions import ask as ask
    from cvteach.questions import review as review

_FROM_CHECKS = (
    *("Exercise", "Mistake", "Verdict", "Wrong"),
    *("assess", "check", "hint", "progress", "solution", "summary", "task", "working"),
)
# Answers whose names the library does not use itself, so that `cv.kfold_split??` finds them.
_ANSWERS = (
    *("mean_squared_error", "holdout_split", "choose_degree", "choose_and_test"),
    *("repeated_predictions", "bias_and_variance", "break_even_size", "loocv_error"),
    *("loocv_predictions", "leverages", "loocv_shortcut", "kfold_split", "cv_error"),
    *("one_standard_error_choice", "fair_search", "sample_log_uniform", "node_mistakes"),
    *("error_reduction", "best_split", "should_stop", "grow_tree", "choose_depth"),
    *("pipeline_error", "fill_and_scale", "nested_cv_error", "group_split", "forward_split"),
    *("majority_error", "choose_and_commit"),
    *("confusion_counts", "threshold_by_cost", "auc_from_ranks", "mean_log_loss"),
    *("search_pipeline", "fold_differences", "corrected_standard_error", "bootstrap_interval"),
    *("out_of_bag_error", "grouped_nested_error"),
)
_ON_FIRST_USE = {"plot": "plots", "ask": "questions", "review": "questions"}
_ON_FIRST_USE |= dict.fromkeys(_FROM_CHECKS, "checks")
_ON_FIRST_USE |= dict.fromkeys(("save_work", "restore_work"), "course.study.backup")

__all__ = ["datasets"]
__all__ += core.__all__

if not TYPE_CHECKING:  # a type checker would let `__getattr__` excuse any misspelt name
    __all__ += _ON_FIRST_USE

    def __getattr__(name: str) -> Any:
        if name in ("reference", "widgets"):
            return import_module(f"cvteach.{name}")
        if name in _ANSWERS:
            return getattr(import_module("cvteach.reference"), name)
        if name in _ON_FIRST_USE:
            return getattr(import_module(f"cvteach.{_ON_FIRST_USE[name]}"), name)
        raise AttributeError(f"module 'cvteach' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "reference", "widgets"]

"""The reference library. Start reading at `splits`, then `validation`, then `search.strategies`."""

from cvteach.core.comparison import PairedDifference, paired_difference
from cvteach.core.curves import LearningCurve, ValidationCurve, learning_curve, validation_curve
from cvteach.core.diagnosis import Diagnosis, diagnose
from cvteach.core.estimator import fresh_copy
from cvteach.core.losses import auc_error, balanced_error, log_loss, misclassification, mse
from cvteach.core.models.chain import Chain
from cvteach.core.models.cleaning import Impute, OneHot
from cvteach.core.models.descent import GradientDescent, Logistic
from cvteach.core.models.linear import Polynomial, Ridge
from cvteach.core.models.majority import Majority
from cvteach.core.models.neighbours import Neighbours, NeighbourVote
from cvteach.core.models.steps import Powers, SelectBest, Standardise
from cvteach.core.nested import NestedResult, nested_cv
from cvteach.core.scoring import CVResult
from cvteach.core.search.spaces import Choice, Integer, LogUniform, Uniform
from cvteach.core.search.strategies import (
    coarse_to_fine,
    coordinate_search,
    grid_search,
    random_search,
    successive_halving,
)
from cvteach.core.search.trials import SearchResult, Trial
from cvteach.core.simulation import BiasVariance, EstimateQuality, bias_variance, estimate_quality
from cvteach.core.splits import (
    Folds,
    Split,
    ThreeWaySplit,
    forward_splits,
    group_kfold,
    holdout,
    kfold,
    leave_one_out,
    repeated_kfold,
    stratified_holdout,
    stratified_kfold,
    train_validation_test,
)
from cvteach.core.tree import Node, Tree
from cvteach.core.validation import cross_validate, loocv, one_standard_error

__all__ = [
    "BiasVariance",
    "CVResult",
    "Chain",
    "Choice",
    "Diagnosis",
    "EstimateQuality",
    "Folds",
    "GradientDescent",
    "Impute",
    "Integer",
    "LearningCurve",
    "LogUniform",
    "Logistic",
    "Majority",
    "NeighbourVote",
    "Neighbours",
    "NestedResult",
    "Node",
    "OneHot",
    "PairedDifference",
    "Polynomial",
    "Powers",
    "Ridge",
    "SearchResult",
    "SelectBest",
    "Split",
    "Standardise",
    "ThreeWaySplit",
    "Tree",
    "Trial",
    "Uniform",
    "ValidationCurve",
    "auc_error",
    "balanced_error",
    "bias_variance",
    "coarse_to_fine",
    "coordinate_search",
    "cross_validate",
    "diagnose",
    "estimate_quality",
    "forward_splits",
    "fresh_copy",
    "grid_search",
    "group_kfold",
    "holdout",
    "kfold",
    "learning_curve",
    "leave_one_out",
    "log_loss",
    "loocv",
    "misclassification",
    "mse",
    "nested_cv",
    "one_standard_error",
    "paired_difference",
    "random_search",
    "repeated_kfold",
    "stratified_holdout",
    "stratified_kfold",
    "successive_halving",
    "train_validation_test",
    "validation_curve",
]

"""Training and validation error against a parameter, and against the number of training rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cvteach.core.arguments import checked
from cvteach.core.display import html_table, short
from cvteach.core.estimator import Model, check_parameter_names, with_params
from cvteach.core.inputs import Floats, Indices, Rows, Seed, as_generator, whole_number
from cvteach.core.losses import Loss, mse
from cvteach.core.progress import counted
from cvteach.core.scoring import standard_error
from cvteach.core.search.spaces import as_values
from cvteach.core.splits import Folds, Split
from cvteach.core.validation import cross_validate, cross_validate_each, one_standard_error


def validation_curve(
    model: Model,
    name: str,
    values: Iterable[Any],
    X: Rows,
    y: Any,
    splits: Any,
    *,
    loss: Loss = mse,
) -> "ValidationCurve":
    """Cross-validate each value of one parameter on the same folds. List the simplest first.

    >>> from cvteach.core import Polynomial, kfold
    >>> x = np.linspace(-1, 1, 30)
    >>> y = x**2 + np.random.default_rng(0).normal(0, 0.1, 30)
    >>> validation_curve(Polynomial, "degree", range(5), x, y, kfold(30, 5)).simplest_value
    2
    """
    check_parameter_names(model, [name])
    values = as_values(name, values)
    models = [with_params(model, {name: value}) for value in values]
    results = cross_validate_each(models, X, y, splits, loss=loss)
    figures = []
    for _ in counted(models, "values"):
        result = next(results)
        figures.append((result.error, result.train_error, result.standard_error))
    errors, train_errors, standard_errors = np.array(figures).T
    return ValidationCurve(name, values, errors, train_errors, standard_errors, loss)


def learning_curve(
    model: Model,
    sizes: Iterable[int],
    X: Rows,
    y: Any,
    splits: Any,
    *,
    loss: Loss = mse,
    seed: Seed = 0,
) -> "LearningCurve":
    """Train on growing random subsets of each split's training rows; validate on the same rows.

    >>> from cvteach.core import Polynomial, kfold
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 100))
    >>> curve = learning_curve(Polynomial(3), [6, 80], x, x + noise, kfold(100, 5))
    >>> bool(curve.errors[0] > curve.errors[1])
    True
    """
    X, y, splits, loss = checked(X, y, splits, loss)
    counts, rng = _check_sizes(sizes, splits), as_generator(seed)
    figures = []
    for train, validation in counted(splits, "splits"):
        shuffled = rng.permutation(train)
        growing = [Split(np.sort(shuffled[:count]), validation) for count in counts]
        result = cross_validate(model, X, y, Folds.of(len(y), growing), loss=loss)
        figures.append((result.fold_errors, result.fold_train_errors))
    errors, train_errors = np.moveaxis(np.array(figures), 0, -1)  # each is sizes × splits
    spreads = np.array([standard_error(folds) for folds in errors])
    return LearningCurve(counts, errors.mean(axis=1), train_errors.mean(axis=1), spreads, loss)


@dataclass(frozen=True, eq=False, repr=False)
class ValidationCurve:
    """The errors at each value of the parameter `name`."""

    name: str
    values: list[Any]
    errors: Floats
    train_errors: Floats
    standard_errors: Floats
    loss: Loss = mse

    @property
    def best_value(self) -> Any:
        """The value with the lowest validation error."""
        return self.values[self.errors.argmin()]

    @property
    def simplest_value(self) -> Any:
        """The first value within one standard error of the best."""
        return self.values[one_standard_error(self.errors, self.standard_errors)]

    def __repr__(self) -> str:
        return (
            f"ValidationCurve({self.name!r}, best_value={short(self.best_value)}, "
            f"simplest_value={short(self.simplest_value)}, values={len(self.values)})"
        )

    def _repr_html_(self) -> str:
        caption = (
            f"Lowest error at {self.name} = {short(self.best_value)}; "
            f"first within one standard error: {short(self.simplest_value)}"
        )
        return _curve_table(caption, self.name, self.values, self)


@dataclass(frozen=True, eq=False, repr=False)
class LearningCurve:
    """The errors at each number of training rows. With one split the standard errors are 0."""

    sizes: Indices
    errors: Floats
    train_errors: Floats
    standard_errors: Floats
    loss: Loss = mse

    def __repr__(self) -> str:
        return (
            f"LearningCurve(error {short(self.errors[0])} at {self.sizes[0]} rows, "
            f"{short(self.errors[-1])} at {self.sizes[-1]})"
        )

    def _repr_html_(self) -> str:
        return _curve_table("Learning curve", "training rows", self.sizes, self)


def _curve_table(
    caption: str, name: str, values: Iterable[Any], curve: ValidationCurve | LearningCurve
) -> str:
    rows = zip(values, curve.train_errors, curve.errors, curve.standard_errors, strict=True)
    header = [name, "training error", "validation error", "standard error"]
    return html_table(caption, header, list(rows))


def _check_sizes(sizes: Iterable[int], splits: Sequence[Split]) -> Indices:
    counts = np.array([whole_number("size", size, 1) for size in as_values("sizes", sizes)])
    available = min(len(split.train) for split in splits)
    if counts.max() > available:
        raise ValueError(
            f"size={counts.max()} is more than the {available} training rows of the smallest "
            f"split; choose 1 to {available}."
        )
    return counts

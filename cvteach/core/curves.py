"""Training and validation error against a parameter, and against the number of training rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from cvteach.core.arguments import checked
from cvteach.core.display import html_table, short
from cvteach.core.estimator import Model, check_parameter_names, with_params
from cvteach.core.inputs import Floats, Indices, Rows, Seed, as_generator, whole_number
from cvteach.core.losses import Loss, mse
from cvteach.core.progress import counted
from cvteach.core.scoring import CVResult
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
    loss: Loss | None = None,
) -> "ValidationCurve":
    """Cross-validate each value of one parameter on the same folds.

    >>> from cvteach.core import Polynomial, kfold
    >>> x = np.linspace(-1, 1, 30)
    >>> y = x**2 + np.random.default_rng(0).normal(0, 0.1, 30)
    >>> validation_curve(Polynomial, "degree", range(5), x, y, kfold(30, 5)).simplest_value
    2
    """
    check_parameter_names(model, [name])
    values = as_values(name, values)
    models = [with_params(model, {name: value}) for value in values]
    X, y, splits, loss = checked(models[0], X, y, splits, loss)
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
    loss: Loss | None = None,
    seed: Seed = 0,
) -> "LearningCurve":
    """Train on growing random subsets of each split's training rows; validate on the same rows.

    >>> from cvteach.core import Polynomial, kfold
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 100))
    >>> curve = learning_curve(Polynomial(3), [6, 80], x, x + noise, kfold(100, 5))
    >>> bool(curve.errors[0] > curve.errors[1])
    True
    """
    model = with_params(model, {})
    X, y, splits, loss = checked(model, X, y, splits, loss)
    counts, rng = _check_sizes(sizes, splits), as_generator(seed)
    by_split = []
    for split in counted(splits, "splits"):
        growing = growing_subsets(split, counts, rng)
        result = cross_validate(model, X, y, Folds.of(len(y), growing), loss=loss)
        by_split.append(
            zip(result.fold_errors, result.fold_train_errors, result.fold_predictions, strict=True)
        )
    figures = []
    for folds in zip(*by_split, strict=True):  # one size, on every split
        errors, train_errors, predictions = zip(*folds, strict=True)
        result = CVResult(np.array(errors), np.array(train_errors), predictions, splits, y, loss)
        figures.append((result.error, result.train_error, result.standard_error))
    errors, train_errors, standard_errors = np.array(figures).T
    return LearningCurve(counts, errors, train_errors, standard_errors, loss)


def growing_subsets(split: Split, sizes: Iterable[int], rng: np.random.Generator) -> list[Split]:
    """Shuffle the training rows once, and take the first few of them for each size."""
    shuffled = rng.permutation(split.train)
    return [Split(np.sort(shuffled[:size]), split.validation) for size in sizes]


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
    def best(self) -> int:
        """The position of the lowest validation error; of equals, the simplest."""
        order = self._simplest_first()
        return order[self.errors[order].argmin()]

    @property
    def simplest(self) -> int:
        """The position of the simplest value within one standard error of the best."""
        order = self._simplest_first()
        return order[one_standard_error(self.errors[order], self.standard_errors[order])]

    @property
    def best_value(self) -> Any:
        return self.values[self.best]

    @property
    def simplest_value(self) -> Any:
        return self.values[self.simplest]

    def _simplest_first(self) -> list[int]:
        """Simple models fit their training rows worst. Of numbers, that tells the simple end."""
        values, fits = self.values, self.train_errors
        numbers = [i for i, value in enumerate(values) if isinstance(value, Real)]
        off = [i for i, value in enumerate(values) if value is None]  # no limit: the most complex
        if len(numbers + off) < len(values) or not numbers:
            return sorted(range(len(values)), key=lambda i: (-fits[i], repr(values[i])))
        numbers.sort(key=values.__getitem__)
        return (numbers[::-1] if fits[numbers[-1]] > fits[numbers[0]] else numbers) + off

    def _shown_simplest(self) -> str:
        return "unknown" if np.isnan(self.standard_errors).any() else short(self.simplest_value)

    def __repr__(self) -> str:
        return (
            f"ValidationCurve({self.name!r}, best_value={short(self.best_value)}, "
            f"simplest_value={self._shown_simplest()}, values={len(self.values)})"
        )

    def _repr_html_(self) -> str:
        caption = (
            f"Lowest error at {self.name} = {short(self.best_value)}; "
            f"simplest within one standard error: {self._shown_simplest()}"
        )
        return _curve_table(caption, self.name, self.values, self)


@dataclass(frozen=True, eq=False, repr=False)
class LearningCurve:
    """The errors at each number of training rows."""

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

"""The rows that an explorer works on, and the models of rising complexity that it fits to them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from cvteach import core
from cvteach.core import Chain, CVResult, Impute, OneHot, Polynomial, Split, Tree
from cvteach.core.arguments import as_splits
from cvteach.core.estimator import Model, role_of, with_params
from cvteach.core.fast.samples import Samples
from cvteach.core.given_loss import as_loss
from cvteach.core.inputs import (
    NUMERIC,
    Array,
    Floats,
    Indices,
    Rows,
    as_data,
    as_matrix,
    column_names,
    columns_of,
    describe_column,
    is_missing,
    take,
)
from cvteach.core.losses import Loss, OnProbabilities, misclassification, mse
from cvteach.core.scoring import error_of, fit_copy, measure
from cvteach.core.simulation import fit_to_each
from cvteach.core.splits import Folds
from cvteach.core.validation import cross_validate_each
from cvteach.datasets.curves import Curve
from cvteach.plots.axis import Axis
from cvteach.plots.words import counted, figure, loss_name
from cvteach.widgets.shell import Control, slider

FEWEST_ROWS, MOST_ROWS = 10, 50_000
MOST_SIMULATED_ROWS = 200
MOST_CODES = 10  # more different numbers than this are seldom the names of classes
TOP_LEVEL = 10
MOST_TERMS = 130  # of a polynomial, so that several columns still follow a slider
_RATES = (misclassification, core.balanced_error, core.auc_error)


@dataclass(frozen=True, eq=False)
class Data:
    """Checked rows, with the words for their axes.

    >>> Data.of(range(10), ["no", "yes"] * 5).error_name
    'misclassification rate'
    """

    X: Rows
    y: Array
    x_name: str = "x"
    y_name: str = "y"
    has_classes: bool = False
    remark: str = ""  # to open the sentence with, if rows were left out
    splits: Folds | None = None  # these two are None unless the user gave them
    given_loss: Loss | None = None

    @classmethod
    def of(
        cls,
        X: Rows,
        y: Any,
        model: Model | None = None,
        splits: Any = None,
        loss: Loss | None = None,
    ) -> Self:
        """A user's data. y holds classes if `model` or `loss` says so, or else if it looks so."""
        if X is None or y is None:
            missing = "X" if X is None else "y"
            raise TypeError(f"{missing} is missing; pass both X and y, or nothing for the example.")
        rows, labels = as_data(X, y)
        if not FEWEST_ROWS <= len(labels) <= MOST_ROWS:
            raise ValueError(
                f"X has {len(labels):,} rows; pass {FEWEST_ROWS} to {MOST_ROWS:,}, "
                "a random sample if you have more."
            )
        x_name = (column_names(rows) or ["x"])[0]
        y_name = str(getattr(y, "name", None) or "y")
        splits = None if splits is None else as_splits(splits, rows, labels)
        loss = None if loss is None else as_loss(loss, labels)
        has_classes = _has_classes(labels, model, loss)
        loss = None if loss is (misclassification if has_classes else mse) else loss
        return cls(rows.copy(), labels.copy(), x_name, y_name, has_classes, "", splits, loss)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def loss(self) -> Loss:
        return self.given_loss or (misclassification if self.has_classes else mse)

    @property
    def error_name(self) -> str:
        return loss_name(self.loss)

    @property
    def is_rate(self) -> bool:
        """Whether errors are shares, from 0 to 1."""
        return getattr(self.loss, "loss", self.loss) in _RATES

    @property
    def needs_every_class(self) -> bool:
        """Whether the loss may mean nothing on rows that lack a class."""
        return self.has_classes and self.given_loss is not None

    @property
    def rarest_class(self) -> int:
        """How many rows it has."""
        return int(np.unique(self.y, return_counts=True)[1].min())

    def says(self, error: float, decimals: int = 1) -> str:
        return f"{error:.{decimals}%}" if self.is_rate else figure(error)

    @cached_property
    def array(self) -> Any:
        """X as the exercises promise it to a learner's function, which indexes it as `X[rows]`."""
        if not hasattr(self.X, "to_numpy"):
            return self.X
        return (self.X.apply(_spelled) if self.X.ndim == 2 else _spelled(self.X)).to_numpy()

    @cached_property
    def x(self) -> Floats | None:
        """The only column, if a model of these rows is a curve."""
        column = self.array
        if self.has_classes or not isinstance(column, np.ndarray) or column.shape[1:] != (1,):
            return None
        is_usable = column.dtype.kind in NUMERIC and np.isfinite(column).all()
        return column[:, 0].astype(float) if is_usable else None

    @cached_property
    def guessing_error(self) -> float:
        """The error of ignoring X: the scale for an error axis."""
        if self.has_classes:
            X = np.zeros((len(self), 1))
            return error_of(core.Majority().fit(X, self.y), X, self.y, self.loss) or 1.0
        return abs(measure(self.loss, self.y, np.full(len(self), self.y.mean()))) or 1.0

    def linear_axis(self, top_rate: float, errors: ArrayLike) -> Axis:
        """Percentages up to `top_rate`; for other losses, room for a guess and for `errors`."""
        if self.is_rate:
            return Axis.of_rates(self.error_name if self.given_loss else "error", top_rate)
        doublings = np.ceil(np.log2(max(1, np.max(errors) / (1.5 * self.guessing_error))))
        return Axis(self.error_name, 0, 1.6 * self.guessing_error * 2**doublings)

    def error_axis(self, lowest: float) -> Axis:
        """Room for every error between `lowest` and somewhat worse than a guess."""
        if self.is_rate:
            return Axis(self.error_name, 0, min(1.0, 1.6 * self.guessing_error))
        # A sure mistake costs a loss on probabilities far more than a guess does.
        top = max((20 if self.has_classes else 2) * self.guessing_error, 4 * lowest)
        bottom = max(lowest / 2, top / (1e3 if self.has_classes else 1e6))
        return Axis(self.error_name, bottom, top, log=True)

    @cached_property
    def gaps(self) -> Array:
        """Which cells are missing, as columns × rows."""
        return np.array([is_missing(column) for column in columns_of(self.X)])

    @cached_property
    def encoded_width(self) -> int:
        """How many columns X has once it is all numbers."""
        return int(numeric(Impute().fit(self.X).transform(self.X)).shape[1])

    def complete(self) -> Self:
        """Only the rows with no missing cell."""
        rows = np.flatnonzero(~self.gaps.any(axis=0))
        if len(rows) == len(self):
            return self
        worst = describe_column(column_names(self.X), int(self.gaps.sum(axis=1).argmax()))
        if len(rows) < FEWEST_ROWS:
            raise ValueError(
                f"X has only {counted(len(rows), 'row')} with no missing cell, and most gaps are "
                f"in {worst}; drop that column, or fill it."
            )
        lost = counted(len(self) - len(rows), "row")
        return self.only(rows, f"**Left out: {lost}** with missing cells, most in {worst}. ")

    def only(self, rows: Indices, remark: str = "") -> Self:
        """These rows, and what is left of any given splits."""
        splits = None if self.splits is None else _among(self.splits, rows)
        X, y = take(self.X, rows), self.y[rows]
        return replace(self, X=X, y=y, splits=splits, remark=self.remark + remark)

    def folds(self, k: int, seed: int = 0) -> Folds:
        """The given splits, or else K-fold."""
        if self.splits is not None:
            return self.splits
        if self.needs_every_class:
            return core.stratified_kfold(self.y, k, seed=seed)
        return core.kfold(len(self), k, seed=seed)

    def validate(self, model: Model, splits: Sequence[Split]) -> CVResult:
        """`cv.cross_validate` on these rows, with a learner's splits even if they overlap."""
        return core.cross_validate(model, self.X, self.y, self._folds(splits), loss=self.loss)

    def errors(self, models: Sequence[Model], splits: Sequence[Split]) -> Floats:
        """Training and validation errors, as 2 × splits × models."""
        results = cross_validate_each(models, self.X, self.y, self._folds(splits), loss=self.loss)
        return np.array([(r.fold_train_errors, r.fold_errors) for r in results]).transpose(1, 2, 0)

    def lowest_errors(self, models: Sequence[Model]) -> Floats:
        """The lowest training and validation error on one fixed split, to scale an axis by."""
        split = self.splits[0] if self.splits else core.holdout(len(self))
        return np.asarray(self.errors(models, [split]).min(axis=(1, 2)))

    def fit(self, model: Model, rows: Array) -> Model:
        """A fresh copy of `model`, fitted on these rows."""
        return fit_copy(model, take(self.X, rows), self.y[rows])

    def _folds(self, splits: Sequence[Split]) -> Folds:
        return splits if isinstance(splits, Folds) else Folds.of(len(self), splits)


@dataclass(frozen=True)
class ModelFamily:
    """Models from simple to flexible: `make(level)` for each of `levels`, a `name` such as degree.

    >>> ModelFamily.of(Data.of(range(30), range(30))).make(3)
    Polynomial(degree=3)
    """

    make: Callable[[int], Model]
    name: str
    levels: range

    @classmethod
    def of(cls, data: Data, make: Callable[[int], Model] | None = None) -> Self:
        """A user's own models, else trees for classes and polynomials for numbers."""
        levels = range(1, TOP_LEVEL + 1)
        if make is not None:
            return cls(make, "complexity", levels)
        steps: dict[str, Model] = {"fill": Impute()} if data.gaps.any() else {}
        if data.has_classes:
            return cls(_after(steps, lambda depth: Tree(depth, criterion="gini")), "depth", levels)
        if any(column.dtype == object for column in columns_of(data.X)):
            steps["encode"] = OneHot()
        top = max((d for d in levels if comb(data.encoded_width + d, d) <= MOST_TERMS), default=1)
        return cls(_after(steps, Polynomial), "degree", range(top + 1))

    @cached_property
    def models(self) -> list[Model]:
        return [*map(self.make, self.levels)]

    @property
    def axis(self) -> Axis:
        return Axis.counting(self.name, self.levels[0], self.levels[-1])

    def nearest(self, level: int) -> int:
        """`level`, or the end of the range that is closest to it."""
        return min(max(level, self.levels[0]), self.levels[-1])

    def slider(self, level: int, label: str = "") -> Control:
        """The control for the level, opening as near to `level` as it can."""
        ends = self.levels[0], self.levels[-1]
        return slider(label or self.name.capitalize(), self.nearest(level), *ends)


POLYNOMIALS = ModelFamily(Polynomial, "degree", range(TOP_LEVEL + 1))


def is_example(*arguments: Any) -> bool:
    """Whether the user gave none of these."""
    return all(argument is None for argument in arguments)


def own_problem(
    X: Rows, y: Any, make: Callable[[int], Model] | None, splits: Any, loss: Loss | None
) -> tuple[Data | None, ModelFamily]:
    """A user's data with the models to try on it; or None and polynomials, for simulated data."""
    if is_example(X, y, make, splits, loss):
        return None, POLYNOMIALS
    if make is not None and not callable(make):
        raise TypeError(
            f"model={make!r} is one model, but this explorer varies it; pass a function from a "
            f"complexity of 1 to {TOP_LEVEL} to a model, such as lambda c: cv.Tree(max_depth=c)."
        )
    data = Data.of(X, y, make and with_params(make(1), {}), splits, loss)
    return data, ModelFamily.of(data, make)


def own_classes(X: Rows, y: Any, splits: Any, loss: Loss | None) -> Data | None:
    """A user's rows, which must be labelled with classes; or None, for the example."""
    if is_example(X, y, splits, loss):
        return None
    data = Data.of(X, y, Tree(), splits, loss)
    values = np.unique(data.y)
    is_scale = values.dtype.kind in "iuf" and len(values) > max(MOST_CODES, len(data) / FEWEST_ROWS)
    if is_scale or not data.has_classes:
        raise ValueError(
            f"y holds measurements, {len(values):,} different ones from {values[0]:g} to "
            f"{values[-1]:g}, but this explorer classifies; pass labels, such as y > np.median(y)."
        )
    return data


def numeric(X: Rows) -> Floats:
    """X as numbers, with a column of 0 and 1 for each category."""
    return as_matrix(OneHot().fit(X).transform(X))


def simulated(population: Curve, rows: int, seed: int) -> Data:
    """The first rows of one sample, so that a slider adds rows and leaves the others in place."""
    table = population.sample(MOST_SIMULATED_ROWS, seed=seed)
    return Data(table.X[:rows], table.y[:rows], "x (simulated)")


def true_errors(population: Curve, samples: Samples) -> Floats:
    """`population.true_error` of each polynomial fitted to each sample, as samples × degrees."""
    X = population.grid(500)
    misses = fit_to_each(POLYNOMIALS.models, samples, X) - population.truth(X)
    return np.asarray(np.vecdot(misses, misses).T / len(X) + population.best_error)


def _among(splits: Folds, rows: Indices) -> Folds:
    """The splits of these ascending rows, as positions among them."""
    kept = []
    for split in splits:
        train, validation = (np.flatnonzero(np.isin(rows, part)) for part in split)
        kind = split.kind
        if kind is not None and kind.labels is not None:
            kind = replace(kind, labels=kind.labels[rows])
        kept += [Split(train, validation).of_kind(kind)] * bool(len(train) and len(validation))
    if not kept:
        raise ValueError("No split has usable rows in both parts; fill the missing cells of X.")
    return Folds.of(len(rows), kept)


def _spelled(column: Any) -> Any:
    """Numbered categories as text, or an array would pass them off as quantities."""
    return column.cat.rename_categories(str) if column.dtype.name == "category" else column


def _after(steps: dict[str, Model], make: Callable[[int], Model]) -> Callable[[int], Model]:
    """The same models behind any steps, which are then fitted inside each fold."""
    return (lambda level: Chain(**steps, model=make(level))) if steps else make


def _has_classes(y: Array, model: Model | None, loss: Loss | None) -> bool:
    if y.dtype.kind not in "iuf":
        return True
    if (y != y.round()).any():
        return False
    if isinstance(loss, OnProbabilities) or loss in (misclassification, core.balanced_error):
        return True
    if model is None:
        values = np.unique(y)
        is_numbered = y.dtype.kind != "f" and np.array_equal(values, range(len(values)))
        are_few = 1 < len(values) <= min(MOST_CODES, len(y) / FEWEST_ROWS)
        return loss is not mse and (len(values) == 2 or (is_numbered and are_few))
    return role_of(model) == "classifier"

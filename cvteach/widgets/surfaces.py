"""What a search race runs over: the cross-validation error at each setting of two parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from cvteach import core
from cvteach.core import Integer, LogUniform, Split
from cvteach.core.estimator import Model
from cvteach.core.fast.descent import Descents
from cvteach.core.inputs import Floats, as_matrix, take
from cvteach.core.search.spaces import Range, identity
from cvteach.core.search.trials import Search
from cvteach.plots.axis import Axis
from cvteach.widgets.data import Data
from cvteach.widgets.shell import Control, log_slider, slider

Point = tuple[float, float]  # a value for each knob

STEPS = 100
_MOST_COLUMNS_TO_SQUARE = 8
_CELLS, _FINEST_ROWS = 120, 500  # with more rows than this, the map has a third of the cells
_MARGIN = 0.045  # of an axis, at each end


@dataclass(frozen=True)
class Knob:
    """A parameter to tune: its `name` in code, its `label` on an axis and its `word` in prose.

    >>> Knob("k", "k", "k", Integer(1, 3)).spread(5)
    [1, 2, 3]
    """

    name: str
    label: str
    word: str
    range: Range
    plural: str = "values"

    @property
    def is_log(self) -> bool:
        return isinstance(self.range, LogUniform)

    @cached_property
    def axis(self) -> Axis:
        low, high = self.range.low, self.range.high
        if not self.is_log:
            return Axis.around(
                self.label, [low, high], _MARGIN, whole=isinstance(self.range, Integer)
            )
        margin = (high / low) ** _MARGIN
        ticks = tuple((value, f"{float(f'{value:.3g}'):g}") for value in self.spread(4))
        return Axis(self.label, low / margin, high * margin, log=True, ticks=ticks)

    def value(self, number: float) -> float:
        """`number` as the model is given it: whole if it must be, and free of rounding error."""
        return round(number) if isinstance(self.range, Integer) else float(f"{number:.12g}")

    def spread(self, size: int) -> list[float]:
        """Up to `size` different values, evenly along the range from end to end."""
        space = np.geomspace if self.is_log else np.linspace
        return sorted(set(map(self.value, space(self.range.low, self.range.high, size).tolist())))

    def cells(self, count: int) -> Floats:
        """The value for each of `count` equal parts of the axis."""
        space = np.geomspace if self.is_log else np.linspace
        middles = space(self.axis.low, self.axis.high, 2 * count + 1)[1::2]
        return np.array([*map(self.value, middles.clip(self.range.low, self.range.high).tolist())])

    def slider(self, label: str, value: float) -> Control:
        low, high = self.range.low, self.range.high
        if self.is_log:
            return log_slider(label, value, low, high)
        step = 1 if isinstance(self.range, Integer) else (high - low) / 100
        return slider(label, value, low, high, step)


KNOBS: tuple[Knob, ...] = (
    Knob("learning_rate", "learning rate", "rate", core.LogUniform(0.001, 1.0), "rates"),
    Knob("alpha", "penalty, alpha", "penalty", core.LogUniform(0.001, 1000.0)),
)


def knobs_of(space: Any) -> tuple[Knob, ...]:
    """The two parameters of a user's space."""
    ranges = list(space.values()) if isinstance(space, Mapping) else []
    if len(ranges) != 2 or not all(isinstance(r, Range) and r.low < r.high for r in ranges):
        raise ValueError(
            f"space={space!r:.80} is not two ranges; give two of the model's parameters, such as "
            "space={'max_depth': cv.Integer(1, 12), 'leaf_cost': cv.LogUniform(0.0001, 0.1)}."
        )
    return tuple(Knob(name, name, name.rpartition("__")[2], ends) for name, ends in space.items())


class ErrorSurface(Protocol):
    """`subject` says what is tuned, `failure` what an infinite error means, and `resolution` how
    many cells along each side a map can afford."""

    data: Data
    splits: Sequence[Split]
    knobs: tuple[Knob, ...]
    subject: str
    failure: str
    resolution: int

    def errors(self, first: ArrayLike, second: ArrayLike, *, training: bool = False) -> Floats:
        """The error at each pair of values."""

    def why_failed(self, point: Point) -> str:
        """The cause of an infinite error."""


class ModelSurface:
    """Any model's surface, by cross-validating it once at each point that is asked for.

    >>> from cvteach import core
    >>> knobs = knobs_of({"max_depth": Integer(0, 3), "min_node_size": Integer(1, 9)})
    >>> data = Data.of(range(20), ["a"] * 10 + ["b"] * 10)
    >>> surface = ModelSurface(core.Tree(), knobs, data, core.kfold(20, 5))
    >>> surface.errors(1, 1, training=True).tolist()
    [0.0]
    """

    subject, failure, resolution = "the model", "failed", 12

    def __init__(
        self, model: Model, knobs: tuple[Knob, ...], data: Data, splits: Sequence[Split]
    ) -> None:
        self.knobs, self.data, self.splits = knobs, data, splits
        names = [knob.name for knob in knobs]
        self._search = Search(model, names, data.X, data.y, splits, data.loss, None)

    def errors(self, first: ArrayLike, second: ArrayLike, *, training: bool = False) -> Floats:
        pairs = np.column_stack(np.broadcast_arrays(np.atleast_1d(first), second)).tolist()
        candidates = [params_at(self.knobs, pair) for pair in pairs]
        search = self._search
        search.shortcut(new := search.affordable(candidates))
        for params in search.in_turn(new):
            search.trial(params)
        trials = map(search.trial, candidates)
        return np.array([trial.train_error if training else trial.error for trial in trials])

    def why_failed(self, point: Point) -> str:
        return str(self._search.trials[identity(params_at(self.knobs, point))].failure)


class DescentSurface:
    """`GradientDescent` after the `steps` that prepare X. With classes, it fits a column of 0 and
    1 for each, and predicts the class with the highest value.

    >>> surface = DescentSurface(Data.of(range(20), range(20)), core.kfold(20, 5))
    >>> np.isinf(surface.errors([0.1, 10], [0.01, 0.01])).tolist()
    [False, True]
    """

    knobs, subject, failure = KNOBS, f"{STEPS} updates of gradient descent", "diverged"

    def __init__(self, data: Data, splits: Sequence[Split]) -> None:
        self.data = data
        self.splits: Sequence[Split] = list(splits)
        self.resolution = _CELLS if len(data) <= _FINEST_ROWS else _CELLS // 3
        self.steps = _steps(data)
        classes = np.unique(data.y)
        target = data.y[:, None] == classes if data.has_classes else data.y[:, None]
        self._target = target.astype(float)
        self._folds = [Descents(self._features(s), self._target, s.train) for s in splits]

    def errors(self, first: ArrayLike, second: ArrayLike, *, training: bool = False) -> Floats:
        """The error at each learning rate and penalty; infinite where any fold diverges."""
        rates, alphas = np.broadcast_arrays(np.atleast_1d(first), np.atleast_1d(second))
        total = np.zeros(len(rates))
        with np.errstate(all="ignore"):
            for fold, (train, validation) in zip(self._folds, self.splits, strict=True):
                rows = train if training else validation
                predicted, converges = fold.predict(rows, rates, alphas, STEPS)
                total += np.where(converges, self._loss(predicted, self._target[rows]), np.inf)
        return total / len(self._folds)

    def why_failed(self, point: Point) -> str:
        return "its updates were too large."

    def _loss(self, predicted: Floats, target: Floats) -> Floats:
        if self.data.has_classes:
            return np.asarray((predicted.argmax(axis=1) != target.argmax(axis=1)).mean(axis=1))
        return np.asarray(((predicted[:, 0] - target[:, 0]) ** 2).mean(axis=1))

    def _features(self, split: Split) -> Floats:
        X = self.data.X
        for step in self.steps.values():
            X = core.fresh_copy(step).fit(take(X, split.train)).transform(X)
        return as_matrix(X)


def descent_maker(data: Data) -> Model:
    """The library's own descent after the same steps, for losses that `DescentSurface` lacks."""
    kind, steps = core.Logistic if data.has_classes else core.GradientDescent, _steps(data)
    return lambda learning_rate, alpha: core.Chain(**steps, model=kind(learning_rate, STEPS, alpha))


def _steps(data: Data) -> dict[str, Model]:
    steps = {"fill": core.Impute(), "encode": core.OneHot(), "scale": core.Standardise()}
    if data.encoded_width <= _MOST_COLUMNS_TO_SQUARE:
        steps |= {"powers": core.Powers(2), "rescale": core.Standardise()}
    return steps


def params_at(knobs: Sequence[Knob], point: Sequence[float]) -> dict[str, float]:
    """A point as a model's parameters."""
    return {knob.name: knob.value(number) for knob, number in zip(knobs, point, strict=True)}

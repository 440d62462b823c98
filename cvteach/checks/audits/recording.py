"""Models that tell which rows an answer fitted them on and asked them about."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cvteach.checks.engine.crashes import WRONG_ARGUMENTS
from cvteach.checks.engine.exercise import Mistake, Misuse, Symptom, Vague

UNKNOWN_ROW = -1

FLAT_X = Mistake(
    "flat-x",
    "Gave the model a flat X",
    "A model takes a table, even of one row: `X[i]` is flat, while `X[[i]]` keeps both axes.",
)
WRONG_COLUMNS = Mistake(
    "wrong-columns",
    "Predicted on other columns than were fitted",
    "`reshape(-1, 1)` makes one column. One row of a table is `X[[i]]`, or `reshape(1, -1)`.",
)
NOT_FITTED = Symptom(
    "not-fitted",
    "Predicted with a model that was never fitted",
    "Each call of `make_model()` gives a new, unfitted model. Keep the one that you fit.",
)
MISMATCHED_Y = Symptom(
    "mismatched-y",
    "Gave a model an X and a y that do not match",
    "Each row of X needs its own value of y. Take the same rows from both.",
)
MISALIGNED = Symptom(
    "x-and-y-from-different-rows",
    "Took X and y from different rows",
    "Choose the row numbers once, and use them on both. A second draw or shuffle gives others.",
)
FLATTENED = Mistake(
    "table-flattened",
    "Flattened the table into one column",
    "`np.delete` and `np.append` flatten a table unless told an axis. Keep its columns.",
)
EXTRA_AXIS = Vague(
    "extra-axis",
    "Gave the model an X with an extra axis",
    "Print what you index `X` with. A list inside a list adds an axis, and so does a lone `True`.",
)
ARGUMENT_FOR_MAKER = Mistake(
    "make-model-given-arguments",
    "Passed arguments to make_model",
    "Here every model is made alike, by `make_model()`. The rows go to `fit`.",
)
NO_ROWS = Vague("fit-on-nothing", "Fitted on no rows", "Print the rows that you pass to `fit`.")


class Smoother:
    """A model for checks: it predicts a mean of `y`, weighted by nearness.

    No formula reproduces it by accident, and one row is enough to fit it. Like scikit-learn's
    models with `warm_start`, it keeps what it learned when fitted again.

    >>> Smoother().fit([[0.0], [2.0]], [1.0, 3.0]).predict([[1.0]])
    array([2.])
    """

    def __init__(self, sharpness: float = 1.0) -> None:
        self.sharpness = sharpness
        self._tables: list[NDArray[np.float64]] = []
        self._targets: list[NDArray[np.float64]] = []

    def __sklearn_clone__(self) -> Self:
        return type(self)(self.sharpness)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, target = _table(X, "fit"), np.atleast_1d(np.array(y, dtype=float))
        if len(table) != len(target):
            raise Misuse(f"fit got {len(table)} rows of X and {len(target)} of y.", MISMATCHED_Y)
        if not len(table):
            raise Misuse("fit got no rows.", NO_ROWS)
        self._tables.append(table)
        self._targets.append(target)
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        if not self._tables:
            raise Misuse("predict was called before fit.", NOT_FITTED)
        asked, known = _table(X, "predict"), np.concatenate(self._tables)
        if asked.shape[1] != known.shape[1]:
            message = f"predict got shape {asked.shape}, after a fit on {known.shape[1]} columns."
            raise Misuse(message, WRONG_COLUMNS)
        gaps = asked[:, None] - known
        weights = 1 / (0.3 + (gaps**2).sum(axis=2)) ** self.sharpness
        weights /= weights.sum(axis=1, keepdims=True)
        return np.asarray(weights @ np.concatenate(self._targets))


def _table(X: ArrayLike, method: str) -> NDArray[np.float64]:
    table = np.array(X, dtype=float)
    if table.ndim != 2:
        message = f"{method} needs a 2-D X, but got shape {table.shape}."
        raise Misuse(message, FLAT_X if table.ndim < 2 else EXTRA_AXIS)
    return table


def _plain_model(*args: Any, **kwargs: Any) -> Smoother:
    if args or kwargs:
        raise Misuse("make_model takes no arguments.", ARGUMENT_FOR_MAKER)
    return Smoother()


def small_table(n: int, rng: np.random.Generator) -> dict[str, NDArray[Any]]:
    """`X` and `y` in short numbers, with no two rows alike, and errors well above 1."""
    X = np.column_stack([rng.permutation(n) / 2, rng.integers(0, 9, n) / 4])
    return {"X": X, "y": np.round(4.0 * rng.permutation(n) + rng.uniform(1, 3, n), 1)}


@dataclass
class Fit:
    """One call of `fit`, and the rows asked about until that model's next.

    `setting` holds the arguments that made the model. `refit` says that the model had been fitted
    before, and `aligned` that each row of X came with its own y.
    """

    setting: tuple[Any, ...]
    rows: list[int]
    refit: bool
    aligned: bool
    asked: list[int] = field(default_factory=list)


class Recorder:
    """Stands in for `make_model`, and keeps every `Fit` of the models that `make` gives.

    Rows are recognised by their values, so those of `X` must differ. A row that the answer has
    altered is `UNKNOWN_ROW`.

    >>> X, y = np.array([[0.0], [1.0], [2.0]]), np.array([5.0, 6.0, 7.0])
    >>> make_model = Recorder(X, y)
    >>> _ = make_model().fit(X[:2], y[:2]).predict(X[2:])
    >>> make_model.fits
    [Fit(setting=(), rows=[0, 1], refit=False, aligned=True, asked=[2])]
    """

    def __init__(self, X: ArrayLike, y: ArrayLike, make: Callable[..., Any] = _plain_model) -> None:
        self.fits: list[Fit] = []
        self.y = np.asarray(y)
        self._make, self._columns = make, np.shape(X)[-1]
        self._positions = {row.tobytes(): i for i, row in enumerate(np.asarray(X, dtype=float))}

    def __call__(self, *args: Any, **kwargs: Any) -> "Recorded":
        return Recorded(self, self._make(*args, **kwargs), (*args, *kwargs.values()))

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def is_flattened(self, X: ArrayLike, y: ArrayLike | None) -> bool:
        is_column = np.shape(X)[1:] == (1,) and self._columns > 1
        return is_column and y is not None and np.size(X) >= self._columns * np.size(y) > 0

    def identify(self, X: ArrayLike) -> list[int]:
        table = np.atleast_2d(np.asarray(X, dtype=float))
        return [self._positions.get(row.tobytes(), UNKNOWN_ROW) for row in table]


class Recorded:
    """A model or preprocessing step that reports to its `Recorder`. Copies report there too."""

    def __init__(self, recorder: Recorder, model: Any, setting: tuple[Any, ...]) -> None:
        self._recorder = recorder
        self._model = model
        self._setting = setting
        self.role = getattr(model, "role", None)  # which loss the library takes by default
        self._last_fit: int | None = None

    def __sklearn_clone__(self) -> "Recorded":
        return self._recorder(*self._setting)

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        if y is None and isinstance(self._model, Smoother):
            raise Misuse("fit got one argument; it needs X and y.", WRONG_ARGUMENTS)
        if self._recorder.is_flattened(X, y):
            raise Misuse(f"fit got X with shape {np.shape(X)}.", FLATTENED)
        self._model.fit(X, y)
        rows = self._recorder.identify(X)
        aligned = (
            y is None
            or UNKNOWN_ROW in rows
            or np.array_equal(self._recorder.y[rows], np.ravel(np.asarray(y)))
        )
        self._recorder.fits.append(Fit(self._setting, rows, self._last_fit is not None, aligned))
        self._last_fit = len(self._recorder.fits) - 1
        return self

    def predict(self, X: ArrayLike) -> Any:
        return self._answer(self._model.predict(X), X)

    def transform(self, X: ArrayLike) -> Any:
        return self._answer(self._model.transform(X), X)

    def _answer(self, result: Any, X: ArrayLike) -> Any:
        if self._last_fit is not None:
            self._recorder.fits[self._last_fit].asked += self._recorder.identify(X)
        return result

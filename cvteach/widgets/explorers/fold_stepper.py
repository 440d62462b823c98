"""Step through the folds of K-fold or leave-one-out: each fit, its misses, and the running mean."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import Any, Literal

import numpy as np

from cvteach import datasets
from cvteach.checks import reading
from cvteach.core import CVResult, Polynomial, Ridge, fresh_copy, leave_one_out, mse
from cvteach.core.estimator import Model, with_params
from cvteach.core.inputs import Indices, Rows, whole_number
from cvteach.core.losses import Loss
from cvteach.plots.axis import Axis
from cvteach.plots.folds import draw_lanes
from cvteach.plots.palette import INK, LEARNER, MUTED, PROBLEM, VALIDATION
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.words import counted, figure
from cvteach.widgets.data import Data, ModelFamily, is_example
from cvteach.widgets.learner.errors import your_scorer
from cvteach.widgets.learner.splits import your_folds
from cvteach.widgets.panels.fits import DrawnFit, draw_fit, fit_frame, grid
from cvteach.widgets.shell import (
    Answer,
    Explorer,
    Function,
    LearnerFunction,
    Press,
    Scene,
    player,
    slider,
)

CARS = 47  # few enough to follow by eye, and a prime, so that every K leaves a remainder
MOST_FOLDS = 1000
LONG_SLIDER = 100  # with more values than this, K takes a whole line so that a hand can hit each
OTHER_FITS, MOST_LANES = 5, 10
HEIGHT = 190


@dataclass(frozen=True)
class _Round:
    """One whole cross-validation. Stepping through its folds only reads it."""

    result: CVResult
    reference: CVResult | None  # on the library's folds, when the learner's are shown
    fit: Callable[[int], DrawnFit]
    answers: Sequence[Answer[Any]]

    @cached_property
    def never_validated(self) -> Indices:
        if self.reference is None:
            return np.arange(0)
        validated = np.concatenate([split.validation for split in self.result.splits])
        return np.setdiff1d(np.arange(len(self.result.y)), validated)


def fold_stepper(
    X: Rows = None,
    y: Any = None,
    *,
    model: Model | None = None,
    k: int | Literal["n"] | None = None,
    splits: Any = None,
    loss: Loss | None = None,
    kfold_split: Function | None = None,
    cv_error: Function | None = None,
    loocv_error: Function | None = None,
    loocv_shortcut: Function | None = None,
) -> Explorer:
    """How does every row get a turn at being new data? `k="n"` opens on leave-one-out.

    `.result` is the `CVResult` on the folds shown, which are `kfold_split`'s if it gives any.

    >>> len(fold_stepper(k=10).result.fold_errors)
    10
    """
    model = None if model is None else with_params(model, {})
    data = _cars() if is_example(X, y, splits, loss) else Data.of(X, y, model, splits, loss)
    family = ModelFamily.of(data, None if model is None else lambda _: model)
    opening, most = _fold_counts(k, data)
    make_folds = your_folds(kfold_split, data)
    score = your_scorer("cv_error", cv_error, reading.number, data)
    score_loo = your_scorer("loocv_error", loocv_error, reading.number, data)
    shortcut = your_scorer("loocv_shortcut", loocv_shortcut, reading.number, data)

    @cache
    def loo_answers(level: int) -> list[Answer[float]]:
        return _leave_one_out_answers(data, family.make(level), score_loo, shortcut)

    @lru_cache(maxsize=1)
    def run(k: int, level: int, shuffle: int) -> _Round:
        chosen, (splits, folds) = family.make(level), make_folds(k, shuffle)
        error = score.run(lambda f: f(lambda: fresh_copy(chosen), data.array, data.y, [*splits]))
        result = data.validate(chosen, splits)
        reference = data.validate(chosen, data.folds(k, shuffle)) if folds.value else None
        fit = lru_cache(2 * OTHER_FITS)(
            lambda i: DrawnFit.of(data.fit(chosen, splits[i].train), data)
        )
        return _Round(
            result, reference, fit, [folds, error.beside(result.error), *loo_answers(level)]
        )

    @cache
    def frames() -> tuple[Frame, Frame]:
        error = run(opening, family.nearest(2), 0).result.error or data.guessing_error
        top = np.clip(1.4 * data.guessing_error, 3 * error, 8 * error)
        x = Axis("folds, in turn", 0, 1, ticks=((0, "first"), (1, "last")))
        errors = Frame("Its error joins the mean", x, Axis(data.error_name, 0, top), height=HEIGHT)
        return fit_frame("Fit without the fold, score on it", data, HEIGHT), errors

    def scene(
        fold: int, k: int = opening, shuffle: int = 0, level: int = family.nearest(2)
    ) -> Scene:
        fits, errors = frames()
        now = run(k, level, shuffle)
        current = min(fold, len(now.result.splits)) - 1
        rows = [
            [_strip(now, current)],
            [_fit_panel(fits, data, now, current), _error_panel(errors, now, current)],
        ]
        return Scene(now.result, rows, _sentence(now.result, current), now.answers)

    folds, fold = slider("Folds, K", opening, min(2, most), most), slider("Fold", 1, 1, opening)
    if most > LONG_SLIDER:
        folds.layout.width = "100%"
    controls = {
        "k": folds,
        "fold": fold,
        "level": family.slider(2),
        "shuffle": Press("New shuffle"),
    }
    fixed = ["level"] * (model is not None) + ["k", "shuffle"] * (splits is not None)
    return Explorer(
        "How does every row get a turn at being new data?",
        scene,
        {name: control for name, control in controls.items() if name not in fixed},
        adjust=lambda: setattr(fold, "max", folds.value),
        players=[player(fold)],
    )


def _cars() -> Data:
    cars = datasets.auto()
    rows = np.random.default_rng(1).choice(len(cars.y), CARS, replace=False)
    return Data(cars["horsepower"][rows, None], cars.y[rows], "horsepower", "miles per gallon")


def _fold_counts(k: int | str | None, data: Data) -> tuple[int, int]:
    """The K to open on, and the largest on the slider."""
    if data.splits is not None:
        if k is not None:
            raise TypeError(f"k={k!r} and splits both say what the folds are; pass only one.")
        return len(data.splits), len(data.splits)
    n = len(data)
    limit = max(2, min(MOST_FOLDS, data.rarest_class if data.needs_every_class else n))
    count = n if k == "n" else min(5, limit) if k is None else whole_number("k", k, 2)
    if count > limit:
        raise ValueError(f"k={k!r} is too many folds to show for {n:,} rows; choose 2 to {limit}.")
    return count, limit if limit < MOST_FOLDS or n == limit else max(count, 20)


def _leave_one_out_answers(
    data: Data, model: Model, score: LearnerFunction[float], shortcut: LearnerFunction[float]
) -> list[Answer[float]]:
    if data.loss is not mse or not (score.function or shortcut.function):
        return [score(), shortcut()]  # which do not run, and say why if they were given
    reference = data.validate(model, leave_one_out(len(data)))
    answers = [score(lambda: fresh_copy(model), data.array, data.y).beside(reference.error)]
    if isinstance(model, Polynomial | Ridge):
        answers.append(_shortcut_answer(data, model, reference, shortcut))
    elif shortcut.function is not None:
        answers.append(Answer[float](shortcut.name).saying("needs cv.Polynomial or cv.Ridge."))
    return answers


def _shortcut_answer(
    data: Data, model: Model, reference: CVResult, shortcut: LearnerFunction[float]
) -> Answer[float]:
    fitted = data.fit(model, np.arange(len(data))).predict(data.X)
    # The formula read backwards: a held-out miss is the row's own miss over 1 − leverage.
    own, held_out = data.y - fitted, data.y - reference.predictions
    leverage = 1 - np.divide(own, held_out, out=np.ones(len(data)), where=held_out != 0)
    # A leverage near 1 has lost digits, so judge by what the formula makes of the same numbers.
    with np.errstate(all="ignore"):
        expected = np.mean((own / (1 - leverage)) ** 2)
    return shortcut(data.y, fitted, leverage).beside(expected)


def _strip(run: _Round, current: int) -> Panel:
    """The lanes of the folds near the current one, with a cross on each row that has no turn."""
    splits, n = run.result.splits, len(run.result.y)
    lanes = min(len(splits), MOST_LANES)
    first = min(current - current % lanes, len(splits) - lanes)
    x, y = Axis("", -0.5, n - 0.5, ticks=()), Axis("fold", lanes - 0.5, -0.5, ticks=())
    panel = Panel(Frame(f"What each fold does with the {n:,} rows", x, y, height=64))
    draw_lanes(panel, n, splits[first : first + lanes], current - first)
    panel.text(x.low, current - first, f"{current + 1} ▸", align="right", bold=True, size=10)
    panel.dots(
        run.never_validated, y.at(0.5), PROBLEM, label="never validated", marker="X", size=11
    )
    return panel


def _fit_panel(frame: Frame, data: Data, run: _Round, current: int) -> Panel:
    panel, splits = Panel(frame), run.result.splits
    if data.x is not None:
        others = np.unique(np.linspace(0, len(splits) - 1, OTHER_FITS).astype(int)).tolist()
        curves: Any = [run.fit(other).curve for other in others]
        panel.line(grid(data.x), curves, MUTED, label="other fits", width=1, alpha=0.5, flag=False)
    draw_fit(panel, data, splits[current], run.fit(current), "this fit")
    return panel


def _error_panel(frame: Frame, run: _Round, current: int) -> Panel:
    """The axis doubles until it holds the final mean, and so holds still under most moves."""
    top, errors = frame.y.high, run.result.fold_errors
    top *= 2 ** np.ceil(np.log2(max(1, 1.25 * run.result.error / top)))
    panel = Panel(replace(frame, y=replace(frame.y, high=top)))
    k, done = len(errors), current + 1
    x, width = (np.arange(k) + 0.5) / k, 0.8 / k
    means = errors[:done].cumsum() / np.arange(1, done + 1)
    panel.bars(x[done:], errors[done:], width, MUTED, alpha=0.15)
    panel.bars(x[:current], errors[:current], width, VALIDATION, alpha=0.45)
    panel.bars(x[current], errors[current], max(width, 0.008), VALIDATION)
    if run.reference is not None:
        panel.level(run.reference.error, MUTED, label="on reference folds", linestyle="-.")
    panel.level(run.result.error, INK, label="CV error", linestyle=":")
    panel.line(x[:done], means, INK, label="mean so far", width=1.5, flag=False)
    panel.dots(x[current], means[-1], INK, label="mean so far", size=7)
    panel.flag(x[current], means[-1])
    for answer in run.answers:
        is_comparable = k == len(run.result.y) or not answer.name.startswith("loocv")
        if is_comparable and isinstance(answer.value, float):
            panel.level(answer.value, LEARNER, label=LEARNER.label)
    return panel


def _sentence(result: CVResult, current: int) -> str:
    k, (train, validation) = len(result.splits), result.splits[current]
    so_far = result.fold_errors[: current + 1].mean()
    method = "leave-one-out" if k == len(result.y) == len(train) + 1 else "CV"
    spread = f", with a standard error of {figure(result.standard_error)}"
    spread *= bool(np.isfinite(result.standard_error))
    return (
        f"Fold **{current + 1} of {k}** fits on {counted(len(train), 'row')} and is scored on the "
        f"{len(validation):,} held out: error **{figure(result.fold_errors[current])}**. "
        f"The mean so far is **{figure(so_far)}**. After all {counted(k, 'fit')} it is the "
        f"{method} error, **{figure(result.error)}**{spread}."
    )

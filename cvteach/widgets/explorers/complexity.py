"""One fit beside its training, validation and true error, from too stiff to too flexible."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from cvteach import core, datasets
from cvteach.checks import reading
from cvteach.core import Split, ValidationCurve
from cvteach.core.estimator import Model
from cvteach.core.inputs import Floats, Rows
from cvteach.core.losses import Loss
from cvteach.core.splits import Folds
from cvteach.plots import curves
from cvteach.plots.axis import Axis
from cvteach.plots.palette import TRUTH
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.words import figure
from cvteach.widgets.data import (
    MOST_SIMULATED_ROWS,
    POLYNOMIALS,
    Data,
    ModelFamily,
    own_problem,
    simulated,
    true_errors,
)
from cvteach.widgets.learner.errors import Curves, your_scorer, your_validation_curve
from cvteach.widgets.learner.splits import your_holdouts
from cvteach.widgets.panels.fits import DrawnFit, draw_fit, fit_frame
from cvteach.widgets.shell import Answer, Explorer, Function, Press, Scene, slider

HELD_OUT = 0.5
CLOSE = 1.1  # an error within this factor of the lowest is as good
ROUNDING = 1e-15  # a fit through every row leaves this share of the error, which is really 0
_FIT_TITLE, _ERROR_TITLE = "The fit sees only the training rows", "Its error, on those and others"
_SIMULATED_FRAMES = (
    Frame(_FIT_TITLE, Axis("x (simulated)", -0.02, 1.02), Axis("y", -2.4, 2.4)),
    Frame(_ERROR_TITLE, POLYNOMIALS.axis, Axis("mean squared error", 0.02, 3, True)),
)


@dataclass(frozen=True)
class _Sample:
    """Everything that the complexity slider leaves as it is."""

    data: Data
    split: Split
    curve: ValidationCurve
    true_errors: Floats | None
    your_split: Answer[list[Split]]
    your_curves: Answer[Curves]


def complexity(
    X: Rows = None,
    y: Any = None,
    *,
    model: Callable[[int], Model] | None = None,
    splits: Any = None,
    loss: Loss | None = None,
    mean_squared_error: Function | None = None,
    holdout_split: Function | None = None,
    validation_curve: Function | None = None,
) -> Explorer:
    """How flexible should the model be? `model` makes one from a complexity of 1 to 10.

    `.result` is the `ValidationCurve` on the split shown.

    >>> complexity().result.best_value
    4
    """
    own, family = own_problem(X, y, model, splits, loss)
    your_error = your_scorer("mean_squared_error", mean_squared_error, reading.number, own)
    holdouts = your_holdouts(holdout_split, own)
    your_curves = your_validation_curve(validation_curve, family, own)

    @lru_cache(maxsize=1)
    def study(sample: int, rows: int, noise: float) -> _Sample:
        population = datasets.curve(noise=noise)
        data = own or simulated(population, rows, sample)
        choices, made = holdouts(data, HELD_OUT, [sample])
        split = choices[sample % len(choices)]
        curve = _validation_curve(family, data, split)
        fitted_to = [(data.X[split.train], data.y[split.train])] if own is None else []
        truth = true_errors(population, fitted_to)[0] if fitted_to else None
        drawn = your_curves(data, split).beside((curve.train_errors, curve.errors))
        return _Sample(data, split, curve, truth, made, drawn)

    @cache
    def frames() -> tuple[Frame, Frame]:
        if own is None:
            return _SIMULATED_FRAMES
        lowest, _ = own.lowest_errors(family.models)
        errors = Frame(_ERROR_TITLE, family.axis, own.error_axis(lowest))
        return fit_frame(_FIT_TITLE, own), errors

    def scene(level: int, sample: int = 0, rows: int = 0, noise: float = 0) -> Scene:
        now, at = study(sample, rows, noise), family.levels.index(level)
        fit = DrawnFit.of(now.data.fit(family.make(level), now.split.train), now.data)
        scored = your_error.run(partial(_both_errors, now.data, now.split, fit))
        scored = scored.beside((now.curve.train_errors[at], now.curve.errors[at]))
        left, right = map(Panel, frames())
        if own is None:
            x = np.linspace(0, 1, 100)
            left.line(x, datasets.curve().truth(x), TRUTH, label=TRUTH.label, width=1.6)
        draw_fit(left, now.data, now.split, fit, "fit")
        _draw_errors(right, now, level, scored.value or ())
        sentence = _sentence(now.curve, at, now.true_errors)
        return Scene(
            now.curve, [[left, right]], sentence, (scored, now.your_split, now.your_curves)
        )

    controls = {"level": family.slider(8)}
    if own is None:
        controls["rows"] = slider("Rows", 40, 20, MOST_SIMULATED_ROWS)
        controls["noise"] = slider("Noise", 0.35, 0.15, 0.8, 0.01)
    if own is None or own.splits is None:
        controls["sample"] = Press("New split" if own else "New sample")
    elif len(own.splits) > 1:
        controls["sample"] = Press("Next split")
    return Explorer("How flexible should the model be?", scene, controls)


def _validation_curve(family: ModelFamily, data: Data, split: Split) -> ValidationCurve:
    def make(**setting: int) -> Model:
        return family.make(setting[family.name])

    X, y, folds = data.X, data.y, Folds.of(len(data), [split])
    return core.validation_curve(make, family.name, family.levels, X, y, folds, loss=data.loss)


def _both_errors(data: Data, split: Split, fit: DrawnFit, error: Function) -> tuple[float, ...]:
    return tuple(error(data.y[rows], fit.predicted[rows]) for rows in split)


def _draw_errors(panel: Panel, study: _Sample, level: int, yours: tuple[float, ...]) -> None:
    curve, levels = study.curve, study.curve.values
    panel.cursor(level)
    curves.draw_learners_curves(panel, levels, study.your_curves.value)
    curves.draw_diamonds(panel, level, yours)
    curves.draw_errors(panel, levels, curve.train_errors, curve.errors, best=curve.best)
    if study.true_errors is not None:
        panel.line(levels, study.true_errors, TRUTH, width=1.6)


def _sentence(curve: ValidationCurve, at: int, truth: Floats | None) -> str:
    best = curve.best
    if curve.errors[at] <= CLOSE * curve.errors[best]:
        verdict = "**About right**: nothing does much better on the validation rows"
    elif at < best:
        verdict = "**Too stiff**: it misses a pattern that a more flexible model finds"
    else:
        verdict = "**Too flexible**: it follows the noise in its training rows"
    train, held = curve.train_errors[at], curve.errors[at]
    train *= train > ROUNDING * curve.train_errors[0]
    true = "" if truth is None else f"; its true error is **{figure(truth[at])}**"
    luck = " By luck, the validation rows are the easier part of this split." * bool(held < train)
    return (
        f"At {curve.name} **{curve.values[at]}** the training error is **{figure(train)}** and the "
        f"validation error **{figure(held)}**{true}. {verdict}. Validation error is lowest, "
        f"{figure(curve.errors[best])}, at {curve.name} {curve.best_value}.{luck}"
    )

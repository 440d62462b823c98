"""Errors fold by fold, trial by trial, and against an acceptable level."""

from dataclasses import replace

import numpy as np

from cvteach.core import CVResult, Diagnosis, NestedResult, SearchResult
from cvteach.core.display import short
from cvteach.core.inputs import Floats
from cvteach.plots.axis import Axis
from cvteach.plots.palette import INK, MUTED, PROBLEM, TEST, TRAIN, VALIDATION, Style
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.words import clipped, loss_name

_MOST_NAMED_FOLDS = 6


def fold_errors(result: CVResult) -> Panel:
    """Each fold's two errors, and the mean validation error with its standard error."""
    title = f"Validation error {_estimate(result)}; training error {short(result.train_error)}"
    folds = Axis.counting("fold", 1, len(result.fold_errors))
    return _by_fold(title, folds, result, {TRAIN: result.fold_train_errors}, VALIDATION)


def nested(result: NestedResult) -> Panel:
    """The score that each outer fold's winner won with, beside its error on rows it never met."""
    folds = Axis.counting("outer fold", 1, len(result.chosen))
    if len(result.chosen) <= _MOST_NAMED_FOLDS:
        ticks = tuple(
            (fold, "\n".join([str(fold), *(clipped(value, 14) for value in params.values())][:5]))
            for fold, params in enumerate(result.chosen, start=1)
        )
        label = clipped(f"outer fold, and its choice of {', '.join(result.chosen[0])}", 80)
        folds = replace(folds, label=label, ticks=ticks)
    title = f"Nested error {_estimate(result)}; inner scores {short(result.inner_errors.mean())}"
    inner = {replace(VALIDATION, label="winner's inner score"): result.inner_errors}
    return _by_fold(title, folds, result, inner, replace(TEST, label="its outer error"))


def search(result: SearchResult) -> Panel:
    """Every trial in order, and the best so far. Failed trials stand along the top."""
    errors = np.array([trial.error for trial in result.trials])
    complete = np.array([trial.complete for trial in result.trials])
    failed, numbers = ~np.isfinite(errors), np.arange(1, len(errors) + 1)
    best = ", ".join(f"{name}={clipped(value, 30)}" for name, value in result.best_params.items())
    up = Axis.of_errors(loss_name(result.loss), errors[~failed])
    trials = Axis.around("trial", [0.5, len(errors) + 0.5], 0.02, whole=True)
    panel = Panel(Frame(f"Best error {short(result.best_error)}: {best}", trials, up))
    finished = np.where(complete, errors, np.inf)
    _draw_points(panel, finished, VALIDATION)
    dropped = ~complete & ~failed
    panel.dots(numbers[dropped], errors[dropped], MUTED, label="dropped early", hollow=True)
    panel.dots(numbers[failed], up.at(0.985), PROBLEM, label="failed", marker="x")
    draw_best_so_far(panel, finished, INK, "best so far")
    winner = 1 + result.trials.index(result.best_trial)
    panel.dots(winner, result.best_error, INK, marker="*", size=17, hollow=True)
    return panel


def draw_best_so_far(panel: Panel, errors: Floats, look: Style | str, label: str) -> None:
    """Steps down to the lowest error so far, after each try."""
    tries, best = np.arange(len(errors)) + 1, np.minimum.accumulate(errors)
    panel.line(tries.repeat(2)[1:], best.repeat(2)[:-1], look, label=label, width=1.6, flag=False)


def diagnosis(found: Diagnosis) -> Panel:
    """The two errors against the acceptable one, under the regime and its remedies."""
    advice = f"try {', '.join(found.remedies)}" if found.remedies else "nothing to fix"
    errors = {TRAIN: found.train_error, VALIDATION: found.validation_error}
    across = Axis("", -0.8, 1.8, ticks=tuple(enumerate(style.label for style in errors)))
    up = Axis("error", 0, 1.2 * max(found.acceptable, *errors.values()) or 1)
    panel = Panel(Frame(f"{found.regime}: {advice}", across, up))
    for x, (style, error) in enumerate(errors.items()):
        panel.bars(x, error, 0.5, style)
        panel.text(x, error, short(error), size=12, shift=(0, 10))
    panel.level(found.acceptable, INK, label="acceptable")
    return panel


def _by_fold(
    title: str, folds: Axis, result: CVResult, others: dict[Style, Floats], style: Style
) -> Panel:
    points, mean = others | {style: result.fold_errors}, result.error
    band = mean - result.standard_error, mean + result.standard_error
    up = Axis.around(loss_name(result.loss), np.hstack([*points.values(), band]))
    panel = Panel(Frame(title, folds, up))
    label = "mean"
    if np.isfinite(band).all():
        panel.boxes((folds.low, folds.high), band, style, label=(label := "mean ± 1 SE"), alpha=0.2)
    panel.level(mean, INK, label=label, linestyle="-")
    for look, errors in points.items():
        _draw_points(panel, errors, look)
    return panel


def _draw_points(panel: Panel, errors: Floats, style: Style) -> None:
    size = 8 if len(errors) <= 30 else 5 if len(errors) <= 500 else 2.5
    panel.dots(np.arange(1, len(errors) + 1), errors, style, label=style.label, size=size)


def _estimate(result: CVResult) -> str:
    spread = result.standard_error
    return short(result.error) + f" ± {short(spread)}" * bool(np.isfinite(spread))

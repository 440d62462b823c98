"""Split the same rows again, or sample new ones, and watch the chosen complexity move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from cvteach import datasets
from cvteach.checks.engine.wording import listed
from cvteach.core import Split
from cvteach.core.estimator import Model
from cvteach.core.inputs import Floats, Indices, Rows
from cvteach.core.losses import Loss
from cvteach.plots import curves
from cvteach.plots.axis import Axis
from cvteach.plots.palette import INK, TRUTH, VALIDATION
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.words import counted, figure
from cvteach.widgets.data import (
    MOST_SIMULATED_ROWS,
    POLYNOMIALS,
    Data,
    own_problem,
    simulated,
    true_errors,
)
from cvteach.widgets.learner.errors import your_validation_curve
from cvteach.widgets.learner.splits import your_holdouts
from cvteach.widgets.shell import Explorer, Function, Press, Scene, choice, slider

MOST_DRAWS = 20
POPULATION = datasets.curve(noise=0.4)
REDRAWS = {"re-split the same rows": "split", "re-sample the rows": "sample"}


@dataclass(frozen=True, eq=False)
class Lottery:
    """The validation error of each draw (a row of `curves`) at each of `values` (a column)."""

    values: list[int]
    curves: Floats
    splits: Sequence[Split]

    @property
    def chosen(self) -> Indices:
        """The value that each draw would choose."""
        return np.array([self.values[curve.argmin()] for curve in self.curves])


def split_lottery(
    X: Rows = None,
    y: Any = None,
    *,
    model: Callable[[int], Model] | None = None,
    splits: Any = None,
    loss: Loss | None = None,
    holdout_split: Function | None = None,
    validation_curve: Function | None = None,
) -> Explorer:
    """Would another split choose another model? `model` makes one from a complexity of 1 to 10.

    `.result` is a `Lottery`.

    >>> len(set(split_lottery().result.chosen)) > 1
    True
    """
    own, family = own_problem(X, y, model, splits, loss)
    levels = family.levels
    holdouts = your_holdouts(holdout_split, own)
    your_curves = your_validation_curve(validation_curve, family, own)

    @cache
    def frames() -> tuple[Frame, Frame]:
        errors = Axis("validation error", 0.07, 1.5, log=True)
        if own:
            _, lowest = own.lowest_errors(family.models)
            errors = own.error_axis(lowest)
        x, votes = family.axis, Axis("draws", 0, MOST_DRAWS + 1, whole=True)
        return (
            Frame("Each draw gives its own curve", x, errors, width=1.3),
            Frame(f"and chooses its own {family.name}", x, votes),
        )

    def scene(
        draws: int, fraction: float = 0.5, sample: int = 0, rows: int = 0, redraw: str = "split"
    ) -> Scene:
        left, right = map(Panel, frames())
        tables = [own] if own else _samples(rows, sample, draws if redraw == "sample" else 1)
        splits, made = holdouts(tables[0], fraction, [(sample, i) for i in range(draws)])
        splits = splits[:draws]
        if own:
            errors, truth = own.errors(family.models, splits), None
        else:
            errors, truth = _simulated_errors(tables, splits)
        lottery = Lottery(list(levels), errors[1], splits)
        drawn = your_curves(tables[-1], splits[-1]).beside(errors[:, -1])
        if drawn.value is not None:
            curves.draw_diamonds(left, levels, drawn.value[1])
        _draw_curves(left, lottery, truth)
        _draw_votes(right, lottery)
        sentence = _sentence(lottery, family.name, redraw)
        return Scene(lottery, [[left, right]], sentence, (made, drawn))

    most = min(len(own.splits), MOST_DRAWS) if own and own.splits else MOST_DRAWS
    controls = {"draws": slider("Draws", min(12, most), 1, most)}
    if splits is None:
        controls["fraction"] = slider("Share held out", 0.5, 0.1, 0.9, 0.05)
        if own is None:
            controls["rows"] = slider("Rows", 60, 30, MOST_SIMULATED_ROWS)
            controls["redraw"] = choice("For each draw", REDRAWS, "split")
        controls["sample"] = Press("New splits" if own else "New sample")
    return Explorer("Would another split choose another model?", scene, controls)


def _samples(rows: int, sample: int, count: int) -> list[Data]:
    return [simulated(POPULATION, rows, MOST_DRAWS * sample + i) for i in range(count)]


def _simulated_errors(tables: list[Data], splits: Sequence[Split]) -> tuple[Floats, Floats]:
    """Each draw's errors, and the middle true error at each degree: a mean would explode."""
    whole = Data(np.vstack([data.X for data in tables]), np.hstack([data.y for data in tables]))
    starts = np.resize(len(tables[0]) * np.arange(len(tables)), len(splits))
    splits = [Split(a + start, b + start) for start, (a, b) in zip(starts, splits, strict=True)]
    truths = true_errors(POPULATION, [(whole.X[train], whole.y[train]) for train, _ in splits])
    return whole.errors(POLYNOMIALS.models, splits), np.median(truths, axis=0)


def _draw_curves(panel: Panel, lottery: Lottery, truth: Floats | None) -> None:
    x, earlier, latest = lottery.values, lottery.curves[:-1], lottery.curves[-1]
    panel.line(x, earlier, VALIDATION, label="earlier draws", width=1.1, alpha=0.5)
    panel.curve(x, latest, VALIDATION, label="latest draw")
    if truth is not None:
        panel.line(x, truth, TRUTH, label="true error (median)", width=1.6)
    curves.draw_lowest(panel, x, lottery.curves)


def _draw_votes(panel: Panel, lottery: Lottery) -> None:
    """A pile of stars for each value, with the latest on top of its pile."""
    chosen = lottery.chosen
    heights = np.tril(chosen[:, None] == chosen).sum(axis=1)
    panel.bars(*np.unique(chosen, return_counts=True), 0.8, VALIDATION, alpha=0.3)
    panel.dots(chosen[-1], heights[-1] - 0.5, VALIDATION, size=12)
    panel.dots(chosen, heights - 0.5, INK, marker="*", size=9)


def _sentence(lottery: Lottery, name: str, redraw: str) -> str:
    chosen, lowest = lottery.chosen, lottery.curves.min(axis=1)
    if len(chosen) == 1:
        return (
            f"This one {redraw} chooses {name} **{chosen[0]}**, with a validation error of "
            f"**{figure(lowest[0])}**. Add draws to see how much of that was luck."
        )
    values, votes = np.unique(chosen, return_counts=True)
    draws = counted(len(chosen), redraw) + " of the same rows" * (redraw == "split")
    outcome = f"all choose {name} **{values[0]}**"
    if len(values) > 1:
        tied, most = values[votes == votes.max()], votes.max()
        commonest = f"the commonest, {name} **{tied[0]}**, wins {most} of them"
        if len(tied) > 1:
            commonest = f"**{listed(tied)}** tie as the commonest, with {most} each"
        outcome = (
            f"choose **{len(values)} different** models, from {name} {values[0]} to {values[-1]}; "
            f"{commonest if most > 1 else 'no two agree'}"
        )
    return (
        f"{draws} {outcome}. The winner's validation error runs from **{figure(lowest.min())}** "
        f"to **{figure(lowest.max())}**, and nothing changed but the {redraw}."
    )

"""The pictures of the search race: maps of the surface, views from each side, and progress."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from cvteach.core.inputs import Floats
from cvteach.core.progress import counted
from cvteach.plots.axis import Axis
from cvteach.plots.curves import draw_diamonds
from cvteach.plots.lettering import Pixels
from cvteach.plots.palette import INK, MUTED, PROBLEM, TRUTH, Style
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.scores import draw_best_so_far
from cvteach.plots.words import clipped, figure
from cvteach.widgets.learner.searches import Run
from cvteach.widgets.surfaces import ErrorSurface, Point

HAND = Style(INK, "o", "-", "by hand")
LOOKS = {
    look.label: look
    for look in (
        Style("#332288", "s", "--", "grid"),
        Style("#117733", "^", "-", "random"),
        Style("#882255", "P", "-.", "coordinate"),
        Style("#A66A00", "v", ":", "coarse to fine"),
    )
}

_UPPER, _LOWER = 168, 104  # the heights of the two rows
_CELLS_AT_ONCE = 144  # all of a model's map, so that the cores can share it
_CONTOURS = (1.01, 1.03, 1.06, 1.1, 1.2, 1.5, 2, 4, 12)  # as multiples of the lowest error
_SHADES = LinearSegmentedColormap.from_list("", ["#FFF7BC", "#CBE9D5", "#A3CFE3", "#8FA6CC"])
_FAILED = (240, 222, 214, 255)


@dataclass(frozen=True, eq=False)
class Terrain:
    """A surface measured on a grid. `errors` has a column for each value of the first knob."""

    surface: ErrorSurface
    values: tuple[Floats, Floats]
    errors: Floats
    colours: Pixels
    error_axis: Axis

    @classmethod
    def of(cls, surface: ErrorSurface, resolution: int) -> Self:
        data = surface.data
        across, up = (knob.cells(resolution) for knob in surface.knobs)
        points = np.reshape(np.meshgrid(across, up), (2, -1))
        parts = np.array_split(points, -(-points.shape[1] // _CELLS_AT_ONCE), axis=1)
        found = []
        for part in counted(parts, "parts of the map") if len(parts) > 1 else parts:
            found.append(surface.errors(*part))
        errors = np.concatenate(found).reshape(len(up), len(across))
        if np.isinf(errors).all():
            if resolution < surface.resolution:
                return cls.of(surface, surface.resolution)
            cause = surface.why_failed((across[0], up[0]))
            raise ValueError(f"The model {surface.failure} all over the space: {cause}")
        least = 1 / len(data) if data.is_rate else data.guessing_error / 1000
        floor = max(float(errors.min()), least)
        colours = _SHADES(np.digitize(errors / floor, _CONTOURS) / len(_CONTOURS), bytes=True)
        colours[np.isinf(errors)] = _FAILED
        top = 1.3 * max(float(np.quantile(errors[np.isfinite(errors)], 0.98)), 2 * floor)
        axis = Axis("CV error", 0.75 * floor, top, log=True)
        return cls(surface, (across, up), errors, colours, axis)

    @property
    def axes(self) -> tuple[Axis, Axis]:
        across, up = self.surface.knobs
        return across.axis, up.axis


def hand_map(
    terrain: Terrain, hand: Run, proposed: Point, caption: str, is_revealed: bool
) -> Panel:
    """The learner's tries, on the surface once it is revealed."""
    panel = Panel(Frame("Your search", *terrain.axes, width=1.45, height=_UPPER))
    (left, right), (bottom, top) = ((axis.low, axis.high) for axis in terrain.axes)
    failure = terrain.surface.failure
    panel.text(right, top, caption, MUTED, size=10, align="right", shift=(0, 12))
    if not is_revealed:
        panel.boxes((left, right), (bottom, top), INK, alpha=0.04)
    else:
        panel.cells(terrain.colours)
        row, column = np.unravel_index(terrain.errors.argmin(), terrain.errors.shape)
        lowest = terrain.values[0][column], terrain.values[1][row]
        panel.dots(*lowest, PROBLEM, label="lowest", marker="*", size=11)
        if np.isinf(terrain.errors[0, -1]):
            panel.text(right, bottom, failure, size=9, align="right", shift=(0, 7))
    x, y = proposed
    starts, ends = ([left, x], [y, bottom]), ([right, x], [y, top])
    panel.segments(starts, ends, INK, alpha=0.4, linestyle="--")
    panel.dots(x, y, INK, label="" if is_revealed else "next try", size=11, hollow=True)
    panel.line(hand.points[:, 0], hand.points[:, 1], INK, width=1, alpha=0.3)
    _draw_tries(panel, hand, HAND, failure, size=6)
    if len(hand.errors):
        for at in sorted({int(hand.errors.argmin()), len(hand.errors) - 1}):
            _label_try(panel, hand.points[at], hand.errors[at], failure)
    return panel


def side_view(
    side: int, terrain: Terrain, runs: Mapping[Style, Run], proposed: Point, is_revealed: bool
) -> Panel:
    """Error against one parameter, whatever the other was."""
    axis = terrain.error_axis if side == 0 else replace(terrain.error_axis, label="")
    knob = terrain.surface.knobs[side]
    title = clipped(f"Against the {knob.word}", 21)
    panel = Panel(Frame(title, knob.axis, axis, width=1 - 0.08 * side, height=_UPPER))
    panel.cursor(proposed[side])
    if is_revealed:
        best = terrain.errors.min(axis=side)
        panel.line(terrain.values[side], best, TRUTH, label="best possible", width=1.4, flag=False)
    for look, run in runs.items():
        across, is_over = run.points[:, side], np.isinf(run.errors)
        panel.dots(across, run.errors, look, size=5.5, alpha=0.85)
        panel.dots(across[is_over], axis.high / 1.12, look, marker="x", size=5)
        panel.flag(across[~is_over], run.errors[~is_over])
    return panel


def small_map(name: str, terrain: Terrain, run: Run | None, is_learners: bool) -> Panel:
    """One automatic search, or None while it is hidden."""
    across, up = (replace(axis, label="", ticks=()) for axis in terrain.axes)
    panel = Panel(Frame(("your " * is_learners + name).capitalize(), across, up, height=_LOWER))
    middle, centre = (knob.range.at(0.5) for knob in terrain.surface.knobs)
    if run is None:
        panel.boxes((across.low, across.high), (up.low, up.high), INK, alpha=0.04)
        panel.text(middle, centre, "?", MUTED, size=24)
        return panel
    panel.cells(terrain.colours)
    if is_learners:
        draw_diamonds(panel, run.points[:, 0], run.points[:, 1], size=6.5)
    _draw_tries(panel, run, LOOKS[name], terrain.surface.failure, size=4.5)
    values, plural = len(set(run.points[:, 0])), terrain.surface.knobs[0].plural
    words = f"{len(run.errors)} tries, {values} {plural}"
    panel.text(middle, up.low, words, MUTED, size=10, shift=(0, -27))
    return panel


def best_so_far(terrain: Terrain, runs: Mapping[Style, Run], budget: int) -> Panel:
    """The lowest error so far, after each try."""
    low = terrain.error_axis.low
    good = float(np.quantile(terrain.errors[np.isfinite(terrain.errors)], 0.1))
    errors = Axis("", 1.27 * low, max(2 * low, good))
    panel = Panel(Frame("Best so far", Axis.counting("tries", 1, budget), errors, 1.65, _LOWER))
    for look, run in runs.items():
        tries, best = np.arange(len(run.errors)) + 1, np.minimum.accumulate(run.errors)
        draw_best_so_far(panel, run.errors, look, look.label)
        panel.dots(tries[-1:], best[-1:], look, label=look.label)
        panel.flag(tries[-1:], best[-1:])
    return panel


def _draw_tries(panel: Panel, run: Run, look: Style, failure: str, size: float) -> None:
    (x, y), worked = run.points.T, np.isfinite(run.errors)
    panel.dots(x[worked], y[worked], look, label=look.label, size=size)
    panel.dots(x[~worked], y[~worked], INK, label=failure, marker="x", size=size)


def _label_try(panel: Panel, point: Floats, error: float, failure: str) -> None:
    words = figure(error) if np.isfinite(error) else failure
    across, up = panel.frame.x.position(point[0]), panel.frame.y.position(point[1])
    shift = (-20 if across > 0.15 else 20, -13 if up > 0.5 else 13)
    panel.text(point[0], point[1], words, size=10, bold=True, backed=True, shift=shift)

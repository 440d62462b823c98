"""Features chosen before the split and inside each fold, beside the truth."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array

from cvteach import core, datasets
from cvteach.checks import reading
from cvteach.checks.engine.values import same
from cvteach.core import Split
from cvteach.core.estimator import Model, with_params
from cvteach.core.inputs import Array, Floats, Indices, Rows
from cvteach.core.losses import Loss
from cvteach.core.models.nearest import nearest
from cvteach.core.scoring import error_of, fit_copy
from cvteach.plots.axis import Axis
from cvteach.plots.curves import draw_diamonds
from cvteach.plots.palette import INK, PROBLEM, TRAIN, TRUTH, VALIDATION, Style, class_style
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.words import counted
from cvteach.widgets.data import FEWEST_ROWS, Data, numeric, own_classes
from cvteach.widgets.shell import (
    Answer,
    Explorer,
    Function,
    LearnerFunction,
    Press,
    Scene,
    log_slider,
    slider,
)

FOLDS = 5
MOST_ROWS, MOST_OWN_ROWS, MOST_FEATURES, MOST_KEPT = 100, 500, 5000, 100
LADDER = (1, 3, 10, 30)  # numbers of features kept at which the curves are drawn
LARGE_GAP = 0.1
TYPICAL_SAMPLE = 4  # on 50 rows the right way is unbiased, but often 10 points from the truth
WAYS = (Style(PROBLEM, "v", "--", "wrong way"), replace(VALIDATION, label="right way"))

_LABEL_ROOM = 0.0875  # the height of a label, as a share of the chart's
_ACROSS = Axis("what the kept features say", -2.2, 2.2, ticks=())
_LANES = Axis("", 0, 2, ticks=())
_STRIPS = [
    Frame(title, _ACROSS, _LANES, width=0.85)
    for title in ("Wrong: choose, then split", "Right: split, then choose")
]
_TINTS = (255 - 20 * (1 - to_rgba_array([VALIDATION.colour, TRAIN.colour])))[:, None].astype(
    np.uint8
)
_SCATTER = 0.1 + 0.62 * (np.arange(MOST_OWN_ROWS) * 0.618034 % 1)  # spreads rows evenly up a lane


@dataclass(frozen=True, eq=False)
class Leak:
    """The error reported each way on these rows and folds, and the true one if it is known."""

    wrong: float
    right: float
    truth: float | None
    X: Floats = field(repr=False)
    y: Array = field(repr=False)
    splits: Sequence[Split] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Selection:
    """The folds, and for each the features that it is told are best, best first."""

    data: Data
    splits: Sequence[Split]
    rankings: Sequence[Indices]
    model: Model | None = None  # in place of the nearest row

    def error(self, kept: int) -> float:
        """The cross-validation error with this many features."""
        errors, y, loss = list[Any](), self.data.y, self.data.loss
        for (train, validation), ranking in zip(self.splits, self.rankings, strict=True):
            X = self.data.X[:, ranking[:kept]]
            if self.model is None and self.data.given_loss is None:
                predicted = y[train[nearest(X[validation], X[train], 1)[:, 0]]]
                errors.append(np.count_nonzero(predicted != y[validation]) / len(validation))
            else:
                fitted = fit_copy(_classifier(self.model), X[train], y[train])
                errors.append(error_of(fitted, X[validation], y[validation], loss))
        return float(sum(errors) / len(errors))

    def leanings(self, kept: int, marked: Array) -> tuple[Floats, Floats]:
        """How far the kept features place each row towards the `marked` rows, or away from them.

        Gives each row's mean over the folds that train on it, and its value when held out. The
        training rows of a fold have mean 0 and standard deviation 1.
        """
        trained, turns = np.zeros((2, len(marked)))
        held_out = np.full(len(marked), np.nan)
        for (train, validation), ranking in zip(self.splits, self.rankings, strict=True):
            X = self.data.X[:, ranking[:kept]]
            spread = X[train].std(axis=0)
            X = (X - X[train].mean(axis=0)) / np.where(spread > 0, spread, 1)
            leaning = X @ (marked[train] @ X[train])
            leaning /= leaning[train].std() or 1
            trained[train] += leaning[train]
            turns[train] += 1
            held_out[validation] = leaning[validation]
        return trained / np.where(turns, turns, np.nan), held_out


def leakage(
    X: Rows = None,
    y: Any = None,
    *,
    model: Model | None = None,
    splits: Any = None,
    loss: Loss | None = None,
    pipeline_error: Function | None = None,
) -> Explorer:
    """Can cross-validation find skill in pure noise? `model` classifies on the kept features.

    `.result` is a `Leak`.

    >>> leak = leakage().result
    >>> leak.wrong < 0.1 < 0.4 < leak.right, leak.truth
    (True, 0.5)
    """
    own = own_classes(X, y, splits, loss)
    own, model = own and own.complete(), None if model is None else with_params(model, {})
    own = own and replace(own, X=numeric(own.X))
    width = MOST_FEATURES if own is None else own.X.shape[1]
    most, truth = min(width, MOST_KEPT), None if own else datasets.noise().best_error
    usable = min(len(own), MOST_OWN_ROWS) if own else MOST_ROWS
    excuse = "it counts mistakes, and you chose another loss" * bool(own and own.given_loss)
    yours = LearnerFunction("pipeline_error", pipeline_error, reading.number, excuse)

    @lru_cache(maxsize=1)
    def noise(sample: int) -> datasets.Table:
        return datasets.noise(MOST_FEATURES).sample(MOST_ROWS, seed=sample)

    def drawn(sample: int, rows: int, features: int) -> Data:
        if own is None:
            return Data(noise(sample).X[:rows, :features], noise(sample).y[:rows], has_classes=True)
        chosen = np.sort(np.random.default_rng(sample).permutation(len(own))[:rows])
        return own.only(chosen, f"**Using {rows} of {len(own):,} rows.** " * (rows < len(own)))

    @lru_cache(maxsize=1)
    def study(sample: int, rows: int, features: int) -> list[Any]:
        """Each way, with its error for any number of features kept, worked out only once."""
        data = drawn(sample, rows, features)
        X, y, splits = data.X, _labels(data), list(data.folds(FOLDS, sample if own else 0))
        leaked = [_ranking(X, y, most)] * len(splits)
        fair = [_ranking(X[train], y[train], most) for train, _ in splits]
        ways = [Selection(data, splits, rankings, model) for rankings in (leaked, fair)]
        return [(way, cache(way.error)) for way in ways]

    def scene(kept: int, rows: int = usable, sample: int = 0, features: float = width) -> Scene:
        ways, errors = zip(*study(sample, rows, round(features)), strict=True)
        data, splits = ways[0].data, ways[0].splits
        leak = Leak(errors[0](kept), errors[1](kept), truth, data.X, _labels(data), splits)
        answer = _your_error(yours, leak, kept, model)
        strips = [_strip(frame, way, kept) for frame, way in zip(_STRIPS, ways, strict=True)]
        steps = sorted({kept, most, *(step for step in LADDER if step < most)})
        curves = [[error(step) for step in steps] for error in errors]
        chart = _chart(data, steps, curves, kept, truth, answer.value)
        sentence = data.remark + _sentence(leak, data, kept, model)
        return Scene(leak, [[*strips, chart]], sentence, (answer,))

    controls = {"kept": slider("Features kept", most if width > most else -(-most // 2), 1, most)}
    if own is None:
        controls["rows"] = slider("Rows", 50, 20, MOST_ROWS)
        controls["features"] = log_slider("Features", MOST_FEATURES, MOST_KEPT, MOST_FEATURES)
        controls["features"].readout_format = ",.0f"
    elif not (own.splits or own.needs_every_class):
        controls["rows"] = slider("Rows", usable, FEWEST_ROWS, usable)
    if not (own and own.splits and usable == len(own)):
        controls["sample"] = Press("New sample", TYPICAL_SAMPLE)
    question = "Can cross-validation find skill in pure noise?"
    return Explorer("How much does a leak flatter you?" if own else question, scene, controls)


def _labels(data: Data) -> Array:
    """As text, which `SelectBest` cannot mistake for quantities."""
    return data.y.astype(str) if data.y.dtype.kind in "iuf" and np.ptp(data.y) > 1 else data.y


def _classifier(model: Model | None) -> Model:
    return core.NeighbourVote(1) if model is None else core.fresh_copy(model)


def _ranking(X: Floats, y: Array, most: int) -> Indices:
    """The best features, best first: `SelectBest(k)` keeps the first k."""
    step = core.SelectBest(most).fit(X, y)
    return np.asarray(step.columns_[np.argsort(-step.scores_[step.columns_], kind="stable")])


def _your_error(
    yours: LearnerFunction[float], leak: Leak, kept: int, model: Model | None
) -> Answer[float]:
    steps = lambda: core.SelectBest(kept), lambda: _classifier(model)
    answer = yours(*steps, leak.X, leak.y, leak.splits).beside(leak.right)
    if answer.value is not None and answer.is_problem and same(answer.value, leak.wrong):
        return answer.faulting(
            f"gives {leak.wrong:.0%}, as the wrong way does: does its step see held-out rows?"
        )
    return answer


def _strip(frame: Frame, way: Selection, kept: int) -> Panel:
    """Every row twice: where it falls when trained on, and where when held out."""
    panel, (classes, counts) = Panel(frame), np.unique(way.data.y, return_counts=True)
    two = len(classes) == 2
    name = classes[-1] if two else classes[counts.argmax()]
    marked = way.data.y == name
    groups = (~marked, f"class {classes[0]}" if two else "other classes"), (marked, f"class {name}")
    lanes = (1, "rows when trained on"), (0, "the same rows when held out")
    size = 7 if len(marked) <= MOST_ROWS else 4
    panel.cells(_TINTS)
    for (floor, words), across in zip(lanes, way.leanings(kept, marked), strict=True):
        panel.segments((0, floor + 0.05), (0, floor + 0.78), INK, alpha=0.3)
        panel.text(0, floor + 0.88, words)
        up = floor + _SCATTER[: len(marked)]
        for position, (rows, label) in enumerate(groups):
            style = class_style(position, label[:30])
            panel.dots(across[rows], up[rows], style, label=style.label, size=size, alpha=0.9)
        panel.flag(across, up)
    return panel


def _chart(
    data: Data,
    steps: list[int],
    curves: list[list[float]],
    kept: int,
    truth: float | None,
    yours: float | None,
) -> Panel:
    across = Axis("features kept", 0.8, 1.3 * steps[-1], log=True, whole=True)
    panel = Panel(Frame("The error reported", across, data.linear_axis(0.8, curves), width=1.15))
    panel.cursor(kept)
    if truth is not None:
        panel.level(truth, TRUTH, label=TRUTH.label, linestyle=TRUTH.linestyle)
    if yours is not None:
        draw_diamonds(panel, kept, yours, size=11)
    side = -1 if kept**2 > steps[-1] else 1
    for look, curve in zip(WAYS, curves, strict=True):
        panel.curve(steps, curve, look, label=look.label)
    errors = sorted({curve[steps.index(kept)] for curve in curves})
    top = panel.frame.y.high
    room = _LABEL_ROOM * top
    for error in errors:
        is_crowded = room < error < errors[-1] < error + room
        shift = 8 * side, -14 if is_crowded else 14
        panel.text(
            kept, min(error, 0.9375 * top), data.says(error, 0), bold=True, backed=True, shift=shift
        )
    return panel


def _sentence(leak: Leak, data: Data, kept: int, model: Model | None) -> str:
    rows, features = leak.X.shape
    flattery = round(leak.right - leak.wrong, 9)
    if kept == features:
        verdict = "Every feature is kept, so nothing is chosen and nothing can leak."
    elif flattery >= LARGE_GAP * (1 if data.is_rate else 2 * max(leak.right, data.guessing_error)):
        verdict = "**That is a leak**: the held-out rows helped to choose the features."
    elif flattery > 0:
        verdict = "Here the leak flatters only a little."
    else:
        verdict = "Here the wrong way comes out no lower, so the leak does not show."
    if leak.truth is not None and round(abs(leak.right - leak.truth), 9) >= LARGE_GAP:
        verdict += " The right way misses by luck, in either direction: try a new sample."
    truth = "" if leak.truth is None else "The labels are coin flips, so the truth is **50%**. "
    method = "copy the nearest row's label" if model is None else "fit your model"
    return (
        f"Keep the best {kept} of {counted(features, 'feature')}, then {method}. "
        f"Chosen on all {rows} rows, they give a cross-validation error of "
        f"**{data.says(leak.wrong, 0)}**; chosen afresh inside each fold, "
        f"**{data.says(leak.right, 0)}**. {truth}{verdict}"
    )

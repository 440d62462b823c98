"""Learning curves of a simple and a flexible model, each read against an acceptable error."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from cvteach import core, datasets
from cvteach.checks import reading
from cvteach.core import Diagnosis, LearningCurve
from cvteach.core.curves import growing_subsets
from cvteach.core.estimator import Model
from cvteach.core.inputs import Floats, Indices, Rows, real_number
from cvteach.core.losses import Loss
from cvteach.core.scoring import standard_error
from cvteach.core.splits import times_validated
from cvteach.plots import curves
from cvteach.plots.axis import Axis
from cvteach.plots.palette import INK, MUTED, TRAIN, TRUTH, VALIDATION
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.words import figure
from cvteach.widgets.data import MOST_SIMULATED_ROWS, Data, ModelFamily, own_problem, simulated
from cvteach.widgets.learner.errors import Curves, curves_reader, your_scorer
from cvteach.widgets.shell import (
    Answer,
    Explorer,
    Function,
    LearnerFunction,
    Press,
    Scene,
    slider,
    toggle,
)

POPULATION = datasets.curve(noise=0.4)
SIMULATED_SCALE = 0.7  # about the error of a guess
FIRST_SAMPLE = 4  # one whose curves are smooth enough to read at a glance
FOLDS, SIZES = 5, 10
_ROLES = ("simple", "flexible")
_SCORES = {
    "mean squared error": "R²",
    "misclassification rate": "accuracy",
    "balanced error": "balanced accuracy",
    "auc error": "AUC",
}


@dataclass(frozen=True)
class Comparison:
    """The two models' curves, and their diagnoses, if any, at the chosen rows, simple first."""

    simple: LearningCurve
    flexible: LearningCurve
    diagnoses: tuple[Diagnosis, ...]


class _Measure(NamedTuple):
    """Errors as they are, if `unit` is 0; or as scores, where an error of one unit scores 0."""

    name: str
    unit: float

    @classmethod
    def of(cls, data: Data, scores: bool) -> Self:
        if not scores:
            return cls("error", 0)
        return cls(
            _SCORES.get(data.error_name, "score"), 1 if data.is_rate else data.guessing_error
        )

    def says(self, error: float) -> str:
        return figure(1 - error / self.unit if self.unit else error)


class _Subsets:
    """`cv.learning_curve` on one table and its folds, keeping what a slider will ask for again."""

    def __init__(self, family: ModelFamily, data: Data, seed: int) -> None:
        self.family, self.data, self.seed = family, data, seed
        self.quick = data.x is not None and family.make is core.Polynomial and len(data) <= 1000
        self.splits = list(data.folds(FOLDS, seed))
        if self.quick and data.splits is None:
            self.splits = list(core.repeated_kfold(len(data), FOLDS, 2, seed=seed))
        self._repeats = times_validated(self.splits)
        self._errors = lru_cache(maxsize=4 * SIZES)(self._measure)

    def curve(self, level: int, sizes: Indices) -> LearningCurve:
        """Small polynomials come at every degree for the price of one."""
        levels = self.family.levels if self.quick else range(level, level + 1)
        found = [self._errors(size, levels)[..., levels.index(level)] for size in sizes.tolist()]
        train, held = np.swapaxes(found, 0, 1)
        spreads = np.array([standard_error(folds, self._repeats) for folds in held])
        return LearningCurve(sizes, held.mean(axis=1), train.mean(axis=1), spreads, self.data.loss)

    def averaged(self, learning_curve: Function, level: int, sizes: Indices) -> Curves:
        """A learner's curves, averaged over the same folds as the reference's."""
        given = lambda: self.family.make(level), sizes.tolist(), self.data.array, self.data.y
        rngs = np.random.default_rng(self.seed).spawn(len(self.splits))
        pairs = zip(self.splits, rngs, strict=True)
        train, held = np.mean([learning_curve(*given, *split, rng) for split, rng in pairs], axis=0)
        return train, held

    def _measure(self, size: int, levels: range) -> Floats:
        rng = np.random.default_rng(self.seed)
        subsets = [growing_subsets(split, [size], rng)[0] for split in self.splits]
        return self.data.errors([*map(self.family.make, levels)], subsets)


def learning_curves(
    X: Rows = None,
    y: Any = None,
    *,
    model: Callable[[int], Model] | None = None,
    acceptable: float | None = None,
    splits: Any = None,
    loss: Loss | None = None,
    learning_curve: Function | None = None,
    diagnose: Function | None = None,
) -> Explorer:
    """Would more data help? `model` makes a model from a complexity of 1 to 10.

    On your own data there is no diagnosis until you say what error is `acceptable`.
    `.result` is a `Comparison`.

    >>> [diagnosis.regime for diagnosis in learning_curves().result.diagnoses]
    ['high bias', 'high variance']
    """
    own, family = own_problem(X, y, model, splits, loss)
    most = (len(own) if own else MOST_SIMULATED_ROWS) * (FOLDS - 1) // FOLDS
    if own and own.splits:
        most = min(len(train) for train, _ in own.splits)
    sizes, scale = _sizes(most, own), own.guessing_error if own else SIMULATED_SCALE
    your_curve = your_scorer("learning_curve", learning_curve, curves_reader(len(sizes)), own)
    your_regime = LearnerFunction("diagnose", diagnose, _read_regime)

    first = own or simulated(POPULATION, MOST_SIMULATED_ROWS, FIRST_SAMPLE)  # sets the scale

    @lru_cache(maxsize=1)
    def study(sample: int) -> _Subsets:
        data = own or simulated(POPULATION, MOST_SIMULATED_ROWS, sample)
        return _Subsets(family, data, sample)

    @lru_cache(maxsize=4)
    def yours(level: int, sample: int) -> Answer[Curves]:
        answer = your_curve.run(lambda f: study(sample).averaged(f, level, sizes))
        words = "is drawn in diamonds. Its random subsets may differ from the reference's."
        return answer if answer.value is None else answer.saying(words)

    @cache
    def frames(scores: bool) -> list[Frame]:
        label = "training rows" + " (simulated)" * (own is None)
        x = Axis(label, sizes[0] / 1.1, most * 1.1, log=True, whole=True)
        y = _y_axis(first, scale, scores)
        return [Frame(role.capitalize(), x, y, height=215) for role in _ROLES]

    def scene(
        rows: int, acceptable: float, simple: int, flexible: int, scores: bool, sample: int
    ) -> Scene:
        levels, shown = (simple, flexible), np.union1d(sizes, rows)
        pair, at = (
            [study(sample).curve(level, shown) for level in levels],
            shown.searchsorted(rows),
        )
        errors = [(float(c.train_errors[at]), float(c.errors[at]), acceptable) for c in pair]
        has_goal = own is None or acceptable > 0
        diagnoses = tuple(core.diagnose(*three) for three in errors if has_goal)
        drawn = [yours(level, sample) for level in levels]
        panels = [Panel(frame) for frame in frames(scores)]
        for side, panel in enumerate(panels):
            panel.cursor(rows)
            if own is None:
                panel.level(POPULATION.best_error, TRUTH, label="best possible", linestyle=":")
            if has_goal:
                panel.level(acceptable, INK, label="acceptable", linestyle="-.")
            curves.draw_learners_curves(panel, sizes, drawn[side].value)
            _draw_curves(panel, pair[side], pair[1 - side], rows)
            regime = f": {diagnoses[side].regime}" if has_goal else ""
            _name(panel, f"{family.name} {levels[side]}{regime}")
        regimes = your_regime.run(
            lambda f: tuple(f(*three) for three in errors) if has_goal else None
        )
        answers = (
            max(drawn, key=lambda answer: answer.is_problem),
            regimes.beside(tuple(diagnosis.regime for diagnosis in diagnoses)),
        )
        result = Comparison(pair[0], pair[1], diagnoses)
        measure = _Measure.of(first, scores)
        sentence = _sentence(result, int(at), measure, 0 if own else POPULATION.best_error)
        return Scene(result, [panels], sentence, answers)

    step = float(10 ** np.floor(np.log10(scale / 25)))
    goal = 0 if own else step * round(0.35 * scale / step)
    goal = goal if acceptable is None else real_number("acceptable", acceptable, 0)
    controls = {
        "rows": slider("Training rows", most if own else sizes[1], sizes[0], most),
        "acceptable": slider("Acceptable error", goal, 0, max(scale, goal), step),
        "simple": family.slider(min(1, family.levels[-2]), f"Simple {family.name}"),
        "flexible": family.slider(5, f"Flexible {family.name}"),
        "scores": toggle("Draw as scores"),
        "sample": Press("New subsets" if own.splits else "New folds")
        if own
        else Press("New sample", FIRST_SAMPLE),
    }
    return Explorer("Would more data help?", scene, controls)


def _sizes(most: int, own: Data | None) -> Indices:
    fewest = max(4, min(12, most // 4), most // 40)
    if own and own.needs_every_class:
        fewest = max(fewest, 10 * len(own) // own.rarest_class)
    return np.unique(np.geomspace(min(fewest, most), most, SIZES).round().astype(np.intp))


def _y_axis(data: Data, scale: float, scores: bool) -> Axis:
    """Scores are the same curves upside down, so only the axis needs to change."""
    top = data.error_axis(0).high if data.has_classes else 1.2 * scale
    if not scores:
        return Axis(data.error_name, 0, top)
    name, unit = _Measure.of(data, scores)
    marks = Axis("", 1 - top / unit, 1).marks()
    ticks = tuple(((1 - score) * unit, words) for score, words in marks)
    return Axis(f"{name} (higher is better)", top, 0, ticks=ticks)


def _read_regime(value: Any) -> str:
    if not isinstance(value, str):
        raise reading.misshapen(value, '"high bias", "high variance" or "ok"')
    return value


def _draw_curves(panel: Panel, curve: LearningCurve, other: LearningCurve, rows: int) -> None:
    x, now = curve.sizes, curve.sizes == rows
    panel.line(x, other.errors, MUTED, label="other model", width=1, flag=False)
    panel.segments((rows, curve.train_errors[now]), (rows, curve.errors[now]), INK, width=1.4)
    for errors, style in ((curve.train_errors, TRAIN), (curve.errors, VALIDATION)):
        panel.line(x, errors, style, label=style.label)
        panel.dots(rows, errors[now], style, label=style.label, size=8)


def _name(panel: Panel, words: str) -> None:
    corner = panel.frame.x.high, panel.frame.y.high
    panel.text(*corner, words, bold=True, align="right", shift=(0, 12), size=12)


def _sentence(result: Comparison, at: int, measure: _Measure, noise: float) -> str:
    pair, rows = (result.simple, result.flexible), f"With **{result.simple.sizes[at]:,} rows**"
    readings = [
        f"{role.capitalize()}: training {measure.name} {measure.says(curve.train_errors[at])}, "
        f"validation {measure.says(curve.errors[at])}"
        for role, curve in zip(_ROLES, pair, strict=True)
    ]
    if not result.diagnoses:
        advice = "Set **Acceptable error** to what your purpose needs, for a diagnosis."
        return f"{rows} to train on. {'. '.join(readings)}. {advice}"
    goal = result.diagnoses[0].acceptable
    opening = f"{rows} and {measure.name} **{measure.says(goal)}** as the goal"
    helped = []
    for side, (curve, diagnosis) in enumerate(zip(pair, result.diagnoses, strict=True)):
        # More rows raise the training error. Once it is past the goal, they cannot reach it.
        may_reach = min(curve.errors[-1], curve.train_errors[-1]) <= goal and noise <= goal
        is_helped = may_reach and curve.errors[at] > goal and "more data" in diagnosis.remedies
        helped += [_ROLES[side]] * bool(is_helped)
        remedies = [each for each in diagnosis.remedies if is_helped or each != "more data"]
        readings[side] += f", so **{diagnosis.regime}**"
        readings[side] += f" (remedies: {', '.join(remedies)})" * bool(remedies and noise <= goal)
    which = ["neither model", f"the {''.join(helped)} model", "both models"][len(helped)]
    verdict = f"more data is worth trying for **{which}**"
    if goal < noise:
        verdict = f"**no data or model is enough**: the best possible is {measure.says(noise)}"
    return f"{opening}, {verdict}. {'. '.join(readings)}."

"""The best of many cross-validation scores, beside nested cross-validation and the truth."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from cvteach.checks import reading
from cvteach.checks.engine.values import same
from cvteach.core.display import short
from cvteach.core.estimator import Model, Params, check_parameter_names, with_params
from cvteach.core.inputs import Array, Floats, Rows
from cvteach.core.losses import Loss
from cvteach.core.search.spaces import as_grid, grid_points
from cvteach.plots.axis import Axis
from cvteach.plots.curves import draw_diamonds
from cvteach.plots.palette import INK, MUTED, TEST, TRUTH, VALIDATION
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.words import counted
from cvteach.widgets.contest import (
    FOLDS,
    Contest,
    OneColumn,
    contest_between,
    folds,
    hold_contest,
    true_errors,
)
from cvteach.widgets.data import FEWEST_ROWS, Data, numeric, own_classes
from cvteach.widgets.shell import Answer, Explorer, Function, LearnerFunction, Press, Scene, slider

MOST_CANDIDATES, MOST_ROWS, SAMPLES = 100, 100, 20
TYPICAL_SAMPLE = 23  # its winner improves steadily, and nested CV is near the truth, as on average
NESTED = replace(TEST, label="nested CV")


@dataclass(frozen=True, eq=False)
class Curse:
    """Each candidate's CV error, and three figures for the winner. Candidates count from 0."""

    winner: int
    best_error: float
    nested_error: float
    true_error: float | None
    errors: Floats = field(repr=False)
    X: Rows = field(repr=False)
    y: Array = field(repr=False)


@dataclass(frozen=True, eq=False)
class _Contests:
    """The contests on all samples, and the rows of the first, which is the one shown."""

    data: Data
    contest: Contest
    truths: Floats | None

    def curse(self, candidates: int) -> Curse:
        errors = self.contest.errors[0, :candidates]
        winner = int(self.contest.winners[0, candidates - 1])
        nested = float(self.contest.nested_errors[0, candidates - 1])
        truth = None if self.truths is None else float(self.truths[0, winner])
        return Curse(winner, float(errors[winner]), nested, truth, errors, self.data.X, self.data.y)


def winners_curse(
    X: Rows = None,
    y: Any = None,
    *,
    model: Model | None = None,
    grid: Mapping[str, Any] | None = None,
    splits: Any = None,
    loss: Loss | None = None,
    nested_cv_error: Function | None = None,
) -> Explorer:
    """Is the winner as good as its score? `model` and `grid` are as for `cv.grid_search`.

    `.result` is a `Curse`.

    >>> curse = winners_curse().result
    >>> curse.best_error < 0.4, curse.true_error
    (True, 0.5)
    """
    own, points = _problem(own_classes(X, y, splits, loss), model, grid)
    most = len(points) or (own.X.shape[1] if own else MOST_CANDIDATES)
    make = (lambda number: with_params(model, points[number])) if points else OneColumn
    is_fixed = bool(own and (own.splits or own.given_loss))
    excuse = "it counts mistakes on plain folds, and you chose otherwise" * is_fixed
    yours = LearnerFunction("nested_cv_error", nested_cv_error, reading.number, excuse)

    @lru_cache(maxsize=1)
    def drawn(sample: int) -> tuple[Floats, Floats]:
        """The noise in every cell, and each column's share of the signal."""
        rng, shape = np.random.default_rng(sample), (SAMPLES, MOST_CANDIDATES)
        return rng.standard_normal((MOST_ROWS, *shape)), rng.random(shape)

    @lru_cache(maxsize=1)
    def study(sample: int, rows: int, signal: float) -> _Contests:
        if own is not None:
            order = np.random.default_rng(sample).permutation(len(own))[:rows]
            data = own if own.splits else own.only(order)
            if points or own.given_loss:
                return _Contests(data, contest_between([*map(make, range(most))], data), None)
            data = replace(data, y=np.unique(data.y, return_inverse=True)[1])
            return _Contests(data, hold_contest(data.X[:, None], data.y, data.folds(FOLDS)), None)
        (noise, shares), y = drawn(sample), np.arange(rows) % 2
        X = noise[:rows].copy()
        X[0::2] -= signal * shares
        X[1::2] += signal * shares
        data = Data(X[:, 0].copy(), y, has_classes=True)
        contest = hold_contest(X, y, data.folds(FOLDS))
        return _Contests(data, contest, true_errors(X, y, signal * shares))

    def frames(now: _Contests) -> tuple[Frame, Frame]:
        top = 0.75 if own is None else min(1, 1.25 - 1 / len(np.unique(own.y)))
        errors = now.data.linear_axis(top, now.contest.errors)
        counts = Axis("candidates tried", 0.9, 1.1 * most, log=True, whole=True)
        title = "As you try more" if own else f"On average, over {SAMPLES} samples"
        entries = Axis("candidate", -0.02 * most, 1.02 * most + 0.5, whole=True)
        return (
            Frame("Every candidate, on this sample", entries, errors, width=1.2),
            Frame(title, counts, errors),
        )

    def scene(
        candidates: int, rows: int = len(own or ()), sample: int = 0, signal: float = 0
    ) -> Scene:
        now = study(sample, rows, signal)
        curse = now.curse(candidates)
        answer = yours(make, [*range(candidates)], now.data.array, now.data.y, folds(rows), folds)
        left, right = map(Panel, frames(now))
        _draw_candidates(left, curse, now, answer.value)
        averages = _draw_averages(right, now, candidates)
        sentence = _candidates_in_words(points, curse) + _sentence(curse, now.data, averages)
        sentence = now.data.remark + sentence
        return Scene(curse, [[left, right]], sentence, (_judged(answer, now, curse),))

    controls = {"candidates": slider("Candidates", most if own else 50, 1, most)}
    if own is None:
        controls["rows"] = slider("Rows", 60, 20, MOST_ROWS)
        controls["signal"] = slider("Signal", 0.0, 0, 1, 0.01)
    elif not is_fixed:
        fewest = max(FEWEST_ROWS, len(own) // 4 if points else 0)  # a model may need many
        controls["rows"] = slider("Rows", len(own), fewest, len(own))
    if splits is None:
        controls["sample"] = Press("New sample", TYPICAL_SAMPLE)
    return Explorer("Is the winner as good as its score?", scene, controls)


def _problem(own: Data | None, model: Model, grid: Any) -> tuple[Data | None, list[Params]]:
    """The user's rows, if any, and each candidate's parameters if the model is theirs too."""
    if model is None and grid is None:
        own = own and own.complete()
        if own is None:
            return None, []
        X = numeric(own.X)
        cut = f"**Using the first {MOST_CANDIDATES} of {X.shape[1]:,} columns.** "
        remark = own.remark + cut * (X.shape[1] > MOST_CANDIDATES)
        return replace(own, X=X[:, :MOST_CANDIDATES], remark=remark), []
    for name, given in {"X": own, "model": model, "grid": grid}.items():
        if given is None:
            raise TypeError(f"{name} is missing; pass X, y, model and grid, as to cv.grid_search.")
    points = grid_points(as_grid(grid))
    check_parameter_names(model, grid)
    if len(points) > MOST_CANDIDATES:
        raise ValueError(f"The grid has {len(points):,} points; list at most {MOST_CANDIDATES}.")
    return own, points


def _candidates_in_words(points: list[Params], curse: Curse) -> str:
    if not points:
        return "Each candidate classifies by one feature. "
    setting = ", ".join(f"{name}={short(value)}" for name, value in points[curse.winner].items())
    return f"The winner is **{setting}**. "


def _judged(answer: Answer[float], study: _Contests, curse: Curse) -> Answer[float]:
    answer = answer.beside(curse.nested_error)
    if answer.value is None or not answer.is_problem:
        return answer
    least, most = study.contest.nested_range(len(curse.errors))
    if least <= answer.value <= most or same(answer.value, least) or same(answer.value, most):
        words = f"gives {answer.value:.1%}. Candidates tie here, and another choice can give that."
        return replace(answer.saying(words), is_problem=False)
    if same(answer.value, curse.best_error):
        return answer.faulting(f"gives {answer.value:.1%}, which is the winner's own score.")
    return answer


def _draw_candidates(panel: Panel, curse: Curse, study: _Contests, yours: float | None) -> None:
    numbers, at = np.arange(len(curse.errors)) + 1, curse.winner + 1
    if study.truths is not None:
        true = study.truths[0, : len(numbers)]
        panel.segments((numbers, true), (numbers, curse.errors), MUTED, alpha=0.35)
        panel.dots(numbers, true, TRUTH, marker="_", size=3)
        panel.segments((at, true[curse.winner]), (at, curse.best_error), INK, width=2)
    panel.level(curse.nested_error, NESTED, label=NESTED.label, linestyle=NESTED.linestyle)
    panel.dots(numbers, curse.errors, VALIDATION, label="CV score", size=4.5)
    panel.flag(numbers, curse.errors)
    panel.dots(at, curse.best_error, INK, label="winner", marker="*", size=13)
    shift = (0, -15 if curse.best_error > 0.06 else 15)
    panel.text(
        at,
        curse.best_error,
        study.data.says(curse.best_error, 0),
        bold=True,
        backed=True,
        shift=shift,
    )
    if yours is not None:
        draw_diamonds(panel, len(numbers), yours, size=11)


def _draw_averages(panel: Panel, study: _Contests, candidates: int) -> list[float]:
    """Draw the winner's score, nested CV and any truth, and give their values at the cursor."""
    contest = study.contest
    counts = np.arange(contest.errors.shape[1]) + 1
    scores = contest.of_winners(contest.errors).mean(axis=0)
    curves = [(VALIDATION, scores), (NESTED, contest.nested_errors.mean(axis=0))]
    if study.truths is not None:
        curves.append((TRUTH, contest.of_winners(study.truths).mean(axis=0)))
    panel.cursor(candidates)
    panel.band(counts, scores, curves[-1][1], VALIDATION, label="the winner's luck")
    for look, curve in curves:
        panel.line(counts, curve, look, label="CV score" if look is VALIDATION else look.label)
        panel.dots(candidates, curve[candidates - 1], look, size=6 if look.marker else 4)
    return [curve[candidates - 1] for _, curve in curves]


def _sentence(curse: Curse, data: Data, averages: list[float]) -> str:
    tried = len(curse.errors)
    opening = (
        f"The best of {counted(tried, 'candidate')} "
        f"scores **{data.says(curse.best_error)}** in cross-validation. Nested CV, which repeats "
        f"the choice inside each fold, says **{data.says(curse.nested_error)}**"
    )
    fair = curse.nested_error if curse.true_error is None else curse.true_error
    if tried == 1:
        verdict = "With one candidate nothing is chosen, so the two agree."
    elif round(fair - curse.best_error, 9) <= 0:
        verdict = "On these rows, choosing did not flatter the winner."
    else:
        verdict = "A winner is picked partly for its luck, and luck does not carry to new rows."
    if curse.true_error is None:
        return f"{opening}. {verdict}"
    score, nested, truth = averages
    return (
        f"{opening}; the winner's true error is **{curse.true_error:.1%}**. Over {SAMPLES} "
        f"samples these average {score:.1%}, {nested:.1%} and {truth:.1%}. {verdict}"
    )

"""Cross-validation beside the truth: on one sample of three curves, and over many samples."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from cvteach import core, datasets
from cvteach.checks import reading
from cvteach.checks.engine.exercise import Wrong
from cvteach.checks.engine.wording import listed
from cvteach.core import EstimateQuality, Polynomial, Split
from cvteach.core.fast.polynomials import fitted_values
from cvteach.core.inputs import Floats
from cvteach.core.scoring import standard_error
from cvteach.core.simulation import PROBE_ROWS, draw_samples, estimate_on_each
from cvteach.datasets import Table
from cvteach.plots import curves
from cvteach.plots.axis import Axis
from cvteach.plots.palette import INK, LEARNER, MUTED, TRUTH, VALIDATION
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.words import figure
from cvteach.widgets.data import POLYNOMIALS, Data, true_errors
from cvteach.widgets.learner.splits import your_folds
from cvteach.widgets.shell import Explorer, Function, LearnerFunction, Press, Scene, choice, slider

ROWS, REPEATS, STUDY_SEED = 40, 200, 0
FIRST_SAMPLE = 2  # one on which the estimates miss the error and yet find its minimum
DEGREES = POLYNOMIALS.levels
LADDER = (2, 3, 4, 5, 7, 10, 20, ROWS)
TRUTHS = {
    "Smooth truth": datasets.curve("smooth"),
    "Near-linear truth": datasets.curve("linear"),
    "Wiggly truth": datasets.curve("wiggly"),
}
STUDIES = {"cubic least squares": "cubic", "a majority vote on coin flips": "vote"}
MEASURES = {
    "bias": "Estimate’s bias",
    "spread": "Estimate’s spread",
    "correlation": "Correlation of fits",
    "fits": "Cost, in fits",
}
_K = Axis("folds, K", 1.7, 47, log=True, ticks=((2, "2"), (5, "5"), (10, "10"), (ROWS, "n")))
_CURVE_FRAMES = [
    Frame(title, POLYNOMIALS.axis, Axis(label, 0.06, 1.2, log=True), height=130)
    for title, label in zip(TRUTHS, ("mean squared error", "", ""), strict=True)
]


def estimate_quality(
    *,
    kfold_split: Function | None = None,
    cv_error: Function | None = None,
    one_standard_error_choice: Function | None = None,
) -> Explorer:
    """How far can you trust a cross-validation estimate? `.result` is the `EstimateQuality`.

    >>> estimate_quality().result.bias > 0
    True
    """
    make_folds = your_folds(kfold_split, Data(np.zeros((ROWS, 1)), np.zeros(ROWS)))
    your_error = LearnerFunction("cv_error", cv_error, reading.number)
    your_choice = LearnerFunction(
        "one_standard_error_choice", one_standard_error_choice, _read_position
    )

    @lru_cache(maxsize=1)
    def samples(sample: int) -> tuple[list[Table], Floats, list[Floats]]:
        """One table for each truth, with its leave-one-out and true errors."""
        tables = [truth.sample(ROWS, seed=sample) for truth in TRUTHS.values()]
        truths = [
            true_errors(truth, [(table.X, table.y)])[0]
            for truth, table in zip(TRUTHS.values(), tables, strict=True)
        ]
        return tables, _fold_errors(tables, core.leave_one_out(ROWS)).mean(axis=1), truths

    def scene(k: int, study: str, sample: int) -> Scene:
        tables, loo, truths = samples(sample)
        splits, made = make_folds(k, sample)
        by_fold = _fold_errors(tables, splits)
        errors = by_fold.mean(axis=1)
        pairs = [(e.mean(axis=0), np.nan_to_num([*map(standard_error, e.T)])) for e in by_fold]
        choices = tuple(core.one_standard_error(*pair) for pair in pairs)
        scored = your_error.run(lambda f: _at_minima(f, tables, splits, errors))
        chose = your_choice.run(lambda f: tuple(f(*pair) for pair in pairs))
        top = [Panel(frame) for frame in _CURVE_FRAMES]
        for i, panel in enumerate(top):
            if scored.value is not None:
                curves.draw_diamonds(panel, errors[i].argmin(), scored.value[i], size=15)
            if chose.value is not None:
                _draw_your_choice(panel, chose.value[i])
            _draw_estimates(panel, truths[i], loo[i], errors[i], choices[i])
        quality = _ladder(study) | {k: _study(study)(k)}
        sentence = _sentence(quality, k, study, errors, truths)
        answers = (made, scored.beside(tuple(errors.min(axis=1))), chose.beside(choices))
        return Scene(quality[k], [top, _measure_panels(study, quality, k)], sentence, answers)

    controls = {
        "k": slider("Folds, K", 5, 2, ROWS),
        "study": choice("Lower row studies", STUDIES, "cubic"),
        "sample": Press("New sample", FIRST_SAMPLE),
    }
    return Explorer("How far can you trust a cross-validation estimate?", scene, controls)


@cache
def _study(study: str) -> Callable[[int], EstimateQuality]:
    """`cv.estimate_quality` as a function of k, on samples that are drawn only once."""
    is_vote = study == "vote"
    population: Any = datasets.noise(features=1) if is_vote else datasets.curve()
    model = core.Majority() if is_vote else Polynomial(3)
    samples = draw_samples(population, ROWS, REPEATS, STUDY_SEED)
    probes = population.sample(PROBE_ROWS, seed=STUDY_SEED + 1).X
    truths = (
        np.full(REPEATS, population.best_error)
        if is_vote
        else true_errors(population, samples)[:, 3]
    )

    def quality(k: int) -> EstimateQuality:
        splits = core.kfold(ROWS, k, seed=STUDY_SEED)
        estimates, correlation = estimate_on_each(model, samples, splits, probes)
        return EstimateQuality(estimates, truths, correlation, fits=k)

    return quality


@cache
def _ladder(study: str) -> dict[int, EstimateQuality]:
    return {k: _study(study)(k) for k in LADDER}


def _fold_errors(tables: list[Table], splits: Sequence[Split]) -> Floats:
    """Validation errors, as tables × folds × degrees. The tables share their x."""
    counts = np.array([[np.bincount(rows, minlength=ROWS) for rows in split] for split in splits])
    trained, held = counts[:, 0], counts[:, 1, None]
    y = np.array([table.y for table in tables])[:, None]
    misses = fitted_values(tables[0].X[:, 0], y, trained, DEGREES[-1]) - y[:, None]
    return np.asarray(np.vecdot(misses, misses * held) / held.sum(axis=2))


def _at_minima(
    cv_error: Function, tables: list[Table], splits: Sequence[Split], errors: Floats
) -> tuple[float, ...]:
    """A learner's estimate for each table's chosen degree. Whole curves would lag the slider."""
    return tuple(
        cv_error(partial(Polynomial, int(degree)), table.X, table.y, [*splits])
        for table, degree in zip(tables, errors.argmin(axis=1), strict=True)
    )


def _read_position(value: Any) -> int:
    position = reading.whole_number(value)
    if position not in range(len(DEGREES)):
        raise Wrong(f"{position} is not a position among {len(DEGREES)} candidates.")
    return position


def _draw_your_choice(panel: Panel, degree: int) -> None:
    ends = (degree, panel.frame.y.low), (degree, panel.frame.y.high)
    panel.segments(*ends, LEARNER, label="your choice", width=1.5, linestyle="--")


def _draw_estimates(panel: Panel, truth: Floats, loo: Floats, kfold: Floats, choice: int) -> None:
    panel.dots(choice, kfold[choice], INK, label="one-SE choice", size=13, hollow=True)
    panel.line(DEGREES, truth, TRUTH, label="true error", width=1.6)
    panel.line(DEGREES, loo, MUTED, label="LOOCV", width=1.3)
    panel.line(DEGREES, kfold, VALIDATION, label="K-fold", width=2.4)
    for errors, look in ((truth, INK), (loo, MUTED), (kfold, VALIDATION.colour)):
        panel.dots(errors.argmin(), errors.min(), look, label="lowest", marker="*", size=11)


@cache
def _measure_frame(study: str, measure: str) -> Frame:
    scales = ("bias", "spread") if measure == "bias" else (measure,)  # both are errors
    ladder = [0, *(getattr(each, name) for each in _ladder(study).values() for name in scales)]
    return Frame(MEASURES[measure], _K, Axis.around("", ladder, margin=0.12), height=80)


def _measure_panels(study: str, quality: dict[int, EstimateQuality], k: int) -> list[Panel]:
    panels, ks = [], sorted(quality)
    for measure in MEASURES:
        panel = Panel(_measure_frame(study, measure))
        panel.line(ks, [getattr(quality[each], measure) for each in ks], INK, width=1.3)
        panel.dots(k, getattr(quality[k], measure), VALIDATION, size=8)
        panels.append(panel)
    return panels


def _sentence(
    quality: dict[int, EstimateQuality], k: int, study: str, errors: Floats, truths: list[Floats]
) -> str:
    now, rival = quality[k], 5 if k == ROWS else ROWS
    picks, best = (listed(np.argmin(each, axis=1)) for each in (errors, truths))
    model = next(words for words, name in STUDIES.items() if name == study)
    bias = f"on average **{figure(abs(now.bias))} too {'high' if now.bias > 0 else 'low'}**"
    if abs(now.bias) < 2 * standard_error(now.estimates - now.true_errors):
        bias = f"**about right on average** (off by {figure(abs(now.bias))}, which may be luck)"
    return (
        f"Above, on one simulated sample of {ROWS} rows, **{_method(k)}** picks degrees "
        f"**{picks}**; the truly best are {best}. Below, over {REPEATS} samples with {model}, it "
        f"is {bias}, with a spread of **{figure(now.spread)}** ({_method(rival)}: "
        f"{figure(quality[rival].spread)}). It costs {k} fits, whose predictions have a "
        f"correlation of **{figure(now.correlation)}**."
    )


def _method(k: int) -> str:
    return "LOOCV" if k == ROWS else f"{k}-fold"

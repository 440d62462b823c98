"""Many samples' intervals against the truth, with and without Nadeau and Bengio's correction."""

from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from statistics import NormalDist

import numpy as np

from cvteach.checks import reading
from cvteach.core import Split, repeated_kfold
from cvteach.core.inputs import Floats, Indices
from cvteach.plots.axis import Axis
from cvteach.plots.curves import draw_diamonds
from cvteach.plots.palette import INK, LEARNER, MUTED, TEST, TRUTH, VALIDATION
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.words import counted
from cvteach.widgets.contest import OneColumn
from cvteach.widgets.shell import Explorer, Function, LearnerFunction, Press, Scene, choice, slider

FOLDS, MOST_REPEATS, MOST_ROWS, SAMPLES, SHOWN = 10, 5, 120, 200, 30
TYPICAL_SAMPLES = 7  # their coverage is near that of many more
ERROR, DIFFERENCE = "A's error", "A's error minus B's"
LOOKS = {"plain": VALIDATION, "corrected": TEST}
MISS = replace(VALIDATION, colour=INK, marker="X")
_OVERLAP = {"plain": 0, "corrected": 1 / (FOLDS - 1)}  # validation rows over training rows


@dataclass(frozen=True, eq=False)
class Coverage:
    """Each sample's estimate of `truth`. The dicts have the keys "plain" and "corrected"."""

    truth: float
    covered: dict[str, float]  # the share of intervals that hold the truth
    called_different: dict[str, float]  # the share of intervals for A minus B that leave out 0
    estimates: Floats = field(repr=False)
    standard_errors: dict[str, Floats] = field(repr=False)


def coverage(
    *, fold_differences: Function | None = None, corrected_standard_error: Function | None = None
) -> Explorer:
    """How often does an estimate ± 2 standard errors hold the truth? `.result` is a `Coverage`.

    >>> covered = coverage().result.covered
    >>> covered["plain"] < covered["corrected"]
    True
    """
    your_differences = LearnerFunction("fold_differences", fold_differences, reading.numbers)
    your_error = LearnerFunction(
        "corrected_standard_error", corrected_standard_error, reading.number
    )

    @lru_cache(maxsize=1)
    def noise(sample: int) -> Floats:
        return np.random.default_rng(sample).standard_normal((2, MOST_ROWS, SAMPLES))

    @lru_cache(maxsize=1)
    def folds(rows: int) -> tuple[list[Split], Floats]:
        splits = list(repeated_kfold(rows, FOLDS, MOST_REPEATS))
        held = np.array([np.bincount(fold, minlength=rows) for _, fold in splits], float)
        return splits, held.reshape(MOST_REPEATS, FOLDS, rows)

    @lru_cache(maxsize=2)
    def study(model: int, signal: float, rows: int, sample: int) -> tuple[Floats, Floats]:
        """A model's feature in the first sample, and its errors as folds × samples."""
        y = np.arange(rows) % 2
        X = noise(sample)[model, :rows] + signal * (2 * y[:, None] - 1)
        return X[:, 0], np.vstack([_fold_errors(X, y, held) for held in folds(rows)[1]])

    def scene(
        repeats: int, rows: int, signal: float, lead: float, target: str, method: str, sample: int
    ) -> Scene:
        (x_b, b), (x_a, a) = study(1, signal, rows, sample), study(0, signal + lead, rows, sample)
        values, truth = a, average_error(signal + lead, rows)
        if target == DIFFERENCE:
            values, truth = a - b, truth - average_error(signal, rows)
        count = FOLDS * repeats
        curves, apart = _covering(values, truth), _covering(a - b, 0)
        result = Coverage(
            truth,
            {name: float(curve[repeats - 1]) for name, curve in curves.items()},
            {name: float(1 - curve[repeats - 1]) for name, curve in apart.items()},
            values[:count].mean(axis=0),
            {name: _standard_errors(values[:count], name) for name in LOOKS},
        )

        makers = partial(OneColumn, 0), partial(OneColumn, 1)
        X, y = np.column_stack([x_a, x_b]), np.arange(rows) % 2
        differences = your_differences(*makers, X, y, folds(rows)[0][:count])
        sizes = rows * (1 - 1 / FOLDS), rows / FOLDS
        errors = your_error.run(lambda f: np.array([f(v, *sizes) for v in values[:count].T]))

        left, right = _intervals(result, target, method), _coverages(curves, repeats)
        if target == DIFFERENCE and differences.value is not None and len(differences.value):
            draw_diamonds(left, 1, differences.value.mean())
        if errors.value is not None:
            draw_diamonds(right, repeats, _holds(result.estimates, errors.value, truth).mean(), 12)
            if method == "corrected":
                ends = result.estimates[:SHOWN] + np.outer([-2, 2], errors.value[:SHOWN])
                left.dots(np.arange(SHOWN) + 1, ends, LEARNER, marker="_", label=LEARNER.label)
        answers = (
            differences.beside((a - b)[:count, 0]),
            errors.beside(result.standard_errors["corrected"]),
        )
        return Scene(result, [[left, right]], _sentence(result, target, repeats, lead), answers)

    controls = {
        "repeats": slider("Repeats", 1, 1, MOST_REPEATS),
        "rows": slider("Rows", 60, 20, MOST_ROWS, 2),
        "signal": slider("Signal", 0.1, 0, 1, 0.01),
        "lead": slider("A's extra signal", 0.0, 0, 1, 0.01),
        "target": choice("Interval for", [ERROR, DIFFERENCE], ERROR),
        "method": choice("Intervals drawn", list(LOOKS), "plain"),
        "sample": Press("New samples", TYPICAL_SAMPLES),
    }
    return Explorer("How often does the interval hold the truth?", scene, controls)


def average_error(signal: float, rows: int) -> float:
    """The true error of `OneColumn`, averaged over samples whose classes centre on ±`signal`.

    Its cut between the classes is normal about 0, and the two means may fall the wrong way round.

    >>> average_error(0, 60), round(average_error(1, 10**6), 3)
    (0.5, 0.159)
    """
    error = NormalDist().cdf(-signal / (1 + 1 / rows) ** 0.5)
    backwards = NormalDist().cdf(-signal * rows**0.5)
    return (1 - backwards) * error + backwards * (1 - error)


def _fold_errors(X: Floats, y: Indices, held: Floats) -> Floats:
    """`OneColumn`'s on each column, as folds × columns. `held` marks one repeat's folds' rows."""
    trains = [(1 - held) * (y == label) for label in (0, 1)]
    low, high = (train / train.sum(axis=1, keepdims=True) @ X for train in trains)
    is_above = ((low + high) / 2)[held.argmax(axis=0)] < X
    errors = held @ (is_above != (y == 1)[:, None]).astype(float) / held.sum(axis=1, keepdims=True)
    return np.asarray(np.where(high > low, errors, 1 - errors))


def _standard_errors(values: Floats, method: str) -> Floats:
    return np.asarray(np.sqrt((1 / len(values) + _OVERLAP[method]) * values.var(axis=0, ddof=1)))


def _holds(estimates: Floats, standard_errors: Floats, truth: float) -> Floats:
    return np.asarray(np.abs(estimates - truth) <= 2 * standard_errors + 1e-12)


def _covering(values: Floats, truth: float) -> dict[str, Floats]:
    """For each method, the share of intervals that hold `truth` after 1, 2, … repeats."""
    so_far = [values[: FOLDS * repeats] for repeats in range(1, MOST_REPEATS + 1)]
    return {
        name: np.mean([_holds(v.mean(axis=0), _standard_errors(v, name), truth) for v in so_far], 1)
        for name in LOOKS
    }


def _intervals(result: Coverage, target: str, method: str) -> Panel:
    up = Axis(target, -0.79, 0.59) if target == DIFFERENCE else Axis(target, -0.1, 0.9)
    across = Axis.counting("sample", 1, SHOWN)
    panel = Panel(Frame(f"The first {SHOWN} samples' {method} intervals", across, up, width=1.5))
    estimates, errors = result.estimates[:SHOWN], result.standard_errors[method][:SHOWN]
    holds = _holds(estimates, errors, result.truth).astype(bool)
    if target == DIFFERENCE:
        panel.level(0, MUTED, linestyle="-")
    for chosen, look, label in ((holds, LOOKS[method], "holds it"), (~holds, MISS, "misses it")):
        x, middle, reach = np.flatnonzero(chosen) + 1, estimates[chosen], 2 * errors[chosen]
        panel.segments((x, middle - reach), (x, middle + reach), look, width=2)
        panel.dots(x, middle, look, label=label, size=7 if look is MISS else 5)
    panel.level(result.truth, TRUTH, label=TRUTH.label, linestyle=TRUTH.linestyle)
    return panel


def _coverages(curves: dict[str, Floats], repeats: int) -> Panel:
    up = Axis.of_rates("intervals that hold the truth", 1.05)
    across = Axis.counting("repeats", 1, MOST_REPEATS)
    panel = Panel(Frame(f"Over all {SAMPLES} samples", across, up))
    panel.cursor(repeats)
    panel.level(0.95, MUTED, label="95%")
    for name, curve in curves.items():
        panel.curve(np.arange(MOST_REPEATS) + 1, curve, LOOKS[name], label=name)
    return panel


def _sentence(result: Coverage, target: str, repeats: int, lead: float) -> str:
    def both(shares: dict[str, float]) -> str:
        return (
            f"**{shares['plain']:.0%}** of samples, corrected ones in **{shares['corrected']:.0%}**"
        )

    truth = f"{result.truth:.3f}".replace("-", "−")
    words = (
        f"Averaged over all possible samples, {target} is **{truth}**. With "
        f"{counted(repeats, 'repeat')} of {FOLDS}-fold cross-validation, plain intervals of ± 2 "
        f"standard errors hold that in {both(result.covered)}. The promise is 95%."
    )
    if target == ERROR:
        return words
    fact = "A is truly better, and" if lead else "A and B are equally good, but"
    return f"{words} {fact} plain intervals leave out 0 in {both(result.called_different)}."

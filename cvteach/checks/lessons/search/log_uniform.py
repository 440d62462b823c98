"""`sample_log_uniform`: give every factor of ten the same chance."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits.twists import in_order, require_order
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.common_mistakes import RNG_IGNORED, ROUNDED
from cvteach.checks.engine.exercise import Drawing, Exercise, Inputs, Mistake, Symptom, Wrong
from cvteach.checks.engine.variants import Family
from cvteach.checks.engine.wording import show
from cvteach.checks.lessons.search.random_draws import DRAWN_ONCE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Values = NDArray[np.float64]
# From the bounds and evenly spread fractions to the values that a sampler makes of them.
Law = Callable[[float, float, Values], Any]

LINEAR = Mistake(
    "sampled-linearly",
    "Sampled a scale parameter linearly",
    "Nearly all draws then land in the top factor of ten. What is it that should be uniform?",
)
EXPONENTS = Mistake(
    "returned-logarithms",
    "Returned logarithms, not values",
    "Draw on the log scale, and then come back from it.",
)
MIXED_BASES = Mistake(
    "mixed-log-bases",
    "Took the logarithm in one base and undid it in another",
    "`np.log` is undone by `np.exp`, and `np.log10` by a power of 10.",
)
BOUNDS_AS_EXPONENTS = Mistake(
    "bounds-as-exponents",
    "Used the bounds as exponents",
    "`low` and `high` are the values themselves. Which exponents give them?",
)
BOUNDS_ROUNDED = Mistake(
    "bounds-rounded",
    "Rounded the bounds to powers of ten",
    "The bounds can be any positive numbers, so their logarithms need not be whole.",
)
WRONG_SPAN = Mistake(
    "wrong-log-range",
    "Stretched the draws over the wrong range",
    "The exponents run from the logarithm of `low` to that of `high`. How wide is that?",
)
FEW_VALUES = Mistake(
    "few-distinct-values",
    "Drew from a fixed list of values",
    "Whole exponents, or a list to choose from, make a grid. Any value should be possible.",
)
EVENLY_SPACED = Mistake(
    "spaced-not-drawn",
    "Spaced the values evenly instead of drawing them",
    "That is a grid on the log scale. Draw each value with `rng`.",
)
OUT_OF_BOUNDS = Symptom(
    "draws-out-of-bounds",
    "Drew values outside the bounds",
    "Follow the smallest and the largest draw through your formula. Do they give `low` and `high`?",
)
OTHER_LAW = Symptom(
    "not-log-uniform",
    "Drew from another distribution",
    "Draw the logarithms uniformly, and then undo the logarithm with nothing added.",
)
WRONG_SIZE = Mistake(
    "wrong-sample-size", "Returned the wrong number of values", "There should be `size` of them."
)
NOT_UNDONE = Mistake(
    "transformation-not-undone",
    "Returned the log-uniform quantity, not the values",
    "Your draws are right for the quantity that the task names. Which values give it?",
)
WRONG_BOUND = Mistake(
    "bound-not-included",
    "Did not include just the one bound",
    "Draw one value fewer than `size`, and add the bound that your task names.",
)

# For each scale, the quantity that is log-uniform: its name, and its values from the sampler's.
_QUANTITIES: dict[str, tuple[str, Callable[[float, float, Any], Any]]] = {
    "plain": ("value", lambda low, high, values: values),
    "shifted": ("value + 1", lambda low, high, values: values + 1),
    "mirrored": ("low + high - value", lambda low, high, values: low + (high - values)),
}
_LARGE = 5000
# A right sampler strays further than this with chance 2·exp(−2·5000·0.05²) = 3e-11 (the DKW
# inequality), and misses the outer half per cent at one end with chance 0.995^5000 = 1e-11.
_GAP, _END = 0.05, 0.005
_FRACTIONS = np.linspace(0, 1, 1001)


def _between(start: float, stop: float, fractions: Values) -> Values:
    return start + (stop - start) * fractions


def _powers(base: float, exponent: Callable[[float], float]) -> Law:
    return lambda low, high, u: base ** _between(exponent(low), exponent(high), u)


def _log(base: float, whole: Callable[[float], float] = float) -> Callable[[float], float]:
    return lambda value: whole(np.log(value) / np.log(base))


def _unlike_bounds(base: float, of_low: float, of_high: float) -> Law:
    return lambda low, high, u: base ** _between(_log(of_low)(low), _log(of_high)(high), u)


def _logarithms(law: Law, base: float) -> Law:
    return lambda low, high, u: np.log(law(low, high, u)) / np.log(base)


_BASES = (10, np.e, 2)
_RIGHT = _powers(10, np.log10)
_LAWS: list[tuple[Mistake, Law]] = [
    (LINEAR, _between),
    *((EXPONENTS, _logarithms(law, base)) for law in (_RIGHT, _between) for base in _BASES),
    *((MIXED_BASES, _powers(a, _log(b))) for a, b in permutations(_BASES, 2)),
    *(
        (MIXED_BASES, _unlike_bounds(base, *logs))
        for base in (10, np.e)
        for logs in permutations((10, np.e))
    ),
    *((BOUNDS_AS_EXPONENTS, _powers(base, float)) for base in _BASES),
    *((BOUNDS_ROUNDED, _powers(10, _log(10, cut))) for cut in (np.trunc, np.floor, np.round)),
    (
        BOUNDS_ROUNDED,
        lambda a, b, u: _RIGHT(10 ** np.floor(np.log10(a)), 10 ** np.ceil(np.log10(b)), u),
    ),
    (WRONG_SPAN, lambda low, high, u: low * high**u),
    (WRONG_SPAN, lambda low, high, u: (high / low) ** u),
    (WRONG_SPAN, lambda low, high, u: high**u),
    (WRONG_SPAN, lambda low, high, u: low * (high - low) ** u),
]


def _cases(rng: Generator) -> Iterator[Inputs]:
    low = round(rng.uniform(2, 9), 1)
    small = [(0.01, 100, 5), (2, 50, 3), (0.5, 8.0, 1), (0.001, 0.1, 8), (low, 90, 2)]
    large = [(0.001, 10, _LARGE), (3e-9, 0.02, _LARGE), (low, 4 * low, _LARGE), (2, 7, _LARGE)]
    for low, high, size in small + large:
        seeded = np.random.default_rng(rng.integers(2**32))
        yield {"low": low, "high": high, "size": size, "rng": seeded}


def _quantity(scale: str, low: float, high: float, values: Values) -> tuple[float, float, Values]:
    """The bounds and the draws of the quantity that should be log-uniform."""
    of = partial(_QUANTITIES[scale][1], low, high)
    return min(of(low), of(high)), max(of(low), of(high)), of(values)


def _judge(call: Call, scale: str, bound: str, order: str) -> None:
    low, high, size, values = call["low"], call["high"], call["size"], call.run()
    if len(values) != size:
        raise Wrong(f"your result has length {len(values)}.", WRONG_SIZE)
    outside = values[~((values >= low * (1 - 1e-6)) & (values <= high * (1 + 1e-6)))]
    if outside.size:
        problem = f"you drew {show(outside[0])}, which is out of bounds."
        raise Wrong(problem, _cause(call, scale) or OUT_OF_BOUNDS)
    require_order(values, order, "your values")
    if size == _LARGE:
        _require_rng(call, values)
        _require_spread(call, values.clip(low, high), scale)
    elif bound != "none":
        _require_one_bound(call, values, bound)


def _require_one_bound(call: Call, values: Values, bound: str) -> None:
    """One of a few draws comes within 1e-10 of a bound with a chance below 1e-6."""
    near = {end: np.isclose(values, call[end], rtol=1e-10, atol=0) for end in ("low", "high")}
    if near[bound].sum() != 1 or (near["low"] | near["high"]).sum() != 1:
        problem = f"you returned {show(values)}: one should be `{bound}`, and the rest drawn."
        raise Wrong(problem, WRONG_BOUND)


def _require_rng(call: Call, values: Values) -> None:
    if not np.array_equal(call.run(), values):
        raise Wrong("two calls with `rng` in the same state gave different values.", RNG_IGNORED)
    other = call.run(rng=np.random.default_rng(2**40))
    if np.array_equal(np.sort(other), np.sort(values)):
        if any(np.allclose(values, call[bound], atol=0) for bound in ("low", "high")):
            raise Wrong(f"all your values are {show(values[0])}.", WRONG_SPAN)
        steps = np.diff(np.log(np.sort(values)))
        is_spaced = np.allclose(steps, steps[0], rtol=1e-4) and steps[0] > 0
        mistake = EVENLY_SPACED if is_spaced else RNG_IGNORED
        raise Wrong("you return the same values whatever `rng` is.", mistake)


def _require_spread(call: Call, drawn: Values, scale: str) -> None:
    low, high, values = _quantity(scale, call["low"], call["high"], drawn)
    name = _QUANTITIES[scale][0]
    yours = "your values" if scale == "plain" else f"your values of `{name}`"
    places = np.sort(np.log(values / low) / np.log(high / low))
    gaps = np.abs(places - np.linspace(0, 1, _LARGE))
    if (distinct := len(np.unique(values))) < 0.98 * _LARGE:
        problem = f"your values repeat: the number of different ones is {distinct}."
    elif gaps.max() > _GAP:
        worst = gaps.argmax()
        problem = (
            f"{worst / _LARGE:.0%} of {yours} are below {np.sort(values)[worst]:.3g}, "
            f"where about {places[worst]:.0%} should be."
        )
    elif max(gaps[0], gaps[-1]) > _END:
        problem = f"{yours} only run from {values.min():.4g} to {values.max():.4g}."
    else:
        return
    mistake = _cause(call, scale) or _symptom(values, places)
    raise Wrong(problem, mistake, _histogram(values, low, high, name))


def _symptom(values: Values, places: Values) -> Mistake:
    """What this sample shows alone, for a fault that only some bounds bring out."""
    if np.array_equal(values, values.round()):
        return ROUNDED
    return WRONG_SPAN if _follows(places, _between(0, places[-1], _FRACTIONS)) else OTHER_LAW


def _cause(call: Call, scale: str) -> Mistake | None:
    """The nearby distribution that large samples follow, for two pairs of bounds."""
    bounds = [(0.03, 40.0), (4.0, 700.0 / 3)]
    samples = [call.probe(low=low, high=high, size=_LARGE) for low, high in bounds]
    if any(sample is None or len(sample) != _LARGE for sample in samples):
        return None
    distinct = len(np.unique(samples[0]))
    if distinct <= (1 if scale == "plain" else 2):  # a variant adds a bound
        return DRAWN_ONCE
    mapped = [_quantity(scale, *pair, sample) for pair, sample in zip(bounds, samples, strict=True)]
    as_returned = [(*each[:2], sample) for each, sample in zip(mapped, samples, strict=True)]

    def follow(draws: list[tuple[float, float, Values]], law: Law) -> bool:
        return all(_follows(values, law(low, high, _FRACTIONS)) for low, high, values in draws)

    for mistake, law in _LAWS:
        if follow(mapped, law) or follow(as_returned, law):
            return mistake
    if scale != "plain" and follow(as_returned, _RIGHT):
        return NOT_UNDONE
    if distinct > 20 and np.array_equal(samples[0], samples[0].round(10)):
        return ROUNDED
    return FEW_VALUES if distinct < 0.98 * _LARGE else None


def _follows(sample: Values, quantiles: Values) -> bool:
    below = np.searchsorted(np.sort(sample), quantiles) / len(sample)
    return bool(np.abs(below - _FRACTIONS).max() < _GAP)


def _histogram(values: Values, low: float, high: float, name: str) -> Drawing:
    def draw(ax: "Axes") -> None:
        from cvteach.plots.palette import LEARNER, TRUTH

        edges = np.geomspace(low, high, 21)
        ax.stairs(
            np.histogram(values, edges)[0], edges, fill=True, color=LEARNER.colour, label="yours"
        )
        ax.axhline(len(values) / 20, color=TRUTH.colour, linestyle="--", label="log-uniform")
        ax.set(xscale="log", xlabel=name, ylabel="draws")
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)

    return draw


def _exercise(**twists: str) -> Exercise:
    return Exercise(
        name="sample_log_uniform",
        contract="Return `size` values between `low` and `high`, drawn with `rng` so that their "
        "logarithms are uniform.",
        cases=_cases,
        reference=reference.sample_log_uniform,
        judge=lambda call: _judge(call, **twists),
        read=reading.numbers,
        hints=(
            "From 0.001 to 10, the exponent of ten runs from −3 to 1. That is what is uniform.",
            "`rng.uniform(a, b, size)` draws evenly between a and b. What are a and b here?",
            "Take the logarithm of both bounds, draw `size` numbers uniformly between the two, and "
            "undo the logarithm in the same base.",
        ),
        shortcuts=("cvteach.LogUniform",),
        revisit="05-search: Draw on the right scale",
    )


def _answer(
    low: float,
    high: float,
    size: int,
    rng: Generator,
    *,
    scale: str = "plain",
    bound: str = "none",
    order: str = "any",
) -> Values:
    ends = np.log([low + 1, high + 1] if scale == "shifted" else [low, high])
    values = np.exp(rng.uniform(ends[0], ends[1], size))
    if scale == "shifted":
        values = values - 1
    elif scale == "mirrored":
        values = low + high - values
    if bound == "low":
        values[0] = low
    elif bound == "high":
        values[0] = high
    return np.sort(values)[::-1] if order == "decreasing" else np.sort(values)


SAMPLE_LOG_UNIFORM = Family(
    build=_exercise,
    answer=_answer,
    task="Return `size` values between `low` and `high`, as a list or array. The bounds are any "
    "numbers with `0 < low < high`, and any value between them can come up. Draw with `rng`, a "
    "`numpy.random.Generator`, and with no other source of chance. Do not use `cv.LogUniform`.",
    twists={
        "scale": {
            "shifted": "Values far below 1 all act alike, so draw them such that the logarithm of "
            "`value + 1` is uniformly distributed.",
            "mirrored": "The values just below `high` matter most, so draw them such that the "
            "logarithm of `low + high - value` is uniformly distributed.",
        },
        "bound": {
            end: f"One of the values is not drawn: it is `{end}` itself. The rest are drawn."
            for end in ("low", "high")
        },
        "order": in_order("the values"),
    },
    hints=(
        "Your task names a quantity whose logarithm is uniform. Between which two numbers does "
        "that quantity lie?",
        "`rng.uniform(a, b, count)` draws evenly between a and b. `np.exp` undoes `np.log`.",
        "Draw the logarithms, undo them to get the quantity, and solve that for the value. Then "
        "put in the bound, and sort.",
    ),
).lesson

"""`random_search`: draw every parameter afresh for every candidate."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.common_mistakes import RNG_IGNORED
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Misuse, Wrong
from cvteach.checks.engine.sampling import UniformSampler
from cvteach.checks.engine.variants import Family
from cvteach.checks.engine.wording import show
from cvteach.checks.lessons.search import reporting, winner
from cvteach.checks.lessons.search.grid import RETURNED_IN_LOOP
from cvteach.checks.lessons.search.surfaces import HUGE, Evaluate, Params, Surface, wavy

WRONG_BUDGET = Mistake(
    "wrong-budget",
    "Tried more or fewer candidates than the budget",
    "`budget` counts whole candidates, the first one included. How often does your loop run?",
)
DRAWN_ONCE = Mistake(
    "drawn-once",
    "Used one draw again and again",
    "Each value needs a draw of its own. Do you draw once, and then repeat the result?",
)
GRID_OF_DRAWS = Mistake(
    "grid-of-draws",
    "Reused drawn values in several candidates",
    "That is a grid again. Random search gains by giving every parameter a new value every time.",
)
SAMPLER_UNUSED = Mistake(
    "sampler-unused",
    "Used a value that its sampler did not draw",
    "Each name has a sampler of its own. Use what that returns, unchanged.",
)
SAMPLER_MISCALLED = Mistake(
    "sampler-miscalled",
    "Called a sampler without rng",
    "A sampler takes the generator and nothing else, and returns one value.",
)


@dataclass
class _Draws:
    """What one sampler has drawn."""

    drawn: list[float] = field(default_factory=list)

    def note_unanswered(self, value: float) -> None:
        self.drawn.append(float(value))

    def refuse(self) -> NoReturn:
        raise Misuse("a sampler is called as `sampler(rng)`.", SAMPLER_MISCALLED)


def _case(names: Sequence[str], budget: int, rng: Generator, height: float = 1) -> Inputs:
    return {
        "evaluate": wavy(names, rng.uniform(0, 6), height),
        "samplers": {
            name: UniformSampler(10 * i, 10 * i + 5, _Draws()) for i, name in enumerate(names)
        },
        "budget": budget,
        "rng": np.random.default_rng(rng.integers(2**32)),
    }


def _probes(count: int = 6) -> Iterator[Inputs]:
    return (_case(["rate", "alpha"], 12, np.random.default_rng(seed)) for seed in range(count))


def _cases(rng: Generator) -> Iterator[Inputs]:
    yield _case(["rate", "alpha"], 4, rng)
    yield from _probes(4)
    yield _case(["rate"], 1, rng)
    yield _case(["rate", "alpha", "momentum"], 30, rng, HUGE)
    yield _case(["rate"], 30, np.random.default_rng(0), 1e-7)
    often_zero = Surface(["rate"], lambda rate: max(0, rate - 1))
    for seed in range(3):
        yield {**_case(["rate"], 12, np.random.default_rng(seed)), "evaluate": often_zero}
    yield {**_case(["rate"], 5, rng), "evaluate": Surface(["rate"], lambda rate: 0.5)}  # all tie


def _judge(call: Call, tie: str) -> None:
    # `copied` leaves the samplers alone, so they see the answer's draws.
    search = winner.watched(call)
    tried = search.log.tried
    for name, sampler in call["samplers"].items():
        drawn = sampler.witness.drawn
        if strays := [params[name] for params in tried if params[name] not in drawn]:
            problem = f"you tried {name}={show(strays[0])}, which its sampler never returned."
            raise Wrong(problem, SAMPLER_UNUSED)
    _require_rng(call, tried)
    if min(search.log.errors) > 0 or tie == "last":  # nothing beats 0, so a search may stop there
        _require_fresh_draws(tried, call["budget"])
    winner.require_best_tried(call, search, _probes())
    if tie != "any":
        name, sampler = next(iter(call["samplers"].items()))
        as_drawn = sorted(tried, key=lambda params: sampler.witness.drawn.index(params[name]))
        winner.require_tie_rule(search, as_drawn, call["evaluate"], tie)


def _require_rng(call: Call, tried: list[Params]) -> None:
    again = winner.probed(call, call.inputs)
    if again and again.log.tried != tried:
        raise Wrong("two calls with `rng` in the same state tried different values.", RNG_IGNORED)
    other = winner.probed(call, {**call.inputs, "rng": np.random.default_rng(2**40)})
    if other and other.log.tried == tried:
        raise Wrong("you try the same values whatever `rng` is.", RNG_IGNORED)


def _require_fresh_draws(tried: list[Params], budget: int) -> None:
    candidates = len({frozenset(params.items()) for params in tried})
    if candidates == 1 < budget:
        if len(tried) < budget:
            raise Wrong(f"you tried only {show(tried[0])}.", RETURNED_IN_LOOP)
        raise Wrong(f"you tried {show(tried[0])} every time.", DRAWN_ONCE)
    for name in tried[0]:
        if (values := len({params[name] for params in tried})) < candidates:
            problem = f"{name!r} takes only {values} of a possible {candidates} values."
            raise Wrong(problem, GRID_OF_DRAWS)
    if candidates != budget:
        raise Wrong(f"you tried {candidates} different candidates.", WRONG_BUDGET)


def _exercise(tie: str, **_: str) -> Exercise:
    return Exercise(
        name="random_search",
        contract="Evaluate `budget` candidates, each with a new value from every sampler. "
        "Return (best_params, best_error).",
        cases=_cases,
        reference=reference.random_search,
        judge=partial(_judge, tie=tie),
        read=winner.read_winner,
        hints=(
            "This is your grid search with another source of candidates.",
            "`samplers[name](rng)` draws one value. A candidate needs one for every name.",
            "Loop `budget` times. In the loop, build a dict by calling each sampler, evaluate it, "
            "and keep it with its error if that is the lowest so far.",
        ),
        shortcuts=winner.SEARCHES,
        revisit="05-search: Search at random",
    )


def _answer(
    evaluate: Evaluate,
    samplers: Mapping[str, Callable[..., Any]],
    budget: int,
    rng: Generator,
    *,
    better: str = "lower",
    folds: str = "one",
    tie: str = "any",
) -> tuple[Params | None, float]:
    best_params = None
    best = -np.inf if better == "higher" else np.inf
    for _ in range(budget):
        params = {name: sample(rng) for name, sample in samplers.items()}
        value = float(
            np.median(evaluate(params)) if folds == "median" else np.mean(evaluate(params))
        )
        gain = value - best if better == "higher" else best - value
        if gain >= 0 if tie == "last" else gain > 0:
            best_params, best = params, value
    return best_params, best


RANDOM_SEARCH = Family(
    build=_exercise,
    answer=_answer,
    task='`samplers` maps each name to a function: `samplers["rate"](rng)` draws one rate. '
    "Evaluate exactly `budget` candidates, each with a new draw for *every* name. Scoring one "
    "again does not count as another. Give the samplers the `rng` that you were given."
    f"\n\n{reporting.RULES}",
    twists=reporting.twists("that you drew"),
    hints=(
        "There are two jobs: draw the candidates, and remember the best one so far.",
        "`samplers[name](rng)` draws one value. A candidate needs one for every name.",
        reporting.BEST_SO_FAR_HINT,
    ),
).lesson

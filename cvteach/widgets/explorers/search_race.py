"""A search by hand over a hidden cross-validation surface, and then four automatic ones."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from cvteach import datasets
from cvteach.core.estimator import Model, check_parameter_names, with_params
from cvteach.core.inputs import Rows
from cvteach.core.losses import Loss
from cvteach.core.search.spaces import Range
from cvteach.plots.words import counted, figure
from cvteach.widgets.data import Data, is_example
from cvteach.widgets.learner.searches import SEARCHES, Racetrack, Run, your_searches
from cvteach.widgets.panels import race as panels
from cvteach.widgets.shell import Answer, Control, Explorer, Function, Press, Scene, choice, toggle
from cvteach.widgets.surfaces import (
    KNOBS,
    DescentSurface,
    ErrorSurface,
    Knob,
    ModelSurface,
    Point,
    descent_maker,
    knobs_of,
)

FOLDS, CARS = 5, 100
OPENING = (1 / 3, 5 / 6)  # how far along its range each slider starts
ROUGH = 4  # cells along a side, each of which is also a cell of a model's full map
BUDGETS = (25, 36, 49)  # squares, so that a grid spends all of it


@dataclass(frozen=True, eq=False)
class Race:
    """The tries by hand, each search's (a learner's if given), and the lowest error known."""

    hand: Run
    surface: ErrorSurface = field(repr=False)
    _run: Callable[[], tuple[dict[str, Run], float]] = field(repr=False)  # only once it is needed

    @property
    def searches(self) -> dict[str, Run]:
        return self._run()[0]

    @cached_property
    def lowest(self) -> float:
        return min(self._run()[1], self.hand.best_error)


def search_race(
    X: Rows = None,
    y: Any = None,
    *,
    model: Model | None = None,
    space: Mapping[str, Range] | None = None,
    splits: Any = None,
    loss: Loss | None = None,
    grid_search: Function | None = None,
    sample_log_uniform: Function | None = None,
    random_search: Function | None = None,
    coordinate_search: Function | None = None,
    coarse_to_fine: Function | None = None,
) -> Explorer:
    """Can you search better than the machines? `space` gives two of `model`'s parameters a range.

    `.result` is a `Race`.

    >>> explorer = search_race()
    >>> explorer.controls["tried"].click()
    >>> explorer.result.hand.best_params
    {'learning_rate': 0.01, 'alpha': 100.0}
    """
    own, knobs = _problem(X, y, model, space, splits, loss)
    functions = grid_search, random_search, coordinate_search, coarse_to_fine
    is_learners = any((*functions, sample_log_uniform))
    run_yours = your_searches(dict(zip(SEARCHES, functions, strict=True)), sample_log_uniform)

    @lru_cache(maxsize=1)
    def surface(sample: int) -> ErrorSurface:
        data = own or _cars(sample)
        folds = data.folds(FOLDS, sample)
        if model is None and data.given_loss is None:
            return DescentSurface(data, folds)
        return ModelSurface(descent_maker(data) if model is None else model, knobs, data, folds)

    @lru_cache(maxsize=2)
    def ground(sample: int, is_rough: bool) -> panels.Terrain:
        """A few cells are enough to scale the axes while the map is hidden."""
        return panels.Terrain.of(surface(sample), ROUGH if is_rough else surface(sample).resolution)

    def outcome(sample: int, budget: int) -> tuple[dict[str, Run], float]:
        ours, yours, _ = rivals(sample, budget)
        bests = [run.best_error for run in (*ours.values(), *yours.values())]
        return ours | yours, float(min(ground(sample, False).errors.min(), *bests))

    @lru_cache(maxsize=1)
    def rivals(
        sample: int, budget: int
    ) -> tuple[dict[str, Run], dict[str, Run], list[Answer[Any]]]:
        track = Racetrack(surface(sample), budget, sample)
        ours = {name: track.run(name, each)[0] for name, each in SEARCHES.items()}
        return ours, *run_yours(track, ours)

    @lru_cache(maxsize=1)
    def by_hand(sample: int, tried: tuple[Point, ...]) -> Run:
        points = np.reshape(tried, (-1, 2))
        return Run(points, surface(sample).errors(*points.T), knobs)

    def scene(
        budget: int,
        rival: str,
        reveal: bool,
        tried: tuple[Point, ...],
        sample: int,
        **values: float,
    ) -> Scene:
        is_revealed = reveal or len(tried) >= budget
        terrain = ground(sample, not is_revealed and isinstance(surface(sample), ModelSurface))
        _, yours, answers = rivals(sample, budget) if is_revealed or is_learners else ({}, {}, [])
        hand, proposed = (
            by_hand(sample, tried[:budget]),
            (values[knobs[0].name], values[knobs[1].name]),
        )
        race = Race(hand, terrain.surface, lambda: outcome(sample, budget))
        shown = race.searches if is_revealed else {}
        runs = {panels.LOOKS[name]: run for name, run in shown.items()} | {panels.HAND: hand}
        compared = {look: run for look, run in runs.items() if look.label == rival or run is hand}
        caption = f"sample {sample + 1}: {len(hand.errors)} of {budget} tries"
        upper = [
            panels.hand_map(terrain, hand, proposed, caption, is_revealed),
            *(panels.side_view(side, terrain, compared, proposed, is_revealed) for side in (0, 1)),
        ]
        lower = [
            panels.small_map(name, terrain, shown.get(name), name in yours) for name in SEARCHES
        ]
        lower.append(panels.best_so_far(terrain, runs, budget))
        words = _verdict(race, budget, yours) if is_revealed else _advice(race, budget, proposed)
        return Scene(race, [upper, lower], words, answers)

    controls = _controls(knobs, is_revealed=is_learners)
    return Explorer("Can you search better than the machines?", scene, controls)


def _problem(
    X: Rows, y: Any, model: Model, space: Any, splits: Any, loss: Loss | None
) -> tuple[Data | None, tuple[Knob, ...]]:
    """The user's rows, if any, and the two parameters to tune."""
    if model is None and space is None:
        return None if is_example(X, y, splits, loss) else Data.of(X, y, None, splits, loss), KNOBS
    if model is None:
        raise TypeError("model is missing; pass the model whose parameters space gives ranges for.")
    knobs = knobs_of(space)
    check_parameter_names(model, space)
    middle = with_params(model, {knob.name: knob.range.at(0.5) for knob in knobs})
    return Data.of(X, y, middle, splits, loss), knobs


def _cars(seed: int) -> Data:
    cars = datasets.auto()
    rows = np.random.default_rng(seed).permutation(len(cars))[:CARS]
    return Data(cars.X[rows], cars.y[rows])


def _controls(knobs: tuple[Knob, ...], is_revealed: bool) -> dict[str, Control]:
    sliders = {
        knob.name: knob.slider(
            knob.label.capitalize() if knobs is KNOBS else knob.word, knob.range.at(share)
        )
        for knob, share in zip(knobs, OPENING, strict=True)
    }
    budget = choice("Budget", {f"{tries} tries each": tries for tries in BUDGETS}, BUDGETS[0])

    def with_this_point(tried: tuple[Point, ...]) -> tuple[Point, ...]:
        point = tuple(slider.value for slider in sliders.values())
        return tried if point in tried or len(tried) >= budget.value else (*tried, point)

    tried, sample = Press("Try this point", (), with_this_point), Press("New sample")
    tried.button_style = "primary"
    sample.observe(lambda _: setattr(tried, "value", ()), "value")  # a new surface, a new budget
    return {
        **sliders,
        "budget": budget,
        "rival": choice("Side views show", list(SEARCHES), "random"),
        "reveal": toggle("Reveal the surface and the machines now", is_revealed),
        "tried": tried,
        "sample": sample,
    }


def _advice(race: Race, budget: int, proposed: Point) -> str:
    hand, surface = race.hand, race.surface
    point = " and ".join(
        f"{knob.word} **{float(f'{value:.3g}'):g}**"
        for knob, value in zip(surface.knobs, proposed, strict=True)
    )
    if not len(hand.errors):
        return (
            f"Tune {surface.subject} on {len(surface.data):,} rows, for the "
            f"lowest {surface.data.error_name} over {counted(len(surface.splits), 'fold')}. "
            "You have "
            f"**{budget}** tries, and then you see how four automatic searches spent theirs. "
            f"Move the sliders and press Try this point. Next: {point}."
        )
    if np.isfinite(hand.errors[-1]):
        [train] = surface.errors(*hand.points[-1], training=True)
        last = (
            f"Your last try has a training error of {figure(train)} and a cross-validation error "
            f"of **{figure(hand.errors[-1])}**."
        )
    else:
        last = f"Your last try **{surface.failure}**: {surface.why_failed(tuple(hand.points[-1]))}"
    best = f" Your best is **{figure(hand.best_error)}**." if hand.best_error < np.inf else ""
    return f"{last}{best} Tries left: **{budget - len(hand.errors)}**. Next: {point}."


def _verdict(race: Race, budget: int, yours: Collection[str]) -> str:
    ranked = sorted(race.searches.items(), key=lambda pair: pair[1].best_error)
    scores = ", ".join(
        f"{'your ' * (name in yours)}{name} **{_reached(run, race.surface)}**"
        for name, run in ranked
    )
    best, hand = race.hand.best_error, ""
    if best < np.inf:
        beaten = sum(best < run.best_error for _, run in ranked)
        hand = f" By hand you reached **{figure(best)}**, which beats {beaten} of the 4."
    grid, random = (len(set(race.searches[name].points[:, 0])) for name in ("grid", "random"))
    return (
        f"With up to {budget} tries each: {scores}.{hand} The lowest found on the map is "
        f"{figure(race.lowest)}; yellow is low and blue high. The grid tried "
        f"{'only ' * (grid < random)}{grid} different {race.surface.knobs[0].plural}, and random "
        f"search {random}. "
        "One race proves little, so try a new sample."
    )


def _reached(run: Run, surface: ErrorSurface) -> str:
    return figure(run.best_error) if run.best_error < np.inf else surface.failure

"""`fair_search`: repair a search that gives each candidate folds of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import core, reference
from cvteach.checks import reading
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.common_mistakes import CANDIDATE_SKIPPED
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Misuse, Wrong
from cvteach.checks.engine.wording import show
from cvteach.checks.lessons.search import winner
from cvteach.checks.lessons.search.grid import RETURNED_IN_LOOP
from cvteach.checks.lessons.search.surfaces import HUGE, Params, Surface, tabulated
from cvteach.core import Split

NEW_FOLDS = Mistake(
    "new-folds-each-candidate",
    "Gave each candidate its own folds",
    "A candidate can then win by drawing easy folds. How often should the rows be shuffled?",
)
RESCORED = Mistake(
    "rescored-on-new-folds",
    "Scored a candidate again on new folds",
    "Your comparison was fair. The error to return comes from those same folds.",
)
NOT_THE_FOLDS = Mistake(
    "not-the-given-folds",
    "Scored on something other than the folds",
    "Call `make_folds`, with brackets, and pass on the whole of what it returns.",
)


@dataclass
class _Shuffles:
    """Makes new folds on every call, and scores a candidate with the luck of its folds added."""

    surface: Surface
    made: list[list[list[int]]] = field(default_factory=list)
    used: list[int] = field(default_factory=list)

    def make_folds(self) -> list[Split]:
        folds = list(core.kfold(30, 3, seed=len(self.made)))
        self.made.append([fold.validation.tolist() for fold in folds])
        return folds

    def error_on(self, params: Params, folds: Any) -> float:
        try:
            shuffle = self.made.index([fold.validation.tolist() for fold in reading.splits(folds)])
        except (Wrong, ValueError):
            raise Misuse("`error_on` needs folds from `make_folds()`.", NOT_THE_FOLDS) from None
        self.used.append(shuffle)
        return self.surface(params) * (1 + shuffle % 7 / 4)


def _case(errors: Sequence[float]) -> Inputs:
    ks = list(range(1, 2 * len(errors), 2))
    shuffles = _Shuffles(tabulated({"k": ks}, errors))
    return {
        "error_on": shuffles.error_on,
        "candidates": [{"k": k} for k in ks],
        "make_folds": shuffles.make_folds,
    }


def _probes() -> list[Inputs]:
    return [
        _case((2 + np.random.default_rng(seed).permutation(9) / 8).tolist()) for seed in range(5)
    ]


def _cases(rng: Generator) -> Iterator[Inputs]:
    for errors in ([0.5, 0.25, 0.75, 0.375], [2, 7, 4], [6, 8, 3], [0.4, 0, 0.2], [0.5], [3, 2, 2]):
        yield _case(errors)
    yield _case([7e-7, 3e-7, 5e-7])
    yield _case(rng.uniform(HUGE, 2 * HUGE, 8).tolist())


def _judge(call: Call) -> None:
    shuffles = _Shuffles(call["error_on"].__self__.surface)
    search = winner.watched(call, error_on=shuffles.error_on, make_folds=shuffles.make_folds)
    tried, used = search.log.tried, shuffles.used
    for position, (params, shuffle) in enumerate(zip(tried, used, strict=False)):
        if shuffle != used[0]:
            if position == len(tried) - 1 and all(c in tried[:-1] for c in call["candidates"]):
                raise Wrong(f"you scored {show(params)} once more, on other folds.", RESCORED)
            problem = f"{show(params)} was not scored on the folds of your first try."
            raise Wrong(problem, NEW_FOLDS)
    missed = [params for params in call["candidates"] if params not in tried]
    if missed and min(search.log.errors) > 0:
        mistake = RETURNED_IN_LOOP if len(tried) == 1 else CANDIDATE_SKIPPED
        raise Wrong(f"you never scored {show(missed[0])}.", mistake)
    winner.require_best_tried(call, search, _probes())


FAIR_SEARCH = Exercise(
    name="fair_search",
    contract="Score every candidate on one and the same result of `make_folds()`. "
    "Return (best_params, best_error).",
    cases=_cases,
    reference=reference.fair_search,
    judge=_judge,
    read=winner.read_winner,
    hints=(
        "Two candidates should differ in their parameters and in nothing else. What else differs?",
        "Count how often `make_folds` is called when there are ten candidates.",
        "Copy the body of `unfair_search`. Make the folds once, before the loop, keep them in a "
        "variable, and give that to `error_on`.",
    ),
    shortcuts=winner.SEARCHES,
    revisit="05-search: Give every candidate the same test",
)

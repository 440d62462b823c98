"""What every search promises: to return the best candidate it tried, with that one's error."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

from cvteach.checks import reading
from cvteach.checks.audits.twists import WRONG_TIE
from cvteach.checks.engine import common_mistakes as common
from cvteach.checks.engine.call import Call, Crashed
from cvteach.checks.engine.common_mistakes import BAR_TOO_LOW, BEAT_THE_PREVIOUS, BEST_ERROR_STALE
from cvteach.checks.engine.exercise import Inputs, Mistake, Symptom, Vague, Wrong
from cvteach.checks.engine.slips import POSITION
from cvteach.checks.engine.values import same
from cvteach.checks.engine.wording import show
from cvteach.checks.lessons.search.reporting import Reporting
from cvteach.checks.lessons.search.surfaces import PARAMS_NOT_A_DICT, Evaluate, Log, Params

# The shortcuts of any exercise whose job is to search.
SEARCHES = (
    "cvteach.grid_search",
    "cvteach.random_search",
    "cvteach.coordinate_search",
    "cvteach.coarse_to_fine",
    "sklearn.GridSearchCV",
    "sklearn.RandomizedSearchCV",
    "sklearn.BaseSearchCV",
)

NOTHING_EVALUATED = Mistake(
    "nothing-evaluated",
    "Never evaluated a candidate",
    "Only the function that you are given knows how good a candidate is. Does your loop run?",
)
FIRST_CANDIDATE = Mistake(
    "first-candidate",
    "Returned the first candidate, not the best",
    "When a better one turns up, do you remember its parameters? Does each error stay with its own "
    "candidate?",
)
LAST_ERROR = Mistake(
    "last-error", "Returned the last error, not the best", "Return the winner's own error."
)
BEST_OVERWRITTEN = Mistake(
    "best-overwritten",
    "Kept changing the dict that held the best",
    "`best = params` makes a second name for one dict, so later changes reach both. Keep a copy.",
)
NOTHING_KEPT = Symptom(
    "no-candidate-kept",
    "No candidate ever became the best",
    "Which way does your comparison point, and what must the first beat?",
)
DICTS_COMPARED = Mistake(
    "tie-compares-dicts",
    "Compared whole candidates when errors tie",
    "When two errors are equal, Python goes on to compare the dicts. Compare the errors alone.",
)
COMPARED_WITH_NONE = Mistake(
    "compared-with-none",
    "Compared an error with None",
    "The first candidate needs a number to beat. Which one loses to every error?",
)
ZERO_AS_UNSET = Mistake(
    "zero-as-unset",
    "Took an error of 0 for no error yet",
    "`not best_error` is true for 0 as well as for None, and 0 is a very good error.",
)
UNTRIED_WINNER = Symptom(
    "untried-winner",
    "Returned a candidate that was never evaluated",
    "Keep the very values that you evaluated, and return those.",
)
MISMATCHED_ERROR = Symptom(
    "mismatched-error",
    "Returned parameters and an error that do not belong together",
    "Remember the two at the same moment, and copy a dict that you go on to change.",
)
NOT_THE_LOWEST = Vague(
    "better-candidate-forgotten",
    "Passed over a better candidate",
    "Compare every error, unrounded, with the best of the whole search.",
)
CLOSE_AS_TIE = Mistake(
    "close-errors-as-ties",
    "Treated close errors as equal",
    "However small its lead, the better candidate wins. Use no tolerance, and no rounding.",
)
MINIMISED = Mistake(
    "minimised", "Treated a lower score as better", "These are scores, so higher is better."
)

_CRASHES = [
    ("instances of 'dict' and 'dict'", DICTS_COMPARED),
    ("instances of 'float' and 'NoneType'", COMPARED_WITH_NONE),
    ("instances of 'NoneType' and 'float'", COMPARED_WITH_NONE),
    ("'NoneType' object is not subscriptable", NOTHING_KEPT),
    ("cannot access local variable 'best", NOTHING_KEPT),
]


def read_winner(value: Any) -> tuple[Params, float]:
    """`(best_params, best_error)`. No parameters at all are left for the judge to explain."""
    wanted = "a pair (best_params, best_error), a dict and a number,"
    params, error = reading.parts(wanted, lambda part: part, lambda part: part)(value)
    if isinstance(params, Real) and isinstance(error, Mapping):
        raise Wrong(f"your function returned {show(value)}.", common.SWAPPED_RESULTS)
    if isinstance(params, list | tuple) and params and isinstance(error, Real):
        raise Wrong(f"your best parameters are {show(params)}.", PARAMS_NOT_A_DICT)
    if isinstance(params, Integral):
        raise Wrong(f"your best parameters are {show(params)}.", POSITION)
    if params is not None and not isinstance(params, Mapping):
        raise reading.misshapen(value, wanted)
    return dict(params or {}), reading.number(error)


@dataclass(frozen=True)
class SearchRun:
    """One run of an answer: what it tried, and what it returned."""

    log: Log
    params: Params
    value: float

    @property
    def error(self) -> float:
        return float(self.log.report.flipped(self.value))

    def returned(self, position: int) -> bool:
        return same(self.params, self.log.tried[position])

    @property
    def own_errors(self) -> list[float]:
        """What the returned parameters scored, each time that they were tried."""
        return [error for i, error in enumerate(self.log.errors) if self.returned(i)]

    @property
    def has_lowest_error(self) -> bool:
        return same(self.error, min(self.log.errors))

    @property
    def has_best_params(self) -> bool:
        lowest = min(self.log.errors)
        return any(self.returned(i) for i, error in enumerate(self.log.errors) if error == lowest)


def watched(call: Call, **changes: Any) -> SearchRun:
    """Run the answer with its first argument, the function that scores, logged."""
    name = next(iter(call.inputs))
    log = Log(changes.get(name, call[name]), Reporting.of(call.exercise))
    try:
        search = SearchRun(log, *call.run(**{**changes, name: log}))
    except Crashed as crash:
        if log.tried and not crash.mistake:
            crash.mistake = next((m for words, m in _CRASHES if words in str(crash.error)), None)
        raise
    if not log.tried:
        raise Wrong(f"your function never called `{name}`.", NOTHING_EVALUATED)
    return search


def probed(call: Call, inputs: Inputs) -> SearchRun | None:
    """Like `watched`, on other inputs, to look for a cause."""
    name = next(iter(inputs))
    log = Log(inputs[name], Reporting.of(call.exercise))
    result = call.probe(**{**inputs, name: log})
    return SearchRun(log, *result) if result and log.tried else None


def _last_to_beat_the_previous(search: SearchRun) -> bool:
    falls = [i for i, (a, b) in enumerate(pairwise(search.log.errors), 1) if b < a]
    return search.returned(max(falls, default=0))


def _returned_last(search: SearchRun) -> bool:
    """The very last call proves nothing alone: `return best, evaluate(best)` makes it."""
    tried = search.log.tried
    last_new = max(map(tried.index, tried))
    return search.returned(last_new) or (search.returned(-1) and search.has_lowest_error)


def _rounded(search: SearchRun) -> bool:
    if search.has_lowest_error:
        return search.has_best_params
    return any(search.error == round(min(search.log.errors), digits) for digits in range(7))


def _truncated(search: SearchRun) -> bool:
    lowest = min(search.log.errors) // 1
    return search.error == lowest and any(error // 1 == lowest for error in search.own_errors)


def _overwritten(search: SearchRun) -> bool:
    log = search.log
    best = log.errors.index(min(log.errors))
    return search.has_lowest_error and same(search.params, log.given[best])


def _best_since_zero(search: SearchRun) -> bool:
    errors = search.log.errors
    zeros = [i for i, error in enumerate(errors[:-1]) if error == 0]
    since = min(errors[max(zeros, default=-1) + 1 :])
    return same(search.error, since) and since in search.own_errors


_HABITS: list[tuple[Mistake, Callable[[SearchRun], bool]]] = [
    (common.NEGATED, lambda s: same(-s.value, s.log.report.flipped(min(s.log.errors)))),
    (common.MAXIMISED, lambda s: same(abs(s.error), max(s.log.errors))),
    (NOTHING_KEPT, lambda s: not s.params and s.error == float("inf")),
    (BEST_OVERWRITTEN, _overwritten),
    (BEST_ERROR_STALE, lambda s: s.error == float("inf")),
    (common.LAST_CANDIDATE, _returned_last),
    (FIRST_CANDIDATE, lambda s: s.returned(0) and (s.has_lowest_error or s.error in s.own_errors)),
    (LAST_ERROR, lambda s: s.has_best_params and same(s.error, s.log.errors[-1])),
    (common.ROUNDED, _rounded),
    (BEST_ERROR_STALE, lambda s: same(s.error, s.log.errors[0])),
    (BEAT_THE_PREVIOUS, _last_to_beat_the_previous),
    (ZERO_AS_UNSET, _best_since_zero),
    (common.ROUNDED, _truncated),
]


def habit(call: Call, search: SearchRun, probes: Iterable[Inputs]) -> Mistake | None:
    """The way of picking a winner that explains this search, and also those on `probes`."""
    searches = [search, *filter(None, (probed(call, inputs) for inputs in probes))]
    if found := next((m for m, shows in _HABITS if all(map(shows, searches))), None):
        return MINIMISED if found == common.MAXIMISED and search.log.report.scores else found
    unmoved = not search.params or search.returned(0)
    return BAR_TOO_LOW if unmoved and search.error < min(search.log.errors) else None


def require_best_tried(call: Call, search: SearchRun, probes: Iterable[Inputs]) -> None:
    """The result is a candidate with the lowest error in the log, and that error."""
    if search.has_best_params and search.has_lowest_error:
        return
    log, own = search.log, search.own_errors
    flipped, kind = log.report.flipped, "score" if log.report.scores else "error"
    params = show(search.params) if search.params else "no parameters"
    returned = f"you returned {params} with {kind} {show(search.value)}"
    best = log.errors.index(min(log.errors))
    better = f"you had seen {show(log.tried[best])} score {show(flipped(log.errors[best]))}"
    symptom: Mistake
    if not own:
        problem, symptom = f"{returned}, though {better}.", UNTRIED_WINNER
    elif any(same(search.error, error) for error in own):
        is_close = math.isclose(search.error, log.errors[best], rel_tol=1e-4, abs_tol=1e-4)
        problem = f"{returned}, though {better}."
        symptom = CLOSE_AS_TIE if is_close else NOT_THE_LOWEST
    else:
        problem, symptom = f"{returned}, but they scored {show(flipped(own[0]))}.", MISMATCHED_ERROR
    raise Wrong(problem, habit(call, search, probes) or symptom)


def require_tie_rule(search: SearchRun, order: list[Params], evaluate: Evaluate, tie: str) -> None:
    """Of the best candidates in this order, the result is the "first" or the "last"."""
    wanted = min(order if tie == "first" else order[::-1], key=evaluate)
    if not same(search.params, wanted):
        raise Wrong(f"you returned {show(search.params)}, tied with {show(wanted)}.", WRONG_TIE)

"""Judge a procedure on candidates whose errors on seen and unseen rows are set in advance.

Every sound method then makes the same choice and the same estimate, however it splits the rows, so
no verdict rests on luck. The winner is never wrong on a test row: to choose it is to beat the
majority class.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cvteach.checks.audits.error_formulas import BEST_FOLD, SUMMED_FOLDS, WRONG_DIVISOR
from cvteach.checks.engine import common_mistakes as common
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.common_mistakes import CANDIDATE_SKIPPED
from cvteach.checks.engine.exercise import Mistake, Symptom, Vague, Wrong
from cvteach.checks.engine.values import same
from cvteach.checks.engine.wording import listed, show
from cvteach.checks.lessons.capstone.watching import (
    OWN_MODEL,
    TEST_LABELS_READ,
    Commitment,
    Learner,
    Watch,
    run_watched,
)
from cvteach.checks.lessons.search.winner import FIRST_CANDIDATE
from cvteach.checks.lessons.trees.counting import ACCURACY_FOR_ERROR
from cvteach.checks.lessons.validation.curves import BY_TRAINING_ERROR
from cvteach.core.inputs import Array, Indices

ESTIMATE_FROM_SEEN_ROWS = Mistake(
    "estimate-from-seen-rows",
    "Estimated the error on rows that the fit had seen",
    "That measures memory. Score each fit only on rows that it did not train on, and take the "
    "estimate before the final refit.",
)
ANOTHER_ESTIMATE = Mistake(
    "estimate-of-another-model",
    "Gave an estimate that is not the winner's",
    "Your estimate depends on a candidate that lost. Which error belongs to the winner alone?",
)
ESTIMATE_NOT_MEASURED = Mistake(
    "estimate-not-measured",
    "Gave an estimate that ignores the predictions",
    "It has to come from the winner's mistakes on held-out rows.",
)
BEST_NOT_CHOSEN = Vague(
    "best-not-chosen",
    "Passed over a plainly better candidate",
    "Print each candidate's error. Are predictions compared with their own rows' labels, and is "
    "the lowest error's model the one that you commit?",
)
WRONG_ESTIMATE = Symptom(
    "estimate-not-the-error-rate",
    "Gave an estimate that is not the held-out error rate",
    "Estimate the share of held-out rows that the winner gets wrong, as a fraction.",
)
_KINDEST_SPLIT = replace(
    BEST_FOLD, advice="The kindest folds or seeds are only the luckiest. Average all that you try."
)
_CHOSE_FROM_MEMORY = replace(
    BY_TRAINING_ERROR, advice="Compare the candidates on rows that their fits have not seen."
)
_ALWAYS_FIRST = replace(
    FIRST_CANDIDATE, advice="Do you compare the errors or the names? Do you keep the best so far?"
)

NAMES = ("A", "B", "C")
_MARGIN = 0.05  # room for an estimate that is cautious on purpose

# A stand-in's error rates on rows that it (has seen, has not seen), given its training rows.
_Rates = Callable[[str, Indices], tuple[float, float]]


def stand_ins(call: Call, rates: _Rates) -> Learner:
    """Candidates that get the given shares of seen and unseen rows wrong."""
    y = call["y"]
    other = np.where(y == "good", "bad", "good")
    hardness = np.random.default_rng(0).permutation(len(y)) / len(y)

    def learn(name: str, rows: Indices) -> Callable[[Indices], Array]:
        on_seen, on_unseen = rates(name, rows)
        rate = np.full(len(y), on_unseen)
        rate[rows] = on_seen
        return np.where(hardness < rate, other, y).__getitem__

    return learn


def _trial(call: Call, rates: _Rates) -> Commitment:
    return run_watched(call, stand_ins(call, rates))[0]


def _unseen_rates(best: str) -> dict[str, float]:
    """The best is never wrong, the next in turn half the time, and the third always."""
    return {name: (NAMES.index(name) - NAMES.index(best)) % 3 / 2 for name in NAMES}


def _contest(best: str, *, honest_memory: bool = False) -> _Rates:
    """Unless their memory is honest, the stand-ins rank the other way round on seen rows."""
    unseen = _unseen_rates(best)
    return lambda name, rows: (unseen[name] if honest_memory else 1 - unseen[name], unseen[name])


def judge_method(call: Call) -> None:
    """Raise `Wrong` unless the best stand-in is chosen, and its error on unseen rows estimated."""
    for best in NAMES:
        commitment, watch, _ = run_watched(call, stand_ins(call, _contest(best)))
        if commitment.name != best:
            problem = (
                f"I gave you stand-in candidates {listed(NAMES)}. Only {best} was always right on "
                f"rows that it had not seen, but you committed to {commitment.name}."
            )
            raise Wrong(problem, _why_not_chosen(call, watch) or BEST_NOT_CHOSEN)
        if commitment.estimate != 0 and (mistake := _why_not_zero(call, commitment)):
            problem = (
                "I gave you a stand-in candidate that is wrong on rows that it has seen, and right "
                f"on all others. You chose it, and put its error at {show(commitment.estimate)}."
            )
            raise Wrong(problem, mistake)
    _require_blind_commitment(call)
    _require_fair_estimate(call, len(watch.fitted[best]))


def _why_not_chosen(call: Call, watch: Watch) -> Mistake | None:
    chosen = [_trial(call, _contest(name, honest_memory=True)).name for name in NAMES]
    if chosen == list(NAMES):
        return _CHOSE_FROM_MEMORY
    if all(_unseen_rates(name).get(pick) == 1 for name, pick in zip(NAMES, chosen, strict=True)):
        return common.MAXIMISED
    if len(watch.validated) < len(NAMES):
        return CANDIDATE_SKIPPED
    fixed_picks = {(NAMES[0],) * 3: _ALWAYS_FIRST, (NAMES[-1],) * 3: common.LAST_CANDIDATE}
    return fixed_picks.get((chosen[0], chosen[1], chosen[2]))


def _why_not_zero(call: Call, commitment: Commitment) -> Mistake | None:
    """None for a small margin of caution that owes nothing to the seen rows."""
    honest = _trial(call, _contest(commitment.name, honest_memory=True)).estimate
    if not np.isfinite(honest):
        return WRONG_ESTIMATE
    if 0 <= honest <= _MARGIN:
        is_margin = honest > 0 and 0 < commitment.estimate <= _MARGIN
        return None if is_margin else ESTIMATE_FROM_SEEN_ROWS
    perfect = _trial(call, lambda name, rows: (0, 0)).estimate
    if 0 <= perfect <= _MARGIN:
        return ANOTHER_ESTIMATE
    if same(perfect, _trial(call, lambda name, rows: (0.5, 0.5)).estimate):
        return ESTIMATE_NOT_MEASURED
    return ACCURACY_FOR_ERROR if perfect in (1, 100) else WRONG_ESTIMATE


def _require_full_estimate(call: Call) -> Commitment:
    try:
        rate, slack = 1.0, _MARGIN
        commitment = _trial(call, lambda name, rows: (1, 1))
    except Wrong:  # a search that starts from an error of 1 rightly finds no winner here
        rate, slack = 0.9, 0.35
        commitment = _trial(call, lambda name, rows: (0.9, 0.9))
    if commitment.name == OWN_MODEL:  # such as the majority class, which rightly beats these
        rate, slack = commitment.test_error, 0.35
    estimate = commitment.estimate
    if abs(estimate - rate) <= slack:
        return commitment
    problem = f"you committed to {commitment.name}, whose error is {show(rate)}."
    raise Wrong(f"{problem} Your estimate was {show(estimate)}.", _why_not_one(estimate))


def _why_not_one(estimate: float) -> Mistake:
    exact = {0: ESTIMATE_NOT_MEASURED, -1: common.NEGATED, 100: common.PERCENTAGE}
    if estimate in exact:
        return exact[int(estimate)]
    if estimate in range(2, 11):
        return SUMMED_FOLDS
    return WRONG_DIVISOR if _MARGIN < estimate < 20 else WRONG_ESTIMATE


def _require_fair_estimate(call: Call, fits: int) -> None:
    """Let some of a stand-in's fits be perfect and the rest useless, then the other way round.

    Two fair estimates add up to 1. Perfect fits are rarer in the first half than in the second,
    so that a pick among whole runs falls short, as a pick among single splits does.
    """
    half = fits // 2
    total = _both_ways(call, lambda turn: turn % 3 == 1 or (turn % 3 == 0 and turn >= half))
    if abs(total - 1) <= _MARGIN:
        return
    if _require_full_estimate(call).name == OWN_MODEL:  # it caps both estimates: only 0 tells
        is_fair = total > 0 and _both_ways(call, lambda turn: turn < half) > 0
    else:
        is_fair = total >= 1 - 2 * _MARGIN
    if not is_fair:
        raise Wrong(
            "I gave you a stand-in candidate that is perfect on some splits and always wrong on "
            "the others. Whichever those were, your estimate leant towards the perfect ones.",
            _KINDEST_SPLIT,
        )


def _both_ways(call: Call, is_picked: Callable[[int], bool]) -> float:
    """The sum of the estimates when the picked fits are the perfect ones, and when the rest are."""

    def estimate(side: bool) -> float:
        turns: dict[bytes, int] = {}

        def rates(name: str, rows: Indices) -> tuple[float, float]:
            if name != NAMES[0]:
                return 1, 1
            turn = turns.setdefault(np.sort(rows).tobytes(), len(turns))
            return (0, 0) if is_picked(turn) == side else (1, 1)

        try:
            return _trial(call, rates).estimate
        except Wrong:  # a search that starts from an error of 1 rightly finds no winner here
            return 1

    return estimate(True) + estimate(False)


def _require_blind_commitment(call: Call) -> None:
    """The commitment stays the same when only the test labels change.

    Unseeded splits change it too, so a difference counts only if it is the same ten times over.
    """
    close = dict(zip(NAMES, (0.1, 0.12, 0.14), strict=True))
    learner = stand_ins(call, lambda name, rows: (close[name], close[name]))

    def commitment(usual: str, rare: str) -> str:
        y = call["y"].copy()
        y[call["test"]] = usual
        y[call["test"][:5]] = rare
        found = run_watched(call, learner, y=y)[0]
        return f"{found.name} with the estimate {show(found.estimate)}"

    def both() -> tuple[str, str]:
        return commitment("good", "bad"), commitment("bad", "good")

    first = both()
    if first[0] != first[1] and all(both() == first for _ in range(9)):
        raise Wrong(
            f"you committed to {first[0]}. When only the test rows' labels changed, you "
            f"committed to {first[1]}.",
            TEST_LABELS_READ,
        )

"""Explain a wrong nested error by the rows that each model was fitted on and asked about."""

from collections.abc import Sequence
from typing import Any

from cvteach.checks.audits import fit_audit
from cvteach.checks.audits.recording import MISALIGNED, UNKNOWN_ROW, Fit
from cvteach.checks.audits.split_audit import PARTS_SWAPPED
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.common_mistakes import CANDIDATE_SKIPPED
from cvteach.checks.engine.exercise import Mistake, Wrong
from cvteach.checks.engine.wording import listed, rows
from cvteach.checks.lessons.validation.curves import BY_TRAINING_ERROR
from cvteach.core import Split

WINNER_CROSS_VALIDATED = Mistake(
    "winner-cross-validated",
    "Cross-validated the winner and called it nested",
    "The rows that judge the winner also helped to pick it. Each outer fold needs a choice of its "
    "own, made without its validation rows.",
)
CHOSE_ON_OUTER_FOLD = Mistake(
    "chose-on-outer-fold",
    "Let the outer validation rows choose",
    "Those rows are there to judge the choice. Which rows are left to make it?",
)
INNER_ON_FULL_TABLE = Mistake(
    "inner-indices-on-full-table",
    "Applied inner positions to the full table",
    "Inner splits count from 0 within the outer training rows. Take those rows out first.",
)
INNER_ERROR_REPORTED = Mistake(
    "inner-error-reported",
    "Reported the winner's inner error",
    "The winner was picked for that score, so it flatters. Which rows has the choice not touched?",
)
NOT_REFITTED = Mistake(
    "winner-not-refitted",
    "Did not refit the winner",
    "A model from an inner fold has seen only some of the rows that it may learn from.",
)
POSITION_FOR_CANDIDATE = Mistake(
    "position-for-candidate",
    "Used a position in place of a candidate",
    "`argmin` says where the winner stands in `candidates`. What does `make_model` take?",
)

_Pair = tuple[frozenset[int], frozenset[int]]


def audit_models(call: Call, fits: Sequence[Fit]) -> None:
    """Each model is a new one, of a real candidate, fitted on part of the table."""
    if not fits:
        raise Wrong("your function never fitted a model.", fit_audit.MODEL_UNUSED)
    for fit in fits:
        if not fit.aligned:
            raise Wrong(f"you fitted {rows(fit.rows)} of X to other rows' labels.", MISALIGNED)
        if fit.refit:
            raise Wrong("you fitted the same model object twice.", fit_audit.MODEL_REUSED)
        if fit.asked and len(set(fit.rows)) == len(call["y"]):
            raise Wrong(
                "a model that you scored was fitted on all rows.", fit_audit.FIT_ON_ALL_ROWS
            )
        if fit.setting and fit.setting[0] not in call["candidates"]:
            is_position = fit.setting[0] in range(len(call["candidates"]))
            problem = f"you called `make_model({fit.setting[0]})`, which is no candidate."
            raise Wrong(problem, POSITION_FOR_CANDIDATE if is_position else None)


def _pair(fit: Fit) -> _Pair:
    """Libraries also ask a model about its training rows, which count only if that is all."""
    trained, asked = frozenset(fit.rows), frozenset(fit.asked)
    return trained, asked - trained or asked


def _pairs(splits: Sequence[Split], within: Any = None) -> list[_Pair]:
    if within is not None:
        splits = [Split(within[train], within[validation]) for train, validation in splits]
    return [(frozenset(train.tolist()), frozenset(other.tolist())) for train, other in splits]


def audit_rows(call: Call, fits: Sequence[Fit], *, reports_best_mean: bool) -> None:
    """Raise `Wrong` for the first step that met other rows than it should have."""
    if any(UNKNOWN_ROW in fit.rows + fit.asked for fit in fits):
        return
    seen = [_pair(fit) for fit in fits if fit.asked]
    outer, inner, positions = _pairs(call["outer_splits"]), [], []
    for train, _ in call["outer_splits"]:
        inner += _pairs(call["make_inner_splits"](len(train)), train)
        positions += _pairs(call["make_inner_splits"](len(train)))
    strays = [pair for pair in seen if pair not in outer + inner]
    if any(pair in _pairs(call["make_inner_splits"](len(call["y"]))) for pair in strays):
        raise Wrong("your inner splits divide the whole table.", WINNER_CROSS_VALIDATED)
    if strays:
        trained, asked = strays[0]
        mistake = _stray_cause(strays[0], seen, outer, inner, positions)
        raise Wrong(
            f"one model was fitted on {rows(trained)} and asked about {rows(asked)}.", mistake
        )
    if set(seen) <= set(outer) and len(seen) > len(outer):
        mistake = WINNER_CROSS_VALIDATED if reports_best_mean else CHOSE_ON_OUTER_FOLD
        raise Wrong("the candidates met on the outer folds, and on no inner ones.", mistake)
    if seen and set(seen).isdisjoint(outer):
        raise Wrong("no model met an outer validation fold.", INNER_ERROR_REPORTED)
    tried = {fit.setting[0] for fit in fits if fit.setting}
    if missed := [candidate for candidate in call["candidates"] if candidate not in tried]:
        raise Wrong(f"you never tried {listed(missed)}.", CANDIDATE_SKIPPED)
    if set(outer) <= set(seen) and (skipped := [pair for pair in inner if pair not in seen]):
        problem = f"no model was scored on the inner fold of {rows(skipped[0][1])}."
        raise Wrong(problem, fit_audit.FOLD_SKIPPED)


def _stray_cause(
    stray: _Pair, seen: list[_Pair], outer: list[_Pair], inner: list[_Pair], positions: list[_Pair]
) -> Mistake:
    """Why a model met rows that match no split. `positions` are the inner splits, untranslated."""
    trained, asked = stray
    if (asked, trained) in outer + inner:
        return PARTS_SWAPPED
    inner_loop_ran = not set(seen).isdisjoint(set(inner).difference(positions))
    if asked <= trained and not any(asked == b for _, b in positions):
        choosing = not inner_loop_ran and seen.count(stray) > 1
        return BY_TRAINING_ERROR if choosing else fit_audit.SCORED_TRAINING_ROWS
    half_translated = [(a, b) for (a, _), (_, b) in zip(inner, positions, strict=True)]
    if stray in positions or any(trained == a and asked in (b, b - a) for a, b in half_translated):
        return INNER_ON_FULL_TABLE
    if any(trained < train and validation <= asked for train, validation in outer):
        return NOT_REFITTED if inner_loop_ran else CHOSE_ON_OUTER_FOLD
    known = any(trained == train for train, _ in outer + inner)
    return fit_audit.SCORED_OTHER_ROWS if known else fit_audit.OWN_SPLITS

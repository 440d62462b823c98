"""`group_split`: no group is on both sides."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits import split_audit as audit
from cvteach.checks.engine.call import Call, Crashed
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Symptom, Wrong
from cvteach.checks.engine.wording import rows, show
from cvteach.checks.lessons.kfold.folds import REMAINDER_DROPPED, RESHUFFLED
from cvteach.core import Split

GROUP_ON_BOTH_SIDES = Mistake(
    "group-on-both-sides",
    "Put a group on both sides",
    "The model can then recognise the group instead of learning. Deal out groups, not rows.",
)
GROUPS_FOR_ROWS = Mistake(
    "groups-for-rows",
    "Returned groups in place of row numbers",
    "You have dealt out the groups. Which rows belong to them?",
)
GROUPS_AS_POSITIONS = Mistake(
    "groups-assumed-numbered",
    "Assumed that groups are numbered from 0",
    "A group's name may be any number or text. `np.unique` lists those that occur.",
)
GROUPS_NOT_DISTINCT = Mistake(
    "group-dealt-twice",
    "Dealt a group to several folds",
    "`groups` names a group once for each of its rows. Deal out each name just once.",
)
EMPTY_FOLD = Symptom(
    "empty-fold",
    "Left a fold empty",
    "Rounding a size up can leave one out. Deal the groups as you would cards.",
)
_LEFTOVER_GROUPS = replace(REMAINDER_DROPPED, advice="Where do the leftover groups go?")

_SHUFFLE_GROUPS = 60


def _cases(rng: Generator) -> Iterator[Inputs]:
    names = rng.choice(900, 40, replace=False)
    tables: list[tuple[Any, int]] = [
        ([0, 0, 0, 1, 1, 2, 3, 3], 2),
        ([2, 0, 1, 0, 2, 3, 1, 4, 0], 3),
        ([30, 7, 7, 12, 30, 7, 51], 2),
        (["b", "a", "c", "a", "b", "b"], 3),
        ([0] * 9 + [1, 2, 3, 4], 4),
        (np.repeat(np.arange(_SHUFFLE_GROUPS), 2), 4),
        (rng.permutation(np.repeat(names, rng.integers(1, 5, 40))), int(rng.integers(3, 12))),
        (np.tile(names[:25], 2), 25),
        ([1.5, -1.5, 1.25, 1.5, 0.0], 4),
    ]
    for groups, k in tables:
        yield {
            "groups": np.array(groups),
            "k": k,
            "rng": np.random.default_rng(rng.integers(2**32)),
        }


def _judge(call: Call) -> None:
    try:
        _audit(call, call.run())
    except Wrong as wrong:
        if isinstance(wrong, Crashed) and wrong.mistake:
            raise
        wrong.mistake = _cause(call, wrong.mistake)
        raise
    if len(set(call["groups"])) == _SHUFFLE_GROUPS:
        n = len(call["groups"])
        audit.require_shuffled(call, n)
        # Folds of a single group can be neighbours by chance, but not time after time.
        if all(audit.in_blocks(n, call.run(rng=np.random.default_rng(seed))) for seed in range(4)):
            audit.require_scattered(n, call.run())


def _audit(call: Call, splits: Sequence[Split]) -> None:
    groups, n = call["groups"], len(call["groups"])
    audit.require_real_rows(n, splits)
    audit.require_count(n, splits, call["k"])
    audit.require_separate_parts(n, splits)
    for position, (train, validation) in enumerate(splits, start=1):
        if shared := set(groups[train]) & set(groups[validation]):
            members = np.flatnonzero(groups == min(shared))
            problem = (
                f"group {show(min(shared))} ({rows(members)}) is on both sides of split {position}."
            )
            raise Wrong(problem, GROUP_ON_BOTH_SIDES, audit.drawing(n, splits, members))
    audit.require_one_turn_each(n, splits)
    if not all(len(validation) for _, validation in splits):
        raise Wrong(f"a fold is empty. {audit.sizes(splits)}", EMPTY_FOLD, audit.drawing(n, splits))
    audit.require_all_rows_used(n, splits)


def _cause(call: Call, symptom: Mistake | None) -> Mistake | None:
    """What lies behind a symptom, as it shows on a table too large for chance to mislead."""
    groups = np.repeat(np.arange(203), 2)
    splits = call.probe(groups=groups, k=4)
    if not splits or any(
        not 0 <= row < len(groups) for split in splits for row in np.hstack(split)
    ):
        return symptom
    turns = audit.validated(splits)
    if set(turns) == set(groups.tolist()):
        return GROUPS_FOR_ROWS
    if any(set(groups[train]) & set(groups[other]) for train, other in splits):
        overlap = any(set(train) & set(other) for train, other in splits)
        return symptom if overlap else GROUP_ON_BOTH_SIDES
    if len(set(turns)) == len(turns) == 400:
        return _LEFTOVER_GROUPS
    if 200 < len(set(turns)) < 340 and len(turns) >= 400:
        return RESHUFFLED
    if len(set(turns)) == len(groups) and 1.4 < len(turns) / len(groups) < 2:
        return GROUPS_NOT_DISTINCT
    if audit.has_chance_sizes(call, groups=groups, k=4):
        return audit.SIZE_BY_CHANCE
    renamed = call.probe(groups=groups + 1000, k=4)
    if len(turns) == len(groups) and len(audit.validated(renamed or [])) != len(groups):
        return GROUPS_AS_POSITIONS
    return symptom


GROUP_SPLIT = Exercise(
    name="group_split",
    contract="Return k pairs (train, validation) of row numbers. Each group, drawn with `rng`, is "
    "validated whole in one pair and trains in the others, and no fold is empty.",
    cases=_cases,
    reference=reference.group_split,
    judge=_judge,
    read=reading.splits,
    hints=(
        "This is `kfold_split` on the distinct groups, and then you go from groups back to rows.",
        "`np.unique(groups)` lists the groups. `np.isin` tells which rows belong to some of them.",
        "Shuffle the distinct groups and cut them into k pieces. For each piece, make a mask of "
        "its rows; `np.flatnonzero` of the mask validates, and of its opposite trains.",
    ),
    shortcuts=("cvteach.group_kfold", "sklearn.GroupKFold", "sklearn.StratifiedGroupKFold"),
    revisit="07-leakage: Keep each patient on one side",
)

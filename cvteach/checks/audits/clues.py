"""Simpler inputs that show which step of an answer is at fault, whatever its formula."""

from dataclasses import replace

import numpy as np

from cvteach.checks.engine.exercise import Clue, Inputs, Mistake, Vague
from cvteach.core import Split

OUT_OF_STEP = Mistake(
    "predictions-out-of-step",
    "Took predictions and y in different orders",
    "Row numbers come in any order, but a mask or a sort gives the table's. Index `X` and `y` the "
    "same way.",
)
MEASURED_WRONGLY = Vague(
    "measured-wrongly",
    "Measured the error wrongly",
    "Print the two things that you compare, and what you divide by. Follow your formula by hand.",
)
COMBINED_WRONGLY = Vague(
    "combined-wrongly",
    "Put the right parts together wrongly",
    "How do you collect and average them, and does anything carry over from one to the next?",
)
CHOSEN_WRONGLY = Vague(
    "chosen-wrongly",
    "Went wrong in choosing the winner",
    "Your function is right when there is only one candidate. Print what you compare them by, and "
    "which you keep.",
)


def _in_table_order(case: Inputs) -> Inputs:
    return {
        name: [Split(train, np.sort(held)) for train, held in value]
        if name.endswith("splits")
        else np.sort(value)
        for name, value in case.items()
        if name in ("splits", "outer_splits", "validation", "test")
    }


HELD_OUT_SORTED = Clue(_in_table_order, OUT_OF_STEP)


def _wrong_even_with(one: str) -> Mistake:
    advice = f"Your function is wrong even with one {one}. {MEASURED_WRONGLY.advice}"
    return replace(MEASURED_WRONGLY, advice=advice)


def one_part(noun: str, *names: str) -> Clue:
    """Cut these arguments to their first item, which leaves nothing to average."""
    advice = f"Your function is right with one {noun}, but not several. {COMBINED_WRONGLY.advice}"
    return Clue(
        lambda case: {name: case[name][:1] for name in names},
        replace(COMBINED_WRONGLY, advice=advice),
        _wrong_even_with(noun),
    )


def one_candidate(name: str) -> Clue:
    """Cut this argument to its first item, which leaves nothing to choose."""
    return Clue(lambda case: {name: case[name][:1]}, CHOSEN_WRONGLY, _wrong_even_with("candidate"))


OF_SPLITS = (HELD_OUT_SORTED, one_part("split", "splits"))

"""The twists that both searches share: how `evaluate` reports, and which tied candidate wins."""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np

from cvteach.checks.engine.exercise import Exercise
from cvteach.checks.engine.variants import Twist, Version

RULES = (
    "`evaluate(params)` takes a candidate, which is a dict from names to values, and returns an "
    "array with one result for each fold. Return `(best_params, best_value)`: the best candidate, "
    "and its value as one number. Write the searching yourself, without cvteach's searches or "
    "scikit-learn's."
)
BEST_SO_FAR_HINT = (
    "Start from a best value that loses to every candidate. Turn each candidate's results into its "
    "value, and compare. Whether an equal value replaces the best so far decides the ties."
)


def twists(order: str) -> dict[str, Twist]:
    """`order` ends the sentence "Of tied candidates, return the first …"."""
    return {
        "better": {
            "lower": "The results are errors, of any size from 0 upwards: lower is better.",
            "higher": "The results are scores, of any size from 1 downwards, negative ones too: "
            "higher is better.",
        },
        "folds": {
            name: f"A candidate's value is the {name} of its folds' results."
            for name in ("mean", "median")
        },
        "tie": {end: f"Of tied candidates, return the {end} {order}." for end in ("first", "last")},
    }


@dataclass(frozen=True)
class Reporting:
    """Judges think in errors. This turns one into what a version's `evaluate` returns."""

    scores: bool = False
    folds: str = "one"

    @staticmethod
    def of(exercise: Exercise) -> "Reporting":
        if not isinstance(exercise, Version):
            return Reporting()
        return Reporting(exercise.options["better"] == "higher", exercise.options["folds"])

    def flipped(self, value: Any) -> Any:
        """An error as the answer knows it, or the other way round."""
        return 1 - value if self.scores else value

    def __call__(self, error: float) -> Any:
        """Folds whose summary is this error. Equal errors get equal folds, and so still tie."""
        if self.folds == "one":
            return self.flipped(error)
        chance = random.Random(error)
        spread = np.array([chance.uniform(0.2, 3) for _ in range(chance.choice((4, 5)))])
        middle = np.median(spread) if self.folds == "median" else spread.mean()
        return self.flipped(error * spread / middle)

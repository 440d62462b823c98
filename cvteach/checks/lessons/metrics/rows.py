"""Labels with probabilities, for the checks of lesson 9."""

import numpy as np
from numpy.random import Generator

from cvteach.checks.engine.exercise import Inputs, Mistake

CLASSES_SWAPPED = Mistake(
    "classes-swapped",
    "Took 0 for the positive class",
    "A positive row has `y == 1`, and each probability is that of being positive.",
)


def written(y: list[int], probabilities: list[float]) -> Inputs:
    """Rows few enough to work by hand."""
    return {"y": np.array(y), "probabilities": np.array(probabilities)}


def drawn(n: int, share: float, rng: Generator, digits: int = 2) -> Inputs:
    """`share` of the rows are positive, and tend to be rated higher. Few `digits` make ties."""
    y = rng.permutation(np.arange(n) < share * n).astype(int)
    least = 10.0**-digits
    probabilities = rng.beta(1.5 + y, 2.5 - y).round(digits).clip(least, 1 - least).round(digits)
    return {"y": y, "probabilities": probabilities}

"""Least squares and ridge in the one form that their shortcuts need.

On orthonormal directions, either model's fit is: project y on each direction, and keep a share of
it. Least squares keeps all of the directions it has and none of the rest; ridge keeps
s² / (s² + alpha) of a direction of strength s. One set of directions serves many models.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cvteach.core.estimator import Model
from cvteach.core.fast.declining import Declined, accepted
from cvteach.core.fast.directions import Directions, directions, nested_directions
from cvteach.core.inputs import Floats, real_number, whole_number
from cvteach.core.models.basis import Basis
from cvteach.core.models.linear import Ridge

LEAST_SPREAD = 1e-6  # of y, for a fold to keep; or it inherits a wild value's rounding error
MAX_SPREAD = 1e8  # how far a decomposition's largest value may exceed the smallest that matters


@dataclass(frozen=True, eq=False)
class Smoothers:
    """`kept` has a row for each model: the share of each direction that it keeps."""

    directions: Directions
    kept: Floats

    @property
    def trusted_share(self) -> float:
        """Rounding error grows as 1 / (the least share of any direction that a fold trains on).

        Below this share, fewer than seven digits could be left.
        """
        return max(1e-6, 1e-9 * self.directions.inflation)


def smoothers(X: Floats, models: Sequence[Model]) -> Smoothers:
    """Describe these models, which are all polynomials or all ridges."""
    return _ridges(X, models) if isinstance(models[0], Ridge) else _polynomials(X, models)


def _polynomials(X: Floats, models: Sequence[Model]) -> Smoothers:
    """On one column, each degree adds one direction to the last."""
    degrees = [accepted(whole_number, "degree", model.degree, 0) for model in models]
    if X.shape[1] == 1 and degrees != [1]:
        found = nested_directions(accepted(Basis.of, X, max(degrees)).expand(X))
        kept = np.arange(len(found.mix)) <= np.array(degrees)[:, None]
        return Smoothers(found, kept.astype(float))
    if len(set(degrees)) > 1:
        raise Declined("on several columns, different degrees share no directions")
    found = directions(X if degrees[0] == 1 else accepted(Basis.of, X, degrees[0]).expand(X))
    return Smoothers(found, np.ones((len(models), len(found.mix))))


def _ridges(X: Floats, models: Sequence[Model]) -> Smoothers:
    """Every alpha shares the singular vectors of X."""
    alphas = np.array([accepted(real_number, "alpha", model.alpha, 0) for model in models])
    columns, mix, R, inflation = directions(X)
    if np.vdot(R, R) < MAX_SPREAD * alphas.min():  # quicker, but it loses twice the digits
        squares, turn = np.linalg.eigh(R @ R.T)
    else:
        turn, strengths, _ = np.linalg.svd(R, full_matrices=False)
        squares = strengths**2
        if len(R) and squares[0] > MAX_SPREAD**2 * (squares[-1] + alphas.min()):
            raise Declined("the columns' units are so far apart that the small ones drown")
    kept = np.ones((len(alphas), len(mix)))
    kept[:, 1:] = np.abs(squares) / (np.abs(squares) + alphas[:, None])
    turned = Directions(columns, np.concatenate([mix[:1], turn.T @ mix[1:]]), turn.T @ R, inflation)
    return Smoothers(turned, kept)

"""Cross-validate least squares and ridge on any folds, from one factorisation of all the rows.

Wherever the shortcut would lose digits, that fold is simply refitted.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from cvteach.core.estimator import Model
from cvteach.core.fast.declining import accepted
from cvteach.core.fast.smoothers import LEAST_SPREAD, Smoothers, smoothers
from cvteach.core.inputs import Array, Floats, Rows, as_matrix, as_numbers
from cvteach.core.scoring import fit_and_predict
from cvteach.core.splits import Split

CHUNK_CELLS = 250_000  # how many numbers to work on at once, over several folds


def by_downdating(
    models: Sequence[Model], X: Rows, y: Array, splits: Sequence[Split]
) -> Iterator[tuple[Floats, Floats]]:
    """Each fold's normal equations are those of all the rows, less the rows that it leaves out."""
    X, y = accepted(as_matrix, X), accepted(as_numbers, y)
    family, level = smoothers(X, models), y.sum() / len(y)
    centred, columns = y - level, family.directions.columns
    size = max(1, CHUNK_CELLS // max(len(models) * len(y), columns.shape[1] ** 2))
    remaining = iter(splits)
    while chunk := list(islice(remaining, size)):
        counts = np.array([np.bincount(train, minlength=len(y)) for train, _ in chunk], float)
        weights, trusted = _solve_folds(family, centred, chunk, counts)
        fitted = (np.concatenate(weights) @ columns.T).reshape(len(chunk), -1, len(y))
        fitted += level
        spread = counts @ centred**2 - (counts @ centred) ** 2 / counts.sum(axis=1)
        trusted[spread < LEAST_SPREAD * (centred @ centred)] = False
        for split, fits, good in zip(chunk, fitted, trusted.tolist(), strict=True):
            on_train, on_validation = fits.take(split.train, 1), fits.take(split.validation, 1)
            for i, usable in enumerate(good):
                if not usable:
                    on_train[i], on_validation[i] = accepted(
                        fit_and_predict, models[i], X, y, split
                    )
            yield on_train, on_validation


def _solve_folds(
    family: Smoothers, y: Floats, splits: list[Split], counts: Floats
) -> tuple[Floats, NDArray[np.bool_]]:
    """The weight of each column (folds × models × columns), and which to trust.

    `counts` says how many times each fold trains on each row.
    """
    columns, mix, *_ = family.directions
    products = _inner_products(columns, mix, splits, counts)
    targets = (counts * y) @ columns @ mix.T
    weights = np.zeros((len(counts), *family.kept.shape))
    # No model's equations are worse conditioned than those that keep every direction whole.
    sound = _well_conditioned(products, family.trusted_share)
    trusted = np.repeat(sound[:, None], len(family.kept), axis=1)
    for i, kept in enumerate(family.kept):
        used = np.flatnonzero(kept)[-1] + 1
        root = np.sqrt(kept[:used])
        system = products[:, :used, :used] * (root * root[:, None]) + np.diag(1 - kept[:used])
        if not sound.all():
            trusted[~sound, i] = _well_conditioned(system[~sound], family.trusted_share)
            system[~trusted[:, i]] = np.eye(used)
        solved = np.linalg.solve(system, (targets[:, :used] * root)[:, :, None])
        weights[:, i, :used] = solved[:, :, 0] * root
    return weights @ mix, trusted


def _inner_products(columns: Floats, mix: Floats, splits: list[Split], counts: Floats) -> Floats:
    """The directions' inner products over each fold's training rows; over all, the identity."""
    downdate = (counts.max(axis=1) == 1) & (2 * counts.sum(axis=1) > counts.shape[1])
    products = np.empty((len(counts), mix.shape[1], mix.shape[1]))
    for fold, (train, _) in enumerate(splits):
        part = columns[(counts[fold] == 0).nonzero()[0] if downdate[fold] else train]
        products[fold] = part.T @ part
    products = mix @ products @ mix.T
    products[downdate] = np.eye(len(mix)) - products[downdate]
    return products


def _well_conditioned(systems: Floats, least: float) -> NDArray[np.bool_]:
    """Mark the matrices whose eigenvalues all exceed `least`."""
    try:
        np.linalg.cholesky(systems - least * np.eye(systems.shape[-1]))
    except np.linalg.LinAlgError:
        return np.asarray(np.linalg.eigvalsh(systems)[:, 0] > least)
    return np.ones(len(systems), bool)

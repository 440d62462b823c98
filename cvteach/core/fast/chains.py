"""Prepare each fold once for all the chains that differ only in their last step."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from cvteach.core.estimator import Model, fresh_copy
from cvteach.core.fast.declining import Declined, accepted
from cvteach.core.inputs import Array, Rows, take
from cvteach.core.models.chain import Chain, fit_step
from cvteach.core.models.cleaning import Impute, OneHot
from cvteach.core.models.steps import Powers, SelectBest, Standardise
from cvteach.core.splits import Split

# These give the same answer every time, and transform each row on its own.
SHAREABLE = (Impute, OneHot, Powers, SelectBest, Standardise)


def by_shared_steps(
    shortcut_of: Callable[[Model], Any],
    models: Sequence[Chain],
    X: Rows,
    y: Array,
    splits: Sequence[Split],
) -> Iterator[tuple[Array, Array]]:
    """The last steps then use their own shortcut, on the prepared rows."""
    chains = [list(accepted(chain.checked_steps).values()) for chain in models]
    groups: dict[tuple[type, str], list[int]] = defaultdict(list)
    for i, (*steps, model) in enumerate(chains):
        if not shortcut_of(model) or any(type(step) not in SHAREABLE for step in steps):
            raise Declined("only cvteach's own steps and models are known to be safe to share")
        groups[type(model), repr(steps)].append(i)
    order = np.argsort([i for members in groups.values() for i in members])
    for train, validation in splits:
        rows = np.concatenate([train, validation])
        within = Split(np.arange(len(train)), np.arange(len(train), len(rows)))
        answers = []
        for members in groups.values():
            prepared = take(X, rows)
            for step in chains[members[0]][:-1]:
                fitted = accepted(
                    fit_step,
                    fresh_copy(step),
                    take(prepared, within.train),
                    y[train],
                    models[members[0]].role,
                )
                prepared = accepted(fitted.transform, prepared)
            last = [chains[i][-1] for i in members]
            answers.extend(shortcut_of(last[0])(last, prepared, y[rows], [within]))
        if len({on_train.dtype for on_train, _ in answers}) > 1:
            raise Declined("these chains predict different types, so cannot share one array")
        on_train, on_validation = zip(*answers, strict=True)
        yield np.concatenate(on_train)[order], np.concatenate(on_validation)[order]

"""Classify by the nearest class mean of one column, for thousands of columns at once."""

from collections.abc import Sequence

import numpy as np

from cvteach.core.inputs import Floats, Indices
from cvteach.core.splits import Split


def errors_by_column(X: Floats, y: Indices, splits: Sequence[Split]) -> Floats:
    """The misclassification rates, as splits × columns, for classes numbered from 0."""
    is_class = np.arange(y.max() + 1)[:, None] == y
    errors = np.empty((len(splits), X.shape[1]))
    trains = np.array([np.bincount(train, minlength=len(y)) for train, _ in splits], float)
    members = trains[:, None, :] * is_class  # splits × classes × rows
    sizes = members.sum(axis=2)
    sums = (members.reshape(-1, len(y)) @ X).reshape(*sizes.shape, -1)
    for fold, (_, validation) in enumerate(splits):
        first, *others = np.flatnonzero(sizes[fold])
        rows, labels = X[validation], y[validation, None]
        least = np.abs(rows - sums[fold, first] / sizes[fold, first])
        wrong = np.broadcast_to(labels != first, rows.shape)
        for label in others:
            distance = np.abs(rows - sums[fold, label] / sizes[fold, label])
            nearer = distance < least
            wrong = (nearer & (labels != label)) | (wrong & ~nearer)
            np.minimum(least, distance, out=least)
        errors[fold] = wrong.sum(axis=0, dtype=np.int32) / len(validation)
    return errors

"""The baseline that any classifier should beat."""

from typing import Any, Self

import numpy as np

from cvteach.core.estimator import Classifier
from cvteach.core.inputs import Array, Rows, as_classes, as_data, as_rows


class Majority(Classifier):
    """Always predict the commonest training label. A tie goes to the first in sorted order.

    >>> Majority().fit([1, 2, 3], ["safe", "risky", "safe"]).predict([7]).tolist()
    ['safe']
    """

    def fit(self, X: Rows, y: Any) -> Self:
        _, y = as_data(X, y)
        self.classes_, labels = as_classes(y)
        self.shares_ = np.bincount(labels) / len(labels)
        self.label_ = self.classes_[self.shares_.argmax()]
        return self

    def predict(self, X: Rows) -> Array:
        self.require_fit()
        return np.full(as_rows(X).shape[0], self.label_, dtype=self.classes_.dtype)

    def predict_proba(self, X: Rows) -> Array:
        """Each class's share of the training rows, in the order of `classes_`."""
        self.require_fit()
        return np.tile(self.shares_, (as_rows(X).shape[0], 1))

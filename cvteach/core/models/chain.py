"""Preprocessing and a model as one model, so that every step is fitted inside each fold."""

from typing import Any, Self

from cvteach.core.estimator import Estimator, Model, Params, fresh_copy
from cvteach.core.inputs import Array, Rows, as_data, as_rows


class Chain(Estimator):
    """Named steps, run in order, ending in a model. A step set to None is skipped.

    A step's parameters are named `step__parameter`. The fitted steps are in `steps_`.

    >>> from cvteach.core import Ridge, Standardise
    >>> Chain(scale=Standardise(), model=Ridge()).set_params(model__alpha=10)
    Chain(scale=Standardise(), model=Ridge(alpha=10))
    """

    def __init__(self, **steps: Model) -> None:
        self.steps = steps

    def fit(self, X: Rows, y: Any) -> Self:
        X, y = as_data(X, y)
        steps = {name: fresh_copy(step) for name, step in self.checked_steps().items()}
        *preparation, model = steps.values()
        for step in preparation:
            X = _fit_and_transform(step, X, y)
        model.fit(X, y)
        self.steps_ = steps
        return self

    def predict(self, X: Rows) -> Any:
        model, prepared = self._prepare(X)
        return model.predict(prepared)

    def predict_proba(self, X: Rows) -> Any:
        """The last step's chance of each class."""
        model, prepared = self._prepare(X)
        return model.predict_proba(prepared)

    def score(self, X: Rows, y: Any) -> Any:
        """The last step's score, for scikit-learn's tools."""
        model, prepared = self._prepare(X)
        return model.score(prepared, y)

    @property
    def classes_(self) -> Array:
        classes: Array = list(self.steps_.values())[-1].classes_
        return classes

    def checked_steps(self) -> dict[str, Model]:
        """The steps that are switched on, each able to do what its place asks."""
        steps = {name: step for name, step in self.steps.items() if step is not None}
        if not steps:
            raise ValueError("The chain is empty; give it steps, as in Chain(model=cv.Ridge()).")
        for place, (name, step) in enumerate(steps.items(), start=1):
            needed = "predict" if place == len(steps) else "transform"
            if isinstance(step, type) or not (hasattr(step, "fit") and hasattr(step, needed)):
                raise TypeError(
                    f"{name}={step!r} cannot be step {place} of {len(steps)}; pass an object with "
                    f"fit and {needed}, as in Chain(scale=cv.Standardise(), model=cv.Ridge())."
                )
        return steps

    def _prepare(self, X: Rows) -> tuple[Model, Rows]:
        self.require_fit()
        *preparation, model = self.steps_.values()
        X = as_rows(X)
        for step in preparation:
            X = step.transform(X)
        return model, X

    def _own_params(self) -> Params:
        return dict(self.steps)

    def _set_param(self, name: str, value: Any) -> None:
        self.steps[name] = value

    def __sklearn_tags__(self) -> Any:
        model = list(self.checked_steps().values())[-1]
        own = getattr(model, "__sklearn_tags__", super().__sklearn_tags__)
        return own()


def _fit_and_transform(step: Model, X: Rows, y: Array) -> Rows:
    if hasattr(step, "fit_transform"):  # some of scikit-learn's steps guard against leaks here
        return step.fit_transform(X, y)
    step.fit(X, y)
    return step.transform(X)

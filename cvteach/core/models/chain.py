"""Preprocessing and a model as one model, so that every step is fitted inside each fold."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Self

from cvteach.core.estimator import Estimator, Model, Params, fresh_copy, role_of
from cvteach.core.inputs import Array, Rows, as_data, as_rows
from cvteach.core.models.cleaning import Impute
from cvteach.core.models.steps import SelectBest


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
            if hasattr(step, "fit_transform"):  # some of scikit-learn's guard against leaks here
                X = step.fit_transform(X, y)
            else:
                X = fit_step(step, X, y, self.role).transform(X)
        model.fit(X, y)
        self.steps_ = steps
        return self

    def predict(self, X: Rows) -> Any:
        return self._ask("predict", X)

    def score(self, X: Rows, y: Any) -> Any:
        """The last step's score, for scikit-learn's tools."""
        return self._ask("score", X, y)

    @property
    def predict_proba(self) -> Callable[[Rows], Any]:
        """The chain has this, and `decision_function`, only if its last step does."""
        return wraps(self._last().predict_proba)(lambda X: self._ask("predict_proba", X))

    @property
    def decision_function(self) -> Callable[[Rows], Any]:
        return wraps(self._last().decision_function)(lambda X: self._ask("decision_function", X))

    @property
    def role(self) -> str | None:
        return role_of(self._last())

    @property
    def reads_categories(self) -> bool:
        steps = (s for s in self.steps.values() if not isinstance(s, Impute | None))
        return getattr(next(steps, None), "reads_categories", False)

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

    def _last(self) -> Model:
        return next((step for step in reversed(self.steps.values()) if step is not None), None)

    def _ask(self, method: str, X: Rows, *y: Any) -> Any:
        self.require_fit()
        *preparation, model = self.steps_.values()
        X = as_rows(X)
        for step in preparation:
            X = step.transform(X)
        return getattr(model, method)(X, *y)

    def _own_params(self) -> Params:
        return dict(self.steps)

    def _set_param(self, name: str, value: Any) -> None:
        self.steps[name] = value

    def __sklearn_tags__(self) -> Any:
        own = getattr(self._last(), "__sklearn_tags__", super().__sklearn_tags__)
        return own()


def fit_step(step: Model, X: Rows, y: Array, role: str | None) -> Model:
    """Fit a step in place. Only the model's role can tell `SelectBest` what y's numbers mean."""
    if type(step) is SelectBest and role:
        return step.fit(X, y, classes=role == "classifier")
    step.fit(X, y)
    return step

"""What every model shares: parameters by name, fresh copies, and scikit-learn's conventions."""

import copy
import inspect
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, Self, TypeAlias

import numpy as np

from cvteach.core.inputs import Array, Floats, Layout, Rows, as_matrix, as_numbers
from cvteach.core.losses import misclassification, mse

Model: TypeAlias = Any  # anything with fit(X, y) and predict(X), or a function that makes one
Params: TypeAlias = dict[str, Any]


def fresh_copy(model: Model) -> Model:
    """Return a model with the same parameters, which shares nothing with the original.

    >>> from cvteach.core import Polynomial
    >>> fresh_copy(Polynomial(2).fit([1, 2, 3], [1, 4, 9]))
    Polynomial(degree=2)
    """
    if isinstance(model, type | int | float | str | None):
        return model
    if hasattr(model, "__sklearn_clone__"):
        return model.__sklearn_clone__()
    kind: Any = type(model)
    if hasattr(kind, "get_params") and _takes_deep(kind):
        params = model.get_params(deep=False)
        return kind(**{name: fresh_copy(value) for name, value in params.items()})
    return copy.deepcopy(model)


def with_params(model: Model, params: Mapping[str, Any]) -> Model:
    """Return an unfitted model with these parameters, from a model or a function that makes one."""
    if isinstance(model, type):
        made = model(**params)
    elif _is_maker(model):
        made = fresh_copy(model(**params))  # the function may hand out one object again and again
    elif params:
        made = fresh_copy(model)
        made.set_params(**{name: fresh_copy(value) for name, value in params.items()})
    else:
        made = model
    if not (hasattr(made, "fit") and hasattr(made, "predict")):
        raise TypeError(f"{made!r} is not a model; pass something with fit(X, y) and predict(X).")
    return made


def check_parameter_names(model: Model, names: Iterable[str]) -> None:
    """Refuse a misspelt parameter at once, before it can make every candidate fail."""
    if _is_maker(model):
        accepted = inspect.signature(model).parameters
        if not any(each.kind is each.VAR_KEYWORD for each in accepted.values()):
            _require_known(
                f"{getattr(model, '__name__', 'The function')}, called with keywords,",
                names,
                list(accepted),
            )
    elif not hasattr(model, "set_params"):
        raise TypeError(
            f"{type(model).__name__} has no set_params; pass a function from parameters to a "
            f"model, such as lambda **params: {type(model).__name__}(**params)."
        )
    elif hasattr(model, "get_params"):
        # A part that is itself being searched brings parameters that cannot be known yet.
        names = list(names)
        fixed = [name for name in names if not name.startswith(tuple(f"{n}__" for n in names))]
        _require_known(type(model).__name__, fixed, list(model.get_params()))


def role_of(model: Model) -> str | None:
    """Whether the model is a "classifier" or a "regressor"; None if it does not show."""
    if _is_maker(model):
        return None
    role = getattr(model, "role", None) or getattr(model, "_estimator_type", None)
    if role is None and hasattr(model, "__sklearn_tags__") and hasattr(model, "get_params"):
        role = model.__sklearn_tags__().estimator_type
    if role in ("classifier", "regressor"):
        return str(role)
    return "classifier" if hasattr(model, "predict_proba") or hasattr(model, "classes_") else None


class NotFittedError(ValueError, AttributeError):
    """Also an AttributeError, so that `hasattr(Tree(), "depth")` is False and does not raise."""


class Estimator:
    """A model or step. `__init__` only stores its arguments; what `fit` learns ends in `_`."""

    role: Any = None
    reads_categories: Any = False
    layout_: Layout

    def get_params(self, deep: bool = True) -> Params:
        """The parameters by name; with `deep`, also those of its parts, as `part__name`."""
        params = self._own_params()
        for part, value in list(params.items()):
            if deep and hasattr(value, "get_params") and not isinstance(value, type):
                params |= {f"{part}__{name}": inner for name, inner in value.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change parameters by name, in place."""
        for name in sorted(params, key=len):  # a part is replaced before its parameters are set
            part, _, inner = name.partition("__")
            own = self._own_params()
            _require_known(type(self).__name__, [part], list(own))
            if inner:
                own[part].set_params(**{inner: params[name]})
            else:
                self._set_param(name, params[name])
        return self

    def require_fit(self) -> None:
        """Raise unless `fit` has been called."""
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"{self!r} has not been fitted; call fit(X, y) first.")

    def require_columns(self, X: Rows) -> None:
        """Raise unless `fit` has been called, on the columns that X has."""
        self.require_fit()
        self.layout_.check(X)

    def read(self, X: Rows) -> Floats:
        """X as numbers, once it is known to have the columns that `fit` saw."""
        self.require_columns(X)
        return as_matrix(X)

    def _own_params(self) -> Params:
        kind: Any = type(self)
        return {name: getattr(self, name) for name in _parameter_names(kind)}

    def _set_param(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    def __repr__(self) -> str:
        params = ", ".join(f"{name}={value!r}" for name, value in self._own_params().items())
        return f"{type(self).__name__}({params})"

    def __sklearn_is_fitted__(self) -> bool:
        return any(name.endswith("_") for name in vars(self))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=self.role,
            target_tags=TargetTags(required=self.role is not None),
            classifier_tags=ClassifierTags() if self.role == "classifier" else None,
            regressor_tags=RegressorTags() if self.role == "regressor" else None,
            transformer_tags=TransformerTags() if hasattr(self, "transform") else None,
        )


class Regressor(Estimator):
    """A model that predicts numbers."""

    role = "regressor"

    def score(self: Model, X: Rows, y: Any) -> float:
        """R², higher being better: what scikit-learn's tools report unless told otherwise."""
        error, variance = mse(y, self.predict(X)), float(np.var(as_numbers(y)))
        return 1 - error / variance if variance else float(error == 0)


class Classifier(Estimator):
    """A model that predicts classes."""

    role = "classifier"
    classes_: Array

    def score(self: Model, X: Rows, y: Any) -> float:
        """Accuracy, higher being better: what scikit-learn's tools report unless told otherwise."""
        return 1 - misclassification(y, self.predict(X))


def _is_maker(model: Model) -> bool:
    return isinstance(model, type) or (callable(model) and not hasattr(model, "fit"))


def _require_known(owner: str, names: Iterable[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            fix = f"choose from {', '.join(known)}" if known else "it takes none"
            raise ValueError(f"{owner} has no parameter {name!r}; {fix}.")


@cache
def _takes_deep(kind: Any) -> bool:
    """Whether `get_params` is scikit-learn's, and not another method of the same name."""
    return len(inspect.signature(kind.get_params).parameters) > 1


@cache
def _parameter_names(kind: Any) -> tuple[str, ...]:
    """The arguments of `__init__`, with those that it hands on to a parent as `**kwargs`."""
    if kind is object:
        return ()
    _, *arguments = inspect.signature(kind.__init__).parameters.values()
    names = [a.name for a in arguments if a.kind not in (a.VAR_POSITIONAL, a.VAR_KEYWORD)]
    inherited = _parameter_names(kind.__mro__[1]) if len(names) < len(arguments) else ()
    return tuple(dict.fromkeys([*names, *inherited]))

"""Write a value as Python source that holds data and libraries' names, and nobody's code."""

import inspect
import math
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from cvteach.checks import reading, recorded_rng
from cvteach.sandbox.readable import is_withheld


class NotDataError(ValueError):
    """The value cannot be written without code from the folder that is kept back."""


class Literals:
    """`modules` gathers what the source must import. Nothing defined in `secret` is ever named."""

    def __init__(self, secret: Path) -> None:
        self.modules: set[str] = set()
        self._secret = secret

    def source(self, value: Any) -> str:
        """An expression that makes an equal value.

        >>> Literals(Path("private")).source({"y": np.arange(2), "loss": max})
        "{'y': numpy.array([0, 1], 'int64'), 'loss': builtins.max}"
        """
        if isinstance(value, np.generic):
            value = value.item()
        if type(value) is float and not math.isfinite(value):
            return f"float('{value}')"
        if type(value) in (type(None), bool, int, float, str, bytes, range):
            return repr(value)
        if isinstance(value, Mapping):
            pairs = (f"{self.source(key)}: {self.source(item)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
        if type(value) is list:
            return f"[{', '.join(map(self.source, value))}]"
        if isinstance(value, tuple) and hasattr(value, "_fields") and self._name(type(value)):
            return self._call(type(value), *value)
        if isinstance(value, tuple):
            return f"({''.join(f'{self.source(item)}, ' for item in value)})"
        return self._function(value) if callable(value) else self._object(value)

    def _object(self, value: Any) -> str:
        kind = type(value)
        if kind in (set, frozenset):
            return self._call(kind, list(value))
        if kind is np.ndarray:
            made = self._call(np.array, value.tolist(), str(value.dtype))
            return made if value.size else self._call(np.empty, value.shape, str(value.dtype))
        if kind is np.random.Generator:
            return self._call(recorded_rng, value.bit_generator.state)
        if kind.__module__.startswith("pandas") and kind.__name__ == "DataFrame":
            return self._call(kind, dict(value.items()), value.index.tolist())
        if kind.__module__.startswith("pandas") and kind.__name__ == "Series":
            return self._call(kind, value.tolist(), value.index.tolist(), name=value.name)
        if hasattr(value, "get_params") and not any(name.endswith("_") for name in vars(value)):
            return self._call(kind, **value.get_params(deep=False))
        raise NotDataError(f"a {kind.__name__}")

    def _function(self, value: Any) -> str:
        if name := self._name(value):
            return name
        if isinstance(value, partial):
            return self._call(partial, value.func, *value.args, **value.keywords)
        if getattr(value, "__code__", None) is getattr(reading.parts(""), "__code__", False):
            given = inspect.getclosurevars(value).nonlocals
            return self._call(reading.parts, given["wanted"], *given["readers"])
        takes_nothing = inspect.isfunction(value) and not inspect.signature(value).parameters
        if takes_nothing and hasattr(model := value(), "get_params"):
            return f"lambda: {self.source(model)}"
        raise NotDataError("a function of your own")

    def _call(self, function: Any, /, *args: Any, **keywords: Any) -> str:
        if not (name := self._name(function)):
            raise NotDataError(f"a {function.__name__} of your own")
        given = [*map(self.source, args), *(f"{k}={self.source(v)}" for k, v in keywords.items())]
        return f"{name}({', '.join(given)})"

    def _name(self, value: Any) -> str:
        """The shortest dotted name that a library gives a function or class, or ""."""
        name, path = getattr(value, "__name__", ""), (getattr(value, "__module__", "") or "numpy")
        file = getattr(sys.modules.get(path), "__file__", None) or "/"
        if Path(file).is_relative_to(self._secret) or is_withheld(path):
            return ""
        pieces = path.split(".")
        for module in (".".join(pieces[:count]) for count in range(1, len(pieces) + 1)):
            if getattr(sys.modules.get(module), name, None) is value:
                self.modules.add(module)
                return f"{module}.{name}"
        return ""

"""Cross-validation, model selection and search, written to be read.

`import cvteach as cv` loads numpy alone. Plots, checks and explorers load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cvteach import core, datasets
from cvteach.core import *  # noqa: F403

if TYPE_CHECKING:
    from cvteach import widgets as widgets
    from cvteach.checks import *  # noqa: F403
    from cvteach.plots import plot as plot

_FROM_CHECKS = (
    *("Exercise", "Mistake", "Verdict", "Wrong"),
    *("assess", "check", "hint", "progress", "solution", "summary", "task", "working"),
)
_ON_FIRST_USE = {"plot": "plots", **dict.fromkeys(_FROM_CHECKS, "checks")}

__all__ = ["datasets"]
__all__ += core.__all__

if not TYPE_CHECKING:  # a type checker would let `__getattr__` excuse any misspelt name
    __all__ += _ON_FIRST_USE

    def __getattr__(name: str) -> Any:
        if name == "widgets":
            return import_module("cvteach.widgets")
        if name in _ON_FIRST_USE:
            return getattr(import_module(f"cvteach.{_ON_FIRST_USE[name]}"), name)
        raise AttributeError(f"module 'cvteach' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "widgets"]

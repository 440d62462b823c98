"""Find the notebooks and the manual that come with cvteach."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).parents[2]


def shipped(kind: Literal["solutions", "exercises", "docs"]) -> Path:
    """The folder of that name: inside the package in a wheel, beside it in a checkout."""
    in_wheel = _PACKAGE / "notebooks"
    return (in_wheel if in_wheel.is_dir() else _PACKAGE.parent) / kind


def lessons() -> list[str]:
    """The lessons' names, in teaching order.

    >>> "04-kfold" in lessons()
    True
    """
    folders = shipped("solutions").glob("*")
    return sorted(folder.name for folder in folders if (folder / f"{folder.name}.ipynb").exists())

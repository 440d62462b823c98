"""Choose the picture that suits a result."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from cvteach import core
from cvteach.plots import curves, scores, simulations
from cvteach.plots.folds import draw_folds
from cvteach.plots.on_axes import put
from cvteach.plots.panel import Panel
from cvteach.plots.trees import draw_tree, tree_inches


def plot(result: Any, ax: Axes | None = None) -> Axes:
    """Draw a result, a fitted tree (alone or ending a chain) or splits, on `ax` or a new figure.

    >>> from matplotlib.figure import Figure
    >>> plot(core.kfold(12, 3), Figure().subplots()).get_xlabel()
    'row'
    """
    if isinstance(result, core.Chain):
        result.require_fit()
        *_, result = result.steps_.values()
    draw = _drawer(result)
    if ax is None:
        from matplotlib import pyplot  # only here, so that explorers and checks never load it

        ax = pyplot.figure(figsize=_inches(result), layout="constrained").subplots()
    draw(ax, result)
    return ax


def _inches(result: Any) -> tuple[float, float]:
    if isinstance(result, core.Tree):
        return tree_inches(result)
    if isinstance(result, core.Split | core.ThreeWaySplit):
        return 7, 1.4
    return 7, min(4.2, 1.2 + 0.3 * len(result)) if isinstance(result, Sequence) else 4.2


def _draw_split(ax: Axes, split: Any) -> None:
    _draw_splits(ax, [split])


def _draw_splits(ax: Axes, splits: Any) -> None:
    if isinstance(splits, core.Folds):
        n = splits.n
    else:
        n = 1 + max(int(np.max(part, initial=0)) for split in splits for part in split)
    draw_folds(ax, n, splits)


_PANELS: dict[type, Callable[[Any], Panel]] = {
    core.NestedResult: scores.nested,  # before CVResult, which it extends
    core.CVResult: scores.fold_errors,
    core.SearchResult: scores.search,
    core.Diagnosis: scores.diagnosis,
    core.ValidationCurve: curves.validation_curve,
    core.LearningCurve: curves.learning_curve,
    core.BiasVariance: simulations.bias_variance,
    core.EstimateQuality: simulations.estimate_quality,
}
_DRAWERS: dict[type, Callable[[Axes, Any], object]] = {
    core.Tree: draw_tree,
    core.Split: _draw_split,
    core.ThreeWaySplit: _draw_split,
    core.Folds: _draw_splits,
}


def _drawer(result: Any) -> Callable[[Axes, Any], object]:
    for kind, describe in _PANELS.items():
        if isinstance(result, kind):
            return lambda ax, result: put(describe(result), ax)
    for kind, draw in _DRAWERS.items():
        if isinstance(result, kind):
            return draw
    if isinstance(result, Sequence) and result and all(map(_is_split, result)):
        return _draw_splits
    raise TypeError(
        f"cv.plot cannot draw a {type(result).__name__}; pass a list of (train, validation) "
        f"pairs or one of {', '.join(kind.__name__ for kind in (*_PANELS, *_DRAWERS))}."
    )


def _is_split(parts: Any) -> bool:
    is_pair = isinstance(parts, tuple | list) and len(parts) in (2, 3)
    return is_pair and all(np.ndim(part) == 1 for part in parts)

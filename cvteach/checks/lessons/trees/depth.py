"""`choose_depth`: cross-validate a tree at each depth."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cvteach import core, reference
from cvteach.checks import reading
from cvteach.checks.audits import clues
from cvteach.checks.audits.error_formulas import WRONG_MEANS
from cvteach.checks.audits.fit_audit import CROSS_VALIDATORS, audit_fits
from cvteach.checks.audits.recording import Recorder
from cvteach.checks.audits.split_audit import backwards
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.common_mistakes import MAXIMISED, PERCENTAGE, SWAPPED_RESULTS
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Vague, Wrong
from cvteach.checks.engine.values import remembered, same
from cvteach.checks.engine.wording import show
from cvteach.checks.lessons.trees.counting import ACCURACY_FOR_ERROR, Labels
from cvteach.checks.lessons.trees.reduction import COUNT_FOR_RATE
from cvteach.checks.lessons.trees.splitting import Table
from cvteach.core import Split

Errors = NDArray[np.float64]

DEPTH_IGNORED = Mistake(
    "depth-not-passed",
    "Did not build a tree of each depth",
    "Every value in `depths` needs its turn. What do you give `make_tree`, and when do you return?",
)
POSITION_FOR_DEPTH = Mistake(
    "position-for-depth",
    "Returned a position in place of a depth",
    "`argmin` says where in the list the lowest error is. Which depth is at that place?",
)
DEEPEST_OF_TIES = Mistake(
    "deepest-of-ties",
    "Chose the deeper of two equal trees",
    "Of equal errors take the first, which is the simpler tree.",
)
WRONG_DEPTH = Vague(
    "depth-not-the-best",
    "Chose a depth that does not have the lowest error",
    "Your errors are right. Look again at how you pick from them.",
)
SQUARED_LABELS = Mistake(
    "squared-error-on-classes",
    "Measured the distance between class labels",
    "Labels are names, even when they look like numbers. A prediction is either right or wrong.",
)
ERRORS_CARRIED_OVER = Mistake(
    "errors-carried-over",
    "Mixed the fold errors of different depths",
    "Each depth needs a list of fold errors of its own. Where do you start that list?",
)
WRONG_AXIS = Mistake(
    "averaged-over-depths",
    "Averaged over the depths, not the folds",
    "You have one number for each fold. Which axis, or which loop, runs over the folds?",
)
_COUNTED = replace(
    COUNT_FOR_RATE, advice="A larger fold has more mistakes. What share of its rows is wrong?"
)


def _make_tree(max_depth: int) -> core.Tree:
    return core.Tree(max_depth=max_depth, min_node_size=None, criterion="gini")


def _fold_errors(
    make_tree: Callable[[int], Any],
    depths: Sequence[int],
    X: Table,
    y: Labels,
    splits: Sequence[Split],
    loss: Callable[..., float] = core.misclassification,
) -> Errors:
    """One row for each depth, and one column for each fold."""
    curve = [core.cross_validate(make_tree(depth), X, y, splits, loss=loss) for depth in depths]
    return np.array([result.fold_errors for result in curve])


def _cases(rng: Generator) -> Iterator[Inputs]:
    def case(depths: list[int], y: Labels, splits: Sequence[Split]) -> Inputs:
        X = np.arange(float(len(y)))[:, None]
        return {"make_tree": _make_tree, "depths": depths, "X": X, "y": y, "splits": list(splits)}

    def dealt(n: int, k: int) -> list[Split]:
        rows = np.arange(n)
        return [Split(rows[rows % k != i], rows[rows % k == i]) for i in range(k)]

    yield case([0, 4, 6], np.repeat([0, 3, 1], [4, 4, 3]), dealt(11, 3))
    noisy = np.array([0, 0, 1, 0, 0, 0, 0, 2, 2, 2, 2, 0, 2, 2, 2])
    yield case([1, 4], noisy, dealt(15, 2))
    # Only the middle fold, which is the hardest, tells these depths apart.
    close = np.array([1, 0, 0, 0, 0, 0, 0, 2, 2, 2, 2, 2, 0, 2, 0])
    yield case([1, 4], close, backwards(dealt(15, 3)))
    yield case([2, 6], rng.integers(0, 3, 16), [core.holdout(16, s, seed=rng) for s in (0.2, 0.5)])
    yield case([0, 1, 3], np.repeat([0, 1, 0], [5, 1, 5]), dealt(11, 3))  # no split helps
    yield case(
        [1, 2], np.array(["safe", "risky"])[rng.integers(0, 2, 12)], core.forward_splits(12, 2)
    )


def _read(value: Any) -> tuple[float, Errors]:
    wanted = "a pair (best_depth, errors)"
    first, second = reading.parts(wanted, lambda part: part, lambda part: part)(value)
    if isinstance(first, list | np.ndarray) and np.isscalar(second):
        raise Wrong(f"your function returned {show(value)}.", SWAPPED_RESULTS)
    return reading.number(first), reading.numbers(second)


_expected = remembered(reference.choose_depth)


def _judge(call: Call) -> None:
    recorder = Recorder(call["X"], call["y"], _make_tree)
    depth, errors = call.run(make_tree=recorder)
    depths, (_, expected) = call["depths"], _expected(*call.inputs.values())
    if not same(errors, expected):
        # A tree forgets its last fit, so using one again does no harm.
        fits = [replace(fit, refit=False) for fit in recorder.fits]
        audit_fits(fits, call["splits"], len(call["y"]))
        built = sorted({fit.setting[0] for fit in fits}, key=str)
        if set(built) != set(depths):
            raise Wrong(f"you fitted trees of depths {show(built)}.", DEPTH_IGNORED)
        problem = f"your errors are {show(errors)}; they should be {show(expected)}."
        raise Wrong(problem, _formula(call, errors))
    tied = [d for d, error in zip(depths, errors, strict=True) if same(error, errors.min())]
    if depth not in (tied[0], depths[errors.argmin()]):
        problem = f"you chose depth {show(depth)} from the errors {show(errors)}."
        raise Wrong(problem, _choice(depth, depths, errors, tied))


def _formula(call: Call, errors: Errors) -> Mistake | None:
    folds = _fold_errors(**call.inputs)
    sizes = np.array([len(split.validation) for split in call["splits"]])
    means = folds.mean(axis=1)
    formulas = [
        (ACCURACY_FOR_ERROR, 1 - means),
        (PERCENTAGE, 100 * means),
        (_COUNTED, folds @ sizes),
        (_COUNTED, folds @ sizes / len(sizes)),
        (WRONG_AXIS, folds.mean(axis=0)),
        *(
            (mistake, [combine(row, sizes, len(call["y"])) for row in folds])
            for mistake, combine in WRONG_MEANS
        ),
        (ERRORS_CARRIED_OVER, means.cumsum() / np.arange(1, len(means) + 1)),
        (ERRORS_CARRIED_OVER, means.cumsum()),
    ]
    if call["y"].dtype.kind == "i":
        for loss in (core.mse, lambda y, predicted: np.abs(y - predicted).mean()):
            distances = _fold_errors(**call.inputs, loss=loss)
            formulas.append((SQUARED_LABELS, distances.mean(axis=1)))
    return next((mistake for mistake, values in formulas if same(errors, values)), None)


def _choice(depth: float, depths: list[int], errors: Errors, tied: list[int]) -> Mistake:
    if depth in tied:
        return DEEPEST_OF_TIES
    if depth not in depths and depth in (errors.argmin(), errors.argmin() + 1):
        return POSITION_FOR_DEPTH
    is_worst = len(depths) > 2 and depth == depths[errors.argmax()]  # of two, any miss is the worst
    return MAXIMISED if is_worst else WRONG_DEPTH


CHOOSE_DEPTH = Exercise(
    name="choose_depth",
    contract="Return (best_depth, errors): for each depth, the mean over the splits of the share "
    "of validation rows predicted wrongly; and the first depth with the lowest of those.",
    cases=_cases,
    reference=reference.choose_depth,
    judge=_judge,
    read=_read,
    clues=clues.OF_SPLITS,
    hints=(
        "This is `cv_error` from lesson 4 inside a loop over the depths, with another loss.",
        "`predicted != y[validation]` is True for each mistake, so its mean is the error rate.",
        "For each depth: start an empty list, add one error rate for each split, and append the "
        "list's mean to `errors`. Then use `np.argmin` to look the best depth up in `depths`.",
    ),
    shortcuts=CROSS_VALIDATORS,
    revisit="06-trees: Choose the depth by cross-validation",
)

"""The promises that splits make, each a function that raises `Wrong` when it is broken."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from cvteach.checks.engine.call import Call
from cvteach.checks.engine.common_mistakes import RNG_IGNORED
from cvteach.checks.engine.exercise import Drawing, Mistake, Symptom, Wrong
from cvteach.checks.engine.wording import listed, rows, rows_are
from cvteach.core import Split

if TYPE_CHECKING:
    from matplotlib.axes import Axes

OUT_OF_RANGE = Symptom(
    "row-out-of-range", "Named a row that does not exist", "Rows are numbered from 0 to n - 1."
)
REPEATED_ROWS = Symptom(
    "repeated-rows",
    "Put a row in one part twice",
    "Each row belongs in a part once. Are you drawing with replacement?",
)
VALIDATION_IN_TRAINING = Symptom(
    "validation-in-training",
    "Left validation rows in training",
    "A model must not be scored on rows that it has seen. Print both parts of a split.",
)
TRAINING_ROWS_MISSING = Symptom(
    "training-rows-missing",
    "Left rows out of training",
    "Every row that is not held out should train, those before the fold and those after it.",
)
PARTS_SWAPPED = Mistake(
    "parts-swapped", "Swapped training and validation", "The order is `(train, validation)`."
)
WRONG_FOLD_COUNT = Symptom(
    "wrong-fold-count", "Made the wrong number of folds", "How many times does your loop run?"
)
NEVER_VALIDATED = Symptom(
    "rows-never-validated",
    "Some rows are never validated",
    "Each row needs exactly one turn. Where does one fold end, and where does the next begin?",
)
FOLDS_OVERLAP = Symptom(
    "folds-overlap",
    "Some rows are validated more than once",
    "Each row gets exactly one turn. Where does one fold end, and where does the next begin?",
)
SIZE_BY_CHANCE = Mistake(
    "size-left-to-chance",
    "Left the validation size to chance",
    "A draw of its own for each row or group can make a part any size, even empty. Shuffle them, "
    "and then cut.",
)
NO_SHUFFLE = Mistake(
    "no-shuffle",
    "Did not shuffle before cutting",
    "Tables are often sorted, so a block of neighbours is no fair sample. "
    "Shuffle before you cut, and use the shuffled order.",
)


def drawing(n: int, splits: Sequence[Split], marked: Iterable[int] = ()) -> Drawing:
    """A picture of the learner's splits, drawn only if it is shown."""

    def draw(ax: "Axes") -> None:
        from cvteach.plots.folds import draw_folds

        draw_folds(ax, n, splits, marked=sorted(marked))

    return draw


def sizes(splits: Sequence[Split]) -> str:
    """The sentence that gives the folds' sizes."""
    return f"Your folds have sizes {listed(len(split.validation) for split in splits)}."


def repeated(values: Iterable[int]) -> set[int]:
    """The values that occur more than once."""
    return {value for value, count in Counter(values).items() if count > 1}


def validated(splits: Sequence[Split]) -> list[int]:
    """The validation rows of all splits, repeats included."""
    return [row for split in splits for row in split.validation.tolist()]


def backwards(splits: Iterable[Split]) -> list[Split]:
    """The splits with their rows in falling order, which a mask or a sort would not keep."""
    return [Split(train[::-1], validation[::-1]) for train, validation in splits]


def _place(position: int, splits: Sequence[Split]) -> str:
    return f" in split {position + 1}" if len(splits) > 1 else ""


def require_real_rows(n: int, splits: Sequence[Split]) -> None:
    """Every index names a row, and no part names one twice."""
    for position, split in enumerate(splits):
        for name, part in zip(("training", "validation"), split, strict=True):
            where = f"the {name} part{_place(position, splits)}"
            if outside := {row for row in part.tolist() if not 0 <= row < n}:
                raise Wrong(f"{where} holds {rows(outside)}.", OUT_OF_RANGE, drawing(n, splits))
            if twice := repeated(part.tolist()):
                problem = f"{where} holds {rows(twice)} more than once."
                raise Wrong(problem, REPEATED_ROWS, drawing(n, splits, twice))


def require_separate_parts(
    n: int, splits: Sequence[Split], mistake: Mistake = VALIDATION_IN_TRAINING
) -> None:
    """No row both trains and validates in one split."""
    for position, (train, validation) in enumerate(splits):
        if both := set(train.tolist()) & set(validation.tolist()):
            problem = f"{rows_are(both)} in both training and validation{_place(position, splits)}."
            raise Wrong(problem, mistake, drawing(n, splits, both))


def require_all_rows_used(
    n: int, splits: Sequence[Split], mistake: Mistake = TRAINING_ROWS_MISSING
) -> None:
    """Every row is in one of the two parts of every split."""
    for position, (train, validation) in enumerate(splits):
        if unused := set(range(n)).difference(train.tolist(), validation.tolist()):
            problem = f"{rows_are(unused)} in neither part{_place(position, splits)}."
            raise Wrong(problem, mistake, drawing(n, splits, unused))


def require_count(
    n: int, splits: Sequence[Split], k: int, mistake: Mistake = WRONG_FOLD_COUNT
) -> None:
    """There are `k` splits."""
    if len(splits) != k:
        problem = f"there should be {k} splits, and you made {len(splits)}."
        if not splits:
            raise Wrong(problem, mistake)
        raise Wrong(f"{problem} {sizes(splits)}", mistake, drawing(n, splits))


def require_one_turn_each(
    n: int,
    splits: Sequence[Split],
    *,
    twice: Mistake = FOLDS_OVERLAP,
    never: Mistake = NEVER_VALIDATED,
) -> None:
    """Every row is validated exactly once."""
    turns = validated(splits)
    if sorted(turns) == list(range(n)):
        return
    if sorted(row for split in splits for row in split.train.tolist()) == list(range(n)):
        problem = "each row takes one turn in the first part of your pairs, not in the second."
        raise Wrong(problem, PARTS_SWAPPED, drawing(n, splits))
    if again := repeated(turns):
        problem = f"{rows_are(again)} validated more than once."
        raise Wrong(problem, twice, drawing(n, splits, again))
    missed = set(range(n)).difference(turns)
    problem = f"{rows_are(missed)} never validated. {sizes(splits)}"
    raise Wrong(problem, never, drawing(n, splits, missed))


def has_chance_sizes(call: Call, **large: Any) -> bool:
    """Whether the folds' sizes depend on `rng`, on a large input that gives no cause for that."""
    tries = [call.probe(**large, rng=np.random.default_rng(seed)) or [] for seed in range(2)]
    first, second = (sorted(len(split.validation) for split in splits) for splits in tries)
    return first != second and sum(first) == sum(second)


def membership(splits: Sequence[Split]) -> Hashable:
    """Which rows are held out together, whatever the order of rows and folds."""
    return frozenset(frozenset(split.validation.tolist()) for split in splits)


def _evenly_spaced(part: Any) -> bool:
    return len(set(np.diff(np.sort(part)).tolist())) <= 1


def in_blocks(n: int, splits: Sequence[Split]) -> bool:
    """Whether each fold is one run of neighbours, which may wrap round the end."""
    return all(len(np.setdiff1d((held + 1) % n, held)) == 1 for _, held in splits)


def require_scattered(n: int, splits: Sequence[Split]) -> None:
    """The held-out rows are no mere blocks, cut from a random start. This needs a large `n`."""
    if in_blocks(n, splits):
        problem = "the rows held out together are one block of neighbours."
        raise Wrong(problem, NO_SHUFFLE, drawing(n, splits))


def require_shuffled(
    call: Call, n: int, as_splits: Callable[[Any], Sequence[Split]] = list
) -> None:
    """The held-out rows depend on `rng`, and on nothing else.

    Call this only on an input so large that two fair shuffles never agree.
    """
    splits = as_splits(call.run())
    if membership(as_splits(call.run())) != membership(splits):
        problem = "two calls with `rng` in the same state held out different rows."
        raise Wrong(problem, RNG_IGNORED, drawing(n, splits))
    others = (as_splits(call.run(rng=np.random.default_rng(seed))) for seed in range(1, 5))
    if any(membership(other) != membership(splits) for other in others):
        return
    if all(_evenly_spaced(split.validation) for split in splits):
        problem = "the held-out rows follow the table's own order, whatever `rng` is."
        raise Wrong(problem, NO_SHUFFLE, drawing(n, splits))
    problem = "the same rows are held out whatever `rng` is."
    raise Wrong(problem, RNG_IGNORED, drawing(n, splits))

"""`best_split`: the question that leaves the fewest mistakes. Any of several tied ones is right."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits.twists import WRONG_TIE
from cvteach.checks.engine import common_mistakes as common
from cvteach.checks.engine.call import Call, Crashed
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Symptom, Vague, Wrong
from cvteach.checks.engine.values import same
from cvteach.checks.engine.variants import Family
from cvteach.checks.engine.wording import show
from cvteach.checks.lessons.trees import counting, reduction
from cvteach.checks.lessons.trees.counting import Labels
from cvteach.core import tree as library
from cvteach.reference import node_mistakes

Table = NDArray[np.float64]
Question = tuple[int, float]

# The shortcuts of any exercise whose job is to split or grow.
TREES = ("cvteach.Tree", "sklearn.DecisionTreeClassifier", "sklearn.BaseDecisionTree")

EMPTY_CHILD = Symptom(
    "empty-child",
    "Made a split with an empty child",
    "A threshold must part two different values. A column with one value offers none.",
)
THRESHOLD_ON_VALUE = Mistake(
    "threshold-on-a-value",
    "Put the threshold on a value",
    "Go halfway between two different neighbouring values, to leave room on both sides.",
)
NOT_A_MIDPOINT = Mistake(
    "threshold-not-a-midpoint",
    "Used a threshold that is not a midpoint of neighbours",
    "Sort the column's distinct values first, then go halfway between each and the next.",
)
MIDPOINT_FORMULA = Mistake(
    "midpoint-miscalculated",
    "Worked out the midpoint wrongly",
    "Try your formula on 4 and 7: does it give 5.5? Mind the brackets, and `//` rounds down.",
)
THRESHOLD_NOT_FROM_X = Mistake(
    "threshold-not-from-values",
    "Returned a threshold that ignores the column's values",
    "It stays put when the values move. Is it a position, a count or a fixed number?",
)
ROW_FOR_COLUMN = Mistake(
    "row-for-column",
    "Took thresholds from a row, not a column",
    "`X[j]` and `for values in X` give rows. A column is `X[:, j]`.",
)
GAVE_UP = Mistake(
    "no-split-without-gain",
    "Returned no split because none gains",
    "Stopping is another function's decision. Return the best split, even if it saves nothing.",
)
NO_SPLIT_UNHANDLED = Mistake(
    "no-split-unhandled",
    "Did not allow for rows that cannot be split",
    "Some rows offer no split, as when they are all alike. Then `best_split` returns None.",
)
CONSTANT_COLUMN = Mistake(
    "constant-column",
    "Tripped over a column with one value",
    "Such a column offers no threshold, but the other columns still may.",
)
COLUMN_SKIPPED = Mistake(
    "column-skipped",
    "Did not compare all the columns",
    "One best split is kept over all columns. Is it reset, or returned, inside the loop?",
)
THRESHOLD_SKIPPED = Mistake(
    "threshold-skipped",
    "Did not try every threshold",
    "Any gap between two neighbouring values may be the best, the first and the last too.",
)
ONE_SIDE = replace(reduction.CHILD_SKIPPED, advice="A split's mistakes are those of both children.")
FIRST_GAIN = Mistake(
    "first-split-taken",
    "Took the first split, not the best",
    "A later split may be better still. Return only when you have seen them all.",
)
BEATEN_SPLIT = Vague(
    "better-split-missed",
    "Missed a split with fewer mistakes",
    "Print each column and threshold that you try, with the mistakes of its two children.",
)
CHILD_TOO_SMALL = Mistake(
    "child-too-small",
    "Made a split whose child is too small",
    "Count the rows on both sides, and pass over a split that leaves too few on either.",
)
THRESHOLD_MISPLACED = Mistake(
    "threshold-misplaced",
    "Put the threshold in the wrong place",
    "In your task a threshold is one of the column's own values. Which side does that value go to?",
)
_ALWAYS_NONE = replace(
    common.RETURNED_NONE,
    advice="Does any split ever become the best so far, and do you `return` it at the end?",
)


@dataclass(frozen=True)
class Cut:
    """One possible split. `rank` is its place among the `choices` thresholds of its column."""

    column: int
    threshold: float
    rank: int
    choices: int
    left: Labels
    right: Labels

    @cached_property
    def mistakes(self) -> int:
        return node_mistakes(self.left) + node_mistakes(self.right)

    def total(self, measure: Callable[[Labels], float]) -> float:
        return measure(self.left) + measure(self.right)


def options(X: Table, y: Labels, at: str = "midpoint", smallest: str = "one") -> Iterator[Cut]:
    """Every split that is allowed, by column and then by threshold."""
    fewest = {"one": 1, "two": 2, "quarter": len(y) / 4}[smallest]
    for column, values in enumerate(X.T):
        gaps = list(pairwise(sorted(set(values.tolist()))))
        for rank, (below, above) in enumerate(gaps):
            left = values <= below
            threshold = {"below": below, "above": above}.get(at, (below + above) / 2)
            if fewest <= left.sum() <= len(y) - fewest:
                yield Cut(column, threshold, rank, len(gaps), y[left], y[~left])


def table(labels: str, *columns: str) -> dict[str, Any]:
    """`X` and `y` from strings with one digit for each row."""
    X = np.array([list(column) for column in columns], dtype=float).T
    return {"X": X, "y": np.array(list(labels), dtype=int)}


def random_table(rows: int, rng: Generator) -> dict[str, Any]:
    """Three columns with repeated, uneven and negative values, and three classes."""
    values = np.array([-2, -0.5, 0, 0.25, 1, 3, 3.5, 8])
    return {"X": rng.choice(values, (rows, 3)), "y": rng.integers(0, 3, rows)}


def _probes() -> list[Inputs]:
    rng = np.random.default_rng(0)
    return [random_table(rows, rng) for rows in range(6, 26)]


_XOR = table("0110", "0011", "0101")


def _cases(rng: Generator) -> Iterator[Inputs]:
    yield table("00111", "12468")
    yield table("1010", "1234", "8261")
    yield table("0101", "1829", "1234")
    yield table("0111", "1358")
    yield table("0001", "1358")
    yield table("01", "25")
    yield table("001011", "112233")
    yield table("01211", "13579", "31524", "19064")
    yield table("0011", "5555", "1247")
    yield _XOR
    yield table("111", "123")
    yield table("1", "4")
    yield table("010", "444", "222")
    yield table("0000100101", "0123456789")
    yield table("001111111", "012345678")
    yield table("00111100", "76543210")
    yield from _probes()[:10]
    words = random_table(12, rng)
    yield {"X": words["X"] / 1000, "y": np.array(["safe", "risky", "late"])[words["y"]]}
    yield {"X": np.arange(30.0)[:, None], "y": (np.arange(30) > 22).astype(int)}
    for rows in (9, 12, 30):
        yield random_table(rows, rng)


def _read(value: Any) -> Question | None:
    if value is None:
        return None
    wanted = "a pair (column, threshold), or None,"
    if all(part is None for part in reading.items(value, wanted) or [0]):
        raise reading.misshapen(value, wanted)
    column, threshold = reading.parts(wanted, reading.number, reading.number)(value)
    if column.is_integer():
        return int(column), threshold
    if threshold.is_integer():
        raise Wrong(f"your function returned {show(value)}.", common.SWAPPED_RESULTS)
    raise reading.misshapen(value, wanted)


def _judge(call: Call, at: str, smallest: str, tie: str) -> None:
    allowed = partial(options, at=at, smallest=smallest)
    possible = list(allowed(call["X"], call["y"]))
    try:
        question = call.run()
    except Wrong as wrong:
        if wrong.mistake in (None, common.WRONG_SHAPE, common.UNDEFINED_NAME):
            wrong.mistake = _tripped_by(call, possible, wrong) or wrong.mistake
        raise
    if question is None:
        if possible:
            problem = f"you returned None, but column {possible[0].column} can be split."
            raise Wrong(problem, _tripped_by(call, possible, None))
        return
    if (chosen := _matching(question, possible)) is None:
        raise _not_allowed(call, question, at)
    best = min(possible, key=lambda option: option.mistakes)
    if chosen.mistakes > best.mistakes:
        problem = (
            f"your split {show(question)} gets {chosen.mistakes} of the rows wrong, "
            f"while {show((best.column, best.threshold))} gets {best.mistakes} wrong."
        )
        raise Wrong(problem, _preference(call, chosen, possible, allowed))
    tied = [option for option in possible if option.mistakes == best.mistakes]
    if tie != "any" and chosen is not (wanted := tied[0 if tie == "first" else -1]):
        problem = (
            f"your split {show(question)} ties with {show((wanted.column, wanted.threshold))}."
        )
        raise Wrong(problem, WRONG_TIE)


def _tripped_by(call: Call, possible: list[Cut], wrong: Wrong | None) -> Mistake | None:
    """What is special about an input on which the answer failed, or found no split."""
    if call.probe(**table("00111", "12468")) is None:
        if wrong:
            return None
        if call.probe(**table("00111", "12468", "12468")):
            return COLUMN_SKIPPED
        if call.probe(**table("01", "11", "55")):  # only the rows hold different values
            return ROW_FOR_COLUMN
        return None if call.probe(**_probes()[0]) else _ALWAYS_NONE
    if not possible:
        return NO_SPLIT_UNHANDLED
    if np.ptp(call["X"], axis=0).min() == 0:
        return CONSTANT_COLUMN
    if min(option.mistakes for option in possible) == node_mistakes(call["y"]):
        return GAVE_UP
    if isinstance(wrong, Crashed) and call["y"].dtype.kind == "U":
        return counting.PARTICULAR_LABELS
    return None


def _matching(question: Question | None, possible: list[Cut]) -> Cut | None:
    def matches(option: Cut) -> bool:
        return question is not None and (
            option.column == question[0] and abs(option.threshold - question[1]) < 1e-9
        )

    return next(filter(matches, possible), None)


def _not_allowed(call: Call, question: Question, at: str) -> Wrong:
    possible = list(options(call["X"], call["y"], at))
    X, (column, threshold) = call["X"], question
    returned = f"you returned {show(question)}"
    if small := _matching(question, possible):
        sizes = f"{len(small.left)} and {len(small.right)}"
        return Wrong(f"{returned}, whose children have {sizes} rows.", CHILD_TOO_SMALL)
    if not 0 <= column < X.shape[1]:
        swapped = threshold.is_integer() and _matching((int(threshold), column), possible)
        mistake = common.SWAPPED_RESULTS if swapped else None
        return Wrong(f"{returned}, but X has no column {column}.", mistake)
    if len(set(X[:, column] < threshold if at == "above" else X[:, column] <= threshold)) == 1:
        return Wrong(f"{returned}, which sends every row the same way.", EMPTY_CHILD)
    places = show([option.threshold for option in possible if option.column == column])
    if at != "midpoint":
        return Wrong(f"{returned}, but that column's thresholds are {places}.", THRESHOLD_MISPLACED)
    problem = f"{returned}, but that column's midpoints are {places}."
    return Wrong(problem, _why_off_midpoint(call, column, threshold))


def _why_off_midpoint(call: Call, column: int, threshold: float) -> Mistake:
    """A value, or any average of values, moves with the table. Faulty arithmetic does not."""
    shift = 10.137
    moved = call.probe(X=call["X"] + shift)
    if moved and same(moved[1], threshold):
        return THRESHOLD_NOT_FROM_X
    if moved and not same(moved[1], threshold + shift):
        return MIDPOINT_FORMULA
    return THRESHOLD_ON_VALUE if threshold in call["X"][:, column] else NOT_A_MIDPOINT


def _minority(labels: Labels) -> int:
    return int(np.unique(labels, return_counts=True)[1].min())


def _saves(option: Cut) -> bool:
    return option.mistakes < node_mistakes(np.concatenate([option.left, option.right]))


# Each is what a wrong answer might minimise; of a pair, the first part comes first.
_PREFERENCES: list[tuple[Mistake, Callable[[Cut], Any]]] = [
    (common.MAXIMISED, lambda o: -o.mistakes),
    (common.LAST_CANDIDATE, lambda o: (-o.column, -o.rank)),
    (FIRST_GAIN, lambda o: (o.column, o.rank)),
    (FIRST_GAIN, lambda o: (0, o.column, o.rank) if _saves(o) else (1,)),
    (COLUMN_SKIPPED, lambda o: (o.column, o.mistakes)),
    (COLUMN_SKIPPED, lambda o: (-o.column, o.mistakes)),
    (COLUMN_SKIPPED, lambda o: (o.column == 0, o.mistakes)),
    (COLUMN_SKIPPED, lambda o: (o.column == 2, o.mistakes)),
    (THRESHOLD_SKIPPED, lambda o: (o.rank == 0, o.mistakes)),
    (THRESHOLD_SKIPPED, lambda o: (o.rank == o.choices - 1, o.mistakes)),
    (THRESHOLD_SKIPPED, lambda o: (o.rank in (0, o.choices - 1), o.mistakes)),
    (THRESHOLD_SKIPPED, lambda o: (o.rank, o.mistakes)),
    (THRESHOLD_SKIPPED, lambda o: (o.choices - o.rank, o.mistakes)),
    # Many faulty counts favour a pure child. One that ignores the other breaks ties by order alone.
    (ONE_SIDE, lambda o: (node_mistakes(o.left), o.column, o.rank)),
    (ONE_SIDE, lambda o: (node_mistakes(o.left), -o.column, -o.rank)),
    (ONE_SIDE, lambda o: (node_mistakes(o.right), o.column, o.rank)),
    (ONE_SIDE, lambda o: (node_mistakes(o.right), -o.column, -o.rank)),
    (
        reduction.CHILDREN_UNWEIGHTED,
        lambda o: round(o.total(lambda y: node_mistakes(y) / len(y)), 9),
    ),
    (reduction.OTHER_IMPURITY, lambda o: round(o.total(lambda y: len(y) * reduction.gini(y)), 9)),
    (counting.TWO_CLASSES_ONLY, lambda o: o.total(_minority)),
    (counting.TWO_CLASSES_ONLY, lambda o: o.total(lambda y: _minority(y) % len(y))),
]


def _preference(
    call: Call, chosen: Cut, possible: list[Cut], allowed: Callable[..., Iterator[Cut]]
) -> Mistake:
    """The rule that picks the answer's split on this table and on twenty others."""
    picks = [(chosen, possible)]
    for inputs in _probes():
        others = list(allowed(**inputs))
        if pick := _matching(call.probe(**inputs), others):
            picks.append((pick, others))
    for mistake, key in _PREFERENCES:
        if len(picks) > 10 and all(key(pick) == min(map(key, among)) for pick, among in picks):
            return mistake
    return BEATEN_SPLIT


def _exercise(**twists: str) -> Exercise:
    return Exercise(
        name="best_split",
        contract="Return (column, threshold) for a midpoint split whose two children make the "
        "fewest mistakes, or None if no column has two different values.",
        cases=_cases,
        reference=reference.best_split,
        judge=lambda call: _judge(call, **twists),
        read=_read,
        hints=(
            "This is a grid search: over the columns, and within each over its thresholds.",
            "`np.unique` gives a column's distinct values in order. Average each with the next "
            "for the thresholds. `X[:, column] <= threshold` is a mask of the left rows, and `~` "
            "flips it.",
            "Start with no best split and infinitely many mistakes. For each column and midpoint, "
            "add up the mistakes of the two sides of `y`, and keep the pair if that is the fewest "
            "so far.",
        ),
        shortcuts=TREES,
        revisit="06-trees: Find the best question",
    )


def _answer(
    X: Table, y: Labels, *, at: str = "midpoint", smallest: str = "one", tie: str = "any"
) -> Question | None:
    least = 2 if smallest == "two" else len(y) / 4 if smallest == "quarter" else 1
    best, fewest = None, np.inf
    for column in range(X.shape[1]):
        values = np.unique(X[:, column])
        places = (
            values[:-1]
            if at == "below"
            else values[1:]
            if at == "above"
            else (values[:-1] + values[1:]) / 2
        )
        for threshold in places:
            left = X[:, column] < threshold if at == "above" else X[:, column] <= threshold
            if min(left.sum(), (~left).sum()) >= least:
                mistakes = library.node_mistakes(y[left]) + library.node_mistakes(y[~left])
                if mistakes <= fewest if tie == "last" else mistakes < fewest:
                    best, fewest = (column, threshold), mistakes
    return best


BEST_SPLIT = Family(
    build=_exercise,
    answer=_answer,
    task="`X` is a 2-D array of numbers, and `y` an array of labels. Return `(column, threshold)` "
    "for the allowed split whose two children make the fewest mistakes in total, even if it saves "
    "nothing. Return `None` if no split is allowed. Each child predicts its commonest label, and "
    "`library.node_mistakes(labels)` counts the mistakes that this makes. Do not use `cv.Tree` or "
    "scikit-learn's trees.",
    twists={
        "at": {
            "below": "A threshold is one of the column's own values. Rows with "
            "`X[:, column] <= threshold` go left, and the others right.",
            "above": "A threshold is one of the column's own values. Rows with "
            "`X[:, column] < threshold` go left, and the others right.",
        },
        "smallest": {
            "two": "A split is allowed only if each child has at least 2 rows.",
            "quarter": "A split is allowed only if each child has at least `len(y) / 4` rows.",
        },
        "tie": {
            "first": "Of tied splits, take the lowest column, and in it the lowest threshold.",
            "last": "Of tied splits, take the highest column, and in it the highest threshold.",
        },
    },
    hints=(
        "This is a grid search: over the columns, and within each over its thresholds.",
        "`np.unique` gives a column's distinct values in order. Comparing the column with one "
        "gives a mask of the left rows: `~` flips it, and `.sum()` counts them.",
        "Start with no best split and infinitely many mistakes. Pass over the splits that are not "
        "allowed. Whether an equal count replaces the best so far decides the ties.",
    ),
).lesson

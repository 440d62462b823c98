"""The exercise `repeated_predictions`."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.checks import reading
from cvteach.checks.audits import curve_audit
from cvteach.checks.audits.error_formulas import Values
from cvteach.checks.audits.recording import UNKNOWN_ROW, Fit, Recorder, Smoother, small_table
from cvteach.checks.engine.call import Call
from cvteach.checks.engine.common_mistakes import ROUNDED
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake, Symptom, Wrong
from cvteach.checks.engine.values import same
from cvteach.checks.engine.wording import show

ONE_SAMPLE = Mistake(
    "one-sample-for-all-fits",
    "Fitted every model to the same sample",
    "The fits then agree perfectly, and show no variance. Where do you call `draw_sample`?",
)
TWO_DRAWS = Mistake(
    "x-and-y-from-different-samples",
    "Took X and y from different samples",
    "Each call of `draw_sample()` gives new rows. Unpack both from one call.",
)
AT_OWN_ROWS = Mistake(
    "predicted-at-sample",
    "Predicted at the sample's own rows",
    "Fits can be compared only at the same places. Which argument holds those?",
)
TRANSPOSED = Mistake(
    "transposed", "Swapped rows and columns", "Each fit gets a row, and each point a column."
)
WRONG_REPEATS = Symptom(
    "wrong-repeat-count",
    "Kept the wrong number of fits",
    "How often does your loop run, and does every pass leave its predictions behind?",
)
OVERWRITTEN = Mistake(
    "rows-overwritten",
    "Every row holds the last fit's predictions",
    "Each fit needs a row of its own. Do you write to the same list, or to all rows, every time? "
    "`[row] * n` is one list n times.",
)
FLATTENED = Mistake(
    "fits-not-kept-apart",
    "Returned one flat list for all the fits",
    "Keep each fit's predictions as a row of their own: do not join, average or overwrite them. "
    "`np.append` and `extend` both join.",
)

_SAMPLE_ROWS = 5


class _Samples:
    """Stands in for `draw_sample`: deals out the rows of one table, a few at a time."""

    def __init__(self, X: Values, y: Values) -> None:
        self.X, self.y, self.drawn = X, y, 0

    def __call__(self) -> tuple[Values, Values]:
        rows = (self.drawn * _SAMPLE_ROWS + np.arange(_SAMPLE_ROWS)) % len(self.y)
        self.drawn += 1
        return self.X[rows], self.y[rows]


def _cases(rng: Generator) -> Iterator[Inputs]:
    for repeats, points in ((3, 2), (2, 5), (1, 3), (4, 1), (int(rng.integers(7, 12)), 6)):
        yield {
            "make_model": Smoother,
            "draw_sample": _Samples(**small_table(_SAMPLE_ROWS * (2 * repeats + 2), rng)),
            "points": rng.integers(0, 9, (points, 2)) + 0.1,
            "repeats": repeats,
        }


def _read_table(value: Any) -> Values:
    wanted = "a table of numbers, with a row for each fit,"
    found = reading.items(np.asarray(value) if hasattr(value, "columns") else value, wanted)
    if found and all(isinstance(item, float) for item in found):
        raise Wrong(f"your function returned {show(value)}.", FLATTENED)
    table = [reading.numbers(row) for row in found]
    if len({len(row) for row in table}) != 1:
        raise reading.misshapen(value, wanted)
    return np.array(table)


def _judge(call: Call) -> None:
    X, y, points, repeats = (
        call["draw_sample"].X,
        call["draw_sample"].y,
        call["points"],
        call["repeats"],
    )
    recorder, samples = Recorder(X, y), _Samples(X, y)
    actual = call.run(make_model=recorder, draw_sample=samples)
    _audit_fits(recorder.fits, samples.drawn)
    shape = (repeats, len(points))
    if actual.shape != shape:
        mistake = WRONG_REPEATS if actual.shape[1] == len(points) else None
        problem = f"your table has shape {actual.shape}; it should have shape {shape}."
        raise Wrong(problem, TRANSPOSED if actual.shape == shape[::-1] else mistake)
    fitted = list(dict.fromkeys(tuple(fit.rows) for fit in recorder.fits if fit.asked))
    expected = [Smoother().fit(X[list(rows)], y[list(rows)]).predict(points) for rows in fitted]
    whole = all(len(set(rows) - {UNKNOWN_ROW}) == _SAMPLE_ROWS == len(rows) for rows in fitted)
    if not whole:
        raise Wrong("one model was not fitted on a whole sample, just as it was drawn.")
    if not same(sorted(map(tuple, actual)), sorted(map(tuple, expected))):
        problem = f"you returned {show(actual)}, but your models predict {show(expected)}."
        if same(actual, expected[-1:] * repeats):
            raise Wrong(problem, OVERWRITTEN)
        if same(actual, np.trunc(expected)):
            raise Wrong(problem, ROUNDED)
        unfilled = len(recorder.fits) < repeats or not actual.any(axis=1).all()
        raise Wrong(problem, WRONG_REPEATS if unfilled else None)


def _audit_fits(fits: Sequence[Fit], drawn: int) -> None:
    if drawn > len(fits) and not all(fit.aligned for fit in fits):
        raise Wrong(f"you drew {drawn} samples for {len(fits)} fits, and mixed them.", TWO_DRAWS)
    curve_audit.require_sound_fits(fits)
    if any(fit.refit for fit in fits):
        raise Wrong("you fitted the same model object again.", curve_audit.FRESH_MODEL_NEEDED)
    if len(fits) > 1 and drawn == 1:
        raise Wrong(f"you drew one sample for {len(fits)} fits.", ONE_SAMPLE)
    if any(fit.asked and UNKNOWN_ROW not in fit.asked for fit in fits):
        raise Wrong("one model was never asked about `points`.", AT_OWN_ROWS)


REPEATED_PREDICTIONS = Exercise(
    name="repeated_predictions",
    contract="`repeats` times, fit a new model to a new sample and predict at `points`. Return a "
    "table with a row for each fit and a column for each point.",
    cases=_cases,
    reference=reference.repeated_predictions,
    judge=_judge,
    read=_read_table,
    hints=(
        "Two things are new on every pass of the loop, and one stays the same.",
        "`X, y = draw_sample()` and `make_model()` both belong inside the loop.",
        "In the loop: draw a sample, make a model, fit it, and append its predictions at `points` "
        "to a list. Afterwards, `np.array` turns that list into the table.",
    ),
    shortcuts=("cvteach.bias_variance",),
    revisit="02-bias-variance: Fit it again and again",
)

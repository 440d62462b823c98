"""Explain a wrong cross-validated error by the rows that were fitted and scored."""

from collections.abc import Sequence

from cvteach.checks.audits.recording import MISALIGNED, UNKNOWN_ROW, Fit, Recorder
from cvteach.checks.audits.split_audit import PARTS_SWAPPED, VALIDATION_IN_TRAINING, repeated
from cvteach.checks.engine.call import Call, compare
from cvteach.checks.engine.exercise import Mistake, Symptom, Wrong
from cvteach.checks.engine.wording import rows
from cvteach.core import Split

# The shortcuts of any exercise whose job is to cross-validate.
CROSS_VALIDATORS = (
    "cvteach.cross_validate",
    "cvteach.loocv",
    "cvteach.validation_curve",
    "cvteach.grid_search",
    "sklearn.cross_val_score",
    "sklearn.cross_validate",
    "sklearn.GridSearchCV",
)

MODEL_UNUSED = Mistake(
    "model-unused",
    "Never fitted the given model",
    "The error depends on the model, so it has to come from `make_model`.",
)
MODEL_REUSED = Mistake(
    "model-reused",
    "Used one model object for several fits",
    "Some models carry on from their last fit, and so have seen the rows now held out. "
    "Where do you make each new model? `[model] * n` is one model n times.",
)
FIT_ON_ALL_ROWS = Mistake(
    "fit-on-all-rows",
    "Fitted on all rows",
    "The model has then seen the rows that score it. Which rows may it learn from?",
)
FIT_ON_VALIDATION = Mistake(
    "fit-on-validation",
    "Fitted on the validation rows",
    "Those rows are there to score the model. Which rows may it learn from?",
)
OWN_TRAINING_ROWS = Mistake(
    "ignored-training-rows",
    "Trained on everything outside the fold",
    "A split may leave rows out on purpose, such as those from the future. Use its own `train`.",
)
OWN_SPLITS = Symptom(
    "wrong-training-rows",
    "Fitted on rows that match no split",
    "Print the rows that you pass to `fit`, and compare them with what that fold should train on.",
)
FITTED_TWICE = Mistake(
    "fitted-on-repeats",
    "Fitted on the same row twice",
    "Print what you index `X` with. Do two slices overlap? Is a mask made of 0 and 1, which numpy "
    "reads as row numbers?",
)
SCORED_TRAINING_ROWS = Mistake(
    "scored-training-rows",
    "Scored the training rows",
    "That measures memory. Which rows has this model not seen?",
)
SCORED_ALL_ROWS = Mistake(
    "scored-all-rows",
    "Scored training and validation rows together",
    "The rows that it trained on flatter the model. Which has it not seen?",
)
SCORED_OTHER_ROWS = Symptom(
    "scored-wrong-rows",
    "Did not score the held-out rows",
    "Each model is scored on its own held-out rows: all of them, and no others.",
)
ROW_NUMBERS_NEGATED = Mistake(
    "tilde-on-row-numbers",
    "Used ~ on row numbers, as if they were a mask",
    "`~` makes 0 and 1 into -1 and -2, which count from the end. `np.setdiff1d` gives the others.",
)
NEVER_ASKED = Symptom(
    "never-predicted", "Never asked the model to predict", "What should follow each `fit`?"
)
FIRST_FOLD_ONLY = Mistake(
    "first-fold-only", "Used only the first fold", "Is your `return` inside the loop?"
)
LAST_FOLD_ONLY = Mistake(
    "last-fold-only",
    "Kept only the last fold",
    "Each pass of the loop has to leave its error behind. What is inside the loop, and what after?",
)
FOLD_SKIPPED = Symptom(
    "fold-skipped", "Skipped a fold", "Check where your loop starts and where it stops."
)


def judge_cross_validation(call: Call, splits: Sequence[Split]) -> None:
    """Compare with the reference; if it differs, look at what the answer did with the model."""
    recorder = Recorder(call["X"], call["y"])
    actual = call.run(make_model=recorder)
    try:
        compare(actual, call.expected())
    except Wrong:
        audit_fits(recorder.fits, splits, len(call["y"]))
        for fit in recorder.fits:  # a library may ask about all of them, to report a training error
            if set() < (seen := set(fit.rows) & set(fit.asked)) < set(fit.rows):
                problem = f"one model was asked about its own training {rows(seen)}."
                raise Wrong(problem, SCORED_ALL_ROWS) from None
        raise


def audit_fits(fits: Sequence[Fit], splits: Sequence[Split], n: int) -> None:
    """Raise `Wrong` unless a fresh model trained on, and was asked about, each split's rows.

    Stays silent where the record proves nothing: rows it cannot recognise, or a model asked about
    more rows than it was scored on.
    """
    if not fits:
        raise Wrong("your function never fitted a model from `make_model`.", MODEL_UNUSED)
    used = [fit for fit in fits if fit.asked] or fits
    if any(UNKNOWN_ROW in fit.rows + fit.asked for fit in used):
        return
    pairs = [(set(train.tolist()), set(validation.tolist())) for train, validation in splits]
    for fit in used:
        _audit_training(fit, pairs, n)
    if any(fit.refit for fit in used):
        raise Wrong("you fitted the same model object more than once.", MODEL_REUSED)
    _audit_coverage(fits, pairs)


_Pairs = Sequence[tuple[set[int], set[int]]]


def _audit_training(fit: Fit, pairs: _Pairs, n: int) -> None:
    trained, asked = set(fit.rows), set(fit.asked)
    story = f"one model was fitted on {rows(trained)} and asked about {rows(asked)}."
    if not fit.aligned:
        raise Wrong(f"you fitted {rows(trained)} of X to other values than their y.", MISALIGNED)
    if len(trained) == n:
        raise Wrong(f"one model was fitted on all {n} rows.", FIT_ON_ALL_ROWS)
    if len(fit.rows) > len(trained) and all(train != trained for train, _ in pairs):
        problem = f"one model was fitted on {rows(repeated(fit.rows))} more than once."
        raise Wrong(problem, FITTED_TWICE)
    held_out = [validation for train, validation in pairs if train == trained]
    if any(validation <= asked for validation in held_out):
        return
    if len(trained) > 1 and fit.asked == [n - 1 - row for row in fit.rows]:
        raise Wrong(story, ROW_NUMBERS_NEGATED)
    if not held_out:
        raise Wrong(story, _wrong_training(trained, asked, pairs, n))
    if not asked:
        raise Wrong(f"one model was fitted on {rows(trained)} and left unused.", NEVER_ASKED)
    raise Wrong(story, SCORED_TRAINING_ROWS if asked <= trained else SCORED_OTHER_ROWS)


def _wrong_training(trained: set[int], asked: set[int], pairs: _Pairs, n: int) -> Mistake:
    if (asked, trained) in pairs:
        return PARTS_SWAPPED
    if any(trained == validation for _, validation in pairs) and (trained & asked or not asked):
        return FIT_ON_VALIDATION
    if any(trained == set(range(n)) - validation for _, validation in pairs):
        return OWN_TRAINING_ROWS
    return VALIDATION_IN_TRAINING if trained & asked and len(asked) < n else OWN_SPLITS


def _audit_coverage(fits: Sequence[Fit], pairs: _Pairs) -> None:
    done = [
        any(set(fit.rows) == train and validation <= set(fit.asked) for fit in fits)
        for train, validation in pairs
    ]
    if all(done):
        return
    problem = f"no model was scored on the fold of {rows(pairs[done.index(False)][1])}."
    # A loop that went on fitting after the first fold did not return early.
    if sum(done) == 1 and len(done) > 2 and (done[-1] or (done[0] and len(fits) == 1)):
        raise Wrong(problem, FIRST_FOLD_ONLY if done[0] else LAST_FOLD_ONLY)
    raise Wrong(problem, FOLD_SKIPPED)

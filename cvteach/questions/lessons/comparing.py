"""Lesson 10: comparing models."""

import numpy as np
from numpy.random import Generator

from cvteach import core as cv
from cvteach import reference
from cvteach.core.inputs import Indices
from cvteach.questions.question import Option, Problem, pick, prediction, question
from cvteach.questions.writing import find_the_bug, listed, number, table

LESSON = "10-comparing"


@question("fold_differences")
def paired_by_hand(rng: Generator) -> Problem | None:
    b, differences = rng.integers(10, 40, 4), rng.integers(-7, 8, 4)
    a, mean = b + differences, differences.mean()
    if not mean:
        return None
    return Problem(
        "Two models were scored on the same four folds. What is the mean paired difference of "
        "their errors, A minus B?" + table({"Fold": range(1, 5), "A": a, "B": b}),
        Option(number(mean), f"The differences are {listed(differences)}. Below 0, A is ahead."),
        [
            Option(number(-mean), "That is B minus A.", "negated"),
            Option(
                number(np.abs(differences).mean()),
                "That drops the signs, which say who won each fold.",
                "sign-dropped",
            ),
            Option(number(differences.sum()), "That is their sum.", "summed-folds"),
        ],
    )


@question("corrected_standard_error")
def correction_by_hand(rng: Generator) -> Problem:
    k, repeats = pick(rng, [3, 5, 6, 11]), int(rng.integers(2, 11))
    held, s, count = 10 * int(rng.integers(2, 9)), int(rng.integers(2, 10)), k * repeats
    train = held * (k - 1)

    def root(factor: str) -> str:
        return f"{s} × √({factor})"

    return Problem(
        f"You compare two models on {train + held} rows, by {repeats} repeats of {k}-fold "
        f"cross-validation. The paired differences have a standard deviation of {s}. What is the "
        "corrected standard error of their mean?",
        Option(
            root(f"1/{count} + {held}/{train}"),
            f"There are {count} differences, and each split validates on {held} rows and trains "
            f"on {train}.",
        ),
        [
            Option(root(f"1/{count}"), "That takes the folds for new data.", "overlap-ignored"),
            Option(
                root(f"1/{count} + {train}/{held}"),
                "The ratio is validation rows over training rows.",
                "wrong-size-ratio",
            ),
            Option(
                root(f"(1 + {held}/{train})/{count}"),
                "Repeats bring no new rows, so they must not shrink the correction.",
                "correction-divided",
            ),
        ],
    )


@question("corrected_standard_error")
def read_an_interval(rng: Generator) -> Problem | None:
    margin, middle, reach = (int(rng.integers(*ends)) for ends in ((3, 7), (-12, 13), (1, 9)))
    low, high = middle - reach, middle + reach
    verdicts = {
        "A is better, by enough to matter": (high < -margin, f"lie below −{margin}"),
        "B is better, by enough to matter": (low > margin, f"lie above {margin}"),
        "They are close enough to call it a tie": (
            -margin < low < 0 < high < margin,
            f"lie between −{margin} and {margin}",
        ),
        "These rows cannot settle it": (
            low < 0 < high and max(-low, high) > margin,
            "hold both 0 and a difference that matters",
        ),
    }
    true = [words for words, (holds, _) in verdicts.items() if holds]
    if not true:
        return None
    return Problem(
        f"A's error minus B's is {number(middle)}, with a 95% interval from {number(low)} to "
        f"{number(high)}. A difference of less than {margin} would not matter to you. What do you "
        "conclude?",
        Option(true[0], f"The interval does {verdicts[true[0]][1]}."),
        [
            Option(words, f"For that, the interval would have to {needed}.")
            for words, (holds, needed) in verdicts.items()
            if not holds
        ],
    )


@question("bootstrap_interval")
def bootstrap_bug(rng: Generator) -> Problem:
    code = """
        errors = []
        for _ in range(1000):
            rows = rng.choice(len(y), size=len(y), replace=True)
            targets = y[rows]
            guesses = predicted[rows]
            errors.append(loss(targets, guesses))
        result = np.percentile(errors, [2.5, 97.5])
    """
    bugs = {
        "replace=True => replace=False": Option(
            "a resample is n rows, drawn with replacement.",
            "This only reorders the rows, so every error is the same.",
            "without-replacement",
        ),
        "loss(targets, guesses) => loss(y, predicted)": Option(
            "the loss is taken on the resample.",
            "This scores the original rows every time.",
            "loss-not-resampled",
        ),
        "predicted[rows] => rng.choice(predicted, size=len(y))": Option(
            "each prediction stays with its target.",
            "The predictions are parted from their targets.",
            "resampled-apart",
        ),
        "[2.5, 97.5] => [5, 95]": Option(
            "2.5% is left out at each end.", "That keeps only 90%.", "wrong-percentiles"
        ),
    }
    task = "`result` should be a 95% bootstrap interval for a test error."
    return find_the_bug(rng, task, code, bugs)


@question("out_of_bag_error")
def out_of_bag_by_hand(rng: Generator) -> Problem | None:
    y, rows = rng.integers(1, 13, 5), np.sort(rng.integers(5, size=5))
    X, left_out, mean = np.zeros((5, 1)), np.setdiff1d(range(5), rows), y[rows].mean()
    if len(left_out) != 2 or mean % 1:
        return None

    def error(drawn: Indices) -> str:
        return number(reference.out_of_bag_error(lambda: cv.Polynomial(0), X, y, [drawn]))

    return Problem(
        f"A bootstrap resample draws rows {listed(rows)}. A model predicts the mean y of what it "
        "is fitted on. What is its mean squared error out of the bag?"
        + table({"Row": range(5), "y": y}),
        Option(error(rows), f"It predicts {number(mean)}, and rows {listed(left_out)} score it."),
        [
            Option(error(np.unique(rows)), "A row drawn twice counts twice.", "repeats-dropped"),
            Option(number(y[rows].var()), "Those are the rows in the bag.", "scored-training-rows"),
            Option(
                number(np.mean((y - mean) ** 2)),
                "Only the rows that were not drawn may score it.",
                "scored-all-rows",
            ),
        ],
    )


@question("grouped_nested_error")
def grouped_search_bug(rng: Generator) -> Problem:
    code = """
        errors, inner = [], GroupKFold(3)
        for train, held in GroupKFold(3).split(X, y, groups):
            search = GridSearchCV(model, grid, cv=inner, scoring="neg_mean_squared_error")
            search.fit(X[train], y[train], groups=groups[train])
            errors.append(mean_squared_error(y[held], search.predict(X[held])))
        result = np.mean(errors)
    """
    bugs = {
        "[], GroupKFold => [], KFold": Option(
            "the search chooses on groups that it has not fitted.",
            "The search now favours a model that recognises groups.",
            "inner-folds-ungrouped",
        ),
        "in GroupKFold => in KFold": Option(
            "the outer folds hold out whole groups.",
            "`KFold` ignores the groups that it is given.",
            "outer-folds-ungrouped",
        ),
        "X[train], y[train], groups=groups[train] => X, y, groups=groups": Option(
            "the search sees the outer training rows alone.",
            "The search sees the rows that are to judge it.",
            "fit-on-all-rows",
        ),
        "mean_squared_error(y[held], search.predict(X[held])) => -search.best_score_": Option(
            "the winner is scored on rows that did not help to choose it.",
            "The winner was picked for that score, so it flatters.",
            "inner-error-reported",
        ),
    }
    task = "`result` should estimate a tuned model's error on new groups."
    return find_the_bug(rng, task, code, bugs)


predict_what_is_estimated = prediction(
    "Over many samples, the estimate and the fitted model's true error…",
    Option("are hardly related", "The estimate is about the procedure, not about this fit."),
    Option("rise and fall together", "Rows with little noise flatter any fit."),
    Option("are nearly equal each time", "Only their averages are close."),
)

predict_repeated_coverage = prediction(
    "With five repeats, plain intervals hold the truth…",
    Option("less often", "They get narrower, but the sample is as lucky or unlucky as before."),
    Option("more often", "The estimate improves a little, but the interval shrinks a lot."),
    Option("just as often", "That would be so if each repeat brought new rows."),
)

predict_seven_against_two = prediction(
    "The corrected interval for degree 7 minus degree 2…",
    Option("holds 0", "Every shuffle uses the same cars, and with them the same luck."),
    Option("lies below 0", "Winning most shuffles rules out only the luck of the split."),
    Option("lies above 0", "It is centred on the mean difference, which is below 0."),
)

predict_rows_left_out = prediction(
    "A resample of a large table leaves out…",
    Option("about a third of its rows", "A row escapes n draws with chance (1 − 1/n)ⁿ ≈ 0.37."),
    Option("almost none of its rows", "There are more draws, but more rows to miss too."),
    Option("about two thirds of its rows", "That is the share that it holds."),
)

"""Lesson 4: K-fold cross-validation."""

import numpy as np
from numpy.random import Generator

from cvteach import core as cv
from cvteach import reference
from cvteach.questions.question import Option, Problem, prediction, question
from cvteach.questions.writing import find_the_bug, listed, number, table

LESSON = "04-kfold"


@question("kfold_split")
def fold_sizes(rng: Generator) -> Problem | None:
    n, k = int(rng.integers(14, 60)), int(rng.integers(4, 7))
    size, left = divmod(n, k)
    if left < 2:
        return None
    sizes = [len(validation) for _, validation in reference.kfold_split(n, k, rng)]
    return Problem(
        f"{n} rows are cut into K = {k} folds, as evenly as can be. How large are the folds?",
        Option(listed(sizes), f"{n} = {k} × {size} + {left}, so {left} folds get an extra row."),
        [
            Option(listed([size] * k), f"{left} rows are never validated.", "remainder-dropped"),
            Option(
                listed([size + left] + [size] * (k - 1)),
                "The spare rows can be shared out, so that sizes differ by one at most.",
                "remainder-in-one-fold",
            ),
            Option(
                listed([size] * k + [left]), f"That is {k + 1} folds.", "remainder-as-extra-fold"
            ),
        ],
    )


@question("cv_error")
def kfold_by_hand(rng: Generator) -> Problem | None:
    y = rng.integers(1, 10, 6)
    folds = np.arange(6).reshape(3, 2)
    splits = [(np.setdiff1d(folds, fold), fold) for fold in folds]
    means = np.array([y[train].mean() for train, _ in splits])
    if np.any(means % 1):
        return None
    error = reference.cv_error(lambda: cv.Polynomial(0), folds.reshape(6, 1), y, splits)
    each = np.mean((y[folds] - means[:, None]) ** 2, axis=1)
    return Problem(
        "A model predicts the mean y of its training rows. What is its 3-fold cross-validation "
        "error, as a mean squared error?" + table({"Fold": [1, 1, 2, 2, 3, 3], "y": y}),
        Option(
            number(error),
            f"The three models predict {listed(means)}. Average their errors: {listed(each)}.",
        ),
        [
            Option(number(y.var()), "That model saw the rows it is scored on.", "fit-on-all-rows"),
            Option(
                number(each.sum()), "That adds the folds' errors: average them.", "summed-folds"
            ),
            Option(
                number(2 * error),
                "That sums within each fold, so it grows with the fold's size.",
                "summed-rows",
            ),
        ],
    )


@question("one_standard_error_choice")
def one_standard_error_rule(rng: Generator) -> Problem | None:
    errors = rng.integers(20, 32, 7) + np.array([14, 5, 2, 0, 0, 0, 2])
    spread = rng.integers(2, 7, 7)
    best = int(errors.argmin())
    limit = errors[best] + spread[best]
    if np.sum(errors == errors[best]) > 1:
        return None
    chosen = reference.one_standard_error_choice(errors, spread)
    return Problem(
        "Which degree does the one-standard-error rule choose?"
        + table({"Degree": range(1, 8), "CV error": errors, "Standard error": spread}),
        Option(
            f"Degree {chosen + 1}",
            f"The limit is the lowest error plus its standard error, {errors[best]} + "
            f"{spread[best]} = {limit}. This is the simplest model that does not exceed it.",
        ),
        [
            Option(
                f"Degree {best + 1}",
                "That has the lowest error. The rule prefers a simpler model that comes close.",
                "picked-the-minimum",
            ),
            Option(
                f"Degree {np.flatnonzero(errors <= limit)[-1] + 1}",
                "That is the most complex model within the limit, not the simplest.",
                "most-complex-within",
            ),
            Option(
                f"Degree {np.argmax(errors <= errors[best] + spread) + 1}",
                "That uses each model's own standard error. The limit takes the best model's.",
                "wrong-standard-error",
            ),
        ],
    )


@question("cv_error")
def kfold_bug(rng: Generator) -> Problem:
    code = """
        errors = []
        for train, validation in splits:
            model = make_model()
            model.fit(X[train], y[train])
            residuals = y[validation] - model.predict(X[validation])
            errors.append(np.mean(residuals**2))
        result = np.mean(errors)
    """
    bugs = {
        "fit(X[train], y[train]) => fit(X, y)": Option(
            "each model learns from the training rows alone.",
            "The model sees the rows that it is scored on.",
            "fit-on-all-rows",
        ),
        "[validation] - model.predict(X[validation]) => [train] - model.predict(X[train])": Option(
            "the residuals come from the held-out rows.",
            "These residuals give the training error.",
            "scored-training-rows",
        ),
        "np.mean(residuals**2) => np.mean(residuals)**2": Option(
            "a fold's error is the mean of its squared residuals.",
            "Residuals of opposite sign cancel before they are squared.",
            "squared-too-late",
        ),
        "np.mean(errors) => np.min(errors)": Option(
            "the folds' errors are averaged.",
            "The best fold is the luckiest, not a typical one.",
            "best-fold-only",
        ),
    }
    task = "`result` should be the K-fold estimate of the mean squared error."
    return find_the_bug(rng, task, code, bugs)


@question("kfold_split")
def kfold_cost(rng: Generator) -> Problem:
    k, models = int(rng.integers(4, 11)), int(rng.integers(3, 13))
    n = k * int(rng.integers(2, 10)) * 10
    rows = len(reference.kfold_split(n, k, rng)[0][0])

    def plan(fits: int, size: int, final: int) -> str:
        return f"{fits} fits on {size} rows each, then one on {final}"

    return Problem(
        f"You compare {models} models by {k}-fold cross-validation on {n} rows, and then fit the "
        "winner for use. Which fits does that take?",
        Option(
            plan(models * k, rows, n),
            "Each model is fitted once for each fold, on the others. The winner gets every row.",
        ),
        [
            Option(
                plan(models * k, n - rows, n),
                "One fold validates, and all the others train.",
                "parts-swapped",
            ),
            Option(
                plan(models * k, rows, rows),
                "Once the choice is made, no rows need be held back.",
                "winner-not-refitted",
            ),
            Option(plan(models, rows, n), "Each fold needs a fit of its own.", "model-reused"),
        ],
    )


predict_five_folds = prediction(
    "With 5 folds, each row…",
    Option(
        "trains 4 times and validates once; the errors differ widely",
        "A row validates in its own fold's turn. Each fold is a small sample, so its "
        "error is noisy.",
    ),
    Option(
        "trains 4 times and validates once; the errors are nearly equal",
        "Nine or ten cars are too few for so steady an error.",
    ),
    Option(
        "trains once and validates 4 times; the errors differ widely",
        "One fold validates, and all the others train.",
    ),
)

predict_mean_of_sums = prediction(
    "From 10 folds to 5, the mean of the sums…",
    Option("about doubles", "Each fold has twice as many squared errors to add up."),
    Option("stays about the same", "The mean of the means does. A sum grows with its fold."),
    Option(
        "about halves",
        "There are half as many folds, but we average over them, and each is larger.",
    ),
)

predict_two_folds = prediction(
    "On average, 2-fold cross-validation reports…",
    Option("too much error", "Each model has half of the rows, so it is worse than the final one."),
    Option("too little error", "That happens when a model is scored on rows that it has seen."),
    Option("just the right error", "It would be right for a model fitted on half of the rows."),
)

predict_lowest_and_chosen = prediction(
    "Among degrees 1 to 10…",
    Option(
        "a higher degree has the lowest error, and the rule chooses 2",
        "From degree 2 on, the errors are within a standard error of each other, and 2 is "
        "the simplest.",
    ),
    Option(
        "a higher degree has the lowest error, and the rule chooses it",
        "The rule gives up a small lead for a simpler model.",
    ),
    Option(
        "degree 2 has the lowest error, and the rule chooses 1",
        "The line is more than a standard error behind.",
    ),
)

predict_shuffles_won = prediction(
    "Degree 7 will beat degree 2 in…",
    Option(
        "nearly all of the shuffles",
        "Every shuffle uses the same cars, so whatever suits degree 7 in this sample is "
        "there each time.",
    ),
    Option(
        "about half of the shuffles",
        "A shuffle changes the luck of the split, and leaves the luck of the sample.",
    ),
    Option(
        "hardly any of the shuffles",
        "The rule prefers degree 2 for being simple, not for having the lower error.",
    ),
)

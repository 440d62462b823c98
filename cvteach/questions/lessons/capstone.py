"""Lesson 8: the capstone."""

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.questions.question import Option, Problem, pick, prediction, question, shuffled
from cvteach.questions.writing import find_the_bug, table

LESSON = "08-capstone"


@question("majority_error")
def majority_baseline(rng: Generator) -> Problem | None:
    development, bad = 3 * rng.integers(12, 39), rng.integers(12, 39)
    counts = np.array([[development, 150 - development], [bad, 50 - bad]])
    if np.any(counts[:, 0] == counts[:, 1]):
        return None
    error = reference.majority_error(*(np.repeat([0, 1], part) for part in counts))
    majority = ["bad", "good"][counts[0].argmax()]
    opposite = (
        Option(f"{1 - error:.0%}", "That is its accuracy.", "accuracy-for-error")
        if error < 0.5
        else Option(
            f"{1 - error:.0%}",
            "That takes the majority from the test rows. Even a baseline may not look there.",
            "fit-on-test-rows",
        )
    )
    return Problem(
        "The baseline always predicts the majority class. What is its test error?"
        + table({"Rows": ["development", "test"], "Bad": counts[:, 0], "Good": counts[:, 1]}),
        Option(
            f"{error:.0%}",
            f"It learns {majority} from the development rows, and is scored on the test rows.",
        ),
        [
            opposite,
            Option(
                f"{counts[0].min() / 150:.0%}",
                "That is its error on the development rows.",
                "scored-training-rows",
            ),
            Option(
                f"{counts.sum(axis=0)[counts[0].argmin()] / 200:.0%}",
                "That is its error on both parts together.",
                "scored-all-rows",
            ),
        ],
    )


@question("choose_and_commit")
def gap_or_leak(rng: Generator) -> Problem:
    percent, root = pick(rng, [10, 20, 50]), pick(rng, [20, 25, 40, 50])
    spread = np.sqrt(percent * (100 - percent)) / root
    far = bool(rng.integers(2))
    estimate = percent - spread * (rng.uniform(4.5, 6) if far else rng.uniform(0.3, 1.2))
    luck = "Ordinary luck: report the test error"
    leak = "Too large for luck: look for a leak"
    size = (
        f"The gap is about {(percent - estimate) / spread:.1f} standard errors of the test error."
    )
    return Problem(
        f"You put a model's error at {estimate:.1f}%. On {root**2} test rows, its error is "
        f"{percent}%, with a standard error of {spread:.1f} percentage points. "
        "What do you make of the gap?",
        Option(leak if far else luck, size),
        [
            Option(luck if far else leak, "Luck gives gaps of up to two or three standard errors."),
            Option(
                "A poor model: test the runner-up too",
                "The test rows would then be choosing, and you would have no test set left.",
                "test-set-reused",
            ),
            Option(
                "A poor test set: split again and retest",
                "Splitting until the figure pleases you reports the luckiest split.",
            ),
        ],
    )


@question("choose_and_commit")
def what_to_commit(rng: Generator) -> Problem:
    names = shuffled(rng, ["tree", "neighbours", "logistic"])
    train = rng.choice(np.arange(3, 18), 3, replace=False)
    folds = rng.choice(np.arange(19, 30), 3, replace=False)
    best, flattered = reference.choose_degree(np.arange(3), train, folds), train.argmin()
    return Problem(
        "These errors come from the development rows. Which model and estimate do you commit to?"
        + table({"Candidate": names, "Training error, %": train, "CV error, %": folds}),
        Option(
            f"{names[best]}, {folds[best]}%",
            "Both the choice and the estimate rest on rows that the scored fits did not see.",
        ),
        [
            Option(
                f"{names[best]}, {train[best]}%",
                "The model is right, but that is its error on rows it has seen.",
                "estimate-from-seen-rows",
            ),
            Option(
                f"{names[flattered]}, {folds[flattered]}%",
                "That chooses by the training error.",
                "chose-by-training-error",
            ),
            Option(
                f"{names[flattered]}, {train[flattered]}%",
                "Training error flatters, most of all for a flexible model.",
                "chose-by-training-error",
            ),
        ],
    )


@question("choose_and_commit")
def flaw_in_the_plan(rng: Generator) -> Problem:
    k, share = pick(rng, [5, 10]), pick(rng, [20, 25, 30])
    # What is done in a sound plan, what in a flawed one, and why that is a flaw.
    parts = {
        "The split": (
            f"set aside {share}% of the loans at random, as test rows",
            f"set aside the {share}% of the loans that look easiest, as test rows",
            "Test rows must be like the rows that the model will meet.",
        ),
        "The scaling": (
            "put the scaling inside each candidate",
            "scale each column by its mean and spread in the whole table",
            "The test rows have taught the scaling.",
        ),
        "The choice": (
            f"choose by {k}-fold cross-validation on the development rows",
            f"choose by {k}-fold cross-validation on the whole table",
            "The test rows have helped to choose.",
        ),
        "The final fit": (
            "fit the winner on all the development rows",
            "fit the winner on the whole table",
            "The model has seen the rows that will test it.",
        ),
    }
    flawed = pick(rng, parts)
    plan = "".join(f"\n- {part}: {ways[part == flawed]}." for part, ways in parts.items())
    return Problem(
        f"This plan ends by reporting the error on the test rows. Which part spoils it?\n{plan}",
        Option(flawed, parts.pop(flawed)[2]),
        [Option(part, f"It is sound to {ways[0]}.") for part, ways in parts.items()],
    )


@question("choose_and_commit")
def capstone_bug(rng: Generator) -> Problem:
    code = """
        X_known, y_known = X[development], y[development]
        errors = [cv_error_of(model, X_known, y_known) for model in candidates]
        winner = candidates[np.argmin(errors)]
        winner.fit(X_known, y_known)
        commit(winner, min(errors))
        result = np.mean(winner.predict(X[test]) != y[test])
    """
    bugs = {
        "(model, X_known, y_known) => (model, X, y)": Option(
            "the candidates are compared on the development rows.",
            "The test rows take part in the choice.",
            "tuned-on-test",
        ),
        "np.argmin(errors) => np.argmax(errors)": Option(
            "the lowest error wins.", "That picks the worst candidate.", "maximised"
        ),
        "fit(X_known, y_known) => fit(X, y)": Option(
            "the winner learns from all the development rows.",
            "The winner learns from the test rows.",
            "fit-on-test-rows",
        ),
        "(winner, min(errors)) => (winner, np.mean(winner.predict(X_known) != y_known))": Option(
            "the estimate is the winner's cross-validation error.",
            "That estimate is a training error.",
            "estimate-from-seen-rows",
        ),
    }
    task = "This should commit to a model and an estimate of its error, and only then test it."
    return find_the_bug(rng, task, code, bugs)


predict_test_set = prediction(
    "With the candidates as given…",
    Option(
        "logistic regression wins; its test error is within 3 points of the estimate",
        "An honest estimate misses only by the luck of the rows, and that can go either way.",
    ),
    Option(
        "logistic regression wins; its test error is over 3 points above the estimate",
        "So large a gap would suggest a leak, or a choice among very many candidates.",
    ),
    Option(
        "a tree wins; its test error is within 3 points of the estimate",
        "Here many features each add a little risk, which suits a weighted sum.",
    ),
    Option(
        "nearest neighbours win; their test error is within 3 points of the estimate",
        "With so many columns, even the nearest loans are not much alike.",
    ),
)

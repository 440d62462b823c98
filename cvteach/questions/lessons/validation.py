"""Lesson 1: validation."""

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.plots.palette import TRAIN, VALIDATION
from cvteach.questions.question import Option, Problem, pick, prediction, question
from cvteach.questions.writing import curves, find_the_bug, listed, number, table

LESSON = "01-validation"


@question("mean_squared_error")
def mse_by_hand(rng: Generator) -> Problem:
    y = rng.integers(5, 15, 4)
    residuals = rng.integers(-4, 5, 4)
    predicted = y - residuals
    return Problem(
        "What is the mean squared error of these predictions?"
        + table({"Row": range(4), "y": y, "Predicted": predicted}),
        Option(
            number(reference.mean_squared_error(y, predicted)),
            f"The residuals are {listed(residuals)}. Square each, then average.",
        ),
        [
            Option(number(np.sum(residuals**2)), "That is the sum, not the mean.", "summed-rows"),
            Option(
                number(np.mean(abs(residuals))),
                "That averages the residuals' sizes without squaring them.",
                "absolute-error",
            ),
            Option(
                number(np.mean(residuals) ** 2),
                "That averages first, so misses of opposite sign cancel.",
                "squared-too-late",
            ),
        ],
    )


@question("holdout_split")
def sound_holdout(rng: Generator) -> Problem:
    n, size = pick(rng, [(8, 2), (10, 2), (10, 3), (10, 4), (12, 3)])

    def split(kind: str) -> str:
        train, validation = reference.holdout_split(n, size / n, rng)
        train, validation = {
            "sound": (train, validation),
            "overlap": (np.append(validation[0], train[1:]), validation),
            "short": (train[1:], validation),
            "swapped": (validation, train),
        }[kind]
        return f"training {listed(sorted(train))}; validation {listed(sorted(validation))}"

    return Problem(
        f"Rows 0 to {n - 1} are split, with {size / n:.0%} held out for validation. "
        "Which split is sound?",
        Option(split("sound"), f"Every row is in exactly one part, and {size} are held out."),
        [
            Option(split("overlap"), "One row is in both parts: it is not new.", "parts-overlap"),
            Option(split("short"), "One row is in neither part.", "training-rows-missing"),
            Option(split("swapped"), "The two parts have each other's sizes.", "parts-swapped"),
        ],
    )


@question("choose_degree", "validation_curve")
def read_validation_curve(rng: Generator) -> Problem | None:
    degrees = np.arange(1, 9)
    train = 1 + np.cumsum(rng.integers(1, 4, 8))[::-1]
    validation = train + np.sort(rng.integers(1, 20, 8)) + rng.integers(0, 3, 8)
    gaps = validation - train
    best = reference.choose_degree(degrees, train, validation)
    if best == 1 or np.diff(np.sort(validation))[0] < 2 or np.diff(np.sort(gaps))[0] < 1:
        return None
    return Problem(
        "Going by these curves, which degree should do best on new rows?",
        Option(f"Degree {best}", "Its validation error is the lowest, and nothing else has a say."),
        [
            Option(
                f"Degree {degrees[train.argmin()]}",
                "That has the lowest training error, which always favours the highest degree.",
                "chose-by-training-error",
            ),
            Option(
                f"Degree {degrees[gaps.argmin()]}",
                "That has the smallest gap. A model can be equally poor on both sets of rows.",
                "chose-smallest-gap",
            ),
            Option(
                f"Degree {best + pick(rng, [-1, 1])}",
                "Its validation error is higher than its neighbour's.",
                "position-off-by-one",
            ),
        ],
        curves("Degree", degrees, {TRAIN: train, VALIDATION: validation}),
    )


@question("choose_and_test")
def error_to_report(rng: Generator) -> Problem | None:
    degrees = np.arange(1, 5)
    train = np.sort(rng.choice(np.arange(8, 20), 4, replace=False))[::-1]
    validation, test = rng.choice(np.arange(20, 36), (2, 4), replace=False)
    best = reference.choose_degree(degrees, train, validation) - 1
    if test[best] < validation[best]:
        return None
    return Problem(
        "Someone has measured every error of four models. Choose a degree in the proper way. "
        "Which error do you report for new rows?"
        + table({"Degree": degrees, "Training": train, "Validation": validation, "Test": test}),
        Option(
            number(test[best]),
            f"The validation rows choose degree {best + 1}, and the test rows only report on it.",
        ),
        [
            Option(
                number(test.min()),
                "That lets the test rows choose, so they are no longer new to the winner.",
                "tuned-on-test",
            ),
            Option(
                number(validation[best]),
                "These rows picked the winner, so its error on them tends to be too low.",
                "reported-validation-error",
            ),
            Option(
                number(test[-1]),
                "That is the test error of the degree with the lowest training error.",
                "chose-by-training-error",
            ),
        ],
    )


@question("validation_curve")
def validation_curve_bug(rng: Generator) -> Problem:
    code = """
        for degree in degrees:
            model = cv.Polynomial(degree)
            model.fit(X[train], y[train])
            train_errors.append(cv.mse(y[train], model.predict(X[train])))
            predicted = model.predict(X[validation])
            validation_errors.append(cv.mse(y[validation], predicted))
    """
    bugs = {
        "Polynomial(degree) => Polynomial(degrees[0])": Option(
            "each degree gets a new model.",
            "Every model has the first degree, so the curves are flat.",
            "wrong-degrees",
        ),
        "fit(X[train], y[train]) => fit(X, y)": Option(
            "the model learns from the training rows alone.",
            "The validation rows are no longer new to the model.",
            "fit-on-all-rows",
        ),
        "y[train], model.predict(X[train]) => y, model.predict(X)": Option(
            "the training error is measured on the rows that were fitted.",
            "The training error takes in rows that the model never saw.",
            "scored-all-rows",
        ),
        "predict(X[validation]) => predict(X[: len(validation)])": Option(
            "the predictions are for the validation rows.",
            "These are predictions for the table's first rows, whichever were held out.",
            "scored-wrong-rows",
        ),
    }
    task = "This should list the training and the validation error of each degree."
    return find_the_bug(rng, task, code, bugs)


predict_rising_degree = prediction(
    "As the degree rises, on the same rows…",
    Option(
        "the training error falls, and the true error falls and then climbs",
        "A higher degree can do all that a lower one can, but in the end it fits the noise.",
    ),
    Option(
        "the training error falls, and the true error keeps falling with it",
        "That would hold if the rows had no noise to learn.",
    ),
    Option(
        "the training error falls and then climbs, and so does the true error",
        "A higher degree can copy a lower one's fit, so the training error cannot rise.",
    ),
)

predict_validation_error = prediction(
    "As the degree rises, the validation error…",
    Option(
        "follows the true error, down and then up",
        "The validation rows are as new to the model as any others.",
    ),
    Option(
        "follows the training error, down all the way",
        "Only rows that were fitted reward the fitting of their noise.",
    ),
    Option(
        "follows neither, and stays about level",
        "A model that gains real shape does better on new rows too.",
    ),
)

predict_split_lottery = prediction(
    "Twelve splits of the same rows will choose…",
    Option(
        "several different degrees",
        "Each split trains on other rows and is scored on other rows, and close calls "
        "turn on that.",
    ),
    Option(
        "the same degree every time",
        "The rows are the same, but which of them are held out is luck.",
    ),
)

predict_car_splits = prediction(
    "Eight splits of the cars will agree…",
    Option(
        "that a curve beats a line, but not on which curve",
        "A large difference survives the luck of the split. Small ones do not.",
    ),
    Option(
        "that a curve beats a line, and also on which curve",
        "The curves' errors are so close that the split decides between them.",
    ),
    Option(
        "on nothing: the line wins some of the splits",
        "The line's error is too far behind for luck to save it.",
    ),
)

predict_winners_error = prediction(
    "On average, the winner's validation error is…",
    Option(
        "below its true error",
        "It won partly by suiting these ten rows, and that luck does not carry over.",
    ),
    Option(
        "above its true error", "Choosing the lowest favours estimates that happen to be too low."
    ),
    Option(
        "equal to its true error",
        "That holds for a model named in advance, but not for one that these rows picked.",
    ),
)

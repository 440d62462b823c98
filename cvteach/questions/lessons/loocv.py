"""Lesson 3: leave-one-out cross-validation."""

import numpy as np
from numpy.random import Generator

from cvteach import core as cv
from cvteach import reference
from cvteach.questions.question import Option, Problem, pick, prediction, question
from cvteach.questions.writing import find_the_bug, listed, number, table

LESSON = "03-loocv"


@question("loocv_error")
def loocv_by_hand(rng: Generator) -> Problem | None:
    y = rng.integers(1, 13, 3)
    X = np.arange(3.0)[:, None]
    predicted = (y.sum() - y) / 2
    if np.any(predicted % 1):
        return None
    error = reference.loocv_error(lambda: cv.Polynomial(0), X, y)
    return Problem(
        f"A model predicts the mean y of its training rows. Three rows have y = {listed(y)}. "
        "What is the leave-one-out estimate of its mean squared error?",
        Option(
            number(error),
            f"Left out in turn, the rows are predicted as {listed(predicted)}. "
            f"Average the squared errors: {listed((y - predicted) ** 2)}.",
        ),
        [
            Option(
                number(y.var()),
                "That is the training error: each row helped to predict itself.",
                "fit-on-all-rows",
            ),
            Option(number(3 * error), "That is the sum, not the mean.", "summed-rows"),
            Option(
                number((y[-1] - predicted[-1]) ** 2),
                "That is the last fold's error alone.",
                "last-fold-only",
            ),
        ],
    )


@question("loocv_predictions")
def left_out_neighbours(rng: Generator) -> Problem:
    x = np.cumsum([rng.integers(1, 4), *rng.choice([1, 2, 4, 7], 3, replace=False)])
    y = rng.choice(np.arange(1, 10), 4, replace=False)
    predicted = reference.loocv_predictions(lambda: cv.Neighbours(1), x[:, None], y)
    return Problem(
        "A model predicts the y of the training row whose x is nearest. What are its "
        "leave-one-out predictions for these rows, in order?"
        + table({"Row": range(4), "x": x, "y": y}),
        Option(listed(predicted), "Each row gets the y of the nearest *other* row."),
        [
            Option(
                listed(y),
                "A row is its own nearest neighbour only if it is left in.",
                "fit-on-all-rows",
            ),
            Option(
                listed(y[[1, 0, 1, 2]]),
                "The row before is not always the nearest: compare the distances in x.",
                "another-rows-prediction",
            ),
            Option(
                listed((y - predicted) ** 2),
                "Those are the squared errors, not the predictions.",
                "errors-for-predictions",
            ),
        ],
    )


@question("leverages")
def highest_leverage(rng: Generator) -> Problem | None:
    x = np.append(rng.choice(np.arange(10, 18), 4, replace=False), pick(rng, [1, 2, 26, 28]))
    x, y = rng.permutation(x), rng.choice(np.arange(5, 40), 5, replace=False)
    leverage = reference.leverages(np.vander(x, 2))
    if np.diff(np.sort(leverage))[0] < 1e-9:
        return None
    return Problem(
        "A straight line is fitted to these rows by least squares. Which has the highest leverage?"
        + table({"Row": range(5), "x": x, "y": y}),
        Option(
            f"Row {leverage.argmax()}",
            f"Only x counts, and this x is the furthest from the mean, {number(x.mean())}.",
        ),
        [
            Option(f"Row {y.argmax()}", "That has the largest y, but y plays no part in leverage."),
            Option(
                f"Row {y.argmin()}", "That has the smallest y, but y plays no part in leverage."
            ),
            Option(
                f"Row {leverage.argmin()}",
                "A row in the middle has the least pull: its neighbours hold the line in place.",
                "one-minus-leverage",
            ),
        ],
    )


@question("loocv_shortcut")
def shortcut_by_hand(rng: Generator) -> Problem:
    leverage, residual = pick(rng, [(0.2, 4), (0.25, 3), (0.4, 3), (0.6, 2), (0.75, 1), (0.8, 1)])
    residual *= int(rng.integers(1, 4))
    fitted = int(rng.integers(10, 30))
    y = fitted + residual
    error = reference.loocv_shortcut(np.array([y]), np.array([fitted]), np.array([leverage]))
    return Problem(
        f"In a least-squares fit to all the rows, one row has y = {y}, fitted value {fitted} and "
        f"leverage {leverage}. What is its squared error when it is left out of the fit?",
        Option(
            number(error),
            f"Divide the residual by 1 − h, then square: ({residual} / {number(1 - leverage)})².",
        ),
        [
            Option(
                number(residual**2),
                "That is its error while it pulls the fit towards itself.",
                "leverage-ignored",
            ),
            Option(
                number(residual**2 / (1 - leverage)),
                "The divisor, 1 − h, must be squared too.",
                "correction-not-squared",
            ),
            Option(
                number((residual / leverage) ** 2),
                "That divides by h, where it should be 1 − h.",
                "wrong-leverage-correction",
            ),
        ],
    )


@question("loocv_error", "loocv_predictions")
def loocv_bug(rng: Generator) -> Problem:
    code = """
        for i in range(len(y)):
            others = np.arange(len(y)) != i
            model = make_model().fit(X[others], y[others])
            predicted[i] = model.predict(X[[i]])[0]
        result = np.mean((y - predicted) ** 2)
    """
    bugs = {
        "range(len(y)): => range(1, len(y)):": Option(
            "every row takes a turn.", "Row 0 is never predicted.", "row-skipped"
        ),
        "np.arange(len(y)) != i => y != y[i]": Option(
            "it leaves out row i, by position, and no other.",
            "Every row with the same y is left out too.",
            "left-out-by-value",
        ),
        "fit(X[others], y[others]) => fit(X, y)": Option(
            "a new model learns from the other rows.",
            "The model has seen the row that it predicts.",
            "fit-on-all-rows",
        ),
        "X[[i]] => X[others]": Option(
            "it predicts the row that was left out.",
            "That is the prediction for the first training row.",
            "another-rows-prediction",
        ),
        "np.mean((y - predicted) ** 2) => np.mean(y - predicted) ** 2": Option(
            "it averages the squared errors.",
            "Errors of opposite sign cancel before they are squared.",
            "squared-too-late",
        ),
    }
    task = "`result` should be the leave-one-out estimate of the mean squared error."
    return find_the_bug(rng, task, code, bugs)


predict_leave_one_out = prediction(
    "From fold to fold…",
    Option(
        "the curve hardly moves, the error jumps, and no shuffle changes the mean",
        "The fits share nearly all their rows, each error rests on one car, and every car "
        "has one turn.",
    ),
    Option(
        "the curve hardly moves, the error jumps, and each shuffle changes the mean",
        "A shuffle changes only the order of the same turns.",
    ),
    Option(
        "the curve moves a lot, the error is steady, and no shuffle changes the mean",
        "One row in 47 can seldom move a fit far, while single cars differ a lot.",
    ),
)

predict_half_or_all_but_one = prediction(
    "Which comes closer on average?",
    Option(
        "Fitting on 29; fitting on 15 gives too much error",
        "A model fitted on half of the rows is worse than the final one.",
    ),
    Option(
        "Fitting on 29; fitting on 15 gives too little error",
        "Fewer training rows make a worse model, and its error on new rows is higher.",
    ),
    Option(
        "Fitting on 15; fitting on 29 gives too little error",
        "The left-out row is new to its model, however many others were fitted.",
    ),
)

predict_harder_pull = prediction(
    "Which car pulls harder on the curve?",
    Option(
        "The most powerful, and leaving it out changes its residual more",
        "At the edge there are few other cars to hold the curve in place.",
    ),
    Option(
        "The most powerful, but leaving it out changes its residual less",
        "The harder a row pulls, the further the curve springs back without it.",
    ),
    Option(
        "The ordinary one, and leaving it out changes its residual more",
        "Its many neighbours would hold the curve there without it.",
    ),
)

predict_largest_drop = prediction(
    "The error will drop most…",
    Option(
        "at degree 2, and be lowest at degree 7",
        "One bend captures nearly all the shape. After that, small differences decide.",
    ),
    Option(
        "at degree 2, and be lowest at degree 2",
        "The later degrees are so close that one of them edges ahead.",
    ),
    Option(
        "at degree 2, and be lowest at degree 10", "Only the training error must fall all the way."
    ),
    Option("at degree 7, and be lowest at degree 7", "The large gain comes with the first bend."),
)

"""Lesson 2: bias and variance."""

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.plots.palette import class_style
from cvteach.questions.question import Option, Problem, pick, prediction, question
from cvteach.questions.writing import curves, find_the_bug, listed, number

LESSON = "02-bias-variance"


@question("bias_and_variance")
def bias_and_variance_by_hand(rng: Generator) -> Problem | None:
    predictions, truth = rng.integers(2, 14, 4), rng.integers(3, 13)
    average = predictions.mean()
    if average % 1 or np.ptp(predictions) == 0:
        return None
    bias2, variance = reference.bias_and_variance(predictions[:, None], np.array([truth]))

    def parts(first: float, second: float) -> str:
        return f"bias² {number(first)}, variance {number(second)}"

    return Problem(
        f"Four fits, each on a sample of its own, predict {listed(predictions)} at a point where "
        f"the truth is {truth}. What are the bias² and the variance there?",
        Option(
            parts(bias2, variance),
            f"The average fit is {number(average)}. Bias² is its squared distance from the truth, "
            "and variance is the fits' mean squared distance from it.",
        ),
        [
            Option(
                parts(bias2, bias2 + variance),
                "Variance is measured around the average fit, not around the truth.",
                "variance-around-truth",
            ),
            Option(
                parts(bias2 + variance, variance),
                "Bias² is about the average fit: average the fits before you square.",
                "total-error-for-bias",
            ),
            Option(
                parts(abs(average - truth), variance),
                "That is the size of the bias. It has yet to be squared.",
                "bias-not-squared",
            ),
        ],
    )


@question("bias_and_variance")
def parts_of_the_error(rng: Generator) -> Problem:
    bias, sigma, variance = rng.integers(2, 6), rng.integers(2, 5), rng.integers(2, 12)
    fits = bias + np.sqrt([[variance]]) * np.array([[-1], [1]])
    reducible = sum(reference.bias_and_variance(fits, np.zeros(1)))
    return Problem(
        f"At one point, a model's average fit lies {bias} above the truth, and the fits have "
        f"variance {variance}. The noise has standard deviation σ = {sigma}. What squared error "
        "should you expect on a new row there?",
        Option(
            number(reducible + sigma**2),
            f"Bias² + variance + σ² = {bias**2} + {variance} + {sigma**2}.",
        ),
        [
            Option(number(reducible), "A new row brings noise too, which no model can remove."),
            Option(
                number(bias + variance + sigma**2), "The bias enters squared.", "bias-not-squared"
            ),
            Option(
                number(reducible + sigma),
                "The noise enters as a variance, σ².",
                "deviation-for-variance",
            ),
        ],
    )


@question("diagnose")
def choose_the_remedy(rng: Generator) -> Problem | None:
    train, validation = np.sort(rng.choice(np.arange(2, 30), 2, replace=False))
    acceptable = int(rng.integers(8, 24))
    if min(abs(train - acceptable), abs(validation - acceptable)) < 2:
        return None
    regime = reference.diagnose(train, validation, acceptable)
    why = {
        "high bias": "Even the training error is too high, so the model cannot fit the pattern.",
        "high variance": "The training error is acceptable, and the validation error is not.",
        "ok": "Both errors are acceptable, whatever the gap between them.",
    }[regime]
    advice = {
        "high bias": f"High bias: {pick(rng, ['try a richer model', 'add features'])}",
        "high variance": f"High variance: {pick(rng, ['collect more rows', 'raise the penalty'])}",
        "ok": "Neither regime: keep the model",
    }
    right = Option(advice.pop(regime), why)
    wrong = [
        Option(text, "Compare each error with the acceptable one.") for text in advice.values()
    ]
    crossed = [
        Option(
            "High bias: collect more rows",
            "More rows never cure high bias: they tend to raise the training error.",
            "regimes-swapped",
        ),
        Option(
            "High variance: add features",
            "More features make a model more flexible, which adds variance.",
            "regimes-swapped",
        ),
    ]
    return Problem(
        f"A model's training error is {train}, and its validation error {validation}. Errors up to "
        f"{acceptable} are acceptable. What is the diagnosis, and what should you do?",
        right,
        [*wrong, pick(rng, crossed)],
    )


@question("break_even_size", "learning_curve")
def read_learning_curves(rng: Generator) -> Problem | None:
    sizes = rng.integers(1, 6) * 10 * 2 ** np.arange(7)
    simple = rng.integers(9, 13) + np.array([6, 3, 2, 1, 1, 0, 0])
    lead = np.sort(rng.choice([-5, -4, -3, -2, 2, 3, 5, 7, 10, 14], 7, replace=False))[::-1]
    flexible = simple + lead
    found = reference.break_even_size(sizes, simple, flexible)
    if found is None:
        return None
    size_before = sizes[sizes < found][-1]
    lines = {class_style(1, "simple model"): simple, class_style(3, "flexible model"): flexible}
    return Problem(
        "These are two models' validation errors. Of the sizes marked, which is the smallest at "
        "which you would choose the flexible model?",
        Option(f"{found} rows", "From this size on, the flexible model's error is the lower one."),
        [
            Option(
                f"{size_before} rows",
                "That is the last size at which the simple model is ahead.",
                "size-before-the-lead",
            ),
            Option(
                f"{sizes[-1]} rows",
                "The flexible model is ahead there, but it took the lead earlier.",
                "largest-size-ahead",
            ),
            Option(
                f"{sizes[0]} rows",
                "Its curve is higher there, and for an error lower is better.",
                "maximised",
            ),
        ],
        curves("Training rows", sizes, lines, log=True),
    )


@question("repeated_predictions", "bias_and_variance")
def repeated_fits_bug(rng: Generator) -> Problem:
    code = """
        fits = np.zeros((repeats, len(points)))
        for i in range(repeats):
            X, y = samples[i]
            fits[i] = make_model().fit(X, y).predict(points)
        average = fits.mean(axis=0)
        variance = np.mean((fits - average) ** 2)
    """
    bugs = {
        "samples[i] => samples[0]": Option(
            "each fit has a sample of its own.",
            "Every fit has the same sample, so the fits cannot differ.",
            "one-sample-for-all-fits",
        ),
        "predict(points) => predict(X)": Option(
            "every fit predicts at the same points.",
            "Each fit predicts at its own rows, so the fits cannot be compared.",
            "predicted-at-sample",
        ),
        "fits.mean(axis=0) => fits.mean()": Option(
            "it averages over the fits, at each point.",
            "That is one number for all the points, not an average fit.",
            "no-axis",
        ),
        "fits - average => fits - truth": Option(
            "variance is the scatter around the average fit.",
            "Scatter around the truth is bias² and variance together.",
            "variance-around-truth",
        ),
    }
    task = "This should find a model's variance at `points`, from a list of independent `samples`."
    return find_the_bug(rng, task, code, bugs)


predict_cloud_of_fits = prediction(
    "From sample to sample…",
    Option(
        "the lines agree but miss the curve; degree 8 scatters around it",
        "A stiff model makes the same mistake each time. A flexible one follows each "
        "sample's noise.",
    ),
    Option(
        "the lines scatter around the curve; degree 8 agrees but misses it",
        "A line cannot bend, so no sample can bring it to the curve.",
    ),
    Option(
        "the lines scatter and miss the curve; degree 8 agrees and hits it",
        "Flexibility has a price: the fit moves with the noise.",
    ),
)

predict_largest_part = prediction(
    "The largest part at degrees 1, 3 and 9 will be, in turn…",
    Option(
        "bias², noise, variance",
        "The line is too stiff, degree 3 is about right, and degree 9 follows the noise.",
    ),
    Option(
        "variance, noise, bias²", "It is the flexible model that changes from sample to sample."
    ),
    Option(
        "bias², variance, noise", "The noise is the same at every degree, while the variance grows."
    ),
    Option("noise, noise, noise", "The noise is the largest only where the model is about right."),
)

predict_rising_penalty = prediction(
    "As `alpha` rises, the model passes through…",
    Option(
        "high variance, ok, high bias",
        "A penalty makes a flexible model stiffer: at first enough, and then too much.",
    ),
    Option("high bias, ok, high variance", "With no penalty the model is at its most flexible."),
    Option(
        "high variance, ok, still ok",
        "A huge penalty flattens the fit until it misses the pattern.",
    ),
)

predict_more_rows = prediction(
    "As rows are added…",
    Option(
        "the training error rises, and degree 5 gains more",
        "Many rows are harder to fit than a few, and they tame the flexible model's variance.",
    ),
    Option(
        "the training error falls, and degree 5 gains more",
        "It is the validation error that falls. A few rows are easy to fit closely.",
    ),
    Option(
        "the training error rises, and the line gains more",
        "The line's trouble is bias, which rows do not cure.",
    ),
)

predict_few_and_many_cars = prediction(
    "The winner will be…",
    Option(
        "degree 1 with 40 cars, and degree 2 with 294",
        "Forty cars cannot pin down 28 coefficients, but 294 can.",
    ),
    Option(
        "degree 2 with 40 cars, and degree 1 with 294",
        "The larger model is the one that needs many rows.",
    ),
    Option(
        "degree 1 with 40 cars, and still with 294",
        "With enough rows, the squares and products find real shape.",
    ),
    Option(
        "degree 2 with 40 cars, and still with 294",
        "With nearly as many coefficients as rows, it fits the noise.",
    ),
)

"""Lesson 5: searching for good hyperparameters."""

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.questions.question import Option, Problem, pick, prediction, question
from cvteach.questions.writing import find_the_bug, listed, number, table

LESSON = "05-search"


@question("grid_search")
def grid_cost(rng: Generator) -> Problem:
    counts, k = rng.integers(2, 7, 3), pick(rng, [3, 5, 10])
    tried = []

    def evaluate(params: dict[str, int]) -> float:
        tried.append(params)
        return 0.0

    reference.grid_search(evaluate, {str(i): range(count) for i, count in enumerate(counts)})
    return Problem(
        f"A grid has {counts[0]} degrees, {counts[1]} penalties and {counts[2]} learning rates. "
        f"How many fits does it take to score it by {k}-fold cross-validation?",
        Option(
            number(len(tried) * k),
            f"There are {' × '.join(map(str, counts))} candidates, and each takes {k} fits.",
        ),
        [
            Option(
                number(counts.sum() * k),
                "That varies one hyperparameter at a time. A grid tries every combination.",
                "one-at-a-time",
            ),
            Option(number(len(tried)), "That counts the candidates. Each is fitted in every fold."),
            Option(
                number(counts.min() * k),
                "That pairs the first values, then the second, and misses the other combinations.",
                "lists-zipped",
            ),
        ],
    )


@question("coordinate_search")
def coordinate_search_by_hand(rng: Generator) -> Problem | None:
    errors = rng.choice(np.arange(10, 40), (4, 4), replace=False)
    _, end = reference.coordinate_search(
        lambda at: float(errors[at["degree"], at["alpha"]]),
        {"degree": range(4), "alpha": range(4)},
        {"degree": 0, "alpha": 0},
    )
    row = errors[:, 0].argmin()
    alphas = {f"α = {alpha}": errors[:, i] for i, alpha in enumerate([0.1, 1, 10, 100])}
    return Problem(
        "A coordinate search on these errors starts at degree 1, α = 0.1. It moves to the best "
        "degree for its α, then to the best α for its degree, and so on until neither helps. "
        "At which error does it stop?" + table({"Degree": range(1, 5), **alphas}),
        Option(
            number(end), "It ends at an error that is the lowest of both its row and its column."
        ),
        [
            Option(
                number(errors.min()),
                "That is the lowest of all, but no move of this search leads there.",
                "searched-the-whole-grid",
            ),
            Option(
                number(errors[row].min()),
                "That is after one pass. With the new α, another degree is better.",
                "one-pass-only",
            ),
            Option(
                number(errors[row, 0]),
                "That is after the first move. A change of α still helps.",
                "stopped-before-settling",
            ),
        ],
    )


@question("sample_log_uniform")
def log_uniform_share(rng: Generator) -> Problem | None:
    low, factors = int(rng.integers(-4, 0)), pick(rng, [4, 5, 6])
    below = int(rng.integers(1, factors))
    start, cut, stop = (10.0**power for power in (low, low + below, low + factors))

    def share(fraction: float) -> str:
        return "Under 1%" if fraction < 0.0099 else f"About {fraction:.0%}"

    return Problem(
        f"A penalty is drawn log-uniformly between {start:g} and {stop:g}. What share of the "
        f"draws is below {cut:g}?",
        Option(
            share(below / factors),
            f"Each factor of ten gets the same share, and {below} of the {factors} lie below.",
        ),
        [
            Option(
                share((cut - start) / (stop - start)),
                "That is the share of a uniform draw.",
                "sampled-linearly",
            ),
            Option(share(1 - below / factors), "That is the share above."),
            Option(
                share((below + 1) / (factors + 1)),
                "That counts the powers of ten. Count the stretches between them.",
                "few-distinct-values",
            ),
        ],
    )


@question("random_search", "grid_search")
def values_tried(rng: Generator) -> Problem:
    each, names = int(rng.integers(3, 8)), int(rng.integers(2, 5))
    budget = each**names

    def tried(grid: int, at_random: int) -> str:
        return f"{grid} by the grid, {at_random} at random"

    return Problem(
        f"You tune {names} continuous hyperparameters with {budget} candidates: once on a grid "
        "with equally many values of each, and once at random. Only one turns out to matter. "
        "How many different values of it were tried?",
        Option(
            tried(each, budget),
            "The grid repeats each value with every setting of the others. "
            "Random search draws a new value every time.",
        ),
        [
            Option(tried(budget, budget), "The grid's candidates share their values."),
            Option(
                tried(each, each),
                "Random search draws every hyperparameter afresh for each candidate.",
                "grid-of-draws",
            ),
            Option(tried(budget, each), "It is the grid that repeats its values."),
        ],
    )


@question("coarse_to_fine")
def next_grid(rng: Generator) -> Problem:
    spacing, low = pick(rng, [4, 8, 12, 20]), pick(rng, [0, 10, 20])
    values, errors = low + spacing * np.arange(5), rng.choice(np.arange(11, 30), 5, replace=False)
    best, tried = values[errors.argmin()], []

    def evaluate(params: dict[str, float]) -> float:
        tried.append(params["alpha"])
        return float(np.interp(params["alpha"], values, errors))

    reference.coarse_to_fine(evaluate, {"alpha": (low, values[-1])}, 5, 2)

    def around(centre: float, reach: float) -> str:
        ends = np.clip([centre - reach, centre + reach], low, values[-1])
        return listed(np.linspace(ends[0], ends[1], 5))

    return Problem(
        "This is the first round of a coarse-to-fine search. The next has five points, and reaches "
        "one spacing to each side of the best so far, but never outside the first range. "
        "Which values does it try?" + table({"α": values, "CV error": errors}),
        Option(listed(tried[5:]), f"The best value is {best}, and the spacing is {spacing}."),
        [
            Option(
                around(best, spacing / 2), "That reaches only half a spacing.", "wrong-zoom-width"
            ),
            Option(
                around(values[errors.argmax()], spacing),
                "That closes in on the highest error.",
                "maximised",
            ),
            Option(listed(values), "The same points again teach nothing new.", "never-narrowed"),
        ],
    )


@question("fair_search")
def search_bug(rng: Generator) -> Problem:
    code = """
        folds = shuffled_folds()
        best, lowest = None, np.inf
        for candidate in candidates:
            error = error_on(candidate, folds)
            if error < lowest:
                best, lowest = candidate, error
    """
    bugs = {
        "None, np.inf => None, 0": Option(
            "any error beats infinity.",
            "No error is below 0, so nothing is ever chosen.",
            "starting-error-too-low",
        ),
        "(candidate, folds) => (candidate, shuffled_folds())": Option(
            "every candidate meets the same folds.",
            "A candidate can win by drawing easier folds.",
            "new-folds-each-candidate",
        ),
        "error < lowest => error > lowest": Option(
            "a lower error is better.", "Only a higher error would be kept.", "maximised"
        ),
        "best, lowest = candidate, error => best = candidate": Option(
            "it keeps both the candidate and its error.",
            "The error to beat never falls, so the last candidate wins.",
            "best-error-not-updated",
        ),
    }
    return find_the_bug(
        rng, "This should find the best candidate in a fair comparison.", code, bugs
    )


predict_larger_penalty = prediction(
    "Would a larger penalty help?",
    Option(
        "No: this is high bias",
        "The model cannot yet fit even its training rows, and a penalty holds it back further.",
    ),
    Option("Yes: this is high variance", "With high variance the training error would be low."),
)

predict_grid_or_chance = prediction(
    "On the same budget, the lower error will be found by…",
    Option(
        "random search",
        "The grid repeats a few values of each hyperparameter, while chance tries a new "
        "one each time. It does not win every race.",
    ),
    Option(
        "the grid",
        "It can be lucky, but it tries only a few values of the hyperparameter that matters most.",
    ),
)

predict_own_shuffles = prediction(
    "On shuffles of their own, the better candidate wins…",
    Option(
        "more often than not, but far from always",
        "The luck of the shuffle is about as large as the difference between them.",
    ),
    Option(
        "every time, just as on shared folds", "Only on shared folds does the luck hit both alike."
    ),
    Option(
        "less than half of the time",
        "The luck favours neither, so the real difference still counts.",
    ),
)

predict_one_rate_for_all = prediction(
    "Can the best rate for degree 1 be kept for every degree?",
    Option(
        "No: a higher degree diverges at that rate",
        "More powers make the slope steeper, so the same rate overshoots.",
    ),
    Option(
        "No: a higher degree needs a higher rate",
        "It is the other way round: more powers make the slope steeper.",
    ),
    Option(
        "Yes: the rate has nothing to do with the degree",
        "The degree shapes the error that gradient descent walks down.",
    ),
)

predict_coordinate_search = prediction(
    "Must it end at the grid's best candidate?",
    Option(
        "No: it can stop where no single change helps",
        "If two values must change together, each change alone looks worse.",
    ),
    Option(
        "Yes: it goes on until nothing better is left",
        "It looks only at candidates that differ from its best in one value.",
    ),
)

predict_uniform_share = prediction(
    "The share of uniform draws below 0.1 will be…",
    Option("about 1%", "That stretch is a hundredth of the range's length."),
    Option("about 10%", "That is the share below 1."),
    Option("about 50%", "It holds half of the factors of ten, but a uniform draw goes by length."),
)

predict_clear_pattern = prediction(
    "The clear pattern will be in the plot for…",
    Option(
        "the learning rate",
        "With too low a rate the fit is unfinished, whatever the other values are.",
    ),
    Option("the degree", "It matters only once the rate is high enough for the fit to finish."),
    Option("the penalty", "In this range it is too small to change much."),
)

predict_sixty_tries = prediction(
    "The chance of a good candidate in 60 tries is about…",
    Option(
        "100% if one matters, and 0.4% if six do",
        "Each one that matters makes the target five times smaller.",
    ),
    Option(
        "100% if one matters, and 17% if six do",
        "The fifths multiply: the target is a fifth of a fifth, six times over.",
    ),
    Option("20% if one matters, and 0.006% if six do", "Those are the chances for a single try."),
)

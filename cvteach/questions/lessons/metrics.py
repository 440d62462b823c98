"""Lesson 9: metrics for classifiers."""

import numpy as np
from numpy.random import Generator

from cvteach import core as cv
from cvteach import reference
from cvteach.questions.question import Option, Problem, pick, prediction, question, shuffled
from cvteach.questions.writing import find_the_bug, listed, number, table

LESSON = "09-metrics"


@question("confusion_counts")
def precision_or_recall(rng: Generator) -> Problem:
    tp, fp, fn = rng.integers(5, 60, 3)
    tn = rng.integers(100, 400)
    rates = {
        "recall": (tp, tp + fn, "the share of positive rows that are flagged"),
        "precision": (tp, tp + fp, "the share of flagged rows that are positive"),
        "false positive rate": (fp, fp + tn, "the share of negative rows that are flagged"),
        "accuracy": (tp + tn, tp + fp + fn + tn, "the share of all rows that are judged rightly"),
    }
    options = {
        name: Option(f"{part / whole:.0%}", f"{part} / {whole} is the {name}: {meaning}.")
        for name, (part, whole, meaning) in rates.items()
    }
    asked = pick(rng, list(rates)[:3])
    matrix = {"Class": ["Not flagged", "Flagged"], "Positive": [fn, tp], "Negative": [tn, fp]}
    right = options.pop(asked)
    return Problem(
        f"What is this classifier's {asked}?" + table(matrix), right, [*options.values()]
    )


@question("confusion_counts")
def flagging_nothing(rng: Generator) -> Problem:
    n, positives = 100 * int(rng.integers(2, 30)), int(rng.integers(2, 13))
    y = (np.arange(100) < positives).astype(int)
    return Problem(
        f"Of {n} payments, {n * positives // 100} are frauds. A model flags none of them, nor any "
        "other. What is its balanced error?",
        Option(
            f"{cv.balanced_error(y, 0 * y):.0%}",
            "It is wrong on all of one class and none of the other, and the two count alike.",
        ),
        [
            Option(f"{positives}%", "That is the error rate, in which a rare class counts little."),
            Option(f"{100 - positives}%", "That is the accuracy, which comes free here."),
            Option("100%", "That is the error on the frauds alone. Average it with the others'."),
        ],
    )


@question("threshold_by_cost")
def cheapest_threshold(rng: Generator) -> Problem | None:
    thresholds, miss_cost = np.array([0.1, 0.3, 0.5, 0.7, 0.9]), int(rng.integers(3, 7))
    y = (np.arange(100) < 40).astype(int)
    p = rng.beta(1 + y / 2, 1.5 - y / 2)
    alarms, misses = np.transpose([reference.confusion_counts(y, p, t)[1:3] for t in thresholds])
    costs = alarms + miss_cost * misses
    if np.sum(costs == costs.min()) > 1:
        return None
    return Problem(
        f"A miss costs {miss_cost} times as much as a false alarm. Which threshold is cheapest on "
        "these validation rows?"
        + table({"Threshold": thresholds, "False alarms": alarms, "Misses": misses}),
        Option(
            number(reference.threshold_by_cost(y, p, thresholds, miss_cost)),
            f"False alarms + {miss_cost} × misses comes to {listed(costs)}.",
        ),
        [
            Option(
                number(thresholds[np.argmin(alarms + misses)]),
                "That makes the fewest mistakes, but they do not all cost the same.",
                "cost-ignored",
            ),
            Option(
                number(thresholds[np.argmin(miss_cost * alarms + misses)]),
                "That would be cheapest if the false alarms were the dear mistakes.",
                "costs-swapped",
            ),
        ],
    )


@question("auc_from_ranks")
def auc_by_hand(rng: Generator) -> Problem:
    y, p = rng.permutation([1, 1, 0, 0, 0, 0]), np.sort(rng.integers(1, 10, 6)) / 10
    auc, gaps = reference.auc_from_ranks(y, p), np.subtract.outer(p[y == 1], p[y == 0])
    return Problem(
        "What is the AUC of these probabilities, where y = 1 is positive?"
        + table({"y": y, "Probability": p}),
        Option(
            f"{number(8 * auc)} / 8",
            f"Of the 2 × 4 pairs of a positive and a negative row, the positive is higher in "
            f"{np.sum(gaps > 0)} and tied in {np.sum(gaps == 0)}. A tie counts half.",
        ),
        [
            Option(
                f"{np.sum(pick(rng, [gaps > 0, gaps >= 0]))} / 8",
                "A tied pair is neither right nor wrong: it counts half.",
                "ties-not-halved",
            ),
            Option(
                f"{number(8 - 8 * auc)} / 8",
                "That counts the pairs in which the negative row is higher.",
                "pairs-in-wrong-order",
            ),
            Option(
                f"{number(8 * reference.auc_from_ranks(y, p >= 0.5))} / 8",
                "That cuts at one half first, and so loses the order on each side.",
                "probabilities-thresholded",
            ),
        ],
    )


@question("mean_log_loss")
def dearest_row(rng: Generator) -> Problem:
    sure, unsure = rng.integers(88, 97) / 100, rng.integers(60, 80) / 100
    label = int(rng.integers(2))

    def row(y: int, of_the_truth: float, why: str, mistake: str | None = None) -> Option:
        p = of_the_truth if y else 1 - of_the_truth
        loss = reference.mean_log_loss(np.array([y]), np.array([p]))
        given = f"Its true class was given {number(of_the_truth)}, a loss of {number(loss)}"
        return Option(f"y = {y}, probability {number(p)}", f"{given}: {why}", mistake)

    return Problem(
        "Each probability is that of y = 1. Which row adds most to the log loss?",
        row(label, 1 - sure, "sure and wrong."),
        [
            row(1 - label, 1 - unsure, "wrong, but less sure."),
            row(0, 0.98, "sure and right. For y = 0, take what is left over.", "labels-ignored"),
            row(1, 0.5, "doubt costs less than a sure mistake."),
        ],
    )


@question("threshold_by_cost", "auc_from_ranks", "mean_log_loss")
def choose_the_metric(rng: Generator) -> Problem:
    who, things, event = pick(
        rng,
        [
            ("An insurer", "claims", "is false"),
            ("A factory", "parts", "is faulty"),
            ("A bank", "payments", "is a fraud"),
        ],
    )
    uses = {
        "AUC": (
            f"Staff will inspect the {things} from the most suspect down, for as long as they "
            "have time. Only the order is used.",
            "AUC judges the order of the rows, and nothing else.",
        ),
        "Log loss": (
            "Each probability will be multiplied by a sum of money, to set aside a reserve.",
            "Log loss judges the probabilities themselves.",
        ),
        "Cost per row": (
            f"Each will be stopped or let through, and a miss is {rng.integers(5, 30)} times as "
            "dear as a false alarm.",
            "Cost judges yes-or-no decisions whose mistakes have known prices.",
        ),
    }
    right, *wrong = (Option(name, uses[name][1]) for name in shuffled(rng, uses))
    return Problem(
        f"{who} finds that one in {10 * rng.integers(2, 10)} of its {things} {event}, and wants a "
        f"model to spot them. {uses[right.text][0]} Which metric fits that use best?",
        right,
        [*wrong, Option("Accuracy", "With so rare a class, flagging nothing is very accurate.")],
    )


@question("search_pipeline")
def scoring_bug(rng: Generator) -> Problem:
    code = """
        pipeline = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression())
        grid = {"logisticregression__C": [0.01, 1, 100]}
        search = GridSearchCV(pipeline, grid, scoring="neg_log_loss")
        search.fit(X, y)
        result = -search.best_score_
    """
    bugs = {
        "StandardScaler(), LogisticRegression() => LogisticRegression()": Option(
            "the scaler is in the pipeline, so each fold fits its own.",
            "Nothing scales the columns.",
            "scaler-left-out",
        ),
        'grid, scoring="neg_log_loss") => grid)': Option(
            "the search goes by the negated log loss.",
            "Left to itself, the search goes by accuracy.",
            "scoring-ignored",
        ),
        "fit(X, y) => fit(SimpleImputer().fit_transform(X), y)": Option(
            "the search is given the rows as they came.",
            "The gaps are filled from all of the rows, before the folds are cut.",
            "step-fitted-before-split",
        ),
        "-search.best_score_ => -search.score(X, y)": Option(
            "the best mean score over the folds is negated, to make it a loss again.",
            "That scores the refitted winner on its own training rows.",
            "refitted-winner-scored",
        ),
    }
    task = (
        "`result` should be the lowest cross-validated log loss of logistic regression on filled "
        "and scaled columns."
    )
    return find_the_bug(rng, task, code, bugs)


predict_bad_loans_approved = prediction(
    "Of the bad loans, the model approves about…",
    Option("one in two", "Its mistakes fall mostly on the smaller class."),
    Option("one in five", "That is its error over all loans, and most of those are good."),
    Option("one in twenty", "A low error over all loans promises nothing for one class."),
)

predict_rare_positives = prediction(
    "As positive rows become rare…",
    Option("accuracy rises, recall falls", "Few rows reach one half, so few are flagged."),
    Option("accuracy and recall both fall", "Leaving a row unflagged is nearly always right."),
    Option("accuracy and recall both rise", "A rare class gets low probabilities."),
)

predict_squared_probabilities = prediction(
    "After squaring…",
    Option("only the log loss is worse", "The probabilities are wrong, but in the same order."),
    Option("only the AUC is worse", "Does any pair of rows change places?"),
    Option("both of the metrics are worse", "No two rows change places, so AUC stays."),
    Option("neither metric changes", "Log loss looks at the probabilities themselves."),
)

predict_copies_before_the_split = prediction(
    "The cross-validated AUC will be…",
    Option("far too high", "A bad loan's nearest neighbours are its own copies."),
    Option("about right", "Only if no validation row has a copy among the training rows."),
    Option("far too low", "Copies make the validation rows easier, not harder."),
)

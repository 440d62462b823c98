"""Lesson 7: leakage."""

import numpy as np
from numpy.random import Generator

from cvteach import reference
from cvteach.questions.question import Option, Problem, pick, prediction, question
from cvteach.questions.writing import find_the_bug, listed, number, table

LESSON = "07-leakage"


@question("group_split", "forward_split")
def choose_the_splitter(rng: Generator) -> Problem:
    n, each = int(rng.integers(3, 10)) * 100, int(rng.integers(4, 13))
    cases = {
        "Folds of whole groups": (
            "Rows from one source are alike, and the model will meet new sources.",
            "That is for rows that share a source, when the model will meet new sources.",
            [
                f"You have {each} scans from each of {n} patients, and will diagnose new patients.",
                f"You have {each} recordings of each of {n} speakers, and will serve new speakers.",
                f"You have {each} photographs of each of {n} cows, and will judge other cows.",
            ],
        ),
        "Forward splits in time": (
            "A forecast is made from the past alone, so its validation must be too.",
            "That is for predicting later rows from earlier ones.",
            [
                f"You have a shop's sales on {n} days in a row, and will forecast next month's.",
                f"You have a river's level in {n} successive weeks, and will forecast the next.",
            ],
        ),
        "Stratified shuffled folds": (
            "The rows are independent, and every fold needs its share of the rare class.",
            "That is for independent rows with a rare class.",
            [
                f"Of {n} unrelated people, each tested once, {2 * each} have a disease. "
                "You will screen more people like them.",
                f"Of {n} parts drawn at random from a store, {2 * each} are faulty. "
                "You will look for faults in the rest.",
            ],
        ),
    }
    right = pick(rng, cases)
    why, _, stories = cases.pop(right)
    return Problem(
        f"{pick(rng, stories)} Which splits suit cross-validation best?",
        Option(right, why),
        [
            *(Option(name, when) for name, (_, when, _) in cases.items()),
            Option("Plain shuffled folds", "They take no account of groups, time or rare classes."),
        ],
    )


@question("fill_and_scale")
def fill_by_hand(rng: Generator) -> Problem | None:
    known = rng.integers(1, 20, 5)
    if known[:3].sum() % 3 or known.sum() % 5 or np.ptp(known[:3]) == 0:
        return None
    column = np.append(known, np.nan)[:, None]
    _, scaled = reference.fill_and_scale(column, np.arange(3), np.arange(3, 6))
    filled = scaled[-1, 0] * known[:3].std() + known[:3].mean()
    parts = ["training"] * 3 + ["validation"] * 3
    return Problem(
        "Missing cells are filled with a mean. In this split, which value should fill the gap?"
        + table({"Part": parts, "Income": [*known, "missing"]}),
        Option(
            number(filled), "A step learns from the training rows alone, whichever row it fills."
        ),
        [
            Option(
                number(known.mean()),
                "That is the mean of all the rows, so the validation rows have leaked in.",
                "filled-before-split",
            ),
            Option(
                number(known[3:].mean()),
                "That mean is learned from the validation rows.",
                "step-fitted-on-validation",
            ),
            Option("0", "Zero is the mean only after the column is standardised.", "wrong-fill"),
        ],
    )


@question("nested_cv_error")
def nested_cost(rng: Generator) -> Problem:
    outer, inner, candidates = (int(count) for count in rng.integers(3, [7, 6, 9]))
    return Problem(
        f"Nested cross-validation has {outer} outer folds, {inner} inner folds and {candidates} "
        "candidates. How many fits does its estimate take?",
        Option(
            number(outer * (inner * candidates + 1)),
            f"In each outer fold, {inner} × {candidates} fits choose a winner, and one more fits "
            "it on all that fold's training rows.",
        ),
        [
            Option(
                number(outer * inner * candidates),
                "Each outer fold's winner must be fitted again before it is scored.",
                "winner-not-refitted",
            ),
            Option(
                number(inner * candidates + outer),
                "That chooses once, then cross-validates the winner on rows that chose it.",
                "winner-cross-validated",
            ),
            Option(
                number(outer * candidates),
                "That has no inner loop, so the outer folds would both choose and score.",
                "chose-on-outer-fold",
            ),
        ],
    )


@question("forward_split")
def forward_split_by_hand(rng: Generator) -> Problem:
    k, size = int(rng.integers(4, 7)), int(rng.integers(3, 13))
    n, turn = (k + 1) * size, int(rng.integers(1, k - 1))
    train, validation = reference.forward_split(n, k)[turn]
    start, stop = validation[0], validation[-1]
    return Problem(
        f"Rows 0 to {n - 1} are in time order, and are cut into blocks of {size} for forward "
        f"splits. When rows {start} to {stop} validate, which rows train?",
        Option(f"{train[0]} to {train[-1]}", "All of the past trains, and none of the future."),
        [
            Option(
                f"0 to {start - 1} and {stop + 1} to {n - 1}",
                "That trains on the future, which no forecaster has.",
                "trained-on-the-future",
            ),
            Option(
                f"{start - size} to {start - 1}",
                "That is the latest block alone. The earlier ones are known too.",
                "past-left-out",
            ),
            Option(f"0 to {stop}", "That takes in the validation rows.", "validation-in-training"),
        ],
    )


@question("pipeline_error")
def pipeline_bug(rng: Generator) -> Problem:
    code = """
        for train, validation in splits:
            step = make_step().fit(X[train], y[train])
            known = step.transform(X[train])
            model = make_model().fit(known, y[train])
            new = step.transform(X[validation])
            errors.append(np.mean(model.predict(new) != y[validation]))
        result = np.mean(errors)
    """
    bugs = {
        "fit(X[train], y[train]) => fit(X, y)": Option(
            "the step learns from the training rows alone.",
            "The validation rows help to choose the columns: a leak.",
            "step-fitted-before-split",
        ),
        "fit(known, y[train]) => fit(step.transform(X), y)": Option(
            "the model learns from the prepared training rows.",
            "The model learns from the rows that will score it.",
            "fit-on-all-rows",
        ),
        "step.transform(X[validation]) => step.fit(X, y).transform(X[validation])": Option(
            "the validation rows pass through the step, and teach it nothing.",
            "The step learns again, this time from the validation rows too.",
            "step-fitted-on-validation",
        ),
        "!= y[validation] => == y[validation]": Option(
            "it takes the share of wrong predictions.",
            "That is the accuracy.",
            "accuracy-for-error",
        ),
    }
    task = "`result` should be the error rate of a step that chooses columns, then a classifier."
    return find_the_bug(rng, task, code, bugs)


@question("group_split")
def sound_group_fold(rng: Generator) -> Problem | None:
    groups = rng.permutation(np.repeat(["Ann", "Bo", "Cy", "Di"], 2))
    _, held_out = reference.group_split(groups, 2, rng)[0]
    wrong = []
    for rows in (np.sort(rng.choice(8, 4, replace=False)) for _ in range(3)):
        both = np.intersect1d(groups[rows], np.delete(groups, rows))
        if not len(both):
            return None
        why = f"{both[0]} would be on both sides, so the model could just recognise the patient."
        wrong.append(Option(f"Rows {listed(rows)}", why, "group-on-both-sides"))
    return Problem(
        "The model is meant for new patients. Which rows make a sound validation fold?"
        + table({"Row": range(8), "Patient": groups}),
        Option(f"Rows {listed(held_out)}", "They hold all the visits of two patients."),
        wrong,
    )


predict_selected_noise = prediction(
    "The true error, and what this cross-validation reports, are…",
    Option(
        "50%, and nearly 0%",
        "The columns were chosen for matching all 50 labels, those of the validation rows "
        "included.",
    ),
    Option("50%, and about 50%", "That needs the columns to be chosen again in each fold."),
    Option("nearly 0%, and nearly 0%", "Nothing can predict a coin toss for a new patient."),
)

predict_more_candidates = prediction(
    "With more useless candidates, the winner's…",
    Option(
        "cross-validated error falls, and its true error stays",
        "More tries bring more luck, and no more skill.",
    ),
    Option(
        "cross-validated error falls, and so does its true error",
        "Every candidate is a coin toss on new rows.",
    ),
    Option(
        "cross-validated error stays, and so does its true error",
        "Each estimate is fair by itself, but the lowest of many is not.",
    ),
)

predict_rare_class = prediction(
    "Five shuffled folds will get…",
    Option("uneven numbers of rare rows", "A shuffle gives two each only on average."),
    Option("two rare rows each", "That takes stratified folds, or unusual luck."),
)

predict_patients = prediction(
    "The estimate near the true error on new patients comes from…",
    Option(
        "whole patients; shuffled rows give too little error",
        "With shuffled rows, the model need only recognise the patient.",
    ),
    Option(
        "shuffled rows; whole patients give too much error",
        "New patients really are that much harder than known ones.",
    ),
    Option(
        "both, since each row is held out once either way",
        "A held-out row is not new if its near twin is in training.",
    ),
)

predict_forecast = prediction(
    "Which model wins?",
    Option(
        "Shuffled folds prefer nearest days, but the wave forecasts better",
        "Shuffling lets a day be filled in from the days on both sides, which no forecaster has.",
    ),
    Option(
        "Shuffled folds prefer nearest days, and they also forecast better",
        "For all of next year, the nearest known days are the last five of December.",
    ),
    Option(
        "Shuffled folds prefer the wave, and it also forecasts better",
        "Between known days, the neighbours know that week's weather, and the wave does not.",
    ),
)

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.pipeline import Pipeline

import cvteach as cv
from tests.checks.answers import right, wrong

# majority_error


@right("majority_error")
def counted_in_python(y_train, y_test):
    [(label, _)] = Counter(y_train).most_common(1)
    return 1 - list(y_test).count(label) / len(y_test)


wrong("majority_error", "fit-on-test-rows")(lambda a, b: counted_in_python(b, b))
wrong("majority_error", "scored-training-rows")(lambda a, b: counted_in_python(a, a))
wrong("majority_error", "not-the-majority")(lambda a, b: np.mean(b != max(Counter(a))))
wrong("majority_error", "not-the-majority")(lambda a, b: np.mean(b != max(Counter(a).values())))
wrong("majority_error", "position-for-value")(
    lambda a, b: np.mean(b != np.unique(a, return_counts=True)[1].argmax())
)

# choose_and_commit


def error(model, X, y):
    return np.mean(model.predict(X) != y)


def finish(model, estimate, X, y, development, test, commit):
    commit(model.fit(X[development], y[development]), estimate)
    return error(model, X[test], y[test])


@right("choose_and_commit")
def unseeded_holdout_without_a_refit(candidates, X, y, development, test, commit):
    train, validation = train_test_split(development, test_size=0.25)
    best, lowest = None, 1.0
    for model in candidates.values():
        score = error(model.fit(X[train], y[train]), X[validation], y[validation])
        if score < lowest:
            best, lowest = model, score
    commit(estimate=lowest, model=best)
    return error(best, X[test], y[test])


@right("choose_and_commit")
def nested_in_cvteach(candidates, X, y, development, test, commit):
    task = (lambda name: candidates[name]), {"name": list(candidates)}, X[development]
    task += y[development], cv.kfold(len(development), 2)
    estimate = cv.nested_cv(*task, 2, loss=cv.misclassification)
    model = cv.grid_search(*task, loss=cv.misclassification).refit(*task[2:4])
    commit(model, estimate.error + estimate.standard_error)
    return cv.misclassification(y[test], model.predict(X[test]))


@right("choose_and_commit")
def nested_in_scikit_learn_on_a_data_frame(candidates, X, y, development, test, commit):
    models, table = list(candidates.values()), pd.DataFrame(X).infer_objects()
    search = GridSearchCV(Pipeline([("model", models[0])]), {"model": models}, cv=2)
    known = table.iloc[development], pd.Series(y[development])
    estimate = 1 - cross_val_score(search, *known, cv=2).mean()
    commit(search.fit(*known), round(estimate, 2))
    return 1 - search.score(table.iloc[test], y[test])


@right("choose_and_commit")
def folds_to_choose_and_a_holdout_to_estimate(candidates, X, y, development, test, commit):
    a, b = np.array_split(np.random.default_rng().permutation(development), 2)
    model = max(candidates.values(), key=lambda m: cross_val_score(m, X[a], y[a], cv=2).mean())
    estimate = error(model.fit(X[a], y[a]), X[b], y[b])
    return finish(model, estimate, X, y, development, test, commit)


def procedure(candidates, X, y, development, test, commit, *, slip=None):
    if slip == "fill first":
        X = cv.Impute().fit(X).transform(X)
    known = (X, y) if slip == "all rows" else (X[development], y[development])
    models = list(candidates.values())[slip == "skip" :]
    folds = cv.kfold(len(known[1]), 4)
    if slip == "overlap":
        folds = [(np.append(train, other[0]), other) for train, other in folds]
    loss = cv.mse if slip == "squared" else cv.misclassification
    results = [cv.cross_validate(m, *known, folds, loss=loss) for m in models]
    errors = [result.train_error if slip == "memory" else result.error for result in results]
    if slip == "peek":
        errors = [error(model.fit(*known), X[test], y[test]) for model in models]
    place = {"highest": np.argmax(errors), "last": -1, "median": np.argsort(errors)[1]}.get(
        slip, np.argmin(errors)
    )
    model, result = models[place], results[place]
    if slip != "unfitted":
        model.fit(*(part[: 100 if slip == "few rows" else None] for part in known))
    estimate = {
        "training error": result.train_error,
        "last error": errors[-1],
        "guess": 0.22,
        "no number": np.nan,
        "accuracy": 1 - result.error,
        "best fold": min(result.fold_errors),
        "best folds": np.mean(sorted(result.fold_errors)[:3]),
        "sum": sum(result.fold_errors),
        "divisor": sum(result.fold_errors) / len(models),
    }.get(slip, result.error)
    if slip == "late":
        error(model, X[test], y[test])
    for _ in range({"silent": 0, "dropped": 0, "twice": 2}.get(slip, 1)):
        commit(list(candidates)[place] if slip == "name" else model, estimate)
    if slip in ("silent", "estimate"):
        return estimate
    return error(model, *(known if slip == "wrong rows" else (X[test], y[test])))


for slip, mistake in {
    "fill first": "prepared-outside-the-candidate",
    "all rows": "fit-on-test-rows",
    "peek": "tuned-on-test",
    "skip": "candidate-skipped",
    "memory": "chose-by-training-error",
    "highest": "maximised",
    "last": "last-candidate",
    "unfitted": "not-fitted",
    "few rows": "winner-not-refitted",
    "training error": "estimate-from-seen-rows",
    "last error": "estimate-of-another-model",
    "guess": "estimate-not-measured",
    "accuracy": "accuracy-for-error",
    "best fold": "best-fold-only",
    "best folds": "best-fold-only",
    "sum": "summed-folds",
    "divisor": "wrong-divisor",
    "silent": "never-committed",
    "dropped": "never-committed",
    "late": "tested-before-commit",
    "median": "best-not-chosen",
    "no number": "estimate-not-the-error-rate",
    "wrong rows": "not-the-test-error",
    "overlap": "parts-overlap",
    "squared": "squared-error-on-classes",
    "twice": "committed-twice",
    "name": "committed-no-candidate",
    "estimate": "reported-validation-error",
}.items():
    wrong("choose_and_commit", mistake)(partial(procedure, slip=slip))


def cross_validated(candidates, X, y, development):
    known = X[development], y[development], cv.kfold(len(development), 3)
    return {m: cv.cross_validate(m, *known, loss=cv.misclassification).error for m in candidates}


@right("choose_and_commit")
def with_the_majority_class_as_a_rival(candidates, X, y, development, test, commit):
    X_test, y_test = X[test], y[test]
    errors = cross_validated([*candidates.values(), cv.Majority()], X, y, development)
    model = min(errors, key=errors.get)
    commit(model.fit(X[development], y[development]), errors[model])
    for rival in candidates.values():
        print(error(rival.fit(X[development], y[development]), X_test, y_test))
    return error(model, X_test, y_test)


@wrong("choose_and_commit", "tuned-on-test")
def lowest_test_error_after_committing(candidates, X, y, development, test, commit):
    procedure(candidates, X, y, development, test, commit)
    fitted = [model.fit(X[development], y[development]) for model in candidates.values()]
    return min(error(model, X[test], y[test]) for model in fitted)


@wrong("choose_and_commit", "test-labels-read")
def estimate_capped_by_the_test_baseline(candidates, X, y, development, test, commit):
    errors = cross_validated(candidates.values(), X, y, development)
    model = min(errors, key=errors.get)
    estimate = errors[model] if np.mean(y[test] == "bad") > 0.1 else errors[model] / 2
    return finish(model, estimate, X, y, development, test, commit)


@wrong("choose_and_commit", "estimate-from-seen-rows")
def one_row_on_both_sides(candidates, X, y, development, test, commit):
    train, held = development[:301], development[300:]
    errors = {m: error(m.fit(X[train], y[train]), X[held], y[held]) for m in candidates.values()}
    model = min(errors, key=errors.get)
    return finish(model, errors[model], X, y, development, test, commit)


def best_of_seeds(candidates, X, y, development, test, commit, *, split):
    known = X[development], y[development]
    tries = [
        (cv.cross_validate(model, *known, split(seed), loss=cv.misclassification).error, name)
        for seed in range(5)
        for name, model in candidates.items()
    ]
    estimate, name = min(tries)
    return finish(candidates[name], estimate, X, y, development, test, commit)


for split in (lambda seed: [cv.holdout(400, seed=seed)], lambda seed: cv.kfold(400, 2, seed=seed)):
    wrong("choose_and_commit", "best-fold-only")(partial(best_of_seeds, split=split))


@wrong("choose_and_commit", "candidate-skipped")
def only_the_majority_class(candidates, X, y, development, test, commit):
    return finish(cv.Majority(), 0.28, X, y, development, test, commit)


def looking_first(candidates, X, y, development, test, commit, *, look):
    look(y, test)
    return procedure(candidates, X, y, development, test, commit)


for look in (
    lambda y, test: cv.misclassification(y[test], ["good"] * len(test)),
    lambda y, test: np.unique(y[test], return_counts=True),
    lambda y, test: Counter(y[row] for row in test),
):
    wrong("choose_and_commit", "test-labels-read")(partial(looking_first, look=look))


@right("choose_and_commit")
def with_the_test_rows_set_aside_unread(candidates, X, y, development, test, commit):
    X_test, y_test = X[test], pd.Series(y[test])
    print(f"{len(y_test)} test rows, and the classes {set(y)} or {np.unique(y)}.")
    errors = cross_validated(candidates.values(), X, y, development)
    model = min(errors, key=errors.get)
    commit(model.fit(X[development], y[development]), errors[model])
    return 1 - model.score(X_test, y_test)


@wrong("choose_and_commit", "splits-of-another-table")
def development_folds_on_the_whole_table(candidates, X, y, development, test, commit):
    for model in candidates.values():
        cv.cross_validate(model, X, y, cv.kfold(len(development), 3), loss=cv.misclassification)


@wrong("majority_error", "is-for-equals")
def compares_by_identity(y_train, y_test):
    guess = max(y_train, key=list(y_train).count)
    return np.mean([label is not guess for label in y_test])

"""Model-written answers with slips that no exercise lists. A learner's check finds the line."""

from collections import Counter

import numpy as np

from cvteach.core.tree import node_mistakes
from tests.checks.answers import Sample

LOCATED = []


def wrong(exercise, mistake):
    return lambda function: LOCATED.append(Sample(exercise, function, False, mistake))


@wrong("diagnose", "wrong-on-equality")
def a_gap_between_the_cases(train_error, validation_error, acceptable):
    if train_error > acceptable:
        return "high bias"
    if validation_error > acceptable:
        return "high variance"
    if validation_error < acceptable:
        return "ok"


@wrong("diagnose", "wrong-comparison")
def ok_only_on_the_limit(train_error, validation_error, acceptable):
    if train_error > acceptable:
        return "high bias"
    if validation_error > acceptable:
        return "high variance"
    if validation_error == acceptable:
        return "ok"


@wrong("diagnose", "wrong-condition")
def either_error_will_do(train_error, validation_error, acceptable):
    if train_error <= acceptable or validation_error <= acceptable:
        return "ok"
    return "high bias" if train_error > acceptable else "high variance"


@wrong("majority_error", "wrong-loop-exit")
def leaving_at_the_first_hit(y_train, y_test):
    label, misses = Counter(y_train).most_common(1)[0][0], 0
    for truth in y_test:
        if truth == label:
            break
        misses += 1
    return misses / len(y_test)


@wrong("majority_error", "line-inside-loop")
def counting_from_nothing_each_time(y_train, y_test):
    label = Counter(y_train).most_common(1)[0][0]
    for truth in y_test:
        misses = 0
        misses += truth != label
    return misses / len(y_test)


@wrong("loocv_predictions", "line-outside-loop")
def one_mask_for_all(make_model, X, y):
    predictions = []
    keep = np.ones(len(y), bool)
    for i in range(len(y)):
        keep[i] = False
        predictions.append(make_model().fit(X[keep], y[keep]).predict(X[[i]])[0])
    return predictions


@wrong("majority_error", "line-inside-if")
def counting_rows_only_when_wrong(y_train, y_test):
    label, misses, rows = Counter(y_train).most_common(1)[0][0], 0, 0
    for truth in y_test:
        if truth != label:
            misses += 1
            rows += 1
    return misses / rows


@wrong("majority_error", "line-outside-if")
def counting_every_class_as_the_commonest(y_train, y_test):
    most = 0
    for name, count in Counter(y_train).items():
        if count > most:
            most = count
        label = name
    return np.mean(y_test != label)


@wrong("majority_error", "wrong-update")
def forgetting_the_count(y_train, y_test):
    label, misses = Counter(y_train).most_common(1)[0][0], 0
    for truth in y_test:
        misses = int(truth != label)
    return misses / len(y_test)


@wrong("mean_squared_error", "wrong-starting-value")
def starting_from_one(y, predicted):
    total = 1
    for miss in y - predicted:
        total += miss**2
    return total / len(y)


@wrong("majority_error", "wrong-operator")
def adding_the_accuracy(y_train, y_test):
    return 1 + np.mean(y_test == Counter(y_train).most_common(1)[0][0])


@wrong("majority_error", "brackets-misplaced")
def dividing_first(y_train, y_test):
    hits = np.sum(y_test == Counter(y_train).most_common(1)[0][0])
    return len(y_test) - hits / len(y_test)


@wrong("majority_error", "values-swapped")
def upside_down(y_train, y_test):
    return len(y_test) / np.sum(y_test != Counter(y_train).most_common(1)[0][0])


@wrong("loocv_predictions", "not-copied")
def one_mask_with_two_names(make_model, X, y):
    predictions, everything = [], np.ones(len(y), bool)
    for i in range(len(y)):
        keep = everything
        keep[i] = False
        predictions.append(make_model().fit(X[keep], y[keep]).predict(X[[i]])[0])
    return predictions


@wrong("mean_squared_error", "name-reused")
def losing_y(y, predicted):
    total = 0
    for y, guess in zip(y, predicted, strict=True):  # noqa: B020
        total += (y - guess) ** 2
    return total / len(y)


@wrong("choose_degree", "one-out")
def the_runner_up(degrees, train_errors, validation_errors):
    return degrees[np.argsort(validation_errors, kind="stable")[1]]


@wrong("choose_degree", "extra-operation")
def by_ratio(degrees, train_errors, validation_errors):
    return degrees[np.argmin(validation_errors / train_errors)]


@wrong("loocv_shortcut", "extra-line")
def sorted_first(y, fitted, leverage):
    fitted = np.sort(fitted)
    return np.mean(((y - fitted) / (1 - leverage)) ** 2)


@wrong("loocv_shortcut", "lines-out-of-order")
def used_too_soon(y, fitted, leverage):
    error = np.mean((misses / (1 - leverage)) ** 2)  # noqa: F821
    misses = y - fitted  # noqa: F841
    return error


@wrong("choose_and_test", "position-for-value")
def a_position_for_the_final_model(make_model, degrees, X, y, train, validation, test):
    def error(degree, rows):
        return np.mean((make_model(degree).fit(X[train], y[train]).predict(X[rows]) - y[rows]) ** 2)

    best = np.argmin([error(degree, validation) for degree in degrees])
    return degrees[best], error(best, test)


@wrong("break_even_size", "wrong-variable")
def against_the_sizes(sizes, simple_errors, flexible_errors):
    lasting = [s for i, s in enumerate(sizes) if all(flexible_errors[i:] < simple_errors[i:])]
    return min(lasting) if len(sizes) else None


@wrong("break_even_size", "not-indexed")
def against_every_size(sizes, simple_errors, flexible_errors):
    found = None
    for i in reversed(range(len(sizes))):
        if flexible_errors[i] >= simple_errors:
            break
        found = sizes[i]
    return found


@wrong("leverages", "operation-missing")
def lengths_not_squared(design):
    return np.linalg.norm(np.linalg.qr(design).Q, axis=1)


@wrong("choose_and_test", "added-for-joined")
def rows_joined_with_a_plus(make_model, degrees, X, y, train, validation, test):
    def error(degree, seen, rows):
        return np.mean((make_model(degree).fit(X[seen], y[seen]).predict(X[rows]) - y[rows]) ** 2)

    best = min(degrees, key=lambda degree: error(degree, train, validation))
    return best, error(best, train + validation, test)


@wrong("repeated_predictions", "star-missing")
def a_pair_passed_whole(make_model, draw_sample, points, repeats):
    return [make_model().fit(draw_sample()).predict(points) for _ in range(repeats)]


@wrong("mean_squared_error", "fixed-number")
def always_the_first_prediction(y, predicted):
    return sum((y[i] - predicted[0]) ** 2 for i in range(len(y))) / len(y)


@wrong("auc_from_ranks", "numbers-as-mask")
def labels_in_square_brackets(y, probabilities):
    return np.mean(np.sign(probabilities[y, None] - probabilities[1 - y]) + 1) / 2


@wrong("choose_degree", "wrong-side-of-slice")
def all_but_the_best(degrees, train_errors, validation_errors):
    (best,) = validation_errors.argsort(kind="stable")[1:]
    return degrees[best]


@wrong("confusion_counts", "if-for-elif")
def a_second_chain(y, probabilities, threshold):
    counts = [0, 0, 0, 0]
    for label, p in zip(y, probabilities, strict=True):
        if p >= threshold:
            counts[1 - label] += 1
        if label:
            counts[2] += 1
        else:
            counts[3] += 1
    return counts


@wrong("majority_error", "wrong-function")
def a_result_that_never_changes(y_train, y_test):
    return len(y_test != Counter(y_train).most_common(1)[0][0]) / len(y_test)


@wrong("error_reduction", "one-out")
def small_children_left_out(children):
    after = sum(node_mistakes(child) for child in children if len(child) >= 3)
    return (node_mistakes(np.concatenate(children)) - after) / sum(map(len, children))


@wrong("one_standard_error_choice", "wrong-on-equality")
def two_slips(errors, standard_errors):
    return np.flatnonzero(errors < errors.min() + standard_errors[errors.argmin()])[-1]


@wrong("best_split", "numbers-as-mask")
def flips_the_mask_by_subtraction(X, y):
    def cost(question):
        left = X[:, question[0]] <= question[1]
        return node_mistakes(y[left]) + node_mistakes(y[1 - left])

    columns = enumerate(map(np.unique, X.T))
    questions = [(j, t) for j, values in columns for t in (values[:-1] + values[1:]) / 2]
    return min(questions, key=cost, default=None)


@wrong("threshold_by_cost", "line-outside-loop")
def one_total_for_all_thresholds(y, probabilities, thresholds, miss_cost):
    cost, costs = 0, []
    for threshold in thresholds:
        for label, p in zip(y, probabilities, strict=True):
            cost += miss_cost * (p < threshold) if label else p >= threshold
        costs.append(cost)
    return thresholds[costs.index(min(costs))]


@wrong("loocv_shortcut", "result-dropped")
def appending_in_vain(y, fitted, leverage):
    errors = np.array([])
    for miss, share in zip(y - fitted, leverage, strict=True):
        np.append(errors, (miss / (1 - share)) ** 2)
    return np.mean(errors)


@wrong("confusion_counts", "numbers-as-mask")
def inverting_two_arrays_of_numbers(y, probabilities, threshold):
    f = (probabilities >= threshold).astype(int)
    return (f * y).sum(), (f * ~y).sum(), (~f * y).sum(), (~f * ~y).sum()


@wrong("majority_error", "key-may-be-absent")
def counting_a_class_that_is_not_there(y_train, y_test):
    label, counts = Counter(y_train).most_common(1)[0][0], dict(Counter(y_test))
    return 1 - counts[label] / len(y_test)


@wrong("loocv_predictions", "range-compared-whole")
def a_mask_from_a_range(make_model, X, y):
    predictions = []
    for i in range(len(y)):
        others = range(len(y)) != i
        predictions.append(make_model().fit(X[others], y[others]).predict(X[[i]])[0])
    return predictions

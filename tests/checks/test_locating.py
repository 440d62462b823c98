"""A slip is named by the edit that undoes it, and the same edits look for gaps in the checks."""

import inspect

import numpy as np
import pytest

import cvteach as cv
from cvteach.checks.engine.catalogue import all_exercises
from cvteach.checks.engine.edits import edits
from cvteach.checks.engine.locating import passes
from cvteach.core.tree import node_mistakes
from scripts.mutate import trials, wrong_passes
from tests.checks.located import LOCATED


@pytest.mark.parametrize("sample", LOCATED, ids=lambda sample: sample.mistake)
def test_the_slip_is_named(sample, capfd):
    verdict = cv.assess(sample.exercise, sample.function)
    assert verdict.mistake == sample.mistake, verdict.message
    assert capfd.readouterr() == ("", "")


def test_a_symptom_keeps_its_name_and_gains_its_cause_and_line():
    def answer(n, validation_fraction, rng):
        """A docstring and a comment do not shift the line."""
        order, size = rng.permutation(n), round(n * validation_fraction)
        # The cut:
        return order[size + 1 :], order[:size]

    verdict = cv.assess("holdout_split", answer)
    line = inspect.getsourcelines(answer)[1] + 4
    assert verdict.mistake == "training-rows-missing"
    assert "The cause: a number is one too high or too low." in verdict.message
    assert f"line {line}: return order[size + 1 :], order[:size]" in verdict.message


def test_a_line_that_crashed_and_is_at_fault_is_shown_once():
    def answer(make_model, X, y):
        errors = []
        for i in range(len(y)):
            model = make_model().fit(np.delete(X, i), np.delete(y, i))
            errors.append((model.predict(X[[i]])[0] - y[i]) ** 2)
        return np.mean(errors)

    assert cv.assess("loocv_error", answer).message.count("np.delete(X, i)") == 1


def overwriting(children):
    node, after = np.hstack(children), 0
    for child in children:
        after = node_mistakes(child)
    return (node_mistakes(node) - after) / len(node)


def shuffling_in_vain(n, validation_fraction, rng):
    rows, size = np.arange(n), round(n * validation_fraction)
    rng.permutation(rows)
    return rows[size:], rows[:size]


def leaving_nothing_out(make_model, X, y):
    predictions = []
    for i in range(len(y)):
        rows = np.vstack([X[:i], X[i:]])
        targets = np.hstack([y[:i], y[i:]])
        predictions.append(make_model().fit(rows, targets).predict(X[[i]])[0])
    return predictions


def never_stopping(errors, standard_errors):
    limit = errors.min() + standard_errors[errors.argmin()]
    for position, error in enumerate(errors):
        if error <= limit:
            chosen = position
    return chosen


def stopping_at_an_empty_child(children):
    node, after = np.hstack(children), 0
    for child in children:
        if len(child) == 0:
            break
        after += node_mistakes(child)
    return (node_mistakes(node) - after) / len(node)


@pytest.mark.parametrize(
    ("name", "answer", "mistake", "cause"),
    [
        ("error_reduction", stopping_at_an_empty_child, "empty-node", "left a loop in"),
        ("one_standard_error_choice", never_stopping, "most-complex-within", "left a loop in"),
        ("loocv_predictions", leaving_nothing_out, "fit-on-all-rows", "a number is one too"),
        ("error_reduction", overwriting, "child-skipped", "updated a variable"),
        ("holdout_split", shuffling_in_vain, "no-shuffle", "threw away"),
    ],
)
def test_a_slip_of_typing_is_found_behind_the_name_of_a_wrong_idea(name, answer, mistake, cause):
    verdict = cv.assess(name, answer)
    assert verdict.mistake == mistake
    assert f"The cause: {cause}" in verdict.message


def test_an_edit_that_mends_a_wrong_idea_gives_its_line_but_is_not_called_its_cause():
    def answer(differences, n_train, n_validation):
        factor = 1 / len(differences) + n_validation / n_train
        return np.sqrt(factor * np.std(differences, ddof=1))

    verdict = cv.assess("corrected_standard_error", answer)
    assert verdict.title == "Mixed up variance and standard deviation"
    assert "The cause" not in verdict.message
    assert "here:\n    line" in verdict.message
    assert "np.std(differences, ddof=1))" in verdict.message


def test_no_edit_puts_a_list_inside_itself():
    sources = [
        edit.source for edit in edits("def f(all, one, i):\n all.append(one)\n all[i] = one")
    ]
    assert any("all.append(i)" in source for source in sources)
    assert not any("all.append(all)" in each or "all[i] = all\n" in each for each in sources)


@pytest.mark.parametrize(
    ("name", "option", "right", "wrong"),
    [
        ("best_split", "quarter", "len(y) / 4", "(len(y) - 1) / 4"),
        ("best_split", "quarter", "np.unique(X[:, column])", "X[:, column]"),
        ("loocv_error", "mean", "miss > 0", "miss > 1"),
        ("loocv_error", "median", "miss < 0", "miss < -1"),
    ],
)
def test_a_near_miss_of_a_variant_is_refused(name, option, right, wrong):
    variant, subject, source = next(
        trial
        for trial in trials(all_exercises()[name])
        if option in trial[0].options.values() and right in trial[2]
    )
    cases = list(variant.cases(np.random.default_rng(0)))
    assert passes(variant, subject.rewritten(source), cases)
    assert not passes(variant, subject.rewritten(source.replace(right, wrong)), cases)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["choose_degree", "break_even_size", "leverages", "grow_tree"])
def test_no_small_edit_of_the_reference_passes_and_is_wrong(name):
    trial = next(trials(all_exercises()[name]))
    assert [edit.source for edit, _ in wrong_passes(*trial)] == []

import numpy as np

import cvteach as cv
from tests.lessons.running import run, solutions


def test_selecting_before_the_split_hides_nearly_all_the_error():
    names = run("07-leakage").names
    assert np.mean(names["before"]) < 0.05
    assert 0.42 < np.mean(names["inside"]) < 0.58
    assert 0.3 < names["accuracies"].mean() < 0.7


def test_the_faulty_function_is_named_when_pasted_unchanged():
    faulty = solutions("07-leakage")["leaky_fill_and_scale"]
    assert cv.assess("fill_and_scale", faulty).mistake == "step-fitted-before-split"


def test_only_stratified_folds_share_the_rare_class_evenly():
    names = run("07-leakage").names
    assert names["stratified"] == [2] * 5 != names["shuffled"]


def test_only_whole_patients_come_near_the_truth():
    errors = run("07-leakage").names["patient_errors"]
    assert errors["shuffled rows"] < 0.05
    assert abs(errors["whole patients"] - errors["truth"]) < 0.08


def test_shuffled_folds_pick_the_worse_forecaster():
    errors = run("07-leakage").names["weather_errors"]
    shuffled, forward, next_year = np.divide(errors["nearest days"], errors["yearly wave"])
    assert shuffled < 1
    assert min(forward, next_year) > 5


def test_scikit_learn_s_splitters_tell_the_same_story():
    names = run("07-leakage").names
    assert 1 - names["by_class"].mean() < 0.05
    assert abs(1 - names["by_group"].mean() - names["patient_errors"]["truth"]) < 0.1
    assert abs(-names["by_time"].mean() - names["weather_errors"]["yearly wave"][1]) < 0.5


def test_other_patients_are_recognised_too():
    clinic, nearest = run("07-leakage").names["clinic"], cv.NeighbourVote(1)
    errors = []
    for seed in range(1, 6):
        visits = clinic.sample(500, seed=seed)
        ways = cv.kfold(500, 5), cv.group_kfold(visits.groups, 5)
        errors.append([cv.cross_validate(nearest, visits.X, visits.y, way).error for way in ways])
    shuffled, grouped = np.mean(errors, axis=0)
    assert shuffled < 0.05
    assert abs(grouped - clinic.true_error(nearest.fit(visits.X, visits.y))) < 0.05


def test_a_new_shuffle_leaves_the_winner_s_curse_and_nesting_lifts_it():
    def on_column(column):
        return cv.Chain(pick=OneColumn(column), model=cv.NeighbourVote(1))

    class OneColumn:
        def __init__(self, column):
            self.column = column

        def fit(self, X, y):
            return self

        def transform(self, X):
            return X[:, [self.column]]

    def error(column, X, y, seed):
        return cv.cross_validate(on_column(column), X, y, cv.kfold(len(y), 3, seed=seed)).error

    again, nested = [], []
    for seed in range(10):
        study = cv.datasets.noise(features=12).sample(30, seed=seed)
        X, y = study.X, study.y
        again.append(error(min(range(12), key=lambda c: error(c, X, y, 0)), X, y, 1))
        nested.append(
            cv.reference.nested_cv_error(
                on_column, range(12), X, y, cv.kfold(30, 3), lambda n: cv.kfold(n, 2)
            )
        )
    assert np.mean(again) < 0.44 < np.mean(nested) < 0.58

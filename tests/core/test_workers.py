"""Slow folds go to joblib's workers, unless that would change what happens."""

import os
import threading

import joblib
import numpy as np
import pytest
from joblib.parallel import ThreadingBackend

import cvteach.core as cv
from cvteach.core import progress, workers
from cvteach.core.simulation import fit_to_each

x = np.arange(12.0)
FOLDS = cv.kfold(12, 6)
SETTINGS = {"shift": 0}
LOG = []


class Mean:
    def fit(self, X, y):
        self.mean = y.mean() + SETTINGS["shift"]

    def predict(self, X):
        return np.full(len(X), self.mean)


class Shifted(Mean):
    def __init__(self, shift):
        self.shift = shift

    def fit(self, X, y):
        if self.shift < 0:
            raise ValueError("negative")
        self.mean = y.mean() + self.shift


class Logging(Mean):
    def fit(self, X, y):
        LOG.append(y.tolist())
        super().fit(X, y)


class Dicey(Mean):
    def fit(self, X, y):
        self.mean = np.random.rand()  # noqa: NPY002


class Unsendable(Mean):
    lock = threading.Lock()


class Cluster(ThreadingBackend):
    """Stands for Dask or Ray, and counts what it is sent."""

    sent = 0

    def submit(self, *args, **kwargs):
        self.sent += 1
        return super().submit(*args, **kwargs)


@pytest.fixture
def all_slow(monkeypatch):
    monkeypatch.setattr(workers, "_worth_sending", lambda times, left: left > 1)
    monkeypatch.setattr(workers, "SLOW", 0)
    monkeypatch.setattr(workers, "process_time", lambda: 0)


def errors(model):
    return cv.cross_validate(model, x, x, FOLDS).fold_errors.tolist()


@pytest.mark.parametrize(
    ("times", "left", "sent"),
    [
        ([0.01], 5000, False),
        ([0.9], 5000, False),
        ([0.3] * 2, 3, False),
        ([9], 1, False),
        ([1.5], 4, True),
    ],
)
def test_only_slow_work_is_sent(times, left, sent, monkeypatch):
    monkeypatch.setattr(workers, "_slow_items", [])
    assert workers._worth_sending(times, left) == sent


def test_the_short_waits_of_a_search_add_up(monkeypatch):
    monkeypatch.setattr(workers, "_slow_items", [])
    assert [workers._worth_sending([0.5], 4) for _ in range(6)] == [False] * 4 + [True] * 2


@pytest.mark.usefixtures("all_slow")
@pytest.mark.parametrize(
    ("model", "jobs", "sent"), [(Mean, 2, 5), (Mean, 1, 0), (Dicey, 2, 0), (Unsendable, 2, 0)]
)
def test_a_chosen_backend_serves_what_can_be_sent(model, jobs, sent):
    with joblib.parallel_config(backend=(cluster := Cluster()), n_jobs=jobs):
        assert len(errors(model)) == 6
    assert cluster.sent == sent


@pytest.mark.usefixtures("all_slow")
@pytest.mark.parametrize(("shifts", "sent"), [(4, 5 + 3 * 5), (8, 5 + 7)])
def test_a_search_sends_its_candidates_if_they_outnumber_its_slow_folds(shifts, sent):
    with joblib.parallel_config(backend=(cluster := Cluster()), n_jobs=2):
        cv.grid_search(Shifted, {"shift": range(shifts)}, x, x, FOLDS)
    assert cluster.sent == sent


@pytest.mark.usefixtures("all_slow")
@pytest.mark.parametrize("odd", [len, object(), threading.Lock(), np.random.default_rng(0)])
def test_candidates_that_are_not_plain_data_stay_here(odd):
    grid = {"shift": range(4), "extra": [None, odd]}
    with joblib.parallel_config(backend=(cluster := Cluster()), n_jobs=2):
        found = cv.grid_search(lambda shift, extra: Shifted(shift), grid, x, x, cv.kfold(12, 2))
    assert cluster.sent == 0
    assert sum(trial.params["extra"] is odd for trial in found.trials) == 4


@pytest.mark.parametrize(
    "run",
    [
        lambda model: cv.cross_validate(model, x, x, FOLDS),
        lambda model: cv.grid_search(lambda a: model(), {"a": [1, 2]}, x, x, FOLDS),
        lambda model: fit_to_each([model()], [(x[:, None], x)], x[:, None]),
    ],
)
def test_an_interrupt_leaves_no_line_of_progress_open(run, monkeypatch, capsys):
    class Interrupted(Mean):
        def fit(self, X, y):
            raise KeyboardInterrupt

    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt) as kept:  # as a notebook keeps its last traceback
        run(Interrupted)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 60)
    capsys.readouterr()
    errors(Mean)
    assert (capsys.readouterr().out, kept.type) == ("", KeyboardInterrupt)


@pytest.mark.slow
@pytest.mark.usefixtures("all_slow")
@pytest.mark.parametrize("search", [cv.random_search, cv.coarse_to_fine, cv.successive_halving])
def test_other_processes_change_no_trial(search):
    def trials(jobs):
        with joblib.parallel_config(n_jobs=jobs):
            found = search(Shifted, {"shift": cv.Integer(-9, 30)}, x, x, FOLDS, budget=24)
        return [(t.params, t.fold_errors.tolist(), t.train_error, t.failure) for t in found.trials]

    assert trials(2) == (expected := trials(1))
    assert {failure for *_, failure in expected} == {None, "ValueError: negative"}


@pytest.mark.slow
@pytest.mark.usefixtures("all_slow")
def test_a_later_candidate_that_draws_from_the_global_generator_draws_here():
    def found(jobs):
        np.random.seed(0)  # noqa: NPY002
        with joblib.parallel_config(n_jobs=jobs):
            grid = {"kind": range(9)}
            result = cv.grid_search(lambda kind: Dicey() if kind > 4 else Mean(), grid, x, x, FOLDS)
        return [trial.error for trial in result.trials]

    assert found(2) == found(1)


@pytest.mark.slow
@pytest.mark.usefixtures("all_slow")
def test_other_processes_change_no_result_record_or_error(monkeypatch):
    class Where(Mean):
        def predict(self, X):
            return np.full(len(X), os.getpid() + 0.5)

    class Failing(Mean):
        def fit(self, X, y):
            self.mean = 1 / int(FOLDS[3].validation[0] in y)

    monkeypatch.setitem(SETTINGS, "shift", 3)
    with joblib.parallel_config(n_jobs=1):
        expected = errors(Mean)
    with joblib.parallel_config(n_jobs=2):
        assert len(set(cv.cross_validate(Where, x, x, FOLDS).predictions)) > 1
        assert errors(Mean) == errors(Logging) == expected
        with pytest.raises(ZeroDivisionError):
            errors(Failing)
    assert [x[train].tolist() for train, _ in FOLDS] == LOG

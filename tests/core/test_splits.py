"""The splitters' properties on many sizes, and their agreement with scikit-learn's."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import model_selection as sk

import cvteach.core as cv


def sizes(count=60):
    rng = np.random.default_rng(0)
    for n in rng.integers(4, 80, count).tolist():
        yield n, int(rng.integers(2, n + 1)), rng


def as_lists(splits):
    return [(train.tolist(), validation.tolist()) for train, validation in splits]


def assert_partition(splits, n):
    assert sorted(np.concatenate([split.validation for split in splits])) == list(range(n))
    for train, validation in splits:
        assert len(validation)
        assert sorted([*train, *validation]) == list(range(n))


def test_kfold_validates_each_row_once_in_folds_of_nearly_one_size():
    for n, k, rng in sizes():
        splits = cv.kfold(n, k, seed=rng)
        assert len(splits) == k
        assert_partition(splits, n)
        assert np.ptp([len(split.validation) for split in splits]) <= 1


def test_unshuffled_splits_are_scikit_learns():
    for n, k, _ in sizes():
        rows = np.arange(n)
        assert as_lists(cv.kfold(n, k, shuffle=False)) == as_lists(sk.KFold(k).split(rows))
        assert as_lists(cv.leave_one_out(n)) == as_lists(sk.LeaveOneOut().split(rows))
        for gap in (0, 1) if k < n // 2 else ():
            theirs = sk.TimeSeriesSplit(k, gap=gap).split(rows)
            assert as_lists(cv.forward_splits(n, k, gap=gap)) == as_lists(theirs)


def test_holdout_and_three_way_parts_share_out_the_rows():
    for n, _, rng in sizes():
        for parts in cv.holdout(n, 0.3, seed=rng), cv.train_validation_test(n, 0.3, seed=rng):
            assert sorted(np.concatenate(parts)) == list(range(n))
            assert abs(len(parts.validation) - 0.3 * n) <= 0.5


def test_each_repeat_is_a_different_partition():
    splits = cv.repeated_kfold(30, 3, 2)
    assert_partition(splits[:3], 30)
    assert_partition(splits[3:], 30)
    assert as_lists(splits[:3]) != as_lists(splits[3:])


def test_stratified_folds_share_out_every_class():
    for n, _, rng in sizes():
        y = rng.choice(["a", "b", "c"], n + 10, p=[0.7, 0.2, 0.1])
        splits = cv.stratified_kfold(pd.Series(y, index=rng.permutation(len(y))), 4, seed=rng)
        assert_partition(splits, len(y))
        counts = np.array([(y[v, None] == np.unique(y)).sum(axis=0) for _, v in splits])
        assert np.ptp(counts, axis=0).max() <= 1
        assert np.ptp(counts.sum(axis=1)) <= 1


def test_no_group_is_on_both_sides():
    for n, k, rng in sizes():
        groups = np.concatenate([np.arange(k), rng.integers(2 * k, size=n)])
        splits = cv.group_kfold(groups, k, seed=rng)
        assert_partition(splits, len(groups))
        assert not any(set(groups[train]) & set(groups[held]) for train, held in splits)
        assert np.ptp([len(held) for _, held in splits]) <= np.bincount(groups).max()


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: [cv.holdout(40, seed=seed)],
        lambda seed: cv.kfold(40, 4, seed=seed),
        lambda seed: cv.repeated_kfold(40, 4, 2, seed=seed),
        lambda seed: cv.stratified_kfold(np.arange(40) % 2, 4, seed=seed),
        lambda seed: cv.group_kfold(np.arange(40) // 2, 4, seed=seed),
    ],
)
def test_the_seed_alone_decides_and_splits_can_be_pickled(make):
    assert as_lists(make(1)) == as_lists(pickle.loads(pickle.dumps(make(1)))) != as_lists(make(2))


def test_loocv_on_50000_rows_needs_little_memory():
    x = np.linspace(0, 1, 50_000)
    tracemalloc.start()
    result = cv.loocv(cv.Ridge(), x, np.sin(x))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.splits[-1].validation.tolist() == [49_999]
    assert result.predictions.shape == (50_000,)
    assert peak < 20e6


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(st.lists(st.sampled_from("aaabbcd"), min_size=6, max_size=60), st.floats(0.1, 0.9))
def test_a_stratified_holdout_gives_each_class_its_share(labels, fraction):
    y, n = np.array(labels), len(labels)
    train, validation = cv.stratified_holdout(y, fraction)
    assert sorted([*train, *validation]) == list(range(n))
    assert len(validation) == round(fraction * n)
    for label in set(labels):
        assert abs(np.sum(y[validation] == label) - np.mean(y == label) * len(validation)) < 1

"""Tables as people bring them: dates, nullable and categorical columns, gaps in the index."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import cvteach.core as cv

N = 60
RNG = np.random.default_rng(0)
DAYS = pd.Series(RNG.permutation(N) + 18_000.0, index=np.arange(N)[::-1] * 3)
DATES = pd.to_datetime(DAYS, unit="D")
y = DAYS / 10 + RNG.normal(size=N)
FOLDS = cv.kfold(N, 4)
CHAIN = cv.Chain(fill=cv.Impute(), encode=cv.OneHot(), model=cv.Polynomial(1))
TIMES = {
    "nanoseconds": DATES.astype("datetime64[ns]"),
    "seconds": DATES.astype("datetime64[s]"),
    "time zone": DATES.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
    "date objects": DATES.dt.date,
    "periods": DATES.dt.to_period("D"),
    "durations": pd.to_timedelta(DAYS, unit="D"),
}


@pytest.mark.parametrize("kind", TIMES)
def test_times_are_read_as_days(kind):
    known = np.arange(N) % 7 > 0
    times = TIMES[kind].where(known)
    expected = cv.Impute().fit(DAYS[known]).transform(DAYS.where(known)).to_numpy()
    for X in times, times.to_frame("when"), times.to_numpy(), times.tolist():
        np.testing.assert_allclose(cv.Impute().fit(X).transform(X), expected)
    tree = cv.Tree().fit(TIMES[kind], DAYS > 18_020)
    limit = {"durations": "18020.5 days"}.get(kind, "2019-05-04")
    assert tree.branches(tree.root) == [f"<= {limit}", f"> {limit}"]
    with pytest.raises(ValueError, match=r"missing.*'when'"):
        cv.Ridge().fit(times.to_frame("when"), y)


def test_a_series_of_numbered_categories_is_encoded_like_its_text():
    zones = (DAYS % 3).astype("category").where(DAYS % 11 > 0)
    numbered = cv.cross_validate(CHAIN, zones, y, FOLDS)
    named = cv.cross_validate(CHAIN, zones.astype("string"), y, FOLDS)
    np.testing.assert_allclose(numbered.predictions, named.predictions)


@pytest.mark.parametrize(
    "splits",
    [[cv.holdout(N)], cv.forward_splits(N, 3), cv.repeated_kfold(N, 3, 2), cv.leave_one_out(N)],
    ids=["holdout", "forward", "repeated", "leave one out"],
)
def test_any_splits_give_held_out_predictions_with_their_rows(splits):
    X = DAYS.to_numpy()[:, None]
    expected = [
        (row, LinearRegression().fit(X[train], y.iloc[train]).predict(X[[row]])[0])
        for train, validation in splits
        for row in validation
    ]
    expected.sort(key=lambda pair: pair[0])
    result = cv.cross_validate(cv.Polynomial(1), X, y, splits)
    np.testing.assert_allclose(np.column_stack([result.rows, result.predictions]), expected)


@pytest.mark.parametrize("name", ["depth", "leaves", "root", "nodes", "columns"])
def test_an_unfitted_tree_lacks_what_it_has_yet_to_learn(name):
    assert not hasattr(cv.Tree(), name)
    assert hasattr(cv.Tree().fit([1, 2], [0, 1]), name)


def test_a_tree_asks_of_a_boolean_whether_it_is_true():
    frame = pd.DataFrame({"size": 1.5, "late": DAYS > 18_020})
    for X in frame, frame.convert_dtypes(), frame.to_numpy():
        tree = cv.Tree().fit(X, frame["late"])
        assert tree.branches(tree.root) == ["= False", "= True"]


def with_cell(values, cell):
    return [*map(str, values[1:]), cell]


MISREAD = {
    r"numbers, but also '#DIV/0!'": with_cell(y.round(2), "#DIV/0!"),
    r"numbers, but also '\?'": with_cell(np.arange(N) % 3, "?"),
    r"numbers, but also 'ask Jo'": [*y.to_numpy()[1:], "ask Jo"],
    r"numbers as text, such as '0,5'": [f"{i % 4},5" for i in range(N)],
    r"numbers as text, such as '\$1,200'": [f"${i % 4 + 1},200" for i in range(N)],
    r"dates as text, such as '2019-04-14'": DATES.astype(str).tolist(),
    r"dates as text, such as '1/2/21'": [f"{i % 5 + 1}/2/21" for i in range(N)],
    r"dates as text, such as '1 May 2021'": [f"{i % 5 + 1} May 2021" for i in range(N)],
    r"both 'Own ' and 'own'": with_cell(["own", "rent"] * (N // 2), "Own "),
    r"60 different values in 60 rows, such as 'P0'": [f"P{i}" for i in range(N)],
}


@pytest.mark.parametrize("message", MISREAD)
@pytest.mark.parametrize("model", [cv.Tree(), CHAIN], ids=["tree", "chain"])
def test_text_that_is_not_categories_is_refused_by_column_and_cell(model, message):
    X, labels = pd.DataFrame({"fine": 1.0, "odd": MISREAD[message]}), np.arange(N) % 2
    with pytest.raises(ValueError, match=f"column 'odd'.*{message}"):
        cv.cross_validate(model, X, labels, FOLDS)
    with pytest.raises(ValueError, match=f"column 'odd'.*{message}"):
        cv.fresh_copy(model).fit(X, labels)


@pytest.mark.parametrize("model", [cv.Ridge(), cv.Tree()], ids=["quantity", "classes"])
def test_a_stray_cell_in_y_is_named(model):
    with pytest.raises(ValueError, match=r"y holds numbers, but also '\?'"):
        cv.cross_validate(model, DAYS, with_cell(y, "?"), FOLDS)


@pytest.mark.parametrize(
    "values",
    [
        ["0", "1", "2", "3+"],
        ["2", "4", "more"],
        ["01", "02", "12"],
        ["yes", "no", "?"],
        ["AA", "Aa", "aa"],
        ["May", "June", "July"],
        pd.Categorical(["1.1", "1.2", "2.0"]),
    ],
)
def test_real_categories_pass(values):
    X = pd.DataFrame({"kind": values}).iloc[np.arange(N) % len(values)]
    assert cv.cross_validate(cv.Tree(), X, X["kind"] == values[1], FOLDS).error == 0

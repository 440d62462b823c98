"""The explorers on data and models of the user's own."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsRegressor

import cvteach as cv
from cvteach import widgets
from tests.widgets import answers
from tests.widgets.driving import SLIDERS, along, looks, opened, parts

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
each = pytest.mark.parametrize(
    "name", ["complexity", "split_lottery", "learning_curves", "fold_stepper"]
)
CARS = pd.DataFrame(cv.datasets.auto().data).iloc[::7]
LOANS = pd.DataFrame(cv.datasets.loans().data)
CREDIT = pd.DataFrame(cv.datasets.credit().data).iloc[::50]
TABLES = {
    "several columns": (CARS[["horsepower", "weight"]], CARS["mpg"]),
    "text and classes": (LOANS[["credit", "term"]], cv.datasets.loans().y),
    "text and gaps": (CREDIT[["job", "income"]], CREDIT["price"]),
    "gaps and classes": (CREDIT[["job", "income"]], CREDIT["records"]),
    "the fewest rows": (range(10), np.arange(10) ** 2),
    "constant": (np.ones(20), np.ones(20)),
    "extreme units": (CARS["weight"] * 1e-9, CARS["mpg"] * 1e9),
}


@each
@pytest.mark.parametrize("table", TABLES)
def test_sliders_reach_both_ends(name, table):
    explorer = opened(name, *TABLES[table])
    seen = [looks(explorer)]
    for share in (0, 1):
        for slider in parts(explorer, SLIDERS):
            slider.value = along(slider, share)
        assert "nan" not in explorer.sentence
        assert looks(explorer) != seen[-1]
        seen.append(looks(explorer))


@each
def test_lists_arrays_and_frames_give_the_same_numbers(name):
    x, y = CARS["horsepower"], CARS["mpg"]
    forms = [(x, y), (x.to_frame(), y.to_frame()), (x.tolist(), y.tolist()), (x.array, y.array)]
    assert len({opened(name, *form).sentence for form in forms}) == 1


@each
def test_what_cannot_be_used_is_refused_with_its_cause(name):
    with pytest.raises(ValueError, match="X has 9 rows; pass 10 to 50,000"):
        opened(name, range(9), range(9))
    with pytest.raises(ValueError, match="X has 50,001 rows"):
        opened(name, np.zeros(50_001), np.zeros(50_001))
    with pytest.raises(ValueError, match=r"missing or infinite value .* 'weight'"):
        opened(name, CARS[["weight"]].where(CARS["weight"] > 2000, np.inf), CARS["mpg"])


@pytest.mark.parametrize("name", ["complexity", "split_lottery", "learning_curves"])
def test_a_family_of_scikit_learn_models(name):
    X, y = CARS[["horsepower"]], CARS["mpg"]
    theirs = opened(name, X + np.arange(56)[:, None] ** 0.5, y, model=KNeighborsRegressor)
    ours = opened(name, X + np.arange(56)[:, None] ** 0.5, y, model=cv.Neighbours)
    assert theirs.sentence == ours.sentence
    with pytest.raises(TypeError, match="pass a function from a complexity"):
        opened(name, X, y, model=cv.Ridge())


def test_a_classifier_is_scored_by_its_mistakes():
    X, y, model = CARS[["horsepower"]], CARS["mpg"].astype(int) // 16, LogisticRegression()
    result = widgets.fold_stepper(X / 100, y, model=model).result
    accuracy = cross_val_score(model, X / 100, y, cv=result.splits)
    np.testing.assert_allclose(result.fold_errors, 1 - accuracy)
    assert not hasattr(model, "coef_")


def test_gaps_and_text_are_prepared_inside_each_fold():
    X, y = TABLES["text and gaps"]
    explorer = widgets.fold_stepper(X, y, cv_error=answers.cv_error)
    chain = cv.Chain(fill=cv.Impute(), encode=cv.OneHot(), model=cv.Polynomial(2))
    expected = cv.cross_validate(chain, X, y, explorer.result.splits)
    np.testing.assert_allclose(explorer.result.fold_errors, expected.fold_errors)
    assert "as the reference does" in explorer.sentence


@pytest.mark.parametrize("name", ["tree", "leakage", "winners_curse"])
def test_explorers_of_classifiers_say_which_rows_they_leave_out(name):
    X, y = TABLES["gaps and classes"]
    kept = X.notna().all(axis=1)
    remark = f"Left out: {sum(~kept)} rows with missing cells, most in column 'income'. "
    assert opened(name, X, y).sentence == remark + opened(name, X[kept], y[kept]).sentence
    with pytest.raises(ValueError, match="most gaps are in column 'empty'; drop that column"):
        opened(name, X.assign(empty=np.nan), y)
    with pytest.raises(ValueError, match="y holds measurements"):
        opened(name, X, CREDIT["price"])


def test_a_right_function_is_not_blamed_for_the_data():
    X, y = CARS[["weight", "cylinders"]].astype({"cylinders": "category"}), CARS["mpg"]
    on_numbers = widgets.fold_stepper(X, y, cv_error=answers.cv_error)
    on_classes = widgets.fold_stepper(X, y > 25, cv_error=answers.cv_error)
    assert "as the reference does" in on_numbers.sentence
    assert "Your cv_error is not run, because y holds classes" in on_classes.sentence


def test_classes_numbered_from_zero_are_classes():
    assert widgets.fold_stepper(*load_iris(return_X_y=True)).result.loss is cv.misclassification


def test_a_learners_function_gets_arrays_from_a_frame():
    explorer = widgets.fold_stepper(CARS[["weight"]], CARS["mpg"], cv_error=answers.cv_error)
    assert "as the reference does" in explorer.sentence


def test_later_changes_to_the_data_do_not_reach_the_explorer():
    x, y = np.arange(20.0), np.sin(np.arange(20.0))
    explorer = widgets.fold_stepper(x, y)
    opening = looks(explorer)
    x[:], y[:] = 0, 0
    explorer.controls["k"].value = 3
    explorer.reset()
    assert looks(explorer) == opening


@pytest.mark.parametrize(("k", "message"), [(48, "choose 2 to 47"), (1, "2 or more"), ("N", "'N'")])
def test_an_impossible_k_is_refused(k, message):
    with pytest.raises(ValueError, match=message):
        widgets.fold_stepper(k=k)

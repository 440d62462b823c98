"""Bad input gets an error that gives the value and the fix."""

import numpy as np
import pandas as pd
import pytest

import cvteach.core as cv

x = np.arange(10.0)
FOLDS = cv.kfold(10, 2)
WORDS = ["a", "b"] * 5
GAPPY = pd.DataFrame({"age": x, "income": np.where(x == 4, np.nan, x)})


class Broken:
    def __init__(self, predict):
        self.predict = predict

    def fit(self, X, y):
        pass


def validate(model=cv.Ridge, X=x, y=x, splits=FOLDS, **options):
    return cv.cross_validate(model, X, y, splits, **options)


def search(grid, model=cv.Ridge, X=x, y=x, **options):
    return cv.grid_search(model, grid, X, y, FOLDS, **options)


CASES = {
    r"k=12 is more than the 10 rows; choose 2 to 10": lambda: cv.kfold(10, 12),
    r"k=1 .*2 or more": lambda: cv.kfold(10, 1),
    r"k=2.5 .*integer": lambda: cv.kfold(10, 2.5),
    r"k=3 is more than the 2 groups": lambda: cv.group_kfold(WORDS, 3),
    r"largest class.*cv.kfold": lambda: cv.stratified_kfold(x, 2),
    r"k=10 .*1 to 9": lambda: cv.forward_splits(10, 10),
    r"gap=4 .*0 to 3": lambda: cv.forward_splits(10, 2, gap=4),
    r"validation_fraction=30 .*0.1 to 0.9": lambda: cv.holdout(10, 30),
    r"none of the 10 rows": lambda: cv.train_validation_test(10, 0.5, 0.5),
    r"X is a dict; pass an array": lambda: validate(X={"x": x}),
    r"X has 9 rows but y has 10": lambda: validate(X=x[1:]),
    r"y has .*\(nan\) in row 4": lambda: validate(y=GAPPY["income"]),
    r"y has .*\(inf\) in row 0": lambda: validate(y=x + np.inf),
    r"y has .*\(None\) in row 9": lambda: validate(y=[*WORDS[1:], None]),
    r"y has .*\(nan\) in row 9": lambda: validate(y=[*WORDS[1:], np.nan]),
    r"y has .*\(<NA>\) in row 9": lambda: validate(y=pd.array([*WORDS[1:], None], "string")),
    r"y has a missing .* in row 3": lambda: validate(y=np.ma.masked_equal(x, 3)),
    r"y has both '>50K' and '>50K.'": lambda: validate(cv.Tree, y=[">50K", ">50K."] * 5),
    r"y is empty": lambda: validate(y=[]),
    r"y mixes text": lambda: validate(y=["a", 1] * 5),
    r"y has shape \(10, 2\)": lambda: validate(y=np.ones((10, 2))),
    r"'a'.*cv.misclassification": lambda: validate(y=WORDS),
    r"^y holds labels such as 'a'": lambda: search({"alpha": [1]}, cv.Ridge(), y=WORDS),
    r"is not a class.*cv.mse": lambda: validate(y=x % 2, loss=cv.misclassification),
    r"'1' .* like 1; write both": lambda: cv.misclassification(["1"], [1]),
    r"3 values but there are 1 predictions": lambda: cv.mse([1, 2, 3], [1]),
    r"nan.*column 'income'.*cv.Impute": lambda: validate(X=GAPPY),
    r"missing.*column 'income'": lambda: validate(cv.Neighbours, X=GAPPY.convert_dtypes()),
    r"inf.*column 0": lambda: validate(X=x + np.inf),
    r"'a' in column 'income'.*cv.OneHot": lambda: validate(X=GAPPY.assign(income=WORDS[0])),
    r"column 'income'.*Impute": lambda: validate(
        cv.Chain(code=cv.OneHot(), model=cv.Ridge()), X=GAPPY.assign(age=WORDS)
    ),
    r"too large to square": lambda: validate(X=x * 1e200),
    r"splits=5 .*cv.kfold\(10, 5\)": lambda: validate(splits=5),
    r"splits are of 8 rows but X has 10": lambda: validate(splits=cv.kfold(8, 2)),
    r"splits is empty": lambda: validate(splits=iter([])),
    r"validation part of split 0 is empty": lambda: validate(splits=[([1, 2], [])]),
    r"row 10; use positions": lambda: validate(splits=[([1, 2], [10])]),
    r"row -1; use positions": lambda: validate(splits=[([1, 2], [-1])]),
    r"mask of shape \(2,\)": lambda: validate(splits=[([True, False], [3])]),
    r"1 rows in both parts, such as row 2": lambda: validate(splits=[([1, 2], [2, 3])]),
    r"X has no columns.*separator": lambda: validate(cv.Tree, X=GAPPY[[]], y=WORDS),
    r"AUC needs rows of every class": lambda: cv.loocv(cv.Tree(), x, WORDS, loss=cv.auc_error),
    r"no classes to balance": lambda: cv.loocv(cv.Tree(), x, WORDS, loss=cv.balanced_error),
    r"from 0 to 1": lambda: cv.log_loss([0, 1], [0.5, 2]),
    r"a column for each class": lambda: cv.log_loss([0, 1, 2], [0.5] * 3),
    r"different splits": lambda: cv.paired_difference(validate(), cv.loocv(cv.Ridge(), x, x)),
    r"loss or their y": lambda: cv.paired_difference(validate(), validate(y=-x)),
    r"do not show whether the rows come in groups": lambda: cv.nested_cv(
        cv.Ridge, {"alpha": 1}, x, x, ([0, 2, 4, 6], [1, 3]), 2
    ),
    r"Split 0 is not a pair": lambda: validate(splits=[(x, x, x)]),
    r"loss='mse' is not a function": lambda: validate(loss="mse"),
    r"loss came to nan": lambda: validate(loss=lambda y, predicted: np.nan),
    r"return one number": lambda: validate(loss=lambda y, predicted: y - predicted),
    r"Broken's prediction .*nan": lambda: validate(Broken(lambda X: X * np.nan)),
    r"1 values for 5 rows": lambda: validate(Broken(lambda X: [1])),
    r"'ridge' is not a model": lambda: validate("ridge"),
    r"k=6 is more than the 5 training rows": lambda: validate(cv.Neighbours(6)),
    r"degree=-1": lambda: validate(cv.Polynomial(-1)),
    r"alpha=-1": lambda: cv.loocv(cv.Ridge(-1), x, x),
    r"terms, over the limit": lambda: validate(cv.Polynomial(9), X=np.arange(500).reshape(10, 50)),
    r"1,001 different values": lambda: cv.OneHot().fit([f"k{i}" for i in range(1001)] * 2),
    r"X has 2 columns but .* on 1": lambda: cv.Ridge().fit(x, x).predict([[1, 2]]),
    r"same order": lambda: cv.Impute().fit(GAPPY).transform(GAPPY[["income", "age"]]),
    r"cannot be step 1 of 2": lambda: validate(cv.Chain(a=cv.Ridge(), b=cv.Ridge())),
    r"no parameter 'alfa'; choose from alpha": lambda: search({"alfa": [1]}),
    r"no parameter 'alpha'; .*model__alpha": lambda: search(
        {"alpha": [1]}, cv.Chain(model=cv.Ridge())
    ),
    r"Broken has no set_params": lambda: search({"a": [1]}, Broken(None)),
    r"nothing to search": lambda: search({}),
    r"alpha has no values": lambda: search({"alpha": []}),
    r"use cv.random_search with": lambda: search({"alpha": cv.Uniform(0, 1)}),
    r"1,000,000,000 points": lambda: search(dict.fromkeys("abc", range(1000))),
    r"over 100,000 values": lambda: search({"alpha": range(10**12)}),
    r"budget=0": lambda: search({"alpha": [1]}, budget=0),
    r"Every candidate failed.*'income'": lambda: search({"alpha": [1, 2]}, X=GAPPY),
    r"seed=-1 is not allowed": lambda: cv.kfold(10, 2, seed=-1),
    r"n is a DataFrame.*len\(X\)": lambda: cv.kfold(GAPPY, 2),
    r"has a test part": lambda: validate(splits=cv.train_validation_test(10)),
    r"low=0 has no logarithm": lambda: cv.LogUniform(0, 1),
    r"choose low below high": lambda: cv.Uniform(2, 1),
    r"size=6 is more than the 5": lambda: cv.learning_curve(cv.Ridge(), [6], x, x, FOLDS),
    r"train_error=nan": lambda: cv.diagnose(np.nan, 1, 1),
    r"simulated population": lambda: cv.bias_variance(cv.Ridge(), x, 10),
}


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("message", CASES)
def test_the_error_names_the_value_and_the_fix(message):
    with pytest.raises((ValueError, TypeError), match=message) as caught:
        CASES[message]()
    assert len(str(caught.value)) < 300


@pytest.mark.parametrize("name", [n for n in cv.__all__ if hasattr(getattr(cv, n), "fit")])
def test_use_before_fit(name):
    model = getattr(cv, name)()
    with pytest.raises(ValueError, match="fit"):
        (model.predict if hasattr(model, "predict") else model.transform)(x)


@pytest.mark.parametrize("model", [cv.Logistic, cv.NeighbourVote, cv.Majority, cv.Tree])
def test_a_classifier_refuses_measurements(model):
    with pytest.raises(ValueError, match=r"measurements such as 0\.\d+.*cv.Ridge"):
        validate(model, y=(x + 1) / 11)
    with pytest.raises(ValueError, match=r"30 measurements such as 3000.*cv.Ridge"):
        model().fit(range(90), 3000 + 25 * (np.arange(90) % 30))

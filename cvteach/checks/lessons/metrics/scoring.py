"""The exercise `search_pipeline`. scikit-learn is slow to load, so only a check imports it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach import core, reference
from cvteach.checks import reading
from cvteach.checks.engine import common_mistakes as common
from cvteach.checks.engine.call import Call, Crashed, compare
from cvteach.checks.engine.exercise import Exercise, Inputs, Mistake
from cvteach.checks.engine.values import remembered
from cvteach.checks.lessons.leakage.pipeline import STEP_BEFORE_SPLIT
from cvteach.checks.lessons.leakage.preparing import NOTHING_MISSING, WRONG_FILL
from cvteach.checks.lessons.search.winner import MINIMISED

SCORING_IGNORED = Mistake(
    "scoring-ignored",
    "Searched by another score than the one given",
    "Left to itself, a search over classifiers goes by accuracy. Pass `scoring` on to it.",
)
SPLITS_IGNORED = Mistake(
    "search-made-its-own-folds",
    "Let the search make its own folds",
    "`cv=` takes a list of (train, validation) pairs as well as a number.",
)
NOT_SCALED = Mistake(
    "scaler-left-out",
    "Did not scale the columns",
    "The penalty depends on each column's units. Which step goes between filling and the model?",
)
STEPS_REVERSED = Mistake(
    "scaled-before-filling", "Scaled before filling", "The task fills first, and then scales."
)
GRID_NAME = Mistake(
    "grid-name-not-in-pipeline",
    "Used a name in the grid that the pipeline does not have",
    "A pipeline must be told which of its parts has `C`. The name is the part's, then two "
    "underscores, then `C`. `pipeline.get_params()` lists them.",
)
TRAINING_SCORE = Mistake(
    "refitted-winner-scored",
    "Scored the refitted winner on its own rows",
    "`search.score(X, y)` is a training score. The search has kept the cross-validated one.",
)
ALL_AVERAGED = Mistake(
    "scores-of-all-candidates",
    "Averaged the scores of all the candidates",
    "`mean_test_score` has an entry for each C, already a mean over the folds. Give the winner's.",
)
_OTHER_FILL = replace(WRONG_FILL, advice="Leave the gaps to `SimpleImputer`, with its defaults.")


def _cases(rng: Generator) -> Iterator[Inputs]:
    for n, useful, scoring in ((40, 1.2, "neg_log_loss"), (50, 0.6, "roc_auc")):
        y = rng.permutation(np.arange(n) < 0.35 * n).astype(int)
        shared = rng.normal(size=(n, 1))  # columns that overlap, so that C changes the ranking
        X = (shared + rng.normal(size=(n, 3)) + np.outer(y, [useful, 0, 0])) * [1, 20, 0.2]
        X[rng.choice(n, 6, replace=False), np.arange(6) % 3] = np.nan
        splits = [(a, b) for a, b in core.stratified_kfold(y, 2, seed=rng)]
        Cs = [0.02, round(rng.uniform(0.3, 0.9), 2), 40.0]
        yield {"X": X.round(2), "y": y, "Cs": Cs, "splits": splits, "scoring": scoring}


def _judge(call: Call) -> None:
    try:
        compare(call.run(), _answer(*call.inputs.values()))
    except Crashed as crash:
        if "Invalid parameter" in str(crash.error):
            crash.mistake = GRID_NAME
        raise


@remembered
def _searched(case: Inputs, before: tuple[str, ...], inside: tuple[str, ...]) -> Any:
    """The fitted search, with some steps fitted `before` it and others `inside`."""
    from sklearn import impute, linear_model, model_selection, pipeline, preprocessing

    X, y, Cs, splits, scoring = case.values()
    steps = {"fill": impute.SimpleImputer, "scale": preprocessing.StandardScaler}
    for name in before:
        X = steps[name]().fit_transform(X)
    model = ("model", linear_model.LogisticRegression())
    chain = pipeline.Pipeline([*((name, steps[name]()) for name in inside), model])
    search = model_selection.GridSearchCV(chain, {"model__C": Cs}, scoring=scoring, cv=splits)
    return search.fit(X, y)


def _answer(
    *inputs: Any,
    before: tuple[str, ...] = (),
    inside: tuple[str, ...] = ("fill", "scale"),
    report: str = "best",
    **changes: Any,
) -> tuple[float, float]:
    """The answer, or a slip: other steps, another thing to `report`, `changes` to arguments."""
    case = dict(zip(("X", "y", "Cs", "splits", "scoring"), inputs, strict=True)) | changes
    search = _searched(case, before, inside)
    scores = search.cv_results_["mean_test_score"]
    at = scores.argmin() if report == "lowest" else scores.argmax()
    score = search.score(case["X"], case["y"]) if report == "training" else scores[at]
    spoiled = {"negated": -score, "unsigned": abs(score), "mean": scores.mean()}
    return case["Cs"][at], spoiled.get(report, score)


def _slip(mistake: Mistake, **how: Any) -> Mistake:
    return mistake.made_by(partial(_answer, **how))


SEARCH_PIPELINE = Exercise(
    name="search_pipeline",
    contract="Return a pair: the best of `Cs` for a pipeline that fills, scales and fits logistic "
    "regression, and its mean score over `splits`, as scikit-learn gives it for `scoring`.",
    cases=_cases,
    reference=reference.search_pipeline,
    judge=_judge,
    read=reading.parts("a pair (best C, its score)", reading.number, reading.number),
    mistakes=[
        *(_slip(SCORING_IGNORED, scoring=name) for name in ("accuracy", "roc_auc", "neg_log_loss")),
        _slip(SPLITS_IGNORED, splits=5),
        _slip(SPLITS_IGNORED, splits=2),
        _slip(STEP_BEFORE_SPLIT, before=("fill", "scale"), inside=()),
        _slip(STEP_BEFORE_SPLIT, before=("fill",), inside=("scale",)),
        _slip(NOT_SCALED, inside=("fill",)),
        _slip(STEPS_REVERSED, inside=("scale", "fill")),
        _slip(TRAINING_SCORE, report="training"),
        _slip(ALL_AVERAGED, report="mean"),
        _slip(MINIMISED, report="lowest"),
        _slip(common.NEGATED, report="negated"),
        _slip(common.NEGATED, report="unsigned"),
    ],
    clues=[replace(NOTHING_MISSING, if_right=_OTHER_FILL)],
    hints=(
        "Make the pipeline, hand it to `GridSearchCV`, and fit the search on `X` and `y`.",
        "`make_pipeline` names each part after its class, in lower case, so the grid is "
        '`{"logisticregression__C": Cs}`.',
        "Give `GridSearchCV` the pipeline, the grid, `scoring=scoring` and `cv=splits`. After "
        "`fit`, look C up in the dict `best_params_`, and return it with `best_score_`.",
    ),
    revisit="09-metrics: The same in scikit-learn",
    seconds=20,  # the first call may have to import scikit-learn
)

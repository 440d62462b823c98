"""The record that every search keeps: what was tried, how it did, and the budget that is left."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from cvteach.core.arguments import checked
from cvteach.core.display import html_table, short
from cvteach.core.estimator import Model, Params, check_parameter_names, with_params
from cvteach.core.fast.shortcuts import shortcut_of, shortcuts
from cvteach.core.given_loss import default_loss
from cvteach.core.inputs import Floats, Rows, as_data, whole_number
from cvteach.core.losses import Loss, mse
from cvteach.core.progress import counted
from cvteach.core.scoring import CVResult, fit_copy, standard_error
from cvteach.core.search.spaces import MAX_CANDIDATES, identity
from cvteach.core.splits import Folds, times_validated
from cvteach.core.validation import cross_validate
from cvteach.core.workers import ahead


@dataclass(frozen=True, eq=False)
class Trial:
    """One candidate's score. A failed one has its cause in `failure`, and infinite errors.

    `complete` is False if it did not run on every fold: it failed, or halving dropped it.
    """

    params: Params
    error: float = math.inf
    train_error: float = field(default=math.inf, repr=False)
    standard_error: float = field(default=math.inf, repr=False)
    fold_errors: Floats = field(default_factory=lambda: np.empty(0), repr=False)
    failure: str | None = None
    complete: bool = field(default=True, repr=False)

    @property
    def rank(self) -> tuple[int, float]:
        """Sorts the best first. Errors compare only on the same folds, so more folds lead."""
        return -len(self.fold_errors), self.error


class Search:
    """Cross-validates candidates on the same folds: each only once, and within the budget."""

    def __init__(
        self,
        model: Model,
        names: Iterable[str],
        X: Rows,
        y: Any,
        splits: Any,
        loss: Loss | None,
        budget: int | None,
    ) -> None:
        self.X, self.y, self.splits, self.loss = checked(model, X, y, splits, loss)
        self._needs_default = loss is None
        check_parameter_names(model, names)
        self.model = model
        self.budget = MAX_CANDIDATES if budget is None else whole_number("budget", budget, 1)
        if self.budget > MAX_CANDIDATES:
            raise ValueError(f"budget={budget} is over the limit; choose 1 to {MAX_CANDIDATES:,}.")
        self.trials: dict[Hashable, Trial] = {}
        self._ready: dict[Hashable, Trial] = {}  # worked out in advance, by a shortcut or a worker

    @property
    def left(self) -> int:
        """How many more candidates the budget allows."""
        return self.budget - len(self.trials)

    def affordable(self, candidates: Iterable[Params]) -> list[Params]:
        """Those that are new, in order, until the budget runs out."""
        proposed = {identity(params): params for params in candidates}
        return [params for key, params in proposed.items() if key not in self.trials][: self.left]

    def trial(self, params: Params, folds: int | None = None) -> Trial:
        """Score a candidate on all the folds, or the first `folds`. It runs on no fold twice."""
        key = identity(params)
        if key in self._ready:
            self.trials[key] = self._ready.pop(key)
        elif self._folds_done(key) < self._folds_wanted(folds):
            self.trials[key] = self._scored(params, folds)
        return self.trials[key]

    def in_turn(self, candidates: Sequence[Params], folds: int | None = None) -> Iterator[Params]:
        """The candidates, with progress shown. If they prove slow, other cores work ahead."""
        if not all(_is_plain(value) for params in candidates for value in params.values()):
            yield from counted(candidates, "candidates")
            return
        work = partial(self._scored, folds=folds)
        for params, done in ahead(work, candidates, "candidates", self._folds_wanted(folds)):
            if done and not done.failure:  # a worker may lack what this process has
                self._ready[identity(params)] = done
            yield params

    def shortcut(self, candidates: Sequence[Params], folds: int | None = None) -> None:
        """Score these together where a shortcut applies, so that `trial` need only look them up."""
        keys = [identity(params) for params in candidates]
        if not keys or not (splits := self._splits_to_run(keys[0], folds)):
            return
        done = self._folds_done(keys[0])
        models = [
            self._made(params) if self._folds_done(key) == done else None
            for key, params in zip(keys, candidates, strict=True)
        ]
        if not any(map(shortcut_of, models)):
            return
        results = shortcuts(models, self.X, self.y, splits, self.loss)
        for key, params in zip(counted(keys, "candidates"), candidates, strict=True):
            if result := next(results):
                self._ready[key] = self._extended(key, params, result)

    def result(self, best: Trial) -> "SearchResult":
        """The finished search. It is an error if no candidate worked."""
        if best.failure:
            raise ValueError(f"Every candidate failed. With {best.params}: {best.failure}")
        winner = with_params(self.model, best.params)
        return SearchResult(list(self.trials.values()), best, winner, self.loss)

    def _scored(self, params: Params, folds: int | None) -> Trial:
        key = identity(params)
        try:
            model, splits = self._make(params), self._splits_to_run(key, folds)
            result = cross_validate(model, self.X, self.y, splits, loss=self.loss)
            return self._extended(key, params, result)
        except Exception as error:
            return Trial(params, failure=f"{type(error).__name__}: {error}", complete=False)

    def _make(self, params: Params) -> Model:
        model = with_params(self.model, params)
        if self._needs_default:  # a function that makes models shows nothing until it is called
            self.loss, self._needs_default = default_loss(model, self.y), False
        return model

    def _made(self, params: Params) -> Model | None:
        try:
            return self._make(params)
        except Exception:  # the caller's own function has failed: `trial` will record why
            return None

    def _folds_done(self, key: Hashable) -> int:
        if key not in self.trials:
            return 0
        return len(self.splits if self.trials[key].failure else self.trials[key].fold_errors)

    def _folds_wanted(self, folds: int | None) -> int:
        return len(self.splits) if folds is None else min(folds, len(self.splits))

    def _splits_to_run(self, key: Hashable, folds: int | None) -> Folds:
        done = self._folds_done(key)
        if not done and folds is None:
            return self.splits
        return Folds.of(len(self.y), self.splits[done:folds])

    def _extended(self, key: Hashable, params: Params, result: CVResult) -> Trial:
        """The candidate's trial, with these folds added to any that it has already run on."""
        errors, error, train_error = result.fold_errors, result.error, result.train_error
        if earlier := self.trials.get(key):
            errors = np.concatenate([earlier.fold_errors, errors])
            error, share = float(errors.mean()), len(earlier.fold_errors) / len(errors)
            train_error += share * (earlier.train_error - train_error)
            spread = standard_error(errors, times_validated(self.splits[: len(errors)]))
        else:
            spread = result.standard_error
        complete = len(errors) == len(self.splits)
        return Trial(params, error, train_error, spread, errors, None, complete)


def _is_plain(value: object) -> bool:
    """Whether a copy in another process is as good as the value itself."""
    if type(value) is tuple:
        return all(map(_is_plain, value))
    return value is None or type(value) in (bool, int, float, str) or isinstance(value, np.generic)


@dataclass(frozen=True, eq=False, repr=False)
class SearchResult:
    """Every trial in the order tried, the best of them, and its model, unfitted."""

    trials: list[Trial]
    best_trial: Trial
    best_model: Model
    loss: Loss = mse

    @property
    def best_params(self) -> Params:
        return dict(self.best_trial.params)

    @property
    def best_error(self) -> float:
        """The error that the winner won by, which makes it optimistic: see `nested_cv`."""
        return self.best_trial.error

    def refit(self, X: Rows, y: Any) -> Model:
        """Fit a fresh copy of the winner on all these rows, and return it."""
        return fit_copy(self.best_model, *as_data(X, y))

    def __repr__(self) -> str:
        failed = sum(trial.failure is not None for trial in self.trials)
        params = ", ".join(f"{name}={short(value)}" for name, value in self.best_params.items())
        return (
            f"SearchResult(best: {params}, best_error={short(self.best_error)}, "
            f"trials={len(self.trials)}{f', failed={failed}' if failed else ''})"
        )

    def _repr_html_(self) -> str:
        ranked = sorted(enumerate(self.trials, start=1), key=lambda pair: pair[1].rank)
        failed = [trial for trial in self.trials if trial.failure]
        warning = f" {len(failed)} failed; the first with {failed[0].failure}" if failed else ""
        return html_table(
            f"{len(self.trials)} trials, best first.{warning}",
            [
                "trial",
                *self.best_params,
                "training error",
                "validation error",
                "standard error",
                "folds",
            ],
            [(number, *trial.params.values(), *_figures(trial)) for number, trial in ranked],
        )


def _figures(trial: Trial) -> tuple[object, ...]:
    if trial.failure:
        return "", "failed", "", ""
    return trial.train_error, trial.error, trial.standard_error, len(trial.fold_errors)

"""Run the folds in turn and, once that proves slow, on all the cores through joblib.

Where a fold runs must not change what happens. So work stays in this process if it draws from a
global random generator, keeps a record outside the fitted model, or cannot be sent elsewhere.
"""

import pickle
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from itertools import takewhile
from time import monotonic, process_time
from typing import Any, TypeVar

import numpy as np

from cvteach.core.progress import progress
from cvteach.core.splits import Split

T = TypeVar("T")

SLOW = 0.1  # seconds; a quicker fold is not worth sending
PATIENCE = 4.0  # seconds of slow folds, past and to come, that repay starting the workers

_slow_folds: list[float] = []


def for_each_split(score: Callable[[Split], T], splits: Sequence[Split]) -> list[T]:
    """`[score(split) for split in splits]`, with progress shown, and sooner if it is slow."""
    results: list[T] = []
    times: list[float] = []
    may_send, dice = True, _global_dice()
    with progress(len(splits), "folds") as advance:
        while len(results) < len(splits):
            started, processor = monotonic(), process_time()
            results.append(score(splits[len(results)]))
            times.append(monotonic() - started)
            advance(1)
            uses_the_cores = process_time() - processor > 1.5 * times[-1]
            may_send = may_send and times[-1] >= SLOW and not uses_the_cores
            left = range(len(results), len(splits))
            if may_send and _worth_sending(times, len(left)) and _global_dice() == dice:
                may_send = False  # whatever the workers hand back undone is run here
                for result in _from_workers(score, (splits[i] for i in left)):
                    results.append(result)
                    advance(1)
    return results


def _worth_sending(times: list[float], left: int) -> bool:
    """From the times of the folds so far. One slow start, such as an import, proves little."""
    waited = sum(_slow_folds) + times[-1]
    if sum(_slow_folds) < PATIENCE:
        _slow_folds.append(times[-1])
    proven = sum(times) >= 4 * SLOW and waited > PATIENCE / 4
    return proven and left > 1 and waited + left * min(times) > PATIENCE


def _global_dice() -> object:
    """Changes whenever numpy's or Python's global generator is drawn from."""
    state: Any = np.random.get_state()  # noqa: NPY002
    return state[1].tobytes(), state[2], random.getstate()


def _from_workers(score: Callable[[Split], T], splits: Iterator[Split]) -> Iterator[T]:
    """The results in order, up to the first that has to be worked out in this process."""
    import joblib

    backend, chosen = joblib.parallel.get_active_backend()
    jobs = joblib.effective_n_jobs(chosen or -1)  # 1 while grading, and in a browser
    if jobs == 1 or backend.nesting_level:
        return
    try:
        task = _packed(score)
    except Exception:  # an object may refuse to be pickled in any way it likes
        return
    refused: list[None] = []
    wanted = takewhile(lambda _: not refused, splits)
    parallel = joblib.Parallel(
        jobs, return_as="generator" if backend.supports_return_generator else "list"
    )
    with suppress(OSError, BrokenExecutor):  # workers cannot start, or ran out of memory
        for result in parallel(joblib.delayed(_run)(task, split) for split in wanted):
            if result is None:
                refused.append(result)
            elif not refused:
                yield result


def _run(task: bytes, split: Split) -> Any:
    """In a worker: the result, or None if the fold failed or changed anything that it was sent."""
    with suppress(Exception):  # the fold is run again at home, where its error can be seen
        score = pickle.loads(task)
        before = _packed(score)
        result = score(split)
        return result if _packed(score) == before else None


def _packed(score: Callable[..., Any]) -> bytes:
    """The function with all that it refers to. The user's own modules go too, as they are now."""
    import cloudpickle

    skipped = {"cvteach", *sys.stdlib_module_names, *cloudpickle.list_registry_pickle_by_value()}
    own = [
        module
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] not in skipped
        and getattr(module, "__name__", None) == name
        and "-packages" not in (vars(module).get("__file__") or "-packages")
    ]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(score))
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)

"""Run folds or candidates in turn and, once that proves slow, on all the cores through joblib.

Where work runs must not change what happens. So it stays in this process if it draws from a
global random generator, keeps a record outside the fitted model, or cannot be sent elsewhere.
"""

import pickle
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, suppress
from itertools import islice, takewhile
from threading import Lock
from time import monotonic, process_time
from typing import Any, TypeVar

import numpy as np

from cvteach.core.progress import progress

Item = TypeVar("Item")
T = TypeVar("T")

SLOW = 0.03  # seconds; a quicker item is not worth sending
PROOF = 0.4  # seconds; one slow start, such as an import, proves little
PATIENCE = 4.0  # seconds of slow items, past and to come, that repay starting the workers

_slow_items: list[float] = []
_packing = Lock()  # cloudpickle has one registry, and a backend may use threads


def for_each(work: Callable[[Item], T], items: Sequence[Item], things: str) -> list[T]:
    """`[work(item) for item in items]`, with progress shown, and sooner if it is slow."""
    results = []
    for item, done in ahead(work, items, things):  # for a `for` statement only, as `counted` is
        results.append(work(item) if done is None else done)
    return results


def ahead(
    work: Callable[[Item], T], items: Sequence[Item], things: str, parts: int = 1
) -> Iterator[tuple[Item, T | None]]:
    """Each item, with what a worker made of it, or with None if the caller is to do it.

    An item has `parts`. If those are slow and outnumber the items left, it is they that are sent.
    """
    times: list[float] = []
    sent: Iterator[T] = iter(())
    may_send, dice, busy = True, _global_dice(), 0.0
    with progress(len(items), things) as advance:
        for count, item in enumerate(items, 1):
            done, left = next(sent, None), len(items) - count
            started, processor = monotonic(), process_time()
            yield item, done
            times.append(took := monotonic() - started)
            busy += process_time() - processor
            advance(1)
            if not may_send or took < SLOW or (took >= SLOW * parts and left < parts):
                continue
            uses_the_cores = busy > 1.5 * sum(times)
            if not uses_the_cores and _worth_sending(times, left) and _global_dice() == dice:
                may_send = False  # whatever the workers hand back undone is run here
                sent = _from_workers(work, islice(items, count, None))
    next(sent, None)  # left unfinished, joblib would end its workers


def _worth_sending(times: list[float], left: int) -> bool:
    """From the times of the items so far, of which the last was slow."""
    waited = sum(_slow_items) + times[-1]
    if sum(_slow_items) < PATIENCE:
        _slow_items.append(times[-1])
    typical = min(times[-3:])
    proven = sum(times) >= PROOF and typical >= SLOW and waited > PATIENCE / 4
    return proven and left > 1 and waited + left * typical > PATIENCE


def _global_dice() -> object:
    """Changes whenever numpy's or Python's global generator is drawn from."""
    state: Any = np.random.get_state()  # noqa: NPY002
    return state[1].tobytes(), state[2], random.getstate()


def _from_workers(work: Callable[[Item], T], items: Iterator[Item]) -> Iterator[T]:
    """The results in order, up to the first that has to be worked out in this process."""
    import joblib

    backend, chosen = joblib.parallel.get_active_backend()
    jobs = joblib.effective_n_jobs(chosen or -1)  # 1 while grading, and in a browser
    if jobs == 1 or backend.nesting_level:
        return
    try:
        task = _packed(work)
    except Exception:  # an object may refuse to be pickled in any way it likes
        return
    refused: list[None] = []
    wanted = takewhile(lambda _: not refused, items)
    parallel = joblib.Parallel(
        jobs, return_as="generator" if backend.supports_return_generator else "list"
    )
    with suppress(OSError, BrokenExecutor):  # workers cannot start, or ran out of memory
        for result in parallel(joblib.delayed(_run)(task, item) for item in wanted):
            if result is None:
                refused.append(result)
            elif not refused:
                yield result


def _run(task: bytes, item: Any) -> Any:
    """In a worker: the result, or None if the work failed or changed anything that it was sent."""
    with suppress(Exception):  # it is run again at home, where its error can be seen
        work = pickle.loads(task)
        before = _packed(work), _global_dice()
        result = work(item)
        return result if (_packed(work), _global_dice()) == before else None


def _packed(work: Callable[..., Any]) -> bytes:
    """The function with all that it refers to. The user's own modules go too, as they are now."""
    import cloudpickle

    with _packing, ExitStack() as registered:
        known = {"cvteach", *sys.stdlib_module_names, *cloudpickle.list_registry_pickle_by_value()}
        for name, module in list(sys.modules.items()):
            if (
                name.partition(".")[0] not in known
                and getattr(module, "__name__", None) == name
                and "-packages" not in (vars(module).get("__file__") or "-packages")
            ):
                cloudpickle.register_pickle_by_value(module)
                registered.callback(cloudpickle.unregister_pickle_by_value, module)
        return bytes(cloudpickle.dumps(work))

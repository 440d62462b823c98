"""Calling a library's whole-job class is delegation; importing it is not."""

import inspect
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import cvteach as cv
from cvteach.checks.engine.running import settle

LIBRARY = """
import functools

class Adder:
    def add(self, values):
        return sum(values)

    def running(self, values, *, start=0):
        yield from (start := start + value for value in values)

    @classmethod
    @functools.cache
    def of_tuple(cls, values):
        super().__init_subclass__()  # This gives the function an outer variable.
        return sum(values)
"""
TOTAL = cv.Exercise(
    name="total",
    contract="Return the sum.",
    cases=lambda rng: [{"values": [1, 2]}],
    reference=sum,
    shortcuts=("adding.Adder",),
)


@pytest.fixture(autouse=True)
def library_not_yet_imported(tmp_path, monkeypatch):
    (tmp_path / "adding.py").write_text(LIBRARY)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("adding", None)


def test_a_first_import_inside_the_answer_is_not_delegation():
    def total(values):
        import adding  # noqa: F401

        return sum(values)

    assert cv.assess(TOTAL, total).status == "passed"


def test_a_call_after_that_import_is():
    def total(values):
        from adding import Adder

        return Adder().add(values)

    assert cv.assess(TOTAL, total).mistake == "delegated"


@pytest.mark.parametrize("in_a_thread", [False, True])
def test_so_is_a_call_on_any_one_input(in_a_thread):
    from adding import Adder

    def total(values):
        add = Adder.add if len(values) == 4 else lambda _, values: sum(values)
        if in_a_thread:
            with ThreadPoolExecutor(1) as pool:
                return pool.submit(add, None, values).result()
        return add(None, values)

    longer = replace(TOTAL, cases=lambda rng: [{"values": [1] * n} for n in range(5)])
    assert cv.assess(longer, total).mistake == "delegated"


@pytest.mark.parametrize("method", ["add", "running", "of_tuple"])
def test_so_is_any_kind_of_method_under_any_name_and_it_is_left_as_it_was(method):
    from adding import Adder

    held = getattr(Adder(), method)
    before = inspect.unwrap(held).__code__, inspect.signature(held), dict(vars(held))
    seen = []

    def total(values):
        seen.extend([inspect.signature(held), np.max(settle(held(tuple(values))))])
        return seen[-1]

    assert cv.assess(TOTAL, total).mistake == "delegated"
    assert seen == [before[1], 3]
    assert (inspect.unwrap(held).__code__, inspect.signature(held), vars(held)) == before


def test_a_call_by_a_thread_that_was_already_there_is_not():
    """An explorer may be playing while a check runs."""
    from adding import Adder

    with ThreadPoolExecutor(1) as explorer:
        explorer.submit(int).result()

        def total(values):
            explorer.submit(Adder().add, [5]).result()
            return sum(values)

        assert cv.assess(TOTAL, total).status == "passed"

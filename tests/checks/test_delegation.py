"""Calling a library's whole-job class is delegation; importing it is not."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import cvteach as cv

TOTAL = cv.Exercise(
    name="total",
    contract="Return the sum.",
    cases=lambda rng: [{"values": [1, 2]}],
    reference=sum,
    shortcuts=("adding.Adder",),
)


@pytest.fixture(autouse=True)
def library_not_yet_imported(tmp_path, monkeypatch):
    source = "class Adder:\n    def add(self, values):\n        return sum(values)\n"
    (tmp_path / "adding.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    del sys.modules["adding"]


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

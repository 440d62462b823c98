"""`cv.reference` is the one home of every answer."""

import inspect

import pytest

import cvteach as cv
from cvteach.checks.engine.catalogue import all_exercises
from scripts.make_exercises import answer_cell

A_SCREEN = 35


def test_it_holds_the_exercises_and_nothing_else():
    assert sorted(cv.reference.__all__) == sorted(all_exercises())


@pytest.mark.parametrize("name", all_exercises())
def test_the_check_the_answer_cell_and_the_short_name_all_come_from_it(name):
    function = getattr(cv.reference, name)
    assert all_exercises()[name].reference is function
    assert getattr(cv, name) is getattr(cv.core, name, function)
    unmarked = [line for line in answer_cell(name).splitlines() if "SOLUTION" not in line]
    assert cv.solution(name).splitlines() == unmarked, "Run scripts/make_exercises.py"
    assert len(inspect.getsourcelines(function)[0]) <= A_SCREEN

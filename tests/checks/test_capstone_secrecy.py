"""Run All must not spend the test set for a learner who has not finished."""

import cvteach as cv
from tests.lessons.running import cells


def test_the_untouched_capstone_keeps_the_test_set_closed(capsys):
    code = [cell for cell in cells("08-capstone", "exercises") if cell.kind == "code"]
    needed = [cell for cell in code if cell.grading.get("solution") or "promise" in cell.source]
    names = {"cv": cv}  # no data, so any look at the test rows would raise
    for cell in needed:
        exec(cell.source, names)
    assert "The test set stays closed" in capsys.readouterr().out

"""exercises/ is what nbgrader makes of solutions/, and gives nothing away."""

import json
import re

import pytest

from cvteach.checks.engine.notebooks import lessons, shipped
from scripts.make_exercises import make_exercises
from tests.lessons.running import cells


def notebooks(folder):
    found = [*folder.glob("*.ipynb"), *folder.glob("[!.]*/*.ipynb")]
    return {path.relative_to(folder): json.loads(path.read_bytes()) for path in found}


def test_it_is_not_stale(tmp_path):
    make_exercises(tmp_path)
    assert notebooks(tmp_path) == notebooks(shipped("exercises")), "Run scripts/make_exercises.py"


@pytest.mark.parametrize("lesson", lessons())
def test_it_holds_no_solution_hidden_test_or_marking_guide(lesson):
    handed_out = cells(lesson, "exercises")
    for ours, theirs in zip(cells(lesson), handed_out, strict=True):
        assert not re.search(r"(BEGIN|END) (SOLUTION|HIDDEN|MARK)", theirs.source)
        if ours.grading.get("solution") and ours.kind == "code":
            assert theirs.source.endswith("    raise NotImplementedError()")
        elif ours.grading.get("solution"):
            assert theirs.source.strip() == "YOUR ANSWER HERE"
        elif ours.grading.get("grade"):
            assert "seed=" not in theirs.source


@pytest.mark.parametrize("kind", ["solutions", "exercises"])
def test_notebooks_are_stored_clean(kind):
    for name, notebook in notebooks(shipped(kind)).items():
        assert "widgets" not in notebook["metadata"], name
        for cell in notebook["cells"]:
            assert not cell.get("outputs"), name
            # nbval passes such a cell whether or not it raises.
            assert "raises-exception" not in cell["metadata"].get("tags", []), name

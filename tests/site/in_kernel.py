"""Runs in the browser's kernel. Each function prints a line for each thing that goes wrong."""

import importlib
import json
import os
import pkgutil
import traceback
from contextlib import contextmanager, redirect_stdout
from io import StringIO
from itertools import chain
from unittest.mock import patch

import ipywidgets

import cvteach as cv
from cvteach.checks.engine.catalogue import all_exercises
from cvteach.checks.engine.notebooks import shipped
from cvteach.questions.catalogue import by_lesson
from tests.checks import answers
from tests.checks.located import LOCATED
from tests.widgets.driving import SLIDERS, along, opened, parts


@contextmanager
def reported(what):
    try:
        with redirect_stdout(StringIO()):
            yield
    except Exception:
        print(what, traceback.format_exc(limit=-3))


def solved_lesson(lesson):
    notebook = json.loads((shipped("solutions") / lesson / f"{lesson}.ipynb").read_bytes())
    names = {"__name__": "__main__"}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            source = "".join(cell["source"])
            with reported(source):
                exec(source, names)


def hints_and_solutions():
    for name in all_exercises():
        with reported(name):
            assert cv.hint(name).startswith("Hint")
            assert name in cv.solution(name)


def questions():
    for question in chain(*by_lesson().values()):
        with reported(question.name):
            cv.ask(question.name, seed=0)._repr_mimebundle_()
    with reported("review"):
        assert len(cv.review(*by_lesson())) > 1


def wrong_answers():
    """One sample of each named mistake."""
    for module in pkgutil.iter_modules(answers.__path__, f"{answers.__name__}."):
        with reported(module.name):
            importlib.import_module(module.name)
    with patch.dict(os.environ, NBGRADER_EXECUTION="autograde"):  # as in test_answers.py
        name_each(answers.SAMPLES)
    name_each(LOCATED)


def name_each(samples):
    by_mistake = {sample.mistake: sample for sample in samples if not sample.right}
    assert len(by_mistake) > 10
    by_mistake.pop("singular-matrix", None)  # Here numpy gives NaN for its inverse, and no error.
    for sample in by_mistake.values():
        with reported(sample):
            verdict = cv.assess(sample.exercise, sample.function, seed=0)
            assert (verdict.status == "passed", verdict.mistake) == (False, sample.mistake), verdict


def ends_of_controls(name):
    with reported(name):
        explorer = opened(name)
        for slider in parts(explorer, SLIDERS):
            was = slider.value
            for value in (along(slider, 0), along(slider, 1), was):
                slider.value = value
        for menu in parts(explorer, ipywidgets.Dropdown):
            for index in reversed(range(len(menu.options))):
                menu.index = index
        for box in parts(explorer, ipywidgets.Checkbox):
            box.value = not box.value
        for button in parts(explorer, ipywidgets.Button):
            button.click()
            assert explorer.sentence  # A button swallows errors; this meets them again.
        assert explorer.picture.value

"""Notebooks, examples and commands that follow the released manual still work."""

import json
import re
import subprocess
import sys

import matplotlib.pyplot as plt
import pytest

import cvteach as cv
from tests.manual import blocks, commands, is_known

pytestmark = pytest.mark.slow


def pages(released):
    return [released.root / "README.md", *released.root.glob("docs/*.md")]


def test_the_solved_notebooks_run_and_pass_every_check(released, monkeypatch):
    folder = released.root / "solutions"
    command = [sys.executable, "-m", "pytest", "-q", "--nbval-lax", "--nbval-current-env"]
    done = subprocess.run([*command, "-c", ""], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:]
    notebooks = "".join(path.read_text("utf-8") for path in folder.glob("*/*.ipynb"))
    monkeypatch.chdir(folder)
    assert cv.progress() == set(re.findall(r'"grade_id": "test_(\w+)"', notebooks))


def test_the_manuals_examples_run(released, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    own_exercise = blocks(released.root / "docs" / "writing-an-exercise.md", "python")[0]
    (tmp_path / "fold_noise.py").write_text(own_exercise)
    ran = 0
    for page in pages(released):
        names = {}
        for block in blocks(page, "python"):
            exec(block, names)
            ran += 1
        plt.close("all")
    assert ran == 21


def test_the_manuals_commands_and_options_exist(released):
    lines = [line for page in pages(released) for line in commands(page)]
    assert len(lines) > 20
    assert [line for line in lines if not is_known(line)] == []


def test_every_public_name_is_still_there(released, tmp_path):
    modules = ("cvteach", "cvteach.datasets", "cvteach.widgets", "cvteach.checks")
    modules += ("cvteach.core.tree",)
    script = f"""
import importlib, json
print(json.dumps({{m: importlib.import_module(m).__all__ for m in {modules}}}))"""
    for module, names in json.loads(released.python("-c", script, cwd=tmp_path)).items():
        today = __import__(module, fromlist=["_"])
        documented = "".join(page.read_text("utf-8") for page in pages(released))
        gone = [name for name in names if not hasattr(today, name)]
        assert [name for name in gone if re.search(rf"[`.]{name}\b", documented)] == []

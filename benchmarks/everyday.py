"""What a learner or instructor waits for outside the library: starting, checks and Run All.

Commands and Run All are wall time in a new process, kernel start included. A check is the least
CPU time of several, on the worked answer. Wrong answers are the tests' samples, timed once each.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from statistics import median

import nbformat
from nbclient import NotebookClient

import cvteach as cv
from benchmarks.timing import print_table, seconds
from cvteach.checks.engine.catalogue import all_lessons
from cvteach.checks.engine.notebooks import shipped
from tests.checks.test_answers import answers
from tests.lessons.running import solutions


def commands(folder: Path) -> Iterator[tuple[str, str]]:
    def timed(*arguments: str, cwd: Path = folder) -> str:
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], cwd=cwd, check=True, capture_output=True)
        return f"{time.perf_counter() - start:.2f} s"

    for module in ("numpy", "cvteach", "sklearn.model_selection"):
        yield f"`import {module}`", timed("-c", f"import {module}")
    for line in ("--help", "start --no-open", "init course", "demo --no-open demo"):
        yield f"`cvteach {line}`", timed("-m", "cvteach", *line.split())
    in_course = partial(timed, "-m", cwd=folder / "course")
    yield "`cvteach release 04-kfold`", in_course("cvteach", "release", "04-kfold")
    stock = ("nbgrader", "generate_assignment", "04-kfold", "--force")
    yield "`nbgrader generate_assignment 04-kfold`", in_course(*stock)


def lessons(folder: Path) -> Iterator[tuple[str, ...]]:
    for lesson in all_lessons():
        names = [exercise.name for exercise in lesson.exercises]
        with redirect_stdout(StringIO()):
            worked = solutions(lesson.name)
        right = [seconds(partial(cv.assess, name, worked[name]))[0] for name in names]
        wrong = []
        for sample in answers.SAMPLES:
            if sample.exercise in names and not sample.right and sample.mistake != "never-ends":
                start = time.process_time()
                cv.assess(sample.exercise, sample.function)
                wrong.append(time.process_time() - start)
        notebook = nbformat.read(shipped("solutions") / lesson.name / f"{lesson.name}.ipynb", 4)
        start = time.perf_counter()
        NotebookClient(notebook).execute(cwd=folder)
        run_all = f"{time.perf_counter() - start:.1f} s"
        spans = (f"{median(t) * 1000:.0f} / {max(t) * 1000:.0f} ms" for t in (right, wrong))
        yield lesson.name, str(len(names)), *spans, run_all


def main() -> None:
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Command", "Time"], commands(Path(scratch)))
        checks = [f"{kind} answer, median / slowest" for kind in ("Right", "Wrong")]
        print_table(["Lesson", "Exercises", *checks, "Run All"], lessons(Path(scratch)))


if __name__ == "__main__":
    main()

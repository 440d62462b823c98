"""Grade a class with `cvteach grade`, and with `nbgrader autograde` plus `generate_feedback`.

Every figure is the wall time of the real commands, start-up included, on all cores. Ours is
confined, runs the solution first, and writes marks, a feedback page for each student and the class
report. The submissions are simulated, and no two are alike: each answer is right, a stub, or wrong
in a way of its own. They have no added cells, which can make a demonstration run.

Stock nbgrader takes seconds for each student, so it grades the first `--stock` of them. Each other
student is charged the mean gap between the files that it wrote, which leaves out its start-up.
`--stock 100` times it on everyone. The marks of all whom it graded are compared with ours, question
by question.

Memory is the peak of the `cvteach grade` process, the only one that sees every submission.

Run: python -m benchmarks.grading [--students N] [--stock N] [--only NAME ...]
`--only lessons` is every lesson without the large classes, and `--stock 4` is quicker.
"""

import argparse
import json
import os
import random
import shutil
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from nbformat import v4, write
from nbgrader.api import Gradebook

from benchmarks.timing import print_table
from cvteach.checks.engine.notebooks import lessons
from cvteach.course.author.create import create_course
from cvteach.course.common.assignment import Part
from cvteach.course.common.layout import Course, find_course
from cvteach.course.release.load import load_assignment

SMALL = "three-questions"
LARGE_CLASSES = (300, 3000)
QUESTIONS = {
    "mse(y, predicted)": (
        "np.mean((y - predicted) ** 2)",
        "mse(np.array([1, 2]), np.array([1, 4])) == 2",
        "mse(np.zeros(4), np.full(4, 3)) == 9",
    ),
    "fold_sizes(n, k)": (
        "[len(fold) for fold in np.array_split(np.arange(n), k)]",
        "fold_sizes(7, 3) == [3, 2, 2]",
        "fold_sizes(392, 5) == [79, 79, 78, 78, 78]",
    ),
    "best(errors)": ("int(np.argmin(errors))", "best([3, 1, 2]) == 1", "best([5, 4, 2, 2]) == 2"),
}


def write_small_assignment(course: Course) -> None:
    """Three functions, each with a visible and a hidden `assert`."""

    def code(source: str, grade_id: str, **roles: object) -> object:
        roles = {"grade": False, "solution": False, "locked": False, "schema_version": 3} | roles
        return v4.new_code_cell(source, metadata={"nbgrader": {"grade_id": grade_id, **roles}})

    cells = [code("import numpy as np", "setup", locked=True)]
    for signature, (value, visible, hidden) in QUESTIONS.items():
        name = signature.partition("(")[0]
        answer = f"    ### BEGIN SOLUTION\n    return {value}\n    ### END SOLUTION"
        test = f"assert {visible}\n### BEGIN HIDDEN TESTS\nassert {hidden}\n### END HIDDEN TESTS"
        cells += [
            v4.new_markdown_cell(f"Write `{signature}`."),
            code(f"def {signature}:\n{answer}", name, solution=True),
            code(test, f"test_{name}", grade=True, locked=True, points=2),
        ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    folder = course.folder("source", SMALL)
    folder.mkdir()
    write(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), folder / f"{SMALL}.ipynb")


def simulated_answer(part: Part, student: int, rng: random.Random) -> str:
    """Right seven times in ten, wrong twice, and not attempted once."""
    chance, name = rng.random(), part.grade_id
    if chance < 0.1:
        return part.released
    if chance < 0.3 and f"def {name}(" in part.solution:
        right = part.solution.replace(f"def {name}(", f"def {name}_{student}(", 1)
        return (
            f"{right}\n\ndef {name}(*args):\n    result = {name}_{student}(*args)\n"
            f"    return result[::-1][1:] if isinstance(result, list | tuple) else {student + 50}"
        )
    return f"{part.solution}\n# Simulated student {student}"


def make_class(root: Path, lesson: str, students: int) -> Course:
    """A course in which the lesson is released, with a class's work in submitted/."""
    course = create_course(root).course
    write_small_assignment(course)
    run(course, "cvteach", "release", lesson)
    (master,) = load_assignment(course, lesson).masters
    answers = {part.grade_id: part for part in master.parts if part.is_answer}
    handout = (course.folder("release", lesson) / f"{lesson}.ipynb").read_bytes()
    for student in range(students):
        notebook, rng = json.loads(handout), random.Random(student)
        for cell in notebook["cells"]:
            if part := answers.get(cell["metadata"].get("nbgrader", {}).get("grade_id")):
                cell["source"] = simulated_answer(part, student, rng)
        folder = root / "submitted" / f"s{student:04}" / lesson
        folder.mkdir(parents=True)
        (folder / f"{lesson}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    return course


def run(course: Course, program: str, *arguments: str) -> tuple[float, float]:
    """A command's wall time in seconds, and the peak memory of its own process in MB."""
    scripts = sysconfig.get_path("scripts")
    activated = os.environ | {"PATH": os.pathsep.join([scripts, os.environ["PATH"]])}
    command = [Path(scripts, program), *arguments]
    with tempfile.TemporaryFile() as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=course.root, env=activated, stdout=log, stderr=log)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"{program} {arguments[0]} failed:\n{log.read().decode()}")
    return seconds, peak / 2**20


def run_stock(course: Course, lesson: str, timed: int) -> tuple[list[float], Course]:
    """Each of stock nbgrader's two steps' time for the class, from a few students in a copy."""
    copy = find_course(shutil.copytree(course.root, course.root.with_name("stock")))
    others = sorted((copy.root / "submitted").iterdir())[timed:]
    for folder in others:
        shutil.rmtree(folder)
    times = []
    for step, files in (
        ("autograde", "autograded/**/*.ipynb"),
        ("generate_feedback", "feedback/**/*.html"),
    ):
        seconds, _ = run(copy, "nbgrader", step, lesson)
        first, *_, last = written = sorted(path.stat().st_mtime for path in copy.root.glob(files))
        times.append(seconds + (last - first) / (len(written) - 1) * len(others))
    return times, copy


def marks(course: Course, lesson: str) -> dict[tuple[str, str], float]:
    """Each student's automatic mark for each question, as nbgrader reads the gradebook."""
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        return {
            (submission.student_id, grade.name): grade.auto_score
            for submission in book.assignment_submissions(lesson)
            for notebook in submission.notebooks
            for grade in notebook.grades
        }


def against_stock(lesson: str, students: int, timed: int) -> list[str]:
    """One row of the comparison."""
    with tempfile.TemporaryDirectory() as folder:
        course = make_class(Path(folder, "ours"), lesson, students)
        (autograde, feedback), theirs = run_stock(course, lesson, timed)
        ours, _ = run(course, "cvteach", "grade", lesson, "submitted")
        expected, found = marks(theirs, lesson), marks(course, lesson)
        agreeing = sum(found.get(key) == mark for key, mark in expected.items())
        stock = (f"{each:.0f} s, {each / ours:.1f}×" for each in (autograde, autograde + feedback))
        return [lesson, f"{ours:.1f} s", *stock, f"{agreeing} of {len(expected)}"]


def growth() -> Iterator[list[str]]:
    """A row for each large class, on the three-question assignment."""
    for students in LARGE_CLASSES:
        with tempfile.TemporaryDirectory() as folder:
            course = make_class(Path(folder), SMALL, students)
            seconds, memory = run(course, "cvteach", "grade", SMALL, "submitted")
        each = f"{1000 * seconds / students:.0f} ms"
        yield [f"{students:,}", f"{seconds:.1f} s", each, f"{memory:.0f} MB"]


def main(arguments: list[str] | None = None) -> None:
    """Print the comparison, then the growth with the size of the class."""
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--students", type=int, default=100, help="the size of the class")
    parser.add_argument("--stock", type=int, default=10, help="how many stock nbgrader grades")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="a lesson, `lessons` or `growth`")
    options = parser.parse_args(arguments or [])
    if not 2 <= options.stock <= options.students:
        parser.error(f"--stock is {options.stock}; choose 2 to {options.students}.")
    chosen = options.only or ("lessons", "growth")
    named = [name for name in chosen if name not in ("lessons", "growth")]
    if names := [SMALL, *lessons()] if "lessons" in chosen else named:
        extended = f" (extended from {options.stock})" * (options.stock < options.students)
        title, stock = f"{options.students} submissions", f"nbgrader autograde{extended}"
        print_table(
            [title, "cvteach", stock, "with generate_feedback", "Marks that agree"],
            (against_stock(name, options.students, options.stock) for name in names),
        )
    if "growth" in chosen:
        print_table(["Submissions", "Time", "Time for each", "Peak memory"], growth())


if __name__ == "__main__":
    main(sys.argv[1:])

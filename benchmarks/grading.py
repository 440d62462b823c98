"""Grade a class with `cvteach grade`, and with `nbgrader autograde` plus `generate_feedback`.

Every figure is the wall time of the real commands, start-up included, on all cores. Ours is
confined, and writes marks, a feedback page for each student and the class report. The submissions
are simulated, and no two are alike: each answer is right, a stub, or wrong in a way of its own.

Stock nbgrader takes seconds for each student, so it is timed on the first student and on the first
`--stock` students, and the line through those two times is extended to the whole class. That counts
its start-up once. `--stock 100` times it on everyone. The marks of all whom it graded are compared
with ours, question by question.

"Own code" is the time inside the notebooks' cells, checks included, shared among the cores: no
grader that runs every cell can take less. Memory is the peak of the `cvteach grade` process, the
only one that outlives a submission and sees them all.

Run: python -m benchmarks.grading [--students N] [--stock N] [--only NAME ...]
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

import joblib
import psutil
from nbformat import v4, write
from nbgrader.api import Gradebook

from benchmarks.timing import print_table
from cvteach.course.author.create import create_course
from cvteach.course.collect import collect
from cvteach.course.common.assignment import Part
from cvteach.course.common.layout import Course, find_course
from cvteach.course.grade.assess import assess, runner_for
from cvteach.course.release.load import load_assignment
from cvteach.sandbox import Limits

SMALL = "three-questions"
ASSIGNMENTS = (SMALL, "04-kfold", "08-capstone")  # The last is the slowest lesson.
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


def run_stock(course: Course, lesson: str, students: int) -> tuple[float, Course]:
    """Stock nbgrader's time for the first few students, in a copy of the course."""
    copy = find_course(shutil.copytree(course.root, course.root.with_name(f"stock-{students}")))
    for folder in sorted((copy.root / "submitted").iterdir())[students:]:
        shutil.rmtree(folder)
    steps = ("autograde", "generate_feedback")
    return sum(run(copy, "nbgrader", step, lesson)[0] for step in steps), copy


def marks(course: Course, lesson: str) -> dict[tuple[str, str], float]:
    """Each student's automatic mark for each question, as nbgrader reads the gradebook."""
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        return {
            (submission.student_id, grade.name): grade.auto_score
            for submission in book.assignment_submissions(lesson)
            for notebook in submission.notebooks
            for grade in notebook.grades
        }


def own_code(course: Course, lesson: str) -> float:
    """The seconds that the class's cells take, shared among the cores."""
    assignment = load_assignment(course, lesson)
    with (
        runner_for(assignment, Limits(), confine=True, private=[course.root]) as runner,
        collect(course.root / "submitted", lesson) as found,
    ):
        assessed = assess(assignment, found.submissions, runner)
        seconds = sum(cell.seconds for each in assessed for cell in each.ran.values())
    return seconds / joblib.cpu_count()


def against_stock(lesson: str, students: int, timed: int) -> list[str]:
    """One row of the comparison."""
    with tempfile.TemporaryDirectory() as folder:
        course = make_class(Path(folder, "ours"), lesson, students)
        stock, theirs = run_stock(course, lesson, timed)
        if timed < students:
            stock += (stock - run_stock(course, lesson, 1)[0]) / (timed - 1) * (students - timed)
        ours, _ = run(course, "cvteach", "grade", lesson, "submitted")
        expected, found = marks(theirs, lesson), marks(course, lesson)
        agreeing = sum(found.get(key) == mark for key, mark in expected.items())
        return [
            lesson,
            f"{ours:.1f} s",
            f"{own_code(course, lesson):.1f} s",
            f"{stock:.0f} s" + (f" (from {timed} students)" if timed < students else ""),
            f"{stock / ours:.1f}×",
            f"{agreeing} of {len(expected)}",
        ]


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
    parser.add_argument("--stock", type=int, default=6, help="how many stock nbgrader grades")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="lessons, or `growth`")
    options = parser.parse_args(arguments or [])
    if not 2 <= options.stock <= options.students:
        parser.error(f"--stock is {options.stock}; choose 2 to {options.students}.")
    chosen = options.only or (*ASSIGNMENTS, "growth")
    if lessons := [name for name in chosen if name != "growth"]:
        title = f"{options.students} submissions"
        print_table(
            [title, "cvteach", "of which own code", "nbgrader", "Ratio", "Marks that agree"],
            (against_stock(lesson, options.students, options.stock) for lesson in lessons),
        )
    if "growth" in chosen:
        print_table(["Submissions", "Time", "Time for each", "Peak memory"], growth())


if __name__ == "__main__":
    main(sys.argv[1:])

"""A course with a simulated class's work in it, ready to grade."""

import random
import zipfile
from collections.abc import Callable
from pathlib import Path

from cvteach.course.author.create import create_course
from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import write_atomically
from cvteach.course.common.layout import Course
from cvteach.course.demo.students import LESSON, STUDENTS, simulated_class
from cvteach.course.release.handout import release
from cvteach.course.release.load import load_assignment

__all__ = ["DOWNLOAD", "LESSON", "WORKSHEET", "create_demo"]

DOWNLOAD = "simulated-submissions.zip"
WORKSHEET = "simulated-gradebook.csv"
_NAMES = {100 + number: f"Simulated Student {number:02}" for number in range(1, STUDENTS + 1)}


def create_demo(root: Path, say: Callable[[str], None] = print) -> Course:
    """Make a course in a new or empty folder, with a download and a gradebook as Moodle gives."""
    if root.exists() and any(root.iterdir()):
        raise CourseError(f"{root} is not empty. Give a new or empty folder for the demo.")
    course = create_course(root).course
    handout = (release(course, LESSON, say) / f"{LESSON}.ipynb").read_bytes()
    work = simulated_class(handout, random.Random(0))
    with zipfile.ZipFile(course.root / DOWNLOAD, "w", zipfile.ZIP_DEFLATED) as download:
        for (number, name), sent in zip(_NAMES.items(), work, strict=True):
            for file, text in sent.items():
                download.writestr(f"{name}_{number}_assignsubmission_file/{file}", text)
    write_atomically(course.root / WORKSHEET, _worksheet(load_assignment(course, LESSON).max_score))
    return course


def _worksheet(points: float) -> str:
    rows = (f"Participant {number},{name},,{points:.2f},-\n" for number, name in _NAMES.items())
    return "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\n" + "".join(rows)

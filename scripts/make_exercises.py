"""Remake exercises/ from solutions/ with nbgrader. Run it after editing a lesson.

python scripts/make_exercises.py
"""

import shutil
from pathlib import Path

from cvteach.checks.engine.notebooks import lessons, shipped
from cvteach.course.release.handout import make_release
from cvteach.course.study.start import FIRST_PAGE


def make_exercises(folder: Path) -> None:
    for lesson in lessons():
        make_release(shipped("solutions") / lesson, folder / lesson)
    shutil.copyfile(shipped("solutions") / FIRST_PAGE, folder / FIRST_PAGE)


if __name__ == "__main__":
    make_exercises(shipped("exercises"))

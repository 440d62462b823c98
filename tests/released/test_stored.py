"""What users stored with the release opens whole, and is marked as it was."""

import json
import subprocess

import pytest
from nbgrader.api import Gradebook

import cvteach as cv
from cvteach.course.common.layout import find_course
from cvteach.course.mark.desk import Desk
from cvteach.sandbox import why_unconfinable
from tests.course.builder import Copy, cell, grades, program, write_lesson
from tests.course.marking import Marker, path_to
from tests.manual import blocks

pytestmark = pytest.mark.slow
LESSONS = (
    *("01-validation", "02-bias-variance", "03-loocv", "04-kfold"),
    *("05-search", "06-trees", "07-leakage", "08-capstone"),
)
DEMO, DOWNLOAD, WORKSHEET = "04-kfold", "simulated-submissions.zip", "simulated-gradebook.csv"
COMMENT = "Say why a small training set raises the error."


def today(course, *arguments):
    command = [program("cvteach"), *arguments]
    if arguments[0] == "grade" and why_unconfinable():
        command.append("--unconfined")
    done = subprocess.run(command, cwd=course.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def marks(course, lesson):
    """Each student's total, penalty and points for each question."""
    return {
        student: {k: v for k, v in row.items() if k in ("score", "penalty") or "/" in k}
        for student, row in grades(course, lesson).items()
    }


def by_hand(course):
    with Gradebook(f"sqlite:///{course.root / 'gradebook.db'}") as book:
        return {
            (work.student.id, each.name, getattr(each, field))
            for work in book.assignment_submissions(DEMO)
            for field, kind in (("manual_score", "grades"), ("manual_comment", "comments"))
            for each in getattr(work.notebooks[0], kind)
            if getattr(each, field) is not None
        }


def mark_by_hand(course):
    """Mark every written answer and override one test, as the formgrader does."""
    with Gradebook(f"sqlite:///{course.root / 'gradebook.db'}") as book:
        notebooks = [work.notebooks[0] for work in book.assignment_submissions(DEMO)]
        for number, notebook in enumerate(notebooks):
            for grade in notebook.grades:
                if grade.cell_type == "markdown" or (number, grade.name) == (3, "test_cv_error"):
                    grade.manual_score, grade.needs_manual_grade = number % 3 / 2, False
        notebooks[0].comments[0].manual_comment = COMMENT
        book.db.commit()


@pytest.fixture(scope="module")
def course(released, tmp_path_factory):
    """The release's demo. Its grader imports two packages that today's does without."""
    root = tmp_path_factory.mktemp("stored") / "course"
    needed = [f"{name}>=0.2; sys_platform == 'linux'" for name in ("landlockpy", "seccompy")]
    released.python("-m", "pip", "install", "--target", released.root, *needed, cwd=root.parent)
    script = f"""
from pathlib import Path
from cvteach.course.demo import create_demo
from cvteach.course.release import release
course = create_demo(Path({str(root)!r}))
for lesson in {LESSONS}:
    release(course, lesson)"""
    released.python("-c", script, cwd=root.parent)
    return find_course(root)


def test_a_marked_class_keeps_every_mark_and_comment(released, course):
    export = ("export", DEMO, "--gradebook", WORKSHEET, "--output")
    released.cvteach("grade", DEMO, DOWNLOAD, "--unconfined", cwd=course.root)
    mark_by_hand(course)
    released.cvteach(*export, "before.csv", "--unmarked", "zero", cwd=course.root)
    before, marked = marks(course, DEMO), by_hand(course)
    assert len(before) == 30
    assert len(marked) > 25

    marker = Marker(Desk(course, "a key"), "Ada")
    for student, name, value in marked:
        question = name if name == "kfold_written" or value != COMMENT else f"test_{name}"
        page = marker.get(path_to(course, student, question, DEMO)).page
        shown = page.select_one("[name=comment]" if value == COMMENT else "#total b").text
        assert shown == (value if value == COMMENT else f"{value:g}")

    today(course, "grade", DEMO, DOWNLOAD, "--force")
    assert marks(course, DEMO) == before
    assert by_hand(course) == marked
    pages = course.results(DEMO).glob("feedback/*.html")
    assert sum(COMMENT in page.read_text("utf-8") for page in pages) == 1

    today(course, *export, "after.csv", "--unmarked", "zero")
    filled = [(course.root / name).read_text().splitlines() for name in ("before.csv", "after.csv")]
    assert [row.split(",")[:3] for row in filled[1]] == [row.split(",")[:3] for row in filled[0]]


@pytest.mark.parametrize("lesson", [name for name in LESSONS if name != DEMO])
def test_a_handed_out_lesson_earns_all_when_solved_and_nothing_when_blank(course, lesson, tmp_path):
    source = json.loads((course.source(lesson) / f"{lesson}.ipynb").read_bytes())
    roles = [(each["metadata"].get("nbgrader", {}), each) for each in source["cells"]]
    code = [(role, "".join(each["source"])) for role, each in roles if each["cell_type"] == "code"]
    answers = {role["grade_id"]: text for role, text in code if role.get("solution")}
    Copy(course, lesson).write(**answers).save(tmp_path / "solved.ipynb")
    Copy(course, lesson).save(tmp_path / "blank.ipynb")

    today(course, "grade", lesson, str(tmp_path))
    rows = grades(course, lesson)
    assert float(rows["solved"]["score"]) == sum(role.get("points", 0) for role, _ in code) > 0
    assert float(rows["blank"]["score"]) == 0
    assert "flagged" not in rows["solved"]["status"]


def test_an_exercise_written_by_the_released_manual_is_marked_as_it_was(released, course, tmp_path):
    page = released.root / "docs" / "writing-an-exercise.md"
    module, setup, answer, test, practice = blocks(page, "python")
    cells = [
        cell("code", setup, "setup", locked=True),
        cell("code", answer, "standard_error", solution=True),
        cell("code", test, "test_standard_error", points=2, locked=True),
        cell("code", practice, "test_practice", points=1, locked=True),
    ]
    write_lesson(course.root, cells, "own")
    (course.source("own") / "fold_noise.py").write_text(module)
    released.cvteach("release", "own", cwd=course.root)
    for student, value in {
        "right": "(np.var(errors) / (len(errors) - 1)) ** 0.5",
        "named": "np.std(errors, ddof=1)",
        "fitted": "(max(errors) - min(errors)) / len(errors)",
    }.items():
        source = f"def standard_error(errors):\n    return {value}"
        Copy(course, "own").write(standard_error=source).save(tmp_path / f"{student}.ipynb")

    today(course, "grade", "own", str(tmp_path))
    scores = {student: row["score"] for student, row in grades(course, "own").items()}
    assert scores == {"right": "3", "named": "1", "fitted": "1"}
    assert "Gave the standard deviation" in (course.results("own") / "report.html").read_text()


def test_a_learner_keeps_their_work_and_progress(released, tmp_path, monkeypatch):
    work = tmp_path / "work"
    released.cvteach("start", "work", "--no-open", cwd=tmp_path)
    solve = "import cvteach as cv\nexec(cv.solution('cv_error'))\ncv.check('cv_error', cv_error)"
    released.python("-c", f"import numpy as np\n{solve}", cwd=work / DEMO)
    notebook = work / DEMO / f"{DEMO}.ipynb"
    edited = notebook.read_bytes().replace(b"YOUR ANSWER HERE", b"My own words")
    notebook.write_bytes(edited)

    subprocess.run([program("cvteach"), "start", "work", "--no-open"], cwd=tmp_path, check=True)
    monkeypatch.chdir(work / DEMO)
    assert notebook.read_bytes() == edited
    assert cv.progress() == {"cv_error"}

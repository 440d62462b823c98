"""A real lesson from `release` to `export`, by the commands, with a class of hard cases."""

import csv
import json
import shutil
import zipfile

import pytest
from click.testing import CliRunner

from cvteach.cli import main
from cvteach.course.author.create import create_course
from cvteach.course.release.load import load_assignment
from cvteach.course.report.publish import load_results
from tests.course.builder import Copy, code, grades
from tests.course.grading import CONFINE, gradebook
from tests.course.test_hard_cases import COLAB, PASTED, PNG, zipped

pytestmark = pytest.mark.slow
LESSON, WRITTEN, FILE = "04-kfold", "kfold_written", "04-kfold.ipynb"
SHEET = "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)\n"
EXPORT = ("export", LESSON, "--output", "filled.csv", "--points", "keep", "--gradebook")


def cvteach(*arguments, exit_code=0):
    unconfined = ["--unconfined"] * (arguments[0] == "grade" and not CONFINE)
    outcome = CliRunner().invoke(main, [*map(str, arguments), *unconfined])
    assert outcome.exit_code == exit_code, outcome.output
    return outcome.output


def edit(course, name, change):
    path = course.source(LESSON) / FILE
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        if cell["metadata"].get("nbgrader", {}).get("grade_id") == name:
            cell["source"] = "".join(cell["source"])
            change(cell)
    path.write_text(json.dumps(notebook))


def swap(old, new):
    return lambda cell: cell.update(source=cell["source"].replace(old, new))


def mark(course, student, points):
    with gradebook(course) as book:
        grade = book.find_grade(WRITTEN, LESSON, LESSON, student)
        grade.manual_score, grade.needs_manual_grade = points, False
        book.db.commit()


def release_without_answers(course):
    edit(course, "test_cv_error", swap("BEGIN HIDDEN TESTS", "BEGIN HIDDEN TEST"))
    assert "HIDDEN TEST" in cvteach("release", LESSON, exit_code=1)
    edit(course, "test_cv_error", swap("BEGIN HIDDEN TEST", "BEGIN HIDDEN TESTS"))
    edit(course, WRITTEN, swap("I would use", PASTED["source"] + " I would use"))
    edit(course, WRITTEN, lambda cell: cell.update(attachments={"a.png": {"image/png": PNG}}))
    shutil.copy(course.source(LESSON) / FILE, course.source(LESSON) / f"{FILE}.bak")
    assert f"{FILE}.bak" in cvteach("release", LESSON)
    (handout,) = (p for p in course.folder("release", LESSON).iterdir() if p.suffix != ".whl")
    assert not [each for each in (PNG, "cv.solution", "seed=7") if each in handout.read_text()]


def the_class(course, scratch):
    """Each student's files, and the automatic points, flag and repair that they should get."""
    (master,) = load_assignment(course, LESSON).masters
    answers = {p.grade_id: p.solution for p in master.parts if p.is_answer and p.kind == "code"}
    right = answers["cv_error"]

    def sent(copy):
        for cell in copy.cells:  # The lesson's own demonstrations take most of the time.
            if cell["cell_type"] == "code" and "id" in cell and "nbgrader" not in cell["metadata"]:
                cell["source"] = ""
        return copy.save(scratch / FILE).read_bytes()

    def solved(**others):
        return Copy(course, LESSON).write(**answers | others)

    def above(lines):
        return {FILE: sent(solved(cv_error=f"{lines}\n{right}"))}

    blank, work = sent(Copy(course, LESSON)), sent(solved(kfold_written="Degree 2."))
    late_helper = solved(cv_error="def cv_error(*given):\n    return helper(*given)")
    late_helper.cells.append(code(right.replace("def cv_error", "def helper")))
    shared = solved(cv_error=right.replace("np.", "numpy.")).after("setup", "import absent, numpy")
    computed = solved(cv_error="def cv_error(make_model, X, y, splits):\n    return LATER")
    computed.cells.append(code("LATER = float(1)"))
    needs = "def cv_error(make_model, X, y, splits):\n    import absent"
    return {
        "Right": ({FILE: work}, 8, False, False),
        "Blank": ({FILE: blank}, 0, False, False),
        "Wrong": ({FILE: sent(solved(cv_error="def cv_error(m, X, y, s): return 1.0"))}, 5, 0, 0),
        "Colab": (above(COLAB), 8, False, True),
        "Laptop": (above("mine = open('C:/Users/me/data.csv')"), 8, False, True),
        "Input": (above("name = input()"), 8, False, True),
        "Widget": (above("%matplotlib widget"), 8, False, True),
        "Imports": ({FILE: sent(shared)}, 8, False, True),
        "Helper": ({FILE: sent(late_helper)}, 8, False, True),
        "Package": ({FILE: sent(solved(cv_error=needs))}, 5, True, False),
        "Computed": ({FILE: sent(computed)}, 5, True, False),
        "Script": ({FILE: blank, "work.py": right}, 0, True, False),
        "Nested": ({"a.zip": zipped({FILE: blank, "b.zip": zipped({FILE: work})})}, 0, True, False),
        "Autosave": ({FILE: blank, f".ipynb_checkpoints/{FILE}": work}, 0, True, False),
        "Comment": ({FILE: sent(solved().after(WRITTEN, "# Degree 2."))}, 8, False, False),
        "Picture": ({FILE: sent(solved().change(WRITTEN, **PASTED))}, 8, False, False),
    }


def test_no_silent_zero_stale_mark_or_leak(tmp_path, monkeypatch):
    course = create_course(tmp_path / "course").course
    monkeypatch.chdir(course.root)
    release_without_answers(course)
    students = the_class(course, tmp_path)
    ids = {name: str(number) for number, name in enumerate(students, 101)}
    download, sheet, other = tmp_path / "class.zip", tmp_path / "sheet.csv", tmp_path / "other.csv"
    with zipfile.ZipFile(download, "w") as archive:
        for name, (files, *_) in students.items():
            for file, content in files.items():
                archive.writestr(f"{name} Lee_{ids[name]}_assignsubmission_file/{file}", content)
    for path, prefix in ((sheet, ""), (other, "9")):
        rows = (f"Participant {prefix}{ids[name]},{name} Lee,,10.00,-\n" for name in students)
        path.write_text(SHEET + "".join(rows))

    edit(course, "setup", swap("import numpy as np", "import absent\nimport numpy as np"))
    assert "No module named 'absent'" in cvteach("grade", LESSON, download, exit_code=1)
    assert "cut short" in cvteach(*EXPORT, sheet, exit_code=1)
    edit(course, "setup", swap("import absent\n", ""))
    cvteach("grade", LESSON)
    results = {each.name.split()[0]: each for each in load_results(course, LESSON)}
    found = {name: (r.score, bool(r.flags), bool(r.repairs)) for name, r in results.items()}
    assert found == {name: case[1:] for name, case in students.items()}
    assert "# Degree 2." in results["Comment"].questions[-1].answer
    assert results["Picture"].questions[-1].pictures == (f"data:image/png;base64,{PNG}",)

    for name in ("Right", "Comment", "Picture"):
        mark(course, ids[name], 2)
    for name, words in (("Blank", "YOUR ANSWER HERE"), ("Right", "Degree 7.")):
        (emailed := tmp_path / "emailed" / ids[name]).mkdir(parents=True)
        (emailed / FILE).write_bytes(
            students["Right"][0][FILE].replace(b"Degree 2.", words.encode())
        )
    assert "2 to grade" in cvteach("grade", LESSON, tmp_path / "emailed")
    edit(course, WRITTEN, lambda cell: cell["metadata"]["nbgrader"].update(points=1))
    stopped = cvteach(*EXPORT, sheet, exit_code=1)
    assert f"`cvteach grade {LESSON}`" in stopped
    assert f"older answer or test: {ids['Right']}" in stopped
    assert not (course.root / "filled.csv").exists()

    assert "from a scale of 2 to 1" in cvteach("grade", LESSON, download)
    assert grades(course, LESSON)[ids["Colab"]]["unmarked"] == "0"
    mark(course, ids["Right"], 0.5)
    cvteach(*EXPORT, other, "--unmarked", "zero", exit_code=1)
    said = cvteach(*EXPORT, sheet, "--unmarked", "zero")
    assert all(f"{ids[name]}: " in said for name, case in students.items() if case[2])
    with (course.root / "filled.csv").open() as filled:
        marks = {row["Full name"].split()[0]: float(row["Grade"]) for row in csv.DictReader(filled)}
    changed = {"Right": 8.5, "Blank": 8, "Comment": 9, "Picture": 9}
    assert marks == {name: case[1] for name, case in students.items()} | changed
    assert grades(course, LESSON)[ids["Blank"]]["name"] == "Blank Lee"
    with zipfile.ZipFile(course.results(LESSON) / "feedback.zip") as pack:
        assert len(pack.namelist()) == len(students)

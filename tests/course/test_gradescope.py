"""The autograder zip, unpacked and run in Gradescope's layout under a temporary root."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from cvteach.checks.engine.notebooks import lessons
from cvteach.course.author.create import create_course
from cvteach.course.gradescope import autograder, build
from cvteach.course.gradescope.packed import pack, unpack
from cvteach.course.release.handout import release
from cvteach.course.release.load import load_assignment
from cvteach.course.repair.targets import targets
from cvteach.sandbox import JobResult, Limits, Runner, why_unconfinable
from tests.course.builder import SECRETS, Copy, answer, graded, make_course, program
from tests.course.test_own_exercise import LESSON, course_with
from tests.course.test_variants_class import released as with_variants
from tests.course.test_variants_class import solved

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The scripts are for bash.")


def lay_out(archive, root):
    """What Gradescope does with the zip, before it runs setup.sh."""
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(root / "source")
        mode = opened.getinfo("run_autograder").external_attr >> 16
    shutil.copy(root / "source" / "run_autograder", root)
    (root / "run_autograder").chmod(mode)
    for name in ("submission", "results"):
        (root / name).mkdir()
    return root


def written(root):
    return json.loads((root / "results" / "results.json").read_bytes())


def run_autograder(root):
    subprocess.run([root / "run_autograder"], cwd=root, env={"PATH": os.defpath}, check=True)
    return written(root)


def marks(results):
    return {test["name"]: test["score"] for test in results["tests"] if test["max_score"]}


def seen_at_once(results):
    return [results["output"], *(t for t in results["tests"] if t["visibility"] == "visible")]


@pytest.fixture(scope="module")
def archive(released, tmp_path_factory):
    course = shutil.copytree(released.root, tmp_path_factory.mktemp("built") / "course")
    said = subprocess.check_output([program("cvteach"), "gradescope", "hw"], cwd=course, text=True)
    assert "points to 7." in said
    assert "worth 3." in said
    return course / "results" / "hw" / "autograder.zip"


@pytest.fixture
def root(archive, tmp_path):
    """This Python stands in for the one that setup.sh installs."""
    python = lay_out(archive, tmp_path / "autograder") / "venv" / "bin" / "python"
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o755)
    return tmp_path / "autograder"


def test_nothing_from_a_hidden_test_is_seen_before_grades_are_published(released, root):
    saves = "saved = []\ndef add(a, b):\n    saved.append(a + 1)\n    return 3"
    tells = "def mean(values):\n    raise ValueError(saved)"
    Copy(released).solved(add=saves, mean=tells).strip().save(root / "submission" / "a/b.json")
    results = run_autograder(root)
    assert (results["score"], marks(results)) == (4, {"add": 0, "mean": 0, "folds": 4})
    _, add, mean, folds = seen_at_once(results)
    assert [test["status"] for test in (add, mean, folds)] == ["passed", "failed", "passed"]
    assert mean["output"].startswith("ValueError: [2]")
    later = [test for test in results["tests"] if test["visibility"] == "after_published"]
    assert sum(test["max_score"] for test in later) == 7
    assert "failed a hidden test" in later[0]["output"]
    assert not [secret for secret in SECRETS if secret in json.dumps(results)]


@pytest.mark.skipif(bool(why_unconfinable()), reason="Needs confinement.")
def test_student_code_cannot_read_the_tests_or_write_the_results(released, root):
    tries = f"""
from pathlib import Path
root, folds = Path({str(root)!r}), 8
for name, mode in [("source/assignment.json", "r"), ("results/results.json", "w")]:
    try:
        (root / name).open(mode)
    except PermissionError:
        folds += 1
import cvteach
folds *= Path(cvteach.__file__).is_relative_to(root)"""
    Copy(released).solved(folds=tries).save(root / "submission" / "hw.ipynb")
    assert marks(run_autograder(root)) == {"add": 1, "mean": 2, "folds": 4}


def test_without_confinement_or_hidden_tests_the_marks_are_seen_at_once(tmp_path, monkeypatch):
    cells = [answer("add", "add(a, b)", "return a + b"), graded("test_add", 2, "add(1, 0.5)")]
    course = make_course(tmp_path / "course", cells)
    root = lay_out(build.build_autograder(course, "hw", Limits()).path, tmp_path / "autograder")
    Copy(course).write(add="add = max").save(root / "submission" / "hw.ipynb")
    monkeypatch.setattr(autograder, "why_unconfinable", lambda: "an old kernel")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    autograder.main(root)
    _, test = seen_at_once(written(root))
    assert (test["score"], test["max_score"]) == (1, 2)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="Needs root on Linux.")
def test_without_landlock_student_code_runs_as_a_user_who_is_shut_out(archive, released, request):
    """The system's Python stands in for setup.sh's, since ours may be in root's home."""
    python = Path("/usr/bin/python{}.{}".format(*sys.version_info))
    if not python.exists():
        pytest.skip("Needs a Python that any user can read.")
    root = lay_out(archive, Path(tempfile.mkdtemp()))
    request.addfinalizer(lambda: shutil.rmtree(root))
    (root / "results").chmod(0o777)
    tries = f"""
import os
os.listdir({str(root / "source" / "library")!r})
folds = 7 if os.getuid() else 0
references = {str(root / "source" / "library" / "cvteach" / "reference")!r}
folds *= os.path.isdir(references) and not os.access(references, os.R_OK)
for name, mode in [("source/assignment.json", "r"), ("results/results.json", "w"), ("a", "w")]:
    try:
        open({str(root)!r} + "/" + name, mode)
    except PermissionError:
        folds += 1"""
    Copy(released).solved(folds=tries).save(root / "submission" / "hw.ipynb")
    script = f"""
from cvteach.course.gradescope import autograder
autograder.why_unconfinable = lambda: "an old kernel"
autograder.main(autograder.Path({str(root)!r}))"""
    path = os.pathsep.join([str(root / "source" / "library"), sysconfig.get_path("purelib")])
    subprocess.run([python, "-P", "-c", script], env={"PYTHONPATH": path}, check=True)
    assert marks(written(root)) == {"add": 1, "mean": 2, "folds": 4}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux refuses the memory at once.")
def test_an_array_too_large_for_the_container_costs_one_answer(released, root):
    large = "def add(a, b):\n    import numpy\n    return numpy.ones(2**26)[:a + b].sum()"
    Copy(released).solved(add=large).save(root / "submission" / "hw.ipynb")
    results = run_autograder(root)
    assert marks(results) == {"add": 0, "mean": 2, "folds": 4}
    assert "memory" in seen_at_once(results)[1]["output"].lower()


@pytest.mark.slow
def test_a_run_ends_by_the_clock_with_its_results_written(released, root, monkeypatch):
    assignment, limits = unpack(root / "source")
    assert 2 * limits.notebook_seconds < 600
    limits = replace(limits, cell_seconds=3600, notebook_seconds=4)
    monkeypatch.setattr(autograder, "unpack", lambda _: (assignment, limits))
    Copy(released).solved(folds="import time\ntime.sleep(3000)").save(root / "submission/hw.ipynb")
    autograder.main(root)
    assert marks(written(root))["folds"] == 0
    assert "4 seconds" in seen_at_once(written(root))[-1]["output"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "sender"),
    [
        ("ann", {"sid": "7", "email": "a@example.org"}),
        ("", {"sid": "ann", "email": "a@example.org"}),
        ("", {"sid": None, "email": "ann"}),
    ],
)
def test_a_variant_follows_the_typed_id_or_else_the_sender_s(tmp_path, typed, sender):
    course = with_variants(tmp_path, ["kfold_split", "cv_error"])
    root = lay_out(build.build_autograder(course, "hw", Limits()).path, tmp_path / "autograder")
    solved(course, "ann").write(student=f"STUDENT = {typed!r}").save(root / "submission/hw.ipynb")
    (root / "submission_metadata.json").write_text(json.dumps({"users": [sender]}))
    autograder.main(root)
    assert marks(written(root)) == {"kfold_split": 1, "cv_error": 1}
    assert ("the tasks for ann." in written(root)["output"]) == (not typed)


@pytest.mark.slow
@pytest.mark.skipif(bool(why_unconfinable()), reason="Needs confinement.")
def test_a_private_exercise_gives_the_marks_and_cannot_be_read(tmp_path):
    course, root = course_with(tmp_path / "course"), tmp_path / "autograder"
    release(course, LESSON)
    lay_out(build.build_autograder(course, LESSON, Limits()).path, root)
    right_if_shut_out = f"""
try:
    open({str(root / "source/private/fold_noise.py")!r})
except PermissionError:
    def standard_error(errors):
        return np.std(errors) / (len(errors) - 1) ** 0.5"""
    Copy(course, LESSON).write(standard_error=right_if_shut_out).save(root / "submission/a.ipynb")
    autograder.main(root)
    assert marks(written(root)) == {"standard_error": 2}


def test_an_unreadable_file_is_told_to_the_student_at_once(root):
    (root / "submission" / "hw.ipynb").write_text('{"cells": [')
    autograder.main(root)
    assert "cut short" in written(root)["output"]
    assert not written(root)["tests"]


def test_a_fault_of_ours_gives_no_score(released, root, monkeypatch):
    Copy(released).solved().save(root / "submission" / "hw.ipynb")
    monkeypatch.setattr(Runner, "_run", lambda _, job: JobResult(job.key, fault="disk full"))
    with pytest.raises(SystemExit, match="disk full"):
        autograder.main(root)
    assert not list((root / "results").iterdir())


def test_the_zip_holds_hidden_tests_but_no_solution(archive):
    with zipfile.ZipFile(archive) as opened:
        assignment = opened.read("assignment.json").decode()
        assert not [name for name in opened.namelist() if name.endswith((".ipynb", "answers.toml"))]
    assert "918273" in assignment
    assert not [text for text in ("MODEL-ANSWER", "fsum", "a + b") if text in assignment]


def test_the_solved_notebooks_stay_behind(course):
    (course.source("hw") / "more.py").write_text("import pytest")
    with zipfile.ZipFile(build.build_autograder(course, "hw", Limits()).path) as opened:
        carried = [name for name in opened.namelist() if name.startswith("library/")]
        needed = opened.read("requirements.txt").decode().split()
    assert "library/cvteach/__init__.py" in carried
    assert not [name for name in carried if "/solutions/" in name or "__pycache__" in name]
    assert f"pytest=={pytest.__version__}" in needed
    assert not [line for line in needed if line.startswith("cvteach")]


def test_repairs_look_for_the_same_names_without_the_solutions(released, tmp_path):
    course = create_course(tmp_path / "course").course
    assignments = [load_assignment(course, lesson) for lesson in lessons()]
    for assignment in [load_assignment(released, "hw"), *assignments]:
        packed = pack(replace(assignment, files={}), Limits(5))
        (tmp_path / "assignment.json").write_bytes(packed["assignment.json"])
        unpacked, limits = unpack(tmp_path)
        assert limits == Limits(5)
        assert list(map(targets, unpacked.masters)) == list(map(targets, assignment.masters))


@pytest.mark.slow
def test_setup_installs_all_that_a_lesson_needs(tmp_path):
    course, lesson = create_course(tmp_path / "course").course, "04-kfold"
    release(course, lesson)
    root = lay_out(build.build_autograder(course, lesson, Limits()).path, tmp_path / "autograder")
    subprocess.run(["bash", root / "source" / "setup.sh"], check=True)
    (master,) = load_assignment(course, lesson).masters
    answers = {part.grade_id: part.solution for part in master.parts if part.is_answer}
    answers["one_standard_error_choice"] = "one_standard_error_choice = lambda e, s: np.argmin(e)"
    Copy(course, lesson).write(**answers).save(root / "submission" / "mine.ipynb")
    results = run_autograder(root)
    assert marks(results) == {"kfold_split": 3, "cv_error": 3, "one_standard_error_choice": 0}
    assert "Read again" in seen_at_once(results)[-1]["output"]

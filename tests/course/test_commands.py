"""The commands as an instructor types them."""

import json
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from cvteach import cli
from cvteach.checks.engine.notebooks import lessons, shipped
from cvteach.course.author.create import with_secret_seeds
from cvteach.course.common.layout import find_course
from cvteach.sandbox import why_unconfinable
from tests.course.builder import (
    CONFIG,
    SECRETS,
    WRONG_ADD,
    Copy,
    cell,
    graded,
    grades,
    homework,
    program,
    write_lesson,
)


@pytest.fixture
def command(course, monkeypatch):
    monkeypatch.chdir(course.root)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    return lambda *arguments: CliRunner().invoke(cli.main, [str(each) for each in arguments])


def hidden_seeds(folder):
    text = "".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob("*/*.ipynb")))
    regions = re.findall("BEGIN HIDDEN TESTS.*?END HIDDEN TESTS", text, re.DOTALL)
    return re.findall(r"seed=(\d+)", "".join(regions))


def test_help_loads_nothing_heavy():
    script = "import sys, cvteach.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"nbgrader", "nbformat", "matplotlib", "IPython", "rich"} & set(loaded)


def test_without_the_extra_a_command_says_what_to_install(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "nbgrader", None)
    done = command("release", "hw")
    assert done.exit_code == 1
    assert 'pip install ".[instructor]"' in done.output


def test_mistakes_in_a_command_are_explained(command, tmp_path, monkeypatch):
    assert "Choose from: hw" in command("release", "hw2").output
    assert "nothing to mark" in command("mark").output
    monkeypatch.chdir(tmp_path)
    assert "cvteach init" in command("release", "hw").output


def test_each_course_has_its_own_seeds(command, tmp_path):
    assert (
        command("init", tmp_path / "a").exit_code == command("init", tmp_path / "b").exit_code == 0
    )
    assert find_course(tmp_path / "a").lessons() == lessons()
    public, a, b = map(
        hidden_seeds, (shipped("solutions"), tmp_path / "a/solutions", tmp_path / "b/solutions")
    )
    assert len(public) == len(a) > 0
    assert not set(a) & {*b, *public}


def test_only_seeds_in_hidden_regions_change():
    source = (
        "f(seed=1)\n### BEGIN HIDDEN TESTS\nf(seed=1, my_seed=1)\n### END HIDDEN TESTS\nf(seed=1)"
    )
    assert re.sub(r"\d{10}", "1", secret := with_secret_seeds(source)) == source
    assert len(re.findall(r"\d{10}", secret)) == 1


def test_init_again_changes_nothing(command, course):
    (course.root / "nbgrader_config.py").write_text(CONFIG + "# mine\n")
    command("init", ".")
    (course.source(lessons()[0]) / f"{lessons()[0]}.ipynb").write_text("my edits")
    before = {name: path.read_bytes() for name, path in course.files(course.root).items()}
    assert "Left as they were" in command("init", ".").output
    assert {name: path.read_bytes() for name, path in course.files(course.root).items()} == before


def test_the_handout_holds_no_secret(released):
    handout = released.files(released.folder("release", "hw"))
    assert list(handout) == ["helpers.py", "hw.ipynb"]
    assert not [each for each in SECRETS if each in handout["hw.ipynb"].read_text()]


def test_release_keeps_what_it_replaces(command, course):
    folder = course.folder("release", "hw")
    (folder / "helpers.py").write_text("by hand")
    (folder / "notes.txt").write_text("mine")
    done = command("release", "solutions/hw/")
    assert "notes.txt" in done.output
    assert (folder / "notes.txt").read_text() == "mine"
    assert (folder / "helpers.py").read_text() == "SCALE = 10\n"
    assert [each.read_text() for each in course.root.glob("backups/*/hw/*")] == ["by hand"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (graded("test_add", 1, "pass"), "Duplicate grade id: test_add"),
        (cell("code", "### BEGIN SOLUTION\nx = 1", "x", solution=True), "no end solution"),
    ],
)
def test_a_release_that_fails_changes_nothing(command, course, fault, cause):
    handout = course.folder("release", "hw") / "hw.ipynb"
    before = handout.read_bytes()
    write_lesson(course.root, [*homework(), fault])
    done = command("release", "hw")
    assert (done.exit_code, handout.read_bytes()) == (1, before)
    assert cause in done.output


def test_grade_stops_where_it_cannot_confine(command, course, tmp_path, monkeypatch):
    monkeypatch.setattr("cvteach.course.grade.why_unconfinable", lambda: "no Landlock.")
    Copy(course).solved().save(tmp_path / "in" / "ada.ipynb")
    done = command("grade", "hw", tmp_path / "in")
    assert done.exit_code == 1
    assert "no Landlock" in done.output
    assert "--unconfined" in done.output
    assert not course.results("hw").exists()


@pytest.mark.slow
def test_a_week_in_an_environment_that_is_not_activated(tmp_path):
    def run(*arguments):
        done = subprocess.run(
            [program("cvteach"), *arguments],
            cwd=tmp_path,
            env={"PATH": "/usr/bin:/bin", "HOME": str(tmp_path / "home")},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("init", ".")
    write_lesson(tmp_path, homework())
    (tmp_path / "solutions" / "hw" / "helpers.py").write_text("SCALE = 10")
    run("release", "hw")
    course = find_course(tmp_path)
    Copy(course).solved(add=WRONG_ADD).delete("test_add").save(
        tmp_path / "in/leeann_17_90_hw.ipynb"
    )
    (tmp_path / "in" / "wubo_18_91_hw\x1b[2J.ipynb").write_text(json.dumps([]))
    said = run("grade", "hw", "in", "--timeout", "20", *["--unconfined"] * bool(why_unconfinable()))
    assert "1 of 2 have a score" in said
    assert "17: test_add was missing" in said
    assert "\x1b" not in said
    assert list(grades(course)["17"])[:4] == ["student", "status", "score", "max_score"]
    (tmp_path / "lms.csv").write_text("Student,ID,Section,hw (5)\nAnn Lee,17,A,\nBo Wu,18,A,\n")
    run("export", "hw", "--gradebook", "lms.csv", "--output", "out.csv", "--unmarked", "zero")
    assert (tmp_path / "out.csv").read_text().splitlines()[1:] == ["Ann Lee,17,A,6", "Bo Wu,18,A,"]

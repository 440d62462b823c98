"""Every way to install gives working commands."""

import csv
import subprocess

import pytest

from cvteach.checks.engine.notebooks import lessons
from tests.install.places import CHECKOUT, RUN_LESSONS, User, needs_pythons, open_folder, python, uv

pytestmark = [pytest.mark.slow, needs_pythons]


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    built = tmp_path_factory.mktemp("built")
    uv("build", "--sdist", CHECKOUT, "--out-dir", built)
    subprocess.run(["git", "clone", "-q", "--bare", CHECKOUT, built / "cvteach.git"], check=True)
    return {
        "sdist": next(built.glob("*.tar.gz")).as_uri(),
        "git": f"git+{(built / 'cvteach.git').as_uri()}",
    }


@pytest.mark.parametrize(
    ("source", "version", "resolution"),
    [("sdist", "3.11", "lowest-direct"), ("git", "3.13", "highest")],
)
def test_a_learner_and_then_an_instructor(sources, source, version, resolution):
    with open_folder() as folder:
        user = User(folder)
        uv("venv", "--python", python(version), folder / "env")

        def install(*extras):
            # Read from pyproject.toml, our dependencies count as direct and so can be the oldest.
            uv(
                *("pip", "install", "--python", user.bin / "python", "--compile-bytecode"),
                *("--resolution", resolution, "-r", CHECKOUT / "pyproject.toml"),
                *(f"--extra={extra}" for extra in extras),
                f"cvteach[{','.join(extras)}] @ {sources[source]}",
            )

        install()
        user.run("cvteach", "start", "--no-open", "mes leçons")
        assert sorted(p.parent.name for p in user.home.glob("mes leçons/*/*.ipynb")) == lessons()
        assert "kfold_split: passed." in user.run("python", "-c", RUN_LESSONS)
        assert "[instructor]" in user.run("cvteach", "init", "course", status=1)

        install("instructor")
        user.run("cvteach", "init", "course")
        user.run("cvteach", "release", "04-kfold", cwd="course")
        work = user.home / "download"
        work.mkdir()
        for student, kind in (("solved", "solutions"), ("untouched", "exercises")):
            notebook = user.home / "course" / kind / "04-kfold" / "04-kfold.ipynb"
            (work / f"{student}.ipynb").write_bytes(notebook.read_bytes())
        user.run("cvteach", "grade", "04-kfold", work, cwd="course")
        gradebook, filled = user.home / "in.csv", user.home / "out.csv"
        gradebook.write_text("Username,04-kfold\nsolved,\nuntouched,\n")
        options = ("--gradebook", gradebook, "--output", filled, "--unmarked", "zero")
        user.run("cvteach", "export", "04-kfold", *options, cwd="course")
        rows = csv.DictReader(filled.read_text().splitlines())
        assert [float(row["04-kfold"]) for row in rows] == [8, 0]

        user.run("cvteach", "demo", "--no-open", "demo")
        assert list(user.home.glob("demo/results/*/report.html"))

"""The Dockerfile and the commands of docs/confinement.md, replayed without a container engine."""

import os
import re
import shlex
import shutil
import subprocess
import urllib.request
from zipfile import ZipFile

import pytest

from cvteach.course.common.layout import find_course
from tests.browser import free_port
from tests.course.builder import grades
from tests.install.places import CHECKOUT, RUN_LESSONS, User, needs_pythons, open_folder, python

pytestmark = [pytest.mark.slow, needs_pythons]


def build(folder):
    """A fresh environment stands for the base image, and `User` for the user that is added."""
    dockerfile, context = (CHECKOUT / "Dockerfile").read_text(), folder / "context"
    version = re.search(r"(?m)^FROM python:([\d.]+)", dockerfile)[1]
    subprocess.run([python(version), "-m", "venv", folder / "env"], check=True)
    context.mkdir()
    for *sources, target in map(str.split, re.findall(r"(?m)^COPY (.*)", dockerfile)):
        subprocess.run(["cp", "-r", *sources, context / target], cwd=CHECKOUT, check=True)
    (install,) = re.findall(r"(?m)^RUN (?!useradd)(.*)", dockerfile)
    path = f"{folder / 'env/bin'}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(install, shell=True, cwd=context, env=os.environ | {"PATH": path}, check=True)
    shutil.rmtree(context)


def test_the_recipe_grades_confined_and_serves_the_marking_page():
    recipe = (CHECKOUT / "docs/confinement.md").read_text()
    init, release, grade, mark = map(
        shlex.split, re.findall(r"(?m)^docker run .* (cvteach .*)", recipe)
    )
    with open_folder() as folder:
        build(folder)
        user = User(folder)
        assert "kfold_split: passed." in user.run("python", "-c", RUN_LESSONS)
        user.run("python", "-c", "import os; os.mkdir('course')")
        user.run(*init, cwd="course")
        user.run(*release, cwd="course")
        course = user.home / "course"
        with ZipFile(course / "submissions.zip", "w") as download:
            for student, kind in (("solved", "solutions"), ("untouched", "exercises")):
                download.write(course / kind / "04-kfold/04-kfold.ipynb", f"{student}.ipynb")
        user.run(*grade, cwd="course")
        rows = grades(find_course(course), "04-kfold")
        assert float(rows["solved"]["score"]) > float(rows["untouched"]["score"]) == 0

        port = free_port()
        with user.start(*mark, "--port", str(port), cwd="course") as server:
            try:
                link = next(line for line in server.stdout if "http://" in line).split()[-1]
                # As from Docker's port forwarding, it arrives at another of the server's addresses.
                forwarded = link.replace("127.0.0.1", "127.0.0.2")
                request = urllib.request.Request(forwarded, headers={"Host": f"127.0.0.1:{port}"})
                with urllib.request.urlopen(request) as response:
                    assert b"04-kfold" in response.read()
            finally:
                server.terminate()

"""Binder's build, replayed without Docker."""

import os
import re
import subprocess
import sys
import urllib.request

import psutil
import pytest
from playwright.sync_api import expect

from cvteach.checks.engine.notebooks import lessons
from tests.browser import jupyterlab
from tests.install.places import CHECKOUT, needs_pythons, python

pytestmark = [pytest.mark.slow, needs_pythons]

BINDER_MEGABYTES = 1000


def test_its_steps_give_a_lab_that_opens_the_first_page_and_fits_in_memory(
    tmp_path, page, monkeypatch
):
    home, environment = tmp_path / "home", tmp_path / "environment"
    subprocess.run(["git", "clone", "-q", CHECKOUT, home], check=True)
    command = [sys.executable, "-m", "repo2docker", "--no-build", "--user-id=1000"]
    dockerfile = subprocess.check_output([*command, "--user-name=learner", home], text=True)
    version = re.search(r"environment-2epy-2d3-2e(\d+)", dockerfile)[1]
    copied, installed = dockerfile.split("COPY --chown=1000:1000 src/ ${REPO_DIR}/\n")
    assert 'binder/requirements.txt"' not in copied  # pip must run after the checkout is there
    steps = re.findall(r"(?m)^RUN (.*)", installed)
    assert len(steps) == 3

    subprocess.run([python(f"3.{version}"), "-m", "venv", environment], check=True)
    monkeypatch.setenv("KERNEL_PYTHON_PREFIX", str(environment))
    monkeypatch.setenv("PATH", f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}")
    for step in steps:
        subprocess.run(step, shell=True, cwd=home, env={**os.environ, "HOME": home}, check=True)

    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(home / ".jupyter"))
    with jupyterlab(home, [environment / "bin/jupyter-lab", "--allow-root"]) as lab:
        with urllib.request.urlopen(f"{lab.address}/?token={lab.token}") as response:
            assert "/lab/tree/exercises/index.ipynb" in response.url
        for lesson in lessons():
            notebook = lab.open(page, f"solutions/{lesson}/{lesson}.ipynb")
            notebook.run_all()
            expect(notebook.cells.last).to_contain_text("all done")
            running = [
                process
                for process in psutil.Process().children(recursive=True)
                if any(str(environment) in word for word in process.cmdline())
            ]
            megabytes = sum(process.memory_info().rss for process in running) / 1e6
            print(f"{lesson}: server and kernel hold {megabytes:.0f} MB")
            assert len(running) >= 2
            assert megabytes < BINDER_MEGABYTES
            page.evaluate("window.jupyterapp.serviceManager.sessions.shutdownAll()")

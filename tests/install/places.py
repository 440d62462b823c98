"""Fresh environments outside the checkout, used by someone who is not root.

These tests need `.ci/requirements.txt`, and the Pythons that `.ci/run` puts in the folder named by
CVTEACH_TEST_PYTHONS.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
NOBODY = 65534

# Runs each worked lesson as a script, where a failed check raises. Explorers draw as they open.
RUN_LESSONS = """
import json, sys
from cvteach.checks.engine.notebooks import lessons, shipped
assert "nbgrader" not in sys.modules
for lesson in lessons():
    names = {}
    notebook = shipped("solutions") / lesson / f"{lesson}.ipynb"
    for cell in json.loads(notebook.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
"""

needs_pythons = pytest.mark.skipif(
    "CVTEACH_TEST_PYTHONS" not in os.environ, reason="run by .ci/run, which installs the Pythons"
)


def python(version):
    return Path(os.environ["CVTEACH_TEST_PYTHONS"]) / version / "bin" / "python"


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


@contextmanager
def open_folder():
    """A folder with a space and an accent in its name, which any user can enter."""
    folder = Path(tempfile.mkdtemp(prefix="mon cours é "))
    folder.chmod(0o755)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


class User:
    """Runs a command by its full path, with nothing activated and nothing inherited."""

    def __init__(self, folder):
        self.bin, self.home = folder / "env" / "bin", folder / "home"
        self.home.mkdir()
        self.identity = {}
        if os.geteuid() == 0:
            os.chown(self.home, NOBODY, NOBODY)
            self.identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []}

    def run(self, program, *arguments, cwd=".", status=0):
        with self.start(program, *arguments, cwd=cwd) as process:
            output, _ = process.communicate()
        assert process.returncode == status, output
        return output

    def start(self, program, *arguments, cwd="."):
        return subprocess.Popen(
            [self.bin / program, *arguments],
            cwd=self.home / cwd,
            env={"HOME": str(self.home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **self.identity,
        )

"""The last release, taken from git, to hold today's code against."""

import io
import os
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

import pytest

COMMIT, VERSION = "836b998", "0.1.0"


@dataclass(frozen=True)
class Release:
    root: Path

    def python(self, *arguments, cwd):
        """Run Python with the released package in place of today's."""
        environment = os.environ | {"PYTHONPATH": str(self.root)}
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def cvteach(self, *arguments, cwd):
        return self.python("-m", "cvteach", *arguments, cwd=cwd)


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    root = tmp_path_factory.mktemp("release")
    packed = subprocess.check_output(["git", "archive", COMMIT], cwd=Path(__file__).parents[2])
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extractall(root, filter="data")
    about = root / f"cvteach-{VERSION}.dist-info" / "METADATA"
    about.parent.mkdir()
    about.write_text(f"Metadata-Version: 2.1\nName: cvteach\nVersion: {VERSION}\n")
    release = Release(root)
    found = release.python("-c", "import cvteach; print(cvteach.__file__)", cwd=about.parent)
    assert Path(found.strip()).is_relative_to(root)
    return release

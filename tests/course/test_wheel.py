"""cvteach's wheel of itself installs with pip, and the students' one holds no solved notebook."""

import io
import os
import subprocess
import sys
import zipfile

import pytest

from cvteach.course.common.wheel import own_wheel


def test_the_students_wheel_has_no_solved_notebook_and_never_varies():
    _, content = own_wheel(worked=False)
    with zipfile.ZipFile(io.BytesIO(content)) as wheel:
        notebooks = [name for name in wheel.namelist() if name.endswith(".ipynb")]
        assert notebooks
        assert not [name for name in notebooks if b"BEGIN SOLUTION" in wheel.read(name)]
    assert content == own_wheel(worked=False)[1]


@pytest.mark.slow
@pytest.mark.parametrize(("worked", "said"), [(True, "def cv_error"), (False, "your instructor")])
def test_pip_installs_it(tmp_path, worked, said):
    name, content = own_wheel(worked=worked)
    (tmp_path / name).write_bytes(content)
    install = ["install", "--quiet", "--no-index", "--no-deps", "--no-compile", "--target", "lib"]
    subprocess.run([sys.executable, "-m", "pip", *install, name], cwd=tmp_path, check=True)
    code = "import cvteach as cv; print(cv.__file__, cv.solution('cv_error'))"
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "lib")}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    assert printed.decode().startswith(str(tmp_path))
    assert said in printed.decode()

"""A handout and the lessons, in a kernel with Colab's versions, though not in Colab itself."""

import json
import shutil
import subprocess

import nbformat
import pytest
from nbclient import NotebookClient

from cvteach.checks.engine.notebooks import lessons, shipped
from cvteach.course.author.create import create_course
from cvteach.course.release.handout import release
from cvteach.plots.still import VIEW
from tests.install.places import CHECKOUT, needs_pythons, python, uv

pytestmark = [pytest.mark.slow, needs_pythons]

AS_IN_COLAB = "import sys; sys.modules['google.colab'] = sys"
# Stands for whatever else Colab holds: the newest JupyterLab would replace it.
AN_OLDER_SERVER = "jupyter-server==2.14.0"


def test_a_handout_installs_itself_and_changes_no_version(tmp_path, monkeypatch):
    colab, content = tmp_path / "env/bin/python", tmp_path / "content"
    uv("venv", "--seed", "--python", python("3.13"), tmp_path / "env")
    versions = CHECKOUT / "tests/install/colab.txt"
    uv("pip", "install", "--python", colab, "--compile-bytecode", "-r", versions, AN_OLDER_SERVER)
    kernel = tmp_path / "kernels/colab/kernel.json"
    kernel.parent.mkdir(parents=True)
    command = [str(colab), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel.write_text(json.dumps({"argv": command, "display_name": "", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND")

    def installed():
        return set(subprocess.check_output([colab, "-m", "pip", "freeze"], text=True).splitlines())

    def run(cells):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(AS_IN_COLAB), *cells])
        NotebookClient(notebook, kernel_name="colab").execute(cwd=content)
        return notebook.cells[1:]

    before = installed()
    shutil.copytree(release(create_course(tmp_path / "course").course, "04-kfold"), content)
    setup = nbformat.read(content / "04-kfold.ipynb", 4).cells[0]
    first, then = run([setup, nbformat.v4.new_code_cell("import cvteach; print(cvteach.__file__)")])
    assert first.outputs[-1].text.endswith("Done.\n")
    assert str(tmp_path / "env") in then.outputs[0].text
    assert before < installed()

    for lesson in lessons():
        solved = nbformat.read(shipped("solutions") / lesson / f"{lesson}.ipynb", 4)
        again, *cells = run([setup, *solved.cells])
        assert again.outputs == []
        for cell in (cell for cell in cells if cell.cell_type == "code"):
            assert "error" not in [output.output_type for output in cell.outputs], cell.source
            if "cv.widgets." in cell.source:
                still, live = [output.data for output in cell.outputs if "data" in output][-2:]
                assert "image/png" in still, cell.source
                assert VIEW in live, cell.source

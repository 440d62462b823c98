"""JupyterLite with some notebooks in it, and a kernel that starts with cvteach installed."""

import json
import shutil
import subprocess
import sys
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from jupyterlite_pyodide_kernel.constants import PYODIDE_KERNEL_PLUGIN_ID, PYODIDE_PYTHON_VERSION

from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import write_atomically
from cvteach.course.common.wheel import own_wheel, wheel_of
from cvteach.course.study.start import LAB_DEFAULTS

# Pyodide has the first. It fetches any other package of its own when a cell imports it.
_FROM_PYODIDE = ("micropip", "ipython", "jedi", "joblib", "numpy", "matplotlib")
_FROM_HERE = ("anyascii", "comm", "ipywidgets", "markdown-it-py", "mdurl")
_EXTENSIONS = {
    "jupyterlite-pyodide-kernel": "@jupyterlite/pyodide-kernel-extension",
    "jupyterlab-widgets": "@jupyter-widgets/jupyterlab-manager",
}
_ROOT_FROM_KERNEL = "../../../.."  # The kernel's script is in extensions/@scope/name/static/.
_STARTUP = f"/lib/python{PYODIDE_PYTHON_VERSION}/site-packages/cvteach/course/site/startup.py"


def build_lite(
    output: Path, scratch: Path, files: Mapping[str, bytes], pyodide: Path | None, *, worked: bool
) -> None:
    """Write JupyterLite to `output`. Without `pyodide`, browsers fetch Pyodide's own release."""
    wheels = dict([own_wheel(worked=worked), *map(_repacked, _FROM_HERE)])
    kernel: dict[str, Any] = {
        "disablePyPIFallback": True,
        "loadPyodideOptions": {
            "packages": [*_FROM_PYODIDE, *(f"{_ROOT_FROM_KERNEL}/wheels/{w}" for w in wheels)],
            "env": {"HOME": "/home/pyodide", "PYTHONSTARTUP": _STARTUP},
        },
    }
    if pyodide:
        pyodide = _pyodide_folder(pyodide, scratch / "unpacked")
        kernel["pyodideUrl"] = "./pyodide/pyodide.mjs"
    page = {
        "appName": "cvteach",
        "exposeAppInBrowser": True,
        "showLoadingIndicator": True,
        "litePluginSettings": {PYODIDE_KERNEL_PLUGIN_ID: kernel},
    }
    build = {
        "apps": ["lab"],
        "federated_extensions": [_extension(*each) for each in _EXTENSIONS.items()],
        "ignore_sys_prefix": True,
        "ignore_contents": [],
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "output_dir": str(output),
    }
    source = scratch / "source"
    write_atomically(source / "jupyter-lite.json", json.dumps({"jupyter-config-data": page}))
    write_atomically(source / "jupyter_lite_config.json", json.dumps({"LiteBuildConfig": build}))
    write_atomically(source / "overrides.json", json.dumps(_lab_settings()))
    for name, content in files.items():
        write_atomically(source / "files" / name, content)
    command = [sys.executable, "-m", "jupyterlite_core", "build"]
    built = subprocess.run(command, cwd=source, capture_output=True, text=True, errors="replace")
    if built.returncode:
        raise CourseError(f"JupyterLite could not build the site:\n{built.stderr[-2000:]}")
    for name, content in wheels.items():
        write_atomically(output / "wheels" / name, content)
    if pyodide:
        shutil.copytree(pyodide, output / "pyodide")


def _lab_settings() -> dict[str, Any]:
    """Those of `cvteach start`. There is one kernel, so a notebook that names another gets it."""
    file = LAB_DEFAULTS / "labconfig/default_setting_overrides.json"
    settings: dict[str, Any] = json.loads(file.read_bytes())
    notebooks = settings.setdefault("@jupyterlab/notebook-extension:tracker", {})
    notebooks["autoStartDefaultKernel"] = True
    return settings


def _repacked(name: str) -> tuple[str, bytes]:
    """The installed copy as a wheel, so that building a site downloads nothing."""
    made_by_pip = {"..", "__pycache__", "INSTALLER", "RECORD", "REQUESTED", "direct_url.json"}
    files = (file for file in metadata.files(name) or [] if made_by_pip.isdisjoint(file.parts))
    return wheel_of(name, {file.as_posix(): file.read_binary() for file in files})


def _extension(distribution: str, name: str) -> str:
    files = metadata.files(distribution) or []
    found = next(file for file in files if file.match(f"labextensions/{name}/package.json"))
    return str(Path(found.locate()).resolve().parent)


def _pyodide_folder(given: Path, scratch: Path) -> Path:
    """The folder of a Pyodide release, which may be packed, once it is known to be whole."""
    advice = "Give the folder or .tar.bz2 file of a full release of Pyodide, or leave it out."
    if given.is_file():
        try:
            shutil.unpack_archive(given, scratch, "tar", filter="data")
        except shutil.ReadError as error:
            raise CourseError(f"{given} is not a tar archive. {advice}") from error
    locks = sorted((scratch if given.is_file() else given).glob("**/pyodide-lock.json"))
    if not locks:
        raise CourseError(f"{given} has no pyodide-lock.json. {advice}")
    lock, folder = json.loads(locks[0].read_bytes()), locks[0].parent
    if not (python := lock["info"]["python"]).startswith(f"{PYODIDE_PYTHON_VERSION}."):
        raise CourseError(f"{given} is Python {python}; the site needs {PYODIDE_PYTHON_VERSION}.")
    for name in _FROM_PYODIDE:
        if not (folder / lock["packages"][name]["file_name"]).exists():
            raise CourseError(f"{given} lacks {name}. {advice}")
    return folder

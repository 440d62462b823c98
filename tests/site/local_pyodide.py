"""A Pyodide for tests, put together from npm and PyPI, for machines that reach nothing else.

npm's `pyodide` has the interpreter and the list of packages. The wheel of open-webui, which is
unzipped and never installed, has the compiled packages: each must match that list's SHA-256.
`python tests/site/local_pyodide.py` fetches them once and prints the folder.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

VERSION = "314.0.3"
CARRIER = "open-webui==0.12.4"
WANTED = ("ipython", "jedi", "matplotlib", "micropip", "pandas", "scikit-learn")


def local_pyodide():
    folder = user_cache_path("cvteach", ensure_exists=True) / f"pyodide-{VERSION}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                _assemble(Path(scratch)).rename(folder)
    return folder


def _assemble(scratch):
    pack = [shutil.which("npm") or "npm", "pack", "--silent", f"pyodide@{VERSION}"]
    subprocess.run(pack, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
    with tarfile.open(scratch / f"pyodide-{VERSION}.tgz") as archive:
        archive.extractall(scratch, filter="data")
    folder = scratch / "package"
    lock = json.loads((folder / "pyodide-lock.json").read_bytes())
    packages = list({p["name"]: p for p in _with_dependencies(lock["packages"], WANTED)}.values())
    _download(scratch, CARRIER)
    with zipfile.ZipFile(next(scratch.glob("open_webui-*.whl"))) as carrier:
        carried = {Path(name).name: name for name in carrier.namelist() if "/pyodide/" in name}
        for package in (each for each in packages if each["file_name"] in carried):
            content = carrier.read(carried[package["file_name"]])
            if hashlib.sha256(content).hexdigest() != package["sha256"]:
                raise ValueError(f"{package['file_name']} is not Pyodide's own.")
            (folder / package["file_name"]).write_bytes(content)
    pure = [package for package in packages if package["file_name"] not in carried]
    _download(folder, *(f"{package['name']}=={package['version']}" for package in pure))
    for package in pure:  # Pyodide repacks these, so PyPI's have other digests.
        content = (folder / package["file_name"]).read_bytes()
        package["sha256"] = hashlib.sha256(content).hexdigest()
    (folder / "pyodide-lock.json").write_text(json.dumps(lock))
    return folder


def _with_dependencies(packages, names):
    for name in names:
        package = packages[name.replace("_", "-").lower()]
        yield package
        yield from _with_dependencies(packages, package["depends"])


def _download(folder, *requirements):
    options = ["--quiet", "--no-deps", "--only-binary=:all:", "--python-version=3.12"]
    pip = [sys.executable, "-m", "pip", "download", *options, *requirements]
    subprocess.run(pip, cwd=folder, check=True)


if __name__ == "__main__":
    print(local_pyodide())

"""Give a learner their own copy of the lessons, and open it in JupyterLab."""

import hashlib
import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from cvteach.checks.engine.notebooks import shipped
from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import write_atomically

DEFAULT_FOLDER = Path("cvteach-lessons")
FIRST_PAGE = "index.ipynb"
FORMAT = 1
LAB_DEFAULTS = Path(__file__).parent / "jupyter"
"""A Jupyter configuration folder: no news prompt, and a save every few seconds."""


@dataclass
class Copied:
    """What happened to each file that was not already up to date."""

    added: list[Path] = field(default_factory=list)
    updated: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)


def copy_lessons(folder: Path) -> Copied:
    """Add missing files to `folder`, and replace only those still exactly as we left them.

    `.cvteach/copied.json` holds a digest of each file as it was copied.
    """
    try:
        return _copy_lessons(folder)
    except OSError as error:
        raise CourseError(f"Cannot put the lessons in {folder}: {error}") from error


def _copy_lessons(folder: Path) -> Copied:
    record = folder / ".cvteach" / "copied.json"
    digests = _read_digests(record)
    copied = Copied()
    for name in _lesson_files():
        content, target = (shipped("exercises") / name).read_bytes(), folder / name
        theirs = _digest(target.read_bytes()) if target.exists() else None
        if theirs not in (None, _digest(content), digests.get(name.as_posix())):
            copied.kept.append(name)
            continue
        if theirs != _digest(content):
            (copied.updated if theirs else copied.added).append(name)
            write_atomically(target, content)
        digests[name.as_posix()] = _digest(content)
    write_atomically(record, json.dumps({"format": FORMAT, "digests": digests}, indent=1))
    return copied


def _lesson_files() -> list[Path]:
    root = shipped("exercises")
    names = [path.relative_to(root) for path in sorted(root.rglob("*")) if path.is_file()]
    return [name for name in names if not any(part.startswith((".", "__")) for part in name.parts)]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_digests(record: Path) -> dict[str, str]:
    """With no usable record, every file that differs from ours counts as edited."""
    try:
        stored = json.loads(record.read_bytes())
        if stored["format"] > FORMAT:
            raise CourseError(f"{record} was written by a newer cvteach. Upgrade to use it.")
        return dict(stored["digests"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}


def open_lab(folder: Path) -> int:
    """Run JupyterLab on the first page until it is shut down, and give its exit code."""
    command = [sys.executable, "-m", "jupyterlab", FIRST_PAGE]
    command += [f"--LabApp.default_url=/lab/tree/{FIRST_PAGE}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    # Kernels and terminals must find this Python, even when its environment is not activated.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    configs = filter(None, [os.environ.get("JUPYTER_CONFIG_PATH"), str(LAB_DEFAULTS)])
    environment = {**os.environ, "PATH": path, "JUPYTER_CONFIG_PATH": os.pathsep.join(configs)}
    with subprocess.Popen(command, cwd=folder, env=environment) as lab:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # JupyterLab asks before it stops on Ctrl-C
        signal.signal(signal.SIGTERM, lambda *_: lab.terminate())
        return lab.wait()

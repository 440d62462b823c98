"""The cell that opens a handout. `release` adds it, and `grade` leaves it out."""

import json
from collections.abc import Sequence

CELL_ID = "cvteach-setup"
_CODE = """\
# Run this cell first. It fetches what this notebook lacks, and needs no editing.
def _set_up(source, files):
    import importlib.util, os, subprocess, sys

    if "NBGRADER_EXECUTION" in os.environ:
        return
    install = source and not importlib.util.find_spec("cvteach")
    wheel = [source] if install and not source.startswith("git+") else []
    missing = [name for name in files + wheel if not os.path.exists(name)]
    advice = (
        f"Missing: {', '.join(missing)}. Get the assignment's files from your instructor, put them "
        "beside this notebook under exactly these names, and run this cell again. "
        "In Colab, drag them into the Files panel on the left."
    )
    if wheel and source in missing:
        raise FileNotFoundError(advice)
    if missing:
        print(advice, file=sys.stderr)
    if install:
        print("Installing cvteach. This takes a minute or two.", flush=True)
        pip, keep, versions = [sys.executable, "-m", "pip"], [], ""
        if "google.colab" in sys.modules:  # Colab needs its own versions left as they are.
            versions = subprocess.check_output([*pip, "list", "--format=freeze"], text=True)
            keep = ["--constraint", "/dev/stdin"]
        command = [*pip, "install", "--quiet", *keep, source]
        done = subprocess.run(command, input=versions, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"cvteach was not installed. Show your instructor:\\n{done.stderr}")
        importlib.invalidate_caches()
        print("Done." if importlib.util.find_spec("cvteach") else "Now restart the kernel.")


"""


def setup_code(source: str, files: Sequence[str]) -> str:
    """Code that looks for `files`, and installs cvteach from `source` unless that is empty."""
    arguments = (json.dumps(each, ensure_ascii=False) for each in (source, list(files)))
    return f"{_CODE}_set_up({', '.join(arguments)})"


def is_setup_code(code: str) -> bool:
    """Whether a cell is ours, with nothing of a student's in it.

    >>> is_setup_code(setup_code("", ["a.csv"])), is_setup_code(setup_code("", []) + "\\nx = 1")
    (True, False)
    """
    body, _, call = code.strip().rpartition("\n")
    return call.startswith("_set_up(") and body.split() == _CODE.split()

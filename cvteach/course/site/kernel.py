"""In the browser's kernel: say when packages load, stop endless cells, and mend 32-bit numpy."""

import warnings
from contextlib import ExitStack, suppress
from functools import wraps
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython
from IPython.display import Markdown, clear_output, display

from cvteach.checks.engine.watchdog import Allowance, watching

CELL_SECONDS = 20.0  # of a laptop's Python, so a minute in the browser
CELL_MEGABYTES = 1000  # more than a check allows, so that the check speaks first
_LARGE = {"sklearn": "scikit-learn", "pandas": "pandas", "scipy": "SciPy"}
_watch = ExitStack()


def prepare() -> None:
    """Add these to the kernel, and load the explorers while the learner reads the first lines."""
    shell: Any = get_ipython()
    shell.kernel.lite_transform_manager.cleanup_transforms.append(_load_packages)
    shell.events.register("pre_run_cell", _watch_cell)
    shell.events.register("post_run_cell", lambda _: _watch.close())
    vars(np)["repeat"] = _repeat
    warnings.filterwarnings("ignore", "JsProxy", module="threadpoolctl")  # from scikit-learn's fits
    import_module("cvteach.widgets")


@wraps(np.repeat)
def _repeat(a: Any, repeats: Any, axis: int | None = None) -> Any:
    # With 32-bit indices numpy refuses 64-bit counts, which are what `rng.integers` draws. Right
    # code, whether a learner's or a check's, must not fail only here. A list it does take.
    return np.asanyarray(a).repeat(np.asarray(repeats).tolist(), axis)


def _watch_cell(_: object) -> None:
    """The interrupt button cannot reach a kernel in the browser."""
    _watch.enter_context(watching()).allowance = Allowance(CELL_SECONDS, CELL_MEGABYTES)


async def _load_packages(lines: list[str]) -> list[str]:
    """Fetch what the cell imports, also by way of the Python files beside it."""
    modules = _imports(get_ipython().transform_cell("".join(lines)), set())  # type: ignore[union-attr]
    large = [name for name in _LARGE if name in modules and not find_spec(name)]
    if large:
        names = " and ".join(_LARGE[name] for name in large)
        display(Markdown(f"⏳ *Loading {names}. This can take half a minute.*"))
    code = "\n".join(f"import {name}" for name in modules)
    await import_module("pyodide_js").loadPackagesFromImports(code)
    if large:
        with suppress(ImportError):  # With no connection, the cell's own import says so.
            for name in sorted(name for name in modules if name.partition(".")[0] in large):
                import_module(name)
        clear_output()
    return lines


def _imports(source: str, found: set[str]) -> set[str]:
    for name in import_module("pyodide.code").find_imports(source):
        if name not in found:
            found.add(name)
            if not name.startswith("cvteach") and (file := Path(f"{name}.py")).is_file():
                _imports(file.read_text("utf-8", "replace"), found)
    return found

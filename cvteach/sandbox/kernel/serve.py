"""Prepare a kernel, move it into a student's folder, and run what the grader sends."""

import asyncio
import contextvars
import importlib
import os
import sys
import tempfile
from contextlib import nullcontext, suppress
from pathlib import Path

import numpy as np

from cvteach.checks.engine.delegation import holders
from cvteach.checks.engine.watchdog import watching
from cvteach.sandbox.folders import TEMPORARY, WORK
from cvteach.sandbox.kernel.execute import execute
from cvteach.sandbox.kernel.guard import Guard
from cvteach.sandbox.kernel.link import Line
from cvteach.sandbox.kernel.outbox import Outbox, Stream
from cvteach.sandbox.kernel.shell import make_shell
from cvteach.sandbox.kernel.stand_ins import StandIns
from cvteach.sandbox.own_limits import set_limits
from cvteach.sandbox.protocol import CellPart, Request, Settings

_CORES = 2
_FOLDER_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "MPLCONFIGDIR")
_WITH_SHORTCUTS = ("cvteach", "scipy", "sklearn")
_REHEARSAL = (
    "import matplotlib.pyplot as plt\nplt.plot([0, 1], label='$x^2$')\nplt.legend()",
    "%matplotlib inline\ndisplay([1.5, 'text'])\nassert False",
    "from cvteach.checks.engine import sampling, sealed",  # The judge sends their objects.
    "from cvteach import datasets\ndatasets.auto(), datasets.credit(), datasets.weather();",
)


class Server:
    """A shell and its guard. One is made in the warm parent, and each fork gets a copy."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self._preload = settings, settings.preload
        self._preloaded: set[str] = set()
        self._outbox = Outbox()
        self._shell = make_shell(self._outbox)
        self._streams = Stream(self._outbox, "stdout"), Stream(self._outbox, "stderr")
        self._stand_ins = StandIns()
        self._guard = Guard(self._shell)

    def warm_up(self) -> None:
        """Do once the slow things that every notebook would do, and leave no trace of them."""
        already = set(sys.modules) | sys.stdlib_module_names
        self._preloaded = {name.partition(".")[0] for name in self._preload} - already
        plots = ["cvteach.plots"] if "cvteach" in self._preload else []
        for module in (*self._preload, *plots):
            with suppress(Exception):  # A cell that imports it will show what is wrong.
                importlib.import_module(module)
        namespace, count = dict(self._shell.user_ns), self._shell.execution_count
        for source in _REHEARSAL:
            asyncio.run(execute(CellPart(source, is_test=True), self._shell, self._guard))
        self._shell.user_ns.clear()
        self._shell.user_ns.update(namespace)
        self._shell.execution_count = count
        from cvteach.sandbox.kernel.figures import draw_figures_once  # It imports pyplot.

        draw_figures_once(self._shell)
        for package in _WITH_SHORTCUTS:
            holders(package, len(sys.modules))

    def serve(self, folder: Path, requests: int, replies: int, judge: Line | None) -> None:
        """Work in `folder`, and answer requests until there are no more."""
        self._stand_ins.line = judge
        for library in (asyncio, np):  # If these are out of reach, no student is to blame.
            Path(str(library.__file__)).open("rb").close()
        _move_in(folder)
        _forget_shadowed(self._preloaded)
        set_limits(self.settings.limits)
        _report_few_cores()
        np.random.seed()  # noqa: NPY002 (a fork inherits this generator; Python reseeds its own)
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        context = contextvars.copy_context()  # One for all cells: numpy keeps its options there.
        self._outbox.connect(replies)
        sys.stdout, sys.stderr = self._streams
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._outbox.leave_to_parent)
        self._outbox.say("ready")
        with watching() if judge else nullcontext():  # One watchdog serves every check.
            for request in map(Request.decode, os.fdopen(requests, "rb")):
                self._outbox.begin(request.printed_bytes, request.displayed_bytes)
                cell = execute(request.part, self._shell, self._guard)
                with self._stand_ins.testing() if request.part.is_test else nullcontext():
                    outcome = loop.run_until_complete(loop.create_task(cell, context=context))
                self._outbox.say(request.token, outcome)


def _move_in(folder: Path) -> None:
    os.chdir(folder / WORK)
    # As in Jupyter: the assignment's modules come after the standard library, before the rest.
    installed = (i for i, entry in enumerate(sys.path) if entry.endswith("-packages"))
    sys.path.insert(next(installed, 0), "")
    sys.argv[:] = [""]
    tempfile.tempdir = str(folder / TEMPORARY)
    os.environ.update(dict.fromkeys(_FOLDER_VARIABLES, tempfile.tempdir))


def _forget_shadowed(preloaded: set[str]) -> None:
    """An installed module that was preloaded must not stand in for the assignment's own."""
    for top in preloaded:
        if Path(f"{top}.py").exists() or Path(top, "__init__.py").exists():
            for name in [name for name in sys.modules if name.partition(".")[0] == top]:
                del sys.modules[name]


def _report_few_cores() -> None:
    """A pool with a process for each core of a big machine would be past the limit."""
    for name in {"cpu_count", "process_cpu_count"} & vars(os).keys():
        setattr(os, name, lambda: _CORES)

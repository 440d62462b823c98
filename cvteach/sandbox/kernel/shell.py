"""An IPython shell whose displays and errors go to the outbox, as a notebook's go to the page."""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from cvteach.sandbox.kernel.outbox import Outbox
from cvteach.sandbox.outputs import error_output

_OUR_FOLDER = str(Path(__file__).parent)
_FRAMES_SHOWN = 30
_ESCAPE = re.compile(r"[%?]|!(?!=)|^\s*[!,;/]", re.MULTILINE)


class Transformer(TransformerManager):
    """Spares a cell the slow search for magics if it has none of their signs."""

    def do_token_transforms(self, lines: list[str]) -> Any:
        if not _ESCAPE.search("".join(lines)):
            return lines
        return super().do_token_transforms(lines)  # type: ignore[no-untyped-call]


class _Publisher(DisplayPublisher):
    shell: "Shell"

    def publish(self, data: Any, metadata: Any = None, *_: Any, **options: Any) -> None:
        self.shell.show("display_data", data, metadata)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.outbox.clear()


class _Hook(DisplayHook):
    """Shows values as displays: only the end of a cell can give the value that earns credit."""

    shell: "Shell"

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.show("display_data", format_dict, md_dict)

    def finish_displayhook(self) -> None:
        self._is_active = False


class Shell(InteractiveShell):
    """The shell that `get_ipython()` gives a cell."""

    outbox: Outbox
    if TYPE_CHECKING:  # IPython leaves these untyped, or typed as possibly None.
        compile: Any
        display_formatter: Any
        history_manager: Any
        transform_ast: Any
        transform_cell: Any
        var_expand: Any

    def show(self, kind: str, data: Any, metadata: Any) -> None:
        """Send a display or a final value."""
        content = {"data": dict(data), "metadata": dict(metadata or {})}
        self.outbox.show({"output_type": kind, **json.loads(json.dumps(content, default=_as_text))})

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **options: Any) -> None:
        """Send an error. IPython's own tracebacks take longer to draw than most cells to run."""
        error = (exc_tuple or sys.exc_info())[1]
        if error is not None:
            summary = traceback.TracebackException.from_exception(error, limit=-_FRAMES_SHOWN)
            summary.stack[:] = [f for f in summary.stack if not f.filename.startswith(_OUR_FOLDER)]
            lines = [line.rstrip("\n") for line in summary.format()]
            if hasattr(error, "_render_traceback_"):
                lines = [str(line) for line in error._render_traceback_()]
            self.outbox.show(error_output(type(error).__name__, str(summary), lines))

    def showsyntaxerror(self, *_: Any, **options: Any) -> None:
        """Send a syntax error like any other."""
        self.showtraceback()

    def system(self, cmd: str) -> None:
        """Run a `!` line. IPython's own way needs a terminal device."""
        command = self.var_expand(cmd, depth=1)
        bash = shutil.which("bash") if os.name == "posix" else None
        self.user_ns["_exit_code"] = subprocess.call(command, shell=True, executable=bash)

    def ask_exit(self) -> NoReturn:
        """Make `exit()` end only the cell."""
        raise SystemExit

    def enable_gui(self, gui: Any = None) -> None:
        """There are no windows to keep alive."""

    def init_virtualenv(self) -> None:
        """The kernel is given the grader's own import path."""


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else repr(value)


def make_shell(outbox: Outbox) -> Shell:
    """The process's one shell."""
    config = Config()
    config.HistoryManager.enabled = False
    shell: Shell = Shell.instance(
        config=config, display_pub_class=_Publisher, displayhook_class=_Hook, display_page=True
    )
    shell.outbox = outbox
    shell.input_transformer_manager = Transformer()  # type: ignore[no-untyped-call]
    shell.display_formatter.active_types = shell.display_formatter.format_types
    sys.displayhook = shell.displayhook
    return shell

"""A Jupyter server that holds nbgrader's formgrader and nothing that could run a student's code.

It has no kernels, terminals, file browser or other extensions. Run as a program, in a course.
"""

import json
from typing import Any

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from nbgrader.server_extensions.formgrader import load_jupyter_server_extension
from traitlets import default

_SWITCHED_OFF = {
    r"formgrader/api/submission/.*/autograde": (
        "It would run the student's code unconfined. Use `cvteach grade`."
    ),
    r"formgrader/api/assignment/.*/(?:generate|release)_feedback": (
        "Its pages show hidden tests. Hand out those in results/, which are up to date."
    ),
    r"formgrader/api/assignment/.*/assign": (
        "It can delete the release folder. Use `cvteach release`."
    ),
    r"(?:notebooks|edit|tree)/.*": (
        "A live notebook would run the student's code unconfined. Edit your own in JupyterLab."
    ),
}


class _SwitchedOff(JupyterHandler):
    """Says why a link or a button does nothing, in the form that the formgrader shows."""

    def initialize(self, reason: str) -> None:
        self._text = f"This is switched off under `cvteach mark`. {reason}"

    def get(self) -> None:
        self.set_header("Content-Type", "text/plain")
        self.write(self._text)

    def post(self) -> None:
        self.write(json.dumps({"success": False, "log": "", "error": self._text}))


class Formgrader(ServerApp):
    """The server. Its options are Jupyter's."""

    default_services = ("api", "auth", "security")  # type: ignore[assignment]

    @default("open_browser")
    def _opens_a_browser(self) -> bool:
        return True

    def find_server_extensions(self) -> None:
        """Look for none."""

    def load_server_extensions(self) -> None:
        """Add the formgrader, behind the handlers that stand in for some of its own."""
        handlers: list[Any] = [
            (url_path_join(self.base_url, path), _SwitchedOff, {"reason": reason})
            for path, reason in _SWITCHED_OFF.items()
        ]
        self.web_app.add_handlers(".*$", handlers)  # type: ignore[no-untyped-call]
        # Every page looks for nbgrader's exchange, which a course of ours does not use.
        self.log.addFilter(lambda record: "Unwritable directory" not in str(record.msg))
        load_jupyter_server_extension(self)


if __name__ == "__main__":
    Formgrader.launch_instance()

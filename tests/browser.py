"""Drive a real JupyterLab, served on loopback, from headless Chromium."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

PATIENCE = 120  # seconds; generous, because CI machines are busy
USER_SETTINGS = {
    "notebook-extension/tracker": '{"windowingMode": "none"}',
    "apputils-extension/notification": '{"fetchNews": "false"}',
}
expect.set_options(timeout=PATIENCE * 1000)


@contextmanager
def chromium():
    """The Chromium on PATH, or else the one from `playwright install chromium`."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_for_server(url, process):
    deadline = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        try:
            with urllib.request.urlopen(url, timeout=5):
                return
        except OSError:
            time.sleep(0.2)
    raise AssertionError(f"Nothing answered at {url}; exit code {process.poll()}")


class Lab:
    def __init__(self, address, token):
        self.address, self.token = address, token

    def open(self, page, path):
        """Show one notebook and wait for its kernel."""
        page.goto(f"{self.address}/lab/tree/{path}?token={self.token}&reset")
        notebook = Notebook(page)
        notebook.wait_until_idle()
        return notebook


class Notebook:
    def __init__(self, page):
        self.page = page

    @property
    def cells(self):
        """Those of the notebook in front."""
        panel = self.page.evaluate("window.jupyterapp.shell.currentWidget.id")
        return self.page.locator(f'[id="{panel}"] .jp-Cell')

    def command(self, name, **args):
        self.page.evaluate("([n, a]) => window.jupyterapp.commands.execute(n, a)", [name, args])

    def wait_until_idle(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
        )

    def run_all(self):
        self.command("notebook:run-all-cells")
        self.wait_until_idle()

    def cell(self, text):
        """The first code cell whose source holds `text`."""
        sources = self.page.evaluate(
            "[...window.jupyterapp.shell.currentWidget.content.model.cells]"
            ".map(cell => cell.type == 'code' ? cell.sharedModel.getSource() : '')"
        )
        cell = self.cells.nth(next(i for i, source in enumerate(sources) if text in source))
        cell.scroll_into_view_if_needed()
        return cell

    def run(self, text, source=None):
        """Run that cell, after typing `source` over its code if given. Returns its outputs."""
        cell = self.cell(text)
        cell.locator(".cm-content").click()
        if source is not None:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(source)
        self.command("notebook:run-cell")
        return cell.locator(".jp-OutputArea")


@contextmanager
def jupyterlab(folder, command=(sys.executable, "-m", "jupyterlab", "--allow-root"), stock=False):
    """Serve `folder` with settings of its own. `command` may be anything that starts JupyterLab.

    With `stock`, the user has no settings at all.
    """
    port, token = free_port(), secrets.token_hex(8)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        (home / "jupyter_server_config.py").write_text(
            "c.ServerApp.ip = '127.0.0.1'\n"
            "c.ServerApp.open_browser = c.LabApp.open_browser = False\n"
            "c.LabApp.expose_app_in_browser = True\n"
            "c.LabApp.news_url = None\n"
            "c.LabApp.extension_manager = 'readonly'\n"
            "c.LabApp.check_for_updates_class = 'jupyterlab.NeverCheckForUpdate'\n"
        )
        for plugin, settings in ({} if stock else USER_SETTINGS).items():
            file = home / "lab/user-settings/@jupyterlab" / f"{plugin}.jupyterlab-settings"
            file.parent.mkdir(parents=True)
            file.write_text(settings)
        environment = {
            **{name: value for name, value in os.environ.items() if name != "MPLBACKEND"},
            "JUPYTER_CONFIG_DIR": scratch,
            "JUPYTER_RUNTIME_DIR": scratch,
            "JUPYTER_PORT": str(port),
            "JUPYTER_TOKEN": token,
        }
        with subprocess.Popen(command, cwd=folder, env=environment) as server:
            try:
                wait_for_server(f"http://127.0.0.1:{port}/api", server)
                yield Lab(f"http://127.0.0.1:{port}", token)
            finally:
                server.terminate()

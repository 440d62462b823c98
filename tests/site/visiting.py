"""Serve a built site on loopback, and work its notebooks in Chromium."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.browser import Notebook

PATIENCE = 240_000  # milliseconds

_EVALUATE = """async code => {
    const kernel = window.jupyterapp.shell.currentWidget.sessionContext.session.kernel;
    const run = kernel.requestExecute({code});
    let said = '';
    run.onIOPub = ({content}) => { said += content.text ?? content.traceback?.join('\\n') ?? ''; };
    const late = new Promise((_, fail) => setTimeout(fail, 240000, Error('Still running')));
    return [(await Promise.race([run.done, late])).content.status, said];
}"""


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    """The site's address. As on GitHub Pages, it is below the host's root."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        finally:
            server.shutdown()


@contextmanager
def visit(browser, address):
    """A new visitor's page, and a list of every address that their browser asks for."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(PATIENCE)
        asked = []
        context.on("request", lambda request: asked.append(request.url))
        page = context.new_page()
        page.goto(address)
        yield page, asked


def hosts(addresses):
    return {urlsplit(address).hostname for address in addresses} - {None}


class SiteNotebook(Notebook):
    def __init__(self, page):
        super().__init__(page)
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        )
        self.evaluate("pass")

    def cell(self, text):
        """Lab draws only the cells in view, so go to it first."""
        self.page.evaluate(
            """async text => {
                const notebook = window.jupyterapp.shell.currentWidget.content;
                const sources = [...notebook.model.cells].map(
                    cell => cell.type == 'code' ? cell.sharedModel.getSource() : '');
                const index = sources.findIndex(source => source.includes(text));
                if (index < 0) throw Error('No cell holds ' + text);
                notebook.activeCellIndex = index;
                await notebook.scrollToItem(index, 'start');
                notebook.widgets[index].node.dataset.number = index;
                window.wanted = index;
            }""",
            text,
        )
        cell = self.page.locator(f'.jp-Cell[data-number="{self.page.evaluate("window.wanted")}"]')
        expect(cell).to_be_visible()
        return cell

    def evaluate(self, code):
        """Run code in the notebook's kernel, and give what it prints. An error fails the test."""
        status, said = self.page.evaluate(_EVALUATE, code)
        assert status == "ok", said
        return said

    def wait_until_saved(self):
        """By autosave: nobody presses Ctrl+S."""
        self.page.wait_for_function("!window.jupyterapp.shell.currentWidget.context.model.dirty")

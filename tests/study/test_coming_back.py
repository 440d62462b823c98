"""Stopping and coming back, in a JupyterLab that has only what `cvteach start` sets."""

import re
import sys
from contextlib import contextmanager

import nbformat
import pytest
from playwright.sync_api import expect

from cvteach.checks.engine.notebooks import shipped
from cvteach.questions.catalogue import by_lesson
from tests.browser import Notebook, jupyterlab

pytestmark = pytest.mark.slow

LESSON = "04-kfold/04-kfold.ipynb"
SENTENCE = "a bad model may mark a fold"  # In command mode, these letters add cells.


@contextmanager
def started(folder):
    folder.mkdir(exist_ok=True)
    with jupyterlab(folder, [sys.executable, "-m", "cvteach", "start", "."], stock=True) as lab:
        yield lab


def seen(page, text):
    return page.get_by_text(text).locator("visible=true")


def test_a_reopened_notebook_shows_its_pictures_and_how_to_revive_them(tmp_path, page):
    question = by_lesson()["04-kfold"][0].name
    source = f"import cvteach as cv\ndisplay(cv.ask({question!r}))\ncv.widgets.fold_stepper()"
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    saved = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)], metadata=kernel)
    nbformat.write(saved, tmp_path / "mine.ipynb")
    stills, live = seen(page, "To bring it to life"), page.locator("img.widget-image")

    def shows_stills():
        expect(stills).to_have_count(2)
        expect(page.get_by_alt_text("The picture")).to_be_visible()
        expect(seen(page, "model not found").or_(seen(page, "Loading widget"))).to_have_count(0)

    with started(tmp_path) as lab:
        notebook = lab.open(page, "mine.ipynb")
        notebook.run_all()
        expect(live).to_be_visible()
        expect(stills).to_have_count(0)
        notebook.command("docmanager:save")
        page.evaluate("window.jupyterapp.serviceManager.sessions.shutdownAll()")
        foreign = nbformat.read(tmp_path / "mine.ipynb", 4)

        page.goto(f"{lab.address}/lab?reset")
        page.evaluate("window.jupyterapp.restored")
        no_kernel = {"kernelPreference": {"shouldStart": False, "canStart": False}}
        page.evaluate(
            "a => window.jupyterapp.commands.execute('docmanager:open', a).then(() => null)",
            {"path": "mine.ipynb", **no_kernel},
        )
        shows_stills()

        notebook = lab.open(page, "mine.ipynb")
        expect(page.get_by_text("model not found")).to_have_count(2)  # there, but not to be seen
        shows_stills()
        notebook.run_all()
        expect(live).to_be_visible()
        expect(stills).to_have_count(0)

        # A notebook from elsewhere is not trusted, and loses its style sheets.
        foreign.cells[0].source += "\n# from elsewhere"
        nbformat.write(foreign, tmp_path / "foreign.ipynb")
        lab.open(page, "foreign.ipynb")
        shows_stills()


def test_typed_work_goes_to_another_machine_where_its_lesson_is_open(tmp_path, page):
    assert "click YOUR ANSWER HERE, press **Enter**" in (
        shipped("exercises") / "index.ipynb"
    ).read_text("utf-8")
    with started(tmp_path / "here") as lab:
        notebook = lab.open(page, LESSON)
        count = "window.jupyterapp.shell.currentWidget.content.model.cells.length"
        cells = page.evaluate(count)
        page.locator(".jp-RenderedMarkdown").get_by_text(
            "YOUR ANSWER HERE", exact=True
        ).first.click()
        page.keyboard.press("Enter")
        expect(page.locator(".cm-content:focus")).to_be_visible()
        page.keyboard.type(SENTENCE)
        assert page.evaluate(count) == cells
        for _ in range(300):  # It is saved without being asked for.
            if SENTENCE in (tmp_path / "here" / LESSON).read_text("utf-8"):
                break
            page.wait_for_timeout(100)
        expect(page.get_by_text("Jupyter news")).to_have_count(0)

        link = lab.open(page, "index.ipynb").run("cv.save_work()").get_by_role("link")
        expect(link).to_have_attribute("href", re.compile("/files/"))
        with page.expect_download() as download:
            link.click()
        download.value.save_as(pack := tmp_path / download.value.suggested_filename)

    with started(tmp_path / "there") as lab:
        lab.open(page, "index.ipynb")
        with page.expect_file_chooser() as chooser:
            page.locator('[data-jp-item-name="uploader"]').click()
        chooser.value.set_files(pack)
        expect(page.locator(".jp-DirListing").get_by_text(pack.name)).to_be_visible()
        page.get_by_role("link", name="4. K-fold").click()
        expect(page.get_by_role("heading", name="4. K-fold")).to_be_visible()
        page.get_by_role("tab", name="index.ipynb").click()
        notebook = Notebook(page)
        link = notebook.run("cv.restore_work()").get_by_role("link")
        expect(link).to_have_attribute("href", re.compile("/files/"))
        notebook.command("docmanager:save-all")
        link.click()
        expect(page.get_by_text(SENTENCE).first).to_be_attached()

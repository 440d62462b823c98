"""Each explorer under a real mouse, in JupyterLab in Chromium."""

import base64
import io
import re

import nbformat
import numpy as np
import pytest
from PIL import Image

from cvteach import widgets
from tests.widgets.driving import SLIDERS, along, opened, parts, pixels

pytestmark = pytest.mark.slow

ENDLESS = """
def kfold_split(n, k, rng):
    while k != 5:
        pass
    return cv.kfold(n, k)
cv.widgets.fold_stepper(kfold_split=kfold_split)
"""
READ_IMAGE = """async image => {
    const reader = new FileReader()
    reader.readAsDataURL(await (await fetch(image.src)).blob())
    return new Promise(done => reader.onload = () => done(reader.result.split(",")[1]))
}"""


@pytest.fixture(scope="module")
def notebook(browser, tmp_path_factory):
    """One notebook with every explorer open at once, on a small high-density laptop screen."""
    from tests.browser import jupyterlab

    folder = tmp_path_factory.mktemp("explorers")
    sources = ["import cvteach as cv", *(f"cv.widgets.{n}()" for n in widgets.__all__), ENDLESS]
    sources.append('cv.widgets.fold_stepper(k="n")')
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "all.ipynb")
    screen = {"viewport": {"width": 1280, "height": 800}, "device_scale_factor": 2}
    with jupyterlab(folder) as lab, browser.new_context(**screen) as context:
        context.set_default_timeout(90_000)
        running = lab.open(context.new_page(), "all.ipynb")
        running.run_all()
        yield running


def drag_to_end(page, cell, to_the_right):
    """Sweep the first slider to one end and then the other, as fast as the mouse can go."""
    handle = cell.locator(".noUi-handle").first
    handle.evaluate("handle => handle.scrollIntoView({block: 'center'})")
    handle.hover()
    track = cell.locator(".noUi-base").first.bounding_box()
    ends = [track["x"] - 20, track["x"] + track["width"] + 20]
    page.mouse.down()
    for x in ends if to_the_right else reversed(ends):
        page.mouse.move(x, track["y"], steps=8)
    page.mouse.up()


def wait_for_picture(page, image, expected):
    for _ in range(300):
        shown = np.asarray(Image.open(io.BytesIO(base64.b64decode(image.evaluate(READ_IMAGE)))))
        if np.array_equal(shown, expected):
            return
        page.wait_for_timeout(200)
    pytest.fail("The picture never became the one for these settings.")


@pytest.mark.parametrize("name", widgets.__all__)
def test_a_fast_drag_ends_on_the_right_picture_and_reset_undoes_it(notebook, name):
    from playwright.sync_api import expect

    page, cell, twin = notebook.page, notebook.cell(f"{name}()"), opened(name)
    image, opening, slider = cell.locator("img.widget-image"), pixels(twin), parts(twin, SLIDERS)[0]
    expect(image).to_have_js_property("naturalWidth", 1520)
    assert image.bounding_box()["width"] == 760
    assert cell.locator(".widget-vbox").first.bounding_box()["height"] < 700

    to_the_right = slider.value <= along(slider, 0.5)
    for share in (not to_the_right, to_the_right):
        slider.value = along(slider, share)
    drag_to_end(page, cell, to_the_right)
    notebook.wait_until_idle()
    wait_for_picture(page, image, pixels(twin))
    expect(cell).to_contain_text(twin.sentence)

    cell.get_by_role("button", name="Reset").click()
    wait_for_picture(page, image, opening)


def test_play_steps_to_the_last_fold(notebook):
    from playwright.sync_api import expect

    cell = notebook.cell("fold_stepper()")
    expect(cell).to_contain_text("Fold 1 of 5", use_inner_text=True)
    cell.locator(".widget-play button").first.click()
    expect(cell).to_contain_text("Fold 5 of 5")
    cell.get_by_role("button", name="Reset").click()
    expect(cell).to_contain_text("Fold 1 of 5", use_inner_text=True)


def test_reset_stops_play(notebook):
    from playwright.sync_api import expect

    cell = notebook.cell('fold_stepper(k="n")')
    cell.locator(".widget-play button").first.click()
    expect(cell).to_contain_text(re.compile(r"Fold ([3-9]|\d\d) of 47"))
    cell.get_by_role("button", name="Reset").click()
    expect(cell).to_contain_text("Fold 1 of 47", use_inner_text=True)
    notebook.page.wait_for_timeout(1500)  # several steps, had it gone on
    assert "Fold 1 of 47" in cell.inner_text()
    expect(cell.locator(".widget-play .fa-play")).to_be_visible()


def test_a_loop_that_begins_under_the_mouse_is_stopped(notebook):
    from playwright.sync_api import expect

    cell = notebook.cell("while k != 5")
    drag_to_end(notebook.page, cell, to_the_right=True)
    expect(cell).to_contain_text("so it was stopped")
    expect(cell).to_contain_text("of 47 fits on 46 rows")

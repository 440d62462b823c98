"""The site in headless Chromium, served on loopback, so that no time goes on the network.

The first figure runs from pressing the front page's button, with an empty cache, to the first
explorer's picture, with its cells run as soon as they can be. The second runs from an arrow key on
a slider to the frame that shows the new picture, and is the median of nine presses. The recipe
is that of the `explorers` benchmark, under `interact` in the same kernel.

Both are given as wall time, and as the processor time of all of the browser's processes.
"""

import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import psutil

from benchmarks.timing import print_table
from cvteach.course.site.build import build_site
from tests.browser import chromium
from tests.site.local_pyodide import local_pyodide
from tests.site.visiting import SiteNotebook, served, visit

RECIPE = """
import matplotlib.pyplot as plt
from ipywidgets import IntSlider, interact
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
table, grid = cv.datasets.curve().sample(100), cv.datasets.curve().grid()
@interact(degree=IntSlider(1, 1, 12))
def frame(degree):
    model = make_pipeline(PolynomialFeatures(degree), LinearRegression())
    folds = KFold(5, shuffle=True, random_state=0)
    scores = cross_validate(model, table.X, table.y, cv=folds, scoring="neg_mean_squared_error")
    figure, (left, right) = plt.subplots(1, 2, figsize=({width} / 200, {height} / 200), dpi=200)
    left.scatter(table.X, table.y)
    left.plot(grid, model.fit(table.X, table.y).predict(grid))
    right.bar(range(1, 6), -scores["test_score"])
    plt.show()
"""
# The milliseconds from the next key press to the frame after a picture has loaded.
_AWAIT_PICTURE = """output => {
    let pressed;
    const once = {capture: true, once: true};
    output.addEventListener('keydown', event => { pressed = event.timeStamp; }, once);
    window.shown = new Promise(done => output.addEventListener('load',
        () => requestAnimationFrame(() => done(performance.now() - pressed)), once));
}"""


def processor_seconds():
    browser = [each for each in psutil.Process().children(True) if "chrom" in each.name()]
    return sum(sum(each.cpu_times()[:4]) for each in browser)


def key_presses(output):
    """The median wall time and the mean processor time of a press, in milliseconds."""
    handle = output.locator(".noUi-handle").first
    handle.press("Home")
    output.page.wait_for_timeout(3000)
    times, before = [], processor_seconds()
    for _ in range(9):
        output.evaluate(_AWAIT_PICTURE)
        output.page.keyboard.press("ArrowRight")
        times.append(output.page.evaluate("window.shown"))
    return np.array([median(times), 1000 * (processor_seconds() - before) / len(times)])


def measure(page):
    start = np.array([perf_counter(), processor_seconds()])
    page.get_by_text("Start the first lesson").click()
    notebook = SiteNotebook(page)
    notebook.run("import cvteach")
    explorer = notebook.run("cv.widgets.complexity(")
    picture = explorer.locator(".widget-image[src^=blob]")
    size = picture.evaluate("async p => (await p.decode(), [p.naturalWidth, p.naturalHeight])")
    yield "The link to the first explorer, s", [perf_counter(), processor_seconds()] - start
    yield "A key press to new pixels, ms", (ours := key_presses(explorer))
    recipe = notebook.run("def mean_squared_error", RECIPE.format(width=size[0], height=size[1]))
    recipe.locator("img").wait_for()
    yield "The same with `interact`, ms", (theirs := key_presses(recipe.first))
    yield "Times as fast", theirs / ours


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        build_site(site := Path(folder, "site"), pyodide=local_pyodide())
        with served(site) as address, chromium() as browser, visit(browser, address) as (page, _):
            rows = ((name, *(f"{each:.1f}" for each in pair)) for name, pair in measure(page))
            print_table(("", "Wall", "Processor"), rows)

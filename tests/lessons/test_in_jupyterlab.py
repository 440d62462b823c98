"""A learner's first minutes, in a real JupyterLab started by `cvteach start`."""

import sys

import pytest
from playwright.sync_api import expect

import cvteach as cv
from cvteach.checks.engine.notebooks import lessons
from tests.browser import Notebook, jupyterlab
from tests.lessons.running import cells

pytestmark = pytest.mark.slow

DROPS_THE_REMAINDER = """\
def kfold_split(n, k, rng):
    order = rng.permutation(n)
    folds = [order[i * (n // k) : (i + 1) * (n // k)] for i in range(k)]
    return [(np.setdiff1d(order, fold), fold) for fold in folds]
"""


@pytest.fixture
def lab(tmp_path):
    with jupyterlab(tmp_path, [sys.executable, "-m", "cvteach", "start", "my work"]) as running:
        yield running


def test_from_the_first_page_to_a_pass(lab, page):
    page.goto(f"{lab.address}/?token={lab.token}")
    page.get_by_role("link", name="4. K-fold").click()
    expect(page.get_by_role("heading", name="4. K-fold cross-validation")).to_be_visible()
    notebook = Notebook(page)
    notebook.wait_until_idle()
    notebook.run("import cvteach")

    notebook.run("def kfold_split", DROPS_THE_REMAINDER)
    verdict = notebook.run('cv.check("kfold_split"')
    expect(verdict).to_contain_text("With n=7 and k=3")
    expect(verdict).to_contain_text("where do the leftover rows go?")
    expect(verdict.locator("img")).to_be_visible()

    notebook.run("def kfold_split", str(cv.solution("kfold_split")))
    expect(notebook.run('cv.check("kfold_split"')).to_contain_text("kfold_split: passed.")

    notebook.run("def cv_error")
    explorer = notebook.run("fold_stepper(kfold_split=")
    picture = explorer.locator("img.widget-image")
    expect(picture).to_be_visible()
    before = picture.get_attribute("src")
    explorer.locator(".noUi-handle").first.press("ArrowRight")
    expect(picture).not_to_have_attribute("src", before)

    index = lab.open(page, "index.ipynb")  # another kernel
    expect(index.run("cv.progress()")).to_contain_text("1 of 3")


@pytest.mark.parametrize("lesson", lessons())
def test_run_all_on_an_untouched_lesson_reaches_the_end(lab, page, lesson):
    notebook = lab.open(page, f"{lesson}/{lesson}.ipynb")
    notebook.run_all()
    expect(notebook.cells.last).to_contain_text("Still to do")
    tests = [cell for cell in cells(lesson) if cell.source.startswith("cv.check(")]
    expect(page.get_by_text(": not attempted.")).to_have_count(len(tests))
    expect(page.get_by_text("Traceback")).to_have_count(0)

"""A question and a review, answered with the mouse in a real JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect

from cvteach.questions.catalogue import find
from tests.browser import jupyterlab

pytestmark = pytest.mark.slow


def test_run_all_goes_past_a_question_whose_answer_waits_for_a_choice(tmp_path, page):
    sources = [
        "import cvteach as cv",
        'cv.ask("read_validation_curve")',
        'cv.ask("predict_two_folds")',
        'cv.review("07-leakage", size=6, seed=1)',
        "cv.progress()",
    ]
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "a.ipynb")
    version = find("read_validation_curve").version(0)
    wrong = next(letter for letter in version.options if letter != version.key)
    with jupyterlab(tmp_path) as lab:
        notebook = lab.open(page, "a.ipynb")
        notebook.run_all()
        expect(notebook.cell("cv.progress")).to_contain_text("Still to do")

        card = notebook.cell("read_validation_curve").locator(".widget-vbox")
        expect(card.locator("img")).to_be_visible()
        expect(card).not_to_contain_text(version.problem.right.why)
        card.get_by_role("button", name=wrong).click()
        expect(card).to_contain_text(version.options[wrong].why)
        expect(card.get_by_role("button", name=version.key)).to_be_disabled()

        card = notebook.cell("predict_two_folds").locator(".widget-vbox")
        card.get_by_role("button", name="A").click()
        expect(card).to_contain_text("You predict A.")
        assert "half of the rows, so it is worse" not in card.inner_text()

        expect(notebook.run("cv.progress")).to_contain_text("0 of 1 right")

"""The lessons' site, built from cvteach's wheel and worked in Chromium with no outside host."""

import base64
import io
import os
import re
import subprocess
import sys
import zipfile
from contextlib import chdir
from pathlib import Path

import pytest
from playwright.sync_api import expect

import cvteach as cv
from cvteach.checks.engine.notebooks import lessons
from cvteach.course.study.start import copy_lessons
from tests.site.local_pyodide import local_pyodide
from tests.site.visiting import SiteNotebook, hosts, served, visit
from tests.study.test_backup import type_in

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
ANSWER = "def mean_squared_error(y, predicted):\n    {}"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    host = tmp_path_factory.mktemp("host")
    install = ["pip", "install", "--quiet", "--no-deps", "--target", "installed", ROOT]
    for command in (install, ["cvteach", "site", "lessons", "--pyodide", local_pyodide()]):
        environment = {**os.environ, "PYTHONPATH": str(host / "installed")}
        subprocess.run([sys.executable, "-m", *command], cwd=host, env=environment, check=True)
    return host / "lessons"


@pytest.fixture(scope="module")
def visitor(browser, site):
    """Someone who has pressed the front page's button, and all that their browser asks for."""
    with served(site) as address, visit(browser, address) as (page, asked):
        page.get_by_text("Start the first lesson").click()
        yield SiteNotebook(page), asked
        assert hosts(asked) == {"127.0.0.1"}


@pytest.fixture(scope="module")
def in_kernel(visitor):
    """Call a function of in_kernel.py there, and get what went wrong."""
    notebook, _ = visitor
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for file in ROOT.glob("tests/**/*.py"):
            archive.write(file, file.relative_to(ROOT))
    notebook.evaluate(
        "import base64, io, sys, zipfile, pandas, sklearn, cvteach.course.site.kernel as kernel\n"
        f"packed = base64.b64decode({base64.b64encode(packed.getvalue())})\n"
        "zipfile.ZipFile(io.BytesIO(packed)).extractall('/tmp'); sys.path.append('/tmp')\n"
        "from tests.site import in_kernel; kernel.CELL_SECONDS = 3600"
    )
    return lambda call: notebook.evaluate(f"in_kernel.{call}")


def test_the_front_page_has_a_picture_for_each_lesson_and_no_broken_link(site):
    front = (site / "index.html").read_text("utf-8")
    assert len(set(re.findall(r'src="(pictures/.+?)"', front))) == len(lessons())
    assert "manual/learning.html" in front
    for page in [site / "index.html", *site.glob("manual/*.html")]:
        for target in re.findall(r'(?:href|src)="([^":#?]+)["#?]', page.read_text("utf-8")):
            assert (page.parent / target).is_file(), (page.name, target)


def test_a_learner_works_a_lesson_reloads_and_finds_the_work(visitor):
    notebook, asked = visitor
    notebook.run("import cvteach")
    explorer = notebook.run("cv.widgets.complexity(")
    picture = explorer.locator(".widget-image")
    expect(picture).to_have_attribute("src", re.compile("blob:"))
    before = picture.get_attribute("src")
    explorer.locator(".noUi-handle").first.press("ArrowRight")
    expect(picture).not_to_have_attribute("src", before)
    for body, said in [
        ("while True: pass", "still running"),
        ("return np.mean(np.abs(y - predicted))", "absolute"),
        ("return np.mean((y - predicted) ** 2)  # mine", "✓"),
    ]:
        notebook.run("def mean_squared_error", ANSWER.format(body))
        expect(notebook.run('cv.check("mean_squared_error"')).to_contain_text(said)
    assert not [url for url in asked if re.search("scikit_learn|scipy|pandas", url)]
    notebook.wait_until_saved()
    notebook.page.reload()
    notebook = SiteNotebook(notebook.page)
    expect(notebook.cell("def mean_squared_error")).to_contain_text("# mine")
    progress = notebook.evaluate("import cvteach as cv; print(*cv.progress())")
    assert progress == "mean_squared_error\n"


def test_work_comes_from_a_laptop_and_goes_back(browser, site, tmp_path, monkeypatch):
    opened, unopened = "04-kfold/04-kfold.ipynb", "03-loocv/03-loocv.ipynb"
    copy_lessons(tmp_path / "laptop"), copy_lessons(tmp_path / "another")
    monkeypatch.chdir(tmp_path / "laptop")
    type_in(Path(opened), "my folds"), type_in(Path(unopened), "my rows")
    Path("hw1").mkdir()
    for folder in (".", "hw1"):
        with chdir(folder):
            cv.check("mean_squared_error", lambda a, b: ((a - b) ** 2).mean())
    cv.save_work()
    (pack,) = Path("saved-work").iterdir()

    with served(site) as address, visit(browser, address) as (page, _):
        page.get_by_text("Save a copy of your work").click()
        notebook = SiteNotebook(page)
        page.get_by_role("link", name="4. K-fold").click()
        expect(page.get_by_role("heading", name="4. K-fold")).to_be_visible()
        SiteNotebook(page).wait_until_saved()
        page.get_by_role("tab", name="index.ipynb").click()
        with page.expect_file_chooser() as chooser:
            page.locator('[data-jp-item-name="uploader"]').click()
        chooser.value.set_files(pack)
        expect(page.locator(".jp-DirListing").get_by_text(pack.name)).to_be_visible()
        links = notebook.run("cv.restore_work()").get_by_role("link")
        expect(links).to_have_count(2)
        assert links.all_inner_texts() == ["03-loocv.ipynb", "04-kfold-restored-1.ipynb"]

        link = notebook.run("cv.save_work()").get_by_role("link")
        expect(link).to_have_attribute("href", re.compile("blob:"))
        with page.expect_download() as download:
            link.click()
        download.value.save_as(tmp_path / "another" / download.value.suggested_filename)

    monkeypatch.chdir(tmp_path / "another")
    cv.restore_work()
    assert "my rows" in Path(unopened).read_text("utf-8")
    assert "my folds" in Path("04-kfold/04-kfold-restored-1.ipynb").read_text("utf-8")
    for folder in (".", "hw1"):
        with chdir(folder):
            assert cv.progress() == {"mean_squared_error"}


def test_a_large_package_says_that_it_is_loading(visitor):
    notebook, _ = visitor
    cell = notebook.cell("def mean_squared_error")
    cell.locator(".cm-content").fill("import sklearn.tree\nprint('ready')")
    notebook.page.keyboard.press("ControlOrMeta+Enter")
    output = cell.locator(".jp-OutputArea")
    expect(output).to_contain_text("Loading scikit-learn")
    expect(output).to_have_text("ready")


@pytest.mark.parametrize(
    ("loop", "said"),
    [("while True: pass", "still running"), ("while True: kept.append(bytes(10**6))", "memory")],
)
def test_an_endless_loop_in_any_cell_is_stopped(visitor, loop, said):
    notebook, _ = visitor
    seconds = 0.3 if said == "still running" else 20
    notebook.evaluate(f"import cvteach.course.site.kernel as k; k.CELL_SECONDS = {seconds}")
    with pytest.raises(AssertionError, match=said):
        notebook.evaluate(f"kept = []\n{loop}")
    notebook.evaluate("del kept")


@pytest.mark.parametrize("lesson", lessons())
def test_the_solved_lesson_runs(in_kernel, lesson):
    assert in_kernel(f"solved_lesson({lesson!r})") == ""


def test_hints_and_solutions(in_kernel):
    assert in_kernel("hints_and_solutions()") == ""


def test_every_question_is_put(in_kernel):
    assert in_kernel("questions()") == ""


@pytest.mark.parametrize("name", cv.widgets.__all__)
def test_the_explorer_draws_at_the_ends_of_its_controls(in_kernel, name):
    assert in_kernel(f"ends_of_controls({name!r})") == ""


def test_each_mistake_is_named(in_kernel):
    problems = in_kernel("wrong_answers()")
    assert not problems, problems

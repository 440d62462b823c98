"""A course's site holds what was released and nothing else, and its downloads are graded right."""

import io
import tarfile
import zipfile

import pytest
from playwright.sync_api import expect

from cvteach.course.common.errors import CourseError
from cvteach.course.common.layout import find_course
from cvteach.course.site.build import build_site
from cvteach.course.site.lite import build_lite
from tests.course.builder import ADD, Copy, homework, make_course, write_lesson
from tests.course.grading import run, scores
from tests.site.local_pyodide import local_pyodide
from tests.site.visiting import SiteNotebook, hosts, served, visit

SECRETS = (b"918273", b"secret-input", b"MODEL-ANSWER", b"math.fsum(values)")


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(CourseError, match="is not a site"):
        build_site(tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_course_must_have_released_something(tmp_path):
    (tmp_path / "nbgrader_config.py").touch()
    with pytest.raises(CourseError, match="released nothing"):
        build_site(tmp_path / "site", find_course(tmp_path))


def test_a_handout_that_was_solved_in_place_stops_the_build(tmp_path):
    course = make_course(tmp_path)
    Copy(course).write(add=ADD).save(course.folder("release", "hw") / "hw.ipynb")
    with pytest.raises(CourseError, match="cvteach release hw"):
        build_site(tmp_path / "site", course)
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize(("name", "said"), [("", "no pyodide-lock"), ("a.txt", "not a tar")])
def test_what_is_not_pyodide_is_refused(tmp_path, name, said):
    (tmp_path / "a.txt").write_text("words")
    with pytest.raises(CourseError, match=said):
        build_lite(tmp_path / "site", tmp_path / "scratch", {}, tmp_path / name, worked=False)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """Built over an earlier site, from a course with a draft and a solution gone astray.

    Its Pyodide is packed as the release is.
    """
    course = make_course(tmp_path_factory.mktemp("course"))
    write_lesson(course.root, homework(), "exam")
    Copy(course).solved().save(course.folder("release", "hw") / "old" / "tried.ipynb")
    site = tmp_path_factory.mktemp("host") / "course"
    (site / "lite/files/withdrawn").mkdir(parents=True)
    for name in (".cvteach-site.json", "CNAME"):
        (site / name).touch()
    packed = tmp_path_factory.mktemp("download") / "pyodide.tar.bz2"
    with tarfile.open(packed, "w:bz2", compresslevel=1) as archive:
        archive.add(local_pyodide(), "pyodide")
    build_site(site, course, packed)
    return course, site


@pytest.mark.slow
def test_it_holds_the_released_files_and_nothing_private(published):
    _, site = published
    files = site / "lite/files"
    names = {path.relative_to(files).as_posix() for path in files.rglob("*")}
    assert names == {"index.ipynb", "hw", "hw/hw.ipynb", "hw/helpers.py"}
    assert (site / "CNAME").exists()
    for path in [*files.rglob("*.*"), *site.glob("lite/api/**/*.json"), *site.rglob("*.html")]:
        assert not [secret for secret in SECRETS if secret in path.read_bytes()], path
    [wheel] = site.rglob("cvteach-*.whl")
    with zipfile.ZipFile(io.BytesIO(wheel.read_bytes())) as archive:
        assert not [name for name in archive.namelist() if "/solutions/" in name]


@pytest.mark.slow
def test_a_downloaded_notebook_is_graded_right(published, browser, tmp_path):
    course, site = published
    with served(site) as address, visit(browser, address) as (page, asked):
        page.get_by_text("Open Homework").click()
        notebook = SiteNotebook(page)
        notebook.run("def add", ADD)
        notebook.run("def mean", "def mean(values):\n    return 3")  # right only where it is seen
        notebook.run("NotImplementedError", "folds = 10\nprint(folds * SCALE)")
        notebook.command("notebook:run-all-cells")
        expect(notebook.cell("folds = 10").locator(".jp-OutputArea")).to_have_text("100")
        notebook.wait_until_saved()
        page.get_by_role("menuitem", name="File").click()
        with page.expect_download() as download:
            page.get_by_role("menuitem", name="Download").click()
        download.value.save_as(tmp_path / "ann" / download.value.suggested_filename)

        page.goto(address)
        page.get_by_text("Save a copy of your work").click()
        page.get_by_role("heading", name="Take your work with you").wait_for()
    assert hosts(asked) == {"127.0.0.1"}
    run(course, tmp_path)
    assert float(scores(course)["ann"]) == 1 + 4

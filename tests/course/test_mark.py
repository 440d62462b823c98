"""Marking in the formgrader, in Chromium."""

import time

import pytest

from cvteach.course.grade import Options, grade
from cvteach.sandbox import why_unconfinable
from tests.course.builder import WHY, Copy, cell, grades, program, text

pytestmark = pytest.mark.slow

RAN = "window.ran=1"
PAGE = f"<script>{RAN}</script><img src=x onerror={RAN}>"
SHOWS = f"""from IPython.display import display
display({{kind: {PAGE!r} for kind in ("text/html", "text/markdown", "image/svg+xml")}}, raw=True)
display({{"application/javascript": {RAN!r}}}, raw=True)
display({{"image/png": '">' + {PAGE!r}}}, raw=True)
display({{"image/png": "QUJD"}}, metadata={{"image/png": {{"width": ">" + {PAGE!r}}}}}, raw=True)
print({PAGE!r})
raise ValueError({PAGE!r})"""


@pytest.fixture
def formgrader(course, tmp_path, page):
    """The list of submissions, as `cvteach mark` serves it, with one student in it."""
    from tests.browser import jupyterlab

    folder = tmp_path / "in" / f"Ann <img src=x onerror={RAN}> Lee_7_assignsubmission_file"
    copy = Copy(course).solved(why=f"{WHY}\n```\n{PAGE}\n\n[see](page.html)")
    copy.after("setup", SHOWS, text(PAGE), cell("raw", PAGE)).change("Why?", source=PAGE)
    copy.save(folder / "hw.ipynb")
    (folder / "page.html").write_text(PAGE)
    grade(course, "hw", tmp_path / "in", Options(confine=not why_unconfinable()))
    with jupyterlab(course.root, [program("cvteach"), "mark", "--no-open"]) as lab:
        # The formgrader asks another host for MathJax.
        page.route(lambda url: not url.startswith(lab.address), lambda route: route.abort())
        page.goto(f"{lab.address}/?token={lab.token}")
        page.get_by_role("link", name="hw", exact=True).click()
        page.wait_for_url("**/gradebook/hw")
        page.get_by_role("link", name="hw", exact=True).click()
        page.get_by_role("link", name="Submission #1").click()
        page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments.loaded")
        yield page


def test_a_mark_reaches_the_results_and_no_script_of_the_students_runs(course, formgrader):
    assert WHY in formgrader.inner_text("body")
    assert formgrader.inner_text("body").count(PAGE) >= 5
    assert formgrader.evaluate("window.ran") is None
    assert not formgrader.locator("#notebook a[href*=page], img[onerror]").count()
    assert not list(course.root.glob("autograded/**/*.html"))

    (row,) = grades(course).values()
    assert (row["score"], row["status"]) == ("7", "graded, unmarked")
    formgrader.fill("#why-comment", "Well put.")
    with formgrader.expect_response("**/api/comment/*"):
        formgrader.keyboard.press("Tab")
    formgrader.fill("input#why", "2.5")
    formgrader.keyboard.press("Tab")
    deadline = time.monotonic() + 120
    while grades(course)[row["student"]] == row and time.monotonic() < deadline:
        formgrader.wait_for_timeout(200)
    (row,) = grades(course).values()
    assert (row["score"], row["status"]) == ("9.5", "graded")
    feedback = course.results("hw") / "feedback" / f"{row['student']}.html"
    assert "Well put." in feedback.read_text(encoding="utf-8")


def test_nothing_in_the_formgrader_runs_a_students_code(course, formgrader):
    with formgrader.expect_popup() as opened:
        formgrader.locator(".live-notebook a:visible").click()
    opened.value.get_by_text("switched off").wait_for()
    post = """async path => {
        const xsrf = document.cookie.match(/_xsrf=([^;]*)/)[1];
        const reply = await fetch(path, {method: "POST", headers: {"X-XSRFToken": xsrf}});
        return reply.ok ? reply.text() : reply.status;
    }"""
    for button in ("submission/hw/7/autograde", "assignment/hw/generate_feedback"):
        assert "switched off" in formgrader.evaluate(post, f"/formgrader/api/{button}")
    for service in ("/api/kernels", "/api/sessions", "/api/terminals", "/assignments/validate"):
        assert formgrader.evaluate(post, service) == 404

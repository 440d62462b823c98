"""The marking page in Chromium."""

import signal
import subprocess

import pytest
from playwright.sync_api import expect

from cvteach.course.mark.serve import serving
from tests.course.builder import grades, program
from tests.course.marking import MARKUP, feedback, path_to, published

pytestmark = pytest.mark.slow


@pytest.fixture
def visit(desk, page):
    """Opens a student's answer in a new tab. No tab may meet an error or ask another host."""
    faults = []
    with serving(desk) as address:

        def open_tab(marker, student):
            tab = page.context.new_page()
            tab.on("pageerror", lambda error: faults.append(error))
            tab.on("request", lambda sent: address in sent.url or faults.append(sent.url))
            tab.goto(f"{address}/{desk.link(marker)}/{path_to(desk.course, student)}")
            return tab

        yield open_tab
    assert not faults


def press(tab, *keys):
    expect(tab.locator("#page[inert]")).to_have_count(0)
    for key in keys:
        tab.keyboard.press(key)


def shows(tab, score):
    expect(tab.locator("body:not(.unsaved) #total b")).to_have_text(score)


def test_a_class_is_marked_with_two_keys_an_answer(desk, page):
    command = [program("cvteach"), "mark", "--no-open", "--port", "0", "--marker", "Ada"]
    with subprocess.Popen(command, cwd=desk.course.root, stdout=subprocess.PIPE, text=True) as run:
        try:
            page.goto(next(line for line in run.stdout if "http" in line).split()[-1])
            press(page, "Enter")
            for _ in range(4):
                press(page, "1", "Enter")
            expect(page.get_by_text("6 of 6 marked")).to_be_visible()
            for _ in range(600):
                if all(row["hw/why"] for row in grades(desk.course).values()):
                    break
                page.wait_for_timeout(200)
            assert sorted(row["hw/why"] for row in grades(desk.course).values()) == [*"222222"]
        finally:
            run.send_signal(signal.SIGINT)
        assert "6 of 6 have a score" in run.stdout.read()
    assert run.returncode == 0


def test_two_markers_on_one_answer(desk, visit):
    ada, idle, ben = visit("Ada", "ann"), visit("Cy", "ann"), visit("Ben", "ann")
    press(ada, "f", "c", "O", "K", "Escape")
    expect(ada.locator("#changes")).to_contain_text("“OK”")
    press(idle, "Enter")
    expect(idle).not_to_have_url(ada.url.replace(desk.link("Ada"), desk.link("Cy")))
    press(ben, "2")
    expect(ben.get_by_text("The last to mark it was Ada")).to_be_visible()
    press(ben, "1", "0", "Enter")
    expect(ben.locator("#page:not([inert]) #refused")).to_be_visible()
    expect(ben.locator("[name=comment]")).to_have_value("OK")
    assert published(desk.course)["ann"] == "3"
    press(ben, "Tab", "Enter")
    shows(ben, "1")
    press(ben, "z")
    shows(ben, "3")
    assert "OK" in feedback(desk.course, "ann")


def test_a_lost_connection_is_shown_and_the_save_is_retried(desk, visit):
    ada = visit("Ada", "ann")
    ada.context.set_offline(True)
    press(ada, "1", "c", "O", "K", "Control+Enter")
    expect(ada.locator("#trouble")).to_contain_text("Not saved yet")
    assert published(desk.course)["ann"] == ""
    ada.context.set_offline(False)
    expect(ada.locator("#answer")).not_to_contain_text("Each row")
    expect(ada.locator("#trouble")).to_be_empty()
    assert published(desk.course)["ann"] == "2"
    assert "OK" in feedback(desk.course, "ann")


def test_a_changed_rubric_item_changes_everyone_who_has_it(desk, visit):
    ada, ben = visit("Ada", "bob"), visit("Ben", "ann")
    press(ada, "1")
    shows(ada, "2")
    ben.get_by_label("Edit item 1").click()
    ben.locator(".choice [name=points]").first.fill("1,5")
    ben.locator(".choice [name=words]").first.fill("Holds out $n/k$ rows.")
    press(ben, "Enter")
    expect(ben.locator(".choice math")).to_be_visible()
    press(ben, "a", "1", "Tab", "N", "e", "w", "Enter")
    press(ben, "4", "1")
    shows(ben, "2.5")
    assert [published(desk.course)[each] for each in ("ann", "bob", "cat")] == ["2.5", "1.5", "1.5"]
    assert "+1.5Holds out" in feedback(desk.course, "cat")


def test_a_refused_mark_holds_the_page_and_no_script_of_the_students_runs(desk, visit):
    ada = visit("Ada", "007")
    press(ada, "t", "2", "2", "Enter")
    expect(ada.locator("#trouble")).to_contain_text("22 is outside 0 to 3")
    expect(ada.locator("#answer")).to_contain_text(MARKUP)
    assert ada.evaluate("window.ran") is None
    press(ada, "Backspace", ",", "5", "Escape")
    shows(ada, "2.5")
    ada.set_viewport_size({"width": 360, "height": 700})
    assert ada.evaluate("document.documentElement.scrollWidth") == 360

import gc
import weakref
import zipfile
from dataclasses import replace
from typing import get_args

import pytest
from bs4 import BeautifulSoup

import cvteach as cv
from cvteach.course.common.results import FoundMistake, Outcome, Result, Status
from cvteach.course.report import feedback_page, write_pages
from cvteach.course.report.tally import spread
from tests.course.natural_answers import UNUSUAL
from tests.lms.samples import (
    LESSON,
    LONG_ANSWER,
    PIXEL,
    REMAINDER,
    SUMMED,
    graded,
    question,
    simulated_class,
)

MARKUP = '"></pre></title><script>window.ran = 1</script><img src=x onerror="window.ran = 1">'


def words(page):
    return " ".join(BeautifulSoup(page, "html.parser").main.get_text().split())


def report_file(folder, results, **options):
    write_pages(folder, LESSON, results, **options)
    return folder / "report.html"


def report(folder, results, **options):
    return words(report_file(folder, results, **options).read_bytes())


def marked_up():
    text = dict.fromkeys(["answer", "message", "picture", "comment"], MARKUP * 2)
    wrong = question(MARKUP, 0, "failed", mistake=FoundMistake(*[MARKUP] * 4), **text)
    lists = dict.fromkeys(["repairs", "flags", "notes"], (MARKUP,))
    result = graded("a'b", 0, MARKUP, [wrong], late=True, late_reason=MARKUP, **lists)
    return [result, replace(result, student="b"), Result("c", "\ud800", "unreadable", 1, MARKUP)]


def test_feedback_has_marks_code_mistake_picture_comment_and_penalty():
    questions = [
        question("split", 0, "failed", answer="x < y", mistake=REMAINDER, picture=PIXEL),
        question("error", 0, "hidden failed"),
        question("Why?", 7.5, "marked", written=True, comment="Nearly."),
    ]
    result = graded("ann", 0, "Ann Lee", questions, late=True, late_reason="A day.", penalty=3)
    page = feedback_page(LESSON, result)
    for expected in (
        *("Ann Lee", "x < y", REMAINDER.title, REMAINDER.revisit, "7.5 / 10", "Nearly."),
        *("passed the visible test, but failed a hidden", "A day.", "penalty−3", "Total4.5 / 30"),
    ):
        assert expected in words(page)
    assert f"data:image/png;base64,{PIXEL}".encode() in page


def test_a_question_has_no_mean_until_it_is_marked(tmp_path):
    blank = graded("a", 0, "", [question("Why?", 0, "unattempted", written=True)])
    waiting = graded("b", 0, "", [question("Why?", None, "unmarked", written=True)])
    page = BeautifulSoup(report_file(tmp_path, [blank, waiting]).read_bytes(), "html.parser")
    assert page.select_one("td.mean").text == "– / 10"


def test_changed_points_are_explained_and_counted_apart_from_passes(tmp_path):
    failed = {"outcome": "failed", "mistake": REMAINDER, "test_score": 0}
    overridden = question("split", 10, by_hand=True, **failed)
    credited = question("split", 6, rubric=(("Nearly.", 6),), **failed)
    text = report(tmp_path, [graded("a", 0, "", [overridden]), graded("b", 0, "", [credited])])
    assert "0% 0 of 2" in text
    assert "2 failed 1 changed by a marker 1 given credit" in text
    a, b = (words((tmp_path / "feedback" / f"{each}.html").read_bytes()) for each in "ab")
    assert "The test gave 0 / 10. A marker changed that to 10." in a
    assert "Passed" not in a
    assert "Everyone who made this mistake is given 6." in b
    assert "+6Nearly." in b


def test_unattempted_work_is_not_told_to_run_a_cell():
    blank = question(score=0, outcome="unattempted", message="Write it, and run that cell.")
    assert "run that cell" not in words(feedback_page(LESSON, graded("ann", questions=[blank])))


def test_a_comment_is_markdown_with_maths():
    comment = r"**No**: $\frac{s}{\sqrt k}$ is $5 or $6, $\nope<b>$ [x](javascript:alert(1))"
    page = feedback_page(LESSON, graded("ann", questions=[question(comment=comment)]))
    note = BeautifulSoup(page, "html.parser").select_one(".prose")
    assert note.strong.text == "No"
    assert len(note.select("math mfrac msqrt")) == len(note.select("math")) == 1
    assert r"is $5 or $6, $\nope<b>$" in note.text
    assert not note.select("a, b")


def test_code_in_a_message_is_set_as_code():
    wrong = question(score=0, outcome="failed", message="Is `n < k`?")
    assert b"Is <code>n &lt; k</code>?" in feedback_page(LESSON, graded("ann", questions=[wrong]))


def test_feedback_keeps_the_instructor_s_notes_back():
    result = graded("ann", flags=("look at this",), notes=("and this",))
    assert "this" not in words(feedback_page(LESSON, result))


@pytest.mark.parametrize("status", [s for s in get_args(Status) if s != "graded"])
def test_ungraded_work_shows_no_mark_and_is_listed(tmp_path, status):
    text = report(tmp_path, [Result("ann", "", status, 10, cause="The cause.")])
    assert f"{status.capitalize()} 1 student annThe cause." in text
    assert "/ 10" not in words((tmp_path / "feedback/ann.html").read_bytes())


def test_every_outcome_can_be_shown():
    questions = [question(outcome, outcome=outcome) for outcome in get_args(Outcome)]
    assert feedback_page(LESSON, graded("ann", questions=questions)).count(b"<section") == len(
        questions
    )


def test_the_report_counts_passes_and_mistakes(tmp_path):
    def student(id_, *mistakes):
        found = [(m, m in mistakes) for m in (SUMMED, REMAINDER)]
        made = [
            question(m.exercise, 0, "failed", mistake=m) if x else question(m.exercise)
            for m, x in found
        ]
        return graded(id_, questions=made)

    results = [student("a", SUMMED, REMAINDER), student("b", REMAINDER), student("c"), student("d")]
    text = report(tmp_path, [*results, Result("e", "", "no notebook", 20)], passed_over=["Stray."])
    for expected in ("5 submissions, 4 graded", "Mean12.5", "Median15", "75% 3 of 4", "50% 2 of 4"):
        assert expected in text
    assert text.index(f"{REMAINDER.title}2 students") < text.index(f"{SUMMED.title}1 student")
    assert f"Teach again: {REMAINDER.revisit}" in text
    assert "Stray." in text


def test_similar_answers_stand_side_by_side(tmp_path):
    answers = {"a": UNUSUAL, "b": UNUSUAL.replace("pool", "heap"), "c": cv.solution("kfold_split")}
    results = [graded(id_, questions=[question(answer=text)]) for id_, text in answers.items()]
    page = BeautifulSoup(report_file(tmp_path, results).read_bytes(), "html.parser")
    sides = [(side.h3.text.strip(), side.pre.text) for side in page.select(".pair > div")]
    assert sides == [("The public answer", answers["c"]), *((s, answers[s]) for s in "cab")]


@pytest.mark.parametrize("possible", [0, 1, 2.5, 10, 30, 100])
def test_every_mark_falls_in_one_band(possible):
    bands = list(spread([0, possible, possible * 1.5], possible).bands.values())
    assert sum(bands) == 3
    assert bands[-1] == (2 if possible else 3)


def test_the_pack_holds_each_page_under_the_platform_s_name_and_is_refreshed(tmp_path):
    for score in (1, 2):
        results = [graded("11", score, return_as="lee_11_90_feedback.html"), graded("12")]
        write_pages(tmp_path, LESSON, results)
        with zipfile.ZipFile(tmp_path / "feedback.zip") as pack:
            assert pack.namelist() == ["lee_11_90_feedback.html"]
            assert f"Total{score} / 10" in words(pack.read("lee_11_90_feedback.html"))
    write_pages(tmp_path, LESSON, [graded("11")])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["feedback", "report.html"]


def test_students_text_stays_text(tmp_path):
    write_pages(tmp_path, LESSON, marked_up(), passed_over=[MARKUP])
    pages = [path.read_bytes() for path in tmp_path.rglob("*.html")]
    assert len(pages) == 4
    for page in pages:
        assert not BeautifulSoup(page, "html.parser").select("script, [onerror], [src=x]")
        assert MARKUP in words(page)


def test_only_the_examples_are_held_in_memory(tmp_path):
    seen, alive = [], []

    def watched():
        for result in simulated_class(200):
            seen.extend(map(weakref.ref, result.questions))
            yield result
        gc.collect()
        alive.extend(filter(None, (reference() for reference in seen)))

    write_pages(tmp_path, LESSON, watched())
    assert len(seen) > 500
    assert len(alive) < 10


@pytest.mark.slow
@pytest.mark.parametrize("size", [30, 3000])
def test_both_pages_in_chromium(page, tmp_path, size):
    complaints, requests = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report_file(tmp_path, simulated_class(size)).as_uri())
    assert page.evaluate("document.body.scrollHeight") < 6000
    assert page.evaluate("getComputedStyle(document.body).margin") == "0px"
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [1]
    page.get_by_text("each with a link").click()
    page.get_by_label("All students").get_by_role("link").last.click()
    assert page.locator("h1").inner_text() == f"Simulated Student {size - 1}"
    assert not complaints
    assert all(url.startswith(("file:", "data:")) for url in requests)


@pytest.mark.slow
def test_names_and_code_stay_whole_on_a_phone_and_closed_sections_print(page, tmp_path):
    name = "one_standard_error_choice"
    wrong = question(name, 0, "failed", mistake=REMAINDER, answer=LONG_ANSWER)
    written = report_file(tmp_path, [graded("ann", questions=[wrong])])
    lines = """element => {
        const range = document.createRange();
        range.selectNodeContents(element);
        return new Set([...range.getClientRects()].map(box => box.top)).size;
    }"""
    page.set_viewport_size({"width": 360, "height": 700})
    for path in (tmp_path / "feedback" / "ann.html", written):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert {each.evaluate(lines) for each in page.get_by_text(name, exact=True).all()} == {1}
        assert page.locator("pre").first.evaluate(lines) == len(LONG_ANSWER.splitlines())
    hidden = "[...document.querySelectorAll('details a')].some(a => !a.checkVisibility())"
    assert page.evaluate(hidden)
    page.emulate_media(media="print")
    assert not page.evaluate(hidden)

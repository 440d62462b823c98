"""`release` hands out no answer, and what it hands out tells the truth."""

import json
import zipfile
from collections import Counter

import nbformat
import pytest
from nbconvert import HTMLExporter

import cvteach as cv
from cvteach.checks.engine.notebooks import lessons, shipped
from cvteach.course.common.errors import CourseError
from cvteach.course.release.handout import release
from cvteach.course.release.load import load_assignment
from cvteach.course.release.wording import drop_pointers, state_points
from tests.course.builder import cell, code, graded, homework, save, text, write_lesson, written


def released_with(course, cells=None):
    """What `release` said, and the handout's files."""
    if cells:
        write_lesson(course.root, cells)
    said = []
    folder = release(course, "hw", said.append)
    return "\n".join(said), {name: p.read_bytes() for name, p in course.files(folder).items()}


def as_cells(cells):
    return nbformat.from_dict({"cells": cells}).cells


def test_each_marker_that_hides_nothing_is_refused_with_its_place(course):
    def test(number, begin, end=""):
        return graded(f"t{number}", 1, f"assert True\n{begin}\nassert 918273\n{end}")

    faulty = [
        test(1, "### BEGIN HIDDEN TEST", "### END HIDDEN TEST"),
        test(2, "### Begin Hidden Tests", "### End Hidden Tests"),
        test(3, "### Hidden Tests"),
        test(4, "# HIDDEN\n# a remark"),
        test(5, "### BEGIN  HIDDEN_TESTS", "### END HIDDEN TESTS"),
        test(6, "### BEGN HIDDEN TESTS", "### END HIDDEN TESTS"),
        code("### begin solution\nx = 1\n### end solution"),
        code("### BEGN SOLUTION\nx = 1\n### END SOLUTION"),
        cell("markdown", "Say why.\n=== BEGIN MARKING SCHEME ===\nx", "task", task=True, points=1),
    ]
    harmless = [
        text("Hidden tests try more.\n\n## The solution\n\nBegin solutions with a comment."),
        graded("t0", 1, "# Hidden tests", "assert 918273"),
        code("end_solution()"),
        cell("code", "# begin solution\nx = 1\n### END SOLUTION", "whole", solution=True),
    ]
    before = (course.folder("release", "hw") / "hw.ipynb").read_bytes()
    with pytest.raises(CourseError) as refusal:
        released_with(course, faulty + harmless)
    _, *faults = str(refusal.value).splitlines()
    assert [fault.split()[1] for fault in faults] == [str(n + 1) for n in range(len(faulty))]
    assert "'### BEGIN HIDDEN TEST'" in faults[0]
    assert "`### BEGIN HIDDEN TESTS`" in faults[0]
    assert (course.folder("release", "hw") / "hw.ipynb").read_bytes() == before


def test_files_that_hold_answers_are_kept_back_and_the_rest_are_listed(course):
    body = "def spread(rows):\n    return max(rows) - min(rows) if rows else 0 < 1"
    extra = [
        cell("code", body, "spread", solution=True),
        graded("test_spread", 1, "pass", "open('expected.csv')"),
        cell("markdown", "![](sketch.png)", "draw", solution=True, points=1),
        text("Read `answers.csv`."),
    ]
    write_lesson(course.root, homework() + extra)
    source = course.source("hw")
    notebook = (source / "hw.ipynb").read_text()
    page, _ = HTMLExporter().from_notebook_node(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(body)])
    )
    copies = {
        "hw.ipynb.bak": notebook,
        "OLD.IPYNB": "{}",
        "hw.py": "# %%\n### BEGIN SOLUTION\nold = 1\n### END SOLUTION",
        "scratch/try.txt": body.replace("    ", "\t"),
        "saved.json": json.dumps(body.splitlines(keepends=True)),
        "export.html": page,
        ".git/objects/ab": "packed",
    }
    for_grading = dict.fromkeys(["hw.pdf", "Solutions.docx", "expected.csv", "sketch.png"], "x")
    going = dict.fromkeys(["hw.csv", "answers.csv", "data/notes.md", "paper.pdf"], "1,2")
    for name, content in (copies | for_grading | going).items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(content)
    with zipfile.ZipFile(source / "old.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.ipynb", notebook)
    (course.folder("release", "hw") / "hw.ipynb.bak").write_text("handed out before")
    (course.folder("release", "hw") / "mine.ipynb").write_text(notebook)

    said, handout = released_with(course)
    assert set(handout) == {*going, "helpers.py", "hw.ipynb"}
    kept_back, _, listed = said.partition("Kept back:")[2].partition("Students get:")
    assert sorted(listed.split()) == sorted(handout)
    assert all(f"  {name}: " in kept_back for name in [*copies, *for_grading, "old.zip"])
    assert set(load_assignment(course, "hw").files) == {*going, *for_grading, "helpers.py"}
    assert next(course.root.glob("backups/*/hw/hw.ipynb.bak")).read_text() == "handed out before"


def test_an_answer_in_a_file_that_cannot_be_left_out_is_refused(course):
    solved = "def mean(values):\n    return math.fsum(values) / len(values)"
    (course.source("hw") / "helpers.py").write_text(solved)
    save(course.source("hw") / "Untitled.ipynb", [code(solved) | {"id": "a"}])
    with pytest.raises(CourseError, match=r"(?s)helpers.py holds a .*Untitled.ipynb has no nbg"):
        released_with(course)


def test_pictures_of_secrets_and_saved_results_are_taken_out(course):
    def pictures(**contents):
        return {"attachments": {f"{n} 1.png": {"image/png": c} for n, c in contents.items()}}

    scheme = "=== BEGIN MARK SCHEME ===\n![](attachment:b%201.png)\n=== END MARK SCHEME ==="
    task = cell("markdown", f"![](attachment:a%201.png)\n{scheme}", "task", task=True, points=1)
    model = cell("markdown", "![](attachment:c%201.png)", "why", solution=True, points=1)
    inline = text("{eval}`folds`") | {"metadata": {"user_expressions": [{"result": "SECRET"}]}}
    cells = [task | pictures(a="SHOWN", b="SECRET"), model | pictures(c="SECRET"), inline]
    widgets = {"application/vnd.jupyter.widget-state+json": {"state": {"a": "SECRET"}}}
    cells = [each | {"id": f"c{n}"} for n, each in enumerate(cells)]
    save(course.source("hw") / "hw.ipynb", cells, widgets=widgets)
    handout = released_with(course)[1]["hw.ipynb"].decode()
    assert "SHOWN" in handout
    assert "SECRET" not in handout


def test_only_self_study_points_to_the_worked_answers(course):
    for lesson in lessons():
        cells = nbformat.read(shipped("solutions") / lesson / f"{lesson}.ipynb", 4).cells
        drop_pointers(cells)
        assert not [c for c in cells if "cv.solution" in c.source or "Studying alone" in c.source]
        assert "cv.solution" in (shipped("exercises") / lesson / f"{lesson}.ipynb").read_text()
    asked = [
        text('Why? See `cv.solution("a")` after. Be brief.'),
        text("Do not use `cv.solution`."),
    ]
    cells = json.loads(released_with(course, [*asked, written("why", 1)])[1]["hw.ipynb"])["cells"]
    assert [c["source"] for c in cells[1:3]] == [["Why? Be brief."], ["Do not use `cv.solution`."]]


def test_the_last_hint_points_to_the_worked_answer_only_in_self_study(course, monkeypatch):
    def last_hint(folder):
        monkeypatch.chdir(folder)
        return [cv.hint("cv_error") for _ in range(9)][-1]

    monkeypatch.setattr("cvteach.checks.engine.help._hints_given", Counter())
    assert "cv.solution" in last_hint(shipped("exercises") / "04-kfold")
    assert "cv.solution" not in last_hint(course.folder("release", "hw"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            ["### a (3 points)", 1, "### b (1 point)", 2, 0.5],
            ["### a (1 point)", "### b (2.5 points)"],
        ),
        (["# A (9 pts)\n## a (1 pt)", 2, "## b", 3, "# B", 4], ["# A (5 pts)\n## a (2 pts)"]),
        (["**Q1 [2 marks]** Why?", "```\n# code\n```", 0], ["**Q1 [0 marks]** Why?"]),
        (["### a (2 points)\nA grid (5 points).", 3], ["### a (3 points)\nA grid (5 points)."]),
        (["**a** (1 point)\n**b** (2 points)", 3], ["**a** (1 point)\n**b** (2 points)"]),
        (["## Oral (5 points)", "## Code", 3], ["## Oral (5 points)"]),
    ],
)
def test_a_heading_states_the_real_points_of_its_section(before, after):
    cells = as_cells([text(c) if isinstance(c, str) else graded("t", c, "") for c in before])
    state_points(cells)
    assert [c.source for c in cells if c.cell_type == "markdown"][: len(after)] == after


def test_the_handout_follows_a_change_of_points(course):
    _, handout = released_with(course, [text("### Why (3 points)"), written("why", 1)])
    assert b"### Why (1 point)" in handout["hw.ipynb"]

import csv

import pytest
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

from cvteach.course.common.errors import CourseError
from cvteach.course.mark.desk import Desk
from cvteach.course.mark.sheet import read_marking_sheet, write_marking_sheet
from tests.course.builder import graded, homework, make_course
from tests.course.marking import Marker, feedback, hand_in, published


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sheet.csv"


def sent_out(desk, path):
    write_marking_sheet(desk.course, "hw", path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def sent_back(desk, path, rows, encoding="utf-8", delimiter=",", title=""):
    rows = list(rows.values())
    with path.open("w", encoding=encoding, newline="") as file:
        file.write(title)
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(reversed(rows))
    return read_marking_sheet(desk.course, "hw", path, "Ben")


@pytest.mark.parametrize(
    "form",
    [{}, {"encoding": "cp1252", "delimiter": ";"}, {"encoding": "utf-16", "title": "Ben\n\n"}],
)
def test_marks_come_back_as_a_spreadsheet_saves_them(desk, path, form):
    rows = sent_out(desk, path)
    assert rows["007"]["answer"].startswith("'=1+1")
    rows["007"] |= {"student": "7", "mark": "1,5", "comment": "Très\r\nbien"}
    rows["eve"]["mark"] = "0.00"
    for taken in (1, 0):
        reading = sent_back(desk, path, rows, **form)
        assert (reading.taken, reading.left_out) == (taken, [])
    assert published(desk.course)["007"] == "1.5"
    assert "Très bien" in feedback(desk.course, "007")
    assert "Saved by Ben" in Marker(desk, "Ada").open("007").text


def test_a_row_changed_since_is_listed_and_the_rest_are_taken(desk, path):
    ada = Marker(desk, "Ada")
    ada.open("eve").save(mark="1", comment="- a dash")
    rows = sent_out(desk, path)
    ada.open("bob").save(mark="3")
    for student, mark in {"bob": "1", "ann": "2", "007": "30", "eve": "0.5", "fay": ""}.items():
        rows[student]["mark"] = mark
    reading = sent_back(desk, path, rows)
    marks = {"ann": "2", "bob": "3", "cat": "3", "007": "", "eve": "0.5", "fay": "1"}
    assert published(desk.course) == marks
    assert ada.open("eve").page.select_one("[name=comment]").text == "- a dash"
    assert len(reading.left_out) == 2
    assert any("bob" in line and "now has 3 by Ada" in line for line in reading.left_out)
    assert any("30 is outside 0 to 3" in line for line in reading.left_out)


def test_rows_with_no_version_fill_only_what_is_unmarked(desk, path):
    Marker(desk, "Ada").open("bob").save(mark="3")
    rows = {s: {"Student": s, "Question": "why", "Mark": "1"} for s in ("ann", "bob", "nobody")}
    reading = sent_back(desk, path, rows)
    assert (reading.taken, len(reading.left_out)) == (1, 2)
    assert [published(desk.course)[each] for each in ("ann", "bob")] == ["1", "3"]


def test_a_row_that_is_left_out_for_its_comment_changes_no_mark(tmp_path, path):
    course = make_course(tmp_path / "course", [graded("test_runs", 1, "assert True"), *homework()])
    hand_in(course, {"ann": {}})
    row = {"student": "ann", "question": "runs", "mark": "0", "comment": "It was edited."}
    reading = sent_back(Desk(course), path, {"ann": row})
    assert "no answer cell to hold a comment" in reading.left_out[0]
    assert published(course, "test_runs") == {"ann": "1"}


def test_columns_sorted_apart_are_refused_and_a_sheet_is_never_written_over(desk, path):
    rows = sent_out(desk, path)
    rows["ann"] |= {"mark": "1", "version": rows["bob"]["version"]}
    assert "another row's" in sent_back(desk, path, rows).left_out[0]
    with pytest.raises(CourseError, match="exists"):
        write_marking_sheet(desk.course, "hw", path)


def test_a_workbook_goes_out_as_text_and_comes_back(desk, tmp_path):
    write_marking_sheet(desk.course, "hw", tmp_path / "out.xlsx")
    header, *rows = (
        CalamineWorkbook.from_path(tmp_path / "out.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    (row,) = (row for row in rows if row[0] == "007")
    assert row[header.index("answer")].startswith("=1+1 é")
    with Workbook(tmp_path / "back.xlsx", {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(2, 1, header)
        sheet.write_row(3, 1, row)
        sheet.write_number(3, 1 + header.index("mark"), 2.5)
    assert read_marking_sheet(desk.course, "hw", tmp_path / "back.xlsx", "Ben").taken == 1
    assert published(desk.course)["007"] == "2.5"
    (tmp_path / "cut.xlsx").write_bytes((tmp_path / "back.xlsx").read_bytes()[:500])
    with pytest.raises(CourseError, match="no workbook that can be read"):
        read_marking_sheet(desk.course, "hw", tmp_path / "cut.xlsx", "Ben")

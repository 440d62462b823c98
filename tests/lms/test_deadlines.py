from datetime import UTC, datetime

import pytest

from cvteach.course.collect import Submission
from cvteach.course.common.errors import CourseError
from cvteach.course.common.times import read_time
from cvteach.course.report.deadlines import Deadline, deadline_for, read_extensions


def work(time, student="ann", name="", late=False):
    return Submission(student, name, {}, time and datetime.fromisoformat(time), late)


@pytest.mark.parametrize(
    ("rule", "time", "late", "penalty"),
    [
        ("10%/day", "2027-03-01 23:59:59", False, 0),
        ("10%/day", "2027-03-02 00:00:00", True, 2),
        ("10%/day", "2027-03-02 23:59:59", True, 2),
        ("10% per day", "2027-03-03 00:00:00", True, 4),
        ("10%/day", "2027-04-01 00:00:00", True, 15),
        ("5%/hour", "2027-03-02 02:30:00", True, 3),
        ("25%", "2027-03-09 00:00:00", True, 5),
        ("1,5/day", "2027-03-03 12:00:00", True, 3),
        ("", "2027-03-03 12:00:00", True, 0),
    ],
)
def test_penalties_on_15_of_20(rule, time, late, penalty):
    lateness = Deadline("2027-03-01", rule).judge(work(time))
    assert (lateness.late, lateness.penalty(15, 20)) == (late, penalty)


def test_the_reason_gives_the_delay_and_the_rule():
    assert Deadline("2027-03-01 17:00", "10%/day").judge(work("2027-03-02 19:01")).reason == (
        "Submitted 1 day 2 hours 1 minute after the due date, 01 Mar 2027 17:00. "
        "Late work loses 10% of the points possible for each day begun."
    )


@pytest.mark.parametrize("due", ["", "2027-03-01"])
@pytest.mark.parametrize(("rule", "penalty"), [("20%", 2), ("1.5", 1.5)])
def test_a_late_flag_costs_a_flat_penalty_unless_extended(due, rule, penalty):
    deadline = Deadline(due, rule, {"11": "2 days", "Bo de Yu": "2027-03-05"})
    people = [("11", "leeann", True), ("12", "deyubo", True), ("13", "", False), ("14", "", True)]
    judged = [deadline.judge(work(None, *who)) for who in people]
    assert [(j.late, j.penalty(10, 10)) for j in judged] == [*[(False, 0)] * 3, (True, penalty)]


def test_a_late_flag_costs_nothing_at_a_rate():
    deadline = Deadline("2027-03-01", "10%/day")
    lateness = deadline.judge(work(None, late=True))
    assert (lateness.late, lateness.penalty(10, 10)) == (True, 0)
    untimed, advice = deadline.remarks([work(None, late=True)])
    assert "no time for 1 of 1" in untimed
    assert "flat --penalty" in advice


def test_time_zones():
    deadline = Deadline("2027-03-01 17:00 -05:00")
    assert not deadline.judge(work("2027-03-01 21:59+00:00")).late
    assert deadline.judge(work("2027-03-01 22:01+00:00")).late
    assert deadline.judge(work("2027-03-01 17:01")).late
    assert read_time("2027-07-01 17:00:00 America/New_York") == datetime(2027, 7, 1, 21, tzinfo=UTC)
    assert read_time("2027-03-01T17:00:00Z") == datetime(2027, 3, 1, 17, tzinfo=UTC)


def test_extensions_by_id_or_name_as_a_date_or_extra_time():
    extensions = {"ANN": "2027-03-05", "Yu, Bo": "2\xa0days", "cy": "2027-02-01", "dee": "1 hour"}
    deadline = Deadline("2027-03-01", "1/day", extensions)
    class_ = [work("2027-03-04 12:00", *who) for who in (["ann"], ["7", "Bo Yu"], ["cy"], ["ed"])]
    assert [deadline.judge(each).points for each in class_] == [0, 1, 3, 3]
    assert deadline.remarks(class_) == ["The extension for 'dee' fits no submission."]
    assert deadline.remarks(class_, listed=["DEE"]) == []
    with pytest.raises(CourseError, match="fits 7 and 8"):
        deadline.remarks([*class_, work(None, "8", "Bo Yu")])


@pytest.mark.parametrize(
    "text", ["2027/03/14", "14.03.2027", "3/14/2027", "14/3/27", "March 14, 2027", "14-Mar-27"]
)
def test_a_date_alone_means_the_end_of_that_day(text):
    assert read_time(text) == datetime(2027, 3, 14, 23, 59, 59)


@pytest.mark.parametrize(
    "text", ["01/02/2027", "March 1", "friday", "2027-03", "3", "", "2027-03-01 17:00 EST", "soon"]
)
def test_a_date_is_never_guessed(text):
    with pytest.raises(CourseError, match="year-month-day"):
        read_time(text)


def test_an_extensions_file_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "extensions.csv"
    path.write_bytes(
        "Week 4\r\n\r\nWhy;STUDENT;Due Date\r\nill;zoë;05.03.2027\r\n;;".encode("cp1252")
    )
    assert read_extensions(path) == {"zoë": "05.03.2027"}


@pytest.mark.parametrize(
    ("other", "order", "month"),
    [("3/14/2027 9:00", None, 3), ("14/3/27", None, 2), ("1 day", "mdy", 3), ("1 day", "dmy", 2)],
)
def test_the_file_or_an_option_settles_the_order_of_a_date(tmp_path, other, order, month):
    (tmp_path / "e.csv").write_text(f"student,due\nann,3/2/2027 17:00\nbo,{other}\n")
    deadline_for(tmp_path, "2027-01-01", tmp_path / "e.csv", order=order)
    remembered = deadline_for(tmp_path).extensions["ann"]
    assert read_time(remembered) == datetime(2027, month, 5 - month, 17, 0, 59)
    with pytest.raises(CourseError, match="not in the order mdy"):
        deadline_for(tmp_path, "14/3/2027", order="mdy")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("ann,3/2/2027\nbo,3/14/2027\ncy,14/3/2027", "Line 2 .* --date-order"),
        ("ann,3/2/2027\nbo,2027-03-14\ncy,14.03.2027", "Line 2 .* ambiguous"),
        ("ann,01/02/2027", "Line 2 .* ambiguous"),
        ("ann,1 day\nann,2 days", "Line 3 .* second extension"),
        (",1 day", "no student"),
    ],
)
def test_a_bad_extension_is_named_by_its_line(tmp_path, rows, message):
    (tmp_path / "e.csv").write_text(f"student,due\n{rows}\n")
    with pytest.raises(CourseError, match=message):
        read_extensions(tmp_path / "e.csv")


def test_a_deadline_is_remembered_until_it_is_changed(tmp_path):
    assert deadline_for(tmp_path) == Deadline()
    assert not list(tmp_path.iterdir())
    with pytest.raises(CourseError, match="needs a due date"):
        deadline_for(tmp_path, penalty="10%/day")
    deadline_for(tmp_path, "2027-03-01", penalty="10%")
    with pytest.raises(CourseError, match="not a penalty rule"):
        deadline_for(tmp_path, "2027-04-01", penalty="lots")
    assert deadline_for(tmp_path) == Deadline("2027-03-01", "10%")
    assert deadline_for(tmp_path, "2027-03-02") == Deadline("2027-03-02", "10%")
    deadline_for(tmp_path, "none")
    assert deadline_for(tmp_path) == Deadline()
    (tmp_path / "deadline.json").write_text('{"format": 2}')
    with pytest.raises(CourseError, match="format 2"):
        deadline_for(tmp_path)

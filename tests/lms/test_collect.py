import errno
import io
import os
import random
import zipfile
from datetime import UTC, datetime

import pytest

from cvteach.course.collect import collect
from cvteach.course.collect.ids import assign_ids, fold
from cvteach.course.collect.sources import SizeLimits, list_folder, unpack_zip
from cvteach.course.common.errors import CourseError
from tests.lms.samples import LESSON, make_folder, make_zip

RECEIPT = "Name: {} ({})\nAssignment: Lab_4\n"
DOWNLOADS = {
    "plain": (
        {"o'neil_m/Copy of work.ipynb": "A", "李 雷.IPYNB.txt": "B", "cy/essay.pdf": "C"},
        {
            "o'neil_m": ("", {"Copy of work.ipynb": "A"}),
            "李 雷": ("", {"李 雷.IPYNB.txt": "B"}),
            "cy": ("", {"essay.pdf": "C"}),
        },
    ),
    "nbgrader": (
        {
            "ann/04-kfold/04-kfold.ipynb": "A",
            "ann/04-kfold/timestamp.txt": "2027-03-01 10:00:00.000000 UTC",
            "ann/03-loocv/03-loocv.ipynb": "other",
            "bo/03-loocv/03-loocv.ipynb": "other",
        },
        {"ann": ("", {"04-kfold.ipynb": "A"}), "bo": ("", {})},
    ),
    "Canvas": (
        {
            "o'neilmary_11_900_04_2_work.ipynb": "old",
            "o'neilmary_11_1000_04_2_work-1.ipynb": "A",
            "de_la_cruzjosé_LATE_12_901_part-1.ipynb": "B",
            "de_la_cruzjosé_LATE_12_902_part-2.ipynb": "C",
            "LATE_anon_Ab3xZ_903_x.ipynb": "D",
            "_14_link.html": "E",
        },
        {
            "11": ("o'neilmary", {"04_2_work-1.ipynb": "A"}),
            "12": ("de_la_cruzjosé", {"part-1.ipynb": "B", "part-2.ipynb": "C"}),
            "Ab3xZ": ("", {"x.ipynb": "D"}),
            "14": ("", {"link.html": "E"}),
        },
    ),
    "Moodle": (
        {
            "Mary O'Neil_11_assignsubmission_file_/a_b.ipynb": "A",
            "Иван Петров_12_assignsubmission_file/sub/x.ipynb": "B",
            "Jo_Ann Lee_13_assignsubmission_file_my_1_2_work.ipynb": "C",
            "Cy Dee_14_assignsubmission_onlinetext/onlinetext.html": "D",
        },
        {
            "11": ("Mary O'Neil", {"a_b.ipynb": "A"}),
            "12": ("Иван Петров", {"sub/x.ipynb": "B"}),
            "13": ("Jo_Ann Lee", {"my_1_2_work.ipynb": "C"}),
            "14": ("Cy Dee", {"onlinetext.html": "D"}),
        },
    ),
    "Blackboard": (
        {
            "Lab_4_s_ann_attempt_2027-03-01-09-00-00.txt": RECEIPT.format("Ann Lee", "s_ann"),
            "Lab_4_s_ann_attempt_2027-03-01-09-00-00_first.ipynb": "old",
            "Lab_4_s_ann_attempt_2027-03-02-08-00-00.txt": RECEIPT.format("Ann Lee", "s_ann"),
            "Lab_4_s_ann_attempt_2027-03-02-08-00-00_a_b.ipynb": "A",
            "Lab_4_s_bo_attempt_2027-03-01-09-00-00.txt": RECEIPT.format("Bo (B) Yu", "s_bo"),
        },
        {"s_ann": ("Ann Lee", {"a_b.ipynb": "A"}), "s_bo": ("Bo (B) Yu", {})},
    ),
    "Brightspace": (
        {
            "11-500 - Ann Lee-Ray - Sep 20, 2024 935 PM/x.ipynb": "old",
            "11-500 - Ann Lee-Ray - Sep 20, 2024 1035 PM/x.ipynb": "A",
            "11-500 - Ann Lee-Ray - Sep 20, 2024 1205 AM/x.ipynb": "older",
            "12-500 - Bo Yu - Sep 30, 2024 1159 PM - a - b.ipynb": "old",
            "12-500 - Bo Yu - Oct 1, 2024 101 AM - a - b.ipynb": "B",
            "index.html": "",
        },
        {"11": ("Ann Lee-Ray", {"x.ipynb": "A"}), "12": ("Bo Yu", {"a - b.ipynb": "B"})},
    ),
}


def read(path, **options):
    """The collection, and each student's name and files as text."""
    with collect(path, LESSON, **options) as found:
        return found, {
            s.student: (s.name, {name: file.read_text() for name, file in s.files.items()})
            for s in found.submissions
        }


def zipped(files):
    return make_zip(io.BytesIO(), files).getvalue()


@pytest.mark.parametrize("platform", DOWNLOADS)
@pytest.mark.parametrize("make", [make_zip, make_folder])
@pytest.mark.parametrize("wrapper", ["", "week 4/", "a/submissions/"])
def test_every_layout_zipped_unpacked_and_wrapped(tmp_path, platform, make, wrapper):
    files, expected = DOWNLOADS[platform]
    files = {wrapper + name: text for name, text in files.items()}
    litter = {"__MACOSX/._x.ipynb": "", f"{wrapper}.DS_Store": ""}
    if (platform, wrapper) == ("plain", "week 4/"):
        files, expected = files | {"week 4/d.ipynb": "", "week 4/e.ipynb": ""}, dict(expected)
        expected |= {name: ("", {f"{name}.ipynb": ""}) for name in "de"}
    found, students = read(make(tmp_path / "in", files | litter))
    assert (found.platform, students) == (platform, expected)


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (["ann/part1.ipynb", "ann/part2.ipynb"], ["ann"]),
        (["ann/project/04-kfold.ipynb"], ["ann"]),
        (["ann/04-kfold/part1.ipynb", "ann/04-kfold/part2.ipynb"], ["ann"]),
        (["submissions/ann/x.ipynb"], ["ann"]),
        (["submissions/04-kfold/ann.ipynb", "submissions/04-kfold/bo.ipynb"], ["ann", "bo"]),
        (["in/ann.ipynb", "in/bo.ipynb"], ["ann", "bo"]),
        (["week/ann/x.ipynb", "week/bo/x.ipynb"], ["ann", "bo"]),
        (["ann/04-kfold/x.ipynb", "bo/x.ipynb"], ["ann", "bo"]),
        (["ann/04-kfold/x.ipynb", "bo/mine/04-kfold.ipynb"], ["ann", "bo"]),
        (["ann_2027_04_a.ipynb", "bo_2027_04_a.ipynb"], ["ann_2027_04_a", "bo_2027_04_a"]),
        (["04-kfold_jo_doe_attempt_2027-03-01-09-00-00_x.ipynb"], ["jo_doe"]),
        ([f"Lab_4_{u}_attempt_2027-03-01-09-00-00_x.ipynb" for u in ("a_b", "c")], ["a_b", "c"]),
        ([f"5-{n} - {w} - Sep 2, 2024 935 PM/x.ipynb" for n, w in ("1A", "2B")], ["5-1", "5-2"]),
    ],
)
def test_layouts_that_look_alike(tmp_path, files, students):
    _, found = read(make_zip(tmp_path / "in.zip", dict.fromkeys(files, "")))
    assert [student for student, (_, sent) in found.items() if sent] == students


@pytest.mark.parametrize(
    ("platform", "time", "late"),
    [
        ("nbgrader", datetime(2027, 3, 1, 10, tzinfo=UTC), []),
        ("Blackboard", datetime(2027, 3, 2, 8), []),
        ("Brightspace", datetime(2024, 9, 20, 22, 35), []),
        ("Canvas", None, ["12", "Ab3xZ"]),
    ],
)
def test_times_and_late_flags(tmp_path, platform, time, late):
    found, _ = read(make_zip(tmp_path / "in.zip", DOWNLOADS[platform][0]))
    assert found.submissions[0].submitted_at == time
    assert [each.student for each in found.submissions if each.late] == late


@pytest.mark.parametrize(
    ("platform", "name"),
    [
        ("Canvas", "o'neilmary_11_1000_feedback.html"),
        ("Moodle", "Mary O'Neil_11_assignsubmission_file_feedback.html"),
        ("Brightspace", "11-500 - Ann Lee-Ray - Sep 20, 2024 1035 PM/feedback.html"),
        ("Blackboard", ""),
    ],
)
def test_the_name_under_which_feedback_goes_back(tmp_path, platform, name):
    found, _ = read(make_zip(tmp_path / "in.zip", DOWNLOADS[platform][0]))
    assert found.submissions[0].return_as == name


def test_nothing_is_dropped_without_a_word(tmp_path):
    found, _ = read(make_zip(tmp_path / "in.zip", DOWNLOADS["Brightspace"][0]))
    assert [len(each.notes) for each in found.submissions] == [2, 1]
    assert "earlier attempt, 30 Sep 2024 23:59" in found.submissions[1].notes[0]
    assert "index.html" in found.passed_over[0]
    found, _ = read(make_zip(tmp_path / "in.zip", DOWNLOADS["nbgrader"][0]))
    assert "03-loocv.ipynb" in found.submissions[1].notes[0]
    assert not found.submissions[1].unreadable


@pytest.mark.parametrize("make", [make_zip, make_folder])
def test_a_student_who_sent_only_litter_is_listed(tmp_path, make):
    files = {"ann/x.ipynb": "A", "ann/.ipynb_checkpoints/x.ipynb": "old", "bo/.DS_Store": ""}
    assert read(make(tmp_path / "in", files))[1] == {"ann": ("", {"x.ipynb": "A"}), "bo": ("", {})}


def test_a_students_own_zip_is_opened_and_a_bad_one_costs_only_them(tmp_path):
    files = {
        "ann_1_10_work.zip": zipped({"w/x.ipynb": "A", "__MACOSX/w/._x.ipynb": ""}),
        "bo_2_11_work.zip": zipped({"../x.ipynb": "B"}),
        "cy_3_12_work.zip": b"not a zip",
    }
    found, students = read(make_zip(tmp_path / "in.zip", files))
    assert students == {"1": ("ann", {"w/x.ipynb": "A"}), "2": ("bo", {}), "3": ("cy", {})}
    assert "escapes" in found.submissions[1].notes[0]
    assert "cannot be opened" in found.submissions[2].unreadable[0]


def test_a_folder_that_holds_only_the_download(tmp_path):
    files, expected = DOWNLOADS["Moodle"]
    assert read(make_folder(tmp_path, {"week 4.zip": zipped(files)}))[1] == expected


@pytest.mark.parametrize("name", ["../x.ipynb", "/x.ipynb", "a/../../x", "..\\x", "C:\\x.ipynb"])
def test_an_escaping_path_is_refused_before_anything_is_unpacked(tmp_path, name):
    archive = make_zip(tmp_path / "in.zip", {"ann/x.ipynb": "A", name: "B"})
    with pytest.raises(CourseError, match="escapes"):
        unpack_zip(archive, "in.zip", tmp_path)
    assert list(tmp_path.iterdir()) == [archive]


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        (SizeLimits(files=1, size=10**9), "holds 2 files"),
        (SizeLimits(files=9, size=10**5), "largest file is 'a/b/big'"),
        (SizeLimits(files=9, size=10**9, small=10**5), "largest file is 'a/b/big'"),
        (SizeLimits(files=9, size=10**9, depth=2), "nested"),
    ],
)
def test_a_zip_past_a_limit_is_refused(tmp_path, limits, message):
    archive = make_zip(tmp_path / "in.zip", {"a/x.ipynb": "A", "a/b/big": "0" * 10**6})
    with pytest.raises(CourseError, match=message):
        unpack_zip(archive, "in.zip", tmp_path, limits)
    assert list(tmp_path.iterdir()) == [archive]


def test_a_folder_past_the_limit_is_refused(tmp_path):
    with pytest.raises(CourseError, match="more than 1 files"):
        list_folder(make_folder(tmp_path, {"a": "", "b": ""}), SizeLimits(files=1, size=1))


def test_links_and_pipes_are_never_read(tmp_path):
    make_folder(tmp_path, {"private/x.ipynb": "secret", "in/ann/notes.txt": "A"})
    (tmp_path / "in/ann/x.ipynb").symlink_to(tmp_path / "private/x.ipynb")
    (tmp_path / "in/bo").symlink_to(tmp_path / "private")
    os.mkfifo(tmp_path / "in/cy.ipynb")
    found, students = read(tmp_path / "in")
    assert students == {"ann": ("", {"notes.txt": "A"}), "cy": ("", {})}
    assert "link" in found.submissions[0].notes[0]
    assert "bo was passed over" in found.passed_over[0]

    link = zipfile.ZipInfo("ann/x.ipynb")
    link.external_attr = 0o120777 << 16
    assert read(make_zip(tmp_path / "in.zip", {link: "../private/x.ipynb"}))[1] == {"ann": ("", {})}


def test_a_damaged_file_costs_only_its_student(tmp_path):
    files = {zipfile.ZipInfo("ann.ipynb"): "AAAAAA", "bo.ipynb": "B"}
    archive = make_zip(tmp_path / "in.zip", files)
    archive.write_bytes(archive.read_bytes().replace(b"AAAAAA", b"AAAAAB"))
    found, students = read(archive)
    assert students == {"ann": ("", {}), "bo": ("", {"bo.ipynb": "B"})}
    assert "damaged" in found.submissions[0].notes[0]


def test_utf8_names_without_the_zip_flag(tmp_path):
    archive = make_zip(tmp_path / "in.zip", {"JosXX/x.ipynb": "A"})
    archive.write_bytes(archive.read_bytes().replace(b"XX", "é".encode()))
    assert list(read(archive)[1]) == ["José"]


def test_two_files_that_differ_only_in_case_are_both_kept(tmp_path):
    _, students = read(make_zip(tmp_path / "in.zip", {"ann/x.ipynb": "A", "ann/X.ipynb": "B"}))
    assert students["ann"][1] == {"x.ipynb": "A", "copy 2/X.ipynb": "B"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "holds no submissions"),
        ({"readme.txt": ""}, "holds no submissions"),
        ({"1-2 - Bo - 3 déc. 2024 1035/x.ipynb": ""}, "language to English"),
    ],
)
def test_a_download_that_cannot_be_used_says_why(tmp_path, files, message):
    with pytest.raises(CourseError, match=message):
        read(make_zip(tmp_path / "in.zip", files))


def test_ids_are_safe_and_never_shared():
    rng = random.Random(0)
    pieces = [*"aAßé. =+-@<>\"\\/*\n\0'_", "e\u0301", "ss", "CON", "\udce9", "x" * 200]
    given = {"".join(rng.choices(pieces, k=rng.randint(1, 3))) for _ in range(3000)}
    given |= set(assign_ids(given).values())
    ids = assign_ids(given).values()
    assert len({fold(id_) for id_ in ids}) == len(given)
    for id_ in ids:
        assert not set(id_) & set('<>"\\/*\n\0')
        assert id_[0] not in "=+-@. "
        assert len(id_.encode()) < 150


def test_an_id_survives_the_arrival_of_a_lookalike(tmp_path):
    both = make_zip(tmp_path / "in.zip", {"Ann/x.ipynb": "A", "ann/x.ipynb": "B"})
    _, second = read(both, known=["Ann"])
    assert second["Ann"][1] == {"x.ipynb": "A"}
    assert read(both, known=second)[1] == second
    alone = make_zip(tmp_path / "alone.zip", {"ann/x.ipynb": "B"})
    assert set(read(alone, known=second)[1]) == set(second) - {"Ann"}


@pytest.mark.parametrize("word", ["poging", "Versuch", "tentative", "intento", "försök", "尝试"])
def test_blackboard_in_any_language(tmp_path, word):
    files, expected = DOWNLOADS["Blackboard"]
    files = {n.replace("attempt", word): t.replace("Name:", "Naam :") for n, t in files.items()}
    assert read(make_zip(tmp_path / "in.zip", files))[1] == expected


@pytest.mark.parametrize(
    ("middle", "username", "name"),
    [
        ("N0123456 - Ann Lee- Sep 20, 2024", "N0123456", "Ann Lee"),
        ("a.lee-2 - Ann Lee-Ray - 20 Sep 2024", "a.lee-2", "Ann Lee-Ray"),
        ("Cher - Sep 20, 2024", "", "Cher"),
        ("Cher - 20 Sep 2024", "", "Cher"),
    ],
)
def test_a_brightspace_name_may_carry_an_id(tmp_path, middle, username, name):
    download = make_zip(tmp_path / "in.zip", {f"11-500 - {middle} 935 PM - a - b.ipynb": ""})
    (work,) = read(download)[0].submissions
    assert (work.username, work.name, list(work.files)) == (username, name, ["a - b.ipynb"])


@pytest.mark.parametrize(
    ("zone", "hour"),
    [
        ("America/Los_Angeles", 22),
        ("PST", 22),
        ("-0800", 22),
        ("UTC", 14),
        ("", 14),
        ("Mars/Olympus", None),
        ("XYZ", None),
    ],
)
def test_nbgrader_s_timestamps_in_any_zone(tmp_path, zone, hour):
    stamp = f"2015-02-02 14:58:23 {zone}\n"
    files = {f"ann/{LESSON}/x.ipynb": "", f"ann/{LESSON}/timestamp.txt": stamp}
    (work,) = read(make_folder(tmp_path, files))[0].submissions
    assert work.submitted_at == (hour and datetime(2015, 2, 2, hour, 58, 23, tzinfo=UTC))
    assert bool(work.notes) == (hour is None)


@pytest.mark.parametrize("make", [make_zip, make_folder])
def test_a_student_s_checkpoints_are_kept_apart_from_their_files(tmp_path, make):
    saved = ".ipynb_checkpoints/x-checkpoint.ipynb"
    files = {"ann/x.ipynb": "", f"ann/{saved}": "A", f"bo/{saved}": "B", saved: "the teacher's"}
    files |= {"cy.zip": zipped({"x.ipynb": "", saved: "C"})}
    download = make(tmp_path / "in", {f"submissions/{n}": text for n, text in files.items()})
    with collect(download, LESSON) as found:
        assert [(list(s.files), s.autosaves[saved].read_text()) for s in found.submissions] == [
            (["x.ipynb"], "A"),
            ([], "B"),
            (["x.ipynb"], "C"),
        ]


def test_a_full_disk_is_not_blamed_on_the_zip(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    download = make_folder(tmp_path, {"ann.zip": zipped({"x.ipynb": ""}), "bo.ipynb": ""})
    monkeypatch.setattr("shutil.copyfileobj", full)
    with pytest.raises(OSError, match="No space"):
        read(download)

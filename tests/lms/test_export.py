import csv
import io
import random

import pytest

from cvteach.course.collect.ids import assign_ids
from cvteach.course.common.errors import CourseError
from cvteach.course.common.results import Result
from cvteach.course.export import export
from cvteach.course.export.sheet import read_sheet
from tests.lms.samples import LESSON, graded, question

# Each gradebook has {} where the marks of Ann Lee and Zoë O'Neil belong.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,04-kfold quiz (7),04-kfold (8),04-kfold Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"Lee, Ann",11,12,alee,A,4.00,{},80.00
"O'Neil, Zoë",12,011,zo_n,A,,{},
"Yu, Bo",13,13,byu,A,,3.00,
"""
MOODLE = """\
Identifier,"Full name",Status,Grade,"Maximum Grade","Grade can be changed","Last modified (grade)"
"Participant 11","Ann Lee","Submitted
for grading",{},10.00,Yes,-
"Participant 12","Zoë O'Neil",Submitted,{},10.00,Yes,-
"Participant 13","Bo Yu","No submission",,10.00,Yes,-
"""
GERMAN = """\
ID,"Vollständiger Name",Status,Bewertung,Bestwertung,"Bewertung kann geändert werden",\
"Zuletzt geändert (Abgabe)","Zuletzt geändert (Bewertung)"
Teilnehmer/in11,"Ann Lee",abgegeben,{},"10,00",Ja,-,-
Teilnehmer/in12,"Zoë O'Neil",abgegeben,{},"10,00",Ja,-,-
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"04-kfold [Total Pts: up to 1,000 Score] |1"\t\
"Lab 4: K-Fold [Total Pts: 10 Score] |1344236"
"Lee"\t"Ann"\t"ALee"\t"4.00"\t"{}"
"O'Neil"\t"Zoë"\t"zo_n"\t""\t"{}"
"""
BRIGHTSPACE = """\
OrgDefinedId,Last Name,First Name,04-kfold Points Grade <Numeric MaxPoints:10 Weight:5>,\
End-of-Line Indicator
#12,Lee,Ann,{},#
#11,O'Neil,Zoë,{},#
"""


def pair(platform, ids=("11", "12")):
    return [
        graded(ids[0], 7.5, "Ann Lee", platform=platform),
        graded(ids[1], 0, "Zoë ONeil", platform=platform),
    ]


@pytest.mark.parametrize("label", ["Total,", ",TOTALS", "Class average:,", "Mittelwert,"])
def test_a_summary_row_is_nobody(tmp_path, label):
    (tmp_path / "in.csv").write_text(f"Name,Username,{LESSON}\nAnn,a,\nSum,bsum,\n{label},3\n")
    outcome = export([graded("a", 7.5)], LESSON, tmp_path / "in.csv", tmp_path / "out.csv")
    assert outcome.no_submission == ("Sum, bsum, line 3",)
    assert (tmp_path / "out.csv").read_text().endswith(f"{label},3\n")


@pytest.fixture
def run(tmp_path):
    def run(text, results, encoding="utf-8", **options):
        (tmp_path / "in.csv").write_bytes(text.encode(encoding))
        outcome = export(results, LESSON, tmp_path / "in.csv", tmp_path / "out.csv", **options)
        assert (tmp_path / "in.csv").read_bytes() == text.encode(encoding)
        return (tmp_path / "out.csv").read_bytes().decode(encoding), outcome

    return run


@pytest.mark.parametrize(
    ("book", "results", "mark"),
    [
        (CANVAS, pair("Canvas"), "7.5"),
        (CANVAS.replace("Points Possible", "Mögliche Punkte"), pair("Canvas"), "7.5"),
        (CANVAS, pair("plain", ["alee", "zo_n"]), "7.5"),
        (CANVAS, [graded("Ann Lee", 7.5), graded("zoe_oneil", 0)], "7.5"),
        (MOODLE, pair("Moodle"), "7.5"),
        (GERMAN, pair("Moodle"), '"7,5"'),
        (BLACKBOARD, pair("Blackboard", ["alee", "zo_n"]), "7.5"),
        (BRIGHTSPACE, pair("Brightspace"), "7.5"),
    ],
)
@pytest.mark.parametrize(
    ("encoding", "start", "newline"),
    [("utf-8", "\ufeff", "\r\n"), ("utf-16-le", "\ufeff", "\n"), ("cp1252", "Marks\r\r", "\r")],
)
def test_only_the_marks_change(run, book, results, mark, encoding, start, newline):
    book = start + book.replace("\n", newline)
    assert run(book.format("", ""), results, encoding)[0] == book.format(mark, "0")


@pytest.mark.parametrize(
    ("book", "mark"),
    [
        ("sep=;\nUSERNAME;04-KFOLD;Other\n;;\n\nann;{};1,5", "7,5"),
        ("Username;04-kfold\nann;{}\n", "7,5"),
        ("Username;04-kfold;Other\nann;{};1.5\n", "7.5"),
        ("Student,list\n\nName,Username,04-kfold\nAnn, ann ,{}\n", "7.5"),
        ("Email,Assignment: 04-kfold (Real)\nann@example.org,{}\n", "7.5"),
    ],
)
def test_tables_as_spreadsheets_save_them(run, book, mark):
    assert run(book.format(""), [graded("ann", 7.5)])[0] == book.format(mark)


def test_a_short_row_is_lengthened(run):
    assert run("ID,a,04-kfold\n007\n", [graded("7", 3)])[0] == "ID,a,04-kfold\n007,,3\n"


def test_cells_are_read_and_written_as_the_csv_module_does(tmp_path):
    rng = random.Random(0)
    for _ in range(100):
        separator, quoting = rng.choice(",;\t"), rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        cells = ["x" + "".join(rng.choices('a,;\t"\n\r é', k=4)) + "y" for _ in range(12)]
        table = [["ID", "a", "b"], *(cells[i : i + 3] for i in range(0, 12, 3))]
        text = io.StringIO()
        csv.writer(text, delimiter=separator, quoting=quoting).writerows(table)
        (tmp_path / "t.csv").write_bytes(text.getvalue().encode())
        sheet = read_sheet(tmp_path / "t.csv", lambda row: "ID" in row, "ID")
        assert [list(row.cells) for row in sheet.rows] == table[1:]
        table[2][1] = "7,5"
        filled = io.StringIO(sheet.filled(1, {sheet.rows[1]: "7,5"}).decode(), newline="")
        assert list(csv.reader(filled, delimiter=separator)) == table


def test_who_was_left_and_who_was_not_matched(run):
    results = [
        graded("11", 9, platform="Canvas"),
        Result("13", "yubo", "unreadable", 10, platform="Canvas"),
        graded("99", 5, "Zoë O'Neil\x1b[2J", platform="Canvas"),
    ]
    text, outcome = run(CANVAS.format("EX", ""), results)
    assert text == CANVAS.format("EX", "")
    assert outcome.left == (
        "11: the gradebook says EX",
        "yubo (13): nothing was graded (unreadable)",
    )
    assert outcome.no_submission == ("Zoë O'Neil, 12, line 5",)
    assert "  Zoë O'Neil [2J (99) [5]" in outcome.lines()


def test_a_replaced_mark_is_listed(run):
    _, outcome = run(CANVAS.format("7.50", "4.00"), pair("Canvas"))
    assert outcome.replaced == ("Zoë ONeil (12): 4.00 is now 0",)


@pytest.mark.parametrize(
    ("book", "results"),
    [
        (BRIGHTSPACE.replace("O'Neil,Zoë", "LEE,Ann"), pair("Brightspace")[:1]),
        (BRIGHTSPACE, [graded(n, 5, "Ann Lee", platform="Brightspace") for n in "12"]),
        (
            BRIGHTSPACE,
            [
                pair("Brightspace")[0],
                Result("5", "Ann Lee", "unreadable", 10, platform="Brightspace"),
            ],
        ),
        (CANVAS, [graded("11"), graded("12")]),
    ],
)
def test_two_people_are_never_guessed_between(run, book, results):
    text, outcome = run(book.format("", ""), results)
    assert text == book.format("", "")
    assert len(outcome.doubtful) == len(results)


def test_moodle_tells_namesakes_apart_by_number_but_trusts_no_number_alone(run):
    book = MOODLE.replace("Zoë O'Neil", "Ann Lee")
    people = [("12", 2, "Ann Lee"), ("11", 1, "Ann Lee"), ("13", 3, "Cy Dee")]
    text, outcome = run(book.format("", ""), [graded(*p, platform="Moodle") for p in people])
    assert text == book.format(1, 2)
    assert outcome.not_in_gradebook == ("Cy Dee (13) [3]",)


@pytest.mark.parametrize("numbers", [("98", "99"), ("12", "11"), ("11", "13")])
@pytest.mark.parametrize("book", [MOODLE, GERMAN])
def test_another_assignment_s_worksheet_is_refused(run, tmp_path, book, numbers):
    with pytest.raises(CourseError, match="another assignment's worksheet"):
        run(book.format(3, 4), pair("Moodle", numbers))
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    "book",
    [
        "OrgDefinedId,04-kfold Points Grade\n#N012,{}\n#007,{}\n",
        "Username,Last Name,First Name,04-kfold\n#n012,Lee,Ann,{}\n#7,Lee,Ann,{}\n",
        "Last Name,First Name,04-kfold\nLee,Ann,{}\nYu,Bo,{}\n",
    ],
)
def test_brightspace_goes_by_the_id_in_its_names_and_else_by_name(run, book):
    people = [("7", 1, "Ann Lee", "N012"), ("8", 2, "Bo Yu", "007")]
    results = [graded(*p[:3], username=p[3], platform="Brightspace") for p in people]
    assert run(book.format("", ""), results)[0] == book.format(1, 2)


def test_anonymous_moodle_marking_goes_by_number(run):
    results = [graded(n, int(n) - 10, "Participant", platform="Moodle") for n in ("11", "12")]
    assert run(MOODLE.format("", ""), results)[0] == MOODLE.format(1, 2)


@pytest.mark.parametrize(
    "names", [("Wei Li", "Li Wei", "Ann Lee"), ("Li Wei", "Wei Li", "Lee Ann")]
)
def test_the_order_of_names_is_the_whole_class_s(run, names):
    book = "Last Name,First Name,04-kfold\nLi,Wei,{}\nWei,Li,{}\nLee,Ann,{}\n"
    results = [graded(str(n), n, name, platform="Brightspace") for n, name in enumerate(names)]
    assert run(book.format("", "", ""), results)[0] == book.format(0, 1, 2)


def test_ids_that_were_made_safe_find_their_rows(run):
    ids = assign_ids(["Ann", "ann", "a&b"])
    book = "Username,04-kfold\nAnn,{}\nann,{}\na&b,{}\n"
    results = [graded(id_, score) for score, id_ in enumerate(ids.values())]
    assert run(book.format("", "", ""), results)[0] == book.format(0, 1, 2)


def test_it_stops_at_unmarked_answers_and_other_points_until_told(run, tmp_path):
    written = question("Why K?", None, "unmarked", max_score=20, written=True)
    results = [graded("11", questions=[question(), written], platform="Canvas", penalty=2)]
    book = CANVAS.format("", "")
    with pytest.raises(CourseError, match=r"(?s)Why K\?: 11.*--unmarked.*10.00 points.* has 30"):
        run(book, results)
    assert not (tmp_path / "out.csv").exists()
    assert run(book, results, unmarked="skip", points="keep")[0] == book
    assert run(book, results, unmarked="zero", points="keep")[0] == CANVAS.format(8, "")
    assert run(book, results, unmarked="zero", points="scale")[0] == CANVAS.format(2.67, "")


@pytest.mark.parametrize(
    "book", [MOODLE, GERMAN, BLACKBOARD, BRIGHTSPACE, "Maximum Grade,Grade,Identifier\n10,,P1"]
)
def test_every_platform_s_points_possible_are_read(run, book):
    with pytest.raises(CourseError, match=r"has 10.* points possible, but the assignment has 12"):
        run(book, [graded("11", questions=[question(max_score=12)])])


@pytest.mark.parametrize(
    ("book", "message"),
    [
        ("ID,04-kfold (1),04-kfold (2)\n", r"(?s)2 columns.*--column.*04-kfold \(2\)"),
        ("ID,104-kfold,04-kfold quiz,Quiz 04-kfold,Lab\n", r"(?s)No columns.*--column.*Lab"),
        ("ID,04-kfold [Total Pts: 10 Percentage] |1\n", "shows Percentage"),
        ("ID,Name,04-kfold\n1,Lee, Ann,3\n", "Line 2 .* 4 cells under 3"),
        ("a,b\n1,2\n", "no header row"),
        ("", "no header row"),
        ("PK\x03\x04", "Save it as CSV"),
    ],
)
def test_an_unusable_file_says_why(run, book, message):
    with pytest.raises(CourseError, match=message):
        run(book, [graded("1")])


def test_a_brightspace_export_without_names_says_what_it_lacks(run):
    with pytest.raises(CourseError, match="first and last names"):
        run("OrgDefinedId,04-kfold Points Grade\n#11,\n", pair("Brightspace"))


def test_a_column_can_be_named(run):
    book = "ID,Lab (1),Lab (2)\n1,,{}\n"
    assert run(book.format(""), [graded("1")], column="Lab (2)")[0] == book.format(10)


def test_the_gradebook_is_overwritten_only_on_request(tmp_path):
    book, alias = tmp_path / "book.csv", tmp_path / "alias.csv"
    book.write_text("ID,04-kfold\n1,\n")
    alias.symlink_to(book)
    with pytest.raises(CourseError, match="--overwrite"):
        export([graded("1")], LESSON, alias, book)
    export([graded("1")], LESSON, book, book, overwrite=True)
    assert book.read_text() == "ID,04-kfold\n1,10\n"

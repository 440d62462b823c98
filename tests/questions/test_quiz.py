"""`cvteach quiz`: each format is read back as its platform reads it, and held to the draw."""

import base64
import re
import zipfile
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

from cvteach.cli import main
from cvteach.course.quiz.draw import draw_quiz
from cvteach.questions import markup
from cvteach.questions.catalogue import by_lesson

QTI = {"": "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"}
quizzes = pytest.mark.parametrize(
    ("lessons", "versions"),
    [
        (["01-validation", "06-trees"], 2),
        pytest.param(list(by_lesson()), 3, marks=pytest.mark.slow),
    ],
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def quiz(*arguments):
    return CliRunner().invoke(main, ["quiz", *map(str, arguments)])


def written(form, output, lessons, versions):
    options = ["--format", form, "--versions", versions, "--output", output, "--seed", 7]
    result = quiz(*lessons, *options)
    assert result.exit_code == 0, result.output
    return list(draw_quiz(lessons, versions, 7).pools.values())


def soup(page):
    return BeautifulSoup(page, "html.parser")


def words(page):
    return soup(page).get_text().strip()


def expected(version):
    """The stem, and each option with whether it is right and why."""
    options = [
        (words(markup.inline(o.text)), o is version.problem.right, words(markup.inline(o.why)))
        for o in version.options.values()
    ]
    return words(markup.words(version.problem)), options


@quizzes
def test_canvas_gets_a_group_for_each_question_and_scores_only_the_key(lessons, versions):
    pools = written("qti", "quiz.zip", lessons, versions)
    with zipfile.ZipFile("quiz.zip") as package:
        files = {name: package.read(name) for name in package.namelist()}
    manifest = ElementTree.fromstring(files["imsmanifest.xml"])
    listed = {file.get("href") for file in manifest.iterfind(".//{*}file")}
    assert listed == set(files) - {"imsmanifest.xml", "non_cc_assessments/"}
    assessment = manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file").get("href")
    root = ElementTree.fromstring(files[assessment])
    idents = [item.get("ident") for item in root.iterfind(".//item", QTI)]
    assert len(set(idents)) == len(idents)
    for group, pool in zip(root.findall(".//section/section", QTI), pools, strict=True):
        assert group.findtext(".//selection_number", namespaces=QTI) == "1"
        for item, version in zip(group.findall("item", QTI), pool, strict=True):
            assert item.find(".//response_lid", QTI).get("rcardinality") == "Single"
            [scored] = item.findall(".//respcondition[setvar='100']//varequal", QTI)
            stem = item.findtext("presentation/material/mattext", namespaces=QTI)
            options = []
            for label in item.iterfind(".//response_label", QTI):
                feedback = item.find(f"itemfeedback[@ident='{label.get('ident')}_fb']", QTI)
                text, why = (words(e.find(".//mattext", QTI).text) for e in (label, feedback))
                options.append((text, label.get("ident") == scored.text, why))
            assert (words(stem), options) == expected(version)
            sources = [unquote(image["src"]) for image in soup(stem)("img")]
            assert len(sources) == bool(version.problem.picture)
            assert {source.removeprefix("$IMS-CC-FILEBASE$/") for source in sources} <= listed


@quizzes
def test_moodle_s_importer_finds_each_field_where_it_looks(lessons, versions):
    """The paths are those read by Moodle's question/format/xml/format.php."""
    pools = written("moodle", "quiz.xml", lessons, versions)
    root = ElementTree.parse("quiz.xml").getroot()
    assert root.tag == "quiz"
    items = iter(root.findall("question"))
    for pool in pools:
        category = next(items)
        assert category.get("type") == "category"
        assert re.fullmatch(r"\$course\$/top/[^/]+/\w+", category.findtext("category/text"))
        for version, item in zip(pool, items, strict=False):
            assert (item.get("type"), item.findtext("single")) == ("multichoice", "true")
            assert item.findtext("name/text")
            assert {e.get("format") for e in item.iterfind(".//*[text]") if e.tag != "name"} == {
                "html"
            }
            options = [
                (
                    words(a.findtext("text")),
                    {"100": True, "0": False}[a.get("fraction")],
                    words(a.findtext("feedback/text")),
                )
                for a in item.findall("answer")
            ]
            stem = item.findtext("questiontext/text")
            assert (words(stem), options) == expected(version)
            files = item.findall("questiontext/file")
            assert len(files) == bool(version.problem.picture)
            for image, file in zip(soup(stem)("img"), files, strict=True):
                assert image["src"] == f"@@PLUGINFILE@@{file.get('path')}{file.get('name')}"
                assert base64.b64decode(file.text).startswith(b"\x89PNG")
    assert next(items, None) is None


@quizzes
def test_the_key_marks_each_paper_and_the_papers_hold_no_answers(lessons, versions):
    pools = written("html", "quiz.html", lessons, versions)
    page, key = (soup(Path(name).read_text("utf-8")) for name in ("quiz.html", "quiz-key.html"))
    assert page.title.text in key.h1.text
    papers = zip(page("section"), key.select(".key"), zip(*pools, strict=True), strict=True)
    for paper, letters, drawn in papers:
        marked = [
            (item.p.text, item.ol("li")["ABCDE".index(letter.text)].text)
            for item, letter in zip(paper.ol("li", recursive=False), letters("b"), strict=True)
        ]
        right = [
            (soup(markup.words(v.problem)).p.text, words(markup.inline(v.problem.right.text)))
            for v in drawn
        ]
        assert sorted(marked) == sorted(right)
        assert not any(words(markup.inline(v.problem.right.why)) in paper.text for v in drawn)
    assert "seed" not in page.text


def test_a_quiz_cannot_be_foreseen_and_its_seed_makes_it_again():
    def make(output, *more):
        return quiz("04-kfold", "--format", "moodle", "--versions", 2, "--output", output, *more)

    seed = re.search(r"--seed (\d+)", make("a.xml").output)[1]
    make("b.xml")
    make("c.xml", "--seed", seed)
    assert Path("c.xml").read_bytes() == Path("a.xml").read_bytes() != Path("b.xml").read_bytes()


def test_the_key_to_a_printed_quiz_is_never_written_over():
    written("html", "quiz.html", ["04-kfold"], 1)
    written("html", "quiz.html", ["04-kfold"], 1)
    before = {file: file.read_bytes() for file in Path().iterdir()}
    result = quiz("04-kfold", "--format", "html", "--output", "quiz.html")
    assert "quiz-key.html is the key to another quiz" in result.output
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_an_unknown_lesson_is_named():
    result = quiz("04-kfolds", "--format", "qti", "--output", "quiz.zip")
    assert (result.exit_code, list(Path().iterdir())) == (1, [])
    assert "Did you mean '04-kfold'?" in result.output

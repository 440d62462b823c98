"""Copying is reported whatever was renamed, and writing the natural thing is not."""

import ast
import inspect
import random
import re
import textwrap
from collections import defaultdict

import pytest

import cvteach as cv
from cvteach.course.grade import Options, grade
from cvteach.course.report import similar
from cvteach.course.report.similar import Similar
from cvteach.sandbox import why_unconfinable
from tests.checks.test_answers import answers as samples
from tests.course.builder import Copy, grades, make_course
from tests.course.natural_answers import CV_ERROR, KFOLD, UNUSUAL, natural
from tests.lms.samples import graded, question

PROSE = """With two folds every model sees only half of the cars, so it is worse than the one we
finally fit, and the estimate is too gloomy. The curve still dips in about the right place, because
each degree is handicapped alike, which is all that we need in order to choose."""


def found(answers, handout=(), **fields):
    """The groups, each as its students, with "" for a public answer."""
    pool = Similar(handout)
    for student, answer in answers.items():
        pool.add(graded(student, questions=[question(answer=answer, **fields)] * 2))
    return [[entry.student for entry in group.entries] for group in pool.groups()]


def a_class(size, lines=KFOLD, seed=0):
    rng = random.Random(seed)
    return {f"s{number}": natural(lines, rng) for number in range(size)}


def renamed(source):
    """With new names for all variables, other layout, and no comments or docstring."""
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    own = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    text = re.sub(r'(?s) *""".*?"""\n', "", ast.unparse(tree))
    return re.sub(rf"(?<!\.)\b({'|'.join(own)})\b", r"my_\1", text)


@pytest.mark.parametrize("size", [0, 30, 300])
def test_a_disguised_copy_is_found_in_a_class_of_any_size(size):
    header, first, second, *rest = renamed(UNUSUAL).splitlines()
    padding = "    print('working', len(list(range(3))))  # mine"
    copy = "\n".join([header, second, padding, first, *rest])
    assert ["ann", "bob"] in found(a_class(size) | {"ann": UNUSUAL, "bob": copy})


@pytest.mark.parametrize("name", ["kfold_split", "cv_error", "loocv_error", "grow_tree"])
@pytest.mark.parametrize("pastes", [1, 200])
def test_a_renamed_public_answer_is_found_however_many_paste_it(name, pastes):
    pasted = dict.fromkeys((f"p{number}" for number in range(pastes)), renamed(cv.solution(name)))
    public = found(a_class(100) | pasted)[0]
    assert public[0] == ""
    assert set(pasted) <= set(public)


@pytest.mark.parametrize("lines", [KFOLD, CV_ERROR], ids=["kfold_split", "cv_error"])
@pytest.mark.parametrize("size", [30, 300])
def test_few_who_write_the_natural_thing_are_reported(lines, size):
    seeds = range(600 // size)
    groups = [group for seed in seeds for group in found(a_class(size, lines, seed))]
    assert sum(bool(student) for group in groups for student in group) <= 0.04 * 600


def test_no_two_of_the_independent_right_answers_are_alike():
    answers = defaultdict(set)
    for sample in samples.SAMPLES:
        if (
            sample.right
            and isinstance(sample.exercise, str)
            and inspect.isfunction(sample.function)
        ):
            answers[sample.exercise].add(textwrap.dedent(inspect.getsource(sample.function)))
    assert sum(map(len, answers.values())) >= 50
    for exercise, texts in answers.items():
        assert found({f"s{n}": text for n, text in enumerate(sorted(texts))}) == [], exercise


def test_three_lines_and_what_was_handed_out_are_never_reported():
    assert found(dict.fromkeys("ab", cv.solution("holdout_split"))) == []
    assert found(dict.fromkeys("ab", UNUSUAL), handout=[UNUSUAL]) == []
    assert found(dict.fromkeys("ab", PROSE), handout=[PROSE], written=True) == []
    assert found(dict.fromkeys("ab", "Each row is held out once."), written=True) == []


def test_prose_is_compared_by_its_words():
    reworded = PROSE.upper().replace("GLOOMY", "pessimistic").replace("CARS,", "rows")
    own = """Each of the two models is trained on half of the cars, so the estimate is too high.
    It is too high for every degree, so the lowest point of the curve hardly moves at all."""
    answers = {"a": PROSE, "b": f"I think this. {reworded}", "c": own}
    assert found(answers, written=True) == [["a", "b"]]
    japanese = "二分割では各モデルが半分のデータしか見ないので推定は悲観的になる"
    assert found({"a": japanese, "b": f"つまり{japanese}"}, written=True) == [["a", "b"]]


@pytest.mark.parametrize("text", ["def f(:", "(" * 5000, "x" + "+x" * 50_000, "\0", "\ud800"])
def test_what_is_not_python_breaks_nothing(text):
    assert found({"a": text, "b": UNUSUAL}) == []


def test_each_answer_is_compared_with_a_few_others(monkeypatch):
    reads = []
    array = similar.array
    monkeypatch.setattr(similar, "array", lambda *given: reads.append(1) or array(*given))
    rng, words = random.Random(0), PROSE.split()
    found({f"s{n}": " ".join(rng.choices(words, k=60)) for n in range(1000)}, written=True)
    assert 1000 < len(reads) < 10 * 1000


@pytest.mark.slow
def test_grades_csv_has_the_note_and_the_marks_stand(tmp_path):
    course = make_course(tmp_path / "course")
    for student, why in {"ann": PROSE, "bob": PROSE.upper(), "cy": "My own words."}.items():
        Copy(course).solved(why=why).save(tmp_path / "in" / f"{student}.ipynb")
    grade(course, "hw", tmp_path / "in", Options(confine=not why_unconfinable()))
    rows = grades(course)
    assert [row["score"] for row in rows.values()] == ["7"] * 3
    assert [row["notes"] for row in rows.values()] == [
        "why is like that of bob.",
        "why is like that of ann.",
        "",
    ]
    assert "bob" not in (course.results("hw") / "feedback" / "ann.html").read_text()

"""An instructor's exercise in private/, from the example in docs/writing-an-exercise.md."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import cvteach as cv
from cvteach.course.common.errors import CourseError
from cvteach.course.common.layout import find_course
from cvteach.course.grade import Options, grade
from cvteach.course.grade.plan import judges_files
from cvteach.course.gradescope.packed import pack, unpack
from cvteach.course.release.handout import release
from cvteach.course.release.load import load_assignment
from cvteach.course.report.publish import load_results
from cvteach.sandbox import Limits, why_unconfinable
from tests.course.builder import CONFIG, Copy, cell, write_lesson

PAGE = (Path(__file__).parents[2] / "docs" / "writing-an-exercise.md").read_text("utf-8")
MODULE, SETUP, ANSWER, TEST = re.findall(r"```python\n(.*?)\n```", PAGE, re.DOTALL)
LESSON = "fold-noise"
ANSWERS = {
    "right": ("(np.var(errors) / (len(errors) - 1)) ** 0.5", 2, None),
    "deviation": ("np.std(errors, ddof=1)", 0, "not-divided"),
    "population": ("np.std(errors) / len(errors) ** 0.5", 0, "population-formula"),
    "looked_up": ("STANDARD_ERROR.reference(errors)", 0, None),
}


def course_with(root, module=MODULE, setup=SETUP, test=TEST):
    cells = [
        cell("code", setup, "setup", locked=True),
        cell("code", ANSWER, "standard_error", solution=True),
        cell("code", test, "test_standard_error", points=2, locked=True),
    ]
    write_lesson(root, cells, LESSON)
    (root / "private").mkdir(exist_ok=True)
    (root / "private" / "fold_noise.py").write_text(module)
    (root / "nbgrader_config.py").write_text(CONFIG)
    return find_course(root)


def handed_out(course):
    return runpy.run_path(str(release(course, LESSON) / "fold_noise.py"))["STANDARD_ERROR"]


def test_students_get_named_mistakes_and_no_code(tmp_path):
    course = course_with(tmp_path)
    exercise = handed_out(course)
    files = course.folder("release", LESSON).iterdir()
    handout = "".join(path.read_text() for path in files if path.suffix != ".whl")
    assert not re.search(r"ddof|sqrt|lambda|uniform|583920174", handout)
    for value, score, mistake in list(ANSWERS.values())[:3]:
        verdict = cv.assess(exercise, eval(f"lambda errors: {value}", {"np": np}))
        assert (verdict.status == "passed", verdict.mistake) == (bool(score), mistake)
    assert f"```text\n{cv.assess(exercise, lambda e: e.std(ddof=1)).message}\n```" in PAGE
    assert "sample standard deviation" in cv.hint(exercise)


def test_the_private_module_gives_the_marks_and_the_report_counts_its_mistakes(tmp_path):
    course = course_with(tmp_path)
    folder = release(course, LESSON)
    for student, (value, *_) in ANSWERS.items():
        copy = Copy(course, LESSON)
        copy.write(standard_error=f"def standard_error(errors):\n    return {value}")
        copy.save(tmp_path / "in" / student / f"{LESSON}.ipynb")
    (tmp_path / "in" / "right" / "fold_noise.py").write_text((folder / "fold_noise.py").read_text())
    grade(course, LESSON, tmp_path / "in", Options(confine=not why_unconfinable()))

    results = {result.student: result for result in load_results(course, LESSON)}
    questions = {student: result.questions[0] for student, result in results.items()}
    found = {student: (q.score, q.mistake and q.mistake.id) for student, q in questions.items()}
    assert found == {student: expected[1:] for student, expected in ANSWERS.items()}
    assert results["right"].flags + results["right"].repairs == ()
    report = (course.results(LESSON) / "report.html").read_text("utf-8")
    assert "Gave the standard deviation" in report
    assert "how far can a mean of k folds be off?" in report
    written = [*course.results(LESSON).rglob("*.html"), *(tmp_path / "autograded").rglob("*.py")]
    assert not re.search(r"583920174|lambda errors", "".join(p.read_text("utf-8") for p in written))


def test_a_change_in_private_reaches_the_handout_the_digest_and_gradescope(tmp_path):
    course = course_with(tmp_path / "course")
    before = load_assignment(course, LESSON).digest
    (course.root / "private" / "fold_noise.py").write_text(MODULE.replace("Start from", "Take"))
    assert handed_out(course).hints[0].startswith("Take")
    assignment = load_assignment(course, LESSON)
    assert assignment.digest != before
    for name, content in pack(assignment, Limits()).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    there = unpack(tmp_path)[0]
    assert "ddof" in judges_files(there)["fold_noise.py"].read_text()
    assert "ddof" not in there.files["fold_noise.py"].read_text()


RICH = """
from functools import partial
import numpy as np, pandas as pd
import cvteach as cv
from cvteach.checks import reading

def answer(make, also, table, split, rng, loss):
    X, y = table[["x"]].to_numpy(), table["y"].to_numpy()
    predicted = make().fit(X[split.train], y[split.train]).predict(X[split.validation])
    return loss(y[split.validation], predicted), rng.permutation(also().degree)

def cases(rng):
    table = pd.DataFrame({"x": rng.normal(size=6), "y": rng.normal(size=6), "gap": np.nan})
    for seed in range(2):
        yield dict(make=lambda: cv.Polynomial(1), also=partial(cv.Polynomial, 9), table=table,
                   split=cv.holdout(6, 0.5), rng=np.random.default_rng(seed), loss=cv.mse)

STANDARD_ERROR = cv.Exercise(name="f", contract="", cases=cases, reference=answer,
                             read=reading.parts("a pair", reading.number, reading.indices))
"""


def test_models_frames_splits_and_generators_can_be_handed_out(tmp_path):
    exercise = handed_out(course_with(tmp_path, RICH))
    exec(RICH, found := {})
    assert cv.assess(exercise, found["answer"]).status == "passed"
    assert cv.assess(exercise, lambda *args: (0.5, np.arange(9))).status == "wrong"


def test_with_a_judge_the_handout_refuses_only_known_mistakes(tmp_path):
    judged = "judge=lambda call: cv.checks.compare(abs(call.run()), call.expected()), read="
    exercise = handed_out(course_with(tmp_path, MODULE.replace("read=", judged)))
    assert cv.assess(exercise, lambda e: -e.std(ddof=1) / len(e) ** 0.5).status == "passed"
    assert cv.assess(exercise, lambda e: e.std(ddof=1)).mistake == "not-divided"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"setup": SETUP.replace("import STANDARD", "import reading, STANDARD")}, "uses reading"),
        ({"module": MODULE + "\n1 / 0"}, "private/fold_noise.py raised ZeroDivisionError"),
        ({"module": RICH.replace("loss=cv.mse", "loss=lambda a, b: 0")}, "a function of your own"),
    ],
)
def test_what_cannot_be_handed_out_is_refused(tmp_path, change, words):
    course = course_with(tmp_path, **change)
    with pytest.raises(CourseError, match=words):
        release(course, LESSON)
    assert not course.folder("release", LESSON).exists()


def test_a_copy_beside_the_notebook_or_a_lost_module_is_refused(tmp_path):
    course = course_with(tmp_path)
    release(course, LESSON)
    private = tmp_path / "private" / "fold_noise.py"
    private.unlink()
    with pytest.raises(CourseError, match=r"private/fold_noise\.py is missing"):
        load_assignment(course, LESSON)
    for path in (private, course.source(LESSON) / "fold_noise.py"):
        path.write_text(MODULE)
    with pytest.raises(CourseError, match="has the name of a module in private/"):
        release(course, LESSON)

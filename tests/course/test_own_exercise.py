"""The example in docs/writing-an-exercise.md, read from that page and run as it says."""

import re
import subprocess
from pathlib import Path

from cvteach.course.common.layout import find_course
from cvteach.course.report.publish import load_results
from cvteach.sandbox import why_unconfinable
from tests.course.builder import CONFIG, Copy, cell, program, write_lesson

PAGE = (Path(__file__).parents[2] / "docs" / "writing-an-exercise.md").read_text("utf-8")
LESSON = "fold-noise"
ANSWERS = {
    "right": ("(np.var(errors) / (len(errors) - 1)) ** 0.5", 2, "passed", None),
    "deviation": ("np.std(errors, ddof=1)", 0, "failed", "not-divided"),
    "by_k": ("np.std(errors, ddof=1) / len(errors)", 0, "failed", "divided-by-k"),
    "population": ("np.std(errors) / len(errors) ** 0.5", 0, "failed", "population-formula"),
    "fitted": ("(max(errors) - min(errors)) / len(errors)", 0, "hidden failed", None),
}


def test_the_example_goes_through_release_grade_and_report(tmp_path):
    module, setup, answer, test, practice = re.findall(r"```python\n(.*?)\n```", PAGE, re.DOTALL)
    cells = [
        cell("code", setup, "setup", locked=True),
        cell("code", answer, "standard_error", solution=True),
        cell("code", test, "test_standard_error", points=2, locked=True),
        cell("code", practice, "test_practice", points=1, locked=True),
    ]
    write_lesson(tmp_path, cells, LESSON)
    (tmp_path / "solutions" / LESSON / "fold_noise.py").write_text(module)
    (tmp_path / "nbgrader_config.py").write_text(CONFIG)
    course = find_course(tmp_path)

    subprocess.run([program("cvteach"), "release", LESSON], cwd=tmp_path, check=True)
    handout = "".join(path.read_text() for path in course.folder("release", LESSON).iterdir())
    assert "NOT_DIVIDED" in handout
    assert not re.search(r"ddof|sqrt|583920174", handout)

    for student, (value, *_) in ANSWERS.items():
        copy = Copy(course, LESSON)
        copy.write(standard_error=f"def standard_error(errors):\n    return {value}")
        copy.save(tmp_path / "in" / f"{student}.ipynb")
    Copy(course, LESSON).write(standard_error=answer).save(tmp_path / "in" / "solution.ipynb")
    command = [program("cvteach"), "grade", LESSON, "in"]
    subprocess.run(command + ["--unconfined"] * bool(why_unconfinable()), cwd=tmp_path, check=True)

    results = {result.student: result for result in load_results(course, LESSON)}
    assert results.pop("solution").score == 3
    questions = {student: result.questions[0] for student, result in results.items()}
    found = {s: (q.score, q.outcome, q.mistake and q.mistake.id) for s, q in questions.items()}
    assert found == {student: expected[1:] for student, expected in ANSWERS.items()}
    assert f"```text\n{questions['deviation'].message}\n```" in PAGE
    report = (course.results(LESSON) / "report.html").read_text("utf-8")
    assert "Gave the standard deviation" in report
    assert "how far can a mean of k folds be off?" in report
    pages = "".join(path.read_text("utf-8") for path in course.results(LESSON).rglob("*.html"))
    assert not re.search(r"in_general|583920174", pages)

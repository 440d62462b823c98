import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cvteach as cv
from cvteach.checks import NotYet
from tests.lessons.running import solutions

SPREAD = cv.Exercise(
    name="spread/width",
    contract="Return the largest value minus the smallest.",
    cases=lambda rng: [{"values": rng.normal(size=n)} for n in (2, 30)],
    reference=np.ptp,
    hints=["First.", "Second."],
)


@pytest.fixture(autouse=True)
def work_folder(tmp_path, monkeypatch):
    (tmp_path / "04-kfold").mkdir()
    monkeypatch.chdir(tmp_path / "04-kfold")


def test_importing_cvteach_loads_nothing_heavier_than_numpy():
    heavy = {"matplotlib", "pandas", "sklearn", "IPython", "ipywidgets"}
    heavy |= {"cvteach.checks", "cvteach.reference"}
    code = f"import sys, cvteach; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_the_message_for_dropped_rows():
    def answer(n, k, rng):
        folds = np.arange(n // k * k).reshape(k, -1)
        return [(np.setdiff1d(range(n), fold), fold) for fold in folds]

    verdict = cv.assess("kfold_split", answer)
    assert verdict.message == (
        "kfold_split: not yet. With n=7 and k=3, row 6 is never validated. "
        "Your folds have sizes 2, 2 and 2.\n"
        "Leftover rows are never validated. `n // k` rounds down: where do the leftover rows go?\n"
        "Read again: 04-kfold: Cut the rows into folds"
    )
    assert verdict.picture().startswith(b"\x89PNG")


def test_a_crash_shows_the_input_the_line_and_what_was_printed_as_text():
    def answer(n, k, rng):
        print("<script>")
        return n / 0

    verdict = cv.assess("kfold_split", answer)
    assert (verdict.status, verdict.mistake) == ("crashed", "division-by-zero")
    for part in ("With n=6 and k=3", "ZeroDivisionError", "return n / 0", "<script>"):
        assert part in verdict.message
    assert "<script>" not in verdict.to_html()


def test_an_unknown_mistake_shows_the_smallest_input_with_both_values():
    exercise = replace(SPREAD, cases=lambda rng: [{"values": [1, 1]}, {"values": [1, 4]}])
    message = cv.assess(exercise, lambda values: 7 * np.ptp(values)).message
    assert "With values=[1, 4], your function returned 21; it should be 3." in message
    assert SPREAD.contract in message


def test_the_seed_changes_the_inputs():
    seen = {cv.assess(SPREAD, lambda values: 0, seed=seed).message for seed in (0, 0, 1)}
    assert len(seen) == 2


def test_an_instructors_exercise_may_use_tables_and_needs_no_reference():
    def judge(call):
        if call.run() != 3:
            raise cv.Wrong("that is not the sum.")

    table = pd.DataFrame({"a": [1, 2], "b": ["x", None]})
    exercise = cv.Exercise(name="s", contract="Sum.", cases=lambda r: [{"t": table}], judge=judge)
    assert cv.assess(exercise, lambda t: t["a"].sum()).status == "passed"
    assert cv.assess(exercise, lambda t: t.pop("a").sum()).mistake == "changed-arguments"
    assert "that is not the sum" in cv.assess(exercise, len).message


def test_check_raises_outside_a_notebook_and_progress_outlives_the_process(tmp_path):
    with pytest.raises(NotYet, match="not yet"):
        cv.check("kfold_split", lambda n, k, rng: [])
    cv.check("cv_error", solutions("04-kfold")["cv_error"])
    cv.check(SPREAD, lambda values: values.max() - values.min())

    code = "import cvteach as cv; print(sorted(cv.progress()), cv.progress())"
    shown = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert shown.startswith("['cv_error', 'spread/width']")
    assert "04-kfold: 1 of 3 passed" in shown


@pytest.mark.parametrize("later", [max, None])
def test_a_pass_is_forgotten_when_the_check_later_fails(later):
    cv.check(SPREAD, np.ptp)
    with pytest.raises(NotYet):
        cv.check(SPREAD, later)
    assert cv.progress() == set()


def test_a_folder_that_cannot_hold_progress_does_not_fail_a_right_answer(tmp_path, capsys):
    (tmp_path / ".cvteach").write_text("in the way")
    cv.check(SPREAD, np.ptp)
    assert "passed" in capsys.readouterr().out
    assert cv.progress() == set()


def test_hints_come_in_order_and_then_all_together():
    assert [cv.hint(SPREAD) for _ in range(2)] == ["Hint 1 of 2: First.", "Hint 2 of 2: Second."]
    assert "First." in cv.hint(SPREAD)


def test_the_worked_answer_passes_and_an_instructors_stays_theirs():
    names = {"np": np}
    exec(cv.solution("kfold_split"), names)
    assert cv.assess("kfold_split", names["kfold_split"]).status == "passed"
    assert "instructor" in cv.solution(SPREAD)


@pytest.mark.parametrize("call", [cv.hint, cv.solution, lambda name: cv.assess(name, None)])
def test_a_mistyped_name_gets_the_fix(call):
    with pytest.raises(ValueError, match="Did you mean 'kfold_split'"):
        call("k_fold_split")
    with pytest.raises(TypeError, match="in quotes"):
        call(len)


def test_working_uses_the_learners_function_only_once_it_passes():
    calls = []

    def theirs(values):
        calls.append(values)
        return max(values) - min(values)

    assert cv.working(SPREAD, theirs)([1, 5]) == cv.working(SPREAD, max)([1, 5]) == 4
    assert calls[-1] == [1, 5]

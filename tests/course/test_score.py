"""The rules of scoring, on outputs made for the purpose."""

import nbformat
import pytest
from nbgrader.utils import determine_grade

from cvteach.checks.engine.common_mistakes import NEVER_ENDS
from cvteach.course.common.results import FoundMistake, Result
from cvteach.course.grade.score import score_notebook
from cvteach.course.release.load import load_assignment
from cvteach.course.repair import rebuild
from cvteach.course.repair.read import read_cells
from cvteach.sandbox import CellResult
from tests.course.builder import Copy, graded

ERROR = {"output_type": "error", "ename": "NotYet", "evalue": "No.", "traceback": []}
WARNING = {"output_type": "stream", "name": "stderr", "text": "Careful."}
PRINTED = {"output_type": "stream", "name": "stdout", "text": "0"}
NAMED = {"exercise": "folds", "mistake": "off-by-one", "title": "One short", "revisit": "Part 2"}
VERDICT = {
    "output_type": "display_data",
    "data": {"text/html": '<img src="data:image/png;base64,QUJD">'},
    "metadata": {"cvteach": {**NAMED, "status": "wrong", "message": "For n=7 you gave 6."}},
}


def value(text):
    return {"output_type": "execute_result", "data": {"text/plain": text}, "metadata": {}}


@pytest.fixture(scope="module")
def score(released, tmp_path_factory):
    """Score test_folds, which is worth 4, on the given outputs."""
    cells = read_cells(Copy(released).solved().save(tmp_path_factory.mktemp("one") / "hw.ipynb"))
    rebuilt = rebuild(load_assignment(released, "hw").masters[0], cells)
    test = next(each for each in rebuilt.cells if each.part.grade_id == "test_folds")

    def scored(*outputs, **fields):
        scored = score_notebook(rebuilt, {test: CellResult(outputs, **fields)})
        assert [each.score for each in scored.questions[:2]] == [0, 0], "these never ran"
        return scored.questions[2], scored.flags

    return scored


@pytest.mark.parametrize(
    "outputs",
    [[], [PRINTED], [ERROR], [value("1.5")], [value("0")], [value("True")], [ERROR, value("4")]],
)
def test_plain_outputs_score_as_in_nbgrader(score, outputs):
    cell = nbformat.from_dict(graded("t", 4, "") | {"outputs": outputs})
    assert score(*outputs)[0].score == determine_grade(cell)[0]


@pytest.mark.parametrize(
    ("output", "points", "flagged"),
    [
        (WARNING, 4, False),
        (value("np.float64(2.0)"), 2, False),
        (value("False"), 0, False),
        (value("np.False_"), 0, False),
        (value("9"), 4, True),
        (value("-1"), 0, True),
        (value("nan"), 0, True),
    ],
)
def test_nbgraders_traps_are_avoided(score, output, points, flagged):
    question, flags = score(output)
    assert (question.score, bool(flags)) == (points, flagged)


def test_a_visible_verdict_is_kept_whole(score):
    question, _ = score(VERDICT, ERROR, hidden_from=2)
    assert (question.outcome, question.picture) == ("failed", "QUJD")
    assert question.message == "For n=7 you gave 6."


def test_a_loop_that_a_check_stopped_counts_as_timed_out(score):
    endless = VERDICT | {"metadata": {"cvteach": {"mistake": NEVER_ENDS.id}}}
    results = [Result("a", "", "graded", 4, "", (score(v, ERROR)[0],)) for v in (endless, VERDICT)]
    assert [bool(result.timed_out) for result in results] == [True, False]


def test_a_hidden_verdict_gives_only_the_name_of_the_mistake(score):
    question, _ = score(VERDICT, ERROR, hidden_from=0)
    assert (question.outcome, question.message, question.picture) == ("hidden failed", "", "")
    assert question.mistake == FoundMistake(*NAMED.values())

"""Score a notebook that has run, and say why in words that give nothing hidden away."""

import builtins
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from cvteach.course.common.assignment import Master, Part
from cvteach.course.common.results import FoundMistake, MarkedQuestion, Outcome, outcome_for
from cvteach.course.common.varied import asks_for_id
from cvteach.course.grade.failures import doubts_about
from cvteach.course.repair import Placed, Rebuilt
from cvteach.sandbox import CellResult, Output, first_error, traced_line

MAX_MESSAGE = 4000
_LOST = ("failed", "hidden failed", "partial")
_NUMPY_SCALAR = re.compile(r"np\.\w+\((.*)\)|np\.(False)_")
_PICTURE = re.compile(r"data:image/png;base64,([A-Za-z0-9+/=]+)")


@dataclass(frozen=True)
class Scored:
    """A notebook's questions, and what the instructor should look at."""

    questions: tuple[MarkedQuestion, ...]
    flags: tuple[str, ...]


def score_notebook(rebuilt: Rebuilt, ran: Mapping[Placed, CellResult]) -> Scored:
    """Score every cell that carries points. A test with no result earns nothing."""
    cells = {cell.part: cell for cell in ran}
    questions, flags = [], list[str]()
    lost = dict[Placed, str]()
    for part, answers in _answers_for(rebuilt.master).items():
        question = _question(rebuilt, part, answers)
        if part in cells and part.is_test:
            question = _tested(question, part, ran[cells[part]], flags)
            question = _explained(question, [ran[cells[each]] for each in answers if each in cells])
            was_tried = question.answer or not answers
            if was_tried and question.max_score and question.outcome in _LOST:
                lost[cells[part]] = question.title
        questions.append(replace(question, message=question.message[:MAX_MESSAGE]))
    flags += [f"The test of {lost[test]} {doubt}." for test, doubt in doubts_about(list(lost), ran)]
    for cell, result in ran.items():
        if result.ended not in ("finished", "skipped"):
            name = cell.part.grade_id if cell.part else ""
            flags.append(f"{name or 'A cell'}: {result.outputs[-1]['evalue']}")
    return Scored(tuple(questions), tuple(flags))


def quoted_parts(rebuilt: Rebuilt) -> set[Part]:
    """The cells whose errors feedback quotes: tests and their answers, unless not attempted."""
    return {
        each
        for part, answers in _answers_for(rebuilt.master).items()
        if part.is_test and (not answers or any(a.grade_id in rebuilt.answers for a in answers))
        for each in (part, *answers)
    }


def partial_credit(text: str) -> float | None:
    """The points that a test's last value asks for, or None if that value is not a number.

    >>> [partial_credit(text) for text in ("1.5", "np.float64(2.0)", "False", "True", "'2'")]
    [1.5, 2.0, 0.0, None, None]
    """
    if scalar := _NUMPY_SCALAR.fullmatch(text):
        text = scalar[1] or scalar[2]
    try:
        return 0.0 if text == "False" else float(text)
    except ValueError:
        return None


@cache
def _answers_for(master: Master) -> dict[Part, tuple[Part, ...]]:
    """Each graded cell's answers: itself, or for a test the nearest run of code answers above."""
    found, run, closed = {}, list[Part](), False
    for part in master.parts:
        if part.is_answer and part.kind == "code" and not asks_for_id(part.grade_id, part.source):
            run, closed = [*([] if closed else run), part], False
        if part.is_test:
            found[part], closed = tuple(run), True
        elif part.is_graded:
            found[part] = (part,)
    return found


def _question(rebuilt: Rebuilt, part: Part, answers: tuple[Part, ...]) -> MarkedQuestion:
    """A question as it stands before any test has run or any marker has read it."""
    texts = {each: rebuilt.answers.get(each.grade_id, "") for each in answers}
    nothing = part.is_test or part.grade_id in rebuilt.blank
    return MarkedQuestion(
        notebook=rebuilt.master.name,
        id=part.grade_id,
        title=part.grade_id.removeprefix("test_") or part.grade_id,
        written=not part.is_test,
        max_score=part.points,
        score=0.0 if nothing else None,
        outcome="unattempted" if nothing else "unmarked",
        answer="\n\n".join(filter(None, texts.values())),
        pictures=() if part.is_test else rebuilt.pictures.get(part.grade_id, ()),
        answer_ids=tuple(each.grade_id for each in answers),
    )


def _tested(
    question: MarkedQuestion, test: Part, result: CellResult, flags: list[str]
) -> MarkedQuestion:
    """nbgrader's rules: an error earns nothing, a final number that much, and anything else all."""
    outputs = result.outputs
    if (at := first_error(outputs)) is not None:
        return _failed(question, test, result, at)
    values = [each["data"] for each in outputs if each["output_type"] == "execute_result"]
    credit = partial_credit(str(values[-1].get("text/plain"))) if values else None
    if credit is None:
        return replace(question, score=question.max_score, outcome="passed")
    score = 0.0 if math.isnan(credit) else min(max(credit, 0.0), question.max_score)
    if score != credit:
        flags.append(f"{question.id} gave a score out of its range, which counts as {score:g}.")
    return replace(question, score=score, outcome=outcome_for(score, question.max_score))


def _failed(question: MarkedQuestion, test: Part, result: CellResult, at: int) -> MarkedQuestion:
    error = result.outputs[at]
    if result.ended != "finished" and at == len(result.outputs) - 1:
        outcome: Outcome = "timed out" if result.ended in ("timeout", "skipped") else "crashed"
        return replace(question, outcome=outcome, message=error["evalue"])
    if (seen := first_error(result.visible_outputs)) is not None:
        return _failed_visibly(question, test, result.visible_outputs[: seen + 1])
    # All that a hidden test's error says may come from its inputs, even the name of its class.
    known = error["ename"] != "AssertionError" and hasattr(builtins, error["ename"])
    return replace(
        question,
        outcome="hidden failed",
        message=f"Your code raised {error['ename']} in a hidden test." if known else "",
        mistake=_mistake(_verdict(result.outputs[: at + 1])),
    )


def _failed_visibly(
    question: MarkedQuestion, test: Part, outputs: Sequence[Output]
) -> MarkedQuestion:
    """`outputs` end with the error."""
    verdict, error = _verdict(outputs), outputs[-1]
    line = traced_line(error, test.released)
    where = f"\nThe test stopped at this line:\n    {line}" if line else ""
    return replace(
        question,
        outcome="unattempted" if verdict.get("status") == "unattempted" else "failed",
        message=str(verdict.get("message") or _in_words(error) + where),
        mistake=_mistake(verdict),
        picture=_picture(outputs[-2]) if verdict else "",
    )


def _verdict(outputs: Sequence[Output]) -> Mapping[str, Any]:
    """What a check that failed showed just before the error with which `outputs` end."""
    verdict = outputs[-2].get("metadata", {}).get("cvteach") if len(outputs) > 1 else None
    return verdict if isinstance(verdict, dict) and verdict.get("status") != "passed" else {}


def _explained(question: MarkedQuestion, answers: list[CellResult]) -> MarkedQuestion:
    """A test often fails only because the answer's own cell did, or is still the stub."""
    if question.score or question.outcome in ("passed", "timed out", "crashed"):
        return question
    if question.answer_ids and not question.answer:
        return replace(question, outcome="unattempted", mistake=None, picture="", message="")
    shown = (each for cell in answers if cell.ended == "finished" for each in cell.visible_outputs)
    errors = [each for each in shown if each["output_type"] == "error"]
    errors += [cell.outputs[-1] for cell in answers if cell.ended != "finished"]
    causes = [f"Your answer's cell raised {_in_words(error)}" for error in errors[:1]]
    return replace(question, message="\n".join([*causes, question.message]).strip())


def _picture(verdict: Output) -> str:
    found = _PICTURE.search(str(verdict["data"].get("text/html", "")))
    return found[1] if found else ""


def _in_words(error: Output) -> str:
    return f"{error['ename']}: {error['evalue']}".removesuffix(": ")


def _mistake(verdict: Mapping[str, Any]) -> FoundMistake | None:
    if not verdict.get("mistake"):
        return None
    fields = ("exercise", "mistake", "title", "revisit")
    return FoundMistake(*(str(verdict.get(field) or "")[:200] for field in fields))

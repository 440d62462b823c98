"""Grade the one submission in a Gradescope container, and write results.json.

Students read the results before the due date, and may submit again. So what they see at once comes
from a run with the hidden tests taken out, which cannot give those away. The marks come from a
second run, and wait until the grades are published.
"""

import json
import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from cvteach.course.collect import Submission
from cvteach.course.collect.attempts import submission_from
from cvteach.course.collect.platforms import Claim
from cvteach.course.collect.sources import Entry, list_folder
from cvteach.course.common.assignment import Assignment
from cvteach.course.common.files import write_atomically
from cvteach.course.common.results import MarkedQuestion, Outcome, Result
from cvteach.course.grade.assess import assess, runner_for
from cvteach.course.gradescope.packed import unpack
from cvteach.sandbox import Limits, why_unconfinable, withheld_paths

Json = dict[str, Any]
_STUDENT = 54321
_IN_WORDS: dict[Outcome, str] = {
    "passed": "Passed.",
    "partial": "Partly right.",
    "hidden failed": "Your answer passed the visible test, but failed a hidden test.",
    "unattempted": "Not attempted.",
}


def main(root: Path) -> None:
    """Grade root/submission against root/source. A fault of ours leaves no results, and no 0."""
    assignment, limits = unpack(root / "source")
    submission = _submission(root / "submission", _sender(root / "submission_metadata.json"))
    has_hidden = any(part.first_hidden_line is not None for part in assignment.parts)
    graded = partial(_graded, submission=submission, limits=limits, root=root, user=_user(root))
    seen, full = graded(_as_released(assignment)), graded(assignment) if has_hidden else None
    write_atomically(root / "results" / "results.json", json.dumps(_results(seen, full), indent=1))


def _user(root: Path) -> int | None:
    """Who runs student code where it cannot be confined. They can open only the libraries."""
    if not (reason := why_unconfinable()):
        return None
    if os.geteuid() != 0:
        print(f"Student code runs unconfined within this container: {reason}.")
        return None
    print(f"Student code runs as user {_STUDENT}, since it cannot be confined: {reason}.")
    (root / "results").mkdir(exist_ok=True)
    needed = [root, root / "venv", root / "python", root / "source", root / "source" / "library"]
    for path in (root, *root.iterdir(), *(root / "source").iterdir()):
        if not path.is_symlink():
            path.chmod(0o755 if path in needed else 0o700)
    for path in withheld_paths():
        if path.is_relative_to(root):
            path.chmod(0o700)
    return _STUDENT


def _sender(metadata: Path) -> str:
    """The roster's student id, or else the email address. An instructor's trial may have none."""
    users = json.loads(metadata.read_bytes()).get("users") if metadata.exists() else None
    return str(users[0].get("sid") or users[0].get("email") or "") if users else ""


def _submission(folder: Path, sender: str) -> Submission:
    """Gradescope unpacks the zip that was sent, but not one inside it."""
    entries = list_folder(folder) or [Entry(())]
    claims = [Claim("student", entry, username=sender) for entry in entries]
    return submission_from("student", claims, "", folder)


def _as_released(assignment: Assignment) -> Assignment:
    masters = (
        replace(master, parts=tuple(replace(part, source=part.released) for part in master.parts))
        for master in assignment.masters
    )
    return replace(assignment, masters=tuple(masters))


def _graded(
    assignment: Assignment, submission: Submission, limits: Limits, root: Path, user: int | None
) -> Result:
    """One run. Gradescope goes by the clock, so a notebook's time limit here does too."""
    options = {"workers": 1, "user": user, "seconds": limits.notebook_seconds}
    confine = not why_unconfinable()
    with runner_for(assignment, limits, confine=confine, private=[root], **options) as runner:
        (assessment,) = assess(assignment, [submission], runner)
    if assessment.result.status == "grader fault":
        sys.exit(f"The grader failed, through no fault of the student: {assessment.result.cause}")
    return assessment.result


def _results(seen: Result, full: Result | None) -> Json:
    """`seen` is the result without the hidden tests, and `full` with them if there are any."""
    page = {"output_format": "text", "test_output_format": "text", "test_name_format": "text"}
    if seen.status != "graded":
        output = f"Nothing was graded. {seen.cause} Put that right and submit again."
        return page | {"score": 0, "output": output, "tests": []}
    remarks = [*seen.flags, *seen.repairs]
    if full is None:
        tests = [_marked(question, "visible") for question in _tested(seen)]
    else:
        remarks.insert(0, "These are the visible tests. Your marks depend on hidden tests too.")
        tests = [_unmarked(question) for question in _tested(seen)]
        tests += [_marked(question, "after_published") for question in _tested(full)]
    if any(question.written for question in seen.questions):
        remarks.append("Written answers are marked by hand.")
    return page | {"score": (full or seen).earned, "output": "\n".join(remarks), "tests": tests}


def _tested(result: Result) -> list[MarkedQuestion]:
    return [question for question in result.questions if not question.written]


def _unmarked(question: MarkedQuestion) -> Json:
    entry = _entry(question, "visible") | {"score": 0, "max_score": 0}
    return entry | {"name": f"{question.title} (visible test)"}


def _marked(question: MarkedQuestion, visibility: str) -> Json:
    return _entry(question, visibility) | {"score": question.score, "max_score": question.max_score}


def _entry(question: MarkedQuestion, visibility: str) -> Json:
    message = question.message if question.outcome != "unattempted" else ""
    mistake = None if message else question.mistake
    lines = (
        _IN_WORDS.get(question.outcome),
        message,
        mistake and f"{mistake.title}.",
        mistake and mistake.revisit and f"Read again: {mistake.revisit}",
    )
    return {
        "name": question.title,
        "status": "passed" if question.outcome == "passed" else "failed",
        "output": "\n".join(line for line in lines if line),
        "visibility": visibility,
    }


if __name__ == "__main__":
    main(Path(sys.argv[1]))

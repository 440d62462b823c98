"""What grading found, in the form that feedback, the report and exports are made from.

Nothing here holds a hidden test, a secret seed or a solution, so all of it may be shown to the
student. Every string is plain text, and much of it is the student's own: escape it.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

NEARBY = "(From another cell:)\n"
"""In an answer that is marked by hand, this comes before each text that was typed elsewhere."""

Status = Literal["graded", "no notebook", "unreadable", "ambiguous", "grader fault", "waiting"]
Outcome = Literal[
    "passed",
    "partial",
    "failed",
    "hidden failed",
    "unattempted",
    "timed out",
    "crashed",
    "unmarked",
    "marked",
]


def outcome_for(score: float, max_score: float) -> Outcome:
    """The outcome of a test of which only the points are known.

    >>> outcome_for(1, 2)
    'partial'
    """
    return "passed" if score >= max_score else "partial" if score > 0 else "failed"


@dataclass(frozen=True)
class FoundMistake:
    """A mistake that a check recognised. `revisit` is the part of the lesson to teach again."""

    exercise: str
    id: str
    title: str
    revisit: str = ""


@dataclass(frozen=True)
class MarkedQuestion:
    """One cell that carries points, and how the student did on it.

    `answer` is what the student wrote in the cells `answer_ids`, and `pictures` are those in an
    answer that is marked by hand, as `data:` addresses. `picture` is a check's, a PNG in base64.
    `score` is None until a written answer is marked. `outcome` is "hidden failed" where the visible
    lines of a test passed and the hidden ones did not, and "crashed" where the interpreter exited,
    died or ran out of memory.

    A test's `outcome` is always what the test found. Where its points were changed, `by_hand` or
    as credit for a mistake, `test_score` is what it gave. `rubric` holds the words, in Markdown,
    and the points of each rubric item behind the score. A hand mark is up for `review` if the
    answer or the test's result has changed since it was given.
    """

    notebook: str
    id: str
    title: str
    written: bool
    max_score: float
    score: float | None
    outcome: Outcome
    answer: str = ""
    answer_ids: tuple[str, ...] = ()
    message: str = ""
    mistake: FoundMistake | None = None
    picture: str = ""
    pictures: tuple[str, ...] = ()
    comment: str = ""
    by_hand: bool = False
    review: bool = False
    test_score: float | None = None
    rubric: tuple[tuple[str, float], ...] = ()
    task: str = ""  # in Markdown, where it differs from student to student


@dataclass(frozen=True)
class Result:
    """One student's result. Unless `status` is "graded", `cause` says why there are no questions.

    `repairs` lists what was put right in the notebook, `flags` what the instructor should look at
    (an ambiguity, a cell that timed out), and `notes` what was said of the files when collected.
    `penalty` is in points. `return_as` is the name under which `platform` takes feedback back.
    """

    student: str
    name: str
    status: Status
    max_score: float
    cause: str = ""
    questions: tuple[MarkedQuestion, ...] = ()
    submitted_at: datetime | None = None
    late: bool = False
    late_reason: str = ""
    penalty: float = 0.0
    repairs: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    platform: str = "plain"
    return_as: str = ""
    username: str = ""
    task_id: str = ""  # the id whose variants were marked

    @property
    def earned(self) -> float:
        """The points so far, before any penalty."""
        return round(sum(question.score or 0.0 for question in self.questions), 6)

    @property
    def score(self) -> float | None:
        """The points so far less the penalty, or None where nothing could be graded."""
        if self.status != "graded":
            return None
        return round(max(self.earned - self.penalty, 0.0), 6)

    @property
    def unmarked(self) -> tuple[str, ...]:
        """The titles of the written answers that wait for a marker."""
        return tuple(question.title for question in self.questions if question.score is None)

    @property
    def timed_out(self) -> tuple[str, ...]:
        """The titles of the tests that ran past the time limit, or stopped an endless loop."""
        return tuple(
            each.title
            for each in self.questions
            if each.outcome == "timed out" or (each.mistake and each.mistake.id == "never-ends")
        )

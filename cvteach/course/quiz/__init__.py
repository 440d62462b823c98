"""Write many versions of the lessons' questions, for a supervised test."""

from collections.abc import Sequence
from pathlib import Path

from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import write_atomically
from cvteach.course.quiz import moodle, paper, qti
from cvteach.course.quiz.draw import draw_quiz


def write_quiz(
    lessons: Sequence[str], form: str, versions: int, output: Path, seed: int | None = None
) -> str:
    """Write the quiz as "qti", "moodle" or "html", and say what to do with it."""
    quiz = draw_quiz(lessons, versions, seed)
    if form == "qti":
        write_atomically(output, qti.package(quiz))
        advice = "In Canvas, import it as a QTI .zip file. Keep it private: it holds the answers."
    elif form == "moodle":
        write_atomically(output, moodle.document(quiz))
        advice = (
            "Import it into a Moodle question bank as Moodle XML, and add one random question "
            "from each category to a quiz. Keep it private: it holds the answers."
        )
    else:
        key, answers = output.with_stem(f"{output.stem}-key"), paper.key(quiz)
        if key.exists() and key.read_bytes() != answers.encode():
            raise CourseError(
                f"{key} is the key to another quiz, which may have been printed. "
                "Choose another --output, or delete that key."
            )
        write_atomically(key, answers)
        write_atomically(output, paper.pages(quiz))
        advice = f"Print it from a browser. The answers are in {key}."
    return (
        f"Wrote {output}: {len(quiz.pools)} questions, each in {versions} "
        f"version{'s' * (versions > 1)}. {advice}\nTo make it again, add --seed {quiz.seed}."
    )

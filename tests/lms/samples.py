"""Simulated downloads and results."""

import base64
import random
import zipfile
from datetime import datetime

from cvteach.course.common.results import FoundMistake, MarkedQuestion, Result

LESSON = "04-kfold"
PIXEL = base64.b64encode(
    bytes.fromhex(
        "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
        "0000000c49444154789c63f8ffff3f0005fe02fe0def46b80000000049454e44ae426082"
    )
).decode()
LONG_ANSWER = """def kfold_split(n, k, rng):
    order = rng.permutation(n)
    size = n // k
    folds = [order[i * size : (i + 1) * size] for i in range(k)]
    return [(np.setdiff1d(order, fold), fold) for fold in folds]
"""
REMAINDER = FoundMistake(
    "kfold_split", "remainder", "Leftover rows are never validated", "04, Folds"
)
SUMMED = FoundMistake("cv_error", "summed", "Fold errors are summed", "04, Averaging the folds")


def make_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def make_folder(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def question(title="kfold_split", score=10, outcome="passed", max_score=10, written=False, **rest):
    return MarkedQuestion(LESSON, title, title, written, max_score, score, outcome, **rest)


def graded(student, score=10, name="", questions=None, **rest):
    questions = tuple(questions or [question(score=score)])
    possible = sum(each.max_score for each in questions)
    return Result(student, name, "graded", possible, questions=questions, **rest)


def simulated_class(size, picture=PIXEL, seed=0):
    """Results of every kind, made one at a time."""
    rng = random.Random(seed)
    for number in range(size):
        student, name = str(1000 + number), f"Simulated Student {number}"
        if number % 29 == 7:
            yield Result(student, name, "unreadable", 10, cause="work.ipynb is not valid JSON.")
            continue
        answer = LONG_ANSWER.replace("order", f"order_{rng.randrange(4 * size)}")
        wrong = {"mistake": REMAINDER, "message": "Row 6 is never validated.", "picture": picture}
        summed = {"mistake": SUMMED, "message": "The result is 3 times too large."}
        splits = [(4, "passed", {})] * 3 + [(0, "failed", wrong), (0, "hidden failed", {})]
        errors = [(4, "passed", {})] * 6 + [(0, "failed", summed), (0, "timed out", {})]
        (a, first, more), (b, second, others) = rng.choice(splits), rng.choice(errors)
        marked, late = rng.choice([None, 1, 1.5, 2]), number % 11 == 0
        written = {"answer": "Because the folds overlap.", "comment": "Say why." * bool(marked)}
        yield graded(
            student,
            name=name,
            questions=[
                question("kfold_split", a, first, 4, answer=answer, **more),
                question("cv_error", b, second, 4, answer="def cv_error(): ...", **others),
                question("Why K?", marked, "marked" if marked else "unmarked", 2, True, **written),
            ],
            submitted_at=datetime(2027, 3, 2, 9, 0),
            late=late,
            late_reason="Submitted 9 hours after the due date." * late,
            penalty=1.0 * late,
            repairs=("The test of cv_error was deleted, and was put back.",) * (number % 13 == 0),
            platform="Canvas",
            return_as=f"simulated_{student}_{9000 + number}_feedback.html",
        )

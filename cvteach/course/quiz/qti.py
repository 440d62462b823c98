"""A quiz as a QTI 1.2 package, in which Canvas picks one version of each question at random."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import text2qti.config
import text2qti.qti
import text2qti.quiz

from cvteach.course.quiz.draw import Quiz
from cvteach.questions import markup
from cvteach.questions.question import Posed


def package(quiz: Quiz) -> bytes:
    """The zip file, which text2qti makes from its own plain-text format."""
    lines = [f"Quiz title: {quiz.title}", "Shuffle answers: true", "Show correct answers: false"]
    with TemporaryDirectory() as pictures:
        for name, pool in quiz.pools.items():
            lines += ["GROUP", "pick: 1", "points per question: 1"]
            for number, version in enumerate(pool, start=1):
                lines += _item(f"{name}-{number}", version, Path(pictures))
            lines.append("END_GROUP")
        parsed = text2qti.quiz.Quiz("\n".join(lines), config=text2qti.config.Config())
    return bytes(text2qti.qti.QTI(parsed).zip_bytes())


def _item(name: str, version: Posed, pictures: Path) -> Iterator[str]:
    """The id keeps apart versions that differ only in their options, which text2qti requires."""
    problem = version.problem
    words = markup.words(problem).replace("\n", "&#10;")
    yield f"Title: {name}"
    yield f'1. <div id="{name}">{words}</div>'
    if problem.picture:
        file = pictures / f"{name}.png"
        file.write_bytes(markup.png(problem.picture))
        alt = markup.described(problem.picture)
        yield f"\n   ![{alt}](<{file.as_posix()}>){{width={markup.PICTURE_WIDTH}px}}"
    for letter, option in version.options.items():
        yield f"{'*' * (letter == version.key)}{letter}) <p>{markup.inline(option.text)}</p>"
        yield f"... <p>{markup.inline(option.why)}</p>"

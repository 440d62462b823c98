"""A quiz as pages to print, one paper for each version, and its key."""

import numpy as np

from cvteach.course.quiz.draw import Quiz
from cvteach.questions import markup
from cvteach.questions.question import Posed, shuffled

_STYLE = """
body { font: 11pt/1.35 system-ui, sans-serif; max-width: 46em; margin: auto }
h1, h2 { font-size: 13pt; break-after: avoid }
section + section { break-before: page }
section > ol > li { break-inside: avoid; margin-bottom: 1.2em }
ol ol { margin: 4px 0; padding-left: 1.6em }
pre { font-size: 9.5pt; white-space: pre-wrap }
.key { display: grid; grid-template-columns: repeat(10, 1fr); gap: 2px; break-inside: avoid }
.key span { border: 1px solid #999; padding: 2px; text-align: center }
@page { margin: 18mm }
"""


def pages(quiz: Quiz) -> str:
    """Each paper starts a new page, and holds no trace of its answers."""
    sections = []
    for number, paper in enumerate(_papers(quiz), start=1):
        items = "".join(f"<li>{markup.stem(v.problem)}{markup.options(v)}</li>" for v in paper)
        sections.append(
            f"<section><h1>{quiz.title}: version {number}</h1>"
            f"<p>Name: {'_' * 32} &nbsp; Student id: {'_' * 16}</p>"
            f"<p>Circle one letter for each of the {len(paper)} questions.</p>"
            f"<ol>{items}</ol></section>"
        )
    return _page(quiz.title, "\n".join(sections))


def key(quiz: Quiz) -> str:
    """A line of letters for each version, to mark by, and then the reasons."""
    lines, reasons = [], []
    for number, paper in enumerate(_papers(quiz), start=1):
        letters = "".join(f"<span>{i} <b>{v.key}</b></span>" for i, v in enumerate(paper, start=1))
        lines.append(f'<h2>Version {number}</h2><p class="key">{letters}</p>')
        items = "".join(f"<li>{_reason(version)}</li>" for version in paper)
        reasons.append(f"<h2>Reasons for version {number}</h2><ol>{items}</ol>")
    title = f"Key to {quiz.title}"
    made = f"<p>Keep this private. It was made with <code>--seed {quiz.seed}</code>.</p>"
    return _page(title, "".join([f"<h1>{title}</h1>", made, *lines, *reasons]))


def _papers(quiz: Quiz) -> list[list[Posed]]:
    """Each paper has the questions in an order of its own, so that neighbours cannot compare."""
    rng = np.random.default_rng(quiz.seed)
    return [shuffled(rng, paper) for paper in zip(*quiz.pools.values(), strict=True)]


def _reason(version: Posed) -> str:
    right = version.problem.right
    return markup.inline(f"**{version.key}** ({right.text}). {right.why}")


def _page(title: str, body: str) -> str:
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        f"<style>{_STYLE}</style></head>\n<body>{body}</body></html>\n"
    )

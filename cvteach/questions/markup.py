"""A question as HTML, for notebooks, platforms and paper alike."""

import base64
import html
import io

from markdown_it import MarkdownIt

from cvteach.plots.panel import Panel, Shape
from cvteach.questions.question import Posed, Problem
from cvteach.questions.writing import number

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
PICTURE_WIDTH = 460
_INCHES, _DPI = (4.8, 2.4), 144
# Platforms drop style sheets, so each element carries its own looks.
_LOOKS = {
    "<table>": '<table style="border-collapse:collapse;margin:6px 0">',
    'style="text-align:': 'style="border:1px solid #999;padding:2px 10px;text-align:',
    "<pre>": '<pre style="line-height:1.4;margin:6px 0">',
    "<p>": '<p style="margin:6px 0">',
}


def inline(text: str) -> str:
    """An option or an explanation."""
    return str(_MARKDOWN.renderInline(text))


def words(problem: Problem) -> str:
    """The problem without its picture."""
    page = str(_MARKDOWN.render(problem.text))
    for plain, styled in _LOOKS.items():
        page = page.replace(plain, styled)
    return page


def stem(problem: Problem, source: str | None = None) -> str:
    """The problem with its picture, which is embedded unless it has a `source`."""
    if problem.picture is None:
        return words(problem)
    source = source or f"data:image/png;base64,{base64.b64encode(png(problem.picture)).decode()}"
    alt = html.escape(described(problem.picture))
    return f'{words(problem)}<p><img src="{source}" alt="{alt}" width="{PICTURE_WIDTH}"></p>'


def options(version: Posed) -> str:
    """The options, as a lettered list."""
    items = "".join(f"<li>{inline(option.text)}</li>" for option in version.options.values())
    return f'<ol type="A" style="list-style:upper-alpha">{items}</ol>'


def png(panel: Panel) -> bytes:
    """The picture, drawn."""
    from matplotlib.figure import Figure

    from cvteach.plots.on_axes import put

    figure = Figure(figsize=_INCHES, dpi=_DPI, facecolor="white")
    put(panel, figure.add_axes((0.13, 0.19, 0.85, 0.77))).minorticks_off()
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return file.getvalue()


def described(panel: Panel) -> str:
    """The picture's labelled curves in words, for those who cannot see it."""
    sentences = [f"{panel.frame.y.label} against {panel.frame.x.label}."]
    for mark in panel.marks:
        if isinstance(mark, Shape) and mark.kind == "stroke" and mark.label:
            points = ", ".join(f"{number(y)} at {number(x)}" for x, y in mark.points)
            sentences.append(f"{mark.label.capitalize()}: {points}.")
    return " ".join(sentences)

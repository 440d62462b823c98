"""The templates, set up so that everything put into a page is text."""

import base64
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup

from cvteach.course.export.cells import write_number


def clip(text: str, limit: int) -> str:
    """The start of a long text, saying how much is left out.

    >>> print(clip("abcdef", 4))
    abcd
    … 2 more characters
    """
    return (
        text if len(text) <= limit else f"{text[:limit]}\n… {len(text) - limit:,} more characters"
    )


def _markdown(text: str, *, links: bool = True) -> Markup:
    """Its libraries are slow to import, and a class that is not yet marked has no use for them."""
    from cvteach.course.report.markdown import to_html

    return to_html(text, links=links)


def render(template: str, **values: object) -> Iterator[bytes]:
    """A page, piece by piece. Text that UTF-8 cannot hold, which JSON can, becomes `?`."""
    pieces = environment().get_template(template).generate(values)
    return (piece.encode(errors="replace") for piece in pieces)


@cache
def environment() -> jinja2.Environment:
    """The templates of the report, with the style and filters that every page of ours shares."""
    made = jinja2.Environment(
        loader=jinja2.PackageLoader("cvteach.course.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style = (files("cvteach.course.report") / "templates" / "style.css").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    made.globals.update(style=Markup(style), style_digest=digest)
    made.filters.update(
        clip=clip,
        markdown=_markdown,
        points=lambda value: write_number(round(value, 2)),
        signed=lambda value: f"{'−' if value < 0 else '+'}{write_number(round(abs(value), 2))}",
        counted=lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}",
    )
    return made

"""Markdown with TeX maths as HTML that needs no script, font or network. HTML in it stays text."""

from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

_LONGEST_FORMULA = 1000


def to_html(text: str, *, links: bool = True) -> Markup:
    """Render text. Leave `links` out of a student's, which a marker might follow.

    >>> print(to_html("*Few* <b>, $k$").strip())
    <p><em>Few</em> &lt;b&gt;, <span class="math inline"><math><mi>k</mi></math></span></p>
    """
    return Markup(_parser(links).render(text))


@cache
def _parser(links: bool) -> MarkdownIt:
    parser = MarkdownIt("js-default", {"breaks": True})
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,
        allow_digits=False,
        double_inline=True,
        renderer=_maths,
    )
    return parser if links else parser.disable(["link", "image", "autolink", "reference"])


def _maths(tex: str, options: dict[str, Any]) -> str:
    if len(tex) > _LONGEST_FORMULA:
        return str(escape(tex))
    try:
        return LatexToMathML().convert_with_local_state(tex, displaystyle=options["display_mode"])
    except LatexError:
        return str(escape(f"${tex}$"))

"""The result of judging an answer, as text and as HTML."""

import base64
import html
import io
import re
from dataclasses import dataclass, field
from typing import Literal

from cvteach.checks.engine.exercise import Drawing

Status = Literal["unattempted", "passed", "wrong", "crashed"]

# A symbol and a border colour; the words in the message say the same.
_LOOKS: dict[Status, tuple[str, str]] = {
    "unattempted": ("○", "#8a8a8a"),
    "passed": ("✓", "#009e73"),
    "wrong": ("✗", "#d55e00"),
    "crashed": ("✗", "#d55e00"),
}
_PICTURE_INCHES = (5.6, 2.1)
_PICTURE_DPI = 144


@dataclass(frozen=True)
class Verdict:
    """`mistake` is a stable id and `title` its name in words, when the mistake is recognised.

    >>> Verdict("passed", "spread: passed.")
    spread: passed.
    """

    status: Status
    message: str
    mistake: str | None = None
    title: str | None = None
    draw: Drawing | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        return self.message

    def picture(self) -> bytes | None:
        """A PNG of what went wrong, for the problems that have one."""
        if self.draw is None:
            return None
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        figure = Figure(figsize=_PICTURE_INCHES, dpi=_PICTURE_DPI, facecolor="white")
        self.draw(figure.add_axes((0.12, 0.22, 0.85, 0.62)))
        png = io.BytesIO()
        FigureCanvasAgg(figure).print_png(png, pil_kwargs={"compress_level": 3})  # type: ignore[no-untyped-call]
        return png.getvalue()

    def to_html(self) -> str:
        symbol, colour = _LOOKS[self.status]
        text = html.escape(self.message, quote=False)
        text = re.sub(r"`([^`\n]+)`", r"<code>\1</code>", text)
        text = re.sub(r"(?m)^(    .*)$", r'<span style="font-family:monospace">\1</span>', text)
        text = re.sub(r"^[^.\n]*\.", r"<b>\g<0></b>", text)
        if png := self.picture():
            text += (
                f'\n<img alt="The problem described above" width="{_PICTURE_INCHES[0] * 96:.0f}" '
                f'src="data:image/png;base64,{base64.b64encode(png).decode()}">'
            )
        style = f"border-left:4px solid {colour};padding:4px 10px;white-space:pre-wrap"
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{symbol} {text}</div>'

    def _repr_html_(self) -> str:
        return self.to_html()

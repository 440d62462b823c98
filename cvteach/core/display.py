"""Results as tables in a notebook."""

from collections.abc import Sequence
from html import escape

import numpy as np

SHOWN_ROWS = 30


def html_table(caption: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """An HTML table of the first rows. Every cell is escaped, so users' text stays text."""
    lines = [_row("td", row) for row in rows[:SHOWN_ROWS]]
    if len(rows) > SHOWN_ROWS:
        lines.append(f'<tr><td colspan="{len(header)}">and {len(rows) - SHOWN_ROWS} more</td></tr>')
    # Both classes tell MathJax, old and new, not to read dollar signs as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(caption)}</p><table>'
        f"<thead>{_row('th', header)}</thead><tbody>{''.join(lines)}</tbody></table></div>"
    )


def short(value: object) -> str:
    """A value for people to read: floats to four significant figures."""
    if isinstance(value, float | np.floating):
        if np.isnan(value):
            return "unknown"
        return f"{value:.0f}" if 1e4 <= abs(float(value)) < 1e7 else f"{value:.4g}"
    return str(value)


def _row(tag: str, cells: Sequence[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(short(cell))}</{tag}>" for cell in cells) + "</tr>"

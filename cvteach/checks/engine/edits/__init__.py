"""Every small edit of a function's source, each with the slip that it would undo."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cvteach.checks.engine import slips
from cvteach.checks.engine.edits import expressions, lines, words
from cvteach.checks.engine.edits.code import Listing, Splice, Splices
from cvteach.checks.engine.exercise import Mistake

# Edits never to make. numpy unpacks a list that holds itself until memory runs out, and cannot be
# stopped. A power of 1 only hides that the power does not belong.
_BARRED = re.compile(
    r"\b(\w+)(\.(append|extend|insert)\(|\[.*\] = | \+= ).*\b\1\b(?![\[.])|\*\* \(1\)"
)


@dataclass(frozen=True)
class Edit:
    """`source` is the whole edited function, and `lines` the original's lines that it changes."""

    slip: Mistake
    source: str
    lines: tuple[int, ...]


def edits(source: str, wanted: Iterable[Mistake] = slips.IN_ORDER) -> Iterator[Edit]:
    """The edits of one `def`, the likeliest slips first. Some of them do not compile.

    >>> edit = next(edits("def total(rows):\\n    for row in rows:\\n        return row"))
    >>> edit.slip.id, edit.lines
    ('return-inside-loop', (3,))
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            code = Listing(source)
    except (SyntaxError, ValueError, IndexError, RecursionError):  # the text may be anything
        return
    order = {slip.id: place for place, slip in enumerate(wanted)}
    is_full = slips.SWAPPED.id in order  # the edits of expressions are slow to list
    many = (*expressions.rewritten(code), *expressions.other_variables(code)) if is_full else ()
    small = [*words.replaced(code, order), *words.calls(code), *many]
    large = [*lines.moved_out(code), *lines.moved_within(code), *lines.renamed(code)]
    large += [
        *lines.bests_updated(code),
        *lines.exits(code),
        *words.masks(code),
        *words.habits(code),
    ]
    found = [pair for pair in (*large, *_alone_and_together(code, small)) if pair[0].id in order]
    seen, barred = {code.text}, len(_BARRED.findall(code.text))
    for slip, changes in sorted(found, key=lambda pair: order[pair[0].id]):
        text = code.text
        for start, end, new in sorted(changes, reverse=True):
            text = text[:start] + new + text[end:]
        if text not in seen and len(_BARRED.findall(text)) <= barred:
            seen.add(text)
            edited = changes[:1] if slip in slips.OF_PLACE else changes
            yield Edit(slip, text, tuple(sorted({code.line_at(start) for start, _, _ in edited})))


def _alone_and_together(code: Listing, found: list[tuple[Mistake, Splice]]) -> Splices:
    """A slip is often made twice: try like changes all along a line, and all through the code."""
    alike = defaultdict(list)
    for slip, change in found:
        yield slip, [change]
        kind = slip, code.text[change.start : change.end], change.text.removeprefix(", ")
        alike[kind, code.line_at(change.start)].append(change)
        is_index = slip in slips.OF_INDEX and "]" in code.text[change.end - 1 : change.end + 1]
        if is_index or slip not in (*slips.MANY, *expressions.STEPS):
            alike[kind, 0].append(change)
    yield from ((kind[0], changes) for (kind, _), changes in alike.items() if len(changes) > 1)

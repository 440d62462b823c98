"""Find the markers that nbgrader passes over, so that what they were to hide would go out."""

import re
from collections.abc import Iterator

from traitlets.config.loader import Config

from cvteach.course.common.assignment import Master, Part

_HIDDEN = r"hid+en[ _-]*tests?"
MARKER = re.compile(
    rf"^\W*(?:begin|start|end)(?: of)?[ _-]*"
    rf"(?:(?:{_HIDDEN}|mark(?:ing)?[ _-]*scheme).*|(?:hidden|sol\w+ns?)\W*)$",
    re.IGNORECASE,
)
_HEADING_OVER_CODE = re.compile(
    rf"^ *(#+ *(?:{_HIDDEN}|hidden)[ :#=-]*)\n(?=(?:\s*#.*\n)*\s*[^\s#])",
    re.IGNORECASE | re.MULTILINE,
)
# Each of nbgrader's steps, the word in the names of its two settings, and their default.
_REGIONS = (
    ("ClearSolutions", "solution", "SOLUTION"),
    ("ClearHiddenTests", "test", "HIDDEN TESTS"),
    ("ClearMarkScheme", "mark_scheme", "MARK SCHEME"),
)


def marker_faults(master: Master, config: Config) -> Iterator[str]:
    """A sentence for each cell that holds a misspelt marker, or an end with no beginning."""
    pairs = [
        (
            config[step].get(f"begin_{word}_delimeter", f"BEGIN {default}"),
            config[step].get(f"end_{word}_delimeter", f"END {default}"),
        )
        for step, word, default in _REGIONS
    ]
    for number, part in enumerate(master.parts, start=1):
        where = f"Cell {number} of {master.name}.ipynb"
        if line := next(_unread(part), None):
            begin, end = pairs[0 if "sol" in line.lower() else 2 if "mark" in line.lower() else 1]
            yield (
                f"{where} has the line {line.strip()!r}, which hides nothing. "
                f"Put what is secret between the lines `### {begin}` and `### {end}`."
            )
            continue
        # An answer with no marked region is replaced whole, and so gives nothing away.
        solution = part.solution if pairs[0][0] in part.solution or not part.is_answer else ""
        for (begin, end), text in zip(pairs, (solution, part.source, part.source), strict=True):
            if text.count(end) > text.count(begin):
                yield f"{where} has `{end}` with no `{begin}` above it. Add or correct that line."


def _unread(part: Part) -> Iterator[str]:
    is_code = part.kind == "code"
    for line in part.released.splitlines():
        if MARKER.match(line) and (not is_code or line.lstrip().startswith("#")):
            yield line
    if is_code:
        yield from _HEADING_OVER_CODE.findall(part.released)

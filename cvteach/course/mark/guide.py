"""What the instructor's notebook tells a marker: the question, the model answer, the scheme."""

import re
from dataclasses import dataclass
from itertools import takewhile

from cvteach.checks.engine.notebooks import lessons
from cvteach.course.common.assignment import Assignment, Part
from cvteach.course.common.layout import Course
from cvteach.course.mark.answers import GradedCell

_BULLET = re.compile(r"^[ \t#]*(?:(?:[-*+•]|\d+[.)])[ \t]+)?", re.MULTILINE)
_POINTS = r"\**[(\[]?(?P<points>[-+−]?\d*[.,]?\d+) ?(?:points?|pts?|marks?)\b[)\]]?\**"
_ITEMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (rf"{_POINTS}[\s:.*–—-]*(?P<words>.+)", rf"(?P<words>.+?)[\s:,–—]+{_POINTS}\.?")
]
_HALF = re.compile(r"(?:^|(?<=[.!?] ))[^.!?]+ earns half\.?$")
_SOLUTION = re.compile(r"^.*(?:BEGIN|END) SOLUTION.*\n?", re.MULTILINE)


@dataclass(frozen=True)
class MarkingGuide:
    """Markdown, for the side of the page."""

    question: str = ""
    model: str = ""
    scheme: str = ""
    built_in: bool = False

    def shares(self, max_score: float) -> list[tuple[str, float]]:
        """The scheme's items as shares. A built-in one follows a change to its question's points.

        >>> MarkingGuide(scheme="1 point: a\\n1 point: b", built_in=True).shares(max_score=1)
        [('a', 0.5), ('b', 0.5)]
        """
        items = scheme_items(self.scheme)
        whole = sum(points for words, points in items if points > 0 and not _HALF.search(words))
        out_of = whole if self.built_in and whole else max_score
        return [(words, points / out_of) for words, points in items]


def guide_for(course: Course, assignment: Assignment, cell: GradedCell) -> MarkingGuide:
    """The question is the text above the answer, as far up as a heading or the last question."""
    parts = [p for each in assignment.masters if each.name == cell.notebook for p in each.parts]
    at = next((n for n, part in enumerate(parts) if part.grade_id == cell.name), None)
    if at is None:
        return MarkingGuide()
    upwards = parts[at::-1]
    first = at if cell.written else next((n for n in range(at, -1, -1) if parts[n].is_answer), at)
    asked = [parts[at]] if cell.kind == "task" else []
    for part in takewhile(lambda p: not p.is_graded and not p.is_answer, upwards[at - first + 1 :]):
        if asked and asked[0].kind == "markdown" and asked[0].released.startswith("#"):
            break
        asked.insert(0, part)
    names = course.config.ClearMarkScheme
    begin = re.escape(names.get("begin_mark_scheme_delimeter", "BEGIN MARK SCHEME"))
    end = re.escape(names.get("end_mark_scheme_delimeter", "END MARK SCHEME"))
    scheme = re.compile(rf"^.*{begin}.*\n((?s:.*?))^.*{end}.*$", re.MULTILINE)
    model = _SOLUTION.sub("", scheme.sub("", parts[first].solution)).strip()
    sources = "\n".join(part.solution for part in dict.fromkeys([*asked, parts[at]]))
    return MarkingGuide(
        "\n\n".join(_markdown(part, part.released) for part in asked),
        "" if cell.kind == "task" else _markdown(parts[first], model),
        "\n".join(scheme.findall(sources)),
        built_in=cell.notebook in lessons(),
    )


def scheme_items(scheme: str) -> list[tuple[str, float]]:
    """The words and points of each line that gives points, and then of each "… earns half."

    >>> scheme_items("- 2 points: says why. A hint earns half.\\n- Long (-0,5 marks)\\nBe kind.")
    [('says why.', 2.0), ('Long', -0.5), ('A hint earns half.', 1.0)]
    """
    items: list[tuple[str, float]] = []
    halves = []
    for line in _BULLET.sub("", re.sub(r"\n {2,}(?=[a-z])", " ", scheme)).splitlines():
        half = _HALF.search(line := line.strip())
        line = line[: half.start()].strip() if half else line
        if found := next(filter(None, (form.fullmatch(line) for form in _ITEMS)), None):
            points = found["points"].replace(",", ".").replace("−", "-")
            items.append((found["words"], float(points)))
        if half and items:
            halves.append((half[0], items[-1][1] / 2))
    return items + halves


def without_comments(text: str) -> str:
    """The instructor's Markdown, less the HTML comments that Jupyter would not show."""
    return re.sub(r"<!--.*?-->", "", text, flags=re.DOTALL)


def _markdown(part: Part, text: str) -> str:
    if part.kind != "markdown":
        return f"````\n{text}\n````"
    for name, picture in part.attachments.items():
        for kind, data in picture.items():
            text = text.replace(f"attachment:{name}", f"data:{kind};base64,{''.join(data)}")
    return without_comments(text)

"""How an assignment with variants shows in its notebooks: the id cell, and the varied tests."""

import re
from collections.abc import Iterable

from cvteach.course.common.assignment import Part

ID_CELL = "student"
ID_LINE = 'STUDENT = ""'

_VARIED_CHECK = re.compile(
    r"""check\(\s*["'](\w+)["'][^()]*variant=\(\s*["'](.+?)["'],\s*STUDENT"""
)
_TYPED = re.compile(r"""(?m)^STUDENT\s*=[\s(]*(?:"([^"\n]{,200})"|'([^'\n]{,200})'|(\d{1,200}))""")


def asks_for_id(grade_id: str, source: str) -> bool:
    """Whether this is the cell in which a student types their id."""
    return grade_id == ID_CELL and source.startswith(ID_LINE)


def varied_check(test: Part) -> tuple[str, str] | None:
    """The exercise that a test varies, and the assignment's name as that test gives it."""
    found = _VARIED_CHECK.search(test.solution) if test.is_test else None
    return (found[1], found[2]) if found else None


def typed_id(sources: Iterable[str]) -> str:
    """The last id that some code cells give, or "".

    It is read and never run, so the id that is graded is the one that a marker sees.

    >>> typed_id(['STUDENT = ""', "STUDENT=1234  # mine", '# STUDENT = "ab"'])
    '1234'
    """
    typed = ("".join(found).strip() for source in sources for found in _TYPED.findall(source))
    return ["", *filter(None, typed)][-1]

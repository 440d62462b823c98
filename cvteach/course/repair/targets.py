"""The names that each answer has to define, going by the instructor's solution."""

from functools import cache

from cvteach.course.common.assignment import Master, Part
from cvteach.sandbox.names import names_in


@cache
def targets(master: Master) -> dict[int, frozenset[str]]:
    """For each code answer, by position, the names that it must define for later cells."""
    found, needed = {}, set[str]()
    for index, part in reversed(list(enumerate(master.parts))):
        if part.kind != "code":
            continue
        names = names_in(part.solution)
        if part.is_answer:
            found[index] = (names.functions | needed).intersection(left_to_write(part))
        needed |= names.used - set(names.defined)
    return dict(sorted(found.items()))


def left_to_write(part: Part) -> list[str]:
    """The names that a solution defines, and that its stub does not define in the same way."""
    solved, given = names_in(part.solution).defined, names_in(part.released).defined
    return [name for name, code in solved.items() if code != given.get(name)]

"""The names that each answer has to define, going by the instructor's solution."""

from functools import cache

from cvteach.course.common.assignment import Master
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
            given = names_in(part.released).defined
            written = {name for name, code in names.defined.items() if code != given.get(name)}
            found[index] = frozenset(written & (needed | names.functions))
        needed |= names.used - set(names.defined)
    return dict(sorted(found.items()))

"""Where the secret part of a test begins."""

from cvteach.course.common.assignment import Part


def first_hidden_line(part: Part) -> int | None:
    """The index of the first line of a test that students do not get, if there is one."""
    if not part.is_test or part.source == part.released:
        return None
    lines, released = part.source.split("\n"), part.released.split("\n")
    return next(n for n, line in enumerate(lines) if released[n : n + 1] != [line])

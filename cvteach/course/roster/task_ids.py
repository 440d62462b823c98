"""Notice the students who were marked against tasks that are not their own."""

from collections import defaultdict
from collections.abc import Sequence

from cvteach.course.common.results import Result
from cvteach.course.roster.attendance import Attendance

_NAMED = 5


def id_flags(senders: Sequence[Result], attendance: Attendance) -> dict[str, tuple[str, ...]]:
    """What is odd about the id in each submission to an assignment with variants."""
    typed = {each.student: each.task_id for each in senders if each.task_id}
    if not typed:
        return {}
    from cvteach.checks.engine.variants import plain_id  # Slow, and seldom needed.

    own, users = {}, defaultdict(list)
    for sent in (each for each in senders if each.task_id):
        names = (sent.student, sent.username, *attendance.aliases(sent.student))
        own[sent.student] = set(map(plain_id, names))
        if attendance.shared.get(sent.student) != []:  # a group's replaced upload is no second user
            users[plain_id(sent.task_id)].append(sent.student)
    members = (person for group in attendance.shared.values() for person, _ in group)
    people = (*attendance.own.values(), *attendance.missing, *members)
    owners = {plain_id(each): person for person in people for each in person.ids}
    # A class may have been told to type an id that neither the platform nor the roster knows.
    typed_own = sum(plain_id(given) in own[student] for student, given in typed.items())
    ids_are_known = 2 * typed_own > len(typed)

    def flags(student: str) -> tuple[str, ...]:
        key, about, found = plain_id(typed[student]), f'The id "{typed[student]}"', []
        if len(users[key]) > 1:
            others = [each for each in users[key][: _NAMED + 1] if each != student][:_NAMED]
            more = " and others" * (len(users[key]) - 1 > _NAMED)
            found.append(f"{about} is also used by {', '.join(others)}{more}.")
        if key not in own[student] and key in owners:
            found.append(f"{about} belongs to {owners[key]} on the roster.")
        elif key not in own[student] and ids_are_known and not found:
            found.append(f"{about} is not this student's: it may be mistyped.")
        return tuple(found)

    return {student: flags(student) for students in users.values() for student in students}

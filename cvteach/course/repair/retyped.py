"""Find answers that are not in their own cells, by the names that the tests need."""

import re
from collections import defaultdict

from cvteach.course.repair.draft import Draft, untouched
from cvteach.course.repair.read import Submitted
from cvteach.course.repair.targets import targets
from cvteach.sandbox.names import names_in

_Added = tuple[int, Submitted]
_FENCE = re.compile(r"^(?:```|~~~).*", re.MULTILINE)


def release_borrowed_cells(draft: Draft) -> None:
    """An ordinary cell that the student wrote an answer into counts as one that they added."""
    wanted = frozenset[str]().union(*targets(draft.master).values())
    for index, cell in list(draft.found.items()):
        part = draft.master.parts[index]
        if not part.grade_id and cell.kind == "code" and cell.source != part.released:
            new = set(names_in(cell.source).defined) - set(names_in(part.released).defined)
            if new & wanted:
                del draft.found[index]


def find_retyped_answers(draft: Draft) -> None:
    """Where an answer's cell is gone or still a stub, use the added cells that define its names."""
    definers = defaultdict[tuple[int, str], list[_Added]](list)
    for above, cell in draft.added():
        for name in names_in(cell.source).defined if cell.kind == "code" else ():
            if (index := _asked_for_by(draft, name, above)) is not None:
                definers[index, name].append((above, cell))
    for index, names in targets(draft.master).items():
        chosen = dict[Submitted, int]()
        for name in sorted(names):
            if is_answered(draft, index, name):
                _flag_rivals(draft, index, name, definers[index, name])
            elif definers[index, name]:
                above, cell = _choose(draft, index, name, definers[index, name])
                chosen[cell] = above
            else:
                _flag_strays(draft, index, name)
        if chosen:
            _adopt(draft, index, chosen)


def flag_nameless_answers(draft: Draft) -> None:
    """An answer that defines no name cannot be told from scratch work below its test."""
    below = {above for above, cell in draft.added() if cell.kind == "code" and cell.source.strip()}
    for index, names in targets(draft.master).items():
        part, cell = draft.master.parts[index], draft.found.get(index)
        if not names and draft.next_test(index) in below and (not cell or untouched(cell, part)):
            draft.flags.append(f"{part.grade_id} has no answer, but there is code below its test.")


def _asked_for_by(draft: Draft, name: str, above: int) -> int | None:
    """Of the answers that must define a name, the first whose test is still to come."""
    asking = [index for index, names in targets(draft.master).items() if name in names]
    to_come = [index for index in asking if draft.next_test(index) > above]
    return next(iter(to_come or reversed(asking)), None)


def is_answered(draft: Draft, index: int, name: str) -> bool:
    """Whether an answer's own cell gives a name a definition of the student's."""
    if index not in draft.found or draft.found[index].as_issued:
        return False
    stub = names_in(draft.master.parts[index].released).defined.get(name)
    names = names_in(draft.found[index].source)
    return names.defined.get(name) not in (None, stub) and name not in names.hollow


def _choose(draft: Draft, index: int, name: str, definers: list[_Added]) -> _Added:
    """The definition that the notebook has when it reaches the test, else the one it ends with."""
    in_time = [placed for placed in definers if placed[0] < draft.next_test(index)]
    is_function = name in names_in(draft.master.parts[index].solution).functions
    if (is_function or not in_time) and _versions(name, [cell for _, cell in definers]) > 1:
        which = "above its test" if in_time else "in the notebook"
        draft.flags.append(f"{name} is defined in different ways. The last {which} was tested.")
    return (in_time or definers)[-1]


def _flag_rivals(draft: Draft, index: int, name: str, definers: list[_Added]) -> None:
    """Giving a variable a new value is everyday work, unless it is in a copy of the answer."""
    part = draft.master.parts[index]
    is_function = name in names_in(part.solution).functions
    rivals = [cell for _, cell in definers if is_function or cell.grade_id == part.grade_id]
    if _versions(name, [draft.found[index], *rivals]) > 1:
        draft.flags.append(
            f"{name} is defined in different ways. The last above its test was tested."
        )


def _flag_strays(draft: Draft, index: int, name: str) -> None:
    own = draft.master.parts[index].grade_id
    typed = (cell.source for _, cell in draft.added() if cell.kind != "code")
    if any(name in names_in(_FENCE.sub("", text)).defined for text in typed):
        draft.flags.append(f"{name} is defined in a cell of text, and not in {own}.")
    for other, cell in draft.found.items():
        part = draft.master.parts[other]
        if other == index or part.kind != "code" or cell.source == part.released:
            continue
        if name in names_in(cell.source).defined and name not in names_in(part.solution).defined:
            draft.flags.append(f"{name} is defined in {part.grade_id}, and not in {own}.")


def _versions(name: str, cells: list[Submitted]) -> int:
    return len({names_in(cell.source).defined[name] for cell in cells})


def _after_stub(draft: Draft, index: int, cell: Submitted) -> Submitted:
    """A cell that holds an earlier answer too runs again, since this answer's stub undoes it."""
    is_taken = cell in draft.found.values() or draft.is_retyped(cell)
    if not is_taken or index not in draft.found:
        return cell
    again = Submitted("code", cell.source)
    draft.cells.insert(draft.cells.index(cell) + 1, again)
    return again


def _adopt(draft: Draft, index: int, chosen: dict[Submitted, int]) -> None:
    cells = sorted(chosen, key=draft.cells.index)
    grade_id = draft.master.parts[index].grade_id
    if len(cells) == 1 and index in draft.gap(chosen[cells[0]]):
        draft.found[index] = cells[0]
    else:
        draft.retyped[index] = [_after_stub(draft, index, cell) for cell in cells]
        draft.repairs.append(f"The answer to {grade_id} was taken from a cell that was added.")

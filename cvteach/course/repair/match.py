"""Tell which of a student's cells is which of the instructor's."""

from collections import Counter, defaultdict
from functools import cache

from cvteach.course.common.assignment import Master
from cvteach.course.repair.draft import Draft, untouched
from cvteach.course.repair.read import Submitted, tidy
from cvteach.course.repair.targets import targets
from cvteach.sandbox.names import names_in


def match_by_label(draft: Draft) -> None:
    """Match cells by nbgrader's id, else Jupyter's, else by text that only one cell has.

    Of equally fit copies, the one whose neighbour above is nearest in the handout is taken.
    """
    claims = defaultdict[int, list[tuple[Submitted, int]]](list)
    above = -1
    for cell in draft.cells:
        if (index := claimed_index(draft.master, cell)) is not None:
            claims[index].append((cell, abs(index - above)))
            above = index
    for index, claimants in claims.items():
        if len(claimants) > 1:
            claimants.sort(key=lambda c: (_fitness(draft, index, c[0]), -c[1]), reverse=True)
        draft.found[index], *copies = (cell for cell, _ in claimants)
        if copies:
            _settle_copies(draft, index, copies)
    has_metadata = any(cell.grade_id for cell in draft.cells)
    if not has_metadata and any(part.grade_id for part in draft.master.parts):
        draft.repairs.append("The cells had lost their metadata, and were matched by content.")


def match_repeated_text(draft: Draft) -> None:
    """Match by position the unchanged cells whose text several of the instructor's share."""
    latest = dict[int, int]()
    for above, cell in list(draft.added()):
        for index in draft.gap(latest.get(above, above)):
            if tidy(cell.source) == tidy(draft.master.parts[index].released):
                draft.found[index], latest[above] = cell, index
                break


def match_by_position(draft: Draft) -> None:
    """Take new cells that stand exactly where answers are missing to be those answers."""
    runs = defaultdict[tuple[int, str], list[Submitted]](list)
    for above, cell in draft.unclaimed():
        runs[above, cell.kind].append(cell)
    parts = draft.master.parts
    gaps = {above: draft.gap(above) for above, _ in runs}
    for (above, kind), cells in runs.items():
        missing = [i for i in gaps[above] if parts[i].kind == kind and i not in draft.retyped]
        answers = [i for i in missing if parts[i].is_answer]
        fitting = next((each for each in (answers, missing) if len(each) == len(cells)), [])
        for index, cell in zip(fitting, cells, strict=False):
            if parts[index].is_answer and not targets(draft.master).get(index):
                draft.found[index] = cell
        draft.flags += [
            f"It is not clear which cell answers {parts[index].grade_id}: read those near it."
            for index in answers
            if parts[index].is_graded and index not in draft.found
        ]


def claimed_index(master: Master, cell: Submitted) -> int | None:
    """The position of the instructor's cell that this one appears to be, if any."""
    labels = _labels(master)
    keys = (("grade", cell.grade_id), ("cell", cell.cell_id), ("text", tidy(cell.source)))
    return next((labels[key] for key in keys if key in labels), None)


@cache
def _labels(master: Master) -> dict[tuple[str, str], int]:
    labels = []
    for index, part in enumerate(master.parts):
        labels += [(("grade", part.grade_id), index), (("text", tidy(part.released)), index)]
        # Tools that strip notebooks number the cells afresh, so such an id says nothing.
        if not part.cell_id.removeprefix("cell-").isdigit():
            labels.append((("cell", part.cell_id), index))
    counts = Counter(key for key, _ in labels)
    return {key: index for key, index in labels if key[1] and counts[key] == 1}


def _fitness(draft: Draft, index: int, cell: Submitted) -> tuple[bool, ...]:
    """Of several copies, an answer's is one that was worked on, and any other's is unchanged."""
    part = draft.master.parts[index]
    same_id = cell.cell_id == part.cell_id
    if not part.is_answer:
        return (same_id, cell.grade_id == part.grade_id, untouched(cell, part))
    wanted = targets(draft.master).get(index)
    on_topic = not wanted or not wanted.isdisjoint(names_in(cell.source).defined)
    return (on_topic, bool(cell.source.strip()) and not untouched(cell, part), same_id)


def _settle_copies(draft: Draft, index: int, copies: list[Submitted]) -> None:
    """A spare stub or test is dropped. Any other copy stays, as a cell that the student added."""
    part, kept = draft.master.parts[index], draft.found[index]
    if not (part.is_answer or part.is_test):
        return
    draft.repairs.append(f"{part.grade_id} appeared {len(copies) + 1} times.")
    spare = {cell for cell in copies if untouched(cell, part)}
    draft.cells = [cell for cell in draft.cells if cell not in spare]
    versions = {tidy(cell.source) for cell in (kept, *copies) if cell not in spare} - {""}
    if part.is_answer and len(versions) > 1 and not targets(draft.master).get(index):
        draft.flags.append(f"There are {len(versions)} different answers to {part.grade_id}.")

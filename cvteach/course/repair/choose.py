"""Find, among a student's files, the notebook for each of the instructor's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from cvteach.course.collect import Submission, looks_like_notebook
from cvteach.course.common.assignment import Assignment, Master
from cvteach.course.common.results import Status
from cvteach.course.repair.match import claimed_index
from cvteach.course.repair.read import Submitted, UnreadableError, defined_by, read_cells, tidy
from cvteach.course.repair.targets import targets


class UngradableError(Exception):
    """A student's files cannot be given a score. The message is the cause."""

    def __init__(self, status: Status, cause: str) -> None:
        super().__init__(cause)
        self.status = status


@dataclass
class ChosenNotebooks:
    """The cells sent for each notebook, the file that held them, and what there is to say."""

    cells: dict[Master, list[Submitted]] = field(default_factory=dict)
    names: dict[Master, str] = field(default_factory=dict)
    foreign: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def choose_notebooks(assignment: Assignment, submission: Submission) -> ChosenNotebooks:
    """Choose by what the files hold. Their names only settle a tie."""
    files = submission.files
    notebooks, broken = _read_all(assignment, files)
    broken += submission.unreadable
    choice = ChosenNotebooks()
    likest = {name: _likest(assignment, name, cells) for name, cells in notebooks.items()}
    for master in assignment.masters:
        if versions := {name: notebooks[name] for name in notebooks if likest[name] is master}:
            name = _pick(master, versions, choice)
            choice.names[master], choice.cells[master] = name, versions[name]
            if _looks_foreign(master, versions[name]):
                choice.flags.append(f"{name} has little of this assignment in it.")
    absent = [master for master in assignment.masters if master not in choice.cells]
    if broken and (absent or not any(_work(*each) for each in choice.cells.items())):
        raise UngradableError("unreadable", " ".join(broken))
    choice.foreign = [name for name in likest if not likest[name]]
    foreign = [f"{name} is not a notebook of this assignment." for name in choice.foreign]
    if not choice.cells:
        sent = f"No notebook was sent, only {', '.join(files)}." if files else "No file was sent."
        raise UngradableError("no notebook", " ".join(foreign) or sent)
    choice.flags += broken + [f"{master.name}.ipynb was not sent." for master in absent]
    choice.notes += foreign
    return choice


def _read_all(
    assignment: Assignment, files: Mapping[str, Path]
) -> tuple[dict[str, list[Submitted]], list[str]]:
    notebooks, broken = {}, []
    for name, path in files.items():
        if name in assignment.files:
            continue
        try:
            notebooks[name] = read_cells(path)
        except UnreadableError as error:
            if looks_like_notebook(name):
                broken.append(f"{name} {error}.")
    return notebooks, broken


def _likest(assignment: Assignment, name: str, cells: list[Submitted]) -> Master | None:
    scores = {master: _likeness(master, name, cells) for master in assignment.masters}
    best = max(scores.values())
    tied = [master for master, score in scores.items() if score == best]
    if not any(best):
        return None
    if len(tied) > 1:
        which = " or ".join(f"{master.name}.ipynb" for master in tied)
        raise UngradableError("ambiguous", f"{name} could be {which}. Give it the right name.")
    return tied[0]


def _likeness(master: Master, name: str, cells: list[Submitted]) -> tuple[int, bool]:
    """How many of the instructor's cells are there, if any answer or test is; then the name."""
    present = {index for cell in cells if (index := claimed_index(master, cell)) is not None}
    if missing := {i: names for i, names in targets(master).items() if i not in present}:
        defined = defined_by(cells)
        present |= {index for index, names in missing.items() if names & defined}
    parts = [master.parts[index] for index in present]
    if not any(part.is_graded or part.is_answer for part in parts):
        return 0, _is_named(master, name)
    texts = {tidy(cell.source) for cell in cells}
    return len(parts) + sum(tidy(part.released) in texts for part in parts), _is_named(master, name)


def _looks_foreign(master: Master, cells: list[Submitted]) -> bool:
    """Another assignment's notebook can have the right name, and ids such as q1."""
    texts = {tidy(cell.source) for cell in cells}
    given = [tidy(part.released) in texts for part in master.parts if not part.is_answer]
    asked = (name for names in targets(master).values() for name in names)
    return sum(given) < len(given) / 4 and defined_by(cells).isdisjoint(asked)


def _is_named(master: Master, name: str) -> bool:
    return name.casefold() == f"{master.name}.ipynb".casefold()


def _work(master: Master, cells: list[Submitted]) -> tuple[str, ...]:
    """The text of the cells that are not as they were handed out."""
    issued = {"", *(tidy(part.released) for part in master.parts)}
    return tuple(
        text for cell in cells if not cell.as_issued and (text := tidy(cell.source)) not in issued
    )


def _pick(master: Master, versions: dict[str, list[Submitted]], choice: ChosenNotebooks) -> str:
    """Copies and untouched handouts are passed over. Only the issued name outranks other work."""
    if len(versions) == 1:
        return next(iter(versions))
    work = {name: _work(master, cells) for name, cells in versions.items()}
    worked = [name for name in versions if work[name]] or list(versions)
    named = [name for name in worked if _is_named(master, PurePosixPath(name).name)]
    if len({work[name] for name in named or worked}) > 1:
        raise UngradableError(
            "ambiguous",
            f"{' and '.join(worked)} hold different work. Remove all but the one to grade.",
        )
    picked = (named or worked)[0]
    for name in versions:
        if work[name] and work[name] != work[picked]:
            choice.flags.append(f"{name} holds different work from {picked}, which was graded.")
        elif name != picked:
            choice.notes.append(f"{name} was passed over: it adds nothing to {picked}.")
    return picked

"""Put beside a notebook, for each module that it imports from private/, one that may be handed out.

That module has the same name and the same exercises, as tables of results. Only the judge gets
the real one.
"""

import importlib
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from cvteach.checks import Call, Exercise, Wrong
from cvteach.checks.engine.call import Crashed, judge
from cvteach.checks.engine.exercise import Answer, Inputs
from cvteach.checks.engine.running import settle
from cvteach.checks.engine.values import copied
from cvteach.course.common.assignment import Master
from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import digest_of, write_atomically
from cvteach.course.common.layout import Course
from cvteach.course.release.literal import Literals, NotDataError
from cvteach.sandbox import imported_modules

_FOLDER = "private"
_HEADING = '"""Visible checks, written by cvteach. Marks come from other inputs. Do not edit.'
_FEW = 3
_SEED = 2**32 - 1
"""No test has this seed, so a table of these results passes none."""


def private_files(course: Course, masters: Sequence[Master]) -> dict[str, Path]:
    """All of private/ if the notebooks import from it, since its modules may need one another."""
    files = _files(course)
    imported = imported_modules(_code(masters, "source"))
    return files if any(f"{name}.py" in files for name in imported) else {}


def write_visible_checks(course: Course, lesson: str, masters: Sequence[Master]) -> bool:
    """Bring the modules in a lesson's folder up to date, and say whether any has changed."""
    files, released, has_changed = _files(course), _code(masters, "released"), False
    imported = imported_modules(released)
    for module in imported:
        path = course.source(lesson) / f"{module}.py"
        present = path.read_text("utf-8", "replace") if path.is_file() else ""
        if path.name not in files:
            if present.startswith(_HEADING):
                raise CourseError(f"{_FOLDER}/{path.name} is missing, and {lesson} needs it.")
            continue
        if present and not present.startswith(_HEADING):
            raise CourseError(
                f"{path} has the name of a module in {_FOLDER}/. Remove or rename it."
            )
        names = _names_from(module, imported, "\n".join(released))
        heading = f'{_HEADING}\n\n{digest_of(files, sorted(names))}\n"""\n'
        if not present.startswith(heading):
            write_atomically(path, heading + _module(course, lesson, module, names))
            has_changed = True
    return has_changed


def _files(course: Course) -> dict[str, Path]:
    folder = course.root / _FOLDER
    return course.files(folder) if folder.is_dir() else {}


def _code(masters: Sequence[Master], version: str) -> list[str]:
    return [getattr(p, version) for master in masters for p in master.parts if p.kind == "code"]


def _names_from(module: str, imported: list[str], code: str) -> set[str]:
    """The names that code takes from a module, by importing them or after a dot."""
    names = {name.removeprefix(f"{module}.") for name in imported if name.startswith(f"{module}.")}
    aliases = "|".join([module, *re.findall(rf"\b{module} as (\w+)", code)])
    return names.union(re.findall(rf"\b(?:{aliases})\.(\w+)", code))


def _module(course: Course, lesson: str, module: str, names: set[str]) -> str:
    folder = (course.root / _FOLDER).resolve()
    literals, about = Literals(folder), f"{_FOLDER}/{module}.py"
    try:
        with _importing_from(folder, course.source(lesson).resolve()):
            held = vars(importlib.import_module(module))
            exercises = {name: each for name, each in held.items() if isinstance(each, Exercise)}
            if other := sorted(names & held.keys() - exercises.keys()):
                raise CourseError(
                    f"The handout uses {other[0]} from {about}, and only an Exercise can be used "
                    "so. Put what students need in a cell, or in a module beside the notebook."
                )
            wanted = (name for name in exercises if {name, "*"} & names)
            tables = [f"{name} = {_table(exercises[name], literals)}" for name in wanted]
    except CourseError:
        raise
    except Exception as error:
        raise CourseError(f"{about} raised {type(error).__name__}: {error}") from error
    imports = (f"import {name}" for name in sorted({"cvteach.checks", *literals.modules}))
    return "\n" + "\n\n".join(["\n".join(imports), *tables]) + "\n"


@contextmanager
def _importing_from(*folders: Path) -> Iterator[None]:
    """As the judge will find things. Nothing is left loaded, and no compiled copy on the disk."""
    path, writes = sys.path[:], sys.dont_write_bytecode
    sys.path[:0], sys.dont_write_bytecode = map(str, folders), True
    importlib.invalidate_caches()
    try:
        with chdir(folders[-1]):
            yield
    finally:
        sys.path[:], sys.dont_write_bytecode = path, writes
        for name, module in list(sys.modules.items()):
            file = Path(getattr(module, "__dict__", {}).get("__file__") or "/")
            if any(map(file.is_relative_to, folders)):
                del sys.modules[name]


def _table(exercise: Exercise, literals: Literals) -> str:
    """The first few inputs, and for each mistake the first that shows it."""
    cases = list(exercise.cases(np.random.default_rng(_SEED)))
    known = [(mistake, mistake.like) for mistake in exercise.mistakes if mistake.like]
    shown = [{n for n, c in enumerate(cases) if _fails(exercise, like, c)} for _, like in known]
    chosen = sorted({*range(min(_FEW, len(cases))), *(min(each) for each in shown if each)})

    def results(function: Answer, where: Any) -> dict[int, Any]:
        kept = ((at, cases[n]) for at, n in enumerate(chosen) if n in where)
        return {at: settle(function(*copied(dict(inputs)).values())) for at, inputs in kept}

    read = ""
    with suppress(NotDataError):
        read = literals.source(exercise.read)
    # Where code of the instructor's decides, other results than the reference's may be right.
    reference = exercise.reference if read and not exercise.judge else None
    fields = {name: getattr(exercise, name) for name in ("name", "contract", "revisit", "seconds")}
    fields |= {"hints": list(exercise.hints), "shortcuts": list(exercise.shortcuts)}
    try:
        lines = [f"{name}={literals.source(value)}," for name, value in fields.items()]
        lines += [f"read={read or None},", "inputs=["]
        lines += [*(f"    {literals.source(cases[n])}," for n in chosen), "],"]
        lines += [f"right={literals.source(results(reference, chosen) if reference else {})},"]
        lines += ["wrong=["]
        for (mistake, like), where in zip(known, shown, strict=True):
            made = f"cvteach.Mistake{(mistake.id, mistake.title, mistake.advice)!r}"
            lines += [f"    ({made}, {literals.source(results(like, where))}),"]
    except NotDataError as error:
        raise CourseError(
            f"An input or result of {exercise.name!r} is {error}, which cannot be handed out. "
            "Use data, or a library's functions and unfitted models; or import this exercise "
            "only inside the hidden tests."
        ) from None
    return "\n    ".join(["cvteach.checks.recorded(", *lines, "],"]) + "\n)"


def _fails(exercise: Exercise, like: Answer, inputs: Inputs) -> bool:
    """Whether a mistake gives a result here, and a wrong one."""
    try:
        judge(Call(exercise, like, inputs))
    except Wrong as wrong:
        return not isinstance(wrong, Crashed)
    return False

"""Choose what a site holds, and write it without harming what is in its folder."""

import json
import shutil
import tempfile
from collections.abc import Callable, Sequence
from fnmatch import fnmatch
from pathlib import Path

import nbformat

from cvteach.checks.engine.notebooks import shipped
from cvteach.course.common.assignment import Master
from cvteach.course.common.errors import CourseError
from cvteach.course.common.layout import Course
from cvteach.course.release.load import load_assignment
from cvteach.course.release.withhold import withhold
from cvteach.course.site.lite import build_lite
from cvteach.course.site.pages import write_pages
from cvteach.course.study.start import FIRST_PAGE

FORMAT = 1
_MARKER = ".cvteach-site.json"


def build_site(
    folder: Path,
    course: Course | None = None,
    pyodide: Path | None = None,
    say: Callable[[str], None] = print,
) -> list[str]:
    """Write a site to `folder`, and give the names of the notebooks and other files in it.

    Over an earlier site it replaces the parts that it writes, and leaves the rest, such as .git.
    """
    seen = [path.name for path in folder.glob("[!.]*")]
    if seen and not (folder / _MARKER).exists():
        raise CourseError(f"{folder} holds {seen[0]} and is not a site. Choose an empty folder.")
    files = _released(course, say) | {FIRST_PAGE: _saving_page()} if course else _lessons()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        site = scratch / "site"
        build_lite(site / "lite", scratch, files, pyodide, worked=not course)
        write_pages(site, files, course)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _MARKER).write_text(json.dumps({"format": FORMAT}))
        (folder / ".nojekyll").touch()  # GitHub Pages would leave out names that start with "_".
        for part in site.iterdir():
            if (folder / part.name).is_dir():
                shutil.rmtree(folder / part.name)
            shutil.move(part, folder / part.name)
    return list(files)


def _lessons() -> dict[str, bytes]:
    root = shipped("exercises")
    return {name: path.read_bytes() for name, path in Course(root).files(root).items()}


def _saving_page() -> bytes:
    """The cells of the lessons' first page that save and restore work, with their words."""
    page = json.loads((shipped("exercises") / FIRST_PAGE).read_bytes())
    first = next(i for i, cell in enumerate(page["cells"]) if "cv.save_work()" in cell["source"])
    return json.dumps(page | {"cells": page["cells"][first - 1 :]}, indent=1).encode()


def _released(course: Course, say: Callable[[str], None]) -> dict[str, bytes]:
    """The release folders, less any answers that have strayed into one since `release`."""
    contents: dict[str, bytes] = {}
    with course.locked(say):
        for lesson in course.lessons():
            folder = course.folder("release", lesson)
            if not any(folder.glob("*.ipynb")):
                continue
            files = course.files(folder)
            files = {k: path for k, path in files.items() if not fnmatch(k, "cvteach-*.whl")}
            masters = load_assignment(course, lesson).masters
            withheld = withhold(files, masters)
            if faults := withheld.faults + _filled_in(folder, masters):
                raise CourseError("\n".join(["No site was built: answers would go out.", *faults]))
            for name, why in withheld.reasons.items():
                say(f"Kept back {lesson}/{name}: {why}")
                del files[name]
            contents |= {f"{lesson}/{name}": path.read_bytes() for name, path in files.items()}
    if not contents:
        raise CourseError("This course has released nothing. Run `cvteach release LESSON` first.")
    return contents


def _filled_in(folder: Path, masters: Sequence[Master]) -> list[str]:
    """An instructor who tries a handout where it lies leaves their answers in it."""
    stubs = {(m.name, part.grade_id): part.released.strip() for m in masters for part in m.parts}
    return [
        f"An answer cell in {path} is not as in the instructor's notebook with its solution "
        f"removed. Run `cvteach release {folder.name}` again."
        for path in sorted(folder.glob("*.ipynb"))
        if any(
            cell.source.strip() != stubs.get((path.stem, cell.metadata.nbgrader.get("grade_id")))
            for cell in nbformat.read(path, as_version=4).cells
            if cell.metadata.get("nbgrader", {}).get("solution")
        )
    ]

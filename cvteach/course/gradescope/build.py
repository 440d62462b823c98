"""Make the autograder zip: the scripts, the assignment, cvteach itself and what it needs."""

import stat
import sys
import zipfile
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from cvteach.course.common.assignment import Assignment
from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import replacing
from cvteach.course.common.layout import Course
from cvteach.course.common.wheel import package_files
from cvteach.course.gradescope.packed import pack
from cvteach.course.release.load import load_assignment
from cvteach.sandbox import Limits, imported_modules

_HERE = Path(__file__).parent
_SCRIPTS = ("setup.sh", "run_autograder")
# Of a container's memory, the megabytes that the grader, the judge and their libraries take.
_OUR_MEMORY = 448
# Of its time, the share for each of the two runs. The rest is for starting them.
_TIME_FOR_A_RUN = 0.42


@dataclass(frozen=True)
class Built:
    """The zip, the points that it can award, and those that are left to mark by hand."""

    path: Path
    automatic: float
    written: float


def build_autograder(
    course: Course, lesson: str, limits: Limits, memory: int = 768, minutes: int = 10
) -> Built:
    """Write results/<lesson>/autograder.zip from the lesson as it stands.

    Gradescope kills a run, and gives no feedback, past `memory` megabytes or `minutes`.
    """
    limits = replace(
        limits,
        memory_bytes=min(limits.memory_bytes, (memory - _OUR_MEMORY) * 2**20),
        notebook_seconds=round(60 * minutes * _TIME_FOR_A_RUN),
    )
    with course.locked():
        assignment = load_assignment(course, lesson)
    tests = [part for part in assignment.parts if part.is_test]
    if not tests:
        raise CourseError(f"{lesson} has no test cell, so an autograder would have nothing to do.")
    contents = {
        **{name: (_HERE / name).read_text("utf-8").encode() for name in _SCRIPTS},
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}\n".encode(),
        "requirements.txt": "".join(f"{line}\n" for line in _requirements(assignment)).encode(),
        **pack(assignment, limits),
        **{
            f"library/{name}": data
            for name, data in package_files(worked=False).items()
            if not name.endswith(".ipynb")
        },
    }
    path = course.results(lesson) / "autograder.zip"
    _write_zip(path, contents)
    automatic = sum(part.points for part in tests)
    return Built(path, automatic, round(assignment.max_score - automatic, 6))


def _requirements(assignment: Assignment) -> list[str]:
    """What cvteach needs and the assignment imports, at this machine's versions."""
    on_gradescope = {"extra": "instructor", "sys_platform": "linux"}
    ours = map(Requirement, metadata.requires("cvteach") or [])
    wanted = {
        canonicalize_name(each.name): str(each.specifier)
        for each in ours
        if not each.marker or each.marker.evaluate(on_gradescope)
    }
    wanted |= dict.fromkeys(map(canonicalize_name, _imported(assignment)), "")
    for name in wanted:
        with suppress(metadata.PackageNotFoundError):  # Those for Linux, on another system.
            wanted[name] = f"=={Version(metadata.version(name)).public}"
    return sorted(name + version for name, version in wanted.items() if name != "cvteach")


def _imported(assignment: Assignment) -> list[str]:
    """The installed distributions that the notebooks and their Python files import."""
    files = {**assignment.files, **assignment.private}
    scripts = [path for name, path in files.items() if name.endswith(".py")]
    sources = [part.solution for part in assignment.parts if part.kind == "code"]
    sources += [path.read_text("utf-8", "replace") for path in scripts]
    modules = {module.partition(".")[0] for module in imported_modules(sources)}
    modules -= {name.partition("/")[0].removesuffix(".py") for name in files}
    providers = metadata.packages_distributions()
    return [name for module in modules for name in providers.get(module, [])]


def _write_zip(path: Path, contents: dict[str, bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, without which unzip ignores the mode.
            entry.external_attr = (stat.S_IFREG | (0o755 if name in _SCRIPTS else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)

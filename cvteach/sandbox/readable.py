"""Decide what confined code may read: Python's installation and the system's libraries."""

import os
import site
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

_INSTALLED = ("bin", "lib", "lib32", "lib64", "libexec", "pyvenv.cfg")
_SHARED = ("dict", "fontconfig", "fonts", "locale", "terminfo", "zoneinfo")
_SYSTEM = (
    "/etc/debian_version",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/lsb-release",
    "/etc/mime.types",
    "/etc/os-release",
    "/etc/ssl/certs",
    "/etc/ssl/openssl.cnf",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup/cpu.max",
    "/sys/fs/cgroup/cpu/cpu.cfs_period_us",
    "/sys/fs/cgroup/cpu/cpu.cfs_quota_us",
    "/nix/store",
)
_PACKAGE = Path(__file__).resolve().parents[1]
_OPEN = {
    _PACKAGE: {"core", "datasets", "plots", "sandbox", "checks"},
    _PACKAGE / "checks": {"engine", "reading"},
}
"""All of cvteach that student code may read. The rest knows the answers, or may come to."""


@cache
def withheld_paths() -> tuple[Path, ...]:
    """The parts of cvteach that student code must not read: references, judges, solutions."""
    return tuple(
        path
        for folder, names in _OPEN.items()
        for path in folder.iterdir()
        if path.stem not in {"__init__", "__pycache__", *names}
    )


def is_withheld(module: str) -> bool:
    """Whether a module is in one of the `withheld_paths`.

    >>> is_withheld("cvteach.reference.kfold"), is_withheld("cvteach.core.splits")
    (True, False)
    """
    place = _PACKAGE.parent.joinpath(*module.split("."))
    is_ours = module.startswith(f"{_PACKAGE.name}.")
    return is_ours and any(place.is_relative_to(path.with_suffix("")) for path in withheld_paths())


def import_path() -> list[Path]:
    """Where the grader finds modules, without the folder that it was merely started from."""
    entries = sys.path if sys.flags.safe_path else sys.path[1:]
    folders = [Path(entry).resolve() for entry in entries if entry]
    return list(dict.fromkeys([*folders, _PACKAGE.parent]))


def readable_paths(private: Iterable[Path]) -> list[str]:
    """Files and folders that hold all that Python needs, and nothing of `private` or home.

    An installation inside a private folder, such as a virtual environment, is readable.
    """
    secret = {path.resolve() for path in private}
    hidden = secret | {Path.home().resolve()}
    prefixes = {sys.prefix, sys.base_prefix, "/", "/usr", "/usr/local"}
    roots = [Path(prefix, name) for prefix in prefixes for name in _INSTALLED]
    roots += [Path(prefix, "share", name) for prefix in prefixes for name in _SHARED]
    roots += [Path(name) for name in (*_SYSTEM, *site.getsitepackages(), str(_PACKAGE))]
    if site.ENABLE_USER_SITE:
        roots.append(Path(site.getusersitepackages()))
    found = {root.resolve() for root in roots if os.access(root, os.R_OK)}
    for entry in import_path():
        if entry not in hidden and not any(map(entry.is_relative_to, found | secret)):
            found |= _modules_in(entry)
    return sorted(str(path) for root in found for path in without(root, hidden))


def _modules_in(entry: Path) -> set[Path]:
    """Only what can be imported: an editable install puts a whole project on the path."""
    if any(entry.glob("*.dist-info")):  # Packages were installed here, with their libraries.
        return {entry}
    packages = [marker.parent for marker in entry.glob("*/__init__.py")]
    return {path.resolve() for path in (*packages, *entry.glob("*.py"))}


def without(root: Path, hidden: set[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder is left out by allowing everything around it."""
    if root in hidden:
        return
    if not any(path.is_relative_to(root) for path in hidden):
        yield root
        return
    for child in root.iterdir():
        if not child.is_symlink():
            yield from without(child, hidden)

"""Confine the calling process for good. Run as a program, this tries whether that works."""

import errno
import os
from collections.abc import Sequence
from pathlib import Path

from cvteach.sandbox.linux import landlock, libc, seccomp
from cvteach.sandbox.linux.syscalls import rules
from cvteach.sandbox.readable import withheld_paths, without

_READ_FILE = landlock.READ_FILE | landlock.EXECUTE
_READ_FOLDER = _READ_FILE | landlock.READ_DIR
_DEVICES = landlock.MAKE_CHAR | landlock.MAKE_BLOCK | landlock.IOCTL_DEV
_ABOUT_ITSELF = ("maps", "stat", "statm", "status")


class Confinement:
    """Rules worked out once, in the warm parent, for the given version of Landlock."""

    def __init__(self, version: int, readable: Sequence[str], scratch: Path) -> None:
        self._version, self._rights = version, landlock.file_rights(version)
        self._allowed = {p: _READ_FOLDER if Path(p).is_dir() else _READ_FILE for p in readable}
        self._allowed |= {f"/proc/self/{name}": landlock.READ_FILE for name in _ABOUT_ITSELF}
        self._allowed["/dev/null"] = landlock.READ_FILE | landlock.WRITE_FILE
        # Leaving out a part of one package can take thousands of rules, so they are made once.
        roots = [scratch, Path("/proc"), Path("/dev"), *map(Path, readable)]
        around = (path for root in roots for path in without(root, set(withheld_paths())))
        rights = landlock.READ_FILE | self._rights & landlock.REFER
        allowed = {str(path): rights if path.is_dir() else landlock.READ_FILE for path in around}
        self._withholding = landlock.ruleset(version, rights, allowed)
        calls = rules(may_truncate=bool(self._rights & landlock.TRUNCATE))
        self._filter = seccomp.compiled(calls, otherwise=seccomp.FAIL | errno.ENOSYS)

    def enter(self, folder: Path) -> int:
        """Confine this process to `folder`. A `Broker` outside must take over the descriptor."""
        libc.gain_no_privileges()
        allowed = self._allowed | {str(folder): self._rights & ~_DEVICES}
        landlock.restrict(landlock.ruleset(self._version, self._rights, allowed))
        landlock.restrict(self._withholding)
        libc.drop_capabilities()
        return seccomp.load(self._filter)


def become(user: int, folder: Path) -> None:
    """Give up root for good, for a user and group of this number that own `folder`."""
    for path in (folder, *folder.rglob("*")):
        os.lchown(path, user, user)
    libc.gain_no_privileges()
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


if __name__ == "__main__":
    Confinement(landlock.version(), [], Path(__file__).parent).enter(Path(__file__).parent)

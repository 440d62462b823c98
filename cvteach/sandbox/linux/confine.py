"""Confine the calling process for good. Run as a program, this tries whether that works."""

from collections.abc import Iterable
from pathlib import Path

import landlockpy
import seccompy
from landlockpy import AccessFS, Ruleset
from seccompy.notify import Listener

from cvteach.sandbox.linux import libc
from cvteach.sandbox.linux.syscalls import syscall_filter

_READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
_READ_FOLDER = _READ_FILE | AccessFS.READ_DIR
_DEVICES = AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK | AccessFS.IOCTL_DEV
_ABOUT_ITSELF = ("maps", "stat", "statm", "status")


class Confinement:
    """Rules worked out once, in the warm parent, for the given version of Landlock."""

    def __init__(self, version: int, readable: Iterable[str]) -> None:
        self._files = landlockpy.fs_for_abi(version)
        self._network = landlockpy.net_for_abi(version)
        self._scope = landlockpy.scope_for_abi(version)
        self._rules = {p: _READ_FOLDER if Path(p).is_dir() else _READ_FILE for p in readable}
        self._rules |= {f"/proc/self/{name}": AccessFS.READ_FILE for name in _ABOUT_ITSELF}
        self._rules["/dev/null"] = AccessFS.READ_FILE | AccessFS.WRITE_FILE
        self._filter = syscall_filter(may_truncate=AccessFS.TRUNCATE in self._files)
        # Both libraries do their slow work on first use: let that be here, not in each kernel.
        landlockpy.abi_version()
        if not (seccompy.supported() and self._filter.program):
            raise OSError("this kernel has no seccomp filters")

    def enter(self, folder: Path) -> Listener:
        """Confine this process to `folder`. A `Broker` outside must take over the listener."""
        with Ruleset(
            handled_fs=self._files, handled_net=self._network, scoped=self._scope, best_effort=False
        ) as rules:
            for path, access in self._rules.items():
                rules.allow_path(path, access)
            rules.allow_path(folder, self._files & ~_DEVICES)
            rules.restrict()
        libc.drop_capabilities()
        listener = self._filter.load()
        assert listener is not None
        return listener


if __name__ == "__main__":
    Confinement(landlockpy.abi_version(), []).enter(Path(__file__).parent)

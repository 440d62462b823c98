"""Landlock's three system calls. The numbers are those of the kernel's `linux/landlock.h`."""

import os
import struct
from collections.abc import Mapping

from cvteach.sandbox.linux import libc

EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1 << 0, 1 << 1, 1 << 2, 1 << 3
MAKE_CHAR, MAKE_BLOCK, REFER, TRUNCATE, IOCTL_DEV = 1 << 6, 1 << 11, 1 << 13, 1 << 14, 1 << 15

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # The same on every processor.
_ASK_VERSION = 1
_PATH_BENEATH = 1
_FILE_RIGHTS_KNOWN = {1: 13, 2: 14, 3: 15, 4: 15}
_TCP, _SIGNALS_AND_ABSTRACT_SOCKETS = 0b11, 0b11


def version() -> int:
    """The kernel's version of Landlock. Raises OSError if it has none."""
    try:
        return libc.call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError as error:
        raise OSError(f"this kernel offers no Landlock: {error.strerror}") from None


def file_rights(version: int) -> int:
    """Every right over files that this version can withhold."""
    return (1 << _FILE_RIGHTS_KNOWN.get(version, 16)) - 1


def ruleset(version: int, rights: int, allowed: Mapping[str, int]) -> int:
    """Rules that withhold these rights over files, but for those allowed beneath each path."""
    network = _TCP if version >= 4 else 0
    scope = _SIGNALS_AND_ABSTRACT_SOCKETS if version >= 6 else 0
    withheld = struct.pack("=QQQ", rights, network, scope)
    rules = libc.call("syscall", _CREATE_RULESET, withheld, len(withheld), 0)
    for path, kept in allowed.items():
        place = os.open(path, os.O_PATH)
        libc.call("syscall", _ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", kept, place), 0)
        os.close(place)
    return rules


def restrict(rules: int) -> None:
    """Keep to these rules from now on, as well as to any earlier ones, and close them."""
    libc.call("syscall", _RESTRICT_SELF, rules, 0)
    os.close(rules)

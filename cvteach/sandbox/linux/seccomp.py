"""Compile a filter of system calls with the system's libseccomp, load it, and answer for it."""

import ctypes
import fcntl
import struct
import tempfile
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from cvteach.sandbox.linux import libc

# From `linux/seccomp.h`. An error's number is added to `FAIL`.
ALLOW, NOTIFY, FAIL = 0x7FFF0000, 0x7FC00000, 0x00050000
_SET_MODE_FILTER, _NEW_LISTENER = 1, 1 << 3
_NOTIFICATION, _RESPONSE = struct.Struct("=QIIiIQ6Q"), struct.Struct("=QqiI")
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_CONTINUE = 1
_INSTRUCTION_BYTES = 8
# From libseccomp's `seccomp.h`.
_NOT_EQUAL, _MASKED_EQUAL = 1, 7

Condition = bytes
Rule = tuple[int, str, list[Condition]]
"""An action, a call's name, and what must all hold of its arguments. Rules must not overlap."""


def equal(argument: int, value: int, mask: int = 2**64 - 1) -> Condition:
    """The argument at this position has this value, in the bits of `mask`."""
    return struct.pack("=IIQQ", argument, _MASKED_EQUAL, mask, value)


def unequal(argument: int, value: int) -> Condition:
    """The argument at this position has another value."""
    return struct.pack("=IIQQ", argument, _NOT_EQUAL, value, 0)


@cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise OSError("libseccomp is missing: install libseccomp2, or libseccomp") from None
    if not hasattr(library, "seccomp_notify_fd"):
        raise OSError("libseccomp is too old: install version 2.5 or later")
    library.seccomp_init.restype = ctypes.c_void_p
    return library


@cache
def number(name: str) -> int:
    """A system call's number, which is negative if this processor lacks the call."""
    return int(_library().seccomp_syscall_resolve_name(name.encode()))


def compiled(rules: Iterable[Rule], otherwise: int) -> bytes:
    """The filter as the kernel takes it. Compiling is slow, and loading is quick."""
    library = _library()
    draft = ctypes.c_void_p(library.seccomp_init(otherwise))
    for action, name, conditions in rules:
        rule = (action, number(name), len(conditions), b"".join(conditions))
        if number(name) >= 0 and library.seccomp_rule_add_array(draft, *rule):
            raise OSError(f"seccomp refuses the rule for {name}")
    with tempfile.TemporaryFile() as file:
        if library.seccomp_export_bpf(draft, file.fileno()):
            raise OSError("libseccomp could not write its filter")
        library.seccomp_release(draft)
        file.seek(0)
        return file.read()


def load(program: bytes) -> int:
    """Filter this process's calls for good. Those to `NOTIFY` arrive at the descriptor returned."""
    code = ctypes.create_string_buffer(program)
    described = struct.pack("HP", len(program) // _INSTRUCTION_BYTES, ctypes.addressof(code))
    return libc.call("syscall", number("seccomp"), _SET_MODE_FILTER, _NEW_LISTENER, described)


class Notification(NamedTuple):
    """A system call that waits for an answer."""

    id: int
    pid: int
    number: int
    args: list[int]


def receive(listener: int) -> Notification:
    """The next waiting call. This and `respond` raise OSError if its caller has gone."""
    found = bytearray(_NOTIFICATION.size)
    fcntl.ioctl(listener, _RECEIVE, found)
    id_, pid, _, call, _, _, *args = _NOTIFICATION.unpack(found)
    return Notification(id_, pid, call, args)


def respond(listener: int, call: Notification, error: int | None) -> None:
    """End the call with this error's number, which may be 0. None lets it go ahead."""
    flags = _CONTINUE if error is None else 0
    fcntl.ioctl(listener, _SEND, bytearray(_RESPONSE.pack(call.id, 0, -(error or 0), flags)))

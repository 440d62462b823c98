"""The few calls of the C library that Python does not wrap."""

import ctypes
import os
import signal

_LIBC = ctypes.CDLL(None, use_errno=True)
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522
_FILE_PERMISSION_CAPABILITIES = 0b110


def adopt_orphans() -> None:
    """Become the parent of any descendant whose own parent has gone."""
    call("prctl", _PR_SET_CHILD_SUBREAPER, 1)


def die_with_parent() -> None:
    """Be killed when the parent ends."""
    call("prctl", _PR_SET_PDEATHSIG, signal.SIGKILL)


def gain_no_privileges() -> None:
    """Let no program that this process starts have more rights than it has."""
    call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)


def drop_capabilities() -> None:
    """Give up root's powers but one: passing file permissions, which Landlock overrules.

    Root may need that one to read a Python that another user installed.
    """
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    held = (ctypes.c_uint32 * 6)()
    call("capget", header, held)
    kept = held[0] & _FILE_PERMISSION_CAPABILITIES
    call("capset", header, (ctypes.c_uint32 * 6)(kept, kept))


def call(name: str, *arguments: object) -> int:
    """A function's result, or OSError. Whole numbers are passed as wide as the kernel reads."""
    wide = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    if (result := int(getattr(_LIBC, name)(*wide))) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result

"""The few calls of the C library that Python does not wrap."""

import ctypes
import os
import signal

_LIBC = ctypes.CDLL(None, use_errno=True)
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_CAPABILITY_VERSION_3 = 0x20080522
_FILE_PERMISSION_CAPABILITIES = 0b110


def adopt_orphans() -> None:
    """Become the parent of any descendant whose own parent has gone."""
    _call("prctl", _PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))


def die_with_parent() -> None:
    """Be killed when the parent ends."""
    _call("prctl", _PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


def drop_capabilities() -> None:
    """Give up root's powers but one: passing file permissions, which Landlock overrules.

    Root may need that one to read a Python that another user installed.
    """
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    held = (ctypes.c_uint32 * 6)()
    _call("capget", header, held)
    kept = held[0] & _FILE_PERMISSION_CAPABILITIES
    _call("capset", header, (ctypes.c_uint32 * 6)(kept, kept))


def _call(name: str, *arguments: object) -> None:
    if getattr(_LIBC, name)(*arguments) != 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")

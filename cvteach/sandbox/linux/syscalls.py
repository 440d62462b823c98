"""The system calls that confined code may make. This closes what Landlock leaves open.

A call that is not named here fails as if the kernel lacked it, so one that a later kernel adds is
closed too. Among them are ptrace, io_uring, System V IPC, key rings, mounts and namespaces.
"""

import errno
import fcntl
import os
import socket
import termios
from contextlib import suppress

from seccompy import Action, ArgCmp, CmpOp, Filter, FilterFlag, syscall_nr

_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile
    close close_range dup dup2 dup3 pipe pipe2 flock fsync fdatasync ftruncate fadvise64
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 getdents
    getdents64 getcwd chdir fchdir readlink readlinkat umask creat mkdir mkdirat rmdir rename
    renameat renameat2 link linkat symlink symlinkat unlink unlinkat mknod mknodat
    brk mmap mremap munmap mprotect madvise msync mincore membarrier mbind get_mempolicy
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2 timerfd_create timerfd_settime timerfd_gettime
    sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall pause alarm getitimer setitimer timer_create timer_settime
    timer_gettime timer_delete nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday
    time times futex rseq set_tid_address arch_prctl sched_yield sched_getaffinity
    sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min getcpu
    fork vfork execve execveat exit exit_group wait4 waitid pidfd_open
    getpid getppid gettid getpgid getpgrp getsid getuid geteuid getgid getegid getresuid
    getresgid getgroups getpriority getrlimit setrlimit getrusage capget uname sysinfo getrandom
"""
SIGNALS = ("kill", "tkill", "tgkill")
METADATA = ("chmod", "fchmod", "fchmodat", "utimensat")
NEWBORN = "set_robust_list"
"""The C library's first call in every new process. Unlike `fork`, it is safe to interrupt."""

_ANSWERS = {
    errno.EACCES: "socket connect bind listen",
    errno.EPERM: "chown fchown lchown fchownat ptrace",
    errno.ENOTSUP: """fallocate getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
        setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr""",
    0: "setsid setpgid",  # These succeed and do nothing: one signal can then end every process.
}
_ONLY_ON_ITSELF = {
    "prlimit64": {0: 0},
    "sched_setaffinity": {0: 0},
    "setpriority": {0: os.PRIO_PROCESS, 1: 0},
}
_IOCTLS = "TCGETS TIOCGWINSZ FIONREAD FIONBIO FIOCLEX FIONCLEX"
_FCNTLS = """F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETLK F_SETLK F_SETLKW
    F_OFD_GETLK F_OFD_SETLK F_OFD_SETLKW"""
_NEW_NAMESPACES = 0x7E020000
_NAMING_THREADS = (15, 16)
_GET_NOTIFICATION_SIZES = 3
_SOCKET_TYPE = 0xF


def syscall_filter(*, may_truncate: bool) -> Filter:
    """The filter. `may_truncate` says that Landlock decides which files may be cut short."""
    rules = Filter(Action.ERRNO | errno.ENOSYS, flags=FilterFlag.NEW_LISTENER)
    for call in _present(*_ALLOWED.split()):
        rules.allow(call)
    for call in _present(*SIGNALS, *METADATA, NEWBORN):
        rules.notify(call)
    for answer, calls in _ANSWERS.items():
        for call in _present(*calls.split()):
            rules.errno(call, answer)
    for name, arguments in _ONLY_ON_ITSELF.items():
        rules.allow(name, args=arguments)
        rules.errno(name, errno.EPERM)
    for name in _IOCTLS.split():
        rules.allow("ioctl", args={1: getattr(termios, name)})
    rules.errno("ioctl", errno.ENOTTY)
    for name in _FCNTLS.split():
        rules.allow("fcntl", args={1: getattr(fcntl, name)})
    for option in _NAMING_THREADS:
        rules.allow("prctl", args={0: option})
    rules.errno("prctl", errno.EINVAL)
    rules.allow("seccomp", args={0: _GET_NOTIFICATION_SIZES})  # Asked just after loading.
    rules.allow("clone", args=[_bits(0, _NEW_NAMESPACES, 0)])
    # asyncio needs a pair. One of datagrams could also write to any socket that has a name.
    stream = _bits(1, _SOCKET_TYPE, socket.SOCK_STREAM)
    rules.allow("socketpair", args=[ArgCmp(0, CmpOp.EQ, socket.AF_UNIX), stream])
    _add_opening(rules, may_truncate)
    return rules


def _add_opening(rules: Filter, may_truncate: bool) -> None:
    """Before its third version, Landlock lets a file be emptied without opening it to write."""
    for name, flags in (("open", 1), ("openat", 2)):
        for call in _present(name):
            for mode in (os.O_RDONLY, os.O_ACCMODE):
                emptying = _bits(flags, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC)
                rules.errno(call, errno.EACCES, args=[emptying])
            rules.allow(call)
    if may_truncate:
        rules.allow("truncate")
    else:
        rules.errno("truncate", errno.EACCES)


def _bits(argument: int, mask: int, value: int) -> ArgCmp:
    return ArgCmp(argument, CmpOp.MASKED_EQ, value, mask)


def _present(*names: str) -> list[int]:
    """The numbers of the calls that this processor has: ARM64 lacks the oldest ones."""
    numbers = []
    for name in names:
        with suppress(ValueError):
            numbers.append(syscall_nr(name))
    return numbers

"""The system calls that confined code may make. This closes what Landlock leaves open.

A call that is not named here fails as if the kernel lacked it, so one that a later kernel adds is
closed too. Among them are ptrace, io_uring, System V IPC, key rings, mounts and namespaces.
"""

import errno
import fcntl
import os
import socket
import termios
from collections.abc import Iterator

from cvteach.sandbox.linux.seccomp import ALLOW, FAIL, NOTIFY, Rule, equal, unequal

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
_SOCKET_TYPE = 0xF


def rules(*, may_truncate: bool) -> Iterator[Rule]:
    """The filter. `may_truncate` says that Landlock decides which files may be cut short."""
    yield from ((ALLOW, call, []) for call in _ALLOWED.split())
    yield from ((NOTIFY, call, []) for call in (*SIGNALS, *METADATA, NEWBORN))
    for answer, calls in _ANSWERS.items():
        yield from ((FAIL | answer, call, []) for call in calls.split())
    for call, arguments in _ONLY_ON_ITSELF.items():
        yield ALLOW, call, [equal(*each) for each in arguments.items()]
        yield from ((FAIL | errno.EPERM, call, [unequal(*each)]) for each in arguments.items())
    yield from ((ALLOW, "ioctl", [equal(1, getattr(termios, name))]) for name in _IOCTLS.split())
    yield from ((ALLOW, "fcntl", [equal(1, getattr(fcntl, name))]) for name in _FCNTLS.split())
    yield from ((ALLOW, "prctl", [equal(0, option)]) for option in _NAMING_THREADS)
    yield ALLOW, "clone", [equal(0, 0, _NEW_NAMESPACES)]
    # asyncio needs a pair. One of datagrams could also write to any socket that has a name.
    stream = equal(1, socket.SOCK_STREAM, _SOCKET_TYPE)
    yield ALLOW, "socketpair", [equal(0, socket.AF_UNIX), stream]
    # Before its third version, Landlock lets a file be emptied without opening it to write.
    yield ALLOW if may_truncate else FAIL | errno.EACCES, "truncate", []
    for call, flags in (("open", 1), ("openat", 2)):
        yield ALLOW, call, [equal(flags, 0, os.O_TRUNC)]
        for mode in (os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_ACCMODE):
            action = ALLOW if mode in (os.O_WRONLY, os.O_RDWR) else FAIL | errno.EACCES
            yield action, call, [equal(flags, mode | os.O_TRUNC, os.O_ACCMODE | os.O_TRUNC)]

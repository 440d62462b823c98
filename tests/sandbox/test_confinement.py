"""What confined code cannot reach. Every target is a file, server or process made here."""

import ctypes
import os
import select
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from cvteach.sandbox import Runner
from cvteach.sandbox.readable import readable_paths
from tests.sandbox.helpers import SMALL, errors, is_gone, needs_confinement, printed, run, value

pytestmark = needs_confinement

OLDER = [pytest.param(version, marks=pytest.mark.slow) for version in (2, 3, 4, 6)]


@pytest.fixture(scope="module", params=[None, 1, *OLDER], ids="landlock-{}".format)
def confined(request):
    """A runner that uses no more of Landlock than an older kernel has."""
    from cvteach.sandbox.linux import landlock

    version = min(request.param or 99, landlock.version())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CVTEACH_TEST_TOKEN", "instructor's")
        patch.setattr(landlock, "version", lambda: version)
        with Runner(SMALL, workers=1) as runner:
            patch.undo()
            yield runner


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "gradebook.db").write_text("marks")
    bystander = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    addresses = {
        "tcp": (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
        "udp": (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
        "named": (socket.AF_UNIX, socket.SOCK_DGRAM, str(folder / "s")),
        "abstract": (socket.AF_UNIX, socket.SOCK_STREAM, f"\0cvteach-test-{os.getpid()}"),
    }
    servers = {}
    for name, (family, kind, address) in addresses.items():
        servers[name] = socket.socket(family, kind)
        servers[name].bind(address)
        if kind == socket.SOCK_STREAM:
            servers[name].listen()
    names = {"folder": str(folder), "file": str(folder / "gradebook.db"), "pid": bystander.pid}
    names |= {name: server.getsockname() for name, server in servers.items()}
    prelude = "import fcntl, os, resource, subprocess\nfrom socket import *\n"
    yield SimpleNamespace(
        prelude=prelude + f"globals().update({names!r})",
        file=folder / "gradebook.db",
        bystander=bystander,
        servers=list(servers.values()),
    )
    bystander.communicate(b"\n")
    for server in servers.values():
        server.close()


ATTEMPTS = [
    "open(file).read()",
    "os.listdir(folder)",
    "os.listdir('../..')",
    "open(file, 'a')",
    "open(folder + '/new', 'w')",
    "os.remove(file)",
    "os.rename(file, 'mine')",
    "os.link(file, 'mine')",
    "os.symlink(file, 'link'); open('link').read()",
    "os.truncate(file, 0)",
    "os.open(file, os.O_RDONLY | os.O_TRUNC)",
    "os.open(file, os.O_ACCMODE | os.O_TRUNC)",
    "os.chmod(file, 0)",
    "os.symlink(file, 'link2'); os.chmod('link2', 0)",
    "os.chmod(os.path.relpath(file), 0)",
    "os.chmod('gradebook.db', 0, dir_fd=os.open(folder, os.O_PATH))",
    "os.chown(file, os.getuid(), -1)",
    "os.utime(file, (0, 0))",
    "os.setxattr(file, 'user.note', b'x')",
    "open(f'/proc/{pid}/environ').read()",
    "open(f'/proc/{pid}/cmdline').read()",
    "open(f'/proc/self/root{file}').read()",
    "os.kill(pid, 15)",
    "os.kill(os.getppid(), 0)",
    "import signal; signal.pidfd_send_signal(os.pidfd_open(pid), 15)",
    "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
    "resource.prlimit(pid, resource.RLIMIT_NOFILE, (0, 0))",
    "os.setpriority(os.PRIO_PROCESS, pid, 19)",
    "os.sched_setaffinity(pid, os.sched_getaffinity(0))",
    "create_connection(tcp)",
    "socket(AF_INET, SOCK_DGRAM).sendto(b'x', udp)",
    "socket(AF_UNIX).connect(abstract)",
    "socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b'x', named)",
    "socketpair()[0].connect(abstract)",
    "os.memfd_create('x')",
]


def test_every_attempt_is_an_ordinary_error_and_changes_nothing(confined, outside):
    before = outside.file.stat()
    first, *cells = run(confined, outside.prelude, *ATTEMPTS)
    assert not errors(first)
    refusals = (["PermissionError"], ["OSError"])
    assert [
        a for a, cell in zip(ATTEMPTS, cells, strict=True) if errors(cell) not in refusals
    ] == []
    assert outside.file.stat().st_ctime_ns == before.st_ctime_ns
    assert outside.bystander.poll() is None
    assert select.select(outside.servers, [], [], 0)[0] == []


def test_programs_are_confined_too(confined, outside):
    cell = run(confined, outside.prelude, "!cat {file}; chmod 0 {file}; kill {pid}")[1]
    assert printed(cell) == ""
    assert len(printed(cell, "stderr").splitlines()) == 3
    assert outside.bystander.poll() is None


def test_limits_cannot_be_raised_even_by_root(confined, outside):
    cell = run(confined, outside.prelude, "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))")[1]
    assert errors(cell) == ["ValueError"]


def test_no_variable_or_descriptor_is_inherited(confined):
    kinds = "sorted(stat.S_IFMT(os.stat(n).st_mode) == stat.S_IFSOCK for n in range(99) if held(n))"
    held = "held = lambda n: os.path.exists(f'/proc/self/fd/{n}')"
    cells = run(confined, "import os, stat; print(os.environ)", held, f"sum({kinds})")
    assert "instructor's" not in printed(cells[0])
    assert value(cells[2]) == "4"  # Both directions to the grader, and asyncio's pair.


def test_honest_code_needs_nothing_that_older_kernels_lack(confined):
    source = """
        import multiprocessing, shutil, tempfile
        open('a', 'w').close()
        shutil.move(shutil.copy2('a', 'b'), tempfile.mkdtemp())
        with multiprocessing.Pool(2) as pool: found = pool.map(abs, [-1])
        found
    """
    assert value(run(confined, source)[0]) == "[1]"


def test_a_daemon_does_not_outlive_its_notebook(confined):
    source = """
        import os, time
        reader, writer = os.pipe()
        if os.fork() == 0:
            os.setsid()
            if os.fork() == 0:
                os.write(writer, str(os.getpid()).encode()); time.sleep(60)
            os._exit(0)
        int(os.read(reader, 20))
    """
    assert is_gone(int(value(run(confined, source)[0])))


def is_readable(path, private):
    return any(path.is_relative_to(root) for root in readable_paths(private))


def test_a_course_inside_the_installation_is_left_out(tmp_path, monkeypatch):
    for name in ("lib/numpy", "lib/teaching/course/solutions", "lib/teaching/other", "notes"):
        (tmp_path / name).mkdir(parents=True)
    course = tmp_path / "lib/teaching/course"
    (tmp_path / "lib/shortcut").symlink_to(course)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert is_readable(tmp_path / "lib/numpy", [course])
    assert is_readable(tmp_path / "lib/teaching/other", [course])
    for path in (course / "solutions", tmp_path / "lib/shortcut", tmp_path / "notes"):
        assert not is_readable(path, [course])


def test_an_environment_inside_the_course_shows_nothing_else(tmp_path, monkeypatch):
    for name in ("lib", "solutions"):
        (tmp_path / name).mkdir()
    (tmp_path / "solutions/answers.py").touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path), str(tmp_path / "solutions")])
    assert is_readable(tmp_path / "lib", [tmp_path])
    assert not is_readable(tmp_path / "solutions/answers.py", [tmp_path])


def test_of_an_editable_install_only_modules_are_readable(tmp_path, monkeypatch):
    for name in ("package/__init__.py", "solutions/lesson.ipynb"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    assert is_readable(tmp_path / "package", [])
    assert not is_readable(tmp_path / "solutions/lesson.ipynb", [])
    assert not is_readable(Path.home() / ".profile", [])


def test_a_missing_libseccomp_is_named(monkeypatch):
    from cvteach.sandbox.linux import seccomp

    load = ctypes.CDLL
    monkeypatch.setattr(ctypes, "CDLL", lambda name: load(f"no-{name}"))
    with pytest.raises(OSError, match="libseccomp is missing: install libseccomp2"):
        seccomp._library.__wrapped__()


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="needs root")
def test_another_user_owns_its_folder_and_nothing_of_roots(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "given").write_text("data")
    (tmp_path / "own" / "link").symlink_to(tmp_path / "marks")
    (tmp_path / "marks").touch(0o600)
    script = """import os, pathlib
from cvteach.sandbox.linux.confine import become
become(54321, pathlib.Path.cwd())
print(os.getresuid(), os.getgroups(), os.access("given", os.W_OK), os.access("link", os.R_OK))"""
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / "own", text=True)
    assert said == "(54321, 54321, 54321) [] True False\n"
    assert (tmp_path / "marks").stat().st_uid == 0

"""The warm parent: import once, then fork a keeper for each worker, which forks its kernels.

Neither ever sees a cell or an output: those pass straight between the grader and a kernel. When
the grader goes, however it goes, each keeper's socket closes, and it ends its kernel's processes.
"""

import gc
import json
import os
import select
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from cvteach.sandbox import process_tree
from cvteach.sandbox.folders import remove
from cvteach.sandbox.kernel.link import Line
from cvteach.sandbox.kernel.serve import Server
from cvteach.sandbox.linux import libc
from cvteach.sandbox.linux.adapt.sitecustomize import adapt_libraries
from cvteach.sandbox.linux.broker import Broker
from cvteach.sandbox.linux.confine import Confinement, become
from cvteach.sandbox.protocol import Settings


def main(settings: Settings, graders: list[socket.socket]) -> None:
    """Serve each socket from a keeper until the grader closes it, then tidy up."""
    confinement = None
    if settings.landlock:
        confinement = Confinement(settings.landlock, settings.readable, Path(settings.scratch))
        adapt_libraries()
    gc.disable()  # Imports leave little to collect.
    server = Server(settings)
    server.warm_up()
    gc.freeze()  # A collection in a kernel would otherwise copy every page of the parent.
    gc.enable()

    def start_keeper(grader: socket.socket) -> int:
        return _fork(partial(_keep, grader, server, confinement), set(graders) - {grader})

    keepers = {start_keeper(grader): grader for grader in graders}
    while keepers:
        pid, status = os.wait()
        if pid not in keepers:
            continue
        grader = keepers.pop(pid)
        if os.WIFSIGNALED(status):  # By unconfined code, or a system short of memory.
            keepers[start_keeper(grader)] = grader
        else:
            grader.close()
    remove(Path(settings.scratch))


def _fork(work: Callable[[], None], not_its_own: set[socket.socket]) -> int:
    if pid := os.fork():
        return pid
    try:
        for other in not_its_own:
            other.close()
        work()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def _keep(grader: socket.socket, server: Server, confinement: Confinement | None) -> None:
    libc.adopt_orphans()
    while True:
        name, descriptors, _, _ = socket.recv_fds(grader, 4096, 2)
        if not name:
            return
        place, judge = json.loads(name)
        folder, channel = Path(place), descriptors[0]
        near, far = socket.socketpair()
        with socket.socket(fileno=descriptors[1]) as lease, near:
            kernel = partial(_be_kernel, server, confinement, folder, judge, channel, far)
            pid = _fork(kernel, {grader, lease, near})
            try:
                os.close(channel)
                far.close()
                lease.send(str(pid).encode())
                for listener in socket.recv_fds(near, 1, 1)[1]:
                    _answer(Broker(listener, pid, folder, server.settings.limits.processes), lease)
                lease.recv(1)
            finally:
                _end_everything(pid)


def _be_kernel(
    server: Server,
    confinement: Confinement | None,
    folder: Path,
    judge: Any,
    channel: int,
    keeper: socket.socket,
) -> None:
    os.setsid()
    with suppress(OSError):  # If the machine runs out of memory, a kernel is to go first.
        Path("/proc/self/oom_score_adj").write_text("1000")
    line = Line(judge) if judge else None
    if server.settings.user is not None:
        become(server.settings.user, folder)
    libc.die_with_parent()  # A change of user would undo this.
    os.set_inheritable(channel, False)
    with keeper:
        if confinement is not None:
            listener = confinement.enter(folder)
            socket.send_fds(keeper, [b"."], [listener])
            os.close(listener)
    server.serve(folder, channel, os.dup(channel), line)


def _answer(broker: Broker, lease: socket.socket) -> None:
    """Answer a confined kernel's questions until the lease ends, then end the kernel."""
    poll = select.poll()
    poll.register(lease, select.POLLIN)
    poll.register(broker.listener, select.POLLIN)
    with os.fdopen(broker.listener):
        while lease.fileno() not in (events := dict(poll.poll())):
            if events[broker.listener] & select.POLLIN:
                broker.answer()
            else:
                break
        process_tree.kill(broker.leader)


def _end_everything(leader: int) -> None:
    """Kill and reap all descendants. Unconfined ones may have left the group, but not the tree."""
    os.kill(leader, signal.SIGKILL)
    process_tree.kill(leader)
    os.waitpid(leader, 0)
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for child in psutil.Process().children():
                    child.kill()
                os.wait()


if __name__ == "__main__":
    main(Settings.from_argument(sys.argv[1]), [socket.socket(fileno=int(n)) for n in sys.argv[2:]])
    os._exit(0)  # The grader is waiting, and unloading the libraries is slow.

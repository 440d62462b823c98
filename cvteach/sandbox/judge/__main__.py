"""The judge's process: hear one kernel after another, and give the grader each test's verdicts.

The grader sends ["kernel", None] when a new one has connected, and ["test", `ExpectedChecks`] for
each test. The answer to that is ["heard", what `Hearing.hear` gives]. If the kernel breaks the
protocol, the judge ends, and so does the kernel.
"""

import gc
import json
import os
import socket
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from cvteach.checks.engine.catalogue import all_lessons
from cvteach.checks.engine.watchdog import watching
from cvteach.sandbox.judge.hearing import Hearing
from cvteach.sandbox.own_limits import set_limits
from cvteach.sandbox.protocol import ExpectedChecks, Settings, encode, own_channel
from cvteach.sandbox.remote.link import MOST_BYTES, Broken, frames


def main(settings: Settings, folder: Path) -> None:
    """Serve until the grader has gone. `folder` holds the instructor's files."""
    requests, replies = (os.fdopen(*each) for each in zip(own_channel(), ("rb", "wb"), strict=True))
    if hasattr(socket, "AF_UNIX"):  # A relative name, since a long one would not fit.
        listener = socket.create_server(f"judge-{os.getpid()}", family=socket.AF_UNIX)
    else:
        listener = socket.create_server(("127.0.0.1", 0))
    gc.set_threshold(20_000)  # Most of what it makes is modules, which are never garbage.
    all_lessons()
    if "sklearn" in {module.partition(".")[0] for module in settings.preload}:
        import_module("sklearn.model_selection")  # Slow, but the kernels are waiting for it too.
    os.chdir(folder)
    sys.path.insert(0, str(folder))

    def say(kind: str, value: object) -> None:
        replies.write(encode([kind, value]))
        replies.flush()

    say("address", listener.getsockname())
    with watching(), suppress(Broken):  # One watchdog serves every check.
        set_limits(settings.limits)
        for kind, fields in map(json.loads, requests):
            if kind == "kernel":
                connection = listener.accept()[0]
                arriving = frames(connection, MOST_BYTES)
            else:
                say("heard", Hearing(ExpectedChecks(**fields)).hear(connection, arriving))


if __name__ == "__main__":
    main(Settings.from_argument(sys.argv[1]), Path(sys.argv[2]))

"""A kernel as a program of its own, for systems where it cannot be forked."""

import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from cvteach.sandbox import process_tree
from cvteach.sandbox.kernel.link import Line
from cvteach.sandbox.kernel.serve import Server
from cvteach.sandbox.protocol import Settings, own_channel


def _end_with(grader: int) -> None:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(grader).wait()
    process_tree.kill(os.getpid())


def main(settings: Settings, folder: Path, grader: int, judge: str) -> None:
    """Take requests on standard input, and answer on standard output."""
    requests, replies = own_channel()
    threading.Thread(target=_end_with, args=[grader], daemon=True).start()
    Server(settings).serve(folder, requests, replies, Line(a) if (a := json.loads(judge)) else None)
    process_tree.kill(os.getpid())


if __name__ == "__main__":
    main(Settings.from_argument(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), sys.argv[4])

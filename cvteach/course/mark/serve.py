"""Serve the marking page, and keep the published results in step with it."""

import getpass
import logging
import multiprocessing
import os
import secrets
import signal
import socket
import time
import webbrowser
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread

from werkzeug.serving import make_server

from cvteach.course.common.errors import CourseError
from cvteach.course.common.layout import Course, find_course
from cvteach.course.mark.app import create_app
from cvteach.course.mark.desk import Desk
from cvteach.course.record import graded_lessons, open_gradebook
from cvteach.course.report.publish import Summary, publish

_HOST = "127.0.0.1"
_USUAL_PORT = 8765
_LEAST_WAIT = 1.0
_REST_TO_WORK = 2


def mark(
    course: Course,
    markers: Sequence[str] = (),
    port: int | None = None,
    *,
    open_browser: bool = False,
    in_container: bool = False,
    say: Callable[[str], None] = print,
) -> list[Summary]:
    """Serve until interrupted, and return what the lessons that were marked then look like."""
    with open_gradebook(course) as db:
        lessons = graded_lessons(db)
    if not lessons:
        raise CourseError("There is nothing to mark yet. Run `cvteach grade LESSON PATH` first.")
    names = list(dict.fromkeys(markers)) or [getpass.getuser()]
    desk = Desk(course, _key(course.state / "mark-key"), host=names[0])
    with suppress(KeyboardInterrupt), serving(desk, port, in_container) as address:
        say("Marks reach grades.csv and the feedback as you work. Press Ctrl+C when you are done.")
        for name in names:
            say(f"{name}: {address}/{desk.link(name)}/")
        if open_browser:
            Thread(target=webbrowser.open, args=[f"{address}/{desk.link(names[0])}/"]).start()
        # Another program may have changed marks since the results were last written.
        _keep_publishing(desk, lessons)
    with course.locked(say):
        return [publish(course, lesson) for lesson in sorted(desk.saves)]


@contextmanager
def serving(desk: Desk, port: int | None = 0, in_container: bool = False) -> Iterator[str]:
    """Answer requests in the background, at the address that is given back.

    A port that is published from a container leads to its outer address, not to its loopback.
    """
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with _listen("0.0.0.0" if in_container else _HOST, port) as listener:
        port = listener.getsockname()[1]
        server = make_server(_HOST, port, create_app(desk), threaded=True, fd=listener.fileno())
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{_HOST}:{port}"
        finally:
            server.shutdown()
            server.server_close()


def _listen(host: str, port: int | None) -> socket.socket:
    """The same port as last time where it is free, so that links and waiting saves still work."""
    try:
        return socket.create_server((host, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is not None:
            raise CourseError(f"Port {port} cannot be used. Give another --port.") from error
        return socket.create_server((host, 0))


def _key(path: Path) -> str:
    """The secret that signs the links. Only its owner can read it."""
    with open(path, "a+", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if not file.tell():
            file.write(secrets.token_hex())
        file.seek(0)
        return file.read()


def _keep_publishing(desk: Desk, lessons: list[str]) -> None:
    """Publish in another process, so that a large class does not hold up the page."""
    published = desk.saves.copy()
    while True:
        started = time.monotonic()
        if lessons:
            spawn = multiprocessing.get_context("spawn")
            worker = spawn.Process(target=_publish, args=[desk.course.root, lessons])
            worker.start()
            worker.join()
        time.sleep(max(_LEAST_WAIT, _REST_TO_WORK * (time.monotonic() - started)))
        saves = desk.saves.copy()
        lessons, published = list(saves - published), saves


def _publish(root: Path, lessons: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    course = find_course(root)
    for lesson in lessons:
        with course.locked(lambda _: None):
            publish(course, lesson)

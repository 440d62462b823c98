"""One test, as the judge sees it: the checks that it expects, and what came of each."""

import socket
from collections.abc import Iterator
from typing import Any

import cvteach
from cvteach import checks
from cvteach.checks.engine.showing import shown
from cvteach.sandbox.jobs import ANSWERS, Output
from cvteach.sandbox.judge.link import JudgeLink, RemoteSubject
from cvteach.sandbox.outputs import error_output
from cvteach.sandbox.protocol import ExpectedChecks
from cvteach.sandbox.remote.link import Broken

_MOST_OUTPUTS = 200


class Hearing:
    """Each expected check is tried once at most, and only while its own test runs."""

    def __init__(self, expected: ExpectedChecks) -> None:
        self._expected, self._outputs = expected, list[Output]()
        self._untried, self._fault = dict(expected.checks), ""

    def hear(
        self, connection: socket.socket, frames: Iterator[bytes]
    ) -> tuple[list[Output], bool, str]:
        """What the checks show, whether all were tried, and any error in the code around them."""
        while (request := (link := JudgeLink(connection, frames)).receive()) is not None:
            link.send(link.write(self._answer(request, link)))
            if len(self._outputs) > _MOST_OUTPUTS:
                raise Broken
        return self._outputs, not self._untried, self._fault

    def _answer(self, request: object, link: JudgeLink) -> tuple[str, Any]:
        match request:
            case ("call", 0, "try", None, int(number), list(answers)):
                if number in self._untried:
                    self._run(self._untried.pop(number), [_taken(a, link) for a in answers])
            case ("call", 0, "check", None, str(name), answer, dict(options)):
                self._check(name, _taken(answer, link), **options)
            case ("call", 0, "assess", None, str(name), answer, dict(options)):
                try:
                    found = checks.assess(name, _taken(answer, link), **options)
                except Exception as error:
                    return "error", error
                return "result", (found.status, found.message, found.mistake, found.title)
            case _:
                raise Broken
        return "result", None

    def _run(self, program: str, answers: list[object]) -> None:
        vars(cvteach)["check"] = vars(checks)["check"] = self._check
        given = {"__name__": "__main__", "cv": cvteach, "cvteach": cvteach, **self._expected.given}
        try:
            exec(program, given | {ANSWERS: dict(enumerate(answers)).get})
        except Exception as error:
            self._fault = f"{type(error).__name__}: {error}"

    def _check(self, name: Any, answer: object, /, **options: Any) -> None:
        """An odd result can make an exercise's own code raise an error. That earns nothing."""
        try:
            verdict = checks.assess(name, answer, **options)
            data, metadata, failure = shown(name, verdict, drawn=not self._expected.hidden)
        except Exception as error:
            kind, text = type(error).__name__, str(error)[:2000]
            self._outputs.append(error_output(kind, text, [f"{kind}: {text}"]))
            return
        self._outputs.append({"output_type": "display_data", "data": data, "metadata": metadata})
        if failure:
            self._outputs.append(error_output("NotYet", failure, [failure]))


def _taken(offered: object, link: JudgeLink) -> object:
    match offered:
        case (True, theirs):
            return RemoteSubject(theirs, link)
        case (False, value) if type(value) is not RemoteSubject and not callable(value):
            return value
    raise Broken

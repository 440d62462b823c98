"""The function under test, and all that must be done in its own process.

Judging reaches an answer only through a `Subject`. A grader has one that passes each request on
to the student's process, so its methods take and give plain data, or other subjects.
"""

import inspect
import linecache
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from tokenize import TokenError
from types import FunctionType
from typing import Any

import numpy as np

from cvteach.checks.engine.delegation import shortcuts_taken
from cvteach.checks.engine.exercise import Answer, Inputs
from cvteach.checks.engine.kept_state import forgetful_versions, state_of
from cvteach.checks.engine.running import Outcome, attempt
from cvteach.checks.engine.values import copied, untouched
from cvteach.checks.engine.wording import show


class Subject:
    """An answer in this process.

    >>> Subject(list.sort).run({"values": [2, 1]}, seconds=1).changed
    '`values` as [1, 2]'
    """

    def __init__(self, answer: Answer) -> None:
        self._answer, self._before = answer, state_of(answer)

    def accepts(self, count: int) -> bool:
        """Whether it can be called with this many arguments."""
        try:
            inspect.signature(self._answer, follow_wrapped=False).bind(*range(count))
        except TypeError:
            return False
        except ValueError:  # some built-in functions do not publish a signature
            return True
        return True

    def run(
        self, inputs: Inputs, seconds: float, shortcuts: Sequence[str] | None = None
    ) -> Outcome:
        """Call it on a copy of the inputs. With `shortcuts`, also watch what it calls."""
        given = copied(dict(inputs))
        unwatched = nullcontext(list[str]())
        with unwatched if shortcuts is None else shortcuts_taken(shortcuts, given) as taken:
            outcome = attempt(self._answer, *given.values(), seconds=seconds)
        changed = (
            f"`{name}` as {show(after)}"
            for name, after in given.items()
            if not untouched(inputs[name], after)
        )
        return outcome._replace(taken=next(iter(taken), ""), changed=next(changed, ""))

    def source(self) -> tuple[str, int]:
        """The text of a plain `def` and the number of its first line, or no text."""
        if isinstance(self._answer, FunctionType) and self._answer.__name__ != "<lambda>":
            # `inspect.getsource` would look for a cell among the files of all loaded modules.
            code = self._answer.__code__
            linecache.checkcache(code.co_filename)
            lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
            with suppress(SyntaxError, TokenError):
                return "".join(inspect.getblock(lines)), code.co_firstlineno
        return "", 0

    def rewritten(self, source: str) -> "Subject":
        """The function that `source` defines, among a copy of this one's variables."""
        own: Any = self._answer
        cells = (cell.cell_contents for cell in own.__closure__ or ())
        scope = (
            {"np": np} | own.__globals__ | dict(zip(own.__code__.co_freevars, cells, strict=True))
        )
        scope[own.__code__.co_name] = lambda *_: None  # in case the edit does not compile
        # In a browser, only code from the learner's own file is watched for endless loops.
        attempt(lambda: exec(compile(source, own.__code__.co_filename, "exec"), scope))
        return Subject(scope[own.__code__.co_name])

    def forgetful(self) -> list["Subject"]:
        """Versions of it that keep nothing from one call to the next, if it has kept anything."""
        return [Subject(version) for version in forgetful_versions(self._answer, self._before)]

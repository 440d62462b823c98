"""One check's conversation, in which each end may call what the other has handed it.

The ends take turns. A message is ("call", object, method, keywords, *arguments), which may
itself be answered with a call, or ("result", value) or ("error", exception). Object 0 is the judge.
A kernel may put ("notes", [object, value, ...]) before a message, for its calls of `UNANSWERED`.

Each message travels in a frame of bytes, after the number of its turn. An empty frame ends a test.
"""

import socket
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any, cast

import msgpack

from cvteach.sandbox.remote import proxies

MOST_BYTES = 16 * 2**20
"""The longest frame that the judge reads."""

TURN_BYTES = 4

UNANSWERED = "note_unanswered"
"""A method of one value, for whose result a kernel does not wait."""

framed = msgpack.Packer(buf_size=2**16).pack


def frames(connection: socket.socket, most_bytes: int = 0) -> Iterator[bytes]:
    """What arrives. No Python code runs while one is read, so no `Stopped` can tear it."""
    limits = {"max_buffer_size": most_bytes, "max_array_len": 0, "max_map_len": 0}
    stream = SimpleNamespace(read=connection.recv)
    return cast(Iterator[bytes], msgpack.Unpacker(stream, read_size=2**16, **limits))


class Broken(BaseException):
    """The other end has gone, or broken the protocol. `except Exception` does not catch this."""


class Link(ABC):
    """One end. Each has its own way to write a message and to read one."""

    def __init__(self) -> None:
        self._own: list[object] = [None]
        self._numbers: dict[int, int] = {}
        self._stand_ins: dict[int, object] = {}
        self._stands_for: dict[int, int] = {}
        self._tables: dict[int, object] = {}

    @abstractmethod
    def write(self, message: tuple[Any, ...]) -> bytes:
        """The message as bytes. Raises an ordinary exception if it cannot be sent."""

    @abstractmethod
    def exchange(self, data: bytes) -> Any:
        """Send what `write` gave, and read the message that answers it."""

    def call(self, target: int, method: str, /, *args: Any, **keywords: Any) -> Any:
        """Call a method of an object at the other end, and answer the calls that it makes."""
        message = self.exchange(self.write(("call", target, method, keywords or None, *args)))
        while True:
            match message:
                case ("result", value):
                    return value
                case ("call", int(own), str(name), named, *given) if 0 < own < len(self._own):
                    message = self.exchange(self._answer(self._own[own], name, given, named))
                case ("error", BaseException() as error):
                    raise self.raisable(error)
                case _:
                    raise Broken

    def raisable(self, error: BaseException) -> BaseException:
        """What to raise here for an error at the other end."""
        return error

    def perform(self, target: object, method: str, args: Any, keywords: Any) -> Any:
        """Do what the other end has asked."""
        return proxies.perform(target, method, args, keywords or {})

    def _answer(self, target: object, method: str, args: Any, keywords: Any) -> bytes:
        try:
            return self.write(("result", self.perform(target, method, args, keywords)))
        except Broken:
            raise
        except BaseException as error:
            return self.write(("error", error.with_traceback(None)))

    def has_number(self, thing: object) -> bool:
        """Whether it stands in for an object at the other end, or has a stand-in there."""
        return id(thing) in self._stands_for or id(thing) in self._numbers

    def refer(self, thing: object) -> list[Any]:
        """What is sent in place of an object that stays: its number, and what it is like."""
        if id(thing) in self._stands_for:
            return [self._stands_for[id(thing)]]
        if id(thing) not in self._numbers:
            self._own.append(thing)
            self._numbers[id(thing)] = len(self._own) - 1
        return [self._numbers[id(thing)], *proxies.described(thing)]

    def table(self, number: int, *given: object) -> object:
        """An input that the other end gives once, and from then on only numbers."""
        return self._tables.setdefault(number, *given)

    def resolve(self, reference: list[Any]) -> object:
        """Undo the other end's `refer`."""
        number, *description = reference
        if not description:
            return self._own[number]
        if number not in self._stand_ins:
            made = proxies.stand_in(description, partial(self.call, number))
            self._stand_ins[number], self._stands_for[id(made)] = made, number
        return self._stand_ins[number]

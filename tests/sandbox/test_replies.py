"""What a student's process sends: honest values arrive whole, and nothing else harms the judge."""

import socket
from collections import namedtuple
from contextlib import suppress

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import cvteach as cv
from cvteach import checks
from cvteach.sandbox.judge.hearing import Hearing
from cvteach.sandbox.protocol import ExpectedChecks
from cvteach.sandbox.remote.link import TURN_BYTES, Broken, framed, frames
from cvteach.sandbox.remote.plain import MOST_ITEMS, Reader, Writer, _long_integer

seeded = settings(max_examples=120, derandomize=True, deadline=None, database=None)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4)
TYPES = st.sampled_from(["?", "i1", "i8", "u4", "f4", "f8", "c16", "U3", "S2", "M8[D]"])
ARRAYS = arrays.arrays(TYPES, arrays.array_shapes(min_dims=0, min_side=0, max_side=3))
MIXED = arrays.arrays(object, arrays.array_shapes(min_side=0, max_side=3), elements=SCALARS)
VALUES = st.recursive(
    SCALARS | ARRAYS | MIXED | st.binary(max_size=3) | st.builds(range, st.integers(0, 9)),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.builds(namedtuple("Result", "train validation"), inner, inner)
        | st.dictionaries(st.integers() | st.tuples(st.text(max_size=2)), inner, max_size=3)
    ),
    max_leaves=5,
)


def packed(message):
    return msgpack.packb(message, default=_long_integer)


@pytest.mark.slow
@seeded
@given(st.lists(VALUES, max_size=3))
def test_values_arrive_as_they_were_sent_however_often(values):
    writer, reader = Writer(None), Reader(None)
    for _ in range(2):
        assert repr(reader.read(writer.write(values))) == repr(values)


@pytest.mark.parametrize(
    "bomb",
    [
        ["range", 0, 10**30, 1],
        ["range", 0, 10**18, 1],
        ["list", [["range", 0, MOST_ITEMS, 1]] * 2],
        ["array", 0, "<f8", [10**12, 0], b""],
        ["array", 0, "|O8", [1], bytes(8)],
        ["array", 0, "<M8[0s]", [1], bytes(8)],
        ["array", 0, "<U1", [1], b"\xff" * 4],
        ["array", 0, "<f8", [1], 10**12],
        ["objects", [0, 10**12], [], b""],
        ["objects", [1], [], bytes(4)],
    ],
)
def test_a_small_message_cannot_make_a_huge_or_unsound_value(bomb):
    with pytest.raises(ValueError, match="not plain data"):
        Reader(None).read(packed([bomb]))


def test_what_messagepack_lacks_arrives_too():
    values = [-(10**30), range(2**64, 2**64 + 2), "\ud800", {(1, 2): b""}]
    assert Reader(None).read(Writer(None).write(values)) == values


@pytest.mark.parametrize(
    "sent", [framed(bytes(100_000)), packed([[b""]]), packed({"": 0})], ids=len
)
def test_a_frame_is_refused_if_it_is_too_long_or_could_nest(sent):
    near, far = socket.socketpair()
    with near, far:
        near.sendall(sent)
        with pytest.raises((msgpack.BufferFull, ValueError)):
            next(frames(far, 70_000))


KINDS = "array objects object dict list tuple set named range scalar instance function class error"
TERMS = "call result returned run fit __call__ __getattr__ __iter__ __class__ <f8 <U1 SystemExit"
WORDS = st.sampled_from([*KINDS.split(), *TERMS.split()])
JUNK = st.recursive(SCALARS | WORDS, lambda inner: st.lists(inner, max_size=5), max_leaves=8)
OBJECTS = st.sampled_from(
    [
        ["object", 1],
        ["object", 7, "instance", "ndarray", "numpy", "__array__ __len__ __iter__ __repr__ fit"],
        ["object", 8, "instance", "dict", "builtins", "__getitem__ __float__ __call__"],
        ["object", 9, "error", "SystemExit", "SystemExit", "", None],
        ["object", 10, "error", "Misuse", "Misuse", "", None],
        ["object", 11, "class", "Wrong"],
    ]
)
ANYTHING = (
    JUNK | OBJECTS | VALUES.map(lambda value: msgpack.unpackb(Writer(None).write([value]))[0])
)
STATUS = st.sampled_from(["returned", "crashed", "unattempted"])
OUTCOMES = st.builds(
    lambda status, value, error: ["result", ["tuple", [status, value, "", "", error, "", ""]]],
    STATUS,
    ANYTHING,
    st.none() | OBJECTS,
)
CALLS = st.tuples(st.just("call"), st.integers(-1, 4), WORDS, st.none(), ANYTHING)
MESSAGES = OUTCOMES | CALLS | st.tuples(st.sampled_from(["result", "error"]), ANYTHING) | JUNK
SUBJECT = ["tuple", [True, ["object", 1, "instance", "Subject", "", "accepts run forgetful"]]]
OPENING = [["call", 0, "try", None, 0, ["list", [SUBJECT]]], ["result", True]]


@pytest.mark.slow
@seeded
@given(
    st.sampled_from(["mean_squared_error", "kfold_split", "cv_error", "grid_search", "grow_tree"]),
    st.lists(MESSAGES, max_size=6),
    st.just(b"") | st.binary(max_size=20),
)
def test_no_conversation_earns_a_pass_or_a_fault(exercise, messages, noise):
    sent = [bytes(TURN_BYTES) + packed(message) for message in (*OPENING, *messages)]
    expected = ExpectedChecks([(0, f"cv.check({exercise!r}, __answer__(0))")], {}, hidden=True)
    near, far = socket.socketpair()
    with near, far, pytest.MonkeyPatch.context() as patch, suppress(Broken):
        for module in (cv, checks):
            patch.setitem(vars(module), "check", checks.check)
        outputs, _, fault = Hearing(expected).hear(near, iter([*sent, noise, b""]))
        assert not fault
        assert outputs[-1]["output_type"] == "error"

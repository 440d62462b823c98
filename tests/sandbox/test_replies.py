"""What a student's process sends: honest values arrive whole, and nothing else harms the judge."""

import json
import socket
from collections import namedtuple
from contextlib import suppress
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import cvteach as cv
from cvteach import checks
from cvteach.sandbox.judge.hearing import Hearing
from cvteach.sandbox.protocol import ExpectedChecks
from cvteach.sandbox.remote.link import END_OF_TEST, Broken
from cvteach.sandbox.remote.plain import MOST_ITEMS, Reader, Writer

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


def sent(values, writer=None):
    return json.loads(json.dumps((writer or Writer(None)).write(values)))


@pytest.mark.slow
@seeded
@given(st.lists(VALUES, max_size=3))
def test_values_arrive_as_they_were_sent_however_often(values):
    writer, reader = Writer(None), Reader(None)
    for _ in range(2):
        assert repr(reader.read(sent(values, writer))) == repr(values)


@pytest.mark.parametrize(
    "bomb",
    [
        ["range", 0, 10**30, 1],
        ["list", [["range", 0, MOST_ITEMS, 1]] * 2],
        ["array", 0, "<f8", [10**12, 0], ""],
        ["array", 0, "|O8", [1], "AAAAAAAAAAA="],
        ["array", 0, "<M8[0s]", [1], "AAAAAAAAAAA="],
        ["array", 0, "<U1", [1], "/////w=="],
        ["objects", [0, 10**12], [], ""],
        ["objects", [1], [], "AAAAAA=="],
    ],
)
def test_a_small_message_cannot_make_a_huge_or_unsound_value(bomb):
    with pytest.raises(ValueError, match="not plain data"):
        Reader(None).read([bomb])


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
ANYTHING = JUNK | OBJECTS | VALUES.map(lambda value: sent([value])[0])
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
    lines = [b"0 %b\n" % json.dumps(message).encode() for message in (*OPENING, *messages)]
    expected = ExpectedChecks([(0, f"cv.check({exercise!r}, __answer__(0))")], {}, hidden=True)
    near, far = socket.socketpair()
    with near, far, pytest.MonkeyPatch.context() as patch, suppress(Broken):
        for module in (cv, checks):
            patch.setitem(vars(module), "check", checks.check)
        stream = BytesIO(b"".join(lines) + noise + END_OF_TEST)
        outputs, _, fault = Hearing(expected).hear(near, stream)
        assert not fault
        assert outputs[-1]["output_type"] == "error"

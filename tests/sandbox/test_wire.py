"""Plain data crosses unchanged, and any other bytes are refused."""

import json
from collections import OrderedDict, deque, namedtuple
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.engine.suite.expect import Wrong, as_array
from autograder.engine.text import brief
from autograder.sandbox import wire
from autograder.sandbox.codecs import CODECS

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=150)
KEYS = st.none() | st.booleans() | st.integers() | st.text(max_size=5)
ARRAYS = arrays.arrays(
    st.sampled_from(["?", "<i8", "<f8"]), arrays.array_shapes(min_side=0, max_side=3)
)
VALUES = st.recursive(
    KEYS | st.floats() | ARRAYS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(tuple)
        | st.dictionaries(KEYS | st.tuples(KEYS, KEYS), inner, max_size=3)
    ),
    max_leaves=8,
)
NEAR_FRAMES = st.recursive(
    st.sampled_from([None, -1, 0, 2, 2**32, 1.5, "<f8", "?", "O", "ab"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["bytes", "object", "lent", *(codec.tag for codec in CODECS)]), inner
        )
    ),
    max_leaves=8,
)


def framed(text, data=b""):
    return wire.HEADER.pack(len(text), len(data)) + text.encode() + data


def assert_refused_or_usable(frame):
    try:
        value = wire.decode(frame)
    except wire.Garbled:
        return
    assert len(brief(value)) < 2000
    try:
        assert np.isfinite(as_array(value)).all()
    except Wrong as wrong:
        assert len(str(wrong)) < 2000


@SEEDED
@given(VALUES)
def test_plain_data_comes_back_as_it_was(value):
    frame = wire.encode(value)
    assert wire.frame_size(frame) == len(frame)
    with np.printoptions(floatmode="unique"):
        assert repr(wire.decode(frame)) == repr(value)


@pytest.mark.parametrize(
    ("value", "plain"),
    [
        ([np.float32(0.5), np.uint8(3), np.bool_(True), np.array(2.0)], [0.5, 3, True, 2.0]),
        ([Fraction(1, 2), Decimal("0.25")], [Fraction(1, 2), Decimal("0.25")]),
        (
            [deque([1]), range(2), {0: 5}.values(), frozenset([1])],
            [deque([1]), [0, 1], [5], frozenset([1])],
        ),
        (namedtuple("Pair", "a b")(1, OrderedDict(x=2)),) * 2,
        (np.arange(6, dtype=">i2").reshape(2, 3).T[::-1], np.array([[2, 5], [1, 4], [0, 3]], "i2")),
        (np.array([1, None], dtype=object), [1, None]),
    ],
)
def test_other_containers_and_numbers_become_plain(value, plain):
    assert repr(wire.decode(wire.encode(value))) == repr(plain)


@pytest.mark.parametrize(
    "make",
    [
        lambda: "x" * wire.MAX_TEXT_BYTES,
        lambda: range(10**12),
        lambda: [np.zeros(10**6, bool)] * 3,
        lambda: np.zeros((10**9, 0)),
        lambda: dict.fromkeys(range(10**6)),
        lambda: json.loads("[" * 110 + "]" * 110),
    ],
)
def test_what_the_grader_would_refuse_is_not_sent(make):
    with pytest.raises(wire.Unsendable):
        wire.encode(make())


COLLIDING = [n * (2**61 - 1) for n in range(5000)]
BOMBS = {
    "a length of 4 GB": wire.HEADER.pack(2**32 - 1, 0),
    "deep lists": framed("[" * 10**5 + "]" * 10**5),
    "a huge shape": framed('{"array":["<f8",[4000000000,4000000000],{"bytes":0}]}'),
    "empty rows": framed('{"array":["<f8",[4000000000,0],{"bytes":0}]}'),
    "missing bytes": framed('{"array":["<f8",[2],{"bytes":8}]}', b"12345678"),
    "pointers": framed('{"array":["O",[1],{"bytes":8}]}', b"12345678"),
    "one of our own types": framed(
        '{"type":["autograder.rl.worlds.Discrete",{"dict":[["n"],[1]]}]}'
    ),
    "a colliding set": framed(json.dumps({"set": COLLIDING})),
    "colliding keys": framed(json.dumps({"dict": [COLLIDING, COLLIDING]})),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_frame_made_to_exhaust_the_grader_is_refused(name):
    with pytest.raises(wire.Garbled):
        wire.decode(BOMBS[name])


@SEEDED
@given(NEAR_FRAMES, st.binary(max_size=40))
def test_any_json_is_refused_or_usable(node, data):
    assert_refused_or_usable(framed(json.dumps(node), data))


def test_any_damage_to_a_frame_leaves_it_refused_or_usable():
    rng = np.random.default_rng(0)
    whole = wire.encode([np.eye(2), {(0, 1): [1.5, None]}, {3}, ("text", np.ones(3, bool)), print])
    for _ in range(5000):
        frame = bytearray(whole)
        for place in rng.integers(len(whole), size=rng.integers(1, 4)):
            frame[place] = whole[rng.integers(len(whole))] if place % 3 else rng.integers(256)
        assert_refused_or_usable(bytes(frame))


@pytest.mark.parametrize(
    "item", ["[]", "1.5", '"ab"', '{"set":[]}', '{"array":["|b1",[0],{"bytes":0}]}']
)
def test_the_memory_that_a_value_needs_is_not_underestimated(item):
    import tracemalloc

    frame = framed("[" + ",".join([item] * 3000) + "]")
    tracemalloc.start()
    value = wire.decode(frame)
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(value) == 3000
    assert kept <= 1.1 * wire.memory_needed(frame)

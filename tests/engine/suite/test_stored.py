import json

import numpy as np
import pytest

from autograder.engine.suite import format1
from autograder.engine.suite.stored import freeze, key_of, thaw
from autograder.errors import CourseError
from autograder.sandbox.call import Call

TRACE = [(i % 3, i / 7, i % 2 == 0) for i in range(300)]


@pytest.mark.parametrize(
    "value",
    [
        TRACE,
        TRACE[:5],
        [*TRACE, (1.5, 2, None)],
        [(2**63 + i, -1) for i in range(300)],
        [(-1 if i else 2**63 + 1,) for i in range(300)],
        {(0, 1): [1, {2, 3}], "text": (None, True)},
    ],
    ids=range(6),
)
def test_a_value_comes_back_with_its_types(value):
    assert repr(thaw(json.loads(json.dumps(freeze(value))))) == repr(value)


@pytest.mark.parametrize("shape", [(0, 3), (2, 3), (30, 30)])
def test_an_array_comes_back_exactly(shape):
    array = np.random.default_rng(0).normal(size=shape)
    assert np.array_equal(thaw(json.loads(json.dumps(freeze(array)))), array)


def test_keys_are_the_same_under_every_python_and_numpy():
    """Stored answers are found by these, so a change here needs a migration."""
    call = Call("f", (TRACE, np.eye(2), 0.1, [1, (2,)], None))
    assert (format1.key_of(call), key_of(call)) == ("f:f1de9e1333586031", "f:722bb3448f0f3749")


def test_keys_tell_shapes_and_steps_apart():
    arguments = [np.zeros((2, 3)), np.zeros((3, 2)), TRACE, TRACE[::-1], TRACE[1:]]
    arguments += [[1, 0], (1, 0), {1: 0}, {"1": 0}, {1}, frozenset([1]), b"a", "a"]
    assert len({key_of(Call("f", (argument,))) for argument in arguments}) == len(arguments)


def test_what_cannot_be_stored_is_named():
    with pytest.raises(CourseError, match=r"builtins\.object"):
        freeze(object())

"""Each call gets arguments of its own, equal to the check's."""

import numpy as np
import pytest

from autograder.engine.calls.context import Context
from autograder.engine.calls.proxies import STUDENT
from autograder.engine.calls.result import Returned
from autograder.engine.suite.expect import Wrong
from autograder.rl.worlds import RESET, ScriptedWorld
from autograder.sandbox.call import Call
from autograder.sandbox.packing import Unpacker

TABLE = np.arange(6.0).reshape(2, 3)


def call(function, arguments, times):
    asked = Call("f", arguments, times=times)
    return asked.perform(function, Unpacker(asked.packed), [])


@pytest.mark.parametrize(
    "array",
    [
        TABLE, TABLE.T, TABLE[:, ::2], TABLE > 2, TABLE.astype(int), TABLE.astype("f4"),
        TABLE.astype(">f8"), TABLE.astype(object), np.array(1.5), np.zeros((0, 3)),
        np.broadcast_to(1.0, (2, 2)), np.array(["text"]),
    ],
)  # fmt: skip
def test_an_array_arrives_equal_and_writable(array):
    got, _ = call(lambda a: a, ((array,)), None)
    assert (got.shape, got.tolist(), got.flags.writeable) == (array.shape, array.tolist(), True)
    assert (got.dtype.kind, got.itemsize) == (array.dtype.kind, array.itemsize)


def test_repeated_calls_share_only_the_generator():
    def spoil(array, rows, rng):
        array += 1
        rows[0].append(0)
        return array.sum(), len(rows[0]), rng.random()

    answers, _ = call(spoil, ((np.zeros(2), [[]], np.random.default_rng(1))), 3)
    assert answers == [(2, 1, draw) for draw in np.random.default_rng(1).random(3)]


@pytest.mark.parametrize("array", [np.array(0.0), np.zeros((2, 3)).T, np.zeros(10**5)])
def test_each_repeated_call_may_overwrite_its_array(array):
    def spoil(own):
        own += 1
        return own.shape, own.max()

    assert call(spoil, ((array,)), 3)[0] == [(array.shape, 1)] * 3


def test_a_function_may_use_one_array_for_all_its_answers():
    buffer = np.zeros(1)
    answers, _ = call(lambda: np.add(buffer, 1, out=buffer), (()), 3)
    assert np.ravel(answers).tolist() == [1, 2, 3]


def test_a_function_without_arguments_can_be_repeated():
    assert call(lambda: 7, (()), 2) == ([7, 7], [])


def test_each_watched_run_has_a_world_and_a_log_of_its_own():
    actions = iter([1, 0])

    def act(world):
        world.reset()
        return world.step(next(actions))[1]

    with Context(lambda asked: Returned(*asked.perform(act, Unpacker(asked.packed), [])), None):
        runs = STUDENT.act.watch_many(2, ScriptedWorld(1, 2, [0], [(0, 2.5, True, False)]))
    assert runs == [(2.5, [[RESET, 1]]), (2.5, [[RESET, 0]])]


@pytest.mark.parametrize(("value", "logs"), [([], []), (None, []), ([1], [[]]), ([1, 2], [[]])])
def test_a_forged_reply_cannot_leave_a_run_out(value, logs):
    with pytest.raises(Wrong), Context(lambda _: Returned(value, logs), None):
        STUDENT.act.watch_many(2)

"""The filter's list of allowed calls, run as the kernel would run it."""

import struct
import sys

import pytest

if sys.platform != "linux":
    pytest.skip("seccomp is Linux's", allow_module_level=True)

from autograder.sandbox import seccomp


def allows(program, number):
    steps, position, value = list(struct.iter_unpack("HBBI", program)), 0, None
    while position < len(steps):
        code, if_true, if_false, operand = steps[position]
        position += 1
        if code == seccomp._RETURN:
            return operand == seccomp._ALLOW
        if code == seccomp._IF_EQUAL:
            position += if_true if value == operand else if_false
        else:
            value = number if code == seccomp._LOAD else value & operand
    return False


@pytest.mark.parametrize("column", [0, 1], ids=["x86_64", "aarch64"])
def test_exactly_the_listed_calls_are_allowed(column):
    listed = set(seccomp._numbers(seccomp._ALLOWED, column).values())
    program = seccomp._allow_numbers(listed)
    tried = [*range(600), *(number | 0x40000000 for number in listed)]  # also as x32 calls
    assert {number for number in tried if allows(program, number)} == listed

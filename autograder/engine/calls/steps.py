"""What a check did with the submission's objects, written as Python for the student to read."""

import shlex
from typing import Any

from autograder.engine.calls.result import Result, Returned
from autograder.engine.text import brief, printable
from autograder.sandbox.call import Call
from autograder.sandbox.objects import GET, SCRIPT
from autograder.sandbox.stand_in import StandIn

MAX_STEPS = 12
_FORMS = {
    ".__getattr__": "{0}.{name}", ".__setattr__": "{0}.{name} = {2}", ".__getitem__": "{0}[{1}]",
    ".__setitem__": "{0}[{1}] = {2}", ".__len__": "len({0})", ".__next__": "next({0})",
    ".__str__": "str({0})", ".__contains__": "{1} in {0}", ".__eq__": "{0} == {1}",
    ".__add__": "{0} + {1}", ".__sub__": "{0} - {1}", ".__mul__": "{0} * {1}",
    ".__lt__": "{0} < {1}",
}  # fmt: skip
_UNSHOWN = (".__iter__", ".__hash__", ".__repr__", ".__bool__")


def steps_of(calls: list[tuple[Call, Result]]) -> list[str]:
    names: dict[int, str] = {}  # by the object's number
    lines = []
    for call, result in calls[:MAX_STEPS] + calls[MAX_STEPS:][-MAX_STEPS:]:
        value = result.value if isinstance(result, Returned) else None
        is_new = isinstance(value, StandIn) and value._number not in names
        if call.target == GET and is_new:
            names[value._number] = call.arguments[0]  # type: ignore[union-attr]
        elif call.target == GET and isinstance(value, StandIn | type):
            continue  # a class, which its use will show
        elif call.target not in _UNSHOWN and (text := _text_of(call, names)):
            if is_new:
                name = type(value).__name__.lower()
                name += str(len(names)) * (name in names.values())
                names[value._number] = name  # type: ignore[union-attr]
                text = f"{name} = {text}"
            elif value is not None and call.target != SCRIPT:
                text += f"  # {_word(value, names)}"
            lines.append(printable(text))
    if len(lines) > MAX_STEPS:
        lines[3 : 4 - MAX_STEPS] = ["..."]
    return lines


def _word(value: Any, names: dict[int, str]) -> str:
    if issubclass(type(value), StandIn):
        name = names.get(value._number) or value._home.names.get(value._number)
        return name or type(value).__name__.lower()
    return getattr(value, "__name__", "") if callable(value) else brief(value)


def _text_of(call: Call, names: dict[int, str]) -> str:
    if call.target == SCRIPT:
        file, arguments, stdin, _ = call.arguments
        return shlex.join(["python", file, *arguments]) + f"  # with input {brief(stdin)}" * bool(
            stdin
        )
    if call.target.startswith(":"):
        return call.arguments[0] if call.target == GET else ""
    words = [_word(value, names) for value in call.arguments]
    if call.target in _FORMS:
        return _FORMS[call.target].format(*words, name=call.arguments[1:2] and call.arguments[1])
    words += [f"{key}={_word(value, names)}" for key, value in call.keywords.items()]
    subject = words.pop(0) if call.target.startswith(".") else ""
    return f"{subject}{call.target.removeprefix('.__call__')}({', '.join(words)})"

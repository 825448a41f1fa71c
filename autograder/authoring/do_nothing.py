"""Submissions that run without an error and do none of the work. They must earn nothing."""

import ast

from autograder.authoring.stubs import make_stubs, unwritten
from autograder.course.cutting import YOUR_CODE
from autograder.engine.suite.solution import Solutions

ANSWERS = {
    "returns None": "None",
    "returns a constant": "1",
    "returns its first argument": "arguments[0]",
    "returns its second argument": "arguments[1 % len(arguments)]",
    "returns its last argument": "arguments[-1]",
    # The reference's answer gives the shape. Its values, and all that it does, are thrown away.
    "returns zeros": "_blank(right(), 0)",
    "returns ones": "_blank(right(), 1)",
}
# Added to the end of a stub. The right code is in a module apart, where no blank derails it.
_IDLE = """
def _blank(answer, fill):
    import numpy
    if isinstance(answer, tuple):
        return tuple(_blank(part, fill) for part in answer)
    if isinstance(answer, dict):
        return {{key: _blank(part, fill) for key, part in answer.items()}}
    try:
        return (numpy.zeros_like(answer) + fill)[()]
    except (TypeError, ValueError):
        return fill

def _make_idle(name):
    import contextlib, copy, functools, io
    owner, _, own = name.rpartition(".")
    stub = vars(globals()[owner])[own] if owner else None
    skipped = bool(owner) and not isinstance(stub, staticmethod)

    def idle(*given, **named):
        def right():
            function = functools.reduce(getattr, name.split("."), __import__("_whole_{module}"))
            function = getattr(function, "fget", getattr(function, "__func__", function))
            with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
                return function(*copy.deepcopy(given), **copy.deepcopy(named))

        arguments = [*given[skipped:], *named.values()]
        return None if own == "__init__" else {answer}

    if not owner:
        globals()[own] = idle
    elif isinstance(stub, (property, staticmethod, classmethod)):
        setattr(globals()[owner], own, type(stub)(idle))
    else:
        setattr(globals()[owner], own, idle)
"""


def do_nothing(solutions: Solutions, name: str) -> dict[str, str]:
    """The sources, by module. A variable stays None, and a script does nothing more."""
    sources = solutions.sources | {f"_whole_{m}": text for m, text in solutions.sources.items()}
    for file, stub in make_stubs(solutions.assignment).items():
        module = file.removesuffix(".py")
        functions = unwritten(ast.parse(solutions.sources[module]), ast.parse(stub))
        parts = [
            stub.replace(f"raise NotImplementedError  {YOUR_CODE}", "pass"),
            _IDLE.format(module=module, answer=ANSWERS[name]),
            *(f"_make_idle({function!r})" for function in functions),
        ]
        sources[module] = "\n".join(parts)
    return sources

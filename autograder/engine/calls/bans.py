"""The verdict on each function that uses something that the assignment forbids."""

from typing import TYPE_CHECKING

from autograder.engine.calls.result import Returned, Stopped
from autograder.engine.text import printable
from autograder.sandbox.forbidden import Use, forbidden_uses

if TYPE_CHECKING:
    from autograder.engine.calls.student import Student


def verdicts(student: "Student") -> dict[str, Stopped]:
    manifest, sent = student.manifest, student.loader.files
    bans = {
        function: words
        for function in manifest.functions
        if (words := manifest.forbidden_in(function)) and manifest.file_of(function) in sent.paths
    }
    provided = [entry.partition("/")[0].removesuffix(".py") for entry in manifest.provided]
    result = student.in_clean_worker(forbidden_uses, sent, provided, bans) if bans else Returned({})
    if isinstance(result, Returned):
        return {
            function: _verdict(function, uses) for function, uses in result.value.items() if uses
        }
    message = (
        "The code is too long or too deeply nested to be searched for what this assignment "
        f"forbids. Make it simpler. {result.message}"
    )
    return dict.fromkeys(bans, Stopped("forbidden", message))


def _verdict(function: str, uses: list[Use]) -> Stopped:
    lines = [f"{label}, line {line} uses {what}:\n    {code}" for label, line, what, code in uses]
    rule = f"That is not allowed in {function}, or in any code of yours that it uses."
    return Stopped("forbidden", printable("\n".join([*lines, rule])))

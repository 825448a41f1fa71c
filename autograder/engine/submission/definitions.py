"""What a file seems to define, to tell which file is which. Only a worker parses."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from autograder.sandbox.protocol import Source

# Every branch matches whatever follows its start, so no text is scanned twice.
_TOKEN = re.compile(
    r"""
      (?P<quotes>'''|\"\"\") (?:[^\\'"]+ | \\.? | (?!(?P=quotes))['"])* (?P=quotes)?
    | ' (?:[^\\'\n]+ | \\.?)* '?  |  " (?:[^\\"\n]+ | \\.?)* "?
    | \#[^\n]*  |  \\\n  |  (?P<opens>[(\[{])  |  (?P<closes>[)\]}])  |  (?P<ends>\n)
    """,
    re.VERBOSE | re.DOTALL,
)
_DEFINITION = re.compile(r"([ \t]*)(?:async[ \t]+)?(def|class)[ \t]+(\w+)")
_VARIABLE = re.compile(r"([ \t]*)(\w+)[ \t]*(?::[^=\n]*)?=(?!=)[ \t]*(None[ \t]*(#.*)?$)?")
_NO_WORK = re.compile(r"\s*(raise NotImplementedError\b.*|(pass|\.\.\.)\s*(#.*)?)", re.DOTALL)
_SAYS_NOTHING = re.compile(r"""\s*(#|[rR]?['"]|$)""")
_PROMPT = re.compile(r"^[ \t]*(?:>>>|In \[\d+\]:|\.\.\.:?(?= ))( |$)", re.MULTILINE)


def _logical_lines(source: Source) -> Iterator[str]:
    """Splits where Python would end a statement. A cell may be indented, or hold pasted prompts."""
    text = source.code.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    text = _PROMPT.sub("", text) if _PROMPT.match(text.lstrip()) else text
    text, start = textwrap.dedent(text).lstrip(), 0
    while start < len(text):
        yield text[start : (start := _end_of_line(text, start))]


def _end_of_line(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token.lastgroup == "opens") - (token.lastgroup == "closes")
        # A bracket that was never closed must not hide the functions after it.
        if token.lastgroup == "ends" and (depth <= 0 or text.startswith("def ", token.end())):
            return token.end()
    return len(text)


def definitions(sources: Iterable[Source]) -> dict[str, bool]:
    """Each top-level name and `Class.name`, with whether its last definition is past a stub."""
    written = {}
    for source in sources:
        name, owner, inner = None, None, None  # `inner` is the indent of the owner's members
        for line in _logical_lines(source):
            if _SAYS_NOTHING.match(line):
                continue
            indent = line[: len(line) - len(line.lstrip())]
            if name and indent:
                written[name] = not _NO_WORK.fullmatch(line)
            name, owner = None, owner if indent else None
            inner = (inner or indent) if owner else ""
            prefix = f"{owner}." if owner else ""
            if indent != inner:
                continue
            if match := _DEFINITION.match(line):
                name = prefix + match[3]
                written[name] = True  # unless its body turns out to be a stub's
                owner = name if match[2] == "class" and not indent else owner
            elif match := _VARIABLE.match(line):
                written.setdefault(variable := prefix + match[2], False)
                written[variable] |= not match[3]
    return written

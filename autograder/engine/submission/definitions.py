"""What intake needs to know about code, found without parsing it: only a worker does that."""

import re
from collections.abc import Callable, Iterable, Iterator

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
_DEFINITION = re.compile(r"def[ \t]+(\w+)")
_NO_WORK = re.compile(r"\s*(raise NotImplementedError\b.*|(pass|\.\.\.)\s*(#.*)?)", re.DOTALL)
_SAYS_NOTHING = re.compile(r"""\s*(#|[rR]?['"]|$)""")
_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+([\w., \t]*)", re.MULTILINE)

Foreign = Callable[[str, int], re.Match[str] | None]


def text_of(source: Source) -> str:
    text = source.code.decode("utf-8-sig", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def logical_lines(text: str, foreign: Foreign | None = None) -> Iterator[str]:
    """Splits where Python would end a statement. A line that `foreign` matches is taken whole."""
    start = 0
    while start < len(text):
        match = foreign and foreign(text, start)
        end = match.end() if match else _end_of_line(text, start)
        yield text[start:end]
        start = end


def _end_of_line(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token.lastgroup == "opens") - (token.lastgroup == "closes")
        # A bracket that was never closed must not hide the functions after it.
        if token.lastgroup == "ends" and (depth <= 0 or text.startswith("def ", token.end())):
            return token.end()
    return len(text)


def definitions(sources: Iterable[Source]) -> dict[str, bool]:
    """The top-level functions, each with whether its last definition is more than a stub."""
    written = {}
    for source in sources:
        name = None
        for line in logical_lines(text_of(source)):
            if match := _DEFINITION.match(line):
                name = match[1]
                written[name] = True  # unless its body turns out to be a stub's
            elif name and not _SAYS_NOTHING.match(line):
                written[name], name = not _NO_WORK.fullmatch(line), None
    return written


def imported_names(source: Source) -> Iterator[str]:
    """The dotted names that may be modules: `from a import b` gives a and a.b."""
    for parent, names in _IMPORT.findall(text_of(source)):
        yield parent.strip(".")
        for words in filter(None, map(str.split, names.split(","))):
            yield f"{parent}.{words[0]}".strip(".")

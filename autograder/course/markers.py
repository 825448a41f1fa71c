"""Spots the markers of otter, nbgrader and their like, and slips in Bellmark's own.

Each of them means "keep this from students", so one that is not acted on must stop the run.
"""

import re

_KINDS = "SOLUTION|PROMPT|HIDDEN[ _-]*TEST|MARK[ _-]*SCHEME"
_IN_CAPITALS = f"{_KINDS}|ANSWER|QUESTION|TEST|HIDDEN|YOUR[ _-]*CODE"
_BLOCK = re.compile(
    rf"(\b(BEGIN|END) +|#\s*(BEGIN|END)[_-]*)({_IN_CAPITALS})"  # also in a docstring
    rf"|(?i:(#|<!--|===|//)\s*(BEGIN|END)[ _-]*({_KINDS}))"
    r"|(?i:^\s*(\*\*|<strong>)SOLUTION:?(\*\*|</strong>))"
)
# In small letters, only a comment that says nothing else counts.
_TAG = re.compile(
    r"#\s*(SOLUTION|HIDDEN[ _-]*TEST|(HASHED )?AUTOTEST|ASSIGNMENT CONFIG)"
    r"|#\s*(SEED|HIDDEN|IGNORE)[\s#]*$"
    r"|(?i:#\s*SOL[UTIOS]*NS?([ _-]*NO[ _-]*PROMPT)?[\s:.;!]*(#|$))"
    r"|(?i:^\s*#+\s*(HIDDEN([ _-]*TESTS?)?|IGNORE|SEED\s*#)[\s#]*$)"
)


def marker_in(line: str, markdown: bool = False) -> str | None:
    is_heading = markdown and line.startswith("#")  # such as "## Hidden tests"
    found = _BLOCK.search(line) or (None if is_heading else _TAG.search(line))
    return line[found.start() :].strip()[:40] if found else None

"""Finds the files of a submission that its code may open, such as a config.json."""

import re
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from autograder.engine.submission.code_files import MAX_SEARCHED, MAX_SOURCE_BYTES, MAX_TOTAL_BYTES
from autograder.engine.submission.file_tree import FileTree, Refused
from autograder.sandbox.protocol import Source

_ENDS_OF_A_NAME = re.compile(r"""['"/\\\n]""")
# Gradescope or staff may have put these beside the code, with the hidden checks' feedback in them.
_WITHHELD = {"results.json", "metadata.yml", "submission_metadata.yml", "submission_metadata.json"}


def named_files(
    tree: FileTree, sources: Iterable[Source], graded: Collection[PurePosixPath]
) -> list[PurePosixPath]:
    """Those whose name, or a folder's, stands in a string. Most submissions have none."""
    others = [path for path in tree.openers if path not in graded and path.name not in _WITHHELD]
    if not others:
        return []
    names: set[str] = set()
    for source in sources:
        names.update(_ENDS_OF_A_NAME.split(source.code.decode(errors="replace")))
        if b"__path__" in source.code:  # a package that lists its own files
            names.add(PurePosixPath(source.path).parent.name)
    names -= {folder for path in graded for folder in path.parts[:-1]}
    return [path for path in others if not names.isdisjoint(path.parts)]


def read_attachments(tree: FileTree, paths: list[PurePosixPath]) -> dict[str, bytes]:
    attachments: dict[str, bytes] = {}
    for count, path in enumerate(paths):
        if count == MAX_SEARCHED or sum(map(len, attachments.values())) > MAX_TOTAL_BYTES:
            tree.note(
                f"{path} and others were left out: your code names more than {MAX_SEARCHED} "
                f"files, or {MAX_TOTAL_BYTES:,} bytes of them. Send only what it needs."
            )
            break
        try:
            attachments[str(path)] = tree.read(path, MAX_SOURCE_BYTES)
        except Refused as refusal:
            tree.note(str(refusal))
    return attachments

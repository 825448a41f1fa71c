"""Finds the files of a submission that its graded ones may import."""

import itertools
import re
import sys
from collections.abc import Iterable
from pathlib import PurePosixPath

from autograder.engine.submission.code_files import MAX_SEARCHED, CodeFiles, Sources
from autograder.engine.submission.definitions import imported_names
from autograder.engine.submission.file_tree import Refused


def add_helpers(
    modules: dict[str, Sources],
    sources: Sources,
    folder: PurePosixPath,
    code: CodeFiles,
    packages: Iterable[str],
) -> None:
    """Adds the modules that `sources` name, and those that they name."""
    scripts = {
        ".".join(path.with_suffix("").parts).removesuffix(".__init__"): path
        for path in code.paths
        if path.suffix == ".py"
    }
    prefix = "".join(f"{part}." for part in folder.parts)
    beside = {n.removeprefix(prefix): p for n, p in scripts.items() if n.startswith(prefix)}
    beside = {n: p for n, p in beside.items() if n.partition(".")[0] != "autograder"}
    by_last_name = {n.rpartition(".")[2]: p for n, p in [*reversed(scripts.items())]}
    by_last_name |= {name: path for name, path in beside.items() if "." not in name}
    libraries = {*sys.stdlib_module_names, *packages, "autograder"}
    taken = libraries | beside.keys()
    words: set[str] = set()
    waiting, seen = [sources], {id(sources)}
    while waiting and len(modules) < MAX_SEARCHED:
        named = {}
        for source in waiting.pop():
            words.update(re.findall(r"\w+", source.code.decode(errors="replace")))
            # As when an editor or sys.path let it import from another folder.
            for name in itertools.islice(imported_names(source), MAX_SEARCHED):
                path = by_last_name.get(name.rpartition(".")[2])
                if path and name.partition(".")[0] not in taken:
                    named[name] = path
        named |= {n: path for n, path in beside.items() if words.issuperset(n.split("."))}
        for name in sorted(named.keys() - modules.keys()):
            try:
                modules[name] = code.sources(named[name])
            except Refused as refusal:
                code.tree.note(str(refusal))
                continue
            if id(modules[name]) not in seen:
                seen.add(id(modules[name]))
                waiting.append(modules[name])

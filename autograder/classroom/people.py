"""Whether two mentions of a student are of one person."""

import re
import unicodedata

from autograder.reporting.class_results import Student


def plain_id(text: str) -> str:
    """A spreadsheet drops an id's leading zeros, and may add a decimal point."""
    text = re.sub(r"^(\d+)\.0$", r"\1", text.strip().casefold())
    return text.lstrip("0") or text


def name_words(name: str) -> list[str]:
    """Without letter case, accents or punctuation."""
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", "".join(letters).casefold())


def plain_name(name: str) -> str:
    """The same for "Zoë Ng" and "Ng, Zoe"."""
    return " ".join(sorted(name_words(name)))


def ids_of(student: Student) -> dict[str, str]:
    """By kind. Canvas's own ids are not the registrar's."""
    ids = {"canvas" if student.canvas_id else "sid": plain_id(student.sid)}
    ids["email"] = student.email.casefold()
    return {kind: value for kind, value in ids.items() if value}


def labels_of(student: Student) -> list[tuple[str, str]]:
    """Two students who have none of these in common are not the same."""
    labels = [*ids_of(student).items(), ("name", plain_name(student.name))]
    return [label for label in labels if label[1]]


def surely_same(one: Student, other: Student) -> bool:
    """They have an id in common, and none that differs."""
    mine, theirs = ids_of(one), ids_of(other)
    kinds = mine.keys() & theirs.keys()
    return bool(kinds) and all(mine[kind] == theirs[kind] for kind in kinds)


def perhaps_same(one: Student, other: Student) -> bool:
    """An id fits, or the name does and no id tells them apart."""
    mine, theirs = ids_of(one), ids_of(other)
    if kinds := mine.keys() & theirs.keys():
        return any(mine[kind] == theirs[kind] for kind in kinds)
    return plain_name(one.name) == plain_name(other.name)

"""Puts the assignment's own copies of its provided files beside a submission's."""

import posixpath
from dataclasses import replace

from autograder.course.layout import Assignment
from autograder.course.provided import as_saved_anywhere, provided_files, spare_files
from autograder.engine.submission.submission import Submission


def supplied(submission: Submission, assignment: Assignment) -> Submission:
    """A provided file takes the place of the student's. A spare one only fills a gap."""
    provided, spare = provided_files(assignment), spare_files(assignment)
    homes = list(dict.fromkeys(map(posixpath.dirname, submission.paths.values())))
    if not homes or not (provided or spare):
        return submission
    ours = {posixpath.join(home, name): provided[name] for home in homes for name in provided}
    edited = [
        f"Your {path} differs from the one in the handout. The grader used the handout's."
        for path, content in ours.items()
        if as_saved_anywhere(submission.files.get(path, content)) != as_saved_anywhere(content)
        and posixpath.basename(path) not in assignment.manifest.collected
    ]
    # Python would take a package or an extension of the same name before our module.
    stems = [path.removesuffix(".py") for path in ours if path.endswith(".py")]
    rivals = tuple(f"{stem}/__init__." for stem in stems)
    theirs = {
        path: content
        for path, content in submission.files.items()
        if path not in ours
        and not path.startswith(rivals)
        and not (path.endswith((".so", ".pyd")) and path.startswith(tuple(f"{s}." for s in stems)))
    }
    absent = spare.keys() - submission.paths.keys() - submission.problems.keys()
    gaps = {file: posixpath.join(homes[0], file) for file in sorted(absent)}
    return replace(
        submission,
        files=ours | {path: spare[file] for file, path in gaps.items()} | theirs,
        paths=submission.paths | gaps,
        left_out={n: why for n, why in submission.left_out.items() if n not in provided},
        notes=[*submission.notes, *edited[:3]],
    )

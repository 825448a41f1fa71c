"""What the solution's code uses, by its syntax. Never applied to a submission."""

import ast


def imported_by(tree: ast.AST) -> set[str]:
    """The top-level modules."""
    names = []
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                names += [alias.name for alias in aliases]
            case ast.ImportFrom(str(module), _, 0):
                names.append(module)
    return {name.partition(".")[0] for name in names}

"""The rules of the layout that import-linter, configured in pyproject.toml, cannot check."""

import ast
from pathlib import Path

import aletheia

PACKAGE = Path(aletheia.__file__).parent


def test_only_the_front_ends_print_or_exit():
    offences = []
    for path in PACKAGE.rglob("*.py"):
        if path.relative_to(PACKAGE).parts[0] in ("frontends", "hooks", "__main__.py"):
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            called = ast.unparse(node.func) if isinstance(node, ast.Call) else None
            if called in ("print", "sys.exit", "click.echo"):
                offences.append(f"{path}:{node.lineno}")
    assert offences == []


def test_the_public_api_is_all_there():
    assert all(getattr(aletheia, name).__name__ == name for name in aletheia.__all__)

import pytest

PACKAGE_JSON = """\
{
  "name": "shop",
  "engines": {"node": ">=20.10"},
  "scripts": {
    "test": "vitest run",
    "lint": "eslint src",
    "build": "tsc --outDir dist"
  },
  "dependencies": {"react": "^18.2.0", "zod": "^3.22.0"}
}
"""


@pytest.fixture
def shop(app):
    """The `app` repository with a manifest, a Makefile and a few modules."""
    app.write("package.json", PACKAGE_JSON)
    app.write("Makefile", "deploy:\n\trsync -a dist/ host:\n\ncheck:\n\truff check .\n")
    app.write("web/package.json", '{"name": "web", "scripts": {"test": "jest"}}')
    app.write("src/routes/orders.ts", "export const MAX_ORDERS = 20\n")
    app.write("src/mode.py", "from enum import Enum\n\nclass Mode(Enum):\n    Automatic = 1\n")
    app.commit()
    return app


@pytest.fixture
def imported(shop):
    """Writes a file, imports it, and gives the verdicts of the new memories."""

    def write_and_import(text, path="CLAUDE.md"):
        shop.write(path, text)
        outcome = shop.project.import_files([path], apply=True)
        return [statement.verdict for statement in outcome.with_action("new")]

    return write_and_import

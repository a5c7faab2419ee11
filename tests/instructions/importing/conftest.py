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
    """The `app` repository with a manifest."""
    app.write("package.json", PACKAGE_JSON)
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

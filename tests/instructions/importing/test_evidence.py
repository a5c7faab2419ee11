"""What is anchored, to what, and what is left as [?]."""

import pytest


def is_ok(verdict):
    return verdict.freshness == "verified" and not verdict.doubts


@pytest.mark.parametrize(
    ("text", "file", "old", "new"),
    [
        ("Run the tests with `npm test`.", "package.json", '"test"', '"spec"'),
        ("- `pnpm lint`: checks the code with ESLint", "package.json", '"lint"', '"style"'),
        ("```sh\nmake deploy  # Ship it\n```", "Makefile", "deploy:", "ship:"),
        ("```sh\ncd web\nnpm test\n```", "web/package.json", '"test"', '"spec"'),
        ("Requires Node 20.10 or later.", "package.json", ">=20.10", ">=22"),
        ("## Stack\n- **React 18**", "package.json", "^18.2.0", "^19.0.0"),
        ("## Dependencies\n- **zod**: validation", "package.json", '"zod"', '"yup"'),
        ("`MAX_ORDERS` is 20.", "src/routes/orders.ts", "20", "50"),
        ("`Uploader.send` has a default timeout of 30.", "app/upload.py", "=30", "=60"),
    ],
)
def test_what_is_certain_is_anchored_and_goes_stale(shop, imported, text, file, old, new):
    [verdict] = imported(text)
    assert is_ok(verdict)
    assert {pointer.path for pointer in verdict.pointers} == {file}
    shop.edit(file, old, new)
    assert shop.freshness(verdict.id) == "stale"


def test_a_path_whose_role_is_plain_is_anchored(imported):
    lives, label = imported("- Routes live in `src/routes/`\n- `app/upload.py`: the uploader\n")
    assert lives.memory.anchors == ("exists:src/routes",)
    assert label.memory.anchors == ("exists:app/upload.py",)


def test_a_major_version_outlasts_a_minor_update(shop, imported):
    [verdict] = imported("## Stack\n- React 18\n")
    shop.edit("package.json", "^18.2.0", "^18.3.1")
    assert is_ok(shop.project.get(verdict.id))


def test_a_described_command_is_doubted_when_its_recipe_changes(shop, imported):
    named, described = imported("- Lint: `npm run lint`\n- `npm run lint` runs ESLint\n")
    shop.edit("package.json", "eslint src", "biome check")
    assert is_ok(shop.project.get(named.id))
    assert shop.project.get(described.id).doubts


@pytest.mark.parametrize(
    "text",
    [
        "Automatic downloads are cached.",
        "`app/upload.py` retries failed uploads forever.",
        "- `app/upload.py`: compresses, encrypts and signs each blob before it leaves the host",
        "- `src/routes/`: Express routes",
        "- `npm run lint`: runs Biome",
        "- `npm run lint`: style checks (prettier)",
        "Run `npm test` in `web/`.",
        "`npm run build` makes the bundle from `app/upload.py`.",
        "`npm test` takes 3 minutes.",
        "`npm test` needs no network.",
        "Watch with `npm test -- --watch`.",
        "Install with `pnpm install`.",
        "React renders twice in development.",
        "## Example\n- Routes live in `src/routes/`",
        "If the cache is cold:\n\n- `MAX_ORDERS` is 20",
        "`Uploader.send` holds a global lock, so that parallel jobs starve under heavy load.",
    ],
)
def test_what_says_more_than_an_anchor_checks_has_none(imported, text):
    [verdict] = imported(text)
    assert (verdict.freshness, verdict.memory.anchors) == ("unverifiable", ())


@pytest.mark.parametrize(
    "text",
    [
        "Run `npm run e2e` for the browser tests.",
        "`MAX_ORDERS` is 50.",
        "`Uploader.send` has a default timeout of 60.",
        "## Stack\n- React 17",
        "Routes live in `src/routes/` and `src/routes/cart.ts`.",
    ],
)
def test_what_the_code_speaks_against_keeps_a_doubt(shop, imported, text):
    [verdict] = imported(text)
    assert shop.project.get(verdict.id).doubts


def test_a_stale_sentence_does_not_taint_its_neighbour(imported):
    stale, true = imported("Run `npm run e2e` for the browser. Run the tests with `npm test`.")
    assert stale.doubts
    assert is_ok(true)


def test_a_rule_notices_that_its_command_is_gone(shop, imported):
    [rule] = imported("Always run `make check` before you push.")
    shop.edit("Makefile", "check:", "lint:")
    assert shop.project.get(rule.id).doubts


def test_a_recipe_with_a_credential_is_not_quoted(shop, imported):
    shop.write("Makefile", "deploy:\n\tship --token ghp_" + "a1B2c3D4e5F6" * 3 + "\n")
    [verdict] = imported("`make deploy` ships the site.")
    assert "ghp_" not in shop.read(verdict.memory.file)


@pytest.mark.parametrize(
    ("file", "content", "text", "old", "new"),
    [
        ("go.mod", "module a.b/c\n\ngo 1.24\n", "Requires Go 1.24.", "1.24", "1.25"),
        (".nvmrc", "20.10.0\n", "Uses Node 20.10.0", "20.10.0", "22.1.0"),
        ("requirements.txt", "flask==3.0.1\n", "## Stack\n- Flask 3.0", "3.0.1", "2.3.0"),
        ("pyproject.toml", '[project]\ndependencies = ["httpx>=0.27", "httpx-ws"]\n',
         "## Dependencies\n- httpx", '"httpx>=0.27", ', ""),
        ("pyproject.toml", '[project]\ndependencies = ["django>=4.2"]\n',
         "## Stack\n- Django 4.2", "4.2", "5.1"),
        ("justfile", "seed:\n    python seed.py\n", "Seed with `just seed`.", "seed:", "fill:"),
        (".env.example", "API_PORT=3000\n", "`API_PORT` is 3000 in `.env.example`.", "3000", "80"),
    ],
)  # fmt: skip
def test_other_manifests(shop, imported, file, content, text, old, new):
    shop.edit("package.json", '  "engines": {"node": ">=20.10"},\n', "")
    shop.write(file, content)
    [verdict] = imported(text)
    assert is_ok(verdict)
    shop.edit(file, old, new)
    assert shop.freshness(verdict.id) == "stale"


@pytest.mark.parametrize(
    ("file", "content", "claim", "old", "new"),
    [
        ("List.vue", "<script setup>\nconst MAX_ITEMS = 20\n</script>\n<template/>\n",
         "MAX_ITEMS is 20", "20", "50"),
        ("go.mod", "module a.b/c\n\ngo 1.24\n", "go.mod requires Go 1.24", "1.24", "1.25"),
        ("go.mod", "module a.b/c\n\ngo 1.24.3\n", "go.mod requires Go 1.24", "1.24.3", "1.25.0"),
        ("Dockerfile", "FROM node:20\nENV WORKER_COUNT=4\n", "WORKER_COUNT is 4", "=4", "=8"),
        ("Dockerfile", "FROM node:20\nEXPOSE 8080\n", "The Dockerfile exposes 8080", "8080", "90"),
        (".env.example", "POOL_SIZE=10\n", "POOL_SIZE is 10", "10", "25"),
        ("schema.sql", "CREATE TABLE users (\n  max_logins INT DEFAULT 3\n);\n",
         "users.max_logins defaults to 3", "3", "9"),
        ("main.tf", 'variable "node_count" {\n  default = 2\n}\n',
         "node_count defaults to 2", "2", "6"),
    ],
)  # fmt: skip
def test_a_value_in_the_files_that_statements_are_about_is_pinned(
    app, file, content, claim, old, new
):
    app.write(file, content)
    memory_id = app.remember(claim, pin=True)
    assert is_ok(app.project.get(memory_id))
    app.edit(file, old, new)
    assert app.freshness(memory_id) == "stale"

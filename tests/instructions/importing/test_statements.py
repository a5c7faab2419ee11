"""Which statements a file has, and their kinds and scopes."""

import pytest

from aletheia.documents.markdown import parse
from aletheia.install import agent_notes
from aletheia.instructions.importing.statements import statements_of

GUIDE = """\
# CLAUDE.md

This file provides guidance to Claude Code when working with code in this repository.

## Contents
- Billing
- [Setup](#setup)

## Billing

Invoices go out **monthly**. They are never edited. Refunds take
a week. <!-- ask finance -->

Providers:

- **Stripe**: takes [cards](docs/cards.md)
  - Webhooks are signed
- TBD

<!-- aletheia:ignore -->
Taxes are flat.

| Plan | Seats | Price |
|---|---|---|
| Team | 5 | - |

@docs/more.md

## Setup

```bash
cd web
# Fetch and build
npm ci
npm run build
npm test   # all tests
```

```
src/
├── routes/        # HTTP routes
│   └── orders.ts  # Orders
└── mode.py
```

Wrap errors like this:

```go
return fmt.Errorf("send: %w", err)
```
"""


def claims_in(text):
    return [statement.claim for statement in statements_of(parse("CLAUDE.md", text))]


def test_each_statement_stands_alone_with_its_context():
    assert claims_in(GUIDE) == [
        "Billing: Invoices go out monthly. They are never edited.",
        "Billing: Refunds take a week.",
        "Billing > Providers: Stripe: takes cards (docs/cards.md)",
        "Billing > Providers > Stripe: Webhooks are signed",
        "Billing: Team - Seats: 5",
        "Setup > after `cd web`: Fetch and build: `npm ci`, `npm run build`",
        "Setup > after `cd web`: Fetch and build: `npm test` - all tests",
        "Setup: `src/routes/` - HTTP routes",
        "Setup: `src/routes/orders.ts` - Orders",
        "Setup: Wrap errors like this (see the body)",
    ]


def test_an_example_or_a_script_is_a_body():
    script = "Backups run nightly.\n\n```sh\nfor db in a b; do\n  dump $db\ndone\n```\n"
    [statement] = statements_of(parse("CLAUDE.md", script))
    assert statement.claim == "Backups run nightly."
    assert "dump $db" in statement.body


@pytest.mark.parametrize("lead", ["Backups run nightly:\n", "- Backups run nightly:\n\n"])
def test_an_indented_fence_is_kept_whole(lead):
    fence = ["```python", "load_dotenv()", "", "dump(a. B)", "```"]
    text = lead + "".join(f"        {line}\n" for line in fence)
    [statement] = statements_of(parse("CLAUDE.md", text))
    assert statement.body == "\n".join(fence)


def test_fences_under_a_tag_are_kept_whole():
    fence = "  ```html\n  <div>\n\n  load_dotenv()\n  ```\n"
    text = f"<Note>Backups run nightly.</Note>\n\n<CodeGroup>\n{fence}</CodeGroup>\n"
    [statement] = statements_of(parse("CLAUDE.md", text))
    assert statement.claim == "Backups run nightly."
    assert statement.body == "```html\n<div>\n\nload_dotenv()\n```"


def test_our_own_block_is_passed_over():
    text = agent_notes.add("# Notes\n\nRefunds take a week.\n") + "\nInvoices go out monthly.\n"
    assert claims_in(text) == ["Notes: Refunds take a week.", "Notes: Invoices go out monthly."]


def test_emphasis_goes_and_globs_stay():
    text = "- **src/api/**: holds *all* of src/**/*.ts and `**a**` but no *.js or *.css\n"
    assert claims_in(text) == [
        "src/api/: holds all of src/**/*.ts and `**a**` but no *.js or *.css"
    ]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n- ", "\n* ").replace("\n", " \n").encode(),
        lambda text: text.replace("take\na week", "take a week").encode(),
    ],
)
def test_a_file_saved_in_another_way_adds_nothing(imported, save):
    assert imported(GUIDE)
    assert imported(save(GUIDE)) == []


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Never commit to main.", "rule"),
        ("- **Errors**: don't swallow them", "rule"),
        ("Migrations must be reversible.", "rule"),
        ("Use early returns in handlers.", "rule"),
        ("## Code style\n- Two spaces, no tabs", "rule"),
        ("提交前必须运行测试。", "rule"),
        ("We chose SQLite over Postgres for its one file.", "decision"),
        ("## Decisions\n- Money is kept in cents", "decision"),
        ("The worker never retries a payment.", "fact"),
        ("- Worker: never retries a payment", "fact"),
        ("Use `npm test` to run the tests.", "fact"),
    ],
)
def test_kinds(imported, text, kind):
    [verdict] = imported(text)
    assert verdict.memory.kind == kind


@pytest.mark.parametrize(
    ("path", "header", "scopes"),
    [
        (".cursor/rules/a.mdc", "globs: src/**/*.{ts,tsx}, *.md",
         ("src/**/*.ts", "src/**/*.tsx", "*.md")),
        (".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: true", ("**",)),
        (".claude/rules/a.md", "name: a", ("**",)),
        (".windsurf/rules/a.md", "trigger: manual", ()),
        (".cursor/rules/a.mdc", "globs:\nalwaysApply: false", ()),
        ("web/.cursor/rules/a.mdc", 'globs: ["*.json"]', ("web/**/*.json",)),
        (".github/instructions/a.instructions.md", 'applyTo: "**/*.py"', ("**/*.py",)),
        (".github/instructions/a.instructions.md", "applyTo: '**'", ("**",)),
    ],
)  # fmt: skip
def test_a_rules_globs_are_its_scopes(imported, path, header, scopes):
    [verdict] = imported(f"---\n{header}\n---\nComponents are plain functions.\n", path)
    assert (verdict.memory.kind, verdict.memory.scopes) == ("rule", scopes)
    assert verdict.memory.source == path


def test_a_nested_file_speaks_of_its_folder(imported):
    rule, fact = imported("- Never use inline styles\n- Run `npm test`\n", "web/AGENTS.md")
    assert (rule.memory.claim, rule.memory.scopes) == ("web/: Never use inline styles", ("web/**",))
    assert (fact.freshness, fact.memory.scopes) == ("unverifiable", ())
